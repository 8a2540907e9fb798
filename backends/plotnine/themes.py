"""plotnine's themes, brought to ggplot2's proportions."""

from collections import UserList
from typing import Any

import plotnine as p9

from ...grammar.figure import FOOTNOTE_POINTS, SUBTITLE_POINTS, Figure, Panel, line_points
from .fonts import families_for
from .units import LINEWIDTH

_MARGIN = 5.5


def theme_for(figure: Figure, panel: Panel) -> Any:
    theme, (wide, _) = figure.theme, figure.size
    margin = theme.points(_MARGIN)
    # Given a list of two fonts and two labels, plotnine would give each label one of them.
    family = UserList(families_for(figure))

    def gap(**sides: float) -> dict[str, Any]:
        return {**sides, "unit": "pt"}

    share = margin / 72 / wide
    options = {
        "text": p9.element_text(family=family),
        "figure_size": figure.size,
        "dpi": theme.dpi,
        "plot_margin": share * 1.5,
        "panel_spacing": share,
        "legend_box_spacing": share * 2,
        "legend_position": panel.legend_position,
        "legend_key_size": theme.points(17),
        "legend_text": p9.element_text(ma="left", margin=gap(l=margin, r=0, t=0, b=0)),
        "legend_title": p9.element_text(ha="left", ma="left", margin=gap(l=0, r=margin, t=0, b=margin)),
        "plot_title_position": "plot",
        "plot_caption_position": "plot",
        "plot_title": p9.element_text(ha="left", margin=gap(b=margin)),
        "plot_subtitle": p9.element_text(
            ha="left", size=theme.points(SUBTITLE_POINTS), color="#333333", linespacing=1.25, margin=gap(b=margin)
        ),
        "plot_caption": p9.element_text(
            ha="left", size=theme.points(FOOTNOTE_POINTS), color="#333333", linespacing=1.25, margin=gap(t=margin * 1.5)
        ),
        "axis_title_x": p9.element_text(margin=gap(t=margin * 0.8)),
        "axis_title_y": p9.element_text(margin=gap(r=margin * 0.8)),
        "axis_text_y": p9.element_text(ma="right"),
        "plot_background": p9.element_rect(fill="white", color="white"),
        "svg_usefonts": True,
        "aspect_ratio": panel.aspect,
    }
    if panel.has_legends_across:
        # The figure may be narrow, and then two would not fit side by side.
        options |= {
            "legend_box": "vertical",
            "legend_box_just": "center",
            "legend_spacing": 2,
            "legend_key_size": theme.points(14),
        }
        options["legend_text_colorbar"] = p9.element_text(margin=gap(l=0, r=0, t=2, b=0))
    if panel.x.angle:
        options["axis_text_x"] = p9.element_text(rotation=panel.x.angle, ha="right" if panel.x.angle < 90 else "center")
    if theme.base in ("bw", "minimal"):
        options |= {
            "panel_grid_major": p9.element_line(color="#EBEBEB", size=theme.points(1)),
            "panel_grid_minor": p9.element_line(color="#EBEBEB", size=theme.points(0.5)),
        }
    if theme.base == "classic":
        rule = p9.element_line(size=theme.points(line_points(LINEWIDTH)))
        options |= {"axis_line": rule, "axis_ticks_major": rule}
    if theme.base == "bw":
        options["panel_border"] = p9.element_rect(color="#333333", fill="none")
    return getattr(p9, f"theme_{theme.base}")(theme.base_size) + p9.theme(**options)
