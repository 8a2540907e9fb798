"""SQL for a time whose zone is recorded beside its column."""

import re

from ..engines import sql

_OFFSET = re.compile(r"(?:UTC)?([+-])(\d\d):?(\d\d)")


def instant(value: str) -> str:
    """DuckDB has few functions for instants in nanoseconds, which pandas before version 3 writes."""
    return f"CAST({value} AS TIMESTAMPTZ)"


def local_time(value: str, zone: str) -> str:
    in_utc = f"make_timestamp(epoch_us({instant(value)}))"
    if offset := _OFFSET.fullmatch(zone):
        sign, hours, minutes = offset.groups()
        return f"({in_utc} {sign} INTERVAL {int(hours) * 60 + int(minutes)} MINUTE)"
    if zone.upper() in ("", "UTC"):
        return in_utc
    return f"timezone({sql.text(zone.removeprefix('dateutil/').rpartition('zoneinfo/')[2])}, {instant(value)})"
