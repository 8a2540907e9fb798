"""Marks whose place depends on the finished axes: labels set beside their points, rugs and sloping lines."""

from dataclasses import dataclass, replace

import numpy as np

from ..common import lettering
from ..common.tables import Array, height, stack, take, texts
from ..figure import POINTS_PER_MM, Axis, Style, backward, forward
from .marks import Mark

_RINGS = (0.07, 0.2, 0.36, 0.55, 0.8, 1.1, 1.5)
_ANGLES = np.radians([0, 180, -35, 145, 35, 215, 90, 270, -65, 115, 65, 245])
_RADII = np.repeat(_RINGS, len(_ANGLES))
_DIRECTIONS = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_RINGS), 1))
_HJUST = np.where(_DIRECTIONS[:, 0] > 0.1, 0, np.where(_DIRECTIONS[:, 0] < -0.1, 1, 0.5))
_MARGINS = np.array([-0.03, 0.03, -0.02, 0.02])
_LEADER = Style(color="#666666", linewidth=0.2)
_MOST_OBSTACLES = 10_000
_MOST_LABELS = 200


@dataclass(frozen=True)
class Frame:
    """One facet, measured in inches from its bottom left corner."""

    x: Axis
    y: Axis
    facet: int
    size: tuple[float, float]

    def inches(self, x: Array, y: Array) -> Array:
        return np.column_stack(
            [
                self._scaled(axis, v) * length
                for axis, v, length in zip((self.x, self.y), (x, y), self.size, strict=True)
            ]
        )

    def _scaled(self, axis: Axis, values: Array) -> Array:
        start, stop = axis.span(self.facet)
        return (forward(axis.transform, values) - start) / (stop - start)

    def values(self, axis: Axis, shares: Array) -> Array:
        """The values at these shares of the way along an axis."""
        start, stop = axis.span(self.facet)
        return backward(
            axis.transform, np.maximum(start + shares * (stop - start), 0 if axis.transform == "sqrt" else -np.inf)
        )

    def own(self, mark: Mark) -> dict[str, Array]:
        return take(mark.table, mark.table["facet"] == self.facet) if "facet" in mark.table else mark.table

    def tagged(self, table: dict[str, Array], faceted: bool) -> dict[str, Array]:
        return table | {"facet": np.full(height(table), self.facet)} if faceted else table


def finish(mark: Mark, marks: list[Mark], frames: list[Frame], faceted: bool) -> list[Mark]:
    curved = {frames[0].x.transform, frames[0].y.transform} != {"identity"}
    if mark.geom == "blank":
        return []
    if mark.geom == "text":
        mark.table["hjust"] = np.full(height(mark.table), mark.style.hjust)
        return _repel(mark, marks, frames, faceted) if mark.options.repel else [mark]
    if mark.geom == "rug":
        return [
            replace(
                mark,
                geom="segment",
                sources={},
                table=stack([f.tagged(t, faceted) for f in frames for t in _rug(f, f.own(mark))]),
            )
        ]
    if mark.geom == "abline" and curved:
        lines = [frame.tagged(line, faceted) for frame in frames for line in _sloping(frame, frame.own(mark))]
        return [replace(mark, geom="path", sources={}, table=stack(lines))] if lines else []
    return [mark]


def _rug(frame: Frame, table: dict[str, Array]) -> list[dict[str, Array]]:
    ticks = []
    for name, other, axis in (("x", "y", frame.y), ("y", "x", frame.x)):
        if name in table:
            edge, tip = (np.full(height(table), end) for end in frame.values(axis, np.array([0, 0.03])))
            ticks.append(table | {f"{name}end": table[name], other: edge, f"{other}end": tip})
    return ticks


def _sloping(frame: Frame, table: dict[str, Array]) -> list[dict[str, Array]]:
    """A line that is straight in the data's own units, which a curved axis bends."""
    x = frame.values(frame.x, np.linspace(0, 1, 100))
    lines = []
    for row in range(height(table)):
        y = table["intercept"][row] + table["slope"][row] * x
        shown = np.isfinite(forward(frame.y.transform, y))
        rest = {
            name: c for name, c in take(table, np.full(shown.sum(), row)).items() if name not in ("slope", "intercept")
        }
        lines.append(rest | {"x": x[shown], "y": y[shown], "group": np.full(shown.sum(), row)})
    return lines


def _obstacles(frame: Frame, marks: list[Mark]) -> tuple[Array, Array]:
    """Points along everything that is drawn, and what it costs to cover each."""
    points, costs = [np.empty((0, 2))], [np.empty(0)]
    steps = np.linspace(0, 1, 60)
    for mark in marks:
        table = frame.own(mark)
        if mark.geom == "point":
            found = frame.inches(table["x"], table["y"])[:: height(table) // _MOST_OBSTACLES + 1]
        elif mark.geom in ("path", "step"):
            found = frame.inches(table["x"], table["y"])
            if len(found):
                along = np.append(0, np.cumsum(np.hypot(*np.diff(found, axis=0).T)))
                even = np.linspace(0, along[-1], int(min(along[-1] / 0.02, _MOST_OBSTACLES)) + 2)
                found = np.column_stack([np.interp(even, along, column) for column in found.T])
        elif mark.geom == "segment" and height(table) <= 100:
            start, stop = frame.inches(table["x"], table["y"]), frame.inches(table["xend"], table["yend"])
            found = np.concatenate([start + t * (stop - start) for t in steps[::2]])
        elif mark.geom == "abline":
            found = np.concatenate(
                [np.empty((0, 2)), *(frame.inches(line["x"], line["y"]) for line in _sloping(frame, table))]
            )
        elif mark.geom == "vline":
            found = frame.inches(
                np.repeat(table["xintercept"], len(steps)), np.tile(frame.values(frame.y, steps), height(table))
            )
        else:
            continue
        points.append(found)
        costs.append(
            np.full(
                len(found),
                20.0
                if mark.geom == "point" and len(found) < 200
                else 0.6
                if mark.geom in ("path", "step")
                else 0.3 * mark.style.alpha,
            )
        )
    return np.concatenate(points), np.concatenate(costs)


def _inside(boxes: Array, points: Array) -> Array:
    """For each box (left, right, bottom, top) and each point, whether the point lies in it."""
    left, right, bottom, top = boxes.T[:, :, None]
    x, y = points.T
    return np.asarray((left < x) & (x < right) & (bottom < y) & (y < top))


@dataclass
class _Crowd:
    """What a facet's next label must keep clear of."""

    size: tuple[float, float]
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
        mine, theirs = box.T[:, :, None], self.boxes.T
        clash = ((mine[0] < theirs[1]) & (mine[1] > theirs[0]) & (mine[2] < theirs[3]) & (mine[3] > theirs[2])).any(
            axis=1
        )
        cost[clash | (box[:, ::2] < 0).any(axis=1) | (box[:, 1::2] > self.size).any(axis=1)] = np.inf
        best = int(np.argmin(cost))
        if np.isinf(cost[best]):
            return None
        self.boxes = np.vstack([self.boxes, box[best]])
        self.obstacles, self.costs = np.vstack([self.obstacles, leaders[best]]), np.append(self.costs, np.ones(8))
        return best, middle[best]


def _repel(mark: Mark, marks: list[Mark], frames: list[Frame], faceted: bool) -> list[Mark]:
    points = mark.style.size * POINTS_PER_MM
    labels, leaders = [], []
    for frame in frames:
        table = take(frame.own(mark), slice(0, _MOST_LABELS))
        crowd = _Crowd(frame.size, *_obstacles(frame, marks), np.empty((0, 4)))
        for row, anchor in enumerate(frame.inches(table["x"], table["y"])):
            label = lettering.wrap(table["label"][row], min(2.4, frame.size[0] / 2), points, 2)
            if found := crowd.place(anchor, lettering.width(label, points), lettering.height(label, points)):
                spot, middle = found
                tip, own = (
                    anchor + _DIRECTIONS[spot] * _RADII[spot],
                    frame.tagged(take(table, slice(row, row + 1)), faceted),
                )
                x = frame.values(frame.x, tip[:1] / frame.size[0])
                y, end = frame.values(frame.y, np.array([[middle], [tip[1]]]) / frame.size[1])
                labels.append(own | {"x": x, "y": y, "label": texts([label]), "hjust": _HJUST[[spot]]})
                if _RADII[spot] > _RINGS[0]:
                    leaders.append(
                        {name: own[name] for name in ("x", "y", "facet") if name in own} | {"xend": x, "yend": end}
                    )
    placed = replace(mark, table=stack(labels), sources={}, style=replace(mark.style, vjust=0.5))
    return [replace(mark, geom="segment", table=stack(leaders), sources={}, style=_LEADER), placed]
