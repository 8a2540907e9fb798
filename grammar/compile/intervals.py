"""Adds what a reader would otherwise miss, so that an estimate never looks more certain than it is.

A bare point among intervals looks like the surest of them, so a dotted line runs through it from edge to edge. A ribbon
has no breadth at a single row, so there its interval is drawn as a bar.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from ..common.tables import Array, is_text, take
from ..figure import Frame, Style, Variable
from ..study.cuts import MISSING, OTHER
from .bind import Mark, rows_in
from .frames import unused_name
from .ranges import INTERVALS, places
from .series import series_numbers, with_group

_ESTIMATES = ("point", "line", "path", "step", "col", "text")
_DOTTED = Style(linewidth=0.5, linetype="dotted")
_GREY = "#4D4D4D"
_BAR_LINEWIDTH = 3


def with_missing_intervals(marks: list[Mark], footnotes: list[str]) -> list[Mark]:
    """With dotted lines beneath each layer that has an interval for some of its estimates, and not for others."""
    found = []
    for mark in marks:
        if _draws_intervals(mark) and (missing := _missing(mark, marks)).any():
            found += _dotted_lines(mark, missing, marks)
            footnotes.append(_footnote(mark))
            mark = _dodged_by_group(mark)
        found.append(mark)
    return found


def with_lone_intervals(marks: list[Mark], levels: tuple[str, ...]) -> list[Mark]:
    """With bars over each ribbon, where it cannot show a row's interval. `levels` are those along x, if it has any."""
    found = []
    for mark in marks:
        if mark.layer.geom != "ribbon" or not _draws_intervals(mark) or "x" not in mark.layer.mapping:
            found.append(mark)
            continue
        joined = ~_is_pooled(mark)
        bars = _as_lines(mark, Style(alpha=mark.layer.style.alpha, linewidth=_BAR_LINEWIDTH), marks)
        parts = (mark, joined), (bars, _lone(mark, joined, levels))
        found += [_only(own, rows) for own, rows in parts if rows.any()]
    return found


def _axes(mark: Mark) -> tuple[str, str]:
    """The axis that its intervals stand on, and the one that they run along."""
    return ("y", "x") if mark.layer.horizontal else ("x", "y")


def _ends(mark: Mark) -> dict[str, Array]:
    axis = _axes(mark)[1]
    return {name: values for name, values in places(mark, axis).items() if name != axis}


def _draws_intervals(mark: Mark) -> bool:
    return mark.call is not None and mark.spec.geom in INTERVALS and len(_ends(mark)) == 2


def _has_interval(mark: Mark) -> Array:
    low, high = _ends(mark).values()
    return np.asarray(~np.isnan(low) & ~np.isnan(high))


def _missing(mark: Mark, marks: list[Mark]) -> Array:
    """The rows whose estimate is drawn without an interval. A stat that gives no interval at all has none."""
    known, (place, axis) = _has_interval(mark), _axes(mark)
    estimated = np.zeros(len(known), dtype=bool)
    if known.all() or not known.any():
        return estimated
    if mark.layer.geom == "pointrange":
        return np.asarray(~known & ~np.isnan(places(mark, axis)[axis]))
    for other in marks:
        is_alongside = other.call == mark.call and other.layer.mapping.get(place) == mark.layer.mapping.get(place)
        if is_alongside and other.layer.geom in _ESTIMATES and axis in places(other, axis):
            keys = [name for name in mark.keys if name in other.keys]
            drawn = ~np.isnan(places(other, axis)[axis])
            shown = {row for row, is_drawn in zip(_rows(other, place, keys), drawn, strict=True) if is_drawn}
            estimated |= [row in shown for row in _rows(mark, place, keys)]
    return np.asarray(~known & estimated)


def _rows(mark: Mark, place: str, columns: list[str]) -> list[tuple[object, ...]]:
    """Each row's place along an axis, and its levels of these columns."""
    assert mark.layer.frame
    along = mark.column(place).tolist() if place in mark.layer.mapping else [None] * rows_in(mark)
    return list(zip(along, *(mark.layer.frame.table[name].tolist() for name in columns), strict=True))


def _footnote(mark: Mark) -> str:
    assert mark.call
    if any(column.unit == "varies" for column in mark.call.stat.own_columns().values()):
        # The rows are different metrics, and some have no interval however much data there is.
        return "Dotted: no interval."
    return "Dotted: too little data for an interval."


def _dotted_lines(mark: Mark, missing: Array, marks: list[Mark]) -> list[Mark]:
    lines = _from_edge_to_edge(_as_lines(_dodged_by_group(mark), _DOTTED, marks), missing)
    if mark.layer.geom == "ribbon" and lines.layer.style.color:
        # A pale fill is too faint for dots.
        lines = lines.changed(style=replace(_DOTTED, color=_GREY))
    if mark.layer.position == "dodge":
        # The other rows stay, to hold their places.
        return [lines]
    if "color" not in lines.layer.mapping:
        return [_only(lines, missing)]
    # Lines that lie in one place would show only the last of their colours.
    rows = _rows(mark, _axes(mark)[0], list(mark.strips.values()))
    counts = Counter(rows[row] for row in np.flatnonzero(missing))
    shared = missing & np.array([counts[row] > 1 for row in rows])
    plain = {aesthetic: name for aesthetic, name in lines.layer.mapping.items() if aesthetic != "color"}
    grey = lines.changed(mapping=plain, style=replace(_DOTTED, color=_GREY))
    return [_only(own, kept) for own, kept in ((lines, missing & ~shared), (grey, shared)) if kept.any()]


def _dodged_by_group(mark: Mark) -> Mark:
    """So that lines which lack its shapes or line types are still dodged as it is."""
    mapping = mark.layer.mapping
    if mark.layer.position == "dodge" and "group" not in mapping and mapping.keys() & {"shape", "linetype", "alpha"}:
        return with_group(mark)
    return mark


def _as_lines(mark: Mark, style: Style, marks: list[Mark]) -> Mark:
    """Its intervals as a `linerange` in their own colours, with no key."""
    layer, look = mark.layer, "fill" if mark.layer.geom == "ribbon" else "color"
    kept = [_axes(mark)[0], *_ends(mark), *(["group"] if layer.position == "dodge" else [])]
    mapping = {aesthetic: name for aesthetic, name in layer.mapping.items() if aesthetic in kept}
    literals = {}
    shades = {(own.layer.mapping | own.layer.literals).get("color") for own in marks} - {None}
    shade = (layer.mapping | layer.literals).get(look)
    if shade is None:
        style = replace(style, color=getattr(layer.style, look))
    elif shades and shade not in shades:
        # The scale of colours is taken by something other than the ribbon's fill.
        style = replace(style, color=_GREY)
    elif look in layer.mapping:
        mapping["color"] = shade
    else:
        literals["color"] = shade
    constants = {aesthetic: value for aesthetic, value in layer.constants.items() if aesthetic in kept}
    return mark.changed(
        geom="linerange", mapping=mapping, literals=literals, constants=constants, style=style, in_legend=False
    )


def _from_edge_to_edge(lines: Mark, rows: Array) -> Mark:
    """These rows' lines cross the panel, and the others are not drawn."""
    layer, frame, ends = lines.layer, lines.layer.frame, _ends(lines)
    assert frame
    table, variables, mapping = dict(frame.table), dict(frame.variables), dict(layer.mapping)
    for aesthetic, edge in zip(ends, (-np.inf, np.inf), strict=True):
        name = mapping[aesthetic] = unused_name(f"no_interval_{aesthetic[1:]}", frame)
        table[name], variables[name] = np.where(rows, edge, np.nan), lines.variable(aesthetic) or Variable("")
    constants = {aesthetic: value for aesthetic, value in layer.constants.items() if aesthetic not in ends}
    return lines.changed(frame=Frame(frame.name, table, variables), mapping=mapping, constants=constants, tooltips=())


def _is_pooled(ribbon: Mark) -> Array:
    """At the end of a ribbon, a field's pooled levels would read as its next value."""
    if ribbon.layer.mapping["x"] not in ribbon.keys:
        return np.zeros(rows_in(ribbon), dtype=bool)
    return np.array([level in (OTHER, MISSING) for level in ribbon.column("x")])


def _lone(ribbon: Mark, joined: Array, levels: tuple[str, ...]) -> Array:
    """The rows whose interval is joined to no neighbour's, or that alone run off the panel."""
    x, series = ribbon.column("x"), series_numbers(ribbon)
    if is_text(x):
        x = np.array([levels.index(level) for level in x])
    order = np.lexsort((x, series))
    order = order[~np.isnan(x[order])]
    are_joined = (np.diff(series[order]) == 0) & joined[order][:-1] & joined[order][1:]
    known, lone = _has_interval(ribbon), np.zeros(len(x), dtype=bool)
    for rows in (known, *(known & np.isinf(end) for end in _ends(ribbon).values())):
        pairs = rows[order][:-1] & rows[order][1:] & are_joined
        lone[order] |= rows[order] & ~np.append(pairs, False) & ~np.append(False, pairs)
    return lone


def _only(mark: Mark, rows: Array) -> Mark:
    assert mark.layer.frame
    if rows.all():
        return mark
    return mark.changed(frame=replace(mark.layer.frame, table=take(mark.layer.frame.table, rows)))
