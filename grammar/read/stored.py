"""Gives a type to each of a table's columns that the spec uses."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..common.spelling import fold
from ..engines import sql
from ..engines.engine import Engine, Storage, has_row
from ..errors import Location, Problems, SpecError
from ..spec.source import Read
from . import cells, dates, inference
from .cells import Cells
from .column import LARGEST_EXACT, Column, ColumnKind, Conversion, Need, Use
from .parts import Declared, Loaded, Stack

_KINDS: dict[Storage, ColumnKind] = {
    "integer": "number",
    "long": "number",
    "float": "number",
    "text": "text",
    "boolean": "boolean",
    "date": "date",
    "list": "list",
    "vector": "list",
}
_STRICTNESS: list[Need] = ["lenient", "any", "date", "number"]
_HEAD_ROWS, _SAMPLES, _FEW_LEVELS = 1000, 5, 300


@dataclass(frozen=True)
class InputTable:
    label: str
    stack: Stack
    read: Read
    at: Location


@dataclass
class Typed:
    relation: str
    aliases: list[str]
    """All of the relation's columns."""
    columns: dict[int, Column]
    """By position in the table. One that could not be read is left out, and is among the problems."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Stored:
    """One column as it was loaded, with all its uses."""

    position: int
    name: str
    index: int
    storage: Storage
    declared: Declared
    uses: list[Use]

    @property
    def cell(self) -> str:
        return f"c{self.index}"

    @property
    def strictest(self) -> Use:
        return max(self.uses, key=lambda use: (_STRICTNESS.index(use.need), not use.optional))

    @property
    def in_expression(self) -> bool:
        return any(use.in_expression for use in self.uses)

    @property
    def indexed(self) -> bool:
        return any(use.indexed for use in self.uses)


def as_typed(value: str, storage: Storage, read: Read) -> Conversion:
    """For a value whose stored type determines what it is."""
    if storage == "text":
        value = cells.label(value, read)
    elif storage == "vector":
        value = _vector_as_list(value)
    return Conversion(_KINDS.get(storage, "other"), value, whole=storage == "integer")


def _vector_as_list(vector: str) -> str:
    """A sparse vector, of type 0, lists only its elements that are not zero, with their places from 0."""
    values = f"CAST({vector}['values'] AS DOUBLE[])"
    place = f"list_position(CAST({vector}['indices'] AS BIGINT[]), i)"
    sparse = f"list_transform(range(CAST({vector}['size'] AS BIGINT)), lambda i: coalesce({values}[{place}], 0))"
    return f"CASE WHEN {vector}['type'] = 1 THEN {values} ELSE {sparse} END"


def without_missing(conversion: Conversion, read: Read) -> str:
    """SQL for the value, with null for NaN and for the spec's own codes for a missing number."""
    if conversion.kind != "number":
        return conversion.sql
    value = (
        f"TRY_CAST({conversion.sql} AS BIGINT)"
        if conversion.whole
        else f"nullif({conversion.sql}, CAST('NaN' AS DOUBLE))"
    )
    for code in filter(_is_number, read.missing):
        value = f"nullif({value}, {sql.number(float(code))})"
    return value


def holding(storage: Storage) -> str:
    return "lengths of time" if storage == "duration" else "bytes or records"


class Typing:
    def __init__(self, engine: Engine, table: InputTable, prefix: str, problems: Problems) -> None:
        """`prefix` starts each alias, and keeps two tables' apart."""
        self._engine, self._table, self._read = engine, table, table.read
        self._prefix, self._problems = prefix, problems
        self._selected: dict[str, str] = {}

    def typed(self, uses: dict[int, list[Use]], outcome: str | None) -> Typed:
        """`uses` are by position. Rows without an `outcome` do not count towards any column's type."""
        loaded = self._table.stack.load(list(uses))
        stored = self._described(loaded, uses)
        head = self._head(loaded, stored)
        relation, doubtful, counts = self._doubtful(loaded, stored, head, outcome)
        whole = self._whole_floats(relation, stored)
        columns, notes = {}, list(loaded.notes)
        for own in stored:
            with self._problems.gather(*own.strictest.at):
                if own.index in doubtful:
                    conversion = _from_text(own, doubtful[own.index], counts.get(own.index), head.get(own.cell, []))
                else:
                    conversion = self._as_stored(own, relation, head.get(own.cell, []))
                notes += filter(None, [conversion.note])
                columns[own.position] = self._column(own, conversion, own.index in whole)
        if not columns:
            self._problems.check()
        relation = self._engine.define(sql.select(self._selected, relation), keep=bool(doubtful))
        return Typed(relation, list(self._selected), columns, notes)

    def _described(self, loaded: Loaded, uses: dict[int, list[Use]]) -> list[_Stored]:
        aliases = ", ".join(f"c{index}" for index in range(len(uses)))
        storages = self._engine.storage(f"SELECT {aliases} FROM {loaded.relation}")
        return [
            _Stored(position, self._table.stack.names[position], index, storage, loaded.columns[index], uses[position])
            for index, (position, storage) in enumerate(zip(uses, storages, strict=True))
        ]

    def _head(self, loaded: Loaded, stored: list[_Stored]) -> dict[str, list[str]]:
        """The distinct values among the first rows of each column of text."""
        texts = {own.cell: f"CAST({own.cell} AS VARCHAR)" for own in stored if own.storage == "text"}
        head = self._engine.table(sql.select(texts or {"one": "1"}, loaded.relation) + f" LIMIT {_HEAD_ROWS}")
        if not len(next(iter(head.values()))):
            raise SpecError("the data has a header but no rows.", *self._table.at)
        return {cell: list(dict.fromkeys(filter(None, head[cell]))) for cell in texts}

    def _kept_as_text(self, own: _Stored) -> bool:
        return fold(own.name) in map(fold, self._read.text)

    def _need_of_text(self, own: _Stored, samples: list[str]) -> Need | None:
        """What its values must be as text, if its stored type does not determine what it holds."""
        need = own.strictest.need
        if self._kept_as_text(own) or own.declared.unreadable or own.declared.twin == "code":
            return None
        mistyped = need in ("number", "date") and _KINDS.get(own.storage) in {"number", "text", "date"} - {need}
        if own.declared.untyped or mistyped:
            return need
        if any(map(dates.date_like, samples)) or (own.indexed and any(value[0] in "[{" for value in samples)):
            return "lenient"
        return None

    def _doubtful(
        self, loaded: Loaded, stored: list[_Stored], head: dict[str, list[str]], outcome: str | None
    ) -> tuple[str, dict[int, Cells], dict[int, dict[str, int]]]:
        """The columns that are to be judged by their text, and the census of those that look numeric."""
        engine, read = self._engine, self._read
        samples = [head.get(own.cell, [])[:_SAMPLES] for own in stored]
        needs = {own.index: need for own in stored if (need := self._need_of_text(own, samples[own.index]))}
        if not needs:
            return loaded.relation, {}, {}
        untyped = [stored[index] for index in needs]
        as_text = ", ".join(f"CAST({_as_written(own)} AS VARCHAR) AS a{own.index}" for own in untyped)
        relation = engine.define(f"SELECT *, {as_text} FROM {loaded.relation}")
        outcomes = [own.cell for own in stored if outcome and fold(own.name) == fold(outcome)]
        counted = f"{cells.available(cells.cleaned(outcomes[0], read))} IS NOT NULL" if outcomes else "TRUE"
        found = {
            own.index: Cells(
                engine,
                relation,
                f"a{own.index}",
                own.name,
                need,
                read,
                read.decimal or own.declared.decimal,
                counted,
                own.declared.point_in_doubt,
            )
            for own, need in zip(untyped, needs.values(), strict=True)
        }
        numeric = {own.index: found[own.index] for own in untyped if any(map(_is_number, samples[own.index]))}
        return relation, found, inference.census(engine, f"{relation} WHERE {counted}", numeric)

    def _whole_floats(self, relation: str, stored: list[_Stored]) -> set[int]:
        """pandas turns whole numbers into floats where one is missing, which must not change what `age // 10` gives."""
        floats = [own for own in stored if own.storage == "float" and any(use.as_integer for use in own.uses)]
        whole = set()
        for own in floats:
            value = f"CAST({own.cell} AS DOUBLE)"
            fraction = f"NOT isnan({value}) AND ({value} <> floor({value}) OR abs({value}) > {LARGEST_EXACT})"
            if not has_row(self._engine, relation, fraction):
                whole.add(own.index)
        return whole

    def _as_stored(self, own: _Stored, relation: str, first_levels: list[str]) -> Conversion:
        if own.declared.unreadable:
            return Conversion("other", own.cell)
        if own.declared.twin == "code" and any(use.need == "number" and not use.in_expression for use in own.uses):
            return Conversion("number", f"z{own.index}")
        if own.storage != "text" and not self._kept_as_text(own):
            return as_typed(own.cell, own.storage, self._read)
        text, tidy = f"CAST({own.cell} AS VARCHAR)", cells.level(self._engine, relation, own.cell, self._read)
        if self._engine.local and 0 < len(first_levels) <= _FEW_LEVELS:
            # Looking at a few levels once is much quicker than tidying each row in every pass.
            levels = f"(SELECT DISTINCT {own.cell} FROM {relation})"
            if not has_row(self._engine, levels, f"{text} IS DISTINCT FROM {tidy}"):
                return Conversion("text", text)
        return Conversion("text", tidy)

    def _select(self, letter: str, own: _Stored, value: str) -> str:
        alias = f"{self._prefix}{letter}{own.index}"
        self._selected[alias] = value
        return alias

    def _column(self, own: _Stored, conversion: Conversion, whole_float: bool) -> Column:
        declared = own.declared
        value = without_missing(replace(conversion, whole=True) if whole_float else conversion, self._read)
        alias = self._select("t", own, value)
        native = self._native(own, conversion, value)
        column = Column(
            own.name,
            conversion.kind,
            alias,
            self._select("n", own, native) if native else alias,
            declared.dtype,
            conversion.whole,
            declared.order,
            value_labels=declared.value_labels,
            from_text=declared.untyped,
            exact=own.storage in ("integer", "long") and conversion.kind == "number",
            holds=declared.unreadable or holding(own.storage),
        )
        if declared.twin == "code" and conversion.kind == "text":
            codes = without_missing(Conversion("number", f"z{own.index}"), self._read)
            return replace(column, twin="code", twin_value=self._select("z", own, codes))
        instant = f"z{own.index}" if declared.twin == "instant" else conversion.instant
        if instant and conversion.kind == "date" and own.in_expression:
            return replace(column, twin="instant", twin_value=self._select("z", own, instant))
        return column

    def _native(self, own: _Stored, conversion: Conversion, value: str) -> str | None:
        """SQL for what a model should get, or None if that is the value as it was read."""
        as_spelt = any(use.as_spelt for use in own.uses)
        if conversion.kind in ("list", "other"):
            return None
        if own.declared.twin == "code":
            return without_missing(Conversion("number", f"z{own.index}"), self._read)
        if as_spelt and own.declared.untyped:
            # `NA` may be one of the model's levels, even among numbers.
            return f"CASE WHEN {cells.cleaned(own.cell, self._read)} IS NOT NULL THEN {own.cell} END"
        if not own.declared.untyped:
            return f"CASE WHEN {value} IS NOT NULL THEN {own.cell} END" if self._read.missing else own.cell
        if conversion.kind == "date":
            return f"CAST({value} AS TIMESTAMP)"
        if conversion.kind == "text" and conversion.sql != f"a{own.index}":
            return cells.label(own.cell, self._read)
        return None


def _from_text(own: _Stored, text: Cells, counts: dict[str, int] | None, first_levels: list[str]) -> Conversion:
    if own.indexed and (as_list := inference.as_list(text)):
        return as_list
    if own.strictest.need == "lenient" and not own.strictest.optional and _has_rival_spellings(first_levels):
        return inference.as_text(text)
    if own.strictest.need in ("any", "lenient") and first_levels and all(map(dates.date_like, first_levels[:_SAMPLES])):
        # Dates need no search for numbers, which is slow where nearly every value is another.
        with suppress(SpecError):
            if as_dates := dates.possible(text, first_levels):
                return as_dates
    return inference.infer(text, counts)


def _has_rival_spellings(levels: list[str]) -> bool:
    """Whether codes such as `1.1` and `1.10`, or `1E2` and `100`, would become one number. `1` and `1.0` are one."""
    spellings = {level.strip().removesuffix(".0") for level in levels if re.fullmatch(r"\s*\d+(\.\d+|E\d+)?\s*", level)}
    return len(set(map(float, spellings))) < len(spellings) <= _FEW_LEVELS


def _as_written(own: _Stored) -> str:
    """A date such as 20240131 may be stored as a float, and a spreadsheet's serial number may have a fraction."""
    if own.storage != "float" or own.declared.untyped:
        return own.cell
    whole = f"TRY_CAST({own.cell} AS BIGINT)"
    return f"CASE WHEN {own.cell} = {whole} THEN CAST({whole} AS VARCHAR) ELSE CAST({own.cell} AS VARCHAR) END"


def _is_number(text: str) -> bool:
    return text.strip().lstrip("+-").replace(".", "", 1).isdecimal()
