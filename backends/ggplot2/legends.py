"""The scales of colours, shapes and the other looks, and their keys."""

from typing import Any, get_args

import numpy as np

from ...grammar.figure import Figure, Layer, Legend, Look, Panel
from ..keys import in_a_row, keyed_layers, own_marks
from . import formats
from .names import Names
from .syntax import Code, call, can_name, dates, lookup
from .values import Trained, level_set

LOOKS = get_args(Look)
_SYMBOLS = {"circle": 19, "triangle": 17, "square": 15, "diamond": 18, "plus": 3, "cross": 4}
"""R's numbers for shapes. Among their names, ggplot2 takes no `NA`."""
_FAINTEST_FILL = 0.3
_FILLED = ("area", "ribbon", "col", "rect", "tile", "boxplot")


def spelled(aesthetic: str) -> str:
    return "colour" if aesthetic == "color" else aesthetic


def scale(figure: Figure, panel: Panel, legend: Legend, names: Names) -> Code:
    trained = Trained.on(figure, panel, [legend.look])
    kind, options = _discrete(legend, trained, names) if legend.levels else _continuous(legend, trained)
    return call(f"scale_{spelled(legend.look)}_{kind}", **options)


def _discrete(legend: Legend, trained: Trained, names: Names) -> tuple[str, dict[str, Any]]:
    options: dict[str, Any]
    if trained.finds(legend.levels) and can_name(legend.levels):
        options = {"values": lookup(dict(zip(legend.levels, legend.values, strict=True)))}
    else:
        options = {"limits": trained.levels_code(legend.levels, names), "values": legend.values}
    if legend.labels:
        options["labels"] = lookup(legend.labels)
    return "manual", options


def _continuous(legend: Legend, trained: Trained) -> tuple[str, dict[str, Any]]:
    kind, options = _palette(legend)
    if legend.limits:
        options["limits"] = dates(legend.limits) if trained.has_dates else legend.limits
        if "range" not in options:
            options["oob"] = Code("scales::squish")
    if trained.has_dates:
        return kind, options | {"trans": "date"}
    numbers = np.append(trained.finite, legend.limits or ())
    if formats.needs_whole_breaks(legend.format, numbers):
        options["breaks"] = call("whole_breaks")
    if labels := formats.labels(legend.format, numbers):
        options["labels"] = labels
    return kind, options


def _palette(legend: Legend) -> tuple[str, dict[str, Any]]:
    if legend.look in ("size", "alpha"):
        return "continuous", {"range": legend.values}
    if legend.midpoint is None:
        return "gradient", dict(zip(("low", "high"), legend.values, strict=True))
    return "gradient2", dict(zip(("low", "mid", "high"), legend.values, strict=True), midpoint=legend.midpoint)


def has_unused_level(panel: Panel, look: str) -> bool:
    used: set[str] = set()
    for layer in panel.layers:
        if layer.frame and look in layer.mapping:
            used |= level_set(layer.frame.table[layer.mapping[look]])
        elif look in layer.literals:
            used.add(layer.literals[look])
    return any(set(legend.levels) - used for legend in panel.legends if legend.look == look and legend.shown)


def guides(figure: Figure, panel: Panel) -> dict[str, Any]:
    """The arguments of `guides()`. Of the legends that share a key, ggplot2 lets only one restyle it."""
    found: dict[str, Any] = {spelled(legend.look): "none" for legend in panel.legends if not legend.shown}
    keys: dict[tuple[str, tuple[str, ...]], list[Legend]] = {}
    for legend in panel.legends:
        if legend.shown and (legend.levels or legend.look == "size"):
            keys.setdefault((legend.title, legend.levels), []).append(legend)
    for sharing in keys.values():
        layout = _rows_of_keys(figure, panel, sharing[0])
        found |= {spelled(legend.look): call("guide_legend", **layout) for legend in sharing if layout}
        if style := _key_style(panel, sharing) | _own_marks(panel, sharing):
            found[spelled(sharing[0].look)] = call("guide_legend", **layout, **{"override.aes": call("list", **style)})
    return found


def _rows_of_keys(figure: Figure, panel: Panel, legend: Legend) -> dict[str, Any]:
    if not panel.has_legends_across or not legend.levels:
        return {}
    columns = max(in_a_row(legend, figure.room_of(panel)[0]), 1)
    return {"ncol": columns, "byrow": True} if columns < len(legend.levels) else {}


def _own_marks(panel: Panel, sharing: list[Legend]) -> dict[str, Any]:
    marks, looks = own_marks(sharing, panel), {legend.look for legend in sharing}
    shapes, lines = (
        [_SYMBOLS[shape] if shape else Code("NA") for shape, _ in marks],
        [line or "blank" for _, line in marks],
    )
    return {
        look: own for look, own in (("shape", shapes), ("linetype", lines)) if len(set(own)) > 1 and look not in looks
    }


def _key_style(panel: Panel, sharing: list[Legend]) -> dict[str, float]:
    looks = {legend.look for legend in sharing}
    layers = keyed_layers(sharing, panel)
    style: dict[str, float] = {}
    if layers and all(map(_is_faint, layers)) and "alpha" not in looks:
        style["alpha"] = 1
    if dots := [legend.dot for legend in sharing if legend.dot]:
        style["size"] = max(dots)
    return style


def _is_faint(layer: Layer) -> bool:
    alpha = layer.style.alpha
    return alpha is not None and alpha < (_FAINTEST_FILL if layer.geom in _FILLED else 1)
