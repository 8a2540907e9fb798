"""`ks`: how far apart the scores of events and non-events lie."""

from ..stats.base import SCORE
from ..stats.distributions import AXIS_STOPS_SHORT, DistributionsStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import SPREAD, facet_by_model, layer


class Ks(Diagnostic):
    """The score's cumulative distribution for events and for non-events, with the widest gap between them."""

    name = "ks"
    guide = (
        "The further apart the two curves lie, the better the score separates events from the rest. KS is the "
        "widest gap."
    )

    def recipes(self, study: Study) -> list[Recipe]:
        stat, at = "distributions", {"x": "ks_score"}
        curves = {"x": "score", "y": "share", "color": "outcome"}
        return [
            {
                "title": "Separation (Kolmogorov-Smirnov)",
                "caption": "{separation}",
                "labels": {"x": SCORE.title, "y": DistributionsStat.columns["share"].title},
                "scales": {"x": SPREAD},
                "layers": [
                    layer(stat, "step", curves, linewidth=0.7, fit=False, if_cut=AXIS_STOPS_SHORT),
                    layer(stat, "blank", {"x": "axis_from"}, y=0),
                    layer(stat, "blank", {"x": "axis_to"}, y=1),
                    layer(
                        stat,
                        "segment",
                        at | {"xend": "ks_score", "y": "gap_event", "yend": "gap_other"},
                        linetype="dashed",
                    ),
                    layer(stat, "text", at | {"y": "gap_middle", "label": "KS {ks} at {ks_score}"}, repel=True),
                ],
                **facet_by_model(study, along_score=True),
            }
        ]
