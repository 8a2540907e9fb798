"""An outcome that is a whole number of events over an exposure."""

from collections.abc import Callable

import numpy as np

from ...common.tables import Array, ratio
from ...spec.root import Spec
from ..census import Range
from ..moments import ENOUGH, Gaps, special
from .amount import Amount
from .event import jeffreys


def _dispersion(gaps: Gaps) -> tuple[Array, Array]:
    """The variance of each entry's total, which for Poisson counts is the total itself; and its degrees of freedom."""
    rows = gaps.tally["n"]
    return np.nan_to_num(gaps.squares() * ratio(rows, np.maximum(rows - 1, 0))), np.maximum(rows - 1, 0)


class Count(Amount):
    @classmethod
    def describes(cls, spec: Spec, spread: Range, has_labels: bool) -> bool:
        return bool(spec.exposure) and spread.low >= 0 and spread.whole

    def size(self, gaps: Gaps, pool: Callable[[], Gaps]) -> tuple[Array, Array]:
        """The exposure over the dispersion, which is at least 1."""
        tally, (variance, freedom) = gaps.tally, _dispersion(gaps)
        own = np.where(freedom >= ENOUGH, ratio(variance, tally["wy"]), 1)
        # A few events say little of their own spread, so the pooled one then sets a floor.
        source = pool() if tally["nonzero"].sum() < ENOUGH else gaps
        variances, freedoms = _dispersion(source)
        pooled = ratio(variances.sum(), source.tally["wy"][freedoms > 0].sum()) if freedoms.sum() >= ENOUGH else 1
        floor = np.where((tally["nonzero"] < ENOUGH) | (freedom < ENOUGH), np.fmax(1, pooled), 1)
        return tally["w"] / np.fmax(floor, own), np.full(len(tally), np.inf)

    def bounds(self, mean: Array, size: Array, level: float) -> tuple[Array, Array]:
        """The exact Poisson interval."""
        events, tail = mean * size, (1 - level) / 2
        low = np.where(events > 0, special().gammaincinv(np.maximum(events, 1e-300), tail), 0)
        return low / size, special().gammaincinv(events + 1, 1 - tail) / size

    def tail(self, mean: Array, size: Array, expected: Array) -> Array:
        events, due = mean * size, np.maximum(expected, 0) * size
        more = np.where(events > 0, special().gammainc(np.maximum(events, 1e-300), due), 1)
        return np.asarray(np.minimum(more, special().gammaincc(events + 1, due)))

    def p_too_low(self, mean: Array, size: Array, score: Array) -> Array:
        """Jeffreys' test, for a Poisson count."""
        return np.asarray(special().gammainc(mean * size + 0.5, np.maximum(score, 0) * size))


class CountAmongCases(Count):
    """A table of grades whose exposure or weight is a number of cases, such as loans, and not a length of time."""

    def p_too_low(self, mean: Array, size: Array, score: Array) -> Array:
        return jeffreys(mean, size, score)
