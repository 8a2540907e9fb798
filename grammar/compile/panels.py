"""One panel: its layers, facets, axes and legends, and then their fit to a size."""

import math
from dataclasses import dataclass, replace

from ..common import lettering
from ..errors import SpecError
from ..figure import (
    BASE_POINTS,
    POINTS_PER_MM,
    TEXT_SIZE,
    TICK_POINTS,
    Axis,
    Facets,
    Frame,
    Kind,
    Legend,
    LegendPosition,
    Panel,
)
from ..spec.scales import Scale
from . import scales
from .bind import Mark, bind, rows_in, stat_rows
from .crop import Cropper
from .facets import FacetGrid, facet_grid, strip_inches
from .frames import FrameMaker
from .intervals import with_lone_intervals, with_missing_intervals
from .legends import height_under, legends_of, note_unused_options, size_beside
from .mappings import MappedPanel
from .ranges import reach, with_bent_lines, with_lines_in_view, with_round_ends
from .repel import repelled
from .series import arranged, series_columns
from .sharing import with_shared_frames
from .spreading import with_chosen_transforms

SMALLEST = 0.4
"""Inches of a facet's plotting area."""
_NARROWEST_FACET = 1.6
_LEAST_CELL_TEXT = 0.7
"""The share of its size to which the text in a cell may shrink without a note."""
_BESIDE = ("left", "right")
_AMPLE = 100
"""Inches in which anything fits."""


@dataclass(frozen=True)
class _Layout:
    x: Axis
    y: Axis
    facets: Facets | None
    size: tuple[float, float]
    """Of each facet's plotting area."""


@dataclass(frozen=True)
class Draft:
    """A panel whose size is not yet known."""

    frame: Frame
    mapping: dict[str, str]
    marks: list[Mark]
    axes: dict[str, Axis]
    legends: tuple[Legend, ...]
    grid: FacetGrid
    footnotes: list[str]
    """What a reader must be told of how it is drawn."""
    aspect: float | None = None

    def crowd(self, axis: str) -> int:
        """The most levels that one facet has along an axis."""
        return max(map(len, self._levels_by_facet(axis)))

    def _levels_by_facet(self, axis: str) -> list[tuple[str, ...]]:
        if self.axes[axis].kind != "discrete" or not self.grid.frees(axis):
            return [self.axes[axis].levels]
        return [scales.levels_of(self.marks, axis, cell) for cell in self.grid.sharing(axis)]

    def rewrapped(self, wide: float) -> "Draft":
        """With no more facets in a row than this width has room for, where the height is free to grow."""
        each = max(_NARROWEST_FACET, 0.5 + (0.45 if self.crowd("y") else 0.16) * self.crowd("x"))
        return replace(self, grid=self.grid.wrapped_at(max(1, int((wide - 0.6) / each))))

    def natural_size(self, position: LegendPosition) -> tuple[float, float]:
        wide, tall = self._natural_width(), self._natural_height()
        if self.aspect and self.grid.facets is None:
            tall += 0.4
        return wide, self._with_legends(wide, tall, position)

    def height_for(self, wide: float, position: LegendPosition) -> float:
        """The height that suits a given width."""
        if self.aspect:
            return _AMPLE - self.spare(wide, _AMPLE, position)[1]
        if self.crowd("y"):
            # Labels take more lines where they have less room.
            return self._with_legends(wide, self._natural_height(min(scales.WIDEST_LABEL, wide * 0.4)), position)
        tall = self._natural_height() * min(max(wide / self._natural_width(), 0.75), 1.3)
        return self._with_legends(wide, tall, position)

    def _with_legends(self, wide: float, tall: float, position: LegendPosition) -> float:
        if position in _BESIDE:
            return max(tall, size_beside(self.legends)[1] + 0.3)
        return tall + height_under(self.legends, wide)

    def _natural_width(self) -> float:
        ncol, across = self.grid.ncol, self.crowd("x")
        usual = {1: 8.0, 2: 10.0}.get(ncol, min(3.2 * ncol + 1.4, 14))
        if across and self.crowd("y"):
            # Each tile has room for a number, and is not much wider than it is high.
            return max(min(usual, 3.4 + 1.5 * across * ncol), 2.6 + 0.5 * across * ncol)
        return max(usual, min(2 + 0.17 * across * ncol, 16))

    def _natural_height(self, widest_label: float = scales.WIDEST_LABEL) -> float:
        nrow, down = self.grid.nrow, self.crowd("y")
        if not down:
            return 2.7 * nrow + 0.6 if nrow > 1 else 4.2 if self.grid.ncol == 1 else 3.7
        if self.crowd("x"):
            return (0.9 + max(2.2, 0.42 * down)) * nrow
        is_long = any(lettering.width(level, TICK_POINTS) > widest_label for level in self.axes["y"].levels)
        each = 0.22 + (0.12 if is_long else 0) + (0.12 if down < 16 else 0)
        return (1.1 + max(1.6, down * max(each, 0.13 * self._most_dodged()))) * nrow

    def _most_dodged(self) -> int:
        dodged = [mark for mark in self.marks if mark.layer.position == "dodge"]
        return max(
            (
                math.prod(len(set(m.layer.frame.table[name])) for name in series_columns(m))
                for m in dodged
                if m.layer.frame
            ),
            default=1,
        )

    def spare(self, wide: float, tall: float, position: LegendPosition) -> tuple[float, float]:
        """The inches across and down that its `aspect` leaves unused."""
        if not self.aspect:
            return 0, 0
        across, down = self._layout(wide, tall, position, []).size
        used_across, used_down = self._in_its_aspect(across, down)
        return (across - used_across) * self.grid.ncol, (down - used_down) * self.grid.nrow

    def _in_its_aspect(self, across: float, down: float) -> tuple[float, float]:
        """The largest plotting area that fits into this one."""
        if not self.aspect:
            return across, down
        side = min(across, down / self.aspect)
        return side, side * self.aspect

    def finish(self, wide: float, tall: float, position: LegendPosition, notes: list[str]) -> Panel:
        spare_width, spare_height = self.spare(wide, tall, position)
        own = self._layout(wide - spare_width, tall - spare_height, position, notes)
        if spare_width:
            # The title has the room beside the panel too.
            own = replace(own, x=replace(own.x, title=self._layout(wide, tall, position, []).x.title))
        size = self._in_its_aspect(*own.size)
        if position in _BESIDE and size_beside(self.legends)[1] > tall + 0.4:
            notes.append("There is no room for all of the legend. A larger `size` would make room.")
        marks = [self._within_its_cells(mark, size, notes) for mark in self.marks]
        layers = tuple(repelled(marks, (own.x, own.y), self.grid, size, notes))
        return Panel(
            self.frame, self.mapping, layers, own.x, own.y, self.legends, own.facets, position, size, self.aspect
        )

    def _within_its_cells(self, mark: Mark, size: tuple[float, float], notes: list[str]) -> Mark:
        """Between two axes of levels, as in a heat map, text shrinks until it keeps clear of its neighbours."""
        if mark.layer.geom != "text" or "label" not in mark.layer.mapping or not (self.crowd("x") and self.crowd("y")):
            return mark
        given, labels = mark.layer.style.size or TEXT_SIZE, set(mark.column("label"))
        widest = max(lettering.width(label, given * POINTS_PER_MM) for label in labels)
        tallest = max(lettering.height(label, given * POINTS_PER_MM) for label in labels)
        share = min(size[0] / (self.crowd("x") + 0.2) / (widest * 1.15), size[1] / (self.crowd("y") + 0.2) / tallest)
        if share >= 1:
            return mark
        if share < _LEAST_CELL_TEXT:
            notes.append("The cells have room only for very small text. A larger `size` would make room.")
        return mark.changed(style=replace(mark.layer.style, size=round(given * share, 2)))

    def _layout(self, wide: float, tall: float, position: LegendPosition, notes: list[str]) -> _Layout:
        """What is left for plotting is estimated from the text around it, in inches."""
        grid = self.grid
        if position in _BESIDE:
            wide -= size_beside(self.legends)[0]
        else:
            tall -= height_under(self.legends, wide)
        is_grid = grid.facets is not None and not grid.facets.wrap
        each = max(tall - 0.7, 0.5) / grid.nrow - (0.3 if grid.facets else 0)
        y = self._fitted("y", scales.Room(each, tall - 0.5, wide * 0.4), notes)
        labels = (self._label_inches(y, "y") + 0.1) * (grid.ncol if grid.frees("y") and not is_grid else 1)
        room = wide - 0.25 - lettering.height(y.title, BASE_POINTS) - labels
        room -= strip_inches(grid.facets.rows) if grid.facets else 0
        across = max(room / grid.ncol - (0.08 if grid.ncol > 1 else 0), SMALLEST)
        x = self._fitted("x", scales.Room(across, max(room, 1.5), tall * 0.4), notes)
        labels = self._x_label_height(x) * (grid.nrow if grid.frees("x") and not is_grid else 1)
        down = (tall - 0.15 - lettering.height(x.title, BASE_POINTS) - labels) / grid.nrow
        facets = grid.labelled(across, max(down, 1), notes)
        if facets:
            down -= strip_inches(facets.wrap) + strip_inches(facets.cols) / grid.nrow
        return _Layout(x, y, facets, (across, max(down, SMALLEST)))

    def _ends(self, axis: str) -> tuple[float, ...]:
        values = reach(self.marks, axis, {})
        return (values.min(), values.max()) if len(values) else ()

    def _fitted(self, axis: str, room: scales.Room, notes: list[str]) -> Axis:
        return scales.fitted(self.axes[axis], self._ends(axis), self._levels_by_facet(axis), room, axis == "x", notes)

    def _label_inches(self, axis: Axis, name: str) -> float:
        return scales.label_inches(axis, self._ends(name))

    def _x_label_height(self, x: Axis) -> float:
        if x.angle:
            return 0.2 + self._label_inches(x, "x") * math.sin(math.radians(x.angle))
        return 0.05 + max((lettering.height(text, TICK_POINTS) for text in x.labels.values()), default=0.15)


def draft_of(panel: MappedPanel, frames: FrameMaker) -> Draft | None:
    """None where no stat has anything to draw."""
    spec, notes = panel.spec, frames.notes
    footnotes: list[str] = []
    bound = [bind(layer, panel, frames) for layer in panel.layers if layer.spec.geom != "table"]
    marks = [mark for mark in bound if mark]
    if not any(mark.call for mark in marks):
        return None
    options: dict[str, Scale] = {"x": spec.scales.x, "y": spec.scales.y}
    kinds: dict[str, Kind] = {axis: scales.kind_of(marks, axis, scale) for axis, scale in options.items()}
    for axis, kind in kinds.items():
        marks = scales.with_constants_placed(marks, axis, kind, notes)
        if kind == "discrete":
            marks = scales.with_chosen_levels(marks, axis, options[axis], notes)
    frame, mapping = _plots_own(marks, panel, frames)
    marks = arranged(marks, kinds, notes)
    grid = facet_grid(panel, marks, kinds)
    options = with_chosen_transforms(options, marks, frames, footnotes)
    if set(kinds.values()) == {"continuous"}:
        are_given = "auto" not in (spec.scales.x.transform, spec.scales.y.transform)
        marks = with_lines_in_view(marks, spec.scales)
        marks = with_bent_lines(marks, options["x"].spacing, options["y"].spacing, are_given)
    elif spec.scales.equal:
        raise SpecError("`equal` needs numbers along both axes.")
    for axis in (axis for axis, kind in kinds.items() if kind != "discrete"):
        marks = Cropper(axis, options[axis], grid, notes, footnotes).cropped(marks)
        if kinds[axis] == "continuous" and not grid.frees(axis):
            options[axis] = with_round_ends(options[axis], marks, axis)
        marks = Cropper(axis, options[axis], grid, notes, footnotes).fitted(marks)
    marks = [mark for mark in marks if rows_in(mark)]
    marks = with_missing_intervals(marks, footnotes)
    marks = with_lone_intervals(marks, scales.ordered_levels(marks, "x", options["x"]))
    axes = {
        axis: scales.axis_of(
            marks, axis, kind, options[axis], getattr(spec.labels, axis), grid.frees(axis), frames.wording
        )
        for axis, kind in kinds.items()
    }
    frame, marks = with_shared_frames(frame, marks, axes)
    title = None if spec.labels.color is None else frames.wording.short(spec.labels.color)
    legends = legends_of(marks, spec.scales.color, title, frames)
    # A layer with nothing to draw has a note of its own, and may be the one that the colours were for.
    if all(bound):
        note_unused_options(legends, spec.scales.color, notes)
    return Draft(frame, mapping, marks, axes, legends, grid, footnotes)


def _plots_own(marks: list[Mark], panel: MappedPanel, frames: FrameMaker) -> tuple[Frame, dict[str, str]]:
    """The data and mapping that a layer added to the plot would inherit: the figure's table, if that is drawn."""
    table_call = next(iter(frames.stacks))

    def prominence(mark: Mark) -> tuple[bool, ...]:
        has_place = mark.layer.geom == "boxplot" or {"x", "y"} <= mark.layer.mapping.keys()
        is_series = bool({"color", "fill"} & mark.spec.aes.keys())
        return (
            has_place,
            mark.layer.geom != "text",
            mark.call == table_call,
            mark.by_row,
            mark.layer.geom != "blank",
            is_series,
        )

    main = max((mark for mark in marks if mark.call), key=prominence)
    assert main.call
    assert main.layer.frame
    frame = stat_rows(main.call, panel, frames).frame if main.by_row else main.layer.frame
    places = {a: name for a, name in main.layer.mapping.items() if a in ("x", "y")}
    if frames.stacks[table_call].defined and any(layer.call == table_call for layer in panel.layers):
        table = stat_rows(table_call, panel, frames).frame
        frame = table if set(places.values()) <= table.table.keys() else frame
    if not set(places.values()) <= frame.table.keys():
        frame = main.layer.frame
    places |= {
        axis: main.layer.mapping[a] for axis, a in (("x", "xmiddle"), ("y", "middle")) if a in main.layer.mapping
    }
    looks = {a: name for a, name in main.layer.mapping.items() if a in ("color", "fill") and name in frame.table}
    return frame, places | looks
