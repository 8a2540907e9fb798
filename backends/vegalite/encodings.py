"""A layer's aesthetics as Vega-Lite's fields within one facet, and the channels of its looks and tooltip."""

from dataclasses import dataclass

from ...grammar.common.tables import Array
from ...grammar.figure import MISSING_COLOR, Layer, Look, Panel
from .datasets import Dataset
from .expressions import Json, literal, tooltip
from .facets import FacetCell
from .legends import CHANNELS, key_field, look_channel, pickable
from .ranges import AxisRange, channels_of, values_of
from .series import LayerSeries

_FADED = 0.06
"""The opacity of the series that a reader has not picked."""


@dataclass(frozen=True)
class PlottingArea:
    """One facet, with all that its layers have in common."""

    panel: Panel
    cell: FacetCell
    ranges: dict[str, AxisRange]
    pick: str
    """The name of the selection in the legend."""


class Encoder:
    """Gives the channels of one mark, and keeps the transforms that they need. Each mark takes a new one."""

    def __init__(self, layer: Layer, area: PlottingArea, dataset: Dataset | None) -> None:
        self.layer, self.area, self.dataset = layer, area, dataset
        self.along, self.across = channels_of(layer)
        self.series = LayerSeries(layer, area.cell)
        self.transforms: list[Json] = []
        if dataset:
            for column, level in area.cell.levels_in(dataset.frame).items():
                self.keep(f"datum.{dataset.fields[column]} === {literal(level)}")

    def unit(self, mark: Json, encoding: Json) -> Json:
        data = self.dataset.reference() if self.dataset else {"values": [{}]}
        transform = {"transform": self.transforms} if self.transforms else {}
        return {"data": data, **transform, "mark": mark | {"clip": True}, "encoding": encoding}

    def keep(self, test: str) -> None:
        if {"filter": test} not in self.transforms:
            self.transforms.append({"filter": test})

    def calculate(self, name: str, expression: str) -> str:
        step = {"calculate": expression, "as": f"_{name}"}
        if step not in self.transforms:
            self.transforms.append(step)
        return step["as"]

    def has(self, aesthetic: str) -> bool:
        return any(aesthetic in given for given in (self.layer.mapping, self.layer.literals, self.layer.constants))

    def values(self, aesthetic: str) -> Array:
        return values_of(self.layer, aesthetic, [self.area.cell])

    def expression(self, aesthetic: str) -> str:
        if self.dataset and aesthetic in self.layer.mapping:
            return f"datum.{self.field(aesthetic)}"
        return literal(self.layer.literals.get(aesthetic, self.layer.constants.get(aesthetic)))

    def field(self, aesthetic: str) -> str:
        if self.dataset and aesthetic in self.layer.mapping:
            return self.dataset.fields[self.layer.mapping[aesthetic]]
        return self.calculate(aesthetic, self.expression(aesthetic))

    def series_fields(self) -> list[str]:
        return [self.field(aesthetic) for aesthetic in self.series.aesthetics]

    def series_rank(self) -> str:
        return self.series.rank(self.series_fields())

    def looks(self, *wanted: Look) -> Json:
        """The channels of those looks that the layer maps. Alpha applies to every mark."""
        channels = {}
        for legend in self.area.panel.legends:
            if legend.look in (*wanted, "alpha") and self.has(legend.look):
                channel = look_channel(legend, self.field(legend.look))
                if legend.look in ("color", "fill") and legend.levels and None in self.values(legend.look):
                    channel["condition"] = {"test": f"!isValid(datum.{channel['field']})", "value": MISSING_COLOR}
                channels[CHANNELS[legend.look]] = channel
        return channels

    def faded(self, channels: Json, opacity: float) -> Json:
        """The channels, with an opacity that answers to a click in the legend."""
        if not (hidden := self.hidden()):
            return channels
        fading = {"condition": {"test": hidden, "value": round(_FADED * opacity, 4)}}
        return channels | {"opacity": channels.get("opacity", {"value": opacity}) | fading}

    def hidden(self) -> str | None:
        """A test of whether the reader has picked another series than this row's."""
        key = pickable(self.area.panel)
        look = next((legend.look for legend in key if self.has(legend.look)), None)
        if look is None:
            return None
        picked = f"{self.area.pick}.{key_field(key)}"
        return f"isValid({picked}) && indexof({picked}, {self.expression(look)}) < 0"

    def tooltip(self) -> Json:
        if not self.dataset or not self.layer.tooltips:
            return {}
        variables = self.dataset.frame.variables
        entries = [(variables[column].title or column, self.dataset.text(column)) for column in self.layer.tooltips]
        shown = tooltip(entries)
        hidden = self.hidden()
        return {"tooltip": {"value": {"expr": f"{hidden} ? null : {shown}" if hidden else shown}}}
