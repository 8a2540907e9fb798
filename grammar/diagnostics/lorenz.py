"""`lorenz`: how well the score sorts the light from the heavy."""

from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import DIAGONAL, SQUARE, model_line


class Lorenz(Diagnostic):
    """The share of the outcome against the share of weight or exposure, in rising order of score, with its Gini."""

    name = "lorenz"
    guide = "The further the curve sags below the diagonal, the better the score tells small outcomes from large ones."

    def recipes(self, study: Study) -> list[Recipe]:
        return [
            {
                "title": "Lorenz curve",
                "caption": "The half of {share_noun} with the {lowest} scores accounts for {lower_half} of "
                "{all_events}, where chance would give 50%.",
                "labels": {"subtitle": "Gini {lorenz_gini}"},
                "layers": [DIAGONAL, model_line("lorenz", "weight_share", "outcome_share")],
                **SQUARE,
            }
        ]
