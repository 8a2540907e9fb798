"""Each library that modelgram depends on, put to real use once.

`test_packaging.py` runs this file in an environment that has only the package, its extras and pytest.
"""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss

import modelgram as mg

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(400, 2)), columns=["a", "b"])
SCORES = expit(X.a - X.b)
Y = (RANDOM.random(400) < SCORES).astype(int)
SCORED = pd.DataFrame({"s": SCORES, "y": Y, "town": RANDOM.choice(["Besançon", "Orléans"], 400)})


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def brier(report):
    return report.metrics.set_index("name").value["brier"]


def assert_reads(data, rows=SCORED, **options):
    spec = {"outcome": "y", "score": "s", "diagnostics": [{"segment": {"by": "town"}}]}
    report = mg.build(spec, data=data, **options)
    assert brier(report) == pytest.approx(brier_score_loss(rows.y, rows.s))
    assert report["segment"].table.segment.tolist() == ["Besançon", "Orléans"]


def assert_scores_like(file, chances, **options):
    spec = {"outcome": "y", "model": file, "diagnostics": [{"marginal": {"features": "a"}}]}
    report = mg.build(spec, data=X.assign(y=Y), **options)
    assert brier(report) == pytest.approx(brier_score_loss(Y, chances), rel=1e-5)


def test_the_examples_build_as_images_and_as_charts(tmp_path):
    modelgram = [sys.executable, "-m", "modelgram"]
    subprocess.run([*modelgram, "examples", "examples"], check=True)
    subprocess.run([*modelgram, "build", "examples", "--backend", "plotnine", "--backend", "vegalite"], check=True)
    reports = sorted(path.parent.name for path in tmp_path.glob("site/*/results.json"))
    assert reports == sorted(path.stem for path in tmp_path.glob("examples/*.yaml"))
    assert (tmp_path / "site/mortgage/figures/marginal-fico.png").stat().st_size > 10_000
    assert json.loads((tmp_path / "site/leads/figures/roc.vl.json").read_text())["title"]


def test_a_data_frame():
    assert_reads(SCORED)


def test_text_in_a_windows_encoding():
    SCORED.to_csv("scores.csv", index=False, encoding="cp1252")
    assert_reads("scores.csv")


def test_a_workbook():
    SCORED.to_excel("scores.xlsx", index=False)
    assert_reads("scores.xlsx")


def test_parquet_with_an_arrow_schema():
    SCORED.astype({"town": "category"}).to_parquet("scores.parquet")
    assert_reads("scores.parquet")


def test_pyarrow():
    SCORED.to_feather("scores.feather")
    assert_reads("scores.feather")


def test_rdata():
    import rdata

    rdata.write_rds("scores.rds", SCORED.astype({"y": "int32", "town": "string"}))
    assert_reads("scores.rds")


def test_pyreadstat():
    import pyreadstat

    pyreadstat.write_sav(SCORED, "scores.sav")
    assert_reads("scores.sav")


def test_deltalake():
    import deltalake

    deltalake.write_deltalake("scores", SCORED)
    deltalake.DeltaTable("scores").delete("s < 0.3")
    assert_reads("scores", rows=SCORED[SCORED.s >= 0.3])


def test_spark(tmp_path, monkeypatch):
    from pyspark.sql import SparkSession

    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    SCORED.to_parquet("scores.parquet")
    with SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate() as session:
        assert_reads(session.read.parquet(str(tmp_path / "scores.parquet")), engine="spark")


def test_lightgbm():
    import lightgbm

    booster = lightgbm.train({"objective": "binary", "verbose": -1}, lightgbm.Dataset(X, Y), 5)
    booster.save_model("model.txt")
    assert_scores_like("model.txt", booster.predict(X))


def test_xgboost():
    import xgboost

    booster = xgboost.train({"objective": "binary:logistic"}, xgboost.DMatrix(X, Y), 5)
    booster.save_model("model.json")
    assert_scores_like("model.json", booster.predict(xgboost.DMatrix(X)))


def test_catboost():
    import catboost

    model = catboost.CatBoostClassifier(iterations=5, verbose=False, allow_writing_files=False).fit(X, Y)
    model.save_model("model.cbm")
    assert_scores_like("model.cbm", model.predict_proba(X)[:, 1])


def test_sklearn():
    import joblib

    model = LogisticRegression().fit(X, Y)
    joblib.dump(model, "model.joblib")
    assert_scores_like("model.joblib", model.predict_proba(X)[:, 1], allow_code=True)


def test_skops():
    import skops.io

    model = LogisticRegression().fit(X, Y)
    skops.io.dump(model, "model.skops")
    assert_scores_like("model.skops", model.predict_proba(X)[:, 1])


def test_onnx():
    import onnx
    from onnx import helper

    a, b, chance = (helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None, 1]) for name in "abp")
    nodes = [helper.make_node("Sub", ["a", "b"], ["odds"]), helper.make_node("Sigmoid", ["odds"], ["p"])]
    graph = helper.make_graph(nodes, "logistic", [a, b], [chance])
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), "model.onnx")
    assert_scores_like("model.onnx", SCORES)
