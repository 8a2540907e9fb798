"""ggplot2's themes, sizes and symbols in Vega's terms."""

from ...grammar.figure import (
    BASE_POINTS,
    MISSING_COLOR,
    POINTS_PER_MM,
    SUBTITLE_POINTS,
    TICK_POINTS,
    TITLE_POINTS,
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
STRIP_BACKGROUNDS: dict[Theme, Json] = {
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
    return {"fill": "#EBEBEB" if theme == "grey" else "#FFFFFF", "stroke": INK if theme == "bw" else None}


def config(theme: Theme) -> Json:
    text = {
        "labelFontSize": pixels(TICK_POINTS),
        "titleFontSize": pixels(BASE_POINTS),
        "titleFontWeight": "normal",
        "labelLimit": 400,
        "titleLimit": 2000,
    }
    missing = {"color": {"value": MISSING_COLOR}, "fill": {"value": MISSING_COLOR}, "opacity": {"value": 1}}
    return {
        "aria": False,
        "font": "Helvetica, Arial, 'Liberation Sans', sans-serif",
        "background": "#FFFFFF",
        "padding": 10,
        "scale": {"invalid": missing},
        "axis": {
            **text,
            "grid": theme != "classic",
            "gridColor": "#FFFFFF" if theme == "grey" else "#EBEBEB",
            "gridWidth": GRID_WIDTH,
            "domain": theme == "classic",
            "domainColor": "#000000",
            "ticks": theme != "minimal",
            "tickColor": INK,
            "tickSize": 4,
            "labelColor": "#4D4D4D",
            "labelFlush": False,
            "titlePadding": 8,
        },
        "legend": {**text, "rowPadding": 6, "titlePadding": 8, "symbolLimit": 0, "padding": 4, "offset": 12},
        "title": {
            "anchor": "start",
            "frame": "bounds",
            "fontWeight": "normal",
            "fontSize": pixels(TITLE_POINTS),
            "subtitleFontSize": pixels(SUBTITLE_POINTS),
            "subtitleColor": INK,
            "subtitlePadding": 6,
            "offset": 10,
        },
    }
