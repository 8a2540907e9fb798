"""Workbooks. A sheet is read as the text that it would be saved as, so that both follow the same rules."""

import datetime
import itertools
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

from .. import limits
from ..errors import SpecError, choices, first_line, listing, quoted
from ..spec.source import Read
from . import headers
from .parts import Declared, Loaded, Part

if TYPE_CHECKING:
    from ..engines.duck import Duck

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>\s*<(?!/)')
_SMALL_SHEET = 1 << 20


def open_file(path: Path, label: str, read: Read, wanted: set[str], duck: "Duck") -> Part:
    from python_calamine import CalamineError

    try:
        sheet = _sheet(path, label, read.sheet, wanted)
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise SpecError(f"cannot read {quoted(label)} as a workbook: {first_line(error)}") from None
    head = _head(sheet)
    if not head:
        raise SpecError(f"{quoted(label)} is empty: it has no header and no rows.")
    _, header_row = headers.best_row(head, wanted)

    def load(positions: list[int]) -> Loaded:
        body = itertools.islice(_rows(sheet), header_row + 1, None)
        relation = duck.copy(([_as_text(row[position]) for position in positions] for row in body), len(positions))
        return Loaded(relation, [Declared(untyped=True, decimal=read.decimal or ".")] * len(positions))

    return Part(label, [name.strip() for name in head[header_row]], load)


def _sheet(path: Path, label: str, named: str | None, wanted: set[str]) -> Any:
    """The sheet that is named, or else the one that holds the spec's columns, or else the longest."""
    from python_calamine import CalamineWorkbook

    with path.open("rb") as stream:
        book = CalamineWorkbook.from_filelike(stream)
    if named is not None and named not in book.sheet_names:
        raise SpecError(f"{quoted(label)} has no sheet {quoted(named)}. {choices(named, book.sheet_names)}")
    names = [named] if named else book.sheet_names
    _refuse_far_cells(path, label, names)
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=_can_merge(path)) for name in names}
    if not wanted:
        return max(sheets.values(), key=lambda sheet: sheet.height)
    held = {name: max((headers.holds(row, wanted) for row in _head(s)), default=-1) for name, s in sheets.items()}
    best = [name for name in held if held[name] == max(held.values())]
    if len(best) > 1:
        raise SpecError(
            f"{quoted(label)} has several sheets that could be meant: {listing(best)}. Set `read: {{sheet: ...}}`."
        )
    return sheets[best[0]]


def _can_merge(path: Path) -> bool:
    """calamine does not give the merged cells of an `.ods` file."""
    return path.suffix.lower() != ".ods"


def _merged_down(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By the row where a merged cell starts, its column and its last row."""
    from python_calamine import MergedCellsNotSupported

    starts: dict[int, list[tuple[int, int]]] = {}
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            if bottom > top and left >= sheet.start[1]:
                starts.setdefault(top, []).append((left - sheet.start[1], bottom))
    return starts


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """The rows that hold anything. A cell that is merged downwards, as in a pivot table, is in each of its rows."""
    if not sheet.height:
        return
    starts = _merged_down(sheet)
    merged: dict[int, tuple[int, Any]] = {}
    for number, row in enumerate(sheet.iter_rows()):
        if row.count("") == len(row) or not any(not isinstance(cell, str) or cell.strip() for cell in row):
            continue
        merged |= {column: (last, row[column]) for column, last in starts.get(number, ()) if column < len(row)}
        for column, (last, value) in merged.items():
            if number <= last:
                row[column] = value
        yield row


def _head(sheet: Any) -> list[list[str]]:
    return [list(map(_as_text, row)) for row in itertools.islice(_rows(sheet), headers.HEAD_ROWS)]


def _as_text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def _refuse_far_cells(path: Path, label: str, names: list[str]) -> None:
    """calamine makes room for every cell up to the furthest, so one stray space can take gigabytes."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for name, member in _members(archive).items():
            if name in names and (cell := _far_cell(archive, member)):
                raise SpecError(
                    f"the sheet {quoted(name)} of {quoted(label)} has something in the cell {cell}, far from the rest, "
                    "if only a space. Delete that cell; or, if the data is on another sheet, set `read: {sheet: ...}`."
                )


def _members(archive: zipfile.ZipFile) -> dict[str, str]:
    """The file that holds each sheet of an `.xlsx` workbook."""
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/xl/") for link in links}
    found = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if targets.get(link) in archive.namelist():
            found[sheet.get("name", "")] = targets[link]
    return found


def _far_cell(archive: zipfile.ZipFile, member: str) -> str | None:
    size = archive.getinfo(member).file_size
    with archive.open(member) as stream:
        stated = _DIMENSION.search(stream.read(4096))
    if size > _SMALL_SHEET and stated and 1 < _column_number(stated[1]) * int(stated[2]) < size:
        return None
    # The stated range also covers cells that are only formatted, which cost nothing.
    cells = _FILLED_CELL.findall(archive.read(member))
    if not cells:
        return None
    widest = max({letters for letters, _ in cells}, key=_column_number)
    width, height = _column_number(widest), int(cells[-1][1])
    if width * height <= max(limits.SPARSE_SHEET_CELLS, 20 * len(cells)):
        return None
    too_long = height > 2 * len({row for _, row in cells})
    letters, row = cells[-1] if too_long else next(cell for cell in cells if cell[0] == widest)
    return str((letters + row).decode())


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number
