"""`stability`: is the model still seeing the kind of rows that it was built on?"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from .. import limits
from ..common import colors
from ..common.tables import Array, Table, is_text, stack, table_of, take
from ..errors import SpecError, choices, listing, quoted
from ..spec.diagnostic import Diagnostic, Recipe
from ..spec.options import Column, Label, Many
from ..spec.source import Data
from ..stats.base import Col, Metric, Result, Stat, Undefined
from ..study import study
from ..study.cuts import MISSING, OTHER, CutOptions, GroupOptions, Period, PoolOptions, cut
from ..study.group import View
from ..study.tally import Tally, collapse
from ._parts import layer

_EMPTY = 1e-4
_REFERENCE, _CURRENT = "Reference", "Current"
_MOST_FIELDS_IN_A_FIGURE = 40


class ShiftOptions(PoolOptions, GroupOptions):
    reference: Data | None = Field(
        default=None,
        description="The data to compare with. It needs no outcome, and takes the spec's `where`, `columns` "
        "and `read`.",
    )
    by: Column | None = Field(default=None, description="Or compare each level of this field with the `baseline`.")
    period: Period | None = Field(default=None, description="Cuts a `by` of dates into periods.")
    baseline: Label | None = Field(
        default=None, description="The level of `by` to compare with; by default, the first."
    )
    features: Many[Column] = Field(
        default=[], max_length=_MOST_FIELDS_IN_A_FIGURE, description="Fields to compare besides the score."
    )

    @model_validator(mode="after")
    def _one_comparison(self) -> Self:
        if (self.reference is None) == (self.by is None):
            raise ValueError(
                "give either `reference`, a file to compare with, or `by`, a field whose levels to compare."
            )
        return self


@dataclass(frozen=True)
class Shift:
    field: str
    bins: list[str]
    shares: dict[str, Array]
    """For each population, the base first."""
    parts: dict[str, Array]
    """Each bin's part of the index, for each population but the base."""


Population = tuple[Array, Table]
"""A field's values, and their sums `w` and `n`."""


def _shifts(view: View, typed: str) -> tuple[list[Shift], list[str]]:
    options = ShiftOptions.model_validate_json(typed)
    notes: list[str] = []
    features = [view.setting.fields[name] for name in options.features]
    name = "the score" if any(field.name == "score" for field in features) else "score"
    score = study.Field(name, "number", view.score, "", percent=view.setting.binary and view.model.calibrated)
    return [_shift(field, _populations(view, options, field), options, notes) for field in [score, *features]], notes


def _shift(field: study.Field, populations: dict[str, Population], options: ShiftOptions, notes: list[str]) -> Shift:
    (base_name, (keys, sums)), *others = populations.items()
    if not len(keys) or not others:
        raise Undefined("There is only one population here, so there is no stability index.")
    base = Tally(*collapse(keys, sums | {"ws": sums["w"]}))
    way = {
        "breaks": list(np.arange(1, options.groups) / options.groups) or [0.5],
        "max_levels": min(2 * options.groups, limits.LEVELS),
        "min_rows": options.min_rows,
    }
    # A score is cut into ranges, unless it has one value, which no range could tell from any other.
    way |= {"as": "continuous"} if not field.native and len(base) > 1 else {}
    segments = cut(base, field, CutOptions.model_validate(way), whole=False)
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
    return Shift(field.name, [label for label, kept in zip(bins, used, strict=True) if kept], shares, parts)


def _populations(view: View, options: ShiftOptions, field: study.Field) -> dict[str, Population]:
    """The base comes first."""
    if options.reference:
        sides = {_REFERENCE: view.reference(options.reference).by(field.key), _CURRENT: view.by(field.key)}
        return {name: (tally.key, {"w": tally["w"], "n": tally["n"]}) for name, tally in sides.items()}
    by = view.setting.fields[str(options.by)]
    way = CutOptions(period=options.period, min_rows=options.min_rows)
    levels = cut(view.by(by.key), by, way, whole=not view.cell.slice)
    if options.baseline and options.baseline not in levels.labels:
        problem = f"{quoted(by.name)} has no level {quoted(options.baseline)}"
        if view.cell.slice:
            raise Undefined(f"{problem} here, so there is no stability index.")
        raise SpecError(f"{problem}. {choices(options.baseline, levels.labels)}")
    ((group, values, sums),) = view.pairs([(by.key, field.key)], ["w", "n"])
    level = levels.assign(group)
    order = sorted(enumerate(levels.labels), key=lambda item: item[1] != options.baseline)
    members = {label: np.flatnonzero(level == code) for code, label in order}
    return {label: (values[own], take(sums, own)) for label, own in members.items()}


class _ShiftStat(Stat, ShiftOptions):
    input = "populations"
    values = {
        "psi": Col("The score's index; its highest, across levels"),
        "shift": Col("That index in words", "text"),
        "base": Col("The population that the others are compared with", "text"),
        "furthest": Col("The population with the highest index", "text"),
        "field": Col("The name of `by`", "text"),
    }

    def metric_names(self, setting: study.Setting) -> list[str]:
        return ["psi", *(f"psi_{setting.fields[name].name}" for name in self.features)]

    def compute(self, view: View) -> Result:
        shifts, notes = view.once(_shifts, self.model_dump_json(exclude_unset=True))
        indexes = [{name: float(part.sum()) for name, part in shift.parts.items()} for shift in shifts]
        metrics = [
            Metric(name, max(found.values()))
            for name, found in zip(self.metric_names(view.setting), indexes, strict=True)
        ]
        furthest, psi = max(indexes[0].items(), key=lambda item: item[1])
        size = "little" if psi < 0.1 else "moderately" if psi < 0.25 else "a great deal"
        values = {
            "psi": psi,
            "shift": size,
            "base": next(iter(shifts[0].shares)),
            "furthest": furthest,
            "field": self.by or "",
        }
        table = stack([table_of(row) for shift in shifts for row in self.rows(shift)])
        return Result(
            table,
            values,
            notes,
            metrics,
            {_REFERENCE: colors.GUIDE, _CURRENT: view.first.color} if self.reference else {},
        )

    def rows(self, shift: Shift) -> list[dict[str, object]]:
        raise NotImplementedError


class Psi(_ShiftStat):
    """The population stability index of the score and of each feature, for each population against the base."""

    name = "psi"
    columns = {
        "variable": Col("Variable", "text"),
        "population": Col("Population", "text"),
        "psi": Col("Population stability index"),
    }

    def rows(self, shift: Shift) -> list[dict[str, object]]:
        return [{"variable": shift.field, "population": name, "psi": part.sum()} for name, part in shift.parts.items()]


class PsiBins(_ShiftStat):
    """Each population's share in each bin; the bins are cut by value on the base."""

    name = "psi_bins"
    columns = Psi.columns | {
        "bin": Col("Bin", "text"),
        "share": Col("Share of {share_noun}", "percent"),
        "part": Col("Part of the index"),
        "heading": Col("The variable with its index", "text"),
    }
    working = ("heading",)

    def rows(self, shift: Shift) -> list[dict[str, object]]:
        heading = f"{shift.field}: index {max(part.sum() for part in shift.parts.values()):.3f}"
        parts = {name: shift.parts.get(name, np.nan * share) for name, share in shift.shares.items()}
        return [
            {
                "variable": shift.field,
                "population": name,
                "psi": parts[name].sum(),
                "bin": shift.bins,
                "share": share,
                "part": parts[name],
                "heading": heading,
            }
            for name, share in shift.shares.items()
        ]


class Stability(Diagnostic, ShiftOptions):
    """The population stability index of the score and of features, against a reference or across a field's levels."""

    name = "stability"
    guide = "By the usual rule of thumb, an index under 0.1 is a small shift and one over 0.25 a large one."

    def recipes(self, setting: study.Setting) -> list[Recipe]:
        if self.by:
            stat = self.stat(Psi)
            lines = [
                {"geom": "hline", "yintercept": y, "color": colors.MARK, "linetype": "dashed"} for y in (0.1, 0.25)
            ]
            return [
                {
                    "title": "Stability across {field}",
                    "caption": "Compared with {base}, the scores have moved {shift}: the index is highest in "
                    "{furthest}, at {psi}.",
                    "labels": {
                        "x": "{field}",
                        "subtitle": "Dashed lines: 0.1 and 0.25, the usual marks of a moderate and a large shift",
                    },
                    "layers": [layer(stat, "col", {"x": "population", "y": "psi", "fill": "model"}), *lines],
                    **({"facet": {"by": "variable", "scales": "free_y"}} if self.features else {}),
                }
            ]
        bars = layer(self.stat(PsiBins), "col", {"x": "bin", "y": "share", "fill": "population"})
        recipe = {
            "title": "Stability against the reference",
            "caption": "The scores have moved {shift} since the reference: their stability index is {psi}.",
            "labels": {"x": "", "color": ""},
            "layers": [bars],
            "facet": {"by": "heading", "scales": "free"},
        }
        named = [
            {"id": name, "models": [name], "title": "Stability of {model} against the reference"}
            for name in setting.models
        ]
        return [recipe | own for own in named] if setting.several else [recipe]
