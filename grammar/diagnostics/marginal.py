"""`marginal`: how the model responds to a feature at each level of risk."""

import math

from pydantic import Field

from ..errors import SpecError
from ..spec.options import DataColumn, Many
from ..stats.responses import BandDistributionStat, ResponseOutliersStat, ResponsesStat
from ..stats.sweep import SweepOptions, feature_of
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import SPREAD, layer

_BAND_INCHES = 1.1
"""The least width of a band with an axis of its own."""


class Marginal(Diagnostic, SweepOptions):
    """How the model responds to each feature, in bands from its highest scores to its lowest. Needs the model."""

    name = "marginal"
    shorthand = "features"
    guide = (
        "Bands run from the highest scores to the lowest. Below: what the feature looks like there. Above: the "
        "scores that those same rows get when only this feature is changed."
    )
    features: Many[DataColumn] = Field(min_length=1, description="The model's inputs to show; each gets a figure.")
    free_y: bool | None = Field(
        default=None,
        description="Gives each band of the top row its own vertical axis, as it has by default where there is room.",
    )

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
                recipes.append(self._recipe(feature, study) | own | ({"models": [model.name]} if study.several else {}))
        return recipes

    def _recipe(self, feature: str, study: Study) -> Recipe:
        boxes, outliers, spread = (
            self.stat(kind, feature=feature) for kind in (ResponsesStat, ResponseOutliersStat, BandDistributionStat)
        )
        size = self.look(study.spec.theme).size
        ncol = self._bands_across(size)
        has_room = not size or size[0] >= ncol * _BAND_INCHES
        # In a grid, the bands of a row would share their axis in any case.
        is_free = has_room and not self.facet if self.free_y is None else self.free_y
        # Each group has bands of its own, whose ranges of scores no heading could share.
        is_split = self.color is not None or self.facet is not None
        facet = {"by": "band_name" if is_split else "heading", "ncol": ncol}
        top = {
            "layers": [
                layer(boxes, "boxplot", {"x": "label"}),
                layer(outliers, "point", {"x": "label", "y": "score"}, size=0.3, alpha=0.4),
            ],
            "labels": {"x": "{feature}, set to", "y": "New score"},
            "facet": facet | {"scales": "free" if is_free else "free_x"},
        }
        bottom = {
            "layers": [layer(spread, "col", {"x": "value", "y": "share"})],
            "labels": {"x": "{feature}, as it is in the data"},
            "facet": facet | {"scales": "free_levels"},
        }
        own_axes = ", each on its own scale" if is_free and not self.facet else ""
        recipe: Recipe = {
            "title": "How {model} responds to {feature}" if study.several else "How the model responds to {feature}",
            "caption": "Among {top_band}, {effect}.",
            "labels": {
                "subtitle": "Each panel is a band of {rows_noun} by score. Above: their scores when only "
                f"{{feature}} is changed{own_axes}. Below: {{feature}} as it is"
            },
            "panels": [[top], [bottom]],
        }
        if not is_free and self.free_y is None:
            recipe["scales"] = {"y": SPREAD}
        return recipe if self.facet or size else recipe | {"size": [12.5, 7.5]}

    def _bands_across(self, size: list[float] | None) -> int:
        """All of them, unless the figure is narrow and has the height to wrap them."""
        bands = len(self.breaks) + 1
        if not size or (len(size) > 1 and size[1] < 1.5 * size[0]):
            return bands
        return math.ceil(bands / math.ceil(bands * _BAND_INCHES / size[0]))
