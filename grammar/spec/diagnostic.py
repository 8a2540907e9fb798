"""The options that every diagnostic shares, and the plot that each one expands into."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PlainValidator, PrivateAttr, WithJsonSchema, model_validator

from ..errors import quoted
from .layers import AnyStat, FacetSpec, LayerSpec, PanelSpec, Ref, StatSpec
from .options import Label, Many, Named, Options, Template
from .scales import Labels, Scales
from .theme import AnyTheme, Aspect, Size, ThemeSpec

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


@dataclass(frozen=True)
class RecipeUse:
    """An entry of `diagnostics` that names one of the spec's own recipes."""

    name: str
    diagnostic: str
    """The one that it ends in."""
    options: dict[str, Any]
    """That one's, written out."""
    typed: Any


class Scope(Options):
    """What a diagnostic or a check covers."""

    models: Many[Label] | None = Field(default=None, min_length=1, description="The models to cover; all by default.")
    within: Covers | None = Field(
        default=None, alias="in", description="`whole`, `each` slice, or `{field: level}` for chosen slices."
    )


class DiagnosticSpec(Scope, Named):
    """Options that every diagnostic takes."""

    id: Annotated[Label, AfterValidator(_id)] | None = Field(
        default=None, description="Names its files and its anchor."
    )
    title: Template | None = Field(default=None, description="A template over its stats' values.")
    caption: Template | None = Field(default=None, description="One plain sentence for the page; a template too.")
    color: Ref | None = Field(default=None, description="A field whose levels each get a series of their own colour.")
    facet: FacetSpec | None = Field(default=None, description="A field whose levels each get a small panel, or more.")
    labels: Labels = Field(default_factory=Labels, description="Subtitle, footnote, and axis and legend titles.")
    scales: Scales = Field(default_factory=Scales, description="Limits, breaks, formats and transforms.")
    size: Size | None = Field(default=None, description="Width and height in inches, or the width alone.")
    aspect: Aspect | None = Field(
        default=None, description="Each panel's height over its width: 1 is square, and `free` fills the figure."
    )
    theme: AnyTheme = Field(default_factory=ThemeSpec, description="What differs from the spec's.")
    layers: Many[LayerSpec] = Field(
        default=[], max_length=50, description="Layers to draw; a built-in draws them over its own."
    )
    level: Level | None = Field(default=None, description="The confidence level; by default, the spec's.")
    interval: IntervalMethod | None = Field(default=None, description="How intervals are made; by default, the spec's.")
    _use: RecipeUse | None = PrivateAttr(None)

    @classmethod
    def from_recipe(cls, use: RecipeUse) -> Self:
        found = cls.model_validate(use.options)
        found._use = use
        return found

    @property
    def called(self) -> str:
        """The name that the spec uses for it."""
        return self._use.name if self._use else self.name

    @property
    def is_recipe(self) -> bool:
        return self._use is not None

    def entry(self) -> Any:
        return self._use.typed if self._use else super().entry()

    def look(self, general: ThemeSpec) -> ThemeSpec:
        """Its own size and theme, over the spec's theme."""
        found = self.theme.over(general)
        return found.model_copy(update={"size": self.size}) if self.size else found


class PlotSpec(DiagnosticSpec):
    """The grammar itself: any stats, drawn by any geoms. Every other diagnostic expands into one of these."""

    panels: Many[Annotated[Many[PanelSpec], Field(min_length=1, max_length=6)]] = Field(
        default=[],
        max_length=6,
        description="Rows of panels. `layers`, `labels` and `scales` beside it apply to the first.",
    )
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

    def grid(self) -> list[list[PanelSpec]]:
        own = {"layers": self.layers, "labels": self.labels, "scales": self.scales, "facet": self.facet}
        if not self.panels:
            return [[PanelSpec.model_construct(None, **own)]]
        typed = {key: value for key, value in self.typed().items() if key in own}
        first = PanelSpec.model_validate(merged(self.panels[0][0].typed(), typed)) if typed else self.panels[0][0]
        return [[first, *self.panels[0][1:]], *self.panels[1:]]

    def all_layers(self) -> list[LayerSpec]:
        return [*(layer for row in self.panels for panel in row for layer in panel.layers), *self.layers]

    def stats(self) -> list[StatSpec]:
        """Its distinct stats, starting with the one that gives the table."""
        found = [self.table, *(layer.stat for layer in self.all_layers())]
        return list(dict.fromkeys(stat for stat in found if stat))

    @property
    def draws(self) -> bool:
        return any(layer.geom != "table" for layer in self.all_layers())


def merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Options with others laid over them. Layers add up, and a facet is replaced whole."""
    # Labels belong to the breaks beside them.
    found = {key: value for key, value in base.items() if key != "labels" or "breaks" not in over} | over
    for key in base.keys() & over.keys():
        if key == "layers":
            found[key] = [*base[key], *over[key]]
        elif key != "facet" and isinstance(base[key], dict) and isinstance(over[key], dict):
            found[key] = merged(base[key], over[key])
    return found
