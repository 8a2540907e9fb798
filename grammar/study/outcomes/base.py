"""What every kind of outcome must say of itself."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal

from ...common.tables import Array
from ...common.words import Format
from ...engines import sql
from ...errors import quoted
from ...spec.root import Spec
from ..census import Range
from ..moments import Gaps
from ..tally import Tally
from ..targets import Target

Trait = Literal["an outcome", "binary", "continuous", "never negative"]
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

    def score_moments(self, target: Target, score: str, calibrated: bool) -> dict[str, str]:
        """The summands of one model's own sums. No variance is taken around a score that only ranks."""
        if not calibrated:
            return {"ws": self.times_w(score)}
        we = self.times_w(self.centred(score))
        wd = self.weighted_outcome(target)
        return {"ws": self.times_w(score), "wwe": self.times_w(we), "wwde": f"{wd} * {we}", "wwee": f"{we} * {we}"}

    def centred(self, value: str) -> str:
        return f"({value} - {sql.number(self.centre)})" if self.centre else value

    def weighted_outcome(self, target: Target) -> str:
        """SQL for w (y - `centre`). An outcome over an exposure is that total already."""
        return target.outcome if self.spec.exposure else self.times_w(self.centred(target.outcome))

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

    @property
    def has_spread_errors(self) -> bool:
        """Whether single rows' errors form a cloud. Where the outcome takes few values, they lie along a few lines."""
        return True

    @property
    def never_negative(self) -> bool:
        return self.spread.low >= 0

    @abstractmethod
    def informative(self, tally: Tally) -> Array:
        """For each entry, the rows that the outcome's variance rests on; or in a tally of clusters, the clusters."""

    # Each kind has a variance of the form unit_variance(mean) / size. Clusters then shrink the size, whatever the kind.

    @abstractmethod
    def unit_variance(self, mean: Array) -> Array:
        """That of one row, or of one unit of exposure."""

    @abstractmethod
    def size(self, gaps: Gaps, pool: Callable[[], Gaps]) -> tuple[Array, Array]:
        """Each entry's effective size if rows are independent, and the degrees of freedom that it rests on.

        `pool` gives one entry, for rows that include all of these, from which a small entry may borrow.
        """

    @abstractmethod
    def bounds(self, mean: Array, size: Array, level: float) -> tuple[Array, Array]:
        """The interval of each mean; undefined where the size is too small to give one."""

    @abstractmethod
    def tail(self, mean: Array, size: Array, expected: Array) -> Array:
        """The chance of a mean this far from the expected one, or further on the same side."""

    def plain_variance(self, gaps: Gaps) -> Array:
        """Of each mean, as the textbook has it for independent rows."""
        return gaps.sample_variance

    def p_too_low(self, mean: Array, size: Array, score: Array) -> Array | None:
        """For each entry, the p-value that this mean score is too low, if the kind has such a test."""
        return None

    # Words

    @property
    def label(self) -> str:
        return self.spec.label_of(self.spec.outcome_column or "outcome")

    @property
    @abstractmethod
    def format(self) -> Format:
        """Of its mean, and of a prediction of it."""

    @abstractmethod
    def event_named(self, label: str) -> str | None:
        """What results call the event whose rows have this label."""

    @abstractmethod
    def words(self, target: Target, several: bool) -> dict[str, str]:
        """`events_noun`, `measure`, `Measure` and `average`, for templates; perhaps `score_name`.

        `several` says that other classes are assessed too.
        """

    @abstractmethod
    def described(self, targets: list[Target]) -> str:
        """What is assessed, as the start of a sentence."""

    def footnote(self, targets: list[Target]) -> str:
        """What a figure must say for its words to be understood."""
        return ""

    def about(self, targets: list[Target]) -> str:
        spec, about = self.spec, self.described(targets)
        if spec.weight:
            about += f", weighted by {quoted(spec.label_of(spec.weight))}"
        if spec.exposure:
            about += f", over the exposure {quoted(spec.label_of(spec.exposure))}"
        if spec.count:
            about += f". Each row stands for as many as {quoted(spec.label_of(spec.count))} says"
        return f"{about}."


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
