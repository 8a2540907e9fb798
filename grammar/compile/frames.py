"""Stacked results as the frames that layers draw, with each column's title, kind and levels."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..common import colors, words
from ..common.tables import Array, codes, is_text, take, texts
from ..figure import Frame, Variable
from ..study.cuts import MISSING, OTHER
from ..study.split import Factor, Page, Splitter
from .captions import Wording
from .compute import Piece, Stacked, factor_title
from .levels import merged_order
from .mappings import StatCall

_POOLED_COLORS = {OTHER: "#999999", MISSING: "#4D4D4D"}


@dataclass(frozen=True)
class Drawing:
    """A frame on its way to a layer, whose rows still know their groups. Each change gives a new one."""

    frame: Frame
    pieces: list[Piece]
    owners: Array
    """Each row's place among the pieces."""

    def __getitem__(self, name: str) -> Array:
        return self.frame.table[name]

    def is_discrete(self, name: str) -> bool:
        return self.frame.variables[name].kind == "discrete"

    def take(self, rows: Array) -> "Drawing":
        return self if rows.all() else self.reordered(np.flatnonzero(rows))

    def reordered(self, order: Array) -> "Drawing":
        return Drawing(replace(self.frame, table=take(self.frame.table, order)), self.pieces, self.owners[order])

    def only(self, names: list[str]) -> "Drawing":
        table = {name: column for name, column in self.frame.table.items() if name in names}
        return replace(self, frame=Frame(self.frame.name, table, {name: self.frame.variables[name] for name in table}))

    def with_column(self, name: str, values: Array, variable: Variable) -> "Drawing":
        frame = Frame(self.frame.name, self.frame.table | {name: values}, self.frame.variables | {name: variable})
        return replace(self, frame=frame)


def unused_name(name: str, frame: Frame) -> str:
    while name in frame.table:
        name += "_"
    return name


def as_levels(column: Array, variable: Variable) -> tuple[Array, Variable]:
    """Numbers or dates as levels, in rising order."""
    style: words.Format = "date" if variable.kind == "date" else "exact"
    distinct, positions = np.unique(column, return_inverse=True)
    labels = texts(words.show(value, style) for value in distinct.tolist())
    return labels[positions], Variable(variable.title, "discrete", "text", tuple(dict.fromkeys(labels)))


@dataclass
class FrameMaker:
    """Those of one figure."""

    stacks: dict[StatCall, Stacked]
    wording: Wording
    splitter: Splitter
    page: Page
    notes: list[str]
    """The figure's, which drawing may add to."""
    palette: colors.Palette
    _made: dict[tuple[StatCall, tuple[str, ...], bool], Drawing] = field(default_factory=dict)

    def rows(self, call: StatCall, facets: tuple[str, ...], placed: bool) -> Drawing:
        """The stat's table. With `placed`, a column of labels gives way to the column that places them."""
        if (call, facets, placed) not in self._made:
            stacked = self.stacks[call]
            table = {name: column for name, column in stacked.table.items() if name != "unit"}
            blocks = [stacked.owners, *(table[name] for name in facets if name in table)]
            variables = self._keys(stacked)
            variables |= {name: self._of_column(stacked, name, blocks) for name in table if name not in variables}
            for place, labels in call.stat.drawn_as.items() if placed else ():
                table |= {labels: table[place], place: table[labels]}
                variables |= {labels: variables[place], place: variables[labels]}
                table[f"{labels}_label"], variables[f"{labels}_label"] = table.pop(place), variables.pop(place)
            frame = Frame(call.stat.name, table, variables)
            self._made[call, facets, placed] = Drawing(frame, stacked.defined, stacked.owners)
        return self._made[call, facets, placed]

    def groups(self, call: StatCall, with_withheld: bool) -> Drawing:
        """A row for each group, with its key alone."""
        stacked = self.stacks[call]
        pieces = [*stacked.defined, *stacked.withheld] if with_withheld else stacked.defined
        table = {name: texts(piece.key[factor] for piece in pieces) for factor, name in stacked.key_columns.items()}
        return Drawing(Frame(f"{call.stat.name}_values", table, self._keys(stacked)), pieces, np.arange(len(pieces)))

    def value(self, call: StatCall, name: str, drawing: Drawing) -> tuple[Array, Variable]:
        """Each row's group's value."""
        stacked, values = self.stacks[call], [piece.value(name) for piece in drawing.pieces]
        if stacked.col(name).unit == "text":
            levels = tuple(dict.fromkeys(value for value in values if value is not None))
            return texts(values)[drawing.owners], Variable("", "discrete", "text", levels)
        return np.array(values, dtype=float)[drawing.owners], self._of_numbers(stacked, name)

    def _keys(self, stacked: Stacked) -> dict[str, Variable]:
        study = self.splitter.study
        return {
            name: Variable(factor_title(factor, study, self.page), "discrete", "text", tuple(stacked.levels[factor]))
            for factor, name in stacked.key_columns.items()
        }

    def _of_numbers(self, stacked: Stacked, name: str) -> Variable:
        col = stacked.col(name)
        title, style = self.wording.of(stacked).short(col.title), stacked.format(col)
        return Variable(title, "date" if style == "date" else "continuous", style)

    def _of_column(self, stacked: Stacked, name: str, blocks: list[Array]) -> Variable:
        """`blocks` part the rows into runs that each have the levels in their order."""
        column = stacked.table[name]
        if not is_text(column):
            return self._of_numbers(stacked, name)
        sequences = [result.levels[name] for result in stacked.results if name in result.levels]
        if not sequences:
            runs, run = codes(zip(*(block.tolist() for block in blocks), strict=True))
            sequences = [[] for _ in runs]
            for index, level in zip(run.tolist(), column.tolist(), strict=True):
                if level is not None:
                    sequences[index].append(level)
        title = self.wording.of(stacked).short(stacked.col(name).title)
        return Variable(title, "discrete", "text", merged_order(sequences))

    def model_colors(self) -> dict[str, str]:
        """Of the models, and of the words that stand for them."""
        models = self.splitter.study.models
        own = dict(zip(models, self.palette.distinct(len(models)), strict=True)) if len(models) > 1 else {}
        return {"Actual": self.palette.in_place_of(colors.ACTUAL), "Predicted": self.palette.series[0]} | own

    def themed(self, usual: dict[str, str]) -> dict[str, str]:
        """Levels' colours of their own, as the theme has them."""
        return {level: self.palette.in_place_of(color) for level, color in usual.items()}

    def colors_of(self, factor: Factor) -> dict[str, str]:
        """A level keeps its colour throughout a report, whichever others a figure has."""
        study = self.splitter.study
        if factor.role == "model":
            lone = dict.fromkeys(study.models, self.palette.lone) if self.palette.lone else {}
            return self.model_colors() if study.several else lone
        if factor.role not in ("field", "outcome"):
            return {}
        division = self.splitter.division(factor, self.page, self.page.targets[0])
        if factor.role == "outcome":
            return self.themed(colors.of_outcome(*division.levels))
        plain = [level for level in division.levels if level not in _POOLED_COLORS]
        shades = self.palette.ordered(len(plain)) if division.ordered else self.palette.distinct(len(plain))
        return dict(zip(plain, shades, strict=True)) | _POOLED_COLORS
