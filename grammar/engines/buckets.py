"""Ordered buckets for more distinct values than memory should hold.

The first level is logarithmic, which suits values that crowd near 0 or 1 or have far outliers. Wherever a bucket is
still too heavy, another level divides that stretch evenly.
"""

import numpy as np

from ..common.tables import Array
from . import sql

MOST_LEVELS = 8
HEAVIEST = 4e-5
"""A bucket's greatest share of the weight or of the outcome. It bounds the error of KS, and twice that of AUC."""
MOST_UNROUNDED = 5000
"""The values that one key of several may have before it is made coarser."""
MERGED_CLUSTERS = 2048
_PER_E_FOLD = 16384
_MOST_STRETCHES = 64


def first_level(value: str) -> str:
    """A number for each bucket. Buckets are ordered by the values that they hold, so these need not rise."""
    near_one = f"{value} > 0.5 AND {value} < 1"
    size = f"ln(CASE WHEN {near_one} THEN 1 - {value} ELSE abs({value}) END)"
    # Far from 1 the steps lengthen, so that no spread of magnitudes can make more than a few million buckets.
    steps = (
        f"CASE WHEN abs({size}) < 40 THEN floor({size} * {_PER_E_FOLD}) ELSE floor({size} * 2048) + "
        f"sign({size}) * 1e6 END"
    )
    return f"CASE WHEN {value} = 0 THEN 0 ELSE CASE WHEN {near_one} THEN 1e8 ELSE sign({value}) * 1e7 END + {steps} END"


def align(lows: Array, highs: Array) -> tuple[Array, Array]:
    """Slices cut a bucket into overlapping pieces; this gives each piece the ends of its whole bucket."""
    order = np.argsort(lows)
    reach = np.maximum.accumulate(highs[order])
    first = np.concatenate([[True], ~(lows[order][1:] <= reach[:-1])])
    bucket = np.empty(len(order), dtype=np.intp)
    bucket[order] = np.cumsum(first) - 1
    return lows[order][first][bucket], reach[np.roll(first, -1)][bucket]


def next_level(value: str, lows: Array, highs: Array, weights: list[Array]) -> str | None:
    """A finer key for the stretches whose buckets are too heavy, or None if there are none."""
    lows, first, bucket = np.unique(lows, return_index=True, return_inverse=True)
    highs = highs[first]
    masses = [np.bincount(bucket, np.abs(weight)) for weight in weights]
    masses.append(np.abs(masses[0] - masses[-1]))
    load = np.max([mass / (mass.sum() or 1) for mass in masses], axis=0)
    heavy = np.flatnonzero((load > HEAVIEST) & (lows < highs))
    if not len(heavy):
        return None
    gaps = np.diff(heavy)
    cuts = np.sort(np.argsort(-gaps, kind="stable")[: min(_MOST_STRETCHES - 1, np.count_nonzero(gaps > 1))]) + 1
    cases: list[str] = []
    for stretch in np.split(heavy, cuts):
        low, high = lows[stretch[0]], highs[stretch[-1]]
        parts = min(400_000, max(16, load[stretch[0] : stretch[-1] + 1].sum() / HEAVIEST * 16))
        place = f"floor(({value} - {sql.number(low)}) / {sql.number(high - low)} * {parts:.0f})"
        cases.append(
            f"WHEN {value} < {sql.number(low)} THEN {-1 - len(cases)} WHEN {value} <= {sql.number(high)} THEN {place}"
        )
    return f"CASE {' '.join(cases)} ELSE -1000 END"


def rounded(value: str) -> str:
    """The value to within 0.2%, for tallies by two keys at once."""
    return f"CASE WHEN {value} = 0 THEN 0 ELSE sign({value}) * exp(round(ln(abs({value})) * 256) / 256) END"


def merged_at_random(cluster: str) -> str:
    """Unions of independent clusters are independent too, so a variance from them is only a little noisier."""
    return f"abs(hash({cluster}) % {MERGED_CLUSTERS})"
