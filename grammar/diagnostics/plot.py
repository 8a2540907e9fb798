"""`plot`: the grammar itself, listed among the diagnostics."""

from ..errors import Location
from ..spec.diagnostic import PlotSpec
from ..spec.layers import FieldRef
from ..study.study import Study
from .base import Diagnostic
from .grouping import inheriting


class Plot(PlotSpec, Diagnostic):
    __doc__ = PlotSpec.__doc__
    name = "plot"

    def mapped(self) -> list[tuple[Location, str | FieldRef]]:
        """Its `color` and `facet` follow the rules of a layer's own mapping."""
        return []

    def expand(self, study: Study) -> list[PlotSpec]:
        options = {"id": "plot"} | self.typed()
        if self.color is not None:
            color = options.pop("color")
            options = inheriting(options, color)
        return [PlotSpec.model_validate(options)]
