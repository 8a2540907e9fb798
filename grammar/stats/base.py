"""What a stat is: options as fields, and one function from a group to a table."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, Self

from ..common.tables import Table
from ..common.words import Format
from ..engines.requests import Key
from ..figure import Transform
from ..results import Estimate
from ..spec.layers import StatSpec
from ..study.cuts import Segments, shared_order
from ..study.group import Group
from ..study.outcomes import Trait
from ..study.study import Study

Need = Trait | Literal["calibrated", "callable", "a first model"]
"""A stat that needs a first model runs for each of the others, and finds that one as `group.champion`."""
Unit = Format | Literal["score", "outcome", "varies", "field"]
"""`score` and `outcome` are written as the model's and the outcome's values are. `varies` is given row by row in a
`unit` column. `field` is whatever a field holds: text, numbers or dates."""


@dataclass(frozen=True)
class Col:
    """A column or a named value. Its title, a template, heads it in tables and on axes."""

    title: str
    unit: Unit = "number"


@dataclass
class StatResult:
    table: Table
    values: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    metrics: list[Estimate] = field(default_factory=list)
    colors: dict[str, str] = field(default_factory=dict)
    """Levels that always have the same colour."""
    levels: dict[str, list[str]] = field(default_factory=dict)
    """For a column of text, all that it could hold, in order. By default it is what the rows hold, in their order."""
    units: dict[str, Unit] = field(default_factory=dict)
    """Units that only the data can tell."""
    transforms: dict[str, Transform] = field(default_factory=dict)
    """The scale that suits a column, which an axis with `transform: auto` follows."""


class Undefined(Exception):
    """This stat has no value in this group. The message becomes a note, and the rest is built."""


class Stat(StatSpec):
    """Most stats need only `name`, `columns` and `compute`."""

    needs: ClassVar[tuple[Need, ...]] = ()
    columns: ClassVar[dict[str, Col]] = {}
    values: ClassVar[dict[str, Col]] = {}
    metrics: ClassVar[tuple[str, ...]] = ()
    """Those of the values that are metrics of the report too. One has an interval if it has a `_low` and a `_high`."""
    working: ClassVar[tuple[str, ...]] = ()
    """Columns that serve only the drawing, and are left out of the table."""
    drawn_as: ClassVar[dict[str, str]] = {}
    """A working column that places a column of labels on an axis, and takes its name in the figure."""
    one_row: ClassVar[bool] = False
    """Whether the table is one row on the whole group, so that a metric may stand beside it."""
    rows_are_groups: ClassVar[bool] = False
    """Whether each row of the table stands for some rows of the data, which `row_groups` then gives."""
    uses_every_score: ClassVar[bool] = False
    """Whether its groups also hold the rows that have a score and no outcome."""

    def compute(self, group: Group) -> Any:
        """A `StatResult`, or just its table. A plugin's table may be a pandas DataFrame."""
        raise NotImplementedError

    def own_columns(self) -> dict[str, Col]:
        """`columns`, unless the options change them."""
        return self.columns

    def own_needs(self) -> tuple[Need, ...]:
        """`needs`, unless the options change them."""
        return self.needs

    def shows_outcomes(self) -> bool:
        """If it does, it is not run on a cell so small that it would give away one row's outcome."""
        return True

    def needs_outcome(self) -> bool:
        return self.shows_outcomes()

    def check(self, study: Study) -> None:
        """Raises `SpecError` if the options do not suit the data."""

    def keys_wanted(self, study: Study) -> list[Key]:
        """The keys that it will ask `group.by` for, so that all stats' tallies can share one pass."""
        return []

    def metric_names(self, study: Study) -> list[str]:
        """The metrics that it adds to those that every report has."""
        return list(self.metrics)

    def covers_all_events(self, study: Study) -> bool:
        """Whether one table serves several classes together."""
        return False

    def row_groups(self, group: Group) -> list[Group]:
        """The group behind each row of the table, so that a metric can be each row's own."""
        raise NotImplementedError

    def suited_to(self, wholes: list[Group]) -> Self:
        """The stat with the choices that its groups must share, made from all the rows of each model and event."""
        return self

    def on_shared_bins(self, wholes: list[Group]) -> Self:
        """The stat with its bins fixed from all the rows of each model and event, so that bars can be stacked."""
        return self

    def across(self, whole: Group, results: list[tuple[str, StatResult]]) -> list[StatResult]:
        """A second step, for a stat that sets groups against each other. Each comes with its name.

        The groups are those of one series along an axis, or if no field is on an axis, all of one model and event.
        `whole` has all their rows.
        """
        return [result for _, result in results]


class Metric:
    """One number for a group. It is worked out for the reports whose spec names it."""

    name: ClassVar[str] = ""
    title: ClassVar[str] = ""
    unit: ClassVar[Unit] = "number"
    needs: ClassVar[tuple[Need, ...]] = ()
    has_interval: ClassVar[bool] = False

    def compute(self, group: Group) -> float | tuple[float, float, float] | None:
        """Its value; with `has_interval`, that and the interval's two ends."""
        raise NotImplementedError


def noting_differences(
    results: list[tuple[str, StatResult]], choice: Callable[[StatResult], Hashable], note: str
) -> list[StatResult]:
    """For `across`: the results, with a note if each group chose for itself something that they should share."""
    if len({choice(result) for _, result in results}) == 1:
        return [result for _, result in results]
    return [replace(result, notes=[*result.notes, note]) for _, result in results]


def in_one_order(results: list[StatResult], whole: Segments, *columns: str) -> list[StatResult]:
    """For `across`: the results, with one order for the segments that these columns name."""
    order = shared_order({label for result in results for label in result.table[columns[0]]}, whole)
    if order is None:
        return results
    return [replace(result, levels=dict.fromkeys(columns, order)) for result in results]


OWN_SAMPLES = "Each group is sampled at a rate of its own, so the mix of points does not show the groups' sizes."
ROWS = Col("Number of {rows_noun}", "comma")
EVENTS = Col("Number of {events_noun}", "comma")
WEIGHT = Col("Total weight", "comma")
SCORE = Col("{score_name}", "score")
THRESHOLD = Col("Threshold: select {rows_noun} that score {beyond}", "score")
SHARE = Col("Share of {share_noun}", "percent")
SELECTED = Col("Share of {share_noun} selected", "percent")
CAPTURE = Col("Share of all {events_noun} captured", "percent")
LIFT = Col("Lift (times the overall rate)")
