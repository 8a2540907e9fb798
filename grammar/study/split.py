"""The one path that splits the data.

Model, event, slice, outcome and any field are all factors of one key. A page fixes some of them; a colour or a facet
lets them vary. Either way each group's tallies are cut from answers that all the groups share.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from .. import limits
from ..engines.requests import COUNT, EVERYTHING, Blame, ClusterRequest, Relation, Request, Store
from ..errors import Problems, SpecError, quoted
from ..read.field import Field
from ..results import Slice
from ..spec.cutting import CutOptions
from ..spec.source import Data
from .census import Range
from .cuts import FEWEST_ROWS, OTHER, cut
from .group import Assessment, Group, Groups
from .outcomes import NoOutcome
from .study import Study
from .subset import Condition, Populations, Subset
from .targets import Target

_AS_FIELDS_SAYS = CutOptions()


@dataclass(frozen=True)
class Factor:
    role: Literal["model", "event", "slice", "outcome", "field"]
    name: str
    """That of its column in a table. For a field, it is the data's own."""
    cutting: CutOptions = _AS_FIELDS_SAYS
    """What its mapping says of how to cut it."""


MODEL, EVENT, SLICE = Factor("model", "model"), Factor("event", "event"), Factor("slice", "slice")
OWN_CLASS_AND_REST = ("the class", "the rest")


@dataclass(frozen=True)
class Division:
    """A field cut into levels, once, on all the rows."""

    levels: tuple[str, ...]
    sql: str
    """Numbers the levels from 0."""
    ordered: bool = False
    """Whether the levels are ranges or periods."""
    dated: bool = False
    of_outcome: bool = False
    fewest_rows: int = 1
    notes: tuple[str, ...] = ()
    field: str = ""

    def condition(self, code: int) -> Condition:
        return Condition(self.sql, code, self.dated, self.of_outcome, fewest_rows=self.fewest_rows)


@dataclass(frozen=True)
class Page:
    """What one figure covers. It has several events only where it sets them side by side."""

    targets: tuple[Target, ...]
    slice: Slice | None
    compared_slices: tuple[Slice, ...] = ()
    """Those of a layer that maps `slice`. Any other layer is over the whole."""


@dataclass(frozen=True)
class Split:
    groups: list[tuple[dict[Factor, str], Group]]
    """Each with its level of every factor."""
    levels: dict[Factor, list[str]]
    notes: list[str]
    small: list[tuple[dict[Factor, str], Group]]
    """Further groups, with too few rows to keep one row's outcome private."""


def _divide(study: Study, store: Store, field: Field, options: CutOptions) -> Division:
    rows = Subset(study, Populations(store, {}), study.targets[0])
    segments = cut(rows.to_cut(field), field, options, whole=True)
    return Division(
        tuple(segments.labels),
        f"CAST({segments.sql()} AS SMALLINT)",
        ordered=segments.breaks is not None,
        dated=field.kind == "date",
        of_outcome=study.is_outcome(field.name),
        fewest_rows=segments.fewest_rows,
        notes=tuple(segments.notes),
        field=field.name,
    )


Slicings = dict[str, tuple[Field, CutOptions, Division]]
"""Each sliced field, under the name of the column that numbers its slices."""


class Splitter:
    def __init__(
        self, study: Study, rows: Relation, references: dict[Data, Relation], slicings: Slicings, blame: Blame
    ) -> None:
        columns = {name: division.sql for name, (_, _, division) in slicings.items()}
        stores = {data: Store(relation, columns, {}) for data, relation in references.items()}
        self.study, self.populations = study, Populations(Store(rows, columns, blame), stores)
        self._slicings = slicings
        self._slices = {
            Slice(field.name, level, field.label): replace(division.condition(code), sql=name)
            for name, (field, _, division) in slicings.items()
            for code, level in enumerate(division.levels)
        }
        self._divisions: dict[Factor, Division] = {}
        self._subsets: dict[tuple[Target, Slice | None, tuple[Division, ...]], list[Subset]] = {}
        self._groups = Groups()
        self._every_score: Splitter | None = None

    def take_in(self, scored: Relation, references: dict[Data, Relation], blame: Blame) -> None:
        """Gives it all the rows that have a score, where some of those have no outcome."""
        study = replace(self.study, outcome=NoOutcome(self.study.spec, Range(0, 0)), clusters=())
        store, slicings = Store(scored, {}, blame), {}
        for name, (field, options, division) in self._slicings.items():
            wider = _divide(study, store, field, options)
            # Further levels or periods become slices too, but quantiles stay where they were cut.
            is_extended = set(division.levels) - {OTHER} <= set(wider.levels)
            slicings[name] = field, options, wider if is_extended else division
        self._every_score = Splitter(study, scored, references, slicings, blame)

    def for_every_score(self, part: Slice | None) -> "Splitter":
        """The splitter that also has the slice's rows without an outcome."""
        return self._every_score if self._every_score and self._every_score.has(part) else self

    def has(self, part: Slice | None) -> bool:
        """A slice may have scores and no outcomes yet."""
        return part is None or part in self._slices

    @property
    def slices(self) -> list[Slice]:
        found = dict.fromkeys([*(self._every_score.slices if self._every_score else ()), *self._slices])
        fields = [field.name for field, _, _ in self._slicings.values()]
        return sorted(found, key=lambda part: fields.index(part.field))

    def forget(self) -> None:
        """Drops what was worked out for the pages so far."""
        self._groups.forget()
        self._subsets.clear()
        self.populations.current.forget_local()
        if self._every_score:
            self._every_score.forget()

    def division(self, factor: Factor, page: Page, target: Target) -> Division:
        if factor.role == "outcome":
            # Where classes stand side by side, they share one pair of levels.
            levels = (target.label, target.others) if len(page.targets) == 1 else OWN_CLASS_AND_REST
            return Division(levels, f"CAST(1 - {target.outcome} AS SMALLINT)", of_outcome=True)
        return self.field_division(factor)

    def field_division(self, factor: Factor) -> Division:
        if factor not in self._divisions:
            own = self.study.fields[factor.name]
            self._divisions[factor] = _divide(self.study, self.populations.current, own, factor.cutting)
        return self._divisions[factor]

    def whole(self, target: Target, part: Slice | None, assessment: Assessment) -> Group:
        """All the rows of one slice."""
        (subset,) = self._split_rows(target, part, ())
        return self._groups.of(subset, assessment)

    def split(self, page: Page, factors: tuple[Factor, ...], assessments: list[Assessment]) -> Split:
        """The page's groups: one for each assessment, and each combination of the factors' levels that has rows."""
        fields = [factor for factor in factors if factor.role in ("outcome", "field")]
        slices: tuple[Slice | None, ...] = page.compared_slices if SLICE in factors else (page.slice,)
        rows: list[tuple[dict[Factor, str], Subset]] = []
        levels: dict[Factor, tuple[str, ...]] = dict.fromkeys(factors, ())
        notes: list[str] = []
        for target in page.targets if EVENT in factors else page.targets[:1]:
            divisions = {factor: self.division(factor, page, target) for factor in fields}
            levels |= {factor: division.levels for factor, division in divisions.items()}
            notes = [note for division in divisions.values() for note in division.notes]
            for part in filter(self.has, slices):
                place = {EVENT: target.event or self.study.outcome.label, SLICE: _slice_name(part, page)}
                for subset in self._split_rows(target, part, tuple(divisions.values())):
                    codes = zip(fields, subset.in_group, strict=True)
                    rows.append((place | {f: divisions[f].levels[condition.code] for f, condition in codes}, subset))
        groups = [
            ({factor: (place | {MODEL: how.model.name})[factor] for factor in factors}, self._groups.of(subset, how))
            for how in assessments
            for place, subset in rows
        ]
        shown = [(key, group) for key, group in groups if not group.subset.is_small]
        small = [(key, group) for key, group in groups if group.subset.is_small]
        return Split(shown, _levels_in_use(levels, [key for key, _ in groups]), notes, small)

    def _split_rows(self, target: Target, part: Slice | None, divisions: tuple[Division, ...]) -> list[Subset]:
        if (target, part, divisions) not in self._subsets:
            self._subsets[target, part, divisions] = self._subsets_of(target, part, divisions)
        return self._subsets[target, part, divisions]

    def _subsets_of(self, target: Target, part: Slice | None, divisions: tuple[Division, ...]) -> list[Subset]:
        if not divisions and part is None:
            return [Subset(self.study, self.populations, target)]
        if not divisions and part:
            (everything,) = self._split_rows(target, None, ())
            return [replace(everything, slice=part, in_slice=self._slices[part], parent=everything)]
        (whole,) = self._split_rows(target, part, ())
        subsets: list[Subset] = []
        for codes, is_small in self._combinations(whole, divisions).items():
            conditions = tuple(map(Division.condition, divisions, codes))
            subsets.append(replace(whole, in_group=conditions, parent=whole, siblings=subsets, is_small=is_small))
        return subsets

    def _combinations(self, whole: Subset, divisions: tuple[Division, ...]) -> dict[tuple[int, ...], bool]:
        """The codes that occur together, in order, each with whether it has too few rows to show."""
        request = Request((EVERYTHING,), (COUNT,), by=tuple(division.sql for division in divisions))
        answer = self.populations.current.answer(request)
        in_slice = np.ones(len(answer.keys[0]), dtype=bool)
        if whole.in_slice:
            in_slice = answer.codes[whole.in_slice.sql] == whole.in_slice.code
        codes = np.column_stack([answer.codes[division.sql][in_slice] for division in divisions])
        found = list(map(tuple, np.unique(codes, axis=0).tolist()))
        if len(found) > limits.SPLIT_GROUPS:
            raise SpecError(
                f"this would split the rows into {len(found):,} groups, and a figure takes {limits.SPLIT_GROUPS:,}. "
                "Pool levels under `fields`, as in `{field: {max_levels: 10}}`."
            )
        # One field's small levels are pooled already. The small cells that crossing makes cannot be.
        crossed = [position for position, division in enumerate(divisions) if not division.of_outcome]
        least = [divisions[position].fewest_rows for position in crossed]
        if whole.in_slice:
            least.append(whole.in_slice.fewest_rows)
        if len(least) < 2:
            return dict.fromkeys(found, False)
        rows: dict[tuple[int, ...], float] = {}
        for cell, count in zip(map(tuple, codes[:, crossed].tolist()), answer.sums[COUNT][in_slice], strict=True):
            rows[cell] = rows.get(cell, 0) + count
        small = {cell for cell, count in rows.items() if count < max(least)}
        small |= self._with_few_clusters(whole, [divisions[position] for position in crossed], max(least))
        return {own: tuple(own[position] for position in crossed) in small for own in found}

    def _with_few_clusters(self, whole: Subset, divisions: list[Division], fewest_rows: int) -> set[tuple[int, ...]]:
        """The cells that hold too few people, however many rows each has."""
        cluster = self.study.private_cluster
        if cluster is None or fewest_rows == 1 or any(own.field == cluster.field.name for own in divisions):
            return set()
        by = [division.sql for division in divisions]
        of_slice = {whole.in_slice.sql: whole.in_slice.code} if whole.in_slice else {}
        request = ClusterRequest(EVERYTHING, cluster.key, (), (COUNT,), "", (*by, *of_slice))
        answer = self.populations.current.by_cluster(request)
        few = answer.sums[COUNT] < min(fewest_rows, FEWEST_ROWS)
        for name, code in of_slice.items():
            few &= answer.codes[name] == code
        return set(map(tuple, np.column_stack([answer.codes[own][few] for own in by]).tolist()))


def _slice_name(part: Slice | None, page: Page) -> str:
    """Where one field makes all the slices, the level says enough."""
    if part is None:
        return "All rows"
    return part.level if len({other.field for other in page.compared_slices}) == 1 else str(part)


def _levels_in_use(declared: dict[Factor, tuple[str, ...]], keys: list[dict[Factor, str]]) -> dict[Factor, list[str]]:
    found = {}
    for factor, levels in declared.items():
        used = dict.fromkeys(key[factor] for key in keys)
        found[factor] = [level for level in dict.fromkeys([*levels, *used]) if level in used]
    return found


def cut_slices(study: Study, store: Store, problems: Problems) -> Slicings:
    wanted = [(index, own) for index, own in enumerate(study.spec.slices) if own.by in study.fields]
    store.prefetch(study.by_field(study.fields[own.by].key) for _, own in wanted)
    slicings: Slicings = {}
    for index, options in wanted:
        field = study.fields[options.by]
        with problems.gather("slices", index):
            if any(other.name == field.name for other, _, _ in slicings.values()):
                raise SpecError(f"{quoted(field.name)} is sliced twice. Keep one.")
            division = _divide(study, store, field, options)
            if sum(len(own.levels) for _, _, own in slicings.values()) + len(division.levels) > limits.MOST_SLICES:
                raise SpecError(
                    f"{quoted(field.name)} would make {len(division.levels):,} slices, and a report takes "
                    f"{limits.MOST_SLICES:,} at most. Pool them, as in `slices: [{{by: field, max_levels: 10}}]`."
                )
            slicings[f"g{index}"] = field, options, division
            study.rows.notes += division.notes
    return slicings
