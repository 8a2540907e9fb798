"""Lays out one panel: its marks, facets, axes and legends."""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from .. import limits
from ..common import colors, lettering
from ..common.tables import Array, Table, height, stack
from ..common.words import Format, plural
from ..errors import SpecError
from ..figure import BASE_POINTS, TICK_POINTS, Axis, Geom, Layer, Legend, Panel
from ..spec import layers
from . import axes, legends, overlays, shapes
from .compute import Computed
from .marks import Mark, bind, positions

SMALLEST = 0.4


def _mixes_scales(panel: layers.Panel, computed: Computed) -> bool:
    """Whether several models' scores run along x, and some of them only rank. Each then needs an axis of its own."""
    units = [computed.col(layer.stat, layer.aes["x"]).unit for layer in panel.layers if layer.stat and "x" in layer.aes]
    return (
        "score" in units
        and len(computed.views) > 1
        and not all(view.model.calibrated for view in computed.views.values())
    )


class Draft:
    """A panel whose marks are in place, and whose size is not yet known."""

    def __init__(self, spec: layers.Panel, computed: Computed) -> None:
        if not spec.facet and _mixes_scales(spec, computed):
            spec = spec.model_copy(update={"facet": layers.Facet(by="model", scales="free_x")})
        self.spec, self.computed = spec, computed
        by = spec.facet.by if spec.facet else None
        bound = [bind(layer, computed, by) for layer in spec.layers if layer.geom != "table"]
        marks = [mark for mark in bound if mark]
        self.facets = self._number_facets(marks)
        count = len(self.facets) or 1
        self.ncol = min(
            count, (spec.facet and spec.facet.ncol) or (count if count <= 3 else math.ceil(math.sqrt(count)))
        )
        self.nrow = math.ceil(len(self.facets) / self.ncol) or 1
        self.titles = {axis: self._titled(marks, axis) for axis in "xy"}
        self.levels = {axis: axes.place_levels(marks, axis, self._ranges(axis, levels=True)) for axis in "xy"}
        levels_on = {axis for axis in "xy" if self.levels[axis]}
        marks = [shape for mark in marks for shape in shapes.lower(mark, levels_on)]
        for axis in set("xy") - levels_on:
            transform = getattr(spec.scales, axis).transform
            if dropped := axes.confine(marks, axis, transform):
                computed.notes.append(f"{plural(dropped, 'point')} cannot be shown on a {transform} axis.")
        self.marks = [mark for mark in map(shapes.drop_undefined, marks) if height(mark.table)]
        self.legends = self._legends()

    def _number_facets(self, marks: list[Mark]) -> list[str]:
        names = list(dict.fromkeys(name for mark in marks for name in mark.table.get("facet", ())))
        if len(names) > limits.FACETS:
            raise SpecError(f"this `facet` would make {len(names):,} panels, and the limit is {limits.FACETS}.")
        for mark in marks:
            if "facet" in mark.table:
                mark.table["facet"] = np.array([names.index(name) for name in mark.table["facet"]], dtype=int)
            elif names:
                mark.table = stack([mark.table | {"facet": np.full(height(mark.table), i)} for i in range(len(names))])
        return names

    def _ranges(self, axis: str, levels: bool = False) -> int:
        free = ("free", f"free_{axis}", *(["free_levels"] if levels else []))
        return len(self.facets) if self.spec.facet and self.spec.facet.scales in free and self.facets else 1

    def _titled(self, marks: list[Mark], axis: str) -> tuple[str, Format]:
        """An axis is named after the first column that is drawn at a point on it, or else after any."""
        found = [
            ((not mark.options.fit, name != axis or not mark.by_row), mark.cols[name])
            for mark in marks
            for name in positions(mark, axis)
            if name in mark.cols
        ]
        title, style = min(found, key=lambda item: item[0])[1] if found else ("", "number")
        if style == "number":
            style = next((other for _, (_, other) in found if other != "number"), style)
        given, scale = getattr(self.spec.labels, axis), getattr(self.spec.scales, axis)
        return title if given is None else self.computed.short(given), scale.format or style

    def _legends(self) -> tuple[Legend, ...]:
        computed = self.computed
        models = next(iter(computed.views.values())).setting.models
        fixed = {"Actual": colors.ACTUAL, "Predicted": colors.PALETTE[0]}
        fixed |= {name: model.color for name, model in models.items()} if len(models) > 1 else {}
        for results in computed.results.values():
            fixed |= {level: color for result in results.values() for level, color in result.colors.items()}
        fixed |= {level: colors.to_hex(color) for level, color in self.spec.scales.color.values.items()}
        title = self.spec.labels.color
        return legends.legends(self.marks, fixed, None if title is None else computed.short(title))

    def natural_size(self) -> tuple[float, float]:
        across, down = (max(map(len, self.levels[axis]), default=0) for axis in "xy")
        wide = {1: 8.0, 2: 10.0}.get(self.ncol, min(3.2 * self.ncol + 1.4, 14))
        tall = 4.2 if self.nrow == self.ncol == 1 else 3.7 if self.nrow == 1 else 2.7 * self.nrow + 0.6
        if down:
            lines = (
                2 if any(lettering.width(level, TICK_POINTS) > 2.4 for own in self.levels["y"] for level in own) else 1
            )
            tall = (1.1 + max(1.6, down * (0.1 + 0.12 * lines + 0.12 * (down < 16)))) * self.nrow
        return max(wide, min(2 + 0.17 * across * self.ncol, 16)), tall

    def _limits(self, axis: str) -> list[tuple[float, float]]:
        scales, count = self.spec.scales, self._ranges(axis)
        found = []
        for facet in range(count) if count > 1 else [None]:
            firm = [axes.reach(self.marks, name, facet, loose=False) for name in ("xy" if scales.equal else axis)]
            firm += self._along_sloping_lines(facet) if axis == "y" and count == self._ranges("x") else []
            loose = axes.reach(self.marks, axis, facet, loose=True)
            found.append(axes.limits(np.concatenate(firm), loose, getattr(scales, axis)))
        return found

    def _along_sloping_lines(self, facet: int | None) -> list[Array]:
        """The y of each such line at the first and last x, so that a gap from y = x is always in view."""
        lines = [mark.table for mark in self.marks if mark.geom == "abline" and mark.options.fit]
        x = axes.reach(self.marks, "x", facet, loose=False)
        if not lines or not len(x):
            return []
        ends = np.clip([x.min(), x.max()], *self._limits("x")[facet or 0])
        return [(line["intercept"][:, None] + line["slope"][:, None] * ends).ravel() for line in lines]

    def _axis(self, name: str, inches: float, room: float) -> Axis:
        scale: layers.Scale = getattr(self.spec.scales, name)
        title, style = self.titles[name]
        axis = Axis(lettering.wrap(title, room, BASE_POINTS, 2), (), scale.transform, style)
        if self.levels[name]:
            return axes.discrete(axis, self.levels[name], inches, across=name == "x")
        given = [lettering.wrap(self.computed.short(label), 1.3, TICK_POINTS, 3) for label in scale.labels or ()]
        return axes.continuous(axis, self._limits(name), scale, given, inches, across=name == "x")

    def finish(self, wide: float, tall: float) -> Panel:
        """What is left for plotting is estimated from the text around it, in inches."""
        y = self._axis("y", max(tall - 0.7, 0.5) / self.nrow - 0.3 * bool(self.facets), tall - 0.5)
        beside = lettering.height(y.title, BASE_POINTS) + (_widest_label(y) + 0.1) * (self.ncol if y.free else 1)
        room = wide - 0.25 - beside - legends.width(self.legends)
        across = max(room / self.ncol - 0.08 * (self.ncol > 1), SMALLEST)
        x = self._axis("x", across, max(room, 1.5))
        labels = 0.2 + _widest_label(x) * math.sin(math.radians(x.angle))
        under = lettering.height(x.title, BASE_POINTS) + labels * (self.nrow if x.free else 1)
        strips = lettering.distinct([lettering.wrap(name, across - 0.1, TICK_POINTS, 3) for name in self.facets])
        over = max((lettering.height(strip, TICK_POINTS) + 0.15 for strip in strips), default=0)
        size = across, max((tall - 0.15 - under) / self.nrow - over, SMALLEST)
        frames = [overlays.Frame(x, y, facet, size) for facet in range(len(self.facets) or 1)]
        marks = [done for mark in self.marks for done in overlays.finish(mark, self.marks, frames, bool(self.facets))]
        drawn = tuple(
            Layer(cast(Geom, mark.geom), _for_geom(mark), mark.style, mark.sources, mark.tips())
            for mark in marks
            if height(mark.table)
        )
        by_model = self.spec.facet is not None and self.spec.facet.by == "model"
        keys = tuple(replace(key, shown=not (by_model and self._only_models(key))) for key in self.legends)
        return Panel(drawn, x, y, keys, tuple(strips), self.ncol, size)

    def _only_models(self, legend: Legend) -> bool:
        return all(
            mark.sources.get(legend.aesthetic) == "model" for mark in self.marks if legend.aesthetic in mark.table
        )


def _widest_label(axis: Axis) -> float:
    return max((lettering.width(label, TICK_POINTS) for label in axis.labels.values()), default=0)


def _for_geom(mark: Mark) -> Table:
    table = mark.drawn()
    if mark.geom not in ("path", "step", "ribbon"):
        table.pop("group", None)
    return table
