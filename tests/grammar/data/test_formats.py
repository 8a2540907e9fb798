"""One table in each format gives the same metrics and tables."""

import subprocess

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import assert_same, build, loans, metrics, program, refusal

D = loans(120)[["s", "y", "w", "region", "x", "day"]].round({"s": 8, "w": 8, "x": 8})
D = D.assign(y=np.where(D.y, "yes", "no"), x=D.x.mask(D.index == 3), flag=D.x > 0, code=np.where(D.x > 0, "007", "7"))
DIAGNOSTICS = [
    "summary",
    "roc",
    {"segment": {"by": ["region", "x", "flag", "code", "day"]}},
    {"trend": {"by": "day", "period": "week"}},
]


def workbook(path):
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"Read me": ["first"]}).to_excel(writer, sheet_name="Cover")
        D.to_excel(writer, sheet_name="Scores", startrow=2, startcol=1, index=False)


def parts(path):
    path.parent.mkdir()
    for index in range(2):
        D[index::2].to_parquet(path.parent / f"{index}.parquet")


def r_data(path):
    import rdata

    frame = D.assign(day=D.day.astype(str).astype(object), region=D.region.astype("category")).astype(
        {"y": object, "code": object}
    )
    frame.columns = frame.columns.astype(object)
    frame["region"] = frame.region.cat.rename_categories(frame.region.cat.categories.astype(object))
    rdata.write_rds(path, frame) if path.suffix == ".rds" else rdata.write_rda(path, {"scores": frame, "n": 3})


WRITERS = {
    "d.csv": lambda path: D.to_csv(path, index=False),
    "d.parquet": D.to_parquet,
    "a [b]/*.parquet": parts,
    "parts/*.parquet": parts,
    "folder": lambda path: D.to_parquet(path, partition_cols=["region"]),
    "d.feather": D.to_feather,
    "d.arrow": lambda path: pl.from_pandas(D).write_ipc(path),
    "d.jsonl": lambda path: D.to_json(path, orient="records", lines=True, date_format="iso"),
    "d.xlsx": workbook,
    "d.rds": r_data,
    "d.RData": r_data,
}


@pytest.mark.parametrize("name", WRITERS)
def test_files(here, name):
    WRITERS[name](here / name)
    assert_same(build(name, *DIAGNOSTICS, weight="w"), build(D, *DIAGNOSTICS, weight="w"))


@pytest.mark.r
def test_files_that_r_itself_wrote(here):
    D.to_csv("d.csv", index=False)
    code = (
        'd <- read.csv("d.csv", stringsAsFactors = TRUE, colClasses = c(code = "character", day = "Date", flag '
        '= "logical")); '
    )
    subprocess.run(
        [program("Rscript"), "-e", code + 'saveRDS(d, "d.rds"); save(d, file = "d.RData"); write.csv(d, "r.csv")'],
        check=True,
    )
    for name in ("d.rds", "d.RData", "r.csv"):
        assert_same(build(name, *DIAGNOSTICS), build(D, *DIAGNOSTICS))


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda d: pl.from_pandas(d).lazy(),
        pa.table,
        lambda d: d.astype(object),
        lambda d: d.convert_dtypes(),
        lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
        lambda d: d.astype({"region": "category", "y": "category", "flag": "category"}).set_index(d.index % 3),
        lambda d: d.assign(day=d.day.dt.tz_localize("Asia/Tokyo"), unused=[[1]] * len(d)),
    ],
)
def test_tables_in_python(convert):
    given = convert(D)
    assert_same(build(given, *DIAGNOSTICS), build(D, *DIAGNOSTICS))
    if isinstance(given, pd.DataFrame):
        pd.testing.assert_frame_equal(given, convert(D))


def test_two_sheets_that_could_be_meant(here):
    with pd.ExcelWriter("d.xlsx") as writer:
        D.to_excel(writer, sheet_name="Q1")
        D[:50].to_excel(writer, sheet_name="Q2")
    assert "`Q1`, `Q2`" in refusal("d.xlsx")
    assert metrics(build("d.xlsx", source={"read": {"sheet": "Q2"}}))["n"] == 50


def test_a_parent_folders_name_is_no_partition(here):
    (here / "y=no").mkdir()
    D.to_parquet("y=no/d.parquet")
    assert metrics(build("y=no/d.parquet")) == metrics(build("y=no")) == metrics(build(D))


@pytest.mark.parametrize("corner", [0, 2])
def test_cells_that_are_merged_down_a_sheet(here, corner):
    D.set_index(["region", "code"]).sort_index().to_excel("d.xlsx", startrow=corner, startcol=corner)
    assert_same(build("d.xlsx", *DIAGNOSTICS), build(D, *DIAGNOSTICS))
