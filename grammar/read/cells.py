"""A column of text, and the SQL that tidies its cells and finds the missing ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

from ..common.spelling import normalized
from ..engines import sql
from ..engines.engine import Engine, one_row
from ..errors import SpecError, quoted
from ..spec.source import Read
from .column import Need

_NOT_AVAILABLE = ("NA", "N/A", "NAN", "NULL", "<NA>", ".")
_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
MISSING_SPELLINGS = _NOT_AVAILABLE + _SPREADSHEET_ERRORS
_OUTER_SPACE = r"^\s+|\s+$"


def cleaned(cell: str, read: Read) -> str:
    """Text without outer spaces, or null where it is blank."""
    trimmed = f"nullif(trim(CAST({cell} AS VARCHAR)), '')"
    if not read.missing:
        return trimmed
    spellings = dict.fromkeys([*read.missing, *map(normalized, read.missing)])
    return f"CASE WHEN {sql.one_of(trimmed, spellings)} THEN NULL ELSE {trimmed} END"


def label(cell: str, read: Read) -> str:
    """As `cleaned`, and without outer tabs or line ends either, which are slower to look for."""
    text = f"CAST({cell} AS VARCHAR)"
    stray = " OR ".join(f"contains({text}, {sql.text(character)})" for character in "\t\n\r")
    trimmed = f"regexp_replace({text}, {sql.text(_OUTER_SPACE)}, '', 'g')"
    return cleaned(f"CASE WHEN {stray} THEN {trimmed} ELSE {text} END", read)


def level(engine: Engine, relation: str, cell: str, read: Read) -> str:
    """As `label`, and in one form for all text that looks the same."""
    unusual = engine.normalized(f"CAST({cell} AS VARCHAR)", relation)
    if unusual is None:
        return label(cell, read)
    condition, usual_form = unusual
    return f"CASE WHEN {condition} THEN {label(usual_form, read)} ELSE {label(cell, read)} END"


def available(text: str) -> str:
    """Null for the spellings of a missing value that hold wherever a number, a date or an outcome belongs."""
    return (
        f"CASE WHEN length({text}) < 8 AND {sql.one_of(f'upper({text})', MISSING_SPELLINGS)} THEN NULL ELSE {text} END"
    )


def row_of(engine: Engine, relation: str, value: str, condition: str, numbered: bool = False) -> tuple[str, Any]:
    """The first row that meets a condition, in words, and its value. A cluster's rows have no order to name.

    A relation that is `numbered` has each row's `place` already.
    """
    if not engine.local:
        return "a row", one_row(engine, sql.select({"v": value}, relation, condition) + " LIMIT 1").get("v")
    rows = relation if numbered else f"(SELECT *, row_number() OVER () AS place FROM {relation})"
    first = " ORDER BY place LIMIT 1" if numbered else " LIMIT 1"
    found = one_row(engine, sql.select({"v": value, "place": "place"}, rows, condition) + first)
    return f"data row {found['place']:,}" if found else "a row", found.get("v")


def plain_number(cell: str) -> str:
    """DuckDB would read `1_000`, which in a table is a code."""
    return f"CASE WHEN contains({cell}, '_') THEN NULL ELSE TRY_CAST({cell} AS DOUBLE) END"


@dataclass(frozen=True)
class Cells:
    """One column of text."""

    engine: Engine
    relation: str
    cell: str
    name: str
    need: Need
    read: Read
    decimal: str | None
    counted: str
    """Picks the rows that the type is inferred from: not those without an outcome, such as totals or units."""
    point_in_doubt: bool

    @property
    def points_may_group(self) -> bool:
        return self.decimal == "," or (self.point_in_doubt and not self.decimal)

    @property
    def text(self) -> str:
        return cleaned(self.cell, self.read)

    @property
    def value(self) -> str:
        return available(self.text)

    @property
    def plain(self) -> str:
        return plain_number(self.text)

    @cached_property
    def spellings(self) -> str:
        """Each distinct cell with its number of `rows`, so that slow tests are made once for each."""
        query = f"SELECT {self.cell}, count(*) AS n FROM {self.relation} WHERE {self.counted} GROUP BY 1"
        return self.engine.define(query, keep=True)

    def distinct(self, value: str, where: str, most: int) -> list[str]:
        rows = sql.select({"v": value}, self.spellings, where)
        query = f"SELECT DISTINCT v FROM ({rows}) WHERE v IS NOT NULL ORDER BY v LIMIT {most}"
        return list(self.engine.table(query)["v"])

    def refuse(self, condition: str, expected: str, hint: str) -> NoReturn:
        row, value = row_of(self.engine, self.relation, self.text, f"{self.counted} AND {condition}")
        raise SpecError(f"column {quoted(self.name)}, {row}: expected {expected}, found {quoted(value)}. {hint}")
