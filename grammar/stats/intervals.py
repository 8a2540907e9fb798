"""Intervals for the mean outcome of each entry of a tally."""

from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common.tables import Array, Table, ratio
from ..common.words import plural
from ..study.tally import Tally

if TYPE_CHECKING:
    from ..study.group import View

_FEW_NONZERO = 30


def special() -> Any:
    """SciPy's special functions, which take as long to import as a small report takes to compute."""
    import scipy.special

    return scipy.special


def z_value(level: float) -> float:
    return NormalDist().inv_cdf((1 + level) / 2)


def variance(tally: Tally) -> Array:
    """sum(w^2 (y - mean)^2) / sum(w)^2."""
    gap = tally.outcome_mean - tally.centre
    squares = tally["wwdd"] - 2 * gap * tally["wwd"] + gap**2 * tally["ww"]
    return ratio(np.maximum(squares, 0), np.square(tally["w"], dtype=float))


def kish(tally: Tally) -> Array:
    return ratio(np.square(tally["w"], dtype=float), tally["ww"])


def effective_size(tally: Tally) -> Array:
    """The number of unweighted rows that would pin a rate down as well, and never more than Kish's."""
    rate = np.clip(tally.outcome_mean, 0, 1)
    mixed = (rate > 1e-12) & (rate < 1 - 1e-12)
    return np.asarray(np.fmin(kish(tally), np.where(mixed, ratio(rate * (1 - rate), variance(tally)), np.nan)))


def wilson(rate: Array, size: Array, level: float) -> tuple[Array, Array]:
    """With up to three events Wilson's near bound covers too seldom, so the exact Poisson one stands in."""
    z = z_value(level)

    def lower(p: Array) -> Array:
        bound = (p + z * z / (2 * size) - z * np.sqrt(p * (1 - p) / size + z * z / (4 * size**2))) / (1 + z * z / size)
        events = p * size
        few = (events > 1e-9) & (events <= 3 + 1e-9)
        if few.any():
            bound[few] = special().gammaincinv(events[few], (1 - level) / 2) / size[few]
        return np.where(events > 1e-9, np.clip(bound, 0, p), 0)

    rate = np.clip(rate, 0, 1)
    return lower(rate), 1 - lower(1 - rate)


def dispersion(tally: Tally) -> Array:
    """The variance of the total over the total itself, which is 1 for Poisson counts."""
    size = kish(tally)
    return ratio(
        variance(tally) * np.square(tally["w"], dtype=float) * ratio(size, np.maximum(size - 1, 0)), tally["wy"]
    )


def _poisson(tally: Tally, whole: Tally, level: float) -> tuple[Array, Array]:
    # A few events say little of their own spread, so the whole's then sets a floor.
    floor = np.where(tally["nonzero"] < _FEW_NONZERO, np.fmax(1, dispersion(whole)), 1)
    clump = np.fmax(floor, dispersion(tally))
    events, tail = tally["wy"] / clump, (1 - level) / 2
    low = np.where(events > 0, special().gammaincinv(np.maximum(events, 1e-300), tail), 0)
    return low * clump / tally["w"], special().gammaincinv(events + 1, 1 - tail) * clump / tally["w"]


def interval(view: "View", tally: Tally, narrowing: float = 1) -> tuple[Array, Array, list[str]]:
    """Low ends, high ends and notes. `narrowing` scales the variance, where a model explains part of it."""
    setting, mean = view.setting, tally.outcome_mean
    if view.method == "normal":
        size = kish(tally)
        correction = 1 if setting.binary else ratio(size, size - 1)
        half = z_value(view.level) * np.sqrt(variance(tally) * narrowing * correction)
        return mean - half, mean + half, []
    if setting.binary:
        return *wilson(mean, effective_size(tally) / narrowing, view.level), []
    whole = view.once(overall)
    if setting.counts:
        return *_poisson(tally, whole, view.level), []
    size = kish(tally)
    freedom = np.where(size > 1 + 1e-9, size - 1, np.nan)
    half = special().stdtrit(freedom, (1 + view.level) / 2) * np.sqrt(variance(tally) * narrowing * size / freedom)
    sparse = (tally["nonzero"] < _FEW_NONZERO) & (whole["nonzero"] < whole["n"] / 2)
    half[sparse | ~(half < 1e150)] = np.nan
    notes = []
    if sparse.any():
        groups = plural(int(sparse.sum()), "group")
        notes.append(f"The outcome is mostly zero, so there is no interval for {groups} with under 30 non-zero rows.")
    if (lone := np.isnan(half) & ~sparse).any():
        notes.append(f"There is no interval for {plural(int(lone.sum()), 'group')} of a single row.")
    low = np.maximum(mean - half, 0) if setting.never_negative else mean - half
    return low, mean + half, notes


def overall(view: "View") -> Tally:
    return view.ranking.total()


def means(view: "View", tally: Tally) -> tuple[Table, list[str]]:
    """The columns that every table of groups shares, and their notes."""
    low, high, notes = interval(view, tally)
    table = {
        "n": tally["n"],
        "score_mean": tally.score_mean,
        "outcome_mean": tally.outcome_mean,
        "low": low,
        "high": high,
    }
    return table | ({"weight": tally["w"]} if view.setting.weighted else {}), notes


def agreement(table: Table, noun: str) -> str:
    """In how many groups the prediction lies inside the outcome's interval, as the end of a sentence."""
    judged = int(np.count_nonzero(~np.isnan(table["low"])))
    inside = np.count_nonzero((table["low"] <= table["score_mean"]) & (table["score_mean"] <= table["high"]))
    if not judged:
        return "there are too few rows to give a margin of error"
    return f"the prediction is within the margin of error in {inside} of {plural(judged, noun)}"
