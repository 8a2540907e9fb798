"""The cumulative distributions of the score, for events and for the rest."""

import numpy as np

from ..common import colors
from ..common.tables import stack, table_of
from ..common.words import percent, show
from ..study.group import Group
from . import ranks, thinning
from .base import SCORE, Col, Stat, StatResult
from .curves import selection
from .phrases import events_noun, no_separation, or_beyond

AXIS_STOPS_SHORT = "The axis stops short of the very highest scores."


class DistributionsStat(Stat):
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
        "separation": Col("The widest gap, in sentences", "text"),
    }

    def compute(self, group: Group) -> StatResult:
        _, widest = ranks.widest_gap(group)
        target, key, turned = group.target, group.ranking.key, group.model.reversed
        marked = np.array([widest, min(widest + 1, len(key) - 1)])
        entries = np.union1d(thinning.outline(group), marked)[:: 1 if turned else -1]
        # What lies at or below a score is what the next threshold up leaves out.
        seen, at_gap = selection(group, entries if turned else entries - 1), selection(group, marked[:1])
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
            "separation": _separation(group, *picked),
        }
        table = stack(curves)
        low, high = table["score"].min(), table["score"].max()
        bulk = max(key[widest], *(curve["score"][np.argmax(curve["share"] >= 0.9)] for curve in curves))
        crop = 0 < bulk - low < (high - low) / 4
        values |= {"axis_from": low, "axis_to": low + 1.5 * (bulk - low) if crop else high}
        values["cropped"] = AXIS_STOPS_SHORT if crop else None
        return StatResult(table, values, colors=colors.of_outcome(target.label, target.others))


def _separation(group: Group, events: float, others: float) -> str:
    """From the shares of each that the threshold at the widest gap selects."""
    gap, entry = ranks.widest_gap(group)
    if gap == 0:
        return no_separation(group)
    score = show(group.ranking.key[entry], group.model.format)
    selects = f"Scores of {score} {or_beyond(group)} take in {percent(events)} of {events_noun(group)}"
    direction = "" if events > others else ", and runs the wrong way"
    return f"The gap is widest at a score of {score}{direction}. {selects}, against {percent(others)} of the rest."
