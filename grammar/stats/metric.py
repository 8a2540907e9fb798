"""One metric for each group, and what the groups show when they are set against each other."""

from dataclasses import replace

import numpy as np
from pydantic import Field, field_validator

from .. import registry
from ..common.tables import Array, Table, table_of
from ..common.words import Format, attributed, plural, show, told_apart
from ..spec.options import Options
from ..study.cuts import written
from ..study.group import Group
from ..study.moments import special, z_value
from ..study.study import Study
from .base import ROWS, Col, Need, Stat, StatResult
from .means import is_beyond_chance
from .metrics import (
    EVERY_REPORT,
    METRICS,
    NEED_CALIBRATED,
    WITHOUT_OUTCOMES,
    elsewhere,
    estimate,
    metric_col,
    plugged,
    require_metric,
)

_NEUTRAL = {"actual_over_expected": 1.0, "auc": 0.5, "gini": 0.0, "auc_difference": 0.0}
"""The value that shows nothing: no bias, no ranking, no difference."""
_TITLES = {
    "n": ROWS.title,
    "outcome_mean": "Actual {measure}",
    "auc_difference": "AUC of {model} minus that of {first}",
}
_CLEAR, _CHANCE, _UNJUDGED = "Beyond chance", "Within chance", "No interval"
_STARS = {_CLEAR: "*", _CHANCE: "", _UNJUDGED: "?"}


def known_metric(name: str | None) -> str | None:
    if name is not None and name not in METRICS and not registry.find("metric", name):
        raise ValueError(f"{registry.unknown('metric', name, EVERY_REPORT)} {elsewhere(name)}".strip())
    return name


def has_neutral_value(name: str) -> bool:
    return name in _NEUTRAL or name == "outcome_mean"


def metric_title(name: str) -> str:
    """A template."""
    return _TITLES.get(name, metric_col(name).title)


def metric_columns(name: str) -> dict[str, Col]:
    unit = metric_col(name).unit
    ends = {"low": Col("Interval, from", unit), "high": Col("Interval, to", unit)}
    return {name: Col(metric_title(name), unit)} | ends | {"n": ROWS}


def metric_needs(name: str) -> tuple[Need, ...]:
    if own := plugged(name):
        return own.needs
    if name.startswith("auc_difference"):
        return ("a first model",)
    return ("calibrated",) if name in NEED_CALIBRATED else ()


def metric_table(groups: dict[str, Group], name: str) -> tuple[Table, list[str]]:
    """The columns of `metric_columns`, with a row for each of the named groups, and their notes."""
    found = [estimate(group, name) for group in groups.values()]
    ends = {name: "value", "low": "low", "high": "high"}
    table = {column: np.array([getattr(own, end) for own, _ in found], dtype=float) for column, end in ends.items()}
    table["n"] = np.array([group.total["n"][0] for group in groups.values()])
    return table, attributed([(label, notes) for label, (_, notes) in zip(groups, found, strict=True)])


def format_of(group: Group, col: Col) -> Format:
    match col.unit:
        case "score":
            return group.model.format
        case "outcome":
            return group.outcome.format
        case "varies" | "field":
            return "number"
        case _:
            return col.unit


def span(values: Array, names: list[str], style: Format) -> str | None:
    """The lowest and the highest, in words that follow a metric's name."""
    known = np.flatnonzero(~np.isnan(values))
    if not len(known):
        return None
    least, most = known[np.argmin(values[known])], known[np.argmax(values[known])]
    low, high = show(values[least], style), show(values[most], style)
    if len(known) == 1:
        return f"is {low} ({names[least]})" if names[least] else f"is {low}"
    if np.isclose(values[least], values[most], rtol=1e-9, atol=0):
        return f"is {low} throughout" if len(known) == len(values) else f"is {low} wherever it is defined"
    if low == high:
        low, high = written(values[[least, most]], 3, "comma" if style == "number" else style)
    return f"runs from {low} ({names[least]}) to {high} ({names[most]})"


class MetricOptions(Options):
    metric: str = Field(description="Any of the metrics that every report has, such as `auc`.")

    _known = field_validator("metric")(known_metric)


class MetricStat(Stat, MetricOptions):
    """One metric with its interval, in one row. Its column has the metric's name, such as `auc`."""

    name = "metric"
    shorthand = "metric"
    one_row = True
    columns = {
        "low": Col("Interval, from"),
        "high": Col("Interval, to"),
        "n": ROWS,
        "chance": Col("Gap from {neutral}", "text"),
        "star": Col("A star if the interval leaves the neutral value out, or a question mark if there is none", "text"),
    }
    working = ("chance", "star")
    values = {
        "whole": Col("The metric over all the groups together, in words", "text"),
        "span": Col("The lowest and the highest group, in words", "text"),
        "mean": Col("The plain mean over the groups, in words", "text"),
        "spread": Col("Their standard deviation, in words", "text"),
        "neutral": Col("The value that shows nothing, in words", "text"),
        "midpoint": Col("That value as a number; for `outcome_mean`, the whole's"),
        "unjudged": Col("A footnote on the question mark, if a group has one", "text"),
        "gaps": Col("In how many groups the interval leaves it out, in words", "text"),
    }

    def own_columns(self) -> dict[str, Col]:
        return metric_columns(self.metric) | {name: self.columns[name] for name in self.working}

    def own_needs(self) -> tuple[Need, ...]:
        return metric_needs(self.metric)

    def shows_outcomes(self) -> bool:
        return self.metric not in WITHOUT_OUTCOMES

    def check(self, study: Study) -> None:
        require_metric(self.metric, study)

    def compute(self, group: Group) -> StatResult:
        table, notes = metric_table({"": group}, self.metric)
        return StatResult(table, notes=notes)

    def across(self, whole: Group, results: list[tuple[str, StatResult]]) -> list[StatResult]:
        names, style = [name for name, _ in results], format_of(whole, metric_col(self.metric))
        own, low, high = (np.concatenate([r.table[name] for _, r in results]) for name in (self.metric, "low", "high"))
        overall, known = estimate(whole, self.metric)[0].value, own[~np.isnan(own)]
        neutral = overall if self.metric == "outcome_mean" else _NEUTRAL.get(self.metric)
        values = {
            "whole": None if overall is None else show(overall, style),
            "span": span(own, names, style),
            "mean": show(known.mean(), style) if len(known) else None,
            "spread": show(known.std(ddof=1), style) if len(known) > 1 else None,
            "midpoint": neutral,
        }
        verdicts = np.full(len(own), _CHANCE, dtype=object)
        if neutral is not None:
            verdicts[np.isnan(low) & ~np.isnan(own)] = _UNJUDGED
            verdicts[(low > neutral) | (high < neutral)] = _CLEAR
            values |= {"neutral": show(neutral, style), "gaps": _gaps(own, low, high, neutral, names, whole, style)}
        is_unjudged = verdicts == _UNJUDGED
        values["unjudged"] = "? Too little data to tell. " if is_unjudged.any() else ""
        levels = {"chance": [_CLEAR, _CHANCE, _UNJUDGED] if is_unjudged.any() else [_CLEAR, _CHANCE]}
        return [
            replace(
                result,
                table=result.table | table_of({"chance": verdict, "star": _STARS[verdict]}),
                values=values,
                levels=levels,
            )
            for (_, result), verdict in zip(results, verdicts, strict=True)
        ]


def _gaps(own: Array, low: Array, high: Array, neutral: float, names: list[str], whole: Group, style: Format) -> str:
    """How many intervals leave the neutral value out, and whether that is more than luck explains."""
    judged, mark = np.flatnonzero(~np.isnan(low)), show(neutral, style)
    count = int(np.count_nonzero((low > neutral) | (high < neutral)))
    if not len(judged):
        return "no group has enough data for a margin of error"
    if not count:
        return f"no gap from {mark} is beyond the margin of error, in {plural(len(judged), 'group')}"
    # The gap in margins of error on the neutral value's side. An interval may have no width at all.
    margin = np.abs(np.where(neutral > own, high, low) - own)
    margins = np.nan_to_num(np.abs(neutral - own) / np.maximum(margin, 1e-12))
    p_values = 2 * special().ndtr(-z_value(whole.level) * margins[judged])
    found = f"the gap from {mark} is beyond the margin of error in {count} of {plural(len(judged), 'group')}"
    # Groups may share their clusters, and then many could miss together by luck.
    if not is_beyond_chance(p_values, count, whole.level, 1 if whole.study.clusters else len(judged)):
        return f"{found}, which chance could explain"
    clearest = int(np.argmax(margins.round(9)))
    value = told_apart([own[clearest], neutral], style)[0]
    return f"{found}, which chance does not explain. The clearest is {value} ({names[clearest] or 'all rows'})"
