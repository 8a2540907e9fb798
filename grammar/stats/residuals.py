"""Rows as points, and the errors of a prediction along its range."""

import numpy as np
from pydantic import Field

from .. import limits
from ..common.tables import Array, Table, pick, stack, table_of
from ..common.words import number
from ..engines.requests import Key
from ..spec.options import Options
from ..study.cuts import by_value
from ..study.group import Group, per_group
from ..study.tally import Tally, collapse
from .base import OWN_SAMPLES, ROWS, SCORE, Col, Stat, StatResult, noting_differences
from .groups import GroupsStat
from .means import AGREEMENT, MEANS

_PERCENTILES = (10, 25, 50, 75, 90)
_FAR = 0.01
"""The share of errors at each end that a view may leave out."""
_PREDICTED, _RESIDUAL = Col("Predicted {measure}", "score"), Col("Actual minus predicted", "outcome")
_MEAN = Col("Actual minus predicted, on average", "outcome")


@per_group
def _outcomes(group: Group) -> tuple[Array, Array, Table]:
    """Each pair of score and outcome, with its rows and weight."""
    ((score, outcome, sums),) = group.pairs([(group.score, Key(group.outcome.rate(group.target)))], ["n", "w"])
    return score, outcome, sums


def _shuffled(score: Array, residual: Array, seed: int) -> Array:
    """An order by a hash of the content. Equal rows lie side by side, so even steps give each its fair share."""
    hashes = (score + 0.0).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + (residual + 0.0).view(np.uint64)
    hashes = (hashes ^ (hashes >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9 + 2 * seed)
    order = np.argsort(hashes)
    # Whole numbers often share a hash, and would then keep the order in which the engine happened to give them.
    same_as_next = np.diff(hashes[order]) == 0
    tied = np.append(same_as_next, False) | np.append(False, same_as_next)
    rows = order[tied]
    order[tied] = rows[np.lexsort((score[rows], hashes[rows]))]
    return order


class BandOptions(Options):
    groups: int = Field(default=20, ge=1, le=limits.GROUPS, description="How many groups by score; ties stay together.")


class PointOptions(Options):
    sample_size: int = Field(default=3000, ge=1, le=limits.SAMPLE_SIZE, description="How many rows to draw as points.")


class ResidualBandsStat(Stat, BandOptions):
    """Percentiles of outcome minus score, in groups by score."""

    name = "residual_bands"
    needs = ("continuous", "calibrated")
    columns = (
        {"score_mean": _PREDICTED, "n": ROWS}
        | {f"q{p}": Col(f"Actual minus predicted, {p}th percentile", "outcome") for p in _PERCENTILES}
        | {"mean": _MEAN}
    )
    values = {
        "widest_score": Col("The mean score of the group whose middle 80% of errors is widest, if one is", "score"),
        "widest_low": Col("That group's 10th percentile", "outcome"),
        "widest_high": Col("Its 90th", "outcome"),
    }

    def compute(self, group: Group) -> StatResult:
        score, outcome, sums = _outcomes(group)
        residual = outcome - score
        rising = group.rising
        groups = rising.merge(by_value(rising, np.arange(1, self.groups) / self.groups))
        band = np.searchsorted(groups.key[:-1], score).astype(np.int16)
        members = np.split(np.argsort(band, kind="stable"), np.cumsum(np.bincount(band, minlength=len(groups)))[:-1])
        rows = []
        gaps = groups.outcome_mean - groups.score_mean
        for mean, gap, count, own in zip(groups.score_mean, gaps, groups["n"], members, strict=True):
            if len(own):
                weights = pick(sums["w"], own)
                found = Tally(*collapse(residual[own], {"w": weights})).quantiles(np.array(_PERCENTILES) / 100)
                rows.append(table_of(dict(zip(self.columns, [mean, count, *found, gap], strict=True))))
        table = stack(rows)
        return StatResult(table, _widest(table))


def _widest(bands: Table) -> dict[str, float]:
    widths = bands["q90"] - bands["q10"]
    widest = np.flatnonzero(np.isclose(widths, widths.max(), rtol=1e-9, atol=0))
    if len(widest) > 1 or len(widths) == 1:
        return {}
    names = {"widest_score": "score_mean", "widest_low": "q10", "widest_high": "q90"}
    return {name: bands[column][widest[0]] for name, column in names.items()}


def _sampled(group: Group, size: int) -> tuple[Array, Array, str]:
    """The score and outcome of up to so many rows, and in words how they were drawn, if they are not all."""
    score, outcome, sums = _outcomes(group)
    order = _shuffled(score, outcome - score, group.study.spec.seed)
    rows, how = sums["n"].sum(), ""
    if rows <= size:
        picked = np.repeat(order, sums["n"][order].astype(int))
    else:
        so_far = np.cumsum(sums["w"][order], dtype=float)
        picked = order[np.searchsorted(so_far, (np.arange(size) + 0.5) * so_far[-1] / size)]
        how = f"The points are a sample of 1 in {number(rows / size)} rows"
        if group.outcome.weighted:
            how += ", drawn by weight"
    return score[picked], outcome[picked], how


class PointsStat(Stat, PointOptions):
    """A seeded sample of rows, as score and outcome."""

    name = "points"
    columns = {"score": SCORE, "outcome": Col("Actual {measure}", "outcome")}

    def compute(self, group: Group) -> StatResult:
        score, outcome, how = _sampled(group, self.sample_size)
        return StatResult({"score": score, "outcome": outcome}, notes=[f"{how}."] if how else [])

    def across(self, whole: Group, results: list[tuple[str, StatResult]]) -> list[StatResult]:
        return noting_differences(results, lambda own: tuple(own.notes), OWN_SAMPLES)


class ResidualPointsStat(Stat, PointOptions):
    """A seeded sample of rows, as score and outcome minus score."""

    name = "residual_points"
    needs = ("continuous", "calibrated")
    columns = {"score": _PREDICTED, "residual": _RESIDUAL}
    values = {
        "view_from": Col("The lowest error, or if a few would flatten the rest, the lowest but for those", "outcome"),
        "view_to": Col("The highest, likewise", "outcome"),
    }

    def compute(self, group: Group) -> StatResult:
        score, outcome, how = _sampled(group, self.sample_size)
        notes = [f"{how}; the bands use every row."] if how else []
        return StatResult({"score": score, "residual": outcome - score}, _view(outcome - score), notes)

    def across(self, whole: Group, results: list[tuple[str, StatResult]]) -> list[StatResult]:
        return noting_differences(results, lambda own: tuple(own.notes), OWN_SAMPLES)


def _view(residuals: Array) -> dict[str, object]:
    low, high = np.quantile(residuals, [_FAR, 1 - _FAR])
    if len(residuals) * _FAR >= 1 and 0 < 2 * (high - low) < np.ptp(residuals):
        return {"view_from": low, "view_to": high}
    return {"view_from": residuals.min(), "view_to": residuals.max()}


class ResidualMeansStat(Stat, BandOptions):
    """The mean of outcome minus score with its interval, in equal groups by score; group 1 is the highest."""

    name = "residual_means"
    needs = ("continuous", "calibrated")
    columns = {
        "group": GroupsStat.columns["group"],
        "n": ROWS,
        "score_mean": _PREDICTED,
        "residual": _MEAN,
        "low": MEANS["low"],
        "high": MEANS["high"],
    }
    values = {"groups": GroupsStat.values["groups"]} | AGREEMENT

    def compute(self, group: Group) -> StatResult:
        means = GroupsStat(groups=self.groups).compute(group)
        table = {name: means.table[name] for name in ("group", "n", "score_mean")}
        for name, column in {"residual": "outcome_mean", "low": "low", "high": "high"}.items():
            table[name] = means.table[column] - table["score_mean"]
        return StatResult(table, {name: means.values[name] for name in self.values}, means.notes)
