"""`weak_spots`: a search for the kinds of row on which the model is wrong."""

from ..stats.weak_spots import SearchOptions, WeakSpotsStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import SPREAD, layer, rows_of_segments, side_by_side


class WeakSpots(Diagnostic, SearchOptions):
    """Searches the segments of many fields, and their pairs, for where outcome and score disagree most."""

    name = "weak_spots"
    guide = (
        "Among many segments some look wrong by luck. Only those starred are wrong beyond what the search "
        "itself explains."
    )

    def recipes(self, study: Study) -> list[Recipe]:
        stat = self.stat(WeakSpotsStat)
        mark = layer(stat, "text", {"x": "high", "y": "description", "label": "star"}, hjust=0, size=5)
        recipe = {
            "title": "Where the model is most wrong",
            "caption": "Of {tested} segments searched, {finding}.",
            "labels": {"x": "{Measure}", "y": "", "footnote": "{starred}"},
            "layers": [*rows_of_segments(stat, "description", self, study), side_by_side(mark, self, study)],
            "scales": {"x": SPREAD},
        }
        if self.facet:
            # Each group has weak spots of its own.
            recipe["facet"] = {"scales": "free_levels"}
        named = [
            {"id": name, "models": [name], "title": "Where {model} is most wrong"}
            for name, m in study.models.items()
            if m.calibrated
        ]
        return [recipe | own for own in named] if study.several and named else [recipe]
