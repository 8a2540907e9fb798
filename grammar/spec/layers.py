"""The grammar: layers of stat, geom and mapping, in panels with labels, scales and facets."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, Field, PlainSerializer, PlainValidator, WithJsonSchema, model_validator

from .. import registry
from ..common import colors, words
from ..errors import choices, listing, quoted
from ..figure import Linetype, Shape, Transform
from ..stats.base import Stat
from .options import Label, Many, Named, Options, Position, Positions, chooser


@dataclass(frozen=True)
class GeomRule:
    about: str
    needs: tuple[str, ...]
    """Each entry is one way to place the geom."""
    styles: str

    @property
    def aesthetics(self) -> list[str]:
        return list(dict.fromkeys(" ".join([*self.needs, self.styles]).split()))


_STROKE = "color linetype alpha group"
_AREA = "fill alpha group"
_RANGE = ("x ymin ymax", "y xmin xmax")
GEOMS = {
    "point": GeomRule("A dot for each row.", ("x y",), "color size shape alpha"),
    "line": GeomRule("Joins the rows in order of x.", ("x y",), _STROKE),
    "path": GeomRule("Joins the rows in the order that the stat gives them.", ("x y",), _STROKE),
    "step": GeomRule("Joins the rows in order of x, by stairs.", ("x y",), _STROKE),
    "area": GeomRule("Fills from zero up to y.", ("x y",), _AREA),
    "ribbon": GeomRule("Fills between ymin and ymax.", ("x ymin ymax",), _AREA),
    "col": GeomRule("A bar from zero for each row.", ("x y",), _AREA),
    "rect": GeomRule("A rectangle for each row.", ("xmin xmax ymin ymax",), _AREA),
    "segment": GeomRule("A straight line for each row.", ("x y xend yend",), _STROKE),
    "linerange": GeomRule("An interval as a line.", _RANGE, _STROKE),
    "errorbar": GeomRule("An interval as a line with caps.", _RANGE, _STROKE),
    "pointrange": GeomRule("A dot with its interval.", ("x y ymin ymax", "x y xmin xmax"), f"{_STROKE} shape size"),
    "boxplot": GeomRule("A box with whiskers for each row.", ("x ymin lower middle upper ymax",), "color fill alpha"),
    "text": GeomRule("A label for each row.", ("x y label",), "color alpha"),
    "rug": GeomRule("A tick at the panel's edge for each row.", ("x", "y", "x y"), "color alpha"),
    "hline": GeomRule("A horizontal line across the panel.", ("yintercept",), _STROKE),
    "vline": GeomRule("A vertical line across the panel.", ("xintercept",), _STROKE),
    "abline": GeomRule("The line y = intercept + slope x; y = x by default.", ("intercept slope",), _STROKE),
    "blank": GeomRule("Draws nothing, but stretches the axes to take its positions in.", ("x", "y", "x y"), ""),
    "table": GeomRule("Shows the stat as a table on the page, and draws nothing.", ("",), ""),
}


_INSTEAD = {
    "bar": "Bars are `col`. ",
    "histogram": "Use the stat `histogram` with `col`. ",
    "smooth": "Use the stat `smooth` with `line`. ",
}


def _geom(name: str) -> str:
    if name not in GEOMS:
        hint = _INSTEAD.get(name.removeprefix("geom_"), "")
        raise ValueError(f"unknown geom {quoted(name)}. {hint}{choices(name, GEOMS)}")
    return name


def _color(name: str) -> str:
    try:
        colors.to_hex(name)
    except ValueError:
        raise ValueError(
            f"{quoted(name)} is not a colour. Give a name such as `orange` or `grey40`, or a hex code in quotes. "
            "To colour by a column, put it under `aes`."
        ) from None
    return name


def _template(text: str) -> str:
    for _, style in words.fields(text):
        if style and style not in get_args(words.Format):
            raise ValueError(f"unknown format {quoted(style)}. {choices(style, get_args(words.Format))}")
    return text


def _entry(value: Named) -> Any:
    return value.entry()


Color = Annotated[str, AfterValidator(_color)]
Template = Annotated[Label, Field(max_length=2000), AfterValidator(_template)]
AS_ENTRY = PlainSerializer(_entry)
AnyStat = Annotated[Stat, PlainValidator(chooser("stat", registry.stats)), AS_ENTRY, WithJsonSchema({"x-any": "stat"})]


class Layer(Options):
    """One stat drawn by one geom. Without a stat, the layer is an annotation placed by its constants."""

    stat: AnyStat | None = Field(default=None, description="The stat's name, or `{name: {options}}`.")
    geom: Annotated[str, AfterValidator(_geom)] = Field(
        description="How to draw it.", json_schema_extra={"enum": [*GEOMS]}
    )
    aes: dict[str, Template] = Field(
        default={},
        description="Aesthetic to one of the stat's columns or values, or to `'quoted text'`. `label` may be "
        "a template.",
    )
    keep: dict[str, Many[Label]] = Field(
        default={}, description="Draw only the rows where each column has one of these values."
    )
    x: Position | None = Field(default=None, description="A constant position, or a date such as 2024-01-31.")
    y: float | None = None
    xend: Position | None = None
    yend: float | None = None
    xmin: Position | None = None
    xmax: Position | None = None
    ymin: float | None = None
    ymax: float | None = None
    xintercept: Position | None = None
    yintercept: float | None = None
    intercept: float | None = None
    slope: float | None = None
    label: Label | None = Field(default=None, description="Constant text.")
    color: Color | None = Field(default=None, description="A colour's name or hex code; `colour` works too.")
    fill: Color | None = Field(default=None, description="The colour of an area.")
    alpha: float | None = Field(default=None, ge=0, le=1, description="Opacity.")
    size: float | None = Field(default=None, gt=0, le=30, description="Of a point or text, in ggplot2's millimetres.")
    linewidth: float | None = Field(default=None, gt=0, le=30, description="In ggplot2's millimetres.")
    linetype: Linetype | None = Field(default=None, description="The dashes of a line.")
    shape: Shape | None = Field(default=None, description="The shape of a point.")
    width: float | None = Field(
        default=None, gt=0, description="Of a bar, box or cap, as a share of the gap between them."
    )
    position: Literal["identity", "dodge"] | None = Field(
        default=None, description="`dodge` sets groups side by side, as bars and boxes are by default."
    )
    direction: Literal["hv", "vh"] = Field(default="hv", description="For `step`: across then up, or up then across.")
    hjust: float = Field(default=0.5, ge=0, le=1, description="For `text`: 0 starts at x, 1 ends there.")
    vjust: float = Field(default=0.5, ge=0, le=1, description="For `text`: 0 stands on y, 1 hangs from it.")
    fit: bool = Field(default=True, description="Whether the axes stretch to take this layer in.")
    repel: bool = Field(default=False, description="For `text`: move each label beside its point, clear of all else.")

    @model_validator(mode="after")
    def _fits_its_geom(self) -> Self:
        rule = GEOMS[self.geom]
        if "colour" in self.aes:
            self.aes.setdefault("color", self.aes.pop("colour"))
        if self.stat and self.label and words.fields(self.label):
            self.aes.setdefault("label", self.label)
        for name in self.aes:
            if name not in rule.aesthetics:
                raise ValueError(
                    f"{quoted(self.geom)} has no aesthetic {quoted(name)}. {choices(name, rule.aesthetics)}"
                )
        if self.stat is None and (self.aes or self.keep or self.geom == "table"):
            raise ValueError("a layer with `aes`, `keep` or `geom: table` needs a `stat` to take its columns from.")
        given = {*self.aes, *self.constants()}
        if not any(set(way.split()) <= given for way in rule.needs):
            ways = " or ".join(listing(way.split()) for way in rule.needs)
            raise ValueError(f"{quoted(self.geom)} needs {ways}, under `aes` or as constants.")
        return self

    def constants(self) -> dict[str, float | str]:
        """The positions, and the label, that are the same in every row."""
        names = " ".join(GEOMS[self.geom].needs).split()
        defaults = {"intercept": 0.0, "slope": 1.0} if self.geom == "abline" else {}
        given = {name: value for name in names if (value := getattr(self, name, None)) is not None}
        return {name: value for name, value in (defaults | given).items() if name not in self.aes}


class Scale(Options):
    """One axis."""

    limits: tuple[Position | None, Position | None] | None = Field(
        default=None, description="The range in view; `null` leaves an end to the data. Nothing is dropped."
    )
    include: Positions | None = Field(default=None, description="Values that the range must reach, such as 0.")
    breaks: Positions | None = Field(default=None, description="Where the ticks go.")
    labels: Many[Template] | None = Field(
        default=None, description="The text at each of the `breaks`, in rising order."
    )
    format: Literal["number", "percent", "comma", "dollar", "exact"] | None = Field(
        default=None, description="By default, as the column's own."
    )
    transform: Transform = Field(default="identity", description="How values are spaced; `log` is `log10`.")

    @model_validator(mode="before")
    @classmethod
    def _log(cls, value: Any) -> Any:
        return value | {"transform": "log10"} if isinstance(value, dict) and value.get("transform") == "log" else value

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        if self.labels and len(self.labels) != len(self.breaks or ()):
            raise ValueError("`labels` needs as many `breaks` beside it.")
        ends = [end for end in self.limits or () if end is not None]
        if len(ends) == 2 and ends[0] >= ends[1]:
            raise ValueError("`limits` run from low to high. To turn the axis round, use `transform: reverse`.")
        allowed = {
            "log10": all(e > 0 for e in ends),
            "sqrt": all(e >= 0 for e in ends),
            "logit": all(0 < e < 1 for e in ends),
        }
        if not allowed.get(self.transform, True):
            raise ValueError(f"these `limits` lie outside what a {quoted(self.transform)} axis can show.")
        return self


class ColorScale(Options):
    """The colours of levels."""

    values: dict[str, Color] = Field(default={}, description="Level to colour.")


class Scales(Options):
    """How values become positions and colours."""

    x: Scale = Field(default_factory=Scale, description="The horizontal axis.")
    y: Scale = Field(default_factory=Scale, description="The vertical axis.")
    equal: bool = Field(default=False, description="Both axes take in the same values, so that y = x is the diagonal.")
    color: ColorScale = Field(default_factory=ColorScale, description="Colours, for `fill` too.")


class Labels(Options):
    """Text around a panel. Each is a template over the stats' values."""

    subtitle: Template | None = Field(default=None, description="Under the title.")
    footnote: Template | None = Field(default=None, description="After the caption.")
    x: Template | None = Field(default=None, description="The horizontal axis's title.")
    y: Template | None = Field(default=None, description="The vertical axis's title.")
    color: Template | None = Field(default=None, description="The legend's title.")


class Facet(Options):
    """A small panel for each value of a column."""

    shorthand = "by"
    by: str = Field(description="`model`, or a column of the layers' stats.")
    ncol: int | None = Field(default=None, ge=1, le=12, description="Panels in a row.")
    scales: Literal["fixed", "free", "free_x", "free_y", "free_levels"] = Field(
        default="fixed", description="Which axes may differ; `free_levels` frees only an axis of levels."
    )


class Panel(Options):
    """Layers on one pair of axes."""

    layers: Many[Layer] = Field(min_length=1, max_length=50, description="Drawn in order.")
    labels: Labels = Field(default_factory=Labels, description="Axis and legend titles.")
    scales: Scales = Field(default_factory=Scales, description="Limits, breaks, formats and transforms.")
    facet: Facet | None = Field(default=None, description="Splits the panel by a column.")
