"""Settles what kind of outcome there is, and which labels are the event."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..common.spelling import canonical, is_slip
from ..common.words import exact, plural
from ..errors import Problems, SpecError, choices, listing, quoted
from ..read.column import Column
from ..spec.root import OutcomeSpec

MOST_LABELS = 1000
BINARY_CODES = (-1.0, 0.0, 1.0, 2.0)
_BINARY_CODINGS = ((0.0, 1.0), (1.0, 2.0), (-1.0, 1.0))
_OBVIOUS = (("1", "0"), ("yes", "no"), ("y", "n"))


def obvious_event(labels: Iterable[str]) -> str | None:
    return next((yes for yes, no in _OBVIOUS if set(labels) <= {yes, no}), None)


@dataclass(frozen=True)
class Class:
    label: str
    """The commonest spelling."""
    stored: tuple[str | float, ...]
    rows: int


@dataclass(frozen=True)
class OutcomeValues:
    """What the outcome holds."""

    classes: dict[str, Class] | None
    """None where there are too many values to list."""
    counts: dict[str | float, int]
    """The rows of each stored value; where there are too many, only of those in `BINARY_CODES`."""
    rows: int


def as_named(column: Column, outcome: OutcomeSpec, exposure: bool) -> Column:
    """Long codes are amounts if the spec says so. Value labels give way to their codes, unless it names labels."""
    is_amount = outcome.type == "continuous" or (exposure and not outcome.positive)
    if column.exact and is_amount:
        return replace(column, kind="number")
    if column.twin != "code":
        return column
    labels = set(map(canonical, column.order))
    if outcome.positive:
        by_label = set(map(canonical, outcome.positive)) <= labels or not canonical(outcome.positive[0]).isdecimal()
    else:
        by_label = not is_amount and (len(labels) > 2 or bool(obvious_event(labels)))
    return column if by_label else column.codes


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
    outcome: OutcomeSpec, labels: OutcomeValues, numeric: bool, scored: list[str], exposure: bool
) -> list[list[str]] | None:
    """Each event to assess, as its canonical labels; None for a continuous outcome.

    `scored` names the classes that have their own scores.
    """
    _check_options(outcome, exposure)
    name, classes = quoted(outcome.column), labels.classes
    if numeric and not (outcome.positive or outcome.type or exposure or scored):
        _refuse_strays(outcome, labels)
    if classes is None:
        if numeric and not outcome.positive and not scored and outcome.type in (None, "continuous"):
            return None
        raise SpecError(f"{name} has too many distinct values to be labels. Is it the right column?", "outcome")
    if outcome.positive:
        return [_named(outcome, classes, scored)]
    if outcome.type == "continuous" or (exposure and numeric):
        if not numeric:
            raise SpecError(f"a continuous outcome must be a number, but {name} holds {_listed(classes)}.", "outcome")
        return None
    return _unnamed(outcome, classes, numeric, scored)


def _check_options(outcome: OutcomeSpec, exposure: bool) -> None:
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


def _listed(classes: dict[str, Class]) -> str:
    shown = ", ".join(f"{quoted(found.label)} ({found.rows:,})" for found in list(classes.values())[:20])
    return f"{shown} and more" if len(classes) > 20 else shown


def _refuse_strays(outcome: OutcomeSpec, labels: OutcomeValues) -> None:
    """An outcome that is binary but for a few values would otherwise pass for an amount."""
    for low, high in _BINARY_CODINGS:
        rarer = min(labels.counts.get(low, 0), labels.counts.get(high, 0))
        strays = labels.rows - labels.counts.get(low, 0) - labels.counts.get(high, 0)
        one_value = low == 0 and labels.classes is not None and len(labels.classes) == 3
        # Amounts that are nearly all zero may be exactly 1 now and then.
        few_rows = strays < labels.rows / 100 and strays <= 10 * rarer
        if rarer and strays and (one_value or few_rows):
            held = f": it holds {_listed(labels.classes)}" if labels.classes else ""
            raise SpecError(
                f"{quoted(outcome.column)} is {exact(low)} or {exact(high)} in all but {plural(strays, 'row')}{held}. "
                f"To leave those out, name the event with `positive` and the rest with `negative`, as in `outcome: "
                f"{{column: {outcome.column}, positive: {exact(high)}, negative: {exact(low)}}}`; or add `type: "
                "continuous` if these are amounts.",
                "outcome",
            )


def _unnamed(
    outcome: OutcomeSpec, classes: dict[str, Class], numeric: bool, scored: list[str]
) -> list[list[str]] | None:
    """The events where the spec names none."""
    obvious = obvious_event(classes)
    if obvious and outcome.type != "multiclass" and len(scored) < 3:
        return [[obvious]]
    if scored and outcome.type != "binary":
        _refuse_slips(outcome, classes, scored, "Mend the label in the data or under `data.columns`.")
        return [[label] for label in scored]
    if outcome.type == "multiclass":
        raise SpecError(
            "several classes need a score each, as `score: {class: column}`, or a `model`.", "outcome", "type"
        )
    whole = numeric and all(float(c.stored[0]).is_integer() for c in classes.values())
    if numeric and outcome.type is None and not (whole and len(classes) <= 10):
        return None
    rarest = min(reversed(classes.values()), key=lambda found: found.rows)
    raise SpecError(
        f"which label of {quoted(outcome.column)} is the event? It holds {_listed(classes)}. Name it with `positive`, "
        f"as in `outcome: {{column: {outcome.column}, positive: {rarest.label}}}`"
        + (", or add `type: continuous` if these are amounts, or `out_of` if they count events." if numeric else "."),
        "outcome",
    )


def _refuse_slips(outcome: OutcomeSpec, classes: dict[str, Class], events: list[str], remedy: str) -> None:
    """A misspelt event would count as a non-event."""
    for event in events:
        for name, found in classes.items():
            if name not in events and isinstance(found.stored[0], str) and is_slip(event, name):
                raise SpecError(
                    f"{quoted(outcome.column)} has {quoted(found.label)} in {plural(found.rows, 'row')}, which looks "
                    f"like a slip for {quoted(classes[event].label if event in classes else event)} and would count "
                    f"as a non-event. {remedy}",
                    "outcome",
                )


def _named(outcome: OutcomeSpec, classes: dict[str, Class], scored: list[str]) -> list[str]:
    problems = Problems()
    known = [c.label for c in classes.values()]
    opposite = {no: yes for yes, no in _OBVIOUS} | dict(_OBVIOUS)
    for key, labels in (("positive", outcome.positive), ("negative", outcome.negative)):
        for index, label in enumerate(labels):
            # A quarter without a single event is no typing slip.
            if canonical(label) not in (*classes, *scored) and set(classes) != {opposite.get(canonical(label))}:
                hint = choices(label, known).partition("Choose")[0]
                problems.add(
                    f"{quoted(outcome.column)} has no label {quoted(label)}. {hint}It holds {_listed(classes)}.",
                    "outcome",
                    key,
                    index,
                )
    if both := set(map(canonical, outcome.positive)) & set(map(canonical, outcome.negative)):
        problems.add(f"{listing(sorted(both))} cannot be both `positive` and `negative`.", "outcome", "negative")
    problems.check()
    event = list(dict.fromkeys(map(canonical, outcome.positive)))
    # A label with a score of its own is meant, and so is the only non-event.
    others = {name: found for name, found in classes.items() if name in event or name not in scored}
    if not outcome.negative and len(classes.keys() - event) > 1:
        remedy = "If it is the event, add it to `positive`. If it is not, list all the non-events under `negative`."
        _refuse_slips(outcome, others, event, remedy)
    return event
