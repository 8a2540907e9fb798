"""What a stat is: options as fields, and one function from a view to a table."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from ..common.tables import Table
from ..common.words import Format
from ..spec.options import Named

if TYPE_CHECKING:
    from ..engines.requests import Key
    from ..study.group import View
    from ..study.study import Setting

Need = Literal["binary", "continuous", "never negative", "calibrated", "callable"]
Unit = Format | Literal["score", "outcome", "varies"]
"""`score` and `outcome` are percentages where they are probabilities. `varies` is given by a `unit` column."""


@dataclass(frozen=True)
class Col:
    """A column or a named value. Its title, a template, heads it in tables and on axes."""

    title: str
    unit: Unit = "number"


@dataclass(frozen=True)
class Metric:
    name: str
    value: float | None
    low: float | None = None
    high: float | None = None


@dataclass
class Result:
    table: Table
    values: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    metrics: list[Metric] = field(default_factory=list)
    colors: dict[str, str] = field(default_factory=dict)
    """Levels that always have the same colour, in the legend's order."""
    units: dict[str, Unit] = field(default_factory=dict)
    """Units that only the data can settle."""


class Undefined(Exception):
    """This stat has no value in this slice. The message becomes a note, and the rest is built."""


class Stat(Named):
    input: ClassVar[Literal["model", "pair", "populations"]] = "model"
    """A `pair` stat runs for each model after the first, which `view.champion` gives."""
    needs: ClassVar[tuple[Need, ...]] = ()
    columns: ClassVar[dict[str, Col]] = {}
    values: ClassVar[dict[str, Col]] = {}
    working: ClassVar[tuple[str, ...]] = ()
    """Columns that serve only the drawing, and are left out of the table."""

    def keys_wanted(self, setting: "Setting") -> list["Key"]:
        """The keys that it will ask `view.by` for, so that all stats' tallies can share one pass."""
        return []

    def metric_names(self, setting: "Setting") -> list[str]:
        """The metrics that it adds to those that every report has."""
        return []

    def compute(self, view: "View") -> Result:
        raise NotImplementedError

    @property
    def identity(self) -> str:
        return self.name + self.model_dump_json()


ROWS = Col("Number of {rows_noun}", "comma")
EVENTS = Col("Number of {events_noun}", "comma")
SCORE = Col("{score_name}", "score")
THRESHOLD = Col("Threshold: select {rows_noun} that score {beyond}", "score")
SELECTED = Col("Share of {share_noun} selected", "percent")
CAPTURE = Col("Share of all {events_noun} captured", "percent")
LIFT = Col("Lift (times the overall rate)")
MEANS = {
    "n": ROWS,
    "score_mean": Col("Predicted {measure}", "score"),
    "outcome_mean": Col("Actual {measure}", "outcome"),
    "low": Col("Interval, from", "outcome"),
    "high": Col("Interval, to", "outcome"),
    "weight": Col("Total weight", "comma"),
}
