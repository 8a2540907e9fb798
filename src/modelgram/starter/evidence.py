"""What the values of columns say about one another. Each test passes over rows that lack a value."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..grammar.common.tables import Array
from .sample import SampledColumn

CLEAR = 3.0
"""How many standard errors chance does not explain."""
_ROUNDED = 0.0051
"""How far a probability may be off, if it was saved with two decimals."""
_BANDS = 5


@dataclass(frozen=True)
class Fit:
    """How well a score and a possible outcome go together."""

    z: float = 0.0
    """How many standard errors their association is above none."""
    calibrated: bool = False
    """Whether the outcome is on average near the score, for low scores and for high."""


def add_up_to_one(columns: list[SampledColumn]) -> bool:
    tolerance = min(_ROUNDED * len(columns), 0.05)
    for rows in (slice(20), slice(None)):
        # The first rows alone rule out nearly every set of columns.
        totals = np.sum([column.values[rows] for column in columns], axis=0)
        if np.any(np.abs(totals - 1) > tolerance):
            return False
    return bool(np.isfinite(totals).any()) and any(column.probability for column in columns)


def same_numbers(one: Array, other: Array) -> bool:
    return bool(np.allclose(one, other, rtol=1e-4, atol=1e-4, equal_nan=True))


def same_classes(one: SampledColumn, other: SampledColumn) -> bool:
    """Whether two columns part the rows alike, under whatever labels."""
    if not one.labels or len(one.labels) != len(other.labels) or np.any(one.present != other.present):
        return False
    pairs = one.codes * len(other.labels) + other.codes
    return len(np.unique(pairs[one.present])) == len(one.labels)


def cut_order(column: SampledColumn, score: SampledColumn) -> list[str]:
    """The labels from the lowest scores to the highest, if thresholds part them exactly; otherwise none."""
    ranges = []
    for label in column.labels:
        scores = score.values[column.has(label) & score.present]
        if len(scores):
            ranges.append((scores.min(), scores.max(), label))
    ranges.sort()
    for (lowest, below, _), (above, highest, _) in pairwise(ranges):
        # Scores that were rounded after the cut was made can tie at the threshold.
        if not (below < above or lowest < below == above < highest):
            return []
    return [label for _, _, label in ranges] if len(ranges) > 1 else []


def likeliest_scores(column: SampledColumn, scores: list[SampledColumn]) -> dict[str, SampledColumn]:
    """For each label, the score that is the highest in all of its rows; or nothing, unless each has its own."""
    highest = np.max([score.values for score in scores], axis=0)
    found = {}
    for label in column.labels:
        rows = column.has(label) & np.isfinite(highest)
        winner = next((score for score in scores if np.all(score.values[rows] == highest[rows])), None)
        if winner is None:
            return {}
        found[label] = winner
    return found if len(set(found.values())) == len(found) > 1 else {}


def follows_from(column: SampledColumn, scores: list[SampledColumn]) -> bool:
    """Whether a column is exactly the likeliest class of the scores, a cut of one of them, or a copy of one."""
    if not column.labels:
        return column.numeric and any(same_numbers(column.values, score.values) for score in scores)
    if len(scores) > 1 and likeliest_scores(column, scores):
        return True
    return any(cut_order(column, score) for score in scores[:2])


def could_be_confidence(score: SampledColumn, predicted: SampledColumn) -> bool:
    """Whether the score could be the chance of whichever of two classes was predicted.

    At a threshold t, one class is predicted with a chance of t or more, and the other with 1 - t or more.
    """
    if not score.probability or len(predicted.labels) not in (1, 2):
        return False
    lowest = [score.values[predicted.has(label) & score.present].min(initial=1) for label in predicted.labels]
    return bool(np.mean(lowest) >= 0.5 - _ROUNDED)


def fit_of_class(outcome: SampledColumn, label: str, score: SampledColumn) -> Fit:
    rows = outcome.present & score.present
    events, scores = outcome.has(label)[rows], score.values[rows]
    if events.all() or not events.any():
        return Fit()
    # The correlation of the events with the scores' ranks is Mann and Whitney's test of the AUC.
    z = _correlation(events, _ranks(scores)) * np.sqrt(len(scores) - 1)
    if not score.within_0_and_1:
        return Fit(z)
    variances = np.maximum(scores * (1 - scores), 0)
    near = _is_calibrated(events, scores, variances, slack=0.3 * min(scores.mean(), 1 - scores.mean()))
    return Fit(z, near and not _is_too_predictable(events, scores, variances))


def _is_too_predictable(events: Array, scores: Array, variances: Array) -> bool:
    """Whether the events follow the score more steeply than it says they will, as a model's main input does."""
    centred = scores - scores.mean()
    excess = np.sum((events - scores) * centred)
    return bool(excess > CLEAR * np.sqrt(np.sum(variances * centred**2)) + 0.1 * np.sum(centred**2))


def fit_of_amount(outcome: SampledColumn, score: SampledColumn) -> Fit:
    rows = outcome.present & score.present
    amounts, scores = outcome.values[rows], score.values[rows]
    if len(amounts) < 3:
        return Fit()
    z = _correlation(amounts, scores) * np.sqrt(len(scores) - 1)
    variances = np.full(len(scores), np.var(amounts - scores))
    near = _is_calibrated(amounts, scores, variances, slack=0.2 * scores.std())
    return Fit(z, near and r_squared(outcome, score) > 0)


def r_squared(outcome: SampledColumn, score: SampledColumn) -> float:
    rows = outcome.present & score.present
    amounts, scores = outcome.values[rows], score.values[rows]
    if len(amounts) < 3 or not np.ptp(amounts):
        return -np.inf
    return float(1 - np.mean((amounts - scores) ** 2) / amounts.var())


def _ranks(values: Array) -> Array:
    _, positions, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[positions])


def _correlation(one: Array, other: Array) -> float:
    if not one.std() or not other.std():
        return 0.0
    return float(np.corrcoef(one, other)[0, 1])


def _is_calibrated(outcomes: Array, scores: Array, variances: Array, slack: float) -> bool:
    """Whether the outcome's mean is within chance and `slack` of the score's in each band, and half that overall."""
    edges = np.quantile(scores, np.linspace(0, 1, _BANDS + 1)[1:-1])
    bands = np.searchsorted(edges, scores)
    tests = [(bands == band, slack) for band in np.unique(bands)] + [(bands >= 0, slack / 2)]
    for rows, allowed in tests:
        error = np.sqrt(variances[rows].sum()) / rows.sum()
        if abs(outcomes[rows].mean() - scores[rows].mean()) > CLEAR * error + allowed:
            return False
    return True
