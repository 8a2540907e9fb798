"""Arrays, Series, tables and fitted models, wherever the Python API takes a column, a model or a reference."""

import inspect

import duckdb
import jedi
import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import build, loans, metrics, table

import modelgram as mg

D = loans(500).sample(frac=1, random_state=0)
"""Its index is not in order, so that anything realigned would show."""
X, Y = D[["x", "z"]], D.y
NAMED, ON_ARRAYS = (
    LogisticRegression().fit(X, Y),
    make_pipeline(StandardScaler(), LogisticRegression()).fit(X.values, Y),
)
FORMS = {
    "series": lambda column: column,
    "array": lambda column: column.to_numpy(),
    "list": lambda column: column.tolist(),
    "tuple": lambda column: tuple(column),
    "one column": lambda column: column.to_numpy()[:, None],
    "polars": pl.from_pandas,
    "arrow": pa.array,
}


def auc(result, **which):
    """The area under the curve that is drawn."""
    rows = result.table
    for column, level in which.items():
        rows = rows[rows[column] == level]
    return pytest.approx(np.trapezoid(rows.tpr, rows.fpr))


def refused(call, *values, **options):
    with pytest.raises(mg.SpecError) as caught:
        call(*values, **options)
    return str(caught.value)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_columns_in_any_form(form):
    assert auc(mg.roc(form(Y), form(D.s), weight=form(D.w))) == roc_auc_score(Y, D.s, sample_weight=D.w)
    assert auc(mg.roc(D, outcome=form(Y), score="s")) == roc_auc_score(Y, D.s)


@pytest.mark.parametrize(
    "convert", [lambda d: d, pl.from_pandas, pa.Table.from_pandas, dict], ids=["pandas", "polars", "arrow", "dict"]
)
def test_beside_any_table(convert):
    data, east = convert(D[["s", "x"]].reset_index(drop=True)), D[D.region == "east"]
    result = mg.roc(data, Y.to_numpy(), "s", color=D.region.tolist())
    assert auc(result, group="east") == roc_auc_score(east.y, east.s)
    assert "outcome" not in list(getattr(data, "column_names", None) or getattr(data, "columns", data))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("decile", {"color": "region", "facet": "k", "cluster": "day"}),
        ("segment", {"by": "x", "count": "k"}),
        ("heatmap", {"x": "k", "y": "region"}),
        ("compare", {"by": "region"}),
        ("trend", {"by": "day"}),
        ("stability", {"by": "region", "features": "x"}),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_a_series_is_its_column(name, options):
    call = getattr(mg, name)
    found = call(Y, D.s, **{key: D[column] for key, column in options.items()})
    pd.testing.assert_frame_equal(found.table, call(D, "y", "s", **options).table)


def test_a_dict_spec_takes_them_too():
    layer = {"stat": "metrics", "geom": "point", "aes": {"x": "auc", "y": D.region}}
    diagnostics = [{"plot": {"layers": [layer]}}, {"segment": {"by": [D.x, D.k], "edges": np.array([0, 2])}}]
    report = mg.build({"outcome": Y, "models": {"p": D.s}, "slices": D.k, "diagnostics": diagnostics})
    assert [result.id for result in report if not result.slice] == ["plot", "segment-x", "segment-k"]
    assert metrics(report, slice={"k": "2"})["auc"] == pytest.approx(roc_auc_score(Y[D.k == 2], D.s[D.k == 2]))


def test_lists_of_names_are_still_names():
    three = D[:3].assign(y=[0, 1, 1])
    assert len(mg.segment(three, "y", "s", by=["region", "k", "x"])) == 3
    assert len(mg.segment(D, "y", "s", by=X.columns)) == len(mg.segment(Y, D.s, by=X)) == 2
    assert "Did you mean `region`?" in refused(mg.segment, D, "y", "s", by=["regoin", "k"])


def test_a_series_never_stands_for_another_column_of_its_name():
    result = mg.roc(D, outcome="y", score=(1 - D.s))
    assert (auc(result), set(result.table.model)) == (1 - roc_auc_score(Y, D.s), {"s_2"})
    both = mg.roc(Y, models=[D.s, D.t.rename("s")])
    assert (auc(both, model="s"), auc(both, model="s_2")) == (roc_auc_score(Y, D.s), roc_auc_score(Y, D.t))


def test_an_outcome_in_a_table_of_its_own():
    assert auc(mg.roc(Y.to_frame(), D.s)) == roc_auc_score(Y, D.s)


def test_confusion_of_predicted_classes_asks_for_their_chances():
    with pytest.raises(mg.SpecError, match="Pass what `predict_proba` gives"):
        mg.confusion(D.k, D.k[::-1].to_numpy())


def test_missing_values_are_left_out():
    masked = np.ma.masked_array(D.s.to_numpy(), mask=D.x > 1)
    for score in (masked, [None if gone else s for s, gone in zip(D.s, D.x > 1, strict=True)]):
        assert auc(mg.roc(Y, score)) == roc_auc_score(Y[D.x <= 1], D.s[D.x <= 1])


class TestScoresOfClasses:
    MODEL = LogisticRegression().fit(X, D.region)
    CHANCES = MODEL.predict_proba(X)

    def test_two(self):
        assert auc(mg.roc(Y, NAMED.predict_proba(X))) == roc_auc_score(Y, NAMED.predict_proba(X)[:, 1])

    def test_several_in_sorted_order_with_a_note(self):
        result = mg.roc(D.region, self.CHANCES).get("roc", event="north")
        assert auc(result) == roc_auc_score(D.region == "north", self.CHANCES[:, 1])
        assert any("`east`, `north`, `south`, in that order" in note for note in result.notes)

    def test_named_in_another_order(self):
        turned, names = self.CHANCES[:, ::-1], self.MODEL.classes_[::-1]
        for report in (mg.roc(D.region, turned, classes=names), mg.roc(D.region, pd.DataFrame(turned, D.index, names))):
            assert auc(report.get("roc", event="east")) == roc_auc_score(D.region == "east", self.CHANCES[:, 0])

    @pytest.mark.parametrize("labels", [None, ["no", "yes"]], ids=["numbered", "named"])
    def test_a_table_of_them_must_have_the_outcomes_index(self, labels):
        chances = pd.DataFrame(NAMED.predict_proba(X), index=X.index, columns=labels)
        outcome = Y.map(dict(enumerate(chances.columns)))
        assert auc(mg.roc(outcome, chances, positive=chances.columns[1])) == roc_auc_score(Y, chances.iloc[:, 1])
        with pytest.raises(mg.SpecError, match="has another index than `outcome`"):
            mg.roc(outcome, chances.sort_index(), positive=chances.columns[1])

    def test_the_scores_of_two_models_are_not_taken_for_classes(self):
        for scores in (D[["s", "t"]], D[["s", "t"]].to_numpy()):
            assert "pass them as `models`" in refused(mg.roc, Y, scores)


class TestFittedModels:
    def test_several_of_any_kind(self):
        result = mg.roc(X, outcome=Y, models={"glm": NAMED, "pipe": ON_ARRAYS, "stored": D.t})
        assert auc(result, model="glm") == roc_auc_score(Y, NAMED.predict_proba(X)[:, 1])
        assert auc(result, model="pipe") == roc_auc_score(Y, ON_ARRAYS.predict_proba(X.values)[:, 1])
        assert auc(result, model="stored") == roc_auc_score(Y, D.t)

    @pytest.mark.parametrize(
        "data", [X, X.values, X.values.tolist(), pl.from_pandas(X)], ids=lambda d: type(d).__name__
    )
    @pytest.mark.parametrize(
        "model",
        [NAMED, ON_ARRAYS, lightgbm.LGBMClassifier(verbose=-1).fit(X.values, Y)],
        ids=["named", "arrays", "booster"],
    )
    @pytest.mark.filterwarnings("ignore:X does not have valid feature names")
    def test_fitted_on_names_or_on_arrays(self, data, model):
        result = mg.roc(data, outcome=Y, model=model, facet=["all"] * len(Y))
        assert auc(result) == roc_auc_score(Y, model.predict_proba(X.values)[:, 1])
        is_by_name = model is NAMED and hasattr(data, "columns")
        assert any("in that order" in note for note in result.notes) != is_by_name

    def test_by_position_in_scikit_learns_order_or_ours(self):
        assert mg.roc(NAMED, X, Y).caption == mg.roc(X, Y, NAMED).caption == mg.roc(X, Y, model=NAMED).caption

    def test_a_function_is_handed_the_table_alone(self):
        result = mg.roc(X, Y, model=lambda rows: rows.to_numpy(dtype=float).sum(axis=1), facet=D.k)
        assert auc(result, k="1") == roc_auc_score(Y[D.k == 1], (D.x + D.z)[D.k == 1])

    def test_a_function_that_looks_scores_up_by_the_index_is_refused(self):
        with pytest.raises(mg.SpecError, match="scores rows by their place"):
            mg.roc(X, Y, lambda rows: D.s.loc[rows.index])

    def test_marginal(self):
        expected = table(D, {"marginal": {"features": "z"}}, model=ON_ARRAYS, models={"m": {"features": ["x", "z"]}})
        for result in (
            mg.marginal(X, outcome=Y, model=ON_ARRAYS, features="z"),
            mg.marginal(X.values, outcome=Y, model=ON_ARRAYS, features="x1"),
            mg.marginal(X.values, outcome=Y, model=ON_ARRAYS, features="z", inputs=["x", "z"]),
            mg.marginal(D, outcome="y", model=ON_ARRAYS, features="z", inputs=["x", "z"]),
            mg.marginal(D, outcome="y", models={"m": ON_ARRAYS}, features="z", inputs=["x", "z"]),
            mg.marginal(D, outcome="y", model=ON_ARRAYS, features=["x", "z"])["marginal-z"],
        ):
            pd.testing.assert_frame_equal(result.table.drop(columns="model"), expected.drop(columns="model"))

    def test_the_order_of_inputs_is_never_guessed_from_a_wider_table(self):
        assert "`inputs=[...]`" in refused(mg.roc, D[["z", "x", "y"]], "y", model=ON_ARRAYS)
        assert "`inputs=[...]`" in refused(mg.marginal, D, "y", model=ON_ARRAYS, features=["z", "x"])


class TestOtherTables:
    NOW, THEN = D[:300], D[300:]

    def test_a_reference(self, here):
        self.THEN.to_csv("then.csv", index=False)
        expected = mg.stability(self.NOW, score="s", reference="then.csv").table
        for found in (
            mg.stability(self.NOW, score="s", reference=self.THEN),
            mg.stability(self.NOW, score="s", reference={"path": pl.from_pandas(self.THEN)}),
            mg.stability(self.NOW.s, reference=self.THEN.s.to_numpy()),
        ):
            pd.testing.assert_frame_equal(found.table, expected)

    def test_a_reference_of_matrices_or_of_chances(self):
        now, then = (own[["x", "z"]].values for own in (self.NOW, self.THEN))
        chances = [ON_ARRAYS.predict_proba(own) for own in (now, then)]
        expected = mg.stability(chances[0][:, 1], reference=chances[1][:, 1]).caption
        assert mg.stability(now, model=ON_ARRAYS, reference=then).caption == expected
        assert mg.stability(self.NOW.y, chances[0], reference=chances[1]).caption == expected

    def test_a_join(self):
        keyed = D.reset_index(names="key")
        result = mg.roc(keyed[["key", "s"]], "y", "s", join={"path": keyed[["key", "y"]][::-1], "by": "key"})
        assert auc(result) == roc_auc_score(Y, D.s)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ((Y, D.s[:-1].to_numpy()), {}, "`score` has 499 values, and `outcome` has 500"),
        ((D, "y", "s"), {"color": D.region.to_numpy()[:9]}, "`color` has 9 values, and the data has 500"),
        ((D, "y", "s"), {"facet": D.x.to_numpy()[:9]}, "`facet` has 9 values"),
        ((Y, D.s.sort_index()), {}, "`score` has another index than `outcome`"),
        ((D, Y.reset_index(drop=True), "s"), {}, "`outcome` has another index than the data"),
        ((Y.to_numpy(), D.s), {"weight": D.w.sort_index()}, "`weight` has another index than `score`"),
        (({"y": Y, "s": D.s.sort_index()}, "y", "s"), {}, "`s` has another index than `y`"),
        (("d.csv", Y, "s"), {}, "no order to match it by"),
        ((pl.from_pandas(D).lazy(), Y, "s"), {}, "no order to match it by"),
        ((duckdb.from_df(D.assign(predict=1, toarray=1)), Y, "s"), {}, "no order to match it by"),
        ((X, D[["y", "k"]], D.s), {}, "`outcome` takes one column of values; found 2 columns"),
        ((sparse.csr_array(X.values), Y, NAMED), {}, "a sparse matrix"),
        ((D.s, Y), {}, "the outcome comes first"),
        ((D.region, D.region[::-1].to_numpy()), {}, "the score holds predicted labels"),
        ((Y, NAMED), {}, "a fitted model needs the table of its inputs"),
        ((D, "y", "s", "w"), {}, "only the table, the outcome and the score go by position"),
        ((Y, D.s), {"score": D.t}, "`score` is given twice"),
        ((Y, D.s), {"sample_weight": D.w}, "`sample_weight` is called `weight`"),
        ((D, "y", "s"), {"where": D.x > 0}, "`where` takes a condition as text"),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_refusals(values, options, message):
    assert message in refused(mg.roc, *values, **options)


def test_metrics_and_checks_can_be_grouped_by_slice():
    report = build(D, "roc", slices=["region", "k"], checks={"metric": "auc", "min": 0, "in": "each"})
    expected = {region: roc_auc_score(own.y, own.s) for region, own in D.groupby("region")}
    for frame in (report.metrics.query("name == 'auc'"), report.checks):
        assert frame.groupby(["field", "level"]).value.first()["region"].to_dict() == pytest.approx(expected)
    assert report.metrics.field[report.metrics.slice.isna()].isna().all()


def test_editors_and_notebooks_complete_the_options():
    wanted = {"groups", "outcome", "score", "color", "weight", "where", "in_"}
    assert wanted <= inspect.signature(mg.decile).parameters.keys()
    (signature,) = jedi.Script(
        "import modelgram as mg\nmg.decile(", environment=jedi.InterpreterEnvironment()
    ).get_signatures()
    assert [parameter.name for parameter in signature.params] == list(inspect.signature(mg.decile).parameters)
