"""What a panel's layers put on each scale, which decides what ggplot2 must be told."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ...grammar.common.tables import Array, is_text, texts
from ...grammar.figure import Figure, Frame, Panel
from .names import Names
from .syntax import Code, call, value


def has_missing(values: Array) -> bool:
    if is_text(values):
        return not all(isinstance(item, str) for item in values)
    return bool(np.isnan(values).any())


def level_set(values: Array) -> set[str]:
    return {item for item in values.tolist() if isinstance(item, str)}


def factor_levels(figure: Figure, frame: Frame, column: str) -> tuple[str, ...]:
    """Empty for a column that is no factor. Facets follow their factor's order, so a strip's comes first."""
    strips = [strip for panel in figure.panels if panel.facets for strip in panel.facets.strips]
    ordered = [level for strip in strips if strip.column == column for level in strip.levels]
    if frame.variables[column].kind != "discrete":
        return ()
    return tuple(dict.fromkeys([*ordered, *frame.variables[column].levels]))


@dataclass(frozen=True)
class Mapped:
    """A column or a constant that a layer puts on a scale."""

    values: Array
    frame: Frame | None = None
    column: str = ""
    is_whole: bool = True
    """False where some of the layer's rows are undefined, and may be left out before they reach the scale."""


@dataclass(frozen=True)
class Trained:
    """All that one scale is trained on, in the order of the layers."""

    figure: Figure
    parts: tuple[Mapped, ...]

    @classmethod
    def on(cls, figure: Figure, panel: Panel, aesthetics: Collection[str]) -> "Trained":
        parts = []
        for layer in panel.layers:
            if frame := layer.frame:
                is_whole = not any(has_missing(frame.table[column]) for column in layer.mapping.values())
                columns = [column for aesthetic, column in layer.mapping.items() if aesthetic in aesthetics]
                parts += [Mapped(frame.table[column], frame, column, is_whole) for column in columns]
            for aesthetic, constant in (layer.constants | layer.literals).items():
                if aesthetic in aesthetics:
                    parts.append(Mapped(texts([constant]) if isinstance(constant, str) else np.array([constant])))
        return cls(figure, tuple(parts))

    @property
    def numbers(self) -> Array:
        return np.concatenate([np.empty(0), *(part.values for part in self.parts if not is_text(part.values))])

    @property
    def finite(self) -> Array:
        numbers = self.numbers
        return numbers[np.isfinite(numbers)]

    @property
    def has_dates(self) -> bool:
        return any(part.frame and part.frame.variables[part.column].kind == "date" for part in self.parts)

    def finds(self, levels: Sequence[str]) -> bool:
        """Whether ggplot2 would find just these levels, in this order. It starts from the first layer's."""
        if not self.parts or any(level_set(part.values) - set(levels) for part in self.parts):
            return False
        first = self.parts[0]
        present = level_set(first.values)
        found = [level for level in self._levels(first) if level in present]
        # Text that is no factor makes some versions sort all the levels.
        return first.is_whole and found == list(levels) and all(map(self._levels, self.parts))

    def is_one_column(self) -> bool:
        return len({(part.frame, part.column) for part in self.parts}) == 1

    def levels_code(self, levels: Sequence[str], names: Names) -> Code:
        """The levels, by way of a factor that has them where there is one."""
        for part in self.parts:
            if part.frame and self._levels(part) == tuple(levels):
                return call("levels", names.within(part.frame, part.column))
        return value(list(levels))

    def _levels(self, part: Mapped) -> tuple[str, ...]:
        return factor_levels(self.figure, part.frame, part.column) if part.frame else ()
