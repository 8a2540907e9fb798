"""Common kinds of data on which a plausible verdict is the wrong one. All of it is synthetic."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import brentq
from scipy.special import expit, logit
from support import build, close, drawn, loan_months, loans, metrics, panel, table

GRADES = pd.DataFrame(
    {"grade": list("ABCD"), "s": [0.01, 0.02, 0.04, 0.08], "loans": [1000, 2000, 4000, 3000], "y": [10, 40, 240, 240]}
)
BY_OUTCOME = pd.concat([GRADES.assign(n=GRADES.y, y=1), GRADES.assign(n=GRADES.loans - GRADES.y, y=0)])


@pytest.mark.parametrize(
    ("data", "spec"),
    [
        (BY_OUTCOME, {"count": "n"}),
        (GRADES, {"outcome": {"column": "y", "out_of": "loans"}}),
        (GRADES, {"exposure": "loans"}),
        (GRADES.assign(y=GRADES.y / GRADES.loans), {"weight": "loans"}),
    ],
    ids=["count", "out_of", "exposure", "a rate and its cases"],
)
def test_a_table_of_grades_shows_the_grade_that_is_off(data, spec):
    (result,) = build(data, {"segment": {"by": "grade"}}, **spec)
    grade = result.table.set_index("segment").loc["C"]
    assert [round(grade[name], 3) for name in ("outcome_mean", "low", "high")] == [0.06, 0.053, 0.068]
    assert grade.p_value == close(stats.beta.cdf(0.04, 240.5, 3760.5))
    assert result.caption.startswith("The clearest gap is where grade is C: ")
    assert "in 3 of 4 segments; chance cannot explain the one miss." in result.caption


def test_years_of_exposure_are_no_cases():
    found = table(GRADES.rename(columns={"loans": "years"}), {"segment": {"by": "grade"}}, exposure="years")
    assert found.p_value[2] == close(stats.gamma.cdf(0.04 * 4000, 240.5))


def test_a_true_score_on_a_panel_has_no_weak_spots():
    def flagged(**spec):
        panels = (loan_months(200, 20, seed).rename(columns={"loan": "loan_id"}) for seed in range(10))
        reports = (build(rows[["s", "y", "loan_id", "region"]], "weak_spots", **spec) for rows in panels)
        return sum(metrics(report)["weak_spots"] > 0 for report in reports)

    assert flagged() <= 1
    assert flagged(cluster=[]) >= 5


def test_a_small_bias_shows_in_amounts_that_vary_widely():
    random = np.random.default_rng(0)
    score = random.lognormal(11, 1, 1500)
    data = {"s": score, "y": score * random.normal(1.07, 0.15, 1500), "g": random.choice(list("abc"), 1500)}
    (result,) = build(data, {"segment": {"by": "g"}})
    assert "within the margin of error in 0 of 3 segments" in result.caption


class TestRemoveBias:
    SEGMENTS = {"segment": {"by": "k", "remove_bias": True}}

    def test_a_probability_is_shifted_in_log_odds(self):
        # As from a sample that kept all of the events: a plain shift would take the safest segment under zero.
        rows = loans(2000).assign(s=lambda d: expit(d.x + 2 * d.k - 4), y=lambda d: (d.z > 1.9).astype(int))
        shift = brentq(lambda shift: expit(logit(rows.s) + shift).mean() - rows.y.mean(), -20, 20, xtol=1e-14)
        assert table(rows, self.SEGMENTS).score_mean.to_numpy() == close(
            expit(logit(rows.s) + shift).groupby(rows.k).mean()
        )

    def test_an_amount_is_scaled(self):
        rows = loans().assign(y=lambda d: d.amount, s=lambda d: d.expected * d.k**3)
        expected = rows.groupby("k").s.mean() * rows.y.mean() / rows.s.mean()
        assert table(rows, self.SEGMENTS).score_mean.to_numpy() == close(expected)

    def test_an_amount_of_either_sign_is_shifted(self):
        rows = loans().assign(y=lambda d: d.x, s=lambda d: d.z + d.k)
        expected = rows.groupby("k").s.mean() + rows.y.mean() - rows.s.mean()
        assert table(rows, self.SEGMENTS).score_mean.to_numpy() == close(expected)

    @pytest.mark.parametrize("spec", [{}, {"cluster": "loan"}])
    def test_it_equals_a_score_that_was_corrected_beforehand(self, spec):
        rows = loan_months().assign(y=lambda d: d.amount, s=lambda d: 3 * d.expected)
        corrected = rows.assign(s=rows.s * rows.y.mean() / rows.s.mean())
        pd.testing.assert_frame_equal(table(rows, self.SEGMENTS, **spec), table(corrected, {"segment": "k"}, **spec))


class TestStability:
    def test_a_period_that_has_no_outcomes_yet_is_still_compared(self):
        scores = np.arange(1, 21) / 21
        data = {"quarter": np.repeat(["Q1", "Q2", "Q3"], 20), "s": [*scores, *scores, *scores**4]}
        data["y"] = [0, 1] * 20 + [None] * 20
        report = build(data, {"stability": {"by": "quarter"}}, checks=[{"metric": "psi", "max": 0.25}])
        assert not report.passed
        assert "the index is highest in Q3" in report["stability"].caption
        assert metrics(report)["n"] == 40

    def test_a_slice_that_has_no_outcomes_yet_is_checked_for_drift_alone(self, tmp_path):
        loans(900, seed=1).to_csv(tmp_path / "before.csv", index=False)
        rows = loans(900).assign(y=lambda d: d.y.where(d.k < 3), s=lambda d: d.s.where(d.k < 3, d.s / 3))
        checks = [{"metric": "psi", "max": 0.25, "in": "each"}, {"metric": "auc", "min": 0.6, "in": "each"}]
        report = build(rows, "roc", {"stability": {"reference": tmp_path / "before.csv"}}, slices="k", checks=checks)
        assert [result.id for result in report if result.slice == {"k": "3"}] == ["stability"]
        failed = [(check["metric"], check["slice"]) for check in report.results["checks"] if check["failed"]]
        assert failed == [("psi", {"k": "3"})]

    def test_a_downgrade_moves_the_score_as_far_as_the_grade(self, tmp_path):
        chances = {"AAA": 0.0001, "A": 0.001, "BBB": 0.004, "BB": 0.015, "B": 0.05, "CCC": 0.25}
        before = pd.DataFrame({"grade": np.repeat(list(chances), [100, 300, 400, 130, 60, 10])})
        after = before.replace("B", "CCC")
        before.assign(s=before.grade.map(chances)).to_csv(tmp_path / "before.csv", index=False)
        stability = {"stability": {"reference": tmp_path / "before.csv", "features": "grade"}}
        found = metrics(build(after.assign(s=after.grade.map(chances), y=[0, 1] * 500), stability))
        expected = (0.0001 - 0.06) * np.log(0.0001 / 0.06) + (0.07 - 0.01) * np.log(0.07 / 0.01)
        assert [found["psi"], found["psi_grade"]] == close([expected, expected])

    RATED = np.repeat([0.001, 0.004, 0.02, 0.07, 0.2], [100, 300, 400, 150, 50])
    FLOORED = np.maximum(np.linspace(0, 0.001, 1000), 0.0003)

    @pytest.mark.parametrize("scores", [RATED, FLOORED], ids=["grades", "a floor"])
    @pytest.mark.parametrize("stored", [np.float32, lambda s: 1 - (1 - s)], ids=["float32", "arithmetic"])
    def test_how_a_number_was_stored_is_no_drift(self, scores, stored):
        then, now = (pd.DataFrame({"s": own, "x": own}) for own in (scores, stored(scores)))
        for one, other in [(now, then), (then, now)]:
            found = metrics(build(one, {"stability": {"reference": other, "features": "x"}}, outcome=None))
            assert [found["psi"], found["psi_x"]] == pytest.approx([0, 0], abs=1e-3)

    def test_grades_whose_scores_were_estimated_again_are_the_same_grades(self):
        now = 1.1 * np.repeat([0.001, 0.004, 0.02, 0.07, 0.2], [100, 200, 500, 150, 50])
        report = build({"s": now}, {"stability": {"reference": pd.DataFrame({"s": self.RATED})}}, outcome=None)
        assert metrics(report)["psi"] == close(0.1 * np.log(3 / 2) + 0.1 * np.log(5 / 4))
        assert "taken the place of a nearby one" in " ".join(report["stability"].notes)

    @pytest.mark.parametrize(
        ("now", "moved", "left"),
        [(np.where(RATED == 0.2, 0.5, RATED), 0.05, 0.0001), (np.r_[RATED[:-25], [0.21] * 25], 0.025, 0.025)],
        ids=["far from the old one", "beside the old one"],
    )
    def test_a_new_grade_has_a_bin_of_its_own(self, now, moved, left):
        report = build({"s": now}, {"stability": {"reference": pd.DataFrame({"s": self.RATED})}}, outcome=None)
        expected = (left - 0.05) * np.log(left / 0.05) + (moved - 0.0001) * np.log(moved / 0.0001)
        assert metrics(report)["psi"] == close(expected)

    def test_a_large_rise_in_the_scores_of_far_apart_grades_is_a_move(self):
        then, now = (np.repeat(own, [700, 250, 50]) for own in ([0.01, 0.05, 0.2], [0.025, 0.065, 0.27]))
        (result,) = build({"s": now}, {"stability": {"reference": pd.DataFrame({"s": then})}}, outcome=None)
        assert "moved a great deal" in result.caption

    def test_long_codes_are_not_taken_for_rounding_errors(self):
        then = pd.DataFrame({"s": self.RATED, "code": [20240101, 20240102] * 500})
        stability = {"stability": {"reference": then, "features": "code"}}
        assert metrics(build(then.assign(code=then.code + 2), stability, outcome=None))["psi_code"] > 10

    def test_a_slice_that_the_reference_lacks_says_so(self, tmp_path):
        loans().query("region != 'east'").to_csv(tmp_path / "before.csv", index=False)
        report = build(loans(), {"stability": {"reference": tmp_path / "before.csv"}}, slices="region")
        assert report.get("stability", slice={"region": "east"}).caption.startswith("The reference has no rows of this")

    def test_edges_cut_the_score(self):
        data = {"g": list("aaaabbbb"), "s": [0.1, 0.2, 0.6, 0.7, 0.3, 0.6, 0.8, 0.9], "y": [0, 1] * 4}
        assert metrics(build(data, {"stability": {"by": "g", "edges": [0.5]}}))["psi"] == close(0.25 * np.log(3))

    def test_no_level_is_dropped_for_being_one_of_many(self):
        rows = loans(4000).assign(g=lambda d: [f"branch {number % 40}" for number in d.index])
        rows = pd.concat([rows, rows[:20].assign(g="new branch", s=0.99)])
        (result,) = build(rows, {"stability": {"by": "g"}})
        assert "the index is highest in new branch" in result.caption

    def test_rows_without_outcomes_count_in_each_slice_and_colour(self):
        rows = loans(900).assign(y=lambda d: d.y.where(d.k < 3), s=lambda d: d.s.where(d.k < 3, d.s / 2))
        expected = table(rows[rows.region == "east"].assign(y=lambda d: d.y.fillna(0)), {"stability": {"by": "k"}})
        sliced = build(rows, {"stability": {"by": "k"}}, slices="region").get("stability", slice={"region": "east"})
        coloured = table(rows, {"stability": {"by": "k", "facet": "region"}}).query("region == 'east'")
        assert sliced.table.psi.to_numpy() == close(expected.psi)
        assert coloured.psi.to_numpy() == close(expected.psi)


class TestTheCurve:
    def test_it_follows_a_rate_that_levels_off(self):
        # As a logistic model does on skewed inputs: the highest scores promise far more than happens.
        random = np.random.default_rng(0)
        scores = expit(random.normal(-1.5, 1.1, 30_000))
        truth = np.interp(scores, [0, 0.25, 0.35, 0.6, 1], [0.08, 0.15, 0.4, 0.68, 0.68])
        curve = table({"s": scores, "y": (random.random(30_000) < truth).astype(int)}, "calibration")
        expected = np.interp(curve.score, [0, 0.25, 0.35, 0.6, 1], [0.08, 0.15, 0.4, 0.68, 0.68])
        assert np.abs(curve.outcome_mean - expected).max() < 0.06
        assert ((curve.low < expected) & (expected < curve.high)).mean() > 0.85

    def test_a_smears_words_are_the_ends_of_its_curve(self):
        rows = loans(5000).assign(s=lambda d: expit(2 * d.x - 5), y=lambda d: (d.z > 4 - 1.5 * d.x).astype(int))
        (result,) = build(rows, "smear")
        (curve,) = (drawn(layer) for layer in panel(result).layers if layer.geom == "line")
        assert result.caption.endswith(f" to about {curve.y.iloc[-1]:.0%} at a score of {curve.x.iloc[-1]:.1%}.")

    def test_scores_of_0_and_1_are_two_points(self):
        (result,) = build({"s": [0] * 20 + [1] * 20, "y": [0] * 16 + [1] * 19 + [0] * 5}, "calibration")
        shown = {layer.geom: drawn(layer) for layer in panel(result).layers if len(drawn(layer))}
        assert shown["pointrange"][["x", "y"]].to_numpy() == close([[0, 0.2], [1, 0.75]])
        assert not {"line", "ribbon"} & shown.keys()
        assert set(shown["rug"].x) == {0, 1}
        assert sorted(result.notes) == [
            "Every score is exactly 0 or 1, so calibration slope and intercept are undefined.",
            "Every score of `s` is 0 or 1. If those are predicted classes, the model's probabilities would show how "
            "well it ranks.",
            "With only 2 distinct scores, each has a point and there is no curve.",
            "`s` is certain and wrong in 9 of the rows, so its log loss is infinite.",
        ]

    @pytest.mark.parametrize("method", ["smooth", "isotonic"])
    def test_it_is_not_drawn_across_a_gap(self, method):
        rows = loans(2000).query("s < 0.2 or s > 0.6")
        (result,) = build(rows, {"calibration": {"method": method}})
        (curve,) = (drawn(layer) for layer in panel(result).layers if layer.geom == "line")
        assert [own.x.max() < 0.2 or own.x.min() > 0.6 for _, own in curve.groupby("group")] == [True, True]

    def test_it_says_which_rows_it_does_not_reach(self):
        rows = loans(60).assign(s=lambda d: np.where(d.index < 4, 0.9 + d.index / 100, d.s / 3))
        (result,) = build(rows.assign(y=rows.y.where(rows.index >= 4, 1)), "calibration")
        assert "The curve does not reach 4 rows whose scores lie far from most others." in result.notes

    def test_a_check_can_use_an_end_of_the_slopes_interval(self):
        checks = [{"metric": "calibration_slope", "use": end, "min": 1} for end in ("low", "high")]
        report = build(loans(), "calibration", checks=checks)
        assert report.checks.value.tolist() == [metrics(report, end)["calibration_slope"] for end in ("low", "high")]

    def test_its_distance_from_the_diagonal_for_a_few_scores(self):
        found = metrics(build(GRADES, "calibration", outcome={"column": "y", "out_of": "loans"}))
        assert [found[name] for name in ("ici", "e50", "e90")] == close([0.4 * 0.02, 0, 0.02])

    def test_its_distance_from_the_diagonal_is_that_of_the_curve_as_drawn(self):
        rows = loans(5000).assign(s=lambda d: d.s**1.5)
        report = build(rows, "calibration", weight="k")
        curve = report["calibration"].table
        distances = np.abs(np.interp(rows.s, curve.score, curve.outcome_mean) - rows.s).repeat(rows.k)
        expected = [distances.mean(), *np.quantile(distances, [0.5, 0.9])]
        assert [metrics(report)[name] for name in ("ici", "e50", "e90")] == close(expected, 5e-3)


@pytest.mark.parametrize("diagnostic", ["thresholds", {"sensitivity_specificity": {"x": "threshold"}}], ids=str)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_line_along_thresholds_is_true_between_the_scores(diagnostic, sign):
    grades = GRADES.assign(s=sign * GRADES.s)
    (result,) = build(grades, diagnostic, outcome={"column": "y", "out_of": "loans"}, reversed=sign < 0)
    lines = [drawn(layer).sort_values("x") for layer in panel(result).layers if layer.geom == "line"]
    # A threshold of 0.05 selects grade D alone.
    assert close(240 / 530) in [np.interp(sign * 0.05, line.x, line.y) for line in lines]
    assert result.table.threshold.dropna().tolist() == grades.s.tolist()[::-1]


def test_rates_at_a_threshold_have_wilsons_intervals():
    rows = loans()
    found = table(rows, {"thresholds": {"at": 0.3}}).iloc[0]
    chosen, event = rows.s >= 0.3, rows.y == 1
    rates = {
        "precision": event[chosen],
        "recall": chosen[event],
        "specificity": ~chosen[~event],
        "npv": ~event[~chosen],
    }
    for name, hits in rates.items():
        expected = stats.binomtest(hits.sum(), len(hits)).proportion_ci(method="wilson")
        assert [found[name], found[f"{name}_low"], found[f"{name}_high"]] == close([hits.mean(), *expected]), name
