"""A panel's tables as data frames, and the names under which plotnine may see their columns.

plotnine evaluates a string in a mapping or a facet as Python wherever the data lack a column of that name, as those of
a layer that a user adds may. So it only ever gets identifiers: any other column has a copy under a safe name.
"""

import keyword
import re
from collections.abc import Container
from typing import Any

import numpy as np
import pandas as pd

from ...grammar.common.tables import Array
from ...grammar.figure import Frame, Panel

_PLOTNINES_OWN = ("PANEL", "ROW", "COL", "SCALE_X", "SCALE_Y", "AXIS_X", "AXIS_Y")


def _is_safe(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name) and name not in _PLOTNINES_OWN


def unused_name(name: str, taken: Container[str]) -> str:
    """An identifier that resembles `name`."""
    found = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
    if not found[:1].isalpha():
        found = f"column_{found}"
    while found in taken or not _is_safe(found):
        found += "_"
    return found


def to_dates(days: Any) -> pd.DatetimeIndex:
    days = np.asarray(days, dtype=float)
    seconds = np.where(np.isfinite(days), np.rint(days * 86400), np.nan)
    return pd.DatetimeIndex(seconds.astype("datetime64[s]"))


def _categorical(values: Array, levels: tuple[str, ...]) -> pd.Categorical:
    others = sorted(set(values).difference(levels, [None]))
    return pd.Categorical(values, categories=[*levels, *others], ordered=True)


class Frames:
    """Those of one panel."""

    def __init__(self, panel: Panel) -> None:
        strips = panel.facets.strips if panel.facets else ()
        self._strip_levels = {strip.column: strip.levels for strip in strips}
        self._made: dict[Frame, pd.DataFrame] = {}
        self._aliases: dict[str, str] = {}
        frames = [panel.frame, *(layer.frame for layer in panel.layers if layer.frame)]
        taken = {name for frame in frames for name in frame.table}
        mapped = [*panel.mapping.values(), *(column for layer in panel.layers for column in layer.mapping.values())]
        for column in dict.fromkeys([*mapped, *self._strip_levels]):
            if not _is_safe(column):
                self._aliases[column] = unused_name(column, {*taken, *self._aliases.values()})

    def name(self, column: str) -> str:
        """What a mapping or a facet must call this column."""
        return self._aliases.get(column, column)

    def data(self, frame: Frame) -> pd.DataFrame:
        if frame not in self._made:
            columns = {name: self._column(frame, name) for name in frame.table}
            columns |= {alias: columns[name] for name, alias in self._aliases.items() if name in columns}
            self._made[frame] = pd.DataFrame(columns)
        return self._made[frame]

    def _column(self, frame: Frame, name: str) -> Any:
        values, variable = frame.table[name], frame.variables[name]
        if variable.kind == "date":
            return to_dates(values)
        if levels := self._strip_levels.get(name, variable.levels):
            return _categorical(values, levels)
        if variable.kind == "discrete":
            return pd.Series(values, dtype=object)
        if variable.format == "comma" and (np.abs(values) < 2**53).all() and not (values % 1).any():
            # As a label, a count would otherwise read 1531.0.
            return values.astype(np.int64)
        return values
