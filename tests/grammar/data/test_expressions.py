"""`where` and `columns` compute from one row, and can do nothing else."""

import pandas as pd
import pytest
from support import build, loans, metrics, refusal, table

from modelgram.grammar.data import sources
from modelgram.grammar.data.duck import Duck
from modelgram.grammar.errors import SpecError
from modelgram.grammar.spec.source import Data

D = loans(200)


def test_expressions_filter_and_derive():
    source = {
        "where": "REGION <> 'east' and day >= date '2024-02-01' -- recent",
        "columns": {"half": "s / 2", "s": "half * 1.5"},
    }
    kept = D[(D.region != "east") & (D.day >= "2024-02-01")]
    report = build(D, source=source)
    assert metrics(report)["score_mean"] == pytest.approx(kept.s.mean() * 0.75)
    assert report.results["rows"]["excluded"] == {"filtered by where": len(D) - len(kept)}


@pytest.mark.parametrize("operator", ["/", "//", "%"])
def test_division_by_zero_is_missing(operator):
    found = table(
        {"s": 0.5, "y": [0, 1], "a": [0, 2]}, {"segment": {"by": "b"}}, source={"columns": {"b": f"4 {operator} a"}}
    )
    assert found.segment.iloc[-1] == "(missing)"


def test_whole_numbers_from_text_stay_whole(here):
    (here / "d.csv").write_text("s,y,age\n.1,0,27\n.9,1,35\n")
    assert table(
        "d.csv", {"segment": {"by": "b"}}, source={"columns": {"b": "(age // 10) || '0s'"}}
    ).segment.tolist() == ["20s", "30s"]


@pytest.mark.parametrize(
    "expression",
    [
        "(select count(*) from read_text('other.txt')) > 0",
        "exists (from 'other.csv')",
        "s in (select 1)",
        "true; copy (select 1) to 'written.csv'",
        "true); copy (select 1) to 'written.csv'; --",
        "true; install httpfs",
        "true from read_csv('other.csv')",
        "true union select true",
        "true, false",
        "random() < 0.5",
        "now() > day",
        "current_date > day",
        "current_setting('threads') > 0",
        "getenv('HOME') <> ''",
        "sum(s) > 0",
        "row_number() over () < 5",
        "columns(*) is null",
        "list_filter([1], x -> true) = [1]",
        "length(repeat('x', 1000000000)) > 0",
        "sleep_ms(10) is null",
        "$1",
    ],
)
def test_anything_else_is_refused(here, expression):
    (here / "other.csv").write_text("a\n1\n")
    for source in ({"where": expression}, {"columns": {"new": expression}}):
        assert refusal(D, source=source).startswith("spec.data.")
    assert [path.name for path in here.iterdir()] == ["other.csv"]


def test_the_connection_itself_reaches_only_the_specs_file(here):
    for name in ("d.csv", "other.csv"):
        pd.DataFrame({"a": [1]}).to_csv(name, index=False)
    source = sources.from_spec(Data(path="d.csv"), here, {"a"}, on_spark=False)
    with source.scratch:
        engine = Duck(source)
        assert engine.table(f"FROM {engine.load([0]).relation}")["c0"].tolist() == ["1"]
        for query in (
            "FROM 'other.csv'",
            "COPY (SELECT 1) TO 'written.csv'",
            "SET enable_external_access = true",
            "LOAD 'other.duckdb_extension'",
        ):
            with pytest.raises(SpecError):
                engine.table(query)
    assert not (here / "written.csv").exists()
