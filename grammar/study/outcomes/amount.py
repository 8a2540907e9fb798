"""An outcome that is a number, alone or as a total over an exposure."""

import numpy as np

from ...common.tables import Array, ratio
from ...common.words import Format, plural
from ...engines import sql
from ...engines.requests import COUNT
from ...errors import quoted
from ...spec.root import Spec
from ..census import Range
from ..tally import Tally
from ..targets import Target
from ..variance import Intervals, kish, special, variance
from .base import Outcome, Trait, capitalized

FEW_NONZERO = 30


class Amount(Outcome):
    standard_set = ("summary", "decile", "residuals", "lorenz")
    leading_metric = "actual_over_expected"

    @classmethod
    def describes(cls, spec: Spec, spread: Range, has_labels: bool) -> bool:
        return bool(spec.exposure) or not has_labels

    @property
    def never_negative(self) -> bool:
        return self.spread.low >= 0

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
        wd = f"({wy} - {w} * {sql.number(self.centre)})"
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
        names = ("outcome_mean", "score_mean", "actual_over_expected", "rmse", "mae", "r2")
        return (*names, "lorenz_gini") if self.never_negative else names

    def why_not(self, trait: Trait) -> str | None:
        if trait == "binary":
            why = "with `exposure` it is a total" if self.spec.exposure else "this one is continuous"
            return f"it needs a binary outcome, and {why}"
        if trait == "never negative" and not self.never_negative:
            return "it takes shares of the outcome, and this one is sometimes negative"
        return None

    def why_unranked(self, whole: Tally) -> str | None:
        if self.informative_rows(whole):
            return None
        return "There are no outcomes above zero here, so AUC, KS, lift and their curves are undefined."

    def informative_rows(self, whole: Tally) -> float:
        return float(whole["nonzero"][0])

    def intervals(self, tally: Tally, whole: Tally, level: float, narrowing: float) -> Intervals:
        """Student's t."""
        mean, size = tally.outcome_mean, kish(tally)
        freedom = np.where(size > 1 + 1e-9, size - 1, np.nan)
        half = special().stdtrit(freedom, (1 + level) / 2) * np.sqrt(variance(tally) * narrowing * size / freedom)
        sparse = (tally["nonzero"] < FEW_NONZERO) & (whole["nonzero"] < whole["n"] / 2)
        half[sparse | ~(half < 1e150)] = np.nan
        notes = []
        if sparse.any():
            groups = plural(int(sparse.sum()), "group")
            notes.append(
                f"The outcome is mostly zero, so there is no interval for {groups} with under 30 non-zero rows."
            )
        if (lone := np.isnan(half) & ~sparse).any():
            notes.append(f"There is no interval for {plural(int(lone.sum()), 'group')} of a single row.")
        low = np.maximum(mean - half, 0) if self.never_negative else mean - half
        return Intervals(low, mean + half, notes)

    def standard_error(self, tally: Tally) -> Array:
        size = kish(tally)
        return np.asarray(np.sqrt(variance(tally) * ratio(size, size - 1)))

    @property
    def format(self) -> Format:
        return self.spec.field_spec(self.spec.outcome.column).format or "number"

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
