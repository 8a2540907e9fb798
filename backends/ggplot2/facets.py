"""`facet_wrap()` and `facet_grid()`."""

from collections.abc import Sequence
from typing import Any

from ...grammar.common.tables import height
from ...grammar.figure import Panel, Strip
from .names import Names
from .syntax import Code, call, lookup


def facet(panel: Panel, names: Names) -> Code | None:
    facets = panel.facets
    if facets is None or not all(_has_rows(panel, strip) for strip in facets.strips):
        return None
    options: dict[str, Any] = {}
    if facets.wrap and facets.ncol:
        options["ncol"] = facets.ncol
    if facets.scales != "fixed":
        options["scales"] = facets.scales
    if labels := {names.column(strip.column): _labels(strip) for strip in facets.strips if strip.labels}:
        options["labeller"] = call("labeller", **labels)
    if facets.wrap:
        return call("facet_wrap", _variables(facets.wrap, names), **options)
    sides = {"rows": facets.rows, "cols": facets.cols}
    return call(
        "facet_grid", **{side: _variables(strips, names) for side, strips in sides.items() if strips}, **options
    )


def _has_rows(panel: Panel, strip: Strip) -> bool:
    """ggplot2 refuses to make no facets."""
    frames = [panel.frame, *(layer.frame for layer in panel.layers)]
    return any(frame and strip.column in frame.table and height(frame.table) for frame in frames)


def _variables(strips: Sequence[Strip], names: Names) -> Code:
    return call("vars", *(names.column(strip.column) for strip in strips))


def _labels(strip: Strip) -> Code:
    labels = {level: strip.labels.get(level, level) for level in strip.levels}
    prefix = labels[strip.levels[0]].removesuffix(strip.levels[0])
    if all(text == prefix + level for level, text in labels.items()):
        return Code(f"function(level) {call('paste0', prefix, Code('level'))}")
    if "" not in labels:
        return lookup(labels)
    # R finds no element by an empty name.
    position = call("match", Code("level"), list(labels))
    return Code(f"function(level) {call('c', *labels.values())}[{position}]")
