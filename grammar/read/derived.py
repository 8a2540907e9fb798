"""The spec's `columns` and `where`: parsed, and then computed from the stored columns."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ..common.spelling import fold, normalized
from ..engines import sql
from ..engines.engine import Engine, Storage
from ..errors import Location, Problems, SpecError, choices, listing, quoted
from ..spec.source import Data
from . import growth, stored
from .column import Column, Need, Use
from .expressions import Expression

_LAYERS_IN_A_QUERY = 8
"""An engine takes ever longer to plan a query for each view that it rests on."""
_HEAD_ROWS, _MOST_LEVELS = 100_000, 2000


def named_levels(data: Data, column: Column) -> tuple[str, ...]:
    """The column's levels in the order that `data.levels` gives, if it does."""
    given = (levels for name, levels in data.levels.items() if fold(name) == fold(column.name))
    return tuple(map(normalized, next(given, ())))


@dataclass(eq=False)
class Step:
    """One expression of the spec."""

    name: str
    expression: Expression
    at: Location
    inputs: "dict[str, Step]"
    """The derived columns that it uses, by the names that it calls them."""
    depth: int
    column: Column | None = None
    size: growth.Size = field(default_factory=growth.Size)


class Expressions:
    """The spec's `columns` and `where`, parsed."""

    def __init__(self, data: Data, problems: Problems, at: Location) -> None:
        self.steps: list[Step] = []
        self.derived: dict[str, Step] = {}
        """By folded name."""
        self.where: Step | None = None
        self.uses: list[Use] = []
        """Of stored columns."""
        for name, text in data.columns.items():
            with problems.gather(*at, "columns", name):
                self.steps.append(self._parse(name, text, (*at, "columns", name)))
                self.derived[fold(name)] = self.steps[-1]
        if data.where:
            with problems.gather(*at, "where"):
                self.where = self._parse("", data.where, (*at, "where"))
        # Otherwise floats are better left as they are, since a product of integers can overflow.
        if any(step and step.expression.minds_integers for step in (*self.steps, self.where)):
            self.uses = [replace(use, as_integer=True) for use in self.uses]

    def made_from(self, name: str) -> set[str]:
        """The folded names of all the columns that a derived one rests on, however far back."""
        found: set[str] = set()
        waiting = [self.derived[fold(name)]] if fold(name) in self.derived else []
        seen = set(waiting)
        while waiting:
            step = waiting.pop()
            found.update(map(fold, step.expression.names))
            waiting += set(step.inputs.values()) - seen
            seen.update(step.inputs.values())
        return found

    def _parse(self, name: str, text: str, at: Location) -> Step:
        expression = Expression(text)
        inputs = {used: self.derived[fold(used)] for used in expression.names if fold(used) in self.derived}
        # Text would be compared letter by letter, so what is set against a date or a number must be one.
        needs = expression.ordered()
        self.uses += [
            Use(used, needs.get(used, "any"), at, in_expression=True, indexed=used in expression.indexed)
            for used in expression.names
            if used not in inputs
        ]
        return Step(name, expression, at, inputs, 1 + max((step.depth for step in inputs.values()), default=0))


class Derivation:
    """Adds the derived columns to a relation, a layer at a time: each layer uses only those before it."""

    def __init__(
        self,
        engine: Engine,
        relation: str,
        data: Data,
        stored_column: Callable[[str], Column | None],
        problems: Problems,
    ) -> None:
        self._engine, self._data, self._stored_column, self._problems = engine, data, stored_column, problems
        self.relation = relation
        self.unmet: list[str] = []
        """A sentence for each test for a text that the column never holds."""

    def derive(self, expressions: Expressions, aliases: list[str], used: list[Step]) -> None:
        """`aliases` are the relation's columns. A derived one is carried only as far as it is needed."""
        deepest = max((step.depth for step in expressions.steps), default=0)
        last_needed = {source: 0 for step in expressions.steps for source in (step, *step.inputs.values())}
        for step in expressions.steps:
            for source in step.inputs.values():
                last_needed[source] = max(last_needed[source], step.depth)
        for step in [*used, *(expressions.where.inputs.values() if expressions.where else ())]:
            last_needed[step] = deepest + 1
        for depth in range(1, deepest + 1):
            selected = {alias: alias for alias in aliases}
            for index, step in enumerate(expressions.steps):
                alias = f"d{index}"
                value = self._value(step, alias) if step.depth == depth else alias
                if step.column and last_needed[step] > depth:
                    selected[alias] = value
            query = sql.select(selected, self.relation)
            self.relation = self._engine.define(query, keep=depth % _LAYERS_IN_A_QUERY == 0)

    def _value(self, step: Step, alias: str) -> str:
        """Gives the step its column, unless it has a fault."""
        with self._problems.gather(*step.at):
            if bound := self._bound(step):
                text, storage = bound
                conversion = stored.as_typed(text, storage, self._data.read)
                exact, holds = storage in ("integer", "long"), stored.holding(storage)
                step.column = Column(
                    step.name, conversion.kind, alias, alias, whole=conversion.whole, exact=exact, holds=holds
                )
                return stored.without_missing(conversion, self._data.read)
        return ""

    def condition(self, step: Step) -> str:
        with self._problems.gather(*step.at):
            text, storage = self._bound(step) or ("TRUE", "boolean")
            if storage != "boolean":
                raise SpecError("`where` must be true or false for each row, as in `balance > 1000`.")
            return text
        return "TRUE"

    def _bound(self, step: Step) -> tuple[str, Storage] | None:
        """Its SQL and its type; None if it uses a column that could not be read."""
        columns, sizes = {}, {}
        for name in step.expression.names:
            source = step.inputs.get(name)
            column = source.column if source else self._stored_column(name)
            if column is None:
                return None
            columns[name] = column
            sizes[name] = growth.Size()
            if column.kind not in ("number", "date", "boolean"):
                sizes[name] = source.size if source else growth.CELL
        for name, need in step.expression.ordered().items():
            self._check_order(columns[name], need)
        step.size = step.expression.size(sizes)
        text = step.expression.sql(columns)
        try:
            storage = self._engine.storage(sql.select({"v": text}, self.relation))[0]
        except SpecError as error:
            kinds = ", ".join(f"{quoted(name)} holds {column.contents}" for name, column in columns.items())
            raise SpecError(f"this expression cannot be computed ({kinds}): {str(error).partition(': ')[2]}") from None
        for name, texts in step.expression.compared_texts().items():
            if columns[name].kind == "text":
                self._look_for(texts, columns[name], quoted(step.name or "where"))
        return text, storage

    def _check_order(self, column: Column, need: Need) -> None:
        order = list(named_levels(self._data, column) or column.order)
        if column.kind == "text" and need == "any" and order != sorted(order):
            raise SpecError(
                f"{quoted(column.name)} has its levels in an order of its own ({listing(order, 5)}), but `<` and `>` "
                "go by the alphabet. List the levels that you mean, with `in (...)`."
            )

    def _look_for(self, texts: list[str], column: Column, owner: str) -> None:
        absent = texts
        for rows in (f"(SELECT * FROM {self.relation} LIMIT {_HEAD_ROWS})", self.relation):
            found = self._levels(column, rows, sql.one_of(column.key, absent))
            absent = [text for text in absent if text not in found]
            if not absent:
                return
        levels = self._levels(column, self.relation, f"{column.key} IS NOT NULL")
        hint = choices(absent[0], levels).partition("Choose")[0]
        self.unmet.append(
            f"{owner} tests {quoted(column.name)} for {listing(absent, 8)}, which it never holds. {hint}".strip()
        )

    def _levels(self, column: Column, rows: str, where: str) -> list[str]:
        commonest = f"GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {_MOST_LEVELS}"
        return list(self._engine.table(f"{sql.select({'v': column.key}, rows, where)} {commonest}")["v"])
