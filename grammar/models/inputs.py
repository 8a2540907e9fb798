"""Turns columns as the data stores them into columns as a model was fitted on them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..data.spelling import canonical
from ..setting import Field

Series = pd.Series


def matches(column: "Series[Any]", levels: Sequence[Any]) -> dict[Any, Any]:
    """The model's level for each value that has one: the same, or else the same but for spaces or a number's form."""
    exact = {level: level for level in levels}
    stripped = {str(level).strip(): level for level in levels}
    by_value = {_value(level): level for level in levels}
    found = {}
    for value in column.dropna().unique():
        for known, key in ((exact, value), (stripped, str(value).strip()), (by_value, _value(value))):
            if key in known:
                found[value] = known[key]
                break
    return found


def _value(level: Any) -> str:
    """A number or a truth value however it is spelt. Other text keeps its letter case."""
    text = str(level).strip().removesuffix(" 00:00:00")
    spelt = canonical(text.lstrip("0") or "0") if text.isdecimal() else canonical(text)
    return text if spelt == text.casefold() else spelt


def assign(columns: list["Series[Any]"], lists: list[Sequence[Any]], likely: list[bool]) -> list[int]:
    """Which column each list of levels belongs to, given only that both are in the same order.

    LightGBM keeps no more than that, so the choice is the one whose levels fit the values best.
    """
    heads = [column.iloc[:500].dropna() for column in columns]
    best: list[tuple[float, list[int]]] = [(0.0, [])] * (len(columns) + 1)
    for levels in lists:
        fits = [head.isin(list(matches(head, levels))).mean() if len(head) else 0.5 for head in heads]
        ending = [(total + fits[i] + likely[i] / 10, [*chosen, i]) for i, (total, chosen) in enumerate(best[:-1])]
        best = [(-np.inf, [])]
        for option in ending:
            best.append(max(best[-1], option, key=lambda choice: choice[0]))
    return best[-1][1]


def with_levels(column: "Series[Any]", levels: Sequence[Any], as_category: bool) -> "Series[Any]":
    known = matches(column, levels)
    if as_category:
        return pd.Series(pd.Categorical(column.astype(object).map(known), categories=list(levels)), index=column.index)
    return column.astype(object).map({value: value for value in column.dropna().unique()} | known).infer_objects()


def as_stored(column: "Series[Any]", source: Field, textual: bool) -> "Series[Any]":
    """For a feature whose levels the model does not list. `textual` says that the model takes it as a label."""
    dtype = source.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return with_levels(column, dtype.categories.tolist(), as_category=True).astype(dtype)
    if isinstance(dtype, pd.DatetimeTZDtype):
        return pd.Series(column.dt.tz_localize(dtype.tz, ambiguous=True, nonexistent="shift_forward"))
    holds_gaps = not (isinstance(dtype, np.dtype) and dtype.kind in "iub" and column.isna().any())
    if dtype is not None and dtype != np.dtype(object) and holds_gaps:
        return column.astype(dtype)
    if source.kind == "text" or (textual and pd.api.types.is_string_dtype(column.dropna())):
        return column.astype(object if dtype == np.dtype(object) else "str")
    if source.kind == "date" or column.dtype == "float32":
        return column
    if column.isna().any():
        return column.astype(float)
    return (
        column.astype(bool)
        if source.kind == "boolean"
        else column.astype(float).astype("int64" if source.whole else float)
    )
