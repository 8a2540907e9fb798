"""What a legend's keys should show, and how many fit in a row. No library works either out."""

from ..grammar.common import lettering
from ..grammar.figure import BASE_POINTS, MARGIN_INCHES, TICK_POINTS, Layer, Legend, Linetype, Panel, Shape

KEY_INCHES = 0.27
"""A key's side, with the gap to the next."""
_Y_AXIS_INCHES = 0.6


def keyed_layers(merged: list[Legend], panel: Panel) -> list[Layer]:
    looks = {legend.look for legend in merged}
    return [layer for layer in panel.layers if layer.in_legend and looks & {*layer.mapping, *layer.literals}]


def own_marks(merged: list[Legend], panel: Panel) -> list[tuple[Shape | None, Linetype | None]]:
    """Each level's point and line, where levels come from different layers. A ggplot draws all layers in every key."""
    layers, first = keyed_layers(merged, panel), merged[0]
    if not any(first.look in layer.literals for layer in layers):
        return []
    shapes: dict[str, Shape] = {}
    lines: dict[str, Linetype] = {}
    for layer in layers:
        levels = [layer.literals[first.look]] if first.look in layer.literals else []
        if layer.frame and first.look in layer.mapping:
            levels = list(layer.frame.table[layer.mapping[first.look]])
        if layer.geom in ("point", "pointrange"):
            shapes |= dict.fromkeys(levels, layer.style.shape or "circle")
        if layer.geom not in ("point", "text", "blank"):
            lines |= dict.fromkeys(levels, layer.style.linetype or "solid")
    return [(shapes.get(level), lines.get(level)) for level in first.levels]


def in_a_row(legend: Legend, wide: float, beside_title: bool = True) -> int:
    """How many keys fit across a panel of this width, at the usual size of text."""
    longest = max(lettering.width(legend.labels.get(level, level), TICK_POINTS) for level in legend.levels)
    # The legend is centred on the panel, which the y axis pushes to the right.
    room = wide - MARGIN_INCHES - _Y_AXIS_INCHES - (lettering.width(legend.title, BASE_POINTS) if beside_title else 0)
    return int(room / (longest + KEY_INCHES + 0.1))
