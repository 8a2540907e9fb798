"""How often 95% intervals hold the truth, and how often `weak_spots` is right, on seeded synthetic data.

`python benchmarks/intervals.py [RUNS [KIND...]]` prints the tables of docs/methods.md. Each run is a report of its own.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache

import numpy as np
import pandas as pd
from generators import EVENTS, OTHERS
from sklearn.metrics import roc_auc_score

import modelgram as mg

KINDS = EVENTS | OTHERS
MANY_EVENTS = 50
THRESHOLD_SHARE = 0.2
PLANTED_FIELD, PLANTED_LEVEL, PLANTED_SCORE = "a: B", "B", 0.5
"""For power, one level's scores are made half of the truth."""


@cache
def truths(kind):
    """Those that are not known by construction, from 300 data sets together."""
    random = np.random.default_rng(0)
    data = pd.concat(KINDS[kind](random)[0] for _ in range(300))
    weights = data.get("w", data.get("n", pd.Series(1, data.index))).to_numpy()
    auc, weaker = (roc_auc_score(data.y, data[score], sample_weight=weights) for score in "st")
    threshold = float(np.quantile(data.s, 1 - THRESHOLD_SHARE, weights=weights, method="inverted_cdf"))
    recall = np.average(data.s >= threshold, weights=weights * data.y)
    return {"auc": auc, "auc_difference": weaker - auc, "threshold": threshold, "recall": recall}


def _held(name, truth, low, high, events):
    """A row for each interval. A group that has none makes no claim, and is not counted."""
    rows = pd.DataFrame({"name": name, "truth": np.atleast_1d(truth), "low": low, "high": high, "events": events})
    return rows.astype({"low": float, "high": float}).dropna().assign(held=lambda d: d.truth.between(d.low, d.high))


def _expected_events(data, table):
    """Of the rarer class, as rows of the data. Counting those that happened would select on the answer."""
    if data.y.max() > 1:
        return table.n * (data.y > 0).mean()
    if "w" in data and data.w.nunique() == 2:
        return table.weight * table.score_mean
    return table.n * np.minimum(table.score_mean, 1 - table.score_mean)


def coverage(kind, seed):
    data, keys = KINDS[kind](np.random.default_rng(seed))
    diagnostics = [{"decile": {"models": "s"}}, {"segment": {"by": "a", "models": "s"}}]
    spec = {"outcome": "y", "models": {"s": "s"}, "diagnostics": diagnostics} | keys
    if "month" in data and data.month.max() < 60:
        diagnostics.append({"trend": {"by": "quarter", "models": "s"}})
        data["quarter"] = data.month // 3
    if kind in EVENTS:
        spec["models"]["t"] = "t"
        diagnostics += [
            {"calibration": {"models": "s"}},
            {"thresholds": {"at": truths(kind)["threshold"], "models": "s"}},
        ]
    report = mg.build(spec, data=data)
    metrics = report.metrics.set_index(["model", "name"])
    events = metrics.value.get(("s", "events"), (data.y > 0).sum())

    def of_metric(name, model, metric, truth):
        return _held(name, truth, *metrics.loc[(model, metric), ["low", "high"]], events)

    found = [of_metric("Ratio", "s", "actual_over_expected", 1)]
    for result in report:
        table = result.table
        if result.kind in ("decile", "segment", "trend"):
            found.append(_held("Groups", table.score_mean, table.low, table.high, _expected_events(data, table)))
        elif result.kind == "calibration" and len(table):
            at = np.quantile(data.s, [0.25, 0.5, 0.75, 0.9, 0.97]).clip(table.score.min(), table.score.max())
            rows = table.iloc[np.searchsorted(table.score, at)]
            found.append(_held("Curve", rows.score, rows.low.to_numpy(), rows.high.to_numpy(), events))
        elif result.kind == "thresholds":
            found.append(_held("Recall", truths(kind)["recall"], table.recall_low, table.recall_high, events))
    if kind in EVENTS:
        found.append(of_metric("AUC", "s", "auc", truths(kind)["auc"]))
        found.append(of_metric("AUC difference", "t", "auc_difference", truths(kind)["auc_difference"]))
        if ("s", "calibration_slope") in metrics.index:
            found.append(of_metric("Slope", "s", "calibration_slope", 1))
            found.append(of_metric("Intercept", "s", "calibration_intercept", 0))
    found = pd.concat(found)
    few = (found.name == "Groups") & (found.events < MANY_EVENTS)
    return found.assign(name=found.name.mask(few, "Small groups"))[["name", "held"]]


def search(kind, seed):
    """Whether `weak_spots` flags a calibrated model, and whether it names a level planted in the same rows."""
    data, keys = KINDS[kind](np.random.default_rng(seed))
    data["planted"] = data.s * np.where(data.a == PLANTED_LEVEL, PLANTED_SCORE, 1)
    by = [name for name in ("a", "b", "x", "month") if name in data]
    spec = {"outcome": "y", "models": {"s": "s", "planted": "planted"}, "diagnostics": [{"weak_spots": {"by": by}}]}
    calibrated, planted = (result.table for result in mg.build(spec | keys, data=data))
    flagged = planted[planted.flagged == "yes"].segment
    held = [(calibrated.flagged == "yes").any(), flagged.str.contains(PLANTED_FIELD).any()]
    return pd.DataFrame({"name": ["False alarms", "Power"], "held": held})


def measure(work, kind, runs, pool=None):
    """The share of the runs in which each thing held."""
    seeds = range(1, runs + 1)
    found = pool.map(work, [kind] * runs, seeds, chunksize=20) if pool else (work(kind, seed) for seed in seeds)
    return pd.concat(found).groupby("name", sort=False).held.mean()


def _line(cells):
    return f"| {' | '.join(cells)} |"


def main(runs, kinds):
    columns = ["Ratio", "Groups", "Small groups", "AUC", "AUC difference", "Slope", "Intercept", "Curve", "Recall"]
    tables = [(coverage, columns, kinds), (search, ["False alarms", "Power"], [own for own in kinds if own in EVENTS])]
    with ProcessPoolExecutor() as pool:
        for work, names, own_kinds in tables:
            print(_line(["Data", *names]), _line(["---"] * (len(names) + 1)), sep="\n")
            for kind in own_kinds:
                shares = measure(work, kind, runs, pool)
                print(
                    _line([kind, *(f"{100 * shares[name]:.1f}" if name in shares else "" for name in names)]),
                    flush=True,
                )
            print()


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500, sys.argv[2:] or list(KINDS))
