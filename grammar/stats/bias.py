"""A score without its overall bias, which leaves only how it errs from one segment to another."""

from collections.abc import Callable

import numpy as np

from ..common.words import number, show
from ..engines import sql
from ..engines.requests import Key
from ..study import parts
from ..study.group import Group, per_group
from ..study.parts import Parts

_FURTHEST = 40.0
"""In log-odds. No finite shift reaches a mean of exactly 0 or 1."""


def unbiased(group: Group, numbering: Callable[[Group], str]) -> tuple[Parts, str]:
    """The parts that each group's own SQL numbers from 0, under the corrected score; and a note on the correction."""
    numbers = group.own_sql(numbering)
    corrected = group.rescored(lambda own: _correction(own)[0])
    return parts.numbered(corrected, corrected.by(Key(numbers, few=True)), lambda: numbers), _correction(group)[1]


@per_group
def _correction(group: Group) -> tuple[str, str]:
    score, actual, predicted = group.score.sql, group.total.outcome_mean[0], group.total.score_mean[0]
    purpose = "so that their mean is the outcome's"
    if group.outcome.has_events:
        shift = _log_odds_shift(group)
        odds = sql.number(np.exp(shift))
        note = f"The scores were shifted by {number(round(shift, 9))} in log-odds, {purpose}."
        if abs(shift) > _FURTHEST - 1 and 0 < actual < 1:
            note = "Scores of exactly 0 or 1 cannot be shifted, so some of the overall bias remains."
        return f"{odds} * {score} / (1 - {score} + {odds} * {score})", note
    if group.outcome.never_negative and group.model.never_negative and predicted > 0:
        return (
            f"{score} * {sql.number(actual / predicted)}",
            f"The scores were multiplied by {number(actual / predicted)}, {purpose}.",
        )
    return (
        f"{score} + {sql.number(actual - predicted)}",
        f"The scores were shifted by {show(actual - predicted, group.model.format)}, {purpose}.",
    )


def _log_odds_shift(group: Group) -> float:
    """By Newton's method, kept within a bracket that closes on the answer."""
    wanted, low, high, shift = group.total["wy"][0], -_FURTHEST, _FURTHEST, 0.0
    for _ in range(100):
        total = slope = 0.0
        for part in group.ranking.chunks():
            raised = part.scores * np.exp(shift)
            chance = raised / (1 - part.scores + raised)
            total += np.sum(part["w"] * chance)
            slope += np.sum(part["w"] * chance * (1 - chance))
        low, high = (low, shift) if total > wanted else (shift, high)
        step = np.divide(wanted - total, slope)
        if total == wanted or abs(step) < 1e-13 or high - low < 1e-13:
            break
        shift = shift + step if low < shift + step < high else (low + high) / 2
    return float(shift)
