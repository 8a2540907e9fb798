"""`ks`: how far apart the scores of events and non-events lie."""

import numpy as np

from ..common import colors
from ..common.tables import stack, table_of
from ..spec.diagnostic import Diagnostic, Recipe
from ..stats import ranks, thinning
from ..stats.base import SCORE, Col, Result, Stat
from ..stats.curves import confusion
from ..study.group import View
from ..study.study import Setting
from ._parts import facet_by_model, layer


class Distributions(Stat):
    """The cumulative distribution of the score, for events and for non-events."""

    name = "distributions"
    needs = ("binary",)
    columns = {
        "outcome": Col("{outcome_name}", "text"),
        "score": SCORE,
        "share": Col("Share with this score or lower", "percent"),
    }
    values = {
        "gap_event": Col("The events' curve at the widest gap", "percent"),
        "gap_other": Col("The non-events' curve there", "percent"),
        "gap_middle": Col("Halfway between them", "percent"),
        "axis_from": Col("Where the axis starts", "score"),
        "axis_to": Col("Where it ends; short of the last score, if a thin tail would fill most of it", "score"),
        "cropped": Col("A footnote, if it ends short", "text"),
        "ks_events": Col("The share of events that the threshold selects", "percent"),
        "ks_others": Col("The share of non-events that it selects", "percent"),
    }

    def compute(self, view: View) -> Result:
        _, widest = view.once(ranks.widest_gap)
        target, key, turned = view.cell.target, view.ranking.key, view.model.reversed
        marked = np.array([widest, min(widest + 1, len(key) - 1)])
        entries = np.union1d(view.once(thinning.outline), marked)[:: 1 if turned else -1]
        # What lies at or below a score is what the next threshold up leaves out.
        seen, at_gap = confusion(view, entries if turned else entries - 1), confusion(view, marked[:1])
        picked = [at_gap["recall"][0], 1 - at_gap["specificity"][0]]
        curves = []
        for label, selected in ((target.event, seen["recall"]), (target.others, 1 - seen["specificity"])):
            share = selected if turned else 1 - selected
            shown = np.union1d(thinning.stairs(share), np.flatnonzero(np.isin(entries, marked)))
            scores = key[entries[shown]]
            curves.append(
                table_of({"outcome": label, "score": np.append(scores[0], scores), "share": np.append(0, share[shown])})
            )
        event, other = picked if turned else (1 - share for share in picked)
        values: dict[str, object] = {
            "gap_event": event,
            "gap_other": other,
            "gap_middle": (event + other) / 2,
            "ks_events": picked[0],
            "ks_others": picked[1],
        }
        table = stack(curves)
        low, high = table["score"].min(), table["score"].max()
        bulk = max(key[widest], *(curve["score"][np.argmax(curve["share"] >= 0.9)] for curve in curves))
        crop = 0 < bulk - low < (high - low) / 4
        values |= {"axis_from": low, "axis_to": low + 1.5 * (bulk - low) if crop else high}
        values["cropped"] = "The axis stops short of the very highest scores." if crop else None
        return Result(table, values, colors={str(target.event): colors.EVENT, target.others: colors.NON_EVENT})


class Ks(Diagnostic):
    """The score's cumulative distribution for events and for non-events, with the widest gap between them."""

    name = "ks"
    guide = (
        "The further apart the two curves lie, the better the score separates events from the rest. KS is the "
        "widest gap."
    )

    def recipes(self, setting: Setting) -> list[Recipe]:
        stat, at = "distributions", {"x": "ks_score"}
        return [
            {
                "title": "Separation (Kolmogorov-Smirnov)",
                "caption": "Scores of {ks_score} {or_beyond} take in {ks_events} of {events_noun} and {ks_others} "
                "of the rest, the widest gap at any score.",
                "labels": {"x": SCORE.title, "y": Distributions.columns["share"].title, "footnote": "{cropped}"},
                "layers": [
                    layer(stat, "step", {"x": "score", "y": "share", "color": "outcome"}, linewidth=0.7, fit=False),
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
                **facet_by_model(setting, along_score=True),
            }
        ]
