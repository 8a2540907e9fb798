"""A use that a spec makes of a column, and the column once it is read."""

from dataclasses import dataclass
from typing import Any, Literal

from ..errors import Location
from .parts import Twin

ColumnKind = Literal["number", "text", "date", "boolean", "list", "other"]
"""Only an expression can use the last two."""
Need = Literal["number", "date", "any", "lenient"]
"""What a column's use calls for. A `lenient` column is text if it is nothing else."""

LARGEST_EXACT = 9e15
"""Somewhat below 2^53, past which a double no longer tells whole numbers apart."""


@dataclass(frozen=True)
class Use:
    name: str
    need: Need
    at: Location
    as_spelt: bool = False
    """A model takes it as a label, so it must get the very text of the file."""
    in_expression: bool = False
    indexed: bool = False
    """An expression takes an element of it."""
    as_integer: bool = False
    """It matters whether whole numbers are integers, as it does to `//` and to a cast to text."""
    optional: bool = False
    """It is only one of all the columns, so it is passed over if it is of no use."""


@dataclass(frozen=True)
class Conversion:
    """How a column's stored values become typed ones."""

    kind: ColumnKind
    sql: str
    note: str = ""
    whole: bool = False
    instant: str = ""
    """For times that name their zone, SQL for the instant."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: ColumnKind
    value: str
    """SQL for the value as an expression sees it. A time is the local one, in the zone that the data records."""
    native: str
    """SQL for the value as it is stored, which is what a model was fitted on."""
    dtype: Any = None
    """Its type in the user's own DataFrame."""
    whole: bool = False
    order: tuple[str, ...] = ()
    """The order of levels that the table itself declares."""
    twin: Twin | None = None
    twin_value: str = ""
    value_labels: tuple[tuple[str, float], ...] = ()
    from_text: bool = False
    """Whether its file has no types, and so cannot tell empty text from a missing value."""
    exact: bool = False
    """Whether it holds whole numbers with all their digits, however long."""
    holds: str = ""
    """For the kind `other`, what that is."""

    @property
    def scalar(self) -> bool:
        return self.kind not in ("list", "other")

    @property
    def contents(self) -> str:
        """What it holds, in words."""
        return {"list": "lists", "other": self.holds}.get(self.kind, self.kind)

    @property
    def number(self) -> str:
        return f"CAST({self.value} AS DOUBLE)"

    @property
    def key(self) -> str:
        """SQL for the value as tallies hold it: text, or a double. Dates count days from 1970."""
        if self.kind == "date":
            return f"CAST(date_diff('day', DATE '1970-01-01', CAST({self.value} AS DATE)) AS DOUBLE)"
        return self.number if self.kind == "number" else f"CAST({self.value} AS VARCHAR)"

    @property
    def codes(self) -> "Column":
        """The numbers behind its value labels."""
        return Column(self.name, "number", self.twin_value, self.twin_value)
