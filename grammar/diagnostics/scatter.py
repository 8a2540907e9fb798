"""`scatter`: each row's outcome against its prediction."""

from ..errors import SpecError
from ..stats.residuals import PointOptions, PointsStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import DIAGONAL, ERROR_CAPTION, SPREAD, SQUARE, facet_by_model, layer


class Scatter(Diagnostic, PointOptions):
    """A seeded sample of outcome against score, over the line y = x."""

    name = "scatter"
    guide = "Each point is one row. On the grey line the prediction was right; above it, too low; below, too high."

    def recipes(self, study: Study) -> list[Recipe]:
        if reason := study.outcome.why_not("continuous"):
            raise SpecError(f"`scatter`: {reason}. `smear` draws the rows of a binary outcome.")
        points = layer(self.stat(PointsStat), "point", {"x": "score", "y": "outcome"}, size=0.8, alpha=0.3)
        recipe = {"title": "Actual against predicted", **facet_by_model(study, along_score=True)}
        if not study.calibrated:
            ranked = {"title": "Actual against the score", "guide": "Each point is one row.", "layers": [points]}
            return [recipe | ranked | {"caption": "The actual {average} is {outcome_mean}, over {n} {rows_noun}."}]
        recipe |= {"caption": ERROR_CAPTION, "layers": [points, DIAGONAL]}
        if not study.outcome.has_spread_errors:
            # Single outcomes then lie far beyond any prediction, which equal axes would squeeze against one side.
            return [recipe]
        return [recipe | {"scales": {"equal": True, "x": SPREAD, "y": SPREAD}} | SQUARE]
