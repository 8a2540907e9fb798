"""`thresholds`: what each choice of cut-off would do."""

from pydantic import Field

from ..common import colors
from ..spec.options import Numbers
from ..stats.cutoffs import CutoffsStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import ALONG_THRESHOLDS, SPREAD, STEADY, facet_by_model, layer

_LINES = {
    "precision": "Precision",
    "recall": "Recall",
    "specificity": "Specificity",
    "f1": "F1",
    "selected": "Selected",
}
_SHADES = (colors.ACTUAL, colors.EVENT, colors.NON_EVENT, colors.MARK, colors.GUIDE)


class Thresholds(Diagnostic):
    """Precision, recall, specificity, F1 and the share selected, against the threshold."""

    name = "thresholds"
    guide = "Choose a threshold along the bottom and read off what it selects. F1 balances precision against recall."
    at: Numbers | None = Field(
        default=None,
        description="Thresholds to mark; the table then gives their rates with intervals, and their counts.",
    )

    def recipes(self, study: Study) -> list[Recipe]:
        layers = [
            layer(ALONG_THRESHOLDS, "line", {"x": "threshold", "y": y, "color": f"'{label}'"}, linewidth=0.7)
            for y, label in _LINES.items()
        ]
        layers[0] |= STEADY
        palette = self.look(study.spec.theme).shades
        shades = palette.distinct(len(_LINES)) if palette.own else _SHADES
        recipe = {
            "title": "What each threshold selects",
            "caption": "Selecting scores of {best_threshold} {or_beyond} strikes the best balance between catching "
            "{events_noun} and raising false alarms: F1 peaks there, at {best_f1}.",
            "table": "thresholds",
            "labels": {"y": "Share", "footnote": "{unsteady_precision}"},
            "scales": {"x": SPREAD, "color": {"values": dict(zip(_LINES.values(), shades, strict=True))}},
            "layers": layers,
            **facet_by_model(study, along_score=True),
        }
        if self.at:
            recipe["caption"] = "{chosen}"
            recipe["table"] = marks = self.stat(CutoffsStat)
            layers += [
                layer(marks, "vline", {"xintercept": "threshold"}, linetype="dashed", color="grey30"),
                {"stat": marks, "geom": "table"},
            ]
        return [recipe]
