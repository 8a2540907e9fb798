"""`summary`: the numbers at a glance."""

from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe


class Summary(Diagnostic):
    """The metrics, the count of each label, and the score's minimum, quartiles, mean and maximum."""

    name = "summary"
    guide = "Each metric uses every row. Where a metric has an interval, its true value very likely lies inside."

    def recipes(self, study: Study) -> list[Recipe]:
        predicted = ", against {score_mean} predicted" if study.calibrated else ""
        return [
            {
                "title": "Summary",
                "caption": f"Over {{n}} {{rows_noun}}, the actual {{average}} is {{outcome_mean}}{predicted}.",
                "layers": [{"stat": "metrics", "geom": "table"}],
            }
        ]
