"""`segment`: is the model right for each kind of row?"""

from typing import Literal

import numpy as np
from pydantic import Field

from ..common.tables import ratio, table_of, texts
from ..engines.requests import Key
from ..spec.diagnostic import Diagnostic, Recipe
from ..spec.options import Column, Many
from ..stats.base import MEANS, Col, Result, Stat
from ..stats.intervals import agreement, effective_size, means, overall, special
from ..study.cuts import CutOptions, cut
from ..study.group import View
from ..study.study import Setting
from ._parts import BY_MODEL, DIAGONAL, OVERALL, facet_by_model, layer, rows_of_segments

_ALL_LABELLED, _MOST_LABELLED = 15, 10


class SegmentOptions(CutOptions):
    remove_bias: bool = Field(default=False, description="First subtract the overall gap between score and outcome.")


class Segments(Stat, SegmentOptions):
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
    values = {
        "field": Col("The field's name", "text"),
        "agreement": Col("In how many segments the prediction is inside the interval, in words", "text"),
        "worst": Col("The segment with the clearest gap", "text"),
        "worst_outcome": Col("Its mean outcome", "outcome"),
        "worst_score": Col("Its mean score", "score"),
        "alpha": Col("An opacity that suits this many intervals"),
        "labelling": Col("Which segments have a label, in words", "text"),
    }
    by: Column = Field(description="The field.")

    def keys_wanted(self, setting: Setting) -> list[Key]:
        return [setting.fields[self.by].key]

    def compute(self, view: View) -> Result:
        field = view.setting.fields[self.by]
        segments = cut(view.by(field.key), field, self, whole=not view.cell.slice)
        table, notes = means(view, segments.tally)
        if self.remove_bias:
            whole = view.once(overall)
            table["score_mean"] = table["score_mean"] - (whole.score_mean - whole.outcome_mean)
            notes.append("The overall gap between score and outcome was subtracted from each segment's mean score.")
        score, outcome = table["score_mean"], table["outcome_mean"]
        table["actual_over_expected"] = ratio(outcome, score)
        if view.setting.binary:
            size = effective_size(segments.tally)
            table["p_value"] = special().betainc(size * outcome + 0.5, size * (1 - outcome) + 0.5, np.clip(score, 0, 1))
        # The gap in margins of error on the prediction's side; over 1 is outside the interval.
        off = np.nan_to_num(ratio(score - outcome, np.where(score > outcome, table["high"], table["low"]) - outcome))
        clearest = np.lexsort((-np.abs(score - outcome).round(12), -off.round(9)))
        few = len(off) <= _ALL_LABELLED
        named = set(clearest if few else [i for i in clearest[:_MOST_LABELLED] if off[i] > 1] or clearest[:3])
        labels = texts(label if i in named else "" for i, label in enumerate(segments.labels))
        worst = clearest[0]
        values = {
            "field": field.name,
            "agreement": agreement(table, "segment"),
            "worst": segments.labels[worst],
            "worst_outcome": outcome[worst],
            "worst_score": score[worst],
            "alpha": 0.45 if few else 0.2,
            "labelling": None
            if few
            else f"The {len(named)} segments that stand off the line most clearly are labelled.",
        }
        return Result(
            table_of({"segment": segments.labels}) | table | {"label": labels}, values, segments.notes + notes
        )


class Segment(Diagnostic, SegmentOptions):
    """Mean outcome against mean score for each segment of a field, which need not be an input of the model."""

    name = "segment"
    shorthand = "by"
    guide = (
        "Each point is one segment. Where its interval misses the prediction, the model is off for that kind of row."
    )
    by: Many[Column] = Field(min_length=1, description="The fields; each gets a figure.")
    layout: Literal["points", "rows"] = Field(default="points", description="`rows` draws a row for each segment.")

    def recipes(self, setting: Setting) -> list[Recipe]:
        return [self._recipe(setting, field) for field in self.by]

    def _recipe(self, setting: Setting, field: str) -> Recipe:
        stat = self.stat(Segments, by=field)
        place = {"x": "score_mean", "y": "outcome_mean"}
        recipe = {
            "id": field,
            "title": "Predicted and actual, by {field}",
            "caption": "The clearest gap is at {field} {worst}, with {worst_outcome} actual against {worst_score} "
            "predicted; {agreement}.",
        }
        if self.layout == "rows":
            return recipe | {"labels": {"subtitle": OVERALL, "x": "{Measure}"}, "layers": rows_of_segments(stat)}
        layers = [
            DIAGONAL,
            layer(stat, "linerange", {"x": "score_mean", "ymin": "low", "ymax": "high", "alpha": "alpha"} | BY_MODEL),
            layer(stat, "point", place | BY_MODEL, size=2),
            layer(stat, "text", place | {"label": "label"}, repel=True, size=3.1),
        ]
        labels = {"subtitle": OVERALL, "footnote": "{labelling}"}
        return recipe | {"labels": labels, "layers": layers} | facet_by_model(setting)
