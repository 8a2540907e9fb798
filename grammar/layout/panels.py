"""Builds a Figure from a plot and its computed stats."""

import math
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from .. import colors, limits
from ..arrays import Table, height, stack
from ..computed import Computed
from ..errors import SpecError
from ..figure import (
    BASE_POINTS,
    CAPTION_POINTS,
    SUBTITLE_POINTS,
    TICK_POINTS,
    TITLE_POINTS,
    Axis,
    Figure,
    Geom,
    Layer,
    Legend,
    Panel,
    Theme,
)
from ..spec import layers
from ..words import Format, plural
from . import axes, legends, overlays, shapes, text
from .marks import Mark, bind, positions

_SMALLEST = 0.4


@dataclass(frozen=True)
class Heading:
    title: str
    subtitle: str
    caption: str


def _mixes_scales(panel: layers.Panel, computed: Computed) -> bool:
    """Whether several models' scores run along x, and some of them only rank. Each then needs an axis of its own."""
    units = [computed.col(layer.stat, layer.aes["x"]).unit for layer in panel.layers if layer.stat and "x" in layer.aes]
    return (
        "score" in units
        and len(computed.views) > 1
        and not all(view.model.calibrated for view in computed.views.values())
    )


class _Draft:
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
        styles = [style for _, (_, style) in found if style != "number"]
        given, scale = getattr(self.spec.labels, axis), getattr(self.spec.scales, axis)
        return title if given is None else self.computed.short(given), scale.format or (
            styles[0] if styles and style == "number" else style
        )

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
            lines = 2 if any(text.width(level, TICK_POINTS) > 2.4 for own in self.levels["y"] for level in own) else 1
            tall = (1.1 + max(1.6, down * (0.1 + 0.12 * lines + 0.12 * (down < 16)))) * self.nrow
        return max(wide, min(2 + 0.17 * across * self.ncol, 16)), tall

    def _limits(self) -> dict[str, list[tuple[float, float]]]:
        found: dict[str, list[tuple[float, float]]] = {}
        for axis in "xy":
            found[axis] = []
            for index in range(count := self._ranges(axis)):
                facet = index if count > 1 else None
                firm = [axes.reach(self.marks, a, facet, False) for a in ("xy" if self.spec.scales.equal else axis)]
                if axis == "y":
                    ends = np.array(
                        found["x"][index] if count == len(found["x"]) else [v for pair in found["x"] for v in pair]
                    )
                    lines = [mark.table for mark in self.marks if mark.geom == "abline" and mark.options.fit]
                    x = axes.reach(self.marks, "x", facet, False)
                    x = (
                        np.clip([x.min(), x.max()], ends.min(), ends.max())
                        if len(x) and len(found["x"]) == count
                        else x[:0]
                    )
                    firm += [(line["intercept"][:, None] + line["slope"][:, None] * x).ravel() for line in lines]
                loose = axes.reach(self.marks, axis, facet, True)
                found[axis].append(axes.limits(np.concatenate(firm), loose, getattr(self.spec.scales, axis)))
        return found

    def _axis(self, name: str, ends: list[tuple[float, float]], inches: float, room: float) -> Axis:
        scale: layers.Scale = getattr(self.spec.scales, name)
        title, style = self.titles[name]
        axis = Axis(text.wrap(title, room, BASE_POINTS, 2), (), scale.transform, style)
        if self.levels[name]:
            return axes.discrete(axis, self.levels[name], inches, across=name == "x")
        given = [text.wrap(self.computed.short(label), 1.3, TICK_POINTS, 3) for label in scale.labels or ()]
        return axes.continuous(axis, ends, scale, given, inches, across=name == "x")

    def finish(self, wide: float, tall: float) -> Panel:
        ends = self._limits()
        y = self._axis("y", ends["y"], max(tall - 0.7, 0.5) / self.nrow - 0.3 * bool(self.facets), tall - 0.5)
        margin = max((text.width(label, TICK_POINTS) for r in y.ranges for label in r.labels), default=0) + 0.1
        room = (
            wide
            - 0.25
            - text.height(y.title, BASE_POINTS)
            - legends.width(self.legends)
            - margin * (self.ncol if y.free else 1)
        )
        across = max(room / self.ncol - 0.08 * (self.ncol > 1), _SMALLEST)
        x = self._axis("x", ends["x"], across, max(room, 1.5))
        strips = text.distinct([text.wrap(name, across - 0.1, TICK_POINTS, 3) for name in self.facets])
        under = max((text.width(label, TICK_POINTS) for r in x.ranges for label in r.labels), default=0) * math.sin(
            math.radians(x.angle)
        )
        down = (
            tall - 0.15 - text.height(x.title, BASE_POINTS) - (0.2 + under) * (self.nrow if x.free else 1)
        ) / self.nrow
        size = (
            across,
            max(down - max((text.height(strip, TICK_POINTS) + 0.15 for strip in strips), default=0), _SMALLEST),
        )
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


def _for_geom(mark: Mark) -> Table:
    table = mark.drawn()
    if mark.geom not in ("path", "step", "ribbon"):
        table.pop("group", None)
    return table


def build(
    grid: list[list[layers.Panel]],
    computed: Computed,
    heading: Heading,
    size: tuple[float, float] | None,
    theme: Theme,
) -> Figure | None:
    """None where no stat has anything to draw."""
    drafts = [[_Draft(panel, computed) for panel in row] for row in grid]
    if not any(mark.options.stat for row in drafts for draft in row for mark in draft.marks):
        return None
    natural = [[draft.natural_size() for draft in row] for row in drafts]
    wide = size[0] if size else min(max(sum(w for w, _ in row) * (1 if len(row) == 1 else 0.7) for row in natural), 18)
    title = text.wrap(heading.title, wide - 0.3, TITLE_POINTS, 3)
    subtitle, caption = (
        text.wrap(heading.subtitle, wide - 0.3, SUBTITLE_POINTS),
        text.wrap(heading.caption, wide - 0.3, CAPTION_POINTS),
    )

    def around() -> float:
        return (
            0.4
            + text.height(title, TITLE_POINTS)
            + text.height(subtitle, SUBTITLE_POINTS)
            + text.height(caption, CAPTION_POINTS)
        )

    # In a small figure the panels come first; the page still has the caption.
    if size and around() > size[1] / 2:
        caption = ""
    if size and around() > size[1] / 2:
        subtitle = ""
    chrome = around()
    panels_tall = max(tall for row in natural for _, tall in row) * (len(drafts) * 0.8 if len(drafts) > 1 else 1)
    tall = size[1] if size else min(round(panels_tall + chrome, 1), limits.FIGURE_INCHES)
    rows = tuple(tuple(draft.finish(wide / len(row), (tall - chrome) / len(drafts)) for draft in row) for row in drafts)
    if size and min(min(panel.size) for row in rows for panel in row) <= _SMALLEST:
        raise SpecError(
            f"a `size` of {size[0]:g} by {size[1]:g} inches leaves no room inside this figure's labels. Enlarge it."
        )
    return Figure(title, subtitle, caption, rows, (wide, tall), theme)
