"""Small inputs whose right answers can be worked by hand."""

import itertools

import numpy as np
import pandas as pd
import pytest
from support import build, close, metrics, refusal, table

import modelgram as mg


def from_text(here, rows, spec="outcome: y\nscore: s\ndiagnostics: []"):
    (here / "d.csv").write_text(rows)
    (here / "s.yaml").write_text(f"data: d.csv\n{spec}\n")
    return mg.build("s.yaml")


class TestTies:
    @pytest.mark.parametrize("y", sorted(set(itertools.permutations([1, 1, 0, 0]))))
    def test_one_score_ranks_nothing(self, y):
        report = build({"s": 0.5, "y": y}, "lift_table", "lift")
        assert (metrics(report)["auc"], metrics(report)["ks"]) == (0.5, 0)
        assert report["lift_table"].table.lift.tolist() == close([1] * 4)
        assert np.allclose(report["lift"].table.lift, 1)

    def test_roc_has_no_point_inside_a_tie(self):
        curve = table({"s": [0.9, 0.9, 0.5, 0.5], "y": [1, 0, 1, 0]}, "roc")
        assert curve[["fpr", "tpr"]].to_numpy().tolist() == [[0, 0], [0.5, 0.5], [1, 1]]

    @pytest.mark.parametrize("y", [[1, 1, 0, 0, 0], [1, 0, 1, 0, 0], [1, 0, 0, 1, 0]])
    def test_a_cut_shares_a_run_pro_rata(self, y):
        found = table({"s": [0.8, 0.5, 0.5, 0.5, 0.1], "y": y}, {"lift_table": {"groups": 5}})
        assert found.capture.tolist() == close([1 / 2, 2 / 3, 5 / 6, 1, 1])
        assert found.score_max.tolist() == [0.8, 0.5, 0.5, 0.5, 0.1]

    def test_one_score_gives_ten_equal_groups(self):
        result = build({"s": 0.3, "y": [1] * 30 + [0] * 70}, "decile")["decile"]
        assert np.allclose(result.table[["n", "score_mean", "outcome_mean"]], [[10, 0.3, 0.3]] * 10)
        assert any("tied" in note for note in result.notes)

    def test_a_break_at_the_maximum_moves_down(self):
        data = {"s": 0.3, "y": [0, 1] * 50, "f": [999] * 96 + [1, 2, 3, 4]}
        assert table(data, {"segment": {"by": "f", "as": "continuous"}}).n.tolist() == [4, 96]

    def test_three_rows_make_three_groups(self):
        result = build({"s": [0.1, 0.5, 0.9], "y": [0, 1, 1]}, "decile")["decile"]
        assert result.table.score_mean.tolist() == close([0.9, 0.5, 0.1])
        assert any("3 groups" in note for note in result.notes)


class TestLabelsAndDirection:
    def test_yes_is_text(self, here):
        report = from_text(here, "s,y\n.9,yes\n.1,no\n", "outcome: {column: y, positive: yes}\nscore: s")
        assert metrics(report, event="yes")["auc"] == 1

    def test_case_and_spaces_do_not_matter(self):
        found = metrics(build({"s": [0.9, 0.8, 0.1], "y": ["Yes", "yes ", "NO"]}))
        assert (found["events"], found["n"]) == (2, 3)

    @pytest.mark.parametrize("y", [["bad", "good"], [1, 2], [0, 1, 1, -1]])
    def test_the_event_is_never_guessed(self, y):
        message = refusal({"s": 0.5, "y": y})
        assert "`positive`" in message
        assert all(f"`{label}` ({y.count(label)})" in message for label in y)

    def test_na_is_no_label(self, here):
        report = from_text(here, "s,y\n.9,bad\n.1,good\n.5,NA\n", "outcome: {column: y, positive: bad}\nscore: s")
        assert report.results["rows"] == {"read": 3, "used": 2, "excluded": {"missing outcome": 1}}

    def test_a_slip_gets_a_suggestion(self):
        message = refusal({"s": 0.5, "y": ["charged off", "paid"]}, outcome={"column": "y", "positive": "charged_off"})
        assert "Did you mean `charged off`?" in message

    @pytest.mark.parametrize("y", [[1.0, 0.0], ["1", "0"], [True, False], ["1.0", "0.0"]])
    def test_one_matches_however_it_is_stored(self, y):
        assert metrics(build({"s": [0.9, 0.1], "y": y}, outcome={"column": "y", "positive": 1}))["auc"] == 1

    def test_direction_is_never_flipped(self):
        report = build({"s": [0.9, 0.1], "y": [0, 1]})
        assert metrics(report)["auc"] == 0
        assert any("reversed" in note for note in report.notes)

    def test_reversed_scores_rank_but_do_not_calibrate(self):
        data = {"y": [0, 0, 1, 1], "s": [900, 600, 650, 200]}
        found = metrics(build(data, reversed=True))
        assert (found["auc"], found["ks"], found["ks_score"]) == (0.75, 0.5, 200)
        assert "`reversed`, so it only ranks" in refusal(data, "decile", reversed=True)
        standard = mg.build({"outcome": "y", "score": "s", "reversed": True}, data=pd.DataFrame(data))
        assert "decile" not in standard
        assert any("leaves out `decile`" in note for note in standard.notes)

    def test_levels_mean_what_was_typed(self, here):
        rows = "s,y,country,code\n.1,0,NA,007\n.2,1,NO,7\n.3,0,US,7\n"
        report = from_text(here, rows, "outcome: y\nscore: s\ndiagnostics: [{segment: {by: [country, code]}}]")
        assert report["segment-country"].table.segment.tolist() == ["NA", "NO", "US"]
        assert report["segment-code"].table.segment.tolist() == ["007", "7"]

    def test_labels_in_neither_list_are_excluded(self):
        outcome = {"column": "y", "positive": ["late", "lost"], "negative": "paid"}
        report = build({"s": [0.9, 0.8, 0.1, 0.5], "y": ["late", "lost", "paid", "open"]}, outcome=outcome)
        assert report.results["rows"]["excluded"] == {"label in neither list": 1}
        assert metrics(report)["events"] == 2


class TestMissingClassesAndValues:
    def test_a_slice_with_one_class_is_undefined_not_fatal(self):
        data = pd.DataFrame({"s": [0.1, 0.2, 0.3, 0.9], "y": [0, 0, 0, 1], "g": ["a", "a", "b", "b"]})
        report = mg.build({"outcome": "y", "score": "s", "slices": "g"}, data=data)
        found = metrics(report, slice={"g": "a"})
        assert (found["auc"], found["ks"], found["n"]) == (None, None, 2)
        assert report.get("lift_table", slice={"g": "a"}).table.lift.isna().all()
        assert report.get("decile", slice={"g": "a"}).plot is not None
        assert any("g: a" in note and "no events" in note for note in report.notes)

    def test_a_class_without_events_is_noted(self):
        data = {"y": ["A", "B"], "a": [0.8, 0.1], "b": [0.1, 0.8], "c": [0.1, 0.1]}
        report = build(data, "roc", score={"A": "a", "B": "b", "C": "c"})
        assert [metrics(report, event=label)["auc"] for label in "ABC"] == [1, 1, None]
        assert "No row's outcome is `C`, so there are no events." in report.notes

    def test_rounded_class_scores_are_still_a_probability(self):
        data = {"y": ["A", "B", "C"], "a": [0.5000001, 0.1, 0.1], "b": [0.5, 0.8, 0.1], "c": [0, 0.1, 0.8]}
        report = build(
            data, "decile", score={"A": "a", "B": "b", "C": "c"}, outcome={"column": "y", "positive": ["A", "B"]}
        )
        assert report["decile"].table.score_mean.tolist() == close([1, 0.9, 0.2])

    def test_a_missing_score_excludes_its_row(self):
        report = build({"s": [0.1, 0.9, np.nan], "y": [0, 1, 1]})
        assert report.results["rows"] == {"read": 3, "used": 2, "excluded": {"missing score": 1}}
        assert metrics(report)["auc"] == 1
        assert "1 for missing score" in report.notes[0]

    def test_a_row_that_one_model_lacks_is_excluded_for_all(self):
        report = build({"s": [0.1, 0.9, 0.95], "t": [0.1, 0.9, None], "y": [0, 1, 0]}, models={"a": "s", "b": "t"})
        assert metrics(report, model="a")["auc"] == 1

    def test_no_events_still_has_an_interval(self):
        found = table({"s": 0.1, "y": [0] * 10}, {"decile": {"groups": 1}})
        assert (found.low[0], round(found.high[0], 4)) == (0, 0.2775)

    def test_infinite_log_loss_is_null(self):
        report = build({"s": [0, 0.5], "y": [1, 0]})
        assert (metrics(report)["log_loss"], metrics(report)["brier"]) == (None, 0.625)
        assert any("log loss" in note for note in report.notes)

    def test_where_may_not_leave_nothing(self):
        assert "`where` leaves none" in refusal({"s": [0.1, 0.9], "y": [0, 1]}, source={"where": "s > 2"})

    @pytest.mark.parametrize(("column", "value"), [("s", np.inf), ("w", -1), ("w", np.inf)])
    def test_an_impossible_value_is_named(self, column, value):
        data = {"s": [0.1, 0.9], "y": [0, 1], "w": [1.0, 1.0]} | {column: [0.5, value]}
        assert f"column `{column}`, data row 2: found `{value}`" in refusal(data, weight="w")


class TestWeightsAndPrecision:
    def test_weighted_mean(self):
        assert metrics(build({"s": 0.5, "y": [1, 0], "w": [3, 1]}, weight="w"))["outcome_mean"] == 0.75

    def test_zero_weight_counts_for_nothing(self):
        found = metrics(build({"s": [0.9, 0.8, 0.1], "y": [0, 1, 0], "w": [0, 1, 1]}, weight="w"))
        assert (found["auc"], found["n"]) == (1, 2)

    def test_lorenz_runs_along_weight(self):
        report = build(
            {"s": [1, 2], "y": [1, 3], "w": [3, 1]}, "lorenz", weight="w", outcome={"column": "y", "type": "continuous"}
        )
        assert report["lorenz"].table.iloc[1, 1:].tolist() == [0.75, 0.5]
        assert metrics(report)["lorenz_gini"] == 0.25

    def test_exposure_is_not_a_weight(self):
        found = metrics(build({"s": 1, "y": [1, 0, 2], "e": [0.5, 0.5, 2]}, exposure="e"))
        assert (found["outcome_mean"], found["actual_over_expected"]) == (1, 1)

    def test_single_precision_weights_add_up(self):
        data = {"s": 0.5, "y": [1, 0, 0], "w": np.float32([16777216, 1, 1])}
        assert metrics(build(data, weight="w"))["weight"] == 16777218

    def test_no_count_overflows(self):
        report = build({"s": 0.5, "y": np.int8([0, 1]).repeat(50_000)})
        assert (metrics(report)["auc"], metrics(report, "low")["auc"]) == (0.5, 0.5)

    def test_equal_fractional_weights_cut_as_no_weights_do(self):
        data = {"s": 0.5, "y": [0, 1] * 50_000, "f": np.arange(100_000.0), "w": 0.1}
        assert table(data, {"segment": {"by": "f"}}, weight="w").n.tolist() == [
            10_000,
            15_000,
            25_000,
            25_000,
            15_000,
            10_000,
        ]
