"""The levels of an XGBoost model's categories."""

from contextlib import suppress
from itertools import accumulate, pairwise
from typing import Any

import pandas as pd

from ..errors import SpecError, quoted, require
from .input_errors import AmbiguousInput
from .origin import PANDAS_GAPS, Origin


def stored(native: Any, positions: list[int]) -> dict[int, Any]:
    """An Arrow array of levels for each of these features."""
    if not positions:
        return {}
    if not hasattr(native, "get_categories"):
        version = require("xgboost", "xgboost", "An XGBoost model").__version__
        raise SpecError(
            f"this model has categorical features, and XGBoost {version} cannot tell their levels. Fit and open it "
            "with XGBoost 3.1 or later, or pass a function that gives each feature its levels."
        )
    require("pyarrow", "xgboost", "An XGBoost model with categorical features")
    arrays = [levels for _, levels in native.get_categories(export_to_arrow=True).to_arrow() or []]
    if not arrays or any(arrays[position] is None for position in positions):
        raise SpecError(
            "this XGBoost model has categorical features but not their levels. Fit it on a DataFrame with XGBoost "
            "3.1 or later, or pass a function that gives each feature its levels."
        )
    return {position: arrays[position] for position in positions}


def may_be_garbled(levels: Any) -> bool:
    """XGBoost cuts the bytes of its levels by their lengths in characters, which is right only for ASCII."""
    return "string" in str(levels.type) and not all(level.isascii() for level in _as_bytes(levels))


def read(levels: Any, column: "pd.Series[Any]", origin: Origin) -> pd.Index:
    """Garbled levels are taken from the data, if its own would be garbled in just the same way."""
    if not may_be_garbled(levels):
        index: pd.Index = pd.Index(levels.to_pandas())
        return index
    values = sorted(map(str, column.dropna().unique()))
    declared = [str(level) for level in getattr(column.dtype, "categories", ())]
    present = [value for value in values if value not in PANDAS_GAPS]
    for candidate in (declared, values, present, ["", *present], *_value_labels(column, origin)):
        if _garbled(candidate) == _as_bytes(levels):
            return pd.Index(candidate)
    with suppress(UnicodeDecodeError):
        whole = [level.decode() for level in _as_bytes(levels)]
        if set(present) <= set(whole) and not all(value.isascii() for value in values):
            return pd.Index(whole)
    raise AmbiguousInput(
        f"has levels of {quoted(column.name)} with letters beyond ASCII, which XGBoost does not store whole, and "
        "the data does not hold just the same levels. Fit it on ASCII levels, or pass a function that gives the "
        "feature its levels."
    )


def _value_labels(column: "pd.Series[Any]", origin: Origin) -> list[list[str]]:
    """The levels that its value labels could have made: all or those in use, by code or in alphabetical order."""
    by_code = sorted(origin.value_labels, key=lambda pair: pair[1])
    codes = set(column.dropna().unique())
    every, in_use = [label for label, _ in by_code], [label for label, code in by_code if code in codes]
    return [every, in_use, sorted(every), sorted(in_use)]


def _as_bytes(levels: Any) -> list[bytes]:
    return list(levels.cast("binary").to_pylist())


def _garbled(levels: list[str]) -> list[bytes]:
    joined = "".join(levels).encode()
    return [joined[start:stop] for start, stop in pairwise(accumulate(map(len, levels), initial=0))]
