"""Python values as SQL, in DuckDB's dialect. Users' column names never enter a query: columns go by position."""

from collections.abc import Iterable, Mapping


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


def bin_of(expression: str, breaks: Iterable[float], first: int = 0) -> str:
    """How many of the rising breaks lie below the value, plus `first`; found by halving."""
    ordered = list(breaks)
    if not ordered:
        return str(first)
    middle = len(ordered) // 2
    below = bin_of(expression, ordered[:middle], first)
    above = bin_of(expression, ordered[middle + 1 :], first + middle + 1)
    return f"CASE WHEN {expression} <= {number(ordered[middle])} THEN {below} ELSE {above} END"
