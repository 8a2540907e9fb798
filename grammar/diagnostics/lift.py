"""`lift` and `gains`: two views of what working down the ranking finds."""

from ..common import colors
from ..spec.diagnostic import Diagnostic, Recipe
from ..stats.base import CAPTURE, LIFT
from ..stats.curves import DEPTH, TOP_CAPTION
from ..study.study import Setting
from ._parts import DIAGONAL, layer, model_line


def _recipe(setting: Setting, y: str, chance: Recipe, labels: Recipe) -> Recipe:
    """When events are rare a perfect model's lift is huge, so the axis does not stretch to it."""
    perfect = layer(
        "gains", "path", {"x": "depth", "y": f"perfect_{y}"}, color=colors.GUIDE, linetype="dashed", fit=False
    )
    key = "Solid grey: picking by chance" + ". Dashed: a perfect model" * setting.binary
    return {
        "caption": TOP_CAPTION,
        "labels": {"subtitle": key, "x": DEPTH.title} | labels,
        "scales": {"x": {"include": [0, 1]}, "y": {"include": 0}},
        "layers": [DIAGONAL | chance, *[perfect] * setting.binary, model_line("gains", "depth", y, fit=y != "lift")],
    }


class Lift(Diagnostic):
    """Lift against the share of rows selected, between chance and a perfect model."""

    name = "lift"
    guide = (
        "Pick a share of rows along the bottom; the curve says how many times richer in events it is than the whole."
    )

    def recipes(self, setting: Setting) -> list[Recipe]:
        recipe = _recipe(
            setting, "lift", {"geom": "hline", "yintercept": 1}, {"y": LIFT.title, "footnote": "{cropped}"}
        )
        return [recipe | {"title": "Lift", "layers": [*recipe["layers"], layer("gains", "blank", {"y": "lift_reach"})]}]


class Gains(Diagnostic):
    """The share of events captured against the share of rows selected, between chance and a perfect model."""

    name = "gains"
    guide = (
        "Pick a share of rows along the bottom; the curve says what share of all events they hold. Higher is better."
    )

    def recipes(self, setting: Setting) -> list[Recipe]:
        return [_recipe(setting, "capture", {}, {"y": CAPTURE.title}) | {"title": "Cumulative gains"}]
