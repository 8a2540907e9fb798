"""A source as parts, each a file or a table, and those parts stacked under one header."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from ..common.spelling import fold
from ..engines import sql
from ..errors import SpecError, listing, quoted

if TYPE_CHECKING:
    from ..engines.engine import Engine

Twin = Literal["instant", "code"]
"""A column's second form: the instant behind a local time, or the number behind a value label."""


@dataclass(frozen=True)
class Declared:
    """What a part says of one of its columns."""

    untyped: bool = False
    """Whether it is text that may stand for numbers or dates."""
    decimal: str | None = None
    """The decimal mark, where the spec or the file's first rows give it."""
    point_in_doubt: bool = False
    """Whether, with no decimal mark known, `1.234` may well be over a thousand."""
    dtype: Any = None
    """Its type in the user's own DataFrame."""
    order: tuple[str, ...] = ()
    """The order of its levels."""
    twin: Twin | None = None
    value_labels: tuple[tuple[str, float], ...] = ()
    """Each label with its code."""
    unreadable: str = ""
    """What it holds, if no engine can. It is then loaded as nulls."""


@dataclass(frozen=True)
class Loaded:
    relation: str
    """Has the columns that were asked for as `c0`, `c1` and so on, and their twins as `z0`, `z1` and so on."""
    columns: list[Declared]
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Part:
    label: str
    """The name that the user knows it by."""
    names: list[str]
    load: Callable[[list[int]], Loaded]
    """Reads the columns at these positions, and looks at no other."""


def positions_of(name: str, names: list[str]) -> list[int]:
    """The columns of exactly that name, or else of that name in any letter case."""
    exact = [position for position, other in enumerate(names) if other == name]
    if exact:
        return exact
    folded = fold(name)
    return [position for position, other in enumerate(names) if fold(other) == folded]


def with_constants(engine: "Engine", part: Part, values: dict[str, str | None]) -> Part:
    """The part with a column for each of its folders' values, unless it has its own column of that name."""
    added = {name: value for name, value in values.items() if not positions_of(name, part.names)}
    constants = dict(enumerate(added.values(), len(part.names)))

    def load(positions: list[int]) -> Loaded:
        own = [position for position in positions if position not in constants] or [0]
        loaded = part.load(own)
        selected, columns = {}, []
        for index, position in enumerate(positions):
            if position in constants:
                selected[f"c{index}"] = sql.text_or_null(constants[position])
                columns.append(Declared(untyped=True))
                continue
            place = own.index(position)
            selected[f"c{index}"] = f"c{place}"
            columns.append(loaded.columns[place])
            if loaded.columns[place].twin:
                selected[f"z{index}"] = f"z{place}"
        return Loaded(engine.define(sql.select(selected, loaded.relation)), columns, loaded.notes)

    return Part(part.label, [*part.names, *added], load) if added else part


class Stack:
    """Parts one under another, with their columns matched by name."""

    def __init__(self, engine: "Engine", parts: list[Part]) -> None:
        self._engine, self._parts = engine, parts
        self.names = list(parts[0].names)
        known = set(map(fold, self.names))
        for part in parts[1:]:
            self.names += [name for name in part.names if fold(name) not in known]
            known.update(map(fold, part.names))

    def require(self, position: int) -> None:
        """Refuses a column that some part lacks, whose rows would otherwise pass for missing values."""
        for part in self._parts:
            self._position_in(part, position)

    def _position_in(self, part: Part, position: int) -> int:
        name = self.names[position]
        if part.names[position : position + 1] == [name] and part.names.count(name) == self.names.count(name):
            return position
        found = positions_of(name, part.names)
        if len(found) != 1:
            raise SpecError(
                f"every file must have one column {quoted(name)}, but {quoted(part.label)} has "
                f"{len(found) or 'none'}. Its columns are {listing(part.names)}. Rename or add the column there."
            )
        return found[0]

    def load(self, positions: list[int]) -> Loaded:
        loads = [part.load([self._position_in(part, position) for position in positions]) for part in self._parts]
        return loads[0] if len(loads) == 1 else self._stacked(loads)

    def _stacked(self, loads: list[Loaded]) -> Loaded:
        aliases = [f"c{index}" for index in range(len(loads[0].columns))]
        storages = [self._engine.storage(f"SELECT {', '.join(aliases)} FROM {own.relation}") for own in loads]
        selected, columns = {}, []
        for index, alias in enumerate(aliases):
            column = _in_common([own.columns[index] for own in loads])
            kinds = {own[index] for own in storages}
            if len(kinds) == 1 or kinds <= {"integer", "long", "float"}:
                selected[alias] = alias
            else:
                # Where files disagree about a type, the values are judged as if they had all been saved as text.
                selected[alias] = f"CAST({alias} AS VARCHAR)"
                column = replace(column, untyped=True, dtype=None)
            if column.twin:
                selected[f"z{index}"] = f"z{index}"
            columns.append(column)
        relation = self._engine.define(" UNION ALL ".join(sql.select(selected, own.relation) for own in loads))
        return Loaded(relation, columns, [note for own in loads for note in own.notes])


def _in_common(columns: list[Declared]) -> Declared:
    first = columns[0]
    decimals = {column.decimal for column in columns} - {None}
    return Declared(
        untyped=any(column.untyped for column in columns),
        decimal=decimals.pop() if len(decimals) == 1 else None,
        point_in_doubt=any(column.point_in_doubt for column in columns),
        dtype=first.dtype if all(repr(column.dtype) == repr(first.dtype) for column in columns) else None,
        order=tuple(dict.fromkeys(level for column in columns for level in column.order)),
        twin=first.twin if all(column.twin == first.twin for column in columns) else None,
        value_labels=tuple(pair for column in columns for pair in column.value_labels),
        unreadable=max(column.unreadable for column in columns),
    )
