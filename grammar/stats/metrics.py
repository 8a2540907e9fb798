"""The metrics that every report has, whichever diagnostics it asks for."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ..common.tables import Array, ratio
from ..engines import sql
from ..engines.requests import Key, Request
from ..errors import quoted
from ..study.tally import Tally
from . import ranks
from .base import Col, Metric, Undefined
from .intervals import interval, overall, variance, z_value

if TYPE_CHECKING:
    from ..study.group import View
    from ..study.study import Setting, Target

METRICS = {
    "n": Col("Rows", "comma"),
    "weight": Col("Total weight or exposure", "comma"),
    "events": Col("Events", "comma"),
    "outcome_mean": Col("Mean outcome", "outcome"),
    "score_mean": Col("Mean score", "score"),
    "actual_over_expected": Col("Actual over expected"),
    "auc": Col("AUC"),
    "gini": Col("Gini"),
    "ks": Col("KS"),
    "ks_score": Col("Score at KS", "score"),
    "average_precision": Col("Average precision"),
    "brier": Col("Brier score"),
    "log_loss": Col("Log loss"),
    "rmse": Col("Root mean squared error"),
    "mae": Col("Mean absolute error"),
    "r2": Col("R squared"),
    "lorenz_gini": Col("Lorenz Gini"),
    "auc_difference": Col("AUC minus the first model's"),
    "auc_difference_p": Col("p-value of that difference", "p"),
    "psi": Col("Stability index"),
    "auc_error_bound": Col("Bound on the error of AUC from buckets"),
    "ks_error_bound": Col("Bound on the error of KS from buckets"),
}
WITH_INTERVAL = ("outcome_mean", "actual_over_expected", "auc", "gini", "auc_difference")
_NEED_CALIBRATED = ("actual_over_expected", "brier", "log_loss", "rmse", "mae", "r2")
_ENOUGH_TO_NARROW = 30


@dataclass
class Measured:
    metrics: dict[str, Metric] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def put(self, name: str, *numbers: float | None) -> None:
        self.metrics[name] = Metric(name, *(None if n is None or not math.isfinite(n) else float(n) for n in numbers))


def names(setting: "Setting", challenger: bool) -> list[str]:
    found = ["n", *(["weight"] if setting.weighted else []), *(["events"] if setting.binary else [])]
    found += ["outcome_mean", "score_mean", "actual_over_expected"]
    if not setting.binary:
        return [*found, "rmse", "mae", "r2", *(["lorenz_gini"] if setting.never_negative else [])]
    found += ["auc", "gini", "ks", "ks_score", "average_precision", "brier", "log_loss"]
    return [*found, *(["auc_difference", "auc_difference_p"] if challenger else [])]


def _errors(setting: "Setting", target: "Target", model: str) -> dict[str, str]:
    """For a continuous outcome, the sums over rows that a tally by score cannot give."""
    y, w = setting.rate(target), setting.times_w
    miss, centred = f"({y} - {target.scores[model]})", f"({y} - {sql.number(setting.centre)})"
    return {"squared": w(f"{miss} * {miss}"), "absolute": w(f"abs({miss})"), "spread": w(f"{centred} * {centred}")}


def requests(setting: "Setting") -> list[Request]:
    """What `measure` will ask for besides each model's ranking."""
    models = [model.name for model in setting.models.values() if model.calibrated and not setting.binary]
    summands = [s for target in setting.targets for model in models for s in _errors(setting, target, model).values()]
    return [Request((Key("0", few=True),), tuple(dict.fromkeys(summands)))] if summands else []


def measure(view: "View") -> Measured:
    setting, whole, found = view.setting, view.once(overall), Measured()
    for name in names(setting, view.model.name != view.first.name):
        found.put(name, None)
    low, high, notes = interval(view, whole)
    found.notes += notes
    found.put("n", whole["n"][0])
    if setting.weighted:
        found.put("weight", whole["w"][0])
    found.put("outcome_mean", whole.outcome_mean[0], low[0], high[0])
    found.put("score_mean", whole.score_mean[0])
    if view.model.calibrated:
        _actual_over_expected(view, found)
        (_losses if setting.binary else _misses)(view, found)
    else:
        lacking = ", ".join(name for name in _NEED_CALIBRATED if name in found.metrics)
        found.notes.append(f"{quoted(view.model.name)} only ranks, so these are undefined for it: {lacking}.")
    try:
        if setting.binary:
            found.put("events", whole["nonzero"][0])
            _ranking(view, found)
        elif setting.never_negative:
            found.put("lorenz_gini", ranks.lorenz_gini(view))
    except Undefined as reason:
        found.notes.append(str(reason))
    return found


def _mean_scores(part: Tally) -> Array:
    return part.key if part.spread is None else part.score_mean


def _actual_over_expected(view: "View", found: Measured) -> None:
    whole = view.once(overall)
    weight, mean, expected = whole["w"][0], whole.outcome_mean[0], whole.score_mean[0]
    if not (expected > 0 or (expected < 0 and mean < 0)):
        found.notes.append(
            f"The mean score of {quoted(view.model.name)} is not above zero, so actual over expected is undefined."
        )
        return
    # The ratio varies less than the mean outcome does, because outcome and score move together.
    left = whole["wwdd"][0]
    for part in view.ranking.chunks():
        fitted = _mean_scores(part) * (mean / expected) - whole.centre
        left += np.sum(fitted * (fitted * part["ww"] - 2 * part["wwd"]))
    enough = min(ranks.class_rows(view)[: 2 if view.setting.binary else 1]) >= _ENOUGH_TO_NARROW
    narrowing = float(ratio(left / weight**2, variance(whole)[0])) if enough and left > whole["wwdd"][0] * 1e-12 else 1
    low, high, _ = interval(view, whole, narrowing if narrowing > 0 else 1)
    found.put("actual_over_expected", mean / expected, *sorted([low[0] / expected, high[0] / expected]))


def _losses(view: "View", found: Measured) -> None:
    squared = logs = certain = 0.0
    for part in view.ranking.chunks():
        score, others = _mean_scores(part), np.subtract(part["w"], part["wy"], dtype=float)
        events = np.flatnonzero(part["nonzero"] > 0)
        sure = np.flatnonzero(score >= 1)
        certain += np.sum(part["nonzero"][events][score[events] <= 0]) + np.sum(part["n"][sure] - part["nonzero"][sure])
        misses = np.log1p(-score)
        misses[sure] = 0
        squared += part["wy"][events] @ (1 - score[events]) ** 2 + (others * score) @ score
        logs += part["wy"][events] @ np.log(score[events]) + others @ misses
    weight = view.once(overall)["w"][0]
    found.put("brier", squared / weight)
    found.put("log_loss", None if certain else 0.0 - logs / weight)
    if certain:
        found.notes.append(
            f"{quoted(view.model.name)} is certain and wrong in {certain:,.0f} of the rows, so its log loss "
            "is infinite."
        )


def _misses(view: "View", found: Measured) -> None:
    setting, whole = view.setting, view.once(overall)
    answer, weight = view.answer(*requests(setting)), whole["w"][0]
    sums = {key: math.fsum(answer.sums[s]) for key, s in _errors(setting, view.cell.target, view.model.name).items()}
    spread = sums["spread"] - weight * (whole.outcome_mean[0] - setting.centre) ** 2
    found.put("rmse", math.sqrt(sums["squared"] / weight))
    found.put("mae", sums["absolute"] / weight)
    if spread > sums["spread"] * 1e-12:
        found.put("r2", 1 - sums["squared"] / spread)
    else:
        found.notes.append("The outcome is the same in every row, so R squared is undefined.")


def _ranking(view: "View", found: Measured) -> None:
    auc = view.once(ranks.corners).auc
    spread = ranks.auc_variance(view)
    ends = (
        []
        if spread is None
        else [min(max(auc + side * z_value(view.level) * math.sqrt(spread), 0), 1) for side in (-1, 1)]
    )
    found.put("auc", auc, *ends)
    found.put("gini", *(2 * value - 1 for value in [auc, *ends]))
    if spread is None:
        found.notes.append(f"AUC has no interval with under {ranks.FEWEST_FOR_DELONG} rows of either class.")
    if auc < 0.5 - 1e-12:
        turn = "remove" if view.model.reversed else "set"
        advice = f" If its scores run the other way, {turn} `reversed: true`"
        advice += "; if its classes do, name them in `classes`." if view.model.scorer else "."
        fact = f"The AUC of {quoted(view.model.name)} is under 0.5: it ranks non-events first."
        found.notes.append(fact if view.cell.slice else fact + advice)
    gap, entry = view.once(ranks.widest_gap)
    found.put("ks", gap)
    found.put("ks_score", view.ranking.key[entry])
    found.put("average_precision", ranks.average_precision(view))
    if view.ranking.spread is not None:
        bounds = ranks.bucket_errors(view)
        found.put("auc_error_bound", bounds[0])
        found.put("ks_error_bound", bounds[1])
        found.notes.append(
            f"The scores of {quoted(view.model.name)} were tallied in {len(view.ranking):,} ordered buckets: "
            f"AUC is within {bounds[0]:.1e} of exact, and KS within {bounds[1]:.1e}."
        )
    if "auc_difference" in found.metrics:
        difference = view.once(auc_difference)
        found.metrics["auc_difference"] = difference
        if difference.high is not None and difference.value is not None:
            error = (difference.high - difference.value) / z_value(view.level)
            found.put(
                "auc_difference_p",
                math.erfc(abs(difference.value) / error / math.sqrt(2)) if error else float(not difference.value),
            )


def auc_difference(view: "View") -> Metric:
    """This model's AUC minus that of `view.first`, with DeLong's paired interval."""
    gap = view.once(ranks.corners).auc - view.champion.once(ranks.corners).auc
    spread = ranks.paired_variance(view)
    if spread is None or not math.isfinite(spread):
        return Metric("auc_difference", gap)
    half = z_value(view.level) * math.sqrt(spread)
    return Metric("auc_difference", gap, gap - half, gap + half)
