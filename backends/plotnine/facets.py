"""Facets as plotnine's."""

import itertools
from typing import Any

import pandas as pd
import plotnine as p9

from ...grammar.figure import Facets, Panel, Strip
from .flipping import flip_facets
from .frames import Frames
from .text import relabelled


def facets_for(panel: Panel, frames: Frames, flipped: bool) -> list[Any]:
    if not panel.facets or not all(strip.levels for strip in panel.facets.strips):
        return []
    # Even in a flipped plot, plotnine's `free_x` frees the axis along the bottom.
    facets = flip_facets(panel.facets) if flipped else panel.facets
    options = {"scales": facets.scales, "labeller": _labeller(facets, frames)}

    def names(strips: tuple[Strip, ...]) -> list[str]:
        return [frames.name(strip.column) for strip in strips]

    if facets.wrap:
        facet = p9.facet_wrap(names(facets.wrap), ncol=facets.ncol, **options)
    else:
        facet = p9.facet_grid(names(facets.rows), names(facets.cols), **options)
    sides = [side for side in (facets.wrap, facets.rows, facets.cols) if side and not _one_layer_has(side, panel)]
    return [facet, *(_every_facet(side, frames) for side in sides)]


def _labeller(facets: Facets, frames: Frames) -> Any:
    labels = {frames.name(strip.column): relabelled(strip.levels, strip.labels) for strip in facets.strips}
    if not any(labels.values()):
        return "label_value"

    # A function of any other name gets bare levels, and two strips may label one level differently.
    def label_value(strip: Any) -> Any:
        strip = strip.copy()
        strip.variables = {name: labels[name].get(level, level) for name, level in strip.variables.items()}
        return strip

    return label_value


def _one_layer_has(strips: tuple[Strip, ...], panel: Panel) -> bool:
    columns = {strip.column for strip in strips}
    return any(layer.frame and columns <= layer.frame.table.keys() for layer in panel.layers)


def _every_facet(strips: tuple[Strip, ...], frames: Frames) -> Any:
    """plotnine finds its facets in the layers' rows, and fails where there are none."""
    columns = zip(*itertools.product(*(strip.levels for strip in strips)), strict=True)
    data = {
        frames.name(strip.column): pd.Categorical(column, list(strip.levels), ordered=True)
        for strip, column in zip(strips, columns, strict=True)
    }
    return p9.geom_blank(data=pd.DataFrame(data), inherit_aes=False)
