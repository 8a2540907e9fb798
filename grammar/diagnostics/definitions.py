"""What is wrong with a class that is to be registered, in words that follow its name."""

from typing import get_args

from ..errors import choices, listing, quoted
from ..stats.base import Col, Metric, Need, Stat, Unit
from ..stats.metrics import METRIC_VALUES
from .base import Diagnostic


def fault_in(kind: type[Stat] | type[Metric] | type[Diagnostic]) -> str | None:
    if issubclass(kind, Diagnostic):
        is_unwritten = kind.recipes is Diagnostic.recipes and kind.expand is Diagnostic.expand
        return "needs a method `recipes(self, study)`." if is_unwritten else None
    if kind.compute in (Stat.compute, Metric.compute):
        return "needs a method `compute(self, group)`."
    if isinstance(kind.needs, str) or not set(kind.needs) <= set(_literals(Need)):
        return f"has `needs = {kind.needs!r}`, which takes a tuple of {listing(_literals(Need))}."
    return _in_stat(kind) if issubclass(kind, Stat) else _in_metric(kind)


def _in_stat(kind: type[Stat]) -> str | None:
    described = [*kind.columns.values(), *kind.values.values()]
    if not kind.columns or not all(isinstance(col, Col) for col in described):
        return 'needs `columns`, as in `columns = {"share": Col("Share of loans", "percent")}`; `values` likewise.'
    if lacking := [name for name in kind.metrics if name not in kind.values or kind.values[name].unit == "text"]:
        return f"has {listing(lacking)} under `metrics`, which takes a tuple of the numbers among its `values`."
    return _in_units([col.unit for col in described]) or _in_names(kind.metrics)


def _in_metric(kind: type[Metric]) -> str | None:
    if kind.unit in ("text", "varies", "field") or {"a first model", "callable"} & set(kind.needs):
        return "is one number from one model's scores, so it takes a number's `unit`, and `needs` no other model."
    return _in_units([kind.unit]) or _in_names((kind.name,))


def _in_units(units: list[Unit]) -> str | None:
    wrong = [unit for unit in units if unit not in _literals(Unit)]
    return f"has the unit {quoted(wrong[0])}. {choices(wrong[0], _literals(Unit))}" if wrong else None


def _in_names(metrics: tuple[str, ...]) -> str | None:
    taken = [name for name in metrics if name in METRIC_VALUES]
    return f"would replace the built-in metric {quoted(taken[0])}. Give it another name." if taken else None


def _literals(union: object) -> list[str]:
    return [name for part in get_args(union) for name in ([part] if isinstance(part, str) else _literals(part))]
