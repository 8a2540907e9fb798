"""What compiling a spec gives: numbers, tables and neutral figures, with nothing drawn or written yet."""

from dataclasses import dataclass, field
from typing import Any

from .common.words import Format
from .compile.checks import Verdict
from .compile.compute import Sheet
from .figure import Figure
from .stats.base import Metric
from .study.census import Rows
from .study.group import Slice


@dataclass(frozen=True)
class Item:
    """One diagnostic, for one event in one slice."""

    id: str
    kind: str
    stem: str
    """The name of its files."""
    event: str | None
    slice: Slice | None
    title: str
    caption: str
    guide: str
    notes: list[str]
    sheet: Sheet
    tabular: bool
    """Whether the table is meant to be read, and not merely to back the figure."""
    figure: Figure | None
    entry: Any
    """The part of the spec that asks for it."""


@dataclass(frozen=True)
class Measurement:
    model: str
    metric: Metric
    title: str
    format: Format


@dataclass
class Section:
    """Everything for one event in one slice."""

    event: str | None
    slice: Slice | None
    name: str
    """Safe in a file name, and blank for a report's only event over the whole."""
    label: str
    measurements: list[Measurement] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Compiled:
    name: str
    title: str
    description: str
    outcome: str
    """The outcome's column."""
    about: str
    """What the outcome and the event are, in words."""
    spec_text: str
    provenance: dict[str, Any]
    patterns: list[str] | None
    """The spec's paths; None where code or objects took part, so that files alone do not settle the results."""
    inputs: list[tuple[str, str]]
    """The name and SHA-256 of each file, in the order of `patterns`."""
    rows: Rows
    models: dict[str, str]
    """Each one's colour."""
    sections: list[Section]

    @property
    def items(self) -> list[Item]:
        return [item for section in self.sections for item in section.items]

    @property
    def verdicts(self) -> list[Verdict]:
        return [verdict for section in self.sections for verdict in section.verdicts]

    @property
    def notes(self) -> list[str]:
        own = [
            f"{section.label}: {note}" if section.name else note for section in self.sections for note in section.notes
        ]
        return list(dict.fromkeys(self.rows.notes + own))
