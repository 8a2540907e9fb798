"""Each frame as one named dataset, which holds the columns that some layer reads."""

import csv
import io
import re

import numpy as np

from ...grammar.common.names import numbered_if_taken
from ...grammar.common.tables import Array, height, is_text, texts
from ...grammar.common.words import UNDEFINED, show
from ...grammar.figure import Figure, Frame, Layer, Panel
from .expressions import INFINITE, MILLISECONDS_PER_DAY, Json, formatted, is_misread, literal

_LONG = 200
"""A table with more rows is written as CSV with fewer digits, and its tooltips are formatted in the browser."""
_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
"""No name starts with an underscore, which leaves those to the fields that layers calculate."""


class Dataset:
    """A frame under names that are safe as field paths and in expressions."""

    def __init__(self, frame: Frame, name: str, readers: list[tuple[Panel, Layer]]) -> None:
        self.name = name
        self.frame = frame
        read = {column for panel, layer in readers for column in _columns_read(panel, layer)}
        self.fields = _aliases([column for column in frame.table if column in read])
        self._is_long = height(frame.table) > _LONG and not any(map(self._has_blank_level, self.fields))
        # Log-odds depend on how far a value is from 1, which rounding would lose.
        on_logit_axis = any("logit" in (panel.x.transform, panel.y.transform) for panel, _ in readers)
        self._digits = 5 if self._is_long and not on_logit_axis else 12
        self._text_fields: dict[str, str] = {}
        for column in dict.fromkeys(column for _, layer in readers for column in _columns_shown(layer)):
            if not self._is_long and not is_text(frame.table[column]):
                self._text_fields[column] = f"_{self.fields[column]}_text"

    def reference(self) -> Json:
        """What a layer gives as its `data`."""
        types = {"continuous": "number", "discrete": "string", "date": "date"}
        parse = {field: types[self.frame.variables[column].kind] for column, field in self.fields.items()}
        if self._is_long:
            return {"name": self.name, "format": {"type": "csv", "parse": parse}}
        dates = {field: kind for field, kind in parse.items() if kind == "date"}
        return {"name": self.name, "format": {"parse": dates}} if dates else {"name": self.name}

    def text(self, column: str) -> str:
        """An expression for a row's value as a reader should see it."""
        if column in self._text_fields:
            return f"datum.{self._text_fields[column]}"
        value, variable = f"datum.{self.fields[column]}", self.frame.variables[column]
        if is_text(self.frame.table[column]):
            return f"(isValid({value}) ? {value} : {literal(UNDEFINED)})"
        return formatted(value, "date" if variable.kind == "date" else variable.format)

    def values(self) -> list[Json] | str:
        columns = {field: self._written(column) for column, field in self.fields.items()}
        columns |= {field: self._shown(column) for column, field in self._text_fields.items()}
        if not columns:
            return [{}]
        rows = zip(*columns.values(), strict=True)
        if not self._is_long:
            return [dict(zip(columns, row, strict=True)) for row in rows]
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([list(columns), *rows])
        return text.getvalue()

    def _has_blank_level(self, column: str) -> bool:
        """CSV cannot tell such a level from a missing one."""
        return "" in self.frame.variables[column].levels

    def _written(self, column: str) -> Array:
        values = self.frame.table[column]
        if is_text(values):
            return values
        if self.frame.variables[column].kind == "date":
            return _iso_dates(values.astype(float))
        return _rounded(values.astype(float), 12 if self.frame.variables[column].format == "exact" else self._digits)

    def _shown(self, column: str) -> Array:
        variable = self.frame.variables[column]
        style = "date" if variable.kind == "date" else variable.format
        return texts(show(value, style) for value in self.frame.table[column].tolist())


def datasets_of(figure: Figure) -> dict[Frame, Dataset]:
    readers: dict[Frame, list[tuple[Panel, Layer]]] = {}
    for panel in figure.panels:
        for layer in panel.layers:
            if layer.frame and layer.geom != "blank" and layer.mapping:
                readers.setdefault(layer.frame, []).append((panel, layer))
    names: list[str] = []
    for frame in readers:
        # The suffix keeps a name apart from Vega-Lite's own, such as `data_0`.
        names.append(numbered_if_taken(f"{_identifier(frame.name)}_table", names))
    return {frame: Dataset(frame, name, readers[frame]) for frame, name in zip(readers, names, strict=True)}


def _columns_read(panel: Panel, layer: Layer) -> list[str]:
    strips = panel.facets.strips if panel.facets else ()
    return [*layer.mapping.values(), *layer.tooltips, *(strip.column for strip in strips)]


def _columns_shown(layer: Layer) -> list[str]:
    return [*layer.tooltips, layer.mapping["label"]] if "label" in layer.mapping else list(layer.tooltips)


def _aliases(columns: list[str]) -> dict[str, str]:
    """A column keeps its own name if that is a plain identifier."""
    taken = {column for column in columns if column == _identifier(column)}
    aliases = {}
    for column in columns:
        aliases[column] = column if column == _identifier(column) else numbered_if_taken(_identifier(column), taken)
        taken.add(aliases[column])
    return aliases


def _identifier(name: str) -> str:
    if not _PLAIN.fullmatch(name):
        name = "_".join(re.findall(r"[A-Za-z0-9]+", name))
    is_reserved = is_misread(name) or name == "toJSON"
    return name if _PLAIN.fullmatch(name) and not is_reserved else f"column_{name}".rstrip("_")


def _iso_dates(days: Array) -> Array:
    """JavaScript reads these as UTC. An infinite date becomes the first or last that has four digits."""
    known = ~np.isnan(days)
    bounded = np.clip(days[known], -719_162, 2_932_896)
    moments = np.rint(bounded * MILLISECONDS_PER_DAY).astype("int64").astype("datetime64[ms]")
    written = np.full(len(days), None, dtype=object)
    written[known] = np.datetime_as_string(moments, unit="ms" if (bounded % 1).any() else "D", timezone="UTC")
    return written


def _rounded(column: Array, digits: int) -> Array:
    """More digits are kept where values differ little beside their size."""
    known = column[np.isfinite(column)]
    if len(known) and np.ptp(known):
        digits = min(15, digits + max(0, int(np.log10(np.abs(known).max() / np.ptp(known)))))
    with np.errstate(all="ignore"):
        scale = 10.0 ** (digits - 1 - np.floor(np.log10(np.abs(column))))
        rounded = np.where(scale >= 1, np.rint(column * scale) / scale, np.rint(column))
    values: Array = np.clip(np.where(np.isfinite(rounded), rounded, column), -INFINITE, INFINITE).astype(object)
    values[np.isnan(column)] = None
    return values
