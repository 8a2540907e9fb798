"""The metrics that every report has, whichever diagnostics it asks for. The outcome says which of them those are."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import get_args

import numpy as np

from .. import registry
from ..engines import sql
from ..engines.requests import EVERYTHING, Request
from ..errors import SpecError, choices, quoted
from ..results import Estimate
from ..study.group import Group, per_group
from ..study.outcomes import Trait
from ..study.study import Study
from ..study.targets import Target
from ..study.variance import of_mean
from . import ranks
from .base import Col, Metric, Undefined
from .plugged import estimate_of

METRICS = {
    "n": Col("Rows", "comma"),
    "weight": Col("Total weight or exposure", "comma"),
    "events": Col("Events", "comma"),
    "outcome_mean": Col("Mean outcome", "outcome"),
    "score_mean": Col("Mean score", "score"),
    "actual_over_expected": Col("Actual over expected"),
    "auc": Col("AUC"),
    "gini": Col("Gini"),
    "ks": Col("KS"),
    "ks_score": Col("Score at KS", "score"),
    "average_precision": Col("Average precision"),
    "brier": Col("Brier score"),
    "log_loss": Col("Log loss"),
    "rmse": Col("Root mean squared error", "outcome"),
    "mae": Col("Mean absolute error", "outcome"),
    "r2": Col("R squared"),
    "lorenz_gini": Col("Lorenz Gini"),
    "auc_difference": Col("AUC minus the first model's"),
    "auc_difference_p": Col("p-value of that difference", "p"),
    "psi": Col("Stability index"),
    "auc_error_bound": Col("Bound on the error of AUC from buckets"),
    "ks_error_bound": Col("Bound on the error of KS from buckets"),
}
WITH_INTERVAL = ("outcome_mean", "actual_over_expected", "auc", "gini", "auc_difference")
METRIC_VALUES: dict[str, tuple[str, str]] = {name: (name, "value") for name in METRICS} | {
    f"{name}_{end}": (name, end) for name in WITH_INTERVAL for end in ("low", "high")
}
"""The names by which mappings and templates take a metric, or an end of its interval."""
NEED_CALIBRATED = ("actual_over_expected", "brier", "log_loss", "rmse", "mae", "r2")
WITHOUT_OUTCOMES = ("n", "weight", "score_mean")


@dataclass
class Measured:
    metrics: dict[str, Estimate] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def put(self, name: str, *numbers: float | None) -> None:
        self.metrics[name] = Estimate.of(name, *numbers)


def plugged(name: str) -> type[Metric] | None:
    """A plugin's metric. Plugins are loaded by now, if the spec names one of theirs."""
    return registry.known("metric").get(name)


def metric_col(name: str) -> Col:
    own = plugged(name)
    return Col(own.title or name, own.unit) if own else METRICS[name]


def has_interval(name: str) -> bool:
    own = plugged(name)
    return own.has_interval if own else name in WITH_INTERVAL


def metric_value(name: str) -> tuple[str, str] | None:
    """The metric, and its `value`, `low` or `high`, that a name in a mapping or a template stands for."""
    metric, _, end = name.rpartition("_")
    if name in METRIC_VALUES:
        return METRIC_VALUES[name]
    if plugged(name):
        return name, "value"
    return (metric, end) if end in ("low", "high") and plugged(metric) and has_interval(metric) else None


def _why_not(metric: type[Metric], study: Study) -> str | None:
    """Why a plugin's metric cannot serve the outcome."""
    traits = [trait for trait in get_args(Trait) if trait == "an outcome" or trait in metric.needs]
    return next(filter(None, map(study.outcome.why_not, traits)), None)


def metric_names(study: Study, challenger: bool) -> list[str]:
    names = ["n", "weight"] if study.outcome.weighted else ["n"]
    names += study.outcome.metrics
    if challenger:
        names += study.outcome.paired_metrics
    return names


def require_metric(name: str, study: Study) -> None:
    known, own = metric_names(study, study.several), plugged(name)
    if own and (reason := _why_not(own, study)):
        raise SpecError(f"{quoted(name)}: {reason}.")
    if name not in known and not own:
        advice = f"{choices(name, known)} {elsewhere(name)}"
        raise SpecError(f"this report has no metric {quoted(name)} to give for each group. {advice}".strip())


def elsewhere(name: str) -> str:
    """Where to find, for each group, a metric that one diagnostic adds."""
    if name.startswith("psi"):
        return "For the stability index of each level, use `stability` with `by`."
    if "calibration" in name or name in ("ici", "e50", "e90"):
        return "For each level's own, use `calibration` with `color`."
    return ""


def requests(study: Study) -> list[Request]:
    """What `measure` will ask for besides each model's ranking."""
    summands = _error_summands(study)
    return [Request((EVERYTHING,), summands)] if summands else []


@per_group
def measure(group: Group) -> Measured:
    """All of a group's metrics."""
    names = metric_names(group.study, group.model is not group.first)
    found = Measured({name: Estimate(name, None) for name in names})
    for family in dict.fromkeys(_FAMILIES[name] for name in names):
        own = _family(group, family)
        found.metrics |= {
            name: metric for name, metric in own.metrics.items() if name in names or name not in _FAMILIES
        }
        found.notes += [note for note in own.notes if note not in found.notes]
    return found


def estimate(group: Group, name: str) -> tuple[Estimate, list[str]]:
    """One metric, with the notes on it. Only what it takes is worked out."""
    if own := plugged(name):
        return _of_a_plugin(group, own)
    if name not in _FAMILIES:
        return measure(group).metrics.get(name, Estimate(name, None)), []
    if name not in metric_names(group.study, group.model is not group.first):
        return Estimate(name, None), []
    found = _family(group, _FAMILIES[name])
    return found.metrics.get(name, Estimate(name, None)), found.notes


@per_group
def _of_a_plugin(group: Group, metric: type[Metric]) -> tuple[Estimate, list[str]]:
    undefined = Estimate(metric.name, None)
    if _why_not(metric, group.study):
        return undefined, []
    if "calibrated" in metric.needs and not group.model.calibrated:
        return undefined, [f"{quoted(group.model.name)} only ranks, so {quoted(metric.name)} is undefined for it."]
    try:
        found = estimate_of(metric, group)
    except Undefined as reason:
        return undefined, [str(reason)]
    return found, [f"{quoted(metric.name)} is undefined here."] if found.value is None else []


Family = Callable[[Group, Measured], None]
"""Works out some metrics that share their arithmetic."""


@per_group
def _family(group: Group, family: Family) -> Measured:
    found = Measured()
    own = [name for name in group.outcome.metrics if name in NEED_CALIBRATED]
    if not group.model.calibrated and any(_FAMILIES[name] is family for name in own):
        found.notes.append(f"{quoted(group.model.name)} only ranks, so these are undefined for it: {', '.join(own)}.")
        return found
    try:
        family(group, found)
    except Undefined as reason:
        found.notes.append(str(reason))
    return found


def _sizes(group: Group, found: Measured) -> None:
    whole = group.total
    found.put("n", whole["n"][0])
    found.put("weight", whole["w"][0])
    found.put("events", group.outcome.total(whole)[0])
    found.put("score_mean", whole.score_mean[0])


def _outcome_mean(group: Group, found: Measured) -> None:
    mean = group.total.outcome_mean[0]
    low, high, notes = of_mean(group, scored=False)
    found.put("outcome_mean", mean, low[0], high[0])
    found.notes += notes


def _actual_over_expected(group: Group, found: Measured) -> None:
    whole = group.total
    mean, expected = whole.outcome_mean[0], whole.score_mean[0]
    if not (expected > 0 or (expected < 0 and mean < 0)):
        raise Undefined(
            f"The mean score of {quoted(group.model.name)} is not above zero, so actual over expected is undefined."
        )
    low, high, notes = of_mean(group, scored=True)
    found.notes += notes
    found.put("actual_over_expected", mean / expected, *sorted([low[0] / expected, high[0] / expected]))


def _losses(group: Group, found: Measured) -> None:
    squared = logs = certain = 0.0
    for part in group.ranking.chunks():
        score, others = part.scores, np.subtract(part["w"], part["wy"], dtype=float)
        events = np.flatnonzero(part["nonzero"] > 0)
        sure = np.flatnonzero(score >= 1)
        certain += np.sum(part["nonzero"][events][score[events] <= 0]) + np.sum(part["n"][sure] - part["nonzero"][sure])
        misses = np.log1p(-score)
        misses[sure] = 0
        squared += part["wy"][events] @ (1 - score[events]) ** 2 + (others * score) @ score
        logs += part["wy"][events] @ np.log(score[events]) + others @ misses
    weight = group.total["w"][0]
    found.put("brier", squared / weight)
    found.put("log_loss", None if certain else 0.0 - logs / weight)
    if certain:
        found.notes.append(
            f"{quoted(group.model.name)} is certain and wrong in {certain:,.0f} of the rows, so its log loss "
            "is infinite."
        )


def _errors(study: Study, target: Target, model: str) -> dict[str, str]:
    """The sums over rows that a tally by score cannot give."""
    y, w = study.outcome.rate(target), study.outcome.times_w
    miss, centred = f"({y} - {target.scores[model]})", f"({y} - {sql.number(study.outcome.centre)})"
    return {"squared": w(f"{miss} * {miss}"), "absolute": w(f"abs({miss})"), "spread": w(f"{centred} * {centred}")}


def _error_summands(study: Study) -> tuple[str, ...]:
    """Those of every model, so that one request serves all."""
    if "rmse" not in study.outcome.metrics:
        return ()
    models = [model.name for model in study.models.values() if model.calibrated]
    return tuple(dict.fromkeys(s for t in study.targets for model in models for s in _errors(study, t, model).values()))


def _misses(group: Group, found: Measured) -> None:
    totals, weight = group.sums(_error_summands(group.study)), group.total["w"][0]
    sums = {name: totals[summand] for name, summand in _errors(group.study, group.target, group.model.name).items()}
    spread = sums["spread"] - weight * (group.total.outcome_mean[0] - group.outcome.centre) ** 2
    found.put("rmse", math.sqrt(sums["squared"] / weight))
    found.put("mae", sums["absolute"] / weight)
    if spread > sums["spread"] * 1e-12:
        found.put("r2", 1 - sums["squared"] / spread)
    else:
        found.notes.append("The outcome is the same in every row, so R squared is undefined.")


def _auc(group: Group, found: Measured) -> None:
    auc, ends = ranks.corners(group).auc, ranks.auc_interval(group) or ()
    if not ends:
        clusters = ", or with a class in only one cluster" if group.study.clusters else ""
        found.notes.append(f"AUC has no interval with under {ranks.FEWEST_FOR_DELONG} rows of either class{clusters}.")
    found.put("auc", auc, *ends)
    found.put("gini", *(2 * value - 1 for value in [auc, *ends]))
    if group.is_whole and len(group.ranking) == 2 and set(group.ranking.key.tolist()) == {0, 1}:
        found.notes.append(
            f"Every score of {quoted(group.model.name)} is 0 or 1. If those are predicted classes, the model's "
            "probabilities would show how well it ranks."
        )
    if auc < 0.5 - 1e-12:
        fact = f"The AUC of {quoted(group.model.name)} is under 0.5: it ranks non-events first."
        found.notes.append(f"{fact} {_how_to_turn(group)}" if group.is_whole else fact)
    if group.ranking.spread is not None:
        bounds = ranks.bucket_errors(group)
        found.put("auc_error_bound", bounds[0])
        found.put("ks_error_bound", bounds[1])
        found.notes.append(
            f"The scores of {quoted(group.model.name)} were tallied in {len(group.ranking):,} ordered buckets: "
            f"AUC is within {bounds[0]:.1e} of exact, and KS within {bounds[1]:.1e}."
        )


def _how_to_turn(group: Group) -> str:
    advice = f"If its scores run the other way, {'remove' if group.model.reversed else 'set'} `reversed: true`"
    return f"{advice}; if its classes do, name them in `classes`." if group.model.scorer else f"{advice}."


def _separation(group: Group, found: Measured) -> None:
    gap, entry = ranks.widest_gap(group)
    found.put("ks", gap)
    found.put("ks_score", group.ranking.key[entry])
    found.put("average_precision", ranks.average_precision(group))


def _lorenz_gini(group: Group, found: Measured) -> None:
    found.put("lorenz_gini", ranks.lorenz_gini(group))


def _auc_difference(group: Group, found: Measured) -> None:
    """This model's AUC minus the first's, with DeLong's paired interval and test."""
    gap = ranks.corners(group).auc - ranks.corners(group.champion).auc
    spread = ranks.paired_spread(group)
    margin = spread.margin(group.level)[0] if spread else math.nan
    if spread is None or not math.isfinite(margin):
        found.put("auc_difference", gap)
        return
    found.put("auc_difference", gap, gap - margin, gap + margin)
    found.put("auc_difference_p", spread.p_value(gap))


_FAMILIES: dict[str, Family] = {
    **dict.fromkeys(("n", "weight", "events", "score_mean"), _sizes),
    "outcome_mean": _outcome_mean,
    "actual_over_expected": _actual_over_expected,
    **dict.fromkeys(("brier", "log_loss"), _losses),
    **dict.fromkeys(("rmse", "mae", "r2"), _misses),
    **dict.fromkeys(("auc", "gini"), _auc),
    **dict.fromkeys(("ks", "ks_score", "average_precision"), _separation),
    "lorenz_gini": _lorenz_gini,
    **dict.fromkeys(("auc_difference", "auc_difference_p"), _auc_difference),
}
EVERY_REPORT = tuple(_FAMILIES)
"""The metrics that need no diagnostic."""
