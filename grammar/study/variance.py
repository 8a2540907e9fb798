"""How certain the mean outcome of each entry of a tally is. Rows are taken to be independent."""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from ..common.tables import Array, ratio
from .tally import Tally


class Intervals(NamedTuple):
    low: Array
    high: Array
    notes: list[str]


def special() -> Any:
    """SciPy's special functions, which take as long to import as a small report takes to compute."""
    import scipy.special

    return scipy.special


def z_value(level: float) -> float:
    return NormalDist().inv_cdf((1 + level) / 2)


def variance(tally: Tally) -> Array:
    """sum(w^2 (y - mean)^2) / sum(w)^2."""
    gap = tally.outcome_mean - tally.centre
    squares = tally["wwdd"] - 2 * gap * tally["wwd"] + gap**2 * tally["ww"]
    return ratio(np.maximum(squares, 0), np.square(tally["w"], dtype=float))


def kish(tally: Tally) -> Array:
    return ratio(np.square(tally["w"], dtype=float), tally["ww"])


def effective_size(tally: Tally) -> Array:
    """The number of unweighted rows that would pin a rate down as well, and never more than Kish's."""
    rate = np.clip(tally.outcome_mean, 0, 1)
    mixed = (rate > 1e-12) & (rate < 1 - 1e-12)
    return np.asarray(np.fmin(kish(tally), np.where(mixed, ratio(rate * (1 - rate), variance(tally)), np.nan)))
