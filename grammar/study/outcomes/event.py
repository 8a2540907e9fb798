"""An outcome that happens or does not."""

from collections.abc import Callable

import numpy as np

from ...common.tables import Array, ratio
from ...common.words import Format
from ...engines.requests import COUNT
from ...errors import quoted
from ...spec.root import Spec
from ..census import Range
from ..moments import ENOUGH, Gaps, special, z_value
from ..tally import Tally
from ..targets import Target
from .base import Outcome, Trait, capitalized

_FEWEST_SURPRISES = 5
"""A score that is nearly always right leaves too few gaps to judge by, so at least this many are allowed for."""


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


def jeffreys(rate: Array, size: Array, score: Array) -> Array:
    """The one-sided p-value that the score is too low."""
    rate = np.clip(rate, 0, 1)
    return np.asarray(special().betainc(size * rate + 0.5, size * (1 - rate) + 0.5, np.clip(score, 0, 1)))


def _classes(tally: Tally) -> tuple[list[Array], list[Array]]:
    """For events, and then the rest: the weighted mean of their weights, and whether Kish's size of them is small."""
    totals = tally["wy"].astype(float), np.subtract(tally["w"], tally["wy"], dtype=float)
    squares = tally["wwd"], np.subtract(tally["ww"], tally["wwd"], dtype=float)
    has_rows = tally["nonzero"] > 0, tally["n"] - tally["nonzero"] > 1e-9
    heaviness = [np.where(has, ratio(ww, w), np.nan) for w, ww, has in zip(totals, squares, has_rows, strict=True)]
    return heaviness, [~(ratio(w, own) >= ENOUGH - 1e-6) for w, own in zip(totals, heaviness, strict=True)]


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
        if self.informative(whole)[0]:
            return None
        lacking = "non-events" if whole["nonzero"][0] else "events"
        return f"There are no {lacking} here, so AUC, KS, lift and their curves are undefined."

    def informative(self, tally: Tally) -> Array:
        others = tally.sums.get("others", tally["n"] - tally["nonzero"])
        return np.minimum(tally["nonzero"], others)

    def unit_variance(self, mean: Array) -> Array:
        return np.asarray(np.maximum(mean * (1 - mean), 0))

    def size(self, gaps: Gaps, pool: Callable[[], Gaps]) -> tuple[Array, Array]:
        """The number of unweighted rows that would pin the rate down as well."""
        tally = gaps.tally
        rate, weight = np.clip(tally.outcome_mean, 0, 1), tally["w"].astype(float)
        heaviness, is_few = _classes(tally)
        lightest = np.fmin(*heaviness)
        # A class of few rows may have missed its heavy ones, so it is taken to be as heavy as the rows in general.
        usual = ratio(tally["ww"], weight)
        events, others = (np.where(few, np.fmax(own, usual), own) for own, few in zip(heaviness, is_few, strict=True))
        without_score = weight / ((1 - rate) * events + rate * others)
        floor = np.minimum(_FEWEST_SURPRISES * lightest**2, Gaps.around_mean(tally).squares())
        with_score = ratio(self.unit_variance(rate) * weight**2, np.maximum(gaps.squares(), floor))
        return np.where(is_few[0] | is_few[1], without_score, with_score), np.full(len(tally), np.inf)

    def bounds(self, mean: Array, size: Array, level: float) -> tuple[Array, Array]:
        return wilson(mean, size, level)

    def tail(self, mean: Array, size: Array, expected: Array) -> Array:
        """The binomial's."""
        events, chance = size * np.clip(mean, 0, 1), np.clip(expected, 0, 1)
        more = np.where(events > 0, special().betainc(np.maximum(events, 1e-300), size - events + 1, chance), 1)
        fewer = np.where(events < size, special().betainc(np.maximum(size - events, 1e-300), events + 1, 1 - chance), 1)
        return np.asarray(np.minimum(more, fewer))

    def plain_variance(self, gaps: Gaps) -> Array:
        is_few = np.logical_or(*_classes(gaps.tally)[1])
        return np.where(is_few, Gaps.around_mean(gaps.tally).variance, gaps.variance)

    def p_too_low(self, mean: Array, size: Array, score: Array) -> Array:
        return jeffreys(mean, size, score)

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
        if self.spec.out_of:
            return f"{quoted(self.label)} counts the events out of {quoted(self.spec.label_of(self.spec.out_of))}"
        if len(targets) > 1:
            return f"Each class of {quoted(self.label)} is assessed against the rest"
        return f"The event is {quoted(self.label)} = {quoted(targets[0].event)}, against {quoted(targets[0].others)}"

    def footnote(self, targets: list[Target]) -> str:
        if self.spec.nouns.events or len(targets) > 1:
            return ""
        return f"Events: {self.label}." if self.spec.out_of else f"Event: {self.label} = {targets[0].event}."
