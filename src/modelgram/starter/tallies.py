"""Recognises tables whose rows are not single cases of equal weight, or not one model's on one sample."""

from dataclasses import dataclass

import numpy as np

from ..grammar.common.spelling import words_of
from ..grammar.common.tables import Array
from ..grammar.study.counts import says_count
from ..grammar.study.labels import obvious_event
from . import names
from .sample import SampledColumn

_FEW_ROWS = 100
_MOST_OFF = 5
"""How many times more or fewer events than expected a tally may hold."""
_TRAINING = {"train", "training", "dev", "development"}
_TEST = {"test", "testing", "valid", "validation", "val", "holdout", "oot", "oos"}
_SAMPLE_NAMES = [{word} for word in _TRAINING | _TEST]


@dataclass(frozen=True)
class AggregatedTable:
    """A table in which each row stands for many cases."""

    outcome: SampledColumn
    """The number of events, or the class of the row's cases."""
    cases: SampledColumn
    event: str | None = None
    """The label of the event, where the outcome is a class."""


def find_tally(columns: list[SampledColumn], score: SampledColumn) -> AggregatedTable | None:
    if not score.probability:
        return None
    others = [column for column in columns if not names.score_rank(column.name) and column is not score]
    numbers = [column for column in others if column.numeric and column.distinct[0] >= 0]
    return _frequencies(others, score) or _totals(numbers, score)


def _totals(columns: list[SampledColumn], score: SampledColumn) -> AggregatedTable | None:
    """A row for each grade, with its number of cases and the rate or number of events among them."""
    observed = [column for column in columns if names.says_observed(column.name) and not says_count(column.name)]
    rates = [column for column in observed if column.probability]
    events = [column for column in observed if column.whole]
    cases = _cases(columns, events)
    if len(score.values) > _FEW_ROWS and any(column.labels.keys() == {"0", "1"} for column in columns):
        return None  # These may be single cases, whose outcome is that column.
    if cases is None or len(rates) > 1 or len(events) > 1:
        return None
    if events and _counts_events(events[0], cases, score):
        return AggregatedTable(events[0], cases)
    if rates and not events and _is_rate_of(rates[0], cases) and _is_near(rates[0].values, score.values):
        counted = (rates[0].values * cases.values).round()
        return AggregatedTable(
            SampledColumn("events", "number", counted, f"round({rates[0].sql} * ({cases.sql}))"), cases
        )
    return None


def _cases(columns: list[SampledColumn], events: list[SampledColumn]) -> SampledColumn | None:
    """The one column that counts each row's cases; or else its events and non-events together."""
    counts = [column for column in columns if column.whole and says_count(column.name)]
    if counts:
        return counts[0] if len(counts) == 1 else None
    goods = [column for column in columns if column.whole and names.says_good(column.name)]
    if len(goods) == len(events) == 1:
        return SampledColumn("cases", "number", goods[0].values + events[0].values, f"{goods[0].sql} + {events[0].sql}")
    return None


def _counts_events(events: SampledColumn, cases: SampledColumn, score: SampledColumn) -> bool:
    if events.distinct[-1] <= 1 or np.any(events.values > cases.values):
        return False
    # A count of claims beside a count of policies may be scored as a total, and not for each policy.
    return _is_near(events.values, score.values * cases.values) and not _is_near(events.values, score.values, 2)


def _is_rate_of(rate: SampledColumn, cases: SampledColumn) -> bool:
    """Whether the rate is named as one in a short table, or gives a whole number of events in every row."""
    if names.says_rate(rate.name) and len(rate.values) <= _FEW_ROWS:
        return True
    events = (rate.values * cases.values)[rate.present & cases.present]
    return bool(np.allclose(events, events.round(), atol=0.05))


def _is_near(observed: Array, expected: Array, factor: float = _MOST_OFF) -> bool:
    rows = np.isfinite(observed + expected)
    total, expected_total = observed[rows].sum(), expected[rows].sum()
    return bool(expected_total / factor <= total <= expected_total * factor)


def _frequencies(columns: list[SampledColumn], score: SampledColumn) -> AggregatedTable | None:
    """A row for each score and class, with its number of cases."""
    counts = [column for column in columns if column.whole and says_count(column.name)]
    outcomes = [column for column in columns if len(column.labels) == 2 and column not in counts]
    if len(counts) != 1 or len(outcomes) != 1 or not (event := obvious_event(outcomes[0].labels)):
        return None
    (cases,), (outcome,) = counts, outcomes
    rows = outcome.present & score.present & cases.present & (cases.values > 0)
    events, scores, weights = outcome.has(event)[rows], score.values[rows], cases.values[rows]
    pairs = np.unique(np.column_stack([events, scores]), axis=0)
    if not len(pairs) == rows.sum() >= 1.5 * len(score.distinct):
        return None
    rises = np.cov(events, scores, aweights=weights)[0, 1] > 0
    return AggregatedTable(outcome, cases, event) if rises and _is_near(events * weights, scores * weights) else None


def possible_weights(columns: list[SampledColumn], outcome: SampledColumn) -> list[SampledColumn]:
    """The columns that may say how much each row counts for, which changes every number."""
    short = len(outcome.values) <= _FEW_ROWS
    grouped = short and not outcome.labels and names.says_rate(outcome.name)
    found = []
    for column in columns:
        if not column.numeric or len(column.distinct) < 2 or column.distinct[0] < 0:
            continue
        named = names.says_weight(column.name) or names.says_exposure(column.name)
        counts = column.whole and (grouped or (says_count(column.name) and (short or outcome.probability)))
        if named or counts:
            found.append(column)
    return found


def mixing_columns(columns: list[SampledColumn]) -> list[SampledColumn]:
    """The columns that show the rows to be those of several models, or of training and test together."""
    by_name = {column.name: column for column in columns}
    found = []
    for column in columns:
        if len(column.distinct) < 2:
            continue
        names_models = names.squeezed(column.name) in ("config", "wflowid", "modelname", "modelid", "partind")
        names_models = names_models or (column.name.casefold() == "model" and 0 < len(column.labels) <= 10)
        if names_models or _parts_training_from_test(column):
            found.append(column)
    if "rowIndex" in by_name and "Resample" in by_name:
        found += _tuning_parameters(columns, by_name["rowIndex"], by_name["Resample"])
    return found


def _parts_training_from_test(column: SampledColumn) -> bool:
    words = {word for label in column.labels for word in words_of(label)} if column.kind == "text" else set()
    is_flag = len(column.labels) == 2 and set(words_of(column.name)) - {"is", "flag", "set"} in _SAMPLE_NAMES
    return is_flag or bool(words & _TRAINING and words & _TEST)


def _tuning_parameters(
    columns: list[SampledColumn], row: SampledColumn, resample: SampledColumn
) -> list[SampledColumn]:
    """caret can save each row once for every setting that it tried. The settings come just before `Resample`."""
    if len(set(zip(row.values.tolist(), resample.values.tolist(), strict=True))) == len(row.values):
        return []
    between = columns[columns.index(row) + 1 : columns.index(resample)]
    return [column for column in between if 1 < len(column.distinct) <= 30] or [row]
