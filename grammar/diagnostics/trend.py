"""`trend`: does the model keep up over time?"""

from pydantic import Field

from ..common import colors
from ..spec.options import DataColumn, Many
from ..stats.metric import metric_title
from ..stats.metrics import has_interval
from ..stats.periods import PeriodsStat, TrendOptions
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import BY_MODEL, facet_by_model, layer, model_line, neutral_line

_BAND = {"x": "position", "ymin": "low", "ymax": "high"}


class Trend(Diagnostic, TrendOptions):
    """Mean outcome, with its interval, and mean score along dates or another ordered field; or any `metric`."""

    name = "trend"
    shorthand = "by"
    guide = "The predicted line should stay inside the band around what really happened. A widening gap is drift."
    by: Many[DataColumn] = Field(min_length=1, description="The fields; each gets a figure.")

    def recipes(self, study: Study) -> list[Recipe]:
        stats = [self.stat(PeriodsStat, by=field) for field in self.by]
        return [_of_metric(stat, self.metric, study) if self.metric else _of_means(stat, study) for stat in stats]


def _of_means(stat: PeriodsStat, study: Study) -> Recipe:
    actual = {"x": "position", "y": "outcome_mean", "color": "actual"}
    predicted = {"x": "position", "y": "score_mean", "color": "predicted"}
    return {
        "id": stat.by,
        "title": "Predicted and actual, along {field}",
        "caption": "{clearest}{Agreement}{luck}.",
        "labels": {"y": "{Measure}"},
        "layers": [
            layer(stat, "ribbon", _BAND, fill=colors.GUIDE, alpha=0.3),
            layer(stat, "line", actual),
            layer(stat, "point", actual),
            layer(stat, "line", predicted, linewidth=0.8),
            layer(stat, "point", predicted, size=1),
        ],
        # Each model has a band of its own, since it rests on its gaps.
        **facet_by_model(study),
    }


def _of_metric(stat: PeriodsStat, metric: str, study: Study) -> Recipe:
    title = metric_title(metric)
    layers = [
        model_line(stat, "position", metric, "line"),
        layer(stat, "point", {"x": "position", "y": metric} | BY_MODEL),
    ]
    if has_interval(metric) and study.several:
        layers.insert(0, layer(stat, "ribbon", _BAND | {"fill": "model"}, alpha=0.2))
    elif has_interval(metric):
        layers.insert(0, layer(stat, "ribbon", _BAND, fill=colors.GUIDE, alpha=0.3))
    return {
        "id": f"{stat.by}-{metric}",
        "title": f"{title}, along {{field}}",
        "caption": f"{title} {{span}}.",
        "guide": "Each point is measured on its own rows alone. Small swings are usual; a steady slide is drift.",
        "layers": [*neutral_line(metric, "hline"), *layers],
    }
