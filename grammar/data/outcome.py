"""Settles what kind of outcome there is, and which labels are the event."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from ..errors import Problems, SpecError, choices, listing, quoted
from ..spec.root import Outcome
from ..words import exact

MOST_LABELS = 1000
_OBVIOUS = (("1", "0"), ("yes", "no"), ("y", "n"))


def canonical(label: object) -> str:
    """One spelling for all the ways in which a label may be stored or typed."""
    text = str(label).strip().casefold()
    if text[:1] == "0" and text[1:2].isdecimal():
        return text
    try:
        number = float({"true": "1", "false": "0"}.get(text, text).replace("_", "x"))
    except ValueError:
        return text
    return exact(number) if math.isfinite(number) else text


def obvious_event(labels: Iterable[str]) -> str | None:
    return next((yes for yes, no in _OBVIOUS if set(labels) <= {yes, no}), None)


@dataclass(frozen=True)
class Class:
    label: str
    """The commonest spelling."""
    stored: tuple[str | float, ...]
    rows: int


def classes_of(counts: dict[str | float, int]) -> dict[str, Class]:
    """The outcome's values, gathered under their canonical labels."""
    spellings: dict[str, list[str | float]] = {}
    for value in sorted(counts, key=lambda value: (-counts[value], value)):
        spellings.setdefault(canonical(value), []).append(value)
    found = {
        name: Class(
            values[0] if isinstance(values[0], str) else exact(values[0]),
            tuple(values),
            sum(map(counts.__getitem__, values)),
        )
        for name, values in spellings.items()
    }
    return dict(sorted(found.items(), key=lambda item: min(item[1].stored)))


def events_of(
    outcome: Outcome, classes: dict[str, Class] | None, numeric: bool, scored: list[str], exposure: bool
) -> list[list[str]] | None:
    """Each event to assess, as its canonical labels; None for a continuous outcome.

    `classes` is None where there are too many values to list. `scored` names the classes that have their own scores.
    """
    name = quoted(outcome.column)
    if exposure and outcome.type in ("binary", "multiclass"):
        raise SpecError(
            "with `exposure` the outcome is a total, such as a count of claims. Remove `type`, or use `weight`.",
            "outcome",
            "type",
        )
    if outcome.type == "continuous" and outcome.positive:
        raise SpecError("a continuous outcome has no `positive` label. Remove one of the two.", "outcome", "positive")
    if outcome.negative and not outcome.positive:
        raise SpecError("`negative` needs `positive` beside it.", "outcome", "negative")
    if classes is None:
        if numeric and not outcome.positive and not scored and outcome.type in (None, "continuous"):
            return None
        raise SpecError(f"{name} has too many distinct values to be labels. Is it the right column?", "outcome")
    found = ", ".join(f"{quoted(c.label)} ({c.rows:,})" for c in list(classes.values())[:20]) + " and more" * (
        len(classes) > 20
    )
    if outcome.positive:
        return [_named(outcome, classes, scored, found)]
    obvious = obvious_event(classes)
    if outcome.type == "continuous" or (exposure and numeric):
        if not numeric:
            raise SpecError(f"a continuous outcome must be a number, but {name} holds {found}.", "outcome")
        return None
    if obvious and outcome.type != "multiclass" and len(scored) < 3:
        return [[obvious]]
    if scored and outcome.type != "binary":
        return [[label] for label in scored]
    if outcome.type == "multiclass":
        raise SpecError(
            "several classes need a score each, as `score: {class: column}`, or a `model`.", "outcome", "type"
        )
    whole = numeric and all(float(c.stored[0]).is_integer() for c in classes.values())
    if numeric and outcome.type is None and not (whole and len(classes) <= 10):
        return None
    raise SpecError(
        f"which label of {name} is the event? It holds {found}. Name it with `positive`, as in "
        f"`outcome: {{column: {outcome.column}, positive: {next(reversed(classes.values())).label}}}`"
        + (", or add `type: continuous` if these are amounts." if numeric else "."),
        "outcome",
    )


def _named(outcome: Outcome, classes: dict[str, Class], scored: list[str], found: str) -> list[str]:
    problems = Problems()
    known = [c.label for c in classes.values()]
    opposite = {no: yes for yes, no in _OBVIOUS} | dict(_OBVIOUS)
    for key, labels in (("positive", outcome.positive), ("negative", outcome.negative)):
        for index, label in enumerate(labels):
            # A quarter without a single event is no typing slip.
            if canonical(label) not in (*classes, *scored) and set(classes) != {opposite.get(canonical(label))}:
                hint = choices(label, known).partition("Choose")[0]
                problems.add(
                    f"{quoted(outcome.column)} has no label {quoted(label)}. {hint}It holds {found}.",
                    "outcome",
                    key,
                    index,
                )
    if both := set(map(canonical, outcome.positive)) & set(map(canonical, outcome.negative)):
        problems.add(f"{listing(sorted(both))} cannot be both `positive` and `negative`.", "outcome", "negative")
    problems.check()
    return list(dict.fromkeys(map(canonical, outcome.positive)))
