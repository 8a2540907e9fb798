"""Lists can be indexed; other odd columns are read or refused where they are used, and never looked at elsewhere."""

import json
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import assert_same, build, loans, metrics, program, refusal, table

D = loans(60)[["y", "s", "k"]].round(6)
PAIRS = [[1 - s, s] for s in D.s]
SECOND = {"source": {"columns": {"p": "probability[2]"}}, "score": "p"}


def test_a_list_is_indexed_from_1_in_every_format(here):
    lists = D.assign(probability=PAIRS)
    arrays = D.assign(probability=list(np.array(PAIRS)))
    lists.to_parquet("d.parquet")
    lists.to_feather("d.feather")
    lists.to_json("d.jsonl", orient="records", lines=True)
    lists.to_csv("lists.csv")
    arrays.to_csv("arrays.csv")
    lists.to_excel("d.xlsx")
    fixed = pl.from_pandas(lists).cast({"probability": pl.Array(pl.Float64, 2)})
    for data in (lists, arrays, fixed, lists.astype({"probability": str}), *here.iterdir()):
        assert_same(build(data, **SECOND), build(D.assign(p=D.s), score="p"))


def test_sparks_vectors_dense_and_sparse(here):
    dense = [{"type": 1, "size": None, "indices": None, "values": pair} for pair in PAIRS]
    sparse = [{"type": 0, "size": 2, "indices": [index], "values": [1.0]} for index in (0, 1)]
    pq.write_table(pa.table({"y": D.y, "probability": sparse + dense[2:]}), "d.parquet")
    assert metrics(build("d.parquet", **SECOND))["score_mean"] == pytest.approx((D.s[2:].sum() + 1) / 60)
    rows = [{"y": y, "probability": {"type": 1, "values": pair}} for y, pair in zip(D.y, PAIRS, strict=True)]
    (here / "d.json").write_text("\n".join(map(json.dumps, rows)))
    assert metrics(build("d.json", **SECOND))["score_mean"] == pytest.approx(D.s.mean())


def test_a_list_is_no_score_and_has_no_element_0():
    data = D.assign(probability=PAIRS)
    assert "as in `{p: 'probability[2]'}`" in refusal(data, score="probability")
    assert "counted from 1" in refusal(data, score="p", source={"columns": {"p": "probability[0]"}})


def test_text_is_still_indexed_by_character():
    found = table(D.assign(g="A1"), {"segment": {"by": "letter"}}, source={"columns": {"letter": "g[1]"}})
    assert found.segment.tolist() == ["A"]


@pytest.mark.parametrize("dtype", ["float16", ">f8", ">i4", "longdouble", "Sparse[int]", "halffloat[pyarrow]"])
def test_unusual_numbers_are_read(dtype):
    values = D.k.to_numpy().astype(dtype) if dtype[0] == ">" else D.k.astype(dtype)
    assert table(D.assign(f=values), {"segment": {"by": "f"}}).segment.tolist() == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("values", "found"),
    [
        (D.k + 1j, "complex numbers"),
        ([b"a"] * 60, "bytes"),
        (np.array([b"a"] * 60), "bytes"),
        (pd.Series(["\ud800"] * 60, dtype=object), "text that is not valid Unicode"),
    ],
    ids=["complex", "objects", "fixed width", "surrogates"],
)
def test_what_cannot_be_a_field_is_refused_or_passed_over(values, found):
    data = D.assign(f=values)
    assert f"found {found}" in refusal(data, {"segment": {"by": "f", "as": "categorical"}})
    assert_same(build(data, "weak_spots"), build(D, "weak_spots"))


def test_an_arrow_type_that_no_engine_has():
    data = pa.table(D).append_column("f", pa.array([[np.float16(1)]] * 60, pa.list_(pa.float16())))
    assert "found the Arrow type list" in refusal(data, {"segment": {"by": "f"}})
    assert_same(build(data, "weak_spots"), build(D, "weak_spots"))


def test_polars_own_types(here):
    data = pl.from_pandas(D).with_columns(wide=pl.col("k").cast(pl.Int128) * 10**18 * 10**6 + 1)
    data.write_ipc("d.arrow")
    data.write_parquet("d.parquet")
    with_objects = data.with_columns(thing=pl.Series([object()] * 60, dtype=pl.Object))
    for given in (with_objects, data.lazy(), "d.arrow", "d.parquet"):
        assert metrics(build(given, "weak_spots"))["auc"] == metrics(build(D))["auc"]
    assert table(data, {"segment": {"by": "wide"}}).segment.tolist() == [str(k * 10**24 + 1) for k in (1, 2, 3)]


@pytest.mark.parametrize("cell", ["A1048576", "XFD1048576"])
def test_a_far_cell_in_a_sheet_is_refused_and_far_formatting_is_not(here, cell):
    D.assign(**{f"f{i}": 1 for i in range(10)}).to_excel("d.xlsx", index=False)
    book = openpyxl.load_workbook("d.xlsx")
    book.active[cell].number_format = "0.00"
    book.save("d.xlsx")
    assert metrics(build("d.xlsx"))["n"] == 60
    book.active[cell] = " "
    book.save("d.xlsx")
    assert f"the cell {cell}" in refusal("d.xlsx")


@pytest.mark.r
def test_what_r_keeps_beside_a_data_frame(here):
    D.to_csv("d.csv", index=False)
    script = """
        d <- read.csv("d.csv")
        fit <- glm(y ~ s, binomial, d)
        helper <- compiler::cmpfun(function(x) x + 1)
        d$scaled <- scale(d$s); d$basis <- poly(d$s, 2); d$fits <- rep(list(fit), 60); d$raw <- as.raw(d$k)
        d$inner <- data.frame(a = d$k, b = d$s); d$probability <- lapply(d$s, function(s) c(1 - s, s))
        d$code <- bit64::as.integer64("9007199254740992") + replace(d$k, 1, NA)
        d$t <- as.POSIXct("2024-01-31 23:30", tz = "America/New_York") + 3600 * (d$k > 1)
        d$gaps <- replace(d$k, 1, NA); d$flag <- d$gaps > 1; d$text <- c("é", NA); d$level <- factor(d$text)
        d$day <- as.Date("2024-01-30") + d$gaps
        d$answer <- structure(replace(d$k, 1, 9), labels = c(no = 1, maybe = 2, yes = 3), na_values = 9,
                              class = c("haven_labelled_spss", "haven_labelled"))
        save(d, fit, helper, file = "d.RData"); saveRDS(d, "d.rds")
    """
    subprocess.run([program("Rscript"), "-e", script], check=True, env={"LANG": "C.UTF-8", "PATH": "/usr/bin:/bin"})
    expected = {
        "code": ["9007199254740993", "9007199254740994", "9007199254740995", "(missing)"],
        "t": ["2024-01-31", "2024-02-01"],
        "answer": ["no", "maybe", "yes", "(missing)"],
        "gaps": ["1", "2", "3", "(missing)"],
        "flag": ["false", "true", "(missing)"],
        "text": ["é", "(missing)"],
        "level": ["é", "(missing)"],
        "day": ["2024-01-31", "2024-02-01", "2024-02-02", "(missing)"],
    }
    auc = metrics(build(D))["auc"]
    for name in ("d.RData", "d.rds"):
        found = build(name, {"segment": {"by": list(expected)}}, "weak_spots")
        assert {field: found[f"segment-{field}"].table.segment.tolist() for field in expected} == expected
        assert [metrics(build(name, **spec))["auc"] for spec in ({}, {"score": "scaled"}, SECOND)] == [auc] * 3
        assert "more than one value to a row" in refusal(name, score="basis")


def test_a_frame_with_two_levels_of_header_or_numbers_for_names():
    assert metrics(build(pd.DataFrame(D.to_numpy()), outcome="0", score="1"))["n"] == 60
