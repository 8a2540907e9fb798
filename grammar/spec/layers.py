"""The grammar: layers of stat, geom and mapping, in panels with labels, scales and facets."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, PlainSerializer, PlainValidator, WithJsonSchema, model_validator

from ..common import words
from ..errors import choices, listing, quoted
from ..figure import Linetype, Position, Shape
from .cutting import CutOptions
from .geoms import JOINED, RULES
from .options import Label, Many, Named, Options, Place, check_template, choose
from .scales import Color, Labels, Scales

_INSTEAD = {
    "bar": "Bars are `col`. ",
    "histogram": "Use the stat `histogram` with `col`. ",
    "smooth": "Use the stat `smooth` with `line`. ",
    "density": "Use the stat `density` with `line` or `area`. ",
}
_ANY_GEOM = ("stat", "geom", "aes", "keep", "fit", "if_cut", "position")


class FieldRef(CutOptions):
    """A field of the data, even where the stat has a column of that name. It may be cut in a way of its own."""

    field: Label = Field(description="The column's name.")


def _reference(value: Any) -> str | FieldRef:
    if isinstance(value, dict | FieldRef):
        return FieldRef.model_validate(value)
    if not isinstance(value, str):
        raise ValueError("expected one name, or `{field: name}`.")
    return value


def _as_typed(value: str | FieldRef) -> Any:
    return value.typed() if isinstance(value, FieldRef) else value


def _geom(name: str) -> str:
    if name not in RULES:
        hint = _INSTEAD.get(name.removeprefix("geom_"), "")
        raise ValueError(f"unknown geom {quoted(name)}. {hint}{choices(name, RULES)}")
    return name


def _stat(value: Any) -> Named:
    return choose("stat", value)


def _entry(value: Named) -> Any:
    return value.entry()


class StatSpec(Named):
    """A stat's options."""

    default_aes: ClassVar[dict[str, list[dict[str, str]]]] = {}
    """For a geom, the ways to map what a layer leaves out. The first that completes the layer is taken."""
    broken_by: ClassVar[str | None] = None
    """A column at each of whose changes a line or a ribbon breaks off, unless the layer has a `group` of its own."""


_FIELD_SCHEMA = {"type": "object", "properties": {"field": {}}, "required": ["field"]}
Ref = Annotated[
    str | FieldRef,
    PlainValidator(_reference),
    PlainSerializer(_as_typed),
    WithJsonSchema({"anyOf": [{"type": ["string", "number", "boolean"]}, _FIELD_SCHEMA]}),
]
Refs = Annotated[Many[Ref], Field(max_length=3)]
AS_ENTRY = PlainSerializer(_entry)
AnyStat = Annotated[StatSpec, PlainValidator(_stat), AS_ENTRY, WithJsonSchema({"x-any": "stat"})]


class LayerSpec(Options):
    """One stat drawn by one geom. Without a stat, the layer is an annotation placed by its constants."""

    stat: AnyStat | None = Field(default=None, description="The stat's name, or `{name: {options}}`.")
    geom: Annotated[str, AfterValidator(_geom)] = Field(
        description="How to draw it.", json_schema_extra={"enum": [*RULES]}
    )
    aes: dict[str, Ref] = Field(
        default={},
        description="Aesthetic to one of the stat's columns or values, to `model`, `event` or `slice`, to a field of "
        "the data, or to `'quoted text'`. `label` may be a template.",
    )
    keep: dict[str, Many[Label]] = Field(
        default={}, description="Draw only the rows where each column or field has one of these values."
    )
    x: Place | None = Field(default=None, description="A constant: a number, a date such as 2024-01-31, or a level.")
    y: Place | None = None
    xend: Place | None = None
    yend: Place | None = None
    xmin: Place | None = None
    xmax: Place | None = None
    ymin: Place | None = None
    ymax: Place | None = None
    xintercept: Place | None = None
    yintercept: Place | None = None
    intercept: float | None = Field(default=None, description="For `abline`.")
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
        default=None, gt=0, description="Of a bar, box, cap or dodge, as a share of the gap between them."
    )
    position: Position | None = Field(
        default=None,
        description="`dodge` sets series side by side, as bars and boxes are by default. `stack` piles them up, and "
        "`fill` scales each pile to 100%.",
    )
    direction: Literal["hv", "vh"] = Field(default="hv", description="For `step`: across then up, or up then across.")
    hjust: float = Field(default=0.5, ge=0, le=1, description="For `text`: 0 starts at x, 1 ends there.")
    vjust: float = Field(default=0.5, ge=0, le=1, description="For `text`: 0 stands on y, 1 hangs from it.")
    fit: bool = Field(default=True, description="If false, the layer is cut off where the other layers end.")
    if_cut: Label | None = Field(default=None, description="A footnote, shown only if `fit: false` cuts some off.")
    repel: bool = Field(default=False, description="For `text`: move each label beside its point, clear of all else.")

    @model_validator(mode="after")
    def _fits_its_geom(self) -> Self:
        if "colour" in self.aes:
            self.aes.setdefault("color", self.aes.pop("colour"))
        if self.stat is None and (self.aes or self.keep or self.geom == "table"):
            raise ValueError("a layer with `aes`, `keep` or `geom: table` needs a `stat` to take its columns from.")
        if self.if_cut and self.fit:
            raise ValueError("`if_cut` is a footnote for a layer that may be cut off. Add `fit: false`, or remove it.")
        self._refuse_unused_aesthetics()
        self._refuse_unused_options()
        if self.stat and self.stat.broken_by and self.geom in JOINED:
            self.aes.setdefault("group", self.stat.broken_by)
        if self.stat and self.label and words.fields(self.label):
            self.aes.setdefault("label", self.label)
        if isinstance(label := self.aes.get("label"), str):
            check_template(label)
        self._complete_places()
        return self

    def _refuse_unused_aesthetics(self) -> None:
        allowed = RULES[self.geom].aesthetics
        for name in self.aes:
            if name not in allowed:
                raise ValueError(f"{quoted(self.geom)} has no aesthetic {quoted(name)}. {choices(name, allowed)}")
            if name != "label" and name in self.model_fields_set:
                raise ValueError(f"{quoted(name)} is both mapped under `aes` and set as a constant. Keep one.")

    def _refuse_unused_options(self) -> None:
        rule = RULES[self.geom]
        allowed = [name for name in (*rule.aesthetics, *rule.options.split()) if name in LayerSpec.model_fields]
        for name in sorted(self.model_fields_set - {*allowed, *_ANY_GEOM}):
            raise ValueError(
                f"{quoted(name)} has no effect on {quoted(self.geom)}, which takes {listing(allowed) or 'no constant'}."
            )
        if self.position not in (None, "identity", *rule.positions):
            able = [name for name, other in RULES.items() if self.position in other.positions]
            raise ValueError(f"{quoted(self.geom)} cannot take `position: {self.position}`; {listing(able)} can.")

    def _complete_places(self) -> None:
        rule = RULES[self.geom]
        for defaults in [{}, *(self.stat.default_aes.get(self.geom, []) if self.stat else [])]:
            given = {*self.aes, *self.constants(), *defaults}
            if any(set(way.split()) <= given for way in rule.needs):
                for name, column in defaults.items():
                    if name not in self.constants():
                        self.aes.setdefault(name, column)
                return
        ways = " or ".join(listing(way.split()) for way in rule.needs)
        raise ValueError(f"{quoted(self.geom)} needs {ways}, under `aes` or as constants.")

    def may_be_infinite(self, aesthetic: str) -> bool:
        """An infinite side of a rectangle or an interval is the panel's edge."""
        return aesthetic[1:] in ("min", "max") and self.geom != "boxplot"

    def constants(self) -> dict[str, float | str]:
        """The positions, and the label, that are the same in every row."""
        defaults = {"intercept": 0.0, "slope": 1.0} if self.geom == "abline" else {}
        given = {name: value for name in RULES[self.geom].places if (value := getattr(self, name, None)) is not None}
        return {name: value for name, value in (defaults | given).items() if name not in self.aes}


class FacetSpec(Options):
    """A small panel for each level: wrapped `by` some names, or in a grid of `rows` and `cols`."""

    shorthand = "by"
    by: Refs = Field(default=[], description="A field, `model`, `event`, `slice`, or a column of the layers' stats.")
    rows: Refs = Field(default=[], description="The same, down a grid.")
    cols: Refs = Field(default=[], description="The same, across it.")
    ncol: int | None = Field(default=None, ge=1, le=12, description="With `by`, the panels in a row.")
    scales: Literal["fixed", "free", "free_x", "free_y", "free_levels"] = Field(
        default="fixed", description="Which axes may differ; `free_levels` frees only an axis of levels."
    )

    @model_validator(mode="before")
    @classmethod
    def _bare_field(cls, value: Any) -> Any:
        return {"by": value} if isinstance(value, dict) and "field" in value else value

    @model_validator(mode="after")
    def _wrap_or_grid(self) -> Self:
        if bool(self.by) == bool(self.rows or self.cols):
            raise ValueError("`facet` takes either `by`, or `rows` and `cols`.")
        if self.ncol and not self.by:
            raise ValueError("`ncol` wraps the panels of `by`. A grid has a column for each level of `cols`.")
        if len(set(self.names)) < len(self.names):
            raise ValueError("`facet` names something twice. Keep one.")
        return self

    @property
    def names(self) -> list[str | FieldRef]:
        return [*self.by, *self.rows, *self.cols]


class PanelSpec(Options):
    """Layers on one pair of axes."""

    layers: Many[LayerSpec] = Field(min_length=1, max_length=50, description="Drawn in order.")
    labels: Labels = Field(default_factory=Labels, description="Axis and legend titles.")
    scales: Scales = Field(default_factory=Scales, description="Limits, breaks, formats and transforms.")
    facet: FacetSpec | None = Field(default=None, description="A small panel for each level.")
