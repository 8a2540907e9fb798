"""`precision_recall`: how clean the selection stays as it takes in more of the events."""

from ..common import colors
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import SQUARE, STEADY, layer, model_line


class PrecisionRecall(Diagnostic):
    """Precision against recall, with average precision and the base rate."""

    name = "precision_recall"
    guide = (
        "Moving right catches more events, but among more false alarms. The level line is what picking by chance gives."
    )

    def recipes(self, study: Study) -> list[Recipe]:
        return [
            {
                "title": "Precision and recall",
                "caption": "Catching at least half of {all_events} means selecting scores of {half_threshold} "
                "{or_beyond}. Of the {share_noun} so selected, {half_precision} are {events_noun}, where chance would "
                "give {outcome_mean}.",
                "labels": {"subtitle": "Average precision {average_precision}", "footnote": "{unsteady}"},
                "scales": {"y": {"include": 0}},
                "layers": [
                    layer("precision_recall", "hline", {"yintercept": "outcome_mean"}, color=colors.GUIDE),
                    # The area under all of it is the average precision, so its start is faint and not left out.
                    model_line("precision_recall", "recall", "precision", "step", direction="vh", alpha=0.3),
                    model_line("precision_recall", "recall", "precision", "step", direction="vh", **STEADY),
                ],
                **SQUARE,
            }
        ]
