"""Numbers against R's, from pROC, ROCR, sandwich and stats. The data is synthetic; `r/answers.R` made both."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import build, close, metrics, table

FOLDER = Path(__file__).parent / "r"
DATA = FOLDER / "synthetic.csv"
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


@pytest.mark.parametrize(
    ("name", "spec"), [("unweighted_95", {}), ("unweighted_80", {"level": 0.8}), ("weighted_95", {"weight": "w"})]
)
def test_the_calibration_curve_and_its_band(name, spec):
    found, expected = table(DATA, "calibration", score="rounded", **spec), R["smooth"][name]
    for column in ("outcome_mean", "low", "high"):
        # Our fit has a slight ridge, and is read here between the points of its grid.
        assert np.interp(expected["score"], found.score, found[column]) == pytest.approx(expected[column], abs=3e-3)


@pytest.mark.parametrize(
    ("name", "spec"),
    [
        ("rate", {"score": "chance"}),
        ("amount", {"outcome": "amount", "score": "expected"}),
        ("count", {"outcome": "claims", "score": "chance", "exposure": "exposure"}),
    ],
)
def test_intervals_of_segments(name, spec):
    found = table(DATA, {"segment": {"by": "region"}}, **spec)
    assert found[["low", "high"]].to_numpy() == close(R["intervals"][name])
