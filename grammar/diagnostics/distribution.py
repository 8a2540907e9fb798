"""`distribution`: how the scores of different kinds of row lie."""

from ..stats.density import DensityOptions, DensityStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import SPREAD, facet_by_model, layer


class Distribution(Diagnostic, DensityOptions):
    """The score's density for events and for the rest, or for the levels of `color`."""

    name = "distribution"
    guide = "Each curve has the same area, however many rows it stands for. The less two overlap, the more they differ."

    def recipes(self, study: Study) -> list[Recipe]:
        is_open = not self.scales.are_spaced or self.scales.x.transform == "auto"
        stat = self.stat(DensityStat, log="auto" if is_open else self.scales.x.transform == "log10")
        place = {"x": "score", "y": "density"}
        if self.color is None and study.outcome.has_events:
            layers = [
                layer(stat, "area", place | {"fill": "outcome"}, alpha=0.25),
                layer(stat, "line", place | {"color": "outcome"}, linewidth=0.7),
            ]
        else:
            layers = [layer(stat, "area", place, alpha=0.25), layer(stat, "line", place, linewidth=0.7)]
        if self.color is not None:
            # Many fills would run together.
            del layers[0]
        facet = facet_by_model(study)
        if not study.calibrated and facet:
            # A density's height depends on the scale of the score, as its width does.
            facet["facet"]["scales"] = "free"
        return [
            {
                "title": "Distribution of the score",
                "caption": "The median score is {median}. The middle half of the scores run from "
                "{lower_quartile} to {upper_quartile}.",
                "labels": {"footnote": "{left_out}"},
                "layers": layers,
                "scales": {"x": SPREAD},
                **facet,
            }
        ]
