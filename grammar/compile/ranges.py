"""How far a panel's marks reach, and the layers that stretch or bend to fit its axes."""

from dataclasses import replace

import numpy as np

from ..common.breaks import round_ends
from ..common.tables import Array, height, stack, table_of, take, texts
from ..figure import X_AESTHETICS, Y_AESTHETICS, Frame, Layer, Transform, Variable, backward, forward
from ..spec.layers import LayerSpec
from ..spec.scales import Scale, Scales
from .bind import Mark, rows_in
from .facets import Cell, rows_of
from .series import pile_numbers

AESTHETICS = {"x": X_AESTHETICS, "y": Y_AESTHETICS}
INTERVALS = ("linerange", "errorbar", "pointrange", "ribbon")
_CURVE_POINTS = 100
_NOTICEABLE = 0.02
"""A share of an axis."""


def places(mark: Mark, axis: str) -> dict[str, Array]:
    """Its numbers along an axis, by aesthetic, with one for each row."""
    found = {}
    for aesthetic in AESTHETICS[axis]:
        constant, variable = mark.layer.constants.get(aesthetic), mark.variable(aesthetic)
        if variable and variable.kind != "discrete":
            found[aesthetic] = mark.column(aesthetic)
        elif isinstance(constant, float):
            found[aesthetic] = np.full(rows_in(mark), constant)
    return found


def is_interval_end(mark: Mark, aesthetic: str) -> bool:
    return mark.layer.geom in INTERVALS and aesthetic[1:] in ("min", "max")


def rises_along(mark: Mark) -> str | None:
    """The axis along which its bars or areas rise from zero."""
    if mark.layer.geom not in ("col", "area"):
        return None
    return "x" if mark.layer.horizontal else "y"


def reach(marks: list[Mark], axis: str, cell: Cell, intervals: bool = True) -> Array:
    """The finite values that the marks take along an axis, in some facets."""
    found = [np.array([])]
    for mark in marks:
        own = rows_of(mark, cell)
        for aesthetic, values in places(mark, axis).items():
            if rises_along(mark) == axis:
                found += [np.zeros(1), _piled(mark, values, own)]
            elif intervals or not is_interval_end(mark, aesthetic):
                found.append(values[own])
    values = np.concatenate(found)
    return values[np.isfinite(values)]


def _piled(mark: Mark, values: Array, own: Array) -> Array:
    along = "y" if mark.layer.horizontal else "x"
    if mark.layer.position == "fill":
        return np.ones(1)
    if mark.layer.position != "stack" or along not in mark.layer.mapping or mark.layer.frame is None:
        return np.asarray(values[own])
    return np.bincount(pile_numbers(mark, along)[own], np.nan_to_num(values[own]))


def with_lines_in_view(marks: list[Mark], scales: Scales) -> list[Mark]:
    """Stretches the axes, by a blank layer, so that `equal` holds and the line y = x stays in view."""
    fitting = [mark for mark in marks if mark.spec.fit]
    has_diagonal = any(mark.layer.constants == {"intercept": 0, "slope": 1} for mark in fitting)
    host = next((mark for mark in fitting if mark.call and _has_both_numbers(mark)), None)
    if host is None or not (scales.equal or has_diagonal):
        return marks
    swapped = {"x": host.layer.mapping["y"], "y": host.layer.mapping["x"]}
    if not scales.equal:
        swapped["x"] = host.layer.mapping["x"]
    blank = replace(host, layer=Layer("blank", host.layer.frame, swapped, in_legend=False), spec=BLANK)
    stretches = any(_stretches(reach([blank], axis, {}), reach(fitting, axis, {})) for axis in "xy")
    return [*marks, blank] if stretches else marks


BLANK = LayerSpec.model_construct(None, geom="blank")


def _has_both_numbers(mark: Mark) -> bool:
    variables = mark.variable("x"), mark.variable("y")
    return all(variable and variable.kind == "continuous" for variable in variables)


def _stretches(values: Array, known: Array) -> bool:
    if not len(values) or not len(known):
        return False
    slack = np.ptp(known) * _NOTICEABLE
    return bool(values.min() < known.min() - slack or values.max() > known.max() + slack)


def with_round_ends(scale: Scale, marks: list[Mark], axis: str) -> Scale:
    """The scale, reaching the next round number at an end where its ticks would stop well short of the data."""
    is_whole = any((own := mark.variable(axis)) and own.format == "exact" for mark in marks)
    if scale.limits or scale.breaks or scale.spacing not in ("identity", "reverse") or is_whole:
        return scale
    values = np.append(reach([mark for mark in marks if mark.spec.fit], axis, {}), scale.numbers(scale.include))
    if not len(values) or not (ends := round_ends(values.min(), values.max())):
        return scale
    return scale.model_copy(update={"include": [*(scale.include or ()), *map(repr, ends)]})


def with_bent_lines(marks: list[Mark], x: Transform, y: Transform, are_given: bool) -> list[Mark]:
    """An `abline` is straight in the data's units. Where the axes would bend it, it becomes a path.

    So it does on axes that the user did not curve, and may well replace one of.
    """
    if x == y == "identity":
        return marks
    across = forward(x, reach([mark for mark in marks if mark.spec.fit], "x", {}))
    across = across[np.isfinite(across)]
    found = []
    for mark in marks:
        is_straight = are_given and x == y and mark.layer.constants == {"intercept": 0, "slope": 1}
        if mark.layer.geom != "abline" or is_straight:
            found.append(mark)
        elif len(across):
            found.append(_as_path(mark, backward(x, np.linspace(across.min(), across.max(), _CURVE_POINTS)), y))
    return found


def _as_path(mark: Mark, x: Array, y_transform: Transform) -> Mark:
    layer, lines = mark.layer, []
    table = layer.frame.table if layer.frame else {}
    terms = {
        name: mark.column(name) if name in layer.mapping else np.full(rows_in(mark), layer.constants[name])
        for name in ("intercept", "slope")
    }
    for row in range(rows_in(mark)):
        y = terms["intercept"][row] + terms["slope"][row] * x
        shown = np.isfinite(forward(y_transform, y))
        own = table_of({"line_x": x[shown], "line_y": y[shown]})
        lines.append(take(table, np.full(height(own), row)) | own | {"line": texts([str(row)] * height(own))})
    numbers = Variable("", "discrete", "text", tuple(map(str, range(rows_in(mark)))))
    variables = (layer.frame.variables if layer.frame else {}) | {"line_x": Variable(""), "line_y": Variable("")}
    looks = {aesthetic: name for aesthetic, name in layer.mapping.items() if aesthetic not in terms}
    path = mark.changed(
        geom="path",
        frame=Frame("line", stack(lines), variables | {"line": numbers}),
        mapping=looks | {"x": "line_x", "y": "line_y", "group": "line"},
        constants={},
    )
    return replace(path, spec=mark.spec.model_copy(update={"fit": False}))
