"""ggplot2's themes, sizes and symbols in Vega's terms."""

from ...grammar.common import fonts
from ...grammar.figure import (
    BASE_POINTS,
    MISSING_COLOR,
    POINTS_PER_MM,
    SUBTITLE_POINTS,
    TICK_POINTS,
    TITLE_POINTS,
    BaseTheme,
    Linetype,
    Shape,
    Theme,
    dot_points,
    line_points,
)
from .expressions import Json, is_misread

PIXELS_PER_INCH = 96
INK = "#333333"
GRID_WIDTH = 1.3
DASHES: dict[Linetype, list[float]] = {
    "solid": [1, 0],
    "dashed": [6, 6],
    "dotted": [1.5, 4.5],
    "dotdash": [1.5, 4.5, 6, 4.5],
    "longdash": [10.5, 4.5],
    "twodash": [3, 3, 9, 3],
}
SHAPES: dict[Shape, str] = {
    "circle": "circle",
    "triangle": "triangle-up",
    "square": "square",
    "diamond": "diamond",
    "plus": "M-1.3-.2H-.2V-1.3H.2V-.2H1.3V.2H.2V1.3H-.2V.2H-1.3Z",
    "cross": "M-1.1-.8L-.8-1.1L0-.3L.8-1.1L1.1-.8L.3 0L1.1 .8L.8 1.1L0 .3L-.8 1.1L-1.1 .8L-.3 0Z",
}
STRIP_BACKGROUNDS: dict[BaseTheme, Json] = {
    "grey": {"fill": "#D9D9D9"},
    "bw": {"fill": "#D9D9D9", "stroke": INK, "strokeWidth": 1},
    "minimal": {"fill": "#FFFFFF"},
    "classic": {"fill": "#FFFFFF", "stroke": "#000000", "strokeWidth": 1.5},
}


def pixels(points: float) -> float:
    return round(points * PIXELS_PER_INCH / 72, 2)


def stroke_width(linewidth: float) -> float:
    return pixels(line_points(linewidth))


def font_size(size: float) -> float:
    return pixels(size * POINTS_PER_MM)


def symbol_area(size: float) -> float:
    """Vega sizes a symbol by the area of the square around it."""
    return round(pixels(dot_points(size)) ** 2, 2)


def lines(text: str) -> list[str] | str | None:
    """A title as Vega takes it. Vega compiles it into an expression, and does not draw a space at its end."""
    parts = [f"{line} " if is_misread(line) else line for line in text.split("\n")]
    return parts if len(parts) > 1 else parts[0] or None


def background(theme: Theme) -> Json:
    """Of a plotting area."""
    return {"fill": "#EBEBEB" if theme.base == "grey" else "#FFFFFF", "stroke": INK if theme.base == "bw" else None}


def _font_list(theme: Theme) -> str:
    """For CSS. The reader's browser draws the chart, with the first of them that it has."""
    names = [*([theme.font.family] if theme.font else []), *fonts.STAND_INS, fonts.DEFAULT]
    return ", ".join([*(f"'{fonts.in_css(name)}'" for name in names), "sans-serif"])


def config(theme: Theme) -> Json:
    text = {
        "labelFontSize": pixels(theme.points(TICK_POINTS)),
        "titleFontSize": pixels(theme.points(BASE_POINTS)),
        "titleFontWeight": "normal",
        "labelLimit": 400,
        "titleLimit": 2000,
    }
    missing = {"color": {"value": MISSING_COLOR}, "fill": {"value": MISSING_COLOR}, "opacity": {"value": 1}}
    return {
        "aria": False,
        "font": _font_list(theme),
        "background": "#FFFFFF",
        "padding": 10,
        "scale": {"invalid": missing},
        "axis": {
            **text,
            "grid": theme.base != "classic",
            "gridColor": "#FFFFFF" if theme.base == "grey" else "#EBEBEB",
            "gridWidth": GRID_WIDTH,
            "domain": theme.base == "classic",
            "domainColor": "#000000",
            "ticks": theme.base != "minimal",
            "tickColor": INK,
            "tickSize": 4,
            "labelColor": "#4D4D4D",
            "labelFlush": False,
            "titlePadding": theme.points(8),
        },
        "legend": {
            **text,
            "rowPadding": theme.points(6),
            "titlePadding": theme.points(8),
            "layout": {"expr": "{top: {direction: 'vertical'}, bottom: {direction: 'vertical'}}"},
            "symbolLimit": 0,
            "padding": 4,
            "offset": theme.points(12),
        },
        "title": {
            "anchor": "start",
            "frame": "bounds",
            "fontWeight": "normal",
            "fontSize": pixels(theme.points(TITLE_POINTS)),
            "subtitleFontSize": pixels(theme.points(SUBTITLE_POINTS)),
            "subtitleColor": INK,
            "subtitlePadding": theme.points(6),
            "offset": theme.points(10),
        },
    }
