"""Decides by a model's own levels what a file leaves open: labels or codes, and what is a gap.

Each choice rests on the levels and the column's origin, and never on the rows at hand, so all batches get the same.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..common.spelling import normalized
from ..errors import listing, quoted
from . import inputs
from .input_errors import AmbiguousInput
from .origin import PANDAS_GAPS, Origin


def as_fitted(column: "pd.Series[Any]", levels: Sequence[Any], origin: Origin) -> "pd.Series[Any]":
    if knows_labels(column.name, levels, origin):
        column = _with_labels(column, levels, origin)
    if origin.text_may_be_gap:
        column = _with_gaps(column, levels, origin)
    if origin.gap_may_be_blank and _knows_blank_but_no_gap(levels):
        column = column.astype(object).where(column.notna(), "")
    return column


def knows_labels(name: Any, levels: Sequence[Any], origin: Origin) -> bool:
    """Whether the model was fitted on a column's value labels, and not on their codes."""
    if not origin.value_labels:
        return False
    by_label = _levels_among((label for label, _ in origin.value_labels), levels)
    if not by_label:
        return False
    by_code = _levels_among((code for _, code in origin.value_labels), levels)
    if by_label > by_code:
        return True
    labels_are_codes = all(inputs.value_of(label) == code for label, code in origin.value_labels)
    if by_code > by_label or labels_are_codes:
        return False
    raise AmbiguousInput(
        f"has the levels {listing(sorted(by_label | by_code), 5)}, which could be the value labels of {quoted(name)} "
        f"or their codes. Under `data.columns`, define it as `{name} || ''` for the labels, or `{name} + 0` for the "
        "codes."
    )


def _levels_among(values: Iterable[Any], levels: Sequence[Any]) -> set[str]:
    """Labels are text, so a level that is a number says nothing for them."""
    wanted = set(map(inputs.value_of, values))
    return {level for level in levels if isinstance(level, str) and inputs.value_of(normalized(level)) in wanted}


def _with_labels(column: "pd.Series[Any]", levels: Sequence[Any], origin: Origin) -> "pd.Series[Any]":
    """A code without a label stays a number, as pandas leaves it."""
    # The reader gives labels in one Unicode form, and the model has them as the file does.
    as_level = {normalized(level).strip(): level for level in levels if isinstance(level, str)}
    label_of = {code: as_level.get(label, label) for label, code in origin.value_labels}
    positions, codes = pd.factorize(column)
    labels = np.array([*(label_of.get(code, code) for code in codes), np.nan], dtype=object)
    return pd.Series(labels[positions], index=column.index, name=column.name, dtype=object)


def _with_gaps(column: "pd.Series[Any]", levels: Sequence[Any], origin: Origin) -> "pd.Series[Any]":
    """Text that spells a gap is one, unless the model has it as a level."""
    if column.dtype.kind != "O":
        return column
    spelt = [value for value in column.dropna().unique() if _spells_gap(value, origin)]
    if not spelt:
        return column
    known = {level.strip() for level in levels if isinstance(level, str)}
    gaps = [text for text in spelt if text.strip() not in known]
    return column.astype(object).mask(column.isin(gaps), np.nan)


def _spells_gap(value: Any, origin: Origin) -> bool:
    if not isinstance(value, str):
        return False
    return value in PANDAS_GAPS or (origin.is_parsed and inputs.marks_no_number(value))


def _knows_blank_but_no_gap(levels: Sequence[Any]) -> bool:
    knows_blank = any(isinstance(level, str) and not level for level in levels)
    return knows_blank and not any(pd.isna(level) for level in levels)
