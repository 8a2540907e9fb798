"""`compare`: is the model as good for each kind of row?"""

import re
from typing import Any, Literal

from pydantic import Field, field_validator

from ..common import colors
from ..common.words import literal
from ..errors import Location
from ..spec.layers import FieldRef, Ref
from ..spec.options import Many
from ..stats.metric import MetricOptions, MetricStat, metric_title
from ..stats.metrics import WITH_INTERVAL
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe, field_first
from .parts import BY_MODEL, layer, overall

_FOLD = re.compile(r"(?<![a-z])(k?folds?|resamples?|cv)(?![a-z])|(?<=[a-z])Fold")


def _label(by: str | FieldRef, study: Study) -> str:
    if by == "slice" and len(study.spec.slices) == 1:
        return study.spec.label_of(study.spec.slices[0].by)
    return study.spec.label_of(by.field if isinstance(by, FieldRef) else by)


class Compare(Diagnostic, MetricOptions):
    """A metric with its interval for each level of a field, beside the whole: a forest plot."""

    name = "compare"
    shorthand = "by"
    guide = (
        "Each row is measured on its own rows alone, and the dashed line on all of them. Where intervals overlap "
        "widely, the rows may not really differ."
    )
    by: Many[Ref] = Field(min_length=1, description="The fields, or `model`, `event` or `slice`; each gets a figure.")
    metric: str = Field(default="", description="By default `auc`, or for an amount `actual_over_expected`.")
    sort: Literal["level", "value"] = Field(default="level", description="`value` puts the highest first.")
    folds: bool | None = Field(
        default=None, description="Adds the levels' mean and spread; by default, if the field is named as folds are."
    )

    @field_validator("sort", mode="before")
    @classmethod
    def _yes_or_no(cls, value: Any) -> Any:
        return {"true": "value", "false": "level"}.get(value, value) if isinstance(value, str) else value

    def mapped(self) -> list[tuple[Location, str | FieldRef]]:
        return [*super().mapped(), *((("by", index), name) for index, name in enumerate(self.by))]

    def recipes(self, study: Study) -> list[Recipe]:
        return [self._recipe(study, by) for by in self.by]

    def _recipe(self, study: Study, by: str | FieldRef) -> Recipe:
        stat = MetricStat(metric=self.metric or study.outcome.leading_metric)
        name, title = by.field if isinstance(by, FieldRef) else by, metric_title(stat.metric)
        aes = {"y": field_first(by, study), "x": stat.metric} | BY_MODEL
        rows = layer(stat, "point", aes, size=2, position="dodge")
        if stat.metric in WITH_INTERVAL:
            rows |= {"geom": "pointrange", "aes": aes | {"xmin": "low", "xmax": "high"}}
        recipe: Recipe = {
            "id": name,
            "title": f"{title}, by {literal(_label(by, study))}",
            "caption": f"{title} {{span}}.",
            "table": stat,
            "layers": [rows],
        }
        if name not in ("model", "event") or isinstance(by, FieldRef):
            shade = {"aes": {"xintercept": stat.metric} | BY_MODEL} if study.several else {"color": colors.GUIDE}
            recipe["layers"].insert(0, layer(stat, "vline", {"xintercept": stat.metric}, linetype="dashed") | shade)
            recipe["caption"] = f"{title} {{span}}, against {{whole}} {overall(self)}."
            recipe["labels"] = {"subtitle": "Dashed line: all levels together"}
        if self.folds or (self.folds is None and (_FOLD.search(name) or _FOLD.search(name.lower()))):
            recipe["caption"] += " Across the folds its mean is {mean}, with a standard deviation of {spread}."
            recipe["labels"] = {"subtitle": "Dashed line: all folds together; mean {mean}; standard deviation {spread}"}
        if self.sort == "value":
            recipe["scales"] = {"y": {"sort": True}}
        return recipe
