"""The one path that splits the data.

Model, event, slice, outcome and any field are all factors of one key. A page fixes some of them; a colour or a facet
lets them vary. Either way each group's tallies are cut from answers that all the groups share.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from .. import limits
from ..common.words import plural
from ..engines.requests import COUNT, EVERYTHING, Request, Store
from ..errors import Problems, SpecError, listing, quoted
from ..read.field import Field
from ..results import Slice
from ..spec.cutting import CutOptions
from .cuts import cut
from .group import Assessment, Group, Groups
from .study import Study
from .subset import Condition, Populations, Subset, tally_of
from .targets import Target


@dataclass(frozen=True)
class Factor:
    role: Literal["model", "event", "slice", "outcome", "field"]
    name: str
    """That of its column in a table. For a field, it is the data's own."""


MODEL, EVENT, SLICE = Factor("model", "model"), Factor("event", "event"), Factor("slice", "slice")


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

    def condition(self, code: int) -> Condition:
        return Condition(self.sql, code, self.dated, self.of_outcome)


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


def _divide(study: Study, store: Store, field: Field, options: CutOptions) -> Division:
    names = study.outcome.moments(study.targets[0]) | {"ws": COUNT}
    segments = cut(tally_of(store.answer(study.by_field(field.key)), names, 0), field, options, whole=True)
    return Division(
        tuple(segments.labels),
        f"CAST({segments.sql()} AS SMALLINT)",
        ordered=segments.breaks is not None,
        dated=field.kind == "date",
        of_outcome=study.is_outcome(field.name),
        fewest_rows=segments.fewest_rows,
        notes=tuple(segments.notes),
    )


class Splitter:
    def __init__(self, study: Study, populations: Populations, slices: dict[Slice, Condition]) -> None:
        self.study, self.populations, self._slices = study, populations, slices
        self._divisions: dict[Factor, Division] = {}
        self._subsets: dict[tuple[Target, Slice | None, tuple[Factor, ...]], tuple[list[Subset], int]] = {}
        self._groups = Groups()

    @property
    def slices(self) -> list[Slice]:
        return list(self._slices)

    def forget(self) -> None:
        """Drops what was worked out for the pages so far."""
        self._groups.forget()
        self._subsets.clear()
        self.populations.current.forget_local()

    def division(self, factor: Factor, target: Target) -> Division:
        if factor.role == "outcome":
            sql = f"CAST(1 - {target.outcome} AS SMALLINT)"
            return Division((target.label, target.others), sql, of_outcome=True)
        if factor not in self._divisions:
            field = self.study.fields[factor.name]
            self._divisions[factor] = _divide(self.study, self.populations.current, field, CutOptions())
        return self._divisions[factor]

    def whole(self, target: Target, part: Slice | None, assessment: Assessment) -> Group:
        """All the rows of one slice."""
        (subset,), _ = self._split_rows(target, part, ())
        return self._groups.of(subset, assessment)

    def split(self, page: Page, factors: tuple[Factor, ...], assessments: list[Assessment]) -> Split:
        """The page's groups: one for each assessment, and each combination of the factors' levels that has rows."""
        fields = tuple(factor for factor in factors if factor.role in ("outcome", "field"))
        targets = page.targets if EVENT in factors else page.targets[:1]
        slices: tuple[Slice | None, ...] = page.compared_slices if SLICE in factors else (page.slice,)
        rows: list[tuple[dict[Factor, str], Subset]] = []
        levels: dict[Factor, list[str]] = {factor: [] for factor in factors}
        notes: list[str] = []
        left_out = 0
        for target in targets:
            divisions = [self.division(factor, target) for factor in fields]
            for factor, division in zip(fields, divisions, strict=True):
                levels[factor] += division.levels
                notes += division.notes
            for part in slices:
                subsets, too_small = self._split_rows(target, part, fields)
                left_out += too_small
                place = {EVENT: target.event or self.study.outcome.label, SLICE: _slice_name(part, page)}
                for subset in subsets:
                    own = zip(fields, divisions, subset.in_group, strict=True)
                    rows.append((place | {f: division.levels[c.code] for f, division, c in own}, subset))
        groups = [
            ({factor: (place | {MODEL: how.model.name})[factor] for factor in factors}, self._groups.of(subset, how))
            for how in assessments
            for place, subset in rows
        ]
        if left_out:
            notes.append(
                f"Left out for having too few rows to keep one row's outcome private: {plural(left_out, 'group')} by "
                f"{listing(factor.name for factor in fields)}. `min_rows: 1` under `fields` brings them back."
            )
        return Split(groups, _levels_in_use(levels, [key for key, _ in groups]), list(dict.fromkeys(notes)))

    def _split_rows(self, target: Target, part: Slice | None, fields: tuple[Factor, ...]) -> tuple[list[Subset], int]:
        """The subsets, and how many more were too small to show."""
        if (target, part, fields) not in self._subsets:
            whole = Subset(self.study, self.populations, target, part, self._slices[part] if part else None)
            divisions = [self.division(factor, target) for factor in fields]
            shown, too_small = self._combinations(whole, divisions) if fields else ([()], 0)
            subsets: list[Subset] = []
            for codes in shown:
                conditions = tuple(map(Division.condition, divisions, codes))
                subsets.append(replace(whole, in_group=conditions, siblings=subsets if fields else []))
            self._subsets[target, part, fields] = subsets, too_small
        return self._subsets[target, part, fields]

    def _combinations(self, whole: Subset, divisions: list[Division]) -> tuple[list[tuple[int, ...]], int]:
        """The codes that occur together, in order, and how many more were too rare to show."""
        request = Request((EVERYTHING,), (COUNT,), by=tuple(division.sql for division in divisions))
        answer = self.populations.current.answer(request)
        in_slice = np.ones(len(answer.keys[0]), dtype=bool)
        if whole.in_slice:
            in_slice = answer.codes[whole.in_slice.sql] == whole.in_slice.code
        codes = np.column_stack([answer.codes[division.sql][in_slice] for division in divisions])
        found = np.unique(codes, axis=0)
        if len(found) > limits.SPLIT_GROUPS:
            raise SpecError(
                f"this would split the rows into {len(found):,} groups, and a figure takes {limits.SPLIT_GROUPS:,}. "
                "Pool levels under `fields`, as in `{field: {max_levels: 10}}`."
            )
        # One field's small levels are pooled already. Those that crossing makes cannot be, so they are left out.
        crossed = [position for position, division in enumerate(divisions) if not division.of_outcome]
        if not crossed or len(crossed) + bool(whole.in_slice) < 2:
            return list(map(tuple, found.tolist())), 0
        fewest = max(divisions[position].fewest_rows for position in crossed)
        rows: dict[tuple[int, ...], float] = {}
        for cell, count in zip(map(tuple, codes[:, crossed].tolist()), answer.sums[COUNT][in_slice], strict=True):
            rows[cell] = rows.get(cell, 0) + count
        shown = [tuple(own) for own in found.tolist() if rows[tuple(own[position] for position in crossed)] >= fewest]
        return shown, len(found) - len(shown)


def _slice_name(part: Slice | None, page: Page) -> str:
    """Where one field makes all the slices, the level says enough."""
    if part is None:
        return "All rows"
    return part.level if len({other.field for other in page.compared_slices}) == 1 else str(part)


def _levels_in_use(declared: dict[Factor, list[str]], keys: list[dict[Factor, str]]) -> dict[Factor, list[str]]:
    found = {}
    for factor, levels in declared.items():
        used = dict.fromkeys(key[factor] for key in keys)
        found[factor] = [level for level in dict.fromkeys([*levels, *used]) if level in used]
    return found


def cut_slices(study: Study, store: Store, problems: Problems) -> tuple[dict[Slice, Condition], dict[str, str]]:
    """The spec's slices, and for each sliced field the column that numbers them, with its SQL."""
    wanted = [(index, own) for index, own in enumerate(study.spec.slices) if own.by in study.fields]
    store.prefetch(study.by_field(study.fields[own.by].key) for _, own in wanted)
    slices: dict[Slice, Condition] = {}
    columns = {}
    for index, options in wanted:
        field = study.fields[options.by]
        with problems.gather("slices", index):
            if any(part.field == field.name for part in slices):
                raise SpecError(f"{quoted(field.name)} is sliced twice. Keep one.")
            division = _divide(study, store, field, options)
            if len(slices) + len(division.levels) > limits.MOST_SLICES:
                raise SpecError(
                    f"{quoted(field.name)} would make {len(division.levels):,} slices, and a report takes "
                    f"{limits.MOST_SLICES:,} at most. Pool them, as in `slices: [{{by: field, max_levels: 10}}]`."
                )
            columns[f"g{index}"] = division.sql
            study.rows.notes += division.notes
            for code, level in enumerate(division.levels):
                slices[Slice(field.name, level, field.label)] = replace(division.condition(code), sql=f"g{index}")
    return slices, columns
