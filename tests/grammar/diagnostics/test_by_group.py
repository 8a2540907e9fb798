"""The diagnostics and stats that set groups side by side: their numbers, and their words."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, gaussian_kde, norm
from sklearn import metrics as sk
from support import build, close, loans, refusal, table

D = loans(900).assign(side=lambda d: np.where(d.z > 0, "up", "down"))
TWO = {"models": {"a": "s", "b": "t"}}
AMOUNT = {"outcome": "amount", "score": "expected"}
BOX = ["ymin", "lower", "middle", "upper", "ymax"]


def one(data, diagnostic, **spec):
    (result,) = (found for found in build(data, diagnostic, **spec) if not found.slice)
    return result


def of_stat(stat, **plot):
    return {"plot": {"layers": {"stat": stat, "geom": "table"}} | plot}


def heading(result):
    return result._item.figure.heading


def panel(result):
    (only,) = result._item.figure.panels
    return only


def drawn(result, geom, *aesthetics):
    """What the first layer of this geom that has all these aesthetics maps to each."""
    layer = next(layer for layer in panel(result).layers if layer.geom == geom and {*aesthetics} <= {*layer.mapping})
    return [layer.frame.table[layer.mapping[aesthetic]].tolist() for aesthetic in aesthetics]


def ranked(**hits):
    """For each level of `g`, ten events and ten others, half scoring 0.8 and half 0.2. Its AUC is its hits over 10."""
    outcomes = {level: [1] * n + [0] * 10 + [1] * (10 - n) for level, n in hits.items()}
    return pd.concat(pd.DataFrame({"g": level, "s": [0.8] * 10 + [0.2] * 10, "y": y}) for level, y in outcomes.items())


def cells(**events):
    """Cells of 100 rows that all score 0.2, named by a letter for each of `p` and `q`."""
    return pd.concat(
        pd.DataFrame({"p": p, "q": q, "s": 0.2, "y": [1] * n + [0] * (100 - n)}) for (p, q), n in events.items()
    )


RANKED = ranked(a=9, b=6, c=7).assign(t=lambda d: 1 - d.s)


class TestCompare:
    @pytest.mark.parametrize(
        ("metric", "oracle", "spec"),
        [
            ("auc", sk.roc_auc_score, {"outcome": "y", "score": "s"}),
            ("brier", sk.brier_score_loss, {"outcome": "y", "score": "s"}),
            ("r2", sk.r2_score, AMOUNT),
            ("mae", sk.mean_absolute_error, AMOUNT),
        ],
    )
    def test_each_level_and_the_whole(self, metric, oracle, spec):
        def value(rows):
            return oracle(rows[spec["outcome"]], rows[spec["score"]], sample_weight=rows.w)

        result = one(D, {"compare": {"by": "region", "metric": metric}}, weight="w", **spec)
        assert list(result.table) == ["model", "region", metric, "low", "high", "n"]
        assert result.table[[metric, "n"]].to_numpy() == close(
            [[value(own), len(own)] for _, own in D.groupby("region")]
        )
        assert drawn(result, "vline", "xintercept") == [close([value(D)])]

    def test_intervals_follow_the_level(self):
        found = table(D, {"compare": {"by": "region", "metric": "outcome_mean", "level": 0.8}})
        tests = [binomtest(own.y.sum(), len(own)) for _, own in D.groupby("region")]
        assert found[["low", "high"]].to_numpy() == close([tuple(t.proportion_ci(0.8, "wilson")) for t in tests])

    def test_an_amount_is_compared_by_actual_over_expected(self):
        sums = D.groupby("region")[["amount", "expected"]].sum()
        assert table(D, {"compare": "region"}, **AMOUNT).actual_over_expected.tolist() == close(
            sums.amount / sums.expected
        )

    def test_sorting_puts_the_highest_first(self):
        assert panel(one(RANKED, {"compare": "g"})).y.levels == ("a", "b", "c")
        assert panel(one(RANKED, {"compare": {"by": "g", "sort": "value"}})).y.levels == ("a", "c", "b")

    def test_each_facet_has_the_line_of_its_own_rows(self):
        result = one(D, {"compare": {"by": "region", "facet": "side"}})
        assert drawn(result, "vline", "xintercept") == [
            close([sk.roc_auc_score(d.y, d.s) for _, d in D.groupby("side")])
        ]

    @pytest.mark.parametrize(
        ("data", "caption"),
        [
            (RANKED, "AUC runs from 0.6 (g b) to 0.9 (g a), against 0.733 over all rows."),
            (ranked(a=8, b=8), "AUC is 0.8 throughout, against 0.8 over all rows."),
            (ranked(a=8), "AUC is 0.8 (g a), against 0.8 over all rows."),
        ],
    )
    def test_caption(self, data, caption):
        result = one(data, {"compare": "g"})
        assert (result.title, result.caption) == ("AUC, by g", caption)
        assert heading(result).subtitle == "Dashed line: all levels together"

    def test_a_caption_claims_nothing_of_a_level_without_a_value(self):
        data = pd.concat([ranked(a=8, b=8), ranked(c=5).assign(y=0)])
        result = one(data, {"compare": "g"})
        assert "throughout" not in result.caption
        assert any(note.startswith("For g c: There are no events") for note in result.notes)

    def test_caption_of_two_models(self):
        assert one(RANKED, {"compare": "g"}, **TWO).caption == (
            "a: AUC runs from 0.6 (g b) to 0.9 (g a), against 0.733 over all rows. "
            "b: AUC runs from 0.1 (g a) to 0.4 (g b), against 0.267 over all rows."
        )
        assert one(RANKED, {"compare": "model"}, **TWO).caption == "a: AUC is 0.733. b: AUC is 0.267."

    def test_close_values_get_digits_enough_to_differ(self):
        data = {"g": ["a"] * 5 + ["b"] * 5, "s": 1.0, "y": [2.0001] * 5 + [2.0003] * 5}
        assert "runs from 2.0001 (g a) to 2.0003 (g b)" in one(data, {"compare": "g"}).caption

    def test_close_rates_do_too(self):
        data = {"g": ["a"] * 5 + ["b"] * 5, "s": [0.2001] * 5 + [0.2003] * 5, "y": [0, 1] * 5}
        assert (
            "from 20.01% (g a) to 20.03% (g b)" in one(data, {"compare": {"by": "g", "metric": "score_mean"}}).caption
        )

    @pytest.mark.parametrize(
        ("name", "options", "is_fold"),
        [
            *((name, {}, True) for name in ("fold", "cv_fold", "testFold", "Resample")),
            *((name, {}, False) for name in ("folder", "scaffold")),
            ("g", {"folds": True}, True),
            ("fold", {"folds": False}, False),
        ],
    )
    def test_folds_gain_their_mean_and_spread(self, name, options, is_fold):
        result = one(RANKED.rename(columns={"g": name}), {"compare": {"by": name} | options})
        assert result.caption.endswith("its mean is 0.733, with a standard deviation of 0.153.") == is_fold
        assert heading(result).subtitle.endswith("mean 0.733; standard deviation 0.153") == is_fold

    @pytest.mark.parametrize("way", ["color", "facet"])
    def test_the_spread_across_folds_is_not_that_across_another_field(self, way):
        data = pd.concat([ranked(a=9, b=9).assign(side="up"), ranked(a=6, b=6).assign(side="down")])
        result = one(data, {"compare": {"by": "g", "folds": True, way: "side"}})
        # The folds agree exactly. Only the sides differ, and all four cells have a standard deviation of 0.173.
        assert "0.173" not in result.caption + heading(result).subtitle

    def test_a_score_that_only_ranks_is_no_predicted_rate(self):
        result = one(D.assign(s=700 + 50 * D.x), {"compare": {"by": "region", "metric": "score_mean"}})
        assert "rate" not in result.title + result.caption + panel(result).x.title

    def test_a_difference_names_the_model_that_it_is_from(self):
        diagnostic = {"compare": {"by": "region", "metric": "auc_difference", "models": ["forest", "network"]}}
        result = one(D, diagnostic, models={"glm": "z", "forest": "s", "network": "t"})
        gaps = [sk.roc_auc_score(own.y, own.t) - sk.roc_auc_score(own.y, own.s) for _, own in D.groupby("region")]
        assert result.table.auc_difference.tolist() == close(gaps)
        assert "forest" in result.title + result.caption + heading(result).subtitle

    def test_an_unknown_or_unsuitable_metric_is_refused(self):
        assert "Did you mean `auc`?" in refusal(D, {"compare": {"by": "region", "metric": "acu"}})
        assert "no metric `rmse`" in refusal(D, {"compare": {"by": "region", "metric": "rmse"}})


class TestHeatmap:
    def test_each_cell_is_its_own_rows(self):
        result = one(D, {"heatmap": {"x": "region", "y": "k"}}, weight="w")
        ratios = {(r, str(k)): (own.w @ own.y) / (own.w @ own.s) for (r, k), own in D.groupby(["region", "k"])}
        x, y, fill = drawn(result, "tile", "x", "y", "fill")
        assert dict(zip(zip(x, y, strict=True), fill, strict=True)) == pytest.approx(ratios)
        assert result.table.set_index(["region", "k"]).actual_over_expected.to_dict() == pytest.approx(ratios)

    @pytest.mark.parametrize(
        ("metric", "midpoint"),
        [("actual_over_expected", 1), ("auc", 0.5), ("gini", 0), ("outcome_mean", D.y.mean()), ("brier", None)],
    )
    def test_it_diverges_about_the_neutral_value(self, metric, midpoint):
        legends = panel(one(D, {"heatmap": {"x": "region", "y": "k", "metric": metric}})).legends
        assert [legend.midpoint for legend in legends if legend.look == "fill"] == pytest.approx([midpoint])

    def test_cells_that_chance_explains_are_muted(self):
        result = one(cells(au=20, av=22, bu=40, bv=8), {"heatmap": {"x": "p", "y": "q"}})
        (legend,) = (legend for legend in panel(result).legends if legend.look == "alpha")
        opacity = dict(zip(legend.levels, legend.values, strict=True))
        assert drawn(result, "tile", "alpha") == [["Within chance"] * 2 + ["Beyond chance"] * 2]
        assert opacity["Within chance"] < opacity["Beyond chance"]

    @pytest.mark.parametrize(
        ("data", "metric", "caption"),
        [
            (
                cells(au=20, av=22, bu=18, bv=20),
                "actual_over_expected",
                "Actual over expected is 1 over all rows; no gap from 1 is beyond the margin of error, in 4 groups.",
            ),
            (
                cells(au=20, av=20, bu=40, bv=8),
                "actual_over_expected",
                "Actual over expected is 1.1 over all rows; the gap from 1 is beyond the margin of error in 2 of 4 "
                "groups, which chance does not explain. The clearest is 2 (p b, q u).",
            ),
            (
                cells(au=30, av=30, bu=45, bv=15),
                "outcome_mean",
                "Actual event rate is 30% over all rows; the gap from 30% is beyond the margin of error in 2 of 4 "
                "groups, which chance does not explain. The clearest is 15% (p b, q v).",
            ),
            (
                cells(au=20, av=20, bu=29, bv=12),
                "actual_over_expected",
                "Actual over expected is 1.01 over all rows; the gap from 1 is beyond the margin of error in 2 of 4 "
                "groups, which chance does not explain. The clearest is 1.45 (p b, q u).",
            ),
            (
                cells(au=20, av=20, bu=29, bv=19),
                "actual_over_expected",
                "Actual over expected is 1.1 over all rows; the gap from 1 is beyond the margin of error in 1 of 4 "
                "groups, which chance could explain.",
            ),
            (cells(au=20, av=22, bu=40, bv=8), "events", "Events runs from 8 (p b, q v) to 40 (p b, q u)."),
            (
                {"p": "a", "q": list("uuuuuvvvvv"), "s": [0.1, 0.2, 0.3, 0.4, 0.5] * 2, "y": [0, 0, 0, 1, 0] * 2},
                "auc",
                "AUC is 0.75 over all rows; no group has enough data for a margin of error.",
            ),
        ],
    )
    def test_caption(self, data, metric, caption):
        assert one(data, {"heatmap": {"x": "p", "y": "q", "metric": metric}}).caption == caption

    def test_one_field_twice_is_refused(self):
        assert "`x` is the same as `y`" in refusal(D, {"heatmap": {"x": "k", "y": "k"}})


class TestTrendOfAMetric:
    def test_each_period_is_its_own_rows(self):
        result = one(D, {"trend": {"by": "day", "period": "month", "metric": "auc", "color": "side"}}, weight="w")
        months = D.groupby(["side", D.day.dt.to_period("M")])
        aucs = [sk.roc_auc_score(own.y, own.s, sample_weight=own.w) for _, own in months]
        starts = [(month.start_time - pd.Timestamp(0)).days for (_, month), _ in months]
        assert list(result.table) == ["model", "side", "period", "auc", "low", "high", "n"]
        assert result.table.auc.tolist() == close(aucs)
        assert drawn(result, "line", "x", "y") == [starts, close(aucs)]

    def test_a_score_that_only_ranks_has_a_trend_of_auc(self):
        found = table(D.assign(s=700 - 50 * D.x), {"trend": {"by": "k", "metric": "auc"}}, reversed=True)
        assert found.auc.tolist() == close([sk.roc_auc_score(own.y, own.x) for _, own in D.groupby("k")])

    def test_the_caption_speaks_only_of_what_is_drawn(self):
        data = ranked(a=9, b=6, c=2)
        result = one(data.assign(g=data.g.map({"a": 2020, "b": 2021})), {"trend": {"by": "g", "metric": "auc"}})
        assert (result.title, result.caption) == ("AUC, along g", "AUC runs from 0.6 (g 2021) to 0.9 (g 2020).")
        assert result.table.set_index("period").auc["(missing)"] == close(0.2)

    def test_text_periods_keep_their_order_where_a_group_lacks_one(self):
        data = pd.concat([ranked(Jan=9, Mar=7).assign(side="down"), ranked(Jan=9, Feb=8, Mar=7).assign(side="up")])
        assert panel(one(data, {"trend": {"by": "g", "metric": "auc", "color": "side"}})).x.levels == (
            "Jan",
            "Feb",
            "Mar",
        )


def nrd0(values):
    """R's `bw.nrd0`, with the quartiles that `summary` gives."""
    lower, upper = np.quantile(values, [0.25, 0.75], method="inverted_cdf")
    return 0.9 * (min(values.std(ddof=1), (upper - lower) / 1.34) or values.std(ddof=1)) * len(values) ** -0.2


def bandwidth(data, stat="density", **spec):
    layer = {"stat": stat, "geom": "vline", "aes": {"xintercept": "bandwidth"}}
    ((value,),) = drawn(one(data, {"plot": {"layers": layer}}, **spec), "vline", "xintercept")
    return value


class TestDensity:
    @pytest.mark.parametrize(
        "scores",
        [D.x, D.s, D.expected, D.x.rank(), D.x.where(D.x > 1.2, 0)],
        ids=["normal", "probability", "skewed", "flat", "mostly tied"],
    )
    def test_the_bandwidth_is_silvermans(self, scores):
        assert bandwidth(D.assign(s=scores)) == close(nrd0(scores))
        assert bandwidth(D.assign(s=scores), {"density": {"adjust": 2}}) == close(2 * nrd0(scores))

    @pytest.mark.parametrize("spec", [{}, {"reversed": True}, {"weight": "w"}])
    def test_against_scipy(self, spec):
        weights = D.w if "weight" in spec else np.ones(len(D))
        found, width = table(D, of_stat("density"), score="x", **spec), bandwidth(D, score="x", **spec)
        kernel = gaussian_kde(D.x, width / np.sqrt(np.cov(D.x, aweights=weights)), weights)
        assert found.density.to_numpy() == pytest.approx(kernel(found.score), abs=2e-4)
        assert found["count"].tolist() == close(found.density * weights.sum())

    def test_a_probability_is_reflected_at_its_bounds(self):
        scores = np.random.default_rng(0).beta(0.8, 0.9, len(D))
        found = table(D.assign(s=scores), of_stat("density"))
        mirrored = np.concatenate([-scores, scores, 2 - scores])
        expected = norm.pdf(found.score.to_numpy()[:, None], mirrored, nrd0(scores)).sum(axis=1) / len(D)
        assert found.score.iloc[[0, -1]].tolist() == [0, 1]
        assert found.density.tolist() == close(expected, 1e-3)

    @pytest.mark.parametrize("scores", [D.s, D.x, D.y * 1.0, D.expected**4, D.s**8], ids=range(5))
    @pytest.mark.parametrize("adjust", [0.01, 1, 100])
    def test_the_area_is_one(self, scores, adjust):
        found = table(D.assign(s=scores), of_stat({"density": {"adjust": adjust}}))
        assert np.trapezoid(found.density, found.score) == close(1, 1e-6)

    def test_one_score_has_no_density(self):
        assert "Every row has the same score, so there is no density." in one(D.assign(s=0.3), "distribution").notes


class TestDistribution:
    FEW = {"s": [0.1, 0.2, 0.3, 0.4, 0.5, 0.4, 0.5, 0.6, 0.7, 0.9], "y": [0] * 5 + [1] * 5, "g": ["a", "b"] * 5}

    def test_each_class_has_its_own_density(self):
        found = table(D, "distribution", score="x")
        for y, own in D.groupby("y"):
            curve = found[found.y == str(y)]
            kernel = gaussian_kde(own.x, nrd0(own.x) / own.x.std())
            assert curve.density.to_numpy() == pytest.approx(kernel(curve.score), abs=3e-4)

    def test_caption_by_outcome(self):
        assert one(self.FEW, "distribution").caption == (
            "The median score is 60% (events) and 30% (the rest). "
            "The middle half of the scores run from 50% to 70% (events) and 20% to 40% (the rest)."
        )

    def test_a_color_takes_the_outcomes_place(self):
        result = one(self.FEW, {"distribution": {"color": "g"}})
        assert list(result.table) == ["model", "g", "score", "density", "count"]
        assert result.caption == (
            "The median score is 50% (a) and 40% (b). "
            "The middle half of the scores run from 30% to 50% (a) and 40% to 60% (b)."
        )

    def test_an_amount_has_one_curve(self):
        result = one({"s": [10, 20, 30, 40, 50], "y": [12.5, 18, 33, 41, 47]}, "distribution")
        assert result.caption == "The median score is 30. The middle half of the scores run from 20 to 40."


class TestQuantiles:
    @pytest.mark.parametrize("spec", [{}, {"reversed": True}, {"weight": "w"}])
    def test_against_numpy(self, spec):
        found = table(D, of_stat("quantiles", facet="side"), score="expected", **spec)
        for (_, own), row in zip(D.groupby("side"), found[[*BOX, "n"]].to_numpy(), strict=True):
            weights = own.w if "weight" in spec else None
            lower, middle, upper = np.quantile(own.expected, [0.25, 0.5, 0.75], weights=weights, method="inverted_cdf")
            near = own.expected[own.expected.between(lower - 1.5 * (upper - lower), upper + 1.5 * (upper - lower))]
            assert row == close([near.min(), lower, middle, upper, near.max(), len(own)])

    @pytest.mark.parametrize(("axis", "middle"), [("x", "middle"), ("y", "xmiddle")])
    def test_a_boxplot_maps_them_either_way_round(self, axis, middle):
        result = one(D, {"plot": {"layers": {"stat": "quantiles", "geom": "boxplot", "aes": {axis: "side"}}}})
        medians = [np.quantile(own.s, 0.5, method="inverted_cdf") for _, own in D.groupby("side")]
        assert drawn(result, "boxplot", axis, middle) == [["down", "up"], close(medians)]


def pairs(frame, *columns):
    return sorted(map(tuple, frame[list(columns)].round(9).to_numpy().tolist()))


class TestScatter:
    FEW = {"s": [10, 20, 30, 40], "y": [12.5, 17.5, 30, 47]}

    def test_few_rows_are_all_drawn_with_their_repeats(self):
        data = pd.concat([D, D[:50]])
        result = one(data, "scatter", **AMOUNT)
        assert pairs(result.table, "score", "outcome") == pairs(data, "expected", "amount")
        assert not result.notes

    def test_with_exposure_the_outcome_is_a_rate(self):
        assert pairs(table(D, "scatter", exposure="w"), "score", "outcome") == pairs(D.assign(y=D.y / D.w), "s", "y")

    def test_a_sample_is_of_real_rows_and_follows_the_seed(self):
        first, again, other = (one(D, {"scatter": {"sample_size": 300}}, seed=seed, **AMOUNT) for seed in (1, 1, 2))
        sample = pairs(first.table, "score", "outcome")
        assert len(set(sample)) == 300
        assert set(sample) <= set(pairs(D, "expected", "amount"))
        assert pairs(again.table, "score", "outcome") == sample != pairs(other.table, "score", "outcome")
        assert first.notes == ["The points are a sample of 1 in 3 rows."]

    def test_a_sample_is_drawn_by_weight(self):
        data = loans(5000).assign(w=lambda d: np.where(d.x > 0, 3, 1))
        result = one(data, of_stat({"points": {"sample_size": 1000}}), weight="w", **AMOUNT)
        assert (result.table.score > 1).mean() == pytest.approx(0.75, abs=0.04)
        assert "The points are a sample of 1 in 5 rows, drawn by weight." in result.notes

    def test_caption(self):
        result = one(self.FEW, "scatter")
        assert result.caption == "On average the prediction is off by 3. For scale, the actual mean of y is 26.8."
        assert "abline" in [layer.geom for layer in panel(result).layers]

    def test_a_score_that_only_ranks_has_no_diagonal(self):
        result = one(self.FEW, "scatter", reversed=True)
        assert (result.title, result.caption) == (
            "Actual against the score",
            "The actual mean of y is 26.8, over 4 rows.",
        )
        assert [layer.geom for layer in panel(result).layers] == ["point"]

    def test_a_binary_outcome_is_sent_to_smear(self):
        assert "`smear`" in refusal(D, "scatter")


class TestConfusion:
    FEW = {"s": [0.1, 0.2, 0.3, 0.4, 0.5, 0.4, 0.5, 0.6, 0.7, 0.9], "y": [0] * 5 + [1] * 5}
    SCORES = {"score": {"a": "pa", "b": "pb", "c": "pc"}}

    def classes(self, labels="abc"):
        random = np.random.default_rng(3)
        chances = pd.DataFrame(random.multinomial(10, [1 / 3] * 3, 400) / 10, columns=["pa", "pb", "pc"])
        likeliest = np.array(list("abc"))[chances.to_numpy().argmax(axis=1)]
        y = np.where(random.random(400) < 0.5, likeliest, random.choice(list(labels), 400))
        return chances.assign(y=y, likeliest=likeliest, w=D.w[:400], side=D.side[:400])

    @pytest.mark.parametrize("at", [None, 0.3, 0.05, 0, 1])
    @pytest.mark.parametrize("turned", [False, True])
    def test_against_scikit_learn(self, at, turned):
        data = loans(ties=True)
        if turned and at is None:
            assert "Give one as `at`" in refusal(data, "confusion", reversed=True)
            return
        found = table(data, {"confusion": {"at": at}}, weight="w", reversed=turned)
        selected = data.s <= at if turned else data.s >= (0.5 if at is None else at)
        ways = {"n": {}, "weight": {"sample_weight": data.w}, "share": {"sample_weight": data.w, "normalize": "true"}}
        assert found[["actual", "predicted"]].sum(axis=1).tolist() == ["11", "10", "01", "00"]
        for column, way in ways.items():
            assert found[column].tolist() == close(sk.confusion_matrix(data.y, selected, labels=[1, 0], **way).ravel())

    @pytest.mark.parametrize(("at", "turned", "counts"), [(0.7, False, [2, 3, 0, 5]), (0.3, True, [0, 5, 3, 2])])
    def test_a_float32_score_at_the_threshold_is_selected(self, at, turned, counts):
        # As float32, 0.7 is a little less and 0.3 a little more.
        data = pd.DataFrame(self.FEW).astype({"s": "float32"})
        assert table(data, {"confusion": {"at": at}}, reversed=turned).n.tolist() == counts
        assert table(data.assign(g="a"), {"confusion": {"at": at, "facet": "g"}}, reversed=turned).n.tolist() == counts

    def test_words(self):
        result = one(self.FEW, "confusion")
        assert result.caption == (
            "Selecting scores of 50% or more catches 80% of events, and wrongly takes in 20% of the rest."
        )
        assert heading(result).subtitle == "A score of 50% or more predicts 1"
        assert drawn(result, "text", "label") == [["4\n80%", "1\n20%", "1\n20%", "4\n80%"]]

    def test_words_for_a_reversed_score(self):
        result = one({"s": [500, 600, 650, 700], "y": [1, 0, 1, 0]}, {"confusion": {"at": 650}}, reversed=True)
        assert result.caption == (
            "Selecting scores of 650 or less catches 100% of events, and wrongly takes in 50% of the rest."
        )

    def test_the_threshold_is_written_as_it_was_given(self):
        assert "scores of 12.345% or more" in one(self.FEW, {"confusion": {"at": 0.12345}}).caption

    def test_several_classes_go_by_the_likeliest_and_a_tie_to_the_first(self):
        data = self.classes()
        found = table(data, {"confusion": {"facet": "side"}}, weight="w", **self.SCORES)
        for side, own in data.groupby("side"):
            counts = found[found.side == side]
            assert counts.n.tolist() == sk.confusion_matrix(own.y, own.likeliest).ravel().tolist()
            shares = sk.confusion_matrix(own.y, own.likeliest, sample_weight=own.w, normalize="true")
            assert counts.share.tolist() == close(shares.ravel())

    def test_words_for_several_classes(self):
        data = {"pa": [0.6, 0.2, 0.2, 0.6], "pb": [0.2, 0.6, 0.2, 0.2], "pc": [0.2, 0.2, 0.6, 0.2], "y": list("abcc")}
        result = one(data, "confusion", **self.SCORES)
        assert result.caption == (
            "The class that the model finds likeliest is the right one for 75% of rows. "
            "The share of mistakes is highest for c, at 50%."
        )
        assert heading(result).subtitle == "The prediction is the likeliest class"

    def test_a_class_without_a_score_is_never_predicted_rightly(self):
        data = self.classes("abcd")
        found = table(data, "confusion", **self.SCORES)
        assert found.n.tolist() == sk.confusion_matrix(data.y, data.likeliest)[:, :3].ravel().tolist()
        assert found.actual.unique().tolist() == ["a", "b", "c", "(no score)"]

    def test_with_at_each_class_stands_against_the_rest(self):
        data = self.classes()
        report = build(data, {"confusion": {"at": 0.4}}, **self.SCORES)
        for label in "abc":
            counts = sk.confusion_matrix(data.y == label, data[f"p{label}"] >= 0.4, labels=[True, False])
            assert report.get("confusion", event=label).table.n.tolist() == counts.ravel().tolist()


def stacked(stat, x, y, position="stack"):
    return {
        "plot": {"layers": {"stat": stat, "geom": "col", "aes": {"x": x, "y": y, "fill": "side"}, "position": position}}
    }


class TestBins:
    def test_edges_are_closed_on_the_right_and_the_end_bins_take_the_rest(self):
        data = {"s": [0.05, 0.1, 0.2, 0.25, 0.5, 0.9], "y": [0, 1] * 3, "w": [1, 1, 1, 1, 1, 5]}
        found = table(data, of_stat({"histogram": {"edges": [0.1, 0.2, 0.4, 0.5]}}), weight="w")
        expected = [[0.1, 0.2, 3, 0.3], [0.2, 0.4, 1, 0.1], [0.4, 0.5, 2, 0.6]]
        assert found[["start", "end", "n", "share"]].to_numpy() == close(expected)

    def test_a_float32_score_on_an_edge_stays_below_it(self):
        data = pd.DataFrame({"s": np.float32([0.1, 0.2, 0.3, 0.4]), "y": [0, 1] * 2})
        assert table(data, of_stat({"histogram": {"edges": [0, 0.1, 0.2, 0.3, 0.4]}})).n.tolist() == [1, 1, 1, 1]

    @pytest.mark.parametrize("options", [{"edges": [0.5]}, {"edges": [0, 1], "bins": 3}, {"edges": [0.5, 0.5]}])
    def test_edges_that_make_no_bins_are_refused(self, options):
        assert "edges" in refusal(D, of_stat({"histogram": options}))

    @pytest.mark.parametrize("position", ["stack", "fill"])
    def test_stacked_histograms_share_the_wholes_bins(self, position):
        found = table(D, stacked({"histogram": {"bins": 12}}, "score", "n", position))
        edges = np.linspace(D.s.min(), D.s.max(), 13)
        for side, own in D.groupby("side"):
            assert found[found.side == side].start.tolist() == close(edges[:-1])
            assert found[found.side == side].n.tolist() == np.histogram(own.s, edges)[0].tolist()

    def test_unstacked_ones_keep_their_own(self):
        found = table(D, stacked({"histogram": {"bins": 12}}, "score", "n", "identity"))
        assert found.groupby("side").start.min().tolist() == close(D.groupby("side").s.min())

    def test_stacked_models_share_bins_too(self):
        plot = stacked({"histogram": {"bins": 12}}, "score", "n")
        plot["plot"]["layers"]["aes"]["fill"] = "model"
        first, second = (own.start.tolist() for _, own in table(D, plot, **TWO).groupby("model"))
        assert first == close(second)

    def test_stacked_densities_share_a_grid(self):
        plot = stacked("density", "score", "count")
        plot["plot"]["layers"]["geom"] = "area"
        (_, down), (_, up) = table(D, plot, score="z").groupby("side")
        assert down.score.tolist() == up.score.tolist()
        assert np.trapezoid(down["count"].to_numpy() + up["count"].to_numpy(), up.score) == close(len(D), 1e-6)

    def test_stacked_segments_share_the_wholes_ranges(self):
        data = D.assign(age=(40 + 10 * D.z).round())
        found = table(data, stacked({"segments": {"by": "age", "breaks": [0.25, 0.75]}}, "segment", "n"))
        low, high = np.quantile(data.age, [0.25, 0.75], method="inverted_cdf").astype(int)
        labels = [f"up to {low}", f"{low + 1} to {high}", f"over {high}"]
        counts = data.groupby(["side", pd.cut(data.age, [0, low, high, 200], labels=labels)], observed=True).size()
        assert found.set_index(["side", "segment"]).n.to_dict() == counts.to_dict()

    def test_stacked_segments_keep_breaks_that_lie_close(self):
        data = D.assign(latitude=51.501 + D.index % 12 / 4000)
        stat = {"segments": {"by": "latitude", "breaks": [1 / 3]}}
        assert table(data, stacked(stat, "segment", "n")).groupby("segment", sort=False).n.sum().tolist() == [300, 600]


class TestWordsOfSplitFigures:
    OUTRANKS = "The score ranks events ahead of the rest in {} of head-to-head pairs, where a coin toss would get 50%."
    CLOSE = "The ranking is too close to chance to tell the two apart."
    WORSE = "The ranking is worse than chance, so the score may run the wrong way."

    def test_each_group_has_its_sentence_and_its_part_of_the_subtitle(self):
        result = one(ranked(a=8, b=6), {"roc": {"color": "g"}})
        assert result.caption == f"{self.OUTRANKS.format('80% (a) and 60% (b)')} g b: {self.CLOSE}"
        # DeLong's variance is p (1 - p) / 18 here, and ten pairs take it to the log-odds, with Student's t.
        assert heading(result).subtitle == "a: AUC 0.8 (0.513 to 0.938); b: AUC 0.6 (0.336 to 0.817)"

    def test_what_all_groups_share_is_said_once(self):
        result = one(ranked(a=8, b=8), {"roc": {"facet": "g"}})
        assert (result.caption, heading(result).subtitle) == (self.OUTRANKS.format("80%"), "AUC 0.8 (0.513 to 0.938)")

    def test_a_sentence_is_named_by_only_what_makes_it_differ(self):
        result = one(ranked(a=8, b=8).assign(t=lambda d: 1 - d.s), {"roc": {"color": "g"}}, **TWO)
        assert result.caption == f"{self.OUTRANKS.format('80% (a) and 20% (b)')} b: {self.WORSE}"

    def test_a_group_without_a_value_is_not_spoken_for(self):
        result = one(pd.concat([ranked(a=8), ranked(b=5).assign(y=0)]), {"roc": {"color": "g"}})
        assert result.caption == f"g a: {self.OUTRANKS.format('80%')}"

    def test_among_many_groups_one_number_is_a_range_and_several_have_an_example(self):
        data = pd.concat([ranked(**dict(zip("abcdefghi", range(1, 10), strict=True))), ranked(g=7)])
        result = one(data, {"roc": {"facet": "g"}})
        assert result.caption == (
            f"Across 9 groups: {self.OUTRANKS.format('10% to 90%')} g a and g b: {self.WORSE} "
            f"g c, g d and g f: {self.CLOSE} g e: The ranking is no better than chance."
        )
        assert heading(result).subtitle.count("AUC") == 9
        assert heading(one(data, {"calibration": {"facet": "g"}})).subtitle == ""
        caption = one(data, {"roc": {"facet": "g", "caption": "AUC {auc} on {n} rows."}}).caption
        size = (data.g == "g").sum()
        assert caption == f"Each group is measured on its own rows. For example, g g: AUC 0.7 on {size} rows."

    def test_a_subtitle_keeps_the_shared_parts_together(self):
        result = one(cells(au=20, bu=30), {"decile": {"color": "p", "groups": 1}})
        assert heading(result).subtitle == "100 rows; 20% predicted; a: 20% actual; b: 30% actual"

    def test_a_title_stays_one_sentence_where_groups_differ(self):
        data = pd.concat([D, D[:6].assign(side="flat")])
        assert one(data, {"decile": {"color": "side"}}).title.count("Predicted and actual") == 1
