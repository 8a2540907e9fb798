"""pandas columns, from the user's own DataFrame or from a library that reads a file into one."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common.spelling import canonical, normalized
from .parts import Declared, Loaded, Part

if TYPE_CHECKING:
    import pandas as pd

    from ..engines.duck import Duck

    Series = pd.Series[Any]


@dataclass(frozen=True)
class Plain:
    """A column of a type that DuckDB reads without guessing."""

    values: "Series"
    declared: Declared = field(default_factory=Declared)
    twin: "Series | None" = None


def from_pandas(frame: "pd.DataFrame", duck: "Duck") -> Part:
    def load(positions: list[int]) -> Loaded:
        return hand_over([plain(frame.iloc[:, position]) for position in positions], duck)

    return Part("the table", [str(name) for name in frame.columns], load)


def hand_over(columns: list[Plain], duck: "Duck") -> Loaded:
    import pandas as pd

    named = {f"c{index}": column.values for index, column in enumerate(columns)}
    named |= {f"z{index}": column.twin for index, column in enumerate(columns) if column.twin is not None}
    given = duck.register(pd.DataFrame(named, copy=False))
    return Loaded(duck.define(f"SELECT * FROM {given}", keep=True), [column.declared for column in columns])


def plain(column: "Series") -> Plain:
    dtype = column.dtype
    order = tuple(map(level_name, getattr(dtype, "categories", ()))) if getattr(dtype, "ordered", False) else ()
    try:
        converted = _converted(column.reset_index(drop=True))
    except UnicodeError:
        return unreadable(len(column), "text that is not valid Unicode")
    return replace(converted, declared=replace(converted.declared, dtype=dtype, order=order))


def with_value_labels(column: "Series", labels: Mapping[Any, str]) -> Plain:
    """Labels stand for their codes where every value has one. A label for a few values leaves a number a number."""
    codes = column.reset_index(drop=True)
    numbered = all(map(_is_number, labels))
    # Two codes with one label are still two levels.
    uses = Counter(labels.values())
    names = {code: label if uses[label] == 1 else f"{label} ({canonical(code)})" for code, label in labels.items()}
    pairs = tuple((level_name(names[code]), float(code)) for code in sorted(names)) if numbered else ()
    if not labels or not codes.dropna().isin(list(labels)).all():
        unlabelled = plain(column)
        return replace(unlabelled, declared=replace(unlabelled.declared, value_labels=pairs))
    values = codes.map(names).astype("string")
    if not numbered:
        return Plain(values)
    declared = Declared(order=tuple(label for label, _ in pairs), twin="code", value_labels=pairs)
    return Plain(values, declared, codes.astype(float))


def _is_number(code: object) -> bool:
    return isinstance(code, int | float)


def level_name(level: object) -> str:
    return normalized(str(level)).strip()


def unreadable(rows: int, what: str) -> Plain:
    import pandas as pd

    return Plain(pd.Series(np.full(rows, np.nan)), Declared(unreadable=what))


def _converted(column: "Series") -> Plain:
    import pandas as pd

    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype) and pd.api.types.infer_dtype(dtype.categories) != "string":
        return _converted(_without_categories(column))
    if isinstance(dtype, pd.SparseDtype):
        return _converted(pd.Series(np.asarray(column)))
    if isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype):
        return Plain(column.astype("string"), Declared(untyped=True))
    if dtype.kind == "M" and getattr(getattr(dtype, "pyarrow_dtype", dtype), "tz", None):
        return Plain(
            column.dt.tz_localize(None), Declared(twin="instant"), column.dt.tz_convert("UTC").dt.as_unit("us")
        )
    if dtype.kind == "c":
        return unreadable(len(column), "complex numbers")
    if isinstance(dtype, np.dtype):
        return _from_numpy(column, dtype)
    if str(dtype).startswith("halffloat"):
        return Plain(column.astype("float32"))
    return Plain(column)


def _without_categories(column: "Series") -> "Series":
    import pandas as pd

    # Nullable types keep every digit of a whole number beside a missing value.
    categories = pd.Series(column.cat.categories)
    levels = categories.convert_dtypes() if categories.dtype.kind in "iub" else categories
    return pd.Series(levels.array.take(column.cat.codes.to_numpy(), allow_fill=True))


def _from_numpy(column: "Series", dtype: "np.dtype[Any]") -> Plain:
    if dtype.kind in "OSUV":
        return _from_objects(column.astype(object))
    if dtype.kind == "f" and dtype.itemsize not in (4, 8):
        return Plain(column.astype("float32" if dtype.itemsize < 4 else "float64"))
    return Plain(column if dtype.isnative else column.astype(dtype.newbyteorder("=")))


def _from_objects(column: "Series") -> Plain:
    import pandas as pd

    kind = pd.api.types.infer_dtype(column)
    if kind == "string":
        # Not every version of pandas tests that text can be encoded.
        "".join(column.dropna().unique()).encode()
        return Plain(column.astype("string"))
    if kind == "timedelta":
        return Plain(pd.to_timedelta(column))
    if kind in ("bytes", "complex"):
        return unreadable(len(column), "bytes" if kind == "bytes" else "complex numbers")
    present = column.dropna()
    if kind == "mixed" and not present.map(pd.api.types.is_scalar).all():
        return _from_lists(column)
    return Plain(column.astype("string"), Declared(untyped=True))


def _from_lists(column: "Series") -> Plain:
    """Lists and arrays of numbers, and the vectors that Spark's `toPandas` leaves."""

    def as_list(value: Any) -> list[float]:
        return list(map(float, value.toArray() if hasattr(value, "toArray") else np.asarray(value)))

    try:
        lists = column.map(as_list, na_action="ignore")
    except (TypeError, ValueError):
        return Plain(column.map(str, na_action="ignore").astype("string"))
    return Plain(lists.where(column.notna(), None))
