"""Places levels on an axis, and fits its range to the marks."""

from dataclasses import replace

import numpy as np

from ..common import lettering
from ..common.tables import Array, height, is_text
from ..common.words import Format
from ..errors import SpecError
from ..figure import TICK_POINTS, Axis, Range, Transform, backward, forward
from ..spec.layers import Scale
from . import ticks
from .marks import Mark, positions

_FACET_STRIDE = 1000
Levels = list[dict[str, float]]
"""Each level's position: one such table, or on a free axis one for each facet."""


def place_levels(marks: list[Mark], axis: str, facets: int) -> Levels:
    """Replaces text positions by numbers. `facets` is 1 unless each has its own levels, and so its own numbers."""
    columns = [(mark, name) for mark in marks for name in positions(mark, axis) if is_text(mark.table[name])]
    if not columns:
        return []
    found: list[dict[str, None]] = [{} for _ in range(facets)]
    owners = [mark.table["facet"].tolist() if facets > 1 else [0] * height(mark.table) for mark, _ in columns]
    for (mark, name), owner in zip(columns, owners, strict=True):
        for facet, level in zip(owner, mark.table[name], strict=True):
            found[facet][str(level)] = None
    if max(map(len, found)) > _FACET_STRIDE + 2:
        raise SpecError(f"the {axis} axis would have over {_FACET_STRIDE:,} levels. Map a column with fewer.")
    levels = [
        {
            level: facet * 2.0 * _FACET_STRIDE + (index + 1 if axis == "x" else len(own) - index)
            for index, level in enumerate(own)
        }
        for facet, own in enumerate(found)
    ]
    for (mark, name), owner in zip(columns, owners, strict=True):
        mark.table[name] = np.array(
            [levels[facet][str(level)] for facet, level in zip(owner, mark.table[name], strict=True)]
        )
    return levels


def confine(marks: list[Mark], axis: str, transform: Transform) -> int:
    """Blanks and counts the positions that a curved axis cannot show. Bars and intervals run to the edge instead."""
    if transform in ("identity", "reverse"):
        return 0
    columns = [(mark, name) for mark in marks for name in positions(mark, axis)]
    places = [forward(transform, mark.table[name]) for mark, name in columns]
    good = np.concatenate([[], *(place[np.isfinite(place)] for place in places)])
    dropped = 0
    for (mark, name), place in zip(columns, places, strict=True):
        values = np.asarray(mark.table[name], dtype=float)
        outside = ~np.isfinite(place) & np.isfinite(values)
        if len(good) and (mark.loose or mark.geom == "rect"):
            edges = backward(
                transform, [0 if transform == "sqrt" else good.min() - 0.1 * (np.ptp(good) or 1), good.max()]
            )
            mark.table[name] = np.where(outside, np.where(values <= 0, *edges), values)
        else:
            mark.table[name] = np.where(outside, np.nan, values)
            dropped += int(outside.sum())
    return dropped


def reach(marks: list[Mark], axis: str, facet: int | None, loose: bool) -> Array:
    """The values that the firm marks, or the intervals, take on this axis."""
    found = [np.array([])]
    for mark in marks:
        if mark.options.fit and mark.loose == loose:
            own = slice(None) if facet is None or "facet" not in mark.table else mark.table["facet"] == facet
            found += [mark.table[name][own] for name in positions(mark, axis)]
    return np.concatenate(found)


def limits(firm: Array, loose: Array, scale: Scale) -> tuple[float, float]:
    """Intervals widen the range, but a few very long ones may not flatten everything else."""
    transform: Transform = "identity" if scale.transform == "reverse" else scale.transform
    firm, loose = (forward(transform, values) for values in (np.append(firm, scale.include or []), loose))
    firm, loose = firm[np.isfinite(firm)], loose[np.isfinite(loose)]
    firm = firm if len(firm) else loose if len(loose) else np.array([0.0, 1.0])
    low, high = firm.min(), firm.max()
    if len(loose):
        usual = np.quantile(loose, [0.15, 0.85])
        slack = 0.5 * max(high - low, usual[1] - usual[0])
        low = min(low, max(loose.min(), min(low, usual[0]) - slack))
        high = max(high, min(loose.max(), max(high, usual[1]) + slack))
    given = [None if end is None else float(forward(transform, end)) for end in scale.limits or (None, None)]
    low, high = low if given[0] is None else given[0], high if given[1] is None else given[1]
    if high - low <= max(abs(low), abs(high)) * 1e-9 + 1e-200:
        pad = abs(low if given[1] is None else high) * 0.05 or 0.05
        if given[1] is not None:
            low = high - 2 * pad
        elif given[0] is not None or low == 0:
            high = low + 2 * pad
        else:
            low, high = low - pad, high + pad
    start, stop = backward(transform, [low, high]).tolist()
    return start, stop


def continuous(
    axis: Axis, ends: list[tuple[float, float]], scale: Scale, given: list[str], inches: float, across: bool
) -> Axis:
    """The axis with breaks whose labels fit into each panel's length."""
    axis = replace(
        axis, ranges=tuple(Range(pair, (), ()) for pair in ends), pinned=bool(scale.breaks) or axis.format == "date"
    )
    ranges = []
    for facet, pair in enumerate(ends):
        most = 10 if axis.format == "exact" and pair[1] - pair[0] < 12 else 5
        for wanted in range(most, 1, -1):
            breaks, labels = _breaks(axis, facet, scale, given, wanted)
            room = max((lettering.width(label, TICK_POINTS) + 0.12 if across else 0.3 for label in labels), default=0)
            start, stop = axis.span(facet)
            if (
                len(breaks) < 2
                or np.abs(np.diff(forward(axis.transform, breaks))).min() / (stop - start) * inches >= room
            ):
                break
        if len(ends) == 1 and not given and axis.transform in ("identity", "reverse"):
            labels = ticks.aligned(labels)
        ranges.append(Range(pair, tuple(breaks.tolist()), tuple(labels)))
    return replace(axis, ranges=tuple(ranges))


def _breaks(axis: Axis, facet: int, scale: Scale, given: list[str], wanted: int) -> tuple[Array, list[str]]:
    start, stop = axis.span(facet)
    style: Format = axis.format
    # A label at the very edge would spill into its neighbour or off the figure.
    start, stop = start + (stop - start) * 0.02, stop - (stop - start) * 0.02
    if scale.breaks:
        breaks = np.array(scale.breaks)
        places = forward(axis.transform, breaks)
        inside = (places >= start) & (places <= stop)
        return breaks[inside], [
            label for label, kept in zip(given or ticks.labels(breaks, style), inside, strict=True) if kept
        ]
    if axis.transform not in ("identity", "reverse"):
        breaks = ticks.curved(axis.transform, start, stop, wanted)
    elif style == "date":
        return ticks.dates(*sorted(backward(axis.transform, [start, stop]).tolist()), wanted)  # type: ignore[call-arg]
    else:
        low, high = sorted(backward(axis.transform, [start, stop]).tolist())
        breaks = ticks.linear(low, high, wanted, whole=style == "exact" and high - low > 1)
    return breaks, ticks.labels(breaks, style)


def discrete(axis: Axis, levels: Levels, inches: float, across: bool) -> Axis:
    """Labels are wrapped, turned or thinned until they fit."""
    most = max(map(len, levels))
    room = inches / (most + 0.2)
    names = [level.strip(lettering.ZERO_WIDTH) for own in levels for level in own]
    angle, (span, lines) = 0, (2.4, max(1, min(3, int(room / lettering.height("x", TICK_POINTS)))))
    if across:
        longest_word = max(lettering.width(word, TICK_POINTS) for name in names for word in name.split() or [""])
        fits = longest_word <= room - 0.04 and all(
            "…" not in lettering.wrap(name, room - 0.04, TICK_POINTS, 2) for name in names
        )
        angle, span, lines = (0, room - 0.04, 2) if fits else (45 if room > 0.24 else 90, 1.5, 1)
    every = int(np.ceil(lettering.height("x", TICK_POINTS) * 0.85 / room))
    ranges = []
    for own in levels:
        shown = sorted(list(own.items())[::every], key=lambda item: item[1])
        labels = tuple(
            lettering.wrap(level.strip(lettering.ZERO_WIDTH), span, TICK_POINTS, lines) for level, _ in shown
        )
        ends = (min(own.values(), default=1) - 0.55, max(own.values(), default=1) + 0.55)
        ranges.append(Range(ends, tuple(place for _, place in shown), labels))
    return replace(axis, ranges=tuple(ranges), discrete=True, pinned=True, angle=angle, transform="identity")
