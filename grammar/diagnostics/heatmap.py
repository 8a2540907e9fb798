"""`heatmap`: where, over two fields at once, is the model off?"""

from pydantic import Field

from ..common.spelling import fold
from ..common.words import literal
from ..errors import Location, SpecError
from ..spec.cutting import CutOptions, PoolOptions
from ..spec.layers import FieldRef, Ref
from ..stats.metric import MetricOptions, MetricStat, has_neutral_value, metric_title
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe, column_named, cut_by, field_first
from .parts import facet_by_model, label_of, layer, overall


class Heatmap(Diagnostic, PoolOptions, MetricOptions):
    """A metric over two fields, diverging about its neutral value, with the cells that chance explains muted."""

    name = "heatmap"
    guide = (
        "Each cell is measured on its own rows alone. Look for patches of one colour: among many cells, a few stand "
        "out by luck."
    )
    x: Ref = Field(description="The field along the bottom, or `model`, `event` or `slice`.")
    y: Ref = Field(description="The same, up the side.")
    metric: str = Field(default="actual_over_expected", description="Any of the metrics that every report has.")

    def _axes(self) -> dict[str, str | FieldRef]:
        pooling = CutOptions.model_validate(self.only(PoolOptions).typed())
        return {"x": cut_by(self.x, pooling), "y": cut_by(self.y, pooling)}

    def mapped(self) -> list[tuple[Location, str | FieldRef]]:
        return [*super().mapped(), *(((axis,), name) for axis, name in self._axes().items())]

    def recipes(self, study: Study) -> list[Recipe]:
        if fold(column_named(self.x)) == fold(column_named(self.y)):
            raise SpecError("`heatmap` crosses two fields, and `x` is the same as `y`. For one field, use `compare`.")
        stat, title = MetricStat(metric=self.metric), metric_title(self.metric)
        cell: Recipe = {axis: field_first(name, study) for axis, name in self._axes().items()}
        up = study.fields.get(column_named(self.y))
        tiles = layer(stat, "tile", cell | {"fill": self.metric}, color="white")
        recipe: Recipe = {
            "title": f"{title}, by {literal(label_of(self.x, study))} and {literal(label_of(self.y, study))}",
            "caption": f"{title} {{span}}.",
            "layers": [tiles, layer(stat, "text", cell | {"label": self.metric}, size=3.1)],
            # Levels run down an axis, and amounts should run up.
            "scales": {"y": {"transform": "reverse" if up and not up.key.text else "identity"}},
            **({} if "model" in (self.x, self.y) else facet_by_model(study)),
        }
        if has_neutral_value(self.metric):
            tiles["aes"]["alpha"] = "chance"
            # Muted tiles would let the grid through.
            recipe["layers"].insert(0, layer(stat, "tile", cell, fill="white"))
            recipe["caption"] = f"{title} is {{whole}} {overall(self)}; {{gaps}}."
            recipe["scales"]["color"] = {"midpoint": "midpoint"}
            recipe["layers"][-1]["aes"]["label"] = f"{{{self.metric}}}{{star}}"
            recipe["labels"] = {"footnote": "* The gap from {neutral} is beyond chance. {unjudged}{independence}"}
        return [recipe]
