"""What a file leaves open (labels or codes, text or a gap) is settled by the model's own levels."""

from functools import partial
from pathlib import Path

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
import xgboost
from scipy.special import expit
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from support import build, close, metrics, refusal

pytestmark = [pytest.mark.filterwarnings("ignore"), pytest.mark.usefixtures("here")]

RANDOM = np.random.default_rng(0)
GROUP = RANDOM.integers(0, 4, 400)
Y = (RANDOM.random(400) < expit(np.array([2, -2, 1, -1])[GROUP])).astype(int)
LABELS = {1: "low", 2: "mid", 3: "high", 4: "top"}


def rows(*levels):
    """`x` is constant, so that each level has one score."""
    return pd.DataFrame({"x": 1.0, "c": pd.Series([levels[group] for group in GROUP]), "y": Y})


def fitted(model, data):
    features = data[["x", "c"]]
    return model.fit(features, Y), model.predict_proba(features)[:, 1]


def encoder(data, *steps):
    encoded = make_pipeline(*steps, OneHotEncoder(handle_unknown="ignore"))
    columns = make_column_transformer((encoded, ["c"]), remainder="passthrough")
    return fitted(make_pipeline(columns, LogisticRegression()), data)


def imputer(data):
    return encoder(data, SimpleImputer(strategy="most_frequent"))


def light(data):
    model = lightgbm.LGBMClassifier(n_estimators=5, min_data_per_group=5, verbose=-1, n_jobs=1)
    return fitted(model, data.astype({"c": "category"}))


def extreme(data):
    if not hasattr(xgboost.Booster, "get_categories"):
        pytest.skip("this XGBoost does not keep its levels")
    model = xgboost.XGBClassifier(n_estimators=5, enable_categorical=True, n_jobs=1)
    return fitted(model, data.astype({"c": "category"}))


def histogram(data):
    return fitted(HistGradientBoostingClassifier(max_iter=5, categorical_features=["c"]), data)


def cat(data, **options):
    options |= {"iterations": 15, "verbose": False, "allow_writing_files": False, "thread_count": 1}
    return fitted(catboost.CatBoostClassifier(cat_features=["c"], **options), data)


def graph(data):
    data = data.astype({"c": object}) if data.c.dtype.kind == "O" else data
    model, own = encoder(data)
    example = data[["x", "c"]].dropna()[:1].astype({"x": "float32"})
    Path("m.onnx").write_bytes(to_onnx(model, example, target_opset={"": 17, "ai.onnx.ml": 3}).SerializeToString())
    return "m.onnx", own


def formula(data):
    result = smf.logit("y ~ C(c)", data).fit(disp=0)
    return result, result.predict(data).to_numpy()


EVERY = [encoder, imputer, light, extreme, histogram, cat, graph, formula]


def assert_own(found, data, **spec):
    """Both the data's scores and those of a sweep over the levels are the library's."""
    model, own = found
    report = build(data, {"marginal": "c"}, model=model, score=None, **spec)
    assert metrics(report)["brier"] == close(np.mean((own - Y) ** 2), 1e-5)
    swept = report["marginal-c"].table.middle.to_numpy()
    distances = np.abs(swept[:, None] - own)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 1e-5


def stata(labels=LABELS):
    rows(1, 2, 3, 4).to_stata("d.dta", write_index=False, value_labels={"c": labels})
    return "d.dta"


def csv(*levels):
    rows(*levels).to_csv("d.csv", index=False)
    return "d.csv"


@pytest.mark.parametrize("as_labels", [True, False])
@pytest.mark.parametrize("fit", EVERY)
def test_a_model_gets_the_value_labels_or_the_codes_that_it_knows(fit, as_labels):
    data = stata()
    assert_own(fit(pd.read_stata(data) if as_labels else rows(1, 2, 3, 4)), data)


@pytest.mark.parametrize("fit", [encoder, light, extreme, cat])
@pytest.mark.parametrize("labels", [("0", "1", "2", "3+"), ("Île", "Nord", "Süd", "Est")])
def test_labels_may_look_like_codes_or_have_accents(fit, labels):
    data = stata(dict(enumerate(labels, 1)))
    assert_own(fit(rows(*labels)), data)
    assert_own(fit(rows(1, 2, 3, 4)), data)


@pytest.mark.parametrize("fit", [encoder, light, cat])
def test_labels_that_cannot_be_told_from_codes_are_refused(fit):
    data, found = stata({1: "4", 2: "3", 3: "2", 4: "1"}), fit(rows("4", "3", "2", "1"))
    assert "could be the value labels of `c` or their codes" in refusal(data, model=found[0], score=None)
    assert_own(found, data, source={"columns": {"c": "c || ''"}})
    assert_own(fit(rows("1", "2", "3", "4")), data, source={"columns": {"c": "c + 0"}})


def test_a_function_and_a_step_of_ones_own_get_codes():
    def by_code(table):
        return table.c.astype(str).map({"1": 0.8, "2": 0.2, "3": 0.7, "4": 0.3}).to_numpy()

    assert_own((by_code, by_code(rows(1, 2, 3, 4))), stata())
    found = encoder(rows(*LABELS.values()), FunctionTransformer(pd.DataFrame.copy))
    assert "as in `c: c || ''`" in refusal("d.dta", model=found[0], score=None)
    assert_own(found, "d.dta", source={"columns": {"c": "c || ''"}})


@pytest.mark.parametrize("fit", EVERY)
def test_na_among_digits_is_a_level_if_the_model_has_it(fit):
    assert_own(fit(rows("1", "2", "3", "NA")), csv("1", "2", "3", "NA"))


@pytest.mark.parametrize("levels", [("1", "2", "3", "NA"), ("a", "b", "c", "None")])
@pytest.mark.parametrize("fit", [encoder, imputer, light, histogram])
def test_what_pandas_read_as_a_gap_is_one(fit, levels):
    assert_own(fit(pd.read_csv(csv(*levels))), "d.csv")


@pytest.mark.parametrize("gap", ["NA", "."])
@pytest.mark.parametrize("fit", [encoder, light, extreme, graph])
def test_a_gap_among_digit_codes_is_one(fit, gap):
    assert_own(fit(rows("1", "2", "3", np.nan)), csv("1", "2", "3", gap))


def test_a_gap_among_lightgbms_plain_codes_is_one():
    features = pd.read_csv(csv("1", "2", "3", "NA"))[["x", "c"]]
    model = lightgbm.LGBMClassifier(n_estimators=5, min_data_per_group=5, verbose=-1, n_jobs=1)
    model.fit(features, Y, categorical_feature=["c"])
    assert_own((model, model.predict_proba(features)[:, 1]), "d.csv")


def test_na_may_be_a_level_of_lightgbms_ordered_category():
    ordered = rows("1", "2", "3", "NA").astype({"c": pd.CategoricalDtype(["1", "2", "3", "NA"], ordered=True)})
    model, own = light(ordered)
    for given in (model, make_pipeline(model)):
        report = build(csv("1", "2", "3", "NA"), model=given, score=None)
        assert metrics(report)["brier"] == close(np.mean((own - Y) ** 2))


def test_lightgbm_may_have_labels_in_one_column_and_their_codes_in_another():
    data = rows(1, 2, 3, 4).assign(x=np.roll(GROUP, 1) + 1)
    data.to_stata("d.dta", write_index=False, value_labels={"x": LABELS, "c": LABELS})
    model, own = light(data.assign(c=data.c.map(LABELS)))
    assert metrics(build("d.dta", model=model, score=None))["brier"] == close(np.mean((own - Y) ** 2))


def test_a_model_that_takes_no_gap_refuses_na():
    data, found = csv("1", "2", "3", "NA"), cat(rows("1", "2", "3", "nan"))
    assert "no missing value in the category `c`" in refusal(data, model=found[0], score=None)
    assert_own(found, data, source={"columns": {"c": "coalesce(c || '', 'nan')"}})
    result, own = formula(pd.read_csv(data, dtype={"c": object}))
    assert "`where`" in refusal(data, model=result, score=None)
    report = build(data, model=result, score=None, source={"where": "c IS NOT NULL"})
    assert metrics(report)["score_mean"] == close(np.nanmean(own))


@pytest.mark.parametrize("fit", [encoder, imputer, light, extreme, graph])
def test_empty_text_is_a_gap_to_a_model_without_that_level(fit):
    rows("a", "b", "c", "").to_stata("d.dta", write_index=False)
    assert_own(fit(rows("a", "b", "c", np.nan)), "d.dta")


@pytest.mark.parametrize("fit", [encoder, light, extreme, cat])
def test_a_text_files_gap_is_empty_text_to_a_model_with_that_level(fit):
    assert_own(fit(rows("a", "b", "c", "")), csv("a", "b", "c", ""))


@pytest.mark.parametrize("fit", [light, extreme])
def test_a_file_that_holds_both_keeps_empty_text_and_gaps_apart(fit):
    data = rows("", None, "a", "b")
    data.to_parquet("d.parquet")
    model, own = fit(data)
    assert metrics(build("d.parquet", model=model, score=None))["brier"] == close(np.mean((own - Y) ** 2), 1e-5)


@pytest.mark.parametrize("fit", [cat, partial(cat, one_hot_max_size=5)])
def test_catboost_refuses_a_column_in_which_it_knows_no_level(fit):
    found, data = fit(rows("01", "02", "03", "04")), rows(1, 2, 3, 4)
    assert "knows none of the values of `c`" in refusal(data, model=found[0], score=None)
    assert_own(found, data, source={"columns": {"c": "'0' || c"}})
    as_new = build(data, model=found[0], score=None, source={"columns": {"c": "'new'"}})
    assert metrics(as_new)["score_mean"] == close(found[0].predict_proba(data[["x", "c"]])[:, 1].mean())


def test_catboost_may_have_no_use_for_a_category():
    data = rows("a", "b", "c", "d").assign(x=GROUP)
    model, own = cat(data.assign(c="one"))
    assert metrics(build(data, model=model, score=None))["brier"] == close(np.mean((own - Y) ** 2))


def test_catboost_gets_dates_as_it_knew_them():
    days = ("2024-01-31", "2024-02-29", "2024-03-31", "2024-04-30")
    rows(*pd.to_datetime(days)).to_parquet("d.parquet")
    assert_own(cat(rows(*days)), "d.parquet")
