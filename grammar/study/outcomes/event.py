"""An outcome that happens or does not."""

import numpy as np

from ...common.tables import Array
from ...common.words import Format
from ...engines.requests import COUNT
from ...errors import quoted
from ...spec.root import Spec
from ..census import Range
from ..tally import Tally
from ..targets import Target
from ..variance import Intervals, effective_size, special, variance, z_value
from .base import Outcome, Trait, capitalized


def wilson(rate: Array, size: Array, level: float) -> tuple[Array, Array]:
    """With up to three events Wilson's near bound covers too seldom, so the exact Poisson one stands in."""
    z = z_value(level)

    def lower(p: Array) -> Array:
        bound = (p + z * z / (2 * size) - z * np.sqrt(p * (1 - p) / size + z * z / (4 * size**2))) / (1 + z * z / size)
        events = p * size
        few = (events > 1e-9) & (events <= 3 + 1e-9)
        if few.any():
            bound[few] = special().gammaincinv(events[few], (1 - level) / 2) / size[few]
        return np.where(events > 1e-9, np.clip(bound, 0, p), 0)

    rate = np.clip(rate, 0, 1)
    return lower(rate), 1 - lower(1 - rate)


class Event(Outcome):
    standard_set = (
        *("summary", "decile", "ks", "roc", "sensitivity_specificity", "lift_table", "lift", "gains"),
        {"smear": {"overlay": ["calibration", "lift", "capture"]}},
    )
    leading_metric = "auc"
    paired_metrics = ("auc_difference", "auc_difference_p")
    has_events = True
    ceiling = 1.0

    @classmethod
    def describes(cls, spec: Spec, spread: Range, has_labels: bool) -> bool:
        return has_labels and not spec.exposure

    def moments(self, target: Target) -> dict[str, str]:
        y = target.outcome
        if not self.weighted:
            return {"w": COUNT, "wy": y, "n": COUNT, "nonzero": y, "ww": COUNT, "wwd": y, "wwdd": y}
        wwy = f"w * w * {y}"
        return {"w": "w", "wy": f"w * {y}", "n": COUNT, "nonzero": y, "ww": "w * w", "wwd": wwy, "wwdd": wwy}

    def total(self, tally: Tally) -> Array:
        return tally["nonzero"]

    @property
    def metrics(self) -> tuple[str, ...]:
        return (
            *("events", "outcome_mean", "score_mean", "actual_over_expected"),
            *("auc", "gini", "ks", "ks_score", "average_precision", "brier", "log_loss"),
        )

    def why_not(self, trait: Trait) -> str | None:
        return "it needs a continuous outcome, and this one is binary" if trait == "continuous" else None

    def why_unranked(self, whole: Tally) -> str | None:
        if self.informative_rows(whole):
            return None
        lacking = "non-events" if whole["nonzero"][0] else "events"
        return f"There are no {lacking} here, so AUC, KS, lift and their curves are undefined."

    def informative_rows(self, whole: Tally) -> float:
        return float(min(whole["nonzero"][0], whole["n"][0] - whole["nonzero"][0]))

    def intervals(self, tally: Tally, whole: Tally, level: float, narrowing: float) -> Intervals:
        return Intervals(*wilson(tally.outcome_mean, effective_size(tally) / narrowing, level), [])

    def standard_error(self, tally: Tally) -> Array:
        return np.asarray(np.sqrt(variance(tally)))

    def p_too_low(self, tally: Tally, score: Array) -> Array:
        """Jeffreys' test."""
        size, rate = effective_size(tally), tally.outcome_mean
        return np.asarray(special().betainc(size * rate + 0.5, size * (1 - rate) + 0.5, np.clip(score, 0, 1)))

    @property
    def format(self) -> Format:
        return "percent"

    def event_named(self, label: str) -> str:
        return label

    def words(self, target: Target, several: bool) -> dict[str, str]:
        nouns = self.spec.nouns
        if several:
            events, measure = f"{target.event} {nouns.rows}", f"share of {target.event}"
        elif nouns.events:
            events, measure = nouns.events, f"rate of {nouns.events}"
        else:
            events, measure = "events", "event rate"
        return {"events_noun": events, "measure": measure, "Measure": capitalized(measure), "average": measure}

    def described(self, targets: list[Target]) -> str:
        if len(targets) > 1:
            return f"Each class of {quoted(self.label)} is assessed against the rest"
        return f"The event is {quoted(self.label)} = {quoted(targets[0].event)}, against {quoted(targets[0].others)}"

    def footnote(self, targets: list[Target]) -> str:
        if self.spec.nouns.events or len(targets) > 1:
            return ""
        return f"Event: {self.label} = {targets[0].event}."
