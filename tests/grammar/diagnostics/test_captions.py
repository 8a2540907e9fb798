"""Each diagnostic's caption, word for word, on data small enough to work out by hand."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support import build

import modelgram as mg

# Four events and six non-events. Down to each score, the events and non-events selected are:
#   score   .95  .85  .75  .65  .55  .45  .35  .25  .15  .05
#   events   1    1    2    2    3    3    3    4    4    4
#   others   0    1    1    2    2    3    4    4    5    6
TEN = pd.DataFrame(
    {
        "s": [0.95, 0.85, 0.75, 0.65, 0.55, 0.45, 0.35, 0.25, 0.15, 0.05],
        "y": [1, 0, 1, 0, 1, 0, 0, 1, 0, 0],
        "points": [50, 150, 250, 350, 450, 550, 650, 750, 850, 950],
        "w": [1, 3, 2, 2, 2, 2, 2, 2, 2, 2],
    }
)
AMOUNTS = pd.DataFrame({"s": [5, 15, 25, 45], "cost": [10, 0, 30, 60]})
CLAIMS = pd.DataFrame({"s": [0.5, 1, 1.5, 2], "claims": [1, 0, 2, 5], "years": [1, 1, 1, 2]})

REVERSED = {"score": "points", "reversed": True}
NOUNS = {"nouns": {"rows": "loans", "events": "defaults"}}
COST = {"outcome": {"column": "cost", "type": "continuous"}}
PER_YEAR = {"outcome": "claims", "exposure": "years"}


def caption(data, diagnostic, **spec):
    (result,) = build(data, diagnostic, **spec)
    return result.caption


def grouped(*groups):
    """Rows from groups of (level of `g`, rows, events, score)."""
    parts = [
        pd.DataFrame({"g": level, "y": [1] * events + [0] * (rows - events), "s": score})
        for level, rows, events, score in groups
    ]
    return pd.concat(parts, ignore_index=True)


def test_every_diagnostic_has_tests_here():
    """A test is named after its diagnostic, with its case after two underscores."""
    diagnostics = set(dir(mg)) - set(mg.__all__)
    tested = {name.removeprefix("test_").partition("__")[0] for name in globals()}
    files = ["test_by_group.py", "test_decision_curve.py"]
    others = "".join((Path(__file__).parent / name).read_text(encoding="utf-8") for name in files)
    tested |= {name for name in diagnostics if re.search(rf"def test_{name}_|class Test{name.title()}\b", others)}
    assert "roc" in diagnostics
    assert diagnostics - tested == set()


WITHIN = " The gap is within the margin of error."


@pytest.mark.parametrize(
    ("data", "spec", "expected"),
    [
        (TEN, {}, "Over 10 rows, the actual event rate is 40%, against 50% predicted." + WITHIN),
        (TEN, NOUNS, "Over 10 loans, the actual rate of defaults is 40%, against 50% predicted." + WITHIN),
        (
            pd.concat([TEN] * 20),
            {},
            "Over 200 rows, the actual event rate is 40%, against 50% predicted. The gap is more than chance explains.",
        ),
        (TEN, {"outcome": None}, "Over 10 rows, the mean score is 0.5."),
        # One amount among zeros has no spread to judge by.
        (
            AMOUNTS.assign(cost=[0, 0, 0, 60]),
            COST,
            "Over 4 rows, the actual mean of cost is 15, against 22.5 predicted.",
        ),
        (TEN, REVERSED, "Over 10 rows, the actual event rate is 40%."),
        # 7 of the weight of 20 is events, and the scores add up to 9.9.
        (TEN, {"weight": "w"}, "Over 10 rows, the actual event rate is 35%, against 49.5% predicted." + WITHIN),
        (AMOUNTS, COST, "Over 4 rows, the actual mean of cost is 25, against 22.5 predicted." + WITHIN),
        # 8 claims in 5 years, where 7 were predicted.
        (CLAIMS, PER_YEAR, "Over 4 rows, the actual rate of claims is 1.6, against 1.4 predicted." + WITHIN),
    ],
)
def test_summary(data, spec, expected):
    assert caption(data, "summary", **spec) == expected


def test_summary__for_each_of_several_classes():
    data = {"y": list("aaabc"), "pa": 0.5, "pb": 0.3, "pc": 0.2}
    report = build(data, "summary", score={"a": "pa", "b": "pb", "c": "pc"})
    assert [result.caption for result in report] == [
        "Over 5 rows, the actual share of a is 60%, against 50% predicted." + WITHIN,
        "Over 5 rows, the actual share of b is 20%, against 30% predicted." + WITHIN,
        "Over 5 rows, the actual share of c is 20%, against 20% predicted." + WITHIN,
    ]


def test_summary__in_each_slice():
    report = build(grouped(("a", 20, 5, 0.3), ("b", 30, 15, 0.4)), "summary", slices="g")
    assert [result.caption for result in report] == [
        "Over 50 rows, the actual event rate is 40%, against 36% predicted." + WITHIN,
        "Over 20 rows, the actual event rate is 25%, against 30% predicted." + WITHIN,
        "Over 30 rows, the actual event rate is 50%, against 40% predicted." + WITHIN,
    ]


RANKS = "The score ranks {} ahead of the rest in {} of head-to-head pairs, where a coin toss would get 50%."
UPSIDE_DOWN = TEN.assign(s=1 - TEN.s)


@pytest.mark.parametrize(
    ("data", "spec", "expected"),
    [
        # The events outrank 6 + 5 + 4 + 2 of the 24 pairs.
        (TEN, {}, RANKS.format("events", "70.8%")),
        (TEN, REVERSED | NOUNS, RANKS.format("defaults", "70.8%")),
        # By weight, 1 x 13 + 2 x 10 + 2 x 8 + 2 x 4 of 7 x 13.
        (TEN, {"weight": "w"}, RANKS.format("events", "62.6%")),
        (
            UPSIDE_DOWN,
            {},
            RANKS.format("events", "29.2%") + " The ranking is worse than chance, so the score may run the wrong way.",
        ),
        (TEN.assign(s=0.4), {}, RANKS.format("events", "50%") + " The ranking is no better than chance."),
        # DeLong's variance is 0.24 / 18, so the interval runs from 37% to 83%.
        (
            grouped(("", 10, 6, 0.7), ("", 10, 4, 0.3)),
            {},
            RANKS.format("events", "60%") + " The ranking is too close to chance to tell the two apart.",
        ),
    ],
)
def test_roc(data, spec, expected):
    assert caption(data, "roc", **spec) == expected


def test_roc__of_two_models_names_the_one_that_is_worse_than_chance():
    assert caption(TEN.assign(t=1 - TEN.s), "roc", models={"old": "s", "new": "t"}) == (
        RANKS.format("events", "70.8% (old) and 29.2% (new)")
        + " new: The ranking is worse than chance, so the score may run the wrong way."
    )


def test_roc__of_several_classes():
    data = {"y": list("aabc"), "pa": [0.8, 0.3, 0.4, 0.1], "pb": [0.1, 0.5, 0.4, 0.1], "pc": [0.1, 0.2, 0.2, 0.8]}
    scores = {"score": {"a": "pa", "b": "pb", "c": "pc"}}
    assert next(iter(build(data, "roc", **scores))).caption == RANKS.format("a rows", "75%")
    assert caption(data, {"roc": {"color": "event"}}, **scores) == (
        RANKS.format("the class", "75% (a), 66.7% (b) and 100% (c)")
    )


def test_roc__says_why_a_slice_has_none():
    report = build(grouped(("a", 20, 5, 0.3), ("b", 20, 0, 0.4), ("c", 20, 20, 0.5)), "roc", slices="g")
    assert [report.get("roc", slice={"g": level}).caption for level in "bc"] == [
        "There are no events here, so AUC, KS, lift and their curves are undefined.",
        "There are no non-events here, so AUC, KS, lift and their curves are undefined.",
    ]


EACH_DIRECTION = pytest.mark.parametrize(("spec", "cut"), [({}, "55% or more"), (REVERSED, "450 or less")])


@EACH_DIRECTION
def test_ks(spec, cut):
    assert caption(TEN, "ks", **spec) == (
        f"The gap is widest at a score of {cut.split()[0]}. Scores of {cut} take in 75% of events, against 33.3% of "
        "the rest."
    )


def test_ks__worse_than_chance():
    assert caption(UPSIDE_DOWN, "ks") == (
        "The gap is widest at a score of 55%, and runs the wrong way. Scores of 55% or more take in 25% of events, "
        "against 66.7% of the rest."
    )


@pytest.mark.parametrize("diagnostic", ["ks", "sensitivity_specificity"])
@pytest.mark.parametrize("scores", [(0.3, 0.3), (0.3, 0.6)])
def test_ks__of_zero(diagnostic, scores):
    assert caption(grouped(*(("", 10, 2, score) for score in scores)), diagnostic, **NOUNS) == (
        "Every threshold selects the same share of defaults as of the rest, so none beats chance."
    )


@EACH_DIRECTION
@pytest.mark.parametrize("x", ["specificity", "threshold"])
def test_sensitivity_specificity(x, spec, cut):
    assert caption(TEN, {"sensitivity_specificity": {"x": x}}, **spec) == (
        f"Selecting scores of {cut} beats chance by the most: it catches 75% of events and leaves 66.7% of the rest "
        "alone."
    )


def test_sensitivity_specificity__worse_than_chance():
    assert caption(UPSIDE_DOWN, "sensitivity_specificity") == (
        "Selecting scores of 55% or more falls furthest short of chance: it catches 25% of events and leaves 33.3% of "
        "the rest alone."
    )


@EACH_DIRECTION
def test_thresholds(spec, cut):
    # F1 is 6 / 9 at the fifth score and 8 / 12 at the eighth. Of equals, the one that selects fewest is named.
    assert caption(TEN, "thresholds", **spec) == (
        f"Selecting scores of {cut} strikes the best balance between catching events and raising false alarms: F1 "
        "peaks there, at 66.7%."
    )


AT_70 = "Scores of 70% or more select 30% of rows and catch 50% of events; 66.7% of those selected are events."
AT_20 = "Scores of 20% or more select 80% of rows and catch 100% of events; 50% of those selected are events."


@pytest.mark.parametrize(
    ("data", "spec", "at", "expected"),
    [
        (TEN, {}, 0.7, AT_70),
        (TEN, {}, [0.2, 0.7], f"{AT_20} {AT_70}"),
        (TEN, {}, [0.2, 0.3, 0.5, 0.7], f"{AT_20} {AT_70} The table has all 4 thresholds."),
        (TEN, {}, 0.99, "Scores of 99% or more select no rows."),
        (
            TEN,
            REVERSED | NOUNS,
            300,
            "Scores of 300 or less select 30% of loans and catch 50% of defaults; 66.7% of those selected are "
            "defaults.",
        ),
        # The first three rows weigh 6 of 20, and hold 3 of the events' weight of 7.
        (
            TEN,
            {"weight": "w"},
            0.7,
            "Scores of 70% or more select 30% of rows (by w) and catch 42.9% of events; 50% of those selected are "
            "events.",
        ),
        (
            TEN.assign(y=0),
            {"outcome": {"column": "y", "positive": 1}},
            0.7,
            "Scores of 70% or more select 30% of rows, and there are no events to catch.",
        ),
    ],
)
def test_thresholds__speaks_of_those_that_were_chosen(data, spec, at, expected):
    assert caption(data, {"thresholds": {"at": at}}, **spec) == expected


@pytest.mark.parametrize(
    ("data", "spec", "cut", "noun", "precision", "rate"),
    [
        (TEN, {}, "75% or more", "loans", "66.7%", "40%"),
        (TEN, REVERSED, "250 or less", "loans", "66.7%", "40%"),
        # No cut catches exactly half of three events.
        (TEN[:6], {}, "75% or more", "loans", "66.7%", "50%"),
        # The first five rows weigh 10, and hold 5 of the events' weight of 7.
        (TEN, {"weight": "w"}, "55% or more", "loans (by w)", "50%", "35%"),
    ],
)
def test_precision_recall(data, spec, cut, noun, precision, rate):
    assert caption(data, "precision_recall", **spec, **NOUNS) == (
        f"Catching at least half of all defaults means selecting scores of {cut}. Of the {noun} so selected, "
        f"{precision} are defaults, where chance would give {rate}."
    )


def top(selected, captured, lift, end="highest"):
    return (
        f"Selecting the {selected} with the {end} scores captures {captured}. "
        f"That is {lift} times what chance would give."
    )


TOP_OF_A_BINARY_OUTCOME = [
    (TEN, {}, top("10% of rows", "25% of all events", "2.5")),
    (TEN, REVERSED | NOUNS, top("10% of loans", "25% of all defaults", "2.5", "lowest")),
    # A tenth of eight rows is rounded up to one.
    (TEN[:8], {}, top("12.5% of rows", "25% of all events", "2")),
    # The first row and a third of the second hold 1 of the events' weight of 7.
    (TEN, {"weight": "w"}, top("10% of rows (by w)", "14.3% of all events", "1.43")),
    (UPSIDE_DOWN, {}, top("10% of rows", "0% of all events", "0")),
]
EACH_TOP = pytest.mark.parametrize(
    ("data", "spec", "expected"),
    [
        *TOP_OF_A_BINARY_OUTCOME,
        (AMOUNTS, COST, top("25% of rows", "60% of total cost", "2.4")),
        # Half a year of the last row's two holds 1.25 of the 8 claims.
        (CLAIMS, PER_YEAR, top("10% of exposure", "15.6% of total claims", "1.56")),
    ],
)


@EACH_TOP
def test_lift(data, spec, expected):
    assert caption(data, "lift", **spec) == expected


@EACH_TOP
def test_gains(data, spec, expected):
    assert caption(data, "gains", **spec) == expected


@EACH_TOP
def test_lift_table(data, spec, expected):
    assert caption(data, "lift_table", **spec) == expected


def test_lift_table__speaks_of_its_own_first_group():
    assert caption(TEN, {"lift_table": {"groups": 2}}) == top("50% of rows", "75% of all events", "1.5")


@pytest.mark.parametrize("overlay", ["lift", "capture"])
@pytest.mark.parametrize(("data", "spec", "expected"), TOP_OF_A_BINARY_OUTCOME)
def test_smear(overlay, data, spec, expected):
    assert caption(data, {"smear": {"overlay": overlay}}, **spec) == expected


@pytest.mark.parametrize(
    ("rates", "course"),
    [
        ((12, 50, 88), "from about 12% at a score of 10% to about 88% at a score of 90%"),
        ((88, 50, 12), "from about 88% at a score of 10% to about 12% at a score of 90%"),
        (
            (12, 80, 50),
            "from about 12% at a score of 10% to about 50% at a score of 90%, and peaks on the way at 80% at a score "
            "of 50%",
        ),
        (
            (40, 10, 50),
            "from about 40% at a score of 10% to about 50% at a score of 90%, and dips on the way to 10% at a score "
            "of 50%",
        ),
    ],
)
def test_smear__says_how_its_curve_runs(rates, course):
    data = grouped(*(("", 100, events, score) for events, score in zip(rates, (0.1, 0.5, 0.9), strict=True)))
    assert caption(data, "smear") == f"The actual event rate goes {course}."


def test_smear__says_that_a_curve_is_smoothed():
    assert caption(TEN, "smear").startswith("The smoothed event rate goes from about ")


@pytest.mark.parametrize(
    ("data", "spec", "half", "share"),
    [
        (TEN, {}, "rows with the lowest", "25% of all events"),
        (TEN, REVERSED, "rows with the highest", "25% of all events"),
        (AMOUNTS, COST, "rows with the lowest", "10% of total cost"),
        # The first two rows and half of the third hold 2 of the 8 claims.
        (CLAIMS, PER_YEAR, "exposure with the lowest", "25% of total claims"),
    ],
)
def test_lorenz(data, spec, half, share):
    assert caption(data, "lorenz", **spec) == (
        f"The half of {half} scores accounts for {share}, where chance would give 50%."
    )


def test_calibration__of_many_groups_gives_ranges():
    data = pd.concat(
        grouped((level, 300, 30, 0.1), (level, 100, 50 + 4 * step, 0.5)) for step, level in enumerate("abcde")
    )
    assert caption(data, {"calibration": {"facet": "g"}}) == (
        "Across 5 groups: For every 100 events predicted, 100 to 120 happened. Score by score, the prediction is off "
        "by an average of 0 to 4 in every 100 rows."
    )


def test_calibration():
    # The two scores are out by 2 and by 10 points, for three quarters and a quarter of the rows.
    assert caption(grouped(("", 300, 36, 0.1), ("", 100, 40, 0.5)), "calibration", **NOUNS) == (
        "For every 100 defaults predicted, 95 happened. Score by score, the prediction is off by an average of 4 in "
        "every 100 loans."
    )


INSIDE = "The prediction is within the margin of error in"
RUNS = "The actual event rate runs from 20% in the lowest-scoring group to 60% in the highest."
TOP_GAP = "The clearest gap is in the highest group: 60% actual against 75% predicted."


@pytest.mark.parametrize(
    ("copies", "expected"),
    [
        (1, f"{INSIDE} 2 of 2 groups. {RUNS}"),
        (20, f"{TOP_GAP} {INSIDE} 1 of 2 groups; chance cannot explain the one miss. {RUNS}"),
        (100, f"{TOP_GAP} {INSIDE} 0 of 2 groups; chance cannot explain so many misses. {RUNS}"),
    ],
)
def test_decile(copies, expected):
    # The halves predict 75% and 25%. Their intervals end near 88% and 62% on 5 rows each, near 69% and 29% on 100,
    # and near 64% and 24% on 500.
    assert caption(pd.concat([TEN] * copies), {"decile": {"groups": 2}}) == expected


@pytest.mark.parametrize(
    ("group", "place"),
    [
        (2, "the second highest group"),
        (6, "group 6 from the top"),
        (8, "the fifth lowest group"),
        (12, "the lowest group"),
    ],
)
def test_decile__names_the_group(group, place):
    percents = {number: 65 - 5 * number for number in range(1, 13)}
    data = grouped(*(("", 100, 90 if number == group else own, own / 100) for number, own in percents.items()))
    assert caption(data, {"decile": {"groups": 12}}).startswith(
        f"The clearest gap is in {place}: 90% actual against {percents[group]}% predicted. "
    )


def test_decile__names_tied_groups_by_the_one_nearest_an_end():
    data = grouped(("", 400, 200, 0.5), ("", 600, 120, 0.1))
    (result,) = build(data, "decile")
    assert result.caption.startswith("The clearest gap is in the lowest group: 20% actual against 10%")
    assert result._item.figure.heading.footnote.startswith("Tied scores put several groups on one point.")


def test_decile__counts_groups_of_the_same_tied_rows_as_one_miss():
    # One grade fills four groups, and is only just outside its interval.
    data = grouped(("", 300, 150, 0.5), ("", 400, 97, 0.2), ("", 300, 30, 0.1))
    assert caption(data, "decile").startswith(f"{INSIDE} 6 of 10 groups; chance alone could explain the 4 misses.")


@pytest.mark.parametrize(
    ("groups", "highest", "agreement"),
    [
        (4, 60, "There is too little data to give a margin of error"),
        (3, 45, f"{INSIDE} 1 of 1 group (2 more cannot be judged)"),
    ],
)
def test_decile__judges_only_the_groups_that_have_an_interval(groups, highest, agreement):
    # An amount that can be negative has none for a single row.
    assert caption(AMOUNTS.assign(cost=[10, -1, 30, 60]), {"decile": {"groups": groups}}, **COST) == (
        f"{agreement}. The actual mean of cost runs from 10 in the lowest-scoring group to {highest} in the highest."
    )


@pytest.mark.parametrize("layout", ["points", "rows"])
def test_segment(layout):
    # The widest gap is in `few`, inside its interval of 24% to 76%. The smaller one in `many` is far outside its own.
    data = grouped(("few", 10, 5, 0.3), ("many", 1000, 200, 0.1), ("right", 100, 40, 0.4))
    assert caption(data, {"segment": {"by": "g", "layout": layout}}) == (
        "The clearest gap is where g is many: 20% actual against 10% predicted. The prediction is within the margin "
        "of error in 2 of 3 segments; chance cannot explain the one miss."
    )


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        # Of 100 rows at 20%, 13 to 27 events are inside the interval, and 28 only just outside.
        ([20] * 10, f"{INSIDE} 10 of 10 segments."),
        ([28] + [19] * 9, f"{INSIDE} 9 of 10 segments; chance alone could explain the one miss."),
        ([28, 12] + [20] * 8, f"{INSIDE} 8 of 10 segments; chance alone could explain the 2 misses."),
        (
            [29, 28, 12] + [19] * 7,
            f"The clearest gap is where g is a: 29% actual against 20% predicted. {INSIDE} 7 of 10 segments; chance "
            "cannot explain the 3 misses.",
        ),
        (
            [25] * 10,
            f"{INSIDE} 10 of 10 segments. Taken together, though, the predictions are too low for chance to explain.",
        ),
        (
            [12] + [15] * 9,
            f"{INSIDE} 9 of 10 segments; chance alone could explain the one miss. Taken together, though, the "
            "predictions are too high for chance to explain.",
        ),
        ([40], f"{INSIDE} 0 of 1 segment; chance cannot explain the one miss."),
    ],
)
def test_segment__says_whether_chance_explains_the_misses(events, expected):
    data = grouped(*((level, 100, count, 0.2) for level, count in zip("abcdefghij", events, strict=False)))
    assert caption(data, {"segment": {"by": "g"}}) == expected


def test_segment__says_that_the_bias_was_removed():
    (result,) = build(grouped(("a", 100, 20, 0.6), ("b", 100, 22, 0.6)), {"segment": {"by": "g", "remove_bias": True}})
    assert result.caption == (
        "With the overall bias removed, the prediction is within the margin of error in 2 of 2 segments."
    )
    assert result._item.figure.heading.subtitle == "200 rows; 21% actual; 60% predicted before the bias was removed"


def test_segment__shows_the_digits_that_tell_actual_from_predicted():
    data = {"g": ["a", "b"], "s": [0.20001, 0.3], "y": [2e8, 3e8], "n": [1e9, 1e9]}
    data = pd.DataFrame(data).assign(y=lambda d: d.y * 100, n=lambda d: d.n * 100)
    found = caption(data, {"segment": {"by": "g"}}, outcome={"column": "y", "out_of": "n"})
    assert found.startswith("The clearest gap is where g is a: 20% actual against 20.001% predicted.")


MONDAYS = pd.to_datetime(["2024-01-01", "2024-02-05", "2024-03-04"])


@pytest.mark.parametrize(
    ("levels", "period", "place", "noun"),
    [
        (MONDAYS, "day", "on 2024-03-04", "dates"),
        (MONDAYS, "week", "in the week of 2024-03-04", "weeks"),
        (MONDAYS, "month", "in 2024-03", "months"),
        (["jan", "feb", "mar"], None, "where g is mar", "groups"),
    ],
)
def test_trend(levels, period, place, noun):
    # 30 events in 100 rows have an interval of 22% to 40%.
    data = grouped(*((level, 100, 30, score) for level, score in zip(levels, (0.2, 0.3, 0.5), strict=True)))
    assert caption(data, {"trend": {"by": "g", "period": period}}) == (
        f"The clearest gap is {place}: 30% actual against 50% predicted. {INSIDE} 1 of 3 {noun}; chance "
        "cannot explain the 2 misses."
    )


@pytest.mark.parametrize(("days", "periods"), [(60, "60 dates"), (61, "9 weeks"), (731, "24 months")])
def test_trend__takes_the_shortest_period_that_gives_at_most_60_points(days, periods):
    dates = pd.date_range("2024-01-01", periods=days).repeat(2)
    count = periods.split()[0]
    assert caption({"day": dates, "y": [0, 1] * days, "s": 0.5}, {"trend": {"by": "day"}}) == (
        f"{INSIDE} {count} of {periods}."
    )


BEST = "Selecting scores of {}, which is {}, gains the most: {}. Selecting all {}."


@pytest.mark.parametrize(
    ("data", "spec", "cost", "expected"),
    [
        (TEN, {}, 3, BEST.format("25% or more", "80% of rows", 16, "gains 10")),
        (TEN, REVERSED, 3, BEST.format("750 or less", "80% of rows", 16, "gains 10")),
        (TEN, {}, 4, BEST.format("55% or more", "50% of rows", 10, "breaks even")),
        (TEN, {}, 9, BEST.format("95% or more", "10% of rows", 1, "loses 50")),
        # The first eight rows weigh 16, of which 7 is events.
        (TEN, {"weight": "w"}, 3, BEST.format("25% or more", "80% of rows (by w)", 22, "gains 10")),
        # From the top, the rows gain 50 - 24, 20 - 12, 0 - 12 and 10 - 12.
        (CLAIMS, PER_YEAR, 12, BEST.format("1.5 or more", "60% of exposure", 34, "gains 20")),
        (TEN, {}, 11, "Every threshold makes a loss, so it is best to select nothing. Selecting all loses 70."),
        (TEN, {}, 10, "No threshold gains more than selecting nothing. Selecting all loses 60."),
        (TEN[:8], {}, 1, "Selecting all rows gains the most, 32, so at these prices the score adds nothing."),
    ],
)
def test_profit(data, spec, cost, expected):
    assert caption(data, {"profit": {"value": 10, "cost": cost}}, **spec) == expected


def test_profit__prices_an_amount_and_an_exposure_by_the_unit():
    (result,) = build(CLAIMS, {"profit": {"value": 10, "cost": 3}}, **PER_YEAR)
    assert result._item.figure.heading.subtitle == (
        "Value 10 for each unit of claims found; cost 3 for each unit of exposure selected"
    )


@pytest.mark.parametrize(
    ("data", "at", "expected"),
    [
        (TEN, 0.99, "Selecting scores of 99% or more takes in nothing, so it misses all defaults."),
        (TEN, 0.01, "Selecting scores of 1% or more takes in everything: all defaults, and all the rest."),
        (TEN.assign(y=0), 0.7, "There are no defaults here. Selecting scores of 70% or more takes in 30% of loans."),
        (TEN.assign(y=1), 0.7, "There are only defaults here. Selecting scores of 70% or more catches 30% of them."),
    ],
)
def test_confusion(data, at, expected):
    assert caption(data, {"confusion": {"at": at}}, outcome={"column": "y", "positive": 1}, **NOUNS) == expected


@pytest.mark.parametrize(
    ("actual", "likeliest", "right", "worst"),
    [
        ("aabbcc", "aabbcc", "100%", ""),
        ("aabbcc", "aabacb", "66.7%", " The share of mistakes is highest for b and c, at 50%."),
        ("aabbcd", "aabbcc", "83.3%", " The share of mistakes is highest for classes with no score, at 100%."),
    ],
)
def test_confusion__of_several_classes(actual, likeliest, right, worst):
    data = {"y": list(actual)} | {name: [0.6 if own == name else 0.2 for own in likeliest] for name in "abc"}
    assert caption(data, "confusion", score={name: name for name in "abc"}) == (
        f"The class that the model finds likeliest is the right one for {right} of rows.{worst}"
    )


# The errors are 5, -15, 5 and 15.
OFF_BY_TEN = "On average the prediction is off by 10. For scale, the actual mean of cost is 25."


@pytest.mark.parametrize("groups", [1, 20])
def test_residuals__where_no_group_is_the_widest(groups):
    assert caption(AMOUNTS, {"residuals": {"groups": groups}}, **COST) == OFF_BY_TEN


def test_residuals__names_where_the_errors_spread_most():
    assert caption(AMOUNTS, {"residuals": {"groups": 2}}, **COST) == (
        f"{OFF_BY_TEN} The errors spread most at predictions of about 10, where the middle 80% of them run from -15 "
        "to 5."
    )


def test_scatter__with_exposure():
    # The rates are 1, 0, 2 and 2.5, and miss by 0.5, 1, 0.5 and, for two years, 0.5.
    assert caption(CLAIMS, "scatter", **PER_YEAR) == (
        "On average the prediction is off by 0.6. For scale, the actual rate of claims is 1.6."
    )


@pytest.mark.parametrize(
    ("new", "groups", "finding"),
    [
        # Each row is a group. The costs are 10, 0, 30 and 60, which the old model misses by 5, 15, 5 and 15.
        ([9, 14, 29, 61], 4, "new is closer than old in every group"),
        ([9, 14, 29, 40], 4, "new is closer in 3 of 4 groups and old in 1"),
        ([1, 16, 29, 40], 4, "old is closer in 3 of 4 groups and new in 1"),
        ([9, 14, 35, 40], 4, "new is closer in 2 of 4 groups, old in 1 and they tie in 1"),
        ([9, 14, 35, 61], 4, "new is closer in 3 of 4 groups, old in none and they tie in 1"),
        ([5, 15, 25, 45], 4, "new and old are equally close in every group"),
        ([9, 14, 29, 47], 1, "new is closer than old in the only group"),
    ],
)
def test_double_lift(new, groups, finding):
    found = caption(AMOUNTS.assign(t=new), {"double_lift": {"groups": groups}}, models={"old": "s", "new": "t"}, **COST)
    assert found == f"Compared with the actual mean of cost, {finding}."


def population(name, high):
    """100 rows, of which `high` have the higher of two scores."""
    return grouped((name, 100 - high, 5, 0.2), (name, high, 5, 0.6))


# From an even split to a share p, the index is (p - 0.5) ln(p / (1 - p)). These lie on each side of 0.1 and of 0.25.
EACH_SHIFT = pytest.mark.parametrize(
    ("high", "words", "index"),
    [(65, "little", "0.0929"), (66, "moderately", "0.106"), (73, "moderately", "0.229"), (74, "a great deal", "0.251")],
)


@EACH_SHIFT
def test_stability__against_a_reference(tmp_path, high, words, index):
    population("then", 50).to_csv(tmp_path / "then.csv", index=False)
    assert caption(population("now", high), {"stability": {"reference": tmp_path / "then.csv"}}) == (
        f"The scores have moved {words} since the reference: their stability index is {index}."
    )


@EACH_SHIFT
def test_stability__across_levels(high, words, index):
    data = pd.concat([population("a", 50), population("b", 55), population("c", high), population("d", 48)])
    assert caption(data, {"stability": {"by": "g"}}) == (
        f"Compared with a, the scores have moved {words}: the index is highest in c, at {index}."
    )


@pytest.mark.parametrize(
    ("features", "moved", "expected"),
    [
        (["f"], 65, "No feature has moved more than a little."),
        (["f"], 66, "The feature f has moved moderately, with an index of 0.106 in b."),
        (["s", "f"], 74, "Of the features, f has moved a great deal, with an index of 0.251 in b."),
    ],
)
def test_stability__of_features(features, moved, expected):
    data = pd.concat([population("a", 50), population("b", 50)])
    data["f"] = np.repeat(["u", "v", "u", "v"], [50, 50, 100 - moved, moved])
    assert caption(data, {"stability": {"by": "g", "features": features}}) == (
        f"Compared with a, the scores have moved little: the index is highest in b, at 0. {expected}"
    )


def test_stability__just_under_a_limit_has_the_digits_that_show_it():
    # From an even split to 65.545%, the index is 0.09997.
    data = {"g": list("aabb"), "s": [0.2, 0.6] * 2, "y": [0, 1] * 2, "n": [50_000, 50_000, 34_455, 65_545]}
    assert caption(data, {"stability": {"by": "g"}}, count="n") == (
        "Compared with a, the scores have moved little: the index is highest in b, at 0.09997."
    )


BEYOND = "from the prediction by more than chance explains. The clearest gap is at"


@pytest.mark.parametrize(
    ("events", "finding"),
    [
        # 29 events have a p-value of 0.04, which is no longer small once three segments have been tried.
        ((20, 29, 20), "none differs from the prediction by more than chance explains"),
        ((20, 40, 20), f"1 differs {BEYOND} g: b, with 40% actual against 20% predicted"),
        ((20, 40, 50), f"2 differ {BEYOND} g: c, with 50% actual against 20% predicted"),
    ],
)
def test_weak_spots(events, finding):
    data = grouped(*((level, 100, count, 0.2) for level, count in zip("abc", events, strict=True)))
    assert caption(data, {"weak_spots": {"by": "g"}}) == f"Of 3 segments searched, {finding}."


TOP_HALF = "Among the 50% of rows with the highest scores"


def effect(data, model, feature, outcome="y", **options):
    """The caption of `marginal`, whose top band is the upper half of the scores."""
    diagnostic = {"marginal": {"features": feature, "breaks": [0.5], **options}}
    return caption(data, diagnostic, model=model, features=["x", "f"], score=None, outcome=outcome)


# Every pair of an `x` from 1 to 10 and a level of `f`, ten times over.
GRID = pd.DataFrame([{"x": x, "f": f, "y": copy % 2} for x in range(1, 11) for f in "abc" for copy in range(10)])


def test_marginal__of_a_number():
    # The top band has x from 51 to 100. The two boxes run through its lower and its upper 25 values.
    data = pd.DataFrame({"x": np.arange(1, 101), "f": "a", "y": [0, 1] * 50})
    assert effect(data, lambda d: d.x / 200, "x", boxes=2, range=[0, 1]) == (
        f"{TOP_HALF}, changing x from 63 to 88 moves the typical score from 31.5% to 44%."
    )


def test_marginal__of_levels_names_the_lowest_and_the_highest():
    # The top band has x from 6 to 10, so its median is 8.
    def model(d):
        return 10 * d.x + d.f.map({"a": 2, "b": 3, "c": 1}).astype(float)

    assert effect(GRID.assign(cost=GRID.x * 9.5), model, "f", outcome="cost") == (
        f"{TOP_HALF}, changing f from c to b moves the typical score from 81 to 83."
    )


def test_marginal__of_a_feature_that_hardly_matters():
    def model(d):
        return d.x / 20 + (d.f == "b") * 1e-13

    assert effect(GRID, model, "f") == f"{TOP_HALF}, changing f leaves the typical score at 40%."


def test_marginal__of_a_single_level():
    assert effect(GRID.assign(f="a"), lambda d: d.x / 20, "f") == (
        f"{TOP_HALF}, f is nearly always a, so the figure cannot show its effect."
    )


def test_marginal__of_one_box_claims_no_effect_and_no_lack_of_one():
    assert effect(GRID, lambda d: d.x / 20, "f", max_levels=1) == (
        f"{TOP_HALF}, setting f to a gives a typical score of 40%."
    )


def test_marginal__of_a_response_that_ends_where_it_began():
    # The top band has x from 51 to 100. The five boxes have their middles at 55.5, 65.5 and so on.
    data = pd.DataFrame({"x": np.arange(1, 101), "f": "a", "y": [0, 1] * 50})

    def model(d):
        return np.select([d.x <= 50, d.x.between(71, 80)], [0.1, 0.9], 0.6)

    assert effect(data, model, "x", boxes=5, range=[0, 1]) == (
        f"{TOP_HALF}, changing x from 55.5 to 75.5 moves the typical score from 60% to 90%."
    )


def test_marginal__of_a_feature_that_the_model_ignores():
    assert effect(GRID, lambda d: d.x / 20, "f") == (f"{TOP_HALF}, changing f leaves the typical score at 40%.")


def test_marginal__of_a_feature_that_hardly_varies():
    data = pd.DataFrame({"x": [0] * 488 + list(range(1, 13)), "f": np.linspace(-1, 1, 500), "y": [0, 1] * 250})
    assert effect(data, lambda d: expit(d.f + d.x / 10), "x") == (
        f"{TOP_HALF}, x is nearly always 0, so the figure cannot show its effect."
    )


def test_marginal__of_a_reversed_score():
    diagnostic = {"marginal": {"features": "f", "breaks": [0.8]}}
    assert caption(GRID, diagnostic, model=lambda d: 100 * d.x, features=["x", "f"], score=None, reversed=True) == (
        "Among the 20% of rows with the lowest scores, changing f leaves the typical score at 150."
    )


def test_marginal__of_a_single_band():
    assert effect(GRID, lambda d: 0 * d.x + 0.4, "f") == "Among all rows, changing f leaves the typical score at 40%."


def test_marginal__of_a_feature_that_the_top_band_lacks():
    data = GRID.assign(x=GRID.x.where(GRID.x <= 5))
    assert effect(data, lambda d: 0.2 + 0.4 * d.x.isna(), "x", **{"as": "continuous"}) == (
        "Among the 50% of rows in band 2 of 2, changing x leaves the typical score at 20%."
    )


def test_plot():
    layer = {"stat": "roc", "geom": "line", "aes": {"x": "fpr", "y": "tpr"}}
    own = {"plot": {"caption": "{events} {events_noun}; Gini {gini}, or {gini:percent}.", "layers": layer}}
    assert caption(TEN, own, **NOUNS) == "4 defaults; Gini 0.417, or 41.7%."
