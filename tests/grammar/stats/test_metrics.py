"""Metrics against scikit-learn, SciPy, and R's published values."""

import json

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk
from support import build, close, loans, metrics, shared


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize(("seed", "rows"), [(0, 40), (1, 300), (2, 2000), (3, 40_000)])
def test_binary_metrics(seed, rows, ties, weighted):
    d = loans(rows, seed, ties)
    w = d.w if weighted else None
    found = metrics(build(d, **({"weight": "w"} if weighted else {})))
    fpr, tpr, thresholds = sk.roc_curve(d.y, d.s, sample_weight=w, drop_intermediate=False)
    assert found["auc"] == close(sk.roc_auc_score(d.y, d.s, sample_weight=w))
    assert found["gini"] == close(2 * found["auc"] - 1)
    assert found["ks"] == close(
        np.abs(tpr - fpr).max() if weighted else stats.ks_2samp(d.s[d.y == 1], d.s[d.y == 0]).statistic
    )
    assert found["ks_score"] == close(thresholds[np.abs(tpr - fpr).round(12).argmax()])
    assert found["average_precision"] == close(sk.average_precision_score(d.y, d.s, sample_weight=w))
    assert found["brier"] == close(sk.brier_score_loss(d.y, d.s, sample_weight=w))
    assert found["log_loss"] == close(sk.log_loss(d.y, d.s, sample_weight=w))
    assert found["actual_over_expected"] == close(np.average(d.y, weights=w) / np.average(d.s, weights=w))


@pytest.mark.parametrize("offset", [0, 1e7])
@pytest.mark.parametrize("weighted", [False, True])
def test_continuous_metrics(weighted, offset):
    d = loans(500).assign(y=lambda d: d.amount + offset, s=lambda d: d.expected + offset)
    w = d.w if weighted else None
    found = metrics(build(d, **({"weight": "w"} if weighted else {})))
    assert found["rmse"] == close(sk.root_mean_squared_error(d.y, d.s, sample_weight=w))
    assert found["mae"] == close(sk.mean_absolute_error(d.y, d.s, sample_weight=w))
    assert found["r2"] == close(sk.r2_score(d.y, d.s, sample_weight=w))


def test_weighted_delong_from_its_definition():
    d = loans(200, ties=True)
    events, others = d[d.y == 1], d[d.y == 0]
    a, b = (side.w.to_numpy() / side.w.sum() for side in (events, others))
    wins = {c: (np.sign(events[c].to_numpy()[:, None] - others[c].to_numpy()) + 1) / 2 for c in "st"}

    def half_width(table):
        mean = a @ table @ b
        parts = [(w**2 @ (places - mean) ** 2) / (1 - w @ w) for w, places in ((a, table @ b), (b, a @ table))]
        return stats.norm.ppf(0.975) * np.sqrt(sum(parts))

    report = build(d, models={"s": "s", "t": "t"}, weight="w")
    value, high = metrics(report, model="t"), metrics(report, "high", model="t")
    assert high["auc"] - value["auc"] == close(half_width(wins["t"]))
    assert high["auc_difference"] - value["auc_difference"] == close(half_width(wins["t"] - wins["s"]))


def test_auc_has_no_interval_with_under_ten_events():
    report = build({"s": np.linspace(0.1, 0.9, 50), "y": [0] * 41 + [1] * 9})
    assert metrics(report, "low")["auc"] is None


def reference(name):
    return shared(f"data/{name}.csv"), json.loads(shared(f"data/{name}.expected.json").read_text())


def assert_like_r(report, expected):
    assert [metrics(report)[name] for name in ("n", "events", "auc", "ks")] == close(
        [expected[k] for k in ("n", "positives", "auc", "ks")]
    )
    assert [metrics(report, end)["auc"] for end in ("low", "high")] == close(expected["auc_delong_ci95"])


def test_rocr_simple():
    path, expected = reference("ROCR.simple")
    expected = expected["values"]
    report = build(path, "decile", "lift_table", outcome="labels", score="predictions")
    assert_like_r(report, expected)
    assert [metrics(report)[name] for name in ("brier", "log_loss")] == close([expected["brier"], expected["log_loss"]])
    deciles = [[row["n"], row["mean_score"], row["mean_outcome"]] for row in expected["decile_table"][::-1]]
    assert report["decile"].table[["n", "score_mean", "outcome_mean"]].to_numpy() == close(deciles)
    assert report["lift_table"].table[["depth", "n", "capture", "lift"]].to_numpy() == close(
        [list(r.values()) for r in expected["lift_table"]]
    )


@pytest.mark.parametrize("score", ["s100b", "ndka", "wfns"])
def test_asah(score):
    path, expected = reference("aSAH")
    expected = expected["other_scores"].get(score, expected["values"])
    report = build(path, "lift_table", outcome={"column": "outcome", "positive": "Poor"}, score=score)
    assert_like_r(report, expected)
    rows = [[r["rows"], r["prop_yes_tie_averaged"], r["lift_tie_averaged"]] for r in expected["lift_table_under_ties"]]
    assert report["lift_table"].table[["n", "capture", "lift"]].to_numpy() == close(rows)


@pytest.mark.parametrize("index", range(3))
def test_asah_paired(index):
    path, expected = reference("aSAH")
    test = expected["delong_paired_tests"][index]
    report = build(
        path, outcome={"column": "outcome", "positive": "Poor"}, models={"a": test["second"], "b": test["first"]}
    )
    assert [metrics(report, end, model="b")["auc_difference"] for end in ("low", "high")] == close(
        test["difference_ci95"]
    )
    assert metrics(report, model="b")["auc_difference_p"] == close(test["p_value"])
