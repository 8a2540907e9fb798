"""Small tables as plain columns, which cost far less to make and to import than data frames."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Table = dict[str, Array]
"""Columns of one length: numbers with NaN for undefined, or objects for text."""

_CELLS_PER_EDGE = 8


def texts(values: Iterable[object]) -> Array:
    return np.fromiter(values, dtype=object)


def is_text(column: Array) -> bool:
    return column.dtype == object


def ones(count: int) -> Array:
    """A weight of one for each row, in no memory at all. `is_ones` tells such a column, and `pick` keeps it so."""
    return np.broadcast_to(np.int32(1), count)


def is_ones(column: Array) -> bool:
    return len(column) > 1 and not column.strides[0] and column[0] == 1


def pick(column: Array, rows: Array) -> Array:
    """The values at these positions."""
    return ones(len(rows)) if is_ones(column) else np.asarray(column[rows])


def height(table: Table) -> int:
    return len(next(iter(table.values()), ()))


def table_of(columns: Mapping[str, Any]) -> Table:
    """Columns from arrays, lists and single values, which are repeated."""
    arrays = [np.asarray(value, dtype=object if _holds_text(value) else None) for value in columns.values()]
    return dict(zip(columns, np.broadcast_arrays(*map(np.atleast_1d, arrays)), strict=True)) if columns else {}


def _holds_text(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "OU"
    return isinstance(value, str) or (isinstance(value, list | tuple) and any(isinstance(v, str) for v in value))


def take(table: Table, rows: Array | slice) -> Table:
    return {name: column[rows] for name, column in table.items()}


def stack(tables: Sequence[Table]) -> Table:
    """Tables one under another; a column that one lacks is undefined there."""
    names = dict.fromkeys(name for table in tables for name in table)
    return {
        name: np.concatenate([t[name] if name in t else np.full(height(t), np.nan) for t in tables]) for name in names
    }


def codes(column: Iterable[Any]) -> tuple[list[Any], Array]:
    """The distinct values in order of first appearance, and each row's position among them."""
    seen: dict[Any, int] = {}
    positions = np.fromiter((seen.setdefault(value, len(seen)) for value in column), dtype=np.intp)
    return list(seen), positions


def members(columns: Sequence[Array]) -> dict[tuple[int, ...], Array]:
    """The rows of each combination of small whole numbers."""
    if not len(columns[0]):
        return {}
    # Numbers of 16 bits are sorted in linear time.
    order = np.lexsort([column.astype(np.int16, copy=False) for column in reversed(columns)])
    changes = np.zeros(len(order) - 1, dtype=bool)
    for column in columns:
        changes |= np.diff(column[order]) != 0
    return {
        tuple(int(column[rows[0]]) for column in columns): rows for rows in np.split(order, np.flatnonzero(changes) + 1)
    }


def ratio(top: Any, bottom: Any) -> Array:
    """`top / bottom`, undefined where the bottom is zero."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        result = np.true_divide(top, bottom)
    return np.where(np.isfinite(result), result, np.nan)


def places_among(edges: Array, values: Array) -> Array:
    """What `np.searchsorted` gives for finite numbers. Its misses of the cache make it slow for millions of each.

    So the edges' range is cut into even cells, and only a value whose cell holds an edge is searched for.
    """
    count, span = _CELLS_PER_EDGE * len(edges), edges[-1] - edges[0]
    if len(values) < len(edges) or not span > 1e-200:
        return np.searchsorted(edges, values)

    def cells_of(numbers: Array) -> Array:
        return np.asarray(np.clip((numbers - edges[0]) * (count / span), 0, count), dtype=np.int32)

    held = np.bincount(cells_of(edges), minlength=count + 1).astype(np.int32)
    before = np.where(held, -1, np.cumsum(held, dtype=np.int32))
    places = before[cells_of(values)]
    unsure = np.flatnonzero(places < 0)
    unsure = unsure[np.argsort(values[unsure])]
    places[unsure] = np.searchsorted(edges, values[unsure])
    return np.asarray(places)
