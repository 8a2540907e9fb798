"""What happened against what was predicted, as counts."""

import numpy as np
from pydantic import Field

from ..common.tables import Array, Table, ratio, table_of
from ..common.words import percent, series
from ..engines.requests import Key
from ..errors import SpecError, quoted
from ..spec.options import Options
from ..study.cuts import written
from ..study.group import Group
from ..study.study import Study
from .base import ROWS, WEIGHT, Col, Stat, StatResult
from .curves import BUCKET_NOTE, entries_at
from .phrases import events_noun, or_beyond, share_noun

_USUAL_THRESHOLD = 0.5
_UNSCORED = "(no score)"


class ConfusionOptions(Options):
    at: float | None = Field(
        default=None,
        description="The threshold; 0.5 by default. Several classes are counted by the likeliest, unless it is given.",
    )


class ConfusionStat(Stat, ConfusionOptions):
    """The rows of each actual and predicted class."""

    name = "confusion"
    needs = ("binary",)
    columns = {
        "actual": Col("{outcome_name}, actual", "text"),
        "predicted": Col("{outcome_name}, predicted", "text"),
        "n": ROWS,
        "weight": WEIGHT,
        "share": Col("Share of the actual class", "percent"),
    }
    values = {
        "at": Col("The threshold, in words", "text"),
        "right": Col("The share that is predicted rightly", "percent"),
        "recall": Col("The share of events that the threshold selects", "percent"),
        "false_alarms": Col("The share of the rest that it selects", "percent"),
        "catch": Col("What the threshold selects, in a sentence", "text"),
        "most_missed": Col("Of several classes, the one with the highest share of mistakes, and that share", "text"),
    }

    def covers_all_events(self, study: Study) -> bool:
        return self.at is None and len(study.targets) > 1

    def check(self, study: Study) -> None:
        for model in study.models.values():
            if self.at is None and len(study.targets) == 1 and not model.calibrated:
                raise SpecError(f"{quoted(model.name)} only ranks, so there is no usual threshold. Give one as `at`.")

    def compute(self, group: Group) -> StatResult:
        if self.covers_all_events(group.study):
            labels, rows, weights = _by_likeliest_class(group)
            values: dict[str, object] = {"most_missed": _most_missed(labels, weights)}
            notes = []
        else:
            at = _USUAL_THRESHOLD if self.at is None else self.at
            labels, rows, weights = _at_threshold(group, at)
            selected = ratio(weights[:, 0], weights.sum(axis=1))
            style = group.model.format
            shown = written(np.array([at]), 12, "comma" if style == "number" else style)[0]
            values = {"at": shown, "recall": selected[0], "false_alarms": selected[1]}
            values["catch"] = _catch(group, shown, rows, selected)
            notes = [BUCKET_NOTE] if group.ranking.spread is not None else []
            if not group.rising.key[0] <= at <= group.rising.key[-1]:
                notes.append(f"The threshold {shown} lies outside the scores, so every row gets the same prediction.")
        predicted = labels[: rows.shape[1]]
        table: Table = table_of(
            {"actual": np.repeat(labels, len(predicted)), "predicted": predicted * len(labels), "n": rows.ravel()}
        )
        if group.outcome.weighted:
            table["weight"] = weights.ravel()
        table["share"] = ratio(weights, weights.sum(axis=1, keepdims=True)).ravel()
        return StatResult(table, values | {"right": np.trace(weights) / weights.sum()}, notes)


def _catch(group: Group, at: str, rows: Array, selected: Array) -> str:
    """`selected` has the share of the events, and of the rest, that the threshold selects."""
    selecting, events = f"Selecting scores of {at} {or_beyond(group)}", events_noun(group)
    if not rows[0].any():
        return f"There are no {events} here. {selecting} takes in {percent(selected[1])} of {share_noun(group)}."
    if not rows[1].any():
        return f"There are only {events} here. {selecting} catches {percent(selected[0])} of them."
    if not rows[:, 0].any():
        return f"{selecting} takes in nothing, so it misses all {events}."
    if not rows[:, 1].any():
        return f"{selecting} takes in everything: all {events}, and all the rest."
    caught, false_alarms = map(percent, selected)
    return f"{selecting} catches {caught} of {events}, and wrongly takes in {false_alarms} of the rest."


def _most_missed(labels: list[str], weights: Array) -> str | None:
    right = np.zeros(len(labels))
    right[: weights.shape[1]] = np.diag(weights)
    missed = np.nan_to_num(1 - ratio(right, weights.sum(axis=1)))
    if not missed.max() > 1e-12:
        return None
    names = [labels[index] for index in np.flatnonzero(np.isclose(missed, missed.max(), rtol=1e-9, atol=0))]
    worst = series(("classes with no score" if name == _UNSCORED else name for name in names), 3)
    return f"{worst}, at {percent(missed.max())}"


def _at_threshold(group: Group, at: float) -> tuple[list[str], Array, Array]:
    """The two labels, and the rows and weight of each actual class (down) and predicted class (across)."""
    (last,) = entries_at(group, np.array([at]))
    sides = [group.ranking.take(slice(0, last + 1)), group.ranking.take(slice(last + 1, None))]
    matrices = []
    for everything, events in (("n", "nonzero"), ("w", "wy")):
        hits = np.array([side[events].sum(dtype=float) for side in sides])
        totals = np.array([side[everything].sum(dtype=float) for side in sides])
        matrices.append(np.array([hits, np.maximum(totals - hits, 0)]))
    return [group.target.label, group.target.others], matrices[0], matrices[1]


def _by_likeliest_class(group: Group) -> tuple[list[str], Array, Array]:
    """Likewise for several classes. A tie goes to the class that is listed first."""
    targets, count = group.study.targets, len(group.study.targets)
    scores = [target.scores[group.model.name] for target in targets]
    best = f"{'least' if group.model.reversed else 'greatest'}({', '.join(scores)})"
    predicted = " ".join(f"WHEN {score} = {best} THEN {index}" for index, score in enumerate(scores))
    actual = " ".join(f"WHEN {target.outcome} = 1 THEN {index}" for index, target in enumerate(targets))
    keys = Key(f"CASE {actual} ELSE {count} END", few=True), Key(f"CASE {predicted} END", few=True)
    ((down, across, sums),) = group.pairs([keys], ["n", "w"])
    cells = (down * count + across).astype(np.intp)
    rows, weights = (np.bincount(cells, sums[name], (count + 1) * count).reshape(-1, count) for name in ("n", "w"))
    labels = [target.label for target in targets]
    if rows[count].any():
        return [*labels, _UNSCORED], rows, weights
    return labels, rows[:count], weights[:count]
