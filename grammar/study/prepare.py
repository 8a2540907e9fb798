"""From a spec and its columns to one clean relation, on which every request is made.

Its columns are `y0`.. for each event, `s0_0`.. for each event and model, `w`, `c` for a row's count, `o` for the
outcome's label, `cluster0`.., and for each field `f0`.. as it is tallied and `m0`.. as a model takes it.
"""

from dataclasses import dataclass, replace
from functools import partial

from ..common.spelling import canonical, fold
from ..engines import sql
from ..engines.requests import COPIES, Blame, Key, Relation
from ..errors import SpecError, listing, quoted
from ..read import cells
from ..read.column import Column, Use
from ..read.columns import Columns
from ..read.field import Field
from ..results import Rows
from ..spec.cutting import FieldSpec
from ..spec.diagnostic import Scope
from ..spec.options import walk
from ..spec.root import OutcomeSpec, Spec
from . import clusters, counts
from .census import NOT_NAMED, Census, Range
from .labels import Class, OutcomeValues, as_named, classes_of, events_of
from .outcomes import Outcome, outcome_of
from .outcomes.count import CountAmongCases
from .score_range import ScoreRange
from .scores import Entry, Scores
from .study import ModelFacts, Study
from .targets import Formula, Target
from .verification import Verification


@dataclass(frozen=True)
class Prepared:
    study: Study
    relation: Relation
    blame: Blame


def fields_of(
    spec: Spec, columns: Columns, uses: list[Use], inputs: set[str]
) -> tuple[dict[str, Field], dict[str, str]]:
    """The fields under each spelling, and the SQL for their columns. Aliases follow the order of `uses` alone."""
    fields: dict[str, Field] = {}
    selected: dict[str, str] = {}
    aliases: dict[str, int] = {}
    natives = {column.value for name in inputs if (column := columns.field(name))}
    in_scopes = _levels_in_scopes(spec)
    for position, name in enumerate(dict.fromkeys(use.name for use in uses)):
        if column := columns.field(name):
            index = aliases.setdefault(column.value, position)
            selected[f"f{index}"] = column.key
            if column.value in natives:
                selected[f"m{index}"] = column.native
            key = Key(f"f{index}", text=column.kind in ("text", "boolean"))
            ordered = columns.named_levels(column)
            if spec.field_spec(column.name).format and column.kind != "number":
                message = f"`format` writes numbers, and {quoted(column.name)} holds {column.contents}. Remove it."
                raise SpecError(message, "fields", column.name, "format")
            fields[name] = Field(
                column.name,
                column.kind,
                key,
                f"m{index}",
                column.dtype,
                column.whole,
                value_labels=column.value_labels,
                from_text=column.from_text,
                order=ordered or column.order,
                named=frozenset(map(canonical, [*ordered, *in_scopes.get(fold(name), ())])),
                options=spec.field_spec(column.name),
            )
    return fields, selected


def _levels_in_scopes(spec: Spec) -> dict[str, list[str]]:
    """The levels that an `in` or a `baseline` names, by their field's folded name."""
    found: dict[str, list[str]] = {}
    for _, value in walk(spec):
        if isinstance(value, Scope) and isinstance(value.within, dict):
            for name, levels in value.within.items():
                found.setdefault(fold(name), []).extend(levels)
        if baseline := getattr(value, "baseline", None):
            found.setdefault(fold(value.by or ""), []).append(baseline)
    return found


def prepare(
    spec: Spec, columns: Columns, entries: list[Entry], uses: list[Use], names: list[str], others: list[str]
) -> Prepared:
    """`uses` are the fields, `names` all the columns, and `others` those that are no outcome, score or weight."""
    rows = Rows(notes=list(columns.notes))
    census = Census(columns.engine, columns, rows)
    counts.require_counts(spec, columns)
    counts.require_events(spec, columns)
    column = as_named(columns[spec.outcome.column], spec.outcome, bool(spec.exposure)) if spec.outcome else None
    label = _label_of(column)
    held = census.labels(column, label, counts.copies(spec, columns))

    fields, selected = fields_of(spec, columns, uses, {name for entry in entries for name in entry.features})
    fields = {name: replace(field, table_rows=held.rows) for name, field in fields.items()}
    scores = Scores(columns.engine, entries, columns, fields, rows.notes)
    events, classes = _events(spec, column, held, scores)
    classes, labelled = _named_only(spec.outcome, classes, label, rows)
    scored = _score(spec, scores, census, selected | {"o": label}, labelled, events, classes, column)

    outcome = _outcome(
        spec, scored, Relation(columns.engine, scored.usable, rows.used, spec.is_counted), events, rows.notes
    )
    models = _models(outcome, scores, scored, columns, rows)
    targets = _targets(outcome, events, classes, scores, scored, rows)
    final = _final_columns(scored, targets, outcome, models, events, classes)
    name = columns.engine.define(sql.select(final, scored.usable))
    clustering = clusters.find_clusters(
        spec, Relation(columns.engine, name, rows.used, spec.is_counted), fields, others
    )
    rows.notes[:0] = clustering.notes
    relation = clustering.relation
    if spec.out_of:
        relation = counts.by_outcome(
            relation, [*final, *(own.key.sql for own in clustering.clusters)], targets[0].outcome
        )
    sources = columns.made_from(spec.outcome.column) if spec.outcome else set()
    study = Study(
        spec,
        outcome,
        targets,
        models,
        fields={field.name: field for field in fields.values()} | fields,
        column_names=names,
        other_fields=[name for name in others if name in fields],
        outcome_sources=[name for name in others if fold(name) in sources],
        clusters=clustering.clusters,
        identifiers=clustering.identifiers,
        labels=_as_field(spec, column) if events and column else None,
        two_labels=len(targets) == 1 and 0 < len(classes) <= 2 and outcome.has_events,
        equal_weights="w" not in scored.ranges or scored.ranges["w"].low == scored.ranges["w"].high,
        rows=rows,
    )
    counts.refuse_misread_tally(study, clustering.relation)
    Verification(scores, study, relation.name).run()
    numeric = [use for use in uses if use.name in fields and fields[use.name].kind == "number" and use.at]
    blame: Blame = {fields[use.name].key.sql: partial(census.impossible, columns[use.name], use.at) for use in numeric}
    return Prepared(study, relation, blame)


def _label_of(outcome: Column | None) -> str:
    if outcome is None:
        return sql.number(0)
    return cells.available(outcome.key) if outcome.kind == "text" else outcome.key


def _events(
    spec: Spec, column: Column | None, held: OutcomeValues, scores: Scores
) -> tuple[list[list[str]] | None, dict[str, Class]]:
    """Each event as its labels, or None for an amount; and the classes that the rows hold."""
    if spec.outcome is None or column is None:
        return scores.own_events(), {}
    if spec.out_of:
        return [["1"]], classes_of({0.0: 1, 1.0: 1})
    scored = scores.classes(held.classes)
    return events_of(spec.outcome, held, column.kind != "text", scored, bool(spec.exposure)), held.classes or {}


def _outcome(
    spec: Spec, scored: "_Scored", usable: Relation, events: list[list[str]] | None, notes: list[str]
) -> Outcome:
    spread = scored.ranges[scored.amount] if scored.amount else Range(0, 1)
    if scored.amount and counts.counts_events(spec, usable, scored.amount):
        notes.append(counts.advice_on_events(spec))
        return CountAmongCases(spec, spread)
    return outcome_of(spec, spread, has_labels=bool(events))


def _as_field(spec: Spec, outcome: Column) -> Field:
    return Field(
        outcome.name, outcome.kind, Key("o", outcome.kind != "number"), "", options=spec.field_spec(outcome.name)
    )


@dataclass(frozen=True)
class _Scored:
    """The rows that have an outcome, with every model's outputs."""

    usable: str
    """Those that also have every score, and a weight."""
    kept: list[str]
    """The columns that the final relation takes over."""
    formulas: list[dict[str, Formula]]
    """For each target, by model."""
    amount: str | None
    """SQL for the outcome, if it has no labels."""
    ranges: dict[str, Range]


def _score(
    spec: Spec,
    scores: Scores,
    census: Census,
    kept: dict[str, str],
    labelled: str,
    events: list[list[str]] | None,
    classes: dict[str, Class],
    outcome: Column | None,
) -> _Scored:
    """Calls the models, and counts the rows that are left out for their score or weight."""
    columns, role = census.columns, "exposure" if spec.exposure else "weight"
    weight = columns[name] if (name := spec.weight or spec.exposure) else None
    if weight:
        kept = kept | {"w": weight.number}
    if spec.is_counted:
        kept = kept | counts.columns_kept(spec, columns)
    stored = {alias: column.number for alias, column in scores.stored.items()}
    where = f"{columns.where} AND {labelled}" if census.rows.excluded else ""
    relation = scores.predict(columns.engine.define(sql.select(kept | stored, columns.relation, where)))

    assessed = events or [[]]
    alone = len(assessed) == 1
    formulas = [{entry.name: scores.of(entry, event, classes, alone) for entry in scores.entries} for event in assessed]
    sums = dict.fromkeys(formula.sql for own in formulas for formula in own.values())
    causes = {"missing score": " OR ".join(f"{score} IS NULL" for score in sums)}
    numbers: dict[str, Column | None] = {**sums, **scores.stored}
    if weight:
        causes |= {f"missing {role}": "w IS NULL", f"zero {role}": "w = 0"}
        numbers["w"] = weight
    if spec.is_counted:
        causes |= {"missing count": f"{COPIES} IS NULL", "zero count": f"{COPIES} = 0"}
    amount = None
    if outcome and not events:
        amount = "CAST(o = 'true' AS DOUBLE)" if outcome.kind == "boolean" else "o"
        numbers[amount] = outcome
    ranges = census.ranges(relation, causes, numbers, amount)
    if weight and ranges["w"].low < 0:
        raise census.impossible(weight, (role,), negative=True)
    if census.rows.excluded:
        relation = f"(SELECT * FROM {relation} WHERE NOT ({' OR '.join(causes.values())}))"
    return _Scored(relation, list(kept), formulas, amount, ranges)


def _models(outcome: Outcome, scores: Scores, scored: _Scored, columns: Columns, rows: Rows) -> dict[str, ModelFacts]:
    score_range = ScoreRange(columns, scores.stored, scored.ranges, outcome.ceiling, rows.notes)
    models = {}
    shades = outcome.spec.theme.shades.distinct(len(scores.entries))
    for color, entry in zip(shades, scores.entries, strict=True):
        calibrated = score_range.is_calibrated(entry, [own[entry.name] for own in scored.formulas])
        said = outcome.spec.field_spec(entry.columns[0]) if len(entry.columns) == 1 else FieldSpec()
        style = said.format or (outcome.format if calibrated else "number")
        models[entry.name] = ModelFacts(
            entry.name,
            entry.options.reversed,
            calibrated,
            color,
            entry.scorer,
            scores.inputs(entry),
            said.label,
            style,
            never_negative=bool(outcome.ceiling)
            or all(scored.ranges[own[entry.name].sql].low >= 0 for own in scored.formulas),
        )
    return models


def _targets(
    outcome: Outcome,
    events: list[list[str]] | None,
    classes: dict[str, Class],
    scores: Scores,
    scored: _Scored,
    rows: Rows,
) -> list[Target]:
    targets = []
    for index, (event, formulas) in enumerate(zip(events or [[]], scored.formulas, strict=True)):
        label, others = _sides(outcome.spec, event, classes, scores.spellings, rows) if event else ("", "")
        aliases = {name: f"s{index}_{position}" for position, name in enumerate(formulas)}
        targets.append(Target(outcome.event_named(label), label, others, f"y{index}", aliases, formulas))
    return targets


def _final_columns(
    scored: _Scored,
    targets: list[Target],
    outcome: Outcome,
    models: dict[str, ModelFacts],
    events: list[list[str]] | None,
    classes: dict[str, Class],
) -> dict[str, str]:
    final = {alias: alias for alias in scored.kept}
    for target, event in zip(targets, events or [[]], strict=True):
        spellings = [value for name in event if name in classes for value in classes[name].stored]
        final[target.outcome] = scored.amount or f"CAST({sql.one_of('o', spellings)} AS TINYINT)"
        for name, formula in target.formulas.items():
            final[target.scores[name]] = formula.sql
            reach, ceiling = scored.ranges[formula.sql], outcome.ceiling
            if ceiling and models[name].calibrated and (reach.low < 0 or reach.high > ceiling):
                # It is out by no more than rounding.
                final[target.scores[name]] = f"least(greatest({formula.sql}, 0), {ceiling:g})"
    return final


def _named_only(
    outcome: OutcomeSpec | None, classes: dict[str, Class], label: str, rows: Rows
) -> tuple[dict[str, Class], str]:
    """The classes that count, and SQL for their rows. With `negative`, a label in neither list does not."""
    if outcome is None or not outcome.negative:
        return classes, f"{label} IS NOT NULL"
    named = set(map(canonical, outcome.positive + outcome.negative))
    rows.exclude(NOT_NAMED, sum(found.rows for name, found in classes.items() if name not in named))
    kept = {name: found for name, found in classes.items() if name in named}
    return kept, sql.one_of(label, [value for found in kept.values() for value in found.stored])


def _sides(
    spec: Spec, event: list[str], classes: dict[str, Class], spellings: dict[str, str], rows: Rows
) -> tuple[str, str]:
    """The event and the non-events, in the data's own spelling."""
    if spec.outcome is None:
        return spellings[event[0]], ""
    names = spellings | {canonical(label): label for label in spec.outcome.positive}
    names |= {name: found.label for name, found in classes.items()}
    own, others = [names.get(name, name) for name in event], [names[name] for name in classes if name not in event]
    label = ", ".join(own)
    if len(others) > 1 and spec.outcome.positive:
        rows.notes.append(f"The event is {listing(own)}; the non-events are {listing(others)}.")
    if not set(event) & set(classes):
        rows.notes.append(f"No row's outcome is {quoted(label)}, so there are no events.")
    return label, others[0] if len(others) == 1 else f"not {label}"
