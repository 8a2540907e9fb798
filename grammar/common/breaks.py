"""Round numbers along an axis."""

import math
from collections.abc import Iterator

import numpy as np

from .tables import Array

PADDING = 0.05
"""The share of its range by which ggplot2 widens an axis at each end."""
FEWEST, MOST = 4, 7
_OVERHANG = 0.09
"""The share of its range by which the data may pass an axis's last break, before that seems to stop short."""


def round_steps(length: float, most: int) -> Iterator[float]:
    """Rising, from one that gives too many breaks."""
    power = math.floor(math.log10(length / most))
    return (factor * 10.0**exponent for exponent in range(power, power + 3) for factor in (1, 2, 2.5, 5))


def multiples(step: float, low: float, high: float) -> Array:
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return np.array([float(f"{count * step:.15g}") for count in counts])


def overhang(breaks: Array, low: float, high: float) -> float:
    """The share of the range that lies past the breaks, at the worse end."""
    return float(max(breaks.min() - low, high - breaks.max()) / (high - low))


def stop_short(breaks: Array, low: float, high: float) -> bool:
    return not len(breaks) or overhang(breaks, low, high) > _OVERHANG


def round_ends(low: float, high: float) -> list[float]:
    """The values that a range must also take in, so that round breaks reach its ends. It grows as little as can be."""
    length = high - low
    if not 1e-9 * max(abs(low), abs(high), 1e-200) < length < 1e200:
        return []
    options = []
    for step in round_steps(length, MOST):
        inside, around = multiples(step, low, high), multiples(step, low - step, high + step)
        if len(inside) < 2:
            break
        ends = []
        # Zero would be lost to a log scale that a user adds.
        if inside[0] - low > _OVERHANG * length and around[0] < low - PADDING * length and around[0] != 0:
            ends.append(float(around[0]))
        if high - inside[-1] > _OVERHANG * length and around[-1] > high + PADDING * length:
            ends.append(float(around[-1]))
        start, stop = min([low, *ends]), max([high, *ends])
        padding = PADDING * (stop - start)
        shown = multiples(step, start - padding, stop + padding)
        if FEWEST <= len(shown) <= MOST:
            options.append((stop_short(shown, start, stop), stop - start, ends))
    return min(options)[-1] if options else []
