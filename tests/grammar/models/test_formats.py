"""Each format, through its real library, from a CSV file: our scores must equal the library's own."""

import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from support import build, close, loans, metrics, refusal

import modelgram as mg

D = loans(400).assign(
    region=lambda d: pd.Categorical(d.region, ["south", "north", "east"]), **{"loan size": lambda d: d.z}
)
D["y"] = D.y.mask((D.region == "east") & (D.index % 2 == 0), 1)
X = D[["x", "region", "loan size", "k"]]
PLAIN = X.assign(region=X.region.astype(str))
MARGINAL = {"marginal": {"features": ["x", "region"], "sample_size": 20}}


def pipeline():
    columns = make_column_transformer((OneHotEncoder(), ["region"]), (StandardScaler(), ["x", "loan size", "k"]))
    return make_pipeline(columns, LogisticRegression())


def assert_scores(own, data="d.csv", tolerance=1e-9, model=None, diagnostics=(MARGINAL,), allow_code=False, **spec):
    """Every row is a group of its own, so the table lists every score."""
    spec = {"outcome": "y", "diagnostics": [{"lift_table": {"groups": len(D)}}, *diagnostics]} | spec
    if isinstance(model, str):
        spec, model = spec | {"model": model}, None
    report = mg.build(spec, data=data, model=model, allow_code=allow_code)
    assert report["lift_table"].table.score_min.to_numpy() == close(np.sort(own)[::-1], tolerance)


@pytest.fixture(autouse=True)
def data_file(here):
    D.to_csv("d.csv", index=False)


@pytest.mark.parametrize("objective", ["binary", "regression"])
def test_lightgbm(objective):
    import lightgbm

    booster = lightgbm.train(
        {"objective": objective, "verbose": -1, "min_data_per_group": 5, "num_threads": 1}, lightgbm.Dataset(X, D.y), 8
    )
    booster.save_model("m.txt")
    assert_scores(booster.predict(X), model="m.txt")
    assert_scores(booster.predict(X), D, model=booster)


def test_lightgbm_with_whole_number_categories_and_several_classes():
    import lightgbm

    frame = X.assign(k=pd.Categorical(X.k, [3, 1, 2]))
    fitted = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1, min_data_per_group=5).fit(
        frame, np.array(["a", "b", "c"])[D.k - 1]
    )
    fitted.booster_.save_model("m.txt")
    D.assign(y=np.array(["a", "b", "c"])[D.k - 1]).to_csv("d.csv")
    own = fitted.predict_proba(frame)[:, 1:].sum(axis=1)
    assert_scores(own, model="m.txt", classes=list("abc"), outcome={"column": "y", "positive": ["b", "c"]})
    with pytest.raises(mg.SpecError, match="`classes"):
        assert_scores(own, model="m.txt")


@pytest.mark.parametrize("name", ["m.json", "m.ubj"])
def test_xgboost(name):
    xgboost = pytest.importorskip("xgboost", minversion="3.1")
    fitted = xgboost.XGBClassifier(n_estimators=60, enable_categorical=True, early_stopping_rounds=3, n_jobs=1)
    fitted.fit(X[:300], D.y[:300], eval_set=[(X[300:], D.y[300:])], verbose=False).save_model(name)
    assert_scores(fitted.predict_proba(X)[:, 1], model=name)
    assert_scores(fitted.predict_proba(X)[:, 1], model=fitted)


def test_catboost():
    import catboost

    settings = {
        "iterations": 8,
        "cat_features": ["region", "k"],
        "verbose": False,
        "allow_writing_files": False,
        "thread_count": 1,
    }
    classifier, counts = (
        catboost.CatBoostClassifier(**settings),
        catboost.CatBoostRegressor(loss_function="Poisson", **settings),
    )
    classifier.fit(PLAIN, D.y).save_model("m.cbm")
    assert_scores(classifier.predict_proba(PLAIN)[:, 1], model="m.cbm")
    counts.fit(PLAIN, D.amount).save_model("m.cbm")
    assert_scores(counts.predict(PLAIN), model="m.cbm", outcome="amount")


@pytest.mark.parametrize("zipmap", [False, True])
def test_onnx_with_an_input_for_each_column(here, zipmap):
    from skl2onnx import to_onnx

    frame = PLAIN.drop(columns="loan size").astype({"x": "float32", "k": "float32"})
    columns = make_column_transformer((OneHotEncoder(), ["region"]), (StandardScaler(), ["x", "k"]))
    labels = np.where(D.y, "bad", "good")
    fitted = make_pipeline(columns, LogisticRegression()).fit(frame, labels)
    (here / "m.onnx").write_bytes(to_onnx(fitted, frame[:1], options={"zipmap": zipmap}).SerializeToString())
    D.assign(y=labels).to_csv("d.csv")
    assert_scores(
        fitted.predict_proba(frame)[:, 0], tolerance=1e-5, model="m.onnx", outcome={"column": "y", "positive": "bad"}
    )


def test_onnx_with_one_matrix_needs_features(here):
    from skl2onnx import to_onnx

    matrix = D[["z", "x"]].to_numpy("float32")
    fitted = RandomForestRegressor(3, max_depth=3, random_state=0).fit(matrix, D.amount)
    (here / "m.onnx").write_bytes(to_onnx(fitted, matrix[:1]).SerializeToString())
    options = {"tolerance": 1e-5, "model": "m.onnx", "outcome": "amount", "diagnostics": []}
    assert_scores(fitted.predict(matrix), features=["z", "x"], **options)
    with pytest.raises(mg.SpecError, match="does not name its inputs"):
        assert_scores([], **options)


def test_onnx_reads_no_other_file():
    import onnx
    from onnx import helper, numpy_helper

    ends = [[helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None, 1])] for name in "xy"]
    weights = [numpy_helper.from_array(np.float32([[0.5]]), "w")]
    graph = helper.make_graph([helper.make_node("MatMul", ["x", "w"], ["y"])], "m", *ends, weights)
    onnx.save(helper.make_model(graph), "m.onnx", save_as_external_data=True, location="other", size_threshold=0)
    with pytest.raises(mg.SpecError, match="other files"):
        assert_scores([], model="m.onnx", features="x")


def test_skops_trusts_the_common_estimators_only():
    import skops.io

    for fitted, frame in ((pipeline(), PLAIN), (HistGradientBoostingClassifier(max_iter=4), X[["x", "k"]])):
        skops.io.dump(fitted.fit(frame, D.y), "m.skops")
        assert_scores(fitted.predict_proba(frame)[:, 1], model="m.skops", diagnostics=[])
    fitted = make_pipeline(FunctionTransformer(pd.isna), LogisticRegression()).fit(D[["x"]], D.y)
    skops.io.dump(fitted, "m.skops")
    with pytest.raises(mg.SpecError, match="--allow-code"):
        assert_scores([], model="m.skops", diagnostics=[])
    assert_scores(fitted.predict_proba(D[["x"]])[:, 1], model="m.skops", diagnostics=[], allow_code=True)


def test_pickles_open_only_when_allowed(here, cli):
    class Marks:
        def __reduce__(self):
            return open, ("opened", "w")

    (here / "m.pkl").write_bytes(pickle.dumps(Marks()))
    (here / "m.txt").write_bytes(pickle.dumps(Marks()))
    for name, reason in (("m.pkl", "--allow-code"), ("m.txt", "not a model format")):
        (here / "s.yaml").write_text(f"data: d.csv\noutcome: y\nmodel: {name}\n")
        status, printed = cli("check", "s.yaml")
        assert (status, reason in printed, (here / "opened").exists()) == (2, True, False)
    joblib.dump(fitted := pipeline().fit(PLAIN, D.y), "m.joblib")
    assert_scores(fitted.predict_proba(PLAIN)[:, 1], model="m.joblib", allow_code=True)


def test_a_function_is_imported_only_when_allowed_and_always_afresh(here, cli):
    (here / "s.yaml").write_text("data: d.csv\noutcome: y\nmodel: rules:score\n")
    (here / "rules.py").write_text("open('imported', 'w').close()\ndef score(d): return d.s\n")
    status, printed = cli("check", "s.yaml")
    assert (status, "--allow-code" in printed, (here / "imported").exists()) == (2, True, False)
    assert_scores(D.s, model="rules:score", allow_code=True, diagnostics=[])
    (here / "rules.py").write_text("open('imported', 'w').close()\ndef score(d): return d.t\n")
    assert_scores(D.t, model="rules:score", allow_code=True, diagnostics=[])


def test_statsmodels():
    formula = smf.logit("y ~ x + C(region) + Q('loan size')", D).fit(disp=0)
    assert_scores(formula.predict(D), model=formula)
    design = sm.add_constant(D[["x", "z"]])
    gamma = sm.GLM(D.amount, design, sm.families.Gamma(sm.families.links.Log())).fit()
    assert_scores(gamma.predict(design), model=gamma, outcome="amount", diagnostics=[])


def test_the_event_comes_from_the_models_classes():
    data = D.assign(y=np.where(D.y, "bad", "good"))
    fitted = pipeline().fit(PLAIN, data.y)
    assert_scores(fitted.predict_proba(PLAIN)[:, 0], data, model=fitted, outcome={"column": "y", "positive": "bad"})
    numbered = pipeline().fit(PLAIN, D.y)
    assert_scores(numbered.predict_proba(PLAIN)[:, 0], model=numbered, outcome={"column": "y", "positive": 0})


def labelled_models():
    import catboost
    import lightgbm
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.impute import SimpleImputer

    encoder = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"))
    imputing = make_pipeline(
        make_column_transformer((encoder, ["kind"]), remainder="passthrough"), LogisticRegression()
    )
    return {
        "imputer": (imputing, object),
        "wrapped": (CalibratedClassifierCV(imputing, cv=2), object),
        "lightgbm": (lightgbm.LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1, min_data_per_group=5), "category"),
        "catboost": (
            catboost.CatBoostClassifier(5, cat_features=["kind"], verbose=0, allow_writing_files=False, thread_count=1),
            object,
        ),
    }


@pytest.mark.parametrize("name", ["imputer", "wrapped", "lightgbm", "catboost"])
@pytest.mark.parametrize(
    "levels", [("0", "1"), (" a", " b"), ("0.50", "1.0"), ("TRUE", "FALSE"), ("2024-01-01", "2024-02-01")]
)
def test_labels_that_look_like_something_else_reach_the_model_as_spelt(name, levels):
    model, dtype = labelled_models()[name]
    frame = pd.DataFrame({"x": D.x, "kind": pd.Series(np.where(D.y ^ (D.index % 4 == 0), *levels), dtype=dtype)})
    frame.assign(y=D.y).to_csv("d.csv", index=False)
    own = model.fit(frame, D.y).predict_proba(frame)[:, 1]
    report = build("d.csv", {"lift_table": {"groups": len(D)}}, {"marginal": "kind"}, model=model, score=None)
    assert report["lift_table"].table.score_min.to_numpy() == close(np.sort(own)[::-1])
    assert report["marginal"].table.groupby("band").middle.nunique().max() == 2


def test_lightgbms_unnamed_levels_find_their_columns():
    import lightgbm

    frame = D[["k", "x"]].assign(grade=pd.Categorical(D.region, ordered=True), size=pd.Categorical(D.k * 10 + D.y))
    fitted = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1, min_data_per_group=5).fit(frame, D.y)
    frame.assign(y=D.y).to_csv("d.csv")
    assert_scores(fitted.predict_proba(frame)[:, 1], model=fitted, diagnostics=[])
    frame = D[["x"]].assign(plain=D.k + D.y - 1, unused=pd.Categorical((D.index == 0) * 1))
    fitted.fit(frame, D.y, categorical_feature=["plain", "unused"])
    frame.assign(y=D.y).to_csv("d.csv")
    assert_scores(fitted.predict_proba(frame)[:, 1], model=fitted, diagnostics=[])


def test_missing_codes_and_times_of_day_reach_the_model():
    data = D.assign(k=D.k.mask(D.x > 0, -999), day=D.day + pd.Timedelta(hours=6))
    data.to_csv("d.csv")
    for source in (data, "d.csv"):
        found = metrics(
            build(
                source, model=lambda d: d.k.isna() * d.day.dt.hour / 12, score=None, source={"read": {"missing": -999}}
            )
        )
        assert found["score_mean"] == close((D.x > 0).mean() / 2)


def test_what_would_score_wrongly_is_refused():
    renumbered = LogisticRegression().fit(D[["x"]], D.k - 1)
    assert "numbers its classes from 0" in refusal(D, model=renumbered, score=None, outcome="k")
    assert (
        metrics(build(D, model=renumbered, score=None, outcome="k", classes=[1, 2, 3]), event="3")["events"]
        == (D.k == 3).sum()
    )
    offset = smf.glm("y ~ x", D, family=sm.families.Binomial(), offset=D.z).fit()
    assert "offset" in refusal(D, model=offset, score=None)
    assert "knows none of the values of `region`" in refusal(
        D.assign(region=D.region.str.upper()), model=pipeline().fit(PLAIN, D.y), score=None
    )


def test_the_data_is_scored_once_in_batches():
    data, sizes = loans(250_000), []
    report = build(
        data, "roc", "decile", model=lambda d: sizes.append(len(d)) or d.t, features="t", score=None, slices="region"
    )
    # Two rows are tried first, in each order.
    assert sum(sizes) <= len(data) + 4
    assert max(sizes) < len(data) / 2
    assert metrics(report) == metrics(build(data, score="t"))


def test_a_score_that_the_model_does_not_give_is_refused():
    assert "does not reproduce" in refusal(D, model=lambda d: d.t, features="t")
    assert "does not reproduce" in refusal(D.assign(s=D.s.mask(D.index < 200, D.t)), model=lambda d: d.t, features="t")
    assert metrics(build(D.assign(s=D.t.round(3)), model=lambda d: d.t, features="t"))["n"] == len(D)


@pytest.mark.parametrize(
    ("model", "cause"),
    [(lambda d: 1 / 0, "ZeroDivisionError"), (lambda d: d.x * np.nan, "NaN"), (lambda d: [0.5], "wrong length")],
)
def test_a_faulty_model_is_named(model, cause):
    message = refusal(D, model={"pricing": model}, score=None)
    assert "`pricing`" in message
    assert cause in message


def test_a_model_that_will_not_open_is_not_also_called_absent(here, cli):
    (here / "s.yaml").write_text(
        "data: d.csv\noutcome: y\nscore: s\nmodel: gone.txt\ndiagnostics: [{marginal: {features: x}}]\n"
    )
    status, printed = cli("check", "s.yaml")
    assert (status, "gone.txt" in printed, "needs the model itself" in printed) == (2, True, False)
