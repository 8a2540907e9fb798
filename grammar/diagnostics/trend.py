"""`trend`: does the model keep up over time?"""

import numpy as np
from pydantic import Field

from ..common import colors
from ..common.tables import table_of, take
from ..engines.requests import Key
from ..spec.diagnostic import Diagnostic, Recipe
from ..spec.options import Column, Many
from ..stats.base import MEANS, Col, Result, Stat, Unit
from ..stats.intervals import agreement, means
from ..study.cuts import CutOptions, Period, PoolOptions, cut, period_starts, present
from ..study.group import View
from ..study.study import Setting
from ._parts import layer

_MOST_POINTS = 60
_PERIODS: tuple[Period, ...] = ("day", "week", "month", "quarter", "year")


class TrendOptions(PoolOptions):
    period: Period | None = Field(
        default=None, description="For dates; by default, the shortest that gives at most 60 points."
    )


class Periods(Stat, TrendOptions):
    """The mean score and mean outcome along an ordered field. A number with over 60 values is cut into 20 groups."""

    name = "periods"
    needs = ("calibrated",)
    columns = {"period": Col("{field}", "text")} | MEANS | {"position": Col("{field}")}
    working = ("position",)
    values = {
        "field": Col("The field's name", "text"),
        "agreement": Col("How often the prediction is inside the interval", "text"),
    }
    by: Column = Field(description="The field: dates, numbers, or levels such as the names of months.")

    def keys_wanted(self, setting: Setting) -> list[Key]:
        return [setting.fields[self.by].key]

    def compute(self, view: View) -> Result:
        field = view.setting.fields[self.by]
        tally = view.by(field.key)
        known, period = present(tally), self.period
        if field.kind == "date" and not period:
            period = next((p for p in _PERIODS if len(np.unique(period_starts(known.key, p))) <= _MOST_POINTS), "year")
        each = field.key.text or len(known) <= _MOST_POINTS
        way = (
            {"period": period} if period else {"as": "categorical"} if each else {"breaks": list(np.arange(1, 20) / 20)}
        )
        segments = cut(
            tally,
            field,
            CutOptions.model_validate(way | {"min_rows": self.min_rows}),
            whole=field.key.text and not view.cell.slice,
        )
        table, notes = means(view, segments.tally)
        position = table_of({"labels": segments.labels})["labels"]
        judged = table
        if field.key.text and segments.other >= 0:
            # At the end of the line, the pooled levels would read as the latest period.
            position[segments.other] = None
            judged = take(table, np.arange(len(position)) != segments.other)
            notes.append("The pooled levels are in the table, and not in the figure.")
        if not field.key.text:
            position = np.full(len(position), np.nan)
            if len(known):
                weights = segments.tally["w"][: segments.missing] if segments.missing >= 0 else segments.tally["w"]
                middles = known.quantiles((np.cumsum(weights) - weights / 2) / weights.sum())
                position[: len(middles)] = period_starts(middles, period) if period else middles
            if segments.missing >= 0:
                notes.append("Rows that lack the field are in the table, and not in the figure.")
        unit: Unit = "date" if period else "exact" if field.whole else "number"
        values = {"field": field.name, "agreement": agreement(judged, period or "group")}
        table = table_of({"period": segments.labels}) | table | {"position": position}
        return Result(table, values, segments.notes + notes, units={"position": unit})


class Trend(Diagnostic, TrendOptions):
    """Mean outcome, with its interval, and mean score along dates or another ordered field."""

    name = "trend"
    shorthand = "by"
    guide = "The coloured line should stay inside the grey band around what really happened. A widening gap is drift."
    by: Many[Column] = Field(min_length=1, description="The fields; each gets a figure.")

    def recipes(self, setting: Setting) -> list[Recipe]:
        return [self._recipe(self.stat(Periods, by=field)) for field in self.by]

    @staticmethod
    def _recipe(stat: Periods) -> Recipe:
        actual = {"x": "position", "y": "outcome_mean", "color": "actual"}
        predicted = {"x": "position", "y": "score_mean", "color": "predicted"}
        return {
            "id": stat.by,
            "title": "Predicted and actual, along {field}",
            "caption": "Along {field}, {agreement}.",
            "labels": {"y": "{Measure}"},
            "layers": [
                layer(stat, "ribbon", {"x": "position", "ymin": "low", "ymax": "high"}, fill=colors.GUIDE, alpha=0.3),
                layer(stat, "line", actual),
                layer(stat, "point", actual),
                layer(stat, "line", predicted, linewidth=0.8),
                layer(stat, "point", predicted, size=1),
            ],
        }
