"""`calibration`: can the score be read as a probability?"""

from ..stats.smooth import SmoothOptions, SmoothStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import BY_MODEL, DIAGONAL, SPREAD, SQUARE, event_rate, facet_by_model, layer


class Calibration(Diagnostic, SmoothOptions):
    """A reliability curve over a rug of the scores, with slope, intercept, ICI, E50 and E90."""

    name = "calibration"
    guide = (
        "The curve should follow the grey diagonal. A slope under 1 means that scores are too extreme; an "
        "intercept above 0, that they are too low."
    )

    def recipes(self, study: Study) -> list[Recipe]:
        curve = self.stat(SmoothStat)
        return [
            {
                "title": "Calibration curve",
                "caption": "For every 100 {events_noun} predicted, {per_hundred} happened. Score by score, the "
                "prediction is off by an average of {ici_points} in every 100 {rows_noun}.",
                "table": curve,
                "labels": {
                    "subtitle": "Slope {slope_words}; intercept {intercept_words}",
                    "footnote": "Ideally the slope is 1 and the intercept 0. Ticks below mark the score's percentiles.",
                    "y": "Actual {measure}",
                },
                "layers": [
                    layer("percentiles", "rug", {"x": "score"}, color="grey20", alpha=0.5, linewidth=0.3),
                    DIAGONAL,
                    *event_rate(curve, self.method == "smooth", BY_MODEL, linewidth=0.7),
                    {"stat": "recalibration", "geom": "table"},
                ],
                "scales": {"equal": True, "x": SPREAD, "y": SPREAD},
                **SQUARE,
                **facet_by_model(study),
            }
        ]
