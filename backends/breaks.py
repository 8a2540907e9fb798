"""Round breaks, for where a library's own will not do."""

import math

import numpy as np

from ..grammar.common.breaks import FEWEST, PADDING, multiples, round_steps, stop_short
from ..grammar.common.tables import Array
from ..grammar.figure import Transform, backward, forward


def linear(low: float, high: float, most: int, whole: bool = False) -> Array:
    """The multiples of a round step that give no more than `most`, or failing that two.

    It is the smallest such step, unless that stops short of the ends and a larger one does not.
    """
    if not low < high:
        return np.array([low])
    steps = list(round_steps(high - low, most))
    if whole:
        steps = [step for step in steps if step % 1 == 0] or [1]
    options = [found for step in steps if len(found := multiples(step, low, high)) >= 2]
    few_enough = [found for found in options if len(found) <= most]
    if not few_enough:
        return options[-1][:: math.ceil(len(options[-1]) / max(most, 2))] if options else multiples(steps[0], low, high)
    padding = (high - low) * PADDING / (1 + 2 * PADDING)
    enough = [found for found in few_enough if len(found) >= min(FEWEST, most - 1)]
    return next((found for found in enough if not stop_short(found, low + padding, high - padding)), few_enough[0])


def curved(transform: Transform, low: float, high: float, most: int) -> Array:
    """The roundest values that keep their distance along a curved axis."""
    low = max(low, 0)
    start, stop = forward(transform, [low, high])
    if not 0 < stop - start < math.inf:
        return backward(transform, [start])
    largest, smallest = min(high, 1e300), max(min(low, 1 - high) if transform == "logit" else low, high * 1e-30)
    powers = 10.0 ** np.arange(math.ceil(math.log10(largest)), math.floor(math.log10(smallest)) - 1, -1)
    candidates = [value for factor in (1, 5, 3, 2) for value in factor * powers]
    if transform == "logit":
        candidates = [0.5, *(side for value in candidates if value < 0.5 for side in (value, 1 - value))]
    chosen: dict[float, float] = {}
    for value in [0.0, *candidates, *linear(low, high, most)]:
        if transform != "sqrt" and value not in candidates and len(chosen) >= FEWEST:
            continue
        place = float(forward(transform, value))
        if start <= place <= stop and all(abs(place - other) >= (stop - start) / most for other in chosen):
            chosen[place] = float(f"{value:.12g}")
    return np.sort(list(chosen.values()))
