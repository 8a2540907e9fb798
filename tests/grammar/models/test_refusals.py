"""What a model cannot tell us the spec must say, and what no reading makes safe is refused."""

import pickle
from pathlib import Path

import catboost
import joblib
import lightgbm
import numpy as np
import onnx
import pandas as pd
import pytest
import scipy.stats
import skops.io
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost
from onnx import TensorProto, helper, numpy_helper
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RandomizedSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import SVC
from support import build, close, loans, metrics, refusal

import modelgram as mg
from modelgram.grammar.models import skops as skops_files
from modelgram.grammar.models.fitting import Fitting
from modelgram.grammar.models.objects import from_object

pytestmark = [pytest.mark.filterwarnings("ignore"), pytest.mark.usefixtures("here")]

D = loans(400).assign(
    status=lambda d: np.where(d.y, "bad", "good"),
    claims=lambda d: np.random.default_rng(0).poisson(2 * d.w * np.exp(d.x / 3)),
)
X = D[["x", "k"]]
BAD = {"column": "status", "positive": "bad"}
RATE = {"outcome": "claims", "exposure": "w"}
AMOUNT = {"outcome": "amount"}
LIGHTGBM = {"n_estimators": 5, "min_child_samples": 5, "min_data_per_group": 5, "verbose": -1, "n_jobs": 1}
CATBOOST = {"iterations": 5, "verbose": False, "allow_writing_files": False, "thread_count": 1}


def measured(model, data=D, **spec):
    return metrics(build(data, model=model, **{"score": None} | spec))


def refused(model, data=D, **spec):
    return refusal(data, model=model, **{"score": None} | spec)


def with_margin(**options):
    model = xgboost.XGBRegressor(n_estimators=5, n_jobs=1, **{"objective": "count:poisson"} | options)
    return model.fit(X, D.claims, base_margin=np.log(D.w))


def graph(nodes, outputs, kind=TensorProto.FLOAT, domains=(), **constants):
    """An ONNX file with one input, `x`, as other exporters than skl2onnx write them."""
    given = [helper.make_tensor_value_info("x", kind, [None, 1])]
    results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, 1]) for name in outputs]
    tensors = [numpy_helper.from_array(np.float32(value), name) for name, value in constants.items()]
    versions = [helper.make_opsetid("", 17), *(helper.make_opsetid(domain, 1) for domain in domains)]
    made = helper.make_graph(nodes, "m", given, results, tensors)
    onnx.save(helper.make_model(made, opset_imports=versions, ir_version=8), "m.onnx")
    return Path("m.onnx")


# Offsets and missing values


@pytest.mark.parametrize(
    "spec",
    [
        "model: m.json\noffset: true\nmissing: 1",
        "model: {file: m.json, offset: true, missing: 1}",
        "models: {new: {file: m.json, offset: true, missing: 1}}",
    ],
)
def test_offset_and_missing_work_wherever_a_model_is_named(spec):
    model = with_margin(missing=1)
    model.save_model("m.json")
    Path("s.yaml").write_text(f"outcome: claims\nexposure: w\ndiagnostics: []\n{spec}")
    totals = model.predict(X, base_margin=np.log(D.w))
    assert metrics(mg.build("s.yaml", data=D))["actual_over_expected"] == close(D.claims.sum() / totals.sum(), 1e-5)


def test_offset_and_missing_work_from_python():
    model = with_margin(missing=1)
    expected = close(D.claims.sum() / model.predict(X, base_margin=np.log(D.w)).sum(), 1e-5)
    native = model.get_booster()
    assert measured({"a": native}, offset=True, missing=1, **RATE)["actual_over_expected"] == expected
    table = mg.segment(D.assign(one="all"), by="one", model=native, offset=True, missing=1, **RATE).table
    assert table.actual_over_expected[0] == expected
    assert "fitted with `missing=1`" in refused(model, offset=True, missing=2, **RATE)


def test_xgboost_under_exposure_must_say_how_it_was_fitted():
    for model in (with_margin(), with_margin().get_booster(), make_pipeline(with_margin())):
        assert "Add `offset: true` if it was fitted on totals" in refused(model, **RATE)
    assert "the spec has no `exposure`" in refused(with_margin(), offset=True, **AMOUNT)
    assert "needs a model with a log link" in refused(with_margin(objective="reg:squarederror"), offset=True, **RATE)


def test_stored_scores_show_how_it_was_fitted():
    model = with_margin()
    rates = model.predict(X, base_margin=np.zeros(len(D)))

    def swept(scores, **spec):
        return build(D.assign(s=scores), {"marginal": "k"}, model=model, **RATE, **spec)["marginal-k"].table.middle

    assert swept(rates).to_numpy() == close(swept(rates, offset=True))
    assert swept(model.predict(X)).to_numpy() == close(swept(model.predict(X), offset=False))
    assert "does not reproduce" in refused(model, D.assign(s=rates), score="s", offset=False, **RATE)
    assert "and not the total" in refused(model, D.assign(s=rates * D.w), score="s", **RATE)


@pytest.mark.parametrize("digits", [2, 3, 4])
def test_stored_scores_may_be_rounded_to_significant_digits(digits):
    model = LogisticRegression(C=100).fit(D[["x"]], D.x + D.z / 2 > 1)
    own = model.predict_proba(D[["x"]])[:, 1]

    def stored(scores):
        return D.assign(s=[float(f"{score:.{digits}g}") for score in scores])

    assert measured(model, stored(own), score="s")["n"] == len(D)
    assert "does not reproduce" in refused(model, stored(own * 0.9), score="s")


def test_an_exposure_in_another_unit_is_refused():
    monthly = smf.poisson("claims ~ x", D, exposure=12 * D.w).fit(disp=0)
    assert "in another unit than `w`" in refused(monthly, **RATE)
    in_months = measured(monthly, outcome="claims", exposure="months", source={"columns": {"months": "12 * w"}})
    assert in_months["actual_over_expected"] == close(1, 1e-6)
    assert measured(monthly, offset=True, **RATE)["actual_over_expected"] == close(12, 1e-6)


def test_other_rows_may_have_other_exposures_or_another_rate():
    longer, shorter = D[D.w > 1], D[D.w <= 1]
    model = sm.GLM(longer.claims, sm.add_constant(longer[["x"]]), sm.families.Poisson(), exposure=longer.w).fit()
    assert measured(model, shorter, **RATE)["n"] == len(shorter)
    assert measured(model, longer.assign(claims=3 * longer.claims), **RATE)["actual_over_expected"] == close(3, 1e-6)


def test_a_model_that_takes_the_exposure_must_say_what_it_predicts():
    features = D[["x", "w"]]
    model = lightgbm.LGBMRegressor(objective="poisson", **LIGHTGBM).fit(features, D.claims)
    own = model.predict(features)
    assert "probably predicts totals" in refused(model, **RATE)
    assert measured(model, offset=False, **RATE)["score_mean"] == close(np.average(own, weights=D.w))
    assert measured(model, outcome={"column": "claims", "type": "continuous"})["score_mean"] == close(own.mean())
    as_rate = measured(lambda rows: model.predict(rows) / rows.w, features=["x", "w"], offset=False, **RATE)
    assert as_rate["actual_over_expected"] == close(D.claims.sum() / own.sum())
    assert measured(smf.poisson("claims ~ x + w", D, exposure=D.w).fit(disp=0), **RATE)["n"] == len(D)


def test_an_option_that_cannot_take_effect_is_refused():
    linear = LinearRegression().fit(X, D.claims)
    for model in (linear, lambda d: d.t, smf.poisson("claims ~ x", D).fit(disp=0)):
        assert "`offset: true` cannot take effect" in refused(model, offset=True, **RATE)
        assert "`missing` is for XGBoost" in refused(model, missing=0, **RATE)


def test_an_init_score_needs_its_exposure():
    model = lightgbm.LGBMRegressor(objective="poisson", **LIGHTGBM)
    assert measured(model.fit(X, D.amount), **AMOUNT)["n"] == len(D)
    assert "`init_score`" in refused(model.fit(X, D.amount, init_score=np.log(D.w)), **AMOUNT)
    assert measured(model, **RATE)["n"] == len(D)


def test_a_glms_offset_is_never_taken_for_the_exposure_on_trust():
    design, poisson = sm.add_constant(X), sm.families.Poisson()
    other = sm.GLM(D.claims, design, poisson, offset=np.log(D.w) + D.z / 10).fit()
    assert "nothing shows that this was the log of `w`" in refused(other, **RATE)
    both = sm.GLM(D.claims, design, poisson, offset=D.z / 10, exposure=D.w).fit()
    assert "offset beside its exposure" in refused(both, **RATE)
    earlier = sm.GLM(D.claims[:200], design[:200], poisson, offset=np.log(D.w[:200])).fit()
    assert "add `offset: true`" in refused(earlier, D[200:], **RATE)
    assert "Remove `offset: false`" in refused(earlier, offset=False, **RATE)
    expected = np.average(earlier.predict(design[200:]), weights=D.w[200:])
    assert measured(earlier, D[200:], offset=True, **RATE)["score_mean"] == close(expected)
    by_formula = smf.poisson("claims ~ x", D[:200], offset=np.log(D.w[:200])).fit(disp=0)
    assert measured(by_formula, D[200:], **RATE)["n"] == 200
    identity = smf.glm("claims ~ x", D, offset=np.log(D.w)).fit()
    assert "not in proportion" in refused(identity, **RATE)


def test_onnx_trees_keep_a_base_score_that_an_offset_replaced():
    leaf = {f"nodes_{name}": [0] for name in ("treeids", "nodeids", "featureids", "truenodeids", "falsenodeids")}
    leaf |= {f"target_{name}": [0] for name in ("treeids", "nodeids", "ids")}
    leaf |= {"nodes_modes": ["LEAF"], "nodes_values": [0.0], "target_weights": [0.5], "n_targets": 1}
    nodes = [
        helper.make_node("TreeEnsembleRegressor", ["x"], ["trees"], domain="ai.onnx.ml", **leaf),
        helper.make_node("Exp", ["trees"], ["factor"]),
        helper.make_node("Mul", ["factor", "base"], ["rate"]),
    ]
    model, spec = graph(nodes, ["rate"], domains=["ai.onnx.ml"], base=[3]), RATE | {"features": "x"}
    assert "Add `offset: true`" in refused(model, **spec)
    assert measured(model, offset=True, **spec)["score_mean"] == close(np.exp(0.5), 1e-6)
    assert measured(model, offset=False, **spec)["score_mean"] == close(3 * np.exp(0.5), 1e-6)
    for rate in (np.exp(0.5), 3 * np.exp(0.5)):
        assert measured(model, D.assign(s=rate), score="s", **spec)["score_mean"] == close(rate)


# Classes and outputs


def numbered_models():
    matrix = D[["x"]].to_numpy("float32")
    linear = LogisticRegression().fit(matrix, D.y)
    Path("n.onnx").write_bytes(to_onnx(linear, matrix[:1], options={"zipmap": False}).SerializeToString())
    rows = xgboost.DMatrix(D[["x"]], D.y)
    return [
        linear,
        Path("n.onnx"),
        graph([helper.make_node("Sigmoid", ["x"], ["chance"])], ["chance"]),
        lightgbm.LGBMClassifier(**LIGHTGBM).fit(D[["x"]], D.y).booster_,
        catboost.CatBoostClassifier(**CATBOOST).fit(D[["x"]], D.y),
        *(xgboost.train({"objective": own}, rows, 2) for own in ("binary:logistic", "binary:logitraw", "reg:logistic")),
    ]


def test_which_label_1_stands_for_is_never_guessed():
    for model in numbered_models():
        assert "numbers its classes from 0" in refused(model, outcome=BAD, features="x")
        assert measured(model, outcome=BAD, features="x", classes=["good", "bad"])["auc"] > 0.7
        assert measured(model, outcome=BAD, features="x", classes=["bad", "good"])["auc"] < 0.3


def test_what_else_settles_the_event():
    model = LogisticRegression().fit(X, D.y)
    own = model.predict_proba(X)[:, 1]
    auc = close(roc_auc_score(D.y, own))
    assert measured(model, D.assign(s=own), score="s", outcome=BAD)["auc"] == auc
    assert "name its outputs in `classes`" in refused(model, D.assign(s=1 - own), score="s", outcome=BAD)
    answers = D.assign(y=np.where(D.y, "yes", "no"))
    assert measured(model, answers)["auc"] == auc
    assert "`classes" in refused(model, answers, outcome={"column": "y", "positive": "no"})
    stages = D.assign(y=np.where(D.y, np.where(D.z > 0, "late", "lost"), "paid"))
    either = {"column": "y", "positive": ["late", "lost"]}
    assert "`classes" in refused(model, stages, outcome=either)
    assert measured(model, stages, outcome=either, classes=["paid", "late"])["auc"] == auc


def test_labels_with_a_gap_were_renumbered():
    model = LogisticRegression().fit(D[["x"]], D.k - 1)
    assert "numbers its classes from 0" in refused(model, D.assign(y=D.k.replace(1, 0)))


def test_a_second_output_is_not_a_second_class():
    quantiles = catboost.CatBoostRegressor(loss_function="MultiQuantile:alpha=0.1,0.9", **CATBOOST).fit(X, D.y)
    two = D[["y", "z"]]
    for model in (quantiles, LinearRegression().fit(X, two), xgboost.XGBRegressor(n_estimators=2).fit(X, two)):
        assert "gives 2 numbers for each row" in refused(model)
    assert "each pair of classes" in refused(SVC(decision_function_shape="ovo").fit(X, D.k), outcome="k")


def test_an_onnx_output_is_picked_by_its_name_or_not_at_all():
    def with_outputs(first, second):
        nodes = [helper.make_node("Abs", ["x"], [first]), helper.make_node("Exp", ["x"], [second])]
        return graph(nodes, [first, second])

    found = measured(with_outputs("log_var", "mean"), features="x", **AMOUNT)
    assert found["score_mean"] == close(np.exp(D.x).mean(), 1e-6)
    assert "do not say which is the score" in refused(with_outputs("a", "b"), features="x", **AMOUNT)


def test_onnx_margins_rise_with_their_class():
    matrix = X.to_numpy("float32")
    model = SVC().fit(matrix, D.y)
    Path("m.onnx").write_bytes(to_onnx(model, matrix[:1]).SerializeToString())
    expected = roc_auc_score(D.y, model.decision_function(matrix))
    assert measured(Path("m.onnx"), features=["x", "k"])["auc"] == close(expected, 1e-3)


def test_a_function_may_reorder_its_rows():
    assert measured(lambda d: d.sort_values("t").t, features="t") == metrics(build(D, score="t"))


def test_nine_fitted_models_are_too_many():
    assert "8 models at most" in refused({str(name): lambda d: d.t for name in range(9)})


# Inputs


@pytest.mark.parametrize(("value", "found"), [(np.nan, "a missing value"), (1.5, "`1.5`")])
def test_an_integer_input_takes_only_whole_numbers(value, found):
    model = graph([helper.make_node("Cast", ["x"], ["y"], to=TensorProto.FLOAT)], ["y"], TensorProto.INT64)
    assert measured(model, features="k", **AMOUNT)["score_mean"] == close(D.k.mean())
    data = D.assign(k=D.k.mask(D.index == 7, value))
    assert f"takes `k` as int64, which cannot hold {found}" in refused(model, data, features="k", **AMOUNT)


def test_levels_that_fit_two_columns_are_refused_until_one_is_named():
    data = D.assign(cars=D.k - 1, grade=D.index % 2 + D.y)
    features = data[["cars"]].assign(grade=pd.Categorical(data.grade, [2, 0, 1], ordered=True))
    model = lightgbm.LGBMClassifier(**LIGHTGBM).fit(features, D.y)
    data.to_csv("d.csv")
    data.to_parquet("d.parquet")
    auc = close(roc_auc_score(D.y, model.predict_proba(features)[:, 1]))
    for path in ("d.csv", "d.parquet"):
        assert "any of `cars`, `grade`" in refused(model, path)
        assert measured(model, path, source={"read": {"text": "grade"}})["auc"] == auc
    assert measured(model, features.assign(y=D.y))["auc"] == auc


def test_a_new_level_does_not_draw_another_columns_levels():
    features = pd.DataFrame({"plan": D.k, "grade": pd.Categorical(D.index % 3 + D.y + 1, ordered=True)})
    model = lightgbm.LGBMClassifier(**LIGHTGBM).fit(features, D.y, categorical_feature=["plan"])
    later = features.astype(int).assign(plan=np.where(D.x > 0, 4, D.k.clip(lower=2)), y=D.y)
    assert "any of `plan`, `grade`" in refused(model, later)
    own = model.predict_proba(features.assign(plan=later.plan))[:, 1]
    assert measured(model, later, source={"read": {"text": "grade"}})["score_mean"] == close(own.mean())


def test_levels_go_to_the_same_column_in_every_batch_and_sweep():
    data = loans(120_000).assign(grade=lambda d: d.index // 30_000 + 1)
    data["y"] = (data.z + data.grade % 2 > 1).astype(int)
    features = data[["k"]].assign(grade=pd.Categorical(data.grade, ordered=True))
    model = lightgbm.LGBMClassifier(**LIGHTGBM).fit(features, data.y)
    own = model.predict_proba(features)[:, 1]
    report = build(data, {"marginal": {"features": "grade", "as": "categorical"}}, model=model, score=None)
    assert metrics(report)["score_mean"] == close(own.mean())
    assert report["marginal-grade"].table.middle.between(own.min(), own.max()).all()


def test_gaps_that_could_mean_two_things_are_refused():
    jobs = pd.DataFrame({"job": pd.Series(["cook", None, np.nan, "clerk"] * 100, dtype=object)})
    model = make_pipeline(OneHotEncoder(), LogisticRegression()).fit(jobs, D.y)
    assert "both None and NaN" in refused(model, jobs.assign(y=D.y))
    model = catboost.CatBoostClassifier(cat_features=["job"], **CATBOOST).fit(jobs.fillna("none"), D.y)
    assert "no missing value in the category `job`" in refused(model, jobs.assign(y=D.y))
    assert measured(model, jobs.assign(y=D.y.mask(jobs.job.isna())))["n"] == 200


def test_empty_text_is_a_level_if_the_model_knows_it():
    features = D[["region"]].replace("east", "")
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression()).fit(features, D.y)
    features.assign(y=D.y).to_csv("d.csv")
    assert measured(model, "d.csv")["score_mean"] == close(model.predict_proba(features)[:, 1].mean())


def test_labels_that_were_read_as_numbers_are_not_passed_as_unknown():
    features = pd.DataFrame({"share": np.where(D.y ^ (D.k == 1), "10%", "25%")})
    features.assign(y=D.y).to_csv("d.csv")
    encoded = [OneHotEncoder(handle_unknown="ignore"), LogisticRegression()]
    for steps in (encoded, [catboost.CatBoostClassifier(cat_features=["share"], **CATBOOST)]):
        model = make_pipeline(FunctionTransformer(pd.DataFrame.copy), *steps).fit(features, D.y)
        assert "list the column in `read: {text" in refused(model, "d.csv")
        found = measured(model, "d.csv", source={"read": {"text": "share"}})
        assert found["score_mean"] == close(model.predict_proba(features)[:, 1].mean())


def test_a_long_code_is_not_taken_for_its_neighbour():
    features = pd.DataFrame({"account": 2**60 + 2 * D.y})
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression()).fit(features, D.y)
    features = features.mask(D[["x"]].to_numpy() > 1, 2**60 + 1)
    features.assign(y=D.y).to_csv("d.csv")
    for data in ("d.csv", features.assign(y=D.y)):
        report = build(data, {"marginal": "account"}, model=model, score=None, source={"read": {"text": "account"}})
        own = model.predict_proba(features)[:, 1]
        assert metrics(report)["score_mean"] == close(own.mean())
        assert set(report["marginal-account"].table.middle.round(9)) == set(own.round(9))


def test_xgboost_is_refused_where_it_would_misread_its_own_model(monkeypatch):
    towns = pd.DataFrame({"town": pd.Categorical(np.array(["Genève", "Köln", "Zürich"])[D.k - 1])})
    model = xgboost.XGBClassifier(n_estimators=2, enable_categorical=True).fit(towns, D.y)
    if not hasattr(xgboost.Booster, "get_categories"):
        assert "cannot tell their levels" in refused(model, towns.assign(y=D.y))
        return
    assert "beyond ASCII" in refused(model, towns.astype(str).assign(y=D.y)[D.k > 1])
    model.save_model("m.json")
    model.save_model("m.ubj")
    skops.io.dump(model, "m.skops")
    joblib.dump(model, "m.joblib", compress=3)
    monkeypatch.setattr(xgboost, "__version__", "2.1.4")
    for name in ("m.json", "m.ubj", "m.skops", "m.joblib"):
        with pytest.raises(mg.SpecError, match=r"the installed 2\.1\.4 would score it wrongly"):
            mg.build({"outcome": "y", "model": name}, data=D, allow_code=True)


def test_a_model_that_gives_no_score_for_a_row_is_refused():
    assert "as a fitted model" in refused(lightgbm.LGBMClassifier())
    assert "no mean for each row" in refused(sm.PHReg(D.amount, X).fit())


def test_a_wrapper_is_left_as_it_was_and_can_be_sent_to_workers():
    features = D[["x"]].assign(region=D.region.astype("category"))
    booster = lightgbm.LGBMClassifier(**LIGHTGBM)
    model = make_pipeline(booster).fit(features, D.y)
    scorer = pickle.loads(pickle.dumps(from_object(model, Fitting(None, None, None, False, ()))))
    assert scorer.predict(D[["x", "region"]]) == close(model.predict_proba(features))
    assert model[-1] is booster


# skops


def test_skops_trusts_nothing_that_runs_code_or_opens_files():
    # A SciPy distribution compiles source code from its own state when it is restored.
    search = RandomizedSearchCV(LogisticRegression(), {"C": scipy.stats.uniform(1, 2)}, n_iter=1, cv=2).fit(X, D.y)
    files = make_column_transformer((CountVectorizer(input="filename"), "region"))
    for model in (search, make_pipeline(files), FunctionTransformer(lightgbm.Booster), FunctionTransformer(np.load)):
        skops.io.dump(model, "m.skops")
        assert "--allow-code" in refused(Path("m.skops"))


@pytest.mark.parametrize(
    "kind",
    [
        "lightgbm.sklearn.Path",
        "xgboost.sklearn.DMatrix",
        "sklearn.pipeline.Parallel",
        "sklearn.tree._export.export_graphviz",
    ],
)
def test_skops_does_not_trust_a_name_for_the_module_it_is_in(kind):
    assert not skops_files._is_trusted(kind)
