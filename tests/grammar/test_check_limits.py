"""Where a check's limits fall, and what it says, on rows worked by hand."""

import pytest
from support import build

# For `s`, AUC is 5 / 6 and the Brier score 0.162. For `t`, they are 0.5 and 0.25.
FIVE = {"s": [0.9, 0.6, 0.4, 0.2, 0.2], "t": 0.5, "y": [1, 0, 1, 0, 0]}
TWO = {"models": {"flat": "t", "new": "s"}}


def verdict(check, data=FIVE, **spec):
    (found,) = build(data, checks=check, **spec).checks.itertuples()
    return found


@pytest.mark.parametrize(
    ("limits", "status"),
    [
        ({"min": 5}, "pass"),
        ({"max": 5}, "pass"),
        ({"min": 4, "max": 6}, "pass"),
        ({"min": 6, "max": 7}, "fail"),
        ({"min": 3, "max": 4}, "fail"),
    ],
)
def test_both_limits_count_and_include_their_ends(limits, status):
    found = verdict({"metric": "n"} | limits)
    assert (found.status, found.failed) == (status, status == "fail")


def test_a_difference_keeps_its_sign():
    assert verdict({"metric": "brier", "against": "flat", "max": 0}, **TWO).value == pytest.approx(0.162 - 0.25)
    assert verdict({"metric": "gini", "against": "flat", "min": 0}, **TWO).value == pytest.approx(2 / 3)


def test_few_rows_excuse_only_an_undefined_value():
    assert verdict({"metric": "auc", "min": 0.9, "min_rows": 100}).failed


@pytest.mark.parametrize(("min_rows", "failed"), [(5, True), (6, False)])
def test_an_undefined_value_is_excused_only_under_min_rows(min_rows, failed):
    assert verdict({"metric": "auc", "use": "low", "min": 0.5, "min_rows": min_rows}).failed == failed


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"min": 0.7}, "auc of new is 0.833; it must be at least 0.7."),
        ({"min": 0.5, "max": 0.8}, "auc of new is 0.833; it must be at least 0.5 and at most 0.8."),
        ({"max": 0.8333}, "auc of new is 0.83333; it must be at most 0.8333."),
        ({"against": "flat", "min": 0}, "auc of new minus flat is 0.333; it must be at least 0."),
        (
            {"use": "low", "min": 0.7, "min_rows": 6},
            "auc of new (low end of its interval) is undefined; it must be at least 0.7 (excused, with under 6 rows).",
        ),
    ],
)
def test_messages(check, message):
    assert verdict({"metric": "auc", "models": "new"} | check, **TWO).message == message
