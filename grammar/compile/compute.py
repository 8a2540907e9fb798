"""Split, apply, stack: runs a plot's stats on their groups, and gives one table for each."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..common.tables import Array, Table, height, stack, table_of, texts
from ..common.words import Format, attributed, plural, show
from ..errors import SpecError, listing
from ..stats.base import Col, Stat, StatResult, Undefined
from ..stats.metric import format_of
from ..stats.metrics import WITHOUT_OUTCOMES, estimate
from ..stats.plugged import result_of
from ..study.group import Assessment, Group, per_group
from ..study.split import EVENT, MODEL, Factor, Page, Split, Splitter
from ..study.study import Study
from .mappings import MappedPlot, StatCall
from .meanings import Meaning, described
from .vocabulary import common_value, metric_behind

GroupKey = dict[Factor, str]


@dataclass(frozen=True)
class Piece:
    """One group's part of a stacked table."""

    key: GroupKey
    group: Group
    result: StatResult | None
    reason: str = ""
    """Why the stat is undefined, where there is no result."""

    def value(self, name: str) -> Any:
        if self.result and name in self.result.values:
            return self.result.values[name]
        return common_value(self.group, name)


@dataclass
class Stacked:
    """One stat's results for all the groups of one key."""

    call: StatCall
    pieces: list[Piece]
    levels: dict[Factor, list[str]]
    key_columns: dict[Factor, str]
    own_values: list[str]
    """The metrics that each row has for itself, as further columns."""
    withheld: list[Piece] = field(default_factory=list)
    """The groups that are too small for the stat. They have no result, and only their sizes may be shown."""
    notes: list[str] = field(default_factory=list)

    @property
    def stat(self) -> Stat:
        return self.call.stat

    @cached_property
    def defined(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.result]

    @cached_property
    def results(self) -> list[StatResult]:
        return [piece.result for piece in self.pieces if piece.result]

    @cached_property
    def owners(self) -> Array:
        """For each row of the table, its piece's place among those that are defined."""
        return np.repeat(np.arange(len(self.results)), [height(result.table) for result in self.results])

    @cached_property
    def table(self) -> Table:
        """The keys, and then the stat's columns."""
        names = [*self.stat.own_columns(), *self.own_values, "unit"]
        if not self.results:
            return {name: texts([]) for name in (*self.key_columns.values(), *names[:-1])}
        keys = {
            name: texts(piece.key[factor] for piece in self.defined)[self.owners]
            for factor, name in self.key_columns.items()
        }
        own = stack([result.table for result in self.results])
        return keys | {name: own[name] for name in names if name in own}

    @cached_property
    def _by_key(self) -> dict[tuple[str, ...], Piece]:
        return {tuple(piece.key.values()): piece for piece in self.pieces}

    def piece_for(self, key: GroupKey) -> Piece | None:
        """The piece that holds a group of this split, or of a finer one."""
        return self._by_key.get(tuple(key.get(factor, "") for factor in self.call.factors))

    def col(self, name: str) -> Col:
        col = described(self.stat, name)
        units = [result.units[name] for result in self.results if name in result.units]
        return Col(col.title, units[0]) if units else col

    def format(self, col: Col) -> Format:
        """The one that suits all the groups."""
        styles = {format_of(piece.group, col) for piece in self.pieces}
        # Where they differ, plain numbers, which no layer's percentages may override.
        return styles.pop() if len(styles) == 1 else "comma"


def factor_title(factor: Factor, study: Study, page: Page | None = None) -> str:
    if factor.role == "model":
        return "Model"
    if factor.role == "slice":
        labels = {part.label for part in page.compared_slices} if page else set()
        return labels.pop() if len(labels) == 1 else "Slice"
    return study.fields[factor.name].label if factor.role == "field" else study.outcome.label


def group_name(key: GroupKey, study: Study) -> str:
    """Such as `sex female, age over 60`."""
    return ", ".join(
        f"{factor_title(factor, study)} {level}" if factor.role in ("field", "outcome") else level
        for factor, level in key.items()
    )


@per_group
def apply(group: Group, stat: Stat) -> StatResult | Undefined:
    try:
        return result_of(stat, group)
    except Undefined as reason:
        # Without its traceback, which would keep the tallies alive.
        return Undefined(str(reason))


def compute(plot: MappedPlot, page: Page, assessments: list[Assessment], rows: Splitter) -> dict[StatCall, Stacked]:
    found = {}
    for call, own_values in plot.calls.items():
        wanted = assessments[1:] if "a first model" in call.stat.own_needs() else assessments
        splitter = rows.for_every_score(page.slice) if _takes_every_score(call, rows.study) else rows
        split = splitter.split(page, call.factors, wanted)
        stat = call.stat
        if split.groups:
            split.groups[0][1].subset.prefetch(stat.keys_wanted(splitter.study))
        undivided = splitter.split(page, tuple(f for f in call.factors if f in (MODEL, EVENT)), wanted)
        wholes = [group for _, group in undivided.groups]
        stat = stat.suited_to(wholes)
        if call.shared_bins and len(split.groups) > 1:
            stat = stat.on_shared_bins(wholes)
        is_harmless = not stat.shows_outcomes() and not _splits_by_outcome(call, splitter.study)
        shown, small = (_in_order(split), []) if is_harmless else (split.groups, split.small)
        pieces = [_piece(key, group, stat, own_values) for key, group in shown]
        outer = tuple(f for f in call.factors if f in (MODEL, EVENT) or (call.on_axes and f not in call.on_axes))
        pieces = _set_against_each_other(pieces, stat, splitter.split(page, outer, wanted))
        columns = {factor: plot.key_columns[factor] for factor in call.factors}
        found[call] = Stacked(
            call, pieces, split.levels, columns, own_values, [Piece(key, group, None) for key, group in small]
        )
        if splitter is not rows:
            found[call].notes.append("This takes every row that has a score, with or without an outcome.")
        found[call].notes += [*split.notes, *_on_withheld(found[call]), *_notes(found[call], plot, splitter.study)]
    return found


def _takes_every_score(call: StatCall, study: Study) -> bool:
    return call.stat.uses_every_score and not _splits_by_outcome(call, study)


def _splits_by_outcome(call: StatCall, study: Study) -> bool:
    return any(f.role == "outcome" or (f.role == "field" and study.is_outcome(f.name)) for f in call.factors)


def may_show_withheld(call: StatCall, values: list[str], study: Study) -> bool:
    """Whether a layer that draws only these values of each group gives away no outcome."""
    is_harmless = all(
        name not in call.stat.values and (metric_behind(name) or "n") in WITHOUT_OUTCOMES for name in values
    )
    return is_harmless and not _splits_by_outcome(call, study)


def _in_order(split: Split) -> list[tuple[GroupKey, Group]]:
    """All its groups, the small ones too."""
    places = {factor: {level: place for place, level in enumerate(own)} for factor, own in split.levels.items()}
    return sorted([*split.groups, *split.small], key=lambda item: [places[f][level] for f, level in item[0].items()])


def _on_withheld(stacked: Stacked) -> list[str]:
    cells = {tuple(level for f, level in piece.key.items() if f not in (MODEL, EVENT)) for piece in stacked.withheld}
    if not cells:
        return []
    fields = listing(factor.name for factor in stacked.call.factors if factor.role in ("field", "outcome"))
    return [
        f"Left out for having too few rows to keep one row's outcome private: {plural(len(cells), 'group')} by "
        f"{fields}. `min_rows: 1` for each, under `fields`, brings them back."
    ]


def _piece(key: GroupKey, group: Group, stat: Stat, own_values: list[str]) -> Piece:
    result = apply(group, stat)
    if isinstance(result, Undefined):
        return Piece(key, group, None, str(result))
    return Piece(key, group, _with_own_values(result, stat, group, own_values))


def _set_against_each_other(pieces: list[Piece], stat: Stat, wholes: Split) -> list[Piece]:
    """Runs the stat's second step on the pieces that make up each of the wholes."""
    members: dict[tuple[str, ...], list[tuple[int, str, StatResult]]] = {}
    for index, piece in enumerate(pieces):
        if piece.result:
            name = group_name({f: level for f, level in piece.key.items() if f not in wholes.levels}, piece.group.study)
            members.setdefault(tuple(piece.key[f] for f in wholes.levels), []).append((index, name, piece.result))
    pieces = list(pieces)
    for key, whole in [*wholes.groups, *wholes.small]:
        if own := members.get(tuple(key.values())):
            results = stat.across(whole, [(name, result) for _, name, result in own])
            for (index, _, _), result in zip(own, results, strict=True):
                pieces[index] = replace(pieces[index], result=result)
    return pieces


def _with_own_values(result: StatResult, stat: Stat, group: Group, names: list[str]) -> StatResult:
    if not names:
        return result
    rows = stat.row_groups(group)
    if any(name.startswith("auc_difference") for name in names) and rows[0].first is not group.first:
        raise SpecError("each model has groups of its own here, so there is no `auc_difference` beside them.")
    columns = {}
    for name in names:
        values = [common_value(row, name) for row in rows]
        columns[name] = values if described(stat, name).unit == "text" else np.array(values, dtype=float)
    labels = [show(label, "exact") for label in next(iter(result.table.values())).tolist()]
    own = [[note for name in names for note in estimate(row, str(metric_behind(name)))[1]] for row in rows]
    notes = attributed(list(zip(labels, own, strict=True)))
    return replace(result, table=result.table | table_of(columns), notes=[*result.notes, *notes])


def _notes(stacked: Stacked, plot: MappedPlot, study: Study) -> list[str]:
    metrics = _metrics_drawn(stacked.call, plot) if len(stacked.call.factors) > 1 else []
    found = []
    for piece in stacked.pieces:
        name = group_name({factor: level for factor, level in piece.key.items() if factor != MODEL}, study)
        own = list(piece.result.notes) if piece.result else [piece.reason]
        own += [note for metric in metrics for note in estimate(piece.group, metric)[1]]
        # Those on all of a section's rows are the section's own.
        found.append((name, own + piece.group.subset.notes if name else own))
    return attributed(found)


def _metrics_drawn(call: StatCall, plot: MappedPlot) -> list[str]:
    meanings = [m for layer in plot.layers if layer.call == call for m in layer.meanings.values()]
    names = [
        m.name for m in meanings if isinstance(m, Meaning) and m.kind == "value" and m.name not in plot.calls[call]
    ]
    if call == next(iter(plot.calls)):
        names += plot.worded
    return list(dict.fromkeys(filter(None, map(metric_behind, names))))
