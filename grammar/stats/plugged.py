"""Runs a plugin's code, and checks what it gives back, so that its faults are told as its own."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from .. import registry
from ..common.tables import Array, texts
from ..errors import SpecError, listing, quoted
from ..results import Estimate
from ..study.group import Group
from .base import Col, Metric, Stat, StatResult, Undefined


def _fault(kind: Any, message: str) -> SpecError:
    return SpecError(f"{quoted(kind.name)}, from the plugin {quoted(registry.package_of(kind)['package'])}, {message}")


@contextmanager
def blamed_on(kind: type) -> Iterator[None]:
    try:
        yield
    except (SpecError, Undefined):
        raise
    except Exception as error:
        if registry.is_built_in(kind):
            raise
        raise _fault(kind, f"{registry.failure_in(kind.__module__, error)}.") from error


def result_of(stat: Stat, group: Group) -> StatResult:
    """With the metrics that are among its values."""
    with blamed_on(type(stat)):
        returned = stat.compute(group)
    result = returned if isinstance(returned, StatResult) else StatResult(returned)
    if not registry.is_built_in(type(stat)):
        result = _as_declared(result, stat)
    own = [
        _estimate(type(stat), name, [result.values.get(name + ending) for ending in ("", "_low", "_high")])
        for name in stat.metrics
    ]
    return replace(result, metrics=[*result.metrics, *own])


def estimate_of(metric: type[Metric], group: Group) -> Estimate:
    with blamed_on(metric):
        returned = metric().compute(group)
    if isinstance(returned, Estimate):
        returned = (returned.value, returned.low, returned.high) if metric.has_interval else returned.value
    numbers = list(returned) if isinstance(returned, tuple | list) else [returned]
    wanted = "its value and the two ends of its interval" if metric.has_interval else "one number"
    is_complete = returned is None or len(numbers) == (3 if metric.has_interval else 1)
    if not is_complete or not all(isinstance(number, Real | None) for number in numbers):
        raise _fault(metric, f"must give {wanted}, as `has_interval` says; it gave {quoted(returned)}.")
    return _estimate(metric, metric.name, numbers)


def _estimate(kind: type, name: str, numbers: list[Any]) -> Estimate:
    found = Estimate.of(name, *numbers)
    rising = [number for number in (found.low, found.value, found.high) if number is not None]
    if not registry.is_built_in(kind) and not np.allclose(rising, sorted(rising), rtol=1e-9, atol=0):
        raise _fault(
            kind,
            f"gave {found.value} with an interval from {found.low} to {found.high}. The order is value, low, high.",
        )
    return found


def _as_declared(result: StatResult, stat: Stat) -> StatResult:
    import pandas as pd

    kind, declared = type(stat), stat.own_columns()
    if not isinstance(result.table, Mapping | pd.DataFrame):
        raise _fault(kind, f"must give a pandas DataFrame or a dict; it gave {quoted(type(result.table))}.")
    with blamed_on(kind):
        frame = _as_frame(result.table)
    if sorted(map(str, frame.columns)) != sorted(declared):
        raise _fault(kind, f"lists {listing(declared)} under `columns`, but gave {listing(frame.columns) or 'none'}.")
    if undeclared := result.values.keys() - stat.values.keys():
        raise _fault(kind, f"gave {listing(sorted(undeclared))}, which it does not list under `values`.")
    values = {name: _value(kind, name, result.values.get(name), col) for name, col in stat.values.items()}
    categorical = [name for name, col in declared.items() if col.unit == "text" and frame[name].dtype == "category"]
    levels = {name: list(map(str, frame[name].cat.categories)) for name in categorical}
    table = {name: _column(kind, name, frame[name], col) for name, col in declared.items()}
    notes = [result.notes] if isinstance(result.notes, str) else list(map(str, result.notes))
    return replace(result, table=table, notes=notes, values=values, levels=levels | result.levels)


def _as_frame(table: Any) -> Any:
    """A named index, as `groupby` leaves, is a column; and single values make a table of one row."""
    import pandas as pd

    is_one_row = isinstance(table, Mapping) and all(np.ndim(value) == 0 for value in table.values())
    frame = pd.DataFrame([table] if is_one_row else table)
    return frame.reset_index() if any(name and name not in frame for name in frame.index.names) else frame


def _value(kind: type, name: str, value: Any, col: Col) -> Any:
    if value is None or col.unit == "text":
        return None if value is None else str(value)
    if not isinstance(value, Real):
        raise _fault(kind, f"gave {quoted(value)} as {quoted(name)}, which takes a number unless its unit is `text`.")
    return float(value)


def _column(kind: type, name: str, values: Any, col: Col) -> Array:
    if col.unit == "text":
        return texts(
            None if is_missing else str(value) for value, is_missing in zip(values, values.isna(), strict=True)
        )
    if col.unit == "date" and values.dtype.kind == "M":
        return np.asarray((values.dt.tz_localize(None) - np.datetime64(0, "D")) / np.timedelta64(1, "D"), dtype=float)
    if values.dtype.kind not in "biuf" and not all(isinstance(value, Real) for value in values.dropna()):
        raise _fault(kind, f"gave {quoted(name)} as {values.dtype}. It takes numbers, unless its unit is `text`.")
    return np.asarray(values.to_numpy(dtype=float, na_value=np.nan))
