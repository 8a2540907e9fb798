"""No outcome at all: the rows have been scored, and what happens is not known yet."""

from collections.abc import Callable
from typing import NoReturn

from ...common.tables import Array
from ...common.words import Format
from ...engines.requests import COUNT
from ...spec.root import Spec
from ..census import Range
from ..moments import Gaps
from ..tally import Tally
from ..targets import Target
from .base import Outcome, Trait


def _no_interval() -> NoReturn:
    raise AssertionError("a stat that takes intervals needs an outcome")


class NoOutcome(Outcome):
    standard_set = ("summary", "distribution")
    leading_metric = "score_mean"

    @classmethod
    def describes(cls, spec: Spec, spread: Range, has_labels: bool) -> bool:
        return spec.outcome is None

    def moments(self, target: Target) -> dict[str, str]:
        w, ww = ("w", "w * w") if self.weighted else (COUNT, COUNT)
        return {"w": w, "n": COUNT, "ww": ww} | dict.fromkeys(("wy", "nonzero", "wwd", "wwdd"), target.outcome)

    def score_moments(self, target: Target, score: str, calibrated: bool) -> dict[str, str]:
        return super().score_moments(target, score, calibrated=False)

    def total(self, tally: Tally) -> Array:
        return tally["wy"]

    @property
    def metrics(self) -> tuple[str, ...]:
        return ("score_mean",)

    def why_not(self, trait: Trait) -> str:
        return "it needs to know what really happened. Add `outcome:` with a column of the data"

    def why_unranked(self, whole: Tally) -> str:
        return "There is no outcome to judge the ranking by."

    def informative(self, tally: Tally) -> Array:
        _no_interval()

    def unit_variance(self, mean: Array) -> Array:
        _no_interval()

    def size(self, gaps: Gaps, pool: Callable[[], Gaps]) -> tuple[Array, Array]:
        _no_interval()

    def bounds(self, mean: Array, size: Array, level: float) -> tuple[Array, Array]:
        _no_interval()

    def tail(self, mean: Array, size: Array, expected: Array) -> Array:
        _no_interval()

    @property
    def format(self) -> Format:
        return "number"

    def event_named(self, label: str) -> str | None:
        return label or None

    def words(self, target: Target, several: bool) -> dict[str, str]:
        words = {"events_noun": self.spec.nouns.events or "events", "measure": "outcome", "Measure": "Outcome"}
        return words | {"average": "mean outcome", "score_name": f"Score for {target.event}" if several else "Score"}

    def described(self, targets: list[Target]) -> str:
        return "There is no outcome, so this describes the scores and does not judge them"
