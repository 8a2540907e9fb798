"""What `modelgram diff` prints for results whose numbers are set by hand."""

import copy
import json
import re

import pytest
from support import build, loans


@pytest.fixture(scope="module")
def template():
    return build(loans(100), checks={"metric": "auc", "min": 0.7}).results


@pytest.fixture
def diff(here, cli, template):
    """Takes each side's metrics, checks and rows used, and gives the printed lines as lists of cells."""

    def write(name, metrics=(), checks=(), rows=100):
        results = copy.deepcopy(template)
        results["metrics"] = [template["metrics"][0] | metric for metric in [{}, *metrics]]
        results["checks"] = [template["checks"][0] | check for check in checks]
        results["rows"]["used"] = rows
        (here / name).write_text(json.dumps(results))

    def run(old, new):
        write("old.json", **old)
        write("new.json", **new)
        status, printed = cli("diff", "old.json", "new.json")
        assert status == 0
        return [re.split(r"\s{2,}", line.strip()) for line in printed.splitlines()]

    return run


def auc(value, low=None, high=None):
    return {"metrics": [{"name": "auc", "value": value, "low": low, "high": high}]}


def check(status, value, **options):
    return {"checks": [{"status": status, "failed": status == "fail", "value": value} | options]}


@pytest.mark.parametrize(
    ("new", "cells"),
    [
        ((0.74, 0.73, 0.75), ["0.74 (0.73 to 0.75)", "+0.04", "within the old one"]),
        ((0.77, 0.69, 0.85), ["0.77 (0.69 to 0.85)", "+0.07", "outside the old one"]),
        ((0.62, 0.58, 0.66), ["0.62 (0.58 to 0.66)", "-0.08", "outside the old one"]),
        ((0.8, 0.76, 0.84), ["0.8 (0.76 to 0.84)", "+0.1", "the two lie apart"]),
        ((0.6, 0.56, 0.64), ["0.6 (0.56 to 0.64)", "-0.1", "the two lie apart"]),
    ],
)
def test_a_move_beside_the_intervals(diff, new, cells):
    lines = diff(auc(0.7, 0.65, 0.75), auc(*new))
    assert ["1 of 2 metrics moved."] in lines
    assert ["auc (s)", "0.7 (0.65 to 0.75)", *cells] in lines


def test_a_small_move_gets_the_digits_that_show_it_and_rounding_is_no_move(diff):
    assert ["auc (s)", "0.71231", "0.71234", "+0.00003"] in diff(auc(0.71231), auc(0.71234))
    assert ["No metric moved."] in diff(auc(0.7), auc(0.7 + 1e-12))


def test_a_metric_that_came_went_or_became_undefined(diff):
    assert ["auc (s)", "absent", "0.7"] in diff({}, auc(0.7))
    assert ["auc (s)", "0.7", "absent"] in diff(auc(0.7), {})
    assert ["auc (s)", "0.7", "undefined"] in diff(auc(0.7), auc(None))


def test_rows_used(diff):
    assert ["Rows used: 1,200, now 900."] in diff({"rows": 1200}, {"rows": 900})


@pytest.mark.parametrize(
    ("new", "failing", "cell"),
    [
        (check("fail", 0.65), 1, "FAIL: 0.65 (min 0.7)"),
        (check("fail", 0.65, severity="warn", failed=False), 0, "warn: 0.65 (min 0.7)"),
        (check("pass", 0.75, min=0.6), 0, "pass: 0.75 (min 0.6)"),
        (check("fail", 0.699996), 1, "FAIL: 0.699996 (min 0.7)"),
        ({}, 0, "absent"),
    ],
)
def test_a_check_that_changed(diff, new, failing, cell):
    lines = diff(check("pass", 0.75), new)
    assert [f"Checks: {failing} failing now, and 1 changed."] in lines
    assert ["auc (s)", "pass: 0.75 (min 0.7)", cell] in lines


def test_a_check_that_still_passes_has_not_changed(diff):
    assert ["Checks: 0 failing now, and 0 changed."] in diff(check("pass", 0.75), check("pass", 0.72))
