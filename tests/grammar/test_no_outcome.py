"""Reports on rows that have been scored, and whose outcomes are not known yet."""

import pandas as pd
import pytest
from support import BINARY, build, close, loans, metrics, refusal

import modelgram as mg

D = loans(900)
SCORED = D.drop(columns="y")
STABILITY = {"stability": {"by": "k", "features": ["x", "region"]}}


def test_the_standard_set_describes_the_scores():
    report = mg.build({"score": "s", "weight": "w"}, data=SCORED)
    assert [result.kind for result in report] == ["summary", "distribution"]
    assert metrics(report) == pytest.approx(
        {"n": 900, "weight": D.w.sum(), "score_mean": (D.s * D.w).sum() / D.w.sum()}
    )


@pytest.mark.parametrize("spec", [{}, {"models": {"a": "s", "b": "t"}, "slices": "region"}])
def test_stability_is_what_it_is_with_an_outcome(spec):
    for without, known in zip(build(SCORED, STABILITY, outcome=None, **spec), build(D, STABILITY, **spec), strict=True):
        pd.testing.assert_frame_equal(without.table, known.table.drop(columns="event", errors="ignore"))


def test_checks_hold_the_scores_to_account():
    checks = [{"metric": "psi", "max": 0.25}, {"metric": "score_mean", "max": 0.1}]
    report = build(SCORED, STABILITY, outcome=None, checks=checks)
    assert report.checks.failed.tolist() == [False, True]


@pytest.mark.parametrize("diagnostic", [{"trend": {"by": "k", "metric": "score_mean"}}, {"compare": {"by": "k"}}])
def test_the_mean_score_by_a_field(diagnostic):
    (result,) = build(SCORED, diagnostic, outcome=None)
    assert result.table.score_mean.to_numpy() == close(D.groupby("k").s.mean())


def test_one_line_of_python():
    assert (
        mg.distribution(SCORED, score="s").caption
        == build(SCORED, "distribution", outcome=None)["distribution"].caption
    )


def test_a_page_is_written(tmp_path):
    build(SCORED, "summary", "distribution", STABILITY, outcome=None, slices="region").save(
        tmp_path, backends="vegalite"
    )
    (page,) = tmp_path.glob("*/index.html")
    assert "There is no outcome, so this describes the scores and does not judge them" in page.read_text("utf-8")


@pytest.mark.parametrize(
    "diagnostic",
    [own for own in BINARY if not {"summary", "distribution", "stability", "compare"} & {*own, str(own)}],
    ids=str,
)
def test_what_needs_an_outcome_says_so(diagnostic):
    assert "Add `outcome:`" in refusal(SCORED, diagnostic, outcome=None)


def test_so_does_a_check():
    assert "Add `outcome:`" in refusal(SCORED, outcome=None, checks=[{"metric": "auc", "min": 0.7}])


def test_an_outcome_that_is_all_missing_offers_to_go_without():
    assert "To describe the scores alone, leave `outcome` out." in refusal(D.assign(y=float("nan")))
