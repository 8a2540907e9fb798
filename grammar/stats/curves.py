"""Stats of what a threshold selects, shared by the ranking diagnostics."""

import itertools

import numpy as np
from pydantic import Field

from ..common.tables import Array, Table, ratio, table_of, take
from ..common.words import percent
from ..figure import Transform, forward
from ..study.cuts import by_rank
from ..study.group import Group, per_group
from . import ranks, thinning
from .base import CAPTURE, LIFT, SELECTED, THRESHOLD, Col, Stat, StatResult
from .phrases import events_noun, no_separation, scores_from
from .support import SUPPORT, SUPPORT_LEVELS, first_steady, support, unsteady

RATES = {
    "threshold": THRESHOLD,
    "selected": SELECTED,
    "precision": Col("Precision: rate among those selected", "outcome"),
    "recall": Col("Recall: share of {events_noun} selected", "percent"),
    "specificity": Col("Specificity: share of others left alone", "percent"),
    "f1": Col("F1", "percent"),
    "lift": LIFT,
}
DEPTH = Col("Share of {share_noun} selected, best scores first", "percent")
TOP = {
    "top_share": Col("The share in the top tenth, in whole rows", "percent"),
    "top_capture": Col("The share of events there", "percent"),
    "top_lift": Col("The lift there"),
}
BUCKET_NOTE = "A threshold falls at the nearest end of a bucket of scores."
_UNSTEADY = Col("A footnote for a line of lift that keeps to enough `support`, if any of it has not", "text")
_PRECISION_RECALL = ("threshold", "recall", "precision")
_VISIBLE_GAP = 0.01
"""As a share of the scores' range."""


def selection(group: Group, entries: Array) -> Table:
    """What is selected down to and including each entry of the ranking; entry -1 selects nothing."""
    ranking = group.ranking
    total, events = ranking.cumulative_w.total, ranking.cumulative_wy.total
    chosen, hits = (
        np.where(entries < 0, 0, column[entries]) for column in (ranking.cumulative_w, ranking.cumulative_wy)
    )
    others = total - events if ranks.class_rows(group)[1] else 0.0
    false = np.clip(chosen - hits, 0, max(others, 0))
    return {
        "threshold": np.where(entries < 0, np.nan, ranking.key[entries]),
        "selected": chosen / total,
        "precision": ratio(hits, chosen),
        "recall": ratio(hits, events),
        "specificity": 1 - ratio(false, others),
        "f1": ratio(2 * hits, chosen + events),
        "lift": ratio(ratio(hits, chosen), events / total),
        "true_positives": hits,
        "false_positives": false,
        "false_negatives": events - hits,
        "true_negatives": others - false,
    }


def entries_at(group: Group, thresholds: Array) -> Array:
    """The last entry of the ranking that each threshold selects."""
    key, thresholds = group.ranking.key, group.ranking.as_stored(thresholds)
    if group.model.reversed:
        return np.searchsorted(key, thresholds, side="right") - 1
    return len(key) - np.searchsorted(key[::-1], thresholds) - 1


@per_group
def traced(group: Group) -> Table:
    """`selection` along the whole ranking, from selecting nothing to selecting all."""
    has_ks = "ks" in group.outcome.metrics and not group.outcome.why_unranked(group.total)
    marked = [ranks.widest_gap(group)[1]] if has_ks else []
    return selection(group, np.unique(np.concatenate([[-1], thinning.outline(group), marked]).astype(np.intp)))


@per_group
def top_tenth(group: Group) -> dict[str, float]:
    groups = group.ranking.share_out(by_rank(group, group.ranking, 10)[0])
    share, capture = groups["w"][0] / groups["w"].sum(), float(ratio(groups["wy"][0], groups["wy"].sum()))
    return {"top_share": round(share, 3), "top_capture": capture, "top_lift": capture / share}


class ThresholdsStat(Stat):
    """What each threshold selects."""

    name = "thresholds"
    needs = ("binary",)
    columns = RATES | {"support": SUPPORT}
    working = ("support",)
    values = TOP | {
        "best_f1": Col("The highest F1", "percent"),
        "best_threshold": Col("Its threshold", "score"),
        "unsteady": _UNSTEADY,
        "unsteady_precision": Col("The same, for precision", "text"),
    }
    stairs: bool = Field(
        default=False, description="Add a threshold just past each score that a gap follows, so that a line is true."
    )

    def compute(self, group: Group) -> StatResult:
        ranks.require_ranking(group)
        ranking, ends = group.ranking, ranks.corners(group).ends - 1
        f1 = 2 * ranking.cumulative_wy[ends] / (ranking.cumulative_w[ends] + ranking.cumulative_wy.total)
        best = ends[np.argmax(f1 >= f1.max() * (1 - 1e-12))]
        steady, _ = first_steady(group)
        entries = np.union1d(thinning.outline(group), [best, steady])
        table = {name: column for name, column in selection(group, entries).items() if name in RATES}
        least = table["selected"][entries == steady][0]
        if self.stairs:
            table = _with_stairs(table, entries)
        marked = np.flatnonzero(np.isin(table["threshold"], ranking.key[[best, steady]]))
        table = take(table, thinning.simplify(*table.values(), *_on_any_axis(table["threshold"])[1:], keep=marked))
        table["support"] = support(table["selected"] >= least)
        values = {
            "best_f1": f1.max(),
            "best_threshold": ranking.key[best],
            "unsteady": unsteady(group, "Lift is left out"),
            "unsteady_precision": unsteady(group, "Precision is left out"),
        }
        return StatResult(table, top_tenth(group) | values, levels=SUPPORT_LEVELS)


def _on_any_axis(thresholds: Array) -> list[Array]:
    """Their places along an even axis, and along the most curved one that can show them."""
    curves: list[Transform] = ["logit", "log10", "sqrt"]
    able = (places for curve in curves if np.isfinite(places := forward(curve, thresholds)).all())
    return [thresholds, *itertools.islice(able, 1)]


def _with_stairs(table: Table, entries: Array) -> Table:
    """Every threshold between two neighbouring scores selects what the stricter one does."""
    thresholds = table["threshold"]
    gaps = np.diff(thresholds)
    visible = [np.abs(np.diff(places)) > _VISIBLE_GAP * np.ptp(places) for places in _on_any_axis(thresholds)]
    wide = np.flatnonzero((np.diff(entries) == 1) & np.any(visible, axis=0))
    corners = take(table, wide) | {"threshold": thresholds[wide + 1] - gaps[wide] / 10_000}
    return {name: np.insert(column, wide + 1, corners[name]) for name, column in table.items()}


class RocStat(Stat):
    """The ROC curve. A run of tied scores is one straight piece."""

    name = "roc"
    needs = ("binary",)
    columns = {
        "threshold": THRESHOLD,
        "fpr": Col("False positive rate: share of others selected", "percent"),
        "tpr": Col("True positive rate: share of {events_noun} selected", "percent"),
        "sensitivity": Col("Sensitivity: share of {events_noun} selected", "percent"),
        "specificity": RATES["specificity"],
    }
    values = {
        "ks_sensitivity": Col("Sensitivity at KS", "percent"),
        "ks_specificity": Col("Specificity at KS", "percent"),
        "trade": Col("What the threshold at KS does, in a sentence", "text"),
    }

    def compute(self, group: Group) -> StatResult:
        best = selection(group, np.array([ranks.widest_gap(group)[1]]))
        curve = traced(group)
        threshold, tpr, specificity = curve["threshold"], curve["recall"], curve["specificity"]
        table = table_of(
            {"threshold": threshold, "fpr": 1 - specificity, "tpr": tpr, "sensitivity": tpr, "specificity": specificity}
        )
        filled = np.append(threshold[1], threshold[1:])
        shown = thinning.simplify(tpr, specificity, filled, keep=np.flatnonzero(threshold == best["threshold"][0]))
        caught, spared = best["recall"][0], best["specificity"][0]
        trade = _trade(group, best["threshold"][0], caught, spared)
        return StatResult(take(table, shown), {"ks_sensitivity": caught, "ks_specificity": spared, "trade": trade})


def _trade(group: Group, threshold: float, caught: float, spared: float) -> str:
    if ranks.widest_gap(group)[0] == 0:
        return no_separation(group)
    standing = "beats chance by the most" if caught + spared > 1 else "falls furthest short of chance"
    return (
        f"Selecting {scores_from(group, threshold)} {standing}: it catches {percent(caught)} of {events_noun(group)} "
        f"and leaves {percent(spared)} of the rest alone."
    )


class GainsStat(Stat):
    """Capture and lift against the share selected, beside chance and a perfect model. Ties are shared pro rata."""

    name = "gains"
    needs = ("never negative",)
    columns = {
        "depth": DEPTH,
        "capture": CAPTURE,
        "lift": LIFT,
        "perfect_capture": Col("Capture by a perfect model", "percent"),
        "perfect_lift": Col("Lift of a perfect model"),
        "support": SUPPORT,
    }
    working = ("support",)
    values = TOP | {
        "unsteady": _UNSTEADY,
        "lift_reach": Col("The highest lift, or less if a spike among the first rows would flatten the rest"),
        "cropped": Col("A footnote, if it is less", "text"),
    }

    def compute(self, group: Group) -> StatResult:
        ranks.require_ranking(group)
        curve, top = traced(group), top_tenth(group)
        # A perfect model has found everything once it has selected this share.
        base = curve["precision"][-1] / (group.outcome.ceiling or np.nan)
        start = np.round(first_steady(group)[1], 12)
        # Lift bends inside a run of ties, so the vertices of the gains curve are not enough.
        extra = np.concatenate([np.linspace(0, 1, 201), [np.nan_to_num(base), start]])
        depth = np.unique(np.concatenate([curve["selected"], extra]).round(12))
        capture, perfect = np.interp(depth, curve["selected"], curve["recall"]), np.minimum(depth / base, 1)
        table = {
            "depth": depth,
            "capture": capture,
            "lift": ratio(capture, depth),
            "perfect_capture": perfect,
            "perfect_lift": ratio(perfect, depth),
        }
        for name in ("lift", "perfect_lift"):
            table[name][0] = table[name][1]
        shown = thinning.simplify(*table.values(), keep=np.flatnonzero(np.isin(depth, [start, 0.1])))
        highest, settled = table["lift"].max(), table["lift"][depth >= 0.005].max()
        spike = highest > 2 * settled
        cropped = "Among the first 0.5% the lift runs off the top." if spike else None
        values = {"lift_reach": 1.3 * settled if spike else highest, "cropped": cropped}
        table["support"] = support(depth >= start)
        return StatResult(
            take(table, shown), top | values | {"unsteady": unsteady(group, "Lift is left out")}, levels=SUPPORT_LEVELS
        )


class LorenzStat(Stat):
    """The share of the outcome against the share of weight or exposure, in rising order of score."""

    name = "lorenz"
    needs = ("never negative",)
    columns = {
        "weight_share": Col("Share of {share_noun}, lowest predictions first", "percent"),
        "outcome_share": Col("Share of all {events_noun}", "percent"),
    }
    values = {
        "lorenz_gini": Col("1 - 2 x the area under the curve"),
        "lower_half": Col("The curve at one half", "percent"),
    }

    def compute(self, group: Group) -> StatResult:
        gini, curve, ranking = ranks.lorenz_gini(group), traced(group), group.ranking
        table = {"weight_share": 1 - curve["selected"][::-1], "outcome_share": 1 - curve["recall"][::-1]}
        halves = ranking.share_out(ranking.sharing(ranking.cumulative_w.total * np.array([0.5, 1])))["wy"]
        return StatResult(
            take(table, thinning.simplify(*table.values())),
            {"lorenz_gini": gini, "lower_half": halves[1] / halves.sum()},
        )


class PrecisionRecallStat(Stat):
    """Precision against recall, as the steps whose area is the average precision."""

    name = "precision_recall"
    needs = ("binary",)
    columns = {name: RATES[name] for name in _PRECISION_RECALL} | {"support": SUPPORT}
    working = ("support",)
    values = {
        "half_recall": Col("The least recall of one half or more", "percent"),
        "half_precision": Col("The precision there", "percent"),
        "half_threshold": Col("The threshold there", "score"),
        "unsteady": Col("A footnote for a curve that is faint where it has not enough `support`", "text"),
    }

    def compute(self, group: Group) -> StatResult:
        ranks.require_ranking(group)
        curve = traced(group)
        table = {name: curve[name].copy() for name in _PRECISION_RECALL}
        table["precision"][0] = table["precision"][1]
        table["support"] = support(curve["selected"] >= first_steady(group)[1])
        so_far = group.ranking.cumulative_wy
        half = selection(group, so_far.reaching([so_far.total / 2 * (1 - 1e-12)]))
        values = {f"half_{name}": half[name][0] for name in _PRECISION_RECALL}
        values["unsteady"] = unsteady(group, "The curve is faint")
        shown = thinning.stairs(table["recall"], table["precision"])
        return StatResult(take(table, shown), values, levels=SUPPORT_LEVELS)
