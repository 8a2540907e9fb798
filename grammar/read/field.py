"""A column of the prepared rows, as requests and models refer to it."""

from dataclasses import dataclass, field
from typing import Any

from ..engines.requests import Key
from ..spec.cutting import FieldSpec
from .column import ColumnKind


@dataclass(frozen=True)
class Field:
    name: str
    kind: ColumnKind
    key: Key
    native: str
    """The column that holds it as a model wants it, where one does."""
    dtype: Any = None
    whole: bool = False
    order: tuple[str, ...] = ()
    """The order of its levels, where the spec or the table declares one."""
    named: frozenset[str] = frozenset()
    """The levels that the spec names, in their canonical spelling."""
    value_labels: tuple[tuple[str, float], ...] = ()
    """Each label with its code, where the file has both."""
    from_text: bool = False
    table_rows: int = 0
    """The rows of the whole table, where that is known."""
    options: FieldSpec = field(default_factory=FieldSpec)
    """What `fields` says of it."""

    @property
    def label(self) -> str:
        return self.options.label or self.name
