"""The Spark engine: the same SQL, translated by sqlglot. Only tallies and samples reach the driver."""

import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numpy as np
import pandas as pd

from ..common.spelling import INVISIBLE, SPACES, normalized
from ..common.tables import Array, Table
from ..errors import SpecError, first_line, quoted, require
from . import sql
from .engine import Storage

_STORAGE: dict[Storage, str] = {
    "integer": "tinyint|smallint|int|bigint",
    "long": r"decimal\(\d+,0\)",
    "float": r"float|double|decimal\(.*",
    "text": r"string.*|(var)?char.*|void",
    "boolean": "boolean",
    "date": "date|timestamp.*",
    "duration": "interval.*",
    "list": "array<.*",
}
_MAY_CHANGE = f"{SPACES}|{INVISIBLE}|[\\p{{M}}\u0374\u037e\u0387\u1100-\u11ff\u1f71-\u1ffd\u2126-\u212b\uf900-\ufaff]"
_MOST_UNUSUAL = 5000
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
    "spark.sql.caseSensitive": "true",
    "spark.sql.sources.partitionColumnTypeInference.enabled": "false",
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


def _portable(node: Any, sqlglot: Any) -> Any:
    """The node, changed in place or replaced so that Spark gives DuckDB's answer."""
    exp = sqlglot.exp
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
    elif isinstance(node, exp.Window) and isinstance(node.this, exp.RowNumber) and not node.args.get("order"):
        # Rows in no order need only differ in their numbers, which needs no shuffle.
        return exp.Anonymous(this="monotonically_increasing_id")
    elif isinstance(node, exp.Div | exp.Mod | exp.IntDiv):
        node.set("expression", exp.Nullif(this=node.expression, expression=exp.Literal.number(0)))
    elif isinstance(node, exp.Literal) and node.is_number and re.fullmatch(r"\d*\.\d+", node.name):
        # Spark would do its arithmetic in decimals of limited scale.
        node.set("this", node.name + "e0")
    elif isinstance(node, exp.Bracket) and not node.expressions[0].is_string:
        # Spark's brackets count from 0, and raise past the end of a list.
        return exp.Anonymous(this="try_element_at", expressions=[node.this, exp.cast(node.expressions[0], "INT")])
    elif isinstance(node, exp.Trim) and not node.expression:
        node.set("expression", exp.Literal.string(" \u00a0\u2007\u202f\u3000"))
    return node


def translate(query: str) -> str:
    sqlglot = require("sqlglot", "spark", "The Spark engine")
    try:
        tree = sqlglot.parse_one(query, read="duckdb")
        # From the leaves up, so that what is inside a replaced node has been seen to.
        for node in reversed(list(tree.dfs())):
            if (changed := _portable(node, sqlglot)) is not node:
                node.replace(changed)
        return str(tree.sql(dialect="spark", unsupported_level=sqlglot.ErrorLevel.IGNORE))
    except sqlglot.errors.SqlglotError as error:
        raise SpecError(f"an expression cannot be translated for Spark: {first_line(error)}", "data") from None


class Spark:
    local = False

    def __init__(self, frame: Any = None) -> None:
        """Runs in the session of `frame`, the user's Spark DataFrame, if there is one."""
        self._undo = ExitStack()
        pyspark = require("pyspark.sql", "spark", "The Spark engine")
        try:
            self.session = pyspark.SparkSession.builder.getOrCreate() if frame is None else frame.sparkSession
        except Exception as error:
            raise SpecError(
                f"Spark did not start: {first_line(error)} It needs Java 17 or later, or `SPARK_REMOTE`."
            ) from error
        for key, value in _SETTINGS.items():
            self._undo.callback(self.session.conf.set, key, self.session.conf.get(key))
            self.session.conf.set(key, value)

    def close(self) -> None:
        """Leaves the user's session as it was."""
        self._undo.close()

    @contextmanager
    def explained(self) -> Iterator[None]:
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException

        try:
            yield
        except (PySparkException, Py4JError) as error:
            raised = re.search(r"SpecError: (.*)", str(error))
            raise SpecError(
                raised[1] if raised else f"Spark could not read or compute the data: {first_line(error)}", "data"
            ) from None

    def normalized(self, text: str, relation: str) -> tuple[str, str] | None:
        """Spark cannot compose accents, so the few values that need it are rewritten one by one."""
        unusual = f"regexp_matches({text}, {sql.text(_MAY_CHANGE)})"
        query = f"SELECT DISTINCT {text} AS v FROM {relation} WHERE {unusual} LIMIT {_MOST_UNUSUAL + 1}"
        values = self.table(query)["v"]
        changes = {value: normalized(value) for value in values if normalized(value) != value}
        if changes and len(values) > _MOST_UNUSUAL:
            raise SpecError(
                f"this column has over {_MOST_UNUSUAL:,} values with separate accents or unusual spaces, such as "
                f"{quoted(next(iter(changes)))}. On Spark, bring it to Unicode's NFC form with plain spaces first."
            )
        if not changes:
            return None
        cases = " ".join(f"WHEN {sql.text(old)} THEN {sql.text(new)}" for old, new in changes.items())
        return sql.one_of(text, changes), f"CASE {text} {cases} END"

    def name(self, frame: Any, keep: bool = False) -> str:
        name = f"modelgram_{uuid.uuid4().hex}"
        if keep:
            frame = frame.persist()
            self._undo.callback(frame.unpersist)
        frame.createTempView(name)
        self._undo.callback(self._forget, name)
        return name

    def _forget(self, name: str) -> None:
        with suppress(Exception):
            self.session.catalog.dropTempView(name)

    def define(self, query: str, keep: bool = False) -> str:
        with self.explained():
            return self.name(self.session.sql(translate(query)), keep)

    def storage(self, query: str) -> list[Storage]:
        with self.explained():
            kinds = [kind for _, kind in self.session.sql(translate(query)).dtypes]
        return [
            next((name for name, pattern in _STORAGE.items() if re.fullmatch(pattern, kind)), "other") for kind in kinds
        ]

    def frame(self, query: str) -> pd.DataFrame:
        with self.explained():
            found: pd.DataFrame = self.session.sql(translate(query)).toArrow().to_pandas(date_as_object=False)
        return found

    def table(self, query: str) -> Table:
        with self.explained():
            found = self.session.sql(translate(query)).toArrow()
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

        with self.explained():
            frame = self.session.table(relation)
            schema = ", ".join(
                [*(f"{name} {kind}" for name, kind in frame.dtypes), *(f"{name} double" for name in outputs)]
            )
            return self.name(frame.mapInArrow(scored, schema), keep=True)
