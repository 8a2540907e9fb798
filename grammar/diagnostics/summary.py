"""`summary`: the numbers at a glance."""

from typing import Any

import numpy as np

from ..common.spelling import canonical
from ..common.tables import table_of
from ..engines.requests import Key
from ..spec.diagnostic import Diagnostic, Recipe
from ..stats.base import Col, Metric, Result, Stat
from ..stats.metrics import METRICS, measure
from ..study.cuts import level_labels
from ..study.group import View
from ..study.study import Setting

_QUARTILES = {
    "min": "Lowest score",
    "q1": "Lower quartile of scores",
    "median": "Median score",
    "q3": "Upper quartile of scores",
    "max": "Highest score",
}
_SHARED = ("n", "weight", "events", "outcome_mean", "score_mean", "ks_score", "auc_difference", "auc_difference_p")


class Metrics(Stat):
    """The metrics, the count of each label, and the score's quartiles."""

    name = "metrics"
    columns = {
        "metric": Col("Name", "text"),
        "description": Col("Metric", "text"),
        "value": Col("Value", "varies"),
        "low": Col("Interval, from", "varies"),
        "high": Col("Interval, to", "varies"),
        "difference": Col("Minus the first model's", "varies"),
    }

    def keys_wanted(self, setting: Setting) -> list[Key]:
        return [setting.labels.key] if setting.labels else []

    def compute(self, view: View) -> Result:
        metrics = view.once(measure).metrics
        rows = [(metric, METRICS[name]) for name, metric in metrics.items()]
        if labels := view.setting.labels:
            tally = view.by(labels.key)
            counts: dict[str, list[Any]] = {}
            for count, label in sorted(zip(-tally["n"], level_labels(tally.key, labels), strict=True)):
                counts.setdefault(canonical(label), [label, 0])[1] -= count
            rows += [
                (Metric(f"count {label}", n), Col(f"Rows where {labels.name} is {label}", "comma"))
                for label, n in counts.values()
            ]
        rising = view.ranking if view.model.reversed else view.ranking.take(slice(None, None, -1))
        quartiles = [rising.key[0], *rising.quantiles(np.array([0.25, 0.5, 0.75])), rising.key[-1]]
        rows += [
            (Metric(f"score_{name}", v), Col(title, "score"))
            for (name, title), v in zip(_QUARTILES.items(), quartiles, strict=True)
        ]
        table = table_of({"metric": [m.name for m, _ in rows], "description": [col.title for _, col in rows]})
        table |= {end: np.array([getattr(m, end) for m, _ in rows], dtype=float) for end in ("value", "low", "high")}
        if view.setting.several:
            first = {name: m.value for name, m in view.champion.once(measure).metrics.items() if name not in _SHARED}
            others = np.array([first.get(m.name) if view.model != view.first else None for m, _ in rows], dtype=float)
            table["difference"] = table["value"] - others
        return Result(table | table_of({"unit": [col.unit for _, col in rows]}))


class Summary(Diagnostic):
    """The metrics, the count of each label, and the score's minimum, quartiles, mean and maximum."""

    name = "summary"
    guide = "Each metric uses every row. Where a metric has an interval, its true value very likely lies inside."

    def recipes(self, setting: Setting) -> list[Recipe]:
        predicted = ", against {score_mean} predicted" if setting.calibrated else ""
        return [
            {
                "title": "Summary",
                "caption": f"Over {{n}} {{rows_noun}}, the actual {{average}} is {{outcome_mean}}{predicted}.",
                "layers": [{"stat": "metrics", "geom": "table"}],
            }
        ]
