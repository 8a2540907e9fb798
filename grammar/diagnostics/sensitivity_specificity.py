"""`sensitivity_specificity`: the trade between catching events and sparing the rest."""

from typing import Literal

from pydantic import Field

from ..common import colors
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import ALONG_THRESHOLDS, DIAGONAL, SPREAD, SQUARE, facet_by_model, layer, model_line


class SensitivitySpecificity(Diagnostic):
    """Sensitivity against specificity, or both against the threshold."""

    name = "sensitivity_specificity"
    guide = (
        "Catching more events (sensitivity) means sparing fewer of the rest (specificity); the curve shows the price."
    )
    x: Literal["specificity", "threshold"] = Field(default="specificity", description="What runs along the bottom.")

    def recipes(self, study: Study) -> list[Recipe]:
        recipe = {"title": "Sensitivity and specificity", "caption": "{trade}"}
        if self.x == "specificity":
            best = layer("roc", "point", {"x": "ks_specificity", "y": "ks_sensitivity", "color": "model"}, size=2.5)
            layers = [DIAGONAL | {"intercept": 1, "slope": -1}, model_line("roc", "specificity", "sensitivity"), best]
            return [
                recipe
                | {
                    "labels": {"subtitle": "Grey: chance. The point is the threshold furthest from it"},
                    "layers": layers,
                    **SQUARE,
                }
            ]
        shades = {"Sensitivity": self.shade(colors.EVENT, study), "Specificity": self.shade(colors.NON_EVENT, study)}
        layers = [
            layer(ALONG_THRESHOLDS, "line", {"x": "threshold", "y": y, "color": f"'{name}'"}, linewidth=0.7)
            for name, y in zip(shades, ("recall", "specificity"), strict=True)
        ]
        scales = {"x": SPREAD, "color": {"values": shades}}
        more = {"table": "roc", "labels": {"y": "Share"}, "scales": scales, "layers": layers}
        return [recipe | more | facet_by_model(study, along_score=True)]
