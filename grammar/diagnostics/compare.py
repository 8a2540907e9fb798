"""`compare`: is the model as good for each kind of row?"""

import re
from typing import Any, Literal

from pydantic import Field, field_validator

from ..common import colors
from ..common.words import literal
from ..errors import Location, SpecError, quoted
from ..spec.cutting import CutOptions
from ..spec.layers import FieldRef, Ref
from ..spec.options import Many
from ..stats.metric import MetricOptions, MetricStat, metric_title
from ..stats.metrics import has_interval
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe, column_named, cut_by, field_first
from .parts import BY_MODEL, facet_by_model, label_of, layer, neutral_line, overall

_FOLD = re.compile(r"(?<![a-z])(k?folds?|resamples?|cv)(?![a-z])|(?<=[a-z])Fold")


class Compare(Diagnostic, CutOptions, MetricOptions):
    """A metric with its interval for each level of a field, beside the whole: a forest plot."""

    name = "compare"
    shorthand = "by"
    guide = (
        "Each level is measured on its own rows alone, and the dashed line on all of them. Where intervals overlap "
        "widely, the levels may not really differ."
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
        return [*super().mapped(), *((("by", index), name) for index, name in enumerate(self._fields()))]

    def _fields(self) -> list[str | FieldRef]:
        return [cut_by(name, self.only(CutOptions)) for name in self.by]

    def has_colored(self, recipe: Recipe) -> bool:
        """Coloured by its own levels, the whole would fall apart into them."""
        return self.color is not None and column_named(self.color) == recipe["id"]

    def recipes(self, study: Study) -> list[Recipe]:
        return [self._recipe(study, by) for by in self._fields()]

    def _recipe(self, study: Study, by: str | FieldRef) -> Recipe:
        stat = MetricStat(metric=self.metric or study.outcome.leading_metric)
        name, title = column_named(by), metric_title(stat.metric)
        if self.facet and name in map(column_named, self.facet.names):
            raise SpecError(f"`compare` has a row for each level of {quoted(name)}, so `facet` needs another field.")
        recipe: Recipe = {
            "id": name,
            "title": f"{title}, by {literal(label_of(by, study))}",
            "caption": f"{title} {{span}}.",
            "table": stat,
        }
        layers = [*neutral_line(stat.metric, "vline"), self._rows(stat, by, study, self.has_colored(recipe))]
        if by not in ("model", "event"):
            shade = {"aes": {"xintercept": stat.metric} | BY_MODEL} if study.several else {"color": colors.GUIDE}
            layers.insert(0, layer(stat, "vline", {"xintercept": stat.metric}, linetype="dashed") | shade)
            recipe["caption"] = f"{title} {{span}}, against {{whole}} {overall(self)}."
            recipe["labels"] = {"subtitle": "Dashed line: all levels together"}
        if self.folds or (self.folds is None and (_FOLD.search(name) or _FOLD.search(name.lower()))):
            recipe["caption"] += " Across the folds its mean is {mean}, with a standard deviation of {spread}."
            if "labels" in recipe:
                recipe["labels"]["subtitle"] = (
                    "Dashed line: all folds together; mean {mean}; standard deviation {spread}"
                )
        if self.sort == "value":
            recipe["scales"] = {"y": {"sort": True}}
        return (
            recipe | {"layers": layers} | (facet_by_model(study) if self.has_colored(recipe) and by != "model" else {})
        )

    @staticmethod
    def _rows(stat: MetricStat, by: str | FieldRef, study: Study, by_own_level: bool) -> Recipe:
        level = field_first(by, study)
        aes = {"y": level, "x": stat.metric, "color": level if by_own_level else "model"}
        if has_interval(stat.metric):
            return layer(stat, "pointrange", aes | {"xmin": "low", "xmax": "high"}, size=2, position="dodge")
        return layer(stat, "point", aes, size=2, position="dodge")
