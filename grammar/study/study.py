"""What the spec and the data say together: the outcome, the events, the models and the fields."""

from dataclasses import dataclass

from ..common.spelling import fold
from ..common.words import Format
from ..engines.requests import Key, Request
from ..models.scorer import Scorer
from ..read.field import Field
from ..results import Rows
from ..spec.root import Spec
from .clusters import Cluster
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
    never_negative: bool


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
    outcome_sources: list[str]
    """The columns that the outcome is made from."""
    clusters: tuple[Cluster, ...]
    identifiers: frozenset[str]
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
        return self.spec.outcome is not None and fold(column) == fold(self.spec.outcome.column)

    @property
    def private_cluster(self) -> Cluster | None:
        """The finest of the clusters that may each be one person."""
        return max((own for own in self.clusters if own.is_private), key=lambda own: own.count, default=None)

    def score_sums(self, target: Target, model: str) -> dict[str, str]:
        return self.outcome.score_moments(target, target.scores[model], self.models[model].calibrated)

    def by_field(self, key: Key, target: Target | None = None) -> Request:
        """One request serves every event and every model. A `target` with scores of its own has its own."""
        targets = self.targets if target is None or target in self.targets else [target]
        summands = [summand for own in targets for summand in self.outcome.moments(own).values()]
        summands += [
            summand for own in targets for model in own.scores for summand in self.score_sums(own, model).values()
        ]
        return Request((key,), tuple(dict.fromkeys(summands)))

    def by_score(self, target: Target, model: str) -> Request:
        return Request((Key(target.scores[model]),), tuple(dict.fromkeys(self.outcome.moments(target).values())))
