"""`lift_table`: what the top tenth, fifth and so on would find."""

from ..spec.cutting import GroupOptions
from ..stats.groups import LiftGroupsStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import TOP_CAPTION


class LiftTable(Diagnostic, GroupOptions):
    """For the top 10%, 20% and so on by score: the share of all events found there, and the lift."""

    name = "lift_table"
    guide = (
        "Each line says what working down the list to that depth would find. Lift is how many times better "
        "that is than chance."
    )

    def recipes(self, study: Study) -> list[Recipe]:
        return [
            {
                "title": "Lift table",
                "caption": TOP_CAPTION,
                "layers": [{"stat": self.stat(LiftGroupsStat), "geom": "table"}],
            }
        ]
