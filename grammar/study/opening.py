"""A spec opened on its data: what is to be assessed, in which slices, and where its tallies come from."""

from dataclasses import dataclass

from .. import limits
from ..common.spelling import fold
from ..engines.engine import Engine
from ..engines.requests import COUNT, Store
from ..errors import Problems, SpecError, quoted
from ..read.column import Use
from ..read.sourcing import Sourcing
from ..spec.options import walk
from ..spec.root import Spec
from ..spec.source import Data
from . import roles
from .census import Rows
from .cuts import cut
from .entries import open_models
from .group import Slice, by_field, tally_of
from .predicted import refuse_predicted_outcome
from .prepare import Prepared, prepare
from .reference import Reference
from .study import Setting


@dataclass(frozen=True)
class Study:
    spec: Spec
    setting: Setting
    rows: Rows
    slices: list[Slice]
    store: Store
    references: dict[str, Store]
    """By each `reference` option, as JSON."""
    problems: Problems


def open_study(spec: Spec, sourcing: Sourcing) -> Study:
    problems = sourcing.problems
    if spec.weight and spec.exposure:
        problems.add("give `weight` or `exposure`, not both.", "exposure")
    entries, complete = open_models(spec, sourcing)
    used = roles.named_in(spec)
    columns = sourcing.table(spec.data, sourcing.inputs.data, used, ("data",))
    engine = columns.engine

    with_roles = [
        spec.outcome.column,
        spec.weight,
        spec.exposure,
        *(name for entry in entries for name in entry.columns),
    ]
    names = [name for name in dict.fromkeys([*columns.names, *spec.data.columns]) if name]
    taken = {fold(role) for role in with_roles if role}
    spare = [name for name in names if fold(name) not in taken]
    used += [use for entry in entries for use in roles.model_inputs(entry, names, spare)]
    used += [Use(name, "lenient", (), optional=True) for name in spare] if roles.wants_every_field(spec) else []
    columns.load(used, spec.outcome.column)
    for scorer in (entry.scorer for entry in entries if entry.scorer and entry.scorer.takes_all):
        scorer.features = [name for name in scorer.features if columns.field(name)]
    if not complete:
        problems.check()

    fields = [use for use in used if use.need != "number" and use.at[:1] != ("outcome",)]
    prepared = prepare(spec, engine, columns, entries, fields, spare)
    refuse_predicted_outcome(engine, prepared)
    slices, slicings = _slices(engine, prepared, problems)
    references = {}
    for at, given in walk(spec):
        if isinstance(given, Data) and at != ("data",):
            with problems.gather(*at):
                reference = Reference(prepared.setting, entries, fields, at)
                inherited = {k: getattr(spec.data, k) for k in {"where", "columns", "read"} - given.model_fields_set}
                other = sourcing.table(given.model_copy(update=inherited), None, reference.uses(), at)
                relation, count = reference.prepare(other, prepared.rows.notes)
                references[given.model_dump_json(exclude_unset=True)] = Store(
                    other.engine, relation, count, slicings, {}
                )
    store = Store(engine, prepared.relation, prepared.rows.used, slicings, prepared.blame)
    return Study(spec, prepared.setting, prepared.rows, slices, store, references, problems)


def _slices(engine: Engine, prepared: Prepared, problems: Problems) -> tuple[list[Slice], dict[str, str]]:
    """The slices, and for each sliced field the SQL that numbers them."""
    setting, store = prepared.setting, Store(engine, prepared.relation, prepared.rows.used, {}, prepared.blame)
    wanted = [(i, own, setting.fields[own.by]) for i, own in enumerate(setting.spec.slices) if own.by in setting.fields]
    store.prefetch(by_field(setting, field.key) for _, _, field in wanted)
    slices: list[Slice] = []
    slicings = {}
    for index, options, field in wanted:
        with problems.gather("slices", index):
            if any(part.field == field.name for part in slices):
                raise SpecError(f"{quoted(field.name)} is sliced twice. Keep one.")
            names = setting.moments(setting.targets[0]) | {"ws": COUNT}
            segments = cut(tally_of(store.answer(by_field(setting, field.key)), names, 0), field, options, whole=True)
            if len(slices) + len(segments.labels) > limits.MOST_SLICES:
                raise SpecError(
                    f"{quoted(field.name)} would make {len(segments.labels):,} slices, and a report takes "
                    f"{limits.MOST_SLICES:,} at most. Pool them, as in `slices: [{{by: field, max_levels: 10}}]`."
                )
            slicings[f"g{index}"] = f"CAST({segments.sql()} AS SMALLINT)"
            prepared.rows.notes += segments.notes
            slices += [
                Slice(field.name, label, f"g{index}", code, field.kind == "date")
                for code, label in enumerate(segments.labels)
            ]
    return slices, slicings
