"""The one place where `init` reads data."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..grammar.engines import sql
from ..grammar.engines.engine import Engine, one_row
from ..grammar.errors import Problems
from ..grammar.read import cells, sources, totals
from ..grammar.read.column import Column, Use
from ..grammar.read.columns import Columns
from ..grammar.read.connection import connect
from ..grammar.read.derived import Expressions
from ..grammar.read.parts import Loaded, Stack
from ..grammar.read.stored import InputTable
from ..grammar.spec.source import Data
from .sample import MOST_CLASSES, SampledColumn

_MOST_ROWS = 100_000
_MOST_CELLS = 5_000_000


class _Sampling(Stack):
    """Loads rows from all through the data, which may be sorted. Typing every row would take far longer."""

    def load(self, positions: list[int]) -> Loaded:
        loaded = super().load(positions)
        rows = one_row(self._engine, f"SELECT count(*) AS n FROM {loaded.relation}")["n"]
        step = math.ceil(max(rows / _MOST_ROWS, rows * len(positions) / _MOST_CELLS))
        if step <= 1:
            return loaded
        # Every nth row would miss a class that alternates with another; a hash of the row's number does not.
        query = f"SELECT * FROM {loaded.relation} QUALIFY hash(row_number() OVER ()) % {step} = 0"
        return replace(loaded, relation=self._engine.define(query, keep=True))


def read_sample(path: str) -> list[SampledColumn]:
    """Every column, typed as `build` types it, for a sample of the rows."""
    data, problems = Data(path=path), Problems()
    source = sources.from_spec(data, Path(), on_spark=False)
    with connect("duckdb", [source]) as connection:
        engine = connection.engine
        table = InputTable(source.label, _Sampling(engine, connection.parts(source, set())), data.read, ())
        columns = Columns(engine, [table], data, Expressions(data, problems, ()), problems)
        names = [name for name in dict.fromkeys(columns.names) if name]
        columns.load([Use(name, "lenient", (), optional=True) for name in names], None)
        readable = {name: own for name in names if (own := columns.get(name)) and own.kind != "other"}
        found = _values(engine, columns.relation, readable)
    blanks = np.full(len(next(iter(found.values())).values) if found else 0, None)
    return [found.get(name) or SampledColumn(name, "unread", blanks) for name in names]


def _values(engine: Engine, relation: str, columns: dict[str, Column]) -> dict[str, SampledColumn]:
    total = totals.condition(engine, relation, [column for column in columns.values() if column.kind == "number"])
    selected = {f"v{index}": _sampled(column) for index, column in enumerate(columns.values())}
    table = engine.table(sql.select(selected or {"one": "1"}, relation, f"NOT {total or 'FALSE'}"))
    return {
        name: SampledColumn(name, own.kind, table[alias])
        for (name, own), alias in zip(columns.items(), selected, strict=True)
    }


def _sampled(column: Column) -> str:
    if column.kind == "list":
        return f"CASE WHEN len({column.value}) <= {MOST_CLASSES} THEN TRY_CAST({column.value} AS DOUBLE[]) END"
    return cells.available(column.key) if column.kind == "text" else column.key
