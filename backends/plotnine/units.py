"""ggplot2's sizes, shapes and line types, as plotnine's."""

import math
from typing import Any

from ...grammar.figure import Linetype, Shape, dot_points, line_points

_FACTOR = math.sqrt(math.pi)
"""plotnine multiplies sizes by this to get points."""
LINEWIDTH = 0.5
"""ggplot2's default."""
STROKE = 0.5
"""plotnine's outline of a point. It adds twice this to the point's size."""
SHAPES: dict[Shape, str] = {"circle": "o", "triangle": "^", "square": "s", "diamond": "D", "plus": "+", "cross": "x"}
LINETYPES: dict[Linetype, Any] = {
    "solid": "solid",
    "dashed": "dashed",
    "dotted": "dotted",
    "dotdash": "dashdot",
    "longdash": (0, (7, 3)),
    "twodash": (0, (2, 2, 6, 2)),
}
_SHAPE_SIZES: dict[Shape | None, float] = {"diamond": 0.62, "square": 0.85}


def line_size(linewidth: float) -> float:
    return line_points(linewidth) / _FACTOR


def dot_size(size: float, shape: Shape | None = None) -> float:
    """Of a point without an outline."""
    return dot_points(size) / _FACTOR * _SHAPE_SIZES.get(shape, 1)
