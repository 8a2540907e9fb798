"""Opens a spec on its data."""

from ..common.spelling import fold
from ..engines.requests import Relation, Store
from ..errors import Location, choices, listing, quoted
from ..read.column import Use
from ..read.columns import Columns
from ..read.sourcing import Inputs, Sourcing
from ..spec.options import walk
from ..spec.root import Spec
from ..spec.source import Data
from . import clusters, roles
from .census import NO_MATCH, NO_OUTCOME, NOT_NAMED
from .entries import open_models
from .predicted import refuse_predicted_outcome
from .prepare import prepare
from .reference import Reference, scored_rows
from .roles import Mention
from .scores import Entry
from .split import Splitter, cut_slices
from .study import Study


def open_study(spec: Spec, mapped: list[Mention], shared_fields: set[str], sourcing: Sourcing) -> Splitter:
    """`mapped` are the names in mappings and facets that stand for fields, if the data has them.

    `shared_fields` are the entries of `fields` that serve other specs too, so that this data need not have them.
    """
    problems = sourcing.problems
    if spec.weight and spec.exposure:
        problems.add("give `weight` or `exposure`, not both.", "exposure")
    if spec.out_of and spec.exposure:
        problems.add("give `out_of` where each case is an event or not, or else `exposure`; not both.", "exposure")
    entries, complete = open_models(spec, sourcing)
    columns = sourcing.table(spec.data, sourcing.inputs.data, roles.named_in(spec), ("data",))
    names = [name for name in dict.fromkeys([*columns.names, *spec.data.columns]) if name]
    _check_field_names([name for name in spec.fields if name not in shared_fields], names, sourcing)
    uses, others = _load(spec, mapped, entries, columns, names, sourcing.inputs)
    if not complete:
        problems.check()

    fields = [use for use in uses if use.need != "number" and use.at[:1] != ("outcome",)]
    prepared = prepare(spec, columns, entries, fields, names, others)
    study, engine = prepared.study, columns.engine
    refuse_predicted_outcome(engine, prepared)
    slicings = cut_slices(study, Store(prepared.relation, {}, prepared.blame), problems)
    references = _references(study, entries, fields, sourcing)
    splitter = Splitter(study, prepared.relation, references, slicings, prepared.blame)
    if roles.wants_every_score(spec) and study.rows.excluded.keys() & {NO_MATCH, NO_OUTCOME, NOT_NAMED}:
        with problems.gather():
            splitter.take_in(scored_rows(study, entries, fields, columns)[0], references, prepared.blame)
    return splitter


def _check_field_names(described: list[str], names: list[str], sourcing: Sourcing) -> None:
    known = set(map(fold, names))
    for name in described:
        if fold(name) not in known:
            message = f"the data has no column {quoted(name)}. {choices(name, names, 'Its columns are')}"
            sourcing.problems.add(message, "fields", name)


def _load(
    spec: Spec, mapped: list[Mention], entries: list[Entry], columns: Columns, names: list[str], inputs: Inputs
) -> tuple[list[Use], list[str]]:
    """Reads the columns in use. Gives the uses, and the names of the columns that are no outcome, score or weight."""
    with_roles = [spec.outcome_column, spec.out_of, spec.count, spec.weight, spec.exposure]
    with_roles += [name for entry in entries for name in entry.columns]
    taken = {fold(role) for role in with_roles if role}
    others = [name for name in names if fold(name) not in taken]
    uses = roles.named_in(spec) + roles.mapped_in(spec, mapped, names)
    table = [name for name in columns.names if name not in inputs.added]
    # As with scikit-learn's X: a table in memory that holds nothing else is what the model takes.
    is_only_inputs = not inputs.is_from_files and set(table) <= set(others)
    for entry in entries:
        if is_only_inputs and roles.takes_by_position(entry, table):
            columns.notes.append(
                f"{quoted(entry.name)} does not name its inputs, so it takes {listing(table, 8)}, in that order."
            )
        uses += roles.model_inputs(entry, names, [name for name in others if name not in inputs.added])
    wanted = others if roles.wants_every_field(spec) else clusters.candidates(spec, others)
    uses += [Use(name, "lenient", (), optional=True) for name in wanted]
    columns.load(uses, spec.outcome_column)
    for scorer in (entry.scorer for entry in entries if entry.scorer and entry.scorer.takes_all):
        scorer.features = [name for name in scorer.features if columns.field(name)]
    return uses, others


def _references(study: Study, entries: list[Entry], fields: list[Use], sourcing: Sourcing) -> dict[Data, Relation]:
    """Each `reference` is opened once, with the fields of every diagnostic that names it."""
    places: dict[Data, list[Location]] = {}
    for at, given in walk(study.spec):
        if isinstance(given, Data) and at != ("data",):
            places.setdefault(given, []).append(at)
    relations = {}
    for given, own in places.items():
        with sourcing.problems.gather(*own[0]):
            reference = Reference(study, entries, fields, own)
            inherited = {
                key: getattr(study.spec.data, key) for key in {"where", "columns", "read"} - given.model_fields_set
            }
            other = sourcing.table(given.model_copy(update=inherited), None, reference.uses(), own[0])
            relations[given] = reference.prepare(other, study.rows.notes)
    return relations
