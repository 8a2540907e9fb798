"""The scale and axis of x or y. Vega chooses the ticks, except on square-root and logit scales."""

import numpy as np

from ...grammar.common.words import Format
from ...grammar.figure import TICK_POINTS, Axis, Theme, forward
from ..breaks import curved
from .expressions import MILLISECONDS_PER_DAY, Json, lookup
from .ranges import LEVEL_PADDING, AxisRange
from .theme import GRID_WIDTH, lines, pixels

TYPES = {"continuous": "quantitative", "discrete": "nominal", "date": "temporal"}
_USUAL_TICKS = 5
_PIXELS_PER_TICK = {"x": 70, "y": 40}
_DATES = {"quarter": "%Y-%m", "month": "%Y-%m", "week": "%Y-%m-%d", "date": "%Y-%m-%d"}
_EVEN_FORMATS: dict[Format, str] = {"percent": ",%", "dollar": "$,f", "exact": "f"}
_FULL_FORMATS: dict[Format, str] = {"percent": ",.10~p", "dollar": "$,.12~r", "exact": ".12~r"}
_ROUND_CHANCES = [0.1, 0.01, 0.001, 1e-4, 1e-6, 1e-9, 0.25, 0.05, 0.02, 0.005, 0.4, 0.3, 0.2, 0.15, 0.03, 0.002]
"""The roundest first."""


def even_format(style: Format) -> str:
    """For evenly spaced ticks, to which Vega gives as many decimals as their step needs."""
    return _EVEN_FORMATS.get(style, ",f")


def full_format(style: Format) -> str:
    return _FULL_FORMATS.get(style, ",.12~r")


def position(shown: AxisRange, channel: str, theme: Theme, labelled: bool, titled: bool) -> Json:
    axis = shown.axis
    guide: Json = {"title": lines(axis.title) if titled else None}
    guide |= _level_ticks(shown, channel, theme) if shown.is_discrete else _number_ticks(shown, channel, theme)
    if channel == "x":
        guide |= _slant(axis.angle)
    if not labelled:
        guide |= {"labels": False, "ticks": False, "domain": False}
    return {"field": channel, "type": TYPES[axis.kind], "scale": _scale(shown), "axis": guide}


def can_zoom(axis: Axis) -> bool:
    """Given breaks would not follow the view."""
    return axis.kind != "discrete" and axis.breaks is None


def _scale(shown: AxisRange) -> Json:
    if shown.is_discrete:
        return {"type": "band", "domain": list(shown.levels), "paddingInner": 0, "paddingOuter": LEVEL_PADDING}
    scale: Json = {"domain": shown.domain(), "nice": False, "padding": 0}
    if shown.axis.transform == "reverse":
        scale["reverse"] = True
    if shown.axis.kind == "date":
        return {"type": "utc", **scale}
    if shown.axis.transform == "log10":
        return {"type": "log", **scale}
    return {"type": "sqrt" if shown.axis.transform == "sqrt" else "linear", "zero": False, **scale}


def _slant(angle: int) -> Json:
    if not angle:
        return {"labelAngle": 0}
    return {"labelAngle": -angle, "labelAlign": "right", "labelBaseline": "middle"}


def _level_ticks(shown: AxisRange, channel: str, theme: Theme) -> Json:
    axis = shown.axis
    guide: Json = {}
    if axis.breaks is not None:
        guide["values"] = [level for level in shown.levels if level in axis.breaks]
    labels = {level: axis.labels.get(level, level) for level in shown.levels}
    changed = {level: label.split("\n") for level, label in labels.items() if label != level or "\n" in label}
    if changed:
        guide["labelExpr"] = lookup("datum.value", changed, "datum.label")
    if channel == "y" and any(len(label) > 1 for label in changed.values()):
        # Vega would centre only the first line on its tick.
        line_height = pixels(theme.points(TICK_POINTS)) + 2
        rises = {level: -line_height * (len(label) - 1) / 2 for level, label in changed.items()}
        guide["labelOffset"] = {"expr": lookup("datum.value", rises, "0")}
    return guide


def _number_ticks(shown: AxisRange, channel: str, theme: Theme) -> Json:
    axis = shown.axis
    count = axis.most_breaks or int(np.clip(shown.pixels // theme.points(_PIXELS_PER_TICK[channel]), 2, _USUAL_TICKS))
    if axis.breaks is not None:
        return _given_ticks(shown, [float(value) for value in axis.breaks])
    if axis.transform == "logit":
        return _given_ticks(shown, _logit_breaks(shown.ends, count))
    if axis.transform == "sqrt":
        # Vega's even ticks would leave the stretched end bare.
        return _given_ticks(shown, curved("sqrt", shown.domain()[0], shown.domain()[1], count + 2).tolist())
    guide: Json = {"tickCount": count, "labelOverlap": "greedy", "labelSeparation": 6}
    if axis.kind == "date":
        days = (shown.domain()[1] - shown.domain()[0]) // MILLISECONDS_PER_DAY
        years = {"year": "%Y" if days / count > 365 else "%Y-%m"}
        return guide | {"format": years | _DATES, "tickCount": max(1, min(count, int(days)))}
    if axis.transform == "log10":
        return guide | _log_ticks(shown)
    if axis.format == "exact" and shown.ends[1] - shown.ends[0] > 1:
        guide["tickMinStep"] = 1
    return guide | {"format": even_format(axis.format)}


def _log_ticks(shown: AxisRange) -> Json:
    """Vega puts a tick at each multiple of a power of ten, and labels only the first few of each."""
    style = full_format(shown.axis.format)
    if shown.ends[1] - shown.ends[0] < 1:
        return {"labelExpr": f"format(datum.value, '{style}')"}
    minor = {"test": "datum.label === ''"}
    return {
        "format": style,
        "gridWidth": {"condition": minor | {"value": 0.5}, "value": GRID_WIDTH},
        "tickOpacity": {"condition": minor | {"value": 0}, "value": 1},
    }


def _given_ticks(shown: AxisRange, breaks: list[float]) -> Json:
    axis = shown.axis
    breaks = [value for value in breaks if np.isfinite(forward(axis.transform, value))]
    value, usual = "datum.value", f"format(datum.value, '{full_format(axis.format)}')"
    if axis.kind == "date":
        value, usual = "time(datum.value)", "utcFormat(datum.value, '%Y-%m-%d')"
    elif axis.transform == "logit":
        usual = f"format(1 / (1 + exp(-datum.value)), '{full_format(axis.format)}')"
    labels = {shown.scaled(at): axis.labels[at].split("\n") for at in breaks if at in axis.labels}
    return {
        "values": [shown.scaled(at) for at in breaks],
        # Vega thins given values to the count of ticks.
        "tickCount": 1000,
        "labelExpr": lookup(value, labels, usual) if labels else usual,
        "labelOverlap": False,
    }


def _logit_breaks(ends: tuple[float, float], count: int) -> list[float]:
    """The roundest chances that keep their distance."""
    low, high = ends
    middles = 1 / (1 + np.exp(-np.linspace(low, high, count + 2)[1:-1]))
    candidates = [0.5, *(side for chance in _ROUND_CHANCES for side in (chance, 1 - chance))]
    fallbacks = [float(f"{chance:.{digits}g}") for digits in (1, 2, 3, 6) for chance in middles]
    chosen: dict[float, float] = {}
    for chance in candidates + fallbacks:
        distance = float(forward("logit", chance))
        if low <= distance <= high and all(abs(distance - at) > (high - low) / (count + 2) for at in chosen.values()):
            chosen[chance] = distance
    return sorted(chosen)
