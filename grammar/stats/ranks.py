"""Measures of how well a score ranks: AUC and DeLong's variances, KS, average precision and the Lorenz Gini."""

import math
from dataclasses import dataclass

import numpy as np

from ..common.tables import Array
from ..study.group import Group, per_group
from .base import Undefined

FEWEST_FOR_DELONG = 10


@dataclass(frozen=True)
class Corners:
    """The ranking with each run of scores that holds no event joined into one, which loses nothing of the ROC curve."""

    ends: Array
    events: Array
    others: Array
    """Each run's share of all events, and of all non-events."""
    events_so_far: Array
    others_so_far: Array

    @property
    def event_places(self) -> Array:
        """For an event in each run, the share of non-events that it outranks; ties count a half."""
        return np.asarray(1 - self.others_so_far + self.others / 2)

    @property
    def other_places(self) -> Array:
        return np.asarray(self.events_so_far - self.events / 2)

    @property
    def auc(self) -> float:
        return float(np.sum(self.events * self.event_places))


def class_rows(group: Group) -> tuple[float, float]:
    whole = group.total
    return whole["nonzero"][0], whole["n"][0] - whole["nonzero"][0]


def require_ranking(group: Group) -> None:
    if reason := group.outcome.why_unranked(group.total):
        raise Undefined(reason)


@per_group
def corners(group: Group) -> Corners:
    require_ranking(group)
    ranking = group.ranking
    has_event = ranking["nonzero"] > 0
    has_event[:-1] |= has_event[1:]
    has_event[-1] = True
    ends = np.flatnonzero(has_event) + 1
    events = ranking.cumulative_wy[ends - 1]
    others = np.maximum.accumulate(np.maximum(ranking.cumulative_w[ends - 1] - events, 0))
    events, others = events / events[-1], others / others[-1]
    return Corners(ends, np.diff(events, prepend=0), np.diff(others, prepend=0), events, others)


def _delong(group: Group, event_gaps: Array, other_gaps: Array, event_ww: Array, all_ww: Array) -> float | None:
    """The variance of a mean placement, from each entry's gap to that mean and its squared weights."""
    if min(class_rows(group)) < FEWEST_FOR_DELONG:
        return None
    whole = group.total
    total = 0.0
    sides = [
        (event_gaps, event_ww, whole["wy"][0]),
        (other_gaps, np.maximum(all_ww - event_ww, 0), (whole["w"] - whole["wy"])[0]),
    ]
    for gaps, ww, weight in sides:
        spread = weight**2 - ww.sum(dtype=float)
        total += float(np.sum(ww * gaps**2)) / spread if spread > 0 else math.inf
    return total


def auc_variance(group: Group) -> float | None:
    runs, ranking = corners(group), group.ranking
    squares = [ranking.run_sums(name, runs.ends) for name in ("wwd", "ww")]
    return _delong(group, runs.event_places - runs.auc, runs.other_places - runs.auc, *squares)


def paired_variance(group: Group) -> float | None:
    """The variance of this model's AUC minus the first model's."""
    ((own, first, sums),) = group.pairs([(group.score, group.champion.score)], ["ww", "wwd"])
    gaps = []
    for side, scores in ((group, own), (group.champion, first)):
        runs, sign = corners(side), 1 if side.model.reversed else -1
        lasts = sign * side.ranking.key[runs.ends - 1]
        # Looking values up in sorted order is much kinder to the cache.
        order = np.argsort(scores)
        run = np.empty(len(scores), dtype=np.int32)
        run[order] = np.minimum(np.searchsorted(lasts, sign * scores[order]), len(lasts) - 1)
        gaps.append(((runs.event_places - runs.auc)[run], (runs.other_places - runs.auc)[run]))
    return _delong(group, gaps[0][0] - gaps[1][0], gaps[0][1] - gaps[1][1], sums["wwd"], sums["ww"])


@per_group
def widest_gap(group: Group) -> tuple[float, int]:
    """KS, and the first entry of the ranking at which it is reached."""
    runs = corners(group)
    gaps = np.abs(runs.events_so_far - runs.others_so_far)
    best = int(np.argmax(gaps >= gaps.max() - 1e-12))
    return (float(gaps[best]) if gaps[best] > 1e-14 else 0.0), int(runs.ends[best] - 1)


def average_precision(group: Group) -> float:
    runs, ranking = corners(group), group.ranking
    hits = runs.events_so_far * ranking.cumulative_wy.total
    return float(np.sum(runs.events * hits / ranking.cumulative_w[runs.ends - 1]))


def lorenz_gini(group: Group) -> float:
    ranking = group.ranking
    if not ranking.cumulative_wy.total > 0:
        raise Undefined("The outcome is zero in every row, so the Lorenz curve and its Gini are undefined.")
    area = np.sum(ranking["w"] * (ranking.cumulative_wy[:] - ranking["wy"] / 2))
    return float(2 * area / (ranking.cumulative_w.total * ranking.cumulative_wy.total) - 1)


def bucket_errors(group: Group) -> tuple[float, float]:
    """How far AUC and KS could be from exact, had each bucket's rows come in the worst order."""
    ranking, whole = group.ranking, group.total
    assert ranking.spread is not None
    events = np.where(ranking.spread, ranking["wy"], 0) / whole["wy"][0]
    others = np.where(ranking.spread, ranking["w"] - ranking["wy"], 0) / (whole["w"] - whole["wy"])[0]
    return float(np.sum(events * others) / 2), float(np.maximum(events, others).max())
