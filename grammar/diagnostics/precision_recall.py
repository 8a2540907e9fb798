"""`precision_recall`: how clean the selection stays as it takes in more of the events."""

from ..common.tables import take
from ..spec.diagnostic import Diagnostic, Recipe
from ..stats import ranks, thinning
from ..stats.base import Col, Result, Stat
from ..stats.curves import RATES, confusion, traced
from ..study.group import View
from ..study.study import Setting
from ._parts import DIAGONAL, layer, model_line


class PrecisionCurve(Stat):
    """Precision against recall, as the steps whose area is the average precision."""

    name = "precision_recall"
    needs = ("binary",)
    columns = {name: RATES[name] for name in ("threshold", "recall", "precision")}
    values = {
        "half_recall": Col("The least recall of one half or more", "percent"),
        "half_precision": Col("The precision there", "percent"),
    }

    def compute(self, view: View) -> Result:
        ranks.require_both_classes(view)
        table = {name: view.once(traced)[name].copy() for name in self.columns}
        table["precision"][0] = table["precision"][1]
        so_far = view.ranking.cumulative_wy
        half = confusion(view, so_far.reaching([so_far.total / 2 * (1 - 1e-12)]))
        values = {"half_recall": half["recall"][0], "half_precision": half["precision"][0]}
        return Result(take(table, thinning.stairs(table["recall"], table["precision"])), values)


class PrecisionRecall(Diagnostic):
    """Precision against recall, with average precision and the base rate."""

    name = "precision_recall"
    guide = (
        "Moving right catches more events, but among more false alarms. The grey line is what picking by chance gives."
    )

    def recipes(self, setting: Setting) -> list[Recipe]:
        return [
            {
                "title": "Precision and recall",
                "caption": "When {half_recall} of {events_noun} are caught, {half_precision} of the selected "
                "{rows_noun} are {events_noun}, against {outcome_mean} overall.",
                "labels": {"subtitle": "Average precision {average_precision}"},
                "scales": {"y": {"include": 0}},
                "layers": [
                    layer("precision_recall", "hline", {"yintercept": "outcome_mean"}, color=DIAGONAL["color"]),
                    model_line("precision_recall", "recall", "precision", "step", direction="vh"),
                ],
            }
        ]
