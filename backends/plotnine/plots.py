"""A Figure as the plotnine object that a user would have written."""

import operator
from dataclasses import asdict
from functools import reduce
from typing import Any

# plotnine evaluates a user's `aes("np.log(score)")` among the names of the module that made the plot.
import numpy as np  # noqa: F401
import pandas as pd  # noqa: F401
import plotnine as p9

from ...grammar.figure import Figure, Panel
from .axes import scales_for
from .facets import facets_for
from .fitting import FitText
from .flipping import flip, needs_flip
from .frames import Frames
from .layers import geom_for
from .legends import legends_for
from .rewrites import rewrite
from .text import plain
from .themes import theme_for


def to_plot(figure: Figure) -> Any:
    """A ggplot, or for several panels a composition of them."""
    whole, wrapped = asdict(figure.heading), asdict(figure.wrapped_heading)
    rows = []
    for down, row in enumerate(figure.rows):
        plots = []
        for across, panel in enumerate(row):
            texts = {name: plain(wrapped[name]) for name in _heading_parts(figure, down, across) if wrapped[name]}
            headings = {text: whole[name] for name, text in texts.items()}
            plot = _ggplot(panel)
            # Unlike `+`, this does not copy the plot for each part.
            plot += [
                p9.labs(title=texts.get("title"), subtitle=texts.get("subtitle"), caption=texts.get("footnote")),
                *legends_for(panel, figure.room_of(panel)),
                theme_for(figure, panel),
                FitText(headings, panel.x, panel.y, len(row), panel.aspect is not None),
            ]
            plots.append(plot)
        rows.append(reduce(operator.or_, plots))
    return reduce(operator.truediv, rows)


def _heading_parts(figure: Figure, down: int, across: int) -> list[str]:
    """A composition has no heading of its own, so the plots at its left carry it."""
    parts = []
    if across == 0 and down == 0:
        parts += ["title", "subtitle"]
    if across == 0 and down == len(figure.rows) - 1:
        parts.append("footnote")
    return parts


def _ggplot(panel: Panel) -> Any:
    flipped = needs_flip(panel)
    panel = rewrite(flip(panel) if flipped else panel, flipped)
    frames = Frames(panel)
    titles = {"x": panel.x.title, "y": panel.y.title} | {legend.look: legend.title for legend in panel.legends}
    mapping = {name: frames.name(column) for name, column in panel.mapping.items()}
    plot = p9.ggplot(frames.data(panel.frame), p9.aes(**mapping))
    plot += [
        *(geom_for(layer, panel, frames) for layer in panel.layers),
        *scales_for("x", panel, vertical=flipped),
        *scales_for("y", panel, vertical=not flipped),
        *facets_for(panel, frames, flipped),
        p9.labs(**{name: plain(title) for name, title in titles.items()}),
    ]
    if flipped:
        plot += p9.coord_flip()
    return plot
