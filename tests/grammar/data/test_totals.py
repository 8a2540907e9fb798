"""A row that sums up the others is left out and counted, and a real row never is."""

import numpy as np
import pandas as pd
import pytest
from support import assert_same, build, loans, metrics, refusal

from modelgram.grammar.read import totals

ROWS = loans(200)
EXACT = pd.DataFrame({"y": ROWS.amount * 100, "s": ROWS.expected * 100})
AMOUNTS = EXACT.round(2)
EVENTS = ROWS[["y", "s"]].round(4)
CAUSE = "being a total or an average"


def stacked(*parts):
    return pd.concat([part.to_frame().T if part.ndim == 1 else part for part in parts], ignore_index=True)


def with_subtotals(rows, sizes):
    groups = [rows[end - size : end] for size, end in zip(sizes, np.cumsum(sizes), strict=True)]
    return stacked(*(part for group in groups for part in (group, group.sum())), rows.sum())


@pytest.mark.parametrize(
    ("rows", "data", "count"),
    [
        (AMOUNTS, stacked(AMOUNTS, AMOUNTS.sum()), 1),
        (AMOUNTS, stacked(AMOUNTS.sum(), AMOUNTS), 1),
        (AMOUNTS, stacked(AMOUNTS, EXACT.sum().round()), 1),
        (AMOUNTS, stacked(AMOUNTS, AMOUNTS.mean()), 1),
        (AMOUNTS, stacked(AMOUNTS, AMOUNTS.sum(), AMOUNTS.mean()), 2),
        (AMOUNTS, stacked(AMOUNTS, AMOUNTS.mean(), AMOUNTS.sum()), 2),
        (AMOUNTS, stacked(AMOUNTS, AMOUNTS.agg({"y": "sum", "s": "mean"})), 1),
        (AMOUNTS, with_subtotals(AMOUNTS, [90, 3, 107]), 4),
        (AMOUNTS, with_subtotals(AMOUNTS, [2, 91, 107]), 4),
        (AMOUNTS, stacked(AMOUNTS, AMOUNTS.sum()).sample(frac=1, random_state=0), 1),
        (AMOUNTS, stacked(AMOUNTS, AMOUNTS.agg(["min", "max", "mean", "sum"])), 4),
        (AMOUNTS, stacked(AMOUNTS, AMOUNTS.describe()), 8),
        (AMOUNTS[:4], stacked(AMOUNTS[:4], AMOUNTS[:4].sum()), 1),
        (EVENTS, stacked(EVENTS, EVENTS.sum()), 1),
        (EVENTS, stacked(EVENTS, EVENTS.mean().round(4)), 1),
        (EVENTS, with_subtotals(EVENTS, [120, 80]), 3),
    ],
    ids=range(16),
)
def test_totals_are_left_out_and_counted(here, rows, data, count):
    data.to_csv("d.csv", float_format="%.10g")
    for given in (data, "d.csv"):
        report = build(given)
        assert report.results["rows"]["excluded"] == {CAUSE: count}
        assert_same(report, build(rows))


def test_a_table_of_grades_whose_total_has_weighted_means():
    grades = pd.DataFrame(
        {"n": [1200, 2500, 1800, 350], "y": [0.0008, 0.0024, 0.0172, 0.1], "s": [0.001, 0.003, 0.015, 0.09]}
    )
    total = (grades.mul(grades.n, axis=0).sum() / grades.n.sum()).round(4)
    total["n"] = grades.n.sum()
    assert_same(build(stacked(grades, total), weight="n"), build(grades, weight="n"))


def test_a_last_row_that_towers_over_the_rest_is_left_out_only_if_labelled_a_total(here):
    data = stacked(AMOUNTS, AMOUNTS[::2].sum())
    for label, rows in (("Grand Total", 200), ("Total Energies", 201)):
        data.assign(name=["firm"] * 200 + [label]).to_excel("d.xlsx")
        assert metrics(build("d.xlsx"))["n"] == rows


def test_a_cube_is_refused():
    rows = AMOUNTS.assign(region=ROWS.region, k=ROWS.k)
    margins = [rows.groupby(name)[["y", "s"]].sum() for name in ("region", "k")]
    assert "subtotals" in refusal(stacked(AMOUNTS, *margins, AMOUNTS.sum()).sample(frac=1, random_state=0))
    assert "subtotals" in refusal(stacked(with_subtotals(AMOUNTS, [90, 50, 60])[:-1], margins[1], AMOUNTS.sum()))


def test_a_total_is_found_before_where_and_columns_hide_it():
    source = {"columns": {"large": "y > 100", "chance": "s / (s + 100)"}, "where": "s > 20"}
    spec = {"outcome": "large", "score": "chance", "source": source}
    assert_same(build(stacked(AMOUNTS, AMOUNTS.sum()), **spec), build(AMOUNTS, **spec))


def test_a_total_whose_label_stands_in_the_outcome():
    labelled = EVENTS.assign(y=np.where(EVENTS.y, "bad", "good"))
    data = stacked(labelled, pd.DataFrame({"y": ["Total"], "s": labelled.s.sum()}))
    assert build(data, outcome={"column": "y", "positive": "bad"}).results["rows"]["excluded"] == {CAUSE: 1}


def test_each_file_and_a_reference_may_have_a_total(here):
    for name, rows in (("q1.csv", AMOUNTS[:120]), ("q2.csv", AMOUNTS[120:])):
        stacked(rows, rows.sum()).to_csv(name)
    assert_same(build("q*.csv"), build(AMOUNTS))
    assert metrics(build(AMOUNTS[:120], {"stability": {"reference": "q1.csv"}}))["psi"] == 0


def test_a_total_of_more_rows_than_are_searched(monkeypatch):
    monkeypatch.setattr(totals, "_SEARCHED_ROWS", 50)
    assert_same(build(stacked(AMOUNTS, AMOUNTS.sum())), build(AMOUNTS))
    assert "in all but 1 row" in refusal(stacked(EVENTS, EVENTS.sum()))


@pytest.mark.parametrize("sizes", [[50, 50, 1, 99], [1, 100, 99]])
def test_subtotals_that_cannot_all_be_told_are_refused(sizes):
    data = with_subtotals(AMOUNTS.assign(cases=1), sizes)
    data["kind"] = np.where((data.cases > 1) | data.duplicated(), "subtotal", "case")
    assert "subtotals" in refusal(data)
    assert "subtotals" in refusal(data, source={"where": "kind <> 'other'"})
    assert_same(build(data, source={"where": "kind = 'case'"}), build(AMOUNTS))


@pytest.mark.parametrize("rows", range(3, 25))
def test_an_even_series_is_no_total(rows):
    series = np.arange(1, rows + 1) / (rows + 1)
    for outcome in (series > 0.5, series * 7, np.zeros(rows)):
        for table in (np.column_stack([outcome, series]), np.column_stack([outcome, series])[::-1]):
            assert totals._found_in(table) == []


def test_real_rows_are_kept():
    random = np.random.default_rng(0)
    outcomes = [
        lambda n: random.random(n) < 0.3,
        lambda n: random.poisson(0.5, n),
        lambda n: random.pareto(0.8, n) * (random.random(n) < 0.3) * 100,
        lambda n: random.normal(size=n),
        lambda n: np.arange(n),
    ]
    scores = [random.random, lambda n: np.full(n, 0.3), lambda n: random.lognormal(0, 2, n)]
    found = []
    for _ in range(3000):
        n = random.choice([3, 5, 8, 20, 200])
        rows = np.column_stack([random.choice(kinds)(n) for kinds in (outcomes, scores)]).astype(float)
        found += totals._found_in(rows.round(random.integers(0, 7)))
    assert found == []
