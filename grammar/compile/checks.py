"""Limits on metrics."""

from dataclasses import dataclass
from typing import Literal

from .. import registry
from ..errors import Location, Problems, SpecError, choices, quoted
from ..results import Estimate, Limit, Slice, Verdict
from ..spec.root import Check
from ..stats.metrics import METRICS, estimate, has_interval, metric_names, require_metric
from ..study.group import Group
from ..study.split import Splitter
from ..study.study import Study
from .plan import Planned
from .scopes import models_in, slices_in


@dataclass(frozen=True)
class Rule:
    limit: Limit
    models: list[str]
    slices: list[Slice | None]
    is_of_scores: bool
    """Whether it also covers a slice that has no outcomes yet."""


def rules(splitter: Splitter, planned: list[Planned], problems: Problems) -> list[Rule]:
    study = splitter.study
    known = [*metric_names(study, study.several), *(added.name for item in planned for added in item.metrics)]
    with_interval = [added.name for item in planned for added in item.metrics if added.has_interval]
    of_scores = [added.name for item in planned for added in item.metrics if added.stat.uses_every_score]
    found = []
    for index, check in enumerate(study.spec.checks):
        at = ("checks", index)
        with problems.gather(*at):
            _refuse_unknown(check, known, study, at)
            _refuse_unmeasured(check, check.metric in with_interval or has_interval(check.metric), study, at)
            first = next(iter(study.models)) if check.metric.startswith("auc_difference") else None
            models = [name for name in models_in(check, study, at) if name not in (check.against, first)]
            if not models:
                raise SpecError("this check compares a model with itself. Name another under `models`.")
            limit = Limit(check.metric, check.against, check.use, check.min, check.max, check.severity, check.min_rows)
            slices: list[Slice | None] = slices_in(check, splitter.slices, at) if check.within else [None]
            found.append(Rule(limit, models, slices, check.metric in of_scores))
    return found


def _refuse_unknown(check: Check, metrics: list[str], study: Study, at: Location) -> None:
    if check.metric not in metrics and check.metric in METRICS and (why := study.outcome.why_not("an outcome")):
        raise SpecError(f"{quoted(check.metric)} cannot be checked: {why}.", *at, "metric")
    if check.metric in metrics:
        return
    if registry.find("metric", check.metric):
        require_metric(check.metric, study)
        return
    advice = "`stability`, `calibration` and `weak_spots` add their own."
    for name, stat in registry.every("stat").items():
        if check.metric in stat.metrics and not registry.is_built_in(stat):
            advice = f"It comes with a diagnostic that uses the stat {quoted(name)}."
    offer = choices(check.metric, [*metrics, *registry.every("metric")], "It has")
    message = f"this report has no metric {quoted(check.metric)}. {offer} {advice}{registry.failures()}"
    raise SpecError(message, *at, "metric")


def _refuse_unmeasured(check: Check, is_with_interval: bool, study: Study, at: Location) -> None:
    if check.use != "value" and not (check.metric in ("auc", "gini") if check.against else is_with_interval):
        subject = f"a difference in {quoted(check.metric)}" if check.against else quoted(check.metric)
        raise SpecError(f"{subject} has no interval. Remove `use`.", *at, "use")
    if check.against is not None and check.against not in study.models:
        message = f"there is no model {quoted(check.against)}. {choices(check.against, study.models)}"
        raise SpecError(message, *at, "against")


def judge(limit: Limit, group: Group, measured: dict[str, dict[str, Estimate]]) -> Verdict:
    """`measured` holds each model's metrics on the group's rows."""
    absent = Estimate(limit.metric, None)
    metric = measured[group.model.name].get(limit.metric, absent)
    if limit.against:
        metric = _difference(limit, group, metric, measured[limit.against].get(limit.metric, absent))
    value: float | None = getattr(metric, limit.use)
    status: Literal["pass", "fail", "undefined"] = "undefined"
    if value is not None:
        # As results.json shows it, so that a value equal to its limit passes.
        value = float(f"{value:.12g}")
        is_inside = (limit.min is None or value >= limit.min) and (limit.max is None or value <= limit.max)
        status = "pass" if is_inside else "fail"
    excused = value is None and (measured[group.model.name]["n"].value or 0) < limit.min_rows
    return Verdict(limit, group.model.name, group.target.event, group.subset.slice, value, status, excused)


def _difference(limit: Limit, group: Group, own: Estimate, other: Estimate) -> Estimate:
    if own.value is None or other.value is None:
        return Estimate(limit.metric, None)
    if limit.use == "value":
        gap = own.value - other.value
        return Estimate(limit.metric, 0.0 if abs(gap) <= 1e-13 * abs(own.value) else gap)
    paired, _ = estimate(group.against(group.study.models[str(limit.against)]), "auc_difference")
    factor = 2 if limit.metric == "gini" else 1
    return Estimate(limit.metric, *(None if n is None else n * factor for n in (paired.value, paired.low, paired.high)))
