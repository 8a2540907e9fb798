"""Python values as SQL, in DuckDB's dialect. Users' column names never enter a query: columns go by position."""

from collections.abc import Iterable, Mapping

from ..arrays import Array


def text(value: object) -> str:
    return "'" + str(value).replace("\0", "").replace("'", "''") + "'"


def number(value: float) -> str:
    return f"CAST('{float(value)!r}' AS DOUBLE)"


def literal(value: object) -> str:
    return text(value) if isinstance(value, str) else number(value)  # type: ignore[arg-type]


def one_of(expression: str, values: Iterable[object]) -> str:
    listed = ", ".join(map(literal, values))
    return f"{expression} IN ({listed})" if listed else "FALSE"


def select(columns: Mapping[str, str], relation: str, where: str = "") -> str:
    listed = ", ".join(f"{expression} AS {name}" for name, expression in columns.items())
    return f"SELECT {listed} FROM {relation}" + (f" WHERE {where}" if where else "")


def count_if(condition: str) -> str:
    return f"count(CASE WHEN {condition} THEN 1 END)"


def bin_of(expression: str, breaks: Array, codes: Array) -> str:
    """The code of the range, closed on the right, that the value falls in; found by halving."""
    if not len(breaks):
        return str(codes[0])
    middle = len(breaks) // 2
    below = bin_of(expression, breaks[:middle], codes[: middle + 1])
    above = bin_of(expression, breaks[middle + 1 :], codes[middle + 1 :])
    return f"CASE WHEN {expression} <= {number(breaks[middle])} THEN {below} ELSE {above} END"
