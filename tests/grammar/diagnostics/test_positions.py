"""Numbers that are drawn but are in no diagnostic's table, read through a `plot` of the same stat."""

import numpy as np
import pandas as pd
from support import build, close, loans, table


def table_of(data, stat, **spec):
    return table(data, {"plot": {"layers": {"stat": stat, "geom": "table"}}}, **spec)


def values_of(data, stat, names, **spec):
    caption = " ".join(f"{{{name}:exact}}" for name in names)
    (result,) = build(data, {"plot": {"caption": caption, "layers": {"stat": stat, "geom": "table"}}}, **spec)
    return [float(text) for text in result.caption.split()]


def ranked(*outcomes):
    """Rows with these outcomes, from the highest score to the lowest."""
    return pd.DataFrame({"y": outcomes, "s": np.linspace(0.9, 0.1, len(outcomes))})


class TestKs:
    GAP = ("gap_event", "gap_other", "gap_middle")

    def test_the_gap_runs_between_the_two_curves(self):
        # Under the fifth score lie 1 of the 4 events and 4 of the 6 others.
        found = values_of(ranked(1, 0, 1, 0, 1, 0, 0, 1, 0, 0), "distributions", self.GAP)
        assert found == close([1 / 4, 4 / 6, 11 / 24])

    def test_a_constant_score_has_no_gap(self):
        assert values_of({"y": [0, 1], "s": 0.5}, "distributions", self.GAP) == [0, 0, 0]

    def test_a_thin_tail_is_cropped_half_as_far_again_as_the_bulk(self):
        # Nine in ten of each class score from 10 to 30.
        data = {"y": [0] * 20 + [1] * 20, "s": [10] * 20 + [30] * 19 + [1000]}
        assert values_of(data, "distributions", ["axis_from", "axis_to"]) == [10, 40]


def test_the_axis_of_lift_is_cropped_only_for_a_spike():
    # Of 1,000 rows, 5 are events. Lift is 200 while all are events, and at 0.5% is 40 for each event found.
    spike, steady = ranked(1, *[0] * 995, 1, 1, 1, 1), ranked(1, 1, 1, 1, *[0] * 995, 1)
    assert values_of(spike, "gains", ["lift_reach"]) == close([1.3 * 40])
    assert values_of(steady, "gains", ["lift_reach"]) == close([200])


def test_a_histogram_of_whole_scores_has_equally_many_in_each_bin():
    data = {"s": np.arange(11, 23), "y": [0, 1] * 6}
    found = table_of(data, {"histogram": {"bins": 5}})
    assert found[["start", "end"]].to_numpy() == close([[10.5, 13.5], [13.5, 16.5], [16.5, 19.5], [19.5, 22.5]])
    assert found[["share", "height"]].to_numpy() == close([[1 / 4, 12 / 5]] * 4)


def test_a_sample_of_residuals_gives_each_kind_of_row_its_share():
    data = {"s": [1.5] * 600 + [2.5] * 300 + [3.5] * 100, "y": [2.25] * 900 + [0.5] * 50 + [7.5] * 50}
    found = table_of(data, {"residual_points": {"sample_size": 100}})
    assert found.residual.value_counts().to_dict() == {0.75: 60, -0.25: 30, -3: 5, 4: 5}


def test_a_trend_puts_each_group_of_a_number_at_its_median():
    data = loans(100).assign(x=np.arange(1, 101))
    (result,) = build(data, {"trend": {"by": "x"}})
    assert result.plot.data.period.tolist() == list(range(3, 100, 5))


class TestMarginal:
    # The top band is the 100 rows where `top` is 1.
    DATA = pd.DataFrame(
        {
            "top": [1] * 100 + [0] * 100,
            "x": [*range(1, 99), 149, 160] * 2,
            "f": ["a"] * 70 + ["b"] * 30 + ["a"] * 40 + ["b"] * 60,
            "y": [0, 1] * 100,
        }
    )

    def table_of(self, stat):
        model = {"model": lambda d: 1000 * d.top + d.x, "features": ["top", "x", "f"], "score": None}
        return table_of(self.DATA, {stat: {"feature": "f", "breaks": [0.5]}}, **model)

    def test_whiskers_reach_the_last_score_within_one_and_a_half_boxes(self):
        # The box runs from 25.75 to 75.25, so the upper fence is at 149.5.
        first = self.table_of("responses").iloc[0]
        assert [first.ymin, first.ymax] == [1001, 1149]

    def test_bars_are_shares_of_their_band(self):
        assert self.table_of("band_distribution").share.tolist() == close([0.7, 0.3, 0.4, 0.6])
