"""The one place where `init` reads data."""

import math
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..grammar.data import cells, sources, sql
from ..grammar.data.columns import Columns, Expressions, Use
from ..grammar.data.duck import Duck
from ..grammar.data.engine import Loaded, one_row
from ..grammar.errors import Problems
from ..grammar.spec.source import Data
from .sample import MOST_CLASSES, Column

_MOST_ROWS = 100_000
_MOST_CELLS = 5_000_000


class _Sampling(Duck):
    """Loads rows from all through the data, which may be sorted. Typing every row would take far longer."""

    def load(self, positions: list[int]) -> Loaded:
        loaded = super().load(positions)
        rows = one_row(self, f"SELECT count(*) AS n FROM {loaded.relation}")["n"]
        step = math.ceil(max(rows / _MOST_ROWS, rows * len(positions) / _MOST_CELLS))
        if step <= 1:
            return loaded
        # Every nth row would miss a class that alternates with another; a hash of the row's number does not.
        query = f"SELECT * FROM {loaded.relation} QUALIFY hash(row_number() OVER ()) % {step} = 0"
        return replace(loaded, relation=self.define(query, keep=True))


def read_sample(path: str) -> list[Column]:
    """Every column, typed as `build` types it, for a sample of the rows."""
    data, problems = Data(path=path), Problems()
    source = sources.from_spec(data, Path(), set(), on_spark=False)
    with source.scratch, closing(_Sampling(source)) as engine:
        columns = Columns(engine, source, data, problems, ())
        names = [name for name in dict.fromkeys(columns.names) if name]
        columns.load([Use(name, "lenient", ()) for name in names], Expressions(data, problems, ()), None)
        found = {name: column for name in names if (column := columns.get(name))}
        kinds = {name: str(column.kind) for name, column in found.items()}

        selected = {}
        for index, (name, column) in enumerate(found.items()):
            if kinds[name] == "list":
                selected[f"v{index}"] = f"CASE WHEN len({column.value}) <= {MOST_CLASSES} THEN {column.value} END"
            elif kinds[name] == "text":
                selected[f"v{index}"] = cells.available(column.key)
            else:
                selected[f"v{index}"] = column.key
        table = engine.table(sql.select(selected, columns.relation))

    values = dict(zip(found, table.values(), strict=True))
    blanks = np.full(len(table["v0"]), None)
    return [Column(name, kinds.get(name, "unread"), values.get(name, blanks)) for name in names]
