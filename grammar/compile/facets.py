"""A panel's facets: which there are, how they are set out, and which rows each one has."""

import itertools
import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from .. import limits
from ..common import lettering
from ..common.tables import Array
from ..errors import SpecError
from ..figure import TICK_POINTS, Facets, Kind, Strip
from ..spec.layers import FacetSpec, FieldRef
from ..study.split import Factor
from .bind import Mark, rows_in
from .levels import merged_order
from .mappings import MappedPanel

Cell = dict[str, str]
"""One facet, as its level of each strip's column."""


@dataclass(frozen=True)
class FacetGrid:
    facets: Facets | None = None
    cells: tuple[Cell, ...] = ({},)
    nrow: int = 1
    ncol: int = 1
    is_ncol_given: bool = False

    def wrapped_at(self, most: int) -> "FacetGrid":
        """With rows of at most so many facets, if they wrap and nobody has said how."""
        if not self.facets or not self.facets.wrap or self.is_ncol_given or self.ncol <= most:
            return self
        return replace(self, facets=replace(self.facets, ncol=most), nrow=math.ceil(len(self.cells) / most), ncol=most)

    def frees(self, axis: str) -> bool:
        return self.facets is not None and self.facets.frees(axis)

    def sharing(self, axis: str) -> list[Cell]:
        """The sets of facets that share this axis. In a grid, a column shares its x and a row its y."""
        if self.facets is None or not self.frees(axis):
            return [{}]
        names = [strip.column for strip in self.facets.wrap or (self.facets.cols if axis == "x" else self.facets.rows)]
        return list({tuple(cell[name] for name in names): {n: cell[n] for n in names} for cell in self.cells}.values())

    def labelled(self, wide: float, tall: float, notes: list[str]) -> Facets | None:
        """With the strips' text broken into lines that fit facets of this size."""

        def fitted(strips: tuple[Strip, ...], inches: float) -> tuple[Strip, ...]:
            return tuple(replace(strip, labels=_wrapped(strip, inches - 0.1, notes)) for strip in strips)

        if self.facets is None:
            return None
        own = self.facets
        return replace(own, wrap=fitted(own.wrap, wide), rows=fitted(own.rows, tall), cols=fitted(own.cols, wide))


def _wrapped(strip: Strip, inches: float, notes: list[str]) -> dict[str, str]:
    """In a narrow strip, a field's label and its level each start a line."""
    texts = {level: strip.labels.get(level, level) for level in strip.levels}
    if any(lettering.width(text, TICK_POINTS) > inches for text in texts.values()):
        texts |= {level: f"{text.removesuffix(f': {level}')}\n{level}" for level, text in strip.labels.items()}
    wrapped = {level: lettering.wrap(text, inches, TICK_POINTS, 5) for level, text in texts.items()}
    return changed_labels(texts, wrapped, notes)


def changed_labels(texts: dict[str, str], wrapped: dict[str, str], notes: list[str]) -> dict[str, str]:
    """The wrapped labels that differ from their levels; with a note, if wrapping cut any text short."""
    if any("…" in wrapped[level] and "…" not in text for level, text in texts.items()):
        notes.append("Some labels are shortened to fit. The table has them in full.")
    return {level: text for level, text in wrapped.items() if text != level}


def strip_inches(strips: tuple[Strip, ...]) -> float:
    """How thick they are together."""
    lines = [[strip.labels.get(level, level) for level in strip.levels] for strip in strips]
    return sum(max(lettering.height(text or " ", TICK_POINTS) for text in own) + 0.15 for own in lines)


def rows_of(mark: Mark, cell: Cell) -> Array:
    """Which of the mark's rows are drawn in a facet."""
    found = np.ones(rows_in(mark), dtype=bool)
    for name, level in cell.items():
        if mark.layer.frame and name in mark.layer.frame.table:
            found &= mark.layer.frame.table[name] == level
    return found


def facet_grid(panel: MappedPanel, marks: list[Mark], kinds: dict[str, Kind]) -> FacetGrid:
    spec = panel.spec.facet
    if spec is None:
        return FacetGrid()
    wrap, rows, cols = (_strips(names, panel, marks) for names in (spec.by, spec.rows, spec.cols))
    if not (wrap or rows or cols):
        return FacetGrid()
    if wrap:
        cells = _combinations(wrap, marks)
        ncol = min(len(cells), spec.ncol or _usual_ncol(len(cells), spec, kinds))
        nrow = math.ceil(len(cells) / ncol)
    else:
        down, across = _combinations(rows, marks), _combinations(cols, marks)
        cells, nrow, ncol = [row | col for row in down for col in across], len(down), len(across)
    if len(cells) > limits.FACETS:
        raise SpecError(f"this `facet` would make {len(cells):,} panels, and the limit is {limits.FACETS}.")
    facets = Facets(wrap, rows, cols, ncol if wrap else None, _scales(spec, kinds))
    return FacetGrid(facets, tuple(cells), nrow, ncol, is_ncol_given=spec.ncol is not None)


def _usual_ncol(count: int, spec: FacetSpec, kinds: dict[str, Kind]) -> int:
    if kinds["y"] == "discrete" != kinds["x"] and _scales(spec, kinds) in ("free", "free_y"):
        # Each facet has a column of labels of its own.
        return 1
    return count if count <= 3 else math.ceil(math.sqrt(count))


def _scales(spec: FacetSpec, kinds: dict[str, Kind]) -> Literal["fixed", "free", "free_x", "free_y"]:
    if spec.scales != "free_levels":
        return spec.scales
    if kinds["x"] == "discrete":
        return "free" if kinds["y"] == "discrete" else "free_x"
    return "free_y" if kinds["y"] == "discrete" else "fixed"


def _strips(names: list[str | FieldRef], panel: MappedPanel, marks: list[Mark]) -> tuple[Strip, ...]:
    strips = []
    for name in names:
        users = [(mark.layer.frame, mark.strips[name]) for mark in marks if mark.layer.frame and name in mark.strips]
        if not users:
            continue
        used = {level for frame, column in users for level in frame.table[column]}
        order = merged_order(frame.variables[column].levels for frame, column in users)
        levels, (frame, column) = tuple(level for level in order if level in used), users[0]
        meanings = [layer.meanings.get(name) for layer in panel.layers]
        # A field's level seldom says what it is a level of.
        is_field = any(isinstance(meaning, Factor) and meaning.role in ("field", "outcome") for meaning in meanings)
        labels = {level: f"{frame.variables[column].title}: {level}" for level in levels} if is_field else {}
        strips.append(Strip(column, levels, labels))
    return tuple(strips)


def _combinations(strips: tuple[Strip, ...], marks: list[Mark]) -> list[Cell]:
    """Those that occur in a layer which has all the strips, or failing that every one."""
    names = [strip.column for strip in strips]
    tables = [
        mark.layer.frame.table for mark in marks if mark.layer.frame and set(names) <= mark.layer.frame.table.keys()
    ]
    seen = {row for table in tables for row in zip(*(table[name].tolist() for name in names), strict=True)}
    every = itertools.product(*(strip.levels for strip in strips))
    return [dict(zip(names, levels, strict=True)) for levels in every if not seen or levels in seen]
