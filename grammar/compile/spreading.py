"""`transform: auto`: curves an axis whose values would otherwise crowd at one end, as rare events' rates do."""

import numpy as np

from ..common.tables import Array
from ..figure import Transform
from ..spec.geoms import JOINED
from ..spec.scales import Scale
from ..stats.crowding import TENTHS, spreading
from .bind import Mark
from .frames import FrameMaker
from .ranges import AESTHETICS, places, reach

_CURVES: dict[Transform, str] = {"sqrt": "square-root", "log10": "logarithmic", "logit": "log-odds"}
"""The mildest first."""
_MOST_POINTS = 200


def with_chosen_transforms(
    scales: dict[str, Scale], marks: list[Mark], frames: FrameMaker, footnotes: list[str]
) -> dict[str, Scale]:
    """Two axes that are both `auto` take the same transform, by how the values lie along x."""
    axes = [axis for axis, scale in scales.items() if scale.transform == "auto"]
    if not axes:
        return scales
    drawn = np.concatenate([reach(marks, axis, {}, intervals=False) for axis in axes])
    asked = [value for axis in axes for value in (*scales[axis].ends, *Scale.numbers(scales[axis].include))]
    drawn = np.append(drawn, [value for value in asked if value is not None])
    typical, are_rows = _typical(marks, axes[0], frames)
    transform = _of_a_stat(marks, axes[0], frames) or spreading(typical, drawn, _CURVES, are_rows)
    if transform in _CURVES:
        which = "Both axes are" if len(axes) > 1 else f"The {'horizontal' if axes == ['x'] else 'vertical'} axis is"
        footnotes.append(f"{which} on a {_CURVES[transform]} scale.")
    return scales | {axis: scales[axis].model_copy(update={"transform": transform}) for axis in axes}


def _of_a_stat(marks: list[Mark], axis: str, frames: FrameMaker) -> Transform | None:
    """The one that a stat asks for in all its groups, as a density that was worked out on it must."""
    for mark in marks:
        results = frames.stacks[mark.call].results if mark.call else []
        for column in (mark.layer.mapping[name] for name in AESTHETICS[axis] if name in mark.layer.mapping):
            asked = {result.transforms.get(column) for result in results}
            if len(asked) == 1 and None not in asked:
                return asked.pop()
    return None


def _typical(marks: list[Mark], axis: str, frames: FrameMaker) -> tuple[Array, bool]:
    """The points, or the quantiles of many rows; and whether they are the latter.

    A curve's vertices say nothing of where the data lies, so its rows' scores are taken.
    """
    for mark in marks:
        if mark.call and mark.by_row and _runs_along_the_score(mark, axis):
            pieces = frames.stacks[mark.call].defined
            return np.concatenate([piece.group.rising.quantiles(TENTHS) for piece in pieces]), True
    columns = [column for mark in marks if mark.by_row for column in places(mark, axis).items()]
    values = next((own for aesthetic, own in columns if aesthetic in (axis, "middle", "xmiddle")), np.array([]))
    values = values[np.isfinite(values)]
    return (np.quantile(values, TENTHS), True) if len(values) > _MOST_POINTS else (values, False)


def _runs_along_the_score(mark: Mark, axis: str) -> bool:
    assert mark.call
    column = mark.call.stat.own_columns().get(mark.layer.mapping.get(axis, ""))
    return mark.layer.geom in JOINED and column is not None and column.unit == "score"
