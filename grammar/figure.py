"""What a backend sees: a ggplot, described without any plotting library.

Layers have real geoms, and map aesthetics to the columns of real tables. Statistics, samples and jitter are finished.
Ranges, ticks, legends, dodging, stacking and boxes are left to the library that draws. All text is plain: no name,
level or title may be run as code or read as markup.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

import numpy as np

from .common import lettering
from .common.fonts import Font
from .common.tables import Array, Table
from .common.words import Format

BaseTheme = Literal["grey", "bw", "minimal", "classic"]
LegendPosition = Literal["right", "bottom", "top", "left"]
Transform = Literal["identity", "log10", "sqrt", "logit", "reverse"]
Linetype = Literal["solid", "dashed", "dotted", "dotdash", "longdash", "twodash"]
Shape = Literal["circle", "triangle", "square", "diamond", "plus", "cross"]
Position = Literal["identity", "dodge", "stack", "fill"]
Kind = Literal["continuous", "discrete", "date"]
Look = Literal["color", "fill", "linetype", "shape", "size", "alpha"]
"""The aesthetics that a legend explains."""
Geom = Literal[
    "point",
    "line",
    "path",
    "step",
    "area",
    "ribbon",
    "col",
    "rect",
    "tile",
    "segment",
    "linerange",
    "errorbar",
    "pointrange",
    "boxplot",
    "text",
    "rug",
    "hline",
    "vline",
    "abline",
    "blank",
]

X_AESTHETICS = ("x", "xend", "xmin", "xmax", "xintercept", "xlower", "xmiddle", "xupper")
Y_AESTHETICS = ("y", "yend", "ymin", "ymax", "yintercept", "lower", "middle", "upper")
POINTS_PER_MM = 72.27 / 25.4
"""ggplot2 gives text sizes in millimetres."""
DPI = 120
TITLE_POINTS, SUBTITLE_POINTS, FOOTNOTE_POINTS, BASE_POINTS, TICK_POINTS = 13.2, 10.0, 8.8, 11.0, 8.8
"""At the usual `base_size`. `Theme.points` scales them."""
TEXT_SIZE = 3.88
"""ggplot2's, for a layer of text."""
_WIDEST_FONT = 1.14
"""How much wider than Helvetica a font may be, as Verdana and DejaVu Sans are."""
MARGIN_INCHES = 0.3
"""Of both sides together."""
MISSING_COLOR = "#7F7F7F"
"""Of an undefined value on a continuous scale of colours."""


def line_points(linewidth: float) -> float:
    """The width in points that R gives a ggplot2 line."""
    return linewidth * POINTS_PER_MM * 0.75


def dot_points(size: float) -> float:
    """The diameter in points that R gives a ggplot2 point, with its outline."""
    return line_points(size) + 1.42


def forward(transform: Transform, values: Any) -> Array:
    """Values as distances along an axis; not finite where the axis cannot show them."""
    x = np.asarray(values, dtype=float)
    with np.errstate(all="ignore"):
        if transform == "logit":
            return np.asarray(np.log(x / (1 - x)))
        return np.asarray(
            {"identity": np.positive, "log10": np.log10, "sqrt": np.sqrt, "reverse": np.negative}[transform](x)
        )


def backward(transform: Transform, distances: Any) -> Array:
    d = np.asarray(distances, dtype=float)
    with np.errstate(all="ignore"):
        if transform == "logit":
            return np.asarray(1 / (1 + np.exp(-d)))
        if transform == "log10":
            return np.asarray(10**d)
    return d * np.abs(d) if transform == "sqrt" else forward(transform, d)


@dataclass(frozen=True)
class Variable:
    """What one column of a table holds."""

    title: str
    kind: Kind = "continuous"
    """A `discrete` column holds text or None, and a `date` column days from 1970. An undefined number is NaN."""
    format: Format = "number"
    levels: tuple[str, ...] = ()
    """A discrete column's levels in order. There are none for free text, such as labels."""


@dataclass(frozen=True, eq=False)
class Frame:
    """A stat's table, with a column for each field that split it. Layers that draw the same rows share one."""

    name: str
    """The stat's, or another plain word."""
    table: Table
    variables: dict[str, Variable]


@dataclass(frozen=True)
class Style:
    """What is set for a whole layer, in ggplot2's units. None leaves it to a mapping, or to ggplot2's default.

    `size` is that of `geom_point` in a `pointrange` too, which ggplot2 would fatten.
    """

    color: str | None = None
    fill: str | None = None
    alpha: float | None = None
    size: float | None = None
    linewidth: float | None = None
    linetype: Linetype | None = None
    shape: Shape | None = None
    width: float | None = None
    """Of a bar, box, tile or cap, in the axis's units, where levels lie 1 apart."""
    direction: Literal["hv", "vh"] | None = None
    hjust: float | None = None
    vjust: float | None = None


@dataclass(frozen=True)
class Layer:
    """One geom.

    A row with an undefined position is not drawn, and breaks a line; a `pointrange` keeps its point where only its
    interval is undefined. An infinite end of an interval, ribbon, bar or rectangle is the panel's edge.
    """

    geom: Geom
    frame: Frame | None
    """None for an annotation. A layer appears in every facet of a variable that its frame lacks."""
    mapping: dict[str, str] = field(default_factory=dict)
    """From aesthetic to column. It has `group` only where ggplot2 would not part the series rightly by itself."""
    literals: dict[str, str] = field(default_factory=dict)
    """Aesthetics that are mapped to one level, as by `aes(colour = "Actual")`."""
    constants: dict[str, float | str] = field(default_factory=dict)
    """Positions, `slope`, `intercept` and `label` that are the same in every row. Text is a level or the label."""
    style: Style = Style()
    position: Position = "identity"
    dodge_width: float | None = None
    """The room that dodged marks share, in the axis's units."""
    horizontal: bool = False
    """Whether bars, intervals and boxes run along x, and are dodged along y. A panel's all agree."""
    in_legend: bool = True
    tooltips: tuple[str, ...] = ()
    """The columns to show when a reader points at a mark."""


@dataclass(frozen=True)
class Axis:
    """Limits, breaks and labels are given only where a recipe or a user asked for them."""

    title: str
    kind: Kind = "continuous"
    format: Format = "number"
    transform: Transform = "identity"
    limits: tuple[float | None, float | None] = (None, None)
    """The low and high ends of the view, which drops no row. A free axis has none."""
    include: tuple[float, ...] = ()
    """Values that the range must reach, in every facet."""
    levels: tuple[str, ...] = ()
    """Of a discrete axis, from left to right, or from top to bottom. A free facet shows only those that it has."""
    breaks: tuple[float, ...] | tuple[str, ...] | None = None
    labels: dict[float | str, str] = field(default_factory=dict)
    """The text at a break or level, where it is not the usual one."""
    most_breaks: int | None = None
    """Set where the panel is too small for the usual number of breaks."""
    angle: int = 0


@dataclass(frozen=True)
class Legend:
    """The scale of one look. Those with the same title and levels share a key."""

    look: Look
    title: str
    levels: tuple[str, ...]
    """Empty for a continuous scale."""
    values: tuple[Any, ...]
    """One for each level. On a continuous scale: the two ends, or the colours below, at and above `midpoint`."""
    labels: dict[str, str] = field(default_factory=dict)
    """A level's text, where it had to be broken into lines."""
    format: Format = "number"
    midpoint: float | None = None
    """The value that a diverging scale is symmetric about."""
    limits: tuple[float, float] | None = None
    dot: float | None = None
    """The size of the key's dots, where the panel's own are too small to show their colour."""
    shown: bool = True
    """False where the strips or an axis already say the same."""


@dataclass(frozen=True)
class Strip:
    """A column that makes facets. It is discrete in every frame that has it."""

    column: str
    levels: tuple[str, ...]
    labels: dict[str, str] = field(default_factory=dict)
    """A level's text, where it is not the level itself."""


@dataclass(frozen=True)
class Facets:
    """`wrap` makes a facet for each combination that occurs; otherwise `rows` and `cols` make a grid."""

    wrap: tuple[Strip, ...] = ()
    rows: tuple[Strip, ...] = ()
    cols: tuple[Strip, ...] = ()
    ncol: int | None = None
    scales: Literal["fixed", "free", "free_x", "free_y"] = "fixed"

    @property
    def strips(self) -> tuple[Strip, ...]:
        return (*self.wrap, *self.rows, *self.cols)

    def frees(self, axis: str) -> bool:
        return self.scales in ("free", f"free_{axis}")


@dataclass(frozen=True)
class Panel:
    """One ggplot."""

    frame: Frame
    mapping: dict[str, str]
    """The plot's own data and mapping, as in `ggplot(frame, aes(...))`. Each layer still gives its mapping in full."""
    layers: tuple[Layer, ...]
    x: Axis
    y: Axis
    legends: tuple[Legend, ...] = ()
    facets: Facets | None = None
    legend_position: LegendPosition = "right"
    size: tuple[float, float] = (6.5, 4)
    """The inches that each facet's plotting area is expected to have, for a backend that sizes from the inside out."""
    aspect: float | None = None
    """Each facet's height over its width, where that is fixed."""

    @property
    def has_legends_across(self) -> bool:
        """Whether they lie above or below it."""
        return self.legend_position in ("bottom", "top")


@dataclass(frozen=True)
class Theme:
    """What is left of a spec's theme once its colours, legends and captions are in the figure."""

    base: BaseTheme = "grey"
    font: Font | None = None
    """None for the one that comes with modelgram."""
    base_size: float = BASE_POINTS
    dpi: int = DPI

    def points(self, usual: float) -> float:
        """A size of text or of a margin, from what it is at the usual `base_size`."""
        return round(usual * self.base_size / BASE_POINTS, 2)

    @property
    def zoom(self) -> float:
        """How much more room its text may take than the usual size and font do."""
        return self.base_size / BASE_POINTS * (_WIDEST_FONT if self.font else 1)


@dataclass(frozen=True)
class Heading:
    title: str
    subtitle: str = ""
    footnote: str = ""

    def wrapped(self, inches: float) -> "Heading":
        """Broken into lines that fit a figure of this width, in the usual size and font."""
        room = inches - MARGIN_INCHES
        return Heading(
            lettering.wrap(self.title, room, TITLE_POINTS),
            lettering.wrap_by_clause(self.subtitle, room, SUBTITLE_POINTS),
            lettering.wrap(self.footnote, room, FOOTNOTE_POINTS),
        )


@dataclass(frozen=True)
class Figure:
    heading: Heading
    rows: tuple[tuple[Panel, ...], ...]
    size: tuple[float, float]
    theme: Theme = Theme()

    @property
    def wrapped_heading(self) -> Heading:
        return self.heading.wrapped(self.size[0] / self.theme.zoom)

    @property
    def panels(self) -> list[Panel]:
        return [panel for row in self.rows for panel in row]

    def room_of(self, panel: Panel) -> tuple[float, float]:
        """The inches of one panel's part of the figure, were its text of the usual size."""
        across = next(len(row) for row in self.rows if any(own is panel for own in row))
        return self.size[0] / across / self.theme.zoom, self.size[1] / len(self.rows) / self.theme.zoom

    def digest(self) -> str:
        """Changes whenever anything that could be drawn does."""
        return hashlib.sha256(b"\0".join(_parts(self, []))).hexdigest()


def _parts(value: Any, seen: list[Frame]) -> Iterator[bytes]:
    if isinstance(value, Frame):
        if value in seen:
            yield b"frame %d" % seen.index(value)
            return
        seen.append(value)
    if is_dataclass(value):
        value = [getattr(value, item.name) for item in fields(value)]
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        yield b"%d" % len(value)
        for item in value:
            yield from _parts(item, seen)
    elif isinstance(value, np.ndarray):
        yield repr(value.tolist()).encode() if value.dtype == object else _rounded(value)
    else:
        yield (f"{value:.12g}" if isinstance(value, float) else repr(value)).encode()


def _rounded(values: Array) -> bytes:
    """Twelve digits, which hides the last bits of a parallel sum."""
    mantissa, exponent = np.frexp(values.astype(float))
    return bytes(np.rint(mantissa * 2.0**40).tobytes() + exponent.tobytes())
