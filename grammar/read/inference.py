"""Decides what the text in a column stands for, from every one of its values."""

import re

from ..common.words import plural
from ..engines import sql
from ..engines.engine import Engine, one_row
from ..errors import SpecError
from . import dates
from .cells import Cells, level, plain_number
from .column import LARGEST_EXACT, Conversion

_FEW = 10
_CURRENCY = "[$€£¥]"
_SIGN = f"nullif(regexp_extract(v, '{_CURRENCY}', 0), '')"
_LIST = r'^(\{"type":\s*1,.*"values":\s*)?\[([-+\d.,eE\s]|[Nn]a[Nn]|null)*\]\}?$'
"""Numbers in brackets, as JSON, pandas and numpy write them, or a dense vector in Spark's JSON."""


def census(engine: Engine, rows: str, columns: dict[int, Cells]) -> dict[int, dict[str, int]]:
    """The counts that identify a column of plain numbers, for all the columns in one pass."""
    parsed = {f"c{i}": column.text for i, column in columns.items()}
    parsed |= {
        f"p{i}": plain_number(column.text if column.read.missing else column.cell) for i, column in columns.items()
    }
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


def infer(cells: Cells, counts: dict[str, int] | None) -> Conversion:
    """`counts` come from `census`, where the first rows suggested numbers."""
    if cells.need == "date":
        return dates.required(cells)
    counts = counts or census(cells.engine, cells.spellings, {0: cells})[0]
    clean = counts["filled"] == counts["numbers"]
    odd = [] if clean else cells.distinct(cells.value, f"{cells.plain} IS NULL", 1000)
    if not odd and not counts["pointed"]:
        if cells.need != "number" and (counts["codes"] or not counts["numbers"]):
            return as_text(cells)
        quick = f"TRY_CAST({cells.cell} AS DOUBLE)" if clean and not cells.read.missing else cells.plain
        return Conversion("number", quick, whole=not counts["fractions"])
    if not counts["numbers"] and {value.lower() for value in odd} <= {"true", "false"}:
        return Conversion("boolean", f"(lower({cells.value}) = 'true')")
    if cells.need != "number" and not counts["numbers"] and not any(re.search(r"\d", value) for value in odd):
        return as_text(cells)
    try:
        return (cells.need != "number" and dates.possible(cells, odd)) or _numbers(cells, odd)
    except SpecError:
        if cells.need == "lenient":
            return as_text(cells)
        raise


def as_list(cells: Cells) -> Conversion | None:
    """None unless every value is a list of numbers."""
    if cells.distinct(cells.value, f"NOT regexp_matches({cells.value}, {sql.text(_LIST)})", 1):
        return None
    inside = f"regexp_extract({cells.value}, '\\[\\s*([^\\[\\]]*?)\\s*\\]\\}}?$', 1)"
    return Conversion("list", f"TRY_CAST(string_split_regex({inside}, '\\s*,\\s*|\\s+') AS DOUBLE[])")


def as_text(cells: Cells, note: str = "") -> Conversion:
    tidy = level(cells.engine, cells.relation, cells.cell, cells.read)
    untidy = cells.distinct(cells.cell, f"{cells.cell} IS DISTINCT FROM {tidy}", 1)
    return Conversion("text", tidy if untidy else cells.cell, note)


def _written(cells: Cells, decimal: str) -> str:
    """A number with this decimal mark, and perhaps thousands marks, a currency sign or a percent sign."""
    thousands = "[" + {".": ",", ",": "."}[decimal] + " '\u00a0\u202f]"
    digits = rf"(([1-9]\d{{0,2}}({thousands}\d{{3}})+|\d+)(\{decimal}\d*)?|\{decimal}\d+)([eE][+-]?\d+)?"
    space = "[ \u00a0\u202f]?"
    pattern = rf"^[+\-−]?({_CURRENCY}{space}-?)?{digits}({space}(%|{_CURRENCY}))?$"
    bare = f"regexp_replace({cells.text}, {sql.text(f'{thousands}|{_CURRENCY}')}, '', 'g')"
    bare = f"replace(replace(replace({bare}, ',', '.'), '%', 'e-2'), '−', '-')"
    return f"CASE WHEN regexp_matches({cells.text}, {sql.text(pattern)}) THEN TRY_CAST({bare} AS DOUBLE) END"


def _numbers(cells: Cells, odd: list[str]) -> Conversion:
    ways = {mark: _written(cells, mark) for mark in cells.read.decimal or ".,"}
    if "." in ways:
        ways["."] = f"coalesce({cells.plain}, {ways['.']})"
    columns = {f"w{index}": way for index, way in enumerate(ways.values())} | {"v": cells.value, "n": "n"}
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
    seen = one_row(cells.engine, sql.select(counts, f"({sql.select(columns, cells.spellings)})"))
    parsed = {mark: seen[f"w{index}"] for index, mark in enumerate(ways)}
    fitting = [mark for mark in ways if parsed[mark] == seen["v"]]
    if len(fitting) == 2 and seen["differ"]:
        if not cells.decimal:
            hint = "It can be read in two ways. Set `read: {decimal: '.'}` or `read: {decimal: ','}`."
            cells.refuse(f"{ways['.']} <> {ways[',']}", "a clear decimal mark", hint)
        fitting = [str(cells.decimal)]
    if fitting and seen["percents"] and seen["others"]:
        lone = f"NOT contains({cells.text}, '%') AND {ways[fitting[0]]} <> 0"
        cells.refuse(lone, "a percent sign, as in other rows", "Write all of the column one way.")
    if fitting and seen["sign"] != seen["other_sign"]:
        cells.refuse(f"contains({cells.text}, '{seen['other_sign']}')", "one currency", "Convert the column to one.")
    if fitting:
        return Conversion("number", ways[fitting[0]], whole=not seen["fractions"] and not seen["differ"])
    best = max(ways, key=parsed.__getitem__)
    strays = seen["v"] - parsed[best]
    coded = seen["kinds"] <= _FEW or (seen["kinds"] <= 60 and not seen["fractions"] and strays >= seen["v"] / 20)
    if cells.need == "number" or (strays < seen["v"] / 2 and not coded) or _with_units(odd):
        hint = "Mend the value; or, if it means missing, list it in `read: {missing: [...]}`" + (
            "." if cells.need == "number" else "; or, if the column holds codes, list it in `read: {text: [...]}`."
        )
        cells.refuse(f"{cells.value} IS NOT NULL AND {ways[best]} IS NULL", "a number", hint)
    mixed = f"{cells.name} holds numbers, and text such as {odd[0]} in {plural(strays, 'row')}; it was read as text."
    return as_text(cells, mixed if odd and strays < seen["v"] / 2 else "")


def _fractional(value: str) -> str:
    return f"({value} <> floor({value}) OR abs({value}) > {LARGEST_EXACT})"


def _with_units(values: list[str]) -> bool:
    """Whether these are many measurements, each followed by one and the same unit."""
    found = [re.fullmatch(r"-?\d[\d.,]* ?([^\W\d]+)", value) for value in values]
    return len(values) > 3 * _FEW and all(found) and len({match[1] for match in found if match}) == 1
