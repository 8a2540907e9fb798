"""`calibration`: can the score be read as a probability?"""

from ..stats.smooth import SmoothOptions, SmoothStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import DIAGONAL, facet_by_model, layer, model_line


class Calibration(Diagnostic, SmoothOptions):
    """A reliability curve over a histogram of the scores, with the calibration slope and intercept."""

    name = "calibration"
    guide = (
        "The curve should follow the grey diagonal. A slope under 1 means that scores are too extreme; an "
        "intercept above 0, that they are too low."
    )

    def recipes(self, study: Study) -> list[Recipe]:
        curve = self.stat(SmoothStat)
        band = layer(curve, "ribbon", {"x": "score", "ymin": "low", "ymax": "high"}, fill="grey60", alpha=0.4)
        return [
            {
                "title": "Calibration curve",
                "caption": "For every 100 {events_noun} predicted, {per_hundred} happened.",
                "table": curve,
                "labels": {
                    "subtitle": "Slope {calibration_slope}, intercept {calibration_intercept} (ideally 1 and 0)",
                    "footnote": "Bars show where the scores lie.",
                    "y": "Actual {measure}",
                },
                "layers": [
                    layer(
                        "histogram", "rect", {"xmin": "start", "xmax": "end", "ymax": "height"}, ymin=0, fill="grey70"
                    ),
                    DIAGONAL,
                    *([band] if self.method == "smooth" else []),
                    model_line(curve, "score", "outcome_mean", "line"),
                    {"stat": "recalibration", "geom": "table"},
                ],
                **facet_by_model(study),
            }
        ]
