"""One table over libraries, wrappers and data formats: our score equals the library's own prediction."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import catboost
import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
import skops.io
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost
from scipy import sparse
from scipy.special import expit
from skl2onnx import to_onnx
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier, VotingClassifier, VotingRegressor
from sklearn.feature_selection import SelectKBest, mutual_info_classif
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import BayesianRidge, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler, TargetEncoder
from statsmodels.discrete.truncated_model import HurdleCountModel
from statsmodels.miscmodels.ordinal_model import OrderedModel
from support import close

import modelgram as mg

pytestmark = pytest.mark.filterwarnings("ignore")
ROWS = 400


def policies():
    random = np.random.default_rng(0)

    def draw(*values):
        return pd.Series(np.array(values, dtype=object)[random.integers(0, len(values), ROWS)], dtype=object)

    d = pd.DataFrame(
        {
            "x": random.normal(size=ROWS).round(3),
            "cars": random.integers(1, 5, ROWS),
            "plan": random.integers(1, 4, ROWS),
            "grade": pd.Categorical(draw(1, 2, 3, 4, 5).astype(int), ordered=True),
            "zone": pd.Categorical(draw(1, 2, 3, 4).astype(int), [3, 1, 4, 2]),
            "region": pd.Categorical(draw("south", "north", "east", None), ["south", "north", "east"]),
            "town": pd.Categorical(draw("Zürich", "Bern", "Genève")),
            "ratio": pd.Categorical(draw(0.1, 0.25, 2.0).astype(float)),
            "code": draw("1", "2", "3", "4", "5"),
            "version": draw("1.1", "1.10", "2.0"),
            "month": draw("01", "02", "10"),
            "job": draw("clerk", "cook", None),
            "owner": random.random(ROWS) < 0.5,
            "insured": draw(True, False, None).astype("boolean"),
            "children": draw(0, 1, 2, None).astype("Int64"),
            "score": np.where(random.random(ROWS) < 0.3, -999, random.normal(size=ROWS).round(3)),
            "years": random.uniform(0.1, 1, ROWS).round(4),
            "discount": random.uniform(0.5, 1.5, ROWS).round(2),
        }
    )
    d["batch"] = d.index // 20
    d["gappy_code"] = d.code.mask(d.index % 9 == 0)
    risk = d.x / 2 + sum(pd.factorize(d[name])[0] % 2 - 0.5 for name in d.columns[1:15]) + (d.score == -999)
    d["y"] = (random.random(ROWS) < expit(risk)).astype(int)
    d["status"] = np.where(d.y, "bad", "good")
    d["claims"] = random.poisson(3 * d.years * np.exp(risk / 4))
    d["level"] = np.digitize(risk + random.normal(size=ROWS), [-0.5, 1])
    d["size"] = pd.Categorical.from_codes(d.level, ["small", "medium", "large"], ordered=True)
    return d


D = policies()
LOG_YEARS = np.log(D.years)
BAD = {"outcome": {"column": "status", "positive": "bad"}}
AMOUNT = {"outcome": {"column": "claims", "type": "continuous"}}
RATE = {"outcome": "claims", "exposure": "years"}


@dataclass
class Case:
    model: object
    """A fitted object, or the name of its file."""
    own: object
    """The library's own scores."""
    spec: dict = field(default_factory=dict)
    tolerance: float = 1e-6


CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


def classifier(model, *columns, **options):
    features = D[list(columns)]
    return Case(model.fit(features, D.y, **options), model.predict_proba(features)[:, 1])


def saved(found, name):
    """The same case, with its model in a file."""
    if name.endswith(".skops"):
        skops.io.dump(found.model, name)
    else:
        getattr(found.model, "booster_", found.model).save_model(name)
    return Case(name, found.own, found.spec)


def exported(model, features, own, spec, **options):
    Path("m.onnx").write_bytes(to_onnx(model, features[:1], **options).SerializeToString())
    return Case("m.onnx", own, spec, 1e-4)


def lgbm(kind=lightgbm.LGBMClassifier, **options):
    return kind(n_estimators=6, min_child_samples=5, min_data_per_group=5, verbose=-1, n_jobs=1, **options)


def xgb(kind=xgboost.XGBClassifier, **options):
    return kind(n_estimators=6, enable_categorical=True, n_jobs=1, **options)


def cat(kind=catboost.CatBoostClassifier, **options):
    return kind(iterations=12, verbose=False, allow_writing_files=False, thread_count=1, **options)


def needs_levels_from_xgboost():
    if not hasattr(xgboost.Booster, "get_categories"):
        pytest.skip("XGBoost keeps its levels from 3.1")


def one_hot(*steps):
    return make_pipeline(*steps, OneHotEncoder(handle_unknown="ignore"), LogisticRegression())


def passing(*columns):
    transformer = make_column_transformer((StandardScaler(), ["x"]), ("passthrough", list(columns)))
    return transformer.set_output(transform="pandas")


# Boosters with categories, inside each wrapper.

WRAPPERS = {
    "alone": lambda model: model,
    "pipeline": make_pipeline,
    "after_a_transformer": lambda model: make_pipeline(passing("cars", "zone", "region"), model),
    "after_a_function": lambda model: make_pipeline(FunctionTransformer(pd.DataFrame.copy), model),
    "search": lambda model: GridSearchCV(model, {"learning_rate": [0.2]}, cv=2),
    "calibrated": lambda model: CalibratedClassifierCV(make_pipeline(model), cv=2),
    "voting": lambda model: VotingClassifier([("one", model), ("two", model)], voting="soft"),
    "stacking": lambda model: StackingClassifier([("one", model)], cv=2),
}


def wrapped(library, wrapper):
    if library is xgb:
        needs_levels_from_xgboost()
    return classifier(wrapper(library()), "x", "cars", "zone", "region")


for name, wrapper in WRAPPERS.items():
    CASES[f"lightgbm_{name}"] = partial(wrapped, lgbm, wrapper)
    CASES[f"xgboost_{name}"] = partial(wrapped, xgb, wrapper)


@case
def lightgbm_frozen():
    found = classifier(lgbm(), "x", "zone", "region")
    return classifier(CalibratedClassifierCV(FrozenEstimator(found.model)), "x", "zone", "region")


@case
def catboost_in_a_pipeline():
    features = ["x", "owner", "month"]
    return classifier(make_pipeline(cat()), *features, catboostclassifier__cat_features=features[1:])


# LightGBM


@case
def lightgbm_count_before_an_ordered_category():
    return saved(classifier(lgbm(), "cars", "grade", "x"), "m.txt")


@case
def lightgbm_integer_category_before_a_category():
    return saved(classifier(lgbm(), "plan", "zone", "x", categorical_feature=["plan", "zone"]), "m.txt")


@case
def lightgbm_levels_of_every_type():
    features = D[["cars", "ratio", "town", "children", "insured"]].assign(
        owner=D.owner.astype("category"), version=D.version.astype("category"), month=D.month.astype("category")
    )
    model = lgbm().fit(features, D.y)
    return saved(Case(model, model.predict_proba(features)[:, 1]), "m.txt")


@case
def lightgbm_on_a_matrix_given_categories():
    matrix = D[["zone", "x"]].to_numpy(float)
    model = lgbm().fit(matrix, D.y, categorical_feature=[0])
    return saved(Case(model, model.predict_proba(matrix)[:, 1], {"features": ["zone", "x"]}), "m.txt")


@case
def lightgbm_with_an_init_score():
    model = lgbm(lightgbm.LGBMRegressor, objective="poisson").fit(D[["x", "zone"]], D.claims, init_score=LOG_YEARS)
    return saved(Case(model, model.predict(D[["x", "zone"]]), RATE | {"offset": True}), "m.txt")


@case
def lightgbm_with_named_classes():
    found = saved(classifier(lgbm(), "x", "zone"), "m.txt")
    return Case(found.model, found.own, BAD | {"classes": ["good", "bad"]})


# XGBoost


@case
def xgboost_levels_of_every_type():
    needs_levels_from_xgboost()
    return saved(classifier(xgb(), "cars", "grade", "zone", "town", "children", "insured", "owner"), "m.ubj")


def with_margin(objective, wrapper=None):
    features, claims = D[["x", "cars"]], D.claims + 0.5
    model = xgb(xgboost.XGBRegressor, objective=objective).fit(features, claims, base_margin=LOG_YEARS)
    found = Case(model, model.predict(features, base_margin=LOG_YEARS) / D.years, RATE | {"offset": True}, 1e-5)
    if wrapper:
        found.model = wrapper(model, features, claims)
        return found
    return Case(saved(found, "m.json").model, found.own, found.spec, found.tolerance)


def searched(model, features, claims):
    return GridSearchCV(model, {"n_jobs": [1]}, cv=2).fit(features, claims, base_margin=LOG_YEARS)


def voted(model, features, claims):
    return VotingRegressor([("one", FrozenEstimator(model))]).fit(features, claims)


for objective in ("count:poisson", "reg:gamma", "reg:tweedie"):
    CASES[f"xgboost_margin_{objective.partition(':')[2]}"] = partial(with_margin, objective)
CASES["xgboost_margin_object"] = partial(with_margin, "count:poisson", lambda model, *_: model)
CASES["xgboost_margin_pipeline"] = partial(with_margin, "count:poisson", lambda model, *_: make_pipeline(model))
CASES["xgboost_margin_search"] = partial(with_margin, "count:poisson", searched)
CASES["xgboost_margin_voting"] = partial(with_margin, "count:poisson", voted)


@case
def xgboost_on_the_rate():
    model = xgb(xgboost.XGBRegressor, objective="count:poisson")
    model.fit(D[["x"]], D.claims / D.years, sample_weight=D.years)
    return saved(Case(model, model.predict(D[["x"]]), RATE | {"offset": False}), "m.json")


@case
def xgboost_softmax_with_a_missing_code():
    model = xgb(objective="multi:softmax", missing=-999).fit(D[["x", "score"]], D.level)
    return Case(model, model.predict_proba(D[["x", "score"]])[:, 2], {"outcome": {"column": "level", "positive": 2}})


@case
def xgboost_file_with_a_missing_code():
    found = xgboost_softmax_with_a_missing_code()
    return saved(Case(found.model, found.own, found.spec | {"missing": -999}), "m.json")


@case
def xgboost_on_sparse_rows():
    rows = sparse.csr_matrix(D[["owner", "x"]].to_numpy(float))
    model = xgb().fit(rows, D.y)
    return saved(Case(model, model.predict_proba(rows)[:, 1], {"features": ["owner", "x"], "missing": 0}), "m.json")


@case
def xgboost_linear():
    rows = xgboost.DMatrix(D[["x", "zone"]].astype(float), D.y)
    model = xgboost.train({"booster": "gblinear", "objective": "reg:logistic", "nthread": 1}, rows, 3)
    return saved(Case(model, model.predict(rows), BAD | {"classes": ["good", "bad"]}), "m.json")


@case
def xgboost_under_a_transformed_target():
    needs_levels_from_xgboost()
    model = TransformedTargetRegressor(xgb(xgboost.XGBRegressor), func=np.log1p, inverse_func=np.expm1)
    return Case(model.fit(D[["x", "zone"]], D.claims), model.predict(D[["x", "zone"]]), AMOUNT)


# CatBoost


def catboost_labels(**columns):
    features = D[["x", "owner", "month", "version", "zone"]].assign(**columns)
    model = cat().fit(features, D.y, cat_features=list(features.columns[1:]))
    return saved(Case(model, model.predict_proba(features)[:, 1]), "m.cbm")


CASES["catboost_boolean_category"] = catboost_labels
CASES["catboost_fitted_on_text"] = partial(
    catboost_labels, owner=D.owner.astype(str), zone=D.zone.astype(float).astype(str)
)
CASES["catboost_fitted_on_numbers"] = partial(catboost_labels, month=D.month.astype(int))


@case
def catboost_on_a_matrix():
    matrix = D[["x", "version"]].to_numpy()
    model = cat().fit(matrix, D.y, cat_features=[1])
    return saved(Case(model, model.predict_proba(matrix)[:, 1], {"features": ["x", "version"]}), "m.cbm")


@case
def catboost_with_a_baseline():
    model = cat(catboost.CatBoostRegressor, loss_function="Poisson").fit(D[["x"]], D.claims, baseline=LOG_YEARS)
    totals = model.predict(catboost.Pool(D[["x"]], baseline=LOG_YEARS))
    return saved(Case(model, totals / D.years, RATE | {"offset": True}), "m.cbm")


@case
def catboost_with_uncertainty():
    model = cat(catboost.CatBoostRegressor, loss_function="RMSEWithUncertainty").fit(D[["x"]], D.claims)
    return saved(Case(model, model.predict(D[["x"]])[:, 0], AMOUNT), "m.cbm")


# scikit-learn


@case
def encoder_with_none_as_a_level():
    return classifier(one_hot(), "job", "code")


@case
def encoder_with_levels_of_every_type():
    return classifier(one_hot(), "gappy_code", "region", "ratio", "owner", "version", "zone")


@case
def encoder_after_an_imputer():
    return classifier(one_hot(SimpleImputer(strategy="constant")), "job", "gappy_code")


@case
def encoder_after_an_imputer_of_none():
    return classifier(one_hot(SimpleImputer(missing_values=None, strategy="most_frequent")), "job", "code")


@case
def encoder_after_a_function():
    return classifier(one_hot(FunctionTransformer(pd.DataFrame.copy)), "job", "code", "owner")


@case
def encoders_in_a_union():
    union = make_union(OrdinalEncoder(encoded_missing_value=-1), TargetEncoder())
    return classifier(make_pipeline(union, LogisticRegression()), "job", "version")


@case
def encoder_on_a_matrix():
    matrix = D[["job", "version"]].to_numpy()
    model = one_hot().fit(matrix, D.y)
    return Case(model, model.predict_proba(matrix)[:, 1], {"features": ["job", "version"]})


@case
def nullable_columns():
    return classifier(make_pipeline(SimpleImputer(), LogisticRegression()), "children", "insured", "x")


@case
def skops_with_a_selector():
    model = make_pipeline(SelectKBest(k=3), SelectKBest(mutual_info_classif, k=2), LogisticRegression())
    return saved(classifier(model, "x", "cars", "plan", "owner"), "m.skops")


@case
def skops_with_columns_by_type():
    columns = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_include=[object, "category"])),
        (StandardScaler(), make_column_selector(dtype_include=np.number)),
    )
    return saved(classifier(make_pipeline(columns, LogisticRegression()), "x", "zone", "code"), "m.skops")


@case
def skops_with_categorical_boosting():
    return saved(classifier(HistGradientBoostingClassifier(max_iter=5), "x", "zone", "region"), "m.skops")


@case
def skops_with_a_searched_booster():
    model = GridSearchCV(lgbm(), {"learning_rate": [0.2]}, scoring="roc_auc", cv=2)
    return saved(classifier(model, "x", "zone", "region"), "m.skops")


# ONNX

MATRIX = D[["x", "cars"]].to_numpy("float32")
ON_MATRIX = {"features": ["x", "cars"]}


@case
def onnx_with_text_codes_and_gaps():
    features = D[["gappy_code", "version"]]
    model = one_hot().fit(features, D.y)
    return exported(model, features.fillna("1"), model.predict_proba(features)[:, 1], {})


@case
def onnx_with_whole_numbers_as_text():
    features = pd.DataFrame(
        {"children": D.children.astype(object).fillna("").astype(str), "owner": D.owner.astype(str)}
    )
    model = one_hot().fit(features, D.y)
    return exported(model, features, model.predict_proba(features)[:, 1], {})


@case
def onnx_with_a_spread():
    model = BayesianRidge().fit(MATRIX, D.claims)
    return exported(model, MATRIX, model.predict(MATRIX), AMOUNT | ON_MATRIX, options={"return_std": True})


def onnx_classes(model, **options):
    model.fit(MATRIX, D.status)
    return exported(model, MATRIX, model.predict_proba(MATRIX)[:, 0], BAD | ON_MATRIX, options=options)


CASES["onnx_without_a_zipmap"] = partial(onnx_classes, KNeighborsClassifier(ROWS), zipmap=False)
CASES["onnx_calibrated"] = partial(onnx_classes, CalibratedClassifierCV(LogisticRegression(), cv=2), zipmap=False)
CASES["onnx_with_an_output_for_each_class"] = partial(onnx_classes, LogisticRegression(), zipmap="columns")
CASES["onnx_with_its_labels_last"] = partial(onnx_classes, LogisticRegression(), zipmap=False, output_class_labels=True)


@case
def onnx_from_catboost_with_a_log_link():
    model = cat(catboost.CatBoostRegressor, loss_function="Poisson").fit(MATRIX, D.claims)
    model.save_model("m.onnx", format="onnx")
    return Case("m.onnx", model.predict(MATRIX), AMOUNT | ON_MATRIX, 1e-5)


@case
def onnx_from_catboost_with_unsorted_classes():
    model = cat(class_names=["small", "medium", "large"]).fit(MATRIX, D["size"].astype(str))
    model.save_model("m.onnx", format="onnx")
    spec = {"outcome": {"column": "size", "positive": "large"}} | ON_MATRIX
    return Case("m.onnx", model.predict_proba(MATRIX)[:, 2], spec, 1e-5)


# statsmodels

DESIGN = sm.add_constant(D[["x", "cars"]])


def counts(kind, **options):
    result = kind(D.claims, DESIGN, **options).fit(disp=0)
    return Case(result, result.predict(DESIGN, exposure=1.0), RATE if options else AMOUNT)


for kind in (sm.NegativeBinomial, sm.NegativeBinomialP, sm.GeneralizedPoisson, sm.ZeroInflatedPoisson):
    CASES[f"statsmodels_{kind.__name__}"] = partial(counts, kind, exposure=D.years)
CASES["statsmodels_hurdle"] = partial(counts, HurdleCountModel)
CASES["statsmodels_offset_of_the_exposure"] = partial(counts, sm.Poisson, offset=LOG_YEARS.to_numpy())


@case
def statsmodels_inflated_by_a_column():
    result = sm.ZeroInflatedPoisson(D.claims, DESIGN, exog_infl=DESIGN[["const", "x"]]).fit(disp=0)
    return Case(result, result.predict(DESIGN, exog_infl=DESIGN[["const", "x"]]), AMOUNT)


@case
def statsmodels_ordered():
    result = OrderedModel(D["size"], D[["x", "cars"]]).fit(disp=0, method="bfgs")
    return Case(result, result.predict(D[["x", "cars"]])[2], {"outcome": {"column": "size", "positive": "large"}})


@case
def statsmodels_ordered_on_a_matrix():
    result = OrderedModel(D.level.to_numpy() + 1, MATRIX).fit(disp=0, method="bfgs")
    return Case(
        result,
        result.predict(MATRIX)[:, 0],
        {"outcome": {"column": "level", "positive": 0}, "classes": [0, 1, 2]} | ON_MATRIX,
    )


@case
def statsmodels_formula_with_levels_of_every_type():
    result = smf.logit("y ~ x + zone + code + owner + C(cars) + I(version == '1.10')", D).fit(disp=0)
    return Case(result, result.predict(D))


@case
def statsmodels_with_an_offset_beside_its_exposure():
    offset = np.log(D.discount)
    result = smf.glm("claims ~ x", D, family=sm.families.Poisson(), offset=offset, exposure=D.years).fit()
    return Case(result, result.predict(D, offset=offset, exposure=D.years) / D.years, RATE)


@case
def statsmodels_without_its_data():
    result = sm.NegativeBinomial(D.claims, DESIGN).fit(disp=0)
    own = result.predict(DESIGN)
    result.remove_data()
    return Case(result, own, AMOUNT)


@pytest.fixture(scope="module")
def formats(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    D.to_csv(folder / "d.csv", index=False)
    D.to_parquet(folder / "d.parquet")
    # The same levels in another order, which a library that goes by codes would misread.
    turned = {name: D[name].cat.reorder_categories(D[name].cat.categories[::-1]) for name in ("zone", "region")}
    return {
        "csv": folder / "d.csv",
        "parquet": folder / "d.parquet",
        "pandas": D,
        "pandas, nullable": D.assign(**turned).convert_dtypes(),
        "polars": pl.from_pandas(D.astype({"grade": int, "zone": int, "ratio": float})),
    }


@pytest.mark.parametrize("name", CASES)
def test_our_score_is_the_librarys_own(name, formats, here):
    """The rows are in small batches, so a score that is wrong, or in the wrong row, moves its batch's mean."""
    found = CASES[name]()
    by_batch = {"segment": {"by": "batch", "as": "categorical", "max_levels": ROWS}}
    spec, model = {"outcome": "y", "diagnostics": [by_batch]} | found.spec, found.model
    if isinstance(model, str):
        spec, model = spec | {"model": model}, None
    weights = D.years if "exposure" in spec else np.ones(ROWS)
    expected = np.bincount(D.batch, weights * np.asarray(found.own)) / np.bincount(D.batch, weights)
    for label, data in formats.items():
        (result,) = mg.build(spec, data=data, model=model)
        means = result.table.sort_values("segment", key=pd.to_numeric).score_mean
        assert means.to_numpy() == close(expected, found.tolerance), label
