"""Finds the rows that are no cases but sum up others: totals, subtotals and averages.

The label of such a row is often in a column that the spec does not use, or in the index of a DataFrame, so it is told
by its numbers alone: they match the sum or the mean of the rows beside it too closely for chance.
"""

import math

import numpy as np

from ..arrays import Array
from ..errors import SpecError
from . import sql
from .column import Column
from .engine import Engine, one_row

_SEARCHED_ROWS = 100_000
_MOST_COLUMNS = 8
_LAST_ROWS = 4
_LONG_RUN = 10
_CHANCE = 1e-5
"""A row is left out only if a real one would be less likely than this to match as well."""
_DISAGREEMENT = 30
"""How much a column that is neither a sum nor a mean counts against the others."""


def condition(engine: Engine, relation: str, columns: list[Column]) -> str | None:
    """SQL that is true of the rows that sum up others, or None if there are none. The outcome comes first."""
    values = [column.number for column in columns[:_MOST_COLUMNS]]
    if not values:
        return None
    selected = {f"v{index}": value for index, value in enumerate(values)}
    head = engine.table(sql.select(selected, relation) + f" LIMIT {_SEARCHED_ROWS + 1}")
    rows = np.column_stack(list(head.values())).astype(float)
    if len(rows) > _SEARCHED_ROWS:
        return _grand_total(engine, relation, values[0], rows[:, 0])
    rows[~np.isfinite(rows)] = np.nan
    rows = rows[~np.isnan(rows).all(axis=1)]
    # A total may stand under its rows or above them.
    found = [ordered[row] for ordered in (rows, rows[::-1]) for row in _summaries(ordered)]
    matches = " OR ".join(dict.fromkeys(_equal_to(values, row) for row in found))
    return f"coalesce({matches}, FALSE)" if found else None


def _equal_to(values: list[str], row: Array) -> str:
    tests = [f"{value} = {sql.number(own)}" for value, own in zip(values, row, strict=True) if not np.isnan(own)]
    return f"({' AND '.join(tests)})"


def _grand_total(engine: Engine, relation: str, value: str, head: Array) -> str | None:
    """In a long table, a value that equals the sum of all the others is proof enough."""
    if np.isin(head[1:][~np.isnan(head[1:])], (0, 1)).all():
        # Among outcomes of 0 and 1 a total is a stray value, which is refused without another pass.
        return None
    seen = one_row(
        engine, sql.select({"total": f"sum({value})", "low": f"min({value})", "high": f"max({value})"}, relation)
    )
    for extreme in (seen["low"], seen["high"]):
        if extreme and math.isfinite(extreme) and math.isclose(2 * extreme, seen["total"], rel_tol=1e-5):
            return _if_alone(engine, relation, f"coalesce({value} = {sql.number(extreme)}, FALSE)")
    return None


def _if_alone(engine: Engine, relation: str, test: str) -> str | None:
    return test if one_row(engine, sql.select({"n": "count(*)"}, relation, test))["n"] == 1 else None


def _summaries(rows: Array) -> list[int]:
    """The rows that sum up those above them."""
    units = np.array([_last_digit(column) for column in rows.T])
    found = _chain(rows, units, shortest=2)
    # In a series such as 1, 2, 3 a real row is the sum of a short run. Subtotals go on to the end of the table.
    if len(found) > 1 and found[-1] == len(rows) - 1:
        return found
    found = _chain(rows, units, shortest=_LONG_RUN) if found else []
    breaks_off = len(found) > 1 and found[-1] < len(rows) - _LAST_ROWS
    # A grand total is half the sum of the rows and their subtotals.
    is_half = not found and len(rows) > _LONG_RUN and _chance(2 * rows[-1], rows[:-1], units, sums_only=True) < _CHANCE
    if breaks_off or is_half:
        raise SpecError(
            "some rows are subtotals of those beside them, and not all such rows can be told from real ones. Remove "
            "them from the data."
        )
    return found


def _chain(rows: Array, units: Array, shortest: int) -> list[int]:
    """Each row that sums up the run since the last such row, or all the real rows so far."""
    found: list[int] = []
    run, start = rows[:0], 0

    def sums_up(row: int) -> bool:
        blocks = [rows[start:row] if row > start else run]
        if found:
            blocks.append(np.delete(rows[:row], found, axis=0))
        fewest = min(shortest, 3) if row >= len(rows) - _LAST_ROWS and len(rows) - row < row else shortest
        return any(len(block) >= fewest and _chance(rows[row], block, units) < _CHANCE for block in blocks)

    while start < len(rows) and (row := next(filter(sums_up, _candidates(rows, start, units)), None)) is not None:
        found.append(row)
        run, start = rows[start:row] if row > start else run, row + 1
    return found


def _candidates(rows: Array, start: int, units: Array) -> list[int]:
    """The row after a total, the last rows, and each row that in some column is the sum of its run."""
    run = np.nan_to_num(rows[start:])
    size = np.abs(run)
    # Only a value that is larger than all before it can be their sum, and those are few.
    largest = np.maximum.accumulate(size)
    places, columns = np.nonzero(size[2:] > largest[1:-1])
    places += 2
    before = np.cumsum(run, axis=0)[places - 1, columns]
    close = np.abs(before - run[places, columns]) <= _slack(units[columns], places, before)
    last = range(max(start, len(rows) - _LAST_ROWS), len(rows))
    return sorted({start, *last, *(start + places[close]).tolist()})


def _last_digit(column: Array) -> float:
    """The place value of the last decimal that most of the column was saved with."""
    known = column[~np.isnan(column)]
    known = known[:: len(known) // 200 + 1]
    for digits in range(10):
        if np.count_nonzero(np.abs(known - known.round(digits)) <= 1e-7 * np.abs(known) * 10.0**-digits) > 0.7 * len(
            known
        ):
            return 10.0**-digits
    return 0.0


def _slack(unit: Array | float, rows: Array | int, total: Array | float) -> Array:
    """A total may have been added up before it and its rows were rounded."""
    rounding = np.minimum(unit * (0.5 + np.sqrt(rows)), 0.02 * np.abs(total))
    return np.asarray(rounding + 1e-6 * np.abs(total))


def _chance(row: Array, block: Array, units: Array, sums_only: bool = False) -> float:
    """Roughly how likely a real row would be to match the block's sums or means as well as this one does."""
    chance = 1.0
    for value, column, unit in zip(row, block.T, units, strict=True):
        others = column[~np.isnan(column)]
        if not np.isnan(value) and len(others) >= 2:
            own = _chance_as_sum(value, others, unit)
            if own is None and not sums_only:
                own = _chance_as_mean(value, others, unit)
            chance *= _DISAGREEMENT if own is None else own
    return chance


def _chance_as_sum(value: float, others: Array, unit: float) -> float | None:
    total = others.sum()
    # The total itself may be rounded more coarsely than its rows.
    slack = float(_slack(unit, len(others), total)) + min(_last_digit(np.array([value])) / 2, 1e-3 * abs(total))
    if abs(value - total) > slack:
        return None
    largest = np.abs(others).max()
    if abs(value) <= largest:
        return 1.0
    as_close = min(1.0, max(2 * abs(value - total), unit, 1e-7 * abs(value)) / abs(value))
    as_large = largest / abs(value) / len(others)
    return float(as_close * as_large)


def _chance_as_mean(value: float, others: Array, unit: float) -> float | None:
    # A mean is often saved with more digits than its rows, and may have been taken before they were rounded.
    slack = min(_last_digit(np.array([value])), unit) / 2 + 1e-7 * abs(value)
    if unit < 1:
        slack += unit / math.sqrt(len(others))
    if abs(value - others.mean()) > slack:
        return None
    as_common = np.count_nonzero(others == value) / len(others)
    return max(as_common, min(1.0, slack / others.std())) if np.ptp(others) else 1.0
