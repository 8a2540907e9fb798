"""Parts of a group's rows, such as its deciles or segments: their tally, and the same with clusters as the units.

A tally of clusters has the second moments of each cluster's totals, under the names that those of rows have. Its `n`
counts clusters, `nonzero` those with an event and `others` those with a non-event. `w3` and `w4` sum powers of their
weights.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..common.tables import Array, Table, ratio, stack
from ..engines.requests import COUNT, EVERYTHING, Key
from .cuts import Segments
from .group import Group, Stretch, per_group
from .tally import Sharing, Tally

_PRODUCTS = {
    "w": ("w",),
    "ww": ("w", "w"),
    "wwd": ("w", "wd"),
    "wwdd": ("wd", "wd"),
    "wwe": ("w", "we"),
    "wwde": ("wd", "we"),
    "wwee": ("we", "we"),
    "w3": ("w", "w", "w"),
    "w4": ("w", "w", "w", "w"),
}
"""Each sum of a tally of clusters, as the product of which totals."""
_TINY = 1e-9


@dataclass(frozen=True)
class Parts:
    group: Group
    tally: Tally
    """An entry for each part."""
    in_clusters: Callable[[Key], Tally]
    """The same entries, with the clusters that a key numbers as the units."""
    of_outcome: bool = True
    """False where the rate is not the outcome's, so that other rows can say nothing of it."""
    overlap: float = 1
    """How many of the parts a row is in, on average. Tied scores are shared between groups by rank."""


# Parts that SQL can number are summed by cluster in the engine.


def _in_engine(group: Group, key: Key, local: bool, cluster: Key) -> Tally:
    outcome, moments = group.outcome, group.outcome.moments(group.target)
    totals = {
        "w": moments["w"],
        "wd": outcome.weighted_outcome(group.target),
        "we": outcome.times_w(outcome.centred(group.score.sql)),
        "n": COUNT,
        "nonzero": moments["nonzero"],
    }
    summands = {name: " * ".join(f"total_{factor}" for factor in factors) for name, factors in _PRODUCTS.items()}
    summands |= {"n": COUNT, "nonzero": "sign(total_nonzero)", "others": "sign(total_n - total_nonzero)"}
    return group.subset.by_cluster(
        key, cluster, {f"total_{name}": own for name, own in totals.items()}, summands, local
    )


def whole(group: Group) -> Parts:
    """All the rows, as one part."""
    if isinstance(group, Stretch):
        ends = np.array([len(group.ranking)])
        return by_rank(group, group.score, Sharing(ends, np.ones((1, 1)), group.ranking.key[-1:]))
    # Rows that only lend their variance to a part of them are not worth ranking.
    tally = group.total if group.is_ranked else group.by(EVERYTHING)
    return Parts(group, tally, partial(_in_engine, group, EVERYTHING, False))


def numbered(group: Group, tally: Tally, numbering: Callable[[], str]) -> Parts:
    """`numbering` makes SQL, by way of `own_sql`, that gives each row the key of its entry."""

    def in_clusters(cluster: Key) -> Tally:
        found = _in_engine(group, Key(numbering(), few=True), True, cluster)
        return found.take(np.searchsorted(found.key, tally.key))

    return Parts(group, tally, in_clusters)


def by_segment(group: Group, cut: Callable[[Group], Segments]) -> Parts:
    segments = cut(group)
    if segments.breaks is not None or segments.other >= 0:
        return numbered(group, segments.tally, lambda: group.own_sql(lambda own: cut(own).sql()))

    def in_clusters(cluster: Key) -> Tally:
        # Each value is a segment, so all slices can share a pass by the field itself.
        found = _in_engine(group, segments.field.key, False, cluster)
        return found.take(np.argsort(segments.assign(found.key)))

    return Parts(group, segments.tally, in_clusters)


def together(group: Group, parts: list[Parts]) -> Parts:
    """Parts of several groups, which `group` holds, as those of one figure."""

    def stacked(tallies: list[Tally]) -> Tally:
        sums = stack([tally.sums for tally in tallies])
        return Tally(np.arange(len(sums["w"])), sums, group.outcome.centre)

    tally = stacked([own.tally for own in parts])
    return Parts(group, tally, lambda cluster: stacked([own.in_clusters(cluster) for own in parts]))


# What depends on the ranking is summed here, from the entries by score and cluster.


@dataclass(frozen=True)
class Entries:
    """Sums by some keys and by cluster, in any order and perhaps with repeats."""

    keys: list[Array]
    cluster: Array
    """Numbered from 0, though some numbers may go unused."""
    count: int
    sums: Table

    def by_cluster(self, values: Array) -> Array:
        return np.bincount(self.cluster, values, self.count)


@per_group
def entries(group: Group, keys: tuple[Key, ...], cluster: Key) -> Entries:
    names = ["w", "wy", "n", "nonzero"] if keys[0] == group.score else ["w", "wy", "n", "nonzero", "ws"]
    (((*values, clusters), sums),) = group.entries([(*keys, cluster)], names)
    return Entries(values, *_from_zero(clusters), sums)


def _from_zero(values: Array) -> tuple[Array, int]:
    """Small whole numbers for these values, and how many such numbers there are."""
    least, most = values.min(), values.max()
    if most - least < 2 * len(values):
        shifted = values - least
        numbers = shifted.astype(np.intp)
        if values.dtype.kind != "f" or np.array_equal(numbers, shifted):
            return numbers, int(most - least) + 1
    distinct, numbers = np.unique(values, return_inverse=True)
    return numbers, len(distinct)


def _summed(part: Array, cluster: Array, count: int, sums: Table) -> tuple[Array, Array, Table]:
    """The sums for each part and cluster that have rows in common, in order of part."""
    cells = part * count + cluster
    numbers, size = _from_zero(cells)
    totals = {name: np.bincount(numbers, column, size) for name, column in sums.items()}
    used, places = np.flatnonzero(totals["n"] > 0), np.empty(size, dtype=np.intp)
    places[numbers] = cells
    return *np.divmod(places[used], count), {name: column[used] for name, column in totals.items()}


def tally_of_clusters(part: Array, count: int, totals: Table, centre: float = 0) -> Tally:
    """From `w`, `wy`, `ws`, `n` and `nonzero` for each cluster of each of so many parts."""
    w = totals["w"]
    factors = {"w": w, "wd": totals["wy"] - centre * w, "we": totals["ws"] - centre * w}
    summands = {name: math.prod(factors[own] for own in names) for name, names in _PRODUCTS.items()}
    summands |= {
        "n": totals["n"] > 0,
        "nonzero": totals["nonzero"] > 0,
        "others": totals["n"] - totals["nonzero"] > _TINY,
    }
    return Tally(np.arange(count), {name: np.bincount(part, own, count) for name, own in summands.items()}, centre)


@per_group
def whole_along_score(group: Group, cluster: Key) -> Tally:
    """All the rows as one part, with clusters as the units, for an estimate that needs their entries anyway."""
    rows = entries(group, (group.score,), cluster)
    return _as_one_part({name: rows.by_cluster(column) for name, column in rows.sums.items()})


def _as_one_part(totals: Table) -> Tally:
    """For a rate with no score beside it."""
    return tally_of_clusters(np.zeros(len(totals["w"]), dtype=np.intp), 1, totals | {"ws": totals["wy"]})


def by_rank(group: Group, key: Key, sharing: Sharing) -> Parts:
    """Groups along the ranking, if the key is the score; or else along any key, rising."""
    is_score = key == group.score
    ordered = group.ranking if is_score else group.by(key)
    sign = -1 if is_score and not group.model.reversed else 1

    def in_clusters(cluster: Key) -> Tally:
        rows = entries(group, (key,), cluster)
        lasts = sign * ordered.key[sharing.ends[:-1] - 1]
        sums = rows.sums | ({"ws": rows.sums["w"] * rows.keys[0]} if is_score else {})
        piece, clusters, totals = _summed(np.searchsorted(lasts, sign * rows.keys[0]), rows.cluster, rows.count, sums)
        # A piece of tied scores goes to each group that has a share of it.
        parts, pieces = np.nonzero(sharing.shares > _TINY)
        starts, stops = np.searchsorted(piece, pieces), np.searchsorted(piece, pieces, side="right")
        members = np.concatenate([np.arange(start, stop) for start, stop in zip(starts, stops, strict=True)])
        share = np.repeat(sharing.shares[parts, pieces], stops - starts)
        shared = {name: column[members] * share for name, column in totals.items()}
        part, _, totals = _summed(np.repeat(parts, stops - starts), clusters[members], rows.count, shared)
        return tally_of_clusters(part, len(sharing.shares), totals, group.outcome.centre)

    weights = sharing.shares.sum(axis=0) * np.diff(ordered.cumulative_w[sharing.ends - 1], prepend=0)
    sharers = np.nan_to_num(ratio(sharing.shares.sum(axis=0) ** 2, np.square(sharing.shares).sum(axis=0)))
    overlap = float(np.average(sharers, weights=weights))
    return Parts(group, ordered.share_out(sharing, scored=True), in_clusters, overlap=overlap)


Cell = tuple[bool, bool]
"""Whether rows are selected, and whether they are events."""


def at_threshold(group: Group, last: int, hits: Cell, misses: Cell) -> Parts:
    """One part, whose rate is that of one cell of the confusion matrix among two. It selects down to entry `last`."""
    ranking = group.ranking

    def rate_sums(sides: list[Table], names: tuple[str, str]) -> tuple[Array, Array]:
        """A sum over both cells and over the first. `sides` are the rows that are left alone, and those selected."""
        everything, events = names
        first, second = (
            sides[selected][events]
            if is_event
            else np.maximum(sides[selected][everything] - sides[selected][events], 0)
            for selected, is_event in (hits, misses)
        )
        return first + second, first

    def as_rate(sides: list[Table]) -> Table:
        (w, wy), (n, nonzero) = rate_sums(sides, ("w", "wy")), rate_sums(sides, ("n", "nonzero"))
        return {"w": w, "wy": wy, "n": n, "nonzero": nonzero}

    def in_clusters(cluster: Key) -> Tally:
        return _as_one_part(as_rate(_sides_by_cluster(group, last, cluster)))

    sides = [
        {name: np.atleast_1d(column[rows].sum(dtype=float)) for name, column in ranking.sums.items()}
        for rows in (slice(last + 1, None), slice(0, last + 1))
    ]
    ww, wwd = rate_sums(sides, ("ww", "wwd"))
    tally = Tally(np.zeros(1), as_rate(sides) | {"ws": np.zeros(1), "ww": ww, "wwd": wwd, "wwdd": wwd})
    return replace(Parts(group, tally, in_clusters), of_outcome=False)


def _sides_by_cluster(group: Group, last: int, cluster: Key) -> list[Table]:
    rows = entries(group, (group.score,), cluster)
    sign = 1 if group.model.reversed else -1
    selected = sign * rows.keys[0] <= (sign * group.ranking.key[last] if last >= 0 else -np.inf)
    place = rows.cluster + selected * rows.count
    totals = {name: np.bincount(place, column, 2 * rows.count).reshape(2, -1) for name, column in rows.sums.items()}
    return [{name: column[side] for name, column in totals.items()} for side in (0, 1)]
