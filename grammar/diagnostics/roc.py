"""`roc`: how many events are caught for each false alarm."""

from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import DIAGONAL, SQUARE, model_line


class Roc(Diagnostic):
    """True against false positive rate, with AUC and its interval."""

    name = "roc"
    guide = "The closer the curve comes to the top left corner, the better the ranking. The diagonal is a coin toss."

    def recipes(self, study: Study) -> list[Recipe]:
        return [
            {
                "title": "ROC curve",
                "caption": "The score ranks {events_noun} ahead of the rest in {auc:percent} of head-to-head pairs, "
                "where a coin toss would get 50%. The ranking is {against_chance}.",
                "labels": {"subtitle": "AUC {auc}{auc_interval}"},
                "layers": [DIAGONAL, model_line("roc", "fpr", "tpr")],
                **SQUARE,
            }
        ]
