"""The mean score and mean outcome of each entry of a tally, which many tables share."""

import numpy as np

from ..common.tables import Table
from ..common.words import plural
from ..study.group import Group
from ..study.tally import Tally
from .base import ROWS, WEIGHT, Col

MEANS = {
    "n": ROWS,
    "score_mean": Col("Predicted {measure}", "score"),
    "outcome_mean": Col("Actual {measure}", "outcome"),
    "low": Col("Interval, from", "outcome"),
    "high": Col("Interval, to", "outcome"),
    "weight": WEIGHT,
}


def means(group: Group, tally: Tally) -> tuple[Table, list[str]]:
    """The columns of `MEANS`, and their notes."""
    low, high, notes = group.intervals(tally)
    table = {
        "n": tally["n"],
        "score_mean": tally.score_mean,
        "outcome_mean": tally.outcome_mean,
        "low": low,
        "high": high,
    }
    if group.outcome.weighted:
        table["weight"] = tally["w"]
    return table, notes


def agreement(table: Table, noun: str) -> str:
    """In how many groups the prediction lies inside the outcome's interval, as the end of a sentence."""
    judged = int(np.count_nonzero(~np.isnan(table["low"])))
    inside = np.count_nonzero((table["low"] <= table["score_mean"]) & (table["score_mean"] <= table["high"]))
    if not judged:
        return "there are too few rows to give a margin of error"
    return f"the prediction is within the margin of error in {inside} of {plural(judged, noun)}"
