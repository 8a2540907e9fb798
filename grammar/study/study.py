"""What the spec and the data say together, settled once: the kind of outcome, the events, the models, the fields."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..engines.requests import COUNT
from ..read.field import Field as Field

if TYPE_CHECKING:
    from ..models.scorer import Scorer
    from ..spec.root import Spec


@dataclass(frozen=True)
class ModelFacts:
    name: str
    reversed: bool
    calibrated: bool
    """Whether its scores are on the outcome's own scale, and do not merely rank."""
    color: str
    scorer: "Scorer | None"
    features: tuple[Field, ...]


@dataclass(frozen=True)
class Formula:
    """How one model's score for one event is made."""

    sql: str
    parts: int
    """How many classes' scores it adds up."""
    outputs: list[int]
    """Which of the model's own outputs add up to it, if the model can be called."""


@dataclass(frozen=True)
class Target:
    """One event to assess, or the continuous outcome."""

    event: str | None
    others: str
    counted: str
    """With `exposure`, the label whose rows are counted, if the outcome has labels."""
    outcome: str
    """The column of 0 and 1, or of amounts."""
    scores: dict[str, str]
    """Each model's column."""
    formulas: dict[str, Formula]


@dataclass(frozen=True)
class Setting:
    spec: "Spec"
    binary: bool
    targets: list[Target]
    models: dict[str, ModelFacts]
    fields: dict[str, Field]
    """By each spelling that the spec uses."""
    spare: list[str]
    """The fields that are no outcome, score or weight, where a diagnostic asked for all of them."""
    labels: Field | None
    """The outcome's labels as a field."""
    equal_weights: bool
    counts: bool
    """Whether the outcome is a count over an exposure."""
    never_negative: bool
    centre: float

    @property
    def weighted(self) -> bool:
        return bool(self.spec.weight or self.spec.exposure)

    @property
    def several(self) -> bool:
        return len(self.models) > 1

    @property
    def calibrated(self) -> bool:
        return all(model.calibrated for model in self.models.values())

    def moments(self, target: Target) -> dict[str, str]:
        """The summands of a tally. Many coincide without weights or for a 0/1 outcome, and are then summed once."""
        y = target.outcome
        w, ww = ("w", "w * w") if self.weighted else (COUNT, COUNT)
        wy = f"w * {y}" if self.spec.weight else y
        if self.binary:
            wwy = f"w * w * {y}" if self.weighted else y
            return {"w": w, "wy": wy, "n": COUNT, "nonzero": y, "ww": ww, "wwd": wwy, "wwdd": wwy}
        wd = f"({wy} - {w} * CAST('{self.centre!r}' AS DOUBLE))"
        nonzero = f"CAST({y} <> 0 AS TINYINT)"
        return {
            "w": w,
            "wy": wy,
            "n": COUNT,
            "nonzero": nonzero,
            "ww": ww,
            "wwd": self.times_w(wd),
            "wwdd": f"{wd} * {wd}",
        }

    def times_w(self, value: str) -> str:
        return f"w * {value}" if self.weighted else value

    def rate(self, target: Target) -> str:
        """A row's outcome on the score's scale."""
        return f"({target.outcome} / w)" if self.spec.exposure else target.outcome
