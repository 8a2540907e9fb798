"""What the spec and the data say together: the outcome, the events, the models and the fields."""

from dataclasses import dataclass

from ..common.spelling import fold
from ..common.words import Format
from ..engines.requests import Key, Request
from ..models.scorer import Scorer
from ..read.field import Field
from ..results import Rows
from ..spec.root import Spec
from .outcomes import Outcome
from .targets import Target


@dataclass(frozen=True, eq=False)
class ModelFacts:
    name: str
    reversed: bool
    calibrated: bool
    """Whether its scores are on the outcome's own scale, and do not merely rank."""
    color: str
    scorer: Scorer | None
    features: tuple[Field, ...]
    label: str | None
    """What `fields` calls its column of scores."""
    format: Format
    """Of its scores."""


@dataclass(frozen=True)
class Study:
    spec: Spec
    outcome: Outcome
    targets: list[Target]
    models: dict[str, ModelFacts]
    fields: dict[str, Field]
    """By each spelling that the spec uses, and by the data's own."""
    column_names: list[str]
    """All that the data has, whether or not they were read."""
    other_fields: list[str]
    """The fields that are no outcome, score or weight, where a diagnostic asked for all of them."""
    labels: Field | None
    """The outcome's labels as a field."""
    two_labels: bool
    """Whether those labels say no more than whether a row is the event."""
    equal_weights: bool
    rows: Rows

    @property
    def several(self) -> bool:
        return len(self.models) > 1

    @property
    def calibrated(self) -> bool:
        return all(model.calibrated for model in self.models.values())

    def has_column(self, name: str) -> bool:
        return any(fold(name) == fold(column) for column in self.column_names)

    def is_outcome(self, column: str) -> bool:
        return fold(column) == fold(self.spec.outcome.column)

    def by_field(self, key: Key) -> Request:
        """One request serves every event and every model."""
        summands = [summand for target in self.targets for summand in self.outcome.moments(target).values()]
        summands += [self.outcome.times_w(score) for target in self.targets for score in target.scores.values()]
        return Request((key,), tuple(dict.fromkeys(summands)))

    def by_score(self, target: Target, model: str) -> Request:
        return Request((Key(target.scores[model]),), tuple(dict.fromkeys(self.outcome.moments(target).values())))
