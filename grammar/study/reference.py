"""Rows that need only a score: those of another population, or all of the data's, with or without an outcome."""

from dataclasses import dataclass, replace

from ..common.words import plural
from ..engines import sql
from ..engines.engine import one_row
from ..engines.requests import COPIES, Relation
from ..errors import Location, SpecError, quoted
from ..read.column import Use
from ..read.columns import Columns
from . import counts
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

    def uses(self) -> list[Use]:
        spec = self.study.spec
        diagnostics = {place[:2] for place in self.places}
        names = {use.name for use in self.fields if use.at[:2] in diagnostics and not self.study.is_outcome(use.name)}
        names |= {slicing.by for slicing in spec.slices} | {
            name for entry in _called(self.entries) for name in entry.features
        }
        numbers = [*(name for entry in self.entries for name in entry.columns), spec.weight or spec.exposure]
        numbers += [spec.count, spec.out_of]
        return [Use(name, "number", self.at) for name in numbers if name] + [
            replace(use, at=self.at, optional=False) for use in self.fields if use.name in names
        ]

    def prepare(self, columns: Columns, notes: list[str]) -> Relation:
        study = self.study
        columns.load(self.uses(), None)
        notes += [f"In the reference: {note}" for note in columns.notes]
        for name in (use.name for use in self.uses() if use.need != "number"):
            if columns[name].kind != study.fields[name].kind:
                kinds = f"{columns[name].kind} here, but {study.fields[name].kind} in the data"
                raise SpecError(
                    f"{quoted(name)} holds {kinds}. List it in `read: {{text: [...]}}` to read both as text."
                )
        relation, left_out = scored_rows(study, self.entries, self.fields, columns)
        if not relation.rows:
            raise SpecError(
                "the reference has no usable row. It takes the data's `where` unless it has one of its own."
            )
        counts.refuse_uncounted_reference(study, columns, relation)
        if columns.total != "FALSE":
            notes.append("The reference has a row of totals or averages, which is left out.")
        if left_out:
            notes.append(
                f"Left out of the reference, for want of a finite score or a positive weight or count: "
                f"{plural(left_out, 'row')}."
            )
        return relation


def _called(entries: list[Entry]) -> list[Entry]:
    """Only a model whose scores are not stored is called."""
    return [replace(entry, scorer=None) if entry.options.score else entry for entry in entries]


def scored_rows(study: Study, entries: list[Entry], uses: list[Use], columns: Columns) -> tuple[Relation, int]:
    """The rows that have a score, under the same aliases as the data's; and how many others there are."""
    spec, engine, called = study.spec, columns.engine, _called(entries)
    fields, selected = fields_of(spec, columns, uses, {name for entry in called for name in entry.features})
    scores = Scores(engine, called, columns, fields, [])
    weight = spec.weight or spec.exposure
    counts.require_counts(spec, columns)
    selected |= {"w": columns[weight].number if weight else "1", COPIES: counts.copies(spec, columns)}
    stored = {alias: column.number for alias, column in scores.stored.items()}
    scored = scores.predict(engine.define(sql.select(selected | stored, columns.relation, columns.where)))
    formulas = {t.scores[name]: formula.sql for t in study.targets for name, formula in t.formulas.items()}
    usable = (
        " AND ".join(f"abs({value}) < 1e150" for value in ["w", *formulas.values()]) + f" AND w > 0 AND {COPIES} > 0"
    )
    found = one_row(engine, sql.select({"n": "count(*)", "used": sql.count_if(usable)}, scored))
    final = {alias: alias for alias in selected} | {t.outcome: "CAST(0 AS TINYINT)" for t in study.targets}
    name = engine.define(sql.select(final | formulas, scored, usable))
    return Relation(engine, name, found["used"], spec.is_counted), found["n"] - found["used"]
