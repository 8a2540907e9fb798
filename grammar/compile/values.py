"""The named values that every stat offers to templates and mappings: the metrics, and words that fit the spec."""

from typing import Any

from ..common.words import Format, number, percent
from ..stats.base import Col, Unit
from ..stats.metrics import METRICS, WITH_INTERVAL, measure
from ..study.group import View

WORDS = {
    "model": "The model's name",
    "first": "The first model's name",
    "event": "The event's label",
    "others": "The non-events' label",
    "outcome_name": "The outcome's column",
    "slice": "The slice, or nothing for the whole",
    "rows_noun": "`nouns.rows`",
    "events_noun": "`nouns.events`",
    "share_noun": "What shares are taken of: the rows, the weight or the exposure",
    "measure": "What the outcome's mean measures",
    "average": "The same, in a form that is singular",
    "Measure": "`measure`, to start a sentence",
    "score_name": "A title for an axis of scores",
    "beyond": "`this or more`, or under `reversed` `this or less`",
    "or_beyond": "`or more`, or `or less`",
    "actual": "`Actual`, for a legend",
    "predicted": "`Predicted`, or with several models the model's name",
    "auc_interval": "AUC's interval in brackets, if it has one",
    "independence": "What the intervals assume",
}
NEUTRAL = {"score_name": "Score", "beyond": "this or likelier", "or_beyond": "or likelier"}
"""What stands in a title that several models share, where their own words differ."""
COMMON = (
    {name: Col(about, "text") for name, about in WORDS.items()}
    | METRICS
    | {
        f"{name}_{end}": Col(f"{METRICS[name].title}, {end} end", METRICS[name].unit)
        for name in WITH_INTERVAL
        for end in ("low", "high")
    }
    | {"per_hundred": Col("100 times actual over expected")}
)


def common(view: View) -> dict[str, Any]:
    setting, target, model = view.setting, view.cell.target, view.model
    spec, metrics = setting.spec, view.once(measure).metrics
    outcome = spec.outcome.column
    if setting.binary:
        by_class = len(setting.targets) > 1
        events = f"{target.event} {spec.nouns.rows}" if by_class else spec.nouns.events or "events"
        what = f"share of {target.event}" if by_class else f"rate of {events}" if spec.nouns.events else "event rate"
    else:
        events = spec.nouns.events or target.counted or outcome
        what = f"{events} per unit of exposure" if spec.exposure else events
    direction = "less" if model.reversed else "more"
    auc, over = metrics.get("auc"), metrics["actual_over_expected"].value
    values: dict[str, Any] = {
        "model": model.name,
        "first": view.first.name,
        "event": target.event,
        "others": target.others,
        "outcome_name": outcome,
        "slice": str(view.cell.slice or ""),
        "rows_noun": spec.nouns.rows,
        "events_noun": events,
        "share_noun": "exposure"
        if spec.exposure
        else (f"{spec.nouns.rows} (by {spec.weight})" if spec.weight else spec.nouns.rows),
        "measure": what,
        "average": what if setting.binary else f"rate of {events}" if spec.exposure else f"mean of {events}",
        "Measure": what[0].upper() + what[1:] if setting.binary or spec.nouns.events else what,
        "score_name": f"Score (predicted {what})" if model.calibrated else "Score",
        "beyond": f"this or {direction}",
        "or_beyond": f"or {direction}",
        "actual": "Actual",
        "predicted": model.name if setting.several else "Predicted",
        "auc_interval": f" ({number(auc.low)} to {number(auc.high)})"
        if auc and auc.low is not None and auc.high is not None
        else "",
        "independence": f"{percent(view.level)} intervals, assuming independent rows.",
        "per_hundred": None if over is None else round(100 * over),
    }
    for name, metric in metrics.items():
        values |= {name: metric.value, f"{name}_low": metric.low, f"{name}_high": metric.high}
    return values


def format_of(unit: Unit, binary: bool, calibrated: bool) -> Format:
    if unit == "score" or unit == "outcome":
        return "percent" if binary and (calibrated or unit == "outcome") else "number"
    return "number" if unit == "varies" else unit
