"""Whether values crowd at one end of an axis, as rare events' rates do, and which transform spreads them."""

from collections.abc import Iterable

import numpy as np

from ..common.tables import Array
from ..figure import Transform, forward
from ..study.group import Group

TENTHS = np.append(np.arange(0.05, 0.9, 0.1), 0.97)
"""The quantiles that stand for many values. The last is about where the mean of a skewed top tenth lies."""
_FEWEST_VALUES = 5
_BULK = 0.7
_CROWDED = 0.22
"""A few points crowd if their bulk fits into this share of an axis."""
_CROWDED_ROWS = 0.05
"""Rows reach much further than the means of groups do, and are still easy to read in less."""
_TAIL_SHARE, _TAIL_FACTOR = 0.01, 1000
_NOTABLE_EVENTS = 0.02
"""A tail with more than this share of the events is a finding, as where unscored rows were given a tiny score."""


def past_the_tiny_scores(group: Group, least: float) -> float:
    """Where a curve should start: at `least`, unless that is far under the first percentile, which then stands in.

    A logistic model gives rows with extreme inputs such scores as 1e-80, and they would take up most of a log axis.
    """
    rising = group.rising
    percentile = float(rising.quantiles(np.array([_TAIL_SHARE]))[0])
    if not 0 <= least < percentile / _TAIL_FACTOR:
        return least
    if group.outcome.has_events:
        events_below = rising["wy"][: np.searchsorted(rising.key, percentile)].sum()
        if events_below > _NOTABLE_EVENTS * group.total["wy"][0]:
            return least
    return percentile


def spreading(typical: Array, drawn: Array, curves: Iterable[Transform], are_rows: bool) -> Transform:
    """The first of the curves that spreads the typical values, among those that can show all that is drawn."""
    if len(np.unique(typical)) < _FEWEST_VALUES or not len(drawn):
        return "identity"
    ends = np.array([min(drawn.min(), typical.min()), max(drawn.max(), typical.max())])
    is_crowded = _bulk(typical, ends) < _CROWDED_ROWS if are_rows else _bulk(typical, typical) < _CROWDED
    if not is_crowded:
        return "identity"
    able: list[Transform] = ["identity", *(name for name in curves if np.isfinite(forward(name, ends)).all())]
    bulks = {name: _bulk(forward(name, typical), forward(name, ends)) for name in able}
    # Rounding lets the earlier of two that are much alike win, such as the logarithms of small chances and their odds'.
    return next((name for name in able if bulks[name] >= _CROWDED), max(able, key=lambda name: round(bulks[name], 1)))


def _bulk(values: Array, ends: Array) -> float:
    """The least share of the range between the ends that holds most of the values."""
    rising, count = np.sort(values), int(np.ceil(_BULK * len(values) - 1e-9))
    return float((rising[count - 1 :] - rising[: len(rising) - count + 1]).min() / np.ptp(ends))
