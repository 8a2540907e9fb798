"""An outcome that is a number, and is sometimes negative."""

from collections.abc import Callable

import numpy as np

from ...common.tables import Array
from ...spec.root import Spec
from ..census import Range
from ..moments import Gaps, kish, special, z_value
from .amount import Amount
from .base import Trait


class SignedAmount(Amount):
    @classmethod
    def describes(cls, spec: Spec, spread: Range, has_labels: bool) -> bool:
        return spread.low < 0

    @property
    def metrics(self) -> tuple[str, ...]:
        return tuple(name for name in super().metrics if name != "lorenz_gini")

    def why_not(self, trait: Trait) -> str | None:
        if trait == "never negative":
            return "it takes shares of the outcome, and this one is sometimes negative"
        return super().why_not(trait)

    def unit_variance(self, mean: Array) -> Array:
        return np.ones(len(mean))

    def size(self, gaps: Gaps, pool: Callable[[], Gaps]) -> tuple[Array, Array]:
        """One over the variance, which with its degrees of freedom gives Student's t."""
        size = np.where(self.is_sparse(gaps.tally, pool().tally), np.nan, 1 / gaps.sample_variance)
        return size, np.maximum(kish(gaps.tally) - 1, 1e-9)

    def bounds(self, mean: Array, size: Array, level: float) -> tuple[Array, Array]:
        half = z_value(level) / np.sqrt(size)
        half[~(half < 1e150)] = np.nan
        return mean - half, mean + half

    def tail(self, mean: Array, size: Array, expected: Array) -> Array:
        gap = np.abs(mean - expected)
        return np.asarray(special().ndtr(-np.where(gap > 0, gap * np.sqrt(size), 0)))
