"""Tables as CSV files."""

import csv
import io
import re
from typing import Any

from .tables import Table, is_text

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")


def guarded(text: str) -> str:
    """A leading apostrophe makes a spreadsheet show as text what it would otherwise run."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _cell(value: Any) -> str:
    return "" if value is None or value != value else f"{value + 0.0:.12g}"


def to_csv(table: Table, for_spreadsheets: bool = True) -> bytes:
    """Numbers have 12 significant digits, and an undefined one is blank."""
    guard = guarded if for_spreadsheets else str
    columns = [
        [guard(value) if isinstance(value, str) else _cell(value) for value in column.tolist()]
        if is_text(column)
        else map(_cell, column.tolist())
        for column in table.values()
    ]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([list(table), *zip(*columns, strict=True)])
    # Excel reads UTF-8 rightly only after a byte-order mark, which plain ASCII is better without.
    content = text.getvalue()
    return content.encode("utf-8-sig" if for_spreadsheets and not content.isascii() else "utf-8", errors="replace")
