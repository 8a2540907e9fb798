"""The population stability index."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from .. import limits
from ..common import colors
from ..common.tables import Array, Table, is_text, stack, table_of, take
from ..common.words import told_apart
from ..errors import SpecError, choices, listing, quoted
from ..read.field import Field as DataField
from ..results import Estimate
from ..spec.cutting import CutOptions, FieldSpec, GroupOptions, Period, PoolOptions
from ..spec.options import DataColumn, Label, Many, Numbers
from ..spec.source import Data
from ..study.cuts import MISSING, OTHER, Segments, cut, present
from ..study.group import Group, per_group
from ..study.study import Study
from ..study.tally import Tally, collapse
from . import matching
from .base import SHARE, Col, Stat, StatResult, Undefined, noting_differences

_EMPTY = 1e-4
_REFERENCE, _CURRENT = "Reference", "Current"
_MOST_FIELDS_IN_A_FIGURE = 40
_FEW_VALUES = 25
_MOST_PERIODS = 60
"""Up to so many whole numbers or dates, such as 202401, are each a level of `by`."""
_MODERATE, _LARGE = 0.1, 0.25


class ShiftOptions(PoolOptions, GroupOptions):
    uses_every_score: ClassVar[bool] = True
    reference: Data | None = Field(
        default=None,
        description="The data to compare with. It needs no outcome, and takes the spec's `where`, `columns` "
        "and `read`.",
    )
    by: DataColumn | None = Field(default=None, description="Or compare each level of this field with the `baseline`.")
    period: Period | None = Field(default=None, description="Cuts a `by` of dates into periods.")
    baseline: Label | None = Field(
        default=None, description="The level of `by` to compare with; by default, the first."
    )
    edges: Numbers | None = Field(default=None, description="Cut the score at these values, and not into `groups`.")
    features: Many[DataColumn] = Field(
        default=[], max_length=_MOST_FIELDS_IN_A_FIGURE, description="Fields to compare besides the score."
    )

    @model_validator(mode="after")
    def _one_comparison(self) -> Self:
        if (self.reference is None) == (self.by is None):
            raise ValueError(
                "give either `reference`, a file to compare with, or `by`, a field whose levels to compare."
            )
        if self.edges and "groups" in self.model_fields_set and not self.features:
            raise ValueError("give either `groups` or `edges`.")
        return self


@dataclass(frozen=True)
class Shift:
    field: DataField
    bins: list[str]
    shares: dict[str, Array]
    """For each population, the base first."""
    parts: dict[str, Array]
    """Each bin's part of the index, for each population but the base."""


Population = tuple[Array, Table]
"""A field's values, and their sums `w` and `n`."""


@per_group
def _shifts(group: Group, options: ShiftOptions) -> tuple[list[Shift], list[str]]:
    notes: list[str] = []
    features = [group.study.fields[name] for name in options.features]
    name = "the score" if any("score" in (field.name, field.label) for field in features) else "score"
    style = None if group.model.format == "number" else group.model.format
    score = DataField(name, "number", group.score, "", options=FieldSpec.model_validate({"format": style}))
    return [_shift(field, _populations(group, options, field), options, notes) for field in [score, *features]], notes


def _bins(field: DataField, base: Tally, populations: dict[str, Population], options: ShiftOptions) -> Segments:
    """Cut on the base, but a number with few values has a bin for each. What `fields` says of a feature comes first."""
    way: dict[str, object] = {"min_rows": options.min_rows}
    if "max_levels" not in field.options.model_fields_set:
        way["max_levels"] = min(max(2 * options.groups, _FEW_VALUES), limits.LEVELS)
    is_score, known = not field.native, present(base)
    has_few = _has_few(field, known, options)
    if is_score and options.edges:
        base = _all_together(populations)
        way["edges"] = options.edges
    elif field.options.model_fields_set & {"breaks", "edges", "period"}:
        pass
    elif has_few and not field.options.kind and len(everyone := _all_together(populations)) <= _FEW_VALUES:
        base = everyone
        way["as"] = "categorical"
    elif has_few and not field.options.kind and 1 < len(known) <= known["n"].sum() / 2:
        # Grades whose scores were estimated again each go with the nearest of the base's.
        way["edges"] = list((known.key[1:] + known.key[:-1]) / 2)
    else:
        way |= {"breaks": list(np.arange(1, options.groups) / options.groups) or [0.5], "as": field.options.kind}
        # A score is cut into ranges, unless it has one value, which no range could tell from any other.
        if is_score and len(base) > 1:
            way["as"] = "continuous"
    return cut(base, field, CutOptions.model_validate(way), whole=False)


def _all_together(populations: dict[str, Population]) -> Tally:
    sums = stack([own for _, own in populations.values()])
    return Tally(*collapse(np.concatenate([values for values, _ in populations.values()]), sums | {"ws": sums["w"]}))


def _on_the_bases_values(
    field: DataField, base: Tally, populations: dict[str, Population], options: ShiftOptions, notes: list[str]
) -> dict[str, Population]:
    """A value that many rows share would take them all into another bin if it changed ever so little."""
    known = present(base)
    stored_alike = {
        name: (matching.without_rounding_errors(values, known), sums) for name, (values, sums) in populations.items()
    }
    may_be_grades = not field.native and not options.edges and _has_few(field, known, options)
    if not may_be_grades or len(everyone := _all_together(stored_alike)) > _FEW_VALUES:
        return stored_alike
    graded = {
        name: (matching.as_the_same_grades(values, known.key), sums) for name, (values, sums) in stored_alike.items()
    }
    if len(_all_together(graded)) < len(everyone):
        notes.append("A score that has taken the place of a nearby one of the base's is counted as that one.")
    return graded


def _has_few(field: DataField, known: Tally, options: ShiftOptions) -> bool:
    return field.kind == "number" and len(known) <= _FEW_VALUES and "groups" not in options.model_fields_set


def _shift(field: DataField, populations: dict[str, Population], options: ShiftOptions, notes: list[str]) -> Shift:
    (base_name, (keys, sums)), *others = populations.items()
    if options.reference and not len(keys):
        raise Undefined("The reference has no rows of this kind, so there is no stability index.")
    if not len(keys) or not others:
        raise Undefined("There is only one population here, so there is no stability index.")
    base = Tally(*collapse(keys, sums | {"ws": sums["w"]}))
    if field.kind == "number":
        populations = _on_the_bases_values(field, base, populations, options, notes)
    segments = _bins(field, base, populations, options)
    notes += segments.notes
    bins, shares = [*segments.labels, OTHER, MISSING], {}
    for name, (values, own) in populations.items():
        absent = np.equal(values, None) if is_text(values) else np.isnan(values)  # type: ignore[call-overload]
        placed = segments.assign(values)
        placed = np.where(placed >= 0, placed, len(segments.labels) + absent)
        shares[name] = np.bincount(placed, own["w"], len(bins)) / own["w"].sum()
    used = np.sum(list(shares.values()), axis=0) > 0
    shares = {name: share[used] for name, share in shares.items()}
    filled = {name: np.where(share > 0, share, _EMPTY) for name, share in shares.items()}
    parts = {name: (filled[name] - filled[base_name]) * np.log(filled[name] / filled[base_name]) for name, _ in others}
    if empty := [name for name, share in shares.items() if not share.all()]:
        notes.append(f"{quoted(field.name)} has an empty bin in {listing(empty, 6)}; it counts as a share of 0.01%.")
    return Shift(field, [label for label, kept in zip(bins, used, strict=True) if kept], shares, parts)


def _every_level(by: DataField, tally: Tally, options: ShiftOptions) -> CutOptions:
    """Pooled with others, a level that has drifted could pass unseen."""
    way: dict[str, object] = {"period": options.period, "min_rows": options.min_rows}
    if not options.period:
        del way["period"]
    if "max_levels" not in by.options.model_fields_set:
        way["max_levels"] = limits.LEVELS
    is_sequence = not by.key.text and len(tally) <= _MOST_PERIODS and not (present(tally).key % 1).any()
    if is_sequence and not options.period and not by.options.says_where_to_cut:
        way["as"] = "categorical"
    return CutOptions.model_validate(way)


def _populations(group: Group, options: ShiftOptions, field: DataField) -> dict[str, Population]:
    """The base comes first."""
    if options.reference:
        sides = {_REFERENCE: group.in_reference(options.reference).by(field.key), _CURRENT: group.by(field.key)}
        return {name: (tally.key, {"w": tally["w"], "n": tally["n"]}) for name, tally in sides.items()}
    by = group.study.fields[str(options.by)]
    way = _every_level(by, group.by(by.key), options)
    levels = cut(group.by(by.key), by, way, whole=group.is_whole)
    if options.baseline and options.baseline not in levels.labels:
        problem = f"{quoted(by.name)} has no level {quoted(options.baseline)}"
        if not group.is_whole:
            raise Undefined(f"{problem} here, so there is no stability index.")
        raise SpecError(f"{problem}. {choices(options.baseline, levels.labels)}")
    ((keys, values, sums),) = group.pairs([(by.key, field.key)], ["w", "n"])
    level = levels.assign(keys)
    order = sorted(enumerate(levels.labels), key=lambda item: item[1] != options.baseline)
    members = {label: np.flatnonzero(level == code) for code, label in order}
    return {label: (values[own], take(sums, own)) for label, own in members.items()}


def _label(shift: Shift, shifts: list[Shift]) -> str:
    """Fields that share a label are told apart by their names."""
    field = shift.field
    is_shared = any(other.field.label == field.label and other.field.name != field.name for other in shifts)
    return f"{field.label} ({field.name})" if is_shared else field.label


def _size_in_words(psi: float) -> str:
    if psi < _MODERATE:
        return "little"
    return "moderately" if psi < _LARGE else "a great deal"


def _index_in_words(psi: float) -> str:
    return told_apart([round(psi, 12), _MODERATE, _LARGE], "number")[0]


def _most_moved(features: list[Shift], indexes: list[dict[str, float]], names_level: bool) -> str:
    found = [(psi, level, shift) for shift, own in zip(features, indexes, strict=True) for level, psi in own.items()]
    if not found:
        return ""
    psi, level, shift = max(found, key=lambda item: item[0])
    if psi < _MODERATE:
        return " No feature has moved more than a little."
    where = f" in {level}" if names_level else ""
    subject = (
        f"Of the features, {_label(shift, features)}" if len(features) > 1 else f"The feature {_label(shift, features)}"
    )
    return f" {subject} has moved {_size_in_words(psi)}, with an index of {_index_in_words(psi)}{where}."


class _ShiftStat(Stat, ShiftOptions):
    uses_every_score = True
    values = {
        "psi": Col("The score's index; its highest, across levels"),
        "index": Col("The same, with enough digits to tell it from 0.1 and 0.25", "text"),
        "features": Col("A further sentence on the feature that has moved most, or nothing", "text"),
        "shift": Col("That index in words", "text"),
        "base": Col("The population that the others are compared with", "text"),
        "furthest": Col("The population with the highest index", "text"),
        "field": Col("The label of `by`", "text"),
    }

    def shows_outcomes(self) -> bool:
        return False

    def metric_names(self, study: Study) -> list[str]:
        return ["psi", *(f"psi_{study.fields[name].name}" for name in self.features)]

    def compute(self, group: Group) -> StatResult:
        shifts, notes = _shifts(group, self.only(ShiftOptions))
        indexes = [{name: float(part.sum()) for name, part in shift.parts.items()} for shift in shifts]
        metrics = [
            Estimate(name, max(found.values()))
            for name, found in zip(self.metric_names(group.study), indexes, strict=True)
        ]
        furthest, psi = max(indexes[0].items(), key=lambda item: item[1])
        values = {
            "psi": psi,
            "index": _index_in_words(psi),
            "shift": _size_in_words(psi),
            "features": _most_moved(shifts[1:], indexes[1:], bool(self.by)),
            "base": next(iter(shifts[0].shares)),
            "furthest": furthest,
            "field": group.study.fields[self.by].label if self.by else "",
        }
        table = stack([table_of(row) for shift in shifts for row in self.rows(shift, _label(shift, shifts))])
        return StatResult(
            table,
            values,
            notes,
            metrics,
            {_REFERENCE: colors.GUIDE, _CURRENT: group.first.color} if self.reference else {},
        )

    def across(self, whole: Group, results: list[tuple[str, StatResult]]) -> list[StatResult]:
        return noting_differences(
            results, lambda own: own.values["base"], "The groups are compared with different levels. Give a `baseline`."
        )

    def rows(self, shift: Shift, label: str) -> list[dict[str, object]]:
        raise NotImplementedError


class PsiStat(_ShiftStat):
    """The population stability index of the score and of each feature, for each population against the base."""

    name = "psi"
    columns = {
        "variable": Col("Variable", "text"),
        "population": Col("Population", "text"),
        "psi": Col("Population stability index"),
        "variable_label": Col("Variable", "text"),
    }
    working = ("variable_label",)

    def rows(self, shift: Shift, label: str) -> list[dict[str, object]]:
        return [
            {"variable": shift.field.name, "population": name, "psi": part.sum(), "variable_label": label}
            for name, part in shift.parts.items()
        ]


class PsiBinsStat(_ShiftStat):
    """Each population's share in each bin; the bins are cut by value on the base."""

    name = "psi_bins"
    columns = PsiStat.columns | {
        "bin": Col("Bin", "text"),
        "share": SHARE,
        "part": Col("Part of the index"),
        "heading": Col("The variable with its index", "text"),
    }
    working = ("variable_label", "heading")

    def rows(self, shift: Shift, label: str) -> list[dict[str, object]]:
        heading = f"{label}: index {max(part.sum() for part in shift.parts.values()):.3f}"
        parts = {name: shift.parts.get(name, np.nan * share) for name, share in shift.shares.items()}
        return [
            {
                "variable": shift.field.name,
                "variable_label": label,
                "population": name,
                "psi": parts[name].sum(),
                "bin": shift.bins,
                "share": share,
                "part": parts[name],
                "heading": heading,
            }
            for name, share in shift.shares.items()
        ]
