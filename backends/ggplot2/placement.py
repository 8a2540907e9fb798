"""A layer's position and orientation: how it is dodged or stacked, and along which axis."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...grammar.common.tables import height, is_text
from ...grammar.figure import Frame, Layer, Panel
from .legends import LOOKS
from .names import Names
from .syntax import Code, call
from .values import has_missing

_STACKED_OR_DODGED = ("col", "area", "boxplot")
"""Unless they are told otherwise."""
_BAR_WIDTH = 0.9


@dataclass(frozen=True)
class Placement:
    layer: Layer
    panel: Panel
    names: Names

    @property
    def place(self) -> str:
        """The axis that marks stand on, and are dodged along."""
        return "y" if self.layer.horizontal else "x"

    def group(self, frame: Frame) -> dict[str, Code]:
        """ggplot2 dodges upwards in the order of the groups, so they are reversed to put the first level on top."""
        layer = self.layer
        if layer.position != "dodge" or not layer.horizontal:
            return {}
        columns = self._series(frame)
        if not columns:
            return {}
        if layer.geom == "boxplot" and "group" not in layer.mapping and self.place in layer.mapping:
            columns.append(layer.mapping[self.place])
        codes = list(map(self.names.column, columns))
        if len(columns) > 1:
            series = call("interaction", *codes, **{"lex.order": True})
        else:
            series = codes[0] if frame.variables[columns[0]].levels else call("factor", codes[0])
        return {"group": Code(f"-{call('as.integer', series)}")}

    def _series(self, frame: Frame) -> list[str]:
        """The columns that tell apart the marks at one place."""
        mapping = self.layer.mapping
        if "group" in mapping:
            return [mapping["group"]]
        looks = [column for aesthetic, column in mapping.items() if aesthetic in LOOKS]
        return [column for column in dict.fromkeys(looks) if frame.variables[column].kind == "discrete"]

    def options(self, frame: Frame) -> dict[str, Any]:
        options: dict[str, Any] = {}
        if self.layer.geom in ("area", "boxplot"):
            options["stat"] = "identity"
        if position := self._position(frame):
            options["position"] = position
        return options | self.orientation() | self._width()

    def _width(self) -> dict[str, float]:
        """Dodged bars and boxes would overlap if they kept a width beyond the room that they share."""
        layer = self.layer
        is_dodged = layer.position == "dodge" and layer.geom in ("col", "boxplot")
        if is_dodged and layer.style.width is None and layer.dodge_width and layer.dodge_width != self._usual_width():
            return {"width": layer.dodge_width}
        return {}

    def _position(self, frame: Frame) -> str | None:
        layer = self.layer
        if layer.position == "dodge":
            width = layer.dodge_width or _BAR_WIDTH
            is_own_width = layer.geom == "col" and (layer.dodge_width is None or layer.style.width in (None, width))
            return "dodge" if is_own_width else call("position_dodge", width=width)
        if layer.position == "identity":
            return "identity" if layer.geom in _STACKED_OR_DODGED and self._may_overlap(frame) else None
        return None if layer.position == "stack" and layer.geom in ("col", "area") else layer.position

    def _usual_width(self) -> float | None:
        return _BAR_WIDTH if getattr(self.panel, self.place).kind == "discrete" else None

    def _may_overlap(self, frame: Frame) -> bool:
        """False where each level has one whole mark, which no position would move."""
        place = self.layer.mapping.get(self.place)
        if place is None or not is_text(frame.table[place]) or (self.layer.style.width or 0) > 1:
            return True
        drawn = [frame.table[column] for column in self.layer.mapping.values()]
        if any(has_missing(values) or (not is_text(values) and np.isinf(values).any()) for values in drawn):
            return True
        strips = self.panel.facets.strips if self.panel.facets else ()
        keys = [frame.table[column] for column in (place, *(strip.column for strip in strips)) if column in frame.table]
        return len(set(zip(*keys, strict=True))) < height(frame.table)

    def orientation(self) -> dict[str, str]:
        """Left out where ggplot2 can tell it from the aesthetics, or from the one discrete axis."""
        layer = self.layer
        if layer.geom == "col":
            return {} if self._looks_horizontal() == layer.horizontal else {"orientation": self.place}
        if layer.horizontal and layer.geom in ("line", "area", "ribbon", "boxplot"):
            return {"orientation": "y"}
        return {}

    def _looks_horizontal(self) -> bool:
        return self.panel.y.kind == "discrete" and self.panel.x.kind != "discrete"

    def hides_its_orientation(self) -> bool:
        """Points and text have no `orientation`, so their position goes by the axes."""
        layer = self.layer
        is_moved = layer.geom in ("point", "text") and layer.position != "identity"
        return is_moved and self._looks_horizontal() != layer.horizontal
