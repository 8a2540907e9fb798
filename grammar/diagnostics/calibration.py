"""`calibration`: can the score be read as a probability?"""

import numpy as np

from ..common.tables import Array, table_of
from ..spec.diagnostic import Diagnostic, Recipe
from ..stats import ranks
from ..stats.base import Col, Metric, Result, Stat, Undefined
from ..stats.smooth import Smooth, SmoothOptions, logistic, logit
from ..study.group import View
from ..study.study import Setting
from ._parts import DIAGONAL, facet_by_model, layer, model_line


class Recalibration(Stat):
    """Logistic regressions of the outcome on the score's log-odds: the slope, and the intercept at a slope of 1."""

    name = "recalibration"
    needs = ("binary", "calibrated")
    columns = {"slope": Col("Calibration slope"), "intercept": Col("Calibration intercept")}
    values = {"calibration_slope": columns["slope"], "calibration_intercept": columns["intercept"]}

    def metric_names(self, setting: Setting) -> list[str]:
        return list(self.values)

    def compute(self, view: View) -> Result:
        ranks.require_both_classes(view)
        ranking, notes = view.ranking, []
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
        return Result(table, values, notes, [Metric(name, value) for name, value in values.items()])


class Calibration(Diagnostic, SmoothOptions):
    """A reliability curve over a histogram of the scores, with the calibration slope and intercept."""

    name = "calibration"
    guide = (
        "The curve should follow the grey diagonal. A slope under 1 means that scores are too extreme; an "
        "intercept above 0, that they are too low."
    )

    def recipes(self, setting: Setting) -> list[Recipe]:
        curve = self.stat(Smooth)
        band = layer(curve, "ribbon", {"x": "score", "ymin": "low", "ymax": "high"}, fill="grey60", alpha=0.4)
        return [
            {
                "title": "Calibration curve",
                "caption": "For every 100 {events_noun} predicted, {per_hundred} happened.",
                "table": curve,
                "labels": {
                    "subtitle": "Slope {calibration_slope}, intercept {calibration_intercept} (ideally 1 and 0)",
                    "footnote": "Bars show where the scores lie.",
                    "y": "Actual {measure}",
                },
                "layers": [
                    layer(
                        "histogram", "rect", {"xmin": "start", "xmax": "end", "ymax": "height"}, ymin=0, fill="grey70"
                    ),
                    DIAGONAL,
                    *([band] if self.method == "smooth" else []),
                    model_line(curve, "score", "outcome_mean", "line"),
                    {"stat": "recalibration", "geom": "table"},
                ],
                **facet_by_model(setting),
            }
        ]
