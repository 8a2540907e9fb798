"""Finds the rows that are no cases but sum up others: totals, subtotals and averages.

The label of such a row is often in a column that the spec does not use, or in the index of a DataFrame, so it is told
by its numbers: they match the sum or the mean of the rows beside it too closely for chance.
"""

import math
import re
import warnings
from contextlib import suppress

import numpy as np

from ..common.tables import Array
from ..engines import sql
from ..engines.engine import Engine, one_row
from ..errors import SpecError
from .column import Column
from .parts import Stack

_SEARCHED_ROWS = 100_000
_MOST_COLUMNS = 8
_LABEL_COLUMNS = 30
_LABEL = re.compile(r"((grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt|合计|合計):?", re.IGNORECASE)
_LAST_ROWS = 4
_LONG_RUN = 10
_LONGEST_FOOTER = 8
_CHANCE = 1e-5
"""A row is left out only if a real one would be less likely than this to match as well."""
_DISAGREEMENT = 30
"""How much a column that is neither a sum nor a mean counts against the others."""


def condition(engine: Engine, relation: str, columns: list[Column], stack: Stack | None = None) -> str | None:
    """SQL that is true of the rows that sum up others, or None if there are none. The outcome comes first.

    `stack` is the table that the relation was read from, in the same order.
    """
    values = [column.number for column in columns[:_MOST_COLUMNS]]
    if not values:
        return None
    selected = {f"v{index}": value for index, value in enumerate(values)}
    head = engine.table(sql.select(selected, relation) + f" LIMIT {_SEARCHED_ROWS + 1}")
    rows = np.column_stack(list(head.values())).astype(float)
    if len(rows) > _SEARCHED_ROWS:
        return _grand_total(engine, relation, values[0], rows[:, 0])
    rows[~np.isfinite(rows)] = np.nan
    places = np.flatnonzero(~np.isnan(rows).all(axis=1))
    rows = rows[places]
    found = _found_in(rows)
    if not found and stack and _ends_in_an_outlier(rows) and _is_labelled_total(engine, stack, int(places[-1])):
        found = [rows[-1]]
    matches = " OR ".join(dict.fromkeys(_equal_to(values, row) for row in found))
    return f"coalesce({matches}, FALSE)" if found else None


def _equal_to(values: list[str], row: Array) -> str:
    pairs = zip(values, row, strict=True)
    tests = [f"{value} IS NULL" if np.isnan(own) else f"{value} = {sql.number(own)}" for value, own in pairs]
    return f"({' AND '.join(tests)})"


def _ends_in_an_outlier(rows: Array) -> bool:
    sizes = np.abs(np.nan_to_num(rows))
    return len(rows) > 2 and bool((sizes[-1] > 1.5 * sizes[:-1].max(axis=0)).any())


def _is_labelled_total(engine: Engine, stack: Stack, place: int) -> bool:
    """A total of only some rows, as under a spreadsheet's filter, is no sum that could be checked."""
    positions = list(range(min(len(stack.names), _LABEL_COLUMNS)))
    # These columns are not the spec's, so a fault in them is no error.
    with suppress(SpecError):
        cells = {f"v{index}": f"TRY_CAST(c{index} AS VARCHAR)" for index in positions}
        row = one_row(engine, f"{sql.select(cells, stack.load(positions).relation)} LIMIT 1 OFFSET {place}")
        return any(_LABEL.fullmatch(str(cell).strip()) for cell in row.values())
    return False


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


def _found_in(rows: Array) -> list[Array]:
    units = np.array([_last_digit(column) for column in rows.T])
    # A total may stand under its rows or above them, and anywhere once they are sorted.
    found = _footer(rows, units) or [own[row] for own in (rows, rows[::-1]) for row in _summaries(own, units)]
    if len(found) > 2 and _count_twice(found, rows, units):
        raise _subtotals()
    return found or _largest_if_total(rows, units)


def _count_twice(found: list[Array], rows: Array, units: Array) -> bool:
    """Whether the rows that are left add up to twice the grand total, as the margins of a second field make them."""
    left = rows[~np.isin(rows[:, 0], [row[0] for row in found])]
    largest = max(found, key=lambda row: np.nansum(np.abs(row)))
    return _chance(2 * largest, left, units, sums_only=True) < _CHANCE


def _subtotals() -> SpecError:
    return SpecError(
        "some rows are subtotals or summaries of the others, and not all such rows can be told from real ones. Remove "
        "them from the data, or leave them out with `where`."
    )


def _footer(rows: Array, units: Array) -> list[Array]:
    """Last rows that give the others' least, greatest or middle values beside their sum or mean."""
    for size in range(3, min(_LONGEST_FOOTER, len(rows) - _LONG_RUN) + 1):
        body, footer = rows[:-size], rows[-size:]
        sums = [_chance(row, body, units) < _CHANCE for row in footer]
        others = footer[np.logical_not(sums)]
        if 2 <= len(others) < size and all(_is_statistic(row, body, units) for row in others):
            if any((np.isnan(row) | (body == row)).all(axis=1).any() for row in others):
                raise _subtotals()
            return list(footer)
    return []


def _is_statistic(row: Array, body: Array, units: Array) -> bool:
    with warnings.catch_warnings(action="ignore"):
        statistics = [
            *np.nanquantile(body, [0, 0.25, 0.5, 0.75, 1], axis=0),
            np.nanstd(body, axis=0, ddof=1),
            np.count_nonzero(~np.isnan(body), axis=0),
        ]
    return any((np.isnan(row) | np.isclose(row, own, rtol=1e-6, atol=units / 2)).all() for own in statistics)


def _largest_if_total(rows: Array, units: Array) -> list[Array]:
    """A grand total is the sum of all other rows, or a half or a third of it where those include subtotals."""
    if len(rows) <= _LONG_RUN:
        return []
    sizes = np.abs(np.nan_to_num(rows[:, 0]))
    largest = int(sizes.argmax())
    others = np.delete(rows, largest, axis=0)
    if sizes[largest] < 1.2 * np.delete(sizes, largest).max():
        return []
    if _chance(rows[largest], others, units) < _CHANCE:
        return [rows[largest]]
    if any(_chance(times * rows[largest], others, units, sums_only=True) < _CHANCE / 100 for times in (2, 3, 7)):
        raise _subtotals()
    return []


def _summaries(rows: Array, units: Array) -> list[int]:
    """The rows that sum up those above them."""
    found = _chain(rows, units, shortest=2)
    # In a series such as 1, 2, 3 a real row is the sum of a short run. Subtotals go on to the end of the table.
    if len(found) > 1 and found[-1] == len(rows) - 1:
        return found
    found = _chain(rows, units, shortest=_LONG_RUN) if found else []
    if len(found) > 1 and found[-1] < len(rows) - _LAST_ROWS:
        raise _subtotals()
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
        is_round = np.abs(known - known.round(digits)) <= 1e-7 * np.abs(known) * 10.0**-digits
        if np.count_nonzero(is_round) > 0.7 * len(known):
            return 10.0**-digits
    return 0.0


def _slack(unit: Array | float, rows: Array | int, total: Array | float) -> Array:
    """A total may have been added up before it and its rows were rounded."""
    rounding = np.minimum(unit * (0.5 + np.sqrt(rows)), 0.02 * np.abs(total))
    return np.asarray(rounding + 1e-6 * np.abs(total))


def _chance(row: Array, block: Array, units: Array, sums_only: bool = False) -> float:
    """Roughly how likely a real row would be to match the block's sums or means as well as this one does."""
    known = [index for index, value in enumerate(row) if not np.isnan(value) and _count(block[:, index]) >= 2]
    as_sums = {i: _chance_as_sum(row[i], block[~np.isnan(block[:, i]), i], units[i]) for i in known}
    # Beside a total of weights, a mean may be weighted by them.
    weights = [np.ones(len(block)), *(block[:, i] for i, own in as_sums.items() if own is not None)]
    chance = 1.0
    for index, as_sum in as_sums.items():
        if as_sum is None and not sums_only:
            as_means = (_chance_as_mean(row[index], block[:, index], own, units[index]) for own in weights)
            chance *= min(as_means)
        else:
            chance *= _DISAGREEMENT if as_sum is None else as_sum
    return chance


def _count(column: Array) -> int:
    return int(np.count_nonzero(~np.isnan(column)))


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


def _chance_as_mean(value: float, column: Array, weights: Array, unit: float) -> float:
    usable = ~np.isnan(column) & (weights > 0)
    others = column[usable]
    if len(others) < 2:
        return _DISAGREEMENT
    # A mean is often saved with more digits than its rows, and may have been taken before they were rounded.
    slack = min(_last_digit(np.array([value])), unit) / 2 + 1e-7 * abs(value)
    rows_rounding = unit / math.sqrt(len(others)) if unit < 1 else 0
    gap = abs(value - np.average(others, weights=weights[usable]))
    if gap > slack + rows_rounding:
        return _DISAGREEMENT
    as_common = np.count_nonzero(others == value) / len(others)
    return max(as_common, min(1.0, max(slack, gap) / others.std())) if np.ptp(others) else 1.0
