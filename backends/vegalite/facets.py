"""Lays out a panel's facets, and draws their strips.

Vega-Lite's facet operator splits one table, but layers have tables of their own, so each facet is a chart.
"""

import math
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from ...grammar.common.tables import Array, height
from ...grammar.figure import TICK_POINTS, Frame, Panel, Strip, Theme
from .expressions import Json
from .theme import STRIP_BACKGROUNDS, lines, pixels

_LINE_HEIGHT = 14
_STRIP_PADDING = 9


@dataclass(frozen=True, eq=False)
class FacetCell:
    levels: dict[str, str] = field(default_factory=dict)
    """By the column of each strip."""
    row: int = 0
    column: int = 0
    top: str = ""
    right: str = ""
    """The text of the strips above and beside it."""

    def levels_in(self, frame: Frame) -> dict[str, str]:
        return {column: level for column, level in self.levels.items() if column in frame.table}

    def rows_of(self, frame: Frame) -> Array:
        rows = np.ones(height(frame.table), dtype=bool)
        for column, level in self.levels_in(frame).items():
            rows &= frame.table[column] == level
        return rows


def cells_of(panel: Panel) -> list[FacetCell]:
    """In reading order. A panel without facets has one."""
    facets = panel.facets
    if facets is None:
        return [FacetCell()]
    if facets.wrap:
        found = _combinations(panel, facets.wrap)
        ncol = facets.ncol or (len(found) if len(found) <= 3 else math.ceil(math.sqrt(len(found))))
        return [
            FacetCell(levels, *divmod(place, ncol), top=_label(facets.wrap, levels))
            for place, levels in enumerate(found)
        ]
    rows, columns = _combinations(panel, facets.rows), _combinations(panel, facets.cols)
    return [
        FacetCell(
            of_row | of_column,
            row,
            column,
            top=_label(facets.cols, of_column) if row == 0 else "",
            right=_label(facets.rows, of_row) if column == len(columns) - 1 else "",
        )
        for (row, of_row), (column, of_column) in product(enumerate(rows), enumerate(columns))
    ]


def scale_number(panel: Panel, cell: FacetCell, channel: str, cells: list[FacetCell]) -> int:
    """Facets with the same number share their range. A free grid has one for each column or row, as in ggplot2."""
    if panel.facets is None or not panel.facets.frees(channel):
        return 0
    if panel.facets.wrap:
        return cells.index(cell)
    return cell.column if channel == "x" else cell.row


def has_labels(panel: Panel, cell: FacetCell, channel: str, cells: list[FacetCell]) -> bool:
    if panel.facets and panel.facets.wrap and panel.facets.frees(channel):
        return True
    if channel == "y":
        return cell.column == 0
    return not any(other.column == cell.column and other.row > cell.row for other in cells)


def strips(cell: FacetCell, cells: list[FacetCell], size: tuple[int, int], theme: Theme) -> list[Json]:
    """Layers that stand just outside the plotting area."""
    width, tall = size
    layers = []
    if cell.top:
        depth = _depth([other.top for other in cells], theme)
        box = {"x": 0, "x2": width, "y": -depth, "y2": 0}
        text = {"x": width / 2, "y": -depth / 2, "limit": width}
        layers += _strip(cell.top, box, text, theme)
    if cell.right:
        depth = _depth([other.right for other in cells], theme)
        box = {"x": width, "x2": width + depth, "y": 0, "y2": tall}
        text = {"x": width + depth / 2, "y": tall / 2, "limit": tall, "angle": 90}
        layers += _strip(cell.right, box, text, theme)
    return layers


def _combinations(panel: Panel, strips: tuple[Strip, ...]) -> list[dict[str, str]]:
    """Those that occur in a frame with every strip's column; or all, if no frame has every one."""
    columns = [strip.column for strip in strips]
    frames = {panel.frame, *(layer.frame for layer in panel.layers if layer.frame)}
    tables = [frame.table for frame in frames if frame.table.keys() >= set(columns)]
    seen = {levels for table in tables for levels in zip(*(table[column] for column in columns), strict=True)}
    every = list(product(*(strip.levels for strip in strips)))
    chosen = [levels for levels in every if levels in seen] or every
    return [dict(zip(columns, levels, strict=True)) for levels in chosen] or [{}]


def _label(strips: tuple[Strip, ...], levels: dict[str, str]) -> str:
    own = [(strip, levels[strip.column]) for strip in strips if strip.column in levels]
    return "\n".join(strip.labels.get(level, level) for strip, level in own)


def _depth(labels: list[str], theme: Theme) -> float:
    return theme.points(_STRIP_PADDING + _LINE_HEIGHT * max(label.count("\n") + 1 for label in labels))


def _strip(label: str, box: Json, place: Json, theme: Theme) -> list[Json]:
    text = {
        "text": lines(label),
        "fontSize": pixels(theme.points(TICK_POINTS)),
        "lineHeight": theme.points(_LINE_HEIGHT),
        "dy": -theme.points(_LINE_HEIGHT) * label.count("\n") / 2,
        "color": "#1A1A1A",
    }
    marks = [{"type": "rect", **box, **STRIP_BACKGROUNDS[theme.base]}, {"type": "text", **place, **text}]
    return [{"data": {"values": [{}]}, "mark": mark | {"clip": False, "style": "strip"}} for mark in marks]
