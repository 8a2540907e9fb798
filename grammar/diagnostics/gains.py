"""`gains`: the share of events that working down the ranking finds."""

from ..stats.base import CAPTURE
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import DIAGONAL, SQUARE, down_the_ranking


class Gains(Diagnostic):
    """The share of events captured against the share of rows selected, between chance and a perfect model."""

    name = "gains"
    guide = (
        "Pick a share of rows along the bottom; the curve says what share of all events they hold. Higher is better."
    )

    def recipes(self, study: Study) -> list[Recipe]:
        recipe = down_the_ranking(study, "capture", DIAGONAL, {"y": CAPTURE.title})
        return [recipe | {"title": "Cumulative gains"} | SQUARE]
