"""`profit`: how far down the list it pays to go."""

import numpy as np
from pydantic import Field

from ..common.tables import take
from ..spec.diagnostic import Diagnostic, Recipe
from ..spec.options import Options
from ..stats import thinning
from ..stats.base import SELECTED, THRESHOLD, Col, Result, Stat
from ..stats.curves import confusion
from ..study.group import View
from ..study.study import Setting
from ._parts import BY_MODEL, DIAGONAL, layer, model_line


class Prices(Options):
    value: float = Field(gt=-1e100, lt=1e100, description="What each selected event, or unit of outcome, brings.")
    cost: float = Field(gt=-1e100, lt=1e100, description="What each selected row, or unit of weight, costs.")


class Gain(Stat, Prices):
    """The gain from selecting down to each threshold."""

    name = "profit"
    columns = {"threshold": THRESHOLD, "selected": SELECTED, "gain": Col("Gain", "comma")}
    values = {
        "best_gain": Col("The highest gain", "comma"),
        "best_selected": Col("The share selected there", "percent"),
        "best_threshold": Col("The threshold there", "score"),
        "all_gain": Col("The gain from selecting every row", "comma"),
        "value": Col("The option of that name"),
        "cost": Col("The option of that name"),
    }

    def compute(self, view: View) -> Result:
        ranking = view.ranking
        gain = np.append(0, self.value * ranking.cumulative_wy[:] - self.cost * ranking.cumulative_w[:])
        best = int(np.argmax(gain >= gain.max() - np.abs(gain).max() * 1e-12)) - 1
        entries = np.union1d(view.once(thinning.outline), [-1, best])
        seen, at = confusion(view, entries), np.flatnonzero(entries == best)
        table = {"threshold": seen["threshold"], "selected": seen["selected"], "gain": gain[entries + 1]}
        values = {f"best_{name}": column[at[0]] for name, column in table.items()}
        values |= {"all_gain": gain[-1], "value": self.value, "cost": self.cost}
        return Result(take(table, thinning.simplify(table["selected"], table["gain"], keep=at)), values)


class Profit(Diagnostic, Prices):
    """Gain against the share selected, from a value per event and a cost per row, with the best cut marked."""

    name = "profit"
    guide = "The peak is the best place to stop. It was found on these same rows, so expect a little less on new ones."

    def recipes(self, setting: Setting) -> list[Recipe]:
        stat, best = self.stat(Gain), {"x": "best_selected", "y": "best_gain"}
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
                "caption": "Selecting the top {best_selected} of {share_noun} gains most: {best_gain}, against "
                "{all_gain} from selecting all.",
                "labels": {
                    "subtitle": "Value {value} for each of the {events_noun} found; cost {cost} for each of the "
                    "{share_noun} selected"
                },
                "layers": [
                    DIAGONAL | {"geom": "hline", "yintercept": 0},
                    model_line(stat, "selected", "gain"),
                    layer(stat, "point", best | BY_MODEL, size=2.5),
                    *([] if setting.several else [note]),
                ],
            }
        ]
