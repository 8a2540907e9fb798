"""What a script calls each frame and column."""

import re
import unicodedata
from dataclasses import dataclass

from ...grammar.common.names import numbered_if_taken
from ...grammar.figure import X_AESTHETICS, Y_AESTHETICS, Figure, Frame
from .helpers import FUNCTIONS
from .syntax import ARGUMENTS_OF_C, RESERVED, Code, symbol

_VARIABLES = RESERVED | {"plot", "here", "rev", "shown", "any", "svg", "cairo_pdf", *FUNCTIONS}
"""What a script uses as values. A data frame does not hide a function that is only called."""
_SPECIAL_COLUMNS = RESERVED | ARGUMENTS_OF_C | {"PANEL", "ROW", "COL", "SCALE_X", "SCALE_Y", "COORD", "keep.as.numeric"}
"""R or ggplot2 gives these a meaning even in backticks, as it does to many that start with a dot."""
_ANNOTATION_COLUMNS = frozenset({*X_AESTHETICS, *Y_AESTHETICS, "slope", "intercept", "label"})
"""ggplot2 makes a small table for an annotation, and would facet by such a column of it."""
_LONGEST = 60


@dataclass(frozen=True)
class Names:
    frames: dict[Frame, str]
    columns: dict[str, str]
    """A column has one name in all frames, since facets find it by name."""

    @classmethod
    def of(cls, figure: Figure) -> "Names":
        frames = _frame_names(figure)
        strips = {strip.column for panel in figure.panels if panel.facets for strip in panel.facets.strips}
        columns = list(dict.fromkeys(column for frame in frames for column in frame.table))
        return cls(frames, _column_names(columns, _SPECIAL_COLUMNS | (strips & _ANNOTATION_COLUMNS)))

    def frame(self, frame: Frame) -> Code:
        return Code(self.frames[frame])

    def column(self, column: str) -> Code:
        return symbol(self.columns[column])

    def within(self, frame: Frame, column: str) -> Code:
        return Code(f"{self.frame(frame)}${self.column(column)}")


def panel_name(row: int, column: int) -> str:
    return f"panel_{row + 1}_{column + 1}"


def _frame_names(figure: Figure) -> dict[Frame, str]:
    """In lower case, because they also name files."""
    taken = {*_VARIABLES, *(panel_name(r, c) for r, row in enumerate(figure.rows) for c in range(len(row)))}
    names: dict[Frame, str] = {}
    for panel in figure.panels:
        for frame in (panel.frame, *(layer.frame for layer in panel.layers)):
            if frame is not None and frame not in names:
                names[frame] = numbered_if_taken(_plain(frame.name, "table").lower(), {*taken, *names.values()})
    return names


def _column_names(columns: list[str], special: frozenset[str]) -> dict[str, str]:
    names = {column: column for column in columns if _is_usable(column) and column not in special}
    for column in columns:
        if column not in names:
            names[column] = numbered_if_taken(
                _plain(column, "field"), {*special, *_ANNOTATION_COLUMNS, *columns, *names.values()}
            )
    return names


def _is_usable(name: str) -> bool:
    """Only ASCII names are the same symbol in every locale."""
    return bool(re.fullmatch(f"[ -~]{{1,{_LONGEST}}}", name)) and name == name.strip() and not name.startswith(".")


def _plain(name: str, otherwise: str) -> str:
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    plain = "_".join(re.findall("[A-Za-z0-9]+", unaccented))[:_LONGEST]
    return plain if plain[:1].isalpha() else f"{otherwise}_{plain}".rstrip("_")
