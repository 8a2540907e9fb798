"""Axes, legends and tooltips as Vega-Lite encodings.

Users' text enters a Vega expression only as a JSON literal, and never as the name of a field.
"""

import json
import math
from typing import Any

from ...grammar.common.tables import Array
from ...grammar.common.words import Format
from ...grammar.figure import Axis, Legend, backward, dot_points, forward

PIXELS_PER_POINT = 96 / 72
DASHES = {"solid": [1, 0], "dashed": [6, 6], "dotted": [1.5, 4.5], "dotdash": [1.5, 4.5, 6, 4.5]}
SHAPES = {"circle": "circle", "triangle": "triangle-up", "square": "square", "diamond": "diamond"}
CHANNELS = {"color": "color", "fill": "fill", "linetype": "strokeDash", "shape": "shape", "size": "size"}
_TICKS: dict[Format, str] = {"percent": ".10~%", "dollar": "$,.12~r", "exact": ".12~r"}


def placed(axis: Axis, values: Any) -> Array:
    """Vega has no logit scale, so on that axis positions are given as log-odds."""
    return forward("logit" if axis.transform == "logit" else "identity", values)


def edges(axis: Axis, facet: int) -> Array:
    return placed(axis, backward(axis.transform, axis.span(facet)))


def position(axis: Axis, facet: int, labelled: bool, titled: bool) -> dict[str, Any]:
    own = axis.range_in(facet)
    kind = {"log10": "log", "sqrt": "sqrt"}.get(axis.transform, "linear")
    scale = {
        "type": kind,
        "domain": sorted(edges(axis, facet).tolist()),
        "nice": False,
        "reverse": axis.transform == "reverse",
    }
    guide: dict[str, Any] = {"title": axis.title.split("\n") if titled and axis.title else None}
    if axis.pinned or axis.transform not in ("identity", "reverse"):
        breaks = placed(axis, own.breaks).tolist()
        lines = json.dumps([label.split("\n") for label in own.labels])
        guide |= {
            "values": breaks,
            "tickCount": 1000,
            "labelExpr": f"{lines}[indexof({json.dumps(breaks)}, datum.value)]",
            "labelOverlap": False,
        }
    else:
        guide |= {
            "tickCount": len(own.breaks),
            "labelExpr": f"format(datum.value, '{_TICKS.get(axis.format, ',.12~r')}')",
        }
    if axis.angle:
        guide |= {"labelAngle": -axis.angle, "labelAlign": "right", "labelBaseline": "middle"}
    if not labelled:
        guide |= {"labels": False, "ticks": False}
    return {"type": "quantitative", "scale": scale | ({"zero": False} if kind != "log" else {}), "axis": guide}


def symbol_area(size: float) -> float:
    """Vega sizes a symbol by the area of the square around it."""
    return round(math.pow(dot_points(size) * PIXELS_PER_POINT, 2), 2)


def styled(legend: Legend) -> dict[str, Any]:
    looks: dict[str, Any] = {"linetype": DASHES, "shape": SHAPES}.get(legend.aesthetic, {})  # type: ignore[assignment]
    values = [symbol_area(value) if legend.aesthetic == "size" else looks.get(value, value) for value in legend.values]
    guide: dict[str, Any] = {"title": legend.title.split("\n") if legend.title else None}
    guide |= {"symbolType": "stroke", "symbolSize": 900} if legend.aesthetic == "linetype" else {}
    return {
        "field": legend.aesthetic,
        "type": "quantitative" if legend.continuous else "nominal",
        "scale": {"domain": list(legend.levels), "range": values} | ({"zero": False} if legend.continuous else {}),
        "legend": (guide if legend.continuous else guide | {"labelExpr": "split(datum.label, '\\n')"})
        if legend.shown
        else None,
    }


def tooltip(entries: list[tuple[str, str, Format | None]]) -> str:
    """An expression for an object of titles and values, from each one's title, field, and format if it is a number."""
    formats: dict[Format, str] = {"percent": ".3~p", "comma": ",.1~f", "exact": ".12~r", "dollar": "$,.2f"}
    parts = []
    for index, (title, name, style) in enumerate(entries):
        value = (
            f"datum.{name}"
            if style is None
            else f"isValid(datum.{name}) ? format(datum.{name}, '{formats.get(style, ',.4~r')}') : ''"
        )
        # The spaces keep the keys apart, and from being `image` or `title`, which the tooltip treats specially.
        parts.append(f"{json.dumps(title + ' ' * (index + 1))}: {value}")
    return "{" + ", ".join(parts) + "}"
