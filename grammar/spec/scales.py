"""How values become positions and colours."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ..common import colors
from ..errors import quoted
from ..figure import Transform
from .cutting import NumberFormat
from .options import Many, Options, Place, Template, number_at


def _color(name: str) -> str:
    try:
        colors.to_hex(name)
    except ValueError:
        raise ValueError(
            f"{quoted(name)} is not a colour. Give a name such as `orange` or `grey40`, or a hex code in quotes. "
            "To colour by a column, put it under `aes`."
        ) from None
    return name


Color = Annotated[str, AfterValidator(_color)]
Places = Annotated[Many[Place], Field(min_length=1, max_length=1000)]


class Scale(Options):
    """One axis."""

    limits: Annotated[list[Place | None], Field(min_length=1, max_length=1000)] | None = Field(
        default=None,
        description="The range in view; `null` leaves an end to the data, and nothing is dropped. On an axis of "
        "levels: those to show, in order.",
    )
    include: Places | None = Field(default=None, description="Values that the range must reach, such as 0.")
    breaks: Places | None = Field(default=None, description="The values, or levels, that get a tick.")
    labels: Many[Template] | None = Field(default=None, description="The text at each of the `breaks`.")
    format: NumberFormat | None = Field(default=None, description="By default, as the column's own.")
    transform: Literal[Transform, "auto"] = Field(
        default="identity",
        description="How values are spaced; `log` is `log10`. `auto` curves the axis only if its values would crowd "
        "at an end. Levels take only `reverse`.",
    )
    sort: bool = Field(default=False, description="Orders levels by the other axis's values, highest first.")

    @model_validator(mode="before")
    @classmethod
    def _log(cls, value: Any) -> Any:
        return value | {"transform": "log10"} if isinstance(value, dict) and value.get("transform") == "log" else value

    @model_validator(mode="after")
    def _a_label_for_each_break(self) -> Self:
        if self.labels and len(self.labels) != len(set(self.breaks or ())):
            raise ValueError("`labels` needs as many `breaks` beside it.")
        return self

    def fault_on_levels(self) -> tuple[str, str] | None:
        """The first option that an axis of levels cannot take, and why."""
        if self.include:
            return "include", "`include` takes numbers, and this axis holds levels. List them under `limits`."
        if self.format:
            return "format", "`format` writes numbers, and this axis holds levels. Use `breaks` with `labels`."
        if self.transform not in ("identity", "reverse"):
            return "transform", f"{quoted(self.transform)} spaces numbers, and this axis holds levels. Remove it."
        if None in (self.limits or ()):
            return "limits", "on an axis of levels, `limits` lists those to show; found `null`."
        if self.sort and self.limits:
            return "sort", "`limits` already orders the levels. Remove it, or `sort`."
        return None

    def fault_on_numbers(self) -> tuple[str, str] | None:
        """The first option that an axis of numbers or dates cannot take, and why."""
        for key in ("limits", "include", "breaks"):
            for place in getattr(self, key) or ():
                if place is not None and number_at(place) is None:
                    return key, f"{quoted(key)} must be a number, or a date such as 2024-01-31; found {quoted(place)}."
        if self.sort:
            return "sort", "`sort` orders levels, and this axis holds numbers. Remove it."
        if self.limits and len(self.limits) != 2:
            return "limits", f"`limits` takes two values, a low and a high; found {len(self.limits)}."
        ends = [end for end in self.ends if end is not None]
        if len(ends) == 2 and ends[0] >= ends[1]:
            return "limits", "`limits` run from low to high. To turn the axis round, use `transform: reverse`."
        if not all(map(self.can_show, ends)):
            return "limits", f"these `limits` lie outside what a {quoted(self.transform)} axis can show."
        return None

    def can_show(self, value: float) -> bool:
        return {"log10": value > 0, "sqrt": value >= 0, "logit": 0 < value < 1}.get(self.transform, True)

    @property
    def spacing(self) -> Transform:
        """`auto` is even, until it is replaced by the one that the data calls for."""
        return "identity" if self.transform == "auto" else self.transform

    @property
    def ends(self) -> tuple[float | None, float | None]:
        low, high = self.limits or (None, None)
        return None if low is None else number_at(low), None if high is None else number_at(high)

    @staticmethod
    def numbers(places: list[str] | None) -> list[float]:
        """In rising order."""
        return sorted({number for place in places or () if (number := number_at(place)) is not None})


class ColorScale(Options):
    """The colours of levels, or of numbers."""

    values: dict[str, Color] = Field(default={}, description="Level to colour.")
    midpoint: Place | None = Field(
        default=None, description="Makes a scale of numbers diverge about this number, or this value of the stat."
    )


class Scales(Options):
    """How values become positions and colours."""

    synonyms = {"colour": "color", "fill": "color"}
    x: Scale = Field(default_factory=Scale, description="The horizontal axis.")
    y: Scale = Field(default_factory=Scale, description="The vertical axis.")
    equal: bool = Field(default=False, description="Both axes take in the same values, so that y = x is the diagonal.")
    color: ColorScale = Field(default_factory=ColorScale, description="Colours, for `fill` too.")

    @property
    def are_spaced(self) -> bool:
        """Whether either axis is told where its values go. That was chosen for axes that nothing else has curved."""
        given = self.x.model_fields_set | self.y.model_fields_set
        return bool(given & {"transform", "limits", "include", "breaks"})


class Labels(Options):
    """Text around a panel. Each is a template over the stats' values."""

    synonyms = {"colour": "color", "fill": "color"}
    subtitle: Template | None = Field(default=None, description="Under the title.")
    footnote: Template | None = Field(
        default=None, description='Under the panel. `""` also drops those on the axes, the intervals and the event.'
    )
    x: Template | None = Field(default=None, description="The horizontal axis's title.")
    y: Template | None = Field(default=None, description="The vertical axis's title.")
    color: Template | None = Field(default=None, description="The legend's title.")
