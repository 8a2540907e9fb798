"""What the built-in figures do by themselves with rare events, few rows and lumpy amounts."""

import re

import numpy as np
import pandas as pd
import plotnine as p9
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from scipy.special import expit
from scipy.stats import gaussian_kde
from support import build, close, drawn, example, loans, panel, rare_defaults

from modelgram.backends import Job, render
from modelgram.backends.breaks import linear
from modelgram.grammar.common.breaks import round_ends
from modelgram.grammar.figure import forward

RARE = rare_defaults()


def one(data, diagnostic, **spec):
    (result,) = build(data, diagnostic, **spec)
    return result


def transforms(result):
    return panel(result).x.transform, panel(result).y.transform


def layers(result, geom):
    return [drawn(layer) for layer in panel(result).layers if layer.geom == geom]


class TestCrowdedValues:
    @pytest.mark.parametrize("diagnostic", ["decile", {"segment": {"by": "grade"}}], ids=["deciles", "grades"])
    def test_are_spread_on_both_axes_and_none_is_lost(self, diagnostic):
        result = one(RARE, diagnostic)
        assert transforms(result) == ("sqrt", "sqrt")
        assert "Both axes are on a square-root scale." in result._item.figure.heading.footnote
        assert not any("cannot be shown" in note for note in result.notes)

    @pytest.mark.parametrize("name", ["ks", "thresholds", "smear", "distribution", "calibration"])
    def test_along_the_score(self, name):
        assert transforms(one(RARE, name))[0] == "log10"
        assert transforms(one(loans(), name)) == ("identity", "identity")

    def test_a_score_of_zero_is_never_put_on_a_log_axis(self):
        data = RARE.assign(s=RARE.s.round(3))
        assert [transforms(one(data, name))[0] for name in ("smear", "distribution")] == ["sqrt", "identity"]

    def test_chances_near_one(self):
        assert transforms(one(RARE.assign(s=1 - RARE.s, y=1 - RARE.y), "smear"))[0] == "logit"

    @pytest.mark.parametrize(
        ("scales", "expected"),
        [
            ({"x": {"transform": "identity"}}, ("identity", "identity")),
            ({"x": {"transform": "log"}}, ("log10", "identity")),
            ({"y": {"limits": [0, 0.02]}}, ("identity", "identity")),
            ({"y": {"format": "number"}}, ("sqrt", "sqrt")),
        ],
        ids=str,
    )
    def test_a_users_own_scale_comes_first(self, scales, expected):
        assert transforms(one(RARE, {"decile": {"scales": scales}})) == expected

    def test_the_diagonal_stays_true_when_one_axis_is_replaced(self):
        with pytest.warns(p9.exceptions.PlotnineWarning):
            page = (one(RARE, "decile").plot + p9.scale_x_continuous()).draw()
        x, y = page.axes[0].lines[0].get_xydata().T
        assert y == close(np.sqrt(x))

    def test_a_density_on_a_log_axis_is_that_of_the_logarithm_in_every_group(self):
        table = one(RARE, "distribution").table
        for label, own in table.groupby("y"):
            logs = np.log10(RARE.s[RARE.y == int(label)])
            width = 0.9 * min(logs.std(), np.subtract(*logs.quantile([0.75, 0.25])) / 1.34) * len(logs) ** -0.2
            expected = gaussian_kde(logs, width / logs.std())(np.log10(own.score))
            assert own.density.to_numpy() == pytest.approx(expected, abs=0.02)

    def test_a_line_along_thresholds_steps_between_the_lowest_grades_too(self):
        data = RARE.assign(s=RARE.groupby("grade", observed=True).s.transform("mean"))
        recall = layers(one(data, "thresholds"), "line")[1].sort_values("x")
        lowest, next_lowest = np.unique(data.s)[:2]
        between = np.interp(np.sqrt(lowest * next_lowest), recall.x, recall.y)
        assert between == close(data.y[data.s > lowest].sum() / data.y.sum())

    def test_every_backend_labels_the_stretched_end(self):
        result = one(RARE, "decile")
        script = render(Job("ggplot2", result._item.figure, "f", ("png",))).files["f.R"].decode()
        assert "breaks = c(0.001, " in script
        assert "'values': [0.001, " in str(result.chart)


class TestAHandfulOfRows:
    DATA = loans(3000).sort_values("s", ascending=False).assign(y=lambda d: np.r_[0, 0, 1, 0, d.y[4:]])

    def test_lift_starts_at_fifty_rows_and_the_table_has_all(self):
        result = one(self.DATA, "lift")
        line = layers(result, "path")[-1]
        assert (line.x.min(), line.y.iloc[0]) == (close(50 / 3000), close(self.DATA.y[:50].mean() / self.DATA.y.mean()))
        assert result.table.lift.min() == 0 < 0.99 < line.y.min()
        assert "Lift is left out where too few rows are selected." in result._item.figure.heading.footnote

    @pytest.mark.parametrize("diagnostic", [{"smear": {"overlay": "lift"}}, "thresholds"], ids=["smear", "precision"])
    def test_so_do_lines_along_the_threshold(self, diagnostic):
        assert layers(one(self.DATA, diagnostic), "line")[0].x.max() == close(self.DATA.s.iloc[49])

    def test_precision_and_recall_is_whole_but_faint_before_fifty_rows(self):
        result = one(self.DATA, "precision_recall")
        (whole, steady), hits = layers(result, "step"), self.DATA.y[:50].sum()
        assert (whole.x.min(), panel(result).layers[1].style.alpha) == (0, 0.3)
        assert (steady.x.iloc[0], steady.y.iloc[0]) == (close(hits / self.DATA.y.sum()), close(hits / 50, 0.03))
        assert "The curve is faint where too few rows are selected." in result._item.figure.heading.footnote
        assert list(result.table) == ["model", "threshold", "recall", "precision"]

    def test_with_rare_events_it_waits_for_twenty_of_them(self):
        found = RARE.sort_values("s", ascending=False).y.cumsum().to_numpy()
        assert layers(one(RARE, "lift"), "path")[-1].x.min() == close((np.argmax(found == 20) + 1) / len(RARE))

    def test_a_top_with_no_events_is_shown_once_that_is_beyond_luck(self):
        assert layers(one(RARE.assign(s=1 - RARE.s), "lift"), "path")[-1].y.iloc[0] == 0

    def test_a_large_top_grade_is_drawn_from_the_start(self):
        result = one(loans(3000).assign(s=lambda d: d.s.clip(upper=0.5).round(1)), "lift")
        assert (layers(result, "path")[-1].x.min(), "left out" in result._item.figure.heading.footnote) == (0, False)


@pytest.mark.parametrize("data", [RARE, loans(2000)], ids=["rare", "common"])
def test_the_lift_smears_strips_are_clear_of_each_other_and_of_the_line(data):
    result = one(data, {"smear": {"overlay": "lift"}}, models={"a": "s", "b": "t"})
    (others, events), (line,) = layers(result, "point"), layers(result, "line")
    assert others.y.max() < 0 < line.y.min() <= line.y.max() < events.y.min()


@pytest.mark.parametrize(
    ("diagnostic", "title"),
    [
        ({"roc": {"models": "b"}}, "ROC curve, for b"),
        ("calibration", "Calibration curve, for a"),
        ("weak_spots", "Where a is most wrong"),
        ({"roc": {"models": "b", "title": "Challenger"}}, "Challenger"),
        ("roc", "ROC curve"),
    ],
    ids=["chosen", "the other only ranks", "named already", "the user's title", "both"],
)
def test_a_figure_of_one_model_among_several_names_it(diagnostic, title):
    data = loans().assign(points=lambda d: 600 + 50 * d.x)[["y", "s", "points", "region"]]
    result = one(data, diagnostic, models={"a": "s", "b": "points"})
    assert (result.title, result._item.figure.heading.title) == (title, title)


def test_colours_that_a_built_in_sets_for_undefined_lines_get_no_note():
    result = one(loans().assign(y=0), {"thresholds": {"at": 0.2}})
    assert any("no events" in note for note in result.notes)
    assert not any("scales.color" in note for note in result.notes)


class TestAFewTinyScores:
    DATA = RARE.assign(s=RARE.s.where(RARE.index % 200 > 0, 10.0 ** (-10 - RARE.index / 300)))
    PERCENTILE = np.quantile(DATA.s, 0.01, method="inverted_cdf")

    def test_do_not_make_a_spike_of_the_density(self):
        result = one(self.DATA, "distribution")
        curve = result.table.query("y == '0'")
        assert (transforms(result)[0], curve.score.min()) == ("log10", close(self.PERCENTILE))
        shown = (self.DATA.query("y == 0").s >= self.PERCENTILE).mean()
        assert np.trapezoid(curve.density, np.log10(curve.score)) == close(shown, 1e-4)
        assert re.search(r"Scores under 0\.0\d+% are left out\.", result._item.figure.heading.footnote)

    def test_do_not_stretch_the_calibration_curve(self):
        assert one(self.DATA, "calibration").table.score.min() == close(self.PERCENTILE)

    @pytest.mark.parametrize("diagnostic", ["calibration", "distribution"])
    def test_are_drawn_where_they_hold_many_events(self, diagnostic):
        is_unscored = RARE.index % 130 == 0
        data = RARE.assign(s=RARE.s.mask(is_unscored, 1e-9), y=RARE.y.mask(RARE.index % 390 == 0, 1))
        assert one(data, diagnostic).table.score.min() <= 1e-9

    def test_an_ordinary_tail_is_drawn_whole(self):
        result = one(RARE, "distribution")
        assert result.table.score.min() < RARE.s.min()
        assert "left out" not in result._item.figure.heading.footnote


@pytest.mark.parametrize(
    ("options", "is_in_rows"),
    [
        ({"size": 3.5}, True),
        ({"size": 6}, False),
        ({"size": [3.5, 3]}, False),
        ({"size": 4, "layout": "points"}, False),
    ],
)
def test_segments_are_rows_in_a_narrow_figure_that_may_grow(options, is_in_rows):
    assert (panel(one(loans(), {"segment": {"by": "region"} | options})).y.kind == "discrete") == is_in_rows


def test_weak_spots_says_in_the_image_when_chance_explains_them_all():
    footnote = one(RARE, {"weak_spots": {"by": ["region", "k"]}})._item.figure.heading.footnote
    assert "No gap is beyond what chance and the search explain." in footnote


def test_weak_spots_does_not_say_so_when_one_facet_has_a_star():
    data = loans(6000).assign(y=lambda d: d.y.mask((d.region == "east") & (d.k == 1), 1))
    footnote = one(data, {"weak_spots": {"by": "k", "facet": "region"}})._item.figure.heading.footnote
    assert ("* The gap is beyond" in footnote, "No gap" in footnote) == (True, False)


def test_few_events_are_not_faint():
    others, events = (layer.style for layer in panel(one(RARE, {"smear": {"overlay": "capture"}})).layers[:2])
    assert (others.alpha < 0.3, events.alpha) == (True, 0.8)


def test_the_calibration_curve_has_the_percentiles_as_a_rug():
    data = loans(2000)
    (rug,) = layers(one(data, "calibration"), "rug")
    assert rug.x.to_numpy() == close(np.quantile(data.s, np.arange(0.5, 100) / 100 - 1e-9, method="inverted_cdf"))


def test_each_band_of_marginal_has_a_readable_response():
    page = example("mortgage")["marginal-fico"].plot.draw()
    medians = example("mortgage")["marginal-fico"].table.groupby("band").middle.agg(np.ptp)
    assert all(medians / [np.ptp(axes.get_ylim()) for axes in page.axes[:6]] > 0.07)


def test_bands_that_share_an_axis_take_logarithms():
    def scorer(rows):
        return expit(-3 + rows.x)

    diagnostic = {"marginal": {"features": "x", "size": [3.5, 3.5], "sample_size": 30}}
    result = one(loans().assign(s=scorer), diagnostic, model=scorer, features=["x"])
    assert [own.y.transform for own in result._item.figure.panels] == ["log10", "identity"]
    assert result._item.figure.heading.footnote.startswith("Plot 1: The vertical axis is on a logarithmic scale.")


class TestResiduals:
    DATA = loans(2000).assign(
        claims=lambda d: np.random.default_rng(1).poisson(d.expected / 5), rate=lambda d: d.expected / 5
    )

    @pytest.mark.parametrize("outcome", ["claims", "cost"])
    def test_lumpy_outcomes_get_each_groups_mean_error(self, outcome):
        data = self.DATA.assign(cost=self.DATA.claims * self.DATA.w)
        spec = {"outcome": {"column": outcome, "type": "continuous"}, "score": "rate"}
        result, deciles = build(data, "residuals", {"decile": {"groups": 20}}, **spec)
        errors = (data[outcome] - data.rate).groupby(pd.qcut(-data.rate, 20), observed=True).mean()
        assert result.table.residual.to_numpy() == close(errors)
        assert result.table.low.to_numpy() == close(deciles.table.low - deciles.table.score_mean)
        assert "margin of error in" in result.caption
        assert deciles.caption.startswith(result.caption)
        assert "q50" in one(data, {"residuals": {"layout": "points"}}, **spec).table

    def test_the_line_is_the_mean_and_far_errors_do_not_flatten_it(self):
        result = one(self.DATA, "residuals", outcome="amount", score="expected")
        errors = self.DATA.amount - self.DATA.expected
        assert layers(result, "line")[0].y.to_numpy() == close(
            errors.groupby(pd.qcut(self.DATA.expected, 20), observed=True).mean()
        )
        assert np.ptp(layers(result, "point")[0].y) < np.ptp(errors) / 2
        assert "The very largest errors lie beyond the panel." in result._item.figure.heading.footnote


class TestBreaks:
    def test_they_reach_the_ends_of_any_range(self):
        random = np.random.default_rng(0)
        for low, length in zip(
            random.uniform(-3, 3, 500) * (random.random(500) < 0.5), random.lognormal(0, 2, 500), strict=True
        ):
            ends = [low, low + length, *round_ends(low, low + length)]
            start, stop = min(ends), max(ends)
            breaks = linear(start - 0.05 * (stop - start), stop + 0.05 * (stop - start), 7)
            assert stop - start < 1.45 * length
            assert breaks.max() > low + 0.9 * length
            # An axis is not taken on to zero.
            assert breaks.min() < low + 0.1 * length or 0 < low < np.diff(breaks)[0]

    @pytest.mark.parametrize("name", ["decile", "lift", "smear-lift", "smear-capture", "ks"])
    def test_on_the_page(self, name):
        result = example("leads")[name]
        page = result.plot.draw()
        FigureCanvasAgg(page).draw()
        for side in "xy":
            places = forward(
                getattr(panel(result), side).transform,
                np.concatenate([drawn(layer).get(side, []) for layer in panel(result).layers]),
            )
            last = getattr(page.axes[0], f"get_{side}ticks")().max()
            assert last > np.nanmax(places) - 0.12 * (np.nanmax(places) - np.nanmin(places))


def test_a_legends_keys_have_their_layers_shapes_in_r_too():
    result = one(loans(), {"segment": {"by": "region", "layout": "rows"}}, models={"a": "s", "b": "t"})
    script = render(Job("ggplot2", result._item.figure, "f", ("png",))).files["f.R"].decode()
    assert "shape = c(19, 18, 18)" in script
    assert result.plot.scales.get_scales("color").guide.override_aes["shape"] == ["o", "D", "D"]
