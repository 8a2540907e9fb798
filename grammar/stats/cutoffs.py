"""What chosen thresholds select, and how sure each of their rates is."""

import numpy as np
from pydantic import Field

from ..common.tables import Array, Table, ratio
from ..common.words import percent
from ..spec.options import Numbers
from ..study import parts
from ..study.cuts import written
from ..study.group import Group
from ..study.parts import Cell
from ..study.variance import Means
from .base import Col, Stat, StatResult
from .curves import BUCKET_NOTE, RATES, entries_at, selection
from .phrases import events_noun, or_beyond, share_noun

_CAUGHT, _FALSE_ALARM, _MISSED, _SPARED = (True, True), (True, False), (False, True), (False, False)
_CELLS: dict[str, tuple[str, Cell, Cell]] = {
    "precision": ("Precision", _CAUGHT, _FALSE_ALARM),
    "recall": ("Recall", _CAUGHT, _MISSED),
    "specificity": ("Specificity", _SPARED, _FALSE_ALARM),
    "npv": ("Negative predictive value", _SPARED, _MISSED),
}
"""Each rate that has an interval: its name in words, and the cell that it is the share of, among two."""
_COUNTS = {
    "true_positives": Col("Events selected", "comma"),
    "false_positives": Col("Others selected", "comma"),
    "false_negatives": Col("Events missed", "comma"),
    "true_negatives": Col("Others left alone", "comma"),
}
_ENDS = {
    f"{name}_{end}": Col(f"{title}, {word}", "percent")
    for name, (title, _, _) in _CELLS.items()
    for end, word in (("low", "from"), ("high", "to"))
}
_MOST_IN_WORDS = 3


class CutoffsStat(Stat):
    """What chosen thresholds select, with intervals and the confusion counts; weighted, where there are weights."""

    name = "cutoffs"
    needs = ("binary",)
    columns = (
        RATES
        | _COUNTS
        | {"npv": Col("Negative predictive value: share of the unselected that are others", "percent")}
        | _ENDS
    )
    values = {"chosen": Col("What the thresholds select, in sentences", "text")}
    at: Numbers = Field(description="The thresholds.")

    def compute(self, group: Group) -> StatResult:
        at = np.array(self.at)
        lasts = entries_at(group, at)
        table = selection(group, lasts) | {"threshold": at}
        table["npv"] = ratio(table["true_negatives"], table["true_negatives"] + table["false_negatives"])
        for name, (_, hits, misses) in _CELLS.items():
            ends = np.array([_interval(group, last, hits, misses) for last in lasts])
            table |= {f"{name}_low": ends[:, 0], f"{name}_high": ends[:, 1]}
        notes = [BUCKET_NOTE] if group.ranking.spread is not None else []
        return StatResult(table, {"chosen": _in_words(group, table)}, notes)


def _interval(group: Group, last: int, hits: Cell, misses: Cell) -> Array:
    rate = parts.at_threshold(group, last, hits, misses)
    if not rate.tally["n"][0]:
        return np.full(2, np.nan)
    low, high, _ = Means(rate, scored=False).intervals()
    return np.concatenate([low, high])


def _in_words(group: Group, table: Table) -> str:
    """Of many thresholds, only the first and the last."""
    count, style = len(table["threshold"]), group.model.format
    shown = written(table["threshold"], 12, "comma" if style == "number" else style)
    rows, events = share_noun(group), events_noun(group)
    sentences = []
    for row in range(count) if count <= _MOST_IN_WORDS else (0, count - 1):
        selected, recall, precision = (table[name][row] for name in ("selected", "recall", "precision"))
        opening = f"Scores of {shown[row]} {or_beyond(group)}"
        if not selected:
            sentences.append(f"{opening} select no {group.study.spec.nouns.rows}.")
        elif np.isnan(recall):
            sentences.append(f"{opening} select {percent(selected)} of {rows}, and there are no {events} to catch.")
        else:
            found = f"select {percent(selected)} of {rows} and catch {percent(recall)} of {events}"
            sentences.append(f"{opening} {found}; {percent(precision)} of those selected are {events}.")
    if count > _MOST_IN_WORDS:
        sentences.append(f"The table has all {count} thresholds.")
    return " ".join(sentences)
