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


@pytest.mark.parametrize(
    ("value", "limits", "ending", "status"),
    [
        (1.0004, {"max": 1}, "1.0004; it must be at most 1.", "fail"),
        (0.99996, {"max": 1}, "0.99996; it must be at most 1.", "pass"),
        (0.69996, {"min": 0.7, "max": 0.9}, "0.69996; it must be at least 0.7 and at most 0.9.", "fail"),
        (0.70004, {"min": 0.7}, "0.70004; it must be at least 0.7.", "pass"),
        (1.00000000002, {"max": 1}, "1.00000000002; it must be at most 1.", "fail"),
        (1, {"max": 1}, "1; it must be at most 1.", "pass"),
        # Three digits would fall on the wrong side of each of these limits.
        (0.8334, {"min": 0.8334}, "0.8334; it must be at least 0.8334.", "pass"),
        (0.83349, {"max": 0.8331}, "0.8335; it must be at most 0.8331.", "fail"),
        (1234.4, {"max": 1234.2}, "1,234.4; it must be at most 1,234.2.", "fail"),
        (-0.50004, {"min": -0.5}, "-0.50004; it must be at least -0.5.", "fail"),
        (0.12345679, {"max": 0.12345678}, "0.1235; it must be at most 0.12345678.", "fail"),
    ],
)
def test_a_value_has_the_digits_that_explain_its_verdict(value, limits, ending, status):
    data = {"y": [value, value], "s": [1.0, 2.0]}
    found = verdict({"metric": "outcome_mean"} | limits, data, outcome={"column": "y", "type": "continuous"})
    assert (found.message, found.status) == (f"outcome_mean of s is {ending}", status)
