"""From a spec and its columns to one clean relation, on which every request is made.

Its columns are `y0`.. for each event, `s0_0`.. for each event and model, `w`, `o` for the outcome's label, and for
each field `f0`.. as it is tallied and `m0`.. as a model takes it.
"""

from dataclasses import dataclass, replace
from functools import partial

from ..common import colors
from ..common.spelling import canonical, fold
from ..engines import sql
from ..engines.engine import Engine
from ..engines.requests import Blame, Key
from ..errors import listing, quoted
from ..read import cells
from ..read.column import Column, Use
from ..read.columns import Columns
from ..read.field import Field
from ..spec.diagnostic import Scope
from ..spec.options import walk
from ..spec.root import Spec
from .census import Census, Range, Rows
from .labels import Class, as_named, events_of
from .score_range import Scales
from .scores import Entry, Scores
from .study import ModelFacts, Setting, Target
from .verification import Verification


@dataclass(frozen=True)
class Prepared:
    setting: Setting
    relation: str
    rows: Rows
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
    spec: Spec, engine: Engine, columns: Columns, entries: list[Entry], uses: list[Use], spare: list[str]
) -> Prepared:
    """`uses` are the fields, and `spare` the names of those that are no outcome, score or weight."""
    rows = Rows(notes=list(columns.notes))
    census = Census(engine, columns, rows)
    outcome = as_named(columns[spec.outcome.column], spec.outcome, bool(spec.exposure))
    weight = columns[name] if (name := spec.weight or spec.exposure) else None
    label = cells.available(outcome.key) if outcome.kind == "text" else outcome.key
    labels = census.labels(outcome, label)
    listed = labels.classes

    fields, selected = fields_of(spec, columns, uses, {name for entry in entries for name in entry.features})
    fields = {name: replace(field, table_rows=labels.rows) for name, field in fields.items()}
    scores = Scores(engine, entries, columns, fields, rows.notes)
    events = events_of(spec.outcome, labels, outcome.kind != "text", scores.classes(listed), bool(spec.exposure))
    classes, labelled = _named_only(spec, listed or {}, label, rows)
    amount = None if events else "CAST(o = 'true' AS DOUBLE)" if outcome.kind == "boolean" else "o"
    binary = bool(events) and not spec.exposure

    kept = selected | {"o": label} | ({"w": weight.number} if weight else {})
    stored = {alias: column.number for alias, column in scores.stored.items()}
    scored = scores.predict(
        engine.define(
            sql.select(kept | stored, columns.relation, f"{columns.where} AND {labelled}" if rows.excluded else "")
        )
    )
    assessed = events or [[]]
    formulas = [{e.name: scores.of(e, event, classes, alone=len(assessed) == 1) for e in entries} for event in assessed]

    sums = dict.fromkeys(formula.sql for own in formulas for formula in own.values())
    role = "exposure" if spec.exposure else "weight"
    causes = {"missing score": " OR ".join(f"{score} IS NULL" for score in sums)}
    causes |= {f"missing {role}": "w IS NULL", f"zero {role}": "w = 0"} if weight else {}
    numbers: dict[str, Column | None] = {**sums, **scores.stored}
    numbers |= ({"w": weight} if weight else {}) | ({amount: outcome} if amount else {})
    ranges = census.ranges(scored, causes, numbers, amount)
    if weight and ranges["w"].low < 0:
        raise census.impossible(weight, (role,), negative=True)

    models, scales = {}, Scales(columns, scores.stored, ranges, binary, rows.notes)
    for index, entry in enumerate(entries):
        calibrated = scales.is_calibrated(entry, [own[entry.name] for own in formulas])
        features = tuple(fields[name] for name in entry.features)
        models[entry.name] = ModelFacts(
            entry.name, entry.options.reversed, calibrated, colors.PALETTE[index], entry.scorer, features
        )

    final, targets = {alias: alias for alias in kept}, []
    for t, (event, own) in enumerate(zip(assessed, formulas, strict=True)):
        spellings = [value for name in event if name in classes for value in classes[name].stored]
        final[f"y{t}"] = amount or f"CAST({sql.one_of('o', spellings)} AS TINYINT)"
        aliases = {name: f"s{t}_{m}" for m, name in enumerate(own)}
        for name, formula in own.items():
            strays = (
                binary and models[name].calibrated and (ranges[formula.sql].low < 0 or ranges[formula.sql].high > 1)
            )
            final[aliases[name]] = f"least(greatest({formula.sql}, 0), 1)" if strays else formula.sql
        name, others = _sides(spec, event, classes, scores.spellings, rows) if event else ("", "")
        targets.append(Target(name if binary else None, others, "" if binary else name, f"y{t}", aliases, own))
    relation = engine.define(
        sql.select(final, scored, f"NOT ({' OR '.join(causes.values())})" if rows.excluded else "")
    )

    spread = ranges[amount] if amount else Range(0, 1)
    setting = Setting(
        spec,
        binary,
        targets,
        models,
        fields,
        spare=[name for name in spare if name in fields],
        labels=Field(outcome.name, outcome.kind, Key("o", outcome.kind != "number"), "") if events else None,
        equal_weights=not weight or ranges["w"].low == ranges["w"].high,
        counts=bool(spec.exposure) and spread.low >= 0 and spread.whole,
        never_negative=spread.low >= 0,
        centre=0.0 if spec.exposure else _centre(spread),
    )
    Verification(scores, setting, relation).run()
    named = [use for use in uses if use.name in fields and fields[use.name].kind == "number" and use.at]
    blame: Blame = {fields[use.name].key.sql: partial(census.impossible, columns[use.name], use.at) for use in named}
    return Prepared(setting, relation, rows, blame)


def _named_only(spec: Spec, classes: dict[str, Class], label: str, rows: Rows) -> tuple[dict[str, Class], str]:
    """The classes that count, and SQL for their rows. With `negative`, a label in neither list does not."""
    if not spec.outcome.negative:
        return classes, f"{label} IS NOT NULL"
    named = set(map(canonical, spec.outcome.positive + spec.outcome.negative))
    rows.exclude("label in neither list", sum(found.rows for name, found in classes.items() if name not in named))
    kept = {name: found for name, found in classes.items() if name in named}
    return kept, sql.one_of(label, [value for found in kept.values() for value in found.stored])


def _centre(spread: Range) -> float:
    """A value near the outcome's mean that does not depend on the order in which rows were added up."""
    return float(f"{spread.mean:.6g}" if abs(spread.mean) < 1e3 * (spread.high - spread.low) else spread.low)


def _sides(
    spec: Spec, event: list[str], classes: dict[str, Class], spellings: dict[str, str], rows: Rows
) -> tuple[str, str]:
    """The event and the non-events, in the data's own spelling."""
    names = spellings | {canonical(label): label for label in spec.outcome.positive}
    names |= {name: found.label for name, found in classes.items()}
    own, others = [names.get(name, name) for name in event], [names[name] for name in classes if name not in event]
    label = ", ".join(own)
    if len(others) > 1 and spec.outcome.positive:
        rows.notes.append(f"The event is {listing(own)}; the non-events are {listing(others)}.")
    if not set(event) & set(classes):
        rows.notes.append(f"{quoted(label)} has no events in the data.")
    return label, others[0] if len(others) == 1 else f"not {label}"
