"""Turns columns as the data stores them into columns as a model was fitted on them."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from ..errors import listing, quoted
from ..read.cells import MISSING_SPELLINGS
from ..read.field import Field
from .input_errors import InputError, UnknownLevels
from .origin import PANDAS_GAPS

Series = pd.Series

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?")
_TRUTH_VALUES = {"true": 1, "false": 0}
_ROWS_TO_JUDGE = 50
"""With fewer rows, every value may well be a level that the model never saw."""
KEEP_AS_TEXT = "If a file spells them as the model does, list the column in `read: {text: [...]}`."


def value_of(level: Any) -> Decimal | str:
    """A number or a truth value however it is spelt. Other text keeps its letter case."""
    text = str(level).strip().removesuffix(" 00:00:00").removesuffix("T00:00:00")
    if text.casefold() in _TRUTH_VALUES:
        return Decimal(_TRUTH_VALUES[text.casefold()])
    return Decimal(text) if _NUMBER.fullmatch(text) else text


def marks_no_number(text: str) -> bool:
    """Whether this is how a file marks a gap among numbers."""
    return text.strip().upper() in ("", *MISSING_SPELLINGS)


def _single_precision(level: Any) -> Hashable:
    """A fraction as a float32 holds it, since a text file keeps only that many of such a level's digits."""
    value = value_of(level)
    if isinstance(value, Decimal) and value != value.to_integral_value():
        return np.float32(value)
    return value


_LIKENESSES: tuple[Callable[[Any], Hashable], ...] = (
    lambda level: level,
    lambda level: str(level).strip(),
    value_of,
    _single_precision,
)


def matches(column: "Series[Any]", levels: Sequence[Any]) -> dict[Any, Any]:
    """The model's level for each value that has one: the same, or else the same but for spaces or a number's form."""
    found, unmatched = {}, list(column.dropna().unique())
    for likeness in _LIKENESSES:
        if not unmatched:
            break
        alike = defaultdict(list)
        for level in levels:
            if not pd.isna(level):
                alike[likeness(level)].append(level)
        for value in unmatched:
            candidates = alike.get(likeness(value), [])
            if len(candidates) > 1:
                raise InputError(
                    f"has the levels {listing(candidates)}, and {quoted(value)} in {quoted(column.name)} could be "
                    "any of them. Store the column as text, spelt as the model spells it."
                )
            if candidates:
                found[value] = candidates[0]
        unmatched = [value for value in unmatched if value not in found]
    return found


def require_a_known_level(column: "Series[Any]", levels: Sequence[Any]) -> None:
    if len(column) <= _ROWS_TO_JUDGE or column.nunique() < 2 or matches(column, levels):
        return
    found, known = listing(column.dropna().unique(), 5), listing(levels, 5)
    message = f"knows none of the values of {quoted(column.name)}: the data has {found}, and the model {known}."
    raise UnknownLevels(f"{message} {KEEP_AS_TEXT}" if lost_its_spelling(column, levels) else message)


def lost_its_spelling(column: "Series[Any]", levels: Sequence[Any]) -> bool:
    """Whether the model knows text, such as `10%`, where the column holds numbers or dates."""
    return column.dtype.kind in "iufM" and any(isinstance(level, str) for level in levels)


def as_category(column: "Series[Any]", levels: Sequence[Any]) -> "Series[Any]":
    """A pandas category with the model's levels, in the model's order. Any other value is missing."""
    code_of = {level: code for code, level in enumerate(levels)}
    known = matches(column, levels)
    positions, values = pd.factorize(column)
    # A gap has the position -1, and so takes the last code.
    codes = np.array([*(code_of[known[value]] if value in known else -1 for value in values), -1])
    category = pd.Categorical.from_codes(codes[positions], categories=pd.Index(list(levels)))
    return pd.Series(category, index=column.index, name=column.name)


def as_levels(column: "Series[Any]", levels: Sequence[Any]) -> "Series[Any]":
    """Each value as the model spells it. A value that the model does not know stays as it is."""
    known = matches(column, levels)
    positions, values = pd.factorize(column)
    gap = _gap_level(column, levels)
    spelt = np.array([*(known.get(value, value) for value in values), gap], dtype=object)
    result = pd.Series(spelt[positions], index=column.index, name=column.name, dtype=object)
    if gap is None or any(isinstance(level, str) for level in levels):
        return result
    return result.infer_objects()


def _gap_level(column: "Series[Any]", levels: Sequence[Any]) -> float | None:
    """To scikit-learn, None and NaN are two levels; in a file they are one."""
    if not any(level is None for level in levels):
        return np.nan
    if column.isna().any() and any(level is not None and pd.isna(level) for level in levels):
        raise InputError(
            f"was fitted with both None and NaN as levels of {quoted(column.name)}, and a gap in the data could be "
            "either. Fit it with one of them, or leave those rows out with `where`."
        )
    return None


def as_number(column: "Series[Any]") -> "Series[float]":
    """For a feature that the model takes as a number, whether the data holds it as a category, as text or as one."""
    if column.dtype.kind in "biuf":
        numbers = column.to_numpy(float, na_value=np.nan)
    else:
        positions, values = pd.factorize(column)
        parsed = [np.nan if _is_gap_text(value) else value_of(value) for value in values]
        if words := [value for value in parsed if isinstance(value, str)]:
            raise InputError(
                f"takes {quoted(column.name)} as a number; found {listing(words, 3)}. Turn it into the numbers that "
                "the model was fitted on, under `data.columns`."
            )
        numbers = np.array([*parsed, np.nan], dtype=float)[positions]
    return pd.Series(numbers, index=column.index, name=column.name)


def _is_gap_text(value: Any) -> bool:
    return isinstance(value, str) and (value in PANDAS_GAPS or marks_no_number(value))


def as_text(column: "Series[Any]", spell: Callable[[Any], str] = str) -> "Series[Any]":
    """Labels as text, and gaps as gaps. A gap turns whole numbers into floats, so 1.0 is spelt `1`."""
    positions, values = pd.factorize(column)
    plain = [int(value) if isinstance(value, float | np.floating) and value % 1 == 0 else value for value in values]
    spelt = np.array([*map(spell, plain), np.nan], dtype=object)
    return pd.Series(spelt[positions], index=column.index, name=column.name, dtype=object)


def as_stored(column: "Series[Any]", source: Field, is_label: bool) -> "Series[Any]":
    """For a feature whose levels are not known. `is_label` says that the model takes it as a label."""
    dtype = source.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return as_category(column, dtype.categories.tolist()).astype(dtype)
    if isinstance(dtype, pd.DatetimeTZDtype):
        return pd.Series(column.dt.tz_localize(dtype.tz, ambiguous=True, nonexistent="shift_forward"))
    cannot_hold_gaps = isinstance(dtype, np.dtype) and dtype.kind in "iub"
    is_object = isinstance(dtype, np.dtype) and dtype.kind == "O"
    if dtype is not None and not is_object and not (cannot_hold_gaps and column.isna().any()):
        return column.astype(dtype)
    holds_text = pd.api.types.infer_dtype(column.dropna().astype(object)) == "string"
    if (is_label and holds_text) or (source.kind == "text" and (holds_text or column.isna().all())):
        # Before pandas 3, `astype` spells a gap as text.
        return column.astype(object if is_object else "str").where(column.notna(), np.nan)
    if source.kind == "date" or column.dtype == "float32":
        return column
    return _plain_numbers(column, source)


def _plain_numbers(column: "Series[Any]", source: Field) -> "Series[Any]":
    """The types that pandas reads from a file: booleans or whole numbers, unless a gap makes them floats."""
    if column.isna().any():
        return as_number(column)
    if source.kind == "boolean":
        return as_number(column).astype(bool)
    if column.dtype.kind in "iu" and source.kind == "text":
        return pd.Series(column.to_numpy(), index=column.index, name=column.name)
    if source.whole or (source.value_labels and (column % 1 == 0).all()):
        return column.astype("int64") if column.dtype.kind in "iu" else as_number(column).astype("int64")
    return as_number(column)
