"""What acting on a threshold is worth."""

import math

import numpy as np
from pydantic import Field

from ..common.tables import Array, ratio, take
from ..common.words import percent, show
from ..spec.options import Options, Share, Shares
from ..study.group import Group
from . import thinning
from .base import SELECTED, THRESHOLD, Col, Stat, StatResult
from .benefit_words import verdict
from .curves import BUCKET_NOTE, entries_at, selection
from .phrases import scores_from, share_noun

_MOST_STEPS = 100


class Reach(Options):
    max_threshold: Share | None = Field(
        default=None, description="By default, five times the event rate, and at most 95%."
    )


class NetBenefitStat(Stat, Reach):
    """True positives less false positives weighed by the threshold's odds, for each row."""

    name = "net_benefit"
    needs = ("binary", "calibrated")
    columns = {
        "threshold": Col("Threshold: the chance at which acting is worth it", "percent"),
        "net_benefit": Col("Net benefit"),
        "treat_all": Col("Net benefit of acting on all"),
        "standardized_net_benefit": Col("Net benefit over the {measure}"),
    }
    values = {
        "ahead": Col("The share of thresholds at which the model beats both", "percent"),
        "reach": Col("The last threshold", "percent"),
        "verdict": Col("Where the model harms and where it helps, in sentences", "text"),
    }
    at: Shares | None = Field(default=None, description="Gives just these thresholds, in place of round steps.")
    through: Shares | None = Field(default=None, description="Thresholds that the round steps reach and include.")

    def compute(self, group: Group) -> StatResult:
        total = group.ranking.cumulative_w.total
        rate = group.ranking.cumulative_wy.total / total
        threshold = self._thresholds(rate)
        seen, odds = selection(group, entries_at(group, threshold)), threshold / (1 - threshold)
        benefit = (seen["true_positives"] - seen["false_positives"] * odds) / total
        table = {
            "threshold": threshold,
            "net_benefit": benefit,
            "treat_all": rate - (1 - rate) * odds,
            "standardized_net_benefit": ratio(benefit, rate),
        }
        # At a threshold of 0 every model acts on all.
        judged = take(table, np.flatnonzero(threshold > 0))
        lead = judged["net_benefit"] - np.maximum(judged["treat_all"], 0)
        values = {
            "ahead": np.mean(lead > 1e-12),
            "reach": threshold[-1],
            "verdict": verdict(group, judged["threshold"], lead, rate, is_chosen=self.at is not None),
        }
        return StatResult(table, values, [BUCKET_NOTE] if self.at and group.ranking.spread is not None else [])

    def _thresholds(self, rate: float) -> Array:
        if self.at:
            return np.array(self.at)
        reach = self.max_threshold or min(0.95, float(f"{5 * rate:.1g}") or 0.05)
        included = [reach, *(self.through or [])]
        return np.union1d(_round_steps(max(included)), included)


def _round_steps(reach: float) -> Array:
    """From 0 up to `reach`, by the least of 1, 2 or 5 times a power of ten that takes at most 100 steps."""
    power = math.floor(math.log10(reach)) - 2
    candidates = (np.array([float(f"{k * size}e{power}") for k in range(_MOST_STEPS + 1)]) for size in (1, 2, 5, 10))
    steps = next(steps for steps in candidates if steps[-1] >= reach)
    return np.asarray(steps[steps <= reach])


class Prices(Options):
    value: float = Field(gt=-1e100, lt=1e100, description="What each selected event, or unit of outcome, brings.")
    cost: float = Field(gt=-1e100, lt=1e100, description="What each selected row, or unit of weight, costs.")


class ProfitStat(Stat, Prices):
    """The gain from selecting down to each threshold."""

    name = "profit"
    columns = {"threshold": THRESHOLD, "selected": SELECTED, "gain": Col("Gain", "comma")}
    values = {
        "best_gain": Col("The highest gain", "comma"),
        "best_selected": Col("The share selected there", "percent"),
        "best_threshold": Col("The threshold there", "score"),
        "all_gain": Col("The gain from selecting every row", "comma"),
        "advice": Col("How far it pays to go, in sentences", "text"),
        "value": Col("The option of that name"),
        "cost": Col("The option of that name"),
    }

    def compute(self, group: Group) -> StatResult:
        ranking = group.ranking
        gain = np.append(0, self.value * ranking.cumulative_wy[:] - self.cost * ranking.cumulative_w[:])
        noise = 1e-12 * (abs(self.value * ranking.cumulative_wy.total) + abs(self.cost * ranking.cumulative_w.total))
        gain[np.abs(gain) <= noise] = 0
        best = int(np.argmax(gain >= gain.max() - np.abs(gain).max() * 1e-12)) - 1
        entries = np.union1d(thinning.outline(group), [-1, best])
        seen, at = selection(group, entries), np.flatnonzero(entries == best)
        table = {"threshold": seen["threshold"], "selected": seen["selected"], "gain": gain[entries + 1]}
        values = {f"best_{name}": column[at[0]] for name, column in table.items()}
        values |= {"all_gain": gain[-1], "value": self.value, "cost": self.cost}
        values["advice"] = _advice(group, gain, best, values["best_selected"])
        return StatResult(take(table, thinning.simplify(table["selected"], table["gain"], keep=at)), values)


def _advice(group: Group, gain: Array, best: int, share: float) -> str:
    """`gain` starts with selecting nothing, and `best` is the last entry of the ranking that is worth selecting."""
    noun, most = share_noun(group), show(gain[best + 1], "comma")
    if best == len(group.ranking) - 1:
        return f"Selecting all {noun} gains the most, {most}, so at these prices the score adds nothing."
    if best >= 0:
        scores = scores_from(group, group.ranking.key[best])
        choice = f"Selecting {scores}, which is {percent(share)} of {noun}, gains the most: {most}."
    elif (gain[1:] < 0).all():
        choice = "Every threshold makes a loss, so it is best to select nothing."
    else:
        choice = "No threshold gains more than selecting nothing."
    if gain[-1] == 0:
        return f"{choice} Selecting all breaks even."
    return f"{choice} Selecting all {'gains' if gain[-1] > 0 else 'loses'} {show(abs(gain[-1]), 'comma')}."
