"""Round breaks for an axis, and their labels."""

import math
import re

import numpy as np

from ..common import words
from ..common.tables import Array
from ..figure import Transform, backward, forward

_PREFERENCE = {1: 0.0, 5: 0.1, 2: 0.2, 2.5: 0.3}


def linear(low: float, high: float, wanted: float, whole: bool) -> Array:
    power = math.floor(math.log10((high - low) / wanted))
    best, best_cost = np.array([]), math.inf
    for exponent in (power - 1, power, power + 1):
        for factor, cost in _PREFERENCE.items():
            step = factor * 10.0**exponent
            if whole and step % 1:
                continue
            first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
            count = last - first + 1
            cost += (count - wanted) * 1.2 if count > wanted else (wanted - count) * 0.7 + 5 * (count < 2)
            if cost < best_cost:
                best, best_cost = np.array([float(f"{k * step:.15g}") for k in range(first, last + 1)]), cost
    return best if len(best) else np.array([round((low + high) / 2)], dtype=float)


def curved(transform: Transform, start: float, stop: float, wanted: float) -> Array:
    """The roundest values that keep their distance, between two distances along the axis."""
    low, high = sorted(backward(transform, [max(start, 0) if transform == "sqrt" else start, stop]).tolist())
    powers = 10.0 ** np.arange(
        math.ceil(math.log10(min(high, 1e300))), math.floor(math.log10(max(low, high * 1e-30))) - 1, -1
    )
    candidates = [value for factor in (1, 5, 3, 2) for value in factor * powers]
    if transform == "logit":
        candidates = [0.5, *(side for value in candidates if value < 0.5 for side in (value, 1 - value))]
    chosen: list[float] = []
    for value in [0.0, *candidates, *linear(low, high, wanted, False)]:
        place = float(forward(transform, value))
        if start <= place <= stop and all(
            abs(place - float(forward(transform, c))) >= (stop - start) / (wanted + 3) for c in chosen
        ):
            chosen.append(float(f"{value:.12g}"))
    return np.sort(chosen)


def dates(low: float, high: float, wanted: float) -> tuple[Array, list[str]]:
    days = np.arange(math.ceil(low), math.floor(high) + 1).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    firsts, numbers = days == months, months.astype(int)
    options = [
        *((days.astype(int) % step == 4 % step, 10) for step in (1, 2, 7, 14)),
        *((firsts & (numbers % step == 0), 7) for step in (1, 2, 3, 6)),
        *((firsts & ((numbers + 1970 * 12) % (12 * step) == 0), 4) for step in (1, 2, 5, 10, 20, 50, 100, 500, 5000)),
    ]
    chosen, length = next((mask, length) for mask, length in options if mask.sum() <= wanted + 1)
    return days[chosen].astype(float), [str(day)[:length] for day in days[chosen]]


def aligned(texts: list[str]) -> list[str]:
    """Plain numbers with equally many decimals, as ggplot2 writes them."""
    found = [re.fullmatch(r"(-?[\d,]+)(?:\.(\d+))?(%?)", text) for text in texts]
    digits = max((len(match[2] or "") for match in found if match), default=0)
    return [f"{m[1]}.{(m[2] or '').ljust(digits, '0')}{m[3]}" for m in found if m] if digits and all(found) else texts


def labels(breaks: Array, style: words.Format) -> list[str]:
    """Each label depends on its value alone, so that facets with different breaks can share one table of labels."""

    def plain(value: float) -> str:
        for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
            if size <= abs(value) < size * 1000 and round(value / size, 3) == value / size:
                return words.number(value / size, 12) + suffix
        return words.number(value, 13)

    match style:
        case "percent":
            return [words.number(value * 100, 12) + "%" for value in breaks]
        case "dollar":
            return [("-$" if value < 0 else "$") + plain(abs(value)) for value in breaks]
        case "exact" | "date":
            return [words.show(value, style) for value in breaks]
        case _:
            return [plain(value) for value in breaks]
