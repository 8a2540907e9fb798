"""The range of each axis, as ggplot2 would find it.

Vega-Lite's own domains would not do: it cannot share one along a row of facets, and a line or interval that runs off
the panel would stretch it. A distance is a value after the axis's transform.
"""

from dataclasses import dataclass

import numpy as np

from ...grammar.common.breaks import PADDING
from ...grammar.common.tables import Array, codes, is_text, texts
from ...grammar.figure import X_AESTHETICS, Y_AESTHETICS, Axis, Layer, Panel, backward, forward
from .expressions import MILLISECONDS_PER_DAY
from .facets import FacetCell
from .theme import PIXELS_PER_INCH

LEVEL_PADDING = 0.1
"""Beyond the outer levels' bands, in steps."""
_SPANS_OUT_OF_SIGHT = 20
_USUAL_WIDTHS = {"col": 0.9, "errorbar": 0.9, "boxplot": 0.75, "tile": 1.0}


@dataclass(frozen=True)
class AxisRange:
    """What one axis of one facet shows."""

    axis: Axis
    pixels: int
    cells: list[FacetCell]
    """All the facets that share it."""
    levels: tuple[str, ...] = ()
    ends: tuple[float, float] = (0, 1)
    """Distances, with the padding."""

    @property
    def is_discrete(self) -> bool:
        return self.axis.kind == "discrete"

    @property
    def pixels_per_unit(self) -> float:
        units = len(self.levels) + 2 * LEVEL_PADDING if self.is_discrete else self.ends[1] - self.ends[0]
        return self.pixels / units

    def scaled(self, value: float) -> float:
        """A value in the units of Vega's scale, which has no logit and counts time in milliseconds."""
        if self.axis.kind == "date":
            return value * MILLISECONDS_PER_DAY
        return float(forward("logit", value)) if self.axis.transform == "logit" else value

    def domain(self) -> list[float]:
        return self._scaled_ends(0)

    def out_of_sight(self) -> list[float]:
        """Where endless marks stop: so far out that they still reach the edge when a reader zooms out."""
        return self._scaled_ends(_SPANS_OUT_OF_SIGHT)

    def _scaled_ends(self, spans_beyond: int) -> list[float]:
        low, high = self.ends
        distances = np.array([low, high]) + np.array([-1, 1]) * spans_beyond * (high - low)
        if self.axis.transform == "logit":
            return [float(distance) for distance in distances]
        if self.axis.transform == "log10":
            distances = distances.clip(-300, 300)
        return sorted(self.scaled(float(value)) for value in backward(self.axis.transform, distances))


def range_of(panel: Panel, channel: str, cells: list[FacetCell]) -> AxisRange:
    """The range that these facets share."""
    axis, inches = (panel.x, panel.size[0]) if channel == "x" else (panel.y, panel.size[1])
    pixels = round(inches * PIXELS_PER_INCH)
    if axis.kind == "discrete":
        is_free = panel.facets is not None and panel.facets.frees(channel)
        levels = _own_levels(panel.layers, axis, channel, cells) if is_free else axis.levels
        return AxisRange(axis, pixels, cells, levels=levels)
    reached = [forward(axis.transform, axis.include)]
    reached += [distances for layer in panel.layers for distances in _reach(layer, axis, channel, cells)]
    return AxisRange(axis, pixels, cells, ends=_padded(np.concatenate(reached), axis))


def channels_of(layer: Layer) -> tuple[str, str]:
    """The channel along which marks stand side by side, and the one along which they extend."""
    return ("y", "x") if layer.horizontal else ("x", "y")


def values_of(layer: Layer, aesthetic: str, cells: list[FacetCell]) -> Array:
    """What an aesthetic takes in these facets."""
    if layer.frame and aesthetic in layer.mapping:
        rows = np.logical_or.reduce([cell.rows_of(layer.frame) for cell in cells])
        return np.asarray(layer.frame.table[layer.mapping[aesthetic]][rows])
    if aesthetic not in layer.constants:
        return np.array([])
    constant = layer.constants[aesthetic]
    return texts([constant]) if isinstance(constant, str) else np.array([constant], dtype=float)


def width_of(layer: Layer, axis: Axis, channel: str, cells: list[FacetCell]) -> float:
    """Of a bar, box, cap or tile before it is dodged, as a distance."""
    if layer.style.width is not None and channel == channels_of(layer)[0]:
        return layer.style.width
    usual = _USUAL_WIDTHS.get(layer.geom, 0.9)
    if axis.kind == "discrete":
        return usual
    distances = forward(axis.transform, values_of(layer, channel, cells))
    gaps = np.diff(np.unique(distances[np.isfinite(distances)]))
    # Positions that differ only by rounding are one position.
    gaps = gaps[gaps > gaps.sum() * 1e-9]
    return usual * (float(gaps.min()) if len(gaps) else 1.0)


def _aesthetics(channel: str) -> tuple[str, ...]:
    return X_AESTHETICS if channel == "x" else Y_AESTHETICS


def _own_levels(layers: tuple[Layer, ...], axis: Axis, channel: str, cells: list[FacetCell]) -> tuple[str, ...]:
    """An annotation is in every facet, so it does not count towards the levels that a free one has."""
    columns = [values_of(layer, name, cells) for layer in layers if layer.frame for name in _aesthetics(channel)]
    seen = {level for column in columns if is_text(column) for level in column}
    return tuple(level for level in axis.levels if level in seen)


def _reach(layer: Layer, axis: Axis, channel: str, cells: list[FacetCell]) -> list[Array]:
    """The distances that a layer's marks cover."""
    along, across = channels_of(layer)
    if channel == across and layer.position in ("stack", "fill"):
        return [forward(axis.transform, _stack_ends(layer, cell)) for cell in cells]
    reached = [forward(axis.transform, values_of(layer, name, cells)) for name in _aesthetics(channel)]
    if channel == across and layer.geom in ("col", "area"):
        reached.append(forward(axis.transform, [0]))
    if layer.geom == "tile" or (channel == along and (layer.geom in _USUAL_WIDTHS or layer.position == "dodge")):
        centres = forward(axis.transform, values_of(layer, channel, cells))
        room = width_of(layer, axis, channel, cells) if layer.geom in _USUAL_WIDTHS else 0
        room = max(room, layer.dodge_width or 0)
        reached += [centres - room / 2, centres + room / 2]
    return reached


def _stack_ends(layer: Layer, cell: FacetCell) -> Array:
    """Positive and negative values are stacked apart."""
    along, across = channels_of(layer)
    places, heights = np.broadcast_arrays(values_of(layer, along, [cell]), values_of(layer, across, [cell]))
    heights = np.where(np.isfinite(heights), heights, 0)
    _, stacks = codes(places.tolist())
    up, down = np.bincount(stacks, heights.clip(min=0)), np.bincount(stacks, heights.clip(max=0))
    if layer.position == "fill":
        return np.append(np.sign(heights), 0)
    return np.concatenate([[0], up, down, heights])


def _padded(distances: Array, axis: Axis) -> tuple[float, float]:
    known = distances[np.isfinite(distances)]
    limits = [np.nan if limit is None else float(forward(axis.transform, limit)) for limit in axis.limits]
    start, stop = limits[::-1] if axis.transform == "reverse" else limits
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
    if np.isfinite(start):
        low, high = start, max(start, high)
    if np.isfinite(stop):
        low, high = min(low, stop), stop
    padding = (high - low) * PADDING
    if padding <= abs(high) * 1e-12:
        padding = 1 if axis.kind == "date" else (abs(high) or 1) * PADDING
    return low - padding, high + padding
