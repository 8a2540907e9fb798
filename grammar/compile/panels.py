"""One panel: its layers, facets, axes and legends, and then their fit to a size."""

import math
from dataclasses import dataclass

from ..common import lettering
from ..errors import SpecError
from ..figure import BASE_POINTS, TICK_POINTS, Axis, Frame, Kind, Legend, Panel
from ..spec.scales import Scale
from . import scales
from .bind import Mark, bind, rows_in, stat_rows
from .crop import Cropper
from .facets import FacetGrid, facet_grid, strip_inches
from .frames import FrameMaker
from .intervals import with_lone_intervals, with_missing_intervals
from .legends import height_under, legends_of, size_beside
from .mappings import MappedPanel
from .ranges import reach, with_bent_lines, with_lines_in_view
from .repel import repelled
from .series import arranged, series_columns
from .sharing import with_shared_frames

SMALLEST = 0.4
"""Inches of a facet's plotting area."""
_NARROW = 5
"""In fewer inches, legends go under the panel."""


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

    def crowd(self, axis: str) -> int:
        """The most levels that one facet has along an axis."""
        if self.axes[axis].kind != "discrete":
            return 0
        if not self.grid.frees(axis):
            return len(self.axes[axis].levels)
        return max(len(scales.levels_of(self.marks, axis, cell)) for cell in self.grid.sharing(axis))

    def natural_size(self) -> tuple[float, float]:
        return self._natural_width(), max(self._natural_height(), size_beside(self.legends)[1] + 0.3)

    def _natural_width(self) -> float:
        ncol, across = self.grid.ncol, self.crowd("x")
        usual = {1: 8.0, 2: 10.0}.get(ncol, min(3.2 * ncol + 1.4, 14))
        if across and self.crowd("y"):
            # Each tile has room for a number, and is not much wider than it is high.
            return max(min(usual, 3.4 + 1.5 * across * ncol), 2.6 + 0.5 * across * ncol)
        return max(usual, min(2 + 0.17 * across * ncol, 16))

    def _natural_height(self) -> float:
        nrow, down = self.grid.nrow, self.crowd("y")
        if not down:
            return 2.7 * nrow + 0.6 if nrow > 1 else 4.2 if self.grid.ncol == 1 else 3.7
        if self.crowd("x"):
            return (0.9 + max(2.2, 0.42 * down)) * nrow
        is_long = any(lettering.width(level, TICK_POINTS) > scales.WIDEST_LABEL for level in self.axes["y"].levels)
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

    def finish(self, wide: float, tall: float, notes: list[str]) -> Panel:
        """What is left for plotting is estimated from the text around it, in inches."""
        grid, is_narrow = self.grid, wide < _NARROW
        if is_narrow:
            tall -= height_under(self.legends, wide)
        else:
            wide -= size_beside(self.legends)[0]
        is_grid = grid.facets is not None and not grid.facets.wrap
        y = self._fitted("y", max(tall - 0.7, 0.5) / grid.nrow - (0.3 if grid.facets else 0), tall - 0.5, notes)
        labels = (self._label_inches(y, "y") + 0.1) * (grid.ncol if grid.frees("y") and not is_grid else 1)
        room = wide - 0.25 - lettering.height(y.title, BASE_POINTS) - labels
        room -= strip_inches(grid.facets.rows) if grid.facets else 0
        across = max(room / grid.ncol - (0.08 if grid.ncol > 1 else 0), SMALLEST)
        x = self._fitted("x", across, max(room, 1.5), notes)
        labels = self._x_label_height(x) * (grid.nrow if grid.frees("x") and not is_grid else 1)
        down = (tall - 0.15 - lettering.height(x.title, BASE_POINTS) - labels) / grid.nrow
        facets = grid.labelled(across, max(down, 1))
        if facets:
            down -= strip_inches(facets.wrap) + strip_inches(facets.cols) / grid.nrow
        size = across, max(down, SMALLEST)
        layers = repelled(self.marks, (x, y), grid, size, notes)
        return Panel(
            self.frame,
            self.mapping,
            tuple(layers),
            x,
            y,
            self.legends,
            facets,
            "bottom" if is_narrow else "right",
            size,
        )

    def _ends(self, axis: str) -> tuple[float, ...]:
        values = reach(self.marks, axis, {})
        return (values.min(), values.max()) if len(values) else ()

    def _fitted(self, axis: str, inches: float, room: float, notes: list[str]) -> Axis:
        return scales.fitted(self.axes[axis], self._ends(axis), self.crowd(axis), inches, room, axis == "x", notes)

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
    marks = [mark for layer in panel.layers if layer.spec.geom != "table" and (mark := bind(layer, panel, frames))]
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
    if set(kinds.values()) == {"continuous"}:
        marks = with_bent_lines(with_lines_in_view(marks, spec.scales), options["x"].transform, options["y"].transform)
    elif spec.scales.equal:
        raise SpecError("`equal` needs numbers along both axes.")
    for axis in (axis for axis, kind in kinds.items() if kind != "discrete"):
        marks = Cropper(axis, options[axis], grid, notes, footnotes).cropped(marks)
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
    return Draft(frame, mapping, marks, axes, legends_of(marks, spec.scales.color, title, frames), grid, footnotes)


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
