"""`roc`: how many events are caught for each false alarm."""

from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import DIAGONAL, model_line


class Roc(Diagnostic):
    """True against false positive rate, with AUC and its interval."""

    name = "roc"
    guide = "The closer the curve comes to the top left corner, the better the ranking. The diagonal is a coin toss."

    def recipes(self, study: Study) -> list[Recipe]:
        return [
            {
                "title": "ROC curve",
                "caption": "Picked at random, one of the {events_noun} outranks one of the rest {auc:percent} "
                "of the time; chance would give 50%.",
                "labels": {"subtitle": "AUC {auc}{auc_interval}"},
                "layers": [DIAGONAL, model_line("roc", "fpr", "tpr")],
            }
        ]
