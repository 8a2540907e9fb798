"""`summary`: the numbers at a glance."""

from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe


class Summary(Diagnostic):
    """The metrics, the count of each label, and the score's minimum, quartiles, mean and maximum."""

    name = "summary"
    guide = "Each metric uses every row. Where a metric has an interval, its true value very likely lies inside."

    def recipes(self, study: Study) -> list[Recipe]:
        caption = "Over {n} {rows_noun}, the actual {average} is {outcome_mean}."
        if study.outcome.why_not("an outcome"):
            caption = "Over {n} {rows_noun}, the mean score is {score_mean}."
        elif study.calibrated:
            caption = (
                "Over {n} {rows_noun}, the actual {average} is {outcome_mean}, against {score_mean} predicted. "
                "The gap is {bias}."
            )
        return [{"title": "Summary", "caption": caption, "layers": [{"stat": "metrics", "geom": "table"}]}]
