"""Breaks among dates, and the labels of all breaks."""

import datetime
import math
import re
from collections.abc import Sequence

import numpy as np

from ...grammar.common import words
from ...grammar.common.tables import Array

_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"))
_MONDAY = 4
"""The first of 1970, in days."""


def dates(low: float, high: float, most: int) -> Array:
    """Days, Mondays, or the starts of months or years, as days from 1970."""
    days = np.arange(math.ceil(low), math.floor(high) + 1)
    months = days.astype("datetime64[D]").astype("datetime64[M]")
    firsts, numbers = days.astype("datetime64[D]") == months, months.astype(int) + 1970 * 12
    choices = [
        *(days % step == _MONDAY % step for step in (1, 2, 7, 14)),
        *(firsts & (numbers % step == 0) for step in (1, 2, 3, 6)),
        *(firsts & (numbers % (12 * step) == 0) for step in (1, 2, 5, 10, 20, 50, 100, 500, 5000)),
    ]
    return np.asarray(days[next(chosen for chosen in choices if chosen.sum() <= max(most, 2))], dtype=float)


def date_labels(breaks: Sequence[datetime.datetime]) -> list[str]:
    """Without the day, or the month too, where all are the first."""
    length = len("2024-01-01")
    if all(date.day == 1 for date in breaks):
        length = len("2024" if all(date.month == 1 for date in breaks) else "2024-01")
    return [date.isoformat()[:length] for date in breaks]


def number_labels(breaks: Sequence[float], style: words.Format) -> list[str]:
    # What is left of zero after a sum or a transform is not a digit to show.
    noise = 1e-12 * max(map(abs, breaks), default=0) if min(breaks, default=0) <= 0 else 0
    values = [float(f"{value:.12g}") if abs(value) > noise else 0.0 for value in breaks]
    match style:
        case "percent":
            return [words.number(value * 100, 12) + "%" for value in values]
        case "dollar":
            return [("-$" if value < 0 else "$") + _short(abs(value)) for value in values]
        case "exact" | "date":
            return [words.show(value, style) for value in values]
        case _:
            return [_short(value) for value in values]


def _short(value: float) -> str:
    for size, suffix in _SUFFIXES:
        if size <= abs(value) < size * 1000 and round(value / size, 3) == value / size:
            return words.number(value / size, 12) + suffix
    return words.number(value, 13)


def aligned(labels: list[str]) -> list[str]:
    """Plain numbers with equally many decimals, as ggplot2 writes them."""
    found = [match for label in labels if (match := re.fullmatch(r"(-?\$?[\d,]+)(?:\.(\d+))?(%?)", label))]
    digits = max((len(match[2] or "") for match in found), default=0)
    if not digits or len(found) < len(labels):
        return labels
    if "$" in labels[0]:
        digits = max(digits, 2)
    return [f"{match[1]}.{(match[2] or '').ljust(digits, '0')}{match[3]}" for match in found]
