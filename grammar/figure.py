"""What a backend sees: finished tables, numeric axes and plain text, with nothing left to compute."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

import numpy as np

from .common.tables import Array, Table
from .common.words import Format

Theme = Literal["grey", "bw", "minimal", "classic"]
Transform = Literal["identity", "log10", "sqrt", "logit", "reverse"]
Linetype = Literal["solid", "dashed", "dotted", "dotdash"]
Shape = Literal["circle", "triangle", "square", "diamond"]
Geom = Literal["point", "path", "step", "ribbon", "rect", "segment", "text", "hline", "vline", "abline"]
Aesthetic = Literal["color", "fill", "linetype", "shape", "size"]

X_COLUMNS = ("x", "xend", "xmin", "xmax", "xintercept")
Y_COLUMNS = ("y", "yend", "ymin", "ymax", "yintercept", "lower", "middle", "upper")
POINTS_PER_MM = 72.27 / 25.4
"""ggplot2 gives text sizes in millimetres."""
DPI = 120
TITLE_POINTS, SUBTITLE_POINTS, CAPTION_POINTS, BASE_POINTS, TICK_POINTS = 13.2, 10.0, 9.5, 11.0, 8.8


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
class Style:
    """What is the same for a whole layer, in ggplot2's units. A column of the layer's table overrides it."""

    color: str = "#000000"
    fill: str = "#595959"
    alpha: float = 1
    size: float = 1.5
    linewidth: float = 0.5
    linetype: Linetype = "solid"
    shape: Shape = "circle"
    outline: bool = False
    direction: Literal["hv", "vh"] = "hv"
    hjust: float = 0.5
    vjust: float = 0.5


@dataclass(frozen=True)
class Tip:
    """A column to show when a reader points at a mark."""

    title: str
    format: Format
    values: Array


@dataclass(frozen=True)
class Layer:
    geom: Geom
    table: Table
    """Columns named after aesthetics, with `group` for lines and `facet` in a faceted panel."""
    style: Style = Style()
    sources: dict[str, str] = field(default_factory=dict)
    """The stat's name for each of those columns."""
    tips: tuple[Tip, ...] = ()


@dataclass(frozen=True)
class Range:
    limits: tuple[float, float]
    breaks: tuple[float, ...]
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Axis:
    """Always numeric: levels and dates stand at numbered positions, which the breaks label."""

    title: str
    ranges: tuple[Range, ...]
    """One, or on a free axis one for each facet."""
    transform: Transform = "identity"
    format: Format = "number"
    discrete: bool = False
    pinned: bool = False
    """The breaks must not be chosen again on zooming."""
    angle: int = 0

    @property
    def free(self) -> bool:
        return len(self.ranges) > 1

    @property
    def padding(self) -> float:
        """The share of the range that is added at each end."""
        return 0.01 if self.discrete else 0.05

    @property
    def labels(self) -> dict[float, str]:
        """The label of every break, in any facet."""
        return {value: label for own in self.ranges for value, label in zip(own.breaks, own.labels, strict=True)}

    @property
    def ends(self) -> tuple[float, ...]:
        """A fixed axis's limits in the order in which they are drawn."""
        return self.ranges[0].limits[:: -1 if self.transform == "reverse" else 1]

    def range_in(self, facet: int) -> Range:
        return self.ranges[facet if self.free else 0]

    def span(self, facet: int = 0) -> tuple[float, float]:
        """The panel's edges, as distances along the axis."""
        low, high = sorted(forward(self.transform, self.range_in(facet).limits).tolist())
        return low - (high - low) * self.padding, high + (high - low) * self.padding


@dataclass(frozen=True)
class Legend:
    aesthetic: Aesthetic
    title: str
    levels: tuple[Any, ...]
    """Text; or for a continuous scale its two ends."""
    values: tuple[Any, ...]
    continuous: bool = False
    dot: float | None = None
    """The size of the key's dots, where the panel's own are too small to show their colour."""
    shown: bool = True
    """False where the facets' strips already say the same."""


@dataclass(frozen=True)
class Panel:
    layers: tuple[Layer, ...]
    x: Axis
    y: Axis
    legends: tuple[Legend, ...] = ()
    facets: tuple[str, ...] = ()
    """The strips' labels; a layer's `facet` column indexes them."""
    ncol: int = 1
    size: tuple[float, float] = (6.5, 4)
    """The inches that each facet's plotting area is expected to have."""

    @property
    def facet_scales(self) -> str:
        return {(True, True): "free", (True, False): "free_x", (False, True): "free_y"}.get(
            (self.x.free, self.y.free), "fixed"
        )

    def corners(self) -> Table:
        """Two points for each facet, which stretch a free axis to its range."""
        facets = np.arange(len(self.facets) or 1)
        table = {
            name: np.ravel([axis.range_in(f).limits for f in facets.tolist()])
            for name, axis in (("x", self.x), ("y", self.y))
        }
        return table | ({"facet": facets.repeat(2)} if self.facets else {})


@dataclass(frozen=True)
class Figure:
    title: str
    subtitle: str
    caption: str
    """Like the other text, already broken into lines that fit."""
    rows: tuple[tuple[Panel, ...], ...]
    size: tuple[float, float]
    theme: Theme = "grey"

    @property
    def panels(self) -> list[Panel]:
        return [panel for row in self.rows for panel in row]

    def texts_at(self, row: int, column: int) -> dict[str, str]:
        """The title, subtitle and caption that a panel carries. Blank lines keep its neighbours level with it."""
        texts = {"title": self.title, "subtitle": self.subtitle} if row == 0 else {}
        texts |= {"caption": self.caption} if row == len(self.rows) - 1 else {}
        return {key: text if column == 0 else " \n" * text.count("\n") + " " for key, text in texts.items() if text}

    def all_text(self) -> str:
        found = [self.title, self.subtitle, self.caption]
        for panel in self.panels:
            found += [*panel.facets, panel.x.title, panel.y.title]
            found += [*panel.x.labels.values(), *panel.y.labels.values()]
            found += [str(text) for legend in panel.legends for text in (legend.title, *legend.levels)]
            found += [label for layer in panel.layers for label in layer.table.get("label", ())]
        return "".join(found)

    def digest(self) -> str:
        """Changes whenever anything that could be drawn does."""
        return hashlib.sha256(b"\0".join(_parts(self))).hexdigest()


def _parts(value: Any) -> Iterator[bytes]:
    if is_dataclass(value):
        value = [getattr(value, item.name) for item in fields(value)]
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        yield b"%d" % len(value)
        for item in value:
            yield from _parts(item)
    elif isinstance(value, np.ndarray):
        yield repr(value.tolist()).encode() if value.dtype == object else _rounded(value)
    else:
        yield (f"{value:.12g}" if isinstance(value, float) else repr(value)).encode()


def _rounded(values: Array) -> bytes:
    """Twelve digits, which hides the last bits of a parallel sum."""
    mantissa, exponent = np.frexp(values.astype(float))
    return bytes(np.rint(mantissa * 2.0**40).tobytes() + exponent.tobytes())
