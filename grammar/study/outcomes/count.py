"""An outcome that is a whole number of events over an exposure."""

import numpy as np

from ...common.tables import Array, ratio
from ...spec.root import Spec
from ..census import Range
from ..tally import Tally
from ..variance import Intervals, kish, special, variance
from .amount import FEW_NONZERO, Amount


def _dispersion(tally: Tally) -> Array:
    """The variance of the total over the total itself, which is 1 for Poisson counts."""
    size = kish(tally)
    return ratio(
        variance(tally) * np.square(tally["w"], dtype=float) * ratio(size, np.maximum(size - 1, 0)), tally["wy"]
    )


class Count(Amount):
    @classmethod
    def describes(cls, spec: Spec, spread: Range, has_labels: bool) -> bool:
        return bool(spec.exposure) and spread.low >= 0 and spread.whole

    def intervals(self, tally: Tally, whole: Tally, level: float, narrowing: float) -> Intervals:
        """Exact Poisson, widened by the dispersion."""
        # A few events say little of their own spread, so the whole's then sets a floor.
        floor = np.where(tally["nonzero"] < FEW_NONZERO, np.fmax(1, _dispersion(whole)), 1)
        clump = np.fmax(floor, _dispersion(tally))
        events, tail = tally["wy"] / clump, (1 - level) / 2
        low = np.where(events > 0, special().gammaincinv(np.maximum(events, 1e-300), tail), 0)
        high = special().gammaincinv(events + 1, 1 - tail)
        return Intervals(low * clump / tally["w"], high * clump / tally["w"], [])
