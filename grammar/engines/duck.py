"""The DuckDB engine. Its connection can reach the spec's data files and a scratch folder, and nothing else."""

import csv
import itertools
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import numpy as np

from ..common.spelling import INVISIBLE, SPACES
from ..common.tables import Array, Table
from ..errors import SpecError, first_line
from . import sql
from .engine import Storage
from .scratch import unwritable

if TYPE_CHECKING:
    import pandas as pd

_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_file_cache": False,
    "error_on_division_by_zero": False,
    "ieee_floating_point_ops": False,
    "memory_limit": "4GB",
    "python_enable_replacements": False,
}
_STORAGE: dict[Storage, str] = {
    "integer": r"U?(TINY|SMALL)INT|U?INTEGER|BIGINT",
    "long": r"UBIGINT|U?HUGEINT|DECIMAL\(\d+,0\)",
    "float": r"FLOAT|DOUBLE|DECIMAL\([\d,]+\)",
    "text": r'VARCHAR|JSON|UUID|ENUM\(.*\)|"?NULL"?|TIME(_NS)?',
    "boolean": "BOOLEAN",
    "date": r"DATE|TIMESTAMP[A-Z_ ]*",
    "duration": "INTERVAL",
    "list": r".*\[\d*\]",
    "vector": r"STRUCT\((?=.*\btype\b)(?=.*\bindices\b)(?=.*\bvalues\b)(?=.*\bsize\b).*\)",
}
_BATCH_CELLS = 2_000_000
_LINE_BYTES = 2_000_000


class Duck:
    local = True

    def __init__(self, paths: list[Path], scratch: Path) -> None:
        self._scratch = scratch
        self._count = itertools.count()
        self._connection = duckdb.connect(config=_SETTINGS | {"temp_directory": str(scratch)})
        # In a notebook without widgets there is no bar, and DuckDB refuses to turn it off.
        with suppress(duckdb.InvalidInputException):
            self._connection.execute("SET enable_progress_bar = false")
        allowed = [*(sql.text(path.absolute()) for path in paths), *map(sql.path, paths)]
        self._run(
            f"SET TimeZone = 'UTC'; SET allowed_paths = [{', '.join(allowed)}]; "
            f"SET allowed_directories = [{sql.text(scratch)}]; "
            "SET enable_external_access = false; SET lock_configuration = true"
        )

    def close(self) -> None:
        self._connection.close()

    def _run(self, query: str, fetch: Callable[[Any], Any] = lambda result: result) -> Any:
        try:
            return fetch(self._connection.execute(query))
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except duckdb.Error as error:
            if re.search("No space left|quota exceeded|failed to offload", str(error)):
                raise unwritable(self._scratch.parent, "it is full") from None
            raise SpecError(f"the data could not be read or computed: {first_line(error)}", "data") from None
        except RuntimeError as error:
            if "interrupted" in str(error):
                raise KeyboardInterrupt from None
            raise

    def _describe(self, query: str) -> list[tuple[str, str]]:
        return [row[:2] for row in self._run(f"DESCRIBE {query}").fetchall()]

    def rows(self, query: str) -> list[Any]:
        found: list[Any] = self._run(query, lambda result: result.fetchall())
        return found

    def register(self, table: Any) -> str:
        """Names a pandas or Arrow table."""
        name = f"r{next(self._count)}"
        try:
            self._connection.register(name, table)
        except duckdb.Error as error:
            raise SpecError(f"a column has a type that cannot be read: {first_line(error)}") from None
        return name

    def accepts(self, table: Any) -> bool:
        try:
            self._connection.unregister(self.register(table))
        except SpecError:
            return False
        return True

    def copy(self, rows: Iterable[list[str]], width: int) -> str:
        """A table of text in the columns `c0`, `c1` and so on. It passes through a file, which is much the quickest."""
        path = self._scratch / f"{next(self._count)}.csv"
        try:
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
                longest = max(map(writer.writerow, rows), default=0)
            # The writer counts characters, each of up to four bytes.
            room = f", max_line_size = {max(4 * longest, _LINE_BYTES)}"
            scan = sql.read_csv(path, width, ",", header=False, more=room)
            return self.define(sql.select({f"c{index}": f"a{index}" for index in range(width)}, scan), keep=True)
        except OSError as error:
            raise unwritable(self._scratch.parent, error.strerror) from None
        finally:
            path.unlink(missing_ok=True)

    def normalized(self, text: str, relation: str) -> tuple[str, str] | None:
        visible = f"regexp_replace({text}, {sql.text(INVISIBLE)}, '', 'g')"
        spaced = f"regexp_replace({visible}, {sql.text(SPACES)}, ' ', 'g')"
        return f"strlen({text}) <> length({text})", f"nfc_normalize({spaced})"

    def define(self, query: str, keep: bool = False) -> str:
        name = f"r{next(self._count)}"
        self._run(f"CREATE {'TABLE' if keep else 'TEMP VIEW'} {name} AS {query}")
        return name

    def storage(self, query: str) -> list[Storage]:
        return [storage_of(kind) for _, kind in self._describe(query)]

    def table(self, query: str) -> Table:
        columns = self._run(query, lambda result: result.fetchnumpy())
        return {name: _unmasked(column) for name, column in columns.items()}

    def frame(self, query: str) -> "pd.DataFrame":
        frame: pd.DataFrame = self._run(query, lambda result: result.df())
        return frame

    def arrow(self, relation: str) -> Any:
        """A whole relation, for handing to another engine."""
        columns = self._describe(f"FROM {relation}")
        plain = {name: f"CAST({name} AS VARCHAR)" if storage_of(kind) == "text" else name for name, kind in columns}
        return self._connection.table(self.define(sql.select(plain, relation), keep=True)).to_arrow_table()

    def score(
        self, relation: str, inputs: list[str], predict: Callable[["pd.DataFrame"], Array], outputs: list[str]
    ) -> str:
        import pandas as pd

        rows = self.define(f"SELECT * FROM {relation}", keep=True)
        scores = self.define(sql.select(dict.fromkeys(outputs, "CAST(0 AS DOUBLE)"), rows, "FALSE"), keep=True)
        writer = self._connection.cursor()
        batches = self._run(f"SELECT {', '.join(inputs)} FROM {rows}")
        while len(batch := batches.fetch_df_chunk(max(1, min(50, _BATCH_CELLS // 2048 // len(inputs))))):
            writer.append(scores, pd.DataFrame(predict(batch), columns=outputs))
        return self.define(f"SELECT * FROM {rows} POSITIONAL JOIN {scores}")


def storage_of(kind: str) -> Storage:
    return next((name for name, pattern in _STORAGE.items() if re.fullmatch(pattern, kind, re.DOTALL)), "other")


def _unmasked(column: Any) -> Array:
    if not isinstance(column, np.ma.MaskedArray):
        return np.asarray(column)
    values = column.data if column.dtype == object else column.data.astype(float)
    values[column.mask] = None
    return np.asarray(values)
