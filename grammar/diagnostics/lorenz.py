"""`lorenz`: how well the score sorts the light from the heavy."""

import numpy as np

from ..common.tables import take
from ..spec.diagnostic import Diagnostic, Recipe
from ..stats import ranks, thinning
from ..stats.base import Col, Result, Stat
from ..stats.curves import traced
from ..study.group import View
from ..study.study import Setting
from ._parts import DIAGONAL, model_line


class LorenzCurve(Stat):
    """The share of the outcome against the share of weight or exposure, in rising order of score."""

    name = "lorenz"
    needs = ("never negative",)
    columns = {
        "weight_share": Col("Share of {share_noun}, lowest predictions first", "percent"),
        "outcome_share": Col("Share of all {events_noun}", "percent"),
    }
    values = {
        "lorenz_gini": Col("1 - 2 x the area under the curve"),
        "lower_half": Col("The curve at one half", "percent"),
    }

    def compute(self, view: View) -> Result:
        gini, curve, ranking = ranks.lorenz_gini(view), view.once(traced), view.ranking
        table = {"weight_share": 1 - curve["selected"][::-1], "outcome_share": 1 - curve["recall"][::-1]}
        halves = ranking.share_out(ranking.cumulative_w.total * np.array([0.5, 1]))["wy"]
        return Result(
            take(table, thinning.simplify(*table.values())),
            {"lorenz_gini": gini, "lower_half": halves[1] / halves.sum()},
        )


class Lorenz(Diagnostic):
    """The share of the outcome against the share of weight or exposure, in rising order of score, with its Gini."""

    name = "lorenz"
    guide = "The further the curve sags below the diagonal, the better the score tells small outcomes from large ones."

    def recipes(self, setting: Setting) -> list[Recipe]:
        return [
            {
                "title": "Lorenz curve",
                "caption": "The half of {share_noun} with the lowest predictions holds {lower_half} of all "
                "{events_noun}.",
                "labels": {"subtitle": "Gini {lorenz_gini}"},
                "layers": [DIAGONAL, model_line("lorenz", "weight_share", "outcome_share")],
            }
        ]
