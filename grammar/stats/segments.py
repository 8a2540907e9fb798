"""The segments of one field."""

from typing import Self

import numpy as np
from pydantic import Field

from ..common.tables import Array, ratio, table_of, texts
from ..engines.requests import Key
from ..errors import SpecError, quoted
from ..spec.cutting import CutOptions
from ..spec.options import DataColumn
from ..study.cuts import Segments, present, segments_of
from ..study.group import Group
from ..study.study import Study
from ..study.tally import Tally
from .base import Col, Stat, StatResult, in_one_order, noting_differences
from .means import MEANS, agreement, means

_ALL_LABELLED, _MOST_LABELLED = 15, 10


def _rounded(breaks: Array, known: Tally) -> list[float]:
    """The breaks with few digits, for the labels' sake, but enough that under 1% of the weight changes segment."""

    def weight_below(edges: Array) -> Array:
        return np.asarray(np.append(0, known.cumulative_w[:])[np.searchsorted(known.key, edges, side="right")])

    for digits in range(4, 17):
        edges = np.array([float(f"{edge:.{digits}g}") for edge in breaks])
        if np.abs(weight_below(edges) - weight_below(breaks)).max() < 0.01 * known.cumulative_w.total:
            return sorted(set(edges.tolist()))
    return list(map(float, breaks))


class SegmentOptions(CutOptions):
    remove_bias: bool = Field(default=False, description="First subtract the overall gap between score and outcome.")


class SegmentsStat(Stat, SegmentOptions):
    """The mean score and mean outcome in each segment of a field."""

    name = "segments"
    needs = ("calibrated",)
    columns = (
        {"segment": Col("{field}", "text")}
        | MEANS
        | {
            "actual_over_expected": Col("Actual over expected"),
            "p_value": Col("Jeffreys p-value that the score is too low", "p"),
            "label": Col("The segment's name, if there are few or it stands off the line", "text"),
        }
    )
    working = ("label",)
    rows_are_groups = True
    values = {
        "field": Col("The field's label", "text"),
        "agreement": Col("In how many segments the prediction is inside the interval, in words", "text"),
        "worst": Col("The segment with the clearest gap", "text"),
        "worst_outcome": Col("Its mean outcome", "outcome"),
        "worst_score": Col("Its mean score", "score"),
        "alpha": Col("An opacity that suits this many intervals"),
        "labelling": Col("Which segments have a label, in words", "text"),
    }
    by: DataColumn = Field(description="The field.")

    def keys_wanted(self, study: Study) -> list[Key]:
        return [study.fields[self.by].key]

    def row_groups(self, group: Group) -> list[Group]:
        if self.remove_bias:
            raise SpecError("a metric beside the segments would be of the score with its bias. Drop `remove_bias`.")
        return group.divided(lambda own: self._cut(own).sql(), len(self._cut(group).labels))

    def on_shared_bins(self, wholes: list[Group]) -> Self:
        segments = self._cut(wholes[0])
        way = self.over(segments.field.options)
        if segments.breaks is None or not len(segments.breaks) or way.edges or way.period:
            return self
        if segments.field.kind == "date":
            raise SpecError(
                f"stacked segments of {quoted(self.by)} need the same dates in each group. Give a `period`."
            )
        known = present(wholes[0].by(segments.field.key))
        return self.model_copy(update={"edges": _rounded(segments.breaks, known)})

    def across(self, whole: Group, results: list[tuple[str, StatResult]]) -> list[StatResult]:
        if len(results) == 1:
            return super().across(whole, results)
        way, segments = self.over(whole.study.fields[self.by].options), self._cut(whole)
        if way.edges or way.period or segments.breaks is None:
            return in_one_order(super().across(whole, results), segments, "segment")
        note = "Each group is cut at its own quantiles. To compare them on the same ranges, give `edges`."
        return noting_differences(results, lambda own: tuple(own.table["segment"]), note)

    def _cut(self, group: Group) -> Segments:
        return segments_of(group, self.by, self.only(CutOptions))

    def compute(self, group: Group) -> StatResult:
        segments = self._cut(group)
        table, notes = means(group, segments.tally)
        if self.remove_bias:
            whole = group.total
            table["score_mean"] = table["score_mean"] - (whole.score_mean - whole.outcome_mean)
            notes.append("The overall gap between score and outcome was subtracted from each segment's mean score.")
        score, outcome = table["score_mean"], table["outcome_mean"]
        table["actual_over_expected"] = ratio(outcome, score)
        if (p_value := group.outcome.p_too_low(segments.tally, score)) is not None:
            table["p_value"] = p_value
        # The gap in margins of error on the prediction's side; over 1 is outside the interval.
        off = np.nan_to_num(ratio(score - outcome, np.where(score > outcome, table["high"], table["low"]) - outcome))
        clearest = np.lexsort((-np.abs(score - outcome).round(12), -off.round(9)))
        few = len(off) <= _ALL_LABELLED
        named = set(clearest if few else [i for i in clearest[:_MOST_LABELLED] if off[i] > 1] or clearest[:3])
        labels = texts(label if i in named else "" for i, label in enumerate(segments.labels))
        worst = clearest[0]
        values = {
            "field": segments.field.label,
            "agreement": agreement(table, "segment"),
            "worst": segments.labels[worst],
            "worst_outcome": outcome[worst],
            "worst_score": score[worst],
            "alpha": 0.45 if few else 0.2,
            "labelling": None
            if few
            else f"The {len(named)} segments that stand off the line most clearly are labelled.",
        }
        return StatResult(
            table_of({"segment": segments.labels}) | table | {"label": labels}, values, segments.notes + notes
        )
