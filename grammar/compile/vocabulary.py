"""The named values that every stat offers to templates and mappings: the metrics, and words that fit the spec."""

import math
from typing import Any

from .. import registry
from ..common.words import number, percent
from ..results import Estimate
from ..stats.base import Col
from ..stats.metrics import METRIC_VALUES, estimate, metric_col, metric_value
from ..stats.phrases import or_beyond, share_noun
from ..stats.weak_spots import STARRED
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
    "starred": STARRED,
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


def _of_metric(metric: str, end: str) -> Col:
    col = metric_col(metric)
    return col if end == "value" else Col(f"{col.title}, {end} end", col.unit)


COMMON = (
    {name: Col(about, "text") for name, about in _WORDS.items()}
    | {name: _of_metric(*value) for name, value in METRIC_VALUES.items()}
    | {"per_hundred": Col("100 times actual over expected")}
)
_FROM_A_METRIC = {"against_chance": "auc", "auc_interval": "auc", "per_hundred": "actual_over_expected"}


def is_of_a_plugin(name: str) -> bool:
    """Whether it is a plugin's metric, or an end of its interval. This loads plugins, so it is asked last."""
    registry.every("metric")
    return name not in COMMON and metric_value(name) is not None


def common_col(name: str) -> Col:
    value = metric_value(name)
    return _of_metric(*value) if value and name not in COMMON else COMMON[name]


def metric_behind(name: str) -> str | None:
    """None for a value that does not depend on the rows."""
    if name in _WORDS or name in _FROM_A_METRIC:
        return _FROM_A_METRIC.get(name)
    value = metric_value(name)
    return value[0] if value else None


def common_value(group: Group, name: str) -> Any:
    """None where it is undefined."""
    if not (behind := metric_behind(name)):
        return _words(group).get(name)
    metric, _ = estimate(group, behind)
    if name == "against_chance":
        return _against_chance(metric)
    if name == "per_hundred":
        return None if metric.value is None else round(100 * metric.value)
    if name == "auc_interval":
        return "" if metric.low is None or metric.high is None else f" ({number(metric.low)} to {number(metric.high)})"
    value = metric_value(name)
    assert value
    return getattr(metric, value[1])


def _against_chance(auc: Estimate) -> str | None:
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
