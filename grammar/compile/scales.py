"""A panel's axes: their kinds, titles, levels and labels. Ranges and ticks are left to the backend."""

import math
import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..common import lettering
from ..common.tables import take
from ..common.words import Format, show
from ..errors import SpecError, listing
from ..figure import BASE_POINTS, TICK_POINTS, Axis, Kind, Variable
from ..spec.options import number_at
from ..spec.scales import Scale
from ..study.cuts import MISSING, OTHER
from .bind import Mark
from .captions import Wording
from .facets import Cell, changed_labels, rows_of
from .levels import merged_order
from .ranges import AESTHETICS, places, rises_along
from .validation import mixed_axis, not_a_number

_MOST_LEVELS = 1002
_USUAL_BREAKS = 5
WIDEST_LABEL = 2.4


def _variables(marks: list[Mark], axis: str) -> list[tuple[Mark, str, Variable]]:
    return [(mark, name, own) for mark in marks for name in AESTHETICS[axis] if (own := mark.variable(name))]


def kind_of(marks: list[Mark], axis: str, scale: Scale) -> Kind:
    kinds = {variable.kind for _, _, variable in _variables(marks, axis)}
    if "discrete" in kinds and len(kinds) > 1:
        raise mixed_axis(axis)
    kind: Kind = "discrete" if "discrete" in kinds else "date" if "date" in kinds else "continuous"
    if fault := scale.fault_on_levels() if kind == "discrete" else scale.fault_on_numbers():
        raise SpecError(fault[1])
    if kind == "date" and (scale.format or scale.transform not in ("identity", "reverse")):
        raise SpecError(f"the {axis} axis holds dates, which take no `format` and no `transform` but `reverse`.")
    return kind


def with_constants_placed(marks: list[Mark], axis: str, kind: Kind, notes: list[str]) -> list[Mark]:
    """Constants as numbers, or on an axis of levels as levels. There a number counts the levels from 1."""
    levels = levels_of(marks, axis)
    found = []
    for mark in marks:
        typed = {name: str(place) for name, place in mark.layer.constants.items() if name in AESTHETICS[axis]}
        placed: dict[str, float | str] = {}
        for name, place in typed.items():
            number = None if place in levels else number_at(place, mark.spec.may_be_infinite(name))
            if number is None and kind != "discrete":
                raise not_a_number(name, place)
            placed[name] = place if number is None else float(number)
        if kind == "discrete" and (
            lost := [typed[name] for name in placed if not _counts_levels(placed[name], levels)]
        ):
            notes.append(
                f"A {mark.layer.geom} at {lost[0]} is left out: the {axis} axis holds levels. Name one, or "
                f"stand between the first two with 1.5. It has {listing(levels, 6)}."
            )
        else:
            found.append(mark.changed(constants=mark.layer.constants | placed))
    return found


def _counts_levels(place: float | str, levels: tuple[str, ...]) -> bool:
    """Where the levels are themselves numbers or ranges, a whole number was surely meant as a value."""
    if isinstance(place, str) or np.isinf(place):
        return True
    are_numbers = all(re.search(r"\d", level) for level in levels if level not in (OTHER, MISSING))
    return 0 <= place <= len(levels) + 1 and not (are_numbers and place.is_integer())


def levels_of(marks: list[Mark], axis: str, cell: Cell | None = None) -> tuple[str, ...]:
    """Those that are drawn, in order."""
    discrete = [(mark, name, own) for mark, name, own in _variables(marks, axis) if own.kind == "discrete"]
    used = {level for mark, name, _ in discrete for level in mark.column(name)[rows_of(mark, cell or {})]}
    return tuple(level for level in merged_order(own.levels for _, _, own in discrete) if level in used)


def with_chosen_levels(marks: list[Mark], axis: str, scale: Scale, notes: list[str]) -> list[Mark]:
    """On an axis of levels, `limits` picks those to show."""
    levels = levels_of(marks, axis)
    if unknown := [name for name in [*(scale.limits or ()), *(scale.breaks or ())] if name not in levels]:
        if len(unknown) == len([*(scale.limits or ()), *(scale.breaks or ())]) and scale.limits:
            raise SpecError(f"the {axis} axis holds levels, and none of {listing(unknown)}. It has {listing(levels)}.")
        notes.append(f"The {axis} axis has no level {listing(unknown)}. It has {listing(levels, 12)}.")
    if not scale.limits:
        return marks
    if left_out := [level for level in levels if level not in scale.limits]:
        notes.append(f"`limits` leaves out of the figure: {listing(left_out, 12)}.")
    for index, mark in enumerate(marks):
        for _, name, _ in _variables([mark], axis):
            assert mark.layer.frame
            kept = np.array([level in scale.limits for level in mark.column(name)], dtype=bool)
            if not kept.all():
                mark = mark.changed(frame=replace(mark.layer.frame, table=take(mark.layer.frame.table, kept)))
        marks = [*marks[:index], mark, *marks[index + 1 :]]
    return marks


def axis_of(
    marks: list[Mark], axis: str, kind: Kind, scale: Scale, title: str | None, is_free: bool, wording: Wording
) -> Axis:
    own_title, style = _title_and_format(marks, axis)
    found = Axis(own_title if title is None else wording.short(title), kind, scale.format or style)
    labels = [wording.short(label) for label in scale.labels or ()]
    if kind == "discrete":
        levels = ordered_levels(marks, axis, scale)
        breaks = tuple(name for name in dict.fromkeys(scale.breaks or ()) if name in levels)
        named: dict[float | str, str] = dict(zip(dict.fromkeys(scale.breaks or ()), labels, strict=False))
        shown: dict[float | str, str] = {name: label for name, label in named.items() if name in levels}
        return replace(found, levels=levels, breaks=breaks or None, labels=shown)
    numbers, include = tuple(scale.numbers(scale.breaks)), scale.numbers(scale.include)
    found = replace(
        found, transform=scale.spacing, breaks=numbers or None, labels=dict(zip(numbers, labels, strict=False))
    )
    if is_free:
        # The marks are cropped already, so each facet need only reach the limits.
        return replace(found, include=_showable(scale, [*include, *(end for end in scale.ends if end is not None)]))
    return replace(found, limits=scale.ends, include=_showable(scale, include))


def _showable(scale: Scale, values: list[float]) -> tuple[float, ...]:
    return tuple(filter(scale.can_show, values))


def _title_and_format(marks: list[Mark], axis: str) -> tuple[str, Format]:
    """An axis is named after the first column that is drawn at a point on it, or else after any."""
    if any(mark.layer.position == "fill" and rises_along(mark) == axis for mark in marks):
        return "Share of the total", "percent"
    found = _variables(marks, axis)
    if not found:
        return "", "number"
    points = (axis, "middle", "xmiddle")
    _, _, first = min(
        found,
        key=lambda own: (
            not own[0].spec.fit,
            not own[2].title,
            own[0].layer.geom == "rug",
            own[1] not in points,
            not own[0].by_row,
        ),
    )
    if first.format == "number":
        return first.title, next((own.format for _, _, own in found if own.format != "number"), "number")
    return first.title, first.format


def ordered_levels(marks: list[Mark], axis: str, scale: Scale) -> tuple[str, ...]:
    levels = list(levels_of(marks, axis))
    constants = (mark.layer.constants.get(name) for mark in marks for name in AESTHETICS[axis])
    levels += [level for level in dict.fromkeys(constants) if isinstance(level, str) and level not in levels]
    if len(levels) > _MOST_LEVELS:
        raise SpecError(f"the {axis} axis would have over 1,000 levels. Map a column with fewer.")
    if scale.limits:
        levels = [level for level in dict.fromkeys(scale.limits) if level is not None and level in levels]
    if scale.sort:
        means = _means_by_level(marks, axis)
        levels.sort(key=lambda level: -means.get(level, -np.inf))
    return tuple(reversed(levels) if scale.transform == "reverse" else levels)


def _means_by_level(marks: list[Mark], axis: str) -> dict[str, float]:
    """Of the first layer that draws a number against the levels."""
    other = "x" if axis == "y" else "y"
    for mark in marks:
        own = places(mark, other)
        name = next((name for name in (other, "middle", "xmiddle") if name in own), None)
        if name and axis in mark.layer.mapping:
            levels, known = mark.column(axis), np.isfinite(own[name])
            return {level: float(own[name][known & (levels == level)].mean()) for level in set(levels[known])}
    raise SpecError(f"`sort` orders the levels of {axis} by the numbers along {other}, and there are none.")


class Room(NamedTuple):
    """The inches that an axis has."""

    length: float
    """In one facet."""
    title: float
    """Along all the facets."""
    depth: float
    """Outwards, for the labels of levels."""


def fitted(
    axis: Axis, values: tuple[float, ...], by_facet: list[tuple[str, ...]], room: Room, across: bool, notes: list[str]
) -> Axis:
    """The axis with text that fits. `by_facet` holds the levels that each facet has on it."""
    axis = replace(axis, title=lettering.wrap(axis.title, room.title, BASE_POINTS))
    if axis.kind == "discrete":
        return _fitted_levels(axis, by_facet, room, across, notes)
    labels = {place: lettering.wrap(text, 1.3, TICK_POINTS) for place, text in axis.labels.items()}
    each = label_inches(axis, values) + 0.25 if across else 0.35
    most = max(int(room.length / each) + 1, 3)
    return replace(axis, labels=labels, most_breaks=most if most < _USUAL_BREAKS and not axis.breaks else None)


def label_inches(axis: Axis, values: tuple[float, ...]) -> float:
    """About how wide the widest tick label is. `values` are the ends of the axis's range."""
    if axis.kind == "discrete":
        texts = [axis.labels.get(level, level) for level in axis.levels]
    elif axis.kind == "date":
        texts = ["2000-00"]
    else:
        texts = [*axis.labels.values(), *(show(float(f"{value:.2g}"), axis.format) for value in values)]
    return max((lettering.width(text, TICK_POINTS) for text in texts), default=0.3)


def _fitted_levels(axis: Axis, by_facet: list[tuple[str, ...]], inches: Room, across: bool, notes: list[str]) -> Axis:
    """Labels are broken into lines, turned, and at the last thinned, until they fit."""
    room = max(inches.length, 0.1) / (max(map(len, by_facet)) + 0.2)
    texts = {level: axis.labels.get(level, level) for level in axis.levels}
    line = lettering.height("x", TICK_POINTS)
    angle, span, lines = 0, min(max(inches.depth, 1), WIDEST_LABEL), max(1, min(3, int(room / line)))
    if across:
        span, lines = room - 0.04, 3
        words = [word for text in texts.values() for word in text.split()]
        fits = all(lettering.width(word, TICK_POINTS) <= span for word in words)
        if not fits or any(lettering.wrap(text, span, TICK_POINTS).count("\n") >= lines for text in texts.values()):
            angle, span = 45 if room > 0.24 else 90, 1.8
            lines = max(1, min(3, int(room * math.sin(math.radians(angle)) / line)))
    wrapped = {level: lettering.wrap(text, span, TICK_POINTS, lines) for level, text in texts.items()}
    labels = changed_labels(texts, wrapped, notes)
    breaks, every = axis.breaks, int(np.ceil(line * 0.85 / room))
    if every > 1 and not breaks:
        labelled = {level for own in by_facet for level in own[::every]}
        breaks = tuple(level for level in axis.levels if level in labelled)
        notes.append(f"There is room to label only one level in {every}. A larger `size` would label them all.")
    return replace(axis, angle=angle, breaks=breaks, labels=dict(labels.items()))
