"""plotnine's themes, brought to ggplot2's proportions."""

import os
import re
from collections import UserList
from dataclasses import astuple
from functools import cache
from typing import Any

import plotnine as p9
from matplotlib import font_manager

from ...grammar.figure import DPI, FOOTNOTE_POINTS, SUBTITLE_POINTS, Axis, Figure, Legend, Panel

_LIKE_R = ("Helvetica", "Arial", "Liberation Sans", "Nimbus Sans", "Arimo")
_OTHER_SCRIPTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "PingFang SC", "Hiragino Sans", "Microsoft YaHei", "Malgun Gothic"),
    *("Arial Unicode MS", "WenQuanYi Zen Hei", "Noto Sans Devanagari", "Noto Sans Thai"),
)
_BEYOND_DEJAVU = re.compile("[\u0900-\u1cff\u2e80-\U0010ffff]")
_MARGIN = 5.5


@cache
def fonts(wide: bool) -> list[str]:
    """The font that R would use, where the machine has it. `wide` adds other scripts' fonts, which load slowly."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    first = [name for name in (os.environ.get("MODELGRAM_FONT", ""), *_LIKE_R) if name in installed][:1]
    return list(
        dict.fromkeys([*first, "DejaVu Sans", *(name for name in _OTHER_SCRIPTS if wide and name in installed)])
    )


def _all_text(figure: Figure) -> str:
    found = list(astuple(figure.heading))
    for panel in figure.panels:
        scales: list[Axis | Legend] = [panel.x, panel.y, *panel.legends]
        for part in scales:
            found += [part.title, *part.levels, *part.labels.values()]
        for strip in panel.facets.strips if panel.facets else ():
            found += [*strip.levels, *strip.labels.values()]
        for layer in panel.layers:
            found.append(layer.constants.get("label", ""))
            if layer.frame and "label" in layer.mapping:
                found += list(layer.frame.table[layer.mapping["label"]])
    return "".join(map(str, found))


def theme_for(figure: Figure, panel: Panel) -> Any:
    wide, _ = figure.size
    # Given a list of two fonts and two labels, plotnine would give each label one of them.
    family = UserList(fonts(bool(_BEYOND_DEJAVU.search(_all_text(figure)))))

    def gap(**sides: float) -> dict[str, Any]:
        return {**sides, "unit": "pt"}

    share = _MARGIN / 72 / wide
    options = {
        "text": p9.element_text(family=family),
        "figure_size": figure.size,
        "dpi": DPI,
        "plot_margin": share * 1.5,
        "panel_spacing": share,
        "legend_box_spacing": share * 2,
        "legend_position": panel.legend_position,
        "legend_key_size": 17,
        "legend_text": p9.element_text(ma="left", margin=gap(l=_MARGIN, r=0, t=0, b=0)),
        "legend_title": p9.element_text(ha="left", ma="left", margin=gap(l=0, r=_MARGIN, t=0, b=_MARGIN)),
        "plot_title_position": "plot",
        "plot_caption_position": "plot",
        "plot_title": p9.element_text(ha="left", margin=gap(b=_MARGIN)),
        "plot_subtitle": p9.element_text(
            ha="left", size=SUBTITLE_POINTS, color="#333333", linespacing=1.25, margin=gap(b=_MARGIN)
        ),
        "plot_caption": p9.element_text(
            ha="left", size=FOOTNOTE_POINTS, color="#333333", linespacing=1.25, margin=gap(t=_MARGIN * 1.5)
        ),
        "axis_title_x": p9.element_text(margin=gap(t=_MARGIN * 0.8)),
        "axis_title_y": p9.element_text(margin=gap(r=_MARGIN * 0.8)),
        "axis_text_y": p9.element_text(ma="right"),
        "plot_background": p9.element_rect(fill="white", color="white"),
        "svg_usefonts": False,
    }
    if panel.legend_position == "bottom":
        # Legends go below where the figure is narrow, so two would not fit side by side.
        options |= {"legend_box": "vertical", "legend_box_just": "center", "legend_spacing": 2, "legend_key_size": 14}
        options["legend_text_colorbar"] = p9.element_text(margin=gap(l=0, r=0, t=2, b=0))
    if panel.x.angle:
        options["axis_text_x"] = p9.element_text(rotation=panel.x.angle, ha="right" if panel.x.angle < 90 else "center")
    if figure.theme in ("bw", "minimal"):
        options |= {
            "panel_grid_major": p9.element_line(color="#EBEBEB", size=1),
            "panel_grid_minor": p9.element_line(color="#EBEBEB", size=0.5),
        }
    if figure.theme == "bw":
        options["panel_border"] = p9.element_rect(color="#333333", fill="none")
    return getattr(p9, f"theme_{figure.theme}")() + p9.theme(**options)
