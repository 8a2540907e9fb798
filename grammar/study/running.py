"""Cumulative sums that are exact to the last digit, and that take little memory where they can."""

from typing import Any

import numpy as np

from ..common.tables import Array, is_ones

_LONG = 100_000


class Running:
    """The sum up to and including each entry, indexed like an array.

    Fresh memory costs more than arithmetic does, so ones are not stored at all, and rare events only where they occur.
    """

    def __init__(self, values: Array) -> None:
        self._length = len(values)
        self._places: Array | None = None
        self._sums: Array | None = None
        if is_ones(values):
            return
        if self._length > _LONG and np.count_nonzero(values[::97]) < self._length / 97 / 8:
            self._places = np.flatnonzero(values != 0)
            values = np.append(0, values[self._places])
        self._sums = _compensated(values)

    def __getitem__(self, entries: Any) -> Any:
        if self._sums is not None and self._places is None:
            return self._sums[entries]
        entries = np.arange(self._length)[entries] if isinstance(entries, slice) else np.mod(entries, self._length)
        if self._sums is None or self._places is None:
            return entries + 1.0
        return self._sums[np.searchsorted(self._places, entries, side="right")]

    @property
    def total(self) -> float:
        return self[-1]  # type: ignore[no-any-return]

    def reaching(self, sums: Any) -> Array:
        """The first entry at which each of these sums is reached, or else the last entry."""
        if self._sums is None:
            found = np.ceil(sums).astype(np.intp) - 1
        else:
            found = np.searchsorted(self._sums, sums)
            if self._places is not None:
                found = np.concatenate([[0], self._places, [self._length]])[found]
        return np.asarray(np.clip(found, 0, self._length - 1))


def _compensated(values: Array) -> Array:
    """Each value is split into a part on a grid coarse enough to add up without rounding, and a tiny remainder."""
    if values.dtype.kind != "f":
        whole = values.astype(float)
        return np.cumsum(whole, out=whole)
    grid = np.ldexp(1.0, max(int(np.frexp(np.abs(values).sum())[1]) - 51, -1000))
    coarse = values / grid
    np.rint(coarse, out=coarse)
    coarse *= grid
    fine = values - coarse
    total: Array = np.cumsum(coarse, out=coarse)
    total += np.cumsum(fine, out=fine)
    return total
