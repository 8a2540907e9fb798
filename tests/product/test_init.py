"""A spec that `init` completes gives the true numbers. Any other asks, and does not build."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.special import expit, softmax
from sklearn.metrics import r2_score, roc_auc_score
from support import SPECS, build, loans, metrics, refusal

import modelgram as mg
from modelgram.starter import reading, write_starter

pytestmark = pytest.mark.usefixtures("here")

ROWS = 600
RANDOM = np.random.default_rng(0)
FEATURES = {
    "customer_id": RANDOM.permutation(ROWS) + 1000,
    "member": RANDOM.integers(0, 2, ROWS),
    "age": RANDOM.integers(18, 80, ROWS),
    "utilisation": RANDOM.random(ROWS),
    "credit_score": RANDOM.integers(300, 850, ROWS),
    "region": RANDOM.choice(["north", "south", "east"], ROWS),
}
# This goes with the score more closely than the outcome does, as a model's inputs often do.
SMOKER = RANDOM.integers(0, 2, ROWS)
P = expit(-1.7 + 2 * SMOKER + RANDOM.normal(size=ROWS))
Y = (RANDOM.random(ROWS) < P).astype(int)
CUT = (P > 0.5).astype(int)
SURE = np.maximum(P, 1 - P)
AUC = roc_auc_score(Y, P)

TREES = np.array(["ash", "elm", "oak"])
CHANCES = softmax(1.5 * RANDOM.normal(size=(ROWS, 3)), axis=1)
CLASS = (RANDOM.random((ROWS, 1)) > CHANCES.cumsum(axis=1)).sum(axis=1)
LIKELIEST = CHANCES.argmax(axis=1)
CLASS_AUCS = [roc_auc_score(k == CLASS, CHANCES[:, k]) for k in range(3)]

MEAN = 100 + FEATURES["age"] + 20 * RANDOM.normal(size=ROWS)
AMOUNT = MEAN + 15 * RANDOM.normal(size=ROWS)


def coded(values, *labels):
    return np.array(labels)[values]


def yes(values):
    return coded(values, "no", "yes")


def bad(values):
    return coded(values, "good", "bad")


def by_class(pattern, labels=TREES):
    return {pattern.format(label): CHANCES[:, k] for k, label in enumerate(labels)}


def printed(*columns):
    return [json.dumps(row) for row in np.column_stack(columns).tolist()]


def init(columns, name="d.csv"):
    """What `init` tells the user."""
    frame = pd.DataFrame(columns)
    if name.endswith(".csv"):
        frame.to_csv(name, index=False)
    else:
        frame.to_parquet(name)
    return write_starter(name, Path("d.yaml"))


def spec():
    return yaml.safe_load(Path("d.yaml").read_text(encoding="utf-8"))


def values_of(metric, columns, name="d.csv"):
    """A metric for each event, from a spec that must be complete."""
    assert "Next:" in init(columns, name), Path("d.yaml").read_text(encoding="utf-8")
    with Path("d.yaml").open("a") as stream:
        stream.write("diagnostics: [summary]\n")
    return [row["value"] for row in mg.build("d.yaml").results["metrics"] if row["name"] == metric]


def asked(columns):
    """The candidates for each key that is asked for, from a spec that must not build."""
    assert "Fill in" in init(columns), Path("d.yaml").read_text(encoding="utf-8")
    with pytest.raises(mg.SpecError):
        mg.build("d.yaml")
    lines = [line.partition(": COLUMN   # perhaps ") for line in Path("d.yaml").read_text().splitlines()]
    return {key.removeprefix("# "): yaml.safe_load(f"[{listed}]") for key, _, listed in lines if listed}


def cases(layouts):
    return pytest.mark.parametrize("columns", layouts.values(), ids=layouts)


@cases(
    {
        "tidymodels": {".pred_class": yes(CUT), ".pred_no": 1 - P, ".pred_yes": P, "renewed": yes(Y)},
        "tidymodels 0/1": {".pred_class": CUT, ".pred_0": 1 - P, ".pred_1": P, "renewed": Y},
        "tidymodels, the other class alone": {".pred_no": 1 - P, "renewed": yes(Y)},
        "caret": {"pred": yes(CUT), "obs": yes(Y), "no": 1 - P, "yes": P, "rowIndex": np.arange(ROWS)},
        "H2O": {"predict": (P > 0.31).astype(int), "p0": 1 - P, "p1": P, "renewed": Y},
        "H2O booleans": {"predict": P > 0.31, "FALSE": 1 - P, "TRUE": P, "renewed": Y == 1},
        "PyCaret": {"renewed": Y, "prediction_label": CUT, "prediction_score": SURE},
        "PyCaret text": {"renewed": yes(Y), "prediction_label": yes(CUT), "prediction_score": SURE},
        "PyCaret booleans": {"renewed": Y == 1, "prediction_label": CUT == 1, "prediction_score": SURE},
        "PyCaret at 0.3": {"y": Y, "prediction_label": 1 * (P > 0.3), "prediction_score": np.where(P > 0.3, P, 1 - P)},
        "PyCaret never predicts it": {"y": Y, "prediction_label": 0 * Y, "prediction_score": 1 - P / 2},
        "PyCaret raw": {"renewed": Y, "prediction_label": CUT, "prediction_score_0": 1 - P, "prediction_score_1": P},
        "PyCaret 2": {"renewed": Y, "Label": CUT, "Score": SURE},
        "PyCaret 1": {"renewed": Y, "Label": CUT, "Score": P},
        "a true Label": {"Label": Y, "Score": P},
        "Spark as text": {
            "label": Y * 1.0,
            "rawPrediction": printed(-np.log(P / (1 - P)), np.log(P / (1 - P))),
            "probability": printed(1 - P, P),
            "prediction": CUT * 1.0,
        },
        "SAS logistic": {"BAD": Y, "F_BAD": Y, "I_BAD": CUT, "P_0": 1 - P, "P_1": P},
        "SAS output": {"BAD": Y, "_FROM_": Y, "_INTO_": CUT, "IP_0": 1 - P, "IP_1": P},
        "SAS Enterprise Miner": {"BAD": Y, "F_BAD": Y, "I_BAD": CUT, "U_BAD": CUT, "P_BAD1": P, "P_BAD0": 1 - P}
        | {"R_BAD1": Y - P, "V_BAD1": P**2, "V_BAD0": 1 - P**2}
        | {"EM_EVENTPROBABILITY": P, "EM_PROBABILITY": SURE, "EM_CLASSIFICATION": CUT},
        "Azure": {"renewed": Y, "Scored Labels": CUT, "Scored Probabilities": P},
        "Azure text": {"loan": bad(Y), "Scored Labels": bad(CUT), "Scored Probabilities": P},
        "scikit-learn": {"y_true": Y, "y_pred": CUT, "y_proba": P},
        "scikit-learn by position": {"renewed": yes(Y), "proba_0": 1 - P, "proba_1": P},
        "mlr3": {"truth": yes(Y), "response": yes(CUT), "prob.no": 1 - P, "prob.yes": P},
        "a cut that is called a label": {"renewed": Y, "label": CUT, "prob": P},
        "a cut of the other side": {"renewed": Y, "approved": 1 - CUT, "pd": P},
        "two that add up to 1": {"left": Y, "p_leave": P, "p_stay": 1 - P},
        "a score that names its class": {"loan": bad(Y), "p_bad": P},
        "a score that only ranks": {"target": Y, "score": 1000 * P},
        "an input named like an outcome": {"prior_default": SMOKER, "default": Y, "pd": P},
    }
)
def test_two_classes(columns):
    assert values_of("auc", FEATURES | columns) == pytest.approx([AUC])


@cases(
    {
        "tidymodels": {".pred_class": bad(CUT), ".pred_bad": P, ".pred_good": 1 - P, "loan": bad(Y)},
        "H2O": {"predict": bad(CUT), "bad": P, "good": 1 - P, "loan": bad(Y)},
        "PyCaret": {"loan": bad(Y), "prediction_label": bad(CUT), "prediction_score": SURE},
        "by position": {"actual": bad(Y), "proba_0": P, "proba_1": 1 - P},
        "1 and 2 by position": {"y_true": Y + 1, "y_pred": CUT + 1, "proba_0": 1 - P, "proba_1": P},
        "labels that differ in a sign": {"y": coded(Y, "<=50K", ">50K"), "p_<=50K": 1 - P, "p_>50K": P},
    }
)
def test_two_classes_with_no_obvious_event_are_both_assessed(columns):
    assert values_of("auc", FEATURES | columns) == pytest.approx([AUC, AUC])


@cases(
    {
        "tidymodels": {".pred_class": TREES[LIKELIEST], **by_class(".pred_{}"), "tree": TREES[CLASS]},
        "caret": {"pred": TREES[LIKELIEST], "obs": TREES[CLASS], **by_class("{}")},
        "H2O": {"predict": LIKELIEST + 1, **by_class("p{}", [1, 2, 3]), "tree": CLASS + 1},
        "PyCaret": {"tree": TREES[CLASS], "prediction_label": TREES[LIKELIEST], **by_class("prediction_score_{}")},
        "PyCaret 2": {"tree": TREES[CLASS], "Label": TREES[LIKELIEST], **by_class("Score_{}")},
        "Spark as text": {"label": CLASS, "probability": printed(CHANCES), "prediction": LIKELIEST},
        "SAS": {"tree": TREES[CLASS], "F_tree": TREES[CLASS], "I_tree": TREES[LIKELIEST], **by_class("P_tree{}")},
        "Azure": {
            "tree": TREES[CLASS],
            **by_class('Scored Probabilities for Class "{}"'),
            "Scored Labels": TREES[LIKELIEST],
        },
        "by position": {"y_true": TREES[CLASS], **by_class("proba_{}", range(3))},
        "1 to 3 by position": {"y_true": CLASS + 1, "y_pred": LIKELIEST + 1, **by_class("proba_{}", range(3))},
        "an unnamed likeliest class": {"winner": TREES[LIKELIEST], "tree": TREES[CLASS], **by_class("p_{}")},
    }
)
def test_several_classes(columns):
    assert sorted(values_of("auc", FEATURES | columns)) == pytest.approx(sorted(CLASS_AUCS))


@cases(
    {
        "tidymodels": {".pred": MEAN, ".pred_lower": MEAN - 9, ".resid": AMOUNT - MEAN, "price": AMOUNT},
        "caret": {"pred": MEAN, "obs": AMOUNT},
        "H2O": {"predict": MEAN, "price": AMOUNT},
        "PyCaret": {"price": AMOUNT, "prediction_label": MEAN},
        "PyCaret 2": {"price": AMOUNT, "Label": MEAN},
        "Spark": {"label": AMOUNT, "prediction": MEAN},
        "SAS": {"price": AMOUNT, "P_price": MEAN, "R_price": AMOUNT - MEAN, "EM_PREDICTION": MEAN},
        "Azure": {"price": AMOUNT, "Scored Labels": MEAN},
        "Azure forest": {"price": AMOUNT, "Scored Label Mean": MEAN, "Scored Label Standard Deviation": MEAN / 9},
        "scikit-learn": {"y_true": AMOUNT, "y_pred": MEAN},
        "mlr3": {"truth": AMOUNT, "response": MEAN},
        "the outcome is called a score": {"exam_score": AMOUNT, "prediction": MEAN},
        "y is a coordinate": {"x": P, "y": MEAN / 20, "price": AMOUNT, "predicted": MEAN},
    }
)
def test_amounts(columns):
    assert values_of("r2", FEATURES | columns) == pytest.approx([r2_score(AMOUNT, MEAN)])


def test_an_amount_with_few_values():
    quality = (AMOUNT / 30).round()
    assert values_of("r2", {"quality": quality, ".pred": MEAN / 30}) == pytest.approx([r2_score(quality, MEAN / 30)])


def test_spark_vectors():
    def vectors(*columns):
        return [{"type": 1, "size": None, "indices": None, "values": row} for row in np.column_stack(columns).tolist()]

    columns = {"features": vectors(P, MEAN), "label": Y * 1.0, "rawPrediction": vectors(-9 * P, 9 * P)}
    columns |= {"probability": vectors(1 - P, P), "prediction": CUT * 1.0}
    assert values_of("auc", columns, "d.parquet") == pytest.approx([AUC])


def test_a_repeated_column():
    frame = pd.DataFrame(np.column_stack([Y, P, P, P[::-1]]), columns=["y", "score", "score", "other_score"])
    assert values_of("auc", frame) == pytest.approx([AUC])


def test_no_other_column_is_taken_for_a_score_that_cannot_be_read():
    frame = pd.DataFrame(np.column_stack([Y, P, P / 2, P**2]), columns=["y", "score", "score", "other_score"])
    assert asked(frame) == {"score": ["score"]}


@pytest.mark.parametrize(
    ("columns", "key", "candidates"),
    [
        ({"y": Y, "pd_old": P**2, "pd_new": P}, "score", ["pd_old", "pd_new"]),
        ({"y": Y, "score": 1 - P}, "score", ["score"]),
        ({"y": Y, "proba_0": P, "proba_1": 1 - P}, "score", ["proba_0", "proba_1"]),
        ({"y": Y, "score": SURE}, "score", ["score"]),
        ({"truth": Y, "guess": CUT, "confidence": SURE}, "score", ["confidence"]),
        ({"y": Y, "pd": [*map(str, P[1:]), "tbc"], "risk_score": P**2}, "score", ["pd"]),
        ({"default": Y, "rate": P, "age": FEATURES["age"]}, "score", ["rate"]),
        ({"y_true": CLASS, "y_pred": LIKELIEST}, "score", ["y_pred"]),
        ({"y_true": 20 * CLASS + np.arange(ROWS) % 9, "y_pred": 20 * LIKELIEST + np.arange(ROWS) % 9}, "score", []),
        ({"y": CLASS, "prediction_label": LIKELIEST, "prediction_score": CHANCES.max(axis=1)}, "score", []),
        ({"actual": AMOUNT, "pred": np.log(MEAN)}, "score", ["pred"]),
        ({"y": [7, *Y[1:]], "pd": P}, "score", ["pd"]),
        (FEATURES | {"smoker": SMOKER, "prediction": CUT, "probability": P}, "outcome", ["smoker"]),
        ({"default": SMOKER, "renewed": Y, "score": 1000 * P}, "outcome", ["default", "renewed"]),
        ({"smoker": SMOKER, "renewed": Y, "prob": P}, "outcome", ["smoker", "renewed"]),
        ({"y": Y, "xgb": P, "bureau_score": 1000 * P**2}, "score", ["xgb", "bureau_score"]),
        ({"target": AMOUNT, "exam_score": MEAN}, "score", ["exam_score"]),
        (FEATURES | {"default": CUT, "pd": P}, "outcome", ["default"]),
        ({"default_12m": Y, "default_24m": Y | CUT, "pd": P}, "outcome", ["default_12m", "default_24m"]),
        ({"default": SMOKER, "renewed": Y, "prob": P}, "outcome", ["default", "renewed"]),
        ({"price": AMOUNT, "list_price": MEAN + P, "pred": MEAN}, "outcome", ["price", "list_price"]),
        ({"y": Y, "pd": P, "sample_weight": MEAN}, "weight", ["sample_weight"]),
        ({"claims": Y, "pred": P, "exposure": FEATURES["utilisation"]}, "exposure", ["exposure"]),
        ({"y": Y, "pd": P, "part": coded(np.arange(ROWS) % 2, "train", "test")}, "slices", ["part"]),
        ({"y": Y, ".pred_1": P, ".config": coded(np.arange(ROWS) % 2, "Model1", "Model2")}, "slices", [".config"]),
        ({"obs": Y, "p1": P, "rowIndex": np.arange(ROWS) // 2, "k": CLASS, "Resample": "Fold1"}, "slices", ["k"]),
    ],
)
def test_it_asks_where_it_is_unsure(columns, key, candidates):
    assert set(candidates) <= set(asked(columns)[key])


def test_it_asks_which_label_is_the_event():
    assert asked({"status": bad(Y), "score": P}) == {}
    assert "# positive: LABEL   # name the event: bad, good" in Path("d.yaml").read_text()


def test_it_guesses_nothing_that_is_not_obvious():
    assert asked({"a": [0.1, 0.5, 0.7], "b": [0.2, 0.6, 0.9], "status": ["good", "bad", "good"]}) == {
        "score": ["a", "b"]
    }
    assert spec().keys() == {"title", "data", "outcome"}


def test_a_few_rows_are_enough_where_there_is_no_other_candidate():
    y, p = [0, 0, 1, 0, 1, 0, 1, 1], np.array([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9])
    columns = {"renewed": y, "prediction_label": 1 * (p > 0.5), "prediction_score": np.maximum(p, 1 - p).round(1)}
    assert values_of("auc", columns) == pytest.approx([roc_auc_score(y, p)])


GRADES = {"grade": list("ABCD"), "pd": np.array([0.01, 0.02, 0.04, 0.08])}
LOANS, DEFAULTS = np.array([1000, 2000, 4000, 3000]), np.array([10, 40, 240, 240])


@cases(
    {
        "rates": GRADES | {"loans": LOANS, "default_rate": DEFAULTS / LOANS},
        "events": GRADES | {"n": LOANS, "n_defaults": DEFAULTS},
        "both": GRADES | {"obligors": LOANS, "defaults": DEFAULTS, "observed_rate": DEFAULTS / LOANS},
        "goods and bads": GRADES | {"goods": LOANS - DEFAULTS, "bads": DEFAULTS},
        "a row for each class": {
            "pd": np.tile(GRADES["pd"], 2),
            "bad": np.repeat([1, 0], 4),
            "n": [*DEFAULTS, *LOANS - DEFAULTS],
        },
    }
)
def test_a_table_of_grades_counts_its_cases(columns):
    assert values_of("actual_over_expected", columns) == pytest.approx([DEFAULTS.sum() / (GRADES["pd"] @ LOANS)])


def test_a_table_of_grades_with_an_exposure_too_is_asked_about():
    init(GRADES | {"policies": LOANS, "claims": DEFAULTS, "exposure": LOANS * 0.53})
    text = Path("d.yaml").read_text(encoding="utf-8")
    assert "# exposure: COLUMN   # perhaps exposure" in text
    assert "give the outcome `out_of: policies`" in text
    assert "score" not in spec()


def test_an_identifier_that_repeats_is_written_as_the_cluster():
    init({"id": np.maximum(np.arange(ROWS), 1), "loan_id": np.arange(ROWS) // 6, "score": P, "default": Y})
    assert spec()["cluster"] == "loan_id"


def test_a_count_with_an_unknown_name_is_asked_about():
    assert asked(GRADES | {"Anzahl": LOANS, "default_rate": DEFAULTS / LOANS}) == {"weight": ["Anzahl"]}


def test_a_row_of_totals_does_not_make_the_outcome_an_amount():
    assert "Next:" in init({"y": [*Y, Y.sum()], "pd": [*P, P.sum()]})
    assert (spec()["outcome"], spec()["score"]) == ("y", "pd")


def test_rows_are_sampled_from_all_through_a_sorted_file(monkeypatch):
    monkeypatch.setattr(reading, "_MOST_ROWS", 300)
    frame = pd.DataFrame(FEATURES | {"default": Y, "prob": P}).sort_values("default")
    assert values_of("auc", frame) == pytest.approx([AUC])


@pytest.mark.parametrize("odd", ['a "b"', "it's", "a: b # c", "a\nweight: age", "a\u2028b\x85c", "{a}, [b]", "\\ é 🙂"])
def test_names_and_labels_stay_text(odd):
    columns = {
        f"truth {odd}": coded(Y, odd, "x"),
        f"predicted {odd}": coded(CUT, odd, "x"),
        f"prob {odd}": SURE,
        odd: FEATURES["region"],
        "p_x": FEATURES["region"],
    }
    assert values_of("auc", columns, "d.parquet") == pytest.approx([AUC, AUC])
    assert spec().keys() == {"title", "data", "outcome", "score", "diagnostics"}


def test_the_spec_builds_as_it_is_and_links_its_schema(here, cli):
    columns = loans(100)[["s", "y", "x", "region", "day"]].rename(columns={"s": "PD score", "y": "defaulted"})
    columns.to_csv("my book.csv", sep=";")
    assert cli("init", "my book.csv")[0] == 0
    text = (here / "my book.yaml").read_text()
    assert (here / text.splitlines()[0].partition("$schema=")[2]).is_file()
    assert "PD score: Actual over expected" in cli("check", "my book.yaml")[1]


def test_the_data_is_found_from_another_folder(cli):
    cli("init", SPECS / "data" / "penguins.csv.gz", "--out", "reports/penguins.yaml")
    assert "Gentoo: Actual over expected" in cli("check", "reports/penguins.yaml")[1]


def test_no_file_is_overwritten(here, cli):
    (here / "modelgram.schema.json").write_text("mine")
    assert "Kept modelgram.schema.json" in init({"y": Y, "pd": P})
    (here / "d.yaml").write_text("mine too")
    assert cli("init", "d.csv")[0] == 2
    assert [(here / name).read_text() for name in ("modelgram.schema.json", "d.yaml")] == ["mine", "mine too"]


@pytest.mark.parametrize(
    "name", [".pred_class", "pred", "predict", "prediction", "prediction_label", "I_BAD", "_INTO_", "Scored Labels"]
)
def test_build_refuses_a_cut_that_is_named_as_a_prediction(name):
    assert "a cut of the score `s`" in refusal({name: CUT, "s": P}, "summary", outcome=name)


@pytest.mark.parametrize(
    ("columns", "keys"),
    [
        ({"y_pred": 1 - CUT, "s": P}, {"outcome": "y_pred"}),
        ({"yhat": CUT, "s": P.round(1)}, {"outcome": "yhat"}),
        ({"Label": CUT, "Score": P}, {"outcome": "Label", "score": "Score"}),
        ({"pred": CUT, "s": P, "t": MEAN}, {"outcome": "pred", "models": {"a": "t", "b": "s"}}),
        ({"pred": bad(1 * (P > 0.3)), "b": P, "g": 1 - P}, {"outcome": "pred", "score": {"bad": "b", "good": "g"}}),
        ({"pred": TREES[LIKELIEST], **by_class("{}")}, {"outcome": "pred", "score": {t: t for t in TREES}}),
        (
            {"pred": TREES[LIKELIEST], **by_class("{}")},
            {"outcome": {"column": "pred", "positive": "elm"}, "score": {t: t for t in TREES}},
        ),
    ],
)
def test_build_refuses_other_predicted_classes(columns, keys):
    assert "is named as a prediction" in refusal(columns, "summary", **keys)


def test_build_takes_a_perfect_score_and_a_prediction_of_another_model():
    for name in ("y", "Label", "predator"):
        assert metrics(build({name: CUT, "s": P}, "summary", outcome=name))["auc"] == 1
    assert metrics(build({"pred": Y, "s": P}, "summary", outcome="pred"))["auc"] == pytest.approx(AUC)
    build({"pred": TREES[CLASS], **by_class("{}")}, "summary", outcome="pred", score={t: t for t in TREES})


@pytest.mark.parametrize(
    "columns",
    [
        {"bad": Y, "pd": P, "is_train": SMOKER},
        {"bad": Y, "pd": P, "sample": coded(SMOKER, "DEV", "OOT")},
        {"actual": AMOUNT, "pred": np.log(MEAN)},
    ],
    ids=["a flag for training rows", "development and out of time", "a logarithm"],
)
def test_mixed_samples_and_scores_on_another_scale_are_asked_about(columns):
    pd.DataFrame(columns).to_csv("d.csv", index=False)
    assert "Fill in" in write_starter("d.csv", None)
