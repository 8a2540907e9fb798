"""What every diagnostic shares, and the plot that each one expands into."""

import re
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, PlainValidator, ValidationError, WithJsonSchema, model_validator

from .. import limits
from ..common.names import slugs
from ..errors import SpecError, quoted
from ..figure import Theme
from ..stats.base import Stat
from .layers import AnyStat, Facet, Labels, Layer, Panel, Scales, Template
from .options import Label, Many, Named, Options

if TYPE_CHECKING:
    from ..study.study import Setting

Recipe = dict[str, Any]
"""The options of a `plot`."""
S = TypeVar("S", bound=Stat)
Coverage = Literal["whole", "each"] | dict[str, list[str]]
Level = Annotated[float, Field(ge=0.5, le=0.9999)]
IntervalMethod = Literal["default", "normal"]


def _coverage(value: Any) -> Any:
    if value in ("whole", "each"):
        return value
    if isinstance(value, dict) and value:
        levels = {field: level if isinstance(level, list) else [level] for field, level in value.items()}
        if all(isinstance(level, str) for some in levels.values() for level in some):
            return levels
    raise ValueError(f"`in` takes `whole`, `each` or `{{field: level}}`; found {quoted(value)}.")


def _id(text: str) -> str:
    if not re.fullmatch(r"\w+([.-]\w+)*", text, re.ASCII) or len(text) > 100:
        raise ValueError(f"an `id` names files, so it takes letters, digits, `-` and `_`; found {quoted(text)}.")
    return text


Covers = Annotated[
    Coverage, PlainValidator(_coverage), WithJsonSchema({"anyOf": [{"enum": ["whole", "each"]}, {"type": "object"}]})
]
Inches = Annotated[float, Field(ge=2, le=limits.FIGURE_INCHES)]


class Scope(Options):
    """What a diagnostic or a check covers."""

    models: Many[Label] | None = Field(default=None, min_length=1, description="The models to cover; all by default.")
    within: Covers | None = Field(
        default=None, alias="in", description="`whole`, `each` slice, or `{field: level}` for chosen slices."
    )


class Diagnostic(Scope, Named):
    """Options that every diagnostic takes."""

    guide: ClassVar[str] = ""
    """One line on how to read the figure."""

    id: Annotated[Label, AfterValidator(_id)] | None = Field(
        default=None, description="Names its files and its anchor."
    )
    title: Template | None = Field(default=None, description="A template over its stats' values.")
    caption: Template | None = Field(default=None, description="One plain sentence; a template too.")
    labels: Labels = Field(default_factory=Labels, description="Subtitle, footnote, and axis and legend titles.")
    scales: Scales = Field(default_factory=Scales, description="Limits, breaks, formats and transforms.")
    size: tuple[Inches, Inches] | None = Field(default=None, description="Width and height in inches.")
    theme: Theme | None = Field(default=None, description="By default, the spec's.")
    layers: Many[Layer] = Field(
        default=[], max_length=50, description="Layers to draw; a built-in draws them over its own."
    )
    level: Level | None = Field(default=None, description="The confidence level; by default, the spec's.")
    interval: IntervalMethod | None = Field(default=None, description="How intervals are made; by default, the spec's.")

    def recipes(self, setting: "Setting") -> list[Recipe]:
        """The figures that this diagnostic stands for.

        A recipe's `id`, if any, is the field or overlay that tells it from the others.
        """
        raise NotImplementedError

    def stat(self, kind: type[S], **options: Any) -> S:
        """A stat with those of this diagnostic's options that it shares, and then `options`."""
        shared = {
            key: value
            for key, value in self.typed().items()
            if key in kind.key_names() and key not in Diagnostic.key_names()
        }
        return kind.model_validate(shared | options)

    def expand(self, setting: "Setting") -> list["Plot"]:
        """The recipes as plots, with the user's own title, labels, scales and layers laid over them."""
        recipes = self.recipes(setting)
        own = {key: value for key, value in self.typed().items() if key in Diagnostic.key_names()}
        parts = slugs(recipe["id"] for recipe in recipes if "id" in recipe)
        plots = []
        for recipe in recipes:
            part = parts.get(recipe.get("id", ""), "")
            name = self.id if self.id and len(recipes) == 1 else "-".join(filter(None, [self.id or self.name, part]))
            narrowed = {"models": recipe["models"]} if "models" in recipe else {}
            plot = _merged({"guide": self.guide} | recipe, own | {"id": name} | narrowed)
            try:
                plots.append(Plot.model_validate(plot))
            except ValidationError as error:
                raise SpecError(error.errors()[0]["msg"]) from None
        return plots


def _merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    # Labels belong to the breaks beside them.
    merged = {key: value for key, value in base.items() if key != "labels" or "breaks" not in over} | over
    for key in base.keys() & over.keys():
        if key == "layers":
            merged[key] = [*base[key], *over[key]]
        elif isinstance(base[key], dict) and isinstance(over[key], dict):
            merged[key] = _merged(base[key], over[key])
    return merged


class Plot(Diagnostic):
    """The grammar itself: any stats, drawn by any geoms. Every other diagnostic expands into one of these."""

    panels: Many[Annotated[Many[Panel], Field(min_length=1, max_length=6)]] = Field(
        default=[],
        max_length=6,
        description="Rows of panels. `layers`, `labels` and `scales` beside it apply to the first.",
    )
    facet: Facet | None = Field(default=None, description="Splits the panel by a column.")
    reading: Label = Field(default="", alias="guide", description="A line on how to read the figure, for the page.")
    table: AnyStat | None = Field(
        default=None, description="The stat whose table goes with the figure; by default, the first."
    )

    @model_validator(mode="after")
    def _has_layers(self) -> Self:
        if not self.layers and not self.panels:
            raise ValueError("a `plot` needs `layers` or `panels`.")
        if not self.stats():
            raise ValueError("a `plot` needs at least one layer with a `stat`.")
        return self

    def grid(self) -> list[list[Panel]]:
        own = {"layers": self.layers, "labels": self.labels, "scales": self.scales, "facet": self.facet}
        if not self.panels:
            return [[Panel.model_construct(None, **own)]]
        typed = {key: value for key, value in self.typed().items() if key in own}
        first = Panel.model_validate(_merged(self.panels[0][0].typed(), typed)) if typed else self.panels[0][0]
        return [[first, *self.panels[0][1:]], *self.panels[1:]]

    def all_layers(self) -> list[Layer]:
        return [*(layer for row in self.panels for panel in row for layer in panel.layers), *self.layers]

    def stats(self) -> list[Stat]:
        """Its distinct stats, starting with the one that gives the table."""
        found = [self.table, *(layer.stat for layer in self.all_layers())]
        return list({stat.identity: stat for stat in found if stat}.values())

    @property
    def draws(self) -> bool:
        return any(layer.geom != "table" for layer in self.all_layers())

    def expand(self, setting: "Setting") -> list["Plot"]:
        return [self if self.id else self.model_copy(update={"id": "plot"})]
