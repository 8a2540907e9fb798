"""Opens a source on Spark: by Spark's own readers where they can be trusted with it, and else on the driver."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engines.duck import Duck
from ..errors import SpecError, quoted
from . import delimited, parquet, readers
from .parts import Declared, Loaded, Part, with_constants
from .sources import LOGGED_TABLES, Source, logged_table

if TYPE_CHECKING:
    from ..engines.spark import Spark

_UNTYPED = Declared(untyped=True)


def open_parts(source: Source, wanted: set[str], spark: "Spark", driver: Duck) -> list[Part]:
    match source.kind:
        case "spark":
            return [_part(source.label, source.content, spark)]
        case "catalog":
            if not re.fullmatch(r"\w+(\.\w+){0,2}", source.content):
                raise SpecError(f"`table` takes a name such as `db.scores`; found {quoted(source.content)}.")
            return [_part(source.label, spark.session.read.table(source.content), spark)]
        case "url":
            return [_from_url(source.content, spark)]
        case "parquet":
            return [_from_parquet(group, spark, driver) for group in parquet.groups(source, driver)]
        case "json" | "delimited":
            files = {path: _from_text(source, path, wanted, spark, driver) for path in source.paths}
            return [with_constants(spark, part, source.partition(path)) for path, part in files.items()]
        case _:
            return [_from_driver(part, spark, driver) for part in readers.open_parts(source, wanted, driver)]


def _part(
    label: str,
    frame: Any,
    spark: "Spark",
    declared: dict[str, Declared] | None = None,
    zones: dict[str, str] | None = None,
) -> Part:
    names, kinds = list(frame.columns), [kind for _, kind in frame.dtypes]
    numbered = frame.toDF(*(f"a{position}" for position in range(len(names))))

    def load(positions: list[int]) -> Loaded:
        rows, selected, columns = numbered, [], []
        with spark.explained():
            for index, position in enumerate(positions):
                value, own = f"a{position}", (declared or {}).get(names[position], Declared())
                if kinds[position] == "vector":
                    rows = _with_list_for_vector(rows, value)
                elif kinds[position] == "array<string>" and own.untyped:
                    value, own = f"try_cast({value} AS array<double>)", Declared()
                elif kinds[position] == "timestamp":
                    selected.append(f"{value} AS z{index}")
                    zone = re.sub(r"[^\w/+:-]", "", (zones or {}).get(names[position]) or "UTC")
                    value, own = f"from_utc_timestamp({value}, '{zone}')", replace(own, twin="instant")
                selected.append(f"{value} AS c{index}")
                columns.append(own)
            return Loaded(spark.name(rows.selectExpr(*selected)), columns)

    return Part(label, names, load)


def _with_list_for_vector(frame: Any, name: str) -> Any:
    from pyspark.ml.functions import vector_to_array
    from pyspark.sql.functions import when

    return frame.withColumn(name, when(frame[name].isNotNull(), vector_to_array(frame[name])))


def _from_driver(part: Part, spark: "Spark", driver: Duck) -> Part:
    def load(positions: list[int]) -> Loaded:
        loaded = part.load(positions)
        with spark.explained():
            return replace(loaded, relation=spark.name(spark.session.createDataFrame(driver.arrow(loaded.relation))))

    return Part(part.label, part.names, load)


def _from_url(url: str, spark: "Spark") -> Part:
    """The folder that the URL names, or one above it, may be a table with a log."""
    from pyspark.errors import AnalysisException

    def exists(pattern: str) -> bool:
        try:
            return bool(spark.session.read.format("binaryFile").load(pattern).columns)
        except AnalysisException:
            return False

    named = url.rstrip("/")
    # A partition's folder, or a glob over files, lies inside its table.
    table = re.sub(r"/[^/]*[=*?].*", "", named)
    for name, mark in LOGGED_TABLES.items():
        if exists(f"{table}/{mark}"):
            if name != "Delta" or table != named:
                raise logged_table(name, table)
            try:
                return _part(url, spark.session.read.format("delta").load(url), spark)
            except Exception as error:
                raise SpecError(
                    f"{quoted(url, 300)} is a Delta table, and this Spark could not read it as one. Add the "
                    "`delta-spark` package to the session."
                ) from error
    frame = spark.session.read.option("mergeSchema", True).parquet(url)
    keys = re.findall(r"/([^/=]+)=", next(iter(frame.inputFiles()), ""))
    return _part(url, frame, spark, dict.fromkeys(keys, _UNTYPED))


def _from_parquet(group: parquet.ParquetGroup, spark: "Spark", driver: Duck) -> Part:
    read = spark.session.read
    # Spark would put a folder's value in place of a file's own column, and knows nothing of Arrow's durations.
    shadowed = len(group.keys) < len(group.source.partition(group.paths[0]))
    if (shadowed and group.keys) or any(column.recorded.microseconds for column in group.columns):
        return _from_driver(parquet.part_of(group, driver), spark, driver)
    if group.keys:
        read = read.option("basePath", f"file:{group.source.root.absolute()}")
    zones = {column.name: column.recorded.zone for column in group.columns}
    frame = read.parquet(*map(_unglobbed, group.paths))
    return _part(group.label, frame, spark, dict.fromkeys(group.keys, _UNTYPED), zones)


def _from_text(source: Source, path: Path, wanted: set[str], spark: "Spark", driver: Duck) -> Part:
    label, read = source.name_of(path), spark.session.read
    if source.kind == "json":
        frame = read.json(_unglobbed(path), primitivesAsString=True, mode="FAILFAST")
        texts = [name for name, kind in frame.dtypes if kind in ("string", "array<string>")]
        return _part(label, frame, spark, dict.fromkeys(texts, _UNTYPED))
    file = delimited.inspect(path, label, source.read, wanted)
    if not file.starts_tidy:
        return _from_driver(delimited.part_of(file, driver), spark, driver)
    schema = ", ".join(f"a{index} STRING" for index in range(len(file.names)))
    frame = read.csv(_unglobbed(path), schema, sep=file.delimiter, escape='"', header=True, mode="FAILFAST")
    declared = dict.fromkeys(frame.columns, file.declared)
    return replace(_part(label, frame, spark, declared), names=file.names)


def _unglobbed(path: Path) -> str:
    return "file:" + re.sub(r"([\[\]{}*?\\])", r"\\\1", str(path.absolute()))
