import pytest
from support import build, loans, metrics

D = loans(900)
TWO = {"models": {"old": "t", "new": "s"}}


def verdicts(data=D, **spec):
    report = build(data, **spec)
    return report.passed, report.checks


def test_a_check_covers_the_whole_unless_it_says_otherwise():
    checks = [
        {"metric": "n", "min": 900},
        {"metric": "n", "max": 400, "in": "each"},
        {"metric": "n", "min": 400, "in": {"region": "east"}},
    ]
    passed, found = verdicts(slices="region", checks=checks)
    assert (passed, found.status.tolist()) == (False, ["pass", "pass", "fail", "pass", "pass"])
    assert found[found.failed]["slice"].tolist() == [{"region": "east"}]


def test_a_warning_does_not_fail():
    passed, found = verdicts(checks={"metric": "auc", "min": 0.99, "severity": "warn"})
    assert (passed, found.status[0]) == (True, "fail")


def test_an_end_of_the_interval():
    auc = metrics(build(D))["auc"]
    _, found = verdicts(checks=[{"metric": "auc", "min": auc, "use": use} for use in ("value", "low", "high")])
    assert found.status.tolist() == ["pass", "fail", "pass"]


def test_against_another_model_uses_the_paired_interval():
    checks = [
        {"metric": "auc", "against": "new", "use": "high", "max": 1},
        {"metric": "brier", "models": "new", "against": "old", "max": 0},
    ]
    report = build(D, checks=checks, **TWO)
    assert report.checks.model.tolist() == ["old", "new"]
    assert report.checks.value[0] == pytest.approx(-metrics(report, "low", model="new")["auc_difference"])
    assert report.checks.value[1] == pytest.approx(
        metrics(report, model="new")["brier"] - metrics(report, model="old")["brier"]
    )


@pytest.mark.parametrize(("min_rows", "passes"), [(0, False), (3, True)])
def test_undefined_fails_unless_the_slice_is_small(min_rows, passes):
    data = {"s": [0.1, 0.2, 0.3, 0.9], "y": [0, 0, 0, 1], "g": list("aabb")}
    passed, found = verdicts(data, slices="g", checks={"metric": "auc", "min": 0.5, "in": "each", "min_rows": min_rows})
    assert (passed, found.status.tolist()) == (passes, ["undefined", "pass"])
