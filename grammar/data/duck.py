"""The DuckDB engine. Its connection can reach the spec's data files and a scratch folder, and nothing else."""

import glob
import itertools
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import numpy as np

from ..arrays import Array, Table
from ..errors import SpecError, first_line, listing, quoted
from . import delimited, sql
from .engine import Loaded, Storage
from .sources import Source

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
    "float": r"FLOAT|DOUBLE|UBIGINT|U?HUGEINT|DECIMAL\([\d,]+\)",
    "text": r'VARCHAR|JSON|UUID|ENUM\(.*\)|"?NULL"?',
    "boolean": "BOOLEAN",
    "date": r"DATE|TIMESTAMP[A-Z_ ]*",
}
_BATCH_CELLS = 2_000_000


class Duck:
    local = True

    def __init__(self, source: Source) -> None:
        self.source = source
        self._count = itertools.count()
        self._connection = duckdb.connect(config=_SETTINGS | {"temp_directory": source.scratch.name})
        # In a notebook without widgets there is no bar, and DuckDB refuses to turn it off.
        with suppress(duckdb.InvalidInputException):
            self._connection.execute("SET enable_progress_bar = false")
        paths = [*map(_absolute, source.paths), *map(_unglobbed, source.paths)]
        self._run(
            f"SET TimeZone = 'UTC'; SET allowed_paths = [{', '.join(paths)}]; "
            f"SET allowed_directories = [{sql.text(source.scratch.name)}]; "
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
            raise SpecError(f"the data could not be read or computed: {first_line(error)}", "data") from None
        except RuntimeError as error:
            if "interrupted" in str(error):
                raise KeyboardInterrupt from None
            raise

    def _describe(self, query: str) -> list[tuple[str, str]]:
        return [row[:2] for row in self._run(f"DESCRIBE {query}").fetchall()]

    def _files(self) -> str:
        paths = f"[{', '.join(map(_unglobbed, self.source.paths))}]"
        if self.source.kind == "parquet":
            return f"read_parquet({paths}, union_by_name = true, hive_partitioning = {self.source.partitioned})"
        compression = "gzip" if self.source.paths[0].suffix.lower() == ".gz" else "uncompressed"
        return (
            f"read_json({paths}, sample_size = -1, maximum_depth = 1, union_by_name = true, records = true, "
            f"hive_partitioning = false, compression = '{compression}')"
        )

    def names(self) -> list[str]:
        match self.source.kind:
            case "delimited":
                return self.source.texts[0].names
            case "pandas":
                return [str(name) for name in self.source.content.columns]
            case "arrow":
                return list(self.source.content.column_names)
            case _:
                return [name for name, _ in self._describe(f"FROM {self._files()}")]

    def load(self, positions: list[int]) -> Loaded:
        aliases = [f"c{index}" for index in range(len(positions))]
        everything = frozenset(range(len(positions)))
        match self.source.kind:
            case "delimited":
                parts = [self._text(file, positions) for file in self.source.texts]
                relation = self.define(" UNION ALL ".join(f"SELECT * FROM {name}" for name, _ in parts))
                return Loaded(relation, everything, tuple(note for _, notes in parts for note in notes))
            case "pandas":
                frame, untyped = _plain_frame(self.source.content.iloc[:, positions].set_axis(aliases, axis=1))
                self._connection.register("given", frame)
                return Loaded(self.define("SELECT * FROM given", keep=True), untyped)
            case "arrow":
                self._connection.register("given", self.source.content.select(positions).rename_columns(aliases))
                return Loaded("given", frozenset())
            case kind:
                form = "#{} ->> '$'" if kind == "json" else "#{}"
                columns = {alias: f"({form.format(p + 1)})" for alias, p in zip(aliases, positions, strict=True)}
                relation = self.define(sql.select(columns, self._files()), keep=kind == "json")
                return Loaded(relation, everything if kind == "json" else frozenset())

    def _text(self, file: delimited.TextFile, positions: list[int]) -> tuple[str, tuple[str, ...]]:
        """Reads strictly, so that nothing is skipped or shifted; a file that fails is tidied and read again."""
        wanted = [self.names()[position] for position in positions]
        try:
            return self._strictly(file, wanted, positions), file.notes
        except SpecError:
            file = delimited.tidy(file.path, file.label, self.source.read, set(wanted), self.source.scratch.name)
            return self._strictly(file, wanted, positions), file.notes

    def _strictly(self, file: delimited.TextFile, wanted: list[str], positions: list[int]) -> str:
        if file.names != self.names():
            folded = [delimited.fold(name) for name in file.names]
            if absent := [name for name in wanted if folded.count(delimited.fold(name)) != 1]:
                raise SpecError(f"{quoted(file.label)} must have one column of each of these names: {listing(absent)}.")
            positions = [folded.index(delimited.fold(name)) for name in wanted]
        types = ", ".join(f"'a{index}': 'VARCHAR'" for index in range(len(file.names)))
        reader = (
            f"read_csv({_unglobbed(file.path)}, columns = {{{types}}}, header = true, auto_detect = false, "
            f"delim = {sql.text(file.delimiter)}, quote = '\"', escape = '\"', strict_mode = true, "
            f"hive_partitioning = false, compression = '{'gzip' if file.gzipped else 'none'}')"
        )
        return self.define(sql.select({f"c{i}": f"a{p}" for i, p in enumerate(positions)}, reader), keep=True)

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


def _absolute(path: Path) -> str:
    return sql.text(path.absolute())


def _unglobbed(path: Path) -> str:
    return sql.text(glob.escape(str(path.absolute())))


def _unmasked(column: Any) -> Array:
    if not isinstance(column, np.ma.MaskedArray):
        return np.asarray(column)
    values = column.data if column.dtype == object else column.data.astype(float)
    values[column.mask] = None
    return np.asarray(values)


def _plain_frame(frame: "pd.DataFrame") -> tuple["pd.DataFrame", frozenset[int]]:
    """Columns of types that DuckDB reads without guessing, and which of them are text that may be something else."""
    import pandas as pd

    columns, untyped = {}, set()
    for position, (name, column) in enumerate(frame.items()):
        if (
            isinstance(column.dtype, pd.CategoricalDtype)
            and pd.api.types.infer_dtype(column.cat.categories) != "string"
        ):
            numeric = pd.api.types.is_numeric_dtype(column.cat.categories) and column.cat.categories.dtype != bool
            column = column.astype(float if numeric else object)
        if isinstance(column.dtype, pd.DatetimeTZDtype):
            column = column.dt.tz_localize(None)
        elif isinstance(column.dtype, pd.SparseDtype):
            column = column.astype(column.dtype.subtype)
        elif column.dtype == object or isinstance(column.dtype, pd.PeriodDtype | pd.IntervalDtype):
            if pd.api.types.infer_dtype(column) != "string":
                untyped.add(position)
            column = column.astype("str")
        columns[name] = column.astype("float32") if column.dtype == "float16" else column
    return pd.DataFrame(columns, copy=False), frozenset(untyped)
