"""Users' SQL expressions, held to deterministic scalar functions of one row.

DuckDB's own parser reads the text, and only the checked tree, printed again, goes into a query.
"""

import json
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import duckdb

from .. import limits
from ..errors import SpecError, choices, first_line, quoted
from . import sql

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
)
_DEPTH = 200


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"enable_external_access": False, "autoload_known_extensions": False, "threads": 1})


def _ask(query: str) -> list[Any]:
    return [row[0] for row in _parser().cursor().execute(query).fetchall()]


@cache
def _functions() -> frozenset[str]:
    names = _ask(
        "SELECT function_name FROM duckdb_functions() WHERE function_type = 'scalar' GROUP BY ALL "
        "HAVING bool_or(stability = 'CONSISTENT') AND NOT bool_or(stability = 'VOLATILE')"
    )
    return frozenset(name for name in names if not name.startswith(_UNSAFE)) | _PLAIN_MACROS


def _tree(text: str) -> Any:
    return json.loads(_ask(f"SELECT json_serialize_sql({sql.text('SELECT ' + text)})")[0])


def _nodes(value: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    if depth > _DEPTH:
        raise SpecError("this expression is nested too deeply. Split it into several `columns`.")
    if isinstance(value, dict) and "class" in value:
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _nodes(item, depth + 1)


class Expression:
    def __init__(self, text: str) -> None:
        if len(text) > limits.EXPRESSION_CHARACTERS:
            raise SpecError(f"an expression may hold {limits.EXPRESSION_CHARACTERS:,} characters at most.")
        try:
            self._tree = _tree(text)
        except (duckdb.Error, RecursionError) as error:
            raise SpecError(f"{quoted(text)} is not an SQL expression: {first_line(error)}") from None
        if self._tree["error"]:
            raise SpecError(
                f"{quoted(text)} is not one SQL expression: {self._tree['error_message'].splitlines()[0]}. "
                "Text goes in single quotes, and a column name with spaces or symbols in double quotes."
            )
        statement, *others = self._tree["statements"]
        selected = statement["node"].get("select_list", [])
        bare = _tree("1")["statements"][0]["node"] | {"select_list": selected}
        if others or len(selected) != 1 or statement["node"] != bare:
            raise SpecError(f"{quoted(text)} must be one expression, without clauses or a second statement.")
        selected[0]["alias"] = ""
        for node in _nodes(selected):
            _check(node)
        self._references = [node for node in _nodes(selected) if node["class"] == "COLUMN_REF"]
        self.names = [".".join(node["column_names"]) for node in self._references]

    def sql(self, alias_of: Callable[[str], str]) -> str:
        """The expression over our own names for its columns."""
        for node, name in zip(self._references, self.names, strict=True):
            node["column_names"] = [alias_of(name)]
        printed: str = _ask(f"SELECT json_deserialize_sql({sql.text(json.dumps(self._tree))})")[0]
        return f"({printed.removeprefix('SELECT ')})"


def _check(node: dict[str, Any]) -> None:
    if node["class"] not in _NODES:
        kind = node["class"].lower().replace("_", " ")
        raise SpecError(f"an expression works on one row's own values, so it cannot hold a {kind}.")
    if node["class"] != "FUNCTION":
        return
    name = node["function_name"].lower()
    if node["schema"] not in ("", "main") or node["catalog"]:
        raise SpecError(f"write {quoted(name + '(x)')}, with nothing before the function's name.")
    if name not in _functions():
        hint = choices(name, sorted(_functions())).partition("Choose")[0]
        raise SpecError(f"{quoted(name)} is not one of DuckDB's deterministic scalar functions. {hint}".strip())
