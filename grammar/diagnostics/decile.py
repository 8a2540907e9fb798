"""`decile`: does the outcome match the score, from the lowest scores to the highest?"""

from ..spec.diagnostic import Diagnostic, Recipe
from ..stats.base import MEANS, Col, Result, Stat
from ..stats.intervals import agreement, means
from ..study.cuts import GroupOptions, by_rank
from ..study.group import View
from ..study.study import Setting
from ._parts import BY_MODEL, DIAGONAL, OVERALL, facet_by_model, layer


class Groups(Stat, GroupOptions):
    """The mean score and mean outcome in equal groups by score; group 1 is the highest."""

    name = "groups"
    needs = ("calibrated",)
    columns = {"group": Col("Group", "exact")} | MEANS
    values = {
        "groups": Col("How many groups there are", "exact"),
        "top_outcome": Col("The mean outcome in the first group", "outcome"),
        "bottom_outcome": Col("The mean outcome in the last", "outcome"),
        "agreement": Col("In how many groups the prediction is inside the interval, in words", "text"),
    }

    def compute(self, view: View) -> Result:
        groups, k, notes = by_rank(view, view.ranking, self.groups)
        table, more = means(view, groups)
        top, bottom = groups.outcome_mean[[0, -1]]
        values = {
            "groups": len(k),
            "top_outcome": top,
            "bottom_outcome": bottom,
            "agreement": agreement(table, "group"),
        }
        return Result({"group": k.argsort() + 1} | table, values, notes + more)


class Decile(Diagnostic, GroupOptions):
    """Mean outcome against mean score, in equal groups by score."""

    name = "decile"
    guide = (
        "Each point is an equal group of rows. On the grey line the prediction was right; above it, too low; "
        "below, too high."
    )

    def recipes(self, setting: Setting) -> list[Recipe]:
        aes = {"x": "score_mean", "y": "outcome_mean", "ymin": "low", "ymax": "high"} | BY_MODEL
        return [
            {
                "title": "Predicted and actual, in {groups} equal groups by score",
                "caption": "The actual {average} runs from {bottom_outcome} in the lowest group to "
                "{top_outcome} in the highest; {agreement}.",
                "labels": {"subtitle": OVERALL},
                "scales": {"equal": True},
                "layers": [DIAGONAL, layer(self.stat(Groups), "pointrange", aes, size=2)],
                **(facet_by_model(setting) if len(setting.models) > 2 else {}),
            }
        ]
