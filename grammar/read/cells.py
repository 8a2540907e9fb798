"""Decides what the text in a column stands for, from every one of its values."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

from ..common.spelling import normalized
from ..common.words import plural
from ..engines import sql
from ..engines.engine import Engine, one_row
from ..errors import SpecError, quoted
from ..spec.source import Read
from . import dates
from .column import LARGEST_EXACT, Need, Reading

_NOT_AVAILABLE = ("NA", "N/A", "NAN", "NULL", "<NA>", ".")
_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
MISSING_SPELLINGS = _NOT_AVAILABLE + _SPREADSHEET_ERRORS
_FEW = 10
_CURRENCY = "[$€£¥]"
_SIGN = f"nullif(regexp_extract(v, '{_CURRENCY}', 0), '')"
_OUTER_SPACE = r"^\s+|\s+$"
_LIST = r'^(\{"type":\s*1,.*"values":\s*)?\[([-+\d.,eE\s]|[Nn]a[Nn]|null)*\]\}?$'
"""Numbers in brackets, as JSON, pandas and numpy write them, or a dense vector in Spark's JSON."""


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


def _plain(cell: str) -> str:
    """DuckDB would read `1_000`, which in a table is a code."""
    return f"CASE WHEN contains({cell}, '_') THEN NULL ELSE TRY_CAST({cell} AS DOUBLE) END"


def census(engine: Engine, rows: str, columns: dict[int, "Cells"]) -> dict[int, dict[str, int]]:
    """The counts that settle a column of plain numbers, for all the columns in one pass."""
    parsed = {f"c{i}": column.text for i, column in columns.items()}
    parsed |= {f"p{i}": _plain(column.text if column.read.missing else column.cell) for i, column in columns.items()}
    counts: dict[str, str] = {}
    for i in columns:
        too_long = f"abs(p{i}) > {LARGEST_EXACT} AND NOT contains(c{i}, '.') AND length(c{i}) > 15"
        counts |= {
            f"filled_{i}": f"count(c{i})",
            f"numbers_{i}": f"count(p{i})",
            f"codes_{i}": sql.count_if(f"(c{i} >= '00' AND c{i} < '0:') OR ({too_long})"),
            f"fractions_{i}": sql.count_if(_fractional(f"p{i}")),
            f"pointed_{i}": sql.count_if(f"contains(c{i}, '.')") if columns[i].points_may_group else "0",
        }
    found = one_row(engine, sql.select(counts, f"({sql.select(parsed, rows)})")) if columns else {}
    return {i: {name.partition("_")[0]: n for name, n in found.items() if name.endswith(f"_{i}")} for i in columns}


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
    """Picks the rows that have a say. A row without an outcome, such as a total or a row of units, has none."""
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
        return _plain(self.text)

    @cached_property
    def spellings(self) -> str:
        """Each distinct cell with its number of `rows`, so that slow tests are made once for each."""
        query = f"SELECT {self.cell}, count(*) AS n FROM {self.relation} WHERE {self.counted} GROUP BY 1"
        return self.engine.define(query, keep=True)

    def reading(self, counts: dict[str, int] | None) -> Reading:
        """`counts` come from `census`, where the first rows suggested numbers."""
        if self.need == "date":
            return dates.required(self)
        counts = counts or census(self.engine, self.spellings, {0: self})[0]
        clean = counts["filled"] == counts["numbers"]
        odd = [] if clean else self.distinct(self.value, f"{self.plain} IS NULL", 1000)
        if not odd and not counts["pointed"]:
            if self.need != "number" and (counts["codes"] or not counts["numbers"]):
                return self.as_text()
            quick = f"TRY_CAST({self.cell} AS DOUBLE)" if clean and not self.read.missing else self.plain
            return Reading("number", quick, whole=not counts["fractions"])
        if not counts["numbers"] and {value.lower() for value in odd} <= {"true", "false"}:
            return Reading("boolean", f"(lower({self.value}) = 'true')")
        if self.need != "number" and not counts["numbers"] and not any(re.search(r"\d", value) for value in odd):
            return self.as_text()
        try:
            return (self.need != "number" and dates.possible(self, odd)) or self._numbers(odd)
        except SpecError:
            if self.need == "lenient":
                return self.as_text()
            raise

    def as_list(self) -> Reading | None:
        """None unless every value is a list of numbers."""
        if self.distinct(self.value, f"NOT regexp_matches({self.value}, {sql.text(_LIST)})", 1):
            return None
        inside = f"regexp_extract({self.value}, '\\[\\s*([^\\[\\]]*?)\\s*\\]\\}}?$', 1)"
        return Reading("list", f"TRY_CAST(string_split_regex({inside}, '\\s*,\\s*|\\s+') AS DOUBLE[])")

    def as_text(self, note: str = "") -> Reading:
        tidy = level(self.engine, self.relation, self.cell, self.read)
        untidy = self.distinct(self.cell, f"{self.cell} IS DISTINCT FROM {tidy}", 1)
        return Reading("text", tidy if untidy else self.cell, note)

    def distinct(self, value: str, where: str, most: int) -> list[str]:
        rows = sql.select({"v": value}, self.spellings, where)
        query = f"SELECT DISTINCT v FROM ({rows}) WHERE v IS NOT NULL ORDER BY v LIMIT {most}"
        return list(self.engine.table(query)["v"])

    def refuse(self, condition: str, expected: str, hint: str) -> NoReturn:
        row, value = row_of(self.engine, self.relation, self.text, f"{self.counted} AND {condition}")
        raise SpecError(f"column {quoted(self.name)}, {row}: expected {expected}, found {quoted(value)}. {hint}")

    def _written(self, decimal: str) -> str:
        """A number with this decimal mark, and perhaps thousands marks, a currency sign or a percent sign."""
        thousands = "[" + {".": ",", ",": "."}[decimal] + " '\u00a0\u202f]"
        digits = rf"(([1-9]\d{{0,2}}({thousands}\d{{3}})+|\d+)(\{decimal}\d*)?|\{decimal}\d+)([eE][+-]?\d+)?"
        space = "[ \u00a0\u202f]?"
        pattern = rf"^[+\-−]?({_CURRENCY}{space}-?)?{digits}({space}(%|{_CURRENCY}))?$"
        bare = f"regexp_replace({self.text}, {sql.text(f'{thousands}|{_CURRENCY}')}, '', 'g')"
        bare = f"replace(replace(replace({bare}, ',', '.'), '%', 'e-2'), '−', '-')"
        return f"CASE WHEN regexp_matches({self.text}, {sql.text(pattern)}) THEN TRY_CAST({bare} AS DOUBLE) END"

    def _numbers(self, odd: list[str]) -> Reading:
        ways = {mark: self._written(mark) for mark in self.read.decimal or ".,"}
        if "." in ways:
            ways["."] = f"coalesce({self.plain}, {ways['.']})"
        columns = {f"w{index}": way for index, way in enumerate(ways.values())} | {"v": self.value, "n": "n"}
        last = f"w{len(ways) - 1}"
        counts = {name: f"coalesce(sum(CASE WHEN {name} IS NOT NULL THEN n END), 0)" for name in columns} | {
            "kinds": f"count(DISTINCT coalesce(w0, {last}))",
            "fractions": sql.count_if(_fractional(f"coalesce(w0, {last})")),
            "differ": sql.count_if(f"w0 <> {last}"),
            "sign": f"min({_SIGN})",
            "other_sign": f"max({_SIGN})",
            "percents": sql.count_if(f"contains(v, '%') AND coalesce(w0, {last}) <> 0"),
            "others": sql.count_if(f"NOT contains(v, '%') AND coalesce(w0, {last}) <> 0"),
        }
        seen = one_row(self.engine, sql.select(counts, f"({sql.select(columns, self.spellings)})"))
        parsed = {mark: seen[f"w{index}"] for index, mark in enumerate(ways)}
        fitting = [mark for mark in ways if parsed[mark] == seen["v"]]
        if len(fitting) == 2 and seen["differ"]:
            if not self.decimal:
                hint = "It can be read in two ways. Set `read: {decimal: '.'}` or `read: {decimal: ','}`."
                self.refuse(f"{ways['.']} <> {ways[',']}", "a clear decimal mark", hint)
            fitting = [str(self.decimal)]
        if fitting and seen["percents"] and seen["others"]:
            lone = f"NOT contains({self.text}, '%') AND {ways[fitting[0]]} <> 0"
            self.refuse(lone, "a percent sign, as in other rows", "Write all of the column one way.")
        if fitting and seen["sign"] != seen["other_sign"]:
            self.refuse(f"contains({self.text}, '{seen['other_sign']}')", "one currency", "Convert the column to one.")
        if fitting:
            return Reading("number", ways[fitting[0]], whole=not seen["fractions"] and not seen["differ"])
        best = max(ways, key=parsed.__getitem__)
        strays = seen["v"] - parsed[best]
        coded = seen["kinds"] <= _FEW or (seen["kinds"] <= 60 and not seen["fractions"] and strays >= seen["v"] / 20)
        if self.need == "number" or (strays < seen["v"] / 2 and not coded) or _with_units(odd):
            hint = "Mend the value; or, if it means missing, list it in `read: {missing: [...]}`" + (
                "." if self.need == "number" else "; or, if the column holds codes, list it in `read: {text: [...]}`."
            )
            self.refuse(f"{self.value} IS NOT NULL AND {ways[best]} IS NULL", "a number", hint)
        mixed = f"{self.name} holds numbers, and text such as {odd[0]} in {plural(strays, 'row')}; it was read as text."
        return self.as_text(mixed if odd and strays < seen["v"] / 2 else "")


def _fractional(value: str) -> str:
    return f"({value} <> floor({value}) OR abs({value}) > {LARGEST_EXACT})"


def _with_units(values: list[str]) -> bool:
    """Whether these are many measurements, each followed by one and the same unit."""
    found = [re.fullmatch(r"-?\d[\d.,]* ?([^\W\d]+)", value) for value in values]
    return len(values) > 3 * _FEW and all(found) and len({match[1] for match in found if match}) == 1
