"""The fonts that a figure is drawn in, and their place in an SVG file."""

import base64
import io
import re
import string
from dataclasses import astuple, replace
from functools import cache

import fontpkg
from matplotlib.font_manager import FontProperties, fontManager

from ...grammar.common import fonts
from ...grammar.figure import Axis, Figure, Legend

_WIDE_COVERAGE = "DejaVu Sans"
"""It comes with matplotlib."""
_OTHER_SCRIPTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "PingFang SC", "Hiragino Sans", "Microsoft YaHei", "Malgun Gothic"),
    *("Arial Unicode MS", "WenQuanYi Zen Hei", "Noto Sans Devanagari", "Noto Sans Thai"),
)
_BEYOND_DEJAVU = re.compile("[\u0900-\u1cff\u2e80-\U0010ffff]")


@cache
def load_default() -> None:
    """Puts the packaged font ahead of any other of its name, so that a figure is the same on every machine."""
    files = [str(fontpkg.path(fonts.DEFAULT, style=style)) for style in ("normal", "italic")]
    fonts.make_known(files)
    fontManager.ttflist.sort(key=lambda entry: entry.fname not in files)
    # Its bold is part of a variable font, which matplotlib cannot draw. A user may still ask a plot for bold text.
    bold = fontManager.findfont(FontProperties(family=[*fonts.STAND_INS, _WIDE_COVERAGE], weight="bold"))
    fontManager.ttflist.append(replace(fontManager.ttflist[0], fname=str(bold), style="normal", weight=700))


def families_for(figure: Figure) -> list[str]:
    """Each character is drawn in the first of them that has it."""
    load_default()
    own = figure.theme.font
    if own:
        fonts.make_known(own.files)
    # Other scripts' fonts load slowly.
    others = _other_scripts() if _BEYOND_DEJAVU.search(_all_text(figure)) else []
    return list(dict.fromkeys([*([own.family] if own else []), fonts.DEFAULT, _WIDE_COVERAGE, *others]))


@cache
def _other_scripts() -> list[str]:
    fonts.look_for_new()
    installed = fonts.families()
    return [name for name in _OTHER_SCRIPTS if name in installed]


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


def with_its_font(svg: bytes, figure: Figure) -> bytes:
    """An SVG file's text is text, so it carries the letters that it uses, for a reader who lacks the font."""
    from fontTools import subset

    family = families_for(figure)[0]
    options = subset.Options(font_number=0, layout_features=["kern"], hinting=False)
    options.drop_tables += ["fvar", "gvar", "avar", "HVAR", "MVAR", "STAT", "GDEF", "GPOS", "GSUB", "FFTM"]
    face = subset.load_font(str(fontManager.findfont(FontProperties(family=[family]))), options)
    letters = subset.Subsetter(options)
    letters.populate(text=_all_text(figure) + string.printable)
    letters.subset(face)
    packed = io.BytesIO()
    face.save(packed)
    source = base64.b64encode(packed.getvalue()).decode()
    rule = f'@font-face {{font-family: "{fonts.in_css(family)}"; src: url(data:font/ttf;base64,{source})}} '
    opening = b'<style type="text/css">'
    # Editors such as Inkscape skip a font that is carried, and then should take one of the same widths.
    stand_ins = ", ".join(f"'{name}'" for name in (fonts.DEFAULT, *fonts.STAND_INS))
    svg = svg.replace(f"'{fonts.DEFAULT}', '{_WIDE_COVERAGE}'".encode(), f"{stand_ins}, '{_WIDE_COVERAGE}'".encode())
    return svg.replace(opening, opening + rule.encode(), 1)
