"""A real cluster of two workers on loopback gives DuckDB's numbers."""

import os
import socket
import sys

import deltalake
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from support import BINARY, SPECS, assert_same, build, loans, metrics, program

import modelgram as mg

pytestmark = pytest.mark.spark
D = loans(1200, ties=True).assign(region=lambda d: d.region.replace({"east": "${env:HOME} \\ 'é'", "north": " north "}))
D.loc[::97, ["x", "region"]] = np.nan


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    program("java")
    sql = pytest.importorskip("pyspark.sql")
    folder = tmp_path_factory.mktemp("spark")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable, SPARK_SCALA_VERSION="2.13")
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(folder),
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
    }
    session = sql.SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    yield session
    session.stop()


def on_spark(data, *diagnostics, source=(), **spec):
    spec = (
        {"outcome": "y", "data": dict(source), "diagnostics": list(diagnostics)}
        | ({} if "models" in spec else {"score": "s"})
        | spec
    )
    return mg.build(spec, data=data, engine="spark")


def test_every_binary_diagnostic_on_a_spark_frame(spark):
    spec = {"models": {"a": "s", "b": "t"}, "weight": "w"}
    before = spark.conf.get("spark.sql.variable.substitute"), spark.catalog.listTables()
    assert_same(
        build(spark.createDataFrame(D).repartition(3), *BINARY, "double_lift", **spec),
        build(D, *BINARY, "double_lift", **spec),
    )
    assert (spark.conf.get("spark.sql.variable.substitute"), spark.catalog.listTables()) == before
    assert spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3


def test_slices_expressions_and_exposure_on_parquet(spark, here):
    D.to_parquet("d", partition_cols=["k"], coerce_timestamps="us")
    source = {
        "where": "year(day) = 2024 and z > -2",
        "columns": {"ratio": "x / (k - 2)", "odd": "k % 2 = 1", "third": "k // (k - 1)"},
    }
    spec = {"exposure": "w", "slices": ["region"], "source": source}
    diagnostics = ["summary", "decile", "residuals", "lorenz", {"segment": {"by": ["ratio", "odd", "third"]}}]
    assert_same(on_spark("d", *diagnostics, **spec), build("d", *diagnostics, **spec))


@pytest.mark.parametrize("name", ["d.csv", "d.xlsx"])
def test_files_of_text(spark, here, name):
    typed = D.assign(
        s=D.s.map("{:.1%}".format), day=D.day.dt.strftime("%d/%m/%Y" if name.endswith("csv") else "%d%b%y")
    )
    typed.to_excel(name) if name.endswith("xlsx") else typed.to_csv(name, sep=";", decimal=",", index=False)
    diagnostics = ["summary", {"segment": {"by": ["x", "region"]}}, {"trend": {"by": "day", "period": "month"}}]
    assert_same(on_spark(name, *diagnostics), build(name, *diagnostics))


def test_a_delta_table_is_read_by_its_log_or_refused(spark, here):
    rows = D[["y", "s", "k"]]
    deltalake.write_deltalake("t", rows[:500])
    deltalake.write_deltalake("t", rows[500:], mode="overwrite")
    assert_same(on_spark("t", "summary"), build(rows[500:], "summary"))
    with pytest.raises(mg.SpecError, match="is a Delta table"):
        on_spark((here / "t").as_uri())
    rows.to_parquet("plain", partition_cols=["k"])
    segments = {"segment": {"by": "k"}}
    assert_same(on_spark((here / "plain").as_uri(), segments), build(rows, segments))


@pytest.mark.parametrize("name", ["d.parquet", "d.csv", "d.jsonl"])
def test_times_zones_accents_long_codes_lists_and_totals(spark, here, name):
    rows = loans(200).round(6)
    moments = rows.day + pd.to_timedelta(rows.index % 24, unit="h")
    data = rows[["amount", "expected"]].assign(
        t=moments.dt.tz_localize("Asia/Kolkata"),
        region=np.where(rows.k > 1, rows.region + " é", rows.region + "\u00a0e\u0301"),
        code=rows.k + 2**60,
        Code=0,
        pair=[[0.5, z] for z in rows.z],
    )
    data.loc[199, ["amount", "expected"]] = data[["amount", "expected"]][:199].sum()
    data.to_parquet("d.parquet", coerce_timestamps="us")
    data.to_csv("d.csv", index=False)
    data.assign(t=data.t.astype(str)).to_json("d.jsonl", orient="records", lines=True)
    source = {
        "where": "hour(t) <> 3 and t > timestamptz '2024-01-09 20:00:00+00'",
        "columns": {"z": "coalesce(pair[3], pair[2])"},
    }
    spec = {"outcome": "amount", "score": "expected", "source": source}
    diagnostics = [{"segment": {"by": ["region", "code", "z", "t"]}}]
    found, expected = on_spark(name, *diagnostics, **spec), build(data, *diagnostics, **spec)
    assert found.results["rows"]["excluded"]["being a total or an average"] == 1
    assert_same(found, expected)


def test_a_vector_joined_to_its_outcomes(spark, here):
    from pyspark.ml.linalg import Vectors

    rows = loans(100)
    vectors = [Vectors.sparse(2, {1: 1.0}), *(Vectors.dense(1 - s, s) for s in rows.s[1:])]
    scores = spark.createDataFrame(list(enumerate(vectors)), ["id", "probability"])
    scores.write.parquet(str(here / "scores"))
    rows[["y"]].set_axis(rows.index.map("{:03}".format)).to_csv("labels.csv", index_label="id")
    source = {"join": {"path": "labels.csv", "by": "id"}, "columns": {"s": "probability[2]"}}
    expected = build(rows.assign(s=rows.s.mask(rows.index == 0, 1)))
    for data in (scores, "scores", scores.toPandas()):
        assert_same(build(data, source=source), expected)


def test_files_of_a_folder(spark, here):
    (here / "region=prod/k=1").mkdir(parents=True)
    D[["y", "s", "region"]].to_parquet("region=prod/k=1/a.parquet")
    segments = {"segment": {"by": ["region", "k"]}}
    for path in (".", "region=prod"):
        assert_same(on_spark(path, segments), build(path, segments))
    D[["y", "s"]].to_parquet("region=prod/b.parquet")
    assert metrics(on_spark("region=prod"))["n"] == 2400
    with pytest.raises(mg.SpecError, match=r"`b\.parquet` has none"):
        on_spark("region=prod", segments)


def test_a_table_from_the_command_line(spark, here, cli):
    spark.createDataFrame(D).write.saveAsTable("scored")
    (here / "s.yaml").write_text("data: {table: scored}\noutcome: y\nscore: s\n")
    status, printed = cli("check", "s.yaml", "--engine", "spark")
    spark.sql("DROP TABLE scored")
    assert (status, printed.splitlines()[1]) == (0, repr(build(D)).splitlines()[1])


def test_a_model_is_scored_on_the_workers_and_swept(spark):
    data = D.dropna().reset_index(drop=True)
    model = LogisticRegression().fit(data[["x", "z", "k"]], data.y)
    diagnostics = ["decile", {"marginal": {"features": "k"}}]
    # Every band is smaller than the sample, so even the boxes must agree.
    assert_same(*(build(rows, *diagnostics, model=model, score=None) for rows in (spark.createDataFrame(data), data)))


def test_an_example_with_a_reference(spark):
    assert_same(*(mg.build(SPECS / "quarterly.yaml", engine=engine) for engine in ("spark", "duckdb")))


def test_buckets(spark, monkeypatch):
    monkeypatch.setattr("modelgram.grammar.limits.EXACT_ROWS", 5000)
    data = loans(30_000)
    one, other = build(spark.createDataFrame(data)), build(data)
    assert any("ordered buckets" in note for note in one.notes)
    pd.testing.assert_frame_equal(one.metrics, other.metrics, rtol=1e-9)


def test_spark_connect(spark):
    from pyspark.sql.connect.session import SparkSession

    remote = SparkSession(f"sc://127.0.0.1:{spark.conf.get('spark.connect.grpc.binding.port')}")
    diagnostics = ["decile", "roc", {"segment": {"by": "region"}}]
    rows = remote.createDataFrame(D)
    assert_same(build(rows, *diagnostics, slices="k"), build(D, *diagnostics, slices="k"))
    drift = mg.stability(rows, score="s", reference=remote.createDataFrame(D[:400]))
    pd.testing.assert_frame_equal(drift.table, mg.stability(D, score="s", reference=D[:400]).table)
    with pytest.raises(mg.SpecError, match="no order to match it by"):
        mg.roc(rows, D.y, "s")
