"""Numbers against R's, from pROC, ROCR, sandwich, mgcv and stats. The data is synthetic; `r/answers.R` made both."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import build, close, metrics, table

FOLDER = Path(__file__).parent / "r"
DATA = FOLDER / "synthetic.csv"
PANEL = FOLDER / "panel.csv"
R = json.loads((FOLDER / "answers.json").read_text())
SCORES = ["chance", "rounded", "grade"]
EACH_PAIR = pytest.mark.parametrize("pair", R["paired"], ids=lambda pair: f"{pair['second']}-{pair['first']}")


def interval(report, name, **place):
    return [metrics(report, end, **place)[name] for end in ("low", "high")]


def assert_columns(found, expected):
    for name, column in expected.items():
        assert found[name].to_numpy() == close(column), name


@pytest.mark.parametrize("outcome", ["y", {"column": "status", "positive": "Poor"}])
@pytest.mark.parametrize("score", SCORES)
def test_auc_and_ks(score, outcome):
    found = metrics(build(DATA, outcome=outcome, score=score))
    expected = R["counts"] | R["ranking"][score]
    names = ("n", "events", "auc", "ks", "ks_score")
    assert [found[name] for name in names] == close([expected[name] for name in names])


@pytest.mark.parametrize("percent", [95, 80])
@pytest.mark.parametrize("score", SCORES)
def test_delongs_interval(score, percent):
    report = build(DATA, score=score, level=percent / 100)
    expected = np.array(R["ranking"][score][f"auc_{percent}"])
    assert interval(report, "auc") == close(expected)
    assert interval(report, "gini") == close(2 * expected - 1)


@EACH_PAIR
@pytest.mark.parametrize("is_reversed", [False, True])
def test_delongs_paired_test(pair, is_reversed):
    data = pd.read_csv(DATA)
    data["second"] = -data[pair["second"]] if is_reversed else data[pair["second"]]
    report = build(data, models={"a": pair["first"], "b": {"score": "second", "reversed": is_reversed}})
    assert metrics(report, model="b")["auc_difference"] == close(pair["difference"])
    assert interval(report, "auc_difference", model="b") == close(pair["interval"])
    assert metrics(report, model="b")["auc_difference_p"] == close(pair["p_value"])


def test_the_paired_p_value_does_not_depend_on_the_level():
    pair = R["paired"][0]
    report = build(DATA, models={"a": pair["first"], "b": pair["second"]}, level=0.8)
    assert metrics(report, model="b")["auc_difference_p"] == close(pair["p_value"])


@EACH_PAIR
@pytest.mark.parametrize(("metric", "times_auc"), [("auc", 1), ("gini", 2)])
def test_a_check_against_another_model(pair, metric, times_auc):
    checks = [{"metric": metric, "against": "a", "use": use, "min": 0} for use in ("value", "low", "high")]
    report = build(DATA, models={"a": pair["first"], "b": pair["second"]}, checks=checks)
    assert report.checks.value.to_numpy() == close(times_auc * np.array([pair["difference"], *pair["interval"]]))


def test_losses():
    found = metrics(build(DATA, score="chance"))
    assert {name: found[name] for name in R["losses"]} == pytest.approx(R["losses"], rel=1e-9)


def test_deciles():
    expected = pd.DataFrame(R["deciles"])
    assert_columns(table(DATA, "decile", score="chance"), expected[["n", "score_mean", "outcome_mean"]])
    assert_columns(table(DATA, "lift_table", score="chance"), expected[["score_min", "score_max", "outcome_mean"]])


@pytest.mark.parametrize("score", SCORES)
def test_lift_table(score):
    found = table(DATA, "lift_table", score=score)
    assert_columns(found, R["ranking"][score]["lift_table"] | {"depth": np.arange(1, 11) / 10})


@pytest.mark.parametrize("score", R["curves"])
def test_curves(score):
    expected = pd.DataFrame(R["curves"][score])
    assert_columns(table(DATA, "roc", score=score)[1:], expected[["fpr", "tpr"]])
    assert_columns(table(DATA, "thresholds", score=score), expected[["precision", "f1", "lift", "selected"]])


@pytest.mark.parametrize(("name", "spec"), [("unweighted", {}), ("weighted", {"weight": "w"})])
def test_calibration_slope_and_intercept(name, spec):
    found, expected = metrics(build(DATA, "calibration", score="chance", **spec)), R["recalibration"][name]
    assert {metric: found[metric] for metric in expected} == pytest.approx(expected, rel=1e-7)


def test_the_interval_of_the_calibration_slope():
    assert interval(build(DATA, "calibration", score="chance"), "calibration_slope") == close(R["slope_interval"], 1e-6)


@pytest.mark.parametrize(
    ("name", "data", "score"), [("chance", DATA, "chance"), ("rounded", DATA, "rounded"), ("panel", PANEL, "chance")]
)
def test_the_calibration_curve_is_mgcvs(name, data, score):
    found, expected = table(data, "calibration", score=score), pd.DataFrame(R["smooth"][name])
    ours = {column: np.interp(expected.score, found.score, found[column]) for column in ("outcome_mean", "low", "high")}
    width = expected.high - expected.low
    # The knots differ, so the curves do too; by a small part of the band.
    for column, values in ours.items():
        assert (np.abs(values - expected[column]) < 0.15 * width).all(), column


def standard_error(low, high):
    return (np.array(high) - low) / 2 / stats.norm.ppf(0.975)


@pytest.mark.parametrize("case", R["clustered"], ids=lambda case: "-".join(case["fields"]) + f"-{case['weighted']}")
class TestClusteredErrors:
    METRICS = ("outcome_mean", "actual_over_expected", "calibration_slope", "calibration_intercept")

    def errors(self, case, **spec):
        spec |= {"score": "chance", "cluster": case["fields"]} | ({"weight": "w"} if case["weighted"] else {})
        report = build(PANEL, "calibration", {"segment": {"by": "region"}}, **spec)
        regions = report["segment-region"].table
        found = [standard_error(*interval(report, name)) for name in self.METRICS]
        expected = [case[name] for name in self.METRICS]
        return np.array([*found, *standard_error(regions.low, regions.high)]), np.array([*expected, *case["regions"]])

    def test_the_normal_interval_is_sandwichs(self, case):
        found, expected = self.errors(case, interval="normal")
        assert found == close(expected, 1e-6)

    def test_the_default_is_wider_by_what_so_many_clusters_call_for(self, case):
        found, expected = self.errors(case)
        assert (found > 0.99 * expected).all()
        if case["fields"] == ["loan"]:
            assert (found < 1.06 * expected).all()


def ends_by_region(data, **spec):
    return table(data, {"segment": {"by": "region"}}, **spec)[["low", "high"]].to_numpy()


def test_a_rate_of_few_events_has_the_interval_of_prop_test():
    assert ends_by_region(DATA, outcome="claims", score="chance") == close(R["intervals"]["rate"])


def test_an_amount_of_either_sign_has_the_interval_of_a_paired_t_test():
    data = pd.read_csv(DATA).assign(y=lambda d: d.amount - 50, s=lambda d: d.expected - 50)
    assert ends_by_region(data) == close(R["intervals"]["signed"])


def test_a_tally_of_counts_has_the_interval_of_poisson_test():
    data = pd.read_csv(DATA).groupby("region")[["claims", "exposure"]].sum().reset_index().assign(s=0.2)
    assert ends_by_region(data, outcome="claims", exposure="exposure") == close(R["intervals"]["count"])
