"""Equal groups by the score, or by the ratio of two scores."""

import itertools

import numpy as np

from ..common.tables import Array, ratio
from ..engines.requests import Key
from ..spec.cutting import GroupOptions
from ..study import parts
from ..study.cuts import (
    by_rank,
)
from ..study.group import Group
from ..study.variance import Means
from . import ranks
from .base import CAPTURE, EVENTS, ROWS, Col, Stat, StatResult, Undefined
from .contest import contest_values
from .curves import TOP
from .means import AGREEMENT, MEANS, Agreement, table_of_means

_ORDINALS = ("", "second ", "third ", "fourth ", "fifth ")


def _place(row: int, scores: Array) -> str:
    """Such as `the third highest group`. Groups that share one run of tied scores go by the one nearest an end."""
    tied = np.flatnonzero(np.isclose(scores, scores[row], rtol=1e-12, atol=0))
    steps, end = min((tied[0], "highest"), (len(scores) - 1 - tied[-1], "lowest"))
    if steps < len(_ORDINALS):
        return f"the {_ORDINALS[steps]}{end} group"
    return f"group {row + 1} from the top"


class GroupsStat(Stat, GroupOptions):
    """The mean score and mean outcome in equal groups by score; group 1 is the highest."""

    name = "groups"
    needs = ("calibrated",)
    rows_are_groups = True
    columns = {"group": Col("Group", "exact")} | MEANS
    values = {
        "groups": Col("How many groups there are", "exact"),
        "top_outcome": Col("The mean outcome in the first group", "outcome"),
        "bottom_outcome": Col("The mean outcome in the last", "outcome"),
        "coinciding": Col("A footnote, if tied scores make some groups the same", "text"),
    } | AGREEMENT

    def compute(self, group: Group) -> StatResult:
        sharing, k, notes = by_rank(group, group.ranking, self.groups)
        means = Means(parts.by_rank(group, group.score, sharing))
        table, more = table_of_means(means)
        top, bottom = table["outcome_mean"][[0, -1]]
        values: dict[str, object] = {"groups": len(k), "top_outcome": top, "bottom_outcome": bottom}
        is_tied = np.isclose(table["score_mean"][1:], table["score_mean"][:-1], rtol=1e-12, atol=0).any()
        values["coinciding"] = "Tied scores put several groups on one point." if is_tied else None
        values |= Agreement(means, table).values("group", lambda row: f"in {_place(row, table['score_mean'])}")
        return StatResult({"group": k.argsort() + 1} | table, values, notes + more)

    def row_groups(self, group: Group) -> list[Group]:
        ends = group.ranking.share_out(by_rank(group, group.ranking, self.groups)[0]).cumulative_w[:]
        return [group.between(start, stop) for start, stop in itertools.pairwise([0, *ends])]


class LiftGroupsStat(Stat, GroupOptions):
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

    def compute(self, group: Group) -> StatResult:
        ranking = group.ranking
        sharing, k, notes = by_rank(group, ranking, self.groups)
        groups = ranking.share_out(sharing)
        share = groups.cumulative_w[:] / groups.cumulative_w.total
        capture = ratio(groups.cumulative_wy[:], groups.cumulative_wy.total)
        lift = capture / share
        try:
            ranks.require_ranking(group)
        except Undefined as reason:
            lift[:] = np.nan
            notes.append(str(reason))
        before = np.append(0, groups.cumulative_w[:-1]) + groups.cumulative_w.total * 2e-12
        firsts = ranking.key[ranking.cumulative_w.reaching(before)]
        table = {
            "depth": k / self.groups,
            "n": np.cumsum(groups["n"]),
            "events": np.cumsum(group.outcome.total(groups)),
            "capture": capture,
            "lift": lift,
            "score_min": np.minimum(firsts, groups.key),
            "score_max": np.maximum(firsts, groups.key),
            "outcome_mean": groups.outcome_mean,
        } | ({"weight": groups.cumulative_w[:]} if group.outcome.weighted else {})
        return StatResult(
            table, {"top_share": round(share[0], 3), "top_capture": capture[0], "top_lift": lift[0]}, notes
        )


class RatioGroupsStat(Stat, GroupOptions):
    """Equal groups by a model's score over the first model's; group 1 has the lowest ratios."""

    name = "ratio_groups"
    needs = ("calibrated", "a first model")
    columns = (
        {"group": Col("Group, by {model} over {first}: lowest ratio to highest", "exact")}
        | MEANS
        | {"first_mean": Col("Predicted by {first}", "score"), "ratio": Col("Ratio of the two")}
    )
    values = {
        "closer": Col("In how many groups this model is the closer", "exact"),
        "groups": Col("How many groups", "exact"),
        "contest": Col("In how many groups each model is the closer, in words", "text"),
    }

    def compute(self, group: Group) -> StatResult:
        if min(side.ranking.key[-1] for side in (group, group.champion)) < 0:
            raise Undefined("A score is negative, so the ratio of the two models' scores does not order the rows.")
        own, first = group.score.sql, group.champion.score.sql
        key = Key(f"CASE WHEN {first} > 0 THEN least({own} / {first}, 1e150) WHEN {own} > 0 THEN 1e150 ELSE 1 END")
        sharing, k, notes = by_rank(group, group.by(key), self.groups)
        means = Means(parts.by_rank(group, key, sharing))
        groups, (table, more) = means.parts.tally, table_of_means(means)
        table |= {
            "first_mean": ratio(groups["ws_first"], groups["w"]),
            "ratio": ratio(groups["ws"], groups["ws_first"]),
        }
        values = contest_values(table, group.model.name, group.champion.model.name)
        return StatResult({"group": k.argsort() + 1} | table, values, notes + more)
