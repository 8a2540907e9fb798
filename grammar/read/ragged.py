"""The rows of a text file that do not fit its header: too long, too short, or run together by a stray quote."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..common.words import plural
from ..errors import SpecError, quoted
from .cells import MISSING_SPELLINGS

_NUMBER = re.compile(r"[-+$€£¥ ]*[\d.,]*\d[\d.,]*([eE][-+]?\d+)?[ %€]*")
_PROFILED_ROWS = 1000

Shape = tuple[bool | None, ...]
"""For each cell of a row, whether it is a number, or None where it is blank."""


def split(lines: Iterable[str], delimiter: str, strict: bool = False) -> Any:
    csv.field_size_limit(1 << 30)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=strict)


def _shape(row: list[str]) -> Shape:
    cells = [cell.strip() for cell in row]
    return tuple(
        None if not cell or cell.upper() in MISSING_SPELLINGS else bool(_NUMBER.fullmatch(cell)) for cell in cells
    )


def numbered(lines: list[str], delimiter: str, label: str) -> Iterator[tuple[int, list[str]]]:
    """Rows with their line numbers. A stray quote must not swallow the rows after it."""
    reader = split(lines, delimiter)
    start = 0
    for row in reader:
        end = reader.line_num
        if end - start > 1:
            _check_quotes(row, lines[start:end], start + 1, delimiter, label)
        yield start + 1, row
        start = end


def _check_quotes(row: list[str], lines: list[str], number: int, delimiter: str, label: str) -> None:
    try:
        list(split(lines, delimiter, strict=True))
    except csv.Error:
        raise SpecError(f"line {number:,} of {quoted(label)} opens a quote that does not close.") from None
    numbers = [position for position, is_number in enumerate(_shape(row)) if is_number]

    def looks_like_a_row(line: str) -> bool:
        cells = _shape(line.replace('"', "").split(delimiter))
        return len(cells) == len(row) and False not in (cells[position] for position in numbers)

    alike = sum(map(looks_like_a_row, lines))
    if alike >= 2 and alike > len(lines) / 2:
        raise SpecError(
            f"a quote opens on line {number:,} of {quoted(label)} and closes on line {number + len(lines) - 1:,}, "
            f"which would make one cell of {len(lines):,} lines that look like rows. Remove the stray quotes, or "
            'double each and put its cell in quotes, as in `"15"" screen"`.'
        )


class Widths:
    """Brings rows to the header's width, and judges at the end whether that was safe."""

    def __init__(self, names: list[str], delimiter: str, label: str) -> None:
        self._names, self._delimiter, self._label = names, delimiter, label
        self._whole_rows: list[list[str]] = []
        self._blank_ends = _blanks_at_end(names)
        self._short: dict[Shape, int] = {}
        """The first line of each kind of short row."""
        self._filled = 0

    def fitted(self, rows: Iterable[tuple[int, list[str]]]) -> Iterator[list[str]]:
        width = len(self._names)
        for line, row in rows:
            if len(row) >= width:
                self._see_whole(line, row)
                yield row
            elif "".join(row).strip():
                self._short.setdefault(_shape(row), line)
                self._filled += 1
                yield row + [""] * (width - len(row))

    def _see_whole(self, line: int, row: list[str]) -> None:
        width = len(self._names)
        if len(row) > width and "".join(row[width:]).strip():
            raise SpecError(
                f"line {line:,} of {quoted(self._label)} has {len(row)} fields, and the header has {width}. A value "
                f"that holds {quoted(self._delimiter)} needs quotes, and row names need a heading."
            )
        if len(self._whole_rows) < _PROFILED_ROWS:
            self._whole_rows.append(row[:width])
        # A row that is nearly all blank is a separator or a total, and says nothing of the others.
        if not row[width - 1] and sum(map(bool, row)) > 1:
            self._blank_ends = max(self._blank_ends, _blanks_at_end(row[:width]))

    def judge(self, used: list[int]) -> list[str]:
        """Refuses a short row whose values may have slid into the wrong columns, and otherwise gives a note."""
        if not self._short:
            return []
        shapes = list(map(_shape, self._whole_rows))
        kinds = [{shape[position] for shape in shapes} - {None} for position in range(len(self._names))]
        for shape, line in self._short.items():
            if not self._lacks_only_its_end(shape, kinds, used):
                raise SpecError(
                    f"line {line:,} of {quoted(self._label)} has {plural(len(shape), 'field')}, and the header has "
                    f"{len(self._names)}, so its values may be under the wrong columns. Give the row a "
                    f"{quoted(self._delimiter)} for each blank value."
                )
        rows = plural(self._filled, "row")
        return [f"{self._label} has {rows} with fewer fields than its header; the last fields were taken as blank."]

    def _lacks_only_its_end(self, shape: Shape, kinds: list[set[bool | None]], used: list[int]) -> bool:
        lacking = len(kinds) - len(shape)

        def fits_with_gap_at(gap: int) -> bool:
            cells = (*shape[:gap], *[None] * lacking, *shape[gap:])
            return all(cell is None or not kind or cell in kind for cell, kind in zip(cells, kinds, strict=True))

        is_remark = shape[0] is False and not any(cell is not None for cell in shape[1:])
        if is_remark:
            return True
        if not fits_with_gap_at(len(shape)):
            return False
        if lacking <= self._blank_ends:
            return True
        # No row shows that the last columns may be blank, so every other place for the gap must be ruled out.
        return not any(fits_with_gap_at(gap) for gap in range(min(len(shape), max(used) + 1)))


def _blanks_at_end(row: list[str]) -> int:
    return next((count for count, cell in enumerate(reversed(row)) if cell.strip()), len(row))
