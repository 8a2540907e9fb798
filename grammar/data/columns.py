"""The columns that a spec uses, found by name, typed, and joined by the derived ones."""

from dataclasses import dataclass
from typing import Any

from ..errors import Location, Problems, SpecError, choices, listing, quoted
from ..spec.source import Data
from . import cells, sql
from .cells import Cells, Kind, Need, Reading
from .delimited import fold
from .engine import Engine, Loaded, Storage
from .expressions import Expression
from .sources import Source

_KINDS: dict[Storage, Kind] = {
    "integer": "number",
    "float": "number",
    "text": "text",
    "boolean": "boolean",
    "date": "date",
}
_STRICTNESS: list[Need] = ["lenient", "any", "date", "number"]


@dataclass(frozen=True)
class Use:
    name: str
    need: Need
    at: Location
    as_spelt: bool = False
    """A model takes it as a label, so it must get the very text of the file."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    value: str
    """SQL for the value as an expression sees it."""
    native: str
    """SQL for the value as it is stored, which is what a model was fitted on."""
    dtype: Any = None
    """Its type in the user's own DataFrame."""
    whole: bool = False
    order: tuple[str, ...] = ()
    """The order of levels that the table itself declares."""

    @property
    def number(self) -> str:
        return f"CAST({self.value} AS DOUBLE)"

    @property
    def key(self) -> str:
        """SQL for the value as tallies hold it: text, or a double. Dates count days from 1970."""
        if self.kind == "date":
            return f"CAST(date_diff('day', DATE '1970-01-01', CAST({self.value} AS DATE)) AS DOUBLE)"
        return self.number if self.kind == "number" else f"CAST({self.value} AS VARCHAR)"


class Expressions:
    """The spec's `columns` and `where`, parsed."""

    def __init__(self, data: Data, problems: Problems, at: Location) -> None:
        self.derived: dict[str, Expression] = {}
        self.where: Expression | None = None
        self.uses: list[Use] = []
        for name, text in data.columns.items():
            with problems.gather(*at, "columns", name):
                self.derived[name] = self._parse(text, (*at, "columns", name))
        if data.where:
            with problems.gather(*at, "where"):
                self.where = self._parse(data.where, (*at, "where"))

    def _parse(self, text: str, at: Location) -> Expression:
        expression = Expression(text)
        defined = set(map(fold, self.derived))
        self.uses += [Use(name, "any", at) for name in expression.names if fold(name) not in defined]
        return expression


def find(name: str, names: list[str], hint: str = "") -> int:
    """A column's position: by its exact name, or else in any letter case."""
    found = [i for i, other in enumerate(names) if other == name] or [
        i for i, n in enumerate(names) if fold(n) == fold(name)
    ]
    if len(found) > 1:
        raise SpecError(
            f"{quoted(name)} could be any of the columns {listing(names[i] for i in found)}. Rename all but one."
        )
    if not found:
        raise SpecError(
            f"the data has no column {quoted(name)}.{hint} {choices(name, filter(None, names), 'Its columns are')}"
        )
    return found[0]


class Columns:
    """`relation` holds them all. A column that could not be found or read is left out, and is among the problems."""

    def __init__(self, engine: Engine, source: Source, data: Data, problems: Problems, at: Location) -> None:
        self._engine, self._source, self._data, self._problems, self._at = engine, source, data, problems, at
        self.names = engine.names()
        self._stored: dict[int, Column] = {}
        self._derived: dict[str, Column] = {}
        self.notes: list[str] = []
        self.relation = ""
        self.where = "TRUE"

    def get(self, name: str) -> Column | None:
        if fold(name) in self._derived:
            return self._derived[fold(name)]
        try:
            return None if self._is_derived(name) else self._stored.get(find(name, self.names))
        except SpecError:
            return None

    def __getitem__(self, name: str) -> Column:
        column = self.get(name)
        if column is None:
            # Why it is absent is already among the problems.
            raise SpecError([])
        return column

    def declared_order(self, column: Column) -> tuple[str, ...]:
        given = (levels for name, levels in self._data.levels.items() if fold(name) == fold(column.name))
        return tuple(next(given, column.order))

    def _is_derived(self, name: str) -> bool:
        return fold(name) in map(fold, self._data.columns)

    def load(self, uses: list[Use], expressions: Expressions, outcome: str | None) -> None:
        wanted: dict[int, Use] = {}
        spelt: set[int] = set()
        for use in [*(use for use in uses if not self._is_derived(use.name)), *expressions.uses]:
            with self._problems.gather(*use.at):
                position = find(use.name, self.names, " Text goes in single quotes." * (use in expressions.uses))
                spelt |= {position} if use.as_spelt else set()
                wanted[position] = max(wanted.get(position, use), use, key=lambda u: _STRICTNESS.index(u.need))
        for name in (name for name in self._data.levels if not self._is_derived(name)):
            with self._problems.gather(*self._at, "levels", name):
                find(name, self.names)
        if not wanted:
            self._problems.check()
            raise SpecError("the spec uses no column of the data.", *self._at)
        self._read(wanted, spelt, None if outcome and self._is_derived(outcome) else outcome)
        for name, expression in expressions.derived.items():
            with self._problems.gather(*self._at, "columns", name):
                self._derive(name, expression)
        if expressions.where:
            with self._problems.gather(*self._at, "where"):
                self.where, storage = self._bind(expressions.where) or ("TRUE", "boolean")
                if storage != "boolean":
                    self.where = "TRUE"
                    raise SpecError("`where` must be true or false for each row, as in `balance > 1000`.")
        for use in uses:
            column = self.get(use.name)
            if column and use.need in ("number", "date") and column.kind not in (use.need, "boolean"):
                self._problems.add(f"{quoted(use.name)} must hold {use.need}s; found {column.kind}.", *use.at)

    def _read(self, wanted: dict[int, Use], spelt: set[int], outcome: str | None) -> None:
        loaded = self._engine.load(list(wanted))
        self.notes += loaded.notes
        storages = self._engine.storage(f"SELECT * FROM {loaded.relation}")
        relation, doubtful, counts = self._doubtful(wanted, loaded, storages, outcome)
        selected = {}
        for index, ((position, use), storage) in enumerate(zip(wanted.items(), storages, strict=True)):
            with self._problems.gather(*use.at):
                name, cell, typed = self.names[position], f"c{index}", f"t{index}"
                if index in doubtful:
                    reading = doubtful[index].reading(counts.get(index))
                elif storage == "other" and use.need == "lenient":
                    continue
                else:
                    reading = self._typed(name, cell, "text" if self._kept_as_text(name) else storage)
                self.notes += filter(None, [reading.note])
                selected[typed] = value = self._without_missing(reading)
                native = self._native(cell, value, reading, index in loaded.untyped, position in spelt)
                selected |= {f"n{index}": native} if native else {}
                dtype, order = self._source.declared(position)
                column = Column(
                    name, reading.kind, typed, f"n{index}" if native else typed, dtype, reading.whole, order
                )
                self._stored[position] = column
        if not selected:
            self._problems.check()
        self.relation = self._engine.define(sql.select(selected, relation), keep=bool(doubtful))

    def _kept_as_text(self, name: str) -> bool:
        return fold(name) in map(fold, self._data.read.text)

    def _doubtful(
        self, wanted: dict[int, Use], loaded: Loaded, storages: list[Storage], outcome: str | None
    ) -> tuple[str, dict[int, Cells], dict[int, dict[str, int]]]:
        """The columns whose stored type does not settle what they hold, and the census of those that look numeric."""
        engine, read = self._engine, self._data.read
        texts = {f"c{i}": f"CAST(c{i} AS VARCHAR)" for i, storage in enumerate(storages) if storage == "text"}
        head = engine.table(sql.select(texts or {"one": "1"}, loaded.relation) + " LIMIT 5")
        if not len(next(iter(head.values()))):
            raise SpecError("the data has a header but no rows.", *self._at)
        own = [i for i, position in enumerate(wanted) if outcome and fold(self.names[position]) == fold(outcome)]
        counted = f"{cells.available(cells.cleaned(f'c{own[0]}', read))} IS NOT NULL" if own else "TRUE"
        decimals = {file.decimal for file in self._source.texts} - {None}
        decimal = read.decimal or (decimals.pop() if len(decimals) == 1 else None)
        needs: dict[int, Need] = {}
        for index, ((position, use), storage) in enumerate(zip(wanted.items(), storages, strict=True)):
            mistyped = use.need in ("number", "date") and _KINDS.get(storage) not in (use.need, "boolean", None)
            unsettled = index in loaded.untyped or mistyped
            maybe_date = storage == "text" and any(map(cells.date_like, head[f"c{index}"]))
            if (unsettled or maybe_date) and not self._kept_as_text(self.names[position]):
                needs[index] = use.need if unsettled else "lenient"
        stored = {i: f"TRY_CAST(c{i} AS BIGINT)" if storages[i] == "float" else f"c{i}" for i in needs}
        as_text = "".join(f", CAST({value} AS VARCHAR) AS a{i}" for i, value in stored.items())
        relation = engine.define(f"SELECT *{as_text} FROM {loaded.relation}") if needs else loaded.relation
        names = [self.names[position] for position in wanted]
        found = {
            i: Cells(engine, relation, f"a{i}", names[i], need, read, decimal, counted) for i, need in needs.items()
        }
        numeric = {i: own for i, own in found.items() if any(map(_is_number, filter(None, head.get(f"c{i}", ()))))}
        return relation, found, cells.census(engine, f"{relation} WHERE {counted}", numeric)

    def _native(self, cell: str, value: str, reading: Reading, untyped: bool, spelt: bool) -> str | None:
        """SQL for what a model should get, or None if that is the value as it was read."""
        if spelt or not untyped:
            return f"CASE WHEN {value} IS NOT NULL THEN {cell} END" if untyped or self._data.read.missing else cell
        if reading.kind == "date":
            moment = f"TRY_CAST({cell} AS TIMESTAMP)"
            return f"CASE WHEN CAST({moment} AS DATE) = {value} THEN {moment} ELSE CAST({value} AS TIMESTAMP) END"
        return None

    def _typed(self, name: str, value: str, storage: Storage) -> Reading:
        if storage == "other":
            raise SpecError(f"{quoted(name)} must hold numbers, text, dates or booleans, one to a row.")
        return Reading(
            _KINDS[storage],
            cells.label(value, self._data.read) if storage == "text" else value,
            whole=storage == "integer",
        )

    def _without_missing(self, reading: Reading) -> str:
        if reading.kind != "number":
            return reading.sql
        value = f"nullif({reading.sql}, CAST('NaN' AS DOUBLE))"
        if reading.whole:
            value = f"TRY_CAST({reading.sql} AS BIGINT)"
        for code in filter(_is_number, self._data.read.missing):
            value = f"nullif({value}, {sql.number(float(code))})"
        return value

    def _bind(self, expression: Expression) -> tuple[str, Storage] | None:
        def column(name: str) -> Column | None:
            stored = [found for found in self._stored.values() if fold(found.name) == fold(name)]
            return self._derived.get(fold(name)) or next(
                (c for c in stored if c.name == name), next(iter(stored), None)
            )

        known = {name: found.value for name in expression.names if (found := column(name))}
        if len(known) < len(set(expression.names)):
            return None
        text = expression.sql(known.__getitem__)
        try:
            return text, self._engine.storage(sql.select({"v": text}, self.relation))[0]
        except SpecError as error:
            kinds = ", ".join(f"{quoted(name)} holds {found.kind}" for name in known if (found := column(name)))
            raise SpecError(f"this expression cannot be computed ({kinds}): {str(error).partition(': ')[2]}") from None

    def _derive(self, name: str, expression: Expression) -> None:
        if bound := self._bind(expression):
            reading, alias = self._typed(name, *bound), f"d{len(self._derived)}"
            value = self._without_missing(reading)
            self.relation = self._engine.define(f"SELECT *, {value} AS {alias} FROM {self.relation}")
            self._derived[fold(name)] = Column(name, reading.kind, alias, alias, whole=reading.whole)


def _is_number(text: str) -> bool:
    return text.strip().lstrip("+-").replace(".", "", 1).isdecimal()
