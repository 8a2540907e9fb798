"""`lift` and `gains`: two views of what working down the ranking finds."""

from ..setting import Setting
from ..spec.diagnostic import Diagnostic, Recipe
from ..stats.curves import TOP_CAPTION
from ..stats.curves import Gains as Gained
from ._parts import DIAGONAL, layer, model_line


def _recipe(setting: Setting, title: str, y: str, chance: Recipe) -> Recipe:
    perfect = layer("gains", "path", {"x": "depth", "y": f"perfect_{y}"}, color=DIAGONAL["color"], linetype="dashed")
    return {
        "title": title,
        "caption": TOP_CAPTION,
        "labels": {
            "subtitle": "Solid grey: picking by chance" + (". Dashed: a perfect model" if setting.binary else ""),
            "y": Gained.columns[y].title,
        },
        "scales": {"y": {"include": 0}},
        "layers": [DIAGONAL | chance, *([perfect] if setting.binary else []), model_line("gains", "depth", y)],
    }


class Lift(Diagnostic):
    """Lift against the share of rows selected, between chance and a perfect model."""

    name = "lift"
    guide = (
        "Pick a share of rows along the bottom; the curve says how many times richer in events it is than the whole."
    )

    def recipes(self, setting: Setting) -> list[Recipe]:
        return [_recipe(setting, "Lift", "lift", {"geom": "hline", "yintercept": 1})]


class Gains(Diagnostic):
    """The share of events captured against the share of rows selected, between chance and a perfect model."""

    name = "gains"
    guide = (
        "Pick a share of rows along the bottom; the curve says what share of all events they hold. Higher is better."
    )

    def recipes(self, setting: Setting) -> list[Recipe]:
        return [_recipe(setting, "Cumulative gains", "capture", {})]
