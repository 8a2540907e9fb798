"""Opens a spec on its data."""

from ..common.spelling import fold
from ..engines.requests import Store
from ..errors import Location, choices, quoted
from ..read.column import Use
from ..read.columns import Columns
from ..read.sourcing import Sourcing
from ..spec.options import walk
from ..spec.root import Spec
from ..spec.source import Data
from . import roles
from .entries import open_models
from .predicted import refuse_predicted_outcome
from .prepare import prepare
from .reference import Reference
from .roles import Mention
from .scores import Entry
from .split import Splitter, cut_slices
from .study import Study
from .subset import Populations


def open_study(spec: Spec, mapped: list[Mention], sourcing: Sourcing) -> Splitter:
    """`mapped` are the names in mappings and facets that stand for fields, if the data has them."""
    problems = sourcing.problems
    if spec.weight and spec.exposure:
        problems.add("give `weight` or `exposure`, not both.", "exposure")
    entries, complete = open_models(spec, sourcing)
    columns = sourcing.table(spec.data, sourcing.inputs.data, roles.named_in(spec), ("data",))
    names = [name for name in dict.fromkeys([*columns.names, *spec.data.columns]) if name]
    _check_field_names(spec, names, sourcing)
    uses, others = _load(spec, mapped, entries, columns, names)
    if not complete:
        problems.check()

    fields = [use for use in uses if use.need != "number" and use.at[:1] != ("outcome",)]
    prepared = prepare(spec, columns, entries, fields, names, others)
    study, engine = prepared.study, columns.engine
    refuse_predicted_outcome(engine, prepared)
    slices, slicings = cut_slices(
        study, Store(engine, prepared.relation, study.rows.used, {}, prepared.blame), problems
    )
    store = Store(engine, prepared.relation, study.rows.used, slicings, prepared.blame)
    return Splitter(study, Populations(store, _references(study, entries, fields, slicings, sourcing)), slices)


def _check_field_names(spec: Spec, names: list[str], sourcing: Sourcing) -> None:
    known = set(map(fold, names))
    for name in spec.fields:
        if fold(name) not in known:
            message = f"the data has no column {quoted(name)}. {choices(name, names, 'Its columns are')}"
            sourcing.problems.add(message, "fields", name)


def _load(
    spec: Spec, mapped: list[Mention], entries: list[Entry], columns: Columns, names: list[str]
) -> tuple[list[Use], list[str]]:
    """Reads the columns in use. Gives the uses, and the names of the columns that are no outcome, score or weight."""
    with_roles = [spec.outcome.column, spec.weight, spec.exposure, *(name for e in entries for name in e.columns)]
    taken = {fold(role) for role in with_roles if role}
    others = [name for name in names if fold(name) not in taken]
    uses = roles.named_in(spec) + roles.mapped_in(spec, mapped, names)
    uses += [use for entry in entries for use in roles.model_inputs(entry, names, others)]
    if roles.wants_every_field(spec):
        uses += [Use(name, "lenient", (), optional=True) for name in others]
    columns.load(uses, spec.outcome.column)
    for scorer in (entry.scorer for entry in entries if entry.scorer and entry.scorer.takes_all):
        scorer.features = [name for name in scorer.features if columns.field(name)]
    return uses, others


def _references(
    study: Study, entries: list[Entry], fields: list[Use], slicings: dict[str, str], sourcing: Sourcing
) -> dict[Data, Store]:
    """Each `reference` is opened once, with the fields of every diagnostic that names it."""
    places: dict[Data, list[Location]] = {}
    for at, given in walk(study.spec):
        if isinstance(given, Data) and at != ("data",):
            places.setdefault(given, []).append(at)
    stores = {}
    for given, own in places.items():
        with sourcing.problems.gather(*own[0]):
            reference = Reference(study, entries, fields, own)
            inherited = {
                key: getattr(study.spec.data, key) for key in {"where", "columns", "read"} - given.model_fields_set
            }
            other = sourcing.table(given.model_copy(update=inherited), None, reference.uses(), own[0])
            relation, count = reference.prepare(other, study.rows.notes)
            stores[given] = Store(other.engine, relation, count, slicings, {})
    return stores
