"""Python values as SQL, in DuckDB's dialect. Users' column names never enter a query: columns go by position."""

import glob
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..common.tables import Array


def text(value: object) -> str:
    return "'" + str(value).replace("\0", "").replace("'", "''") + "'"


def text_or_null(value: str | None) -> str:
    return "CAST(NULL AS VARCHAR)" if value is None else text(value)


def path(file: Path) -> str:
    """DuckDB takes every path as a glob."""
    return text(glob.escape(str(file.absolute())))


def paths(files: Iterable[Path]) -> str:
    return f"[{', '.join(map(path, files))}]"


def read_csv(file: Path, width: int, delimiter: str, header: bool, gzipped: bool = False, more: str = "") -> str:
    """Text in the columns `a0`, `a1` and so on, read strictly, so that nothing is skipped or shifted."""
    types = ", ".join(f"'a{index}': 'VARCHAR'" for index in range(width))
    return (
        f"read_csv({path(file)}, columns = {{{types}}}, header = {header}, auto_detect = false, "
        f"delim = {text(delimiter)}, quote = '\"', escape = '\"', strict_mode = true, "
        f"hive_partitioning = false, compression = '{'gzip' if gzipped else 'none'}'{more})"
    )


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


def with_columns(columns: Mapping[str, str], relation: str) -> str:
    """All of the relation's columns, and these too."""
    return select(columns, relation).replace("SELECT", "SELECT *,", 1)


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
