"""How a layer passes over undefined values, without a warning from any version of ggplot2."""

from typing import Any

import numpy as np

from ...grammar.common.tables import codes, height, is_text
from ...grammar.figure import X_AESTHETICS, Y_AESTHETICS, Frame, Layer, Panel
from .names import Names
from .syntax import Code, call
from .values import has_missing


def options(layer: Layer, frame: Frame, panel: Panel, names: Names) -> dict[str, Any]:
    """`na.rm`, or `data` with fewer rows. An undefined colour is drawn in grey, and needs neither."""
    lacking = {aesthetic: column for aesthetic, column in layer.mapping.items() if has_missing(frame.table[column])}
    if layer.geom == "blank" or lacking.keys() <= {"color", "fill"}:
        return {}
    positions = [column for aesthetic, column in lacking.items() if aesthetic in (*X_AESTHETICS, *Y_AESTHETICS)]
    is_defined = Code(" & ".join(f"!is.na({names.column(column)})" for column in dict.fromkeys(positions)))
    # A stack warns whatever `na.rm` says, and so does a ribbon with nothing to draw.
    is_stacked, is_band = layer.position in ("stack", "fill"), layer.geom in ("ribbon", "area")
    if not positions or not (is_stacked or is_band):
        return {"na.rm": True}
    series = _series_columns(layer, frame, panel)
    patterns = _patterns(layer, frame, series, positions)
    if is_stacked or not any(False in np.trim_zeros(pattern) for pattern in patterns):
        others = {"na.rm": True} if set(lacking.values()) - set(positions) else {}
        return {"data": call("subset", names.frame(frame), is_defined)} | others
    # Before version 4, `na.rm` draws a band across its gaps. From then on, it only silences a warning.
    found = {"na.rm": Code('packageVersion("ggplot2") >= "4.0.0"')}
    if not all(map(any, patterns)):
        has_any = call("ave", is_defined, *map(names.column, series), FUN=Code("any"))
        found["data"] = call("subset", names.frame(frame), has_any)
    return found


def _series_columns(layer: Layer, frame: Frame, panel: Panel) -> list[str]:
    strips = [strip.column for strip in panel.facets.strips if strip.column in frame.table] if panel.facets else []
    if "group" in layer.mapping:
        return [layer.mapping["group"], *strips]
    return list(dict.fromkeys([*(c for c in layer.mapping.values() if is_text(frame.table[c])), *strips]))


def _patterns(layer: Layer, frame: Frame, series: list[str], positions: list[str]) -> list[list[bool]]:
    """For each series, whether each of its rows is defined, in their order along the axis."""
    table, rows = frame.table, np.arange(height(frame.table))
    along = layer.mapping.get("y" if layer.horizontal else "x")
    if along is not None and not is_text(table[along]):
        rows = np.argsort(table[along], kind="stable")
    is_defined = np.array([not any(has_missing(table[column][row : row + 1]) for column in positions) for row in rows])
    keys, which = codes(tuple(table[column][row] for column in series) for row in rows)
    return [is_defined[which == index].tolist() for index in range(len(keys))]
