"""Gives a panel frames of its own, with each table once and its levels in the order of the axes."""

from dataclasses import replace

from ..figure import Axis, Frame
from .bind import Mark, same_values
from .ranges import AESTHETICS


def with_shared_frames(first: Frame, marks: list[Mark], axes: dict[str, Axis]) -> tuple[Frame, list[Mark]]:
    """Joins the frames that have the same rows, so that a script or a chart holds each table once."""
    keys = {name for mark in marks for name in mark.keys}
    joined: list[Frame] = []
    places = {}
    for frame in dict.fromkeys([first, *(mark.layer.frame for mark in marks if mark.layer.frame)]):
        alike = (index for index, known in enumerate(joined) if _have_the_same_rows(known, frame, keys))
        places[frame] = place = next(alike, len(joined))
        if place == len(joined):
            joined.append(frame)
        else:
            known = joined[place]
            joined[place] = Frame(known.name, known.table | frame.table, known.variables | frame.variables)
    joined = [_in_order_of(axes, frame, marks) for frame in joined]
    return joined[0], [
        mark.changed(frame=joined[places[mark.layer.frame]]) if mark.layer.frame else mark for mark in marks
    ]


def _have_the_same_rows(one: Frame, other: Frame, keys: set[str]) -> bool:
    shared = one.table.keys() & other.table.keys()
    if one.name != other.name or not shared or keys & (one.table.keys() ^ other.table.keys()):
        return False
    return all(one.variables[n] == other.variables[n] and same_values(one.table[n], other.table[n]) for n in shared)


def _in_order_of(axes: dict[str, Axis], frame: Frame, marks: list[Mark]) -> Frame:
    variables = dict(frame.variables)
    for name, axis in axes.items():
        columns = {mark.layer.mapping[own] for mark in marks for own in AESTHETICS[name] if own in mark.layer.mapping}
        for column in columns & variables.keys():
            if axis.kind == variables[column].kind == "discrete":
                levels = tuple(dict.fromkeys([*axis.levels, *variables[column].levels]))
                variables[column] = replace(variables[column], levels=levels)
    return Frame(frame.name, frame.table, variables)
