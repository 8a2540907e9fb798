"""plotnine's bars, boxes, ribbons and positions only stand upright. To lie down, they need `coord_flip`."""

from dataclasses import replace
from typing import TypeVar

from ...grammar.figure import X_AESTHETICS, Y_AESTHETICS, Facets, Geom, Layer, Panel

_Value = TypeVar("_Value")
_UPRIGHT_ONLY = ("col", "area", "ribbon", "boxplot", "step")
_OPPOSITE = dict(zip(X_AESTHETICS + Y_AESTHETICS, Y_AESTHETICS + X_AESTHETICS, strict=True))
_OPPOSITE_GEOM: dict[Geom, Geom] = {"hline": "vline", "vline": "hline"}


def needs_flip(panel: Panel) -> bool:
    return any(layer.horizontal and _is_upright_only(layer) for layer in panel.layers)


def flip(panel: Panel) -> Panel:
    """With x and y exchanged."""
    return replace(
        panel,
        mapping=_exchange(panel.mapping),
        layers=tuple(map(_flip_layer, panel.layers)),
        x=panel.y,
        y=panel.x,
        facets=panel.facets and flip_facets(panel.facets),
    )


def flip_facets(facets: Facets) -> Facets:
    if facets.scales in ("free_x", "free_y"):
        return replace(facets, scales="free_y" if facets.scales == "free_x" else "free_x")
    return facets


def _is_upright_only(layer: Layer) -> bool:
    return layer.geom in _UPRIGHT_ONLY or layer.position != "identity"


def _exchange(aesthetics: dict[str, _Value]) -> dict[str, _Value]:
    return {_OPPOSITE.get(name, name): value for name, value in aesthetics.items()}


def _flip_layer(layer: Layer) -> Layer:
    if layer.geom == "abline":
        return _flip_abline(layer)
    return replace(
        layer,
        geom=_OPPOSITE_GEOM.get(layer.geom, layer.geom),
        mapping=_exchange(layer.mapping),
        literals=_exchange(layer.literals),
        constants=_exchange(layer.constants),
        horizontal=not layer.horizontal,
    )


def _flip_abline(layer: Layer) -> Layer:
    slope, intercept = float(layer.constants.get("slope", 1)), float(layer.constants.get("intercept", 0))
    if slope == 0:
        return replace(layer, geom="vline", constants={"xintercept": intercept})
    return replace(layer, constants={"slope": 1 / slope, "intercept": -intercept / slope})
