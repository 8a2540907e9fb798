"""`decision_curve`: is acting on the model better than acting on everyone or on no one?"""

import numpy as np
from pydantic import Field

from ..spec.diagnostic import Diagnostic, Recipe
from ..spec.options import Options, Share
from ..stats.base import Col, Result, Stat
from ..stats.curves import confusion, entries_at
from ..study.group import View
from ..study.study import Setting
from ._parts import DIAGONAL, layer, model_line


class Reach(Options):
    max_threshold: Share | None = Field(
        default=None, description="By default, five times the event rate, and at most 95%."
    )


class NetBenefit(Stat, Reach):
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

    def compute(self, view: View) -> Result:
        total = view.ranking.cumulative_w.total
        base = view.ranking.cumulative_wy.total / total
        reach = self.max_threshold or min(0.95, float(f"{5 * base:.1g}") or 0.05)
        threshold = (reach * np.arange(101) / 100).round(12)
        seen, odds = confusion(view, entries_at(view, threshold)), threshold / (1 - threshold)
        benefit, everyone = (seen["true_positives"] - seen["false_positives"] * odds) / total, base - (1 - base) * odds
        values = {"ahead": np.mean(benefit[1:] > np.maximum(everyone[1:], 0) + 1e-12), "reach": reach}
        return Result({"threshold": threshold, "net_benefit": benefit, "treat_all": everyone}, values)


class DecisionCurve(Diagnostic, Reach):
    """Net benefit against the threshold, beside acting on all and acting on none."""

    name = "decision_curve"
    guide = (
        "Find the chance at which you would act. The model is worth using there if its curve is above both grey lines."
    )

    def recipes(self, setting: Setting) -> list[Recipe]:
        stat = self.stat(NetBenefit)
        return [
            {
                "title": "Decision curve",
                "caption": "Acting on the score beats both acting on all and acting on none at {ahead} of the "
                "thresholds up to {reach}.",
                "labels": {"subtitle": "Dashed grey: act on all. Solid grey: act on none"},
                "layers": [
                    DIAGONAL | {"geom": "hline", "yintercept": 0},
                    layer(
                        stat,
                        "path",
                        {"x": "threshold", "y": "treat_all"},
                        color=DIAGONAL["color"],
                        linetype="dashed",
                        fit=False,
                    ),
                    model_line(stat, "threshold", "net_benefit"),
                ],
            }
        ]
