"""The time zones and durations that a Parquet file records only in its writer's metadata, which DuckDB passes over.

Arrow's schema is read with `flatbuffers` because pyarrow is optional, and because it refuses a whole schema for one
type that it does not know, such as Polars' Int128. Slots are numbered as in Arrow's `Message.fbs` and `Schema.fbs`.
"""

import base64
import json
from dataclasses import dataclass

from flatbuffers import encode, packer
from flatbuffers.number_types import Int16Flags, Uint8Flags
from flatbuffers.table import Table

_MESSAGE_PREFIX = b"\xff\xff\xff\xff"
_TIMESTAMP, _DURATION = 10, 18
_MICROSECONDS_IN_UNIT = (1e6, 1e3, 1.0, 1e-3)


@dataclass(frozen=True)
class Recorded:
    zone: str = ""
    microseconds: float = 0
    """For a duration, the length of its unit."""


def from_arrow(encoded: bytes) -> dict[str, Recorded]:
    content = base64.b64decode(encoded)
    content = content[8:] if content.startswith(_MESSAGE_PREFIX) else content[4:]
    schema = _child(Table(content, encode.Get(packer.uoffset, content, 0)), 2)
    fields = schema.Offset(_slot(1))
    found = {}
    for index in range(schema.VectorLen(fields)):
        field = Table(content, schema.Indirect(schema.Vector(fields) + 4 * index))
        kind = field.GetSlot(_slot(2), 0, Uint8Flags)
        if kind == _TIMESTAMP:
            found[_text(field, 0)] = Recorded(zone=_text(_child(field, 3), 1))
        elif kind == _DURATION:
            unit = _child(field, 3).GetSlot(_slot(0), 1, Int16Flags)
            found[_text(field, 0)] = Recorded(microseconds=_MICROSECONDS_IN_UNIT[unit])
    return found


def from_pandas(encoded: bytes) -> dict[str, Recorded]:
    """fastparquet writes pandas' metadata, and not Arrow's."""
    columns = json.loads(encoded)["columns"]
    zones = {str(column["name"]): (column.get("metadata") or {}).get("timezone") for column in columns}
    return {name: Recorded(zone=zone) for name, zone in zones.items() if zone}


def _slot(number: int) -> int:
    return 4 + 2 * number


def _child(table: Table, number: int) -> Table:
    return Table(table.Bytes, table.Indirect(table.Pos + table.Offset(_slot(number))))


def _text(table: Table, number: int) -> str:
    offset = table.Offset(_slot(number))
    return bytes(table.String(table.Pos + offset)).decode() if offset else ""
