"""Each layer as a geom, with only what it does not inherit from the plot."""

from dataclasses import dataclass, replace
from typing import Any, assert_never

import numpy as np

from ...grammar.figure import X_AESTHETICS, Y_AESTHETICS, Geom, Layer, Panel
from . import undefined
from .axes import positions
from .legends import LOOKS, has_unused_level, spelled
from .names import Names
from .placement import Placement
from .syntax import Code, call, value
from .values import has_missing, level_set

_POSITIONS = (
    *("x", "y", "xend", "yend"),
    *("xmin", "xlower", "xmiddle", "xupper", "xmax"),
    *("ymin", "lower", "middle", "upper", "ymax"),
)
"""In the order that they are written, before any other aesthetic."""
_RULES = ("hline", "vline", "abline")
"""These inherit no mapping."""
_INTERVALS = ("ribbon", "linerange", "errorbar")
_USUAL = {"alpha": 1, "linewidth": 0.5, "linetype": "solid", "shape": "circle", "direction": "hv"}
_USUAL |= {"hjust": 0.5, "vjust": 0.5}
_FATTEN = 4
"""ggplot2 multiplies the size of a pointrange's point by this."""


def aes(mapping: dict[str, Code]) -> Code:
    ordered = [*(aesthetic for aesthetic in _POSITIONS if aesthetic in mapping), *mapping]
    named = {spelled(aesthetic): mapping[aesthetic] for aesthetic in ordered}
    unnamed = [named.pop("x"), named.pop("y")] if {"x", "y"} <= named.keys() else []
    return call("aes", *unnamed, **named)


def geoms(panel: Panel, names: Names) -> list[Code]:
    return [LayerWriter(part, panel, names).code() for layer in panel.layers for part in _parts(layer)]


def _parts(layer: Layer) -> list[Layer]:
    """A pointrange is written as its line and its point where ggplot2 would drop the point, or fatten a mapped size."""
    if layer.geom != "pointrange" or layer.frame is None:
        return [layer]
    ends = ("xmin", "xmax") if layer.horizontal else ("ymin", "ymax")
    lacks_ends = any(has_missing(layer.frame.table[layer.mapping[end]]) for end in ends if end in layer.mapping)
    if not lacks_ends and "size" not in layer.mapping:
        return [layer]
    middle = "x" if layer.horizontal else "y"
    line = _without(layer, "linerange", (middle, "size", "shape", "fill"))
    point = _without(layer, "point", (*ends, "linetype"))
    if layer.position == "dodge" and "group" not in layer.mapping:
        # Both must be dodged by the look that only one of them shows.
        for look in {"shape", "fill", "linetype"} & layer.mapping.keys():
            line, point = (
                replace(part, mapping=part.mapping | {"group": layer.mapping[look]}) for part in (line, point)
            )
    return [line, point]


def _without(layer: Layer, geom: Geom, aesthetics: tuple[str, ...]) -> Layer:
    def kept(given: dict[str, Any]) -> dict[str, Any]:
        return {aesthetic: item for aesthetic, item in given.items() if aesthetic not in aesthetics}

    return replace(
        layer, geom=geom, mapping=kept(layer.mapping), literals=kept(layer.literals), constants=kept(layer.constants)
    )


def _settable(geom: Geom) -> tuple[str, ...]:
    """The parts of a Style that the geom takes. ggplot2 warns of any other."""
    line = ("color", "alpha", "linewidth", "linetype")
    match geom:
        case "point":
            return ("color", "fill", "alpha", "size", "shape")
        case "line" | "path" | "segment" | "linerange" | "rug" | "hline" | "vline" | "abline":
            return line
        case "step":
            return (*line, "direction")
        case "errorbar":
            return (*line, "width")
        case "pointrange":
            return (*line, "fill", "size", "shape")
        case "area" | "ribbon" | "rect":
            return ("fill", *line)
        case "col" | "tile" | "boxplot":
            return ("fill", *line, "width")
        case "text":
            return ("color", "alpha", "size", "hjust", "vjust")
        case "blank":
            return ()
        case _:
            assert_never(geom)


@dataclass(frozen=True)
class LayerWriter:
    layer: Layer
    panel: Panel
    names: Names

    @property
    def measure(self) -> str:
        return "x" if self.layer.horizontal else "y"

    def code(self) -> Code:
        layer, frame = self.layer, self.layer.frame
        placement = Placement(layer, self.panel, self.names)
        if frame is None:
            return self._annotation(placement.orientation() | self._style())
        mapping = {aesthetic: self.names.column(column) for aesthetic, column in layer.mapping.items()}
        mapping |= self._constants() | self._literals() | placement.group(frame)
        options = placement.options(frame) | self._style() | undefined.options(layer, frame, self.panel, self.names)
        options |= self._legend()
        if frame is not self.panel.frame or "data" in options:
            options = {"data": self.names.frame(frame)} | options
        if placement.hides_its_orientation():
            return self._flipped(mapping, options)
        return self._geom(mapping, options)

    def _geom(self, mapping: dict[str, Code], options: dict[str, Any]) -> Code:
        if self.layer.geom not in _RULES:
            inherited = {aesthetic: self.names.column(column) for aesthetic, column in self.panel.mapping.items()}
            if self._can_inherit(mapping, options):
                mapping = {aesthetic: code for aesthetic, code in mapping.items() if inherited.get(aesthetic) != code}
            else:
                options = options | {"inherit.aes": False}
        return call(f"geom_{self.layer.geom}", *([aes(mapping)] if mapping else []), **options)

    def _can_inherit(self, mapping: dict[str, Code], options: dict[str, Any]) -> bool:
        """Whether the layer overrides, or has no use for, each of the plot's aesthetics that it does not share."""
        left = {aesthetic for aesthetic in self.panel.mapping.keys() - mapping if spelled(aesthetic) not in options}
        if self.layer.geom in _INTERVALS and self.layer.frame is self.panel.frame and self._is_drawn(self.measure):
            left.discard(self.measure)
        return not left

    def _is_drawn(self, aesthetic: str) -> bool:
        """Whether the plot's own column is on this axis anyway."""
        column = self.panel.mapping.get(aesthetic)
        layers = [layer for layer in self.panel.layers if layer.frame is self.panel.frame]
        return any(layer.mapping.get(aesthetic) == column for layer in layers)

    def _annotation(self, options: dict[str, Any]) -> Code:
        layer, constants = self.layer, self._constants()
        if any(isinstance(item, float) and np.isnan(item) for item in layer.constants.values()):
            options["na.rm"] = True
        if layer.literals:
            # Only a mapping reaches a legend, and the plot's own data would draw it once for each row.
            mapping = {aesthetic: Code(aesthetic) for aesthetic in constants} | self._literals()
            return self._geom(mapping, {"data": call("data.frame", **constants)} | options | self._legend())
        if layer.geom in _RULES:
            return call(f"geom_{layer.geom}", **constants, **options)
        return call("annotate", layer.geom, **constants, **options)

    def _constants(self) -> dict[str, Code]:
        found = {}
        for aesthetic, constant in self.layer.constants.items():
            if aesthetic in X_AESTHETICS:
                found[aesthetic] = positions(self.panel.x, [constant])
            elif aesthetic in Y_AESTHETICS:
                found[aesthetic] = positions(self.panel.y, [constant])
            else:
                found[aesthetic] = value(constant)
        if self.layer.geom == "abline":
            usual = {"slope": value(1), "intercept": value(0)}
            return {name: code for name, code in usual.items() if name not in self.layer.mapping} | found
        return found

    def _literals(self) -> dict[str, Code]:
        return {aesthetic: value(level) for aesthetic, level in self.layer.literals.items()}

    def _flipped(self, mapping: dict[str, Code], options: dict[str, Any]) -> Code:
        """Tells the position its direction by the column that other geoms use, which only `layer()` lets through."""
        outer = {name: options[name] for name in ("data", "position", "show.legend") if name in options}
        params = {name: item for name, item in options.items() if name not in outer}
        return call(
            "layer",
            geom=self.layer.geom,
            stat="identity",
            mapping=aes(mapping | {"flipped_aes": value(self.layer.horizontal)}),
            **outer,
            params=call("list", **({"na.rm": False} | params)),
            **{"inherit.aes": False, "check.aes": False},
        )

    def _style(self) -> dict[str, Any]:
        layer = self.layer
        given = {name: getattr(layer.style, name) for name in _settable(layer.geom)}
        unsaid = {*layer.mapping, *layer.literals, *layer.constants}
        style = {
            spelled(name): item
            for name, item in given.items()
            if item is not None and item != _USUAL.get(name) and name not in unsaid
        }
        if layer.geom == "pointrange" and "size" in style:
            style |= {"size": style["size"] / _FATTEN, "stroke": 0.5}
        if layer.geom == "text" and any("\n" in label for label in self._labels()):
            style["lineheight"] = 1
        return style

    def _labels(self) -> set[str]:
        layer = self.layer
        if layer.frame and "label" in layer.mapping:
            return level_set(layer.frame.table[layer.mapping["label"]])
        return {str(layer.constants.get("label", ""))}

    def _legend(self) -> dict[str, Any]:
        layer = self.layer
        looks = [aesthetic for aesthetic in (*layer.mapping, *layer.literals) if aesthetic in LOOKS]
        if looks and not layer.in_legend:
            return {"show.legend": False}
        # From version 3.5, the key of a level that no layer has is blank unless it is asked for.
        asked = {spelled(look): True for look in looks if has_unused_level(self.panel, look)}
        return {"show.legend": call("c", **asked)} if asked else {}
