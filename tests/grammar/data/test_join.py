"""`data.join`: scores in one file, and outcomes in another."""

import pandas as pd
import pytest
from support import assert_same, build, loans, metrics, refusal

D = loans(80)[["y", "s", "region", "x", "day"]].assign(id=range(1, 81))
SCORES, LABELS = D[["id", "s", "x"]], D[["id", "y", "region"]].sample(frac=1, random_state=0)
SEGMENTS = {"segment": {"by": ["region", "x"]}}


def joined(scores=SCORES, labels=LABELS, by="id", **source):
    scores.to_parquet("scores.parquet")
    labels.to_csv("labels.csv", index=False)
    return {"source": {"join": {"path": "labels.csv", "by": by}} | source}


@pytest.mark.parametrize(
    ("own", "theirs"),
    [
        (lambda id: id, lambda id: id),
        (lambda id: id * 1.0, lambda id: id.map("{:05}".format)),
        (lambda id: id.astype(str), lambda id: id),
        (lambda id: id + 2**60, lambda id: id + 2**60),
        (lambda id: "é " + id.astype(str), lambda id: " e\u0301\u00a0" + id.astype(str)),
    ],
    ids=["whole", "zeros", "text", "long", "accents"],
)
def test_the_numbers_are_those_of_one_table(here, own, theirs):
    spec = joined(SCORES.assign(id=own(SCORES.id)), LABELS.assign(id=theirs(LABELS.id)))
    report = build("scores.parquet", SEGMENTS, **spec)
    assert_same(report, build(D, SEGMENTS))
    assert [file["path"] for file in report.results["provenance"]["data"]] == ["scores.parquet", "labels.csv"]


def test_several_keys_and_keys_of_other_names(here):
    data = D.assign(id=D.id // 2, day=pd.Timestamp("2024-01-13") + pd.to_timedelta(D.id % 2, unit="D"))
    labels = data[["id", "day", "y"]].assign(day=data.day.dt.strftime("%d/%m/%Y")).rename(columns={"id": "loan"})
    spec = joined(labels=labels, by={"id": "loan", "day": "day"})
    assert_same(build(data[["id", "day", "s"]], **spec), build(D))


def test_rows_without_a_match_are_counted_on_both_sides(here):
    report = build(SCORES[:70], **joined(labels=LABELS[LABELS.id > 5]))
    assert report.results["rows"] == {"read": 70, "used": 65, "excluded": {"no match in the join": 5}}
    assert "10 rows of labels.csv found no match in the table." in report.notes
    assert_same(report, build(D[5:70]))


def test_a_total_among_the_keys_does_not_keep_7_from_007(here):
    labels = pd.concat([LABELS, pd.DataFrame({"id": ["Total"], "y": LABELS.y.sum()})])
    assert_same(build(SCORES.assign(id=SCORES.id.map("{:03}".format)), **joined(labels=labels)), build(D))


def test_a_list_of_the_events_alone(here):
    spec = joined(labels=LABELS[LABELS.y == 1], columns={"y": "coalesce(y, 0)"})
    assert_same(build(SCORES, **spec), build(D))


def test_repeated_keys_are_refused(here):
    twice = pd.concat([SCORES, SCORES[2:3].assign(x=99)])
    assert "`labels.csv` has 2 rows whose `id` is" in refusal(SCORES, **joined(labels=pd.concat([LABELS, LABELS[:1]])))
    assert "has 2 rows whose `id` is `3`" in refusal(twice, **joined())
    assert metrics(build(twice, **joined(where="x < 99")))["n"] == 80


def test_a_column_in_both_tables_must_agree(here):
    assert_same(build(D.drop(columns="y"), SEGMENTS, **joined()), build(D, SEGMENTS))
    assert "whose values differ" in refusal(SCORES.assign(y=0), **joined())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "x"}, "spec.data.join.by: `labels.csv` has no column `x`"),
        ({"labels": LABELS.assign(id="L" + LABELS.id.astype(str))}, "no key matches"),
        ({"scores": SCORES.assign(id=SCORES.id * 1.0 + 2**60)}, "lost their last digits"),
        ({"scores": SCORES.assign(s=SCORES.s.mask(SCORES.id == 61, float("inf")))}, "column `s`, data row 61"),
    ],
    ids=range(4),
)
def test_what_is_refused(here, options, message):
    assert message in refusal("scores.parquet", **joined(**options))


def test_a_changed_file_of_outcomes_is_built_again(here, cli):
    joined()
    (here / "s.yaml").write_text(
        "data: {path: scores.parquet, join: {path: labels.csv, by: id}}\noutcome: y\nscore: s\ndiagnostics: summary"
    )
    assert ["Up to date" in cli("build", "s.yaml", "--jobs", "1")[1] for _ in range(2)] == [False, True]
    joined(labels=LABELS[1:])
    assert "Up to date" not in cli("build", "s.yaml", "--jobs", "1")[1]
