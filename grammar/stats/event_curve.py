"""The event rate as a smooth function of the score, with its band."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..common.tables import Array
from ..study import parts
from ..study.cuts import by_rank
from ..study.group import Group, per_group
from ..study.moments import z_value
from ..study.parts import Entries
from ..study.tally import Tally
from ..study.variance import Means, of_estimate
from .base import Undefined
from .logistic import Regression, Spline, expit, logit, penalised

_BINS = 600
_KNOTS = 30
_BANDS = 20
"""Clusters make a curve wander over stretches of the score about as long as one of so many."""
_CLOSEST_KNOTS = 2e-3
"""As a share of their range."""
_CLUSTERS_AT_ONCE = 5000


@dataclass(frozen=True)
class _Scale:
    """What the spline runs along: a probability's log-odds, or any other score itself."""

    floor: float | None = None
    ceiling: float | None = None

    def place(self, scores: Array) -> Array:
        return scores if self.floor is None else logit(np.clip(scores, self.floor, self.ceiling))


@dataclass(frozen=True)
class EventCurve:
    group: Group
    bins: Tally
    """Runs of the ranking."""
    scale: _Scale
    spline: Spline
    fit: Regression
    penalty: Array
    information: float
    """The independent rows that a unit of weight is worth."""

    def at(self, scores: Array) -> Array:
        return expit(self.spline.design(self.scale.place(scores)) @ self.fit.coefficients)

    def band(self, scores: Array) -> tuple[Array, Array]:
        """Bayesian: the sampling variance of the fit, and what the smoothing may have flattened."""
        group, bins = self.group, self.bins
        design, drawn = (self.spline.design(self.scale.place(own)) for own in (bins.score_mean, scores))
        response, p = np.linalg.solve(self.fit.curvature, drawn.T), expit(design @ self.fit.coefficients)
        effects = design @ response * self.information
        squares = bins["ww"] * p * (1 - p)
        if not group.equal_weights:
            squares = bins["wwd"] * (1 - p) ** 2 + (bins["ww"] - bins["wwd"]) * p**2
        spread = of_estimate(
            group, squares @ effects**2, (group.score,), lambda rows: self._by_cluster(rows, design, p, response)
        )
        flattened = np.einsum("ij,ik,kj->j", response, self.penalty, response, optimize=True)
        margin = np.hypot(spread.margin(group.level), z_value(group.level) * np.sqrt(np.maximum(flattened, 0)))
        odds = drawn @ self.fit.coefficients
        return expit(odds - margin), expit(odds + margin)

    def _by_cluster(self, rows: Entries, design: Array, p: Array, response: Array) -> Iterator[Array]:
        """Each cluster's influence on the curve at each point."""
        from scipy.sparse import csr_array

        sign = 1 if self.group.model.reversed else -1
        place = np.minimum(np.searchsorted(sign * self.bins.key, sign * rows.keys[0]), len(p) - 1)
        gaps = csr_array((rows.sums["wy"] - rows.sums["w"] * p[place], (rows.cluster, place)), (rows.count, len(p)))
        for start in range(0, rows.count, _CLUSTERS_AT_ONCE):
            yield (gaps[start : start + _CLUSTERS_AT_ONCE] @ design) @ (response * self.information)


@per_group
def event_curve(group: Group) -> EventCurve:
    """For a group with both classes, and with ten distinct scores or more."""
    scale = _scale(group)
    bins = group.ranking.merge(_bin_ends(group, scale))
    x = scale.place(bins.score_mean)
    spline = Spline(_knots(x, bins))
    information = _information(bins)
    if group.study.clusters:
        bands, _, _ = by_rank(group, group.ranking, _BANDS)
        information /= Means(parts.by_rank(group, group.score, bands)).design_effect
    found = penalised(spline, spline.design(x), bins["w"] * information, bins["wy"] * information)
    if found is None:
        raise Undefined("The smooth curve of the event rate could not be fitted.")
    return EventCurve(group, bins, scale, spline, *found, information)


def _scale(group: Group) -> _Scale:
    if not group.model.calibrated:
        return _Scale()
    # Scores of exactly 0 or 1, as forests give, go half a step beyond their neighbours.
    scores = group.rising.key
    first, last = np.searchsorted(scores, 1e-12, side="right"), np.searchsorted(scores, 1 - 1e-12) - 1
    return _Scale(scores[first] / 2, (1 + scores[last]) / 2) if first <= last else _Scale(0.25, 0.75)


def _bin_ends(group: Group, scale: _Scale) -> Array:
    """A third each by weight, by events and by value, so that no bin is either heavy or wide."""
    ranking, shares = group.ranking, np.linspace(0, 1, _BINS // 3)
    if len(ranking) <= _BINS:
        return np.arange(1, len(ranking) + 1)
    by_events = ranking.cumulative_wy.reaching(shares * ranking.cumulative_wy.total * (1 - 1e-12))
    scores = group.rising.key
    lowest, highest = scale.place(scores[[0, -1]])
    steps = np.linspace(lowest, highest, len(shares))[1:-1]
    by_value = np.searchsorted(scores, steps if scale.floor is None else expit(steps))
    if not group.model.reversed:
        by_value = len(scores) - by_value
    ends = np.concatenate([ranking.positions(shares) + 1, by_events + 1, by_value, [len(ranking)]])
    return np.unique(ends[ends > 0])


def _knots(x: Array, bins: Tally) -> Array:
    """Evenly along a blend of rank and value: close where rows crowd, and never far apart where they do not."""
    order = np.argsort(x)
    x, weights = x[order], bins["w"][order]
    if not np.ptp(x) > 1e-9 * np.abs(x).max():
        raise Undefined("The scores lie too close together for a curve of the event rate.")
    ranks = np.cumsum(weights) - weights / 2
    blend = (ranks - ranks[0]) / np.ptp(ranks) + (x - x[0]) / np.ptp(x)
    knots = [x[0]]
    # A stray score far from all the rest must not make the rest count as one knot.
    closest = _CLOSEST_KNOTS * max(float(np.ptp(np.interp([0.05, 0.95], ranks / weights.sum(), x))), np.ptp(x) / 100)
    for knot in np.interp(np.linspace(0, 2, _KNOTS)[1:-1], blend, x):
        if min(knot - knots[-1], x[-1] - knot) > closest:
            knots.append(knot)
    return np.array([*knots, x[-1]])


def _information(bins: Tally) -> float:
    """The factor that makes weights as informative as they are. For equal weights, each row then counts once."""
    rate = bins["wy"].sum() / bins["w"].sum()
    event_squares, other_squares = bins["wwd"].sum(), bins["ww"].sum() - bins["wwd"].sum()
    return float(bins["w"].sum() * rate * (1 - rate) / (event_squares * (1 - rate) ** 2 + other_squares * rate**2))
