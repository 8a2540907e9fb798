"""Quicker ways to the same picture, for a plot that is only saved.

Each layer costs plotnine a tenth of a figure's time, however little it draws. So it is given a lighter stand-in for the
figure, and what that lacks is then drawn with matplotlib.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.lines import Line2D

from ...grammar.common.tables import Array, height
from ...grammar.figure import Axis, Figure, Frame, Layer, Panel, forward, line_points
from . import clouds
from .axes import positions_on
from .rewrites import combinations, discrete_columns, rewrite, strip_columns, with_column
from .units import LINETYPES, LINEWIDTH

_LOOKS = ("color", "fill", "linetype", "shape", "size", "alpha")
_RULES = ("hline", "vline", "abline")
_DRAWN_BY_GROUP = ("linerange", "errorbar", "pointrange", "segment", "text")
_WIDER_THAN_THEIR_DATA = ("col", "area", "tile", "errorbar", "boxplot")


def stand_in(figure: Figure) -> Figure:
    return replace(figure, rows=tuple(tuple(map(_lightened, row)) for row in figure.rows))


def fill_in(figure: Figure, plots: list[Any]) -> None:
    """`plots` are those of the stand-in's panels, once drawn."""
    for panel, plot in zip(map(_with_constant_rules, figure.panels), plots, strict=True):
        has_limits = _with_limits(panel) is not None
        if not has_limits and not any(clouds.is_cloud(layer, panel) for layer in panel.layers):
            continue
        # A layer's z-order is its place among those that plotnine was given.
        zorder = 0
        for layer in panel.layers:
            if has_limits and _is_left_out(layer):
                if layer.geom != "blank":
                    _draw_rule(layer, panel, plot.axs[0], zorder + 0.9)
            elif clouds.is_cloud(layer, panel):
                zorder += 1
                clouds.fill_in(layer, panel, plot, zorder)
            else:
                zorder += len(rewrite(replace(panel, layers=(layer,)), flipped=False).layers)


def _with_constant_rules(panel: Panel) -> Panel:
    """A reference line that a stat places, but which is one line with no look of its own, is an annotation."""
    layers = []
    for layer in panel.layers:
        is_plain = layer.geom in _RULES and not layer.mapping.keys() & _LOOKS and not panel.facets
        if is_plain and layer.frame and height(layer.frame.table) == 1:
            places = {aesthetic: layer.frame.table[name][0] for aesthetic, name in layer.mapping.items()}
            layer = replace(layer, frame=None, mapping={}, constants=layer.constants | places)
        layers.append(layer)
    return replace(panel, layers=tuple(layers))


def _lightened(panel: Panel) -> Panel:
    light = panel = _with_constant_rules(panel)
    if limited := _with_limits(panel):
        light = replace(limited, layers=tuple(layer for layer in panel.layers if not _is_left_out(layer)))
    layers = [
        clouds.outermost(layer, panel) if clouds.is_cloud(layer, panel) else _in_fewer_groups(layer)
        for layer in light.layers
    ]
    layers = [_without_undrawn(layer, panel) for layer in layers]
    return replace(light, frame=Frame(panel.frame.name, {}, {}), mapping={}, layers=tuple(layers))


def _with_limits(panel: Panel) -> Panel | None:
    """With the ranges that plotnine would find as limits, where they are simply those of the data."""
    if panel.facets or not all(map(_stays_within_its_data, panel.layers)):
        return None
    x, y = _limited(panel.x, positions_on("x", panel)), _limited(panel.y, positions_on("y", panel))
    return replace(panel, x=x, y=y) if x and y else None


def _stays_within_its_data(layer: Layer) -> bool:
    return layer.geom not in _WIDER_THAN_THEIR_DATA and layer.position == "identity" and not layer.horizontal


def _limited(axis: Axis, positions: list[Array]) -> Axis | None:
    if axis.kind != "continuous" or axis.limits != (None, None):
        return None
    values = np.concatenate([axis.include, *positions])
    values = values[np.isfinite(forward(axis.transform, values))]
    if not len(values) or np.ptp(values) == 0:
        return None
    return replace(axis, limits=(values.min(), values.max()), include=())


def _is_left_out(layer: Layer) -> bool:
    """Once the axes have limits, plotnine need not see what only stretches them, nor plain reference lines."""
    is_plain_rule = layer.geom in _RULES and not layer.frame and not layer.literals
    return is_plain_rule or layer.geom == "blank"


def _draw_rule(layer: Layer, panel: Panel, axes: Any, zorder: float) -> None:
    x, y = np.array(axes.get_xlim()), np.array(axes.get_ylim())
    if layer.geom == "vline":
        x = forward(panel.x.transform, [layer.constants["xintercept"]] * 2)
    elif layer.geom == "hline":
        y = forward(panel.y.transform, [layer.constants["yintercept"]] * 2)
    else:
        y = float(layer.constants.get("slope", 1)) * x + float(layer.constants.get("intercept", 0))
    style = layer.style
    line = Line2D(x, y, color=style.color or "black", linestyle=LINETYPES[style.linetype or "solid"], zorder=zorder)
    line.set(alpha=style.alpha, linewidth=line_points(LINEWIDTH if style.linewidth is None else style.linewidth))
    axes.add_artist(line)


def _without_undrawn(layer: Layer, panel: Panel) -> Layer:
    if not layer.frame:
        return layer
    drawn = [*layer.mapping.values(), *strip_columns(layer, panel)] or layer.frame.table
    return replace(layer, frame=replace(layer.frame, table={name: layer.frame.table[name] for name in drawn}))


def _in_fewer_groups(layer: Layer) -> Layer:
    """plotnine draws these marks a group at a time, and each level of an axis is a group."""
    if layer.geom not in _DRAWN_BY_GROUP or "group" in layer.mapping or layer.position not in ("identity", "dodge"):
        return layer
    if not layer.frame or not discrete_columns(layer, "xy"):
        return layer
    if layer.position == "dodge" and len(discrete_columns(layer, "xy")) > 1:
        return layer
    return with_column(layer, "group", combinations(layer.frame, discrete_columns(layer, _LOOKS)))
