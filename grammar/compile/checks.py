"""Limits on metrics."""

from dataclasses import dataclass, replace
from typing import Literal

from ..common.words import number, plural
from ..errors import SpecError, choices, quoted
from ..spec.root import Check
from ..stats import metrics
from ..stats.base import Metric
from ..study.group import Slice, View
from ..study.opening import Study
from .plan import Planned, cells_in, models_in


@dataclass(frozen=True)
class Rule:
    check: Check
    models: list[str]
    cells: list[Slice | None]


@dataclass(frozen=True)
class Verdict:
    check: Check
    model: str
    event: str | None
    slice: Slice | None
    value: float | None
    status: Literal["pass", "fail", "undefined"]
    excused: bool
    """Undefined in a slice under the check's `min_rows`."""

    @property
    def broken(self) -> bool:
        return self.status != "pass" and not self.excused

    @property
    def failed(self) -> bool:
        """Whether it sets the exit status."""
        return self.broken and self.check.severity == "error"

    @property
    def subject(self) -> str:
        check = self.check
        end = "" if check.use == "value" else f" ({check.use} end of its interval)"
        return f"{check.metric} of {self.model}" + (f" minus {check.against}" if check.against else "") + end

    def __str__(self) -> str:
        check = self.check
        bounds = [
            f"{word} {number(bound, 6)}"
            for word, bound in (("at least", check.min), ("at most", check.max))
            if bound is not None
        ]
        found = "undefined"
        if self.value is not None:
            # Enough digits that a near miss does not read as a tie.
            near = [bound for bound in (check.min, check.max) if bound is not None and bound != self.value]
            found = next(
                (
                    number(self.value, d)
                    for d in range(3, 12)
                    if all(number(self.value, d) != number(b, d) for b in near)
                ),
                repr(self.value),
            )
        excuse = f" (excused, with under {plural(check.min_rows, 'row')})" if self.excused else ""
        return f"{self.subject} is {found}; it must be {' and '.join(bounds)}{excuse}."


def rules(study: Study, planned: list[Planned]) -> list[Rule]:
    setting = study.setting
    known = [*metrics.names(setting, setting.several), *(added.name for item in planned for added in item.metrics)]
    found = []
    for index, check in enumerate(study.spec.checks):
        at = ("checks", index)
        with study.problems.gather(*at):
            if check.metric not in known:
                raise SpecError(
                    f"this report has no metric {quoted(check.metric)}. {choices(check.metric, known, 'It has')} "
                    "`stability`, `calibration` and `weak_spots` add their own.",
                    *at,
                    "metric",
                )
            if check.use != "value" and check.metric not in (
                ("auc", "gini") if check.against else metrics.WITH_INTERVAL
            ):
                raise SpecError(
                    f"{'a difference in ' * bool(check.against)}{quoted(check.metric)} has no interval. Remove `use`.",
                    *at,
                    "use",
                )
            if check.against is not None and check.against not in setting.models:
                raise SpecError(
                    f"there is no model {quoted(check.against)}. {choices(check.against, setting.models)}",
                    *at,
                    "against",
                )
            first = next(iter(setting.models)) if check.metric.startswith("auc_difference") else None
            models = [name for name in models_in(check, setting, at) if name not in (check.against, first)]
            if not models:
                raise SpecError("this check compares a model with itself. Name another under `models`.")
            found.append(Rule(check, models, cells_in(check, study.slices, at) if check.within else [None]))
    return found


def judge(check: Check, view: View, measured: dict[str, dict[str, Metric]]) -> Verdict:
    """`measured` holds each model's metrics in the view's slice."""
    absent = Metric(check.metric, None)
    metric = measured[view.model.name].get(check.metric, absent)
    if check.against:
        metric = _difference(check, view, metric, measured[check.against].get(check.metric, absent))
    value: float | None = getattr(metric, check.use)
    status: Literal["pass", "fail", "undefined"] = "undefined"
    if value is not None:
        # As results.json shows it, so that a value equal to its limit passes.
        value = float(f"{value:.12g}")
        status = (
            "pass"
            if (check.min is None or value >= check.min) and (check.max is None or value <= check.max)
            else "fail"
        )
    excused = value is None and (measured[view.model.name]["n"].value or 0) < check.min_rows
    return Verdict(check, view.model.name, view.cell.target.event, view.cell.slice, value, status, excused)


def _difference(check: Check, view: View, own: Metric, other: Metric) -> Metric:
    if own.value is None or other.value is None:
        return Metric(check.metric, None)
    if check.use == "value":
        gap = own.value - other.value
        return Metric(check.metric, 0.0 if abs(gap) <= 1e-13 * abs(own.value) else gap)
    paired = replace(view, first=view.setting.models[str(check.against)]).once(metrics.auc_difference)
    factor = 2 if check.metric == "gini" else 1
    return Metric(check.metric, *(None if n is None else n * factor for n in (paired.value, paired.low, paired.high)))
