"""How figures look."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, WithJsonSchema, field_validator

from .. import limits
from ..common import colors
from ..errors import choices, quoted
from ..figure import DPI, BaseTheme, LegendPosition
from .options import Label, Many, Options, number_at
from .scales import Color

_FLATTEST, _TALLEST = 0.1, 10


def _aspect(value: Any) -> float | str:
    if value == "free":
        return "free"
    number = number_at(str(value))
    if number is None or not _FLATTEST <= number <= _TALLEST:
        raise ValueError(
            f"`aspect` is a panel's height over its width, from {_FLATTEST} to {_TALLEST}, or `free`; "
            f"found {quoted(value)}."
        )
    return number


def _inches(value: float) -> float:
    if not 2 <= value <= limits.FIGURE_INCHES:
        raise ValueError(f"`size` is in inches, from 2 to {limits.FIGURE_INCHES}; found {value:g}.")
    return value


Inches = Annotated[float, AfterValidator(_inches)]
Size = Annotated[Many[Inches], Field(min_length=1, max_length=2)]
"""A width, and perhaps a height."""
Aspect = Annotated[
    float | Literal["free"], PlainValidator(_aspect), WithJsonSchema({"anyOf": [{"type": "number"}, {"const": "free"}]})
]


class ThemeSpec(Options):
    """One of ggplot2's themes, and what is changed in it."""

    shorthand = "base"
    mistaken = dict.fromkeys(["font_size", "fontsize", "text_size"], "base_size")
    base: BaseTheme = Field(default="grey", description="ggplot2's theme of that name.")
    font: Label | None = Field(
        default=None, description="The family of an installed font. By default Arimo, which comes with modelgram."
    )
    base_size: float | None = Field(
        default=None,
        ge=5,
        le=36,
        description="The size of an axis's title in points; other text and marks follow. By default 11, and less "
        "in a figure too small for that.",
    )
    palette: Many[Color] = Field(
        default=[], max_length=limits.COLORS, description="The colours of models and of levels, in order."
    )
    legend: Literal[LegendPosition, "none"] | None = Field(
        default=None, description="Where legends go. By default on the right, or in a narrow figure at the bottom."
    )
    dpi: int = Field(default=DPI, ge=36, le=1200, description="The pixels to an inch in a PNG file.")
    captions: Literal["inside", "outside"] = Field(
        default="outside", description="`inside` also writes the caption into the image."
    )
    size: Size | None = Field(default=None, description="The `size` of every figure that has none of its own.")

    @field_validator("palette", mode="before")
    @classmethod
    def _a_list_of_text(cls, palette: Any) -> Any:
        if isinstance(palette, dict):
            raise ValueError("`palette` is a list. To give a level its colour, use `scales: {color: {values: ...}}`.")
        if isinstance(palette, list) and None in palette:
            raise ValueError("a colour of `palette` is blank. A hex code needs quotes, since `#` starts a comment.")
        return palette

    @field_validator("palette")
    @classmethod
    def _no_colour_twice(cls, palette: list[str]) -> list[str]:
        if len(set(map(colors.to_hex, palette))) < len(palette):
            raise ValueError("`palette` has one colour twice, so two series would look the same. Keep one.")
        return palette

    def over(self, general: Self) -> Self:
        """This theme, with the general one wherever it is silent."""
        return general.model_copy(update={name: getattr(self, name) for name in self.model_fields_set})

    @property
    def shades(self) -> colors.Palette:
        return colors.Palette(tuple(map(colors.to_hex, self.palette)))


def _known_name(value: Any) -> Any:
    if isinstance(value, str) and value not in get_args(BaseTheme):
        raise ValueError(f"`theme` cannot be {quoted(value)}. {choices(value, get_args(BaseTheme))}")
    return value


AnyTheme = Annotated[ThemeSpec, BeforeValidator(_known_name)]
