"""Sizes a figure, and sets its panels under its heading."""

from dataclasses import replace

from .. import limits
from ..common import lettering
from ..errors import SpecError
from ..figure import FOOTNOTE_POINTS, SUBTITLE_POINTS, TITLE_POINTS, Figure, Heading, Theme
from .frames import FrameMaker
from .mappings import MappedPlot
from .panels import SMALLEST, Draft, draft_of

_WIDEST = 24
_GAPS = 0.4


def build_figure(
    plot: MappedPlot, frames: FrameMaker, heading: Heading, size: tuple[float, float] | None, theme: Theme
) -> Figure | None:
    """None where no stat has anything to draw."""
    drafts = [[draft for panel in row if (draft := draft_of(panel, frames))] for row in plot.grid]
    drafts = [row for row in drafts if row]
    if not drafts:
        return None
    footnotes = dict.fromkeys(footnote for row in drafts for draft in row for footnote in draft.footnotes)
    heading = replace(heading, footnote=" ".join(filter(None, [*footnotes, heading.footnote])))
    wide, tall = size or _natural_size(drafts)
    text = _height(heading.wrapped(wide))
    if not size:
        tall = min(round(tall + text, 1), limits.FIGURE_INCHES)
    each = (tall - text) / len(drafts)
    rows = tuple(tuple(draft.finish(wide / len(row), each, frames.notes) for draft in row) for row in drafts)
    if size and min(min(panel.size) for row in rows for panel in row) <= SMALLEST:
        raise SpecError(
            f"a `size` of {wide:g} by {tall:g} inches leaves no room inside the text. Enlarge it, or drop some text, "
            'as in `labels: {subtitle: ""}`.'
        )
    return Figure(heading, rows, (wide, tall), theme)


def _height(heading: Heading) -> float:
    lines = (heading.title, TITLE_POINTS), (heading.subtitle, SUBTITLE_POINTS), (heading.footnote, FOOTNOTE_POINTS)
    return _GAPS + sum(lettering.height(text, points) for text, points in lines)


def _natural_size(drafts: list[list[Draft]]) -> tuple[float, float]:
    """Panels that share a figure each take somewhat less than they would alone."""
    sizes = [[draft.natural_size() for draft in row] for row in drafts]
    wide = max(sum(w for w, _ in row) * (1 if len(row) == 1 else 0.7) for row in sizes)
    tall = max(t for row in sizes for _, t in row) * (len(drafts) * 0.8 if len(drafts) > 1 else 1)
    return round(min(wide, _WIDEST), 1), tall
