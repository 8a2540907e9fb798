"""A quicker way to save a layer with thousands of points.

plotnine works out a colour, an outline and a size for each point in Python, which for a smear takes longer than all
the rest. So it draws a few points in each facet, and the others are then handed to matplotlib directly.
"""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array

from ...grammar.common.tables import Array, Table, codes, height, take
from ...grammar.figure import MISSING_COLOR, Layer, Panel, forward
from .flipping import needs_flip
from .frames import Frames
from .rewrites import combinations, discrete_columns, strip_columns, with_rows

_MANY = 1000


def is_cloud(layer: Layer, panel: Panel) -> bool:
    if layer.geom != "point" or not layer.frame or height(layer.frame.table) <= _MANY:
        return False
    colors = ["color"] if discrete_columns(layer, ["color"]) else []
    return (
        layer.mapping.keys() == {"x", "y", *colors}
        and layer.position == "identity"
        and layer.style.shape in (None, "circle")
        and panel.x.kind == panel.y.kind == "continuous"
        and not needs_flip(panel)
        and all(np.isfinite(layer.frame.table[layer.mapping[side]]).all() for side in "xy")
    )


def outermost(layer: Layer, panel: Panel) -> Layer:
    """The points that give each facet its range."""
    assert layer.frame
    facets = combinations(layer.frame, strip_columns(layer, panel))
    kept = []
    for facet in np.unique(facets):
        rows = np.flatnonzero(facets == facet)
        for side in "xy":
            values = layer.frame.table[layer.mapping[side]][rows]
            kept += [rows[values.argmin()], rows[values.argmax()]]
    return with_rows(layer, np.array(kept))


def fill_in(layer: Layer, panel: Panel, plot: Any, zorder: int) -> None:
    """`plot` has drawn the layer's outermost points."""
    assert layer.frame
    frames = Frames(panel)
    for axes, (_, facet) in zip(plot.axs, plot.layout.layout.iterrows(), strict=True):
        table = layer.frame.table
        for column in strip_columns(layer, panel):
            table = take(table, table[column] == facet[frames.name(column)])
        x = forward(panel.x.transform, table[layer.mapping["x"]])
        y = forward(panel.y.transform, table[layer.mapping["y"]])
        for points in (points for points in axes.collections if points.zorder == zorder):
            colors = _colors(layer, panel, table) if "color" in layer.mapping else points.get_facecolor()[0]
            points.set(offsets=np.column_stack([x, y]), sizes=points.get_sizes()[:1], facecolor=colors)
            # Where all points are alike, even in their unseen edge, matplotlib renders one and stamps it.
            points.set(linewidth=0, edgecolor=(0, 0, 0, 0))


def _colors(layer: Layer, panel: Panel, table: Table) -> Array:
    legend = next(legend for legend in panel.legends if legend.look == "color")
    shades = dict(zip(legend.levels, legend.values, strict=True))
    levels, which = codes(table[layer.mapping["color"]])
    return to_rgba_array([shades.get(level, MISSING_COLOR) for level in levels], layer.style.alpha)[which]
