"""Cuts marks off at the edge of the view.

Neither plotnine nor ggplot2 has limits for each free facet, and limits that nobody asked for would defeat whatever a
user adds to the plot. So it is the layer's own copy of the table that is cropped.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..common.tables import Array, height, stack, table_of, take, texts
from ..common.words import plural
from ..errors import SpecError
from ..figure import Frame, Layer, Style, Transform, Variable, backward, forward
from ..spec.geoms import LINES
from ..spec.scales import Scale
from .bind import Mark, rows_in
from .facets import Cell, FacetGrid, rows_of
from .frames import unused_name
from .ranges import BLANK, is_interval_end, places, reach, rises_along
from .series import series_numbers

_RUN_TO_THE_EDGE = ("rect", "col", "area", "ribbon")
_TOO_LONG = ((1 / 3, 3), (2 / 3, 10))
"""Up to this share of the intervals are cut off, if they make the axis this many times as long as the rest need."""
_HEADROOM = 0.3
"""The share by which the axis then goes beyond what the rest need."""
_EDGE = "axis_end"
_SLACK = 1e-9
_BAR_LINEWIDTH = 4

Window = tuple[float, float]


@dataclass(frozen=True)
class Cropper:
    """For one axis of numbers or dates."""

    axis: str
    scale: Scale
    grid: FacetGrid
    notes: list[str]
    footnotes: list[str]

    @property
    def transform(self) -> Transform:
        return "identity" if self.scale.spacing == "reverse" else self.scale.spacing

    def cropped(self, marks: list[Mark]) -> list[Mark]:
        """Within what the axis can show, and its limits."""
        marks = [self._showable(mark) for mark in marks]
        if self.grid.frees(self.axis) and self.scale.limits:
            marks = [self._within_limits(mark) for mark in marks]
        if not self.scale.limits:
            marks = self._with_long_intervals_cut(marks)
        return marks

    def fitted(self, marks: list[Mark]) -> list[Mark]:
        """The layers that do not stretch the axis, cut off where it ends."""
        fitting = [mark for mark in marks if mark.spec.fit]
        if len(fitting) == len(marks):
            return marks
        windows = [(cell, self._in_view(reach(fitting, self.axis, cell))) for cell in self.grid.sharing(self.axis)]
        for mark in marks:
            if mark.spec.if_cut and any(self._outside(mark, *window, intervals_only=False) for window in windows):
                self.footnotes.append(mark.spec.if_cut)
        return [mark if mark.spec.fit else self._cut(mark, windows)[0] for mark in marks]

    def _showable(self, mark: Mark) -> Mark:
        """Blanks what a curved axis cannot show. Intervals and areas run to the edge instead."""
        if self.transform == "identity":
            return mark
        if rises_along(mark) == self.axis and not self.scale.can_show(0):
            mark = self._from_the_edge(mark)
        for aesthetic, values in places(mark, self.axis).items():
            outside = ~np.isfinite(forward(self.transform, values)) & np.isfinite(values)
            if not outside.any():
                continue
            if mark.layer.geom in ("rect", "ribbon") or is_interval_end(mark, aesthetic):
                mark = _with_values(mark, aesthetic, np.where(outside, np.where(values <= 0, -np.inf, np.inf), values))
            else:
                mark = _with_values(mark, aesthetic, np.where(outside, np.nan, values))
                if mark.layer.geom != "blank":
                    self.notes.append(
                        f"{plural(int(outside.sum()), 'point')} cannot be shown on a {self.transform} axis."
                    )
        return mark

    def _from_the_edge(self, mark: Mark) -> Mark:
        """Where the axis has no zero, ggplot2 would hang bars from 1. They become thick lines, and an area a ribbon."""
        layer, axis = mark.layer, self.axis
        if layer.position in ("stack", "fill"):
            raise SpecError(f"a stack rises from zero, which a {self.transform} axis cannot show. Remove one of them.")
        tops = places(mark, axis)[axis]
        renamed = {axis: f"{axis}max"} | ({"fill": "color", "color": "fill"} if layer.geom == "col" else {})
        mapping = {renamed.get(aesthetic, aesthetic): name for aesthetic, name in layer.mapping.items()}
        constants = {renamed.get(aesthetic, aesthetic): value for aesthetic, value in layer.constants.items()}
        mark = mark.changed(geom="ribbon", mapping=mapping, constants=constants)
        if layer.geom == "col":
            mark = mark.changed(
                geom="linerange",
                mapping={aesthetic: name for aesthetic, name in mapping.items() if aesthetic != "fill"},
                literals={"color": layer.literals["fill"]} if "fill" in layer.literals else {},
                style=Style(color=layer.style.fill, alpha=layer.style.alpha, linewidth=_BAR_LINEWIDTH),
                dodge_width=(layer.style.width or 0.9) if layer.position == "dodge" else None,
            )
        return _with_values(mark, f"{axis}min", np.full(len(tops), -np.inf))

    def _within_limits(self, mark: Mark) -> Mark:
        low, high = self.scale.ends
        window = -np.inf if low is None else low, np.inf if high is None else high
        if mark.layer.position in ("stack", "fill") and rises_along(mark) == self.axis:
            raise SpecError(
                f"stacks cannot be cut off on a free axis. Remove the `limits` of {self.axis}, or fix the scale."
            )
        mark, dropped = self._cut(mark, [({}, window)])
        if dropped and mark.layer.geom != "blank":
            self.notes.append(f"Outside the `limits` of the {self.axis} axis: {plural(dropped, 'mark')}.")
        return mark

    def _in_view(self, values: Array) -> Window:
        values = np.append(values, self.scale.numbers(self.scale.include))
        if not len(values) or not np.ptp(values):
            return -np.inf, np.inf
        # Where a limit is given, it does the cutting.
        low, high = self.scale.ends
        return values.min() if low is None else -np.inf, values.max() if high is None else np.inf

    def _with_long_intervals_cut(self, marks: list[Mark]) -> list[Mark]:
        """A few very long intervals may not flatten everything else."""
        fitting = [mark for mark in marks if mark.spec.fit]
        cells = self.grid.sharing(self.axis)
        windows = [(cell, window) for cell in cells if (window := self._without_long_intervals(fitting, cell))]
        if not windows:
            return marks
        self.notes.append("Some intervals are so long that they run off the panel. The table has their ends.")
        self.footnotes.append("Intervals that reach the edge run beyond it.")
        marks = [self._cut(mark, windows, intervals_only=True)[0] if mark.spec.fit else mark for mark in marks]
        return [*marks, self._room_to_run(marks, windows)]

    def _without_long_intervals(self, marks: list[Mark], cell: Cell) -> Window | None:
        points = forward(self.transform, reach(marks, self.axis, cell, intervals=False))
        points = points[np.isfinite(points)]
        lows, highs = (np.sort(self._interval_ends(marks, cell, end)) for end in ("min", "max"))
        if not len(points) or not len(lows) + len(highs):
            return None
        everything = np.concatenate([points, lows, highs])
        window, length = None, np.ptp(everything)
        for share, stretch in _TOO_LONG:
            usual = np.concatenate([points, lows[int(share * len(lows)) :], highs[::-1][int(share * len(highs)) :]])
            needed = np.ptp(usual)
            if length > stretch * needed > 0:
                low = max(usual.min() - _HEADROOM * needed, everything.min())
                high = min(usual.max() + _HEADROOM * needed, everything.max())
                start, stop = backward(self.transform, [low, high]).tolist()
                window, length = (start, stop), high - low
        return window

    def _interval_ends(self, marks: list[Mark], cell: Cell, end: str) -> Array:
        """The finite ones on one side, as distances along the axis."""
        name = self.axis + end
        own = [mark for mark in marks if is_interval_end(mark, name) and name in places(mark, self.axis)]
        ends = forward(
            self.transform, np.concatenate([[], *(places(m, self.axis)[name][rows_of(m, cell)] for m in own)])
        )
        return ends[np.isfinite(ends)]

    def _room_to_run(self, marks: list[Mark], windows: list[tuple[Cell, Window]]) -> Mark:
        """A blank layer that takes the axis as far as the cut, lest an interval leave the panel right at its point."""
        strips = self.grid.facets.strips if self.grid.facets else ()
        table = stack([table_of(cell | {_EDGE: np.array(window)}) for cell, window in windows])
        variables = {s.column: Variable("", "discrete", "text", s.levels) for s in strips if s.column in table}
        ends = (own for mark in marks for name in places(mark, self.axis) if (own := mark.variable(name)))
        frame = Frame("edges", table, variables | {_EDGE: replace(next(ends, Variable("")), title="")})
        return Mark(Layer("blank", frame, {self.axis: _EDGE}, in_legend=False), BLANK)

    def _cut(self, mark: Mark, windows: list[tuple[Cell, Window]], intervals_only: bool = False) -> tuple[Mark, int]:
        """The mark within each set of facets' window, and how many of its rows are no longer drawn."""
        if not any(self._outside(mark, cell, window, intervals_only) for cell, window in windows):
            return mark, 0
        mark = in_each_facet(mark, self.grid, self.grid.sharing(self.axis))
        low, high = np.full(rows_in(mark), -np.inf), np.full(rows_in(mark), np.inf)
        for cell, window in windows:
            rows = rows_of(mark, cell)
            low[rows], high[rows] = _widened(window)
        if mark.layer.geom in LINES or (mark.layer.geom in ("area", "ribbon") and self.axis == "x"):
            return _cut_lines(mark, self.axis, low, high, self.transform), 0
        lost = np.zeros(rows_in(mark), dtype=bool)
        for aesthetic, values in places(mark, self.axis).items():
            if intervals_only and not is_interval_end(mark, aesthetic):
                continue
            if _has_extent(mark, aesthetic, self.axis):
                values = np.where(values < low, -np.inf, np.where(values > high, np.inf, values))
                mark = _with_values(mark, aesthetic, values)
            else:
                lost |= (values < low) | (values > high)
        assert mark.layer.frame
        return mark.changed(frame=replace(mark.layer.frame, table=take(mark.layer.frame.table, ~lost))), int(lost.sum())

    def _outside(self, mark: Mark, cell: Cell, window: Window, intervals_only: bool) -> bool:
        rows, (low, high) = rows_of(mark, cell), _widened(window)
        own = [v[rows] for a, v in places(mark, self.axis).items() if not intervals_only or is_interval_end(mark, a)]
        return any(((values < low) | (values > high)).any() for values in own)


def _widened(window: Window) -> Window:
    """So that what set an end is not cut off by rounding."""
    return window[0] - abs(window[0]) * _SLACK, window[1] + abs(window[1]) * _SLACK


def _has_extent(mark: Mark, aesthetic: str, axis: str) -> bool:
    """Whether this is the end of something that can run on to the panel's edge."""
    if mark.layer.geom in ("col", "area"):
        return rises_along(mark) == axis
    return mark.layer.geom in _RUN_TO_THE_EDGE or is_interval_end(mark, aesthetic)


def _with_frame(mark: Mark) -> Mark:
    """An annotation as a frame of one row."""
    if mark.layer.frame:
        return mark
    for axis in "xy":
        for aesthetic, values in places(mark, axis).items():
            mark = _with_values(mark, aesthetic, values)
    return mark


def _with_values(mark: Mark, aesthetic: str, values: Array) -> Mark:
    """The mark with other values for one aesthetic. Its column keeps its name, unless others draw it too."""
    layer = mark.layer
    frame = layer.frame or Frame("note", {}, {})
    name = layer.mapping.get(aesthetic)
    variable = frame.variables[name] if name else Variable("")
    if name is None or list(layer.mapping.values()).count(name) > 1:
        name = unused_name(aesthetic, frame)
    return mark.changed(
        frame=Frame(frame.name, frame.table | {name: values}, frame.variables | {name: variable}),
        mapping=layer.mapping | {aesthetic: name},
        constants={other: value for other, value in layer.constants.items() if other != aesthetic},
    )


def in_each_facet(mark: Mark, grid: FacetGrid, cells: list[Cell]) -> Mark:
    """The mark with a frame, and with rows of its own for each of these facets, if it appears in several."""
    mark = _with_frame(mark)
    frame = mark.layer.frame
    assert frame
    lacking = [name for name in cells[0] if name not in frame.table]
    if not lacking or grid.facets is None:
        return mark
    parts = [take(frame.table, rows_of(mark, cell)) for cell in cells]
    parts = [p | {name: texts([c[name]] * height(p)) for name in lacking} for p, c in zip(parts, cells, strict=True)]
    strips = {s.column: Variable("", "discrete", "text", s.levels) for s in grid.facets.strips if s.column in lacking}
    wider = mark.changed(frame=Frame(frame.name, stack(parts), frame.variables | strips))
    return replace(wider, strips=mark.strips | {name: name for name in lacking})


def _cut_lines(mark: Mark, axis: str, low: Array, high: Array, transform: Transform) -> Mark:
    """Each line ends where it crosses the edge, and is broken while it is outside."""
    if axis not in mark.layer.mapping:
        mark = _with_values(mark, axis, places(mark, axis)[axis])
    layer, frame = mark.layer, mark.layer.frame
    assert frame
    series, across = series_numbers(mark), places(mark, "x")
    in_order_of_x = layer.geom != "path" and "x" in across
    order = np.lexsort((across["x"], series)) if in_order_of_x else np.argsort(series, kind="stable")
    table, series, low, high = take(frame.table, order), series[order], low[order], high[order]
    name = layer.mapping[axis]
    side = (table[name] > high).astype(int) - (table[name] < low)
    others = [layer.mapping[a] for a in places(mark, "y" if axis == "x" else "x") if a in layer.mapping]

    # Each crossing becomes a row between its neighbours, which its fractional number puts in order.
    rows, numbers = [table | {name: np.where(side == 0, table[name], np.nan)}], [np.arange(len(order), dtype=float)]
    for edge, beyond in ((low, -1), (high, 1)):
        crosses = (side[:-1] == beyond) != (side[1:] == beyond)
        at = np.flatnonzero(crosses & (np.diff(series) == 0) & ~np.isnan(np.diff(table[name])))
        start, stop, target = (forward(transform, v) for v in (table[name][at], table[name][at + 1], edge[at]))
        share = np.clip((target - start) / (stop - start), 1e-9, 1 - 1e-9)
        crossing = take(table, at) | {name: edge[at]}
        for other in set(others) - {name}:
            crossing[other] = table[other][at] + _progress(mark, axis, share) * np.diff(table[other])[at]
        rows.append(crossing)
        numbers.append(at + share)
    table = take(stack(rows), np.argsort(np.concatenate(numbers), kind="stable"))
    gone = np.isnan(table[name])
    # One undefined row is enough to break a line, and one that runs along x is not broken by being cut short.
    kept = ~gone if axis == "x" and in_order_of_x else ~(gone & np.append(True, gone[:-1]))
    return mark.changed(frame=replace(frame, table=take(table, kept)))


def _progress(mark: Mark, axis: str, share: Array) -> Array | float:
    """How far the other position has moved where a line has gone this share of the way along one axis."""
    if mark.layer.geom != "step":
        return share
    moves_first = "y" if mark.layer.style.direction == "vh" else "x"
    return 0.0 if axis == moves_first else 1.0
