"""Measures of how well a score ranks: AUC and DeLong's variances, KS, average precision and the Lorenz Gini."""

import math
from dataclasses import dataclass

import numpy as np

from ..common.tables import Array, places_among
from ..study.group import Group, per_group
from ..study.moments import ENOUGH, students_inflation, z_value
from ..study.parts import Entries
from ..study.variance import Spread, independent_pairs, of_estimate, pairs_of_rows
from .base import Undefined

FEWEST_FOR_DELONG = 10
_FAR_FROM_AN_END = 4
"""In standard errors."""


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


def _runs_of(group: Group, scores: Array) -> Array:
    """The run of `corners` that each score falls in."""
    sign = 1 if group.model.reversed else -1
    lasts = sign * group.ranking.key[corners(group).ends - 1]
    return np.minimum(places_among(lasts, sign * scores), len(lasts) - 1)


def _gaps_at(group: Group, scores: Array) -> tuple[Array, Array]:
    """How far the placement of an event, and of a non-event, at each score lies from the AUC."""
    runs, run = corners(group), _runs_of(group, scores)
    return (runs.event_places - runs.auc)[run], (runs.other_places - runs.auc)[run]


def _paired_gaps(group: Group, own: Array, first: Array) -> tuple[Array, Array]:
    (events, others), (first_events, first_others) = _gaps_at(group, own), _gaps_at(group.champion, first)
    return events - first_events, others - first_others


def _influence(group: Group, rows: Entries, event_gaps: Array, other_gaps: Array) -> list[Array]:
    events, others = group.total["wy"][0], (group.total["w"] - group.total["wy"])[0]
    w, wy = rows.sums["w"], rows.sums["wy"]
    return [rows.by_cluster(wy * event_gaps / events + (w - wy) * other_gaps / others)]


def auc_spread(group: Group) -> Spread | None:
    runs, ranking = corners(group), group.ranking
    squares = [ranking.run_sums(name, runs.ends) for name in ("wwd", "ww")]
    delong = _delong(group, runs.event_places - runs.auc, runs.other_places - runs.auc, *squares)
    if delong is None:
        return None
    return of_estimate(
        group, delong, (group.score,), lambda rows: _influence(group, rows, *_gaps_at(group, *rows.keys))
    )


def paired_spread(group: Group) -> Spread | None:
    """Of this model's AUC minus the first model's."""
    keys = group.score, group.champion.score
    ((own, first, sums),) = group.pairs([keys], ["ww", "wwd"])
    delong = _delong(group, *_paired_gaps(group, own, first), sums["wwd"], sums["ww"])
    if delong is None:
        return None
    return of_estimate(group, delong, keys, lambda rows: _influence(group, rows, *_paired_gaps(group, *rows.keys)))


def auc_interval(group: Group) -> tuple[float, float] | None:
    """DeLong's, but on the log-odds where few rows or an AUC near 0 or 1 make it lopsided."""
    auc, spread = corners(group).auc, auc_spread(group)
    margin = float(spread.margin(group.level)[0]) if spread else math.nan
    if not math.isfinite(margin):
        return None
    pairs, room = independent_pairs(group), min(auc, 1 - auc)
    is_near_an_end = room < _FAR_FROM_AN_END * margin / z_value(group.level) or room < 1e-12
    if room >= 1e-12 and (group.assessment.method == "normal" or (pairs >= ENOUGH and not is_near_an_end)):
        return max(auc - margin, 0), min(auc + margin, 1)
    low, high = auc, auc
    if room >= 1e-12:
        margin *= math.sqrt(students_inflation(np.array(max(pairs_of_rows(group) - 1, 1)), group.level))
        reach = min(margin / (auc * (1 - auc)), 500)
        low, high = (auc / (auc + (1 - auc) * math.exp(step)) for step in (reach, -reach))
    if not is_near_an_end:
        # Enough pairs are out of order for the variance to show what the clusters do.
        pairs = pairs_of_rows(group)
    # No AUC is surer than a perfect one: all of so many separate pairs could be in order by luck, if it were this low.
    perfect = ((1 - group.level) / 2) ** (1 / max(pairs, 1))
    return min(low, perfect, auc), max(high, 1 - perfect, auc)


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
