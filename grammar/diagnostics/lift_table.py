"""`lift_table`: what the top tenth, fifth and so on would find."""

import numpy as np

from ..common.tables import ratio
from ..spec.diagnostic import Diagnostic, Recipe
from ..stats import ranks
from ..stats.base import CAPTURE, EVENTS, ROWS, Col, Result, Stat, Undefined
from ..stats.curves import TOP, TOP_CAPTION
from ..study.cuts import GroupOptions, by_rank
from ..study.group import View
from ..study.study import Setting


class LiftGroups(Stat, GroupOptions):
    """Cumulative capture and lift at equal depths, then each group's own score range and rate."""

    name = "lift_groups"
    needs = ("never negative",)
    columns = {
        "depth": Col("Top", "percent"),
        "n": ROWS,
        "events": EVENTS,
        "capture": CAPTURE,
        "lift": Col("Lift"),
        "score_min": Col("Group's lowest score", "score"),
        "score_max": Col("Group's highest score", "score"),
        "outcome_mean": Col("Group's own {measure}", "outcome"),
        "weight": Col("Weight so far", "comma"),
    }
    values = TOP

    def compute(self, view: View) -> Result:
        ranking = view.ranking
        groups, k, notes = by_rank(view, ranking, self.groups)
        share = groups.cumulative_w[:] / groups.cumulative_w.total
        capture = ratio(groups.cumulative_wy[:], groups.cumulative_wy.total)
        lift = capture / share
        try:
            ranks.require_both_classes(view)
        except Undefined as reason:
            lift[:] = np.nan
            notes.append(str(reason))
        before = np.append(0, groups.cumulative_w[:-1]) + groups.cumulative_w.total * 2e-12
        firsts = ranking.key[ranking.cumulative_w.reaching(before)]
        table = {
            "depth": k / self.groups,
            "n": np.cumsum(groups["n"]),
            "events": np.cumsum(groups["nonzero" if view.setting.binary else "wy"]),
            "capture": capture,
            "lift": lift,
            "score_min": np.minimum(firsts, groups.key),
            "score_max": np.maximum(firsts, groups.key),
            "outcome_mean": groups.outcome_mean,
        } | ({"weight": groups.cumulative_w[:]} if view.setting.weighted else {})
        return Result(table, {"top_share": round(share[0], 3), "top_capture": capture[0], "top_lift": lift[0]}, notes)


class LiftTable(Diagnostic, GroupOptions):
    """For the top 10%, 20% and so on by score: the share of all events found there, and the lift."""

    name = "lift_table"
    guide = (
        "Each line says what working down the list to that depth would find. Lift is how many times better "
        "that is than chance."
    )

    def recipes(self, setting: Setting) -> list[Recipe]:
        return [
            {
                "title": "Lift table",
                "caption": TOP_CAPTION,
                "layers": [{"stat": self.stat(LiftGroups), "geom": "table"}],
            }
        ]
