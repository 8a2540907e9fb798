"""The functions that label numbers on an axis or in a legend."""

from typing import Any

import numpy as np

from ...grammar.common.tables import Array
from ...grammar.common.words import Format
from .syntax import Code, call


def labels(style: Format, numbers: Array, uneven: bool = False) -> Code | None:
    """None where ggplot2's own labels are right. `uneven` breaks, as on a log axis, each keep their own digits."""
    largest = float(np.abs(numbers).max(initial=0))
    span = float(np.ptp(numbers)) if numbers.size else 0.0
    options: dict[str, Any] = {"drop0trailing": True} if uneven else {}
    if uneven and (sizes := np.abs(numbers[numbers != 0])).size:
        # scales takes its precision from the gaps between the breaks, and would show 0.1% beside 100% as 0%.
        smallest = float(sizes.min()) * (100 if style == "percent" else 1)
        options["accuracy"] = min(0.01, max(10.0 ** (np.floor(np.log10(smallest)) - 2), 1e-12))
    if not span and largest:
        # With one break, scales has no gap to take its precision from, and would round to a whole number.
        shown = largest * 100 if style == "percent" else largest
        options = {"accuracy": min(0.01, 10.0 ** (np.floor(np.log10(shown)) - 2)), "drop0trailing": True}
    if style == "percent":
        return call("scales::label_percent", **options, **({"big.mark": ","} if largest >= 9 else {}))
    if style == "dollar":
        needs_more_than_cents = bool(options) or span < 0.1
        if needs_more_than_cents:
            return call("scales::label_comma", prefix="$", **options)
        return call("scales::label_dollar")
    # R turns to powers of ten for small numbers too.
    if not uneven and largest < 900 and (span > 0.01 or not largest):
        return None
    if style in ("exact", "text"):
        return call("scales::label_number", **options, **{"big.mark": ""}) if largest >= 9e4 or largest < 1 else None
    return call("scales::label_comma", **options)


def needs_whole_breaks(style: Format, numbers: Array, free: bool = False) -> bool:
    """Whether ggplot2 might put a break between two whole numbers, such as years, of a field that has no others."""
    if style != "exact" or not numbers.size:
        return False
    span = np.ptp(numbers)
    is_whole = bool((numbers == np.round(numbers)).all())
    return bool((is_whole or span >= 2) and (free or span < 25))
