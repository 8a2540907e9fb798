"""`decision_curve`: is acting on the model better than acting on everyone or on no one?"""

from pydantic import Field

from ..common import colors
from ..spec.options import Shares
from ..stats.payoffs import NetBenefitStat, Reach
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import BY_MODEL, layer, level_line, model_line


class DecisionCurve(Diagnostic, Reach):
    """Net benefit against the threshold, beside acting on all and acting on none."""

    name = "decision_curve"
    guide = (
        "Find the chance at which you would act. The model is worth using there if its curve is above both the dashed "
        "line and zero."
    )
    at: Shares | None = Field(
        default=None, description="Thresholds to mark; the table and the caption then speak of just these."
    )

    def recipes(self, study: Study) -> list[Recipe]:
        reaching = {"through": self.at} if self.at else {}
        curve = NetBenefitStat.model_validate(self.only(Reach).typed() | reaching)
        everyone = {"x": "threshold", "y": "treat_all"}
        recipe: Recipe = {
            "title": "Decision curve",
            "caption": "{verdict}",
            "labels": {"subtitle": "Dashed: act on all. Level line: act on none"},
            "layers": [
                level_line(0),
                layer(curve, "path", everyone, color=colors.GUIDE, linetype="dashed", fit=False),
                model_line(curve, "threshold", "net_benefit"),
            ],
        }
        if self.at:
            recipe["table"] = marks = NetBenefitStat(at=self.at)
            recipe["labels"]["subtitle"] += ". Points: the chosen thresholds"
            recipe["layers"] += [
                layer(marks, "point", {"x": "threshold", "y": "net_benefit"} | BY_MODEL, size=2.5),
                {"stat": marks, "geom": "table"},
            ]
        return [recipe]
