"""The calibration slope and intercept."""

import numpy as np

from ..common.tables import Array, table_of
from ..results import Metric
from ..study.group import Group
from ..study.study import Study
from . import ranks
from .base import Col, Stat, StatResult, Undefined
from .smooth import logistic, logit


class RecalibrationStat(Stat):
    """Logistic regressions of the outcome on the score's log-odds: the slope, and the intercept at a slope of 1."""

    name = "recalibration"
    one_row = True
    needs = ("binary", "calibrated")
    columns = {"slope": Col("Calibration slope"), "intercept": Col("Calibration intercept")}
    values = {"calibration_slope": columns["slope"], "calibration_intercept": columns["intercept"]}

    def metric_names(self, study: Study) -> list[str]:
        return list(self.values)

    def compute(self, group: Group) -> StatResult:
        ranks.require_ranking(group)
        ranking, notes = group.ranking, []
        inner = (ranking.key > 0) & (ranking.key < 1)
        if not inner.all():
            notes.append(
                f"Slope and intercept leave out the {ranking['n'][~inner].sum():,.0f} rows that score exactly 0 or 1."
            )
            ranking = ranking.take(inner)
        odds, w, wy = logit(ranking.key), ranking["w"].astype(float), ranking["wy"].astype(float)
        events, others = odds[ranking["nonzero"] > 0], odds[ranking["nonzero"] < ranking["n"]]
        if not len(events) or not len(others):
            raise Undefined(
                "Only one class has scores between 0 and 1, so calibration slope and intercept are undefined."
            )
        design: Array = np.column_stack([np.ones(len(odds)), odds])
        level = logistic(design[:, :1], w, wy, odds)
        overlap = events.min() < others.max() and others.min() < events.max()
        both = logistic(design, w, wy, odds) if overlap else None
        if both is None:
            notes.append("The classes' scores do not overlap, so the calibration slope is undefined.")
        slope, intercept = None if both is None else 1 + float(both[1]), None if level is None else float(level[0])
        values = dict(zip(self.values, (slope, intercept), strict=True))
        table = table_of({"slope": np.array(slope, float), "intercept": np.array(intercept, float)})
        return StatResult(table, values, notes, [Metric(name, value) for name, value in values.items()])
