"""`where` and `columns` compute from one row, and can do nothing else."""

import pandas as pd
import pytest
from support import build, loans, metrics, refusal, table

from modelgram.grammar.errors import SpecError
from modelgram.grammar.read import sources
from modelgram.grammar.read.connection import connect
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


def test_large_whole_floats_still_multiply():
    data = {"s": 0.5, "y": [0, 1], "a": [4e9, 5e9]}
    assert table(data, {"segment": {"by": "b"}}, source={"columns": {"b": "a * a / 1e18"}}).segment.tolist() == [
        "16",
        "25",
    ]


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
    source = sources.from_spec(Data(path="d.csv"), here, on_spark=False)
    with connect("duckdb", [source]) as connection:
        engine = connection.engine
        (part,) = connection.parts(source, {"a"})
        assert engine.table(f"FROM {part.load([0]).relation}")["c0"].tolist() == ["1"]
        for query in (
            "FROM 'other.csv'",
            "COPY (SELECT 1) TO 'written.csv'",
            "SET enable_external_access = true",
            "LOAD 'other.duckdb_extension'",
        ):
            with pytest.raises(SpecError):
                engine.table(query)
    assert not (here / "written.csv").exists()


@pytest.mark.parametrize(
    "expression",
    [
        "lpad(region, 200000000, '0')",
        "rpad(region, k * 100000000, '0')",
        "(region).lpad(200000000, '0')",
        "printf('%200000000d', k)",
        "printf('%*d', 200000000, k)",
        "printf('%' || '200000000d', k)",
        "format('{:.200000000f}', x)",
        "format('{:>{}}', k, 200000000)",
        "replace(" * 8 + "region" + ", 'o', 'oooooooooo')" * 8,
        "regexp_replace(" * 8 + "region" + ", '.', 'abcdefghij', 'g')" * 8,
        "regexp_replace(" * 12 + "region" + r", '.*', '\0\0\0\0')" * 12,
        "bin(" * 10 + "region" + ")" * 10,
        "concat_ws(lpad('', 1000, 'x')" + ", region" * 100 + ")",
        "equi_width_bins(0, 1000000000, 1000000, false)",
        "nullif(" * 25 + "k" + ", 9)" * 25,
        "case " * 16 + "k" + " when 1 then 2 when 2 then 3 end" * 16,
        "null::int[100000][100000]",
    ],
    ids=lambda expression: expression[:24],
)
def test_nothing_can_make_a_huge_value(expression):
    message = refusal(D, source={"columns": {"new": expression}})
    assert message.startswith("spec.data.columns.new")
    assert "cannot be computed" not in message


def test_growth_is_followed_from_column_to_column():
    doubling = {"c0": "region"} | {f"c{i + 1}": f"c{i} || c{i}" for i in range(40)}
    assert "over 50,000 characters" in refusal(D, source={"columns": doubling})


def test_ordinary_text_functions_are_not_taken_for_growth():
    spelt_out = "replace(" * 20 + "region" + "".join(f", 'code {i}', 'the {i}th of the regions')" for i in range(20))
    columns = {
        "padded": "lpad(k::varchar, 3, '0') || '-' || upper(trim(left(region, 1))) || printf('%05.1f', k * 1.0)",
        "same": spelt_out,
    }
    report = build(D[D.region == "east"], {"segment": {"by": ["padded", "same"]}}, source={"columns": columns})
    assert [result.table.segment[0] for result in report] == ["001-E001.0", "east"]


def test_many_columns_side_by_side_and_in_a_chain():
    wide = {f"w{i}": f"x + {i}" for i in range(100)}
    chain = {"c0": "w99"} | {f"c{i + 1}": f"(c{i} + c{i}) / 2 + 1" for i in range(60)}
    report = build(D, score="c60", source={"columns": wide | chain, "where": "c30 > w7"})
    assert metrics(report)["auc"] == metrics(build(D, score="x"))["auc"]
    assert table(D, "summary", score="c60", source={"columns": wide | chain}).value.iloc[-1] == pytest.approx(
        D.x.max() + 159
    )


@pytest.mark.parametrize(
    "source",
    [
        {"where": "region <> 'South'"},
        {"where": "region in ('north', 'suoth')"},
        {"columns": {"s": "case when region = 'sout' then 0 else s end"}},
    ],
)
def test_a_text_that_never_occurs_is_noted_with_the_nearest(source):
    assert any("which it never holds. Did you mean `south`?" in note for note in build(D, source=source).notes)


def test_a_text_that_occurs_is_not_noted_and_one_that_leaves_nothing_is_explained():
    assert not any("never holds" in note for note in build(D, source={"where": "region in ('east', 'south')"}).notes)
    assert "Did you mean `south`?" in refusal(D, source={"where": "region = 'South'"})


@pytest.mark.parametrize("limit", ["'2024-03-01'", "date '2024-03-01'"])
def test_what_is_set_against_a_date_is_read_as_dates_or_refused(here, limit):
    source = {"where": f"day < {limit}"}
    D.assign(day=D.day.dt.strftime("%b-%y")).to_csv("months.csv")
    assert metrics(build("months.csv", source=source))["n"] == (D.day < "2024-03-01").sum()
    D.assign(day=["unknown", *["15/01/2024"] * 199]).to_csv("stray.csv")
    assert "column `day`, data row 1: expected a date" in refusal("stray.csv", source=source)


def test_what_is_set_against_a_number_is_read_as_numbers_or_refused():
    assert metrics(build(D.assign(k=(D.k * 50).astype(str)), source={"where": "k >= 90"}))["n"] == (D.k > 1).sum()
    assert "data row 1: expected a number" in refusal(D.assign(k=["late", *["5"] * 199]), source={"where": "k >= 90"})


def test_levels_in_an_order_of_their_own_are_not_compared_by_the_alphabet():
    source = {"where": "region <= 'north'"}
    assert metrics(build(D, source=source))["n"] == (D.region != "south").sum()
    assert "go by the alphabet" in refusal(D, source=source | {"levels": {"region": ["south", "north", "east"]}})
