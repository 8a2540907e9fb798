"""`double_lift`: where two models disagree, which one is right?"""

import numpy as np

from ..common.tables import ratio
from ..engines.requests import Key
from ..errors import SpecError
from ..spec.diagnostic import Diagnostic, Recipe
from ..stats.base import MEANS, Col, Result, Stat, Undefined
from ..stats.intervals import means
from ..study.cuts import GroupOptions, by_rank
from ..study.group import View
from ..study.study import Setting
from ._parts import layer


class RatioGroups(Stat, GroupOptions):
    """Equal groups by a model's score over the first model's; group 1 has the lowest ratios."""

    name = "ratio_groups"
    input = "pair"
    needs = ("calibrated",)
    columns = (
        {"group": Col("Group, by {model} over {first}: lowest ratio to highest", "exact")}
        | MEANS
        | {"first_mean": Col("Predicted by {first}", "score"), "ratio": Col("Ratio of the two")}
    )
    values = {
        "closer": Col("In how many groups this model is the closer", "exact"),
        "groups": Col("How many groups", "exact"),
    }

    def compute(self, view: View) -> Result:
        if min(side.ranking.key[-1] for side in (view, view.champion)) < 0:
            raise Undefined("A score is negative, so the ratio of the two models' scores does not order the rows.")
        own, first = view.score.sql, view.champion.score.sql
        key = Key(f"CASE WHEN {first} > 0 THEN least({own} / {first}, 1e150) WHEN {own} > 0 THEN 1e150 ELSE 1 END")
        groups, k, notes = by_rank(view, view.by(key), self.groups)
        table, more = means(view, groups)
        table |= {
            "first_mean": ratio(groups["ws_first"], groups["w"]),
            "ratio": ratio(groups["ws"], groups["ws_first"]),
        }
        misses = [np.abs(table[name] - table["outcome_mean"]) for name in ("score_mean", "first_mean")]
        values = {"closer": np.count_nonzero(misses[0] < misses[1]), "groups": len(k)}
        return Result({"group": k.argsort() + 1} | table, values, notes + more)


class DoubleLift(Diagnostic, GroupOptions):
    """For two models: the outcome and both predictions, in equal groups by the ratio of their scores."""

    name = "double_lift"
    guide = (
        "The models disagree most at the two ends. The better one is the line that stays nearer the black points there."
    )

    def recipes(self, setting: Setting) -> list[Recipe]:
        first, *others = [name for name, model in setting.models.items() if model.calibrated] or [""]
        if not others:
            raise SpecError("`double_lift` compares two models that do more than rank. List them under `models`.")
        stat = self.stat(RatioGroups)
        recipe = {
            "title": "Double lift: {model} against {first}",
            "caption": "{model} is closer to the actual {measure} than {first} in {closer} of {groups} groups.",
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
