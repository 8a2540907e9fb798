"""One of a spec's own `recipes` that ends in a `plot`, with its options filled in."""

from pydantic import Field

from ..spec.diagnostic import PlotSpec
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe, inheriting


class UserRecipe(Diagnostic):
    """It takes `color`, `facet` and the rest just as a built-in does."""

    plot: PlotSpec = Field(description="The recipe's.")

    def recipes(self, study: Study) -> list[Recipe]:
        options = self.plot.typed()
        if "color" in options:
            color = options.pop("color")
            options = inheriting(options, color)
        return [options]
