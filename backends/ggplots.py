"""What plotnine and ggplot2 share: the constants that each geom takes, in ggplot2's names and units."""

from typing import Any, assert_never

from ..grammar.figure import Layer

_LINE = ("color", "linewidth", "linetype")


def constants(layer: Layer) -> dict[str, Any]:
    """Those that the layer does not map to a column."""
    names: tuple[str, ...]
    match layer.geom:
        case "point":
            names = ("color", "size", "shape")
        case "path" | "segment" | "hline" | "vline" | "abline":
            names = _LINE
        case "step":
            names = (*_LINE, "direction")
        case "ribbon":
            names = ("fill",)
        case "rect":
            names = ("fill", *(_LINE if layer.style.outline else ()))
        case "text":
            names = ("color", "size", "vjust")
        case _:
            assert_never(layer.geom)
    return {name: getattr(layer.style, name) for name in (*names, "alpha") if name not in layer.table}
