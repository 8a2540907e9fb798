"""`decile`: does the outcome match the score, from the lowest scores to the highest?"""

from ..spec.cutting import GroupOptions
from ..stats.groups import GroupsStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import BY_MODEL, DIAGONAL, SPREAD, SQUARE, facet_by_model, layer, overall_means


class Decile(Diagnostic, GroupOptions):
    """Mean outcome against mean score, in equal groups by score."""

    name = "decile"
    guide = (
        "Each point is an equal group of rows. On the grey line the prediction was right; above it, too low; "
        "below, too high."
    )

    def recipes(self, study: Study) -> list[Recipe]:
        aes = {"x": "score_mean", "y": "outcome_mean", "ymin": "low", "ymax": "high"} | BY_MODEL
        return [
            {
                "title": "Predicted and actual, in {groups} equal groups by score",
                "caption": "{clearest}{Agreement}{luck}. The actual {average} runs from {bottom_outcome} in the "
                "lowest-scoring group to {top_outcome} in the highest.",
                "labels": {"subtitle": overall_means(study), "footnote": "{coinciding}"},
                "scales": {"equal": True, "x": SPREAD, "y": SPREAD},
                **SQUARE,
                "layers": [DIAGONAL, layer(self.stat(GroupsStat), "pointrange", aes, size=2)],
                **(facet_by_model(study) if len(study.models) > 2 else {}),
            }
        ]
