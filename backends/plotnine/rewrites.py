"""Layers that plotnine would draw wrongly, or with a warning, rewritten as layers that it draws as ggplot2 does.

Most layers come through unchanged, and so can inherit the plot's data.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from ...grammar.common import words
from ...grammar.common.tables import Array, height, is_text, take, texts
from ...grammar.figure import X_AESTHETICS, Y_AESTHETICS, Frame, Layer, Panel, Variable
from .frames import unused_name
from .text import plain

_GROUPING = ("x", "y", "color", "fill", "linetype", "shape", "size", "alpha")
_ALIGNMENTS = ("left", "center", "right")


def rewrite(panel: Panel, flipped: bool) -> Panel:
    layers = [_without_undefined(_where_its_level_is(layer, panel), panel) for layer in panel.layers]
    layers = [part for layer in layers for part in _split_pointrange(layer)]
    layers = [part for layer in layers for part in _without_lone_points(layer, panel)]
    layers = [_with_shown_text(_sorted_along_y(_regrouped(layer, flipped))) for layer in layers]
    return replace(panel, layers=tuple(layer for layer in layers if not layer.frame or height(layer.frame.table)))


def with_rows(layer: Layer, rows: Array) -> Layer:
    assert layer.frame
    return replace(layer, frame=replace(layer.frame, table=take(layer.frame.table, rows)))


def with_column(layer: Layer, aesthetic: str, values: Array) -> Layer:
    """The layer with this aesthetic mapped to a new column."""
    assert layer.frame
    name = unused_name(aesthetic, layer.frame.table)
    variable = Variable(name, "discrete" if is_text(values) else "continuous")
    frame = Frame(layer.frame.name, layer.frame.table | {name: values}, layer.frame.variables | {name: variable})
    return replace(layer, frame=frame, mapping=layer.mapping | {aesthetic: name})


def discrete_columns(layer: Layer, aesthetics: Iterable[str]) -> list[str]:
    columns = [layer.mapping[name] for name in aesthetics if name in layer.mapping]
    return [column for column in columns if layer.frame and is_text(layer.frame.table[column])]


def strip_columns(layer: Layer, panel: Panel) -> list[str]:
    strips = panel.facets.strips if panel.facets else ()
    return [strip.column for strip in strips if layer.frame and strip.column in layer.frame.table]


def combinations(frame: Frame, columns: Iterable[str]) -> Array:
    """A number for each row, which ranks its combination of these columns' levels."""
    ranks = np.zeros(height(frame.table), dtype=int)
    for column in columns:
        levels = frame.variables[column].levels
        values = frame.table[column]
        codes = pd.Index(levels).get_indexer(pd.Index(values)) if levels else pd.factorize(values, sort=True)[0]
        ranks = np.unique(ranks * (codes.max(initial=0) + 2) + codes, return_inverse=True)[1]
    return ranks


def _group_columns(layer: Layer) -> list[str]:
    return [layer.mapping["group"]] if "group" in layer.mapping else discrete_columns(layer, _GROUPING)


def _is_defined(frame: Frame, columns: Iterable[str]) -> Array:
    defined = np.ones(height(frame.table), dtype=bool)
    for column in columns:
        defined &= pd.notna(frame.table[column])
    return defined


def _columns(layer: Layer, *aesthetics: str) -> list[str]:
    return [layer.mapping[name] for name in aesthetics if name in layer.mapping]


def _where_its_level_is(layer: Layer, panel: Panel) -> Layer:
    """An annotation at a level of a free axis would give that level to every facet."""
    facets = panel.facets
    if layer.frame or not facets:
        return layer
    places = [
        (side, level)
        for side, aesthetics in (("x", X_AESTHETICS), ("y", Y_AESTHETICS))
        for name, level in layer.constants.items()
        if name in aesthetics and isinstance(level, str) and facets.frees(side)
    ]
    if not places:
        return layer
    strips = [strip.column for strip in facets.strips]
    found = sorted(set.intersection(*(_facets_with(side, level, strips, panel) for side, level in places)))
    table = {column: texts(facet[index] for facet in found) for index, column in enumerate(strips)}
    variables = {strip.column: Variable("", "discrete", levels=strip.levels) for strip in facets.strips}
    return replace(layer, frame=Frame("annotation", table, variables))


def _facets_with(side: str, level: str, strips: list[str], panel: Panel) -> set[tuple[str, ...]]:
    found: set[tuple[str, ...]] = set()
    for layer in panel.layers:
        if layer.frame and side in layer.mapping and layer.frame.table.keys() >= set(strips):
            rows = take(layer.frame.table, layer.frame.table[layer.mapping[side]] == level)
            found.update(zip(*(rows[column] for column in strips), strict=True))
    return found


def _without_undefined(layer: Layer, panel: Panel) -> Layer:
    """plotnine puts an undefined level at another level's place, and warns of an undefined number in a stack."""
    if not layer.frame:
        return layer
    columns = discrete_columns(layer, X_AESTHETICS + Y_AESTHETICS)
    if layer.position in ("stack", "fill"):
        columns += _columns(layer, "x", "y")
    defined = _is_defined(layer.frame, columns)
    if layer.position == "fill" and "y" in layer.mapping:
        # A stack of nothing has no shares.
        stacks = combinations(layer.frame, [*strip_columns(layer, panel), *_columns(layer, "x")])
        defined &= np.bincount(stacks, np.abs(np.nan_to_num(layer.frame.table[layer.mapping["y"]])))[stacks] > 0
    return layer if defined.all() else with_rows(layer, defined)


def _split_pointrange(layer: Layer) -> list[Layer]:
    """plotnine's is upright, drops a point that has no interval, and makes the line as thick as the point is large."""
    if layer.geom != "pointrange":
        return [layer]
    middle, *ends = ("x", "xmin", "xmax") if layer.horizontal else ("y", "ymin", "ymax")
    complete = not layer.frame or _is_defined(layer.frame, _columns(layer, *ends)).all()
    if complete and not layer.horizontal and "size" not in layer.mapping:
        return [layer]
    interval = replace(_without(layer, middle, "size", "shape"), geom="linerange")
    if layer.frame and layer.position == "dodge":
        # The interval must be dodged as its point is, though it lacks the point's shape.
        interval = with_column(interval, "group", combinations(layer.frame, _group_columns(layer)))
    return [interval, replace(_without(layer, *ends, "linetype"), geom="point")]


def _without(layer: Layer, *aesthetics: str) -> Layer:
    return replace(
        layer,
        mapping={name: value for name, value in layer.mapping.items() if name not in aesthetics},
        literals={name: value for name, value in layer.literals.items() if name not in aesthetics},
        constants={name: value for name, value in layer.constants.items() if name not in aesthetics},
    )


def _without_lone_points(layer: Layer, panel: Panel) -> list[Layer]:
    """plotnine warns of a facet where no line has two points. Such points draw nothing, but still take room."""
    if layer.geom not in ("line", "path") or not layer.frame:
        return [layer]
    lines = combinations(layer.frame, [*strip_columns(layer, panel), *_group_columns(layer)])
    lone = np.bincount(lines, _is_defined(layer.frame, _columns(layer, "x", "y")))[lines] < 2
    if not lone.any():
        return [layer]
    return [with_rows(layer, ~lone), replace(with_rows(layer, lone), geom="blank", position="identity")]


def _regrouped(layer: Layer, flipped: bool) -> Layer:
    """plotnine draws one box for each group, and dodges the first group to the bottom of a flipped plot."""
    if not layer.frame:
        return layer
    columns = _group_columns(layer)
    is_box_at_number = layer.geom == "boxplot" and not discrete_columns(layer, ["x"])
    is_upside_down = flipped and layer.position == "dodge"
    if not is_box_at_number and not is_upside_down:
        return layer
    if is_box_at_number:
        columns += _columns(layer, "x")
    groups = combinations(layer.frame, columns)
    return with_column(layer, "group", -groups if is_upside_down else groups)


def _sorted_along_y(layer: Layer) -> Layer:
    """`geom_line` always runs along x."""
    if layer.geom != "line" or not layer.horizontal or not layer.frame:
        return layer
    order = np.argsort(combinations(layer.frame, _columns(layer, "y")), kind="stable")
    return replace(with_rows(layer, order), geom="path")


def _with_shown_text(layer: Layer) -> Layer:
    """Labels as matplotlib must be given them, and `hjust` as plotnine's `ha`."""
    if layer.geom != "text" or not layer.frame:
        return layer
    table, variables = layer.frame.table, layer.frame.variables
    if column := layer.mapping.get("label"):
        style = variables[column].format
        shown = texts("" if pd.isna(value) else plain(words.show(value, style)) for value in table[column])
        if shown.tolist() != table[column].tolist():
            layer = with_column(layer, "label", shown)
    if column := layer.mapping.get("hjust"):
        sides = texts(_ALIGNMENTS[round(2 * hjust)] for hjust in np.nan_to_num(table[column], nan=0.5))
        layer = with_column(_without(layer, "hjust"), "ha", sides)
    return layer
