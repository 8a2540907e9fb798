"""Sizes a figure, and sets its panels under its title and over its caption."""

from dataclasses import dataclass, replace

from .. import limits
from ..common import lettering
from ..errors import SpecError
from ..figure import CAPTION_POINTS, SUBTITLE_POINTS, TITLE_POINTS, Figure, Theme
from ..spec import layers
from .compute import Computed
from .panels import SMALLEST, Draft

_MARGINS = 0.3
_WIDEST = 18


@dataclass(frozen=True)
class Heading:
    title: str
    subtitle: str
    caption: str

    def wrapped(self, inches: float) -> "Heading":
        title = lettering.wrap(self.title, inches, TITLE_POINTS, 3)
        return Heading(
            title,
            lettering.wrap(self.subtitle, inches, SUBTITLE_POINTS),
            lettering.wrap(self.caption, inches, CAPTION_POINTS),
        )

    @property
    def height(self) -> float:
        lines = zip(
            (self.title, self.subtitle, self.caption), (TITLE_POINTS, SUBTITLE_POINTS, CAPTION_POINTS), strict=True
        )
        return 0.4 + sum(lettering.height(*line) for line in lines)


def build(
    grid: list[list[layers.Panel]], computed: Computed, heading: Heading, size: tuple[float, float] | None, theme: Theme
) -> Figure | None:
    """None where no stat has anything to draw."""
    drafts = [[Draft(panel, computed) for panel in row] for row in grid]
    if not any(mark.options.stat for row in drafts for draft in row for mark in draft.marks):
        return None
    wide, tall = size or _natural_size(drafts)
    heading = heading.wrapped(wide - _MARGINS)
    if size:
        # In a small figure the panels come first; the page still has the caption.
        briefer = [heading, replace(heading, caption="")]
        heading = next((h for h in briefer if h.height <= tall / 2), replace(heading, caption="", subtitle=""))
    else:
        tall = min(round(tall + heading.height, 1), limits.FIGURE_INCHES)
    each = (tall - heading.height) / len(drafts)
    rows = tuple(tuple(draft.finish(wide / len(row), each) for draft in row) for row in drafts)
    if size and min(min(panel.size) for row in rows for panel in row) <= SMALLEST:
        raise SpecError(f"a `size` of {wide:g} by {tall:g} inches leaves no room inside the labels. Enlarge it.")
    return Figure(heading.title, heading.subtitle, heading.caption, rows, (wide, tall), theme)


def _natural_size(drafts: list[list[Draft]]) -> tuple[float, float]:
    """Panels that share a figure each take somewhat less than they would alone."""
    sizes = [[draft.natural_size() for draft in row] for row in drafts]
    wide = max(sum(w for w, _ in row) * (1 if len(row) == 1 else 0.7) for row in sizes)
    tall = max(t for row in sizes for _, t in row) * (len(drafts) * 0.8 if len(drafts) > 1 else 1)
    return min(wide, _WIDEST), tall
