"""Pieces that several recipes share."""

from ..common import colors
from ..spec.diagnostic import Recipe
from ..stats.base import Stat
from ..study.study import Setting

DIAGONAL = {"geom": "abline", "color": colors.GUIDE}
OVERALL = "{n} {rows_noun}; overall, {outcome_mean} actual; {score_mean} predicted"
BY_MODEL = {"color": "model"}


def layer(stat: Stat | str, geom: str, aes: dict[str, str], **constants: object) -> Recipe:
    return {"stat": stat, "geom": geom, "aes": aes, **constants}


def model_line(stat: Stat | str, x: str, y: str, geom: str = "path", **constants: object) -> Recipe:
    return layer(stat, geom, {"x": x, "y": y} | BY_MODEL, linewidth=0.7, **constants)


def facet_by_model(setting: Setting, along_score: bool = False) -> Recipe:
    """A facet for each of several models. Scores that only rank each keep their own axis."""
    free = along_score and not setting.calibrated
    return {"facet": {"by": "model", "scales": "free_x" if free else "fixed"}} if setting.several else {}


def rows_of_segments(stat: Stat) -> list[Recipe]:
    """A row for each segment: the outcome with its interval, and each model's prediction."""
    return [
        layer(
            stat,
            "pointrange",
            {"y": "segment", "x": "outcome_mean", "xmin": "low", "xmax": "high", "color": "actual"},
            size=2,
        ),
        layer(stat, "point", {"y": "segment", "x": "score_mean", "color": "predicted"}, shape="diamond", size=2.6),
    ]
