"""Sums by key, in order of the key: all that a stat ever sees of the rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..common.tables import Array, Table, codes, is_ones, is_text, ratio, take
from .running import Running

TOLERANCE = 1e-12
SCORE_SUMS = ("ws", "wwe", "wwde", "wwee")
"""Those that each model has for itself."""
_SQUARED = ("ww", "wwd", "wwdd", "wwe", "wwde", "wwee")
_CHUNK = 32_768


@dataclass(frozen=True)
class Tally:
    """With w a row's weight or exposure, y its outcome, s its score, d = y - `centre` and e = s - `centre`, it sums:

    `n` 1, `nonzero` y != 0, `w`, `wy`, `ws`, and for variances `ww`, `wwd`, `wwdd`, `wwe`, `wwde` and `wwee`. A tally
    by score lacks the last three, until `merge_scored` adds them.
    """

    key: Array
    sums: Table
    centre: float = 0.0
    spread: Array | None = None
    """Where the entries are buckets, whether each holds more than one value."""

    def __len__(self) -> int:
        return len(self.key)

    def __getitem__(self, name: str) -> Array:
        # A tally by exact score need not store what its key and weights already say.
        if name == "ws" and name not in self.sums:
            return self.key if is_ones(self.sums["w"]) else self.key * self.sums["w"]
        return self.sums[name]

    @property
    def outcome_mean(self) -> Array:
        return ratio(self["wy"], self["w"])

    @property
    def score_mean(self) -> Array:
        return ratio(self["ws"], self["w"])

    @property
    def scores(self) -> Array:
        """In a tally by score, each entry's score; a bucket's is its mean."""
        return self.key if self.spread is None else self.score_mean

    @cached_property
    def cumulative_w(self) -> Running:
        return Running(self["w"])

    @cached_property
    def cumulative_wy(self) -> Running:
        return Running(self["wy"])

    def take(self, rows: Array | slice) -> "Tally":
        return Tally(
            self.key[rows], take(self.sums, rows), self.centre, None if self.spread is None else self.spread[rows]
        )

    def reversed(self) -> "Tally":
        return self.take(slice(None, None, -1))

    def between(self, start: float, stop: float) -> "Tally":
        """The entries between two cumulative weights. Of an entry that an end falls in, only that part is taken."""
        slack = self.cumulative_w.total * TOLERANCE
        first, last = self.cumulative_w.reaching(np.array([start + 2 * slack, stop - slack]))
        piece = self.take(slice(first, last + 1))
        ends = self.cumulative_w[np.arange(first, last + 1)]
        part = np.ones(len(piece))
        for edge in (0, -1):
            inside = min(ends[edge], stop) - max(ends[edge] - piece["w"][edge], start)
            if piece["w"][edge] - inside > 2 * slack:
                part[edge] = inside / piece["w"][edge]
        return replace(
            piece, sums={name: c * (part**2 if name in _SQUARED else part) for name, c in piece.sums.items()}
        )

    def _each(self, combine: Callable[[Array, bool], Array]) -> Table:
        """Applies `combine` once to each distinct array; without weights, many sums are the same array."""
        done: dict[tuple[int, tuple[int, ...], bool], Array] = {}
        sums = {}
        for name in dict.fromkeys([*self.sums, "ws"]):
            column, squared = self[name], name in _SQUARED
            identity = (column.__array_interface__["data"][0], column.strides, squared)
            if name == "ws" or identity not in done:
                done[identity] = combine(column, squared)
            sums[name] = done[identity]
        return sums

    def merge(self, ends: Array) -> "Tally":
        """Joins neighbours into runs that stop before each of the rising `ends`. A run's key is its last."""
        starts = np.concatenate([[0], ends[:-1]])
        return Tally(
            self.key[ends - 1], self._each(lambda column, _: _run_sums(column[: ends[-1]], starts)), self.centre
        )

    def merge_scored(self, ends: Array) -> "Tally":
        """As `merge`, for a few runs, with the squares and products of the scores."""
        merged = self.merge(ends)
        if "wwe" in self.sums:
            return merged
        products = np.zeros((3, len(ends)))
        for run, (start, end) in enumerate(zip([0, *ends[:-1]], ends, strict=True)):
            for part in self.take(slice(start, end)).chunks():
                e = part.scores - self.centre
                wwe = e if is_ones(part["ww"]) else e * part["ww"]
                products[:, run] += wwe.sum(), np.sum(e * part["wwd"]), np.sum(wwe * e)
        return replace(merged, sums=merged.sums | dict(zip(SCORE_SUMS[1:], products, strict=True)))

    def run_sums(self, name: str, ends: Array) -> Array:
        """One of the sums that `merge` would give."""
        return _run_sums(self[name][: ends[-1]], np.concatenate([[0], ends[:-1]]))

    def as_stored(self, values: Array) -> Array:
        """Typed values in the keys' own precision: in single precision, 0.8 lies just above 0.8."""
        return values.astype(np.float32).astype(float) if _is_single(self.key) else values

    def chunks(self) -> Iterator["Tally"]:
        """Pieces that fit the processor's cache, for sums over a long tally."""
        return (self.take(slice(start, start + _CHUNK)) for start in range(0, len(self), _CHUNK))

    def regroup(self, groups: Array, count: int) -> "Tally":
        """Joins the entries that share a number in `groups`; the key becomes that number."""
        return Tally(np.arange(count), self._each(lambda column, _: np.bincount(groups, column, count)), self.centre)

    def positions(self, shares: Array) -> Array:
        """For each share, the first entry with at least that share of the weight at or before it."""
        wanted = np.asarray(shares) * self.cumulative_w.total * (1 - TOLERANCE)
        return self.cumulative_w.reaching(wanted)

    def quantiles(self, shares: Array) -> Array:
        return np.asarray(self.key[self.positions(shares)])

    def sharing(self, bounds: Array) -> "Sharing":
        """Groups that end at these cumulative weights. An entry that a bound falls in is shared pro rata."""
        slack = self.cumulative_w.total * TOLERANCE
        cut = self.cumulative_w.reaching(bounds - slack)
        # Set each cut entry apart and join the rest, so that the sharing works on a handful of pieces.
        ends = np.unique(np.concatenate([cut[cut > 0], cut + 1]))
        edges = np.concatenate([[0], self.cumulative_w[ends - 1]])
        reached = edges[np.searchsorted(ends, cut + 1) + 1]
        bounds = np.concatenate([[0], np.where(np.abs(reached - bounds) <= slack, reached, bounds)])
        overlap = np.minimum(bounds[1:, None], edges[1:]) - np.maximum(bounds[:-1, None], edges[:-1])
        return Sharing(ends, np.nan_to_num(ratio(np.maximum(overlap, 0), np.diff(edges))), self.key[cut])

    def share_out(self, sharing: "Sharing", scored: bool = False) -> "Tally":
        """An entry for each group. `scored` adds what `merge_scored` does."""
        pieces = self.merge_scored(sharing.ends) if scored else self.merge(sharing.ends)
        sums = pieces._each(lambda column, squared: (sharing.shares**2 if squared else sharing.shares) @ column)
        return replace(pieces, key=sharing.lasts, sums=sums)


@dataclass(frozen=True)
class Sharing:
    """How a tally's entries make groups by rank."""

    ends: Array
    """Each piece, a run of entries, stops before one of these."""
    shares: Array
    """Each group's share (down) of each piece (across)."""
    lasts: Array
    """Each group's last key."""


def _is_single(values: Array) -> bool:
    some = values[:: len(values) // 200 + 1]
    return not is_text(some) and bool(
        np.array_equal(some, some.astype(np.float32), equal_nan=True) and np.nansum(some % 1)
    )


def shortest(values: Array) -> Array:
    """Values of single precision as the decimals that they were meant to be."""
    return values.astype(np.float32).astype(str).astype(float) if _is_single(values) else values


def _run_sums(column: Array, starts: Array) -> Array:
    if is_ones(column):
        return np.diff(starts, append=len(column)).astype(float)
    if column.dtype.kind != "f":
        return np.add.reduceat(column, starts, dtype=column.dtype if column.itemsize >= 4 else np.int32).astype(float)
    return np.asarray(np.add.reduceat(column, starts))


def collapse(key: Array, columns: Table, in_place: bool = False) -> tuple[Array, Table]:
    """Entries in any order, perhaps with repeats, as one for each distinct key, rising. A missing key comes last.

    With `in_place`, `key` may be overwritten.
    """
    if is_text(key):
        levels, positions = codes(key)
        rising = sorted(range(len(levels)), key=lambda index: (levels[index] is None, levels[index] or ""))
        sums = {name: np.bincount(positions, column, len(levels))[rising] for name, column in columns.items()}
        return np.array(levels, dtype=object)[rising], sums
    varying = {name: column for name, column in columns.items() if not is_ones(column)}
    flags_only = all(column.dtype == np.int8 for column in varying.values())
    # Sorting values is several times faster than sorting positions, and 0/1 columns can be placed afterwards.
    order = None if flags_only else np.argsort(key)
    flagged = {name: np.sort(key[column.view(bool)]) for name, column in varying.items() if flags_only}
    ordered = key[order] if order is not None else key if in_place and key.flags.writeable else key.copy()
    if flags_only:
        ordered.sort()
    changes = ordered[1:] != ordered[:-1]
    changes[np.searchsorted(ordered, np.nan) :] = False
    starts = None if changes.all() else np.concatenate([[0], np.flatnonzero(changes) + 1])
    distinct = ordered if starts is None else ordered[starts]
    sums = {}
    for name, column in columns.items():
        if name in flagged:
            places, counts = np.unique(np.searchsorted(distinct, flagged[name]), return_counts=True)
            sums[name] = np.zeros(len(distinct), dtype=np.int32)
            sums[name][places] = counts
        elif name in varying:
            sums[name] = column[order] if starts is None else _run_sums(column[order], starts)
        else:
            sums[name] = column if starts is None else np.diff(starts, append=len(key)).astype(np.int32)
    return distinct, sums
