"""Where a layer's marks stand: the channels x and y, with dodging and stacking."""

import math

import numpy as np

from ...grammar.common.tables import is_text
from ...grammar.figure import X_AESTHETICS
from .axes import TYPES
from .encodings import Encoder
from .expressions import INFINITE, MILLISECONDS_PER_DAY, Json, is_finite, is_inherited, literal
from .ranges import LEVEL_PADDING, AxisRange, width_of


def place(encoder: Encoder, aesthetic: str, endless: bool = False) -> Json:
    """A position, dodged if the layer is. With `endless`, an infinite value lies beyond the panel's edge."""
    channel = "x" if aesthetic in X_AESTHETICS else "y"
    shown = encoder.area.ranges[channel]
    if shown.is_discrete:
        return _on_levels(encoder, aesthetic, channel)
    value = _scaled(encoder, aesthetic, shown, endless)
    if channel == encoder.along and encoder.series.dodged:
        value = _moved(value, _dodge_distance(encoder), shown)
    return at(encoder, channel, aesthetic, value)


def at(encoder: Encoder, channel: str, name: str, value: str) -> Json:
    """The position that an expression gives, in the units of Vega's scale."""
    kind = TYPES[encoder.area.ranges[channel].axis.kind]
    if value.removeprefix("datum.").isidentifier() and value != "null":
        return {"field": value.removeprefix("datum."), "type": kind}
    return {"field": encoder.calculate(name, value), "type": kind}


def between(encoder: Encoder, channel: str, start: str, end: str) -> Json:
    first, second = place(encoder, start, endless=True), place(encoder, end, endless=True)
    if encoder.layer.geom == "ribbon" and _has_gaps(encoder, end):
        # Vega-Lite breaks an area only where its first channel is undefined.
        first = at(encoder, channel, start, f"isValid({encoder.expression(end)}) ? datum.{first['field']} : null")
    return pair(channel, first, second)


def require(encoder: Encoder, *aesthetics: str) -> None:
    """Drops the rows where one of these is undefined. Vega-Lite checks only x and y, and would draw x2 at the edge."""
    for aesthetic in aesthetics:
        if _has_gaps(encoder, aesthetic):
            encoder.keep(f"isValid({encoder.expression(aesthetic)})")


def _has_gaps(encoder: Encoder, aesthetic: str) -> bool:
    values = encoder.values(aesthetic)
    return None in values if is_text(values) else bool(np.isnan(values).any())


def centre(encoder: Encoder) -> Json:
    """Where a mark stands on the axis along which marks are dodged."""
    return {encoder.along: place(encoder, encoder.along), **_offset(encoder)}


def breadth(encoder: Encoder, channel: str) -> tuple[Json, Json]:
    """The options and channels that give a bar, box or tile its width."""
    shown = encoder.area.ranges[channel]
    if shown.is_discrete:
        band = _dodge_width(encoder) / len(encoder.series.dodged) if encoder.series.dodged else 1
        share = mark_width(encoder, channel) / band
        sized = {"width" if channel == "x" else "height": {"band": round(share, 6)}}
        return sized, centre(encoder) if channel == encoder.along else {channel: place(encoder, channel)}
    middle, half = f"datum.{place(encoder, channel)['field']}", mark_width(encoder, channel) / 2
    encoder.keep(f"isValid({middle})")
    start = at(encoder, channel, f"{channel}_start", _moved(middle, literal(-half), shown))
    end = at(encoder, channel, f"{channel}_end", _moved(middle, literal(half), shown))
    return {}, pair(channel, start, end)


def mark_width(encoder: Encoder, channel: str) -> float:
    """Of one mark, after dodging."""
    return _whole_width(encoder, channel) / (len(encoder.series.dodged) or 1)


def reach(encoder: Encoder, from_zero: bool) -> Json:
    """The channels that say how far a mark reaches, stacked if the layer is."""
    shown = encoder.area.ranges[encoder.across]
    has_zero = shown.axis.transform not in ("log10", "logit")
    if encoder.layer.position in ("stack", "fill"):
        return _stacked(encoder, from_zero, has_zero)
    top = place(encoder, encoder.across, endless=from_zero)
    if not from_zero:
        return {encoder.across: top}
    return pair(encoder.across, top | {"stack": None}, {"datum": 0 if has_zero else shown.out_of_sight()[0]})


def _stacked(encoder: Encoder, from_zero: bool, has_zero: bool) -> Json:
    offset = "normalize" if encoder.layer.position == "fill" else "zero"
    # ggplot2 puts the first level on top.
    order = {"field": encoder.calculate("series", encoder.series_rank()), "type": "quantitative", "sort": "descending"}
    keys = [level for name in (encoder.along, *encoder.series.aesthetics) for level in encoder.values(name)]
    loses_sign = offset == "normalize" and (encoder.values(encoder.across) < 0).any()
    if has_zero and not loses_sign and not any(map(is_inherited, keys)):
        return {encoder.across: place(encoder, encoder.across) | {"stack": offset}, "order": order}
    top, foot = _stacked_by_transform(encoder, offset, order["field"])
    return pair(encoder.across, top | {"stack": None}, foot) if from_zero else {encoder.across: top}


def _stacked_by_transform(encoder: Encoder, offset: str, order: str) -> list[Json]:
    """For what `stack` in a channel gets wrong: an axis without zero, negative shares, and some levels' names."""
    height, shown = encoder.expression(encoder.across), encoder.area.ranges[encoder.across]
    pile = encoder.calculate("stack", f"({height} < 0 ? 'below ' : 'above ') + {encoder.expression(encoder.along)}")
    stack = {"stack": encoder.calculate("height", f"abs({height})"), "groupby": [pile], "offset": offset}
    encoder.transforms.append(stack | {"sort": [{"field": order, "order": "descending"}], "as": ["_foot", "_top"]})
    encoder.keep(is_finite(height))
    top, foot = (f"({height} < 0 ? -datum.{end} : datum.{end})" for end in ("_top", "_foot"))
    return [
        at(encoder, encoder.across, "top_drawn", _bounded(top, shown, shown.out_of_sight())),
        at(encoder, encoder.across, "foot_drawn", _bounded(foot, shown, shown.out_of_sight())),
    ]


def _scaled(encoder: Encoder, aesthetic: str, shown: AxisRange, endless: bool) -> str:
    values = encoder.values(aesthetic)
    if aesthetic not in encoder.layer.mapping:
        return _constant(float(values[0]), shown, endless)
    value = encoder.expression(aesthetic)
    if endless and (np.isinf(values).any() or shown.axis.transform == "logit"):
        # The outline of a ribbon would lean towards a point out of sight.
        return _bounded(value, shown, shown.domain() if encoder.layer.geom == "ribbon" else shown.out_of_sight())
    if shown.axis.transform == "logit":
        return f"(isValid({value}) && {value} > 0 && {value} < 1 ? log({value} / (1 - {value})) : null)"
    return f"({is_finite(value)} ? {value} : null)" if np.isinf(values).any() else value


def _on_levels(encoder: Encoder, aesthetic: str, channel: str) -> Json:
    shown, values = encoder.area.ranges[channel], encoder.values(aesthetic)
    if is_text(values):
        if not set(values) <= set(shown.levels):
            encoder.keep(f"indexof({literal(shown.levels)}, {encoder.expression(aesthetic)}) >= 0")
        return {"field": encoder.field(aesthetic), "type": "nominal"}
    # A number counts levels from 1, from the left or the bottom.
    if aesthetic in encoder.layer.mapping:
        number = encoder.expression(aesthetic)
        encoder.keep(f"isValid({number})")
    else:
        number = literal(float(np.nan_to_num(values[0], posinf=INFINITE, neginf=-INFINITE)))
    run = f"clamp(({number} - {0.5 - LEVEL_PADDING}) * {shown.pixels_per_unit}, 0, {shown.pixels})"
    return {"value": {"expr": run if channel == "x" else f"{shown.pixels} - {run}"}}


def _whole_width(encoder: Encoder, channel: str) -> float:
    shown = encoder.area.ranges[channel]
    return width_of(encoder.layer, shown.axis, channel, shown.cells)


def _dodge_width(encoder: Encoder) -> float:
    return encoder.layer.dodge_width or _whole_width(encoder, encoder.along)


def _dodge_distance(encoder: Encoder) -> str:
    # The first series comes first from the left, or from the top.
    room = _dodge_width(encoder) if encoder.along == "x" else -_dodge_width(encoder)
    slots = encoder.series.dodged
    return f"((indexof({literal(slots)}, {encoder.series_rank()}) + 0.5) / {len(slots)} - 0.5) * {room}"


def _offset(encoder: Encoder) -> Json:
    shown = encoder.area.ranges[encoder.along]
    if not encoder.series.dodged or not shown.is_discrete:
        return {}
    first, *others = encoder.series.aesthetics
    if others:
        field, domain = encoder.calculate("series", encoder.series_rank()), encoder.series.dodged
    else:
        field, domain = encoder.field(first), encoder.series.levels(first)
    ends = [round(shown.pixels_per_unit * (1 + side * _dodge_width(encoder)) / 2, 3) for side in (-1, 1)]
    scale = {"type": "band", "domain": domain, "range": ends, "paddingInner": 0, "paddingOuter": 0}
    return {f"{encoder.along}Offset": {"field": field, "type": "nominal", "scale": scale}}


def pair(channel: str, start: Json, end: Json) -> Json:
    """A channel and its second, which takes its type from the first."""
    return {channel: start, f"{channel}2": {key: value for key, value in end.items() if key != "type"}}


def _constant(value: float, shown: AxisRange, endless: bool) -> str:
    low, high = shown.out_of_sight()
    if math.isinf(value) and endless:
        return literal(high if value > 0 else low)
    scaled = shown.scaled(value)
    return literal(scaled if math.isfinite(scaled) else None)


def _bounded(value: str, shown: AxisRange, bounds: list[float]) -> str:
    low, high = bounds
    scaled = f"log(clamp({value}, 0, 1) / (1 - clamp({value}, 0, 1)))" if shown.axis.transform == "logit" else value
    return f"(isValid({value}) ? clamp({scaled}, {low}, {high}) : null)"


def _moved(value: str, distance: str, shown: AxisRange) -> str:
    """A position so much further along the axis."""
    if shown.axis.kind == "date":
        moved = f"{value} + {distance} * {MILLISECONDS_PER_DAY}"
    elif shown.axis.transform == "log10":
        moved = f"{value} * pow(10, {distance})"
    elif shown.axis.transform == "sqrt":
        moved = f"(sqrt({value}) + {distance}) * abs(sqrt({value}) + {distance})"
    else:
        moved = f"{value} {'-' if shown.axis.transform == 'reverse' else '+'} {distance}"
    return f"(isValid({value}) ? {moved} : null)"
