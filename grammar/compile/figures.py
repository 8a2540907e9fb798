"""Sizes a figure and its text, and sets its panels under its heading.

Panels are laid out as if their text had the usual size: smaller text is the same as a larger figure. So the inches of a
`Draft` are the figure's own, over its theme's `zoom`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from .. import limits
from ..common import fonts, lettering
from ..errors import SpecError, choices, quoted
from ..figure import (
    BASE_POINTS,
    FOOTNOTE_POINTS,
    SUBTITLE_POINTS,
    TEXT_SIZE,
    TITLE_POINTS,
    Figure,
    Heading,
    Layer,
    LegendPosition,
    Panel,
    Theme,
)
from ..spec.theme import Aspect, ThemeSpec
from .frames import FrameMaker
from .mappings import MappedPlot
from .panels import SMALLEST, Draft, draft_of

_WIDEST = 24
_NARROWEST = 4.8
"""A figure is not trimmed to less, for the sake of its heading."""
_NARROW = 5
"""In fewer inches, legends go under the panel."""
_GAPS = 0.4
_BASE_SIZES = {5.5: BASE_POINTS, 4.25: 9, 0: 8}
"""For a figure of at least so many inches across."""
_SMALLEST_BASE_SIZE = 6
_LEAST_PLOTTING_SHARE = 0.25
"""Of a figure's area. With less, its text is too large for it."""

Drafts = list[list[Draft]]


@dataclass(frozen=True)
class _Attempt:
    """The figure at one size of text."""

    figure: Figure
    losses: list[str]
    """Notes on the text that found no room."""
    has_room: bool
    plotting_share: float

    @property
    def will_do(self) -> bool:
        return self.has_room and not self.losses and self.plotting_share >= _LEAST_PLOTTING_SHARE


def build_figure(
    plot: MappedPlot, frames: FrameMaker, heading: Heading, caption: str, look: ThemeSpec, aspect: Aspect | None
) -> Figure | None:
    """None where no stat has anything to draw."""
    drafts = [
        [_styled(draft, look, aspect) for panel in row if (draft := draft_of(panel, frames))] for row in plot.grid
    ]
    drafts = [row for row in drafts if row]
    if not drafts:
        return None
    footnotes = _footnotes([draft for row in drafts for draft in row])
    is_unwanted = plot.grid[0][0].spec.labels.footnote == ""
    footnote = "" if is_unwanted else " ".join(filter(None, [*footnotes, heading.footnote]))
    lines = [caption if look.captions == "inside" else "", footnote]
    attempt = _best(_attempts(drafts, replace(heading, footnote="\n".join(filter(None, lines))), look))
    _refuse_impossible_size(attempt, look)
    frames.notes += attempt.losses
    return attempt.figure


def _footnotes(drafts: list[Draft]) -> list[str]:
    """One that is true of only some panels says which."""
    found = []
    for footnote in dict.fromkeys(footnote for draft in drafts for footnote in draft.footnotes):
        numbers = [str(number) for number, draft in enumerate(drafts, 1) if footnote in draft.footnotes]
        found.append(footnote if len(numbers) == len(drafts) else f"Plot {', '.join(numbers)}: {footnote}")
    return found


def font_of(look: ThemeSpec) -> fonts.Font | None:
    """None for the default."""
    if look.font is None or look.font.casefold() == fonts.DEFAULT.casefold():
        return None
    if found := fonts.find(look.font):
        return found
    raise SpecError(
        f"the font {quoted(look.font)} is not installed on this machine. Install it, or remove `font` for "
        f"{fonts.DEFAULT}, which has Helvetica's widths. {choices(look.font, fonts.families(), 'It has')}"
    )


def _styled(draft: Draft, look: ThemeSpec, aspect: Aspect | None) -> Draft:
    if look.legend == "none":
        draft = replace(draft, legends=tuple(replace(legend, shown=False) for legend in draft.legends))
    return replace(draft, aspect=None if aspect == "free" else aspect)


def _attempts(drafts: Drafts, heading: Heading, look: ThemeSpec) -> Iterator[_Attempt]:
    """From the likeliest. Text of no given size shrinks to fit a figure, and a figure of none grows to fit its text."""
    theme = Theme(look.base, font_of(look), look.base_size or BASE_POINTS, look.dpi)
    position = _legend_position(drafts, look)
    if not look.size:
        yield _attempt(drafts, heading, theme, _natural_size(drafts, heading, theme, position, 1), position)
        if theme.zoom > 1:
            size = _natural_size(drafts, heading, theme, position, theme.zoom)
            yield _attempt(drafts, heading, theme, size, position)
        return
    wide = look.size[0]
    largest = next(points for inches, points in _BASE_SIZES.items() if wide >= inches)
    for base_size in [look.base_size] if look.base_size else range(int(largest), _SMALLEST_BASE_SIZE - 1, -1):
        theme = replace(theme, base_size=float(base_size))
        if len(look.size) > 1:
            yield _attempt(drafts, heading, theme, (wide, look.size[1]), position)
        else:
            narrow = [[draft.rewrapped(wide / theme.zoom / len(row)) for draft in row] for row in drafts]
            yield _attempt(
                narrow, heading, theme, (wide, _height_for(wide, narrow, heading, theme, position)), position
            )


def _best(attempts: Iterator[_Attempt]) -> _Attempt:
    """The first that will do; or else the first of those that lose least."""
    tried = []
    for attempt in attempts:
        if attempt.will_do:
            return attempt
        tried.append(attempt)
    if whole := [attempt for attempt in tried if attempt.has_room and not attempt.losses]:
        return max(whole, key=lambda attempt: round(attempt.plotting_share, 1))
    return min(tried, key=lambda attempt: (not attempt.has_room, len(attempt.losses)))


def _legend_position(drafts: Drafts, look: ThemeSpec) -> LegendPosition:
    if look.legend and look.legend != "none":
        return look.legend
    return "bottom" if look.size and look.size[0] / max(map(len, drafts)) < _NARROW else "right"


def _attempt(
    drafts: Drafts, heading: Heading, theme: Theme, size: tuple[float, float], position: LegendPosition
) -> _Attempt:
    wide, tall = (inches / theme.zoom for inches in size)
    each = (tall - _height(heading, wide)) / len(drafts)
    losses: list[str] = []
    rows = [[draft.finish(wide / len(row), each, position, losses) for draft in row] for row in drafts]
    plotting = sum(
        panel.size[0] * panel.size[1] * len(draft.grid.cells)
        for own_drafts, panels in zip(drafts, rows, strict=True)
        for draft, panel in zip(own_drafts, panels, strict=True)
    )
    figure = Figure(heading, tuple(tuple(_zoomed(panel, theme) for panel in row) for row in rows), size, theme)
    has_room = all(min(panel.size) > SMALLEST for row in rows for panel in row)
    return _Attempt(figure, list(dict.fromkeys(losses)), has_room, plotting / (wide * tall))


def _zoomed(panel: Panel, theme: Theme) -> Panel:
    """In the figure's own inches, and with marks that suit its text."""
    if theme.zoom == 1:
        return panel
    size = panel.size[0] * theme.zoom, panel.size[1] * theme.zoom
    return replace(panel, size=size, layers=tuple(_with_scaled_marks(layer, theme) for layer in panel.layers))


def _with_scaled_marks(layer: Layer, theme: Theme) -> Layer:
    size, linewidth = layer.style.size or _usual_size(layer), layer.style.linewidth
    style = replace(layer.style, size=size and theme.points(size), linewidth=linewidth and theme.points(linewidth))
    return replace(layer, style=style)


def _usual_size(layer: Layer) -> float | None:
    return None if "size" in layer.mapping else {"text": TEXT_SIZE, "point": 1.5, "pointrange": 1.5}.get(layer.geom)


def _refuse_impossible_size(attempt: _Attempt, look: ThemeSpec) -> None:
    wide, tall = attempt.figure.size
    if look.size and not attempt.has_room:
        remedy = f"give the width alone, as `size: {wide:g}`" if len(look.size) > 1 else "use fewer facets"
        raise SpecError(
            f"a `size` of {wide:g} by {tall:g} inches leaves no room inside the text. Enlarge it; "
            f'{"lower `base_size`" if look.base_size else remedy}; or drop some text, as in `labels: {{subtitle: ""}}`.'
        )
    if (pixels := wide * tall * look.dpi**2) > limits.FIGURE_PIXELS:
        raise SpecError(
            f"a figure of {wide:g} by {tall:g} inches at {look.dpi} dpi has {pixels:,.0f} pixels, and the limit is "
            f"{limits.FIGURE_PIXELS:,}. Lower `dpi` or `size`; SVG and PDF are sharp at any `dpi`."
        )


def _height(heading: Heading, wide: float) -> float:
    own = heading.wrapped(wide)
    lines = (own.title, TITLE_POINTS), (own.subtitle, SUBTITLE_POINTS), (own.footnote, FOOTNOTE_POINTS)
    return _GAPS + sum(lettering.height(text, points) for text, points in lines)


def _natural_size(
    drafts: Drafts, heading: Heading, theme: Theme, position: LegendPosition, enlarged: float
) -> tuple[float, float]:
    """Panels that share a figure each take somewhat less than they would alone."""
    sizes = [[draft.natural_size(position) for draft in row] for row in drafts]
    wide = max(sum(w for w, _ in row) * (1 if len(row) == 1 else 0.7) for row in sizes)
    tall = max(t for row in sizes for _, t in row) * (len(drafts) * 0.8 if len(drafts) > 1 else 1)
    wide, tall = (inches * enlarged / theme.zoom for inches in (min(wide, _WIDEST), tall))
    if len(sizes) == len(sizes[0]) == 1:
        spare_width, spare_height = drafts[0][0].spare(wide, tall, position)
        wide, tall = max(wide - spare_width, min(wide, _NARROWEST)), tall - spare_height
    return _rounded(wide * theme.zoom), _rounded((tall + _height(heading, wide)) * theme.zoom)


def _height_for(inches: float, drafts: Drafts, heading: Heading, theme: Theme, position: LegendPosition) -> float:
    """Of a figure whose width is given."""
    wide = inches / theme.zoom
    tallest = max(draft.height_for(wide / len(row), position) for row in drafts for draft in row)
    return _rounded((tallest * len(drafts) + _height(heading, wide)) * theme.zoom)


def _rounded(inches: float) -> float:
    return min(round(inches, 1), limits.FIGURE_INCHES)
