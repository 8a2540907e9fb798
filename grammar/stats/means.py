"""The mean score and mean outcome of each part of a group, which many tables share; and whether they agree."""

from collections.abc import Callable

import numpy as np

from ..common.tables import Array, Table
from ..common.words import plural, told_apart
from ..study import parts
from ..study.group import Group
from ..study.moments import special
from ..study.outcomes.base import capitalized
from ..study.variance import Means, of_mean
from .base import ROWS, WEIGHT, Col

MEANS = {
    "n": ROWS,
    "score_mean": Col("Predicted {measure}", "score"),
    "outcome_mean": Col("Actual {measure}", "outcome"),
    "low": Col("Interval, from", "outcome"),
    "high": Col("Interval, to", "outcome"),
    "weight": WEIGHT,
}
AGREEMENT = {
    "agreement": Col("How often the prediction is inside the interval, in words", "text"),
    "Agreement": Col("The same, to start a sentence", "text"),
    "luck": Col("What follows it: whether chance explains the rest, and all the gaps together; or nothing", "text"),
    "clearest": Col("A sentence on the gap with the smallest p-value, if any is beyond chance; or nothing", "text"),
}


def table_of_means(means: Means) -> tuple[Table, list[str]]:
    """The columns of `MEANS`, and their notes."""
    tally, (low, high, notes) = means.parts.tally, means.intervals()
    table = {
        "n": tally["n"],
        "score_mean": tally.score_mean,
        "outcome_mean": tally.outcome_mean,
        "low": low,
        "high": high,
    }
    if means.parts.group.outcome.weighted:
        table["weight"] = tally["w"]
    return table, notes


def gap_in_words(group: Group, table: Table, row: int) -> str:
    outcome, score = told_apart([table["outcome_mean"][row], table["score_mean"][row]], group.outcome.format)
    return f"{outcome} actual against {score} predicted"


def is_beyond_chance(p_values: Array, misses: int, level: float, independent_tests: float) -> bool:
    """Whether some of several tests fail too clearly for luck, by Simes' rule, or too many fail, by the binomial.

    Each has half of the chance that `level` leaves, but a single test has all of it.
    """
    count, chance = len(p_values), 1 - level
    if not misses or count == 1:
        return bool(misses)
    if (np.sort(p_values) * count / np.arange(1, count + 1)).min() < chance / 2:
        return True
    tests = min(independent_tests, count)
    failures = misses * tests / count
    return bool(special().betainc(failures, tests - failures + 1, chance) < chance / 2)


class Agreement:
    """Whether the prediction lies inside the outcome's interval, for some rows of a table of means."""

    def __init__(self, means: Means, table: Table, rows: Array | None = None) -> None:
        rows = np.arange(len(table["n"])) if rows is None else rows
        self._group, self._table = means.parts.group, table
        score, outcome, low, high = (table[name] for name in ("score_mean", "outcome_mean", "low", "high"))
        self._judged = rows[~np.isnan(low[rows])]
        self._unjudged = len(rows) - len(self._judged)
        slack = 1e-12 * np.abs(score)
        self.is_off = (score < low - slack) | (score > high + slack)
        self._misses = int(self.is_off[self._judged].sum())
        self._is_beyond_chance = False
        # The gap in margins of error on the prediction's side settles p-values that are too small to tell apart.
        margins = np.nan_to_num((score - outcome) / (np.where(score > outcome, high, low) - outcome))
        p_values = np.nan_to_num(means.p_values(), nan=1) if self._misses else np.ones(len(score))
        order = np.lexsort(
            (-np.abs(score - outcome).round(12), -margins.round(9), np.log(p_values).round(6), ~self.is_off)
        )
        self.clearest_first = order[np.isin(order, rows)]
        if self._misses:
            level = means.parts.group.level
            self._is_beyond_chance = is_beyond_chance(
                p_values[self._judged], self._misses, level, means.independent_parts
            )

    def values(self, noun: str, place: Callable[[int], str]) -> dict[str, str]:
        """Those of `AGREEMENT`. `place` names a row, as in `in the highest group`."""
        clearest = ""
        if self._is_beyond_chance and len(self._judged) > 1:
            row = int(self.clearest_first[0])
            clearest = f"The clearest gap is {place(row)}: {gap_in_words(self._group, self._table, row)}. "
        count = self._count(noun)
        return {
            "agreement": count,
            "Agreement": capitalized(count),
            "clearest": clearest,
            "luck": self._luck() + self._overall(),
        }

    def _count(self, noun: str) -> str:
        judged = len(self._judged)
        if not judged:
            return "there is too little data to give a margin of error"
        text = f"the prediction is within the margin of error in {judged - self._misses} of {plural(judged, noun)}"
        return f"{text} ({self._unjudged} more cannot be judged)" if self._unjudged else text

    def _luck(self) -> str:
        if not self._misses:
            return ""
        if len(self._judged) > 1 and self._misses == len(self._judged):
            misses = "so many misses"
        else:
            misses = "the one miss" if self._misses == 1 else f"the {self._misses} misses"
        return f"; chance {'cannot' if self._is_beyond_chance else 'alone could'} explain {misses}"

    def _overall(self) -> str:
        """Small gaps that all go one way can each be within chance, and together be far beyond it."""
        if self._is_beyond_chance or len(self._judged) < 2:
            return ""
        (low,), (high,), _ = of_mean(self._group, scored=True)
        score = parts.whole(self._group).tally.score_mean[0]
        if not (score < low - 1e-12 * abs(score) or score > high + 1e-12 * abs(score)):
            return ""
        side = "low" if score < low else "high"
        return f". Taken together, though, the predictions are too {side} for chance to explain"
