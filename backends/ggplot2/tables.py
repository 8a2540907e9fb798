"""Frames as CSV files, and the R that reads them back exactly."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...grammar.common.csvtext import guarded, to_csv
from ...grammar.common.tables import Array, texts
from ...grammar.common.words import to_date
from ...grammar.figure import Figure, Frame
from .names import Names
from .syntax import Code, call, is_calendar_day, is_syntactic, lookup, storable
from .values import factor_levels, has_missing, level_set

_RETURN = "\N{SYMBOL FOR CARRIAGE RETURN}"
"""Stands for a carriage return, which R would read as a line feed."""
_LARGEST_INTEGER = 2**31 - 1


def file_name(stem: str, name: str) -> str:
    return f"{stem}--{name}.csv"


def csv_file(frame: Frame) -> bytes:
    return to_csv({_cell(name): _cells(frame, name) for name in frame.table}, for_spreadsheets=False)


def _cells(frame: Frame, column: str) -> Array:
    values = frame.table[column]
    if frame.variables[column].kind == "discrete":
        return texts(_cell(text) if isinstance(text, str) else None for text in values)
    if _holds_calendar_days(frame, column):
        return texts(None if np.isnan(day) else to_date(day).isoformat() for day in values.tolist())
    return values


def _cell(text: str) -> str:
    return _guarded(storable(text)).replace("\r", _RETURN)


def _guarded(text: str) -> str:
    """Text that starts with an apostrophe gains another, so that one can always be taken off. Blank means missing."""
    return f"'{text}" if text[:1] in ("", "'") else guarded(text)


def _holds_calendar_days(frame: Frame, column: str) -> bool:
    values = frame.table[column]
    return frame.variables[column].kind == "date" and all(map(is_calendar_day, values[~np.isnan(values)].tolist()))


def readings(figure: Figure, stem: str, names: Names) -> Iterator[str]:
    """For each frame, the lines that read it and give its columns their types."""
    factors: dict[tuple[str, ...], Code] = {}
    for frame, name in names.frames.items():
        path = call("file.path", Code("here"), file_name(stem, name))
        lines = [call(f"{name} <- read.csv", path, **_read_options(figure, frame, names))]
        for column in frame.table:
            target = names.within(frame, column)
            converted = _converted(frame, column, target)
            levels = factor_levels(figure, frame, column)
            if levels and not _is_read_as_factor(figure, frame, column):
                lines.append(call(f"{target} <- factor", converted, levels=factors.get(levels, levels)))
                if len(levels) > 2:
                    factors.setdefault(levels, call("levels", target))
            elif converted != target:
                lines.append(Code(f"{target} <- {converted}"))
        yield "\n".join(lines)


def _read_options(figure: Figure, frame: Frame, names: Names) -> dict[str, Any]:
    options: dict[str, Any] = {}
    in_r = [names.columns[column] for column in frame.table]
    headers = list(map(_cell, frame.table))
    words = [level_set(frame.table[column]) for column in frame.table if frame.variables[column].kind == "discrete"]
    if in_r != headers:
        options["col.names"] = in_r
    if not all(map(is_syntactic, in_r)):
        options["check.names"] = False
    if classes := {names.columns[column]: kind for column in frame.table if (kind := _class(figure, frame, column))}:
        options["colClasses"] = lookup(classes)
    if any("NA" in found for found in words) or any(map(_has_missing_text, frame.table.values())):
        options["na.strings"] = ""
    if not all(_cell(text).isascii() for found in words for text in found):
        options["encoding"] = "UTF-8"
    if len(headers) == 1:
        options["blank.lines.skip"] = False
    return options


def _has_missing_text(values: Array) -> bool:
    return values.dtype == object and has_missing(values)


def _class(figure: Figure, frame: Frame, column: str) -> str | None:
    """None where R's own guess is right."""
    if frame.variables[column].kind == "discrete":
        return "factor" if _is_read_as_factor(figure, frame, column) else "character"
    if _holds_calendar_days(frame, column):
        return "Date"
    values = frame.table[column].astype(float)
    known = values[~np.isnan(values)]
    if not known.size:
        return "numeric"
    # R's integers overflow when they are stacked, and ggplot2 takes them to lie 1 apart.
    is_whole = bool((known == np.round(known)).all())
    if is_whole and (np.abs(known).sum() > _LARGEST_INTEGER or _sets_widths(figure, frame, column)):
        return "numeric"
    return None


def _is_read_as_factor(figure: Figure, frame: Frame, column: str) -> bool:
    """One level needs no order."""
    levels = factor_levels(figure, frame, column)
    return len(levels) == 1 and level_set(frame.table[column]) == {levels[0]} and _cell(levels[0]) == levels[0]


def _sets_widths(figure: Figure, frame: Frame, column: str) -> bool:
    for layer in (layer for panel in figure.panels for layer in panel.layers if layer.frame is frame):
        if layer.geom == "tile" and column in (layer.mapping.get("x"), layer.mapping.get("y")):
            return True
        place = layer.mapping.get("y" if layer.horizontal else "x")
        if layer.geom in ("col", "boxplot", "errorbar") and layer.style.width is None and column == place:
            return True
    return False


def _converted(frame: Frame, column: str, code: Code) -> Code:
    """Undoes what was done to the column for its file."""
    kind = frame.variables[column].kind
    if kind == "date" and not _holds_calendar_days(frame, column):
        return call("as.Date", code, origin="1970-01-01")
    found = level_set(frame.table[column]) if kind == "discrete" else set()
    if any(_guarded(text) != text for text in found):
        code = call("unguard", code)
    if any("\r" in text for text in found):
        code = call("gsub", _RETURN, "\r", code)
    return code
