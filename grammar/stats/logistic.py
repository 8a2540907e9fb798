"""Logistic regression on a tally's entries, plain or as a penalised spline whose smoothness REML chooses."""

from dataclasses import dataclass

import numpy as np

from ..common.tables import Array

_RIDGE = 1e-3
"""The weakest of priors on each of the spline's values, which keeps it finite where the classes do not overlap."""
_LOG_SMOOTHNESS = np.arange(14.0, -13, -1.5)
"""The values that are tried, relative to the data's own information, from a straight line downwards."""


def expit(x: Array) -> Array:
    return np.asarray((1 + np.tanh(x / 2)) / 2)


def logit(p: Array) -> Array:
    p = np.clip(p, 1e-12, 1 - 1e-12)
    return np.asarray(np.log(p / (1 - p)))


@dataclass(frozen=True)
class Regression:
    coefficients: Array
    loss: float
    """Minus the log-likelihood, with the penalty."""
    curvature: Array
    """The loss's second derivatives."""


def logistic(
    design: Array,
    w: Array,
    wy: Array,
    offset: Array | float = 0,
    penalty: Array | None = None,
    start: Array | None = None,
) -> Regression | None:
    """By Newton's method with step halving. None where the likelihood has no maximum."""
    beta = np.zeros(design.shape[1]) if start is None else start
    prior = np.zeros((len(beta), len(beta))) if penalty is None else penalty

    def loss(b: Array) -> float:
        eta = design @ b + offset
        return float(w @ np.logaddexp(0, eta) - wy @ eta + b @ prior @ b / 2)

    current = loss(beta)
    for _ in range(100):
        p = expit(design @ beta + offset)
        curvature = (design.T * (w * p * (1 - p))) @ design + prior
        try:
            step = np.linalg.solve(curvature, design.T @ (wy - w * p) - prior @ beta)
        except np.linalg.LinAlgError:
            return None
        if np.abs(step).max() < 1e-7:
            return Regression(beta + step, current, curvature)
        while not (trial := loss(beta + step)) <= current + 1e-14 * abs(current) and np.abs(step).max() > 1e-9:
            if not np.isfinite(step).all():
                return None
            step /= 2
        beta, current = beta + step, trial
    return None


class Spline:
    """A natural cubic spline: cubic between its knots, and straight outside them.

    Its first two coefficients make a straight line. The others bend it, and the sum of their squares is the integral of
    its second derivative squared.
    """

    def __init__(self, knots: Array) -> None:
        self._start, self._width = knots[0], knots[-1] - knots[0]
        self._knots = (knots - self._start) / self._width
        steps, inner = np.diff(self._knots), np.arange(len(knots) - 2)
        differences = np.zeros((len(inner), len(knots)))
        differences[inner, inner], differences[inner, inner + 2] = 1 / steps[:-1], 1 / steps[1:]
        differences[inner, inner + 1] = -1 / steps[:-1] - 1 / steps[1:]
        overlaps = np.diag((steps[:-1] + steps[1:]) / 3) + np.diag(steps[1:-1] / 6, 1) + np.diag(steps[1:-1] / 6, -1)
        root = np.linalg.cholesky(overlaps)
        self._values = np.column_stack([np.ones(len(knots)), self._knots - 0.5, np.linalg.pinv(differences) @ root])
        self._bends = np.zeros_like(self._values)
        self._bends[1:-1, 2:] = np.linalg.inv(root.T)

    @property
    def at_knots(self) -> Array:
        return self._values

    def design(self, x: Array) -> Array:
        x = (x - self._start) / self._width
        inside = np.clip(x, 0, 1)
        left = np.clip(np.searchsorted(self._knots, inside, side="right") - 1, 0, len(self._knots) - 2)
        step = (self._knots[left + 1] - self._knots[left])[:, None]
        after = (inside - self._knots[left])[:, None] / step
        before = 1 - after
        values, bends = (self._values[left], self._values[left + 1]), (self._bends[left], self._bends[left + 1])
        curve = before * values[0] + after * values[1]
        curve += ((before**3 - before) * bends[0] + (after**3 - after) * bends[1]) * step**2 / 6
        slope = (values[1] - values[0]) / step + (
            (1 - 3 * before**2) * bends[0] + (3 * after**2 - 1) * bends[1]
        ) * step / 6
        return np.asarray(curve + slope * (x - inside)[:, None])


def penalised(spline: Spline, design: Array, w: Array, wy: Array) -> tuple[Regression, Array] | None:
    """The fit at the smoothness with the highest marginal likelihood, by Laplace's method; and its penalty."""
    bends = design.shape[1] - 2
    rate = wy.sum() / w.sum()
    scale = rate * (1 - rate) * float(w @ np.square(design[:, 2:]).mean(axis=1))
    centred = spline.at_knots - spline.at_knots.mean(axis=0)
    ridge = _RIDGE * centred.T @ centred / len(centred)

    def fitted(log_smoothness: float, start: Array) -> tuple[float, Regression, Array] | None:
        penalty = ridge + np.diag([0, 0, *np.full(bends, scale * np.exp(log_smoothness))])
        if fit := logistic(design, w, wy, penalty=penalty, start=start):
            evidence = np.linalg.slogdet(fit.curvature)[1] - np.linalg.slogdet(penalty[1:, 1:])[1]
            return fit.loss + evidence / 2, fit, penalty
        return None

    tried: list[tuple[float, Regression, Array]] = []
    start = np.append(logit(np.array([rate])), np.zeros(bends + 1))
    for log_smoothness in _LOG_SMOOTHNESS:
        if not (found := fitted(log_smoothness, start)):
            break
        tried.append(found)
        start = found[1].coefficients
    if not tried:
        return None
    criteria = np.array([criterion for criterion, _, _ in tried])
    best = int(np.argmax(criteria <= criteria.min() + 1e-6))
    if 0 < best < len(tried) - 1:
        # The lowest point of a parabola through the best and its neighbours.
        before, here, after = criteria[best - 1 : best + 2]
        shift = np.clip((before - after) / max(2 * (before - 2 * here + after), 1e-9), -1, 1)
        refined = fitted(
            _LOG_SMOOTHNESS[best] + shift * (_LOG_SMOOTHNESS[1] - _LOG_SMOOTHNESS[0]), tried[best][1].coefficients
        )
        tried[best] = refined or tried[best]
    return tried[best][1:]
