"""Works out which files, or which table, a spec names, and in what format. Nothing is read yet."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import unquote

from ..errors import SpecError, choices, first_line, listing, quoted
from ..spec.source import Read, TablePlace
from . import files

FileFormat = Literal["delimited", "parquet", "json", "arrow", "workbook", "r", "sas", "stata", "spss"]
SourceKind = FileFormat | Literal["delta", "pandas", "polars", "arrow table", "spark", "catalog", "url"]
_ENDINGS: dict[FileFormat, tuple[str, ...]] = {
    "delimited": (".csv", ".tsv", ".tab", ".txt", ".psv", ".dat"),
    "parquet": (".parquet", ".pq", ".parq"),
    "json": (".jsonl", ".ndjson", ".json"),
    "arrow": (".arrow", ".feather", ".ipc", ".arrows"),
    "workbook": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "r": (".rds", ".rdata", ".rda"),
    "sas": (".sas7bdat", ".xpt"),
    "stata": (".dta",),
    "spss": (".sav", ".zsav", ".por"),
}
_PARQUET_CODEC = re.compile(r"(?<=\.parquet)\.(gzip|snappy|zstd?|lz4|brotli|br)$")
_NULL_PARTITIONS = ("__HIVE_DEFAULT_PARTITION__", "NULL")

LOGGED_TABLES = {"Delta": files.DELTA_LOG, "Iceberg": "metadata/*.metadata.json", "Hudi": ".hoodie"}
"""Formats that keep deleted rows in their folder, so that only a log says which files count; and the mark of each."""


@dataclass(frozen=True)
class Source:
    kind: SourceKind
    read: Read
    label: str = "the table"
    paths: list[Path] = field(default_factory=list)
    root: Path = Path()
    """The folder below which the files lie."""
    content: Any = None
    """A table in memory, or the name by which Spark finds one."""

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def partition(self, path: Path) -> dict[str, str | None]:
        """The values that a file's `key=value` folders give to all its rows."""
        pairs = [folder.split("=", 1) for folder in path.relative_to(self.root).parent.parts if "=" in folder]
        return {unquote(key): None if value in _NULL_PARTITIONS else unquote(value) for key, value in pairs}


def from_table(table: Any, read: Read) -> Source:
    """A table that was passed in Python."""
    libraries = {base.__module__.partition(".")[0] for base in type(table).__mro__}
    if "pyspark" in libraries:
        return Source("spark", read, content=table)
    if "pandas" in libraries and getattr(table, "ndim", 0) == 2:
        return Source("pandas", read, content=table)
    if "polars" in libraries and hasattr(table, "collect_schema"):
        return Source("polars", read, content=table)
    if hasattr(table, "__arrow_c_stream__") and not libraries & {"pandas", "polars"}:
        return Source("arrow table", read, content=table)
    raise SpecError(
        f"`data` must be a path, or a pandas, Polars, Arrow or Spark table; found {quoted(type(table).__name__)}."
    )


def from_spec(place: TablePlace, base: Path, on_spark: bool) -> Source:
    if place.table or (place.path and "://" in place.path):
        if not on_spark:
            raise SpecError("a `table` or a URL is read only with `--engine spark`. Otherwise give a file's `path`.")
        name = str(place.table or place.path)
        return Source("catalog" if place.table else "url", place.read, name, content=name)
    if not place.path:
        raise SpecError("there is no data. Add `data: scores.csv`, or pass `--data`.")
    try:
        return _from_path(place.path, base, place.read)
    except (OSError, ValueError) as error:
        raise SpecError(f"cannot read {quoted(place.path, 300)}: {first_line(error)}") from None


def _from_path(pattern: str, base: Path, read: Read) -> Source:
    named = base / Path(pattern).expanduser()
    paths, root = files.find(pattern, base), files.root(pattern, base)
    label = named.name or pattern
    if (named / files.DELTA_LOG).is_dir():
        return Source("delta", read, label, paths, root)
    if not named.is_file():
        _refuse_logged_tables(paths)
        _refuse_doubtful_names(paths)
        _refuse_leftovers(paths)
    if not paths:
        beside = sorted(path.name for path in root.iterdir() if _format(path)) if root == named.parent else []
        hint = choices(named.name, beside, "That folder's data files:")
        raise SpecError(f"no data file matches {quoted(pattern, 300)}; a path in a spec starts at the spec. {hint}")
    return Source(_common_format(pattern, paths, in_folder=named.is_dir()), read, label, paths, root)


def _format(path: Path) -> FileFormat | None:
    name = _PARQUET_CODEC.sub("", path.name.lower().removesuffix(".gz"))
    return next((kind for kind, endings in _ENDINGS.items() if name.endswith(endings)), None)


def _common_format(pattern: str, paths: list[Path], in_folder: bool) -> FileFormat:
    """Hive and Trino give the Parquet files of a folder no ending."""
    examples = {_format(path) or ("parquet" if in_folder and not path.suffix else None): path for path in paths}
    if None in examples:
        known = listing((ending for endings in _ENDINGS.values() for ending in endings), 40)
        raise SpecError(
            f"{quoted(examples[None].name, 300)} is not in a format that modelgram reads. Export it as CSV or "
            f"Parquet, or any of {known}. If it is not part of the data, pick the files with a glob."
        )
    if len(examples) > 1:
        raise SpecError(
            f"{quoted(pattern, 300)} holds files in several formats, such as "
            f"{listing(path.name for path in examples.values())}, which may or may not be the same rows. Convert them "
            "to one format, or pick one with a glob such as `scores/*.parquet`."
        )
    return next(filter(None, examples))


def _refuse_doubtful_names(paths: list[Path]) -> None:
    doubtful = [path.name for path in paths if path.name.startswith("_")]
    if 0 < len(doubtful) < len(paths):
        raise SpecError(
            f"some readers skip a file whose name starts with `_`, and others do not: {listing(doubtful, 5)}. "
            "Rename it if it is part of the data, and otherwise move it away."
        )


def _refuse_leftovers(paths: list[Path]) -> None:
    """A file that was unpacked beside itself, or that Databricks has overwritten and not yet cleared away."""
    known = set(paths)
    if twins := [path for path in paths if path.suffix.lower() == ".gz" and path.with_suffix("") in known]:
        raise SpecError(f"{listing([twins[0].stem, twins[0].name])} may be the same rows twice. Move one away.")
    for folder in {path.parent for path in paths}:
        for record in folder.glob("_committed_*"):
            removed = re.findall(
                r'"([^"]+)"', record.read_text(errors="replace").partition('"removed"')[2].partition("]")[0]
            )
            if stale := [name for name in removed if folder / name in known]:
                raise SpecError(
                    f"{quoted(record.name)} says that {listing(stale, 3)} was overwritten, but it is still there. Run "
                    "`VACUUM` on the folder, or delete the files that it lists as removed."
                )


def _refuse_logged_tables(paths: list[Path]) -> None:
    folders = {folder for parent in {path.absolute().parent for path in paths} for folder in (parent, *parent.parents)}
    for folder in sorted(folders):
        for name, mark in LOGGED_TABLES.items():
            if any(folder.glob(mark)):
                raise logged_table(name, folder.name)


def logged_table(format_name: str, folder: str) -> SpecError:
    remedy = "Export the table as Parquet, or read it from Spark's catalog with `data: {table: ...}`."
    if format_name == "Delta":
        remedy = "Give the table's own folder as the path, and pick rows with `where`."
    return SpecError(
        f"these files belong to the {format_name} table {quoted(folder)}, whose folder keeps deleted rows too. {remedy}"
    )
