"""Metrics against scikit-learn, SciPy and their definitions."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk
from support import build, close, loans, metrics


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


def test_events_counts_rows_whatever_their_weight():
    found = metrics(build({"s": [0.2, 0.4, 0.6], "y": [0, 1, 1], "w": [1, 2, 4]}, weight="w"))
    assert [found[name] for name in ("n", "events", "weight")] == [3, 2, 7]


def auc_ends(y):
    report = build({"s": np.arange(1, len(y) + 1) / (len(y) + 1), "y": y})
    return [metrics(report, end)["auc"] for end in ("low", "high")]


@pytest.mark.parametrize("each", [10, 200])
def test_perfect_separation_is_as_sure_as_so_many_pairs_in_order(each):
    exact = stats.binomtest(each, each).proportion_ci()
    assert auc_ends([0] * each + [1] * each) == close([exact.low, 1])
    assert auc_ends([1] * each + [0] * each) == close([0, 1 - exact.low])


def test_near_one_the_interval_of_auc_is_on_the_log_odds_and_no_surer_than_a_perfect_one():
    # One pair in a hundred is in the wrong order, so AUC is 0.99 with a standard error of 0.01 times the root of 2.
    reach = stats.t.ppf(0.975, 9) * 0.01 * np.sqrt(2) / (0.99 * 0.01)
    assert auc_ends([0] * 9 + [1, 0] + [1] * 9) == close([0.025 ** (1 / 10), 1 / (1 + np.exp(-reach) / 99)])


@pytest.mark.parametrize(("is_reversed", "sign", "advice"), [(False, -1, "set"), (True, 1, "remove")])
def test_a_score_that_runs_the_wrong_way_keeps_its_ks_and_gets_advice(is_reversed, sign, advice):
    d = loans(300)
    report = build(d.assign(s=sign * d.s), reversed=is_reversed)
    assert metrics(report)["ks"] == close(stats.ks_2samp(d.s[d.y == 1], d.s[d.y == 0]).statistic)
    assert any(f"the other way, {advice} `reversed: true`" in note for note in report.notes)


def test_a_certain_mistake_leaves_log_loss_undefined():
    report = build({"s": [1, 0.5, 0.5, 0], "y": [0, 1, 0, 0]})
    assert (metrics(report)["log_loss"], metrics(report)["brier"]) == (None, 1.5 / 4)
    assert any("certain and wrong in 1 of the rows" in note for note in report.notes)
