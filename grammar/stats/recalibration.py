"""Calibration in a few numbers: its slope and intercept, and how far its curve lies from the diagonal."""

import numpy as np

from ..common.tables import Array, table_of
from ..common.words import number, plural
from ..results import Estimate
from ..study.group import Group
from ..study.parts import Entries
from ..study.tally import Tally
from ..study.variance import of_estimate
from . import ranks
from .base import Col, Stat, StatResult, Undefined
from .event_curve import event_curve
from .logistic import Regression, expit, logistic, logit
from .smooth import FEWEST_FOR_A_CURVE

_DISTANCES = {
    "ici": Col("Mean distance from the diagonal (ICI)", "percent"),
    "e50": Col("Median distance (E50)", "percent"),
    "e90": Col("90th percentile (E90)", "percent"),
}
_MOST_DISTANCES = 20_000
"""Past so many distinct scores, narrow runs of them share a distance."""


class RecalibrationStat(Stat):
    """The slope, and the intercept at a slope of 1, of a logistic regression on the log-odds; and ICI, E50 and E90."""

    name = "recalibration"
    one_row = True
    needs = ("binary", "calibrated")
    columns = {
        "slope": Col("Calibration slope"),
        "slope_low": Col("Slope, from"),
        "slope_high": Col("Slope, to"),
        "intercept": Col("Calibration intercept"),
        "intercept_low": Col("Intercept, from"),
        "intercept_high": Col("Intercept, to"),
    } | _DISTANCES
    values = {f"calibration_{name}": col for name, col in columns.items() if name not in _DISTANCES} | _DISTANCES
    values |= {
        "ici_points": Col("ICI in percentage points, to two digits"),
        "slope_words": Col("The slope with its interval, in words", "text"),
        "intercept_words": Col("The intercept with its interval, in words", "text"),
    }
    metrics = ("calibration_slope", "calibration_intercept", *_DISTANCES)

    def compute(self, group: Group) -> StatResult:
        ranks.require_ranking(group)
        slope, intercept, notes = _regressions(group)
        found = {"slope": slope, "intercept": intercept}
        numbers = {
            f"{name}{ending}": getattr(metric, end)
            for name, metric in found.items()
            for ending, end in (("", "value"), ("_low", "low"), ("_high", "high"))
        }
        values = {f"calibration_{name}": value for name, value in numbers.items()}
        values |= {f"{name}_words": _in_words(metric) for name, metric in found.items()}
        try:
            distances: dict[str, float | None] = dict(_distances(group))
        except Undefined as reason:
            distances = dict.fromkeys(_DISTANCES)
            notes.append(str(reason))
        if (ici := distances["ici"]) is not None:
            values["ici_points"] = float(f"{round(100 * ici, 9):.2g}")
        table = table_of({name: np.array(value, float) for name, value in (numbers | distances).items()})
        return StatResult(table, values | distances, notes)


def _in_words(metric: Estimate) -> str | None:
    """To two decimals, or to as many as the interval takes."""
    if metric.value is None or metric.low is None or metric.high is None:
        return None if metric.value is None else number(metric.value)
    decimals = int(np.clip(1 - np.floor(np.log10(max(metric.high - metric.low, 1e-9))), 2, 6))
    value, low, high = (f"{round(own, decimals) + 0:.{decimals}f}" for own in (metric.value, metric.low, metric.high))
    return f"{value} ({low} to {high})"


def _regressions(group: Group) -> tuple[Estimate, Estimate, list[str]]:
    ranking, notes = group.ranking, []
    slope, intercept = Estimate("calibration_slope", None), Estimate("calibration_intercept", None)
    inner = (ranking.key > 0) & (ranking.key < 1)
    if not inner.any():
        return slope, intercept, ["Every score is exactly 0 or 1, so calibration slope and intercept are undefined."]
    if not inner.all():
        certain = plural(ranking["n"][~inner].sum(), "row that scores", "rows that score")
        notes.append(f"Slope and intercept leave out the {certain} exactly 0 or 1.")
        ranking = ranking.take(inner)
    odds, w, wy = logit(ranking.key), ranking["w"].astype(float), ranking["wy"].astype(float)
    events, others = odds[ranking["nonzero"] > 0], odds[ranking["nonzero"] < ranking["n"]]
    if not len(events) or not len(others):
        notes.append("Only one class has scores between 0 and 1, so calibration slope and intercept are undefined.")
        return slope, intercept, notes
    design = _design(odds, 2)
    if level := logistic(design[:, :1], w, wy, odds):
        intercept = _last_coefficient(intercept.name, group, ranking, level, 0)
    overlap = events.min() < others.max() and others.min() < events.max()
    if overlap and (both := logistic(design, w, wy, odds)):
        slope = _last_coefficient(slope.name, group, ranking, both, 1)
    elif len(odds) == 1:
        notes.append("With only one score between 0 and 1, the calibration slope is undefined.")
    else:
        notes.append("The classes' scores do not overlap, so the calibration slope is undefined.")
    return slope, intercept, notes


def _design(odds: Array, terms: int) -> Array:
    return np.column_stack([np.ones(len(odds)), odds][:terms])


def _last_coefficient(name: str, group: Group, ranking: Tally, fit: Regression, ideal: float) -> Estimate:
    """With the sandwich's interval; for equal weights, at least the likelihood's, which `glm` gives."""
    terms = len(fit.coefficients)
    response = np.linalg.inv(fit.curvature)[-1]

    def fitted(scores: Array) -> tuple[Array, Array]:
        """Each score's chance, and the influence there of a gap of one."""
        odds = logit(scores)
        design = _design(odds, terms)
        return expit(design @ fit.coefficients + odds), design @ response * ((scores > 0) & (scores < 1))

    def influence(rows: Entries) -> list[Array]:
        p, effect = fitted(rows.keys[0])
        return [rows.by_cluster((rows.sums["wy"] - rows.sums["w"] * p) * effect)]

    variance = 0.0
    for part in ranking.chunks():
        p, effect = fitted(part.key)
        variance += float(effect**2 @ (part["wwd"] * (1 - 2 * p) + part["ww"] * p**2))
    if group.equal_weights and group.assessment.method != "normal":
        variance = max(variance, response[-1] * group.total["w"][0] / group.total["n"][0])
    value = ideal + float(fit.coefficients[-1])
    margin = float(of_estimate(group, variance, (group.score,), influence).margin(group.level)[0])
    return Estimate(name, value, value - margin, value + margin) if np.isfinite(margin) else Estimate(name, value)


def _distances(group: Group) -> dict[str, float]:
    """Over all the rows, how far the smooth curve, or each of a few scores' own rate, lies from the score."""
    ranking = group.ranking
    if len(ranking) > _MOST_DISTANCES:
        ranking = ranking.merge(np.unique(np.linspace(0, len(ranking), _MOST_DISTANCES + 1)[1:].round().astype(int)))
    scores = ranking.score_mean
    rates = ranking.outcome_mean if len(ranking) < FEWEST_FOR_A_CURVE else event_curve(group).at(scores)
    distances = np.abs(rates - scores)
    order = np.argsort(distances)
    median, ninetieth = Tally(distances[order], {"w": ranking["w"][order]}).quantiles(np.array([0.5, 0.9]))
    return {"ici": float(np.average(distances, weights=ranking["w"])), "e50": float(median), "e90": float(ninetieth)}
