"""Pieces that several recipes share."""

from ..common import colors
from ..spec.diagnostic import DiagnosticSpec
from ..spec.layers import FieldRef
from ..stats.base import Stat
from ..stats.curves import DEPTH, ThresholdsStat
from ..study.study import Study
from .grouping import Recipe, column_named, field_first

DIAGONAL: Recipe = {"geom": "abline", "color": colors.GUIDE}
TOP_CAPTION = (
    "Selecting the {top_share} of {share_noun} with the {highest} scores captures {top_capture} of {all_events}. "
    "That is {top_lift} times what chance would give."
)
ERROR_CAPTION = "On average the prediction is off by {mae}. For scale, the actual {average} is {outcome_mean}."
BY_MODEL = {"color": "model"}
STEADY: Recipe = {"keep": {"support": "enough"}}
"""For a layer of lift or precision, which among the first few rows leap about by chance."""
SQUARE: Recipe = {"aspect": 1}
SPREAD: Recipe = {"transform": "auto"}
ALONG_THRESHOLDS = ThresholdsStat(stairs=True)


def layer(stat: Stat | str, geom: str, aes: Recipe, **constants: object) -> Recipe:
    return {"stat": stat, "geom": geom, "aes": aes, **constants}


def overall_means(study: Study) -> str:
    """A subtitle. An amount's mean would read as a count or a total."""
    mean = "" if study.outcome.has_events else "mean "
    return f"{{n}} {{rows_noun}}; {mean}{{outcome_mean}} actual; {mean}{{score_mean}} predicted"


def level_line(y: float) -> Recipe:
    return {"geom": "hline", "yintercept": y, "color": colors.GUIDE}


def neutral_line(metric: str, geom: str) -> list[Recipe]:
    """A line at no bias or no difference, for the metrics that are read against one."""
    value = {"actual_over_expected": 1, "auc_difference": 0}.get(metric)
    place = "xintercept" if geom == "vline" else "yintercept"
    return [] if value is None else [{"geom": geom, place: value, "color": colors.GUIDE}]


def label_of(name: str | FieldRef, study: Study) -> str:
    """What a title calls a field, or `model`, `event` or `slice`."""
    if name == "slice" and len(study.spec.slices) == 1:
        return study.spec.label_of(study.spec.slices[0].by)
    return study.outcome.label if name == "event" else study.spec.label_of(column_named(name))


def model_line(stat: Stat | str, x: str, y: str, geom: str = "path", **constants: object) -> Recipe:
    return layer(stat, geom, {"x": x, "y": y} | BY_MODEL, linewidth=0.7, **constants)


def event_rate(stat: Stat | str, banded: bool, aes: Recipe, **line: object) -> list[Recipe]:
    """The stat `smooth`: each stretch of its curve, and a point for each score that stands alone."""
    place, ends = {"x": "score", "y": "outcome_mean"} | aes, {"ymin": "low", "ymax": "high"}
    curve, point = {"keep": {"mark": "curve"}}, {"keep": {"mark": "point"}}
    color = {name: value for name, value in line.items() if name == "color"}
    band = layer(stat, "ribbon", {"x": "score"} | ends, fill="grey60", alpha=0.4, **curve)
    return [
        *([band] if banded else []),
        layer(stat, "line", place, **line, **curve),
        layer(stat, "pointrange", place | ends, size=2, **color, **point),
    ]


def facet_by_model(study: Study, along_score: bool = False) -> Recipe:
    """A facet for each of several models. Scores that only rank each keep their own axis."""
    free = along_score and not study.calibrated
    return {"facet": {"by": "model", "scales": "free_x" if free else "fixed"}} if study.several else {}


def down_the_ranking(study: Study, y: str, chance: Recipe, labels: Recipe) -> Recipe:
    """One of the columns of the stat `gains`, between chance and a perfect model."""
    key, layers = "Solid grey: picking by chance", [chance]
    if study.outcome.ceiling:
        # When events are rare a perfect model's lift is huge, so the axis does not stretch to it.
        perfect = {"x": "depth", "y": f"perfect_{y}"}
        layers.append(layer("gains", "path", perfect, color=colors.GUIDE, linetype="dashed", fit=y != "lift"))
        key += ". Dashed: a perfect model"
    return {
        "caption": TOP_CAPTION,
        "labels": {"subtitle": key, "x": DEPTH.title} | labels,
        "layers": [*layers, model_line("gains", "depth", y, **(STEADY if y == "lift" else {}))],
    }


def overall(diagnostic: DiagnosticSpec) -> str:
    """Words for all the levels together, which under a colour or in a facet are not all the rows."""
    return "overall" if diagnostic.color is not None or diagnostic.facet else "over all {rows_noun}"


def rows_of_segments(stat: Stat, names: str, diagnostic: DiagnosticSpec, study: Study) -> list[Recipe]:
    """A row for each segment: the outcome with its interval, and each model's prediction."""
    actual = {"y": names, "x": "outcome_mean", "xmin": "low", "xmax": "high", "color": "actual"}
    predicted = {"y": names, "x": "score_mean", "color": "predicted"}
    layers = [layer(stat, "pointrange", actual, size=2), layer(stat, "point", predicted, shape="diamond", size=2.6)]
    return [side_by_side(own, diagnostic, study) for own in layers]


def side_by_side(drawn: Recipe, diagnostic: DiagnosticSpec, study: Study) -> Recipe:
    """The layer with a place for each level of the diagnostic's `color`, if it has one."""
    if diagnostic.color is None:
        return drawn
    return drawn | {
        "position": "dodge",
        "width": 0.7,
        "aes": drawn["aes"] | {"group": field_first(diagnostic.color, study)},
    }
