"""The series into which a layer's rows fall in one facet, and their order for stacking and dodging."""

from functools import cached_property
from typing import Any

import numpy as np

from ...grammar.common.tables import is_text
from ...grammar.figure import Layer
from .expressions import literal
from .facets import FacetCell
from .ranges import channels_of, values_of

_GROUPING = ("color", "fill", "linetype", "shape", "alpha", "size")


class LayerSeries:
    """As in ggplot2, `group` parts the rows if it is mapped, and otherwise every discrete look does."""

    def __init__(self, layer: Layer, cell: FacetCell) -> None:
        self._layer, self._cell = layer, cell
        self.aesthetics = [
            look for look in _GROUPING if look in layer.mapping and is_text(values_of(layer, look, [cell]))
        ]
        if "group" in layer.mapping:
            self.aesthetics = ["group"]

    def levels(self, aesthetic: str) -> list[Any]:
        """Those in this facet, in order."""
        values = values_of(self._layer, aesthetic, [self._cell])
        if not self._layer.frame or not is_text(values):
            return [*np.unique(values[np.isfinite(values)]).tolist()]
        seen = dict.fromkeys(values.tolist())
        ordered = self._layer.frame.variables[self._layer.mapping[aesthetic]].levels
        return [level for level in dict.fromkeys([*ordered, *seen]) if level in seen]

    def rank(self, fields: list[str]) -> str:
        """An expression that numbers the series in order, given the field of each aesthetic."""
        rank = "0"
        for aesthetic, field in zip(self.aesthetics, fields, strict=True):
            levels = self.levels(aesthetic)
            place = f"indexof({literal(levels)}, datum.{field})"
            rank = place if rank == "0" else f"({rank}) * {len(levels)} + {place}"
        return rank

    @cached_property
    def dodged(self) -> list[int]:
        """The ranks of the series to set side by side; none unless two of them meet at some position."""
        if self._layer.position != "dodge" or not self.aesthetics:
            return []
        ranks = np.array(0)
        for aesthetic in self.aesthetics:
            places = {level: place for place, level in enumerate(self.levels(aesthetic))}
            values = values_of(self._layer, aesthetic, [self._cell]).tolist()
            ranks = ranks * len(places) + np.array([places.get(value, -1) for value in values])
        along, _ = channels_of(self._layer)
        positions = np.broadcast_to(values_of(self._layer, along, [self._cell]), ranks.shape).tolist()
        meet = len(set(zip(positions, ranks.tolist(), strict=True))) > len(set(positions))
        return sorted(set(ranks.tolist())) if meet else []
