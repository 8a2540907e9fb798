"""How a field is named, and cut into levels."""

from typing import Literal, Self

from pydantic import Field, model_validator

from .. import limits
from ..errors import listing
from .options import Label, Numbers, Options, Shares

Period = Literal["day", "week", "month", "quarter", "year"]
NumberFormat = Literal["number", "percent", "comma", "dollar", "exact"]
BREAKS = [0.1, 0.25, 0.5, 0.75, 0.9]
_RANGE_KEYS = {"breaks", "edges", "period"}


class GroupOptions(Options):
    groups: int = Field(default=10, ge=1, le=limits.GROUPS, description="How many equal groups.")


class KindOptions(Options):
    kind: Literal["categorical", "continuous"] | None = Field(
        default=None, alias="as", description="By default, text and numbers with at most 10 values are categorical."
    )


class PoolOptions(Options):
    min_rows: int | None = Field(
        default=None,
        ge=1,
        description="Levels or ranges with fewer rows are pooled as `(other)`. By default 5 for text, and 1 for "
        "rating grades and numbers.",
    )


class CutOptions(PoolOptions, KindOptions):
    breaks: Shares = Field(default=BREAKS, description="The quantiles at which a continuous field is cut.")
    edges: Numbers | None = Field(default=None, description="Cut at these values instead.")
    period: Period | None = Field(default=None, description="Cut a field of dates into these periods instead.")
    max_levels: int = Field(
        default=60, ge=1, le=limits.LEVELS, description="Levels past this many are pooled as `(other)`."
    )

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if len(given := self.model_fields_set & _RANGE_KEYS) > 1:
            raise ValueError(f"give only one of {listing(sorted(given))}.")
        return self

    @property
    def says_where_to_cut(self) -> bool:
        return bool(self.model_fields_set & {*_RANGE_KEYS, "kind"})

    def over(self, general: "CutOptions") -> Self:
        """These options, with the general ones wherever they are silent. Two ways of cutting are never mixed."""
        inherited = (general.model_fields_set & CutOptions.model_fields.keys()) - self.model_fields_set
        if self.says_where_to_cut:
            inherited -= {*_RANGE_KEYS, "kind"}
        return self.model_copy(update={name: getattr(general, name) for name in inherited})


class FieldSpec(CutOptions):
    """What is said once of a column, and holds wherever it is used."""

    shorthand = "label"
    label: Label | None = Field(
        default=None, min_length=1, max_length=200, description="Stands for its name on axes and in captions."
    )
    format: NumberFormat | None = Field(default=None, description="How its values are written.")
