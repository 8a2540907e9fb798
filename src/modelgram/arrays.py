"""Sets arrays, Series and lists beside a table, row by row. Nothing is ever realigned."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .grammar.common.names import numbered_if_taken
from .grammar.common.spelling import fold
from .grammar.errors import SpecError, first_line, quoted

if TYPE_CHECKING:
    import pandas as pd


def _is_from(value: Any, library: str) -> bool:
    return any(base.__module__.partition(".")[0] == library for base in type(value).__mro__)


def _has(value: Any, attribute: str) -> bool:
    """Asks the class, since a Spark Connect table answers to every name, as if it were a column's."""
    return hasattr(type(value), attribute)


def is_table(value: Any) -> bool:
    """Whether it has, or is the path to, rows of several columns."""
    if isinstance(value, list | tuple):
        return bool(value) and isinstance(value[0], list | tuple | np.ndarray)
    if isinstance(value, str | os.PathLike | Mapping) or _has(value, "columns") or _has(value, "schema"):
        return True
    return _has(value, "shape") and len(value.shape) > 1


def is_array(value: Any) -> bool:
    """Whether it holds values in rows."""
    if isinstance(value, list | tuple | range):
        return True
    has_rows = _has(value, "__array__") and _has(value, "__len__")
    return has_rows and getattr(value, "ndim", 1) > 0 and not isinstance(value, str)


def is_one_column(table: Any) -> bool:
    return _has(table, "shape") and tuple(table.shape)[1:] == (1,)


def as_table(data: Any, names: Sequence[str] | None = None) -> Any:
    """A matrix or a dict of arrays as a DataFrame; any other table as it is. `names` are for a matrix's columns."""
    if isinstance(data, Mapping):
        columns = AlignedColumns(None)
        for name, values in data.items():
            columns.add(values, str(name), str(name), keep_name=False)
        return columns.table()
    if _has(data, "toarray"):
        raise SpecError(
            "a sparse matrix cannot be the data. Pass `X.toarray()`, or the scores that the model gives it."
        )
    if not isinstance(data, np.ndarray | list | tuple):
        return data
    import pandas as pd

    if not is_table(data) and not getattr(getattr(data, "dtype", None), "names", None):
        raise SpecError("the data must be a table. Pass single columns by their roles, as `outcome` and `score`.")
    if getattr(data, "ndim", 2) > 2:
        raise SpecError(f"the data must have rows and columns; found an array of shape {np.shape(data)}.")
    frame = pd.DataFrame(data).infer_objects()
    if isinstance(frame.columns, pd.RangeIndex):
        is_named = names is not None and len(names) == frame.shape[1]
        frame.columns = pd.Index(names if names and is_named else [f"x{place}" for place in frame.columns])
    return frame


class AlignedColumns:
    """A table, or none, and the columns that were given apart from it."""

    def __init__(self, data: Any, matrix_names: Sequence[str] | None = None) -> None:
        self.data = as_table(data, matrix_names)
        self.added: dict[str, pd.Series[Any]] = {}
        self._length = (len(self.data), "the data") if self._is_in_memory else None
        has_own_index = _is_from(data, "pandas") or (isinstance(data, Mapping) and _has_series(data))
        self._index = (self.data.index, "the data") if has_own_index and self._is_in_memory else None

    @property
    def _is_in_memory(self) -> bool:
        is_known = any(_is_from(self.data, library) for library in ("pandas", "polars", "pyarrow"))
        return is_known and _has(self.data, "shape") and len(self.data.shape) == 2

    @property
    def names(self) -> list[str]:
        """The table's own columns, if it is in memory."""
        if not self._is_in_memory:
            return []
        return [str(name) for name in (self.data.column_names if _is_from(self.data, "pyarrow") else self.data.columns)]

    @property
    def length(self) -> int | None:
        return self._length[0] if self._length else None

    def column(self, name: str) -> "pd.Series[Any] | None":
        if name in self.added or name not in self.names:
            return self.added.get(name)
        if _is_from(self.data, "pandas"):
            own: pd.Series[Any] = self.data.iloc[:, self.names.index(name)]
            return own
        return _as_series(self.data[name], name)

    def add(self, values: Any, argument: str, name: str, keep_name: bool = True) -> str:
        """Gives the column's name: the values' own, or else `name`. Errors call them `argument`."""
        if self.data is not None and not self._is_in_memory:
            raise SpecError(
                f"{quoted(argument)} is an array, and the rows of a file, of Spark or of a lazy table have no order to "
                "match it by. Name one of the data's columns, or pass a table that is in memory."
            )
        series = _as_series(values, argument)
        self._require_length(len(series), argument)
        if _is_from(values, "pandas") and hasattr(values, "index"):
            self._require_index(values.index, argument)
        series = series.reset_index(drop=True)
        own = series.name if keep_name and isinstance(series.name, str) and series.name.strip() else None
        if own and (known := self.column(own)) is not None and known.reset_index(drop=True).equals(series):
            return own
        taken = set(map(fold, [*self.names, *self.added]))
        name = own or name
        if fold(name) in taken:
            name = numbered_if_taken(fold(name), taken)
        self.added[name] = series
        return name

    def _require_length(self, length: int, argument: str) -> None:
        self._length = self._length or (length, quoted(argument))
        if length != self._length[0]:
            raise SpecError(
                f"{quoted(argument)} has {length:,} values, and {self._length[1]} has {self._length[0]:,}. Each needs "
                "one for every row."
            )

    def _require_index(self, index: "pd.Index[Any]", argument: str) -> None:
        self._index = self._index or (index, quoted(argument))
        if not index.equals(self._index[0]):
            raise SpecError(
                f"{quoted(argument)} has another index than {self._index[1]}, so their rows may not be the same ones. "
                "To match them by label, use `.reindex`. If they are already in the same order, pass `.to_numpy()`."
            )

    def table(self) -> Any:
        """The user's own is left as it was."""
        if not self.added:
            return self.data
        import pandas as pd

        if self.data is not None and not _is_from(self.data, "pandas"):
            return _with_columns(self.data, self.added)
        own = [] if self.data is None else [self.data.reset_index(drop=True)]
        whole = pd.concat([*own, pd.DataFrame(self.added, copy=False)], axis=1)
        return whole.set_axis(self._index[0]) if self._index else whole


def _has_series(columns: Mapping[Any, Any]) -> bool:
    return any(_is_from(values, "pandas") for values in columns.values())


def _as_series(values: Any, argument: str) -> "pd.Series[Any]":
    import pandas as pd

    try:
        if hasattr(values, "to_pandas"):
            values = values.to_pandas()
        if not _is_from(values, "pandas") and not isinstance(values, list | tuple | range):
            values = np.asanyarray(values)
        frame = pd.DataFrame(values) if is_table(values) or isinstance(values, pd.DataFrame) else None
        if frame is None and is_array(values):
            return pd.Series(values)
    except (TypeError, ValueError, RuntimeError, ImportError) as error:
        raise SpecError(f"{quoted(argument)} cannot be read as a column: {first_line(error)}") from None
    if frame is None or frame.shape[1] != 1:
        found = "one value" if frame is None else f"{frame.shape[1]} columns"
        raise SpecError(f"{quoted(argument)} takes one column of values; found {found}.")
    return frame.iloc[:, 0]


def _with_columns(table: Any, added: "dict[str, pd.Series[Any]]") -> Any:
    """For a table of Polars or Arrow."""
    import pyarrow as pa

    whole = table.to_arrow() if hasattr(table, "to_arrow") else table
    for name, values in added.items():
        try:
            whole = whole.append_column(name, pa.array(values))
        except pa.ArrowException as error:
            raise SpecError(f"{quoted(name)} cannot be read as a column: {first_line(error)}") from None
    return whole
