"""The sums of squares that every variance is made from, and the distributions that turn them into intervals."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from ..common.tables import Array, ratio
from .tally import Tally

ENOUGH = 30
"""The events, clusters or degrees of freedom that it takes to trust a variance that is estimated from them."""


def special() -> Any:
    """SciPy's special functions, which take as long to import as a small report takes to compute."""
    import scipy.special

    return scipy.special


def z_value(level: float) -> float:
    return NormalDist().inv_cdf((1 + level) / 2)


def students_inflation(freedom: Array, level: float) -> Array:
    """(t / z) squared: how much larger a variance must be taken for being estimated."""
    if np.isinf(freedom).all():
        return np.ones(np.shape(freedom))
    return np.asarray((special().stdtrit(freedom, (1 + level) / 2) / z_value(level)) ** 2)


def students_tail(p_value: Array, freedom: Array) -> Array:
    """A one-sided p-value for a known variance, as it is for an estimated one."""
    if np.isinf(freedom).all():
        return p_value
    # The floor keeps the order of p-values that are too small to hold, and does not make them zero.
    return np.asarray(special().stdtr(freedom, special().ndtri(np.clip(p_value, 1e-300, 1))))


def kish(tally: Tally) -> Array:
    return ratio(np.square(tally["w"], dtype=float), tally["ww"])


@dataclass(frozen=True)
class Gaps:
    """For each entry of a tally, its rows' gaps u = w (y - `slope` s - a constant), which add up to zero."""

    tally: Tally
    slope: Array
    """The entry's actual over expected; or 1 for plain differences; or 0 where no score stands beside the outcome."""

    @classmethod
    def around_mean(cls, tally: Tally) -> "Gaps":
        return cls(tally, np.zeros(len(tally)))

    def squares(self, units: Tally | None = None) -> Array:
        """The sum of u squared over the rows; or over other `units`, such as clusters, given their second moments."""
        tally, slope = self.tally, self.slope
        units = tally if units is None else units
        offset = tally.outcome_mean - tally.centre
        if slope.any():
            offset = offset - slope * (tally.score_mean - tally.centre)
        squares = units["wwdd"] - 2 * offset * units["wwd"] + offset**2 * units["ww"]
        if slope.any():
            squares += slope * (slope * units["wwee"] - 2 * units["wwde"] + 2 * offset * units["wwe"])
        # What is left of a sum that cancels is only rounding.
        return np.where(squares > units["wwdd"] * 1e-13, squares, 0)

    @property
    def variance(self) -> Array:
        """Of each entry's mean outcome, if rows are independent."""
        return ratio(self.squares(), np.square(self.tally["w"], dtype=float))

    @property
    def sample_variance(self) -> Array:
        """The same, times n / (n - 1) with Kish's n."""
        size = kish(self.tally)
        return self.variance * ratio(size, np.where(size > 1 + 1e-9, size - 1, 0))
