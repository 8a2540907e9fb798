"""The event rate along the score, as it is drawn: a curve where there are scores, and points where they stand alone."""

import itertools
from typing import Literal

import numpy as np
from pydantic import Field

from ..common.tables import Array, Table, stack, table_of, take
from ..common.words import percent, show
from ..spec.options import Options
from ..study import parts
from ..study.cuts import FEWEST_ROWS
from ..study.group import Group
from ..study.tally import Sharing
from ..study.variance import Means
from . import ranks, thinning
from .base import SCORE, Col, Stat, StatResult, Undefined
from .event_curve import event_curve
from .means import MEANS

FEWEST_FOR_A_CURVE = 10
"""Distinct scores."""
_WIDEST_GAP = 0.1
"""As a share of the scores' range. Among a few dozen rows, wider ones are usual and are allowed."""
_GRID = 120
_NOTABLE_TURN = 0.2
"""As a share of the curve's range."""


class SmoothOptions(Options):
    method: Literal["smooth", "isotonic"] = Field(
        default="smooth", description="A logistic spline, or the best rising steps."
    )


class SmoothStat(Stat, SmoothOptions):
    """The event rate along the score: a penalised spline with its band, or an isotonic fit; for a few scores, points."""

    name = "smooth"
    needs = ("binary",)
    columns = {
        "score": SCORE,
        "outcome_mean": MEANS["outcome_mean"],
        "low": MEANS["low"],
        "high": MEANS["high"],
        "stretch": Col("Numbers the stretches of the curve, between which there are no scores", "exact"),
        "mark": Col("`curve`, or `point` for a score that stands alone", "text"),
    }
    working = ("stretch", "mark")
    broken_by = "stretch"
    values = {
        "low_rate": Col("The rate at the end of the curve where events should be rarest", "percent"),
        "high_rate": Col("The rate at its other end", "percent"),
        "course": Col("How the curve runs, in words", "text"),
    }

    def compute(self, group: Group) -> StatResult:
        ranks.require_ranking(group)
        if len(group.ranking) < 2:
            raise Undefined("Every row has the same score, so there is no curve of the event rate.")
        notes = []
        if len(group.ranking) < FEWEST_FOR_A_CURVE:
            table = _points(group)
            notes.append(f"With only {len(group.ranking)} distinct scores, each has a point and there is no curve.")
        else:
            stretches = (
                _stretches(group, *_reach(group))
                if self.method == "smooth"
                else _stretches(group, *group.rising.key[[0, -1]])
            )
            table = _spline(group, stretches) if self.method == "smooth" else _isotonic(group, stretches)
            if len(stretches) > 1:
                notes.append("The curve is not drawn where there are no scores.")
        rates = table["outcome_mean"][:: -1 if group.model.reversed else 1]
        values = {"low_rate": rates[0], "high_rate": rates[-1], "course": _course(group, table)}
        return StatResult(table, values, notes, levels={"mark": ["curve", "point"]})


def _points(group: Group) -> Table:
    ranking = group.ranking
    each = Sharing(np.arange(1, len(ranking) + 1), np.eye(len(ranking)), ranking.key)
    low, high, _ = Means(parts.by_rank(group, group.score, each)).intervals()
    table = table_of({"score": ranking.key, "outcome_mean": ranking.outcome_mean, "low": low, "high": high})
    return take(table, np.argsort(ranking.key)) | table_of({"stretch": np.zeros(len(ranking)), "mark": "point"})


def _reach(group: Group) -> tuple[float, float]:
    """The curve stops where the data thins out, since past there it would only be extrapolating."""
    ranking = group.ranking
    by_weight = ranking.positions(np.array([0.001, 0.999]))
    by_events = ranking.cumulative_wy.reaching(ranking.cumulative_wy.total * np.array([0.005, 0.995]))
    reached = ranking.key[np.concatenate([by_weight, by_events])]
    return (reached.min(), reached.max()) if np.ptp(reached) else (ranking.key.min(), ranking.key.max())


def _stretches(group: Group, start: float, stop: float) -> list[tuple[float, float]]:
    """The first and last score of each run that has no wide gap. A few stray rows on their own make none."""
    rising = group.rising
    widest = (stop - start) * max(_WIDEST_GAP, 6 / group.total["n"][0])
    # Any such gap holds one of these places, so the scores need not be gone through.
    after = np.unique(np.searchsorted(rising.key, np.linspace(start, stop, round(2 / _WIDEST_GAP) + 1)[1:]))
    after = after[rising.key[after] - rising.key[after - 1] > widest * (1 + 1e-9)]
    edges = [int(np.searchsorted(rising.key, start)), *after, int(np.searchsorted(rising.key, stop)) + 1]
    runs = list(itertools.pairwise(edges))
    kept = [
        (first, end) for first, end in runs if end - first >= FEWEST_ROWS or rising["n"][first:end].sum() >= FEWEST_ROWS
    ]
    return [(rising.key[first], rising.key[end - 1]) for first, end in kept or runs]


def _marked(scores: Array, stretch: int) -> Table:
    return table_of({"score": scores, "stretch": stretch, "mark": "curve" if len(scores) > 1 else "point"})


def _spline(group: Group, stretches: list[tuple[float, float]]) -> Table:
    even = np.linspace(stretches[0][0], stretches[-1][1], _GRID)
    grid = np.append(even, group.ranking.quantiles(np.arange(1, 40) / 40))
    table = stack(
        [
            _marked(np.unique([first, last, *grid[(grid > first) & (grid < last)]]), number)
            for number, (first, last) in enumerate(stretches)
        ]
    )
    curve = event_curve(group)
    low, high = curve.band(table["score"])
    return table | {"outcome_mean": curve.at(table["score"]), "low": low, "high": high}


def _isotonic(group: Group, stretches: list[tuple[float, float]]) -> Table:
    from scipy.optimize import isotonic_regression

    ends = ranks.corners(group).ends
    runs = group.ranking.merge(ends)
    fit = isotonic_regression(runs.outcome_mean, weights=runs["w"], increasing=False)
    firsts, lasts = np.append(0, ends)[fit.blocks[:-1]], ends[fit.blocks[1:] - 1] - 1
    scores, rates = group.ranking.key[np.column_stack([firsts, lasts]).ravel()], np.repeat(fit.x[fit.blocks[:-1]], 2)
    order = np.argsort(scores, kind="stable")
    scores, rates = scores[order], rates[order]
    shown = scores[thinning.simplify(scores, rates)]
    table = stack(
        [
            _marked(np.unique([first, last, *shown[(shown > first) & (shown < last)]]), number)
            for number, (first, last) in enumerate(stretches)
        ]
    )
    return table | table_of({"outcome_mean": np.interp(table["score"], scores, rates), "low": np.nan, "high": np.nan})


def _course(group: Group, table: Table) -> str:
    """Its two ends, and its highest or lowest point where that is well beyond both."""
    rates = table["outcome_mean"]

    def point(row: int) -> str:
        return f"{percent(float(f'{rates[row]:.2g}') if rates[row] < 0.99 else rates[row])} at a score of {show(table['score'][row], group.model.format)}"

    text = f"from about {point(0)} to about {point(-1)}"
    ends, turn = rates[[0, -1]], _NOTABLE_TURN * np.ptp(rates)
    if rates.max() - ends.max() > turn:
        return f"{text}, and peaks on the way at {point(int(rates.argmax()))}"
    if ends.min() - rates.min() > turn:
        return f"{text}, and dips on the way to {point(int(rates.argmin()))}"
    return text
