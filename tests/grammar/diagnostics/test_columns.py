"""The less prominent columns of each table, and what weights and `reversed` do to them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as sk
from sklearn.isotonic import IsotonicRegression
from support import build, close, loans, metrics, table

D = loans(500)
SIX = pd.DataFrame({"s": [0.9, 0.8, 0.6, 0.6, 0.3, 0.1], "y": [1, 0, 1, 0, 1, 0], "w": [2, 1, 1, 1, 3, 4]})


class TestLiftTable:
    TWO = {"lift_table": {"groups": 2}}

    def test_a_tie_across_the_cut_belongs_to_both_groups(self):
        found = table(SIX, self.TWO)
        assert found[["score_min", "score_max", "events", "outcome_mean"]].to_numpy() == close(
            [[0.6, 0.9, 1.5, 0.5], [0.1, 0.6, 3, 0.5]]
        )

    def test_the_range_of_a_reversed_score_still_runs_from_low_to_high(self):
        found = table(SIX, {"lift_table": {"groups": 3}}, reversed=True)
        assert found[["score_min", "score_max"]].to_numpy() == close([[0.1, 0.3], [0.6, 0.6], [0.8, 0.9]])

    def test_events_are_rows_and_shares_are_weights(self):
        # Half of the weight of 12 is reached a third of the way through the fifth row.
        found = table(SIX, self.TWO, weight="w")
        assert found[["n", "events", "weight", "capture", "score_min"]].to_numpy() == close(
            [[4 + 1 / 3, 2 + 1 / 3, 6, 4 / 6, 0.3], [6, 3, 12, 1, 0.1]]
        )


def test_a_reversed_threshold_selects_scores_at_or_below():
    (found,) = table(SIX, {"thresholds": {"at": 0.6}}, reversed=True).itertuples()
    assert [found.selected, found.true_positives, found.false_positives] == close([4 / 6, 2, 2])


def test_a_perfect_models_lift_falls_once_it_has_every_event():
    found = table(D, "lift")[1:]
    assert found.perfect_lift.to_numpy() == close(np.minimum(1 / D.y.mean(), 1 / found.depth))


def test_the_lorenz_curve_starts_from_the_lowest_scores():
    found = table(SIX, "lorenz", weight="w")
    assert found.weight_share.to_numpy() * 12 == close([0, 4, 7, 9, 10, 12])
    assert found.outcome_share.to_numpy() * 6 == close([0, 0, 3, 4, 4, 6])


def test_a_weighted_isotonic_fit():
    found = table(D, {"calibration": {"method": "isotonic"}}, weight="w")
    expected = IsotonicRegression().fit_transform(D.s, D.y, sample_weight=D.w)
    assert np.interp(D.s, found.score, found.outcome_mean) == close(expected)


def test_a_histogram_gives_shares_of_the_weight():
    layer = {"stat": {"histogram": {"bins": 7}}, "geom": "table"}
    found = table(D, {"plot": {"layers": layer}}, weight="w")
    weights, edges = np.histogram(D.s, 7, weights=D.w)
    assert found.start.to_numpy() == close(edges[:-1])
    assert found.share.to_numpy() == close(weights / D.w.sum())


def test_double_lifts_ratio_is_the_second_model_over_the_first():
    found = table(SIX.assign(t=SIX.s / 2), {"double_lift": {"groups": 1}}, models={"old": "s", "new": "t"})
    assert found.ratio.to_numpy() == close([0.5])


def test_weighted_residual_bands():
    found = table(D, {"residuals": {"groups": 1}}, outcome="amount", score="expected", weight="w")
    expected = np.quantile(D.amount - D.expected, [0.1, 0.25, 0.5, 0.75, 0.9], weights=D.w, method="inverted_cdf")
    assert found.loc[0, ["q10", "q25", "q50", "q75", "q90"]].tolist() == close(expected)


def test_the_sample_of_residuals_does_not_depend_on_the_order_of_rows_of_whole_numbers():
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.integers(1, 300, (20_000, 2)), columns=["s", "y"])
    points = {"plot": {"layers": {"stat": "residual_points", "geom": "table"}}}
    pd.testing.assert_frame_equal(table(data, points), table(data[::-1], points))


def test_weighted_segments():
    # 30 rows of weight 1 and 10 of weight 3 are worth 60 ** 2 / 120 = 30 rows, of which half are events.
    data = {"g": "a", "y": [0, 1] * 20, "w": [1] * 30 + [3] * 10, "s": 0.4}
    (found,) = table(data, {"segment": {"by": "g"}}, weight="w").itertuples()
    assert [found.actual_over_expected, found.p_value] == close([0.5 / 0.4, stats.beta.cdf(0.4, 15.5, 15.5)])


def test_weighted_boxes_of_marginal():
    data = D.assign(f=np.resize(["a", "b"], len(D)))
    diagnostic = {"marginal": {"features": "f", "breaks": [0.5]}}
    found = table(data, diagnostic, model=lambda d: d.s, features=["s", "f"], score=None, weight="w")
    top = data[data.s > np.quantile(data.s, 0.5, weights=data.w, method="inverted_cdf")]
    expected = np.quantile(top.s, [0.25, 0.5, 0.75], weights=top.w, method="inverted_cdf")
    assert found.loc[0, ["lower", "middle", "upper"]].tolist() == close(expected)


def test_periods_are_named_as_pandas_names_them():
    found = table(D, {"trend": {"by": "day", "period": "quarter"}})
    assert found.period.tolist() == sorted(set(D.day.dt.to_period("Q").dt.strftime("%Y Q%q")))


def test_smear_says_how_many_rows_a_dot_stands_for():
    result = build(D, {"smear": {"sample_size": 125}})["smear"]
    assert "Each dot stands for 4 rows." in str(result.chart)
    assert "The dots are a sample of 1 in 4 rows of each class; lines use every row." in result.notes


class TestSummary:
    @pytest.mark.parametrize("is_reversed", [False, True])
    def test_quartiles(self, is_reversed):
        found = table(D, "summary", weight="w", reversed=is_reversed).set_index("metric").value
        expected = np.quantile(D.s, [0, 0.25, 0.5, 0.75, 1], weights=D.w, method="inverted_cdf")
        assert found[[f"score_{name}" for name in ("min", "q1", "median", "q3", "max")]].to_numpy() == close(expected)

    def test_a_difference_is_the_model_minus_the_first(self):
        found = table(D, "summary", models={"old": "s", "new": "t"}).set_index(["model", "metric"]).difference
        assert found["new", "brier"] == close(sk.brier_score_loss(D.y, D.t) - sk.brier_score_loss(D.y, D.s))


def index(base, other):
    """The stability index is the Kullback-Leibler divergence, taken both ways."""
    return stats.entropy(base, other) + stats.entropy(other, base)


class TestStability:
    @staticmethod
    def population(name, levels, rows, weights=1):
        frame = pd.DataFrame({"g": name, "f": levels, "w": weights, "s": 0.5}).iloc[np.repeat(range(len(rows)), rows)]
        return frame.assign(y=np.resize([0, 1], len(frame)))

    @staticmethod
    def feature_index(*populations, **spec):
        return metrics(build(pd.concat(populations), {"stability": {"by": "g", "features": "f"}}, **spec))["psi_f"]

    def test_the_metric_is_the_highest_across_levels(self):
        rows = {"a": [50, 50], "b": [60, 40], "c": [20, 80], "d": [45, 55]}
        populations = [self.population(name, ["x", "z"], own) for name, own in rows.items()]
        assert self.feature_index(*populations) == close(index([50, 50], [20, 80]))

    def test_shares_are_of_the_weight(self):
        base, other = self.population("a", ["x", "z"], [10, 10]), self.population("b", ["x", "z"], [10, 10], [1, 3])
        assert self.feature_index(base, other, weight="w") == close(index([1, 1], [1, 3]))

    def test_new_levels_and_new_gaps_are_bins_of_their_own(self):
        base, other = self.population("a", ["x"], [40]), self.population("b", ["x", "new", None], [20, 10, 10])
        empty = 1e-4
        expected = 0.5 * np.log(2) + 2 * (0.25 - empty) * np.log(0.25 / empty)
        assert self.feature_index(base, other) == close(expected)
