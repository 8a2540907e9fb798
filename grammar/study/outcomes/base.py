"""What every kind of outcome must say of itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal

from ...common.tables import Array
from ...common.words import Format
from ...errors import quoted
from ...spec.root import Spec
from ..census import Range
from ..tally import Tally
from ..targets import Target
from ..variance import Intervals

Trait = Literal["binary", "continuous", "never negative"]
"""What a stat may need of the outcome."""


@dataclass(frozen=True)
class Outcome(ABC):
    """A kind of outcome owns its sums, metrics, intervals and words. Nothing else asks which kind it is."""

    standard_set: ClassVar[tuple[object, ...]]
    """The diagnostics of a spec that lists none, as a spec would list them."""
    leading_metric: ClassVar[str]
    """The one that groups are compared by, unless another is named."""
    paired_metrics: ClassVar[tuple[str, ...]] = ()
    """The metrics that set a model against the first."""
    has_events: ClassVar[bool] = False
    """Whether each row is an event or is not, so that the outcome parts the rows in two."""
    ceiling: ClassVar[float | None] = None
    """The highest that a row's outcome can be. A prediction then lies between 0 and this."""

    spec: Spec
    spread: Range
    """Of the outcome's values."""

    @classmethod
    @abstractmethod
    def describes(cls, spec: Spec, spread: Range, has_labels: bool) -> bool:
        """Whether an outcome with these values is of this kind."""

    # Sums

    @property
    def weighted(self) -> bool:
        return bool(self.spec.weight or self.spec.exposure)

    @property
    def centre(self) -> float:
        """Squares are taken about this value, so that they keep their digits."""
        return 0.0

    def times_w(self, value: str) -> str:
        return f"w * {value}" if self.weighted else value

    def rate(self, target: Target) -> str:
        """SQL for a row's outcome on the score's scale."""
        return f"({target.outcome} / w)" if self.spec.exposure else target.outcome

    @abstractmethod
    def moments(self, target: Target) -> dict[str, str]:
        """The summand behind each of a tally's sums. Those that coincide are summed once."""

    @abstractmethod
    def total(self, tally: Tally) -> Array:
        """How many events, or how much of the amount, each entry holds."""

    # Metrics and intervals

    @property
    @abstractmethod
    def metrics(self) -> tuple[str, ...]:
        """Those that every report on it has."""

    @abstractmethod
    def why_not(self, trait: Trait) -> str | None:
        """Why a stat that needs this cannot serve the outcome, or None if it can."""

    @abstractmethod
    def why_unranked(self, whole: Tally) -> str | None:
        """Why no ranking of these rows can be judged, or None if one can."""

    @abstractmethod
    def informative_rows(self, whole: Tally) -> float:
        """The rows that the outcome's variance rests on."""

    @abstractmethod
    def intervals(self, tally: Tally, whole: Tally, level: float, narrowing: float) -> Intervals:
        """For each entry's mean. `narrowing` scales the variance, where a model explains part of it."""

    @abstractmethod
    def standard_error(self, tally: Tally) -> Array:
        """Of each entry's mean."""

    def p_too_low(self, tally: Tally, score: Array) -> Array | None:
        """For each entry, the p-value that this mean score is too low, if the kind has such a test."""
        return None

    # Words

    @property
    def label(self) -> str:
        return self.spec.label_of(self.spec.outcome.column)

    @property
    @abstractmethod
    def format(self) -> Format:
        """Of its mean, and of a prediction of it."""

    @abstractmethod
    def event_named(self, label: str) -> str | None:
        """What results call the event whose rows have this label."""

    @abstractmethod
    def words(self, target: Target, several: bool) -> dict[str, str]:
        """`events_noun`, `measure`, `Measure` and `average`, for templates. `several` if other classes are assessed."""

    @abstractmethod
    def described(self, targets: list[Target]) -> str:
        """What is assessed, as the start of a sentence."""

    def footnote(self, targets: list[Target]) -> str:
        """What a figure must say for its words to be understood."""
        return ""

    def about(self, targets: list[Target]) -> str:
        if self.spec.weight:
            return f"{self.described(targets)}, weighted by {quoted(self.spec.label_of(self.spec.weight))}."
        if self.spec.exposure:
            return f"{self.described(targets)}, over the exposure {quoted(self.spec.label_of(self.spec.exposure))}."
        return f"{self.described(targets)}."


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
