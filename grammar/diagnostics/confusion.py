"""`confusion`: what was predicted against what happened."""

from ..stats.confusion import ConfusionOptions, ConfusionStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import facet_by_model, layer


class Confusion(Diagnostic, ConfusionOptions):
    """The confusion matrix at a threshold; for several classes, that of the likeliest class."""

    name = "confusion"
    guide = "Each row is what really happened, shared out among the predictions. The diagonal was predicted rightly."

    def recipes(self, study: Study) -> list[Recipe]:
        stat, cell = self.stat(ConfusionStat), {"x": "predicted", "y": "actual"}
        recipe: Recipe = {
            "title": "Confusion matrix",
            "caption": "{catch}",
            "labels": {"subtitle": "A score of {at} {or_beyond} predicts {event}"},
            "layers": [
                layer(stat, "tile", cell | {"fill": "share"}, color="white", linewidth=1),
                layer(stat, "text", cell | {"label": "{n}\n{share}"}),
            ],
            **facet_by_model(study),
        }
        if stat.covers_all_events(study):
            recipe["caption"] = (
                "The class that the model finds likeliest is the right one for {right} of {share_noun}. "
                "The share of mistakes is highest for {most_missed}."
            )
            recipe["labels"] = {"subtitle": "The prediction is the likeliest class"}
        elif len(study.targets) > 1 and (self.facet or self.color is not None):
            # Each class has labels of its own.
            recipe["facet"] = recipe.get("facet", {}) | {"scales": "free"}
        if study.outcome.weighted:
            recipe["labels"]["footnote"] = "Counts are of rows; shares use the weights."
        return [recipe]
