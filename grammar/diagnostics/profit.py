"""`profit`: how far down the list it pays to go."""

from ..stats.payoffs import Prices, ProfitStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import BY_MODEL, layer, level_line, model_line


class Profit(Diagnostic, Prices):
    """Gain against the share selected, from a value per event and a cost per row, with the best cut marked."""

    name = "profit"
    guide = "The peak is the best place to stop. It was found on these same rows, so expect a little less on new ones."

    def recipes(self, study: Study) -> list[Recipe]:
        stat, best = self.stat(ProfitStat), {"x": "best_selected", "y": "best_gain"}
        note = layer(
            stat,
            "text",
            best | {"label": "{best_gain}\nat scores of {best_threshold} {or_beyond}"},
            repel=True,
            size=3.3,
        )
        return [
            {
                "title": "Gain from working down the list",
                "caption": "{advice}",
                "labels": {"subtitle": _prices_in_words(study)},
                "layers": [
                    level_line(0),
                    model_line(stat, "selected", "gain"),
                    layer(stat, "point", best | BY_MODEL, size=2.5),
                    *([] if study.several else [note]),
                ],
            }
        ]


def _prices_in_words(study: Study) -> str:
    found = "each of the" if study.outcome.has_events else "each unit of"
    selected = "each unit of" if study.spec.exposure else "each of the"
    return f"Value {{value}} for {found} {{events_noun}} found; cost {{cost}} for {selected} {{share_noun}} selected"
