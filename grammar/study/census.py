"""Counts the rows that are left out and why, and finds the labels and ranges of those that are used."""

import math
from dataclasses import dataclass, replace
from typing import Any

from .. import limits
from ..common.words import plural
from ..engines import sql
from ..engines.engine import Engine, one_row
from ..engines.requests import COUNT
from ..errors import Location, SpecError, quoted
from ..read.column import Column
from ..read.columns import Columns
from ..results import FILTERED, Rows
from .labels import BINARY_CODES, MOST_LABELS, OutcomeValues, classes_of

NO_MATCH, NO_OUTCOME, NOT_NAMED = "no match in the join", "missing outcome", "label in neither list"
"""The causes for which a row that has a score may be left out."""


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    mean: float = 0
    whole: bool = True
    zeros: float = 0
    """The share of rows that are 0. It, the mean and `whole` are measured only for a continuous outcome."""


@dataclass(frozen=True)
class Census:
    engine: Engine
    columns: Columns
    rows: Rows

    def labels(self, outcome: Column | None, label: str, copies: str) -> OutcomeValues:
        """Counts the rows read, and lists the outcome's values unless there are very many.

        `copies` is SQL for how many cases a row stands for.
        """
        if outcome and outcome.kind == "date":
            raise SpecError(f"the outcome {quoted(outcome.name)} holds dates, not labels or numbers.", "outcome")
        columns = self.columns
        causes = {
            FILTERED: f"NOT coalesce({columns.picked}, FALSE)",
            NO_MATCH: f"{columns.unmatched} AND {label} IS NULL",
            NO_OUTCOME: f"{label} IS NULL",
            "being a total or an average": columns.total,
        }
        rows = f"({sql.select({'cause': _first_cause(causes), 'o': label, 'copies': copies}, columns.relation)})"
        head = f"SELECT count(DISTINCT o) AS n FROM (SELECT o FROM {rows} WHERE cause = 0 LIMIT 20000)"
        many = one_row(self.engine, head)["n"] > MOST_LABELS
        # Of very many values, only those that could be the codes of a binary outcome are told apart.
        listed = (
            "TRUE" if not many else sql.one_of("o", BINARY_CODES) if outcome and outcome.kind == "number" else "FALSE"
        )
        selected = {"cause": "cause", "label": f"CASE WHEN cause = 0 AND {listed} THEN o END", "n": "count(*)"}
        selected["cases"] = "count(*)" if copies == COUNT else "CAST(coalesce(sum(copies), 0) AS BIGINT)"
        found = self.engine.table(sql.select(selected, rows) + " GROUP BY 1, 2 ORDER BY 1")
        counts: dict[Any, int] = {}
        cases = 0
        for cause, stored, count, own_cases in zip(*(column.tolist() for column in found.values()), strict=True):
            self.rows.read += count
            if cause:
                self.rows.exclude(list(causes)[cause - 1], count)
                continue
            cases += own_cases
            if own_cases and stored is not None and stored == stored:
                counts[stored] = own_cases
        if self.rows.read == sum(self.rows.excluded.values()):
            raise self._nothing_left(outcome)
        if not cases:
            raise SpecError("every row's count is zero or missing.", "data")
        if outcome and {math.inf, -math.inf} & counts.keys():
            raise self.impossible(outcome, ("outcome",))
        return OutcomeValues(None if many or len(counts) > MOST_LABELS else classes_of(counts), counts, cases)

    def _nothing_left(self, outcome: Column | None) -> SpecError:
        if outcome is None or self.rows.excluded.get(FILTERED) == self.rows.read:
            remedy = " ".join(self.columns.unmet) or "Loosen it."
            return SpecError(f"`where` leaves none of the {self.rows.read:,} rows. {remedy}", "data", "where")
        return SpecError(
            f"the outcome {quoted(outcome.name)} is missing in every row. To describe the scores alone, leave "
            "`outcome` out.",
            "outcome",
        )

    def ranges(
        self, relation: str, causes: dict[str, str], numbers: dict[str, Column | None], amount: str | None
    ) -> dict[str, Range]:
        """Counts the rows that each cause excludes, and measures each number over the rest.

        `numbers` gives the stored column behind each, which is blamed if it is infinite.
        """
        selected = {"cause": _first_cause(causes), "n": "count(*)"}
        selected |= {f"{end}{i}": f"{end}({value})" for i, value in enumerate(numbers) for end in ("min", "max")}
        if amount:
            selected |= {"mean": f"avg({amount})", "fractions": sql.count_if(f"{amount} <> floor({amount})")}
            selected["zeros"] = sql.count_if(f"{amount} = 0")
        found = self.engine.table(sql.select(selected, relation) + " GROUP BY 1 ORDER BY 1")
        counts = dict(zip(found["cause"].tolist(), found["n"].tolist(), strict=True))
        for i, cause in enumerate(causes, 1):
            self.rows.exclude(cause, counts.get(i, 0))
        self.rows.used = counts.get(0, 0)
        if not self.rows.used:
            raise SpecError(f"every row is left out: {self.rows.causes()}.", "data")
        if left := self.rows.read - self.rows.used:
            self.rows.notes.insert(0, f"{plural(left, 'row')} of {self.rows.read:,} left out: {self.rows.causes()}.")
        ranges = {}
        for i, (value, column) in enumerate(numbers.items()):
            ranges[value] = Range(float(found[f"min{i}"][0]), float(found[f"max{i}"][0]))
            if value == amount:
                mean, is_whole, zeros = found["mean"][0], not found["fractions"][0], found["zeros"][0] / self.rows.used
                ranges[value] = replace(ranges[value], mean=mean, whole=is_whole, zeros=zeros)
            if column and max(-ranges[value].low, ranges[value].high) > limits.LARGEST:
                raise self.impossible(column, ("data",))
        return ranges

    def impossible(self, column: Column, at: Location, negative: bool = False) -> SpecError:
        condition = f"{column.number} < 0" if negative else f"abs({column.number}) > {limits.LARGEST}"
        row, value = self.columns.row_of(column.number, condition)
        rule = "A weight or exposure cannot be negative" if negative else "Values must be finite, and under 1e150"
        message = f"column {quoted(column.name)}, {row}: found {quoted(f'{value:g}')}. {rule}."
        return SpecError(f"{message} Mend it, or leave the row out with `where`.", *at)


def _first_cause(causes: dict[str, str]) -> str:
    """SQL for the number of the first test that a row meets, from 1, or else for 0."""
    return f"CASE {' '.join(f'WHEN {test} THEN {i}' for i, test in enumerate(causes.values(), 1))} ELSE 0 END"
