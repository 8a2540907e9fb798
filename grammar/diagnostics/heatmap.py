"""`heatmap`: where, over two fields at once, is the model off?"""

from pydantic import Field

from ..common.words import literal
from ..errors import SpecError
from ..spec.options import DataColumn
from ..stats.metric import MetricOptions, MetricStat, has_neutral_value, metric_title
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import facet_by_model, layer, overall


class Heatmap(Diagnostic, MetricOptions):
    """A metric over two fields, diverging about its neutral value, with the cells that chance explains muted."""

    name = "heatmap"
    guide = (
        "Each cell is measured on its own rows alone. Look for patches of one colour: among many cells, a few stand "
        "out by luck."
    )
    x: DataColumn = Field(description="The field along the bottom.")
    y: DataColumn = Field(description="The field up the side.")
    metric: str = Field(default="actual_over_expected", description="Any of the metrics that every report has.")

    def recipes(self, study: Study) -> list[Recipe]:
        across, up = study.fields[self.x], study.fields[self.y]
        if across.key == up.key:
            raise SpecError("`heatmap` crosses two fields, and `x` is the same as `y`. For one field, use `compare`.")
        stat, title = MetricStat(metric=self.metric), metric_title(self.metric)
        cell: Recipe = {"x": {"field": self.x}, "y": {"field": self.y}}
        tiles = layer(stat, "tile", cell | {"fill": self.metric}, color="white")
        recipe: Recipe = {
            "title": f"{title}, by {literal(across.label)} and {literal(up.label)}",
            "caption": f"{title} {{span}}.",
            "layers": [tiles, layer(stat, "text", cell | {"label": self.metric}, size=3.1)],
            # Levels run down an axis, and amounts should run up.
            "scales": {"y": {"transform": "identity" if up.key.text else "reverse"}},
            **facet_by_model(study),
        }
        if has_neutral_value(self.metric):
            tiles["aes"]["alpha"] = "chance"
            # Muted tiles would let the grid through.
            recipe["layers"].insert(0, layer(stat, "tile", cell, fill="white"))
            recipe["caption"] = f"{title} is {{whole}} {overall(self)}; {{gaps}}."
            recipe["scales"]["color"] = {"midpoint": "midpoint"}
            recipe["labels"] = {"footnote": "{independence}"}
        return [recipe]
