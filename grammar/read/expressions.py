"""Users' SQL expressions, held to deterministic scalar functions of one row.

DuckDB's own parser reads the text, and only the checked tree, printed again, goes into a query.
"""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import duckdb

from .. import limits
from ..common.spelling import normalized
from ..engines import sql
from ..errors import SpecError, choices, first_line, quoted
from . import growth
from .column import Column, Need
from .dates import date_like
from .growth import Node, Size, children, constant

_NODES = {
    "BETWEEN",
    "CASE",
    "CAST",
    "COLUMN_REF",
    "COMPARISON",
    "CONJUNCTION",
    "CONSTANT",
    "FUNCTION",
    "OPERATOR",
    "TYPE",
}
_PLAIN_MACROS = {"date_add", "days_in_month", "fdiv", "if", "nullif", "split_part"}
_UNSAFE = (
    # Depend on the clock or the session, take SQL as text, or make a huge value from a small one.
    *("age", "current_", "getvariable", "version", "json_serialize", "json_deserialize", "list_aggr", "array_aggr"),
    *("aggregate", "repeat", "range", "generate_series", "list_resize", "array_resize", "bitstring", "bar", "__"),
    *("equi_width_bins", "list_select", "array_select"),
)
_FIXED_SIZE = r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL|BOOLEAN|DATE|TIME[A-Z_ ]*|INTERVAL|UUID"
_ON_INSTANTS = ("timezone", "epoch", "epoch_ms", "epoch_us", "epoch_ns")
_ZONED_TYPE = re.compile("TIMESTAMPTZ|TIMESTAMP WITH TIME ZONE", re.IGNORECASE)
_ZONED_TEXT = re.compile(r".*\d:\d\d[:.\d]* ?(Z|UTC|[+-]\d\d(:?\d\d)?)")
_MINDING_INTEGERS = ("//", "divide", "||", "concat", "concat_ws", "format", "printf", "make_date")
_ORDERINGS = ("LESSTHAN", "GREATERTHAN", "LESSTHANOREQUALTO", "GREATERTHANOREQUALTO", "BETWEEN", "NOT_BETWEEN")
_EQUALITIES = ("EQUAL", "NOTEQUAL", "IN", "NOT_IN", "DISTINCT_FROM", "NOT_DISTINCT_FROM")
_DEPTH, _MOST_COPIES = 200, 512
_NOT_KEYWORDS = re.compile(r"""'[^']*'|"[^"]*"|--.*|/\*(?s:.*?)\*/""")
_CASES_IN_OPERANDS = re.compile(r"(\bcase\b((?!\b(case|when)\b).)*){4}", re.IGNORECASE | re.DOTALL)
"""The parser itself writes out the `x` of `CASE x WHEN` for each `WHEN`."""
_TOO_DEEP = "this expression is nested too deeply. Split it into several `columns`."


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"enable_external_access": False, "autoload_known_extensions": False, "threads": 1})


def _ask(query: str) -> list[Any]:
    return [row[0] for row in _parser().cursor().execute(query).fetchall()]


@cache
def _functions() -> dict[str, bool]:
    """The functions that are allowed, and for each whether its result can have any length."""
    rows = _ask(
        f"SELECT (function_name, NOT bool_and(coalesce(regexp_full_match(return_type, '{_FIXED_SIZE}'), false))) "
        "FROM duckdb_functions() WHERE function_type = 'scalar' GROUP BY function_name "
        "HAVING bool_or(stability = 'CONSISTENT') AND NOT bool_or(stability = 'VOLATILE')"
    )
    return dict.fromkeys(_PLAIN_MACROS, False) | {name: long for name, long in rows if not name.startswith(_UNSAFE)}


@cache
def _bare_statement() -> Any:
    return _tree("1")["statements"][0]["node"]


def _tree(text: str) -> Any:
    return json.loads(_ask(f"SELECT json_serialize_sql({sql.text('SELECT ' + text)})")[0])


def _nodes(value: Any, depth: int = 0) -> Iterator[Node]:
    if depth > _DEPTH:
        raise SpecError(_TOO_DEEP)
    if isinstance(value, dict) and "class" in value:
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _nodes(item, depth + 1)


class Expression:
    def __init__(self, text: str) -> None:
        if len(text) > limits.EXPRESSION_CHARACTERS:
            raise SpecError(f"an expression may hold {limits.EXPRESSION_CHARACTERS:,} characters at most.")
        if _CASES_IN_OPERANDS.search(_NOT_KEYWORDS.sub(" ", text)):
            raise SpecError(_TOO_DEEP)
        try:
            self._tree = _tree(normalized(text))
        except (duckdb.Error, RecursionError) as error:
            raise SpecError(f"{quoted(text)} is not an SQL expression: {first_line(error)}") from None
        if self._tree["error"]:
            raise SpecError(
                f"{quoted(text)} is not one SQL expression: {self._tree['error_message'].splitlines()[0]}. "
                "Text goes in single quotes, and a column name with spaces or symbols in double quotes."
            )
        statement, *others = self._tree["statements"]
        selected = statement["node"].get("select_list", [])
        bare = _bare_statement() | {"select_list": selected}
        if others or len(selected) != 1 or statement["node"] != bare:
            raise SpecError(f"{quoted(text)} must be one expression, without clauses or a second statement.")
        selected[0]["alias"] = ""
        for node in _nodes(selected):
            _check(node)
        self._root: Node = selected[0]
        if _copies(self._root) > _MOST_COPIES:
            raise SpecError(_TOO_DEEP)
        self._references = list(_references(self._root, None))
        self.names = list(dict.fromkeys(_name(node) for node, _ in self._references))
        self.indexed = {_name(node) for node, parent in self._references if parent and _is_indexed(node, parent)}
        self.minds_integers = any(
            node["class"] == "CAST" or node.get("function_name", "").lower() in _MINDING_INTEGERS
            for node in _nodes(selected)
        )

    def compared_texts(self) -> dict[str, list[str]]:
        """The text that each column is tested for."""
        found: dict[str, list[str]] = {}
        for node, parent in self._references:
            if parent and parent["type"].removeprefix("COMPARE_") in _EQUALITIES:
                texts = [constant(other, "STRING") for other in children(parent)]
                found.setdefault(_name(node), []).extend(filter(None, texts))
        return {name: texts for name, texts in found.items() if texts}

    def ordered(self) -> dict[str, Need]:
        """The columns that are tested for being above or below a constant, with what that calls for."""
        found: dict[str, Need] = {}
        for node, parent in self._references:
            if parent and parent["type"].removeprefix("COMPARE_") in _ORDERINGS:
                needs = [need for other in children(parent) if (need := _need_of(other))]
                if needs:
                    found[_name(node)] = needs[0]
        return found

    def size(self, sizes: Mapping[str, Size]) -> Size:
        """A bound on its value, given those of its columns."""
        return growth.size_of(self._root, lambda node: sizes[_name(node)], _functions())

    def sql(self, columns: Mapping[str, Column]) -> str:
        """The expression over our own names for its columns."""
        aliases = [_alias(node, parent, columns) for node, parent in self._references]
        tree = json.loads(json.dumps(self._tree))
        root = tree["statements"][0]["node"]["select_list"][0]
        for (node, _), alias in zip(_references(root, None), aliases, strict=True):
            node["column_names"] = [alias]
        printed: str = _ask(f"SELECT json_deserialize_sql({sql.text(json.dumps(tree))})")[0]
        return f"({printed.removeprefix('SELECT ')})"


def _references(node: Node, parent: Node | None) -> Iterator[tuple[Node, Node | None]]:
    """Each mention of a column, with the node that it is an operand of."""
    if node["class"] == "COLUMN_REF":
        yield node, parent
    for operand in children(node):
        yield from _references(operand, node)


def _copies(node: Node) -> int:
    """How often its deepest part may be written out. Most macros repeat an operand."""
    name = node.get("function_name", "").lower()
    repeats = 2 if name in _PLAIN_MACROS and name != "if" else 1
    return repeats * max(map(_copies, children(node)), default=1)


def _name(node: Node) -> str:
    return ".".join(node["column_names"])


def _need_of(node: Node) -> Need | None:
    """What a column must hold to be set against this node; None unless it is a constant."""
    if node["class"] == "CAST" and children(node)[0]["class"] == "CONSTANT":
        return "date" if node["type_expr"]["type_name"].upper().startswith(("DATE", "TIMESTAMP")) else None
    if (text := constant(node, "STRING")) is not None:
        return "date" if date_like(text) else "any"
    return "number" if node["class"] == "CONSTANT" and constant(node, "NULL", "BOOLEAN") is None else None


def _is_indexed(node: Node, parent: Node) -> bool:
    takes_a_list = parent["type"] in ("ARRAY_EXTRACT", "ARRAY_SLICE")
    takes_a_list = takes_a_list or parent.get("function_name", "").lower().startswith(("list_", "array_"))
    return takes_a_list and children(parent)[0] is node


def _alias(node: Node, parent: Node | None, columns: Mapping[str, Column]) -> str:
    """A column's twin stands in for it where the other operands call for that."""
    column = columns[_name(node)]
    if parent is None or column.twin is None:
        return column.value
    others = [other for other in children(parent) if other is not node]
    wants_twin = _wants_instant if column.twin == "instant" else _wants_code
    return column.twin_value if wants_twin(parent, others, columns) else column.value


def _wants_instant(parent: Node, others: list[Node], columns: Mapping[str, Column]) -> bool:
    """A local time cannot be set against a time in another zone."""

    def names_a_zone(node: Node) -> bool:
        if node["class"] == "COLUMN_REF":
            return columns[_name(node)].twin == "instant"
        if node["class"] == "CAST":
            return bool(_ZONED_TYPE.fullmatch(node["type_expr"]["type_name"]))
        return bool(_ZONED_TEXT.fullmatch(constant(node, "STRING") or ""))

    function = parent.get("function_name", "").lower()
    if function in _ON_INSTANTS:
        return True
    if parent["class"] == "CAST":
        return names_a_zone(parent)
    compares = parent["class"] in ("COMPARISON", "BETWEEN") or parent["type"].startswith("COMPARE_") or function == "-"
    return compares and all(map(names_a_zone, others))


def _wants_code(parent: Node, others: list[Node], columns: Mapping[str, Column]) -> bool:
    def is_number(node: Node) -> bool:
        if node["class"] == "COLUMN_REF":
            return columns[_name(node)].kind == "number"
        return node["class"] == "CONSTANT" and constant(node, "STRING", "NULL") is None

    if parent.get("function_name") in ("+", "-", "*", "/", "//", "%"):
        return True
    if parent["class"] == "CAST":
        return bool(re.fullmatch(_FIXED_SIZE, parent["type_expr"]["type_name"].upper()))
    compares = parent["class"] in ("COMPARISON", "BETWEEN") or parent["type"].startswith("COMPARE_")
    return compares and any(map(is_number, others))


def _check(node: Node) -> None:
    if node["class"] not in _NODES:
        kind = node["class"].lower().replace("_", " ")
        raise SpecError(f"an expression works on one row's own values, so it cannot hold a {kind}.")
    if node["type"] == "ARRAY_EXTRACT" and constant(children(node)[1], "INTEGER") == "0":
        raise SpecError("the elements of a list are counted from 1, so the second is `probability[2]`.")
    if node["class"] != "FUNCTION":
        return
    name = node["function_name"].lower()
    if node["schema"] not in ("", "main") or node["catalog"]:
        raise SpecError(f"write {quoted(name + '(x)')}, with nothing before the function's name.")
    if name not in _functions():
        hint = choices(name, sorted(_functions())).partition("Choose")[0]
        raise SpecError(f"{quoted(name)} is not one of DuckDB's deterministic scalar functions. {hint}".strip())
