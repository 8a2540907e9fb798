"""Another population with the data's columns. It needs no outcome, so only what is compared is read."""

from dataclasses import dataclass, replace

from ..common.spelling import fold
from ..engines import sql
from ..engines.engine import one_row
from ..errors import Location, SpecError, quoted
from ..read import cells
from ..read.column import Use
from ..read.columns import Columns
from .prepare import fields_of
from .scores import Entry, Scores
from .study import Study


@dataclass(frozen=True)
class Reference:
    study: Study
    entries: list[Entry]
    fields: list[Use]
    """The data's own, whose order gives each field the same alias here."""
    places: list[Location]
    """Where the spec names it."""

    @property
    def at(self) -> Location:
        return self.places[0]

    @property
    def _called(self) -> list[Entry]:
        """Only a model whose scores are not stored is called."""
        return [replace(entry, scorer=None) if entry.options.score else entry for entry in self.entries]

    def uses(self) -> list[Use]:
        spec = self.study.spec
        diagnostics = {place[:2] for place in self.places}
        names = {use.name for use in self.fields if use.at[:2] in diagnostics and not self.study.is_outcome(use.name)}
        names |= {slicing.by for slicing in spec.slices} | {name for entry in self._called for name in entry.features}
        numbers = [*(name for entry in self.entries for name in entry.columns), spec.weight or spec.exposure]
        return [Use(name, "number", self.at) for name in numbers if name] + [
            replace(use, at=self.at, optional=False) for use in self.fields if use.name in names
        ]

    def prepare(self, columns: Columns, notes: list[str]) -> tuple[str, int]:
        """The relation, with the same aliases as the data's, and its number of rows."""
        study, weight = self.study, self.study.spec.weight or self.study.spec.exposure
        engine, outcome = columns.engine, study.spec.outcome.column
        has_outcome = fold(outcome) in map(fold, columns.names)
        columns.load(
            [*self.uses(), Use(outcome, "lenient", self.at, optional=True)] if has_outcome else self.uses(), None
        )
        notes += [f"In the reference: {note}" for note in columns.notes]
        for name in (use.name for use in self.uses() if use.need != "number"):
            if columns[name].kind != study.fields[name].kind:
                kinds = f"{columns[name].kind} here, but {study.fields[name].kind} in the data"
                raise SpecError(
                    f"{quoted(name)} holds {kinds}. List it in `read: {{text: [...]}}` to read both as text."
                )
        fields, selected = fields_of(
            study.spec, columns, self.fields, {name for entry in self._called for name in entry.features}
        )
        scores = Scores(engine, self._called, columns, fields, [])
        selected |= {"w": columns[weight].number if weight else "1"}
        stored = {alias: column.number for alias, column in scores.stored.items()}
        known = "TRUE"
        if has_outcome and (column := columns.field(outcome)):
            # The data loses its rows without an outcome, so a reference that has outcomes must too.
            known = f"{cells.available(column.key) if column.kind == 'text' else column.key} IS NOT NULL"
            known = known if one_row(engine, sql.select({"n": sql.count_if(known)}, columns.relation))["n"] else "TRUE"
        scored = scores.predict(
            engine.define(sql.select(selected | stored | {"known": known}, columns.relation, columns.where))
        )
        formulas = {t.scores[name]: formula.sql for t in study.targets for name, formula in t.formulas.items()}
        usable = " AND ".join(f"abs({value}) < 1e150" for value in ["w", *formulas.values()]) + " AND w > 0 AND known"
        counts = one_row(engine, sql.select({"n": "count(*)", "used": sql.count_if(usable)}, scored))
        if not counts["used"]:
            raise SpecError(
                "the reference has no usable row. It takes the data's `where` unless it has one of its own."
            )
        if columns.total != "FALSE":
            notes.append("The reference has a row of totals or averages, which is left out.")
        if left := counts["n"] - counts["used"]:
            notes.append(
                f"{left:,} rows of the reference lack an outcome, a finite score or a positive weight, and "
                "are left out."
            )
        final = {alias: alias for alias in selected} | {t.outcome: "CAST(0 AS TINYINT)" for t in study.targets}
        return engine.define(sql.select(final | formulas, scored, usable)), counts["used"]
