"""The event rate as a function of the score."""

from typing import Literal

import numpy as np
from pydantic import Field

from ..common.tables import Array, table_of, take
from ..spec.options import Options
from ..study.group import Group
from ..study.tally import Tally
from ..study.variance import z_value
from . import ranks, thinning
from .base import SCORE, Col, Stat, StatResult, Undefined
from .means import MEANS

_BINS = 400
_RIDGE = 1e-6


def expit(x: Array) -> Array:
    return np.asarray((1 + np.tanh(x / 2)) / 2)


def logit(p: Array) -> Array:
    p = np.clip(p, 1e-12, 1 - 1e-12)
    return np.asarray(np.log(p / (1 - p)))


def logistic(design: Array, w: Array, wy: Array, offset: Array | float = 0, ridge: float = 0) -> Array | None:
    """Coefficients by Newton's method with step halving, or None where the likelihood has no maximum."""
    total = w.sum(dtype=float)
    beta = np.zeros(design.shape[1])
    penalty = ridge * np.diag([0, *np.ones(len(beta) - 1)])

    def loss(b: Array) -> float:
        eta = design @ b + offset
        return float((w @ np.logaddexp(0, eta) - wy @ eta) / total + b @ penalty @ b / 2)

    current = loss(beta)
    for _ in range(100):
        p = expit(design @ beta + offset)
        curvature = (design.T * (w * p * (1 - p))) @ design / total + penalty
        step = np.linalg.lstsq(curvature, design.T @ (wy - w * p) / total - penalty @ beta, rcond=1e-13)[0]
        if np.abs(step).max() < 1e-7:
            return np.asarray(beta + step)
        while (trial := loss(beta + step)) > current + 1e-15 and np.abs(step).max() > 1e-9:
            step /= 2
        beta, current = beta + step, trial
    return None


def _natural_spline(x: Array, knots: Array) -> Array:
    """Cubic between the knots and straight outside them."""
    bends = [(np.maximum(x - k, 0) ** 3 - np.maximum(x - knots[-1], 0) ** 3) / (knots[-1] - k) for k in knots[:-1]]
    return np.column_stack([np.ones_like(x), x, *(bend - bends[-1] for bend in bends[:-1])])


class SmoothOptions(Options):
    method: Literal["smooth", "isotonic"] = Field(
        default="smooth", description="A logistic spline, or the best rising steps."
    )


class SmoothStat(Stat, SmoothOptions):
    """The event rate along the score: a logistic spline with four knots and its band, or an isotonic fit."""

    name = "smooth"
    needs = ("binary",)
    columns = {"score": SCORE, "outcome_mean": MEANS["outcome_mean"], "low": MEANS["low"], "high": MEANS["high"]}
    values = {
        "low_rate": Col("The curve at the 5th percentile of the ranking", "percent"),
        "high_rate": Col("The curve at the 95th", "percent"),
    }

    def compute(self, group: Group) -> StatResult:
        ranks.require_ranking(group)
        ranking = group.ranking
        if len(ranking) < 2:
            raise Undefined("Every row has the same score, so there is no curve of the event rate.")
        table = self._isotonic(group) if self.method == "isotonic" else self._spline(group)
        table = take(table, np.argsort(table["score"], kind="stable"))
        high, low = np.interp(ranking.quantiles(np.array([0.05, 0.95])), table["score"], table["outcome_mean"])
        return StatResult(table, {"low_rate": low, "high_rate": high})

    @staticmethod
    def _isotonic(group: Group) -> dict[str, Array]:
        from scipy.optimize import isotonic_regression

        ends = ranks.corners(group).ends
        runs = group.ranking.merge(ends)
        fit = isotonic_regression(runs.outcome_mean, weights=runs["w"], increasing=False)
        firsts, lasts = np.append(0, ends)[fit.blocks[:-1]], ends[fit.blocks[1:] - 1] - 1
        scores = group.ranking.key[np.column_stack([firsts, lasts]).ravel()]
        table = table_of(
            {"score": scores, "outcome_mean": np.repeat(fit.x[fit.blocks[:-1]], 2), "low": np.nan, "high": np.nan}
        )
        return take(table, thinning.simplify(scores, table["outcome_mean"]))

    @staticmethod
    def _spline(group: Group) -> dict[str, Array]:
        ranking = group.ranking
        # Bins and knots follow shares of the weight and never a count of rows, so weights act as repeated rows do.
        shares = np.linspace(0, 1, _BINS)
        by_events = ranking.cumulative_wy.reaching(shares * ranking.cumulative_wy.total * (1 - 1e-12))
        bins: Tally = ranking.merge(
            np.unique(np.concatenate([ranking.positions(shares), by_events, [0, len(ranking) - 1]])) + 1
        )
        # The curve stops where the data thins out, since past there it would only be extrapolating.
        tails = [
            ranking.positions(np.array([0.001, 0.999])),
            ranking.cumulative_wy.reaching(ranking.cumulative_wy.total * np.array([0.005, 0.995])),
        ]
        reached = ranking.key[np.concatenate(tails)]
        grid = np.unique(np.append(np.linspace(reached.min(), reached.max(), 120), ranking.quantiles(shares[10:-1:10])))
        x, at = bins.score_mean, grid
        if group.model.calibrated:
            # Scores of exactly 0 or 1, as forests give, go half a step beyond their neighbours.
            inner = x[(x > 1e-12) & (x < 1 - 1e-12)]
            floor, ceiling = (inner.min() / 2, (1 + inner.max()) / 2) if len(inner) else (0.25, 0.75)
            x, at = logit(np.clip(x, floor, ceiling)), logit(np.clip(grid, floor, ceiling))
        mixed = np.cumsum(bins["w"] / bins["w"].sum() + bins["wy"] / bins["wy"].sum()) / 2
        knots = np.unique(x[np.searchsorted(mixed, np.array([0.05, 0.35, 0.65, 0.95]) - 1e-9)])
        middle, width = knots.mean(), np.ptp(knots) or np.ptp(x) or 1
        design, drawn = (_natural_spline((v - middle) / width, (knots - middle) / width) for v in (x, at))
        base = bins["wy"].sum() / bins["w"].sum()
        ridge = _RIDGE * base * (1 - base) * 4
        beta = logistic(design, bins["w"], bins["wy"], ridge=ridge)
        if beta is None:
            raise Undefined("The smooth curve of the event rate could not be fitted.")
        p, total = expit(design @ beta), bins["w"].sum()
        penalty = ridge * total * np.diag([0, *np.ones(len(beta) - 1)])
        bread = np.linalg.pinv((design.T * (bins["w"] * p * (1 - p))) @ design + penalty)
        seen = bins["wwd"] * (1 - p) ** 2 + (bins["ww"] - bins["wwd"]) * p**2
        spread = bins["ww"] * p * (1 - p) if group.equal_weights else seen
        meat = (design.T * spread) @ design + penalty * bins["ww"].sum() / total
        eta = drawn @ beta
        half = z_value(group.level) * np.sqrt(
            np.maximum(np.einsum("ij,jk,ik->i", drawn, bread @ meat @ bread, drawn), 0)
        )
        return {"score": grid, "outcome_mean": expit(eta), "low": expit(eta - half), "high": expit(eta + half)}
