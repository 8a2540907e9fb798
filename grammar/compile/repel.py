"""Sets labels beside their points, clear of each other and of what is drawn. plotnine and Vega-Lite cannot."""

from dataclasses import dataclass, replace

import numpy as np

from ..common import lettering
from ..common.breaks import PADDING
from ..common.tables import Array, height, take, texts
from ..common.words import plural
from ..figure import POINTS_PER_MM, TEXT_SIZE, Axis, Frame, Layer, Style, Variable, backward, forward
from .bind import Mark, rows_in
from .crop import in_each_facet
from .facets import Cell, FacetGrid, rows_of
from .frames import unused_name
from .ranges import places, reach
from .series import series_numbers

_RINGS = (0.07, 0.2, 0.36, 0.55, 0.8, 1.1, 1.5)
_ANGLES = np.radians([0, 180, -35, 145, 35, 215, 90, 270, -65, 115, 65, 245])
_RADII = np.repeat(_RINGS, len(_ANGLES))
_DIRECTIONS = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_RINGS), 1))
_HJUST = np.where(_DIRECTIONS[:, 0] > 0.1, 0, np.where(_DIRECTIONS[:, 0] < -0.1, 1, 0.5))
_MARGINS = np.array([-0.03, 0.03, -0.02, 0.02])
_LEADER = Style(color="#666666", linewidth=0.2)
_MOST_OBSTACLES = 10_000
_MOST_LABELS = 200
_DOT_COST, _LINE_COST, _FAINT_COST = 20.0, 0.6, 0.3


@dataclass(frozen=True)
class _Viewport:
    """One facet as it is expected to be drawn, measured in inches from its bottom left corner."""

    axes: tuple[Axis, Axis]
    spans: tuple[tuple[float, float], ...]
    """Each axis's ends, as distances along it."""
    size: tuple[float, float]

    def inches(self, x: Array, y: Array) -> Array:
        columns = [
            (forward(axis.transform, values) - start) / (stop - start) * length
            for axis, (start, stop), length, values in zip(self.axes, self.spans, self.size, (x, y), strict=True)
        ]
        return np.column_stack(columns)

    def values(self, points: Array) -> Array:
        """The inverse of `inches`."""
        columns = [
            backward(axis.transform, start + inches / length * (stop - start))
            for axis, (start, stop), length, inches in zip(self.axes, self.spans, self.size, points.T, strict=True)
        ]
        return np.column_stack(columns)

    @property
    def bounds(self) -> Array:
        """Where a label's anchor may lie without stretching the axes: left and bottom, then right and top."""
        margin = PADDING / (1 + 2 * PADDING)
        return np.outer([margin, 1 - margin], self.size)


def _viewport(
    marks: list[Mark], axes: tuple[Axis, Axis], grid: FacetGrid, cell: Cell, size: tuple[float, float]
) -> _Viewport:
    spans = []
    for name, axis in zip("xy", axes, strict=True):
        shared = next(own for own in grid.sharing(name) if own.items() <= cell.items())
        values = np.append(reach(marks, name, shared), axis.include)
        ends = [
            own if given is None else given
            for own, given in zip((values.min(), values.max()), axis.limits, strict=True)
        ]
        start, stop = np.sort(forward(axis.transform, ends))
        padding = (stop - start) * PADDING or abs(start) * PADDING or PADDING
        spans.append((start - padding, stop + padding))
    return _Viewport(axes, tuple(spans), size)


def _obstacles(mark: Mark, cell: Cell, view: _Viewport) -> tuple[Array, float]:
    """Points along one layer, and what it costs to cover each."""
    rows, geom, faint = rows_of(mark, cell), mark.layer.geom, _FAINT_COST * (mark.layer.style.alpha or 1)
    own = {name: values[rows] for axis in "xy" for name, values in places(mark, axis).items()}
    steps = np.linspace(0, 1, 60)
    across, up = view.values(np.outer(steps, view.size)).T
    if geom in ("point", "pointrange"):
        found = view.inches(own["x"], own["y"])[:: len(own["x"]) // _MOST_OBSTACLES + 1]
        return found, _DOT_COST if len(found) < _MOST_LABELS else faint
    if geom in ("line", "path", "step"):
        series, points = series_numbers(mark)[rows], view.inches(own["x"], own["y"])
        lines = [_evenly(points[series == number]) for number in np.unique(series)]
        return np.concatenate([np.empty((0, 2)), *lines]), _LINE_COST
    if geom == "segment" or (geom in ("linerange", "errorbar") and not mark.layer.horizontal):
        start = view.inches(own["x"], own.get("ymin", own.get("y", up[:0])))
        stop = view.inches(own.get("xend", own["x"]), own.get("ymax", own.get("yend", up[:0])))
        return np.concatenate([start + share * (stop - start) for share in steps[::2]])[:_MOST_OBSTACLES], faint
    if geom == "abline" and not mark.layer.mapping:
        intercept, slope = (float(mark.layer.constants[name]) for name in ("intercept", "slope"))
        return _evenly(view.inches(across, intercept + slope * across)), faint
    if geom == "vline":
        return view.inches(np.repeat(own["xintercept"], len(up)), np.tile(up, len(own["xintercept"]))), faint
    return np.empty((0, 2)), 0


def _evenly(points: Array) -> Array:
    """Points a fiftieth of an inch apart along a line."""
    points = points[np.isfinite(points).all(axis=1)]
    if not len(points):
        return points
    along = np.append(0, np.cumsum(np.hypot(*np.diff(points, axis=0).T)))
    even = np.linspace(0, along[-1], int(min(along[-1] / 0.02, _MOST_OBSTACLES)) + 2)
    return np.column_stack([np.interp(even, along, column) for column in points.T])


def _inside(boxes: Array, points: Array) -> Array:
    """For each box (left, right, bottom, top) and each point, whether the point lies in it."""
    left, right, bottom, top = boxes.T[:, :, None]
    x, y = points.T
    return np.asarray((left < x) & (x < right) & (bottom < y) & (y < top))


@dataclass
class _Crowd:
    """What a facet's next label must keep clear of."""

    size: tuple[float, float]
    bounds: Array
    obstacles: Array
    costs: Array
    boxes: Array

    def place(self, anchor: Array, wide: float, tall: float) -> tuple[int, float] | None:
        """The cheapest of the spots around a point, and the height of the label's middle there."""
        tip = anchor + _DIRECTIONS * _RADII[:, None]
        left, middle = tip[:, 0] - _HJUST * wide, tip[:, 1] + _DIRECTIONS[:, 1] * tall / 2
        box = np.column_stack([left, left + wide, middle - tall / 2, middle + tall / 2]) + _MARGINS
        leaders = anchor + (tip - anchor)[:, None] * np.linspace(0.2, 0.9, 8)[:, None]
        crossing = _inside(self.boxes, leaders.reshape(-1, 2)).any(axis=0).reshape(len(tip), -1).any(axis=1)
        # Right beside its point, a label must not be as near to another one.
        rivals = (np.linalg.norm(tip[:, None] - self.obstacles[self.costs > 1], axis=2) < 0.1).sum(axis=1) > 1
        covered, dots = _inside(box, self.obstacles), self.costs > 1
        cost = (
            covered[:, dots] @ self.costs[dots]
            + np.minimum(covered[:, ~dots] @ self.costs[~dots], 12)
            + _RADII * 6
            + np.arange(len(tip)) * 0.01
        )
        cost += 2 * (rivals & (_RINGS[0] == _RADII)) + 15 * crossing
        # Nor may its far end touch one.
        others = self.obstacles[dots & (np.linalg.norm(self.obstacles - anchor, axis=1) > 1e-6)]
        cost += 3 * _inside(box + 2 * _MARGINS, others).any(axis=1)
        mine, theirs = box.T[:, :, None], self.boxes.T
        clash = ((mine[0] < theirs[1]) & (mine[1] > theirs[0]) & (mine[2] < theirs[3]) & (mine[3] > theirs[2])).any(
            axis=1
        )
        cost[clash | (box[:, ::2] < 0).any(axis=1) | (box[:, 1::2] > self.size).any(axis=1)] = np.inf
        # An anchor past the data would stretch the axes, and so move every point a little.
        anchors = np.column_stack([tip[:, 0], middle])
        cost += 10 * ((anchors < self.bounds[0]) | (anchors > self.bounds[1])).any(axis=1)
        best = int(np.argmin(cost))
        if np.isinf(cost[best]):
            return None
        self.boxes = np.vstack([self.boxes, box[best]])
        self.obstacles, self.costs = np.vstack([self.obstacles, leaders[best]]), np.append(self.costs, np.ones(8))
        return best, middle[best]


def _crowd(marks: list[Mark], cell: Cell, view: _Viewport) -> _Crowd:
    found = [_obstacles(mark, cell, view) for mark in marks]
    costs = np.concatenate([np.full(len(points), cost) for points, cost in found])
    return _Crowd(view.size, view.bounds, np.concatenate([points for points, _ in found]), costs, np.empty((0, 4)))


def repelled(
    marks: list[Mark], axes: tuple[Axis, Axis], grid: FacetGrid, size: tuple[float, float], notes: list[str]
) -> list[Layer]:
    """The marks' layers, with each text that asks for it moved, after a layer of its leaders."""
    layers = []
    for mark in marks:
        if not mark.spec.repel:
            layers.append(mark.layer)
        elif "discrete" in (axes[0].kind, axes[1].kind):
            layers.append(_above_its_point(mark.layer))
        else:
            layers += _repel(in_each_facet(mark, grid, list(grid.cells)), marks, axes, grid, size, notes)
    return layers


def _above_its_point(layer: Layer) -> Layer:
    """On an axis of levels there is nothing between two places for a label to move to."""
    return replace(layer, style=replace(layer.style, vjust=0))


def _repel(
    mark: Mark, marks: list[Mark], axes: tuple[Axis, Axis], grid: FacetGrid, size: tuple[float, float], notes: list[str]
) -> list[Layer]:
    frame, count = mark.layer.frame, rows_in(mark)
    assert frame
    x, y, points = places(mark, "x")["x"], places(mark, "y")["y"], (mark.layer.style.size or TEXT_SIZE) * POINTS_PER_MM
    given = mark.column("label") if "label" in mark.layer.mapping else [str(mark.layer.constants["label"])] * count
    labels = texts(lettering.wrap(label, min(2.4, max(size[0] / 2, 1.2)), points) for label in given)
    anchors, tips, spots = np.full((count, 2), np.nan), np.full((count, 2), np.nan), np.zeros(count, dtype=int)
    wanted = np.isfinite(x) & np.isfinite(y)
    for cell in grid.cells:
        rows = np.flatnonzero(rows_of(mark, cell) & wanted)[:_MOST_LABELS]
        if not len(rows):
            continue
        view = _viewport(marks, axes, grid, cell, size)
        crowd = _crowd(marks, cell, view)
        for row, point in zip(rows, view.inches(x[rows], y[rows]), strict=True):
            if found := crowd.place(point, lettering.width(labels[row], points), lettering.height(labels[row], points)):
                spots[row], middle = found
                tip = point + _DIRECTIONS[spots[row]] * _RADII[spots[row]]
                anchors[row], tips[row] = view.values(np.array([[tip[0], middle], tip]))
    placed = np.isfinite(anchors).all(axis=1)
    if lost := int(np.count_nonzero(wanted & ~placed)):
        notes.append(f"There is no room for {plural(lost, 'label')}. A larger `size` would make room.")
    columns = {"point_x": x, "point_y": y, "label_x": anchors[:, 0], "label_y": anchors[:, 1], "leader_y": tips[:, 1]}
    return _placed_layers(
        mark, frame, columns | {"label_text": labels, "hjust": _HJUST[spots]}, placed, _RADII[spots] > _RINGS[0]
    )


def _placed_layers(mark: Mark, frame: Frame, columns: dict[str, Array], placed: Array, is_far: Array) -> list[Layer]:
    used = {
        *mark.keys,
        *mark.strips.values(),
        *(name for a, name in mark.layer.mapping.items() if a not in ("x", "y", "label")),
    }
    table = {name: column for name, column in frame.table.items() if name in used}
    variables = {name: frame.variables[name] for name in table}
    names = {name: unused_name(name, Frame("", table, {})) for name in columns}
    for name, column in columns.items():
        table[names[name]] = column
        variables[names[name]] = Variable("", "discrete", "text") if name == "label_text" else Variable("")
    ends = {"x": "point_x", "y": "point_y", "xend": "label_x", "yend": "leader_y"}
    leaders = Frame("leaders", take(table, placed & is_far), variables)
    own = {"x": "label_x", "y": "label_y", "label": "label_text", "hjust": "hjust"}
    text = replace(
        mark.layer,
        frame=Frame("labels", take(table, placed), variables),
        mapping=mark.layer.mapping | {aesthetic: names[name] for aesthetic, name in own.items()},
        constants={},
        style=replace(mark.layer.style, hjust=None, vjust=None),
    )
    lines = Layer("segment", leaders, {a: names[name] for a, name in ends.items()}, style=_LEADER, in_legend=False)
    return [layer for layer in (lines, text) if layer.frame and height(layer.frame.table)]
