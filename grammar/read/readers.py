"""Opens a source with the reader of its format."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import SpecError, first_line, quoted
from . import arrow, delimited, frames, jsonl, parquet, rfiles, statfiles, workbooks
from .parts import Part, with_constants
from .sources import Source

if TYPE_CHECKING:
    from ..engines.duck import Duck


def open_parts(source: Source, wanted: set[str], duck: "Duck") -> list[Part]:
    """`wanted` holds the spec's column names, by which a header is told from the rows above it."""
    match source.kind:
        case "pandas":
            return [frames.from_pandas(source.content, duck)]
        case "polars":
            return [arrow.from_polars(source.content, source.label, duck)]
        case "arrow table":
            return [arrow.from_stream(source.content, duck)]
        case "delta":
            return [arrow.from_delta(source.root, duck)]
        case "parquet":
            return [parquet.part_of(group, duck) for group in parquet.groups(source, duck)]
        case _:
            return [open_file(source, path, wanted, duck) for path in source.paths]


def open_file(source: Source, path: Path, wanted: set[str], duck: "Duck") -> Part:
    label = source.name_of(path)
    try:
        match source.kind:
            case "delimited":
                part = delimited.part_of(delimited.inspect(path, label, source.read, wanted), duck)
            case "json":
                part = jsonl.open_file(path, label, duck)
            case "workbook":
                part = workbooks.open_file(path, label, source.read, wanted, duck)
            case "arrow":
                part = arrow.from_file(path, label, duck)
            case "r":
                part = rfiles.open_file(path, label, source.read, duck)
            case _:
                part = statfiles.open_file(path, label, source.read, duck)
    except OSError as error:
        raise SpecError(f"cannot read {quoted(label)}: {first_line(error)}") from None
    return with_constants(duck, part, source.partition(path))
