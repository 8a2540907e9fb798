"""One class for each kind of outcome."""

from ...spec.root import Spec
from ..census import Range
from .amount import Amount
from .base import Outcome, Trait
from .count import Count
from .event import Event
from .none import NoOutcome
from .signed import SignedAmount

__all__ = ["NoOutcome", "Outcome", "Trait", "outcome_of"]

_KINDS: tuple[type[Outcome], ...] = (NoOutcome, Event, Count, Amount, SignedAmount)
"""The first that describes an outcome is its kind."""


def outcome_of(spec: Spec, spread: Range, has_labels: bool) -> Outcome:
    return next(kind(spec, spread) for kind in _KINDS if kind.describes(spec, spread, has_labels))
