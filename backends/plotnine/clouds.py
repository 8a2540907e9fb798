"""A quicker way to save a figure with thousands of points.

plotnine works out a colour, an outline and a size for each point in Python, which for a smear takes longer than all
the rest. So it draws a stand-in with one point in each facet, and the others are then handed to matplotlib directly.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array

from ...grammar.common.tables import codes, height, take
from ...grammar.figure import Figure, Layer, Panel, forward

_MANY = 1000


def _is_cloud(layer: Layer, panel: Panel) -> bool:
    plain = layer.table.keys() <= {"x", "y", "color", "facet"} and not any(key.continuous for key in panel.legends)
    return layer.geom == "point" and plain and height(layer.table) > _MANY


def stand_in(figure: Figure) -> Figure:
    def thinned(layer: Layer) -> Layer:
        facets = layer.table.get("facet", np.zeros(1))
        return replace(layer, table=take(layer.table, np.unique(facets, return_index=True)[1]))

    def emptied(panel: Panel) -> Panel:
        return replace(panel, layers=tuple(thinned(own) if _is_cloud(own, panel) else own for own in panel.layers))

    return replace(figure, rows=tuple(tuple(map(emptied, row)) for row in figure.rows))


def fill_in(figure: Figure, drawn: Any) -> None:
    """`drawn` is the matplotlib figure of the stand-in, where each layer's z-order is its place."""
    places = [(panel, facet) for panel in figure.panels for facet in range(len(panel.facets) or 1)]
    for (panel, facet), axes in zip(places, drawn.axes, strict=True):
        for points in axes.collections:
            layer = panel.layers[points.zorder - 1]
            if _is_cloud(layer, panel):
                table = take(layer.table, layer.table["facet"] == facet) if panel.facets else layer.table
                x, y = forward(panel.x.transform, table["x"]), forward(panel.y.transform, table["y"])
                points.set(offsets=np.column_stack([x, y]), edgecolor="none")
                if "color" in table:
                    key = next(key for key in panel.legends if key.aesthetic == "color")
                    levels, which = codes(table["color"])
                    shades = [key.values[key.levels.index(level)] for level in levels]
                    points.set_facecolor(to_rgba_array(shades, layer.style.alpha)[which])
