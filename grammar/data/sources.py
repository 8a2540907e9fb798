"""Works out what kind of source a spec names, and reads the kinds that no engine does."""

import csv
import datetime
import tempfile
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from .. import files
from ..errors import SpecError, choices, first_line, listing, quoted, require
from ..spec.source import Data, Read
from . import delimited

Kind = Literal["delimited", "parquet", "json", "pandas", "arrow", "spark", "catalog"]
_SUFFIXES = {
    "delimited": (".csv", ".tsv", ".tab", ".txt", ".psv", ".dat"),
    "parquet": (".parquet", ".pq", ".parq"),
    "json": (".jsonl", ".ndjson", ".json"),
    "arrow": (".arrow", ".feather", ".ipc", ".arrows"),
    "excel": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "r": (".rds", ".rdata", ".rda"),
}


@dataclass
class Source:
    kind: Kind
    read: Read
    paths: list[Path] = field(default_factory=list)
    """The user's own files, which results are traced to."""
    texts: list[delimited.TextFile] = field(default_factory=list)
    content: Any = None
    """A table in memory, or the name by which Spark finds one."""
    partitioned: bool = False
    scratch: tempfile.TemporaryDirectory[str] = field(
        default_factory=lambda: tempfile.TemporaryDirectory(prefix="modelgram-")
    )

    def declared(self, position: int) -> tuple[Any, tuple[str, ...]]:
        """A column's type in the user's own DataFrame, and the order of its levels if it has one."""
        dtype, levels = None, []
        if self.kind == "pandas":
            dtype = self.content.dtypes.iloc[position]
            levels = list(dtype.categories) if getattr(dtype, "ordered", False) else []
        elif self.kind == "arrow" and getattr((column := self.content.column(position)).type, "ordered", False):
            levels = column.combine_chunks().dictionary.to_pylist()
        return dtype, tuple(str(level).strip() for level in levels)


def from_table(table: Any, read: Read) -> Source:
    """A table that was passed in Python."""
    library = {base.__module__.partition(".")[0] for base in type(table).__mro__}
    if "pyspark" in library:
        return Source("spark", read, content=table)
    if "pandas" in library and getattr(table, "ndim", 0) == 2:
        return Source("pandas", read, content=table)
    if "polars" in library and hasattr(table, "collect"):
        table = table.collect()
    if hasattr(table, "__arrow_c_stream__") and "pandas" not in library:
        return Source("arrow", read, content=require("pyarrow", "formats", "This kind of table").table(table))
    raise SpecError(
        f"`data` must be a path, or a pandas, Polars, Arrow or Spark table; found {quoted(type(table).__name__)}."
    )


def from_spec(data: Data, base: Path, wanted: set[str], on_spark: bool) -> Source:
    """`wanted` holds the spec's column names, by which a header is told from the rows above it."""
    if data.table or (data.path and "://" in data.path):
        if not on_spark:
            raise SpecError("a `table` or a URL is read only with `--engine spark`. Otherwise give a file's `path`.")
        return Source("catalog" if data.table else "parquet", data.read, content=data.table or data.path)
    if not data.path:
        raise SpecError("there is no data. Add `data: scores.csv`, or pass `--data`.")
    try:
        paths = files.find(data.path, base)
        if not paths:
            folder = (base / data.path).parent
            beside = sorted(p.name for p in folder.iterdir() if _format(p)) if folder.is_dir() else []
            hint = choices(Path(data.path).name, beside, "That folder's data files:")
            raise SpecError(
                f"no data file matches {quoted(data.path, 300)}; a path in a spec starts at the spec. {hint}"
            )
        return _open(paths, data, base, wanted)
    except (OSError, EOFError, ValueError) as error:
        raise SpecError(f"cannot read {quoted(data.path, 300)}: {first_line(error)}") from None


def _format(path: Path) -> str | None:
    name = path.name.lower().removesuffix(".gz")
    return next((kind for kind, suffixes in _SUFFIXES.items() if name.endswith(suffixes)), None)


def _open(paths: list[Path], data: Data, base: Path, wanted: set[str]) -> Source:
    formats = {"parquet"} if (base / str(data.path)).is_dir() else {_format(path) for path in paths}
    if len(formats) > 1 or None in formats:
        known = listing((suffix for suffixes in _SUFFIXES.values() for suffix in suffixes), 40)
        raise SpecError(
            f"{quoted(data.path, 300)} is not in one format that modelgram reads. Export it as CSV or Parquet, or "
            f"any of {known}."
        )
    source = Source("delimited", data.read, paths)
    match formats.pop():
        case "parquet":
            source.kind = "parquet"
            named = Path(str(data.path)).parts
            source.partitioned = any(
                "=" in part and part not in named for part in paths[0].parent.parts if part not in base.parts
            )
        case "json":
            source.kind = "json"
        case "delimited":
            source.texts = [delimited.inspect(path, data.read, wanted, source.scratch.name) for path in paths]
        case "excel":
            source.texts = [_sheet(path, data.read, wanted, source.scratch.name) for path in paths]
        case "arrow":
            source.kind, source.content = "arrow", _arrow(paths)
        case _:
            source.kind, source.content = "pandas", _r_frames(paths, data.read)
    return source


def _sheet(path: Path, read: Read, wanted: set[str], scratch: str) -> delimited.TextFile:
    """A sheet is read as the text that it would be saved as, so that both follow the same rules."""
    from python_calamine import CalamineError, CalamineWorkbook

    def as_text(cell: Any) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0")
        return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)

    try:
        with path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        names = book.sheet_names
        if read.sheet is not None and read.sheet not in names:
            raise SpecError(f"{quoted(path.name)} has no sheet {quoted(read.sheet)}. {choices(read.sheet, names)}")
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False)
            for name in ([read.sheet] if read.sheet else names)
        }
        heads = {name: [list(map(as_text, row)) for row in s.to_python(nrows=100)] for name, s in sheets.items()}
        found = {name: max((delimited.holds(row, wanted) for row in head), default=-1) for name, head in heads.items()}
        best = [name for name in found if found[name] == max(found.values())]
        if not wanted:
            best = [max(sheets, key=lambda name: sheets[name].height)]
        if len(best) > 1:
            raise SpecError(
                f"{quoted(path.name)} has several sheets that could be meant: {listing(best)}. Set `read: "
                f"{{sheet: ...}}`."
            )
        rows = [list(map(as_text, row)) for row in sheets[best[0]].to_python(skip_empty_area=False)]
    except CalamineError as error:
        raise SpecError(f"cannot read {quoted(path.name)} as a workbook: {first_line(error)}") from None
    with tempfile.NamedTemporaryFile(
        "w", encoding="utf-8", newline="", suffix=".csv", dir=scratch, delete=False
    ) as copy:
        csv.writer(copy).writerows(rows)
    as_saved = Read.model_construct(None, delimiter=",", decimal=read.decimal or ".")
    return delimited.inspect(Path(copy.name), as_saved, wanted, scratch, path.name)


def _arrow(paths: list[Path]) -> Any:
    arrow = require("pyarrow", "formats", "An Arrow file")
    feather = require("pyarrow.feather", "formats", "An Arrow file")
    try:
        tables = [
            arrow.ipc.open_stream(path).read_all() if path.suffix.lower() == ".arrows" else feather.read_table(path)
            for path in paths
        ]
        return arrow.concat_tables(tables, promote_options="permissive")
    except arrow.ArrowException as error:
        raise SpecError(f"cannot read {quoted(paths[0].name)} as Arrow: {first_line(error)}") from None


def _r_frames(paths: list[Path], read: Read) -> Any:
    import pandas as pd

    rdata = require("rdata", "formats", "An R data file")
    classes = dict(rdata.conversion.DEFAULT_CLASS_MAP) | {
        "Date": lambda days, _: pd.to_datetime(days, unit="D"),
        "POSIXct": lambda seconds, attributes: pd.to_datetime(seconds, unit="s", utc=True).tz_convert(
            next(iter(attributes.get("tzone", [])), "") or "UTC"
        ),
    }
    frames = []
    for path in paths:
        try:
            with warnings.catch_warnings(action="ignore"):
                content = rdata.conversion.convert(rdata.parser.parse_file(path), classes)
        except Exception as error:
            raise SpecError(f"cannot read {quoted(path.name)} as R data: {first_line(error)}") from None
        objects = content if isinstance(content, dict) else {read.sheet: content}
        found = {name: value for name, value in objects.items() if isinstance(value, pd.DataFrame)}
        if read.sheet not in found and (read.sheet or len(found) != 1):
            raise SpecError(
                f"{quoted(path.name)} must hold one data frame, or `read: {{sheet: ...}}` must name one. "
                f"Its data frames: {listing(found) or 'none'}."
            )
        frames.append(found.get(read.sheet, next(iter(found.values()))))
    return pd.concat(frames, ignore_index=True)
