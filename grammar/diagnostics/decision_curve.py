"""`decision_curve`: is acting on the model better than acting on everyone or on no one?"""

from ..common import colors
from ..stats.payoffs import NetBenefitStat, Reach
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import layer, level_line, model_line


class DecisionCurve(Diagnostic, Reach):
    """Net benefit against the threshold, beside acting on all and acting on none."""

    name = "decision_curve"
    guide = (
        "Find the chance at which you would act. The model is worth using there if its curve is above both the dashed "
        "line and zero."
    )

    def recipes(self, study: Study) -> list[Recipe]:
        stat = self.stat(NetBenefitStat)
        return [
            {
                "title": "Decision curve",
                "caption": "Acting on the score beats both acting on all and acting on none at {ahead} of the "
                "thresholds up to {reach}.",
                "labels": {"subtitle": "Dashed: act on all. Level line: act on none"},
                "layers": [
                    level_line(0),
                    layer(
                        stat,
                        "path",
                        {"x": "threshold", "y": "treat_all"},
                        color=colors.GUIDE,
                        linetype="dashed",
                        fit=False,
                    ),
                    model_line(stat, "threshold", "net_benefit"),
                ],
            }
        ]
