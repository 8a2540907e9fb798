"""`stability`: is the model still seeing the kind of rows that it was built on?"""

from ..stats.stability import PsiBinsStat, PsiStat, ShiftOptions
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import layer


class Stability(Diagnostic, ShiftOptions):
    """The population stability index of the score and of features, against a reference or across a field's levels."""

    name = "stability"
    guide = "By the usual rule of thumb, an index under 0.1 is a small shift and one over 0.25 a large one."

    def recipes(self, study: Study) -> list[Recipe]:
        if self.by:
            stat = self.stat(PsiStat)
            lines = [{"geom": "hline", "yintercept": y, "color": "grey20", "linetype": "dashed"} for y in (0.1, 0.25)]
            return [
                {
                    "title": "Stability across {field}",
                    "caption": "Compared with {base}, the scores have moved {shift}: the index is highest in "
                    "{furthest}, at {index}.{features}",
                    "labels": {
                        "x": "{field}",
                        "subtitle": "Dashed lines: 0.1 and 0.25, the usual marks of a moderate and a large shift",
                    },
                    "layers": [layer(stat, "col", {"x": "population", "y": "psi", "fill": "model"}), *lines],
                    **({"facet": {"by": "variable_label", "scales": "free_y"}} if self.features else {}),
                    "scales": {"y": {"include": 0.25}},
                }
            ]
        bars = layer(self.stat(PsiBinsStat), "col", {"x": "bin", "y": "share", "fill": "population"})
        recipe = {
            "title": "Stability against the reference",
            "caption": "The scores have moved {shift} since the reference: their stability index is {index}.{features}",
            "labels": {"x": "", "color": ""},
            "layers": [bars],
            # A heading holds the index, which each group has for itself.
            "facet": {"by": "heading" if self.color is None and not self.facet else "variable_label", "scales": "free"},
        }
        named = [
            {"id": name, "models": [name], "title": "Stability of {model} against the reference"}
            for name in study.models
        ]
        return [recipe | own for own in named] if study.several else [recipe]
