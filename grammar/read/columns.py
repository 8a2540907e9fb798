"""The columns that a spec uses: found by name, typed, joined, and followed by the derived ones."""

from dataclasses import replace
from typing import Any

from ..common.spelling import fold
from ..engines import sql
from ..engines.engine import Engine, has_row, one_row
from ..errors import Problems, SpecError, choices, listing, quoted
from ..spec.source import Data
from . import cells, totals
from .column import LARGEST_EXACT, Column, Use
from .derived import Derivation, Expressions, named_levels
from .joins import MATCHED, Joined, Side
from .parts import positions_of
from .stored import InputTable, Typed, Typing

Place = tuple[int, int]
"""A stored column: the number of its table, and its position there."""

_CALENDAR = "DATE '0001-01-01' AND DATE '9999-12-31'"


class Columns:
    """`relation` holds them all. A column that could not be found or read is left out, and is among the problems."""

    def __init__(
        self, engine: Engine, tables: list[InputTable], data: Data, expressions: Expressions, problems: Problems
    ) -> None:
        """`tables` are the data's own, and the one that is joined to it, if any."""
        self.engine, self._tables, self._data = engine, tables, data
        self._expressions, self._problems, self._at = expressions, problems, tables[0].at
        shared_keys = (
            {fold(other) for own, other in data.join.by.items() if fold(own) == fold(other)} if data.join else ()
        )
        self._places = [
            (number, position)
            for number, table in enumerate(tables)
            for position, name in enumerate(table.stack.names)
            if number == 0 or fold(name) not in shared_keys
        ]
        self.names = [tables[number].stack.names[position] for number, position in self._places]
        self._derived_names = set(map(fold, data.columns))
        self._stored: dict[str, Column] = {}
        """By each spelling that is used."""
        self._passed_over: set[str] = set()
        self._long_codes: set[str] = set()
        self._summed_after_where: list[Column] = []
        """Columns with subtotals that cannot all be told, unless `where` leaves them out."""
        self._joined: Joined | None = None
        self.relation = ""
        self.notes: list[str] = []
        self.unmet: list[str] = []
        """Those of the notes that tell of a test for a text that the column never holds."""
        self.picked = "TRUE"
        """SQL for the spec's `where`."""
        self.total = "FALSE"
        """SQL for the rows that sum up others."""
        self.unmatched = "FALSE"
        """SQL for the rows that the join found no match for."""

    @property
    def where(self) -> str:
        """SQL for the rows that are cases, and that the spec picks."""
        return self.picked if self.total == "FALSE" else f"({self.picked} AND NOT {self.total})"

    def get(self, name: str) -> Column | None:
        column = self._stored.get(name)
        if fold(name) in self._derived_names:
            step = self._expressions.derived.get(fold(name))
            column = step.column if step else None
        if column is None or column.value in self._passed_over:
            return None
        return replace(column, kind="text", whole=False) if column.value in self._long_codes else column

    def field(self, name: str) -> Column | None:
        """The column, if it has one plain value to a row."""
        column = self.get(name)
        return column if column and column.scalar else None

    def __getitem__(self, name: str) -> Column:
        column = self.field(name)
        if column is None:
            # Why it is absent is already among the problems.
            raise SpecError([])
        return column

    def made_from(self, name: str) -> set[str]:
        return self._expressions.made_from(name)

    def named_levels(self, column: Column) -> tuple[str, ...]:
        return named_levels(self._data, column)

    def row_of(self, value: str, condition: str) -> tuple[str, Any]:
        """The first of the rows in use that meets a condition, in words, and its value."""
        condition = f"{self.where} AND {condition}"
        return cells.row_of(self.engine, self.relation, value, condition, numbered=self._joined is not None)

    def load(self, uses: list[Use], outcome: str | None) -> None:
        own = [use for use in uses if fold(use.name) not in self._derived_names]
        found = self._find([*own, *self._expressions.uses])
        for name in self._data.levels:
            if fold(name) not in self._derived_names:
                with self._problems.gather(*self._at, "levels", name):
                    _positions(name, self.names)
        if not found:
            self._problems.check()
            raise SpecError("the spec uses no column of the data.", *self._at)
        aliases = self._read(found, None if outcome and fold(outcome) in self._derived_names else outcome)
        self._derive(aliases, uses)
        if self._summed_after_where:
            with self._problems.gather(*self._at):
                picked = f"(SELECT * FROM {self.relation} WHERE {self.picked})"
                self.total = totals.condition(self.engine, picked, self._summed_after_where) or "FALSE"
        if self._joined:
            self.notes += self._joined.check(self.relation, self.where)
        self._check_kinds(uses)
        self._check_ranges(uses)

    def _find(self, uses: list[Use]) -> list[tuple[Use, list[Place]]]:
        """Each use with its column, or its several columns of one name."""
        found, owner = [], "the reference" if "reference" in self._at else "the data"
        for use in uses:
            try:
                hint = " Text goes in single quotes." if use.in_expression else ""
                places = [self._places[position] for position in _positions(use.name, self.names, hint, owner)]
                for number, position in places:
                    self._tables[number].stack.require(position)
                found.append((use, places))
            except SpecError as error:
                self._refuse(use, str(error))
        return found

    def _refuse(self, use: Use, message: str) -> None:
        if use.optional:
            self.notes.append(f"{quoted(use.name)} is not used: {message}")
        else:
            self._problems.add(message, *use.at)

    def _read(self, found: list[tuple[Use, list[Place]]], outcome: str | None) -> list[str]:
        """Makes the relation of the stored columns, and gives its aliases."""
        keys = self._keys()
        typed = []
        for number, table in enumerate(self._tables):
            uses: dict[int, list[Use]] = {}
            for use, places in [*found, *keys]:
                for position in (position for owner, position in places if owner == number):
                    uses.setdefault(position, []).append(use)
            with self._problems.gather(*table.at):
                own = Typing(self.engine, table, "j" if number else "", self._problems).typed(uses, outcome)
                self._leave_out_totals(number, own, uses, outcome)
                self.notes += own.notes
                typed.append(own)
        if len(typed) < len(self._tables):
            self._problems.check()
        self.relation, aliases = typed[0].relation, typed[0].aliases
        if keys:
            self._joined = self._join(typed, keys)
            self.relation, aliases, self.unmatched = self._joined.relation, self._joined.aliases, f"{MATCHED} IS NULL"
        for use, places in found:
            namesakes = [column for number, position in places if (column := typed[number].columns.get(position))]
            across_tables = len({number for number, _ in places}) > 1
            if len(namesakes) == len(places) and self._agree(use, namesakes, across_tables):
                self._stored[use.name] = namesakes[0]
        return aliases

    def _keys(self) -> list[tuple[Use, list[Place]]]:
        """The join's keys in the data, and then in the other table."""
        if not self._data.join:
            return []
        at, by = (*self._at, "join", "by"), self._data.join.by
        keys = []
        for number, (table, names) in enumerate(zip(self._tables, (list(by), list(by.values())), strict=True)):
            for name in names:
                with self._problems.gather(*at):
                    position = _positions(name, table.stack.names, owner=quoted(table.label))[0]
                    table.stack.require(position)
                    keys.append((Use(name, "lenient", at, in_expression=True, as_integer=True), [(number, position)]))
        if len(keys) < 2 * len(by):
            self._problems.check()
        return keys

    def _join(self, typed: list[Typed], keys: list[tuple[Use, list[Place]]]) -> Joined:
        sides = [Side(table.label, own, []) for table, own in zip(self._tables, typed, strict=True)]
        for use, ((number, position),) in keys:
            key = typed[number].columns[position]
            if not key.scalar:
                raise SpecError(_not_plain(key), *use.at)
            sides[number].keys.append(key)
        return Joined(self.engine, sides[0], sides[1], keys[0][0].at)

    def _leave_out_totals(self, number: int, typed: Typed, uses: dict[int, list[Use]], outcome: str | None) -> None:
        def is_outcome(column: Column) -> bool:
            return outcome is not None and fold(column.name) == fold(outcome)

        def is_summed(use: Use) -> bool:
            return use.need == "number" or (use.in_expression and use.need != "lenient")

        numbers = {position: column for position, column in typed.columns.items() if column.kind == "number"}
        summed = [own for position, own in numbers.items() if is_outcome(own) or any(map(is_summed, uses[position]))]
        summed.sort(key=is_outcome, reverse=True)
        try:
            total = totals.condition(self.engine, typed.relation, summed, self._tables[number].stack)
        except SpecError:
            if number or not self._expressions.where:
                raise
            self._summed_after_where, total = summed, None
        if total and number == 0:
            self.total = total
        elif total:
            typed.relation = self.engine.define(f"SELECT * FROM {typed.relation} WHERE NOT {total}")
            typed.notes.append(f"{self._tables[number].label} has a row of totals or averages, which was left out.")

    def _agree(self, use: Use, namesakes: list[Column], across_tables: bool) -> bool:
        """Columns of one name are one column if they are the same in every row."""
        first = namesakes[0]
        for other in namesakes[1:]:
            sides = [
                own.value if first.kind == other.kind else f"CAST({own.value} AS VARCHAR)" for own in (first, other)
            ]
            differ = f"{sides[0]} IS DISTINCT FROM {sides[1]}"
            if across_tables:
                differ += f" AND NOT {self.unmatched}"
            if has_row(self.engine, self.relation, differ):
                place = f" of {listing(table.label for table in self._tables)}" if across_tables else ""
                self._refuse(
                    use,
                    f"{quoted(use.name)} could be any of the columns {listing(own.name for own in namesakes)}{place}, "
                    "whose values differ. Rename all but one.",
                )
                return False
        return True

    def _derive(self, aliases: list[str], uses: list[Use]) -> None:
        expressions = self._expressions
        derivation = Derivation(self.engine, self.relation, self._data, self._stored.get, self._problems)
        used = [expressions.derived[fold(use.name)] for use in uses if fold(use.name) in expressions.derived]
        derivation.derive(expressions, aliases, used)
        if expressions.where:
            self.picked = derivation.condition(expressions.where)
        self.relation, self.unmet = derivation.relation, derivation.unmet
        self.notes += self.unmet

    def _check_kinds(self, uses: list[Use]) -> None:
        for use in uses:
            column = self.get(use.name)
            if column is None or use.optional:
                continue
            if not column.scalar:
                self._problems.add(_not_plain(column), *use.at)
            elif use.need in ("number", "date") and column.kind not in (use.need, "boolean"):
                self._problems.add(f"{quoted(use.name)} must hold {use.need}s; found {column.kind}.", *use.at)

    def _check_ranges(self, uses: list[Use]) -> None:
        """Finds the whole numbers that are too long for a tally, which are codes, and dates that no calendar has."""
        amounts = {column.value for use in uses if use.need == "number" and (column := self.field(use.name))}
        fields = [(use, column) for use in uses if (column := self.field(use.name)) and column.value not in amounts]
        checked = {column.value: column for _, column in fields if column.exact or column.kind == "date"}
        tests = {}
        for alias, column in checked.items():
            if column.exact:
                tests[alias] = (
                    f"greatest(-CAST(min({alias}) AS DOUBLE), CAST(max({alias}) AS DOUBLE)) > {LARGEST_EXACT}"
                )
            else:
                tests[alias] = f"{_off_calendar(f'min({alias})')} OR {_off_calendar(f'max({alias})')}"
        beyond = one_row(self.engine, sql.select(tests, self.relation)) if tests else {}
        for use, column in fields:
            if beyond.get(column.value) != 1:
                continue
            if column.exact:
                self._long_codes.add(column.value)
                continue
            row, date = self.row_of(f"CAST({column.value} AS VARCHAR)", _off_calendar(column.value))
            if date is not None:
                self._passed_over.add(column.value)
                self._refuse(
                    use,
                    f"column {quoted(column.name)}, {row}: found {quoted(date)}, and dates must lie in the years 1 to "
                    "9999. Mend it, or leave the row out with `where`.",
                )


def _off_calendar(value: str) -> str:
    return f"CAST({value} AS DATE) NOT BETWEEN {_CALENDAR}"


def _positions(name: str, names: list[str], hint: str = "", owner: str = "the data") -> list[int]:
    if found := positions_of(name, names):
        return found
    known = choices(name, filter(None, names), "Its columns are")
    raise SpecError(f"{owner} has no column {quoted(name)}.{hint} {known}")


def _not_plain(column: Column) -> str:
    remedy = "Make such a column from it under `data.columns`."
    if column.kind == "list":
        remedy = "Take an element under `data.columns`, counting from 1, as in `{p: 'probability[2]'}`."
    elif column.holds == "lengths of time":
        remedy = "Turn it into a number under `data.columns`, as in `{days: epoch(wait) / 86400}`."
    return (
        f"{quoted(column.name)} must hold numbers, text, dates or booleans, one to a row; found {column.contents}. "
        f"{remedy}"
    )
