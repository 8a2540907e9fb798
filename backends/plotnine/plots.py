"""A Figure as a plotnine object.

plotnine evaluates the strings in a mapping, so mappings hold only the aesthetics' own names. Matplotlib reads `$...$`
as maths, so every text is escaped.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from mizani.transforms import trans

from ...grammar.figure import (
    POINTS_PER_MM,
    Axis,
    Figure,
    Layer,
    Legend,
    Panel,
    backward,
    dot_points,
    forward,
    line_points,
)
from ..ggplots import constants
from .themes import theme_for

_SCALE = math.sqrt(math.pi)
"""plotnine multiplies sizes by this."""
_SHAPES = {"circle": "o", "triangle": "^", "square": "s", "diamond": "D"}
_SHAPE_SIZES = {"diamond": 0.62, "square": 0.85}
_LINETYPES = {"solid": "solid", "dashed": "dashed", "dotted": "dotted", "dotdash": "dashdot"}
_NAMED = {"shape": _SHAPES, "linetype": _LINETYPES}
_ALIGN = {0: "left", 1: "center", 2: "right"}


class _Logit(trans):  # type: ignore[misc]
    """mizani's own `logit` applies the logistic function, which is its inverse."""

    def transform(self, x: Any) -> Any:
        return forward("logit", x)

    def inverse(self, x: Any) -> Any:
        return backward("logit", x)


def _unchanged(values: Any, _: Any) -> Any:
    """No scale has limits to censor by, and looking for values beyond them is slow."""
    return values


def plain(text: str) -> str:
    return text.replace("$", r"\$")


def to_plot(figure: Figure, data: pd.DataFrame | None = None) -> Any:
    """A ggplot, or for several panels a composition of them. `data` is for any layers that a user adds."""
    rows = []
    for down, row in enumerate(figure.rows):
        plots = []
        for across, panel in enumerate(row):
            texts = {key: plain(text) for key, text in figure.texts_at(down, across).items()}
            plot = p9.ggplot(data)
            plot += [
                *_parts(panel),
                p9.labs(x=plain(panel.x.title), y=plain(panel.y.title), **texts),
                theme_for(figure, panel),
            ]
            plots.append(plot)
        rows.append(reduce(operator.or_, plots))
    return reduce(operator.truediv, rows)


def _parts(panel: Panel) -> list[Any]:
    parts = [_layer(layer, panel) for layer in panel.layers]
    parts += [
        _position(p9.scale_x_continuous, panel.x),
        _position(p9.scale_y_continuous, panel.y),
        *map(_legend, panel.legends),
    ]
    if panel.facets:
        parts.append(p9.facet_wrap("facet", ncol=panel.ncol, scales=panel.facet_scales))
    if panel.x.free or panel.y.free or not panel.layers:
        parts.append(p9.geom_blank(p9.aes("x", "y"), _frame(panel.corners(), panel), inherit_aes=False))
    ends = {name: None if axis.free else axis.ends for name, axis in (("xlim", panel.x), ("ylim", panel.y))}
    return [*parts, p9.coord_cartesian(**ends)]


def _frame(table: dict[str, Any], panel: Panel) -> pd.DataFrame:
    columns = dict(table)
    if "facet" in columns:
        columns["facet"] = pd.Categorical.from_codes(columns["facet"], pd.Index(list(map(plain, panel.facets))))
    for legend in panel.legends:
        if legend.aesthetic in columns and not legend.continuous:
            columns[legend.aesthetic] = pd.Categorical(columns[legend.aesthetic], categories=legend.levels)
    if "label" in columns:
        columns["label"] = list(map(plain, columns["label"]))
        columns["ha"] = [_ALIGN[round(2 * hjust)] for hjust in columns.pop("hjust")]
    return pd.DataFrame(columns)


def _layer(layer: Layer, panel: Panel) -> Any:
    options = constants(layer)
    if "size" in options:
        dots = dot_points(options["size"]) / _SCALE * _SHAPE_SIZES.get(layer.style.shape, 1)
        options["size"] = dots if layer.geom == "point" else options["size"] * POINTS_PER_MM
    if "linewidth" in options:
        options["size"] = line_points(options.pop("linewidth")) / _SCALE
    options |= {name: table[options[name]] for name, table in _NAMED.items() if name in options}
    if layer.geom == "point":
        options["stroke"] = 0
    if layer.geom == "text":
        options["va"] = ("bottom", "center", "top")[round(2 * options.pop("vjust"))]
    frame = _frame(layer.table, panel)
    mapping = p9.aes(**{name: name for name in frame.columns if name != "facet"})
    keyed = layer.geom != "text" and any(legend.aesthetic in layer.table for legend in panel.legends)
    return getattr(p9, f"geom_{layer.geom}")(mapping, data=frame, show_legend=keyed, inherit_aes=False, **options)


def _position(scale: Callable[..., Any], axis: Axis) -> Any:
    known = {value: plain(label) for value, label in axis.labels.items()}
    sparse = min(len(own.breaks) for own in axis.ranges) < 2
    options: dict[str, Any] = {
        "trans": _Logit() if axis.transform == "logit" else axis.transform,
        "expand": (axis.padding, 0),
        "oob": _unchanged,
        "minor_breaks": [] if axis.discrete or sparse else 1,
    }
    if not axis.free:
        return scale(breaks=list(known), labels=list(known.values()), **options)

    def breaks(ends: Sequence[float]) -> list[float]:
        return list(min(axis.ranges, key=lambda own: np.abs(np.subtract(own.limits, sorted(ends))).sum()).breaks)

    def labels(values: Sequence[float]) -> list[str]:
        return [known[min(known, key=lambda value: abs(value - wanted))] for wanted in values]

    return scale(breaks=breaks, labels=labels, **options)


def _legend(legend: Legend) -> Any:
    name = plain(legend.title) or " "
    if legend.aesthetic == "size":
        return p9.scale_size_continuous(
            name=name, limits=legend.levels, range=[dot_points(size) / _SCALE for size in legend.values]
        )
    if legend.continuous:
        return getattr(p9, f"scale_{legend.aesthetic}_gradient")(*legend.values, name=name, limits=legend.levels)
    values = [_NAMED.get(legend.aesthetic, {}).get(value, value) for value in legend.values]
    scale = getattr(p9, f"scale_{legend.aesthetic}_manual")
    key = {"alpha": 1} | ({"size": dot_points(legend.dot) / _SCALE} if legend.dot else {})
    guide = p9.guide_legend(override_aes=key) if legend.shown else None
    return scale(
        values=values, name=name, limits=list(legend.levels), labels=list(map(plain, legend.levels)), guide=guide
    )
