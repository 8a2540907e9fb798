"""An Axis as a plotnine scale, or as nothing where plotnine's own choice is right.

Limits belong to the scale, not to a coord, so that a user's `xlim` or `scale_x_reverse` takes their place.
"""

import datetime
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from mizani.breaks import breaks_extended
from mizani.transforms import trans

from ...grammar.common.breaks import FEWEST, MOST, PADDING, stop_short
from ...grammar.common.tables import Array, is_text, texts
from ...grammar.figure import X_AESTHETICS, Y_AESTHETICS, Axis, Panel, Transform, backward, forward
from ..breaks import curved, linear
from . import ticks
from .frames import to_dates
from .text import plain, relabelled

_CURVED = ("log10", "sqrt", "logit")


@dataclass(kw_only=True)
class _Curve(trans):  # type: ignore[misc]
    """mizani's `logit` is the inverse of one, its `sqrt` loses the break at zero, and its `log10` an infinite end."""

    name: Transform = "log10"

    def transform(self, x: Any) -> Any:
        return np.where(np.isinf(x), x, forward(self.name, x))

    def inverse(self, x: Any) -> Any:
        return backward(self.name, x)

    def minor_breaks(self, major: Any, *_: Any) -> Any:
        places = np.asarray(major)
        return (places[1:] + places[:-1]) / 2


def scales_for(side: str, panel: Panel, vertical: bool) -> list[Any]:
    """`side` is plotnine's x or y, which is not the reader's where the plot is flipped."""
    axis = panel.x if side == "x" else panel.y
    positions = positions_on(side, panel)
    free = bool(panel.facets and panel.facets.frees(side))
    if axis.kind == "discrete":
        return _discrete_scales(side, panel, _discrete_options(axis, positions, free, vertical))
    values = np.concatenate([[], *positions])
    values = values[np.isfinite(values)]
    parts = []
    if missing := _still_to_reach(axis, values, free):
        parts.append(p9.expand_limits(**{side: list(_typed(axis, missing))}))
    ends = _ends(axis, np.append(values, missing))
    own_breaks = _needs_own_breaks(axis, ends)
    if own_breaks or axis != Axis(axis.title, include=axis.include, angle=axis.angle) or not _reads_well(ends):
        kind = "datetime" if axis.kind == "date" else "continuous"
        options = _continuous_options(axis, own_breaks)
        if axis.kind == "date" and _padding_leaves_the_calendar(ends):
            # A little inside the data, since the very first day does not survive a change of time zone.
            options["expand"] = (0, -1) if np.ptp(ends) > 2 else (0, 0)
        parts.append(getattr(p9, f"scale_{side}_{kind}")(**options))
    return parts


def _padding_leaves_the_calendar(ends: Array) -> bool:
    """Data often marks an open end with 9999-12-31 or 0001-01-01, past which plotnine has no dates."""
    first, last = ((day - datetime.date(1970, 1, 1)).days for day in (datetime.date.min, datetime.date.max))
    padding = PADDING * np.ptp(ends) + 1
    return bool(ends[0] - padding < first or ends[1] + padding > last)


def positions_on(side: str, panel: Panel) -> list[Array]:
    aesthetics = X_AESTHETICS if side == "x" else Y_AESTHETICS
    found = []
    for layer in panel.layers:
        if layer.frame:
            found += [layer.frame.table[column] for name, column in layer.mapping.items() if name in aesthetics]
        for name, value in (layer.literals | layer.constants).items():
            if name in aesthetics:
                found.append(texts([value]) if isinstance(value, str) else np.array([value]))
        if side == "y" and layer.position in ("stack", "fill"):
            # The marks are not at their values, but they do start from zero.
            found.append(np.zeros(1))
    return found


def _discrete_scales(side: str, panel: Panel, options: dict[str, Any]) -> list[Any]:
    axis = panel.x if side == "x" else panel.y
    if not options and _are_in_order(side, panel, axis):
        return []
    scale = getattr(p9, f"scale_{side}_discrete")(**{"limits": partial(_in_order, axis.levels)} | options)
    if any(is_text(column) for column in positions_on(side, panel)):
        return [scale]
    # plotnine cannot draw an axis on which no row has a level.
    return [p9.expand_limits(**{side: list(axis.levels or [""])}), scale]


def _discrete_options(axis: Axis, positions: list[Array], free: bool, vertical: bool) -> dict[str, Any]:
    options: dict[str, Any] = {}
    levels = axis.levels[::-1] if vertical else axis.levels
    present = {level for column in positions if is_text(column) for level in column}
    if not free and not present.issuperset(levels):
        options["limits"] = list(levels)
    elif vertical:
        options["limits"] = partial(_in_order, levels)
    if axis.breaks is not None:
        options["breaks"] = lambda shown: [level for level in shown if level in (axis.breaks or ())]
    if labels := relabelled(axis.levels, axis.labels):
        options["labels"] = labels
    return options


def _in_order(levels: tuple[str, ...], found: Sequence[Any]) -> list[Any]:
    """The levels that a facet has, followed by any that a user's own layer brings."""
    return [level for level in levels if level in found] + [level for level in found if level not in levels]


def _are_in_order(side: str, panel: Panel, axis: Axis) -> bool:
    """Whether every position on this axis comes from a column that has the axis's levels."""
    aesthetics = set(X_AESTHETICS if side == "x" else Y_AESTHETICS)
    for layer in panel.layers:
        columns = [column for name, column in layer.mapping.items() if name in aesthetics]
        if aesthetics & layer.constants.keys():
            return False
        if layer.frame and any(layer.frame.variables[column].levels != axis.levels for column in columns):
            return False
    return bool(panel.layers)


def _still_to_reach(axis: Axis, values: Array, free: bool) -> list[float]:
    if not len(values):
        # plotnine cannot draw an axis without a range.
        return list(axis.include or backward(axis.transform if axis.transform in _CURVED else "identity", [0, 1]))
    if axis.kind != "date" and axis.limits == (None, None) and np.ptp([*values, *axis.include]) == 0:
        # Round a single value plotnine puts a whole unit, which would take a rate below zero.
        return [values[0] * 0.95, values[0] * 1.05 or 0.05]
    return [value for value in axis.include if free or not values.min() <= value <= values.max()]


def _ends(axis: Axis, values: Array) -> Array:
    """The low and high ends of the axis, before plotnine pads it."""
    low, high = axis.limits
    found = values.clip(-math.inf if low is None else low, math.inf if high is None else high)
    return np.array([found.min() if low is None else low, found.max() if high is None else high])


def _needs_own_breaks(axis: Axis, ends: Array) -> bool:
    """plotnine's breaks suit only plain numbers, and for some ranges it finds too few, or they stop short."""
    if axis.most_breaks or axis.transform in _CURVED or axis.kind == "date" or axis.format == "exact":
        return True
    low, high = ends + np.ptp(ends) * np.array([-PADDING, PADDING])
    shown = np.array([value for value in breaks_extended()((low, high)) if low <= value <= high])
    return len(shown) < FEWEST or stop_short(shown, *ends)


def _reads_well(ends: Array) -> bool:
    """Whether plotnine's own labels will do: they have no thousands marks, and few decimals."""
    return bool(np.abs(ends).max() < 900 and np.ptp(ends) > 0.01)


def _typed(axis: Axis, values: Any) -> Any:
    return to_dates(values).tz_localize("UTC") if axis.kind == "date" else values


def _numbers(axis: Axis, values: Any) -> list[float]:
    if axis.kind == "date":
        return [pd.Timestamp(value).timestamp() / 86400 for value in values]
    return [float(value) for value in values]


def _continuous_options(axis: Axis, own_breaks: bool) -> dict[str, Any]:
    options: dict[str, Any] = {"labels": partial(_labels, axis), "oob": _keep}
    if axis.transform in _CURVED:
        options["trans"] = _Curve(name=axis.transform)
    elif axis.transform == "reverse" and axis.kind != "date":
        options["trans"] = "reverse"
    if None not in axis.limits:
        options["limits"] = tuple(_typed(axis, axis.limits))
    elif axis.limits != (None, None):
        options["limits"] = partial(_limits, axis)
    if axis.breaks is not None:
        options["breaks"] = list(_typed(axis, axis.breaks))
    elif own_breaks:
        options["breaks"] = partial(_breaks, axis)
    return options


def _keep(values: Any, _: Any) -> Any:
    """Limits crop the view, and drop no row."""
    return values


def _limits(axis: Axis, found: Any) -> Any:
    """plotnine's own handling of an open end transforms it twice."""
    ends = _ends(axis, np.array(_numbers(axis, found)))
    return _typed(axis, ends[::-1] if axis.transform == "reverse" else ends)


def _breaks(axis: Axis, view: Any) -> Any:
    low, high = sorted(_numbers(axis, view))
    most = axis.most_breaks or MOST
    if not math.isfinite(high - low):
        return []
    if axis.kind == "date":
        return list(_typed(axis, ticks.dates(low, high, most)))
    if axis.transform in _CURVED:
        return curved(axis.transform, low, high, most)
    if axis.format == "exact" and high - low > 1:
        # A short run of whole numbers, such as deciles, reads best with every one labelled.
        return linear(low, high, axis.most_breaks or (12 if high - low < 12 else most), whole=True)
    return linear(low, high, most)


def _labels(axis: Axis, breaks: Any) -> list[str]:
    values = _numbers(axis, breaks)
    labels = ticks.date_labels(breaks) if axis.kind == "date" else ticks.number_labels(values, axis.format)
    if axis.transform not in _CURVED:
        labels = ticks.aligned(labels)
    # A break comes back from a transform a little changed.
    given = {f"{float(value):.9g}": label for value, label in axis.labels.items()}
    return [plain(given.get(f"{value:.9g}", label)) for value, label in zip(values, labels, strict=True)]
