"""Finds the table in a text file, and copies out the rows of one that an engine's strict reader refuses."""

import csv
import gzip
import io
import itertools
import re
import statistics
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import SpecError, first_line, quoted
from ..spec.source import Read
from ..words import plural

_HEAD_ROWS = 200
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE)
_DECIMAL = {mark: re.compile(rf"\s*-?(0\{mark}\d+|\d+\{mark}(\d{{1,2}}|\d{{4,}}))\s*%?") for mark in ".,"}


@dataclass(frozen=True)
class TextFile:
    path: Path
    label: str
    """The name that the user knows the file by."""
    delimiter: str
    names: list[str]
    header_row: int
    decimal: str | None
    """The decimal mark, where the spec or the first rows settle it."""
    unheaded: bool = False
    """Whether the header lacks the first column's name."""
    notes: tuple[str, ...] = ()

    @property
    def gzipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"


def fold(name: str) -> str:
    return name.strip().casefold()


def holds(row: list[str], wanted: set[str]) -> int:
    return len({fold(cell) for cell in row} & {fold(name) for name in wanted})


def inspect(path: Path, read: Read, wanted: set[str], scratch: str, label: str = "") -> TextFile:
    """The file as it is where its header is a plain first line; otherwise a tidy copy."""
    label = label or path.name
    head = _bytes(path, label, 1 << 20).decode("utf-8-sig", errors="replace")
    found = _find_header(path, label, head, read, wanted)
    plain = (
        found.header_row == 0
        and not found.unheaded
        and not read.encoding
        and not re.search(r'[\0\ufffd]|[,;\t|] +"', head)
    )
    return found if plain else tidy(path, label, read, wanted, scratch)


def _bytes(path: Path, label: str, size: int = -1) -> bytes:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            return stream.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise SpecError(f"cannot read {quoted(label)}: {first_line(error)}") from None


def _rows(lines: Iterator[str], delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(1 << 30)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=strict)


def _find_header(path: Path, label: str, text: str, read: Read, wanted: set[str]) -> TextFile:
    """The first row that holds most of the spec's columns, under the delimiter that finds the most."""
    lines = list(itertools.islice(io.StringIO(text[: 1 << 20], newline=""), _HEAD_ROWS))
    if not any(line.strip() for line in lines):
        raise SpecError(f"{quoted(label)} is empty: it has no header and no rows.")
    declared = _SEPARATOR_LINE.match(lines[0])
    candidates = []
    for delimiter in read.separator or (declared[1] if declared else ",;\t|" if re.search("[,;\t|]", text) else " "):
        rows = list(_rows(iter(lines), delimiter))
        widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
        usual = statistics.median_low(width for width in widths if width) if any(widths) else 0
        candidates += [
            ((holds(row, wanted), widths[index] >= max(2, usual - 1), -index, widths[index]), delimiter, rows)
            for index, row in enumerate(rows[:100])
            if widths[index]
        ]
    (_, _, minus_index, _), delimiter, rows = max(candidates, key=lambda candidate: candidate[0])
    cells = [cell for row in rows[1 - minus_index :] for cell in row]
    marks = [mark for mark, pattern in _DECIMAL.items() if any(map(pattern.fullmatch, cells))]
    decimal = read.decimal or (marks[0] if len(marks) == 1 else None)
    names, body = [name.strip() for name in rows[-minus_index]], [row for row in rows[1 - minus_index : -1] if row]
    # R's `write.table` gives its row names no heading.
    unheaded = (
        len(body) > 1 and all(len(row) == len(names) + 1 for row in body) and any(row[-1].strip() for row in body)
    )
    unheaded = unheaded and len({row[0] for row in body}) == len(body) and lines[1 - minus_index].startswith('"')
    return TextFile(path, label, delimiter, [""] * unheaded + names, -minus_index, decimal, unheaded)


def tidy(path: Path, label: str, read: Read, wanted: set[str], scratch: str) -> TextFile:
    """A copy in UTF-8 with the header first and every row of its width."""
    from bs4.dammit import UnicodeDammit

    raw = _bytes(path, label)
    try:
        text = (
            raw.decode(read.encoding)
            if read.encoding
            else UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"]).unicode_markup
        )
    except (LookupError, UnicodeError) as error:
        raise SpecError(f"cannot read {quoted(label)} with that `encoding`: {first_line(error)}") from None
    text = (text or "").removeprefix("\ufeff")
    found = _find_header(path, label, text, read, wanted)
    width, short = len(found.names), 0
    with tempfile.NamedTemporaryFile(
        "w", encoding="utf-8", newline="", suffix=".csv", dir=scratch, delete=False
    ) as copy:
        writer = csv.writer(copy, lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerow(found.names)
        for line, row in itertools.islice(_numbered(text, found), found.header_row + 1, None):
            if any(cell.strip() for cell in row[width:]):
                raise SpecError(
                    f"line {line:,} of {quoted(label)} has {len(row)} fields, and the header has {width}. A value "
                    f"that holds {quoted(found.delimiter)} needs quotes, and row names need a heading."
                )
            if len(row) > 1 or "".join(row).strip():
                short += len(row) < width
                writer.writerow(row[:width] + [""] * (width - len(row)))
    notes = (
        f"{label} has {plural(short, 'row')} with fewer fields than its header; the last fields were taken as blank.",
    )
    return replace(
        found, path=Path(copy.name), delimiter=",", header_row=0, unheaded=False, notes=notes if short else ()
    )


def _numbered(text: str, found: TextFile) -> Iterator[tuple[int, list[str]]]:
    """Rows with their line numbers. A stray quote must not swallow the rows after it."""
    lines = io.StringIO(text, newline="").readlines()
    reader = _rows(iter(lines), found.delimiter)
    start = 0
    for row in reader:
        end: int = reader.line_num  # type: ignore[attr-defined]
        if end - start > 1:
            try:
                list(_rows(iter(lines[start:end]), found.delimiter, strict=True))
            except csv.Error:
                raise SpecError(
                    f"line {start + 1:,} of {quoted(found.label)} opens a quote that does not close."
                ) from None
        yield start + 1, row
        start = end
