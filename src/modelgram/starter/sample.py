"""The sampled rows, as plain columns."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..grammar.common.spelling import canonical
from ..grammar.common.tables import Array
from . import names

MOST_CLASSES = 200
_ROUNDING = 1e-6
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_PRINTED_LIST = re.compile(rf"\[\s*{_NUMBER}(?:\s*,\s*{_NUMBER})+\s*\]")


@dataclass(frozen=True, eq=False)
class SampledColumn:
    name: str
    kind: str
    """`number`, `text`, `boolean`, `date`, `list`, or `unread` for one that a spec could not use as it is."""
    values: Array
    """Doubles with NaN for a number or a date; otherwise objects, with None."""
    expression: str = ""
    """The SQL that makes it, where it is not in the file."""

    @property
    def sql(self) -> str:
        return self.expression or '"' + self.name.replace('"', '""') + '"'

    @cached_property
    def present(self) -> Array:
        if self.values.dtype == object:
            return np.array([value is not None for value in self.values], dtype=bool)
        return np.asarray(np.isfinite(self.values))

    @cached_property
    def distinct(self) -> Array:
        known = self.values[self.present]
        return np.array(sorted(set(known)), dtype=object) if known.dtype == object else np.unique(known)

    @property
    def numeric(self) -> bool:
        return self.kind == "number" and len(self.distinct) > 0

    @cached_property
    def whole(self) -> bool:
        return self.numeric and bool(np.all(self.distinct == np.floor(self.distinct)))

    @property
    def within_0_and_1(self) -> bool:
        return self.numeric and bool(self.distinct[0] >= -_ROUNDING and self.distinct[-1] <= 1 + _ROUNDING)

    @property
    def probability(self) -> bool:
        return self.within_0_and_1 and not self.whole

    @cached_property
    def labels(self) -> dict[str, list[str | float]]:
        """Each class under its canonical label, with its spellings. Empty unless the values could be classes."""
        if len(self.distinct) > MOST_CLASSES or not (self.whole or self.kind in ("text", "boolean")):
            return {}
        spellings: dict[str, list[str | float]] = {}
        for value in self.distinct.tolist():
            spellings.setdefault(canonical(value), []).append(value)
        return spellings

    @cached_property
    def codes(self) -> Array:
        """Each row's position in `labels`, or -1."""
        codes = np.full(len(self.values), -1)
        for code, spellings in enumerate(self.labels.values()):
            for spelling in spellings:
                codes[self.values == spelling] = code
        return codes

    def has(self, label: str) -> Array:
        """Which rows are of this class."""
        return np.asarray(self.codes == list(self.labels).index(label))

    def spelling(self, label: str) -> str:
        stored = self.labels[label][0]
        return stored if isinstance(stored, str) else label


def tidy(columns: list[SampledColumn]) -> list[SampledColumn]:
    """The columns with each list of scores taken apart."""
    return [part for column in columns for part in _taken_apart(column)]


def _taken_apart(column: SampledColumn) -> list[SampledColumn]:
    """A column for each element of a list of scores, named for its class: `probability[2]` is `probability_1`."""
    if not names.score_rank(column.name):
        return [] if column.kind == "list" else [column]
    known = column.values[column.present]
    if column.kind == "list":
        lists, source = list(known), column.sql
    elif column.kind == "text" and len(known) and all(map(_PRINTED_LIST.fullmatch, known)):
        lists, source = [text[1:-1].split(",") for text in known], f"cast({column.sql} as double[])"
    else:
        return [column]
    widths = set(map(len, lists))
    if len(widths) != 1 or not 0 < max(widths) <= MOST_CLASSES:
        return [SampledColumn(column.name, "unread", np.full(len(column.values), None))]
    elements = np.full((len(column.values), max(widths)), np.nan)
    elements[column.present] = np.array(lists, dtype=float)
    return [
        SampledColumn(f"{column.name}_{index}", "number", values, f"{source}[{index + 1}]")
        for index, values in enumerate(elements.T)
    ]
