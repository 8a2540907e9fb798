"""The scales of colour, fill, line type, shape, size and alpha, and their keys.

Each key is declared once, by a layer without rows. Vega-Lite shares its scales with the layers that draw.
"""

from typing import Any, assert_never

import numpy as np

from ...grammar.figure import Layer, Legend, Look, Panel
from ..keys import in_a_row
from .axes import even_format
from .expressions import Json, lookup
from .facets import FacetCell
from .ranges import values_of
from .theme import DASHES, SHAPES, font_size, lines, symbol_area

CHANNELS: dict[Look, str] = {
    "color": "color",
    "fill": "fill",
    "linetype": "strokeDash",
    "shape": "shape",
    "size": "size",
    "alpha": "opacity",
}
_DOTTED_GEOMS = {"point", "pointrange", "text"}
_FILLED_GEOMS = {"col", "rect", "tile", "area", "ribbon", "boxplot"}
_STROKE = {"symbolType": "stroke", "symbolStrokeWidth": 2}
_KEY_DOT = 2.0


def keys_of(panel: Panel) -> list[list[Legend]]:
    """Legends with the same title and levels share a key."""
    keys: dict[object, list[Legend]] = {}
    has_shapes = any(legend.look == "shape" for legend in panel.legends)
    for legend in panel.legends:
        # One symbol cannot be both a shape and a dashed line.
        merges = legend.levels and _is_shown(panel, legend) and not (legend.look == "linetype" and has_shapes)
        keys.setdefault((legend.title, legend.levels) if merges else legend.look, []).append(legend)
    return list(keys.values())


def pickable(panel: Panel) -> list[Legend]:
    """The key in which a click picks out a series, if there is one."""
    return next((key for key in keys_of(panel) if key[0].levels and _is_shown(panel, key[0])), [])


def key_field(key: list[Legend]) -> str:
    return f"_{key[0].look}_key"


def look_channel(legend: Legend, field: str) -> Json:
    if not legend.levels:
        return {"field": field, "type": "quantitative"}
    if legend.look in ("size", "alpha"):
        # Vega-Lite's own choice for these is a point scale, which it would not share with the key's.
        return {"field": field, "type": "ordinal", "scale": {"type": "ordinal"}}
    return {"field": field, "type": "nominal"}


def key_layers(panel: Panel, pick: str, wide: float) -> list[Json]:
    """`pick` names the selection of series, and `wide` is the panel's room."""
    layers: list[Json] = []
    for number, key in enumerate(keys_of(panel)):
        mark, symbol = _symbol(panel, key)
        encoding = {
            CHANNELS[legend.look]: {
                **look_channel(legend, key_field(key)),
                "scale": _scale(panel, legend, number),
                "legend": _guide(panel, legend, wide) | symbol if _is_shown(panel, legend) else None,
            }
            for legend in key
        }
        layers.append({"data": {"values": []}, "mark": mark, "encoding": encoding})
        if key == pickable(panel):
            select = {"type": "point", "fields": [key_field(key)]}
            layers[-1]["params"] = [{"name": pick, "select": select, "bind": "legend"}]
    return layers


def sizes_text(panel: Panel) -> bool:
    """Vega has one scale of size, which is an area for points and a height for text."""
    return all(layer.geom == "text" for layer in _users(panel, "size"))


def _users(panel: Panel, look: Look) -> list[Layer]:
    return [layer for layer in panel.layers if look in layer.mapping or look in layer.literals]


def _is_shown(panel: Panel, legend: Legend) -> bool:
    return legend.shown and any(layer.in_legend for layer in _users(panel, legend.look))


def _scale(panel: Panel, legend: Legend, key_number: int) -> Json:
    values = [_in_vega(panel, legend.look, value) for value in legend.values]
    if legend.levels:
        # Vega-Lite merges any keys with equal domains, whatever their titles. Repeating a level changes nothing else.
        domain = [*legend.levels, *legend.levels[:1] * key_number]
        return {"type": "ordinal", "domain": domain, "range": values}
    scale: Json = {"type": "linear", "domain": _domain(panel, legend), "range": values}
    scale |= {"zero": False, "nice": False, "clamp": True}
    return scale | {"interpolate": "lab"} if legend.look in ("color", "fill") else scale


def _in_vega(panel: Panel, look: Look, value: Any) -> Any:
    match look:
        case "color" | "fill" | "alpha":
            return value
        case "linetype":
            return DASHES[value]
        case "shape":
            return SHAPES[value]
        case "size":
            return font_size(value) if sizes_text(panel) else symbol_area(value)
        case _:
            assert_never(look)


def _domain(panel: Panel, legend: Legend) -> list[float]:
    users = [layer for layer in _users(panel, legend.look) if legend.look in layer.mapping]
    values = np.concatenate([[], *(layer.frame.table[layer.mapping[legend.look]] for layer in users if layer.frame)])
    known = values[np.isfinite(values)].tolist() or [legend.midpoint or 0.0]
    low, high = legend.limits or (min(known), max(known))
    if legend.midpoint is not None:
        reach = max(abs(low - legend.midpoint), abs(high - legend.midpoint)) or 1
        return [legend.midpoint - reach, legend.midpoint, legend.midpoint + reach]
    if low == high:
        padding = abs(low) * 0.05 or 0.5
        return [low - padding, high + padding]
    return [low, high]


def _guide(panel: Panel, legend: Legend, wide: float) -> Json:
    guide: Json = {"title": lines(legend.title), "orient": panel.legend_position}
    if not legend.levels:
        length = 220 if panel.has_legends_across else 110
        return guide | {"format": even_format(legend.format), "tickCount": 5, "gradientLength": length}
    labels = {level: legend.labels.get(level, level) for level in legend.levels}
    changed = {level: label.split("\n") for level, label in labels.items() if label != level or "\n" in label}
    if changed:
        guide["labelExpr"] = lookup("datum.value", changed, "datum.label")
    if panel.has_legends_across:
        guide |= {"titleOrient": "left", "columns": min(len(legend.levels), max(in_a_row(legend, wide), 1))}
    return guide


def _symbol(panel: Panel, key: list[Legend]) -> tuple[Json, Json]:
    """The mark from which Vega-Lite styles a key's symbols, and the key's own options."""
    looks = {legend.look for legend in key}
    layers = [layer for look in looks for layer in _users(panel, look) if layer.in_legend]
    geoms = {layer.geom for layer in layers}
    mark: Json = {"type": "point", "filled": True, "opacity": 1, "color": "#000000"}
    dot = {"symbolSize": symbol_area(max(key[0].dot or 0, _KEY_DOT))}
    if looks >= {"color", "fill"}:
        # In a filled mark, Vega-Lite takes colour to mean the fill.
        mark["filled"] = False
    if "size" in looks or (not key[0].levels and "alpha" not in looks):
        return mark, {}
    if "shape" in looks:
        return mark, dot
    if "linetype" in looks:
        return mark | {"filled": False}, _STROKE | {"symbolSize": 900}
    if "fill" in looks or (looks == {"alpha"} and geoms & _FILLED_GEOMS):
        return mark | {"color": "#595959"}, {"symbolType": "square", "symbolSize": 250}
    if not geoms & _DOTTED_GEOMS:
        return mark | {"filled": False}, _STROKE | {"symbolSize": 300}
    return mark, dot | _own_shapes(key[0], layers)


def _own_shapes(legend: Legend, layers: list[Layer]) -> Json:
    """Where layers of points draw different levels in different shapes, each level's key has its layer's."""
    shapes: dict[str, str] = {}
    for layer in layers:
        if layer.style.shape and layer.geom in _DOTTED_GEOMS and legend.levels:
            own = values_of(layer, legend.look, [FacetCell()]).tolist() or [layer.literals.get(legend.look)]
            shapes |= {level: SHAPES[layer.style.shape] for level in legend.levels if level in own}
    return {"symbolType": {"expr": lookup("datum.value", shapes, "'circle'")}} if shapes else {}
