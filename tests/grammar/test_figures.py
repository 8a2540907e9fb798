"""What the compiler hands to a backend: real geoms over real tables, with limits only where they were asked for."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support import EXAMPLES, build, close, drawn, example, loans, panel, refusal

from modelgram.grammar.compile.levels import merged_order

D = loans(900)
REGIONS = {"segments": {"by": "region"}}
BARS = {"stat": REGIONS, "geom": "col", "aes": {"x": "segment", "y": "outcome_mean"}}
TWO = {"models": {"a": "s", "b": "t"}}


def one(diagnostic, data=D, **spec):
    (result,) = build(data, diagnostic, **spec)
    return result


def plot(*layers, **options):
    return {"plot": {"layers": list(layers), **options}}


def layer_of(result, geom, place=0):
    return [layer for layer in panel(result).layers if layer.geom == geom][place]


@pytest.mark.parametrize("name", EXAMPLES)
def test_no_example_has_limits_or_breaks_that_were_not_asked_for(name):
    for result in example(name):
        for own in result._item.figure.panels if result._item.figure else ():
            assert (own.x.limits, own.y.limits, own.x.breaks) == ((None, None), (None, None), None)
            assert own.y.breaks is None or result.id.startswith("smear")


class TestWords:
    def test_the_caption_is_on_the_page_and_not_in_the_image(self, tmp_path):
        report = build(D, "roc")
        heading, caption = report["roc"]._item.figure.heading, report["roc"].caption
        assert caption.startswith("The score ranks")
        assert (heading.title, heading.footnote) == (
            "ROC curve",
            "95% intervals, assuming independent rows. Event: y = 1.",
        )
        assert "Picked" not in repr(heading)
        assert caption in report.save(tmp_path, backends="ggplot2").read_text()
        assert caption in report["roc"]._repr_html_()
        assert report.results["diagnostics"][0]["caption"] == caption

    def test_an_empty_title_prints_nothing(self):
        assert one({"roc": {"title": ""}})._item.figure.heading.title == ""
        assert one(plot(BARS))._item.figure.heading.title == ""

    def test_a_number_that_differs_by_group_is_a_range_in_a_title(self):
        data = D.assign(g=["few"] * 6 + ["many"] * (len(D) - 6))
        assert one({"decile": {"facet": "g"}}, data).title == "Predicted and actual, in 6 to 10 equal groups by score"

    def test_each_panel_is_titled_by_its_own_field(self):
        panels = [{"layers": [BARS | {"stat": {"segments": {"by": by}}}]} for by in ("region", "k")]
        found = one({"plot": {"panels": [panels]}})._item.figure.panels
        assert [own.x.title for own in found] == ["region", "k"]

    @pytest.mark.parametrize("kind", ["roc", "decile", "lift", "sensitivity_specificity", "precision_recall"])
    def test_no_title_is_cut_short_in_a_small_figure(self, kind):
        usual, small = (panel(one({kind: size})) for size in ({}, {"size": [3.5, 3.5]}))
        for axis in "xy":
            assert getattr(small, axis).title.split() == getattr(usual, axis).title.split()

    def test_labels_that_find_no_room_are_counted_in_a_note(self):
        data = D.assign(g=[f"a rather long name {row % 15}" for row in range(len(D))])
        result = one({"segment": {"by": "g", "size": [4, 3.5], "theme": {"base_size": 11}}}, data)
        lost = 15 - len(drawn(layer_of(result, "text")))
        assert lost > 0
        assert f"There is no room for {lost} labels. A larger `size` would make room." in result.notes

    def test_levels_that_are_not_labelled_are_noted(self):
        data = D.assign(g=[f"g{row % 50}" for row in range(len(D))])
        result = one({"segment": {"by": "g", "layout": "rows", "size": [6, 4]}}, data)
        assert len(panel(result).y.breaks) < len(panel(result).y.levels) == 50
        assert any("room to label only one level in" in note for note in result.notes)


class TestAxisOfLevels:
    def axis(self, **scale):
        return panel(one(plot(BARS, scales={"x": scale}))).x

    def test_levels_keep_their_text(self):
        assert (self.axis().kind, self.axis().levels) == ("discrete", ("east", "north", "south"))

    def test_limits_pick_and_order_them_with_a_note(self):
        result = one(plot(BARS, scales={"x": {"limits": ["south", "east"]}}))
        assert panel(result).x.levels == ("south", "east")
        assert set(drawn(layer_of(result, "col")).x) == {"south", "east"}
        assert "`limits` leaves out of the figure: `north`." in result.notes
        assert len(result.table) == 3

    def test_breaks_take_labels_in_the_order_typed(self):
        axis = self.axis(breaks=["south", "east"], labels=["S", "E"])
        assert (axis.breaks, axis.labels) == (("south", "east"), {"south": "S", "east": "E"})

    def test_reverse_and_sort(self):
        assert self.axis(transform="reverse").levels == ("south", "north", "east")
        assert self.axis(sort=True).levels == tuple(D.groupby("region").y.mean().sort_values(ascending=False).index)

    @pytest.mark.parametrize(
        ("scale", "words"),
        [
            ({"transform": "log"}, "spaces numbers"),
            ({"format": "percent"}, "writes numbers"),
            ({"include": 0}, "takes numbers"),
            ({"limits": [0, 1]}, "holds levels, and none of `0`, `1`"),
            ({"limits": ["east", None]}, "found `null`"),
        ],
    )
    def test_what_cannot_work_is_refused(self, scale, words):
        assert words in refusal(D, plot(BARS, scales={"x": scale}))

    def test_numbers_cannot_share_it(self):
        rug = {"stat": REGIONS, "geom": "rug", "aes": {"x": "score_mean"}}
        assert "both levels and numbers" in refusal(D, plot(BARS, rug))

    def test_a_constant_may_be_a_level(self):
        result = one(plot(BARS, {"geom": "text", "x": "north", "y": 0.1, "label": "here"}))
        assert layer_of(result, "text").constants == {"x": "north", "y": 0.1, "label": "here"}


def test_levels_of_several_groups_keep_the_order_of_each():
    assert merged_order([["a", "c"], ["b", "d"], ["d", "a"]]) == ("b", "d", "a", "c")
    assert merged_order([["a", "b"], ["b", "a"]]) == ("a", "b")
    assert merged_order([["1", "9", "1,000"], ["8", "10"]]) == ("1", "8", "9", "10", "1,000")


@pytest.mark.parametrize(
    ("layer", "words"),
    [
        ({"geom": "line", "xintercept": 0.5}, "`xintercept` has no effect on `line`"),
        ({"geom": "line", "size": 2}, "`size` has no effect on `line`, which takes `x`, `y`, `color`"),
        ({"geom": "point", "fill": "red"}, "`fill` has no effect on `point`"),
        ({"geom": "line", "position": "stack"}, "`line` cannot take `position: stack`; `area`, `col`, `text` can"),
        ({"geom": "line", "y": 1}, "`y` is both mapped under `aes` and set as a constant"),
    ],
)
def test_an_option_that_a_geom_would_ignore_is_refused(layer, words):
    assert words in refusal(D, plot({"stat": "roc", "aes": {"x": "fpr", "y": "tpr"}} | layer))


@pytest.mark.parametrize(
    ("scale", "words"),
    [
        ({"limits": ["a", "b"]}, "must be a number"),
        ({"limits": [0.5]}, "two values"),
        ({"sort": True}, "orders levels"),
    ],
)
def test_an_axis_of_numbers_refuses_what_is_for_levels(scale, words):
    assert words in refusal(D, {"roc": {"scales": {"x": scale}}})


class TestCropping:
    def test_limits_on_a_fixed_axis_zoom_and_drop_nothing(self):
        result = one({"roc": {"scales": {"x": {"limits": [None, 0.2]}}}})
        assert panel(result).x.limits == (None, 0.2)
        assert len(drawn(layer_of(result, "path"))) == len(result.table)

    def test_limits_hold_in_each_free_facet(self):
        line = {"stat": "roc", "geom": "path", "aes": {"x": "fpr", "y": "tpr"}}
        result = one(plot(line, facet={"by": "model", "scales": "free"}, scales={"x": {"limits": [0.1, 0.25]}}), **TWO)
        layer = layer_of(result, "path")
        for model, rows in drawn(layer).groupby(layer.frame.table["model"]):
            curve = result.table[result.table.model == model]
            assert [rows.x.min(), rows.x.max()] == close([0.1, 0.25], 1e-6)
            assert rows.y.max() == pytest.approx(np.interp(0.25, curve.fpr, curve.tpr), abs=0.01)
        assert panel(result).x.include == (0.1, 0.25)

    def test_ks_stops_short_in_the_facet_whose_footnote_says_so(self):
        result = one("ks", D.assign(skewed=np.exp(4 * D.x)), models={"a": "s", "b": "skewed"})
        steps = layer_of(result, "step")
        ends = drawn(steps).groupby(steps.frame.table["model"]).x.max()
        assert "stops short" in result._item.figure.heading.footnote
        assert ends["a"] == close(D.s.max())
        assert ends["b"] < np.exp(4 * D.x).max() / 10

    @pytest.mark.parametrize(
        ("options", "models"),
        [({}, {"a": "skewed", "b": "s"}), ({"scales": {"x": {"limits": [0, 1]}}}, {"a": "skewed"})],
        ids=["beside a wider score", "within limits"],
    )
    def test_ks_does_not_say_so_where_all_is_in_view(self, options, models):
        data = D.assign(skewed=0.5 * np.exp(4 * (D.x - D.x.max())))
        assert "stops short" in one("ks", data, score="skewed")._item.figure.heading.footnote
        assert "stops short" not in one({"ks": options}, data, models=models)._item.figure.heading.footnote

    def test_a_footnote_for_a_cut_needs_a_layer_that_can_be_cut(self):
        plot = {"layers": [{"stat": "roc", "geom": "line", "aes": {"x": "fpr", "y": "tpr"}, "if_cut": "Cut."}]}
        assert "Add `fit: false`" in refusal(D, {"plot": plot})

    def test_a_line_that_does_not_fit_ends_where_it_crosses_the_edge(self):
        # Acting on all gains 0.5 - 0.5 t / (1 - t), which is 0 at t = 0.5, and the model never does worse than 0.
        result = one({"decision_curve": {"max_threshold": 0.9}}, {"y": [0, 1] * 5, "s": [0.0, 1.0] * 5})
        everyone = drawn(layer_of(result, "path")).dropna()
        assert everyone.iloc[-1].tolist() == pytest.approx([0.5, 0], abs=1e-3)
        assert result.table.treat_all.min() == close(-4)

    def test_one_very_long_interval_runs_off_the_panel_with_a_note(self):
        rows = [(f"g{level}", 0.02, int(row < 40 + level)) for level in range(12) for row in range(2000)]
        data = pd.DataFrame([*rows, *[("tiny", 0.02, 0)] * 5], columns=["g", "s", "y"])
        result = one({"segment": {"by": "g", "layout": "rows"}}, data)
        ends = drawn(layer_of(result, "pointrange")).set_index("y").xmax
        assert list(ends.index[np.isinf(ends)]) == ["tiny"]
        assert np.isfinite(result.table.high).all()
        assert any("run off the panel" in note for note in result.notes)

    def test_what_a_log_axis_cannot_show_is_noted(self):
        result = one({"roc": {"scales": {"x": {"transform": "log"}}}})
        assert f"{(result.table.fpr == 0).sum()} points cannot be shown on a log10 axis." in result.notes

    def test_the_diagonal_bends_where_one_axis_is_curved(self):
        curved = {"transform": "log"}
        bent = drawn(layer_of(one({"decile": {"scales": {"x": curved}}}), "path")).dropna()
        assert bent.x.to_numpy() == close(bent.y, 1e-2)
        assert layer_of(one({"decile": {"scales": {"x": curved, "y": curved}}}), "abline")


class TestSeries:
    def test_models_that_no_look_tells_apart_are_still_lines_of_their_own(self):
        layer = layer_of(one(plot({"stat": "roc", "geom": "path", "aes": {"x": "fpr", "y": "tpr"}}), **TWO), "path")
        assert layer.mapping["group"] == "model"

    def test_a_line_crosses_an_axis_of_levels(self):
        line = {"stat": "metrics", "geom": "line", "aes": {"x": "region", "y": "auc"}}
        assert drawn(layer_of(one(plot(line)), "line")).group.nunique() == 1

    def test_what_all_models_share_is_drawn_once(self):
        actual = {"stat": {"segments": {"by": "region"}}, "geom": "col", "aes": {"x": "segment", "y": "outcome_mean"}}
        predicted = actual | {"geom": "point", "aes": {"x": "segment", "y": "score_mean", "color": "model"}}
        result = one({"plot": {"layers": [actual, predicted]}}, **TWO)
        assert [len(drawn(layer_of(result, geom))) for geom in ("col", "point")] == [3, 6]

    @pytest.mark.parametrize("diagnostic", [{"segment": {"by": "region", "layout": "rows"}}, {"trend": {"by": "k"}}])
    def test_each_model_is_drawn_beside_its_own_intervals(self, diagnostic):
        (result,) = build(loans(), diagnostic, **TWO)
        assert [strip.column for strip in panel(result).facets.wrap] == ["model"]

    def test_bars_are_dodged_only_where_they_share_a_place(self):
        by_model, by_own_level = (BARS | {"aes": BARS["aes"] | {"fill": fill}} for fill in ("model", "segment"))
        assert layer_of(one(plot(by_model), **TWO), "col").position == "dodge"
        assert layer_of(one(plot(by_own_level)), "col").position == "identity"

    def test_a_filled_stack_is_a_share(self):
        bars = {
            "stat": {"metric": "n"},
            "geom": "col",
            "aes": {"x": "region", "y": "n", "fill": "y"},
            "position": "fill",
        }
        axis = panel(one(plot(bars))).y
        assert (axis.title, axis.format) == ("Share of the total", "percent")

    def test_a_level_keeps_its_colour_where_others_are_absent(self):
        data = D.assign(side=np.where(D.region == "east", "left", "right"))
        report = build(data, {"roc": {"color": "region"}}, slices="side")
        whole, right = (
            panel(found).legends[0] for found in (report["roc"], report.get("roc", slice={"side": "right"}))
        )
        assert (right.levels, right.values) == (whole.levels[1:], whole.values[1:])

    def test_an_undefined_number_stays_undefined_on_a_colour_scale(self):
        data = D.assign(y=np.where(D.region == "east", 0, D.y))
        dots = {"stat": REGIONS, "geom": "point", "aes": {"x": "segment", "y": "n", "color": "auc"}}
        assert drawn(layer_of(one(plot(dots), data), "point")).color.isna().tolist() == [True, False, False]


def test_a_line_added_to_marginal_leaves_its_facets_alone():
    spec = {"features": ["x", "z"], "score": None, "model": lambda d: expit(d.x + d.z)}
    options = {"features": "x", "sample_size": 20}
    plain = panel(one({"marginal": options}, **spec))
    marked = panel(one({"marginal": options | {"layers": {"geom": "vline", "xintercept": 2.5}}}, **spec))
    assert (marked.x, marked.facets) == (plain.x, plain.facets)
    assert marked.layers[-1].constants == {"xintercept": 2.5}
    far = one({"marginal": options | {"layers": {"geom": "vline", "xintercept": 700}}}, **spec)
    assert [layer.geom for layer in panel(far).layers] == [layer.geom for layer in plain.layers]
    assert any(note.startswith("A vline at 700 is left out: the x axis holds levels") for note in far.notes)


def test_bars_on_a_log_axis_rise_from_its_edge():
    bars = drawn(layer_of(one(plot(BARS, scales={"y": {"transform": "log"}})), "linerange"))
    assert np.isneginf(bars.ymin).all()
    assert bars.ymax.to_numpy() == close(D.groupby("region").y.mean())


def test_upright_and_horizontal_bars_cannot_share_a_panel():
    sideways = {"stat": REGIONS, "geom": "col", "aes": {"y": "segment", "x": "outcome_mean"}}
    assert "must all run the same way" in refusal(D, plot(sideways, sideways | {"geom": "step"}))
