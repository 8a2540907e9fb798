"""Legends as plotnine's scales and guides. Guides stand apart where they can, to outlast a user's own scale."""

from functools import partial
from typing import Any

import plotnine as p9
from mizani.bounds import squish

from ...grammar.common import lettering
from ...grammar.figure import BASE_POINTS, MISSING_COLOR, Legend, Panel
from ..breaks import linear
from ..keys import KEY_INCHES, in_a_row, keyed_layers, own_marks
from . import ticks
from .frames import to_dates
from .text import plain, relabelled
from .units import LINETYPES, SHAPES, dot_size

_NUMBER_KEYS_INCHES = 4
"""What a row of keys for numbers may take."""
_FILLED = ("area", "ribbon", "col", "rect", "tile", "boxplot")


def legends_for(panel: Panel, inches: tuple[float, float]) -> list[Any]:
    """`inches` is the size of the panel's part of the figure, were its text of the usual size."""
    scales = {legend.look: _scale(legend) for legend in panel.legends}
    guides: dict[str, Any] = {legend.look: "none" for legend in panel.legends if not legend.shown}
    for first, *others in _merged(panel):
        overrides, layout = _overrides([first, *others], panel), _layout(first, panel, inches)
        if marks := _own_marks([first, *others], panel):
            # These go by the scale's levels, so they must go when a user replaces it.
            scales[first.look].guide = p9.guide_legend(override_aes=overrides | marks, **layout)
        elif overrides or layout:
            guides[first.look] = p9.guide_legend(override_aes=overrides, **layout)
    for legend in panel.legends:
        is_of_keys = legend.shown and not legend.levels and legend.look in ("size", "alpha")
        if (
            is_of_keys
            and panel.has_legends_across
            and inches[0] < _NUMBER_KEYS_INCHES + lettering.width(legend.title, BASE_POINTS)
        ):
            guides[legend.look] = p9.guide_legend(ncol=2, byrow=True, theme=p9.theme(legend_title_position="top"))
    return [*scales.values(), p9.guides(**guides)]


def _merged(panel: Panel) -> list[list[Legend]]:
    """The legends of each discrete key. plotnine draws it with the guide of the first."""
    keys: dict[tuple[str, tuple[str, ...]], list[Legend]] = {}
    for legend in panel.legends:
        if legend.shown and legend.levels:
            keys.setdefault((legend.title, legend.levels), []).append(legend)
    return list(keys.values())


def _scale(legend: Legend) -> Any:
    values = [_value(legend, value) for value in legend.values]
    if not legend.levels:
        return _continuous_scale(legend, values)
    options: dict[str, Any] = {"limits": list(legend.levels)}
    if labels := relabelled(legend.levels, legend.labels):
        options["labels"] = labels
    return getattr(p9, f"scale_{legend.look}_manual")(dict(zip(legend.levels, values, strict=True)), **options)


def _value(legend: Legend, value: Any) -> Any:
    if legend.look == "shape":
        return SHAPES[value]
    if legend.look == "linetype":
        return LINETYPES[value]
    return dot_size(value) if legend.look == "size" else value


def _continuous_scale(legend: Legend, values: list[Any]) -> Any:
    options: dict[str, Any] = {"limits": legend.limits, "oob": partial(squish, only_finite=False)}
    if legend.format == "date":
        limits = legend.limits and tuple(to_dates(legend.limits))
        options |= {"trans": "datetime", "limits": limits, "labels": ticks.date_labels}
    else:
        options["labels"] = partial(_labels, legend)
    if legend.format == "exact":
        options["breaks"] = lambda ends: linear(ends[0], ends[1], most=5, whole=ends[1] - ends[0] >= 1)
    if legend.look in ("size", "alpha"):
        return getattr(p9, f"scale_{legend.look}_continuous")(range=tuple(values), **options)
    options["na_value"] = MISSING_COLOR
    if legend.midpoint is None:
        return getattr(p9, f"scale_{legend.look}_gradient")(*values, **options)
    return getattr(p9, f"scale_{legend.look}_gradient2")(*values, midpoint=legend.midpoint, **options)


def _labels(legend: Legend, breaks: Any) -> list[str]:
    return [plain(label) for label in ticks.aligned(ticks.number_labels(list(breaks), legend.format))]


def _own_marks(merged: list[Legend], panel: Panel) -> dict[str, list[Any]]:
    marks, looks = own_marks(merged, panel), {legend.look for legend in merged}
    shapes = [SHAPES[shape] if shape else "none" for shape, _ in marks]
    lines = [LINETYPES[line] if line else "none" for _, line in marks]
    return {look: own for look, own in (("shape", shapes), ("linetype", lines)) if own and look not in looks}


def _overrides(merged: list[Legend], panel: Panel) -> dict[str, Any]:
    """What makes a key of faint or tiny marks readable."""
    layers = keyed_layers(merged, panel)
    overrides = {}
    faint = [(layer.style.alpha or 1) < (0.3 if layer.geom in _FILLED else 1) for layer in layers]
    if faint and all(faint) and not any(legend.look == "alpha" for legend in merged):
        overrides["alpha"] = 0.5 if any(layer.geom in _FILLED for layer in layers) else 1
    dots = [legend.dot for legend in merged if legend.dot]
    # In plotnine `size` is a line's width too.
    if dots and all(layer.geom in ("point", "text") for layer in layers):
        overrides["size"] = dot_size(dots[0])
    return overrides


def _layout(legend: Legend, panel: Panel, inches: tuple[float, float]) -> dict[str, Any]:
    """plotnine sets 5 keys in a row or 15 in a column, whatever the room."""
    wide, high = inches
    count = len(legend.levels)
    if not panel.has_legends_across:
        rows = max(4, int((high - 1) / KEY_INCHES))
        return {"ncol": -(-count // rows)} if rows < min(count, 15) or 15 < count <= rows else {}
    columns = in_a_row(legend, wide)
    if count <= min(columns, 5):
        return {}
    if columns >= 2:
        return {"ncol": min(columns, count), "byrow": True}
    title_above = p9.theme(legend_title_position="top")
    return {"ncol": min(max(1, in_a_row(legend, wide, beside_title=False)), count), "byrow": True, "theme": title_above}
