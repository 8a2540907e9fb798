"""Mapping a field splits the data, and a group's numbers are those of a report on its rows alone."""

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from support import build, close, loan_months, loans, metrics, refusal, table

import modelgram as mg
from modelgram.grammar import registry
from modelgram.grammar.build import compile_spec, expand
from modelgram.grammar.engines.duck import Duck
from modelgram.grammar.read.sourcing import Inputs
from modelgram.grammar.spec import document

TWO = {"models": {"a": "s", "b": "t"}}
FIELDS = {"v": {"edges": [-0.4, 0.5]}, "opened": {"period": "quarter"}}


def rows(count=900, seed=0, ties=False):
    """Loans with fields to split by: text, text with gaps, a number with gaps, and a date."""
    random = np.random.default_rng(seed + 1000)
    data = loans(count, seed, ties)
    return data.assign(
        side=np.where(data.z + random.normal(size=count) > 0, "up", "down"),
        tier=random.choice(np.array(["gold", "it's", None]), count),
        v=np.where(random.random(count) < 0.2, np.nan, data.x / 2 + random.normal(size=count)),
        opened=pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 180, count), unit="D"),
        rough=data.expected * random.lognormal(0, 0.3, count),
    )


def levels_of(data, field):
    """Each row's level, as `FIELDS` has it cut."""
    if field == "v":
        ranges = pd.cut(data.v, [-np.inf, -0.4, 0.5, np.inf], labels=["up to -0.4", "-0.4 to 0.5", "over 0.5"])
        return ranges.astype(object).fillna("(missing)")
    if field == "opened":
        return "2023 Q" + data.opened.dt.quarter.astype(str)
    return data[field].astype(object).fillna("(missing)").astype(str)


def scorer(frame):
    return expit(-1 + frame.x + 0.5 * frame.z + 0.2 * frame.k)


D = rows()
ANY_OUTCOME = [
    *("density", "quantiles", "histogram", "percentiles", "metrics", "gains", "lorenz", "groups", "lift_groups"),
    {"points": {"sample_size": 50}},
    {"metric": "actual_over_expected"},
    {"segments": {"by": "x"}},
    {"segments": {"by": "region", "remove_bias": True}},
    {"periods": {"by": "day", "period": "month"}},
    {"periods": {"by": "z", "metric": "outcome_mean"}},
    {"psi": {"by": "k", "features": ["x", "region"]}},
    {"psi_bins": {"by": "k", "features": "x"}},
]
EVENTS = [
    *("confusion", "distributions", "net_benefit", "precision_recall", "recalibration", "roc", "smooth", "thresholds"),
    {"cutoffs": {"at": [0.2, 0.5]}},
    {"net_benefit": {"at": [0.2, 0.5]}},
    {"dots": {"sample_size": 60}},
    {"profit": {"value": 10, "cost": 3}},
    {"weak_spots": {"by": ["region", "x", "k"], "min_rows": 5}},
    {"periods": {"by": "k", "metric": "auc"}},
]
AMOUNTS = [
    "residual_means",
    "residual_bands",
    {"residual_points": {"sample_size": 50}},
    {"periods": {"by": "k", "metric": "rmse"}},
]
PAIRED = ["ratio_groups", {"metric": "auc_difference"}]
SWEEPS = [
    {name: {"feature": feature, "sample_size": 12}}
    for name in ("responses", "response_outliers", "band_distribution")
    for feature in ("x", "k")
]
CASES = {
    "events": (ANY_OUTCOME + EVENTS, {}),
    "weights and two models": (ANY_OUTCOME + EVENTS + PAIRED, TWO | {"weight": "w"}),
    "amounts": (ANY_OUTCOME + AMOUNTS, {"outcome": "amount", "models": {"a": "expected", "b": "rough"}, "weight": "w"}),
    "exposure": (ANY_OUTCOME + AMOUNTS, {"exposure": "w"}),
    "callable": (SWEEPS, {"model": scorer, "score": None, "features": ["x", "z", "k"], "weight": "w"}),
}
SPLITS = [["side"], ["tier"], ["v"], ["opened"], ["side", "opened"], ["tier", "side"]]


def name_of(entry):
    return entry if isinstance(entry, str) else next(iter(entry))


def tables_of(stats, fields=()):
    facet = {"facet": {"by": list(fields)}} if fields else {}
    return [
        {"plot": {"id": f"{name_of(stat)}-{index}", "layers": {"stat": stat, "geom": "table"}} | facet}
        for index, stat in enumerate(stats)
    ]


def assert_group_is_its_rows(split, alone, key, but=()):
    found = split.table
    own = found[(found[list(key)] == pd.Series(key)).all(axis=1)].drop(columns=list(key)).reset_index(drop=True)
    assert len(alone.table) or alone.id.startswith("response_outliers"), alone.id
    own, expected = (rows.drop(columns=list(but), errors="ignore") for rows in (own, alone.table))
    pd.testing.assert_frame_equal(own, expected, check_dtype=False, rtol=1e-7, atol=1e-10, obj=f"{alone.id} {key}")


def check_groups(data, case, fields, sliced=False, which=slice(None)):
    stats, spec = CASES[case]
    slices = {"slices": {"by": "half"}} if sliced else {}
    data = data.assign(half=np.where(np.arange(len(data)) % 3, "most", "rest"))
    report = build(data, *tables_of(stats, fields), fields=FIELDS, **slices, **spec)
    split = [result for result in report if result.slice == ({"half": "most"} if sliced else None)]
    data = data[data.half == "most"] if sliced else data
    groups = list(data.groupby([levels_of(data, field) for field in fields]))
    assert set(split[0].table[fields].itertuples(index=False, name=None)) == {key for key, _ in groups}
    # An amount's interval has a floor that comes from all the figure's rows.
    borrowed = ("low", "high") if case == "amounts" else ()
    for key, own in groups[which]:
        for one, alone in zip(split, build(own, *tables_of(stats), **spec), strict=True):
            assert_group_is_its_rows(one, alone, dict(zip(fields, key, strict=True)), borrowed)


class TestAGroupIsItsRowsAlone:
    def test_every_stat_is_tried(self):
        assert {name_of(stat) for stats, _ in CASES.values() for stat in stats} == set(registry.known("stat"))

    @pytest.mark.parametrize("case", CASES)
    @settings(max_examples=3)
    @given(seed=st.integers(0, 999), ties=st.booleans(), sliced=st.booleans(), fields=st.sampled_from(SPLITS))
    def test_whatever_splits_it(self, case, seed, ties, sliced, fields):
        check_groups(rows(900, seed, ties), case, fields, sliced, slice(seed % 2, None, 4))

    @pytest.mark.parametrize(
        ("case", "fields", "sliced"),
        [
            ("events", ["v"], True),
            ("weights and two models", ["tier", "side"], True),
            ("amounts", ["opened"], False),
            ("exposure", ["tier"], False),
            ("callable", ["side", "opened"], True),
        ],
    )
    def test_on_the_route_for_many_distinct_values(self, monkeypatch, case, fields, sliced):
        monkeypatch.setattr("modelgram.grammar.engines.requests._PEEK", 400)
        check_groups(D, case, fields, sliced, slice(None, None, 3))

    @pytest.mark.parametrize(
        "spec", [{}, {"outcome": "amount", "score": "expected"}, {"cluster": "loan"}, {"cluster": ["loan", "k"]}]
    )
    def test_a_small_group_borrows_as_a_segment_does(self, spec):
        data = loan_months(60).assign(g=lambda d: np.where(d.loan < 8, "small", np.where(d.loan % 2, "odd", "even")))
        compared = table(data, {"compare": {"by": "g", "metric": "actual_over_expected"}}, **spec)
        segments = table(data, {"segment": {"by": "g"}}, **spec)
        expected = segments[["low", "high"]].div(segments.score_mean, axis=0)
        assert compared[["low", "high"]].to_numpy() == close(expected)

    def test_in_buckets_it_stays_within_the_bound(self, monkeypatch):
        data = rows(30_000)
        monkeypatch.setattr("modelgram.grammar.limits.EXACT_ROWS", 10_000)
        diagnostics = tables_of(["metrics", "groups", {"periods": {"by": "k", "metric": "auc"}}], ["side"])
        found, deciles, trend = (result.table for result in build(data, *diagnostics))
        for side, own in data.groupby("side"):
            values = found[found.side == side].set_index("metric").value
            assert abs(values.auc - roc_auc_score(own.y, own.s)) <= values.auc_error_bound + 1e-11 < 1e-3
            assert [values.n, values.score_mean] == close([len(own), own.s.mean()])
            ranked = own.sort_values("s", ascending=False).y.to_numpy()
            rates = [part.mean() for part in np.array_split(ranked, 10)]
            assert deciles[deciles.side == side].outcome_mean.tolist() == pytest.approx(rates, abs=3e-3)
            aucs = [roc_auc_score(part.y, part.s) for _, part in own.groupby("k")]
            assert trend[trend.side == side].auc.tolist() == close(aucs, 1e-3)

    @pytest.mark.parametrize("fields", [["tier"], ["v"], ["side", "tier"]])
    def test_against_the_same_kind_of_rows_in_a_reference(self, here, fields):
        then = rows(700, seed=5).drop(columns="y")
        then.to_parquet("all.parquet")

        def stats(path):
            return [{name: {"reference": path, "features": ["x", "region"]}} for name in ("psi", "psi_bins")]

        split = build(D, *tables_of(stats("all.parquet"), fields), fields=FIELDS, weight="w")
        earlier = dict(list(then.groupby([levels_of(then, field) for field in fields])))
        for key, own in D.groupby([levels_of(D, field) for field in fields]):
            earlier[key].to_parquet("own.parquet")
            for one, alone in zip(split, build(own, *tables_of(stats("own.parquet")), weight="w"), strict=True):
                assert_group_is_its_rows(one, alone, dict(zip(fields, key, strict=True)))

    def test_a_period_meets_all_of_the_reference(self, here):
        rows(700, seed=5).assign(opened=pd.Timestamp("2020-01-01")).to_parquet("then.parquet")
        stats = [{"psi": {"reference": "then.parquet"}}]
        (split,) = build(D, *tables_of(stats, ["opened"]), fields=FIELDS)
        for level, own in D.groupby(levels_of(D, "opened")):
            assert_group_is_its_rows(split, *build(own, *tables_of(stats)), {"opened": level})

    def test_a_level_that_the_reference_lacks_is_noted(self, here):
        D[D.side == "up"].to_parquet("then.parquet")
        (result,) = build(D, *tables_of([{"psi": {"reference": "then.parquet"}}], ["side"]))
        assert result.table[["side", "psi"]].to_numpy().tolist() == [["up", 0]]
        assert any("side down" in note for note in result.notes)

    def test_a_number_is_cut_once_on_all_the_rows(self):
        found = table(D, {"compare": {"by": "x", "metric": "n", "facet": "side"}})
        ends = np.quantile(D.x, [0.1, 0.25, 0.5, 0.75, 0.9], method="inverted_cdf")
        for side, own in D.groupby("side"):
            assert found[found.side == side].n.tolist() == np.bincount(np.searchsorted(ends, own.x)).tolist()


@pytest.fixture
def queries(monkeypatch):
    """Builds a report, and gives the number of queries that it took."""
    seen = []
    for name in ("table", "frame"):
        run = getattr(Duck, name)
        monkeypatch.setattr(Duck, name, lambda self, query, run=run: seen.append(query) or run(self, query))

    def count(data, *diagnostics, **spec):
        seen.clear()
        build(data, *diagnostics, **spec)
        return len(seen)

    return count


class TestQueriesDoNotGrowWithTheGroups:
    FEW, MANY = (D.assign(part=np.arange(len(D)) % count) for count in (2, 6))

    @pytest.mark.parametrize("case", CASES)
    def test_for_any_stat(self, queries, case):
        stats, spec = CASES[case]
        few, many = (queries(data, *tables_of(stats, ["part"]), **spec) for data in (self.FEW, self.MANY))
        assert 0 < many <= few

    def test_against_a_reference(self, queries, here):
        counts = []
        for data in (self.FEW, self.MANY):
            data.to_parquet("then.parquet")
            counts.append(queries(data, {"stability": {"reference": "then.parquet", "features": "x", "color": "part"}}))
        assert 0 < counts[1] <= counts[0]

    @pytest.mark.parametrize(
        ("metric", "spec"), [("auc", {}), ("auc_difference", TWO), ("rmse", {"outcome": "amount", "score": "expected"})]
    )
    def test_for_a_metric_beside_rows(self, queries, metric, spec):
        def plots(count):
            along = {"segment": {"segments": {"by": "x", "breaks": [k / count for k in range(1, count)]}}}
            along["period"] = {"periods": {"by": "day", "period": "quarter" if count == 2 else "month"}}
            if metric != "auc_difference":
                along["group"] = {"groups": {"groups": count}}
            return [{"plot": bars(x, metric, stat)["plot"] | {"id": x, "facet": "part"}} for x, stat in along.items()]

        assert 0 < queries(self.MANY, *plots(5), **spec) <= queries(self.FEW, *plots(2), **spec)


OPTIONS = {
    "compare": {"by": "k"},
    "heatmap": {"x": "k", "y": "region"},
    "marginal": {"features": "x", "breaks": [0.5], "sample_size": 20},
    "plot": {"layers": {"stat": "roc", "geom": "line", "aes": {"x": "fpr", "y": "tpr"}}},
    "profit": {"value": 10, "cost": 3},
    "segment": {"by": "region"},
    "smear": {"sample_size": 100},
    "stability": {"by": "k"},
    "trend": {"by": "day", "period": "quarter"},
    "weak_spots": {"by": ["region", "k"], "top": 3},
}
TABLES = ["summary", "lift_table"]
DRAWN = [name for name in registry.known("diagnostic") if name not in TABLES]
WAYS = {
    "color": {"color": "side"},
    "facet": {"facet": "opened"},
    "both": {"color": "side", "facet": "opened"},
    "grid": {"facet": {"rows": "side", "cols": "opened"}},
}


def spec_for(name, several):
    if name in ("residuals", "scatter"):
        return {"outcome": "amount", "models": {"a": "expected"} | ({"b": "rough"} if several else {})}
    if name == "marginal":
        models = {"a": scorer} | ({"b": lambda frame: expit(frame.x)} if several else {})
        return {"models": {name: {"features": ["x", "z", "k"]} for name in models}, "model": models}
    return TWO if several or name == "double_lift" else {}


def strips(panel):
    return [strip.column for strip in panel.facets.strips] if panel.facets else []


class TestEveryDiagnostic:
    @pytest.mark.parametrize("several", [False, True])
    @pytest.mark.parametrize("name", DRAWN)
    def test_takes_color_and_facet(self, name, several):
        diagnostics = [{name: OPTIONS.get(name, {}) | way | {"id": key}} for key, way in WAYS.items()]
        report = build(D, *diagnostics, fields=FIELDS, **spec_for(name, several))
        assert {result.id.partition("-")[0] for result in report} == set(WAYS)
        for result in report:
            way = result.id.partition("-")[0]
            fields = {"color": ["side"], "facet": ["opened"]}.get(way, ["side", "opened"])
            assert [column for column in ("side", "opened") if column in result.table] == fields
            assert all(set(result.table[field]) == set(levels_of(D, field)) for field in fields)
            for panel in result._item.figure.panels:
                assert way == "color" or "opened" in strips(panel)
                assert way != "grid" or "side" in strips(panel)
                colors = [legend.levels for legend in panel.legends if legend.look in ("color", "fill")]
                assert way not in ("color", "both") or ("down", "up") in colors
                frames = [layer.frame for layer in panel.layers if layer.frame and layer.frame.name != "line"]
                assert all(set(fields) <= set(frame.table) for frame in frames)

    @pytest.mark.parametrize("option", ["color", "facet"])
    @pytest.mark.parametrize("name", TABLES)
    def test_a_table_refuses_them(self, name, option):
        assert "is a table, so it has no colours or facets" in refusal(D, {name: {option: "side"}})

    @pytest.mark.parametrize("option", ["color", "facet"])
    def test_an_unknown_field_is_refused_with_a_hint(self, option):
        message = refusal(D, {"roc": {option: "regoin"}})
        assert "`regoin`" in message
        assert "`region`" in message

    @pytest.mark.parametrize("way", ["both", "grid"])
    def test_expanded_it_builds_the_same_figures(self, here, way):
        D.to_parquet("d.parquet")
        names = [name for name in DRAWN if name not in ("marginal", "residuals", "scatter")]
        diagnostics = [{name: OPTIONS.get(name, {}) | WAYS[way]} for name in names]
        spec = {"data": "d.parquet", "outcome": "y", "fields": FIELDS, "diagnostics": diagnostics} | TWO
        (here / "spec.yaml").write_text(yaml.safe_dump(spec))
        text = expand(document.read(here / "spec.yaml"), Inputs(here))
        assert all(list(entry) == ["plot"] for entry in yaml.safe_load(text)["diagnostics"])
        again = mg.Report(compile_spec(document.parse(text, "spec"), Inputs(here), "spec"), "duckdb")
        seen = [
            {result.id: (result.caption, result._item.figure.digest()) for result in report}
            for report in (again, mg.build(here / "spec.yaml"))
        ]
        assert seen[0] == seen[1]


def bars(x, y="n", stat=None, **aes):
    return {"plot": {"layers": {"stat": stat or {"metric": y}, "geom": "point", "aes": {"x": x, "y": y} | aes}}}


def classes(count=600):
    random = np.random.default_rng(3)
    chances = random.dirichlet([1, 1, 1], count)
    outcome = [random.choice(list("abc"), p=row) for row in chances]
    return pd.DataFrame(chances, columns=["pa", "pb", "pc"]).assign(
        y=outcome, side=random.choice(["up", "down"], count)
    )


class TestNames:
    def test_model(self):
        found = table(D, bars("model", "auc"), **TWO)
        assert found.model.tolist() == ["a", "b"]
        assert found.auc.tolist() == close([roc_auc_score(D.y, D.s), roc_auc_score(D.y, D.t)])

    def test_event_sets_the_classes_side_by_side(self):
        data = classes()
        (result,) = build(data, bars("event", "auc", color="side"), score={"a": "pa", "b": "pb", "c": "pc"})
        assert len(result.table) == 6
        for row in result.table.itertuples():
            own = data[data.side == row.side]
            assert row.auc == close(roc_auc_score(own.y == row.event, own[f"p{row.event}"]))

    def test_slice_sets_the_slices_side_by_side(self):
        (result,) = build(D, bars("slice", "auc", color="side"), slices="region")
        assert len(result.table) == 6
        for row in result.table.itertuples():
            own = D[(D.region == row.slice) & (D.side == row.side)]
            assert [row.auc, row.n] == close([roc_auc_score(own.y, own.s), len(own)])

    def test_slices_of_two_fields_are_named_with_them(self):
        found = table(D, bars("slice"), slices=["region", "side"])
        counts = {
            f"{field}: {level}": n for field in ("region", "side") for level, n in D[field].value_counts().items()
        }
        assert dict(zip(found["slice"], found.n, strict=True)) == counts

    def test_slice_needs_slices(self):
        assert "slices" in refusal(D, bars("slice"))

    @pytest.mark.parametrize("name", ["outcome", "y", {"field": "y"}])
    def test_the_outcome_is_a_field(self, name):
        found = table(D, bars(name, "score_mean"))
        assert found.n.tolist() == [D.y.sum(), (1 - D.y).sum()]
        assert found.score_mean.tolist() == close([D.s[D.y == 1].mean(), D.s[D.y == 0].mean()])

    def test_a_stats_column_comes_before_a_field(self):
        data = D.assign(group=D.side)
        assert len(table(data, bars("score_mean", "outcome_mean", "groups", color="group"))) == 10

    def test_field_insists_on_the_data_and_keeps_both_columns(self):
        data = D.assign(group=D.side)
        found = table(data, bars("group", "outcome_mean", {"groups": {"groups": 2}}, color={"field": "group"}))
        assert found[["group_field", "group"]].to_numpy().tolist() == [["down", 1], ["down", 2], ["up", 1], ["up", 2]]
        assert found.groupby("group_field").n.sum().to_dict() == D.side.value_counts().to_dict()

    @pytest.mark.parametrize("name", ["tpr", "threshold", "auc", "n", "unit", "x", "PANEL", "a.b", 'x"y ($)', "{auc}"])
    def test_in_a_diagnostics_own_options_a_field_comes_first(self, name):
        plain, odd = (
            build(D[["y", "s"]].assign(**{own: D.side}), {"roc": {"color": own}})["roc"] for own in ("side", name)
        )
        assert odd.table.to_numpy().tolist() == close_rows(plain.table)
        assert odd.caption == plain.caption.replace("side", name)
        assert [legend.title for legend in odd._item.figure.panels[0].legends] == [name]

    @pytest.mark.parametrize("name", ["model", "event", "slice"])
    def test_a_field_with_the_name_of_a_key_needs_field(self, name):
        found = table(D.assign(**{name: D.side}), bars({"field": name}), **TWO)
        column = "model_field" if name == "model" else name
        assert found.model.tolist() == ["a", "a", "b", "b"]
        assert dict(zip(found[column], found.n, strict=True)) == D.side.value_counts().to_dict()

    def test_model_comes_before_a_field(self):
        assert table(D.assign(model=D.side), bars("model"), **TWO).n.tolist() == [len(D)] * 2

    def test_field_must_be_in_the_data(self):
        assert "the data has no column `fpr`" in refusal(D, bars({"field": "fpr"}))


def close_rows(frame):
    return [[cell if isinstance(cell, str) else close(cell) for cell in row] for row in frame.to_numpy().tolist()]


class TestSmallGroups:
    RARE = D.assign(job=["pilot"] * 3 + ["judge"] * 4 + ["clerk", "nurse"] * 444 + ["baker"] * 5)
    CROSSED = D.assign(
        job=["clerk"] * 450 + ["nurse"] * 450, town=["Ely"] * 4 + ["York"] * 446 + ["Ely"] * 5 + ["York"] * 445
    )

    def counts(self, result, *fields):
        return result.table.set_index(list(fields)).n.to_dict()

    def test_levels_under_five_rows_are_pooled(self):
        (result,) = build(self.RARE, bars("job"))
        assert self.counts(result, "job") == {"baker": 5, "clerk": 444, "nurse": 444, "(other)": 7}
        assert any("2 levels with 7 rows" in note for note in result.notes)

    def test_min_rows_brings_them_back(self):
        (result,) = build(self.RARE, bars("job"), fields={"job": {"min_rows": 1}})
        assert self.counts(result, "job") == self.RARE.job.value_counts().to_dict()
        assert not result.notes

    def test_a_rating_grade_is_never_pooled(self):
        (result,) = build(self.RARE.rename(columns={"job": "grade"}), bars("grade"))
        assert self.counts(result, "grade") == self.RARE.job.value_counts().to_dict()

    def test_a_small_crossed_group_is_left_out_with_a_note(self):
        (result,) = build(self.CROSSED, {"heatmap": {"x": "job", "y": "town"}})
        assert self.counts(result, "job", "town") == {
            ("clerk", "York"): 446,
            ("nurse", "Ely"): 5,
            ("nurse", "York"): 445,
        }
        assert any("1 group by `job`" in note and "`min_rows: 1`" in note for note in result.notes)

    def test_min_rows_brings_a_crossed_group_back(self):
        fields = {name: {"min_rows": 1} for name in ("job", "town")}
        (result,) = build(self.CROSSED, {"compare": {"by": "job", "color": "town", "metric": "events"}}, fields=fields)
        assert self.counts(result, "job", "town")["clerk", "Ely"] == 4
        assert not result.notes

    def test_a_slice_crosses_a_field_too(self):
        result = build(self.CROSSED, {"compare": "town"}, slices="job").get("compare-town", slice={"job": "clerk"})
        assert self.counts(result, "town") == {"York": 446}
        assert any("1 group by `town`" in note for note in result.notes)

    def test_a_group_left_out_changes_no_other(self):
        diagnostic = {"trend": {"by": "k", "metric": "outcome_mean", "color": "job", "facet": "town"}}
        expected = self.CROSSED[4:].groupby(["job", "town", "k"]).y.mean()
        found = table(self.CROSSED, diagnostic).astype({"period": int}).set_index(["job", "town", "period"])
        assert found.outcome_mean.to_dict() == pytest.approx(expected.to_dict())

    def test_a_group_where_the_stat_is_undefined_is_named_in_a_note(self):
        (result,) = build(D.assign(y=D.y * (D.side == "up")), {"roc": {"color": "side"}})
        assert set(result.table.side) == {"up"}
        assert any(note.startswith("For side down:") and "no events" in note for note in result.notes)


@pytest.mark.parametrize("way", [{"color": "side"}, {"facet": "side"}])
@pytest.mark.parametrize(
    ("metric", "name", "options"),
    [
        ("psi", "stability", {"by": "k"}),
        ("calibration_slope", "calibration", {}),
        ("weak_spots", "weak_spots", {"by": "k"}),
    ],
)
def test_a_check_stays_that_of_the_whole_when_its_figure_is_split(way, metric, name, options):
    data = D.assign(s=np.where(D.side == "up", D.s**D.k, D.s))
    checks = [{"metric": metric, "max": 100}]
    whole, split = (build(data, {name: options | own}, checks=checks) for own in ({}, way))
    assert split.checks.value.tolist() == close(whole.checks.value.tolist())
    assert metrics(split) == pytest.approx(metrics(whole))
    assert len(split.metrics) == len(whole.metrics)
