"""The named values that every stat offers to templates and mappings: the metrics, and words that fit the spec."""

import math
from typing import Any

from ..common.words import number, percent
from ..results import Metric
from ..stats.base import Col
from ..stats.metrics import METRIC_VALUES, METRICS, estimate
from ..stats.phrases import or_beyond, share_noun
from ..study import clusters
from ..study.group import Group, per_group

_WORDS = {
    "model": "The model's name",
    "first": "The first model's name",
    "event": "The event's label",
    "others": "The non-events' label",
    "outcome_name": "The outcome's column, or its label under `fields`",
    "slice": "The slice, or nothing for the whole",
    "rows_noun": "`nouns.rows`",
    "events_noun": "`nouns.events`",
    "all_events": "`all` and the events, or for an amount or a count `total` and its name",
    "share_noun": "What shares are taken of: the rows, the weight or the exposure",
    "measure": "What the outcome's mean measures",
    "average": "The same, in a form that is singular",
    "Measure": "`measure`, to start a sentence",
    "score_name": "A title for an axis of scores",
    "beyond": "`this or more`, or under `reversed` `this or less`",
    "or_beyond": "`or more`, or `or less`",
    "highest": "`highest`, or under `reversed` `lowest`: the scores that rank first",
    "lowest": "`lowest`, or `highest`: the scores that rank last",
    "against_chance": "How the ranking compares with chance, unless it is better",
    "actual": "`Actual`, for a legend",
    "predicted": "`Predicted`, or with several models the model's name",
    "auc_interval": "AUC's interval in brackets, if it has one",
    "independence": "What the intervals assume",
}
NEUTRAL_WORDS = {
    "score_name": "Score",
    "beyond": "this or likelier",
    "or_beyond": "or likelier",
    "highest": "best",
    "lowest": "worst",
    "all_events": "the class",
    "event": "the class",
    "others": "the rest",
    "events_noun": "the class",
    "measure": "share of the class",
    "average": "share of the class",
    "Measure": "Share of the class",
}
"""What stands in a title that several models or classes share, where their own words differ."""
COMMON = (
    {name: Col(about, "text") for name, about in _WORDS.items()}
    | {
        name: METRICS[metric] if end == "value" else Col(f"{METRICS[metric].title}, {end} end", METRICS[metric].unit)
        for name, (metric, end) in METRIC_VALUES.items()
    }
    | {"per_hundred": Col("100 times actual over expected")}
)
MEASURED = {name: metric for name, (metric, _) in METRIC_VALUES.items()} | {
    "against_chance": "auc",
    "auc_interval": "auc",
    "per_hundred": "actual_over_expected",
}
"""The values that depend on the rows, each with the metric behind it."""


def common_value(group: Group, name: str) -> Any:
    """None where it is undefined."""
    if name not in MEASURED:
        return _words(group).get(name)
    metric, _ = estimate(group, MEASURED[name])
    if name == "against_chance":
        return _against_chance(metric)
    if name == "per_hundred":
        return None if metric.value is None else round(100 * metric.value)
    if name == "auc_interval":
        return "" if metric.low is None or metric.high is None else f" ({number(metric.low)} to {number(metric.high)})"
    return getattr(metric, METRIC_VALUES[name][1])


def _against_chance(auc: Metric) -> str | None:
    if auc.value is None:
        return None
    if math.isclose(auc.value, 0.5):
        return "no better than chance"
    if auc.low is not None and auc.high is not None and auc.low <= 0.5 <= auc.high:
        return "too close to chance to tell the two apart"
    if auc.value < 0.5:
        return "worse than chance, so the score may run the wrong way"
    return None


@per_group
def _words(group: Group) -> dict[str, str | None]:
    study, target, model = group.study, group.target, group.model
    own = group.outcome.words(target, several=len(study.targets) > 1)
    highest, lowest = ("lowest", "highest") if model.reversed else ("highest", "lowest")
    return own | {
        "model": model.name,
        "first": group.first.name,
        "event": target.event,
        "others": target.others,
        "outcome_name": group.outcome.label,
        "slice": str(group.subset.slice or ""),
        "rows_noun": study.spec.nouns.rows,
        "all_events": f"{'all' if group.outcome.has_events else 'total'} {own['events_noun']}",
        "share_noun": share_noun(group),
        "score_name": model.label
        or (own.get("score_name", f"Score (predicted {own['measure']})") if model.calibrated else "Score"),
        "beyond": f"this {or_beyond(group)}",
        "or_beyond": or_beyond(group),
        "highest": highest,
        "lowest": lowest,
        "actual": "Actual",
        "predicted": model.name if study.several else "Predicted",
        "independence": f"{percent(group.level)} intervals, {clusters.in_words(study.clusters)}.",
    }
