"""Groups that are small, incomplete or unlike each other, where a figure could look right and be wrong."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gaussian_kde
from support import build, close, drawn, loans, panel, refusal

D = loans(900)
ROW = np.arange(len(D))
D["side"] = np.where(ROW % 2, "left", "right")
TWO = {"models": {"a": "s", "b": "t"}}
# Three of its rows are on the left.
WITH_ISLANDS = D.assign(place=np.where(np.isin(ROW, [0, 1, 2, 3, 4, 5, 6, 8, 10]), "Islands", "Mainland"))


def one(diagnostic, data=D, **spec):
    (result,) = build(data, diagnostic, **spec)
    return result


def plot(*layers, **options):
    return {"plot": {"layers": list(layers), **options}}


def layers_of(result, geom):
    return [drawn(layer) for layer in panel(result).layers if layer.geom == geom]


def is_noted(result, text):
    return any(text in note for note in result.notes)


class TestOrder:
    def test_periods_that_no_group_has_all_of_keep_their_order(self):
        quarter = np.where(D.side == "left", "2024 Q", "2023 Q").astype(object) + (ROW // 2 % 3 + 1).astype(str)
        result = one({"trend": {"by": "quarter", "color": "side"}}, D.assign(quarter=quarter))
        assert list(result.plot.data["period"].cat.categories) == sorted(set(quarter))

    def test_so_do_ranges(self):
        data = D.assign(size=ROW % 20 + np.where(D.side == "left", 20.5, 0.5))
        stat = {"segments": {"by": "size", "edges": [10, 20, 30]}}
        bars = {"stat": stat, "geom": "col", "aes": {"x": "segment", "y": "n", "fill": "side"}}
        levels = one(plot(bars), data).plot.data["segment"].cat.categories
        assert list(levels) == ["up to 10", "10 to 20", "20 to 30", "over 30"]

    def test_one_panels_order_is_not_the_next_ones(self):
        layers = [{"stat": {"segments": {"by": "side"}}, "geom": "col", "aes": {"x": "segment", "y": "n"}}]
        panels = [[{"layers": layers, "scales": {"x": {"transform": "reverse"}}}, {"layers": layers}]]
        first, second = one({"plot": {"panels": panels}})._item.figure.panels
        assert first.frame.variables["segment"].levels == ("right", "left")
        assert second.frame.variables["segment"].levels == ("left", "right")


class TestCutting:
    def test_an_option_typed_at_its_default_still_overrides_the_fields_own(self):
        typed = {"segment": {"id": "typed", "by": "x", "breaks": [0.1, 0.25, 0.5, 0.75, 0.9]}}
        report = build(D, {"segment": "x"}, typed, fields={"x": {"edges": [0]}})
        assert [len(result.table) for result in report] == [2, 6]

    @pytest.mark.parametrize(
        "diagnostic",
        [{"compare": {"by": "x", "edges": [0]}}, {"roc": {"color": {"field": "x", "edges": [0]}}}],
        ids=["compare", "color"],
    )
    def test_a_figure_may_cut_a_field_its_own_way(self, diagnostic):
        assert list(one(diagnostic).table["x"].unique()) == ["up to 0", "over 0"]

    def test_a_percentage_is_not_rounded_into_a_false_edge(self):
        data = D.assign(rate=np.linspace(0.1, 0.2, len(D)))
        table = one({"segment": {"by": "rate", "breaks": [0.565]}}, data, fields={"rate": {"format": "percent"}}).table
        edge = float(table["segment"][1].removeprefix("over ").removesuffix("%")) / 100
        assert (data.rate > edge).sum() == pytest.approx(table["n"][1], abs=1)

    def test_min_rows_pools_a_short_period(self):
        day = np.select([ROW == 0, ROW < 400], ["2024-02-10", "2024-01-10"], "2024-03-10")
        result = one({"trend": {"by": "day", "period": "month", "min_rows": 50}}, D.assign(day=pd.to_datetime(day)))
        assert dict(zip(result.table["period"], result.table["n"], strict=True)) == {
            "2024-01": 399,
            "2024-03": 500,
            "(other)": 1,
        }
        assert list(result.plot.data["period"].dropna().dt.month) == [1, 3]
        assert is_noted(result, "1 period under `min_rows` (50)")

    def test_periods_at_each_groups_own_quantiles_cannot_be_stacked(self):
        bars = {"stat": {"periods": {"by": "x"}}, "geom": "col", "aes": {"x": "period", "y": "n", "fill": "side"}}
        assert "need the same ranges in each group" in refusal(D, plot(bars | {"position": "fill"}))


class TestSmallCells:
    def test_their_sizes_still_count_in_a_stack(self):
        bars = {"stat": {"metric": "n"}, "geom": "col", "aes": {"x": "place", "y": "n", "fill": "side"}}
        (found,) = layers_of(one(plot(bars | {"position": "fill"}), WITH_ISLANDS), "col")
        assert found[found.x == "Islands"].set_index("fill").y.to_dict() == {"left": 3, "right": 6}

    def test_a_stack_of_their_outcomes_is_refused(self):
        bars = {"stat": "metrics", "geom": "col", "aes": {"x": "place", "y": "events", "fill": "side"}}
        assert "the stacks would be wrong" in refusal(WITH_ISLANDS, plot(bars | {"position": "stack"}))

    def test_a_text_slice_is_guarded_against_a_number(self):
        report = build(WITH_ISLANDS.assign(odd=ROW % 2), {"compare": "odd"}, slices="place")
        (islands,) = (result for result in report if result.slice == {"place": "Islands"})
        assert list(islands.table["n"]) == [6]


class TestPictures:
    def test_bars_that_would_hide_each_other_are_refused(self):
        bars = {"stat": "histogram", "geom": "col", "aes": {"x": "side", "y": "n"}}
        assert "would be drawn at one place by `col`" in refusal(D, plot(bars))

    def test_so_are_the_tiles_of_two_models(self):
        tiles = {"stat": "metrics", "geom": "tile", "aes": {"x": "side", "y": "region", "fill": "auc"}}
        assert "Give each model" in refusal(D, plot(tiles), **TWO)

    def test_compare_coloured_by_its_own_field_keeps_the_whole(self):
        report = build(D, {"compare": {"by": "side", "color": "side"}})
        (auc,) = report.metrics.query("name == 'auc'").value
        assert list(layers_of(report["compare-side"], "vline")[0].xintercept) == close([auc])

    def test_and_is_not_faceted_by_it(self):
        assert "`facet` needs another field" in refusal(D, {"compare": {"by": "side", "facet": "side"}})

    def test_a_line_does_not_run_on_to_missing_values(self):
        line = {"stat": "metrics", "geom": "line", "aes": {"x": "x", "y": "auc"}}
        result = one(plot(line), D.assign(x=D.x.where(ROW > 99)))
        assert "(missing)" in set(result.table["x"])
        assert "(missing)" not in set(layers_of(result, "line")[0].x)

    def test_a_density_on_a_log_axis_is_that_of_the_logarithm(self):
        data, logs = D.assign(s=D.s / 100), np.log10(D.s / 100)
        table = one(
            {"distribution": {"color": "all", "scales": {"x": {"transform": "log"}}}}, data.assign(all="a")
        ).table
        lower, upper = np.quantile(logs, [0.25, 0.75], method="inverted_cdf")
        bandwidth = 0.9 * min(logs.std(), (upper - lower) / 1.34) * len(D) ** -0.2
        expected = gaussian_kde(logs, bandwidth / logs.std())(np.log10(table.score))
        assert table.density.to_numpy() == pytest.approx(expected, abs=2e-3)

    def test_counts_are_whole_numbers_in_a_plot(self):
        assert list(one({"compare": "side"}).plot.data["n"].astype(str)) == ["450", "450"]


class TestWords:
    def test_the_clearest_cell_is_one_beyond_chance(self):
        random = np.random.default_rng(1)
        is_perfect = (D.side == "left") & (ROW < 450)
        data = D.assign(half=ROW < 450, s=np.where(is_perfect, 0.2 + 0.6 * D.y, random.random(len(D))))
        caption = one({"heatmap": {"x": "side", "y": "half", "metric": "auc"}}, data).caption
        assert "The clearest is 1" in caption
        assert "side left, half true" in caption

    def test_many_groups_give_the_range_of_their_one_number(self):
        result = one({"roc": {"color": "six"}}, D.assign(six=ROW % 6))
        assert result.caption.startswith("Across 6 groups: ")
        assert result.caption.count("The score ranks") == 1

    def test_a_column_that_a_key_shadows_is_noted(self):
        assert is_noted(one({"roc": {"color": "model"}}, D.assign(model=D.side)), "write `{field: model}`")

    def test_a_field_may_be_called_as_a_plots_labels_are(self):
        result = one({"trend": {"by": "x", "color": "period_label"}}, D.assign(period_label=D.side))
        assert set(layers_of(result, "line")[0].color) == {"left", "right"}

    def test_a_group_without_dates_has_no_other_period(self):
        day = pd.Series(pd.Timestamp("2024-01-01") + pd.to_timedelta(ROW % 300, "D")).where(D.side == "left")
        assert not is_noted(one({"trend": {"by": "day", "color": "side"}}, D.assign(day=day)), "different lengths")

    def test_colours_that_cannot_diverge_say_so(self):
        heatmap = {"heatmap": {"x": "x", "y": "region", "metric": "outcome_mean", "facet": "side"}}
        assert is_noted(one(heatmap), "The colours do not diverge")


def test_a_page_opens_on_the_figures_of_all_classes(tmp_path):
    data = D.assign(y=np.array(["a", "b", "c"])[ROW % 3], a=D.s, b=(1 - D.s) / 2, c=(1 - D.s) / 2)
    report = build(data, "roc", "confusion", score={name: name for name in "abc"})
    page = report.save(tmp_path, backends="ggplot2").read_text()
    assert page.index(">All classes") < page.index(">a against the rest")
