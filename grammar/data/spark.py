"""The Spark engine: the same SQL, translated by sqlglot. Only tallies and samples reach the driver."""

import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array, Table
from ..errors import SpecError, first_line, quoted, require
from . import delimited
from .duck import Duck
from .engine import Loaded, Storage
from .sources import Source

_STORAGE: dict[Storage, str] = {
    "integer": "tinyint|smallint|int|bigint",
    "float": r"float|double|decimal\(.*",
    "text": r"string.*|(var)?char.*|void",
    "boolean": "boolean",
    "date": "date|timestamp.*",
}
_DATE_PARTS = {
    "%Y": "yyyy",
    "%y": "yy",
    "%m": "M",
    "%b": "MMM",
    "%B": "MMMM",
    "%d": "d",
    "%H": "H",
    "%M": "m",
    "%S": "s",
}
_SETTINGS = {
    # Spark would otherwise fill in `${...}` inside a label.
    "spark.sql.variable.substitute": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.legacy.timeParserPolicy": "CORRECTED",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.execution.arrow.pyspark.enabled": "true",
    "spark.sql.csv.parser.columnPruning.enabled": "false",
}


def _java_pattern(pattern: str) -> str:
    packed = re.search("%[dmHMS]%[dmyYHMS]|%[yY]%[dm]", pattern)

    def part(match: re.Match[str]) -> str:
        letters = _DATE_PARTS.get(match[0])
        return (
            "'" + match[0].replace("'", "''") + "'"
            if letters is None
            else letters * (2 if packed and len(letters) == 1 else 1)
        )

    return re.sub("%.|[^%]+", part, pattern)


def translate(query: str) -> str:
    sqlglot = require("sqlglot", "spark", "The Spark engine")
    exp = sqlglot.exp

    def portable(node: Any) -> Any:
        if isinstance(node, exp.Anonymous) and (name := {"fsum": "sum", "hash": "xxhash64"}.get(node.name.lower())):
            node.set("this", name)
        elif isinstance(node, exp.Anonymous) and node.name.lower() == "try_strptime":
            text, pattern = node.expressions
            parsed = exp.Anonymous(
                this="try_to_timestamp", expressions=[text, exp.Literal.string(_java_pattern(pattern.name))]
            )
            # Spark puts every two-digit year after 2000; everywhere else, 69 and later are in the 1900s.
            pivoted = sqlglot.parse_one("IF(year(:t) > 2068, add_months(:t, -1200), :t)", read="spark")
            return exp.replace_placeholders(pivoted, t=parsed) if "%y" in pattern.name else parsed
        elif isinstance(node, exp.Div | exp.Mod | exp.IntDiv):
            node.set("expression", exp.Nullif(this=node.expression, expression=exp.Literal.number(0)))
        elif isinstance(node, exp.Literal) and node.is_number and re.fullmatch(r"\d*\.\d+", node.name):
            # Spark would do its arithmetic in decimals of limited scale.
            node.set("this", node.name + "e0")
        elif isinstance(node, exp.Trim) and not node.expression:
            node.set("expression", exp.Literal.string(" \u00a0\u2007\u202f\u3000"))
        return node

    try:
        tree = sqlglot.parse_one(query, read="duckdb")
        # From the leaves up, so that what is inside a replaced node has been seen to.
        for node in reversed(list(tree.dfs())):
            if (changed := portable(node)) is not node:
                node.replace(changed)
        return str(tree.sql(dialect="spark", unsupported_level=sqlglot.ErrorLevel.IGNORE))
    except sqlglot.errors.SqlglotError as error:
        raise SpecError(f"an expression cannot be translated for Spark: {first_line(error)}", "data") from None


class Spark:
    local = False

    def __init__(self, source: Source) -> None:
        self.source = source
        self._undo = ExitStack()
        self._driver: Duck | None = None
        sql = require("pyspark.sql", "spark", "The Spark engine")
        try:
            self._session = (
                source.content.sparkSession if source.kind == "spark" else sql.SparkSession.builder.getOrCreate()
            )
        except Exception as error:
            raise SpecError(
                f"Spark did not start: {first_line(error)} It needs Java 17 or later, or `SPARK_REMOTE`."
            ) from error
        for key, value in _SETTINGS.items():
            self._undo.callback(self._session.conf.set, key, self._session.conf.get(key))
            self._session.conf.set(key, value)
        try:
            with self._explained():
                self._frame = self._open()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Leaves the user's session as it was."""
        self._undo.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException

        try:
            yield
        except (PySparkException, Py4JError) as error:
            raised = re.search(r"SpecError: (.*)", str(error))
            raise SpecError(
                raised[1] if raised else f"Spark could not read or compute the data: {first_line(error)}", "data"
            ) from None

    def _open(self) -> Any:
        """None for a source that only the driver can read."""
        source, read = self.source, self._session.read
        match source.kind:
            case "spark":
                return source.content
            case "catalog":
                if not re.fullmatch(r"\w+(\.\w+){0,2}", source.content):
                    raise SpecError(f"`table` takes a name such as `db.scores`; found {quoted(source.content)}.")
                return read.table(source.content)
            case "parquet" if source.content:
                return read.parquet(source.content)
            case "parquet":
                read = read.option("mergeSchema", len(source.paths) > 1)
                if source.partitioned and "=" in source.paths[0].parent.name:
                    root = next(parent for parent in source.paths[0].absolute().parents if "=" not in parent.name)
                    read = read.option("basePath", f"file:{root}")
                return read.parquet(*map(_unglobbed, source.paths))
            case "json":
                return read.json(list(map(_unglobbed, source.paths)), primitivesAsString=True, mode="FAILFAST")
            case "delimited" if [file.path for file in source.texts] == source.paths and len(
                {tuple(f.names) for f in source.texts}
            ) == 1:
                return reduce(lambda one, other: one.union(other), map(self._text, source.texts))
        self._driver = Duck(source)
        self._undo.callback(self._driver.close)
        return None

    def _text(self, file: delimited.TextFile) -> Any:
        schema = ", ".join(f"a{index} STRING" for index in range(len(file.names)))
        return self._session.read.csv(
            _unglobbed(file.path), schema, sep=file.delimiter, escape='"', header=True, mode="FAILFAST"
        )

    def names(self) -> list[str]:
        return (
            self._driver.names()
            if self._driver
            else self.source.texts[0].names
            if self.source.texts
            else list(self._frame.columns)
        )

    def load(self, positions: list[int]) -> Loaded:
        with self._explained():
            if self._driver:
                loaded = self._driver.load(positions)
                frame = self._session.createDataFrame(self._driver.arrow(loaded.relation))
                return Loaded(self._name(frame), loaded.untyped, loaded.notes)
            numbered = self._frame.toDF(*(f"a{index}" for index in range(len(self._frame.columns))))
            frame = numbered.selectExpr(*(f"a{position} AS c{index}" for index, position in enumerate(positions)))
            untyped = frozenset(range(len(positions))) if self.source.kind in ("delimited", "json") else frozenset()
            return Loaded(self._name(frame), untyped)

    def _name(self, frame: Any, keep: bool = False) -> str:
        name = f"modelgram_{uuid.uuid4().hex}"
        if keep:
            frame = frame.persist()
            self._undo.callback(frame.unpersist)
        frame.createTempView(name)
        self._undo.callback(self._forget, name)
        return name

    def _forget(self, name: str) -> None:
        with suppress(Exception):
            self._session.catalog.dropTempView(name)

    def define(self, query: str, keep: bool = False) -> str:
        with self._explained():
            return self._name(self._session.sql(translate(query)), keep)

    def storage(self, query: str) -> list[Storage]:
        with self._explained():
            kinds = [kind for _, kind in self._session.sql(translate(query)).dtypes]
        return [
            next((name for name, pattern in _STORAGE.items() if re.fullmatch(pattern, kind)), "other") for kind in kinds
        ]

    def frame(self, query: str) -> pd.DataFrame:
        with self._explained():
            found: pd.DataFrame = self._session.sql(translate(query)).toArrow().to_pandas(date_as_object=False)
        return found

    def table(self, query: str) -> Table:
        with self._explained():
            found = self._session.sql(translate(query)).toArrow()
        return {
            name: np.array(column.to_numpy(zero_copy_only=False))
            for name, column in zip(found.column_names, found.columns, strict=True)
        }

    def score(
        self, relation: str, inputs: list[str], predict: Callable[[pd.DataFrame], Array], outputs: list[str]
    ) -> str:
        def scored(batches: Iterator[Any]) -> Iterator[Any]:
            import pyarrow

            for batch in batches:
                if batch.num_rows:
                    scores = predict(batch.select(inputs).to_pandas(date_as_object=False))
                    yield pyarrow.RecordBatch.from_arrays(
                        [*batch.columns, *scores.T], names=[*batch.schema.names, *outputs]
                    )

        with self._explained():
            frame = self._session.table(relation)
            schema = ", ".join(
                [*(f"{name} {kind}" for name, kind in frame.dtypes), *(f"{name} double" for name in outputs)]
            )
            return self._name(frame.mapInArrow(scored, schema), keep=True)


def _unglobbed(path: Path) -> str:
    return "file:" + re.sub(r"([\[\]{}*?\\])", r"\\\1", str(path.absolute()))
