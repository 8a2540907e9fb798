"""Gives each mapped colour, line type, shape and size its values."""

import colorsys
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from ..common import colors, lettering, words
from ..common.tables import is_text, texts
from ..errors import SpecError, quoted
from ..figure import BASE_POINTS, TICK_POINTS, Aesthetic, Legend, Linetype, Shape
from .marks import Mark

_MOST_LEVELS = 30
_SIZES = (1.0, 6.0)


def legends(marks: list[Mark], fixed: dict[str, str], title: str | None) -> tuple[Legend, ...]:
    """`fixed` holds the levels that keep one colour throughout a report."""
    found = []
    for aesthetic in get_args(Aesthetic):
        users = [mark for mark in marks if aesthetic in mark.table]
        if not users:
            continue
        own = {mark.cols.get(aesthetic, ("", "text"))[0] for mark in users}
        heading = lettering.wrap(
            title if title is not None else own.pop() if len(own) == 1 else "", 1.5, BASE_POINTS, 4
        )
        columns = [mark.table[aesthetic] for mark in users]
        if aesthetic in ("color", "fill", "size") and not any(map(is_text, columns)):
            values = np.concatenate(columns).astype(float)
            ends = (float(np.nanmin(values)), float(np.nanmax(values))) if np.isfinite(values).any() else (0.0, 1.0)
            for mark in users:
                mark.table[aesthetic] = np.nan_to_num(mark.table[aesthetic].astype(float), nan=ends[0])
            if ends[0] == ends[1]:
                # One value needs no scale.
                for mark in users:
                    del mark.table[aesthetic]
                continue
            found.append(
                Legend(aesthetic, heading, ends, _SIZES if aesthetic == "size" else colors.GRADIENT, continuous=True)
            )
        elif legend := _by_level(aesthetic, users, fixed, heading):
            found.append(legend)
    return tuple(found)


def _by_level(aesthetic: Aesthetic, users: list[Mark], fixed: dict[str, str], heading: str) -> Legend | None:
    for mark in users:
        if not is_text(mark.table[aesthetic]):
            mark.table[aesthetic] = texts(words.show(value, "exact") for value in mark.table[aesthetic].tolist())
    seen = dict.fromkeys(str(level) for mark in users for level in mark.table[aesthetic])
    levels = [level for level in fixed if level in seen] + [level for level in seen if level not in fixed]
    values: list[Any] = {"linetype": list(get_args(Linetype)), "shape": list(get_args(Shape)), "size": []}.get(
        aesthetic, []
    )
    if aesthetic in ("color", "fill") and len(levels) <= _MOST_LEVELS:
        taken = {fixed[level] for level in levels if level in fixed}
        spare = [color for color in colors.PALETTE if color not in taken]
        rest = iter(spare if len(levels) - len(taken) <= len(spare) else _hues(len(levels)))
        values = [fixed.get(level) or next(rest) for level in levels]
    if len(values) < len(levels):
        raise SpecError(
            f"{quoted(aesthetic)} cannot tell {len(levels):,} levels apart. Map another column, or use a `facet`."
        )
    if len(levels) == 1 and all(mark.sources.get(aesthetic) == "model" for mark in users):
        # A lone model needs no key.
        for mark in users:
            del mark.table[aesthetic]
            if levels[0] in fixed and aesthetic in ("color", "fill"):
                mark.style = replace(mark.style, **{aesthetic: values[0]})
        return None
    shown = dict(
        zip(levels, lettering.distinct([lettering.wrap(level, 1.6, TICK_POINTS, 2) for level in levels]), strict=True)
    )
    for mark in users:
        mark.table[aesthetic] = texts(shown[str(level)] for level in mark.table[aesthetic])
    dot = 2.0 if all(mark.geom == "point" and mark.style.size < 1 for mark in users) else None
    return Legend(aesthetic, heading, tuple(shown.values()), tuple(values[: len(levels)]), dot=dot)


def _hues(count: int) -> list[str]:
    wheel = (colorsys.hls_to_rgb(index / count, 0.35 + 0.2 * (index % 2), 0.7) for index in range(count))
    return ["#" + "".join(f"{round(part * 255):02X}" for part in rgb) for rgb in wheel]


def width(found: tuple[Legend, ...]) -> float:
    """The inches that the legends take from the panel."""
    widths = [lettering.width(legend.title, BASE_POINTS) for legend in found]
    widths += [
        0.35 + (0.5 if legend.continuous else lettering.width(level, TICK_POINTS))
        for legend in found
        for level in legend.levels
    ]
    return max(widths) + 0.3 if widths else 0
