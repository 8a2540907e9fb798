"""Dates and times that are written as text."""

import datetime
import re

from ..engines import sql
from ..engines.engine import one_row
from ..errors import SpecError, quoted
from .cells import Cells
from .column import Conversion

HINT = (
    "Give the pattern, as in `read: {date_format: '%Y%m%d'}`, or `date_format: excel` for a spreadsheet's "
    "serial numbers."
)
_STRAY_HINT = "Mend the value; or, if it means missing, list it in `read: {missing: [...]}`."
_FEW = 10
_ZONE = r"(Z|UTC|[+-]\d\d(?::?\d\d)?)"
_TIME_OF_DAY = rf"[T :](\d{{1,2}}:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([AaPp][Mm])? ?{_ZONE}?$"
_ON_THE_CLOCK = r"^(([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d.*)?|24:00(:00)?)?$"
_DAY_PATTERNS = (
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *(mark.join([*order, year]) for mark in "/.-" for order in (("%d", "%m"), ("%m", "%d")) for year in ("%Y", "%y")),
    *(mark.join(["%d", month, year]) for mark in (" ", "-", "") for month in ("%b", "%B") for year in ("%Y", "%y")),
    *("%b %d, %Y", "%B %d, %Y", "%b %d %Y"),
)
MONTH_PATTERNS = (
    *("%Y-%m", "%Y/%m", "%m/%Y", "%m-%Y", "%m.%Y", "%Y %b", "%Y-%b"),
    *(f"{month}{mark}{year}" for month in ("%b", "%B") for mark in ("-", " ", "") for year in ("%Y", "%y")),
)


def date_like(value: str) -> bool:
    if not re.search(r"\d", value) or re.fullmatch(r"[-+]?\d*\.?\d*", value):
        return False
    return any(parse(re.sub(_TIME_OF_DAY, "", value.strip()), pattern) for pattern in _DAY_PATTERNS)


def parse(value: str, pattern: str) -> datetime.datetime | None:
    try:
        return datetime.datetime.strptime(value, pattern)
    except (ValueError, re.error):
        return None


def required(cells: Cells) -> Conversion:
    """For a column that must hold dates."""
    if cells.read.date_format == "excel" and not cells.distinct(cells.value, f"{cells.plain} IS NULL", 1):
        return _serial(cells)
    return _written(cells, certain=True) or cells.refuse(f"{cells.value} IS NOT NULL", "a date", HINT)


def possible(cells: Cells, samples: list[str]) -> Conversion | None:
    """For a column that may hold dates. `samples` are values of it that are no numbers."""
    given = cells.read.date_format
    if any(date_like(value) or (given and parse(value, given)) for value in _spread(samples)):
        return _written(cells, certain=False)
    return None


def _spread(values: list[str]) -> list[str]:
    return values[:: len(values) // 20 + 1]


def _serial(cells: Cells) -> Conversion:
    day = f"(DATE '1899-12-30' + TRY_CAST(floor({cells.plain}) AS INTEGER))"
    fraction = f"({cells.plain} - floor({cells.plain}))"
    if not cells.distinct(cells.value, f"{fraction} > 0", 1):
        return Conversion("date", day)
    seconds = f"CAST(round({fraction} * 86400) AS INTEGER)"
    return Conversion("date", f"(CAST({day} AS TIMESTAMP) + {seconds} * INTERVAL 1 SECOND)")


def _written(cells: Cells, certain: bool) -> Conversion | None:
    given = cells.read.date_format or ""
    if re.search("%[HIM]", given) and (timed := _by_pattern(cells, given)):
        return timed
    day = f"regexp_replace({cells.value}, {sql.text(_TIME_OF_DAY)}, '')"
    pattern = _day_pattern(cells, day, given, certain)
    if pattern is None:
        return None
    return _with_time_of_day(cells, f"CAST(try_strptime({day}, {sql.text(pattern)}) AS DATE)")


def _by_pattern(cells: Cells, given: str) -> Conversion | None:
    """For a `date_format` that has the time of day in it. None if this column is not in that format."""
    if not any(parse(value, given) for value in cells.distinct(cells.value, "TRUE", 20)):
        return None
    zoned = given.endswith(("%z", "%Z"))
    ending = sql.text(f" ?{_ZONE}$")
    text = f"regexp_replace({cells.value}, {ending}, '')" if zoned else cells.value
    local = f"try_strptime({text}, {sql.text(given[:-2].rstrip() if zoned else given)})"
    unread = f"{cells.value} IS NOT NULL AND {local} IS NULL"
    if cells.distinct(cells.value, unread, 1):
        cells.refuse(unread, f"a date like the others ({given})", HINT)
    instant = _instant(local, f"regexp_extract({cells.value}, {ending}, 1)") if zoned else ""
    return Conversion("date", local, instant=instant)


def _day_pattern(cells: Cells, day: str, given: str, certain: bool) -> str | None:
    """The one pattern that fits every day of the column."""
    days = cells.distinct(day, "TRUE", 100_000)
    for candidates in ([given], _DAY_PATTERNS + (MONTH_PATTERNS if certain else ())):
        if patterns := [pattern for pattern in candidates if any(parse(value, pattern) for value in _spread(days))]:
            break
    else:
        return None
    results = {pattern: tuple(parse(value, pattern) for value in days) for pattern in patterns}
    best = max(results, key=lambda pattern: sum(map(bool, results[pattern])))
    if strays := [value for value, date in zip(days, results[best], strict=True) if not date]:
        if not certain and (len(days) - len(strays) <= _FEW or len(strays) > len(days) / 2):
            return None
        cells.refuse(sql.one_of(day, strays[:100]), f"a date like the others ({best})", _STRAY_HINT)
    if rivals := [pattern for pattern, dates in results.items() if all(dates) and dates != results[best]]:
        raise SpecError(
            f"column {quoted(cells.name)}: every date, such as {quoted(days[-1])}, can be read in two ways. Set "
            f"`read: {{date_format: '{best}'}}` or `read: {{date_format: '{rivals[0]}'}}`."
        )
    return best


def _with_time_of_day(cells: Cells, date: str) -> Conversion:
    """A column whose times are all midnight stays one of dates."""
    clock, half, zone = (f"regexp_extract({cells.text}, {sql.text(_TIME_OF_DAY)}, {group})" for group in (1, 2, 3))
    impossible = f"NOT regexp_matches({clock}, {sql.text(_ON_THE_CLOCK)})"
    timed = f"contains({cells.cell}, ':')"
    if not cells.distinct(cells.cell, timed, 1):
        return Conversion("date", date)
    # However many moments there are, they have few endings.
    ending = f"'day' || regexp_extract({cells.cell}, '[T :]\\d{{1,2}}:\\d\\d.*', 0)"
    endings = f"(SELECT DISTINCT {ending} AS {cells.cell} FROM {cells.spellings} WHERE {timed})"
    tests = {
        "timed": f"regexp_matches({clock}, '[1-9]')",
        "halves": f"{half} <> ''",
        "zoned": f"{zone} <> ''",
        "impossible": impossible,
    }
    seen = one_row(cells.engine, sql.select({name: sql.count_if(test) for name, test in tests.items()}, endings))
    if seen["impossible"]:
        cells.refuse(impossible, "a time of day that the clock has", "Mend the value.")
    if not seen["timed"] and not seen["zoned"]:
        return Conversion("date", date)
    local = f"TRY_CAST(rtrim(CAST({date} AS VARCHAR) || ' ' || replace({clock}, ',', '.'), ' ') AS TIMESTAMP)"
    if seen["halves"]:
        hour = f"TRY_CAST(split_part({clock}, ':', 1) AS INTEGER)"
        hours = f"CASE upper({half}) WHEN 'AM' THEN {hour} % 12 WHEN 'PM' THEN {hour} % 12 + 12 ELSE {hour} END"
        shift = f"({hours} - {hour})"
        local = f"({local} + {shift} * INTERVAL 1 HOUR)"
    return Conversion("date", local, instant=_instant(local, zone) if seen["zoned"] else "")


def _instant(local: str, zone: str) -> str:
    """`zone` is text such as `+05:30`, `-08` or `Z`."""
    digits = f"replace({zone}, ':', '')"
    hours, minutes = (f"coalesce(TRY_CAST(substr({digits}, {start}, 2) AS INTEGER), 0)" for start in (2, 4))
    ahead = f"CASE WHEN starts_with({zone}, '-') THEN -1 ELSE 1 END * ({hours} * 60 + {minutes})"
    return f"CAST({local} - {ahead} * INTERVAL 1 MINUTE AS TIMESTAMPTZ)"
