"""Parquet files, which are read in place."""

import itertools
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..engines import sql
from ..errors import SpecError, quoted
from . import arrowtypes, zones
from .arrowtypes import Recorded
from .parts import Declared, Loaded, Part, positions_of
from .sources import Source

if TYPE_CHECKING:
    from ..engines.duck import Duck


@dataclass(frozen=True)
class StoredColumn:
    name: str
    type: str
    recorded: Recorded

    @property
    def zoned(self) -> bool:
        return self.type.startswith(("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ"))


@dataclass(frozen=True)
class ParquetGroup:
    """Files with the very same columns, which one scan can read."""

    source: Source
    paths: list[Path]
    columns: tuple[StoredColumn, ...]
    keys: tuple[str, ...]
    """The columns that the files' folders add."""

    @property
    def label(self) -> str:
        return self.source.name_of(self.paths[0])

    @property
    def names(self) -> list[str]:
        return [*(column.name for column in self.columns), *self.keys]


def groups(source: Source, duck: "Duck") -> list[ParquetGroup]:
    schemas = _by_file(duck, "name, duckdb_type, num_children", "parquet_schema", source.paths)
    metadata = _by_file(duck, "key, value", "parquet_kv_metadata", source.paths)
    members: dict[tuple[tuple[StoredColumn, ...], tuple[str, ...]], list[Path]] = {}
    for path in source.paths:
        recorded = _recorded(dict(metadata.get(path.absolute(), ())), source.name_of(path))
        stored = list(_top_level(iter(schemas[path.absolute()])))
        columns = tuple(StoredColumn(name, kind, recorded.get(name, Recorded())) for name, kind in stored)
        keys = tuple(key for key in source.partition(path) if not positions_of(key, [name for name, _ in stored]))
        members.setdefault((columns, keys), []).append(path)
    return [ParquetGroup(source, paths, columns, keys) for (columns, keys), paths in members.items()]


def _by_file(duck: "Duck", columns: str, function: str, paths: list[Path]) -> dict[Path, list[Any]]:
    found: dict[str, list[Any]] = {}
    for name, *row in duck.rows(f"SELECT file_name, {columns} FROM {function}({sql.paths(paths)})"):
        found.setdefault(name, []).append(row)
    return {Path(name): rows for name, rows in found.items()}


def _top_level(elements: Iterator[Any]) -> Iterator[tuple[str, str]]:
    """The columns' own names, of which DuckDB would change those that differ only in letter case.

    The schema is a tree, written root first and with each element before its children.
    """
    for name, kind, children in itertools.islice(elements, 1, None):
        yield name, kind
        nested = children or 0
        while nested:
            nested += (next(elements)[2] or 0) - 1


def _recorded(metadata: dict[bytes, bytes], label: str) -> dict[str, Recorded]:
    try:
        if b"ARROW:schema" in metadata:
            return arrowtypes.from_arrow(metadata[b"ARROW:schema"])
        return arrowtypes.from_pandas(metadata[b"pandas"]) if b"pandas" in metadata else {}
    except (ValueError, LookupError, TypeError, struct.error):
        raise SpecError(f"cannot read {quoted(label)}: the metadata on its columns is damaged.") from None


def part_of(group: ParquetGroup, duck: "Duck") -> Part:
    aliases = ", ".join(f"a{position}" for position in range(len(group.columns)))
    # Most writers leave NaN out of a file's least and greatest values, so those must not stand in for a test for NaN.
    rows = f"read_parquet({sql.paths(group.paths)}, hive_partitioning = false, can_have_nan = true) AS p({aliases})"

    def load(positions: list[int]) -> Loaded:
        selected, declared = {}, []
        for index, position in enumerate(positions):
            if position >= len(group.columns):
                selected[f"c{index}"] = _partition_value(group, group.names[position])
                declared.append(Declared(untyped=True))
                continue
            column = group.columns[position]
            selected[f"c{index}"] = _as_recorded(f"a{position}", column)
            if column.zoned:
                selected[f"z{index}"] = zones.instant(f"a{position}")
            declared.append(Declared(twin="instant" if column.zoned else None))
        # Looking up a zone's offset for each row is too slow to do in every pass.
        used = [group.columns[position] for position in positions if position < len(group.columns)]
        keep = any(column.zoned and "/" in column.recorded.zone for column in used)
        return Loaded(duck.define(sql.select(selected, rows), keep), declared)

    return Part(group.label, group.names, load)


def _partition_value(group: ParquetGroup, key: str) -> str:
    values = ", ".join(sql.text_or_null(group.source.partition(path)[key]) for path in group.paths)
    return f"[{values}][CAST(file_index AS BIGINT) + 1]"


def _as_recorded(alias: str, column: StoredColumn) -> str:
    if column.recorded.microseconds and column.type == "BIGINT":
        return f"to_microseconds(CAST({alias} * {sql.number(column.recorded.microseconds)} AS BIGINT))"
    if column.type == "TIME WITH TIME ZONE":
        # Older writers mark every time of day so.
        return f"CAST({alias} AS TIME)"
    return zones.local_time(alias, column.recorded.zone) if column.zoned else alias
