"""All the metrics in one table."""

from typing import Any

import numpy as np

from ..common.spelling import canonical
from ..common.tables import table_of
from ..engines.requests import Key
from ..results import Estimate
from ..study.cuts import (
    level_labels,
)
from ..study.group import Group
from ..study.study import Study
from .base import Col, Stat, StatResult
from .density import quartiles
from .metrics import METRICS, measure

_QUARTILES = {
    "min": "Lowest score",
    "q1": "Lower quartile of scores",
    "median": "Median score",
    "q3": "Upper quartile of scores",
    "max": "Highest score",
}
_SHARED = ("n", "weight", "events", "outcome_mean", "score_mean", "ks_score", "auc_difference", "auc_difference_p")


class MetricsStat(Stat):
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

    values = {"bias": Col("Whether the gap between mean outcome and mean score is beyond chance, in words", "text")}

    def needs_outcome(self) -> bool:
        return False

    def keys_wanted(self, study: Study) -> list[Key]:
        return [study.labels.key] if study.labels else []

    def compute(self, group: Group) -> StatResult:
        metrics = measure(group).metrics
        rows = [(metric, METRICS[name]) for name, metric in metrics.items()]
        if labels := group.study.labels:
            tally = group.by(labels.key)
            counts: dict[str, list[Any]] = {}
            for count, label in sorted(zip(-tally["n"], level_labels(tally.key, labels), strict=True)):
                counts.setdefault(canonical(label), [label, 0])[1] -= count
            rows += [
                (Estimate(f"count {label}", n), Col(f"Rows where {labels.label} is {label}", "comma"))
                for label, n in counts.values()
            ]
        five_numbers = [group.rising.key[0], *quartiles(group), group.rising.key[-1]]
        rows += [
            (Estimate(f"score_{name}", v), Col(title, "score"))
            for (name, title), v in zip(_QUARTILES.items(), five_numbers, strict=True)
        ]
        table = table_of({"metric": [m.name for m, _ in rows], "description": [col.title for _, col in rows]})
        table |= {end: np.array([getattr(m, end) for m, _ in rows], dtype=float) for end in ("value", "low", "high")}
        if group.study.several:
            first = {name: m.value for name, m in measure(group.champion).metrics.items() if name not in _SHARED}
            others = np.array(
                [first.get(m.name) if group.model is not group.first else None for m, _ in rows], dtype=float
            )
            table["difference"] = table["value"] - others
        table |= table_of({"unit": [col.unit for _, col in rows]})
        return StatResult(table, {"bias": _bias(metrics.get("actual_over_expected"))})


def _bias(ratio: Estimate | None) -> str | None:
    if ratio is None or ratio.low is None or ratio.high is None:
        return None
    return "within the margin of error" if ratio.low - 1e-12 <= 1 <= ratio.high + 1e-12 else "more than chance explains"
