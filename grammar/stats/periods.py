"""A field in order: dates, numbers, or levels such as the names of months."""

from typing import Self

import numpy as np
from pydantic import Field, field_validator

from ..common.tables import Array, table_of, texts
from ..engines.requests import Key
from ..errors import SpecError, quoted
from ..spec.cutting import CutOptions, Period, PoolOptions
from ..spec.options import DataColumn
from ..study import parts
from ..study.cuts import MISSING, Segments, cut, period_starts, present
from ..study.group import Group, per_group
from ..study.study import Study
from ..study.variance import Means
from .base import Col, Need, Stat, StatResult, Unit, in_one_order, noting_differences
from .means import AGREEMENT, MEANS, Agreement, table_of_means
from .metric import format_of, known_metric, metric_columns, metric_needs, metric_table, span
from .metrics import WITHOUT_OUTCOMES, metric_col, require_metric

_MOST_POINTS = 60
_PERIODS: tuple[Period, ...] = ("day", "week", "month", "quarter", "year")
_PLACES = {"day": "on", "week": "in the week of"}


class TrendOptions(PoolOptions):
    period: Period | None = Field(
        default=None, description="For dates; by default, the shortest that gives at most 60 points."
    )
    metric: str | None = Field(
        default=None, description="A metric, such as `auc`, in place of the two means. Its column has its name."
    )

    _known = field_validator("metric")(known_metric)


class PeriodsStat(Stat, TrendOptions):
    """The mean score and mean outcome along an ordered field. A number with over 60 values is cut into 20 groups."""

    name = "periods"
    needs = ("calibrated",)
    columns = {"period": Col("{field}", "text")} | MEANS | {"position": Col("{field}", "field")}
    working = ("position",)
    drawn_as = {"position": "period"}
    rows_are_groups = True
    values = {
        "field": Col("The field's label", "text"),
        **AGREEMENT,
        "period_length": Col("For dates, the period that was chosen", "text"),
        "span": Col("With `metric`, its lowest and highest period, in words", "text"),
    }
    by: DataColumn = Field(description="The field: dates, numbers, or levels such as the names of months.")

    def own_columns(self) -> dict[str, Col]:
        if not self.metric:
            return self.columns
        return {"period": self.columns["period"]} | metric_columns(self.metric) | {"position": self.columns["position"]}

    def own_needs(self) -> tuple[Need, ...]:
        return metric_needs(self.metric) if self.metric else self.needs

    def needs_outcome(self) -> bool:
        return self.metric not in WITHOUT_OUTCOMES

    def check(self, study: Study) -> None:
        if self.metric:
            require_metric(self.metric, study)

    def keys_wanted(self, study: Study) -> list[Key]:
        return [study.fields[self.by].key]

    def row_groups(self, group: Group) -> list[Group]:
        return group.divided(lambda own: self._cut(own)[0].sql(), len(self._cut(group)[0].labels))

    def _cut(self, group: Group) -> tuple[Segments, Period | None]:
        return _periods_of(group, self.by, self.period, self.min_rows)

    def compute(self, group: Group) -> StatResult:
        segments, period = self._cut(group)
        field = segments.field
        position, drawn = _positions(group, segments, period)
        values: dict[str, object] = {"field": field.label, "period_length": period}
        if self.metric:
            labels = [label if period else f"{field.label} {label}" for label in segments.labels]
            table, notes = metric_table(dict(zip(segments.labels, self.row_groups(group), strict=True)), self.metric)
            values["span"] = span(
                table[self.metric][drawn], [labels[row] for row in drawn], format_of(group, metric_col(self.metric))
            )
        else:
            means = Means(parts.by_segment(group, lambda own: self._cut(own)[0]))
            table, notes = table_of_means(means)
            place = _PLACES.get(period, "in") if period else f"where {field.label} is"
            # Dates that are each a point of their own are often the first days of months.
            noun = "date" if period == "day" else period or "group"
            agreement = Agreement(means, table, drawn)
            values |= agreement.values(noun, lambda row: f"{place} {segments.labels[row]}")
        if segments.other >= 0:
            notes.append("The pooled levels are in the table, and not in the figure.")
        if segments.missing >= 0:
            notes.append("Rows that lack the field are in the table, and not in the figure.")
        unit: Unit = field.options.format or ("exact" if field.whole else "number")
        table = table_of({"period": segments.labels}) | table | {"position": position}
        return StatResult(
            table, values, segments.notes + notes, units={"position": "date" if field.kind == "date" else unit}
        )

    def across(self, whole: Group, results: list[tuple[str, StatResult]]) -> list[StatResult]:
        if len(results) == 1:
            return super().across(whole, results)
        segments, period = self._cut(whole)
        found = noting_differences(
            results,
            # A group with no dates at all has no length to differ in.
            lambda own: own.values["period_length"] if own.table["period"][0] != MISSING else period,
            "The groups have periods of different lengths. Give a `period`.",
        )
        return in_one_order(found, segments, "period", "position")

    def on_shared_bins(self, wholes: list[Group]) -> Self:
        segments, period = self._cut(wholes[0])
        if period is None and segments.breaks is not None and not segments.field.options.edges:
            raise SpecError(
                f"stacked periods of {quoted(self.by)} need the same ranges in each group. Give it `edges` or a "
                "`period` under `fields`, or use the stat `segments`."
            )
        return self.model_copy(update={"period": period})


@per_group
def _periods_of(group: Group, name: str, period: Period | None, min_rows: int | None) -> tuple[Segments, Period | None]:
    field = group.study.fields[name]
    tally = group.to_cut(field)
    known, period = present(tally), period or field.options.period
    if field.kind == "date" and not period and not field.options.says_where_to_cut:
        period = next((p for p in _PERIODS if len(np.unique(period_starts(known.key, p))) <= _MOST_POINTS), "year")
    way: dict[str, object]
    if period:
        way = {"period": period}
    elif field.options.says_where_to_cut:
        way = {}
    elif field.key.text or len(known) <= _MOST_POINTS:
        way = {"as": "categorical"}
    else:
        way = {"breaks": list(np.arange(1, 20) / 20)}
    options = CutOptions.model_validate(way | {"min_rows": min_rows})
    return cut(tally, field, options, whole=field.key.text and group.is_whole), period


def _positions(group: Group, segments: Segments, period: Period | None) -> tuple[Array, Array]:
    """Where each segment stands, and which of them are drawn. Pooled and missing values would read as the latest."""
    numbers = np.arange(len(segments.labels))
    drawn = numbers[(numbers != segments.other) & (numbers != segments.missing)]
    if segments.field.key.text:
        return texts(label if row in drawn else None for row, label in enumerate(segments.labels)), drawn
    position = np.full(len(numbers), np.nan)
    if segments.breaks is None:
        position[drawn] = segments.levels
    elif len(drawn):
        weights = segments.tally["w"][drawn]
        known = present(group.by(segments.field.key))
        if segments.other >= 0:
            known = known.take(np.flatnonzero(segments.assign(known.key) != segments.other))
        medians = known.quantiles((np.cumsum(weights) - weights / 2) / weights.sum())
        position[drawn] = period_starts(medians, period) if period else medians
    return position, drawn
