"""Rows that are not independent: which field is taken, and the errors against statsmodels or a sum by hand."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import logit
from support import BINARY, assert_same, build, close, loan_months, loans, metrics, refusal, table

D = loan_months(300)
Z = stats.norm.ppf(0.975)
TEXTBOOK = {"cluster": "loan", "interval": "normal"}


def width(report, name, **place):
    return metrics(report, "high", **place)[name] - metrics(report, "low", **place)[name]


def error_of_mean(values, rows, fields=("loan",), weights=1.0):
    clusters = rows[list(fields)].to_numpy().squeeze()
    model = sm.WLS(np.asarray(values, dtype=float), np.ones(len(rows)), weights=weights)
    return model.fit(cov_type="cluster", cov_kwds={"groups": clusters}).bse[0]


def gaps(rows, y="y", s="s", weights=None):
    return rows[y] - rows[s] * np.average(rows[y], weights=weights) / np.average(rows[s], weights=weights)


def errors(found):
    return ((found.high - found.low) / 2 / Z).to_numpy()


class TestAgainstStatsmodels:
    @pytest.mark.parametrize("fields", [["loan"], ["month"], ["loan", "month"]])
    def test_a_rate_and_its_ratio(self, fields):
        report = build(D, cluster=fields, interval="normal")
        ways = [fields, *([field] for field in fields)]
        assert width(report, "outcome_mean") / 2 / Z == close(max(error_of_mean(D.y, D, way) for way in ways))
        expected = max(error_of_mean(gaps(D), D, way) for way in ways) / D.s.mean()
        assert width(report, "actual_over_expected") / 2 / Z == close(expected)

    def test_segments_of_a_weighted_amount(self):
        found = table(D, {"segment": {"by": "region"}}, outcome="amount", score="expected", weight="w", **TEXTBOOK)
        expected = [
            error_of_mean(gaps(rows, "amount", "expected", rows.w), rows, weights=rows.w)
            for _, rows in D.groupby("region")
        ]
        assert errors(found) == close(expected)

    def test_counts_over_exposure(self):
        found = table(D, {"segment": {"by": "k"}}, exposure="w", **TEXTBOOK)
        rates = D.assign(y=D.y / D.w)
        expected = [error_of_mean(gaps(rows, weights=rows.w), rows, weights=rows.w) for _, rows in rates.groupby("k")]
        assert errors(found) == close(expected)

    def test_groups_by_rank(self):
        ranked = D.sort_values("s", ascending=False)
        ends = np.ceil(len(D) * np.arange(5) / 4).astype(int)
        quarters = [ranked[start:stop] for start, stop in pairwise(ends)]
        found = table(D, {"decile": {"groups": 4}}, **TEXTBOOK)
        assert errors(found) == close([error_of_mean(gaps(rows), rows) for rows in quarters])

    def test_the_calibration_slope(self):
        model = sm.GLM(D.y, sm.add_constant(logit(D.s)), sm.families.Binomial())
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": D.loan, "use_correction": False}, tol=1e-12)
        found = width(build(D, "calibration", **TEXTBOOK), "calibration_slope") / 2 / Z
        assert found == close(fit.bse.iloc[1] * np.sqrt(300 / 299), 1e-6)

    def test_rates_at_a_threshold(self):
        found = table(D, {"thresholds": {"at": 0.3}}, **TEXTBOOK).iloc[0]
        chosen = D.s >= 0.3
        rates = {"recall": (chosen, D.y == 1), "precision": (D.y, chosen), "npv": (1 - D.y, ~chosen)}
        for name, (hit, among) in rates.items():
            error = (found[f"{name}_high"] - found[f"{name}_low"]) / 2 / Z
            assert [found[name], error] == close([hit[among].mean(), error_of_mean(hit[among], D[among])]), name


def influence_on_auc(score):
    """From every pair of an event and a non-event."""
    is_event = (D.y == 1).to_numpy()
    events, others = D[score].to_numpy()[is_event], D[score].to_numpy()[~is_event]
    wins = (events[:, None] > others) + (events[:, None] == others) / 2
    influence = np.empty(len(D))
    influence[is_event] = (wins.mean(axis=1) - wins.mean()) / len(events)
    influence[~is_event] = (wins.mean(axis=0) - wins.mean()) / len(others)
    return influence


def test_auc_and_its_difference_sum_each_clusters_influence():
    report = build(D, models={"a": "s", "b": "t"}, **TEXTBOOK)
    first, second = influence_on_auc("s"), influence_on_auc("t")
    for model, name, influence in [("a", "auc", first), ("b", "auc_difference", second - first)]:
        error = np.sqrt((np.bincount(D.loan, influence) ** 2).sum() * 300 / 299)
        assert width(report, name, model=model) / 2 / Z == close(error), name
    gap = metrics(report, model="b")["auc_difference"]
    assert metrics(report, model="b")["auc_difference_p"] == close(2 * stats.norm.sf(abs(gap) / error))


def test_copies_of_a_row_are_worth_one_row():
    rows = loans(500).assign(loan=np.arange(500))
    diagnostics = ["decile", "calibration", {"segment": {"by": "region"}}, {"compare": {"by": "k"}}]
    once = build(rows, *diagnostics)
    copied = build(rows.loc[rows.index.repeat(6)], *diagnostics, cluster="loan")
    for name in ("outcome_mean", "actual_over_expected", "auc", "calibration_slope", "calibration_intercept"):
        assert width(copied, name) == pytest.approx(width(once, name), rel=0.06), name
    for a, b in zip(once, copied, strict=True):
        assert errors(b.table).mean() == pytest.approx(errors(a.table).mean(), rel=0.1), a.id


def test_clusters_never_narrow_an_interval():
    # Each pair has one event, so the pairs' totals do not vary at all.
    pairs = {"loan": np.arange(200) // 2, "y": [0, 1] * 100, "s": 0.5}
    assert width(build(pairs, cluster="loan"), "outcome_mean") == close(width(build(pairs), "outcome_mean"))


def test_equal_clusters_take_students_t_on_one_less_than_their_number():
    rows = loans(400).assign(loan=np.arange(400) % 8, s=0.0)
    rows["y"] = rows.x + rows.loan - 4
    expected = stats.ttest_1samp(rows.groupby("loan").y.mean(), 0).confidence_interval()
    report = build(rows, cluster="loan")
    assert [metrics(report, end)["outcome_mean"] for end in ("low", "high")] == close(expected)


@pytest.mark.parametrize("strength", [2, 20])
def test_a_few_hospitals_that_agree_on_a_high_auc_leave_it_sure(strength):
    rows = loans(5000).assign(hospital=lambda d: d.index % 5, y=lambda d: (strength * logit(d.s) > d.w * 2).astype(int))
    each = [metrics(build(own))["auc"] for _, own in rows.groupby("hospital")]
    assert metrics(build(rows, cluster="hospital"), "low")["auc"] > min(each) - 0.01


def test_perfect_separation_is_as_sure_as_its_clusters_allow():
    rows = pd.DataFrame({"loan": np.arange(400) // 20, "s": np.linspace(0.01, 0.99, 400)})
    assert metrics(build(rows.assign(y=(rows.loan >= 10) * 1), cluster="loan"), "low")["auc"] == close(
        0.025 ** (1 / 10)
    )


def test_a_placeholder_that_holds_many_rows_gets_a_note():
    rows = D.assign(loan=D.loan.astype(str).where(D.index >= len(D) // 5, "UNKNOWN"))
    assert any(note.startswith("One value of `loan` holds 20") for note in build(rows, cluster="loan").notes)
    assert not any("One value" in note for note in build(D, cluster=["loan", "month"]).notes)


def test_a_group_with_no_event_borrows_the_design_effect_of_the_others():
    rows = loans(400).assign(loan=np.arange(400), g="usual")
    rows.loc[:19, ["g", "y"]] = "quiet", 0
    copied = rows.loc[rows.index.repeat(10)]
    quiet = table(copied, {"segment": {"by": "g"}}, cluster="loan").set_index("segment").loc["quiet"]
    assert quiet.high == pytest.approx(Z**2 / (20 + Z**2), rel=0.02)


def test_a_row_without_an_identifier_is_a_cluster_of_its_own():
    lacking = D.assign(loan=D.loan.where(D.loan % 3 > 0))
    numbered = lacking.assign(loan=lacking.loan.fillna(pd.Series(1000 + np.arange(len(D)))))
    assert_same(*(build(rows, "decile", "calibration", cluster="loan") for rows in (lacking, numbered)))


def test_neither_the_order_of_rows_nor_the_names_of_clusters_matter():
    renamed = D.assign(loan="L" + (999 - D.loan).astype(str)).sample(frac=1, random_state=0)
    assert_same(*(build(rows, *BINARY, cluster=["loan", "month"]) for rows in (D, renamed)))


def test_a_slice_with_many_clusters_equals_its_rows_alone():
    rows, diagnostics = loan_months(900), ["calibration", {"segment": {"by": "k"}}, {"decile": {"groups": 2}}]
    sliced = build(rows, *diagnostics, cluster="loan", slices="region")
    for alone in build(rows[rows.region == "east"], *diagnostics, cluster="loan"):
        own = sliced.get(alone.id, slice={"region": "east"})
        pd.testing.assert_frame_equal(own.table, alone.table, check_dtype=False, rtol=1e-7)


def test_a_check_uses_the_clustered_interval():
    independent, clustered = (metrics(build(D, cluster=fields), "low")["auc"] for fields in ([], "loan"))
    check = {"metric": "auc", "use": "low", "min": (independent + clustered) / 2}
    assert [build(D, cluster=fields, checks=[check]).passed for fields in ([], "loan")] == [True, False]


def test_figures_say_what_their_intervals_allow_for():
    (result,) = build(D, "decile", cluster=["loan", "month"], fields={"loan": "a loan"})
    assert "95% intervals, allowing for rows that share a loan or month." in result._item.figure.heading.footnote


class TestByDefault:
    @pytest.mark.parametrize("name", ["id", "loan_id", "CustomerID", "policy_no", "subject", "Account Number"])
    def test_an_identifier_that_repeats_is_the_cluster_and_the_report_says_so_first(self, name):
        found = build(D.rename(columns={"loan": name}), "decile")
        assert_same(found, build(D, "decile", cluster="loan"))
        assert found.notes[0].startswith(f"`{name}` repeats, so rows that share it are not taken as independent")

    @pytest.mark.parametrize("name", ["paid", "num_loans", "is_valid", "grid", "loan_amount"])
    def test_other_names_are_not(self, name):
        assert_same(build(D.rename(columns={"loan": name}), "decile"), build(D, "decile", cluster=[]))

    @pytest.mark.parametrize(("values", "is_cluster"), [(49, False), (50, True), (len(D), False)])
    def test_it_takes_fifty_values_and_a_repeat(self, values, is_cluster):
        report = build(D.assign(product_id=np.arange(len(D)) % values))
        assert any("repeats" in note for note in report.notes) == is_cluster

    def test_the_finest_is_taken(self):
        rows = D.assign(row_id=D.index, customer_id=D.loan // 2, loan_id=D.loan)
        assert_same(build(rows, "decile"), build(D, "decile", cluster="loan"))

    def test_a_rows_number_with_a_stray_duplicate_does_not_hide_it(self):
        rows = D.assign(id=np.maximum(D.index, 1), loan_id=D.loan)
        assert_same(build(rows, "decile"), build(D, "decile", cluster="loan"))

    def test_an_empty_list_says_that_rows_are_independent(self):
        assert_same(build(D.assign(loan_id=D.loan), "decile", cluster=[]), build(D, "decile"))

    def test_weak_spots_searches_no_identifier_and_nothing_that_the_outcome_is_made_from(self):
        rows = D[["s", "region"]].assign(loan_id=D.loan, row_id=D.index, days_late=D.y * 90)
        (result,) = build(rows, "weak_spots", source={"columns": {"y": "days_late > 60"}})
        assert sorted(result.table.segment) == ["region: east", "region: north", "region: south"]


class TestSmallGroups:
    ROWS = D.assign(loan_id=D.loan, g=np.where(D.loan < 4, "four loans", np.where(D.loan < 9, "five loans", "rest")))

    def test_a_level_of_under_five_clusters_is_pooled(self):
        assert table(self.ROWS, {"segment": {"by": "g"}}).segment.tolist() == ["five loans", "rest", "(other)"]

    def test_the_curve_shows_no_far_score_of_one_loan(self):
        rows = self.ROWS.assign(s=lambda d: np.where(d.loan == d.loan.mode()[0], 0.9, d.s / 2))
        rows.loc[rows.s == 0.9, "y"] = 1
        assert table(rows, "calibration").score.max() < 0.5
        assert table(rows, "calibration", cluster=[]).score.max() == 0.9

    def test_min_rows_brings_it_back(self):
        assert "four loans" in table(self.ROWS, {"segment": {"by": "g", "min_rows": 1}}).segment.tolist()


@pytest.mark.parametrize(
    ("cluster", "message"),
    [
        ("lone", "`lone`"),
        ("y", "`y` is the outcome"),
        ("same", "an interval takes two clusters or more, and `same` has 1 value"),
        (["loan", "LOAN"], "is given twice"),
        (["loan", "month", "k"], "at most 2"),
    ],
)
def test_refusals(cluster, message):
    assert message in refusal(D.assign(same=1), cluster=cluster)
