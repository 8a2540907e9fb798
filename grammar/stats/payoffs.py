"""What acting on a threshold is worth."""

import numpy as np
from pydantic import Field

from ..common.tables import take
from ..spec.options import Options, Share
from ..study.group import Group
from . import thinning
from .base import SELECTED, THRESHOLD, Col, Stat, StatResult
from .curves import entries_at, selection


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
    }
    values = {
        "ahead": Col("The share of thresholds at which the model beats both", "percent"),
        "reach": Col("The last threshold", "percent"),
    }

    def compute(self, group: Group) -> StatResult:
        total = group.ranking.cumulative_w.total
        base = group.ranking.cumulative_wy.total / total
        reach = self.max_threshold or min(0.95, float(f"{5 * base:.1g}") or 0.05)
        threshold = (reach * np.arange(101) / 100).round(12)
        seen, odds = selection(group, entries_at(group, threshold)), threshold / (1 - threshold)
        benefit, everyone = (seen["true_positives"] - seen["false_positives"] * odds) / total, base - (1 - base) * odds
        values = {"ahead": np.mean(benefit[1:] > np.maximum(everyone[1:], 0) + 1e-12), "reach": reach}
        return StatResult({"threshold": threshold, "net_benefit": benefit, "treat_all": everyone}, values)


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
        "value": Col("The option of that name"),
        "cost": Col("The option of that name"),
    }

    def compute(self, group: Group) -> StatResult:
        ranking = group.ranking
        gain = np.append(0, self.value * ranking.cumulative_wy[:] - self.cost * ranking.cumulative_w[:])
        best = int(np.argmax(gain >= gain.max() - np.abs(gain).max() * 1e-12)) - 1
        entries = np.union1d(thinning.outline(group), [-1, best])
        seen, at = selection(group, entries), np.flatnonzero(entries == best)
        table = {"threshold": seen["threshold"], "selected": seen["selected"], "gain": gain[entries + 1]}
        values = {f"best_{name}": column[at[0]] for name, column in table.items()}
        values |= {"all_gain": gain[-1], "value": self.value, "cost": self.cost}
        return StatResult(take(table, thinning.simplify(table["selected"], table["gain"], keep=at)), values)
