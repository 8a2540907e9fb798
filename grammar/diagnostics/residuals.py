"""`residuals`: how large the errors are, from low predictions to high."""

from ..common import colors
from ..stats.residuals import BandOptions, PointOptions, ResidualBandsStat, ResidualPointsStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import ERROR_CAPTION, facet_by_model, layer, level_line


class Residuals(Diagnostic, BandOptions, PointOptions):
    """Bands of outcome minus score along the score, over a sample of rows."""

    name = "residuals"
    guide = (
        "Points above zero were predicted too low. The bands should straddle zero all along; their height is "
        "the usual error."
    )

    def recipes(self, study: Study) -> list[Recipe]:
        bands = self.stat(ResidualBandsStat)
        return [
            {
                "title": "Errors along the prediction",
                "caption": ERROR_CAPTION + " The errors spread most at predictions of about {widest_score}, "
                "where the middle 80% of them run from {widest_low} to {widest_high}.",
                "table": bands,
                "labels": {"subtitle": "Line: the median error. Bands: the middle 50% and 80% of errors"},
                "layers": [
                    layer(
                        self.stat(ResidualPointsStat), "point", {"x": "score", "y": "residual"}, size=0.5, alpha=0.25
                    ),
                    layer(
                        bands,
                        "ribbon",
                        {"x": "score_mean", "ymin": "q10", "ymax": "q90"},
                        fill=colors.SMOOTH,
                        alpha=0.2,
                    ),
                    layer(
                        bands,
                        "ribbon",
                        {"x": "score_mean", "ymin": "q25", "ymax": "q75"},
                        fill=colors.SMOOTH,
                        alpha=0.3,
                    ),
                    level_line(0),
                    layer(bands, "line", {"x": "score_mean", "y": "q50"}, color=colors.SMOOTH, linewidth=0.9),
                ],
                **facet_by_model(study),
            }
        ]
