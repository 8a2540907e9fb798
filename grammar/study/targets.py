"""What is assessed: each event, or the amount, with every model's score for it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Formula:
    """How one model's score for one event is made."""

    sql: str
    parts: int
    """How many classes' scores it adds up."""
    outputs: list[int]
    """Which of the model's own outputs add up to it, if the model can be called."""


@dataclass(frozen=True, eq=False)
class Target:
    event: str | None
    """None for an outcome that is no event."""
    label: str
    """The labels that count as 1, if the outcome has labels."""
    others: str
    """The labels that count as 0."""
    outcome: str
    """The column of 0 and 1, or of amounts."""
    scores: dict[str, str]
    """Each model's column."""
    formulas: dict[str, Formula]
