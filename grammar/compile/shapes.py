"""Turns each geom of the grammar into the few that a backend must draw."""

from dataclasses import replace

import numpy as np

from ..common.tables import Array, codes, height, is_text, stack, take
from .marks import Mark, positions

_RANGE = ("xmin", "xmax", "ymin", "ymax")
_BOX = ("x", "ymin", "lower", "middle", "upper", "ymax")


def _gap(values: Array, groups: Array) -> float:
    """The least distance between distinct positions within a group, or failing that between any."""
    for parts in ([values[groups == group] for group in np.unique(groups)], [values]):
        steps = np.concatenate([np.diff(np.unique(part[np.isfinite(part)])) for part in parts])
        if len(steps):
            return float(steps.min())
    return 1.0


def _dodge(mark: Mark, along: str, width: float) -> tuple[Array, float]:
    """Positions with the groups side by side, and the width left to each."""
    place = mark.table[along]
    by_default = mark.geom in ("col", "boxplot") and mark.options.position is None
    keys = [mark.table[name] for name in ("fill", "color") if name in mark.table and is_text(mark.table[name])]
    if not keys or not (by_default or mark.options.position == "dodge"):
        return place, width
    levels, group = codes(zip(*keys, strict=True))
    facets = mark.table.get("facet", np.zeros(len(place)))
    if len(set(zip(place.tolist(), facets.tolist(), strict=True))) == len(place):
        return place, width
    return place + ((group + 0.5) / len(levels) - 0.5) * width, width / len(levels)


def lower(mark: Mark, levels_on: set[str]) -> list[Mark]:
    """`levels_on` names the axes that hold levels."""
    table = mark.table
    sideways = "xmin" in table and "y" in table if mark.geom != "col" else levels_on == {"y"}
    along, across = ("y", "x") if sideways or (levels_on == {"y"} and mark.geom == "point") else ("x", "y")
    width = 0.0
    if (
        along in table
        and mark.geom != "path"
        and (mark.geom in ("col", "boxplot", "errorbar") or mark.options.position == "dodge")
    ):
        usual = {"col": 0.9 if along in levels_on else 1.0, "boxplot": 0.7}.get(mark.geom, 0.5)
        table[along], width = _dodge(
            mark,
            along,
            (mark.options.width or usual) * (1 if along in levels_on else _gap(table[along], table["group"])),
        )
    match mark.geom:
        case "line" | "step" | "area" | "ribbon":
            mark.table = table = take(table, np.lexsort((table["x"], table["group"])))
            if mark.geom == "line":
                return lower(replace(mark, geom="path"), levels_on)
            if mark.geom == "area":
                return [mark.but("ribbon", {"ymin": np.zeros(height(table)), "ymax": table["y"]}, ("y",))]
            return [replace(mark, loose=mark.geom == "ribbon")]
        case "path" if "color" in table and not is_text(table["color"]):
            # A colour that changes along a line is drawn piece by piece.
            ordered = take(table, np.argsort(table["group"], kind="stable"))
            starts = np.flatnonzero(np.diff(ordered["group"]) == 0)
            pieces = take(ordered, starts) | {"xend": ordered["x"][starts + 1], "yend": ordered["y"][starts + 1]}
            return [replace(mark, geom="segment", table=pieces)]
        case "col":
            sides = {f"{along}min": table[along] - width / 2, f"{along}max": table[along] + width / 2}
            ends = {f"{across}min": np.zeros(height(table)), f"{across}max": table[across]}
            return [mark.but("rect", sides | ends, ("x", "y"))]
        case "linerange" | "pointrange" | "errorbar":
            return _range(mark, along, across, width)
        case "boxplot":
            return _box(mark, width)
        case _:
            return [mark]


def _range(mark: Mark, along: str, across: str, width: float) -> list[Mark]:
    table = mark.table
    low, high = table[f"{across}min"], table[f"{across}max"]
    line = mark.but(
        "segment", {f"{along}end": table[along], across: low, f"{across}end": high}, (*_RANGE, "shape", "size")
    )
    line.loose = True
    if mark.geom == "pointrange":
        return [line, mark.but("point", {}, (*_RANGE, "linetype"))]
    if mark.geom == "errorbar":
        cap = {along: table[along] - width / 2, f"{along}end": table[along] + width / 2}
        line.table = stack(
            [line.table, *(line.table | cap | {across: end, f"{across}end": end} for end in (low, high))]
        )
    return [line]


def _box(mark: Mark, width: float) -> list[Mark]:
    table = mark.table
    x, left, right = table["x"], table["x"] - width / 2, table["x"] + width / 2
    whisker = mark.but(
        "segment", {"x": x, "xend": x, "y": table["ymin"], "yend": table["ymax"]}, (*_BOX, "fill"), alpha=1
    )
    box = mark.but(
        "rect", {"xmin": left, "xmax": right, "ymin": table["lower"], "ymax": table["upper"]}, _BOX, outline=True
    )
    middle = {"x": left, "xend": right, "y": table["middle"], "yend": table["middle"]}
    return [whisker, box, mark.but("segment", middle, (*_BOX, "fill"), linewidth=mark.style.linewidth * 2, alpha=1)]


def drop_undefined(mark: Mark) -> Mark:
    """Rows without a position are not drawn, and a line is broken where they were."""
    placed = np.ones(height(mark.table), dtype=bool)
    for name in [*positions(mark, "x"), *positions(mark, "y"), *({"slope", "intercept"} & mark.table.keys())]:
        mark.table[name] = np.asarray(mark.table[name], dtype=float)
        placed &= np.isfinite(mark.table[name])
    if not placed.all():
        mark.table["group"] = codes(zip(mark.table["group"].tolist(), np.cumsum(~placed).tolist(), strict=True))[1]
        mark.table = take(mark.table, placed)
    return mark
