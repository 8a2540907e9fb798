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


@pytest.mark.parametrize(
    ("data", "spec", "expected"),
    [
        (TEN, {}, "Over 10 rows, the actual event rate is 40%, against 50% predicted."),
        (TEN, NOUNS, "Over 10 loans, the actual rate of defaults is 40%, against 50% predicted."),
        (TEN, REVERSED, "Over 10 rows, the actual event rate is 40%."),
        # 7 of the weight of 20 is events, and the scores add up to 9.9.
        (TEN, {"weight": "w"}, "Over 10 rows, the actual event rate is 35%, against 49.5% predicted."),
        (AMOUNTS, COST, "Over 4 rows, the actual mean of cost is 25, against 22.5 predicted."),
        # 8 claims in 5 years, where 7 were predicted.
        (CLAIMS, PER_YEAR, "Over 4 rows, the actual rate of claims is 1.6, against 1.4 predicted."),
    ],
)
def test_summary(data, spec, expected):
    assert caption(data, "summary", **spec) == expected


def test_summary__for_each_of_several_classes():
    data = {"y": list("aaabc"), "pa": 0.5, "pb": 0.3, "pc": 0.2}
    report = build(data, "summary", score={"a": "pa", "b": "pb", "c": "pc"})
    assert [result.caption for result in report] == [
        "Over 5 rows, the actual share of a is 60%, against 50% predicted.",
        "Over 5 rows, the actual share of b is 20%, against 30% predicted.",
        "Over 5 rows, the actual share of c is 20%, against 20% predicted.",
    ]


def test_summary__in_each_slice():
    report = build(grouped(("a", 20, 5, 0.3), ("b", 30, 15, 0.4)), "summary", slices="g")
    assert [result.caption for result in report] == [
        "Over 50 rows, the actual event rate is 40%, against 36% predicted.",
        "Over 20 rows, the actual event rate is 25%, against 30% predicted.",
        "Over 30 rows, the actual event rate is 50%, against 40% predicted.",
    ]


@pytest.mark.parametrize("spec", [{}, REVERSED])
def test_roc(spec):
    # The events outrank 6 + 5 + 4 + 2 of the 24 pairs.
    assert caption(TEN, "roc", **spec) == (
        "Picked at random, one of the events outranks one of the rest 70.8% of the time; chance would give 50%."
    )


def test_roc__has_a_sentence_for_each_of_two_models():
    assert caption(TEN.assign(t=1 - TEN.s), "roc", models={"old": "s", "new": "t"}) == (
        "old: Picked at random, one of the events outranks one of the rest 70.8% of the time; chance would give 50%. "
        "new: Picked at random, one of the events outranks one of the rest 29.2% of the time; chance would give 50%."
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
        f"Scores of {cut} take in 75% of events and 33.3% of the rest, the widest gap at any score."
    )


@EACH_DIRECTION
@pytest.mark.parametrize("x", ["specificity", "threshold"])
def test_sensitivity_specificity(x, spec, cut):
    assert caption(TEN, {"sensitivity_specificity": {"x": x}}, **spec) == (
        f"Selecting scores of {cut} catches 75% of events and leaves 66.7% of the rest alone."
    )


@EACH_DIRECTION
def test_thresholds(spec, cut):
    # F1 is 6 / 9 at the fifth score and 8 / 12 at the eighth. Of equals, the one that selects fewest is named.
    assert caption(TEN, "thresholds", **spec) == (
        f"Precision and recall balance best when selecting scores of {cut}, where F1 is 66.7%."
    )


def test_precision_recall():
    assert caption(TEN, "precision_recall", **NOUNS) == (
        "When 50% of defaults are caught, 66.7% of the selected loans are defaults, against 40% overall."
    )


def test_precision_recall__where_no_cut_catches_exactly_half():
    assert caption(TEN[:6], "precision_recall") == (
        "When 66.7% of events are caught, 66.7% of the selected rows are events, against 50% overall."
    )


TOP_OF_A_BINARY_OUTCOME = [
    (TEN, {}, "The top 10% of rows hold 25% of all events, 2.5 times what chance would give."),
    (TEN, REVERSED | NOUNS, "The top 10% of loans hold 25% of all defaults, 2.5 times what chance would give."),
    # A tenth of eight rows is rounded up to one.
    (TEN[:8], {}, "The top 12.5% of rows hold 25% of all events, 2 times what chance would give."),
    # The first row and a third of the second hold 1 of the events' weight of 7.
    (TEN, {"weight": "w"}, "The top 10% of rows (by w) hold 14.3% of all events, 1.43 times what chance would give."),
]
EACH_TOP = pytest.mark.parametrize(
    ("data", "spec", "expected"),
    [
        *TOP_OF_A_BINARY_OUTCOME,
        (AMOUNTS, COST, "The top 25% of rows hold 60% of all cost, 2.4 times what chance would give."),
        # Half a year of the last row's two holds 1.25 of the 8 claims.
        (CLAIMS, PER_YEAR, "The top 10% of exposure hold 15.6% of all claims, 1.56 times what chance would give."),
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
    assert caption(TEN, {"lift_table": {"groups": 2}}) == (
        "The top 50% of rows hold 75% of all events, 1.5 times what chance would give."
    )


@pytest.mark.parametrize("overlay", ["lift", "capture"])
@pytest.mark.parametrize(("data", "spec", "expected"), TOP_OF_A_BINARY_OUTCOME)
def test_smear(overlay, data, spec, expected):
    assert caption(data, {"smear": {"overlay": overlay}}, **spec) == expected


def test_smear__gives_the_curve_at_the_5th_and_95th_percentiles():
    # The rates equal the scores, so the fitted curve is the diagonal. The first and last groups are 7% of the rows.
    sizes = {0.123: 7000, 0.3: 28_000, 0.5: 30_000, 0.7: 28_000, 0.876: 7000}
    data = grouped(*(("", rows, round(rows * score), score) for score, rows in sizes.items()))
    assert caption(data, "smear") == (
        "The actual event rate goes from about 12.3% near the bottom of the ranking to about 87.6% near the top."
    )


@pytest.mark.parametrize(
    ("data", "spec", "expected"),
    [
        (TEN, {}, "The half of rows with the lowest predictions holds 25% of all events."),
        (AMOUNTS, COST, "The half of rows with the lowest predictions holds 10% of all cost."),
        # The first two rows and half of the third hold 2 of the 8 claims.
        (CLAIMS, PER_YEAR, "The half of exposure with the lowest predictions holds 25% of all claims."),
    ],
)
def test_lorenz(data, spec, expected):
    assert caption(data, "lorenz", **spec) == expected


def test_calibration():
    assert caption(TEN, "calibration", **NOUNS) == "For every 100 defaults predicted, 80 happened."


@pytest.mark.parametrize(("copies", "inside"), [(1, 2), (20, 1), (100, 0)])
def test_decile(copies, inside):
    # The halves predict 75% and 25%. Wilson's intervals end at 88% and 62% on 5 rows each, at 69% and 29% on 100,
    # and at 64% and 24% on 500.
    assert caption(pd.concat([TEN] * copies), {"decile": {"groups": 2}}) == (
        "The actual event rate runs from 20% in the lowest group to 60% in the highest; "
        f"the prediction is within the margin of error in {inside} of 2 groups."
    )


def test_decile__with_groups_of_one_row():
    assert caption(AMOUNTS, "decile", **COST) == (
        "The actual mean of cost runs from 10 in the lowest group to 60 in the highest; "
        "there are too few rows to give a margin of error."
    )


def test_decile__judges_only_the_groups_that_have_an_interval():
    assert caption(AMOUNTS, {"decile": {"groups": 3}}, **COST) == (
        "The actual mean of cost runs from 10 in the lowest group to 45 in the highest; "
        "the prediction is within the margin of error in 1 of 1 group."
    )


@pytest.mark.parametrize("layout", ["points", "rows"])
def test_segment(layout):
    # The widest gap is in `few`, inside its interval of 24% to 76%. The smaller one in `many` is far outside its own.
    data = grouped(("few", 10, 5, 0.3), ("many", 1000, 200, 0.1), ("right", 100, 40, 0.4))
    assert caption(data, {"segment": {"by": "g", "layout": layout}}) == (
        "The clearest gap is at g many, with 20% actual against 10% predicted; "
        "the prediction is within the margin of error in 2 of 3 segments."
    )


@pytest.mark.parametrize(
    ("levels", "noun"),
    [(pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-03"]), "days"), (["jan", "feb", "mar"], "groups")],
)
def test_trend(levels, noun):
    # 30 events in 100 rows have an interval of 22% to 40%.
    data = grouped(*((level, 100, 30, score) for level, score in zip(levels, (0.2, 0.3, 0.5), strict=True)))
    assert caption(data, {"trend": {"by": "g"}}) == (
        f"Along g, the prediction is within the margin of error in 1 of 3 {noun}."
    )


@pytest.mark.parametrize(("days", "periods"), [(60, "60 days"), (61, "9 weeks"), (731, "24 months")])
def test_trend__takes_the_shortest_period_that_gives_at_most_60_points(days, periods):
    dates = pd.date_range("2024-01-01", periods=days).repeat(2)
    count = periods.split()[0]
    assert caption({"day": dates, "y": [0, 1] * days, "s": 0.5}, {"trend": {"by": "day"}}) == (
        f"Along day, the prediction is within the margin of error in {count} of {periods}."
    )


@pytest.mark.parametrize(
    ("spec", "cost", "expected"),
    [
        ({}, 3, "Selecting the top 80% of rows gains most: 16, against 10 from selecting all."),
        ({}, 11, "Selecting the top 0% of rows gains most: 0, against -70 from selecting all."),
        # The first eight rows weigh 16, of which 7 is events.
        ({"weight": "w"}, 3, "Selecting the top 80% of rows (by w) gains most: 22, against 10 from selecting all."),
    ],
)
def test_profit(spec, cost, expected):
    assert caption(TEN, {"profit": {"value": 10, "cost": cost}}, **spec) == expected


def test_residuals():
    # The errors are 5, 15, 5 and 15.
    assert caption(AMOUNTS, "residuals", **COST) == (
        "The prediction misses the actual cost by 10 on average, where the mean is 25."
    )


def test_double_lift():
    # Each row is a group. The new model misses by 1, 14, 1 and 1; the old by 5, 15, 5 and 0.
    data = AMOUNTS.assign(old=[5, 15, 25, 60], new=[9, 14, 29, 61])
    assert caption(data, {"double_lift": {"groups": 4}}, models={"old": "old", "new": "new"}, **COST) == (
        "new is closer to the actual cost than old in 3 of 4 groups."
    )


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
    ("events", "finding"),
    [
        # 29 events have a p-value of 0.04, which is no longer small once three segments have been tried.
        ((20, 29, 20), "none differs from the prediction by more than chance explains"),
        ((20, 40, 20), "1 differs from the prediction by more than chance explains, most clearly g: b"),
        ((20, 40, 50), "2 differ from the prediction by more than chance explains, most clearly g: c"),
    ],
)
def test_weak_spots(events, finding):
    data = grouped(*((level, 100, count, 0.2) for level, count in zip("abc", events, strict=True)))
    assert caption(data, {"weak_spots": {"by": "g"}}) == f"Of 3 segments searched, {finding}."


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
        "Among the top-scored rows, changing x from 63 to 88 moves the typical score from 31.5% to 44%."
    )


def test_marginal__of_levels_names_the_lowest_and_the_highest():
    # The top band has x from 6 to 10, so its median is 8.
    def model(d):
        return 10 * d.x + d.f.map({"a": 2, "b": 3, "c": 1}).astype(float)

    assert effect(GRID.assign(cost=GRID.x * 9.5), model, "f", outcome="cost") == (
        "Among the top-scored rows, changing f from c to b moves the typical score from 81 to 83."
    )


def test_marginal__of_a_feature_that_hardly_matters():
    def model(d):
        return d.x / 20 + (d.f == "b") * 1e-13

    assert effect(GRID, model, "f") == "Among the top-scored rows, changing f leaves the typical score at 40%."


def test_marginal__of_a_single_level():
    assert effect(GRID.assign(f="a"), lambda d: d.x / 20, "f") == (
        "Among the top-scored rows, f is nearly always a, so the sweep hardly changes it."
    )


def test_marginal__of_one_box_claims_no_effect_and_no_lack_of_one():
    assert effect(GRID, lambda d: d.x / 20, "f", max_levels=1) == (
        "Among the top-scored rows, setting f to a gives a typical score of 40%."
    )


def test_marginal__of_a_response_that_ends_where_it_began():
    # The top band has x from 51 to 100. The five boxes have their middles at 55.5, 65.5 and so on.
    data = pd.DataFrame({"x": np.arange(1, 101), "f": "a", "y": [0, 1] * 50})

    def model(d):
        return np.select([d.x <= 50, d.x.between(71, 80)], [0.1, 0.9], 0.6)

    assert effect(data, model, "x", boxes=5, range=[0, 1]) == (
        "Among the top-scored rows, changing x from 55.5 to 75.5 moves the typical score from 60% to 90%."
    )


def test_marginal__of_a_feature_that_the_model_ignores():
    assert effect(GRID, lambda d: d.x / 20, "f") == (
        "Among the top-scored rows, changing f leaves the typical score at 40%."
    )


def test_marginal__of_a_feature_that_hardly_varies():
    data = pd.DataFrame({"x": [0] * 488 + list(range(1, 13)), "f": np.linspace(-1, 1, 500), "y": [0, 1] * 250})
    assert effect(data, lambda d: expit(d.f + d.x / 10), "x") == (
        "Among the top-scored rows, x is nearly always 0, so the sweep hardly changes it."
    )


def test_plot():
    layer = {"stat": "roc", "geom": "line", "aes": {"x": "fpr", "y": "tpr"}}
    own = {"plot": {"caption": "{events} {events_noun}; Gini {gini}, or {gini:percent}.", "layers": layer}}
    assert caption(TEN, own, **NOUNS) == "4 defaults; Gini 0.417, or 41.7%."
