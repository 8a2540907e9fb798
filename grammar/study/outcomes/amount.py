"""An outcome that is a number, alone or as a total over an exposure."""

from collections.abc import Callable

import numpy as np

from ...common.tables import Array
from ...common.words import Format
from ...engines.requests import COUNT
from ...errors import quoted
from ...spec.root import Spec
from ..census import Range
from ..moments import ENOUGH, Gaps, kish, special
from ..tally import Tally
from ..targets import Target
from .base import Outcome, Trait, capitalized

_LEAST_SHAPE = 0.5
"""Below this a gamma's interval ends over a thousand times above the mean, and says nothing."""
_SURE = 1e24
_MANY_ZEROS, _SMALL_COUNT = 0.3, 3


class Amount(Outcome):
    """One that is never negative, and so is likely to be skewed."""

    standard_set = ("summary", "decile", "residuals", "lorenz")
    leading_metric = "actual_over_expected"

    @classmethod
    def describes(cls, spec: Spec, spread: Range, has_labels: bool) -> bool:
        return spread.low >= 0

    @property
    def centre(self) -> float:
        """A value near the mean that does not depend on the order in which rows were added up."""
        if self.spec.exposure:
            return 0.0
        if abs(self.spread.mean) < 1e3 * (self.spread.high - self.spread.low):
            return float(f"{self.spread.mean:.6g}")
        return float(self.spread.low)

    def moments(self, target: Target) -> dict[str, str]:
        y = target.outcome
        w, ww = ("w", "w * w") if self.weighted else (COUNT, COUNT)
        wy = f"w * {y}" if self.spec.weight else y
        wd = self.weighted_outcome(target)
        nonzero = f"CAST({y} <> 0 AS TINYINT)"
        return {
            "w": w,
            "wy": wy,
            "n": COUNT,
            "nonzero": nonzero,
            "ww": ww,
            "wwd": self.times_w(wd),
            "wwdd": f"{wd} * {wd}",
        }

    def total(self, tally: Tally) -> Array:
        return tally["wy"]

    @property
    def metrics(self) -> tuple[str, ...]:
        return ("outcome_mean", "score_mean", "actual_over_expected", "rmse", "mae", "r2", "lorenz_gini")

    @property
    def has_spread_errors(self) -> bool:
        is_small_count = self.spread.whole and self.never_negative and self.spread.mean < _SMALL_COUNT
        return self.spread.zeros < _MANY_ZEROS and not is_small_count

    def why_not(self, trait: Trait) -> str | None:
        if trait == "binary":
            why = "with `exposure` it is a total" if self.spec.exposure else "this one is continuous"
            return f"it needs a binary outcome, and {why}"
        return None

    def why_unranked(self, whole: Tally) -> str | None:
        if self.informative(whole)[0]:
            return None
        return "There are no outcomes above zero here, so AUC, KS, lift and their curves are undefined."

    def informative(self, tally: Tally) -> Array:
        return tally["nonzero"]

    def is_sparse(self, tally: Tally, whole: Tally) -> Array:
        """Whether an entry has too few amounts to show their spread, where most outcomes are zero."""
        return np.asarray((tally["nonzero"] < ENOUGH) & (whole["nonzero"] < whole["n"] / 2))

    def unit_variance(self, mean: Array) -> Array:
        return mean

    def size(self, gaps: Gaps, pool: Callable[[], Gaps]) -> tuple[Array, Array]:
        """Such that the mean times the size is a gamma's shape.

        A few skewed amounts mostly miss the large ones, and so look both low and sure. The pool therefore sets a
        floor: its own relative variance, for that much exposure or that many rows.
        """
        tally, whole = gaps.tally, pool().tally
        mean, pool_mean, informative = tally.outcome_mean, whole.outcome_mean[0], self.informative(whole)[0]
        share = tally["w"] / whole["w"] if self.spec.exposure else kish(tally) / kish(whole)
        pool_shape = share * pool_mean**2 / pool().sample_variance
        size = np.where(mean > 0, np.fmin(mean**2 / gaps.sample_variance, pool_shape) / mean, pool_shape / pool_mean)
        if self.is_sparse(whole, whole)[0]:
            size[:] = np.nan
        rows = kish(whole)[0] * informative / whole["n"][0]
        return size, np.full(len(tally), max(rows - 1, 1))

    def bounds(self, mean: Array, size: Array, level: float) -> tuple[Array, Array]:
        """The mean over the quantiles of a gamma of mean 1. A mean of zero has the bound of a Poisson count of none."""
        shape, tail = np.minimum(mean * size, _SURE), (1 - level) / 2
        usable = np.where(shape >= _LEAST_SHAPE, shape, np.nan)
        low, high = (mean * usable / special().gammaincinv(usable, share) for share in (1 - tail, tail))
        is_none = (mean == 0) & (size > 0)
        return np.where(is_none, 0, low), np.where(is_none, -np.log(tail) / size, high)

    def tail(self, mean: Array, size: Array, expected: Array) -> Array:
        shape = np.minimum(mean * size, _SURE)
        place = np.where(expected > 0, shape * mean / expected, np.inf)
        beyond = np.minimum(special().gammainc(shape, place), special().gammaincc(shape, place))
        return np.asarray(np.where(mean > 0, beyond, np.exp(-np.maximum(expected, 0) * size)))

    @property
    def format(self) -> Format:
        return self.spec.field_spec(self.spec.outcome_column or "").format or "number"

    def event_named(self, label: str) -> None:
        return None

    def words(self, target: Target, several: bool) -> dict[str, str]:
        events = self.spec.nouns.events or target.label or self.label
        if self.spec.exposure:
            measure, average = f"{events} per unit of exposure", f"rate of {events}"
        else:
            measure, average = events, f"mean of {events}"
        # A column's name or label keeps its letter case.
        opening = capitalized(measure) if self.spec.nouns.events else measure
        return {"events_noun": events, "measure": measure, "Measure": opening, "average": average}

    def described(self, targets: list[Target]) -> str:
        if targets[0].label:
            return f"The outcome is {quoted(self.label)} = {quoted(targets[0].label)}"
        return f"The outcome is {quoted(self.label)}"
