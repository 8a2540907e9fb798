"""A Layer as a plotnine geom, which inherits the plot's data and mapping where they are its own."""

import math
from typing import Any, assert_never

import pandas as pd
import plotnine as p9

from ...grammar.figure import POINTS_PER_MM, X_AESTHETICS, Y_AESTHETICS, Axis, Layer, Panel
from .frames import Frames, to_dates
from .text import plain
from .units import LINETYPES, LINEWIDTH, SHAPES, STROKE, dot_size, line_size

_RULES = ("hline", "vline", "abline")
_DOT, _WIDTH = 1.5, 0.9
"""ggplot2's defaults."""


def geom_for(layer: Layer, panel: Panel, frames: Frames) -> Any:
    mapping = _mapping(layer, panel, frames)
    options = {name: value for name, value in _style(layer, panel).items() if value is not None and name not in mapping}
    if isinstance(options.get("linetype"), tuple):
        # Across facets, plotnine would take a pattern of dashes for a list of values.
        mapping["linetype"] = p9.after_scale([options.pop("linetype")])
    if layer.geom not in _RULES and panel.mapping.keys() <= {*mapping, *options}:
        inherited = {name for name, column in panel.mapping.items() if layer.mapping.get(name) == column}
        mapping = {name: value for name, value in mapping.items() if name not in inherited}
    else:
        options["inherit_aes"] = False
    if not _is_in_legend(layer, panel):
        options["show_legend"] = False
    geom = _kind(layer)(p9.aes(**mapping), _data(layer, panel, frames), na_rm=True, **_position(layer), **options)
    # A position that is set, not mapped, does not stretch the axis.
    geom.aes_params.update(_kept_off_the_scales(layer, panel))
    return geom


def _kind(layer: Layer) -> Any:
    if layer.horizontal and layer.geom in ("linerange", "errorbar"):
        return p9.geom_errorbarh
    return getattr(p9, f"geom_{layer.geom}")


def _data(layer: Layer, panel: Panel, frames: Frames) -> pd.DataFrame | None:
    if layer.frame is None:
        return pd.DataFrame({"annotation": [1]})
    return None if layer.frame is panel.frame else frames.data(layer.frame)


def _is_in_legend(layer: Layer, panel: Panel) -> bool:
    """A letter in a key helps only where no other mark explains the look."""
    if layer.geom != "text" or not layer.in_legend:
        return layer.in_legend
    others = [other for other in panel.layers if other.geom != "text" and other.in_legend]
    return not any("color" in other.mapping | other.literals for other in others)


def _axis_of(aesthetic: str, panel: Panel) -> Axis | None:
    if aesthetic in X_AESTHETICS:
        return panel.x
    return panel.y if aesthetic in Y_AESTHETICS else None


def _mapping(layer: Layer, panel: Panel, frames: Frames) -> dict[str, Any]:
    """Only columns are given as strings, since plotnine would evaluate any other."""
    mapping: dict[str, Any] = {name: frames.name(column) for name, column in layer.mapping.items()}
    levels: dict[str, tuple[str, ...]] = {legend.look: legend.levels for legend in panel.legends}
    for name, value in (layer.literals | layer.constants).items():
        if name == "label":
            continue
        axis = _axis_of(name, panel)
        if isinstance(value, str):
            known = axis.levels if axis else levels.get(name, ())
            mapping[name] = pd.Categorical([value], list(dict.fromkeys([*known, value])), ordered=True)
        elif axis and axis.kind == "date" and math.isinf(value):
            # No date is infinite, so the panel's edge must go round the scale.
            mapping[name] = p9.stage([pd.NaT], after_scale=value)
        else:
            mapping[name] = _on_axis(value, axis)
    if layer.geom == "abline":
        return {"slope": 1, "intercept": 0} | mapping
    if layer.geom == "linerange" and layer.horizontal:
        # As an option, a height of zero would mean the default.
        mapping["height"] = 0
    return mapping


def _on_axis(value: float, axis: Axis | None) -> Any:
    return to_dates([value])[0] if axis and axis.kind == "date" else float(value)


def _kept_off_the_scales(layer: Layer, panel: Panel) -> dict[str, Any]:
    """An annotation's places on free axes, where it would stretch every facet to reach it."""
    if layer.frame or not panel.facets or layer.geom not in ("hline", "vline", "text", "point", "segment", "rect"):
        return {}
    kept = {}
    for name, value in layer.constants.items():
        axis = _axis_of(name, panel)
        is_number = not isinstance(value, str) and math.isfinite(value)
        if axis and is_number and panel.facets.frees("x" if name in X_AESTHETICS else "y"):
            kept[name] = _on_axis(float(value), axis)
    return kept


def _position(layer: Layer) -> dict[str, Any]:
    if layer.position != "dodge":
        return {"position": layer.position}
    if layer.dodge_width is None and layer.geom in ("col", "boxplot", "errorbar", "tile"):
        return {"position": p9.position_dodge()}
    return {"position": p9.position_dodge(layer.dodge_width or _WIDTH)}


def _style(layer: Layer, panel: Panel) -> dict[str, Any]:
    """What the geom takes, in plotnine's names and units. None leaves a value to plotnine."""
    style = layer.style
    line: dict[str, Any] = {
        "color": style.color,
        "alpha": style.alpha,
        "size": line_size(LINEWIDTH if style.linewidth is None else style.linewidth),
        "linetype": style.linetype and LINETYPES[style.linetype],
    }
    shape = line | {"fill": style.fill}
    match layer.geom:
        case "point":
            return _point_style(layer, panel)
        case "line" | "path" | "segment" | "linerange" | "rug" | "hline" | "vline" | "abline":
            return line
        case "step":
            return line | {"direction": style.direction}
        case "errorbar":
            return line | {"height" if layer.horizontal else "width": style.width}
        case "pointrange":
            dot = dot_size(style.size or _DOT, style.shape) - 2 * STROKE
            return line | {"shape": style.shape and SHAPES[style.shape], "fatten": dot / (line["size"] or 1)}
        case "area" | "ribbon":
            return shape | {"outline_type": None if _has_outline(layer) else "full"}
        case "col" | "rect" | "tile" | "boxplot":
            return shape | _extent(layer, panel)
        case "text":
            return _text_style(layer)
        case "blank":
            return {}
        case _:
            assert_never(layer.geom)


def _has_outline(layer: Layer) -> bool:
    return layer.style.color is not None or "color" in layer.mapping | layer.literals


def _extent(layer: Layer, panel: Panel) -> dict[str, Any]:
    """Left to itself, plotnine widens marks into the room of levels that have no row."""
    across, up = (1 if axis.kind == "discrete" else None for axis in (panel.x, panel.y))
    if layer.geom == "rect":
        return {}
    if layer.geom == "tile":
        if layer.horizontal:
            return {"width": across, "height": layer.style.width or up}
        return {"width": layer.style.width or across, "height": up}
    return {"width": layer.style.width or (across and _WIDTH), "stat": "identity"}


def _point_style(layer: Layer, panel: Panel) -> dict[str, Any]:
    style = layer.style
    shapes = {style.shape}
    if "shape" in layer.mapping | layer.literals:
        shapes = {shape for legend in panel.legends if legend.look == "shape" for shape in legend.values}
    # An outline darkens the rim of a see-through point, but some shapes are nothing else.
    stroke = STROKE if shapes & {"plus", "cross"} else 0
    return {
        "color": style.color,
        "alpha": style.alpha,
        "size": dot_size(_DOT if style.size is None else style.size, style.shape) - stroke,
        "shape": style.shape and SHAPES[style.shape],
        "stroke": stroke,
    }


def _text_style(layer: Layer) -> dict[str, Any]:
    style = layer.style
    return {
        "label": plain(str(layer.constants.get("label") or "")),
        "color": style.color,
        "alpha": style.alpha,
        "size": style.size and style.size * POINTS_PER_MM,
        "ha": _side(style.hjust, ("left", "center", "right")),
        "va": _side(style.vjust, ("bottom", "center", "top")),
    }


def _side(justification: float | None, sides: tuple[str, str, str]) -> str | None:
    return None if justification is None else sides[round(2 * min(max(justification, 0), 1))]
