"""`lift`: how much richer in events the top of the ranking is."""

from ..stats.base import LIFT
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import down_the_ranking, level_line


class Lift(Diagnostic):
    """Lift against the share of rows selected, between chance and a perfect model."""

    name = "lift"
    guide = (
        "Pick a share of rows along the bottom; the curve says how many times richer in events it is than the whole."
    )

    def recipes(self, study: Study) -> list[Recipe]:
        recipe = down_the_ranking(study, "lift", level_line(1), {"y": LIFT.title, "footnote": "{unsteady}"})
        return [recipe | {"title": "Lift", "scales": {"x": {"include": 0}, "y": {"include": 0}}}]
