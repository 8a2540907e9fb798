"""`residuals`: how large the errors are, from low predictions to high."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ..common import colors
from ..stats.residuals import BandOptions, PointOptions, ResidualBandsStat, ResidualMeansStat, ResidualPointsStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import BY_MODEL, ERROR_CAPTION, SPREAD, facet_by_model, layer, level_line


class Residuals(Diagnostic, BandOptions, PointOptions):
    """Outcome minus score along the score: bands over a sample of rows, or the mean of each group."""

    name = "residuals"
    layout: Literal["points", "means"] | None = Field(
        default=None,
        description="By default `means` for small counts and for amounts that are often 0, and else `points`.",
    )

    @model_validator(mode="after")
    def _only_points_are_sampled(self) -> Self:
        if self.layout == "means" and "sample_size" in self.model_fields_set:
            raise ValueError("`sample_size` has no effect on `layout: means`, which draws no rows. Remove one of them.")
        return self

    def recipes(self, study: Study) -> list[Recipe]:
        suits_points = study.outcome.has_spread_errors or "sample_size" in self.model_fields_set
        layout = self.layout or ("points" if suits_points else "means")
        recipe = {"title": "Errors along the prediction", "scales": {"x": SPREAD}, **facet_by_model(study)}
        return [recipe | (self._points(study) if layout == "points" else self._means())]

    def _points(self, study: Study) -> Recipe:
        bands, points, shade = (
            self.stat(ResidualBandsStat),
            self.stat(ResidualPointsStat),
            self.shade(colors.SMOOTH, study),
        )
        along = {"x": "score_mean"}
        cloud = layer(points, "point", {"x": "score", "y": "residual"}, size=0.5, alpha=0.25)
        return {
            "guide": "Points above zero were predicted too low. The line should stay near zero; the bands' "
            "height is the usual error.",
            "caption": ERROR_CAPTION + " The errors spread most at predictions of about {widest_score}, "
            "where the middle 80% of them run from {widest_low} to {widest_high}.",
            "table": bands,
            "labels": {
                "subtitle": "Line: the mean error. Bands: the middle 50% and 80% of errors",
                "y": ResidualPointsStat.columns["residual"].title,
            },
            "layers": [
                cloud | {"fit": False, "if_cut": "The very largest errors lie beyond the panel."},
                layer(points, "blank", {"x": "score"}),
                *(layer(points, "blank", {"y": end}) for end in ("view_from", "view_to")),
                layer(bands, "ribbon", along | {"ymin": "q10", "ymax": "q90"}, fill=shade, alpha=0.2),
                layer(bands, "ribbon", along | {"ymin": "q25", "ymax": "q75"}, fill=shade, alpha=0.3),
                level_line(0),
                layer(bands, "line", along | {"y": "mean"}, color=shade, linewidth=0.9),
            ],
        }

    def _means(self) -> Recipe:
        aes = {"x": "score_mean", "y": "residual", "ymin": "low", "ymax": "high"} | BY_MODEL
        return {
            "guide": "Each point is an equal group of rows. Above zero it was predicted too low; below, too high. "
            "Look for a run of points on one side.",
            "caption": "{clearest}{Agreement}{luck}.",
            "labels": {"subtitle": "The mean error in each of {groups} equal groups by score"},
            "layers": [level_line(0), layer(self.stat(ResidualMeansStat), "pointrange", aes, size=2)],
        }
