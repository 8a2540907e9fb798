"""Puts in one order the levels that several groups, facets or layers each have some of."""

import heapq
import itertools
import math
import re
from collections.abc import Iterable


def _number(level: str) -> float:
    try:
        return float(re.sub("[,$%]", "", level))
    except ValueError:
        return math.nan


def _are_rising_numbers(levels: tuple[str, ...]) -> bool:
    return all(a < b for a, b in itertools.pairwise([-math.inf, *map(_number, levels)]))


def merged_order(sequences: Iterable[Iterable[str]]) -> tuple[str, ...]:
    """Keeps the order of each sequence, as far as they agree. Otherwise those early in their own come first."""
    distinct = list(dict.fromkeys(tuple(dict.fromkeys(sequence)) for sequence in sequences))
    if len(distinct) == 1:
        return distinct[0]
    if all(map(_are_rising_numbers, distinct)):
        return tuple(
            sorted({level for sequence in distinct for level in sequence}, key=lambda own: (_number(own), own))
        )
    rank: dict[str, tuple[float, int]] = {}
    before: dict[str, set[str]] = {}
    after: dict[str, set[str]] = {}
    for sequence in distinct:
        for place, level in enumerate(sequence):
            rank.setdefault(level, (place / max(len(sequence) - 1, 1), len(rank)))
        for earlier, later in itertools.pairwise(sequence):
            before.setdefault(later, set()).add(earlier)
            after.setdefault(earlier, set()).add(later)
    ready = sorted((rank[level], level) for level in rank if level not in before)
    order: dict[str, None] = {}
    while len(order) < len(rank):
        # Where the sequences contradict each other, nothing is ready.
        _, level = heapq.heappop(ready) if ready else min((rank[own], own) for own in rank if own not in order)
        order[level] = None
        for later in after.get(level, ()):
            before[later].discard(level)
            if not before[later] and later not in order:
                heapq.heappush(ready, (rank[later], later))
    return tuple(order)
