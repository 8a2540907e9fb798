"""Delimited text. DuckDB's strict reader takes a tidy file; the used columns of any other are copied out first."""

import codecs
import gzip
import io
import itertools
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING

from ..engines import sql
from ..engines.engine import has_row
from ..errors import SpecError, first_line, quoted
from ..spec.source import Read
from . import headers, ragged
from .parts import Declared, Loaded, Part

if TYPE_CHECKING:
    from ..engines.duck import Duck

_HEAD_BYTES = 1 << 20
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*$', re.IGNORECASE)
_DECIMAL = {mark: re.compile(rf"\s*-?(0\{mark}\d+|\d+\{mark}(\d{{1,2}}|\d{{4,}}))\s*%?") for mark in ".,"}
_SPACE_BEFORE_QUOTE = re.compile(r'[,;\t|] +"')


@dataclass(frozen=True)
class TextFile:
    path: Path
    label: str
    encoding: str | None
    delimiter: str
    names: list[str]
    header_row: int
    decimal: str | None
    """The decimal mark, where the spec or the first rows give it."""
    starts_tidy: bool
    """Whether it is in UTF-8, with a whole header on its first line."""

    @property
    def declared(self) -> Declared:
        # Semicolons are what a spreadsheet writes where the decimal mark is a comma.
        return Declared(untyped=True, decimal=self.decimal, point_in_doubt=self.delimiter == ";" and not self.decimal)


def inspect(path: Path, label: str, read: Read, wanted: set[str]) -> TextFile:
    with _opened(path, label) as stream:
        head = codecs.getincrementaldecoder("utf-8-sig")("replace").decode(stream.read(_HEAD_BYTES))
    in_utf8 = not read.encoding and not re.search("[\0\ufffd]", head)
    if not in_utf8:
        head = _text(path, label, read.encoding)[:_HEAD_BYTES]
    lines = list(itertools.islice(io.StringIO(head, newline=""), headers.HEAD_ROWS))
    if not any(line.strip() for line in lines):
        raise SpecError(f"{quoted(label)} is empty: it has no header and no rows.")

    tables = {delimiter: list(ragged.split(lines, delimiter)) for delimiter in _delimiters(lines[0], head, read)}
    found = {delimiter: headers.best_row(rows, wanted) for delimiter, rows in tables.items()}
    delimiter = max(found, key=lambda candidate: found[candidate][0])
    header_row = found[delimiter][1]
    names, body = [name.strip() for name in tables[delimiter][header_row]], tables[delimiter][header_row + 1 :]
    unheaded = _has_row_names(names, body) and lines[header_row + 1].startswith('"')
    tidy = in_utf8 and header_row == 0 and not unheaded and not _SPACE_BEFORE_QUOTE.search(head)
    names = ["", *names] if unheaded else names
    return TextFile(path, label, read.encoding, delimiter, names, header_row, read.decimal or _decimal(body), tidy)


def _delimiters(first_line: str, head: str, read: Read) -> str:
    if read.separator:
        return read.separator
    if declared := _SEPARATOR_LINE.match(first_line):
        return declared[1]
    return ",;\t|" if re.search("[,;\t|]", head) else " "


def _decimal(rows: list[list[str]]) -> str | None:
    cells = [cell for row in rows for cell in row]
    marks = [mark for mark, pattern in _DECIMAL.items() if any(map(pattern.fullmatch, cells))]
    return marks[0] if len(marks) == 1 else None


def _has_row_names(names: list[str], body: list[list[str]]) -> bool:
    """R's `write.table` gives its row names no heading."""
    rows = [row for row in body[:-1] if row]
    one_longer = len(rows) > 1 and all(len(row) == len(names) + 1 for row in rows)
    return one_longer and any(row[-1].strip() for row in rows) and len({row[0] for row in rows}) == len(rows)


def _is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def _opened(path: Path, label: str) -> Iterator["IO[bytes] | gzip.GzipFile"]:
    try:
        with gzip.open(path) if _is_gzipped(path) else path.open("rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        raise SpecError(f"cannot read {quoted(label)}: {first_line(error)}") from None


def _text(path: Path, label: str, encoding: str | None) -> str:
    from bs4.dammit import UnicodeDammit

    with _opened(path, label) as stream:
        raw = stream.read()
    try:
        text = (
            raw.decode(encoding) if encoding else UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"]).unicode_markup
        )
    except (LookupError, UnicodeError) as error:
        raise SpecError(f"cannot read {quoted(label)} with that `encoding`: {first_line(error)}") from None
    return (text or "").removeprefix("\ufeff")


def part_of(file: TextFile, duck: "Duck") -> Part:
    def load(positions: list[int]) -> Loaded:
        columns = [file.declared] * len(positions)
        if file.starts_tidy:
            with suppress(SpecError):
                relation = duck.define(
                    sql.select({f"c{i}": f"a{p}" for i, p in enumerate(positions)}, _scan(file)), True
                )
                if not _may_hide_rows(file, relation, duck):
                    return Loaded(relation, columns)
        relation, notes = _copied(file, positions, duck)
        return Loaded(relation, columns, notes)

    return Part(file.label, file.names, load)


def _scan(file: TextFile) -> str:
    return sql.read_csv(file.path, len(file.names), file.delimiter, header=True, gzipped=_is_gzipped(file.path))


def _may_hide_rows(file: TextFile, relation: str, duck: "Duck") -> bool:
    """Whether some cell has a line break and a whole row's delimiters, as one between two stray quotes would."""
    ((rows,),) = duck.rows(f"SELECT count(*) FROM {relation}")
    if not _has_quotes_and_extra_lines(file, rows):
        return False
    cells = [f"a{position}" for position in range(len(file.names))]
    suspects = " OR ".join(
        f"((contains({cell}, chr(10)) OR contains({cell}, chr(13))) "
        f"AND len(string_split({cell}, {sql.text(file.delimiter)})) >= {len(cells)})"
        for cell in cells
    )
    return has_row(duck, _scan(file), suspects)


def _has_quotes_and_extra_lines(file: TextFile, rows: int) -> bool:
    quotes, line_ends, last = False, 0, b""
    with _opened(file.path, file.label) as stream:
        while block := stream.read(_HEAD_BYTES):
            quotes = quotes or b'"' in block
            line_ends += block.count(b"\n")
            last = block
    lines = line_ends if last.endswith(b"\n") else line_ends + 1
    return quotes and lines != rows + 1


def _copied(file: TextFile, positions: list[int], duck: "Duck") -> tuple[str, list[str]]:
    text = _text(file.path, file.label, file.encoding)
    try:
        return _copied_text(text, file, positions, duck)
    except SpecError:
        if '\\"' not in text:
            raise
        # Spark and R's `write.table` put a backslash before a quote inside a cell, and do not double it.
        return _copied_text(text.replace('\\"', '""'), file, positions, duck)


def _copied_text(text: str, file: TextFile, positions: list[int], duck: "Duck") -> tuple[str, list[str]]:
    lines = io.StringIO(text, newline="").readlines()
    body = itertools.islice(ragged.numbered(lines, file.delimiter, file.label), file.header_row + 1, None)
    widths = ragged.Widths(file.names, file.delimiter, file.label)
    relation = duck.copy(([row[position] for position in positions] for row in widths.fitted(body)), len(positions))
    return relation, widths.judge(positions)
