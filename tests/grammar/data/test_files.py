"""Text files as people save them."""

import gzip

import pytest
from support import assert_same, build, loans, metrics, refusal, table

D = (
    loans(60)
    .round({"s": 3, "amount": 2})
    .assign(region=lambda d: d.region.replace("east", "Zürich €"))[["s", "region", "amount", "day", "y"]]
)
TEXT = D.to_csv(index=False)
OURS = ["summary", {"segment": {"by": ["region", "amount"]}}, {"trend": {"by": "day", "period": "month"}}]
FORMS = {
    "bom.csv": TEXT.encode("utf-8-sig"),
    "UPPER.CSV": TEXT.encode(),
    "a [1] 北京's *.csv": TEXT.encode(),
    "windows.csv": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "unicode.txt": D.to_csv(index=False, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "mac.csv": TEXT.replace("\n", "\r").encode(),
    "pipes.txt": D.to_csv(index=False, sep="|").encode(),
    "zipped.tsv.GZ": gzip.compress(D.to_csv(index=False, sep="\t").encode()),
    "percent.csv": D.assign(s=D.s.map("{:.1%}".format)).to_csv(index=False).encode(),
    "german.csv": D.assign(s=D.s.map("{:.1%}".format).str.replace(".", ","))
    .to_csv(index=False, sep=";", decimal=",")
    .encode(),
    "times.csv": D.assign(day=D.day.dt.strftime("%m/%d/%Y 1:05 PM")).to_csv(index=False).encode(),
    "sas.csv": D.assign(day=D.day.dt.strftime("%d%b%Y").str.upper()).to_csv(index=False).encode(),
    "write.table.txt": D.astype({"day": str})
    .set_axis(D.index.map(str))
    .to_csv(sep=" ", quoting=2, index_label=False)
    .encode(),
    "indexed.csv": D.assign(note='two\nlines, "quoted"').to_csv().encode(),
    "spaced.csv": (
        "s, region, amount, day, y\n"
        + "".join(f'{r.s}, "{r.region}", {r.amount}, {r.day}, {r.y}\n' for r in D.itertuples())
    ).encode(),
}


@pytest.mark.parametrize("name", FORMS)
def test_forms_give_the_same_numbers(here, name):
    (here / name).write_bytes(FORMS[name])
    (here / "a 1 北京's x.csv").write_text("s,y\n0,0\n")
    assert_same(build(name, *OURS), build(D, *OURS))


def write(here, text):
    (here / "d.csv").write_text(text)
    return "d.csv"


@pytest.mark.parametrize(
    ("early", "late", "levels"), [("1", "2.5", ["1", "2.5"]), ("", "2.5", ["2.5", "(missing)"]), ("1", "A", ["1", "A"])]
)
def test_a_column_is_judged_by_all_its_values(here, early, late, levels):
    path = write(here, "s,y,f\n" + f"0,0,{early}\n" * 60_000 + f"0.5,1,{late}\n" * 5)
    report = build(path, {"segment": {"by": "f"}})
    assert (report["segment-f"].table.segment.tolist(), metrics(report)["score_mean"]) == (
        levels,
        pytest.approx(2.5 / 60_005),
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (".1,0,01/02/2024\n.9,1,03/04/2024", "`read: {date_format: '%d/%m/%Y'}`"),
        (".1,0,Smith, John\n.9,1,x", "line 2 of `d.csv` has 4 fields"),
        ('.1,0,"open\n.9,1,x\n.8,1,y', "line 2 of `d.csv` opens a quote"),
        ('1,0,"1,234"\n0,1,"2,345"', "`read: {decimal: '.'}`"),
        ("12%,0,a\n0.5,1,b", "a percent sign"),
        ("\n".join(f".5,0,${i}.5" for i in range(1500)) + "\n.9,1,€7", "one currency"),
        (".1,0,$5\n.9,1,€7", "one currency"),
        ("high,0,a\n.9,1,b", "column `s`, data row 1: expected a number, found `high`"),
        ("\n".join(f".5,{i % 2},{i} kg" for i in range(50)), "found `0 kg`"),
    ],
    ids=range(9),
)
def test_what_is_ambiguous_names_its_cause(here, rows, message):
    assert message in refusal(write(here, f"s,y,f\n{rows}\n"), {"segment": {"by": "f"}})


def test_options_settle_what_is_ambiguous(here):
    path = write(here, 's,y,day,size,code\n1,0,01/02/2024,"1,234",-999\n0,1,03/04/2024,"2,345",5\n')
    read = {"date_format": "%d/%m/%Y", "decimal": ",", "missing": -999}
    found = [
        r.table.segment.tolist()
        for r in build(path, {"segment": {"by": ["day", "size", "code"]}}, source={"read": read})
    ]
    assert found == [["2024-02-01", "2024-04-03"], ["1.234", "2.345"], ["5", "(missing)"]]


def test_rows_that_gain_their_outcome_from_an_expression_have_a_say_in_types(here):
    path = write(here, "y,years,s\n1,1,.5\n2,1,.5\n,0.4,.5\n")
    assert metrics(build(path, exposure="years", source={"columns": {"y": "coalesce(y, 0)"}}))["weight"] == 2.4


def test_an_outcome_means_what_was_typed(here):
    found = metrics(
        build(write(here, "s,y\n.9,007\n.5,7\n.1,\t7\n.3,\t\n"), outcome={"column": "y", "positive": "007"})
    )
    assert (found["events"], found["n"]) == (1, 3)


def test_every_row_is_used_or_counted(here):
    report = build(write(here, 'name,s,y\n"Big" Co,.1,0\n#1,.9,1\n5" nail,.8,1\nopen,.5,\nshort,.5\n(5 rows)\n'))
    assert report.results["rows"] == {"read": 6, "used": 3, "excluded": {"missing outcome": 3}}


def test_a_byte_far_into_the_file_is_decoded_too(here):
    (here / "d.csv").write_bytes(b"s,y,f\n" + b"0.1,0,plain\n" * 100_000 + b"0.9,1,caf\xe9\n" * 5)
    assert table("d.csv", {"segment": {"by": "f"}}).segment.tolist() == ["café", "plain"]


def test_several_files_are_matched_by_column_name(here):
    (here / "q1.csv").write_text("s,y\n.1,0\n")
    (here / "q2.csv").write_text("Y;extra;S\n1;x;0.9\n")
    report = build("q*.csv")
    assert (metrics(report)["auc"], [file["path"] for file in report.results["provenance"]["data"]]) == (
        1,
        ["q1.csv", "q2.csv"],
    )


@pytest.mark.parametrize(
    "name",
    [
        "d.csv",
        "d.csv.gz",
        "d.parquet",
        "d.xlsx",
        "d.jsonl",
        "d.feather",
        "d.rds",
        "d.docx",
        "d.dta",
        "d.sav",
        "d.xpt",
        "d.sas7bdat",
    ],
)
@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 3])
def test_a_broken_file_is_a_users_error(here, name, content):
    (here / name).write_bytes(content)
    assert refusal(name)


def test_an_empty_file_is_called_empty(here):
    for name in ("d.csv", "d.jsonl"):
        (here / name).write_text("\n")
        assert f"`{name}` is empty" in refusal(name)


def lines(rows=40):
    return ["y,g,s,note", *(f"{i % 2},{'north' if i % 3 else 'south'},0.{i + 10},x" for i in range(rows))]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("opens", "closes"), [(5, 30), (5, 6)])
@pytest.mark.parametrize("title", [[], ["Exported scores"]])
def test_stray_quotes_swallow_no_rows(here, ending, opens, closes, title):
    rows = lines()
    rows[opens] = rows[opens].replace(",x", ',"approx')
    rows[closes] = rows[closes].replace(",x", ',screen 15"')
    (here / "d.csv").write_bytes(ending.join([*title, *rows]).encode())
    assert f"a quote opens on line {opens + 1 + len(title)} of `d.csv`" in refusal("d.csv")


def test_a_cell_may_have_many_lines_and_commas(here):
    rows = lines()
    rows[3] = rows[3].replace(",x", ',"1 Main St\nFlat 2, Leeds, Yorkshire, UK\nRing, knock, wait, leave"')
    assert metrics(build(write(here, "\n".join(rows))))["n"] == 40


@pytest.mark.parametrize(
    "rows",
    [
        "0,north,0.2,0.9\n1,0.4,0.8\n1,south,0.5,0.7",
        # That the last column may be blank does not excuse a number among the regions.
        "0,north,0.2,\n1,0.4,0.8\n1,south,0.5,0.7",
        "0,1,0.2,0.9\n1,0.4,0.8\n1,2,0.5,0.7",
        "0,north,0.2,0.9\n1,south,0.5,0.7\n1,south,0.",
    ],
)
def test_a_short_row_is_refused_where_a_value_may_have_slid(here, rows):
    assert "has 3 fields, and the header has 4" in refusal(write(here, f"y,g,s,ltv\n{rows}\n"))


@pytest.mark.parametrize(
    "text",
    ["y,g,s,ltv\n0,1,0.2,\n1,2,0.4\n1,2,0.6,0.7\n", "y,s,g,note\n0,0.2,north\n1,0.4,south,late\n1,0.6,south\n"],
)
def test_a_short_row_is_filled_where_the_file_shows_what_it_lacks(here, text):
    report = build(write(here, text))
    assert metrics(report)["score_mean"] == pytest.approx(0.4)
    assert any("taken as blank" in note for note in report.notes)


@pytest.mark.parametrize("place", [1, 30])
def test_a_huge_cell_does_no_harm(here, place):
    rows = lines()
    rows[place] = rows[place].replace(",x", "," + "long " * 600_000)
    assert metrics(build(write(here, "\n".join(rows))))["n"] == 40
    assert metrics(build("d.csv", source={"where": "length(note) = 1"}))["n"] == 39


def test_columns_of_one_name_are_one_if_they_agree(here):
    assert metrics(build(write(here, "y,s,s,t\n0,.1,0.10,.9\n1,.9,.9,.1\n")))["auc"] == 1
    assert "whose values differ" in refusal(write(here, "y,s,s\n0,.1,.1\n1,.9,.8\n"))
    assert metrics(build(write(here, "y,s,t,t\n0,.1,1,2\n1,.9,3,4\n"), "weak_spots"))["auc"] == 1


def test_a_point_among_semicolons_may_group_thousands(here):
    path = write(here, "y;s;w\n0;600;453\n1;700;1.234\n")
    assert "`read: {decimal: ','}`" in refusal(path, weight="w")
    assert metrics(build(path, weight="w", source={"read": {"decimal": ","}}))["weight"] == 1687


def test_quotes_after_a_backslash(here):
    path = write(here, 'note,y,s\n"a \\"big\\", late one",1,0.9\nplain,0,0.1\n')
    assert table(path, {"segment": {"by": "note"}}).segment.tolist() == ['a "big", late one', "plain"]


def test_categorical_codes_that_are_one_number_stay_apart(here):
    path = write(here, "y,s,code\n0,.1,1.1\n1,.9,1.10\n")
    assert table(path, {"segment": {"by": "code", "as": "categorical"}}).segment.tolist() == ["1.1", "1.10"]
