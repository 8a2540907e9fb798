"""Gives each mapped colour, line type, shape, size and opacity its values."""

import math
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from .. import limits
from ..common import colors, lettering
from ..errors import SpecError, choices, listing, quoted
from ..figure import BASE_POINTS, TICK_POINTS, Legend, Linetype, Look, Shape
from ..spec.options import number_at
from ..spec.scales import ColorScale
from .bind import LOOKS, Mark
from .frames import FrameMaker
from .levels import merged_order

_SHADES = ("color", "fill")
_RANGES: dict[str, tuple[Any, ...]] = {
    "color": colors.GRADIENT,
    "fill": colors.FILL_GRADIENT,
    "size": (1.0, 6.0),
    "alpha": (0.15, 1.0),
}
_FAINTEST = 0.3
_KEY_DOT = 2.0
_KEYS_IN_A_COLUMN = 15


def legends_of(marks: list[Mark], scale: ColorScale, title: str | None, frames: FrameMaker) -> tuple[Legend, ...]:
    """`title` is the user's, for the colours."""
    found = []
    for look in LOOKS:
        users = [mark for mark in marks if look in mark.layer.mapping or look in mark.layer.literals]
        kinds = {_is_discrete(mark, look) for mark in users}
        if len(kinds) > 1:
            raise SpecError(f"{quoted(look)} would show both levels and numbers. Map one of them to something else.")
        if kinds == {True}:
            found.append(_of_levels(look, users, marks, scale, frames.palette))
        elif kinds:
            found.append(_of_numbers(look, users, scale, frames))
    shared = next((legend for legend in found if legend.look in _SHADES), found[0] if found else None)
    titled = []
    for legend in found:
        is_renamed = title is not None and shared and (legend.title, legend.levels) == (shared.title, shared.levels)
        titled.append(
            replace(legend, title=lettering.wrap(str(title) if is_renamed else legend.title, 1.5, BASE_POINTS))
        )
    return tuple(titled)


def _is_discrete(mark: Mark, look: Look) -> bool:
    variable = mark.variable(look)
    return variable is None or variable.kind == "discrete"


def _title(users: list[Mark], look: Look) -> str:
    titles = {variable.title if (variable := mark.variable(look)) else "" for mark in users}
    return titles.pop() if len(titles) == 1 else ""


def _levels(marks: list[Mark], look: Look, declared: bool = False) -> list[str]:
    """Those that are drawn, layer after layer; or with `declared` all that could be."""
    found: list[str] = []
    for mark in marks:
        if look in mark.layer.literals:
            own: tuple[str, ...] = (mark.layer.literals[look],)
        elif (variable := mark.variable(look)) and variable.kind == "discrete":
            used = set(mark.column(look))
            own = tuple(level for level in variable.levels if declared or level in used)
        else:
            continue
        found = list(merged_order([found, own])) if set(found) & set(own) else [*found, *own]
    # Layers may each draw some of the levels of one column.
    orders = {variable.levels if (variable := mark.variable(look)) else () for mark in marks}
    return [level for level in orders.pop() if level in found] if len(orders) == 1 and all(orders) else found


def _of_levels(look: Look, users: list[Mark], marks: list[Mark], scale: ColorScale, palette: colors.Palette) -> Legend:
    levels = _levels(users, look, declared=look == "alpha")
    if look in _SHADES:
        # Lines and the bands around them share one key, even where a series lacks its band.
        other = _levels(marks, "fill" if look == "color" else "color")
        levels = other if set(levels) <= set(other) else levels
        fixed = {
            level: color for mark in marks for level, color in mark.colors.items() if mark in users or levels == other
        }
        values = _colors(
            levels, fixed | {level: colors.to_hex(color) for level, color in scale.values.items()}, palette
        )
    elif look == "alpha":
        values = np.linspace(1, _FAINTEST, len(levels)).round(3).tolist()
    else:
        values = list(get_args(Linetype if look == "linetype" else Shape))[: len(levels)]
    if len(values) < len(levels):
        raise SpecError(
            f"{quoted(look)} cannot tell {len(levels):,} levels apart. Map another column, or use a `facet`."
        )
    wrapped = {level: lettering.wrap(level, 1.6, TICK_POINTS, 4) for level in levels}
    are_small = all(mark.layer.geom == "point" and (mark.layer.style.size or 1) < 1 for mark in users)
    return Legend(
        look,
        _title(users, look),
        tuple(levels),
        tuple(values),
        labels={level: text for level, text in wrapped.items() if text != level},
        dot=_KEY_DOT if are_small else None,
        shown=not all(_is_said_elsewhere(mark, look) for mark in users),
    )


def _is_said_elsewhere(mark: Mark, look: Look) -> bool:
    mapping = mark.layer.mapping
    return look in mapping and mapping[look] in (*mark.strips.values(), mapping.get("x"), mapping.get("y"))


def _colors(levels: list[str], fixed: dict[str, str], palette: colors.Palette) -> list[str]:
    if len(levels) > limits.COLORS:
        return []
    taken = {fixed[level] for level in levels if level in fixed}
    unused = [color for color in palette.series if color not in taken]
    lacking = sum(level not in fixed for level in levels)
    rest = iter(unused if lacking <= len(unused) else palette.distinct(len(levels)))
    return [fixed.get(level) or next(rest) for level in levels]


def _of_numbers(look: Look, users: list[Mark], scale: ColorScale, frames: FrameMaker) -> Legend:
    variable = users[0].variable(look)
    assert variable
    legend = Legend(look, _title(users, look), (), _RANGES[look], format=variable.format)
    if (
        look in _SHADES
        and scale.midpoint is not None
        and (midpoint := _midpoint(scale.midpoint, users, frames)) is not None
    ):
        return replace(legend, values=colors.DIVERGING, midpoint=midpoint)
    return legend


def _midpoint(place: str, users: list[Mark], frames: FrameMaker) -> float | None:
    if (number := number_at(place)) is not None:
        return number
    stacked = frames.stacks[users[0].call] if users[0].call else frames.wording.stacks[0]
    numeric = [name for name, col in stacked.stat.values.items() if col.unit != "text"]
    if place not in numeric:
        raise SpecError(
            f"`midpoint` takes a number or one of the stat's values; found {quoted(place)}. {choices(place, numeric)}"
        )
    # One scale cannot diverge about several values.
    values: set[float | None] = {None if v is None else round(v, 12) for v in (p.value(place) for p in stacked.defined)}
    if len(values) > 1:
        frames.notes.append(f"The colours do not diverge, since {quoted(place)} is not the same in each panel.")
    return values.pop() if len(values) == 1 else None


def note_unused_options(found: tuple[Legend, ...], scale: ColorScale, notes: list[str]) -> None:
    shades = [legend for legend in found if legend.look in _SHADES]
    if scale.midpoint is not None and all(legend.levels for legend in shades):
        notes.append("`midpoint` has no effect, since no colour here shows a number.")
    levels = {level for legend in shades for level in legend.levels}
    if scale.values and not levels & scale.values.keys():
        notes.append(f"No colour here shows {listing(scale.values)}, so `scales.color.values` has no effect.")


def _shown(legends: tuple[Legend, ...]) -> list[Legend]:
    return list({(legend.title, legend.levels): legend for legend in legends if legend.shown}.values())


def size_beside(legends: tuple[Legend, ...]) -> tuple[float, float]:
    """The inches across and down that the legends take beside a panel."""
    wide, tall = 0.0, 0.0
    for legend in _shown(legends):
        keys = [lettering.width(legend.labels.get(level, level), TICK_POINTS) for level in legend.levels] or [0.5]
        columns = math.ceil(len(keys) / _KEYS_IN_A_COLUMN)
        wide = max(wide, 0.3 + max(lettering.width(legend.title, BASE_POINTS), (0.35 + max(keys)) * columns))
        down = 0.25 * math.ceil(len(keys) / columns) if legend.levels else 1.5
        tall += 0.2 + lettering.height(legend.title, BASE_POINTS) + down
    return wide, tall


def height_under(legends: tuple[Legend, ...], wide: float) -> float:
    """The inches that they take under a panel of this width."""
    tall = 0.0
    for legend in _shown(legends):
        keys = sum(0.4 + lettering.width(legend.labels.get(level, level), TICK_POINTS) for level in legend.levels)
        tall += 0.2 + 0.25 * math.ceil((keys or 1) / max(wide - 1, 1))
    return tall
