"""Marks whose place depends on the finished axes: labels set beside their points, rugs and sloping lines."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, height, stack, take, texts
from ..figure import POINTS_PER_MM, Axis, Style, backward, forward
from . import text
from .marks import Mark

_RINGS = (0.07, 0.2, 0.36, 0.55, 0.8)
_ANGLES = np.radians([0, 180, -35, 145, 35, 215, 90, 270, -65, 115, 65, 245])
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
            found = (
                found
                if len(found) > 300 or len(found) < 2
                else np.concatenate([found[:-1] + t * np.diff(found, axis=0) for t in steps[::8]])
            )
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
        costs.append(np.full(len(found), 20.0 if mark.geom == "point" and len(found) < 200 else 0.3))
    return np.concatenate(points), np.concatenate(costs)


def _repel(mark: Mark, marks: list[Mark], frames: list[Frame], faceted: bool) -> list[Mark]:
    points = mark.style.size * POINTS_PER_MM
    radius = np.repeat(_RINGS, len(_ANGLES))
    direction = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_RINGS), 1))
    hjust = np.where(direction[:, 0] > 0.1, 0, np.where(direction[:, 0] < -0.1, 1, 0.5))
    labels, leaders = [], []
    for frame in frames:
        table = take(frame.own(mark), slice(0, _MOST_LABELS))
        obstacles, costs = _obstacles(frame, marks)
        boxes = np.empty((0, 4))
        for row, anchor in enumerate(frame.inches(table["x"], table["y"])):
            label = text.wrap(table["label"][row], min(2.2, frame.size[0] / 2), points, 3)
            wide, tall = text.width(label, points), text.height(label, points)
            tip = anchor + direction * radius[:, None]
            middle = tip[:, 1] + direction[:, 1] * tall / 2
            left = tip[:, 0] - hjust * wide
            box = np.column_stack([left - 0.03, left + wide + 0.03, middle - tall / 2 - 0.02, middle + tall / 2 + 0.02])
            inside = (box[:, 0] > 0) & (box[:, 1] < frame.size[0]) & (box[:, 2] > 0) & (box[:, 3] < frame.size[1])
            b = box[:, :, None]
            clash = (
                (b[:, 0] < boxes[:, 1]) & (b[:, 1] > boxes[:, 0]) & (b[:, 2] < boxes[:, 3]) & (b[:, 3] > boxes[:, 2])
            ).any(axis=1)
            covered = (
                (b[:, 0] < obstacles[:, 0])
                & (b[:, 1] > obstacles[:, 0])
                & (b[:, 2] < obstacles[:, 1])
                & (b[:, 3] > obstacles[:, 1])
            )
            # Right beside its point, a label must not be as near to another one.
            rivals = (np.linalg.norm(tip[:, None] - obstacles[costs > 1], axis=2) < 0.1).sum(axis=1) > 1
            cost = (
                np.minimum(covered @ costs, 60)
                + radius * 6
                + np.arange(len(radius)) * 0.01
                + 2 * (rivals & (radius < 0.1))
            )
            cost[clash | ~inside] = np.inf
            best = int(np.argmin(cost))
            if np.isinf(cost[best]):
                continue
            boxes = np.vstack([boxes, box[best]])
            own = frame.tagged(take(table, slice(row, row + 1)), faceted)
            x = frame.values(frame.x, tip[best : best + 1, 0] / frame.size[0])
            y, end = frame.values(frame.y, np.array([[middle[best]], [tip[best, 1]]]) / frame.size[1])
            labels.append(own | {"x": x, "y": y, "label": texts([label]), "hjust": hjust[best : best + 1]})
            if radius[best] > _RINGS[0]:
                leaders.append(
                    {name: own[name] for name in ("x", "y", "facet") if name in own} | {"xend": x, "yend": end}
                )
    placed = [replace(mark, table=stack(labels), sources={}, style=replace(mark.style, vjust=0.5))] if labels else []
    lines = replace(mark, geom="segment", table=stack(leaders), sources={}, style=Style(color="#666666", linewidth=0.2))
    return [lines] * bool(leaders) + placed
