"""`marginal`: how the model responds to a feature at each level of risk."""

from pydantic import Field

from ..errors import SpecError
from ..spec.options import DataColumn, Many
from ..stats.responses import BandDistributionStat, ResponseOutliersStat, ResponsesStat
from ..stats.sweep import SweepOptions, feature_of
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import layer


class Marginal(Diagnostic, SweepOptions):
    """How the model responds to each feature, in bands from its highest scores to its lowest. Needs the model."""

    name = "marginal"
    shorthand = "features"
    guide = (
        "Columns run from the highest scores to the lowest. Below: what the feature looks like there. Above: the "
        "scores that those same rows get when only this feature is changed."
    )
    features: Many[DataColumn] = Field(min_length=1, description="The model's inputs to show; each gets a figure.")
    free_y: bool = Field(default=False, description="Gives each band of the top row its own vertical axis.")

    def recipes(self, study: Study) -> list[Recipe]:
        models = [model for model in study.models.values() if model.scorer]
        if not models:
            raise SpecError(
                "`marginal` scores rows again, so it needs the model itself. Add `model: FILE` (under `models`, "
                "`file:`), or in Python pass `model=`."
            )
        recipes = []
        for feature in self.features:
            field = study.fields[feature]
            users = [model for model in models if any(own.key == field.key for own in model.features)]
            if not users:
                feature_of(models[0], field)
            for model in users:
                own = {"id": f"{feature}-{model.name}" if len(models) > 1 else feature}
                recipes.append(
                    self._recipe(feature, study.several) | own | ({"models": [model.name]} if study.several else {})
                )
        return recipes

    def _recipe(self, feature: str, named: bool) -> Recipe:
        boxes, outliers, spread = (
            self.stat(kind, feature=feature) for kind in (ResponsesStat, ResponseOutliersStat, BandDistributionStat)
        )
        # Each group has bands of its own, whose ranges of scores no heading could share.
        is_split = self.color is not None or self.facet is not None
        facet = {"by": "band_name" if is_split else "heading", "ncol": len(self.breaks) + 1}
        top = {
            "layers": [
                layer(boxes, "boxplot", {"x": "label"}),
                layer(outliers, "point", {"x": "label", "y": "score"}, size=0.3, alpha=0.4),
            ],
            "labels": {"x": "{feature}, set to", "y": "New score"},
            "facet": facet | {"scales": "free" if self.free_y else "free_x"},
        }
        bottom = {
            "layers": [layer(spread, "col", {"x": "value", "y": "share"})],
            "labels": {"x": "{feature}, as it is in the data"},
            "facet": facet | {"scales": "free_levels"},
        }
        size = {} if self.facet else {"size": [12.5, 7.5]}
        return size | {
            "title": "How {model} responds to {feature}" if named else "How the model responds to {feature}",
            "caption": "Among {top_band}, {effect}.",
            "labels": {
                "subtitle": "Each column is a band of {rows_noun} by score. Above: their scores when only "
                "{feature} is changed. Below: {feature} as it is"
            },
            "panels": [[top], [bottom]],
        }
