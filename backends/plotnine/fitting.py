"""Fits a plot's text to the room that it turns out to have.

That room is known only when the plot is drawn: a user's theme resets its size, and `|` halves it. So this waits for the
layout, and then breaks long headings again and thins out crowded ticks. Text that fits is left alone.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from matplotlib.artist import Artist
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from ...grammar.common import lettering
from ...grammar.figure import Axis
from .text import plain

_EDGE_INCHES = 0.06
_OVERHANG_INCHES = 0.15
_GAP_POINTS = 2
_SAFE_SHARE = 0.97
"""Other lines may have other letters than the one that was measured."""


@dataclass(frozen=True)
class FitText:
    """A part of a plot, added with `+`. plotnine draws it as it would a watermark, once the plot's texts exist."""

    headings: dict[str, str]
    """The unbroken text of each, by the text that the plot was given."""
    x: Axis
    y: Axis
    panels_across: int
    """How many plots of a composition the headings run over."""
    has_aspect: bool

    def __radd__(self, plot: Any) -> Any:
        plot.watermarks.append(self)
        return plot

    def draw(self, figure: Any) -> None:
        figure.add_artist(Fitter(self, figure))


class Fitter(Artist):
    """Draws nothing, but comes after the layout and before all else."""

    zorder = -10_000

    def __init__(self, plan: FitText, figure: Any) -> None:
        super().__init__()
        self._plan, self._page = plan, figure
        # The plot's facets and texts are the figure's latest, and until the layout its facets fill all of its room.
        grid = figure.axes[-1].get_gridspec()
        self._facets = [axes for axes in figure.axes if axes.get_gridspec() is grid]
        self._part = Bbox.union([axes.get_position() for axes in self._facets])
        latest = {text.get_text(): text for text in figure.texts}
        self._texts = [
            (latest[shown], whole, plan.panels_across) for shown, whole in plan.headings.items() if shown in latest
        ]
        self._headings = [text for text, _, _ in self._texts]
        if plain(plan.x.title) in latest:
            self._texts.append((latest[plain(plan.x.title)], plan.x.title.replace("\n", " "), 1))
        self._y_title = latest.get(plain(plan.y.title))

    def draw(self, renderer: Any) -> None:
        if self._page.get_layout_engine():
            self.fit(renderer)

    def fit(self, renderer: Any) -> None:
        self._flush_left(renderer)
        changed = [self._break_again(*text, renderer) for text in self._texts]
        changed.append(self._break_y_title(renderer))
        if self._plan.x.kind == "discrete":
            changed.append(self._turn_levels(renderer))
        if any(changed):
            self._page.get_layout_engine().execute(self._page)
            self._flush_left(renderer)
        if self._plan.x.kind != "discrete":
            for axes in self._facets:
                _thin_out(axes.get_xticklabels(), renderer)
            self._part_neighbours(renderer)
        if self._plan.y.kind != "discrete":
            for axes in self._facets:
                _thin_out(axes.get_yticklabels(), renderer)

    def _flush_left(self, renderer: Any) -> None:
        """plotnine indents the headings of a panel that its aspect narrows, although they were broken to run across."""
        if not self._plan.has_aspect:
            return
        page = self._page.bbox.width
        edge = self._part.x0 * page + 2 * _EDGE_INCHES * self._page.dpi
        boxes = [text.get_window_extent(renderer) for text in self._headings]
        panels = Bbox.union([axes.bbox for axes in self._facets])
        for text, box in zip(self._headings, boxes, strict=True):
            is_centred = abs(box.x0 + box.x1 - panels.x0 - panels.x1) < 2
            if edge < box.x0 < panels.x0 and not is_centred:
                text.set_x(text.get_position()[0] - (box.x0 - edge) / page)

    def _break_again(self, text: Text, whole: str, across: int, renderer: Any) -> bool:
        page, edge = self._page.bbox.width, _EDGE_INCHES * self._page.dpi
        left, right = self._part.x0 * page, min(self._part.x0 + self._part.width * across, 1) * page
        box = text.get_window_extent(renderer)
        if left <= box.x0 and box.x1 <= right - edge / 2:
            return False
        room = _room(box, Bbox.union([axes.bbox for axes in self._facets]), left + edge, right - edge)
        _break_to_fit(text, whole, box.width, room)
        return True

    def _break_y_title(self, renderer: Any) -> bool:
        """It may reach a little beyond the facets, beside the ticks and the strips."""
        if not self._y_title:
            return False
        room = Bbox.union([axes.bbox for axes in self._facets]).height + _OVERHANG_INCHES * self._page.dpi
        length = self._y_title.get_window_extent(renderer).height
        if length <= room:
            return False
        _break_to_fit(self._y_title, self._plan.y.title.replace("\n", " "), length, room)
        return True

    def _turn_levels(self, renderer: Any) -> bool:
        """No level may lose its label, so crowded ones stand upright."""
        rows = [axes.get_xticklabels() for axes in self._facets]
        if not any(labels and labels[0].get_rotation() == 0 and _are_crowded(labels, renderer, 0) for labels in rows):
            return False
        for labels in rows:
            for label in labels:
                label.set_rotation(90)
        return True

    def _part_neighbours(self, renderer: Any) -> None:
        """The last label of one facet may run into the first of the next."""
        for one, other in pairwise(axes.get_xticklabels() for axes in self._facets):
            if one and other and _are_crowded([one[-1], other[0]], renderer):
                one[-1].set_visible(False)


def _break_to_fit(text: Text, whole: str, length: float, room: float) -> None:
    """`length` is the text's as it stands, which tells how wide its font is. Both are in pixels."""
    share = room / length * _SAFE_SHARE
    text.set_text(plain(lettering.wrap(whole, share * lettering.width(text.get_text().replace("\\$", "$"), 1), 1)))


def _room(text: Bbox, panels: Bbox, left: float, right: float) -> float:
    """The width that a text may have between two edges, if it stays aligned as it is."""
    middle = (panels.x0 + panels.x1) / 2
    if abs((text.x0 + text.x1) / 2 - middle) < 1:
        return float(2 * min(middle - left, right - middle))
    if text.x0 < left or abs(text.x1 - panels.x1) < 1:
        return min(text.x1, right) - left
    return float(right - text.x0)


def _are_crowded(labels: list[Text], renderer: Any, gap: float = _GAP_POINTS) -> bool:
    pad = renderer.points_to_pixels(gap) / 2
    boxes = [label.get_window_extent(renderer).padded(pad, 0) for label in labels]
    return any(one.overlaps(other) for one, other in pairwise(boxes))


def _thin_out(labels: list[Text], renderer: Any) -> None:
    if not labels or labels[0].get_rotation() % 90:
        return
    every = 1
    while _are_crowded(labels[::every], renderer):
        every += 1
    for index, label in enumerate(labels):
        label.set_visible(index % every == 0)
