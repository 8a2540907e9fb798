"""The segments of one field."""

from typing import Self

import numpy as np
from pydantic import Field

from ..common.tables import Array, ratio, table_of, texts
from ..common.words import plural
from ..engines.requests import Key
from ..errors import SpecError, quoted
from ..spec.cutting import CutOptions
from ..spec.options import DataColumn
from ..study import parts
from ..study.cuts import Segments, present, segments_of
from ..study.group import Group
from ..study.study import Study
from ..study.tally import Tally
from ..study.variance import Means
from .base import Col, Stat, StatResult, in_one_order, noting_differences
from .bias import unbiased
from .means import AGREEMENT, MEANS, Agreement, table_of_means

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
    remove_bias: bool = Field(
        default=False, description="First shift or scale the scores, so that their mean is the outcome's."
    )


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
        **AGREEMENT,
        "worst": Col("The segment with the smallest p-value, whether or not chance explains it", "text"),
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
        segments, notes = self._cut(group), []
        own = parts.by_segment(group, self._cut)
        if self.remove_bias:
            own, note = unbiased(group, lambda each: self._cut(each).sql())
            notes.append(note)
        means = Means(own)
        table, more = table_of_means(means)
        score, outcome = table["score_mean"], table["outcome_mean"]
        table["actual_over_expected"] = ratio(outcome, score)
        if (p_value := means.p_too_low()) is not None:
            table["p_value"] = p_value
        agreement, label = Agreement(means, table), segments.field.label
        clearest = agreement.clearest_first
        few = len(clearest) <= _ALL_LABELLED
        named = set(clearest if few else [i for i in clearest[:_MOST_LABELLED] if agreement.is_off[i]] or clearest[:3])
        labels = texts(level if i in named else "" for i, level in enumerate(segments.labels))
        values = {
            "field": label,
            **agreement.values("segment", lambda row: f"where {label} is {segments.labels[row]}"),
            "worst": segments.labels[clearest[0]],
            "worst_outcome": outcome[clearest[0]],
            "worst_score": score[clearest[0]],
            "alpha": 0.45 if few else 0.2,
            "labelling": None if few else f"Labelled: the {plural(len(named), 'segment')} most clearly off the line.",
        }
        table = table_of({"segment": segments.labels}) | table | {"label": labels}
        return StatResult(table, values, [*segments.notes, *more, *notes])
