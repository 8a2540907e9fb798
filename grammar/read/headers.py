"""Tells a table's header from the titles and notes above it."""

import statistics

from ..common.spelling import fold

HEAD_ROWS = 200
_LOWEST_HEADER = 100


def holds(row: list[str], wanted: set[str]) -> int:
    return len({fold(cell) for cell in row} & {fold(name) for name in wanted})


def best_row(rows: list[list[str]], wanted: set[str]) -> tuple[tuple[int, ...], int]:
    """The first row that holds most of the spec's columns and is about as wide as the rest; and how well it fits."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = statistics.median_low([width for width in widths if width] or [0])
    fits = {
        index: (holds(row, wanted), widths[index] >= max(2, usual - 1), -index, widths[index])
        for index, row in enumerate(rows[:_LOWEST_HEADER])
        if widths[index]
    }
    return max(((fit, index) for index, fit in fits.items()), default=((-1,), 0))
