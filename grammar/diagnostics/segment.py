"""`segment`: is the model right for each kind of row?"""

from typing import Literal

from pydantic import Field

from ..spec.options import DataColumn, Many
from ..stats.segments import SegmentOptions, SegmentsStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import BY_MODEL, DIAGONAL, SPREAD, facet_by_model, layer, overall_means, rows_of_segments

_INCHES_FOR_POINTS = 5
"""In a narrower figure, their labels tangle."""


class Segment(Diagnostic, SegmentOptions):
    """Mean outcome against mean score for each segment of a field, which need not be an input of the model."""

    name = "segment"
    shorthand = "by"
    guide = (
        "Each point is one segment. Where its interval misses the prediction, the model is off for that kind of row."
    )
    by: Many[DataColumn] = Field(min_length=1, description="The fields; each gets a figure.")
    layout: Literal["points", "rows"] | None = Field(
        default=None,
        description="`rows` draws a row for each segment. By default `points`, unless the figure is too narrow.",
    )

    def recipes(self, study: Study) -> list[Recipe]:
        return [self._recipe(study, field) for field in self.by]

    def _is_in_rows(self, study: Study) -> bool:
        if self.layout:
            return self.layout == "rows"
        # Rows need a height that is free to grow, and the user's own layers and scales are meant for the points.
        size = self.look(study.spec.theme).size
        is_narrow = size is not None and len(size) == 1 and size[0] < _INCHES_FOR_POINTS
        return is_narrow and not self.model_fields_set & {"layers", "scales"}

    def _recipe(self, study: Study, field: str) -> Recipe:
        stat = self.stat(SegmentsStat, by=field)
        place = {"x": "score_mean", "y": "outcome_mean"}
        recipe: Recipe = {
            "id": field,
            "title": "Predicted and actual, by {field}",
            "caption": "{clearest}{Agreement}{luck}.",
            # Each model has intervals of its own, since they rest on its gaps.
            **facet_by_model(study),
        }
        subtitle = overall_means(study)
        if self.remove_bias:
            recipe["caption"] = "{clearest}With the overall bias removed, {agreement}{luck}."
            subtitle += " before the bias was removed"
        is_in_rows = self._is_in_rows(study)
        if is_in_rows and self.facet and not study.fields[field].key.text:
            # Each group may cut a number at places of its own.
            recipe["facet"] = recipe.get("facet", {}) | {"scales": "free_levels"}
        if is_in_rows:
            return recipe | {
                "labels": {"subtitle": subtitle, "x": "{Measure}"},
                "layers": rows_of_segments(stat, "segment", self, study),
                "scales": {"x": SPREAD},
            }
        layers = [
            DIAGONAL,
            layer(stat, "linerange", {"x": "score_mean", "ymin": "low", "ymax": "high", "alpha": "alpha"} | BY_MODEL),
            layer(stat, "point", place | BY_MODEL, size=2),
            layer(stat, "text", place | {"label": "label"}, repel=True, size=3.1),
        ]
        labels = {"subtitle": subtitle, "footnote": "{labelling}"}
        return recipe | {"labels": labels, "layers": layers, "scales": {"x": SPREAD, "y": SPREAD}}
