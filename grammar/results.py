"""What building a spec gives: numbers, tables and figures, with nothing drawn or written yet."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from .common.tables import Table
from .common.words import Format, beside_limits, plural, series, unrounded
from .figure import Figure

FILTERED = "filtered by where"


@dataclass
class Rows:
    read: int = 0
    used: int = 0
    excluded: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """On the data as a whole."""

    def exclude(self, cause: str, count: int) -> None:
        if count:
            self.excluded[cause] = self.excluded.get(cause, 0) + count

    def causes(self) -> str:
        return series(
            f"{count:,} {'' if cause == FILTERED else 'for '}{cause}" for cause, count in self.excluded.items()
        )


@dataclass(frozen=True)
class Slice:
    field: str
    level: str
    label: str
    """The field's."""

    def __str__(self) -> str:
        return f"{self.label}: {self.level}"


@dataclass(frozen=True)
class Estimate:
    name: str
    value: float | None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, name: str, *numbers: float | None) -> "Estimate":
        """From the value, and perhaps the interval's ends. One that is not finite is undefined."""
        return cls(name, *(None if n is None or not math.isfinite(n) else float(n) for n in numbers))


@dataclass(frozen=True)
class Measurement:
    model: str
    metric: Estimate
    title: str
    format: Format


@dataclass(frozen=True)
class Sheet:
    """A table with what it takes to show it."""

    columns: Table
    titles: dict[str, str]
    formats: dict[str, Any]
    """For each column a format, or one for each row."""
    keys: tuple[str, ...]
    """The columns that say which group a row belongs to, starting with `model`."""


@dataclass(frozen=True)
class Limit:
    """What a check asks of a metric."""

    metric: str
    against: str | None
    use: Literal["value", "low", "high"]
    min: float | None
    max: float | None
    severity: Literal["error", "warn"]
    min_rows: int


@dataclass(frozen=True)
class Verdict:
    check: Limit
    model: str
    event: str | None
    slice: Slice | None
    value: float | None
    status: Literal["pass", "fail", "undefined"]
    excused: bool
    """Undefined in a slice under the check's `min_rows`."""

    @property
    def broken(self) -> bool:
        return self.status != "pass" and not self.excused

    @property
    def failed(self) -> bool:
        """Whether it sets the exit status."""
        return self.broken and self.check.severity == "error"

    @property
    def subject(self) -> str:
        subject = f"{self.check.metric} of {self.model}"
        if self.check.against:
            subject += f" minus {self.check.against}"
        if self.check.use != "value":
            subject += f" ({self.check.use} end of its interval)"
        return subject

    def __str__(self) -> str:
        ends = (("at least", self.check.min), ("at most", self.check.max))
        bounds = " and ".join(f"{word} {unrounded(bound)}" for word, bound in ends if bound is not None)
        excuse = f" (excused, with under {plural(self.check.min_rows, 'row')})" if self.excused else ""
        return f"{self.subject} is {self._value_in_words()}; it must be {bounds}{excuse}."

    def _value_in_words(self) -> str:
        if self.value is None:
            return "undefined"
        return beside_limits(self.value, [bound for bound in (self.check.min, self.check.max) if bound is not None])


@dataclass(frozen=True)
class CheckCounts:
    """How many checks ended in each way."""

    passed: int
    failed: int
    warned: int
    excused: int

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.warned + self.excused

    def __str__(self) -> str:
        if self.passed == self.total:
            return f"Every check passed ({self.total:,})"
        if self.excused == self.total:
            return f"No check could be judged ({self.total:,})"
        parts = [f"{plural(self.passed, 'check')} passed"]
        others = {"failed": self.failed, "raised a warning": self.warned, "could not be judged": self.excused}
        parts += [f"{count:,} {ending}" for ending, count in others.items() if count]
        return f"{', '.join(parts[:-1])}, and {parts[-1]}"


@dataclass(frozen=True)
class Item:
    """One diagnostic on one page."""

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


@dataclass
class Section:
    """Everything for one event in one slice. One that sets several classes side by side has no event and no metrics."""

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
    def check_counts(self) -> CheckCounts:
        verdicts = self.verdicts
        return CheckCounts(
            passed=sum(verdict.status == "pass" for verdict in verdicts),
            failed=sum(verdict.failed for verdict in verdicts),
            warned=sum(verdict.broken and not verdict.failed for verdict in verdicts),
            excused=sum(verdict.excused for verdict in verdicts),
        )

    @property
    def notes(self) -> list[str]:
        own = [
            f"{section.label}: {note}" if section.name else note for section in self.sections for note in section.notes
        ]
        return list(dict.fromkeys(self.rows.notes + own))
