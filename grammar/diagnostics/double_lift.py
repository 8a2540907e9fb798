"""`double_lift`: where two models disagree, which one is right?"""

from ..errors import SpecError
from ..spec.cutting import GroupOptions
from ..stats.groups import RatioGroupsStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import layer


class DoubleLift(Diagnostic, GroupOptions):
    """For two models: the outcome and both predictions, in equal groups by the ratio of their scores."""

    name = "double_lift"
    guide = "The models disagree most at the two ends. The better one is the line that stays nearer the points there."

    def recipes(self, study: Study) -> list[Recipe]:
        first, *others = [name for name, model in study.models.items() if model.calibrated] or [""]
        if not others:
            raise SpecError("`double_lift` compares two models that do more than rank. List them under `models`.")
        stat = self.stat(RatioGroupsStat)
        recipe = {
            "title": "Double lift: {model} against {first}",
            "caption": "Compared with the actual {average}, {contest}.",
            "labels": {"y": "{Measure}"},
            "layers": [
                layer(
                    stat,
                    "pointrange",
                    {"x": "group", "y": "outcome_mean", "ymin": "low", "ymax": "high", "color": "actual"},
                    size=2,
                ),
                layer(stat, "line", {"x": "group", "y": "first_mean", "color": "first"}, linewidth=0.8),
                layer(stat, "line", {"x": "group", "y": "score_mean", "color": "model"}, linewidth=0.8),
            ],
        }
        return [recipe | {"models": [first, other]} | ({"id": other} if len(others) > 1 else {}) for other in others]
