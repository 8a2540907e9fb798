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


def searches(*options, **spec):
    """Two `weak_spots`, on rows where the east is wrong enough to be flagged at 50% and not at 99.99%."""
    data = D.assign(s=D.s.where(D.region != "east", D.s * 0.8))
    return build(data, *({"weak_spots": {"by": "region"} | own} for own in options), **spec)


LOOSE, STRICT = {"id": "loose", "level": 0.5}, {"id": "strict", "level": 0.9999}


def test_searches_at_two_levels_both_keep_their_metric():
    loose, strict = (metrics(searches(options))["weak_spots"] for options in (LOOSE, STRICT))
    assert loose > strict == 0
    checks = [{"metric": name, "max": 0} for name in ("weak_spots", "strict.weak_spots")]
    report = searches(LOOSE, STRICT, checks=checks)
    assert (report.checks.value.tolist(), report.passed) == ([loose, strict], False)
    assert metrics(searches(STRICT, LOOSE))["loose.weak_spots"] == loose


def test_the_plain_name_covers_what_only_a_later_search_does():
    report = searches(STRICT | {"in": "whole"}, LOOSE, slices="k")
    assert metrics(report)["weak_spots"] == 0 < metrics(report)["loose.weak_spots"]
    sliced = metrics(report, slice={"k": "1"})
    assert sliced["weak_spots"] == sliced["loose.weak_spots"]


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"level": 0.95}, ["calibration_slope"]),
        ({"models": "new"}, ["calibration_slope"]),
        ({"interval": "normal"}, ["calibration_slope", "again.calibration_slope"]),
    ],
)
def test_only_another_method_takes_another_name(options, names):
    report = build(D, "calibration", {"calibration": {"id": "again"} | options}, **TWO)
    assert [name for name in metrics(report, model="new") if name.endswith("slope")] == names


def test_stats_of_one_plot_each_keep_their_metric():
    stats = [{"psi": {"by": "region", "groups": groups}} for groups in (3, 5, 9)]
    layers = [{"stat": stat, "geom": "point", "aes": {"x": "population", "y": "psi"}} for stat in stats]
    alone = [build(D, {"plot": {"layers": [layer], "caption": "{psi}"}}) for layer in layers]
    together = build(D, {"plot": {"layers": layers, "caption": "{psi}"}})
    found = [metrics(together)[name] for name in ("psi", "plot.psi", "plot.2.psi")]
    assert found == [metrics(report)["psi"] for report in alone]
    assert together["plot"].caption == alone[0]["plot"].caption
