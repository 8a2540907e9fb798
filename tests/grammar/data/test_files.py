"""Text files as people save them."""

import gzip

import pytest
from support import assert_same, build, loans, metrics, refusal, shared, table

DIAGNOSTICS = ["summary", {"segment": {"by": ["region", "amount"]}}, {"trend": {"by": "date", "period": "month"}}]
ROLES = {"outcome": "won", "score": "score"}
SAME = """semicolons decimal-comma sep-line header-case header-spaces space-after-separator trailing-separator
separator-rows spaces-only-line mixed-line-ends value-spaces title-rows metadata-rows date-day-first date-month-first
date-dots date-month-name total-row units-row thousands-commas thousands-points units-in-cells two-row-header"""


@pytest.mark.parametrize("name", SAME.split())
def test_shared_files_give_the_originals_numbers(name):
    found, original = (build(shared(f"files/{stem}.csv"), *DIAGNOSTICS, **ROLES) for stem in (name, "original"))
    assert_same(found, original, ignoring=["description"])
    if name in ("total-row", "units-row"):
        assert found.results["rows"]["excluded"] == {"missing outcome": 1}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("dirty-cell", "column `amount`, data row 1: expected a number, found `about 1370.24`"),
        ("infinity-value", "column `amount`, data row 1: found `inf`"),
        ("date-serial", "column `date`, data row 1: expected a date, found `45304`"),
        ("header-only", "no rows"),
    ],
)
def test_shared_files_that_are_refused(name, message):
    assert message in refusal(shared(f"files/{name}.csv"), *DIAGNOSTICS, **ROLES)


def test_shared_files_with_notes_or_options():
    for name in ("na-value", "error-cell"):
        found = table(shared(f"files/{name}.csv"), {"segment": {"by": "amount"}}, **ROLES)
        assert (len(found), found.segment.iloc[-1], found.n.iloc[-1]) == (7, "(missing)", 1)
    assert "`SOUTH`, `South`" in build(shared("files/value-case.csv"), *DIAGNOSTICS, **ROLES)["segment-region"].notes[0]
    serial = build(shared("files/date-serial.csv"), *DIAGNOSTICS, source={"read": {"date_format": "excel"}}, **ROLES)
    assert_same(serial, build(shared("files/original.csv"), *DIAGNOSTICS, **ROLES))
    assert metrics(build(shared("files/dirty-cell.csv"), **ROLES))["n"] == 40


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
    path = write(here, "s,y,f\n" + f"0,0,{early}\n" * 60_000 + f"0.5,1,{late}\n" * 2)
    report = build(path, {"segment": {"by": "f"}})
    assert (report["segment-f"].table.segment.tolist(), metrics(report)["score_mean"]) == (
        levels,
        pytest.approx(1 / 60_002),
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
    report = build(write(here, 'name,s,y\n"Big" Co,.1,0\n#1,.9,1\n5" nail,.8,1\nshort,.5\n(4 rows)\n'))
    assert report.results["rows"] == {"read": 5, "used": 3, "excluded": {"missing outcome": 2}}


def test_a_byte_far_into_the_file_is_decoded_too(here):
    (here / "d.csv").write_bytes(b"s,y,f\n" + b"0.1,0,plain\n" * 100_000 + b"0.9,1,caf\xe9\n")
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
    "name", ["d.csv", "d.csv.gz", "d.parquet", "d.xlsx", "d.jsonl", "d.feather", "d.rds", "d.docx"]
)
@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 3])
def test_a_broken_file_is_a_users_error(here, name, content):
    (here / name).write_bytes(content)
    assert refusal(name)
