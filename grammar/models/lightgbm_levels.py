"""Finds the feature that each of a LightGBM model's lists of levels belongs to.

LightGBM keeps a list for each column that was a pandas category, in the order of the columns but without their names.
It also keeps the range or the codes that it saw in each feature. An assignment of lists to columns is judged by the
share of values that it would encode as something the model never saw, and must clearly beat every rival.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from ..common.tables import Array
from ..errors import listing, quoted
from . import inputs, recoding
from .input_errors import AmbiguousInput, InputError
from .origin import Origin

_TIE = 1e-9
_CLEAR_LEAD = 100
"""Where the columns disagree, a rival must cost this many times the best assignment to be dismissed."""
_NEW_FRACTIONS = 100
"""A column with this many more fractions than a list has levels is continuous, and is not worth looking up in it."""
_FOR_VALUE_LABELS = (
    " Define one with value labels under `data.columns` instead: as `c || ''` if it was a category of its labels, "
    "`CAST(c + 0 AS INTEGER) || ''` if of its codes, and `c + 0` if it was a number."
)


@dataclass(frozen=True)
class Training:
    """What the model saw in one feature: a range of numbers, a set of codes, or nothing that it could use."""

    span: tuple[float, float] | None = None
    codes: tuple[int, ...] | None = None

    @classmethod
    def parse(cls, summary: str) -> Self:
        if summary == "none":
            return cls()
        if summary.startswith("["):
            low, high = summary.strip("[]").split(":")
            return cls(span=(float(low), float(high)))
        return cls(codes=tuple(code for code in map(int, summary.split(":")) if code >= 0))

    @property
    def is_used(self) -> bool:
        return self.span is not None or self.codes is not None

    def could_be_codes(self, count: int) -> bool:
        """Whether it could have been a category with this many levels."""
        return all(value % 1 == 0 and 0 <= value < count for value in self.span or self.codes or ())

    def share_unseen(self, encoded: Array) -> float:
        if not len(encoded):
            return 0.0
        if self.span:
            return 1 - float(np.mean((encoded >= self.span[0]) & (encoded <= self.span[1])))
        if self.codes:
            return 1 - float(np.mean(np.isin(encoded, self.codes)))
        return float(np.mean(np.isnan(encoded)))


def find_owners(
    lists: list[list[Any]],
    columns: list["pd.Series[Any]"],
    training: list[Training],
    declared: list[bool],
    origins: list[Origin],
) -> dict[int, list[Any]]:
    """The levels by the position of their column. `declared` marks the columns that hold text or categories."""
    # A row for each column. Its choices are each of the lists, and last of all to be a plain number.
    encodings = [
        _encodings(column, lists, seen, origin) for column, seen, origin in zip(columns, training, origins, strict=True)
    ]
    costs = np.array([_costs(own, seen) for own, seen in zip(encodings, training, strict=True)])
    costs = _with_declared(costs, declared)

    totals = _lowest_totals(costs)
    if np.isinf(totals.min()):
        raise InputError(_misfit(lists, columns, encodings))
    choices = _best_choices(costs)
    close = totals <= _CLEAR_LEAD * totals.min() + _TIE
    unsure = [
        column.name
        for column, seen, own, choice, rivals in zip(columns, training, encodings, choices, close, strict=True)
        if seen.is_used and any(not _same(own[choice], own[rival]) for rival in np.flatnonzero(rivals))
    ]
    if unsure:
        has_labels = any(origin.value_labels for origin in origins)
        raise AmbiguousInput(
            f"keeps the levels of its categories without their names, and the data fits them to any of "
            f"{listing(unsure)}. List the columns that were pandas categories in `read: {{text: [...]}}`."
            f"{_FOR_VALUE_LABELS if has_labels else ''}"
        )
    return {position: lists[choice] for position, choice in enumerate(choices) if choice < len(lists)}


def _encodings(column: "pd.Series[Any]", lists: list[list[Any]], seen: Training, origin: Origin) -> list[Array | None]:
    """The column's known values as the trees would get them under each choice, or None where it is ruled out."""
    known = column.dropna()
    choices: list[Array | None] = []
    fractions = known[known % 1 != 0].nunique() if known.dtype.kind == "f" else 0
    for levels in lists:
        if seen.could_be_codes(len(levels)) and fractions <= _NEW_FRACTIONS + len(levels):
            codes = inputs.as_category(recoding.as_fitted(known, levels, origin), levels).cat.codes.to_numpy(float)
            choices.append(np.where(codes < 0, np.nan, codes))
        else:
            choices.append(None)
    try:
        return [*choices, inputs.as_number(known).to_numpy()]
    except InputError:
        return [*choices, None]


def _costs(encodings: list[Array | None], seen: Training) -> Array:
    """What is unseen under every choice is new data, and no evidence."""
    shares = np.array([np.inf if encoded is None else seen.share_unseen(encoded) for encoded in encodings])
    return shares if np.isinf(shares.min()) else shares - shares.min()


def _with_declared(costs: Array, declared: list[bool]) -> Array:
    """Columns of text or categories must take a list, unless that goes against the values."""
    forced = costs.copy()
    forced[declared, -1] = np.inf
    lowest = _lowest_totals(forced).min()
    own = costs[declared, :-1]
    is_one_for_each_list = own.shape[0] == own.shape[1] and bool((own.diagonal() < 0.5).all()) and np.isfinite(lowest)
    return forced if is_one_for_each_list or lowest <= _lowest_totals(costs).min() + _TIE else costs


def _running_costs(costs: Array) -> Array:
    """The lowest cost of giving the first `j` lists to the first `i` columns, at `[i, j]`."""
    running = np.full((len(costs) + 1, costs.shape[1]), np.inf)
    running[0, 0] = 0
    for i, own in enumerate(costs):
        running[i + 1] = running[i] + own[-1]
        running[i + 1, 1:] = np.minimum(running[i + 1, 1:], running[i, :-1] + own[:-1])
    return running


def _lowest_totals(costs: Array) -> Array:
    """For each column and choice, the cost of the best whole assignment that makes that choice."""
    before = _running_costs(costs)[:-1]
    backwards = np.column_stack([costs[::-1, :-1][:, ::-1], costs[::-1, -1]])
    after = _running_costs(backwards)[::-1, ::-1][1:]
    as_list = before[:, :-1] + after[:, 1:]
    as_number = (before + after).min(axis=1)
    totals: Array = np.column_stack([as_list, as_number]) + costs
    return totals


def _best_choices(costs: Array) -> list[int]:
    running = _running_costs(costs)
    as_number = remaining = costs.shape[1] - 1
    choices = []
    for i in reversed(range(len(costs))):
        if running[i + 1, remaining] == running[i, remaining] + costs[i, as_number]:
            choices.append(as_number)
        else:
            remaining -= 1
            choices.append(remaining)
    return choices[::-1]


def _same(one: Array | None, other: Array | None) -> bool:
    return one is not None and other is not None and np.array_equal(one, other, equal_nan=True)


def _misfit(lists: list[list[Any]], columns: list["pd.Series[Any]"], encodings: list[list[Array | None]]) -> str:
    textual = [column.name for column, own in zip(columns, encodings, strict=True) if own[-1] is None]
    known = listing(levels[0] for levels in lists if levels)
    return (
        f"has categories whose first levels are {known}, and these do not fit the columns that hold text: "
        f"{listing(textual) or quoted('none')}. Give each feature as the model was fitted on it."
    )
