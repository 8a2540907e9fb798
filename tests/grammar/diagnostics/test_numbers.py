"""Each diagnostic's table against another way of working it out."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics as sk
from sklearn.isotonic import IsotonicRegression
from support import build, close, drawn, effective_size, loans, metrics, panel, refusal, table

D = loans(1003)


def layers(result):
    return panel(result).layers


def test_decile_holds_ceil_nk_over_g_rows():
    ranked = D.sort_values("s", ascending=False)
    group = np.searchsorted(-(-len(D) * np.arange(1, 8) // 7), np.arange(1, len(D) + 1))
    found = table(D, {"decile": {"groups": 7}})
    assert found[["score_mean", "outcome_mean"]].to_numpy() == close(ranked.groupby(group)[["s", "y"]].mean())


def test_unequal_weights_are_cut_exactly():
    found = table({"s": [0.9, 0.5, 0.1], "y": [1, 0, 1], "w": [1, 4, 1]}, {"decile": {"groups": 2}}, weight="w")
    assert found[["weight", "n", "outcome_mean", "score_mean"]].to_numpy() == close(
        [[3, 1.5, 1 / 3, 1.9 / 3], [3, 1.5, 1 / 3, 1.1 / 3]]
    )


def effective_counts(data, field):
    """For each level, the rows `n` and events `d` that it is worth, and its mean score `p`."""
    sizes = [(effective_size(rows.y, rows.s), rows.y.mean(), rows.s.mean()) for _, rows in data.groupby(field)]
    return pd.DataFrame([{"n": size, "d": size * rate, "p": score} for size, rate, score in sizes])


class TestSegment:
    def test_continuous_fields_are_cut_by_value(self):
        breaks = np.quantile(D.x, [0.1, 0.25, 0.5, 0.75, 0.9], weights=D.w, method="inverted_cdf")
        expected = D.groupby(np.searchsorted(breaks, D.x)).apply(lambda g: np.average(g.y, weights=g.w))
        assert table(D, {"segment": {"by": "x"}}, weight="w").outcome_mean.to_numpy() == close(expected)

    def test_edges_close_on_the_right_and_missing_is_a_level(self):
        found = table(
            {"s": 0.5, "y": [0, 1, 0, 1, 1], "f": [1, 2, 3, 9, None]}, {"segment": {"by": "f", "edges": [0, 2, 5, 7]}}
        )
        assert found[["segment", "n"]].to_numpy().tolist() == [
            ["1 to 2", 2],
            ["3 to 5", 1],
            ["over 7", 1],
            ["(missing)", 1],
        ]

    def test_jeffreys(self):
        groups = effective_counts(D, "region")
        assert table(D, {"segment": {"by": "region"}}).p_value.to_numpy() == close(
            stats.beta.cdf(groups.p, groups.d + 0.5, groups.n - groups.d + 0.5)
        )

    def test_remove_bias(self):
        found = table(D.assign(s=D.s / 2), {"segment": {"by": "region", "remove_bias": True}})
        assert np.average(found.score_mean, weights=found.n) == close(D.y.mean())

    def test_rare_levels_are_pooled_and_noted(self):
        data = {"s": 0.5, "y": [0, 1] * 150_000, "f": [f"L{i % 100_000}" for i in range(300_000)]}
        result = build(data, {"segment": {"by": "f", "min_rows": 1}})["segment-f"]
        assert (len(result.table), result.table.n.iloc[-1]) == (61, 3 * 99_940)
        assert any("99,940 levels" in note for note in result.notes)

    def test_an_identifier_is_refused(self):
        assert "identifier" in refusal(D.assign(name=D.index.map("id{}".format)), {"segment": {"by": "name"}})

    def test_levels_come_in_their_own_order(self):
        grade = pd.Categorical(["low", "high", "mid"], ["low", "mid", "high"], ordered=True)
        data = {"s": 0.5, "y": [0, 1, 0], "month": ["may", "apr", "jan"], "grade": grade, "code": ["g10", "g2", "g1"]}
        found = [r.table.segment.tolist() for r in build(data, {"segment": {"by": ["month", "grade", "code"]}})]
        assert found == [["jan", "apr", "may"], ["low", "mid", "high"], ["g1", "g2", "g10"]]

    @pytest.mark.parametrize(
        "levels",
        [
            ["Nov 2023", "Feb 2024", "Apr 2024"],
            ["DEC23", "APR24", "MAY24"],
            ["11/2023", "01/2024", "02/2024"],
            ["Q4 2023", "Q1 2024", "Q2 2024"],
        ],
    )
    def test_periods_in_words_come_in_the_calendars_order(self, levels):
        assert table({"s": 0.5, "y": [0, 1, 0], "f": levels[::-1]}, {"trend": "f"}).period.tolist() == levels

    def test_the_spec_or_an_arrow_table_can_order_levels(self):
        import polars

        grades = ["AAA", "AA", "A"]
        data = polars.DataFrame({"s": 0.5, "y": [0, 1, 0], "f": grades})
        assert table(data, {"segment": "f"}, source={"levels": {"F": grades[:2]}}).segment.tolist() == grades
        assert table(data.cast({"f": polars.Enum(grades)}), {"segment": "f"}).segment.tolist() == grades

    def test_single_precision_falls_on_the_side_that_was_meant(self):
        data = {"s": np.float32([0.7, 0.8, 0.9]), "y": [0, 1, 1]}
        assert table(data, {"segment": {"by": "s", "edges": 0.8}}).n.tolist() == [2, 1]
        assert table(data, {"segment": "s"}, source={"where": "s <= 0.8"}).segment.tolist() == ["0.7", "0.8"]
        assert table(data, {"thresholds": {"at": 0.7}}).selected[0] == 1


class TestSeveralModels:
    MIXED = {"models": {"a": "s", "points": {"score": "amount", "reversed": True}, "b": "t"}}

    @pytest.mark.parametrize("kind", ["decile", "calibration", "double_lift", {"weak_spots": {"by": "x"}}])
    def test_a_score_that_only_ranks_is_left_out_with_the_reason(self, kind):
        for result in build(D, kind, **self.MIXED):
            assert "points" not in set(result.table.model)
            assert "`points` is left out: its score is `reversed`, so it only ranks." in result.notes

    def test_scores_on_other_scales_get_a_facet_each_and_plain_numbers(self):
        own = {"plot": {"layers": {"stat": "thresholds", "geom": "line", "aes": {"x": "threshold", "y": "recall"}}}}
        for result in build(D, own, {"smear": {"overlay": "lift"}}, **self.MIXED):
            facets, x = panel(result).facets, panel(result).x
            assert (facets.wrap[0].levels, facets.scales) == (("a", "points", "b"), "free_x")
            assert x.format != "percent"
            assert "/" not in x.title

    def test_summary_compares_with_the_first_model_that_it_covers(self):
        report = build(D, {"summary": {"models": ["b", "a"]}}, models={"a": "s", "b": "t"})
        found = report["summary"].table.query("metric == 'auc_difference'")
        assert (found.model.tolist(), found.value.iloc[0]) == (
            ["a"],
            close(-metrics(report, model="b")["auc_difference"]),
        )


def test_a_date_can_mark_a_trend_and_an_empty_layer_is_noted():
    extra = [
        {"geom": "vline", "xintercept": "2024-03-01"},
        {"stat": "groups", "geom": "rug", "aes": {"y": "low"}, "keep": {"group": 11}},
    ]
    result = build(D, {"trend": {"by": "day", "layers": extra}})["trend-day"]
    assert layers(result)[-1].constants["xintercept"] == (pd.Timestamp("2024-03-01") - pd.Timestamp(0)).days
    assert any("`keep` finds no row" in note for note in result.notes)


@pytest.mark.parametrize("turned", [False, True])
def test_ks_draws_each_classes_distribution_and_marks_the_gap(turned):
    result = (report := build(D, "ks", reversed=turned))["ks"]
    steps = result.table.query("outcome == '0'").iloc[1:]
    assert steps.share.to_numpy() == close(stats.ecdf(D.s[D.y == 0]).cdf.evaluate(steps.score))
    gap = drawn(next(layer for layer in layers(result) if layer.geom == "segment"))
    assert abs(gap["y"] - gap["yend"])[0] == close(metrics(report)["ks"])


def test_gains_and_lift():
    found = table(D, "gains").iloc[1:]
    captured = np.append(0, D.sort_values("s", ascending=False).y.cumsum()) / D.y.sum()
    assert found.capture.to_numpy() == close(np.interp(found.depth, np.linspace(0, 1, len(D) + 1), captured), 1e-7)
    assert found.lift.to_numpy() == close(found.capture / found.depth)
    assert found.perfect_capture.to_numpy() == close(np.minimum(1, found.depth / D.y.mean()))


def test_precision_recall_steps_add_up_to_average_precision():
    found = table(D[:900], "precision_recall")
    assert (np.diff(found.recall) * found.precision[1:]).sum() == close(
        sk.average_precision_score(D.y[:900], D.s[:900])
    )


def test_thresholds_select_scores_at_or_above():
    data = loans(ties=True)
    found = table(data, {"thresholds": {"at": [0.3, 2]}}, weight="w")
    counts = sk.confusion_matrix(data.y, data.s >= 0.3, sample_weight=data.w).ravel()
    assert found.loc[0, ["true_negatives", "false_positives", "false_negatives", "true_positives"]].tolist() == close(
        counts
    )
    assert found.f1[0] == close(sk.f1_score(data.y, data.s >= 0.3, sample_weight=data.w))
    assert found.selected[1] == 0


def test_profit_finds_the_best_cut():
    gains = {s: (10 * D.y[D.s >= s] - 3).sum() for s in D.s}
    found = table(D, {"profit": {"value": 10, "cost": 3}})
    assert found.gain[1:].tolist() == close([gains[s] for s in found.threshold[1:]])
    assert found.gain.max() == max(gains.values())


def test_decision_curve():
    row = table(D, {"decision_curve": {"max_threshold": 0.5}}).set_index("threshold").loc[0.2]
    chosen = D[D.s >= 0.2]
    assert row.net_benefit == close((chosen.y.sum() - (1 - chosen.y).sum() / 4) / len(D))
    assert row.treat_all == close(D.y.mean() - (1 - D.y.mean()) / 4)


class TestCalibration:
    def test_slope_and_intercept(self):
        data = D.assign(s=expit(2 * logit(D.s) + 0.3))
        found, odds, family = metrics(build(data, "calibration")), logit(data.s), sm.families.Binomial()
        assert found["calibration_slope"] == close(
            sm.GLM(data.y, sm.add_constant(odds), family).fit().params.iloc[1], 1e-7
        )
        assert found["calibration_intercept"] == close(
            sm.GLM(data.y, np.ones(len(D)), family, offset=odds).fit().params.iloc[0], 1e-7
        )

    def test_isotonic(self):
        found = table(D, {"calibration": {"method": "isotonic"}})
        assert np.interp(D.s, found.score, found.outcome_mean) == close(IsotonicRegression().fit_transform(D.s, D.y))

    def test_the_smooth_curve_follows_a_known_bend(self):
        data = loans(200_000).assign(s=lambda d: np.sqrt(d.s))
        found = table(data, "calibration").query("0.2 < score < 0.9")
        assert np.abs(found.outcome_mean - found.score**2).max() < 0.01
        assert ((found.low > 0) & (found.low < found.outcome_mean) & (found.high < 1)).all()


def test_double_lift():
    data = D[:1000].sort_values("t", key=lambda t: t / D.s[:1000])
    found = table(data, "double_lift", models={"old": "s", "new": "t"})
    assert found[["outcome_mean", "first_mean", "score_mean"]].to_numpy() == close(
        data.groupby(np.arange(1000) // 100)[["y", "s", "t"]].mean()
    )


def test_lorenz_with_exposure():
    data = D.sort_values("s")
    area = np.trapezoid(np.append(0, data.k.cumsum()) / data.k.sum(), np.append(0, data.w.cumsum()) / data.w.sum())
    assert metrics(build(D, "lorenz", outcome="k", exposure="w"))["lorenz_gini"] == close(1 - 2 * area)


def test_residual_bands():
    data = D[:1000].sort_values("expected")
    errors = (data.amount - data.expected).to_numpy().reshape(4, 250)
    found = table(data, {"residuals": {"groups": 4}}, outcome="amount", score="expected")
    assert (
        close(np.quantile(errors, [0.1, 0.5, 0.75], axis=1, method="inverted_cdf"))
        == found[["q10", "q50", "q75"]].to_numpy().T
    )


@pytest.mark.parametrize(
    ("period", "code"), [("day", "D"), ("week", "W"), ("month", "M"), ("quarter", "Q"), ("year", "Y")]
)
def test_trend(period, code):
    found = table(D, {"trend": {"by": "day", "period": period}})
    assert found[["outcome_mean", "score_mean"]].to_numpy() == close(
        D.groupby(D.day.dt.to_period(code))[["y", "s"]].mean()
    )


class TestStability:
    @staticmethod
    def psi(base, other):
        breaks = np.quantile(base, np.arange(1, 10) / 10, method="inverted_cdf")
        a, b = (np.bincount(np.searchsorted(breaks, side), minlength=10) / len(side) for side in (base, other))
        b[b == 0] = 1e-4
        return np.sum((b - a) * np.log(b / a))

    def test_against_a_reference_without_outcomes(self, tmp_path):
        earlier = loans(2000, 5).drop(columns="y").assign(x=lambda d: d.x - 0.4)
        earlier.to_csv(tmp_path / "earlier.csv")
        report = build(D, {"stability": {"reference": tmp_path / "earlier.csv", "features": "x"}}, slices="region")
        assert [metrics(report)[name] for name in ("psi", "psi_x")] == close(
            [self.psi(earlier.s, D.s), self.psi(earlier.x, D.x)]
        )
        east = [side[side.region == "east"].s for side in (earlier, D)]
        assert metrics(report, slice={"region": "east"})["psi"] == close(self.psi(*east))

    def test_a_period_is_compared_with_all_of_the_reference_and_a_range_with_its_own(self, tmp_path):
        earlier = loans(2000, 5).assign(day=pd.Timestamp("2020-01-01"))
        earlier.to_csv(tmp_path / "earlier.csv")
        data, slices = D[D.x > 0], [{"by": "day", "period": "quarter"}, {"by": "x", "edges": [0, 1]}]
        report = build(data, {"stability": {"reference": tmp_path / "earlier.csv"}}, slices=slices)
        assert metrics(report, slice={"day": "2024 Q2"})["psi"] == close(
            self.psi(earlier.s, data.s[data.day.dt.quarter == 2])
        )
        assert metrics(report, slice={"x": "0 to 1"})["psi"] == close(
            self.psi(*(side.s[side.x.between(0, 1)] for side in (earlier, data)))
        )

    def test_a_file_has_not_moved_from_itself(self, tmp_path):
        D.assign(y=D.y.mask(D.s > 0.5)).to_csv(tmp_path / "d.csv")
        assert (
            metrics(build(tmp_path / "d.csv", {"stability": {"reference": tmp_path / "d.csv", "groups": 600}}))["psi"]
            == 0
        )

    def test_a_constant_score_can_still_move(self):
        assert (
            metrics(build({"s": [0.1, 0.1, 0.7, 0.9], "y": [0, 1] * 2, "g": list("aabb")}, {"stability": {"by": "g"}}))[
                "psi"
            ]
            > 10
        )

    def test_across_levels(self):
        found = table(D, {"stability": {"by": "region", "baseline": "north"}})
        sides = D.groupby("region").s
        assert dict(zip(found.population, found.psi, strict=True)) == pytest.approx(
            {name: self.psi(sides.get_group("north"), sides.get_group(name)) for name in ("east", "south")}
        )

    def test_an_empty_bin_is_flagged(self):
        report = build(
            {"s": 0.5, "y": [0, 1] * 2, "g": list("aabb"), "f": list("xxxz")},
            {"stability": {"by": "g", "features": "f"}},
        )
        assert metrics(report)["psi_f"] == close(0.5 * np.log(2) + (0.5 - 1e-4) * np.log(0.5 / 1e-4))
        assert any("empty bin" in note for note in report["stability"].notes)

    def test_a_second_diagnostic_gets_its_own_metric(self):
        found = metrics(build(D, {"stability": {"by": "region"}}, {"stability": {"by": "k", "id": "size"}}))
        assert found["psi"] != found["size.psi"]


class TestWeakSpots:
    def test_finds_a_planted_pair(self):
        data = loans(20_000).assign(name=lambda d: d.index.astype(str))
        planted = (data.region == "east") & (data.k == 2)
        data.loc[planted & (data.index % 5 == 0), "y"] = 1
        result = build(data[["s", "y", "region", "k", "z", "name"]], "weak_spots")["weak_spots"]
        assert result.table.loc[0, ["segment", "flagged"]].tolist() == ["region: east & k: 2", "yes"]
        assert any("identifiers: `name`" in note for note in result.notes)

    def test_tails_are_binomial_and_holm_corrected(self):
        from statsmodels.stats.multitest import multipletests

        groups = effective_counts(D, "region")
        fewer, more = (
            stats.beta.sf(groups.p, groups.d + 1, groups.n - groups.d),
            stats.beta.cdf(groups.p, groups.d, groups.n - groups.d + 1),
        )
        tails = np.minimum(1, 2 * np.minimum(fewer, more))
        found = table(D, {"weak_spots": {"by": "region"}}).sort_values("segment")
        assert close([tails, multipletests(tails, method="holm")[1]]) == found[["p_value", "p_adjusted"]].to_numpy().T


class TestSmear:
    def test_every_row_is_a_dot_and_the_orange_line_is_vertical(self):
        others, events, *_, line = layers(build(D, "smear")["smear-calibration"])
        dots = pd.concat([drawn(others), drawn(events)])
        assert np.sort(dots.x[dots.y > 0.5]) == close(np.sort(D.s[D.y == 1]))
        assert np.abs(dots.y - dots.y.round()).max() <= 0.04
        assert (len(dots), line.geom, drawn(line).xintercept[0]) == (len(D), "vline", close(D.y.mean()))

    def test_both_classes_are_sampled_at_one_rate(self):
        result = build(D[:1000], {"smear": {"sample_size": 250, "overlay": "capture"}})["smear"]
        dots = drawn(layers(result)[1]).query("color == '1'")
        assert len(dots) == round(D.y[:1000].sum() / 4)
        events = D[:1000].query("y == 1").s
        assert np.abs(dots.y - [(events >= x).mean() for x in dots.x]).max() <= 0.01
        assert "stands for 4 rows" in result._item.figure.heading.subtitle

    def test_a_score_that_only_ranks_has_no_diagonal_or_base_line(self):
        found = layers(build(D.assign(s=D.s * 800), "smear")["smear"])
        assert not {"abline", "vline"} & {layer.geom for layer in found}
