"""The event rate along the score, as it is drawn: a curve where there are scores, and points where they stand alone."""

import itertools
from typing import Literal

import numpy as np
from pydantic import Field

from ..common.tables import Array, Table, stack, table_of, take
from ..common.words import percent, plural, show
from ..spec.options import Options
from ..study import parts
from ..study.cuts import FEWEST_ROWS
from ..study.group import Group
from ..study.tally import Sharing
from ..study.variance import Means
from . import ranks, thinning
from .base import SCORE, Col, Stat, StatResult, Undefined
from .crowding import past_the_tiny_scores
from .curves import entries_at
from .event_curve import event_curve
from .means import MEANS

FEWEST_FOR_A_CURVE = 10
"""Distinct scores."""
_WIDEST_GAP = 0.1
"""As a share of the scores' range. Among a few dozen rows, wider ones are usual and are allowed."""
_GRID = 120
_NOTABLE_SHARE = 0.02
_NOTABLE_TURN = 0.2
"""As a share of the curve's range."""


class SmoothOptions(Options):
    method: Literal["smooth", "isotonic"] = Field(
        default="smooth", description="A logistic spline, or the best rising steps."
    )


class SmoothStat(Stat, SmoothOptions):
    """The event rate along the score: a penalised spline with its band, an isotonic fit, or points for few scores."""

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
        "source": Col("`smoothed` for a curve, or `actual` where there are only points", "text"),
        "course": Col("How the curve runs, in words", "text"),
    }

    def compute(self, group: Group) -> StatResult:
        ranks.require_ranking(group)
        if len(group.ranking) < 2:
            raise Undefined("Every row has the same score, so there is no curve of the event rate.")
        if len(group.ranking) < FEWEST_FOR_A_CURVE:
            table = _points(group, group.rising.key)
            notes = [f"With only {len(group.ranking)} distinct scores, each has a point and there is no curve."]
        else:
            stretches = _stretches(group, *(_reach(group) if self.method == "smooth" else group.rising.key[[0, -1]]))
            table = self._curve(group, stretches)
            notes = _notes(group, stretches)
        rates = table["outcome_mean"][:: -1 if group.model.reversed else 1]
        values = {"low_rate": rates[0], "high_rate": rates[-1], "course": _course(group, table)}
        values["source"] = "smoothed" if "curve" in table["mark"] else "actual"
        return StatResult(table, values, notes, levels={"mark": ["curve", "point"]})

    def _curve(self, group: Group, stretches: list[tuple[float, float]]) -> Table:
        tables = []
        if long := [(first, last) for first, last in stretches if first < last]:
            tables.append(_spline(group, long) if self.method == "smooth" else _isotonic(group, long))
        if lone := [first for first, last in stretches if first == last]:
            tables.append(_points(group, np.array(lone)))
        table = stack(tables)
        return take(table, np.argsort(table["score"]))


def _points(group: Group, scores: Array) -> Table:
    """The rate at each of these rising scores, from its own rows alone."""
    ranking, own = group.ranking, entries_at(group, scores)
    ends = np.unique(np.concatenate([own[own > 0], own + 1, [len(ranking)]]))
    means = Means(parts.by_rank(group, group.score, Sharing(ends, (ends == own[:, None] + 1).astype(float), scores)))
    low, high, _ = means.intervals()
    rates = {"outcome_mean": means.parts.tally.outcome_mean, "low": low, "high": high}
    return table_of({"score": scores, **rates, "stretch": 0, "mark": "point"})


def _reach(group: Group) -> tuple[float, float]:
    """The curve stops where the data thins out, since past there it would only be extrapolating."""
    ranking = group.ranking
    by_weight = ranking.positions(np.array([0.001, 0.999]))
    by_events = ranking.cumulative_wy.reaching(ranking.cumulative_wy.total * np.array([0.005, 0.995]))
    reached = ranking.key[np.concatenate([by_weight, by_events])]
    start, stop = reached.min(), reached.max()
    if group.model.calibrated and start > 0:
        start = past_the_tiny_scores(group, start)
    return (start, stop) if start < stop else (ranking.key.min(), ranking.key.max())


def _stretches(group: Group, start: float, stop: float) -> list[tuple[float, float]]:
    """The first and last score of each run that has no wide gap. A few strays on their own make none."""
    rising = group.rising
    widest = (stop - start) * max(_WIDEST_GAP, 6 / group.total["n"][0])
    # Any such gap holds one of these places, so the scores need not be gone through.
    after = np.unique(np.searchsorted(rising.key, np.linspace(start, stop, round(2 / _WIDEST_GAP) + 1)[1:]))
    after = after[rising.key[after] - rising.key[after - 1] > widest * (1 + 1e-9)]
    edges = [int(np.searchsorted(rising.key, start)), *after, int(np.searchsorted(rising.key, stop)) + 1]
    runs = list(itertools.pairwise(edges))
    if len(runs) > 1:
        runs = [run for run, units in zip(runs, _units(group, runs), strict=True) if units >= FEWEST_ROWS] or runs
    return [(rising.key[first], rising.key[end - 1]) for first, end in runs]


def _units(group: Group, runs: list[tuple[int, int]]) -> list[float]:
    """The rows in each run of the rising scores; or their clusters, where one may be a person."""
    rising, person = group.rising, group.study.private_cluster
    if not person:
        return [rising["n"][first:end].sum() for first, end in runs]
    rows = parts.entries(group, (group.score,), person.key)
    inside = ((rows.keys[0] >= rising.key[first]) & (rows.keys[0] <= rising.key[end - 1]) for first, end in runs)
    return [float(np.count_nonzero(rows.by_cluster(own))) for own in inside]


def _notes(group: Group, stretches: list[tuple[float, float]]) -> list[str]:
    notes = ["The curve is not drawn where there are no scores."] if len(stretches) > 1 else []
    rising = group.rising
    starts, stops = np.searchsorted(rising.key, np.transpose(stretches))
    rows = group.total["n"][0]
    left_out = rows - sum(rising["n"][start : stop + 1].sum() for start, stop in zip(starts, stops, strict=True))
    if left_out > max(_NOTABLE_SHARE * rows, 2):
        notes.append(f"The curve does not reach {plural(left_out, 'row')} whose scores lie far from most others.")
    return notes


def _along(stretches: list[tuple[float, float]], scores: Array) -> Table:
    """Each stretch's ends, and those of the scores that lie between them."""
    tables = []
    for number, (first, last) in enumerate(stretches, 1):
        inside = scores[(scores > first) & (scores < last)]
        tables.append(table_of({"score": np.unique([first, last, *inside]), "stretch": number, "mark": "curve"}))
    return stack(tables)


def _spline(group: Group, stretches: list[tuple[float, float]]) -> Table:
    even = np.linspace(stretches[0][0], stretches[-1][1], _GRID)
    grid = np.append(even, group.ranking.quantiles(np.arange(1, 40) / 40))
    table = _along(stretches, grid)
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
    table = _along(stretches, shown)
    return table | table_of({"outcome_mean": np.interp(table["score"], scores, rates), "low": np.nan, "high": np.nan})


def _course(group: Group, table: Table) -> str:
    """Its two ends, and its highest or lowest point where that is well beyond both."""
    rates = table["outcome_mean"]

    def point(row: int) -> str:
        # Two digits are as many as a curve is good for, unless they would round it up to certainty.
        rate = round(float(f"{rates[row]:.2g}"), 6) if rates[row] < 0.99 else rates[row]
        return f"{percent(rate)} at a score of {show(table['score'][row], group.model.format)}"

    text = f"from about {point(0)} to about {point(-1)}"
    ends, turn = rates[[0, -1]], _NOTABLE_TURN * np.ptp(rates)
    if rates.max() - ends.max() > turn:
        return f"{text}, and peaks on the way at {point(int(rates.argmax()))}"
    if ends.min() - rates.min() > turn:
        return f"{text}, and dips on the way to {point(int(rates.argmin()))}"
    return text
