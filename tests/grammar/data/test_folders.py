"""Tables that are many files: every row is read once, or the folder is refused."""

import json

import deltalake
import pandas as pd
import pytest
from support import assert_same, build, loans, metrics, refusal, table

D = loans(60)[["y", "s", "region"]]


def save(path, rows=D):
    path.parent.mkdir(parents=True, exist_ok=True)
    rows.to_csv(path, index=False) if path.suffix == ".csv" else rows.to_parquet(path, index=False)


@pytest.mark.parametrize("name", ["b.parquet.gzip", "b.snappy.parquet", "B.PARQUET", "000001_0", "deep/er/b.pq"])
def test_every_parquet_file_of_a_folder_is_read(here, name):
    save(here / "p/a.parquet", D[:30])
    save(here / "p" / name, D[30:])
    (here / "p/README.md").write_text("Synthetic.")
    assert_same(build("p"), build(D))


def test_a_linked_folder_is_read_once(here):
    save(here / "p/a.parquet", D[:30])
    save(here / "elsewhere/b.parquet", D[30:])
    (here / "p/more").symlink_to(here / "elsewhere")
    (here / "p/loop").symlink_to(here / "p")
    assert_same(build("p"), build(D))


@pytest.mark.parametrize(
    ("name", "message"),
    [("b.csv", "several formats"), ("b.orc", "`b.orc` is not in a format"), ("_b.parquet", "some readers skip")],
)
def test_a_file_that_may_be_data_is_never_skipped(here, name, message):
    save(here / "p/a.parquet")
    save(here / "p" / name)
    assert message in refusal("p")


@pytest.mark.parametrize("path", ["p", "p/**/*.parquet", "p/**/*"])
def test_a_writers_scratch_is_never_read(here, path):
    scratch = ["_temporary/0/a.parquet", ".spark-staging/a.parquet", "a.parquet.tmp", ".a.parquet.crc", "_SUCCESS"]
    for name in ["a.parquet", *scratch]:
        save(here / "p" / name)
    assert metrics(build(path))["n"] == 60


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_a_column_that_one_file_lacks(here, ending):
    save(here / f"p1.{ending}")
    save(here / f"p2.{ending}", D.rename(columns={"region": "area"}))
    assert f"`p2.{ending}` has none" in refusal(f"p*.{ending}", slices="region")
    assert f"`p1.{ending}` has none" in refusal(f"p*.{ending}", slices="area")
    assert metrics(build(f"p*.{ending}", "weak_spots"))["n"] == 120


def test_files_that_disagree_about_a_type(here):
    save(here / "p/a.parquet", D[:30].assign(k=7, s=D.s[:30].astype(str)))
    save(here / "p/b.parquet", D[30:].assign(k=7.0)[["k", "s", "y"]])
    assert_same(build("p", {"segment": {"by": "k"}}), build(D.assign(k=7), {"segment": {"by": "k"}}))


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_folders_give_their_values_as_typed(here, ending):
    for folder in ("007", "7", "a%2Fb", "__HIVE_DEFAULT_PARTITION__"):
        save(here / f"p/zip={folder}/0.{ending}")
    for path in ("p", f"p/*/*.{ending}"):
        assert table(path, {"segment": {"by": "zip"}}).segment.tolist() == ["007", "7", "a/b", "(missing)"]


@pytest.mark.parametrize("path", ["region=prod/p", "region=prod/p/*/*.parquet", "*/p/*/*.parquet", "."])
def test_a_files_own_column_wins_over_a_folders_name(here, path):
    save(here / "region=prod/p/k=1/a.parquet")
    found = build(path, {"segment": {"by": ["region", "k"]}})
    assert [result.table.segment.tolist() for result in found] == [["east", "north", "south"], ["1"]]


@pytest.mark.parametrize("name", ["d.parquet", "d.jsonl", "d.csv", "d.feather"])
def test_the_exact_name_comes_first(here, name):
    data = pd.DataFrame({"S": 1 - D.s, "s": D.s, "y": D.y})
    data.to_parquet("d.parquet")
    data.to_json("d.jsonl", orient="records", lines=True)
    data.to_csv("d.csv")
    data.to_feather("d.feather")
    for score in "sS":
        assert metrics(build(name, score=score))["score_mean"] == pytest.approx(data[score].mean())


def test_a_delta_table_is_read_by_its_log(here):
    deltalake.write_deltalake("t", loans(50, seed=1)[list(D)], partition_by="region")
    deltalake.write_deltalake("t", D, mode="overwrite")
    deltalake.DeltaTable("t").delete("s > 0.5")
    segments = {"segment": {"by": "region"}}
    assert_same(build("t", segments), build(D[D.s <= 0.5], segments))
    for path in ("t/**/*.parquet", "t/region=east", "."):
        assert "belong to the Delta table `t`" in refusal(path)


def test_a_delta_log_cannot_name_files_elsewhere(here):
    deltalake.write_deltalake("t", D)
    save(here / "private.parquet")
    (log,) = (here / "t/_delta_log").glob("*.json")
    actions = list(map(json.loads, log.read_text().splitlines()))
    next(action for action in actions if "add" in action)["add"]["path"] = (here / "private.parquet").as_uri()
    log.write_text("\n".join(map(json.dumps, actions)))
    assert "outside its folder" in refusal("t")


@pytest.mark.parametrize(("name", "mark"), [("Iceberg", "metadata/v1.metadata.json"), ("Hudi", ".hoodie/timeline")])
def test_other_tables_with_a_log_are_refused_by_name(here, name, mark):
    save(here / "t/data/a.parquet")
    (here / "t" / mark).parent.mkdir()
    (here / "t" / mark).write_text("{}")
    for path in ("t", "t/data", "t/data/*.parquet"):
        assert f"the {name} table `t`" in refusal(path)


def test_leftovers_that_would_count_twice_are_refused(here):
    save(here / "p/a.csv")
    D.to_csv("p/a.csv.gz")
    assert "the same rows twice" in refusal("p")
    for name in ("old.parquet", "new.parquet"):
        save(here / "q" / name)
    (here / "q/_committed_2").write_text(json.dumps({"added": ["new.parquet"], "removed": ["old.parquet"]}))
    assert "`old.parquet` was overwritten" in refusal("q")
    (here / "q/old.parquet").unlink()
    assert metrics(build("q"))["n"] == 60
