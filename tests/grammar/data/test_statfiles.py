"""SAS, Stata and SPSS files."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from support import assert_same, build, loans, metrics, refusal, table

D = loans(90)[["y", "s", "k", "region", "day"]].assign(day=lambda d: d.day.dt.date, s=lambda d: d.s.mask(d.index == 4))
WRITERS = {"d.dta": pyreadstat.write_dta, "d.sav": pyreadstat.write_sav, "d.xpt": pyreadstat.write_xport}
SIZES = {1: "small", 2: "medium", 3: "large", 9: "not asked"}


@pytest.mark.parametrize("name", WRITERS)
def test_numbers_text_and_dates(here, name):
    WRITERS[name](D, name)
    diagnostics = ["summary", {"segment": {"by": ["k", "region"]}}, {"trend": {"by": "day", "period": "month"}}]
    assert_same(build(name, *diagnostics), build(D, *diagnostics))


def test_a_file_that_pandas_wrote_for_stata(here):
    data = D.astype({"day": "datetime64[s]", "region": "category"})
    data.to_stata("d.dta", convert_dates={"day": "td"})
    diagnostics = [{"segment": {"by": "region"}}, {"trend": {"by": "day", "period": "month"}}]
    assert_same(build("d.dta", *diagnostics), build(D, *diagnostics))


@pytest.fixture(params=["d.dta", "d.sav"])
def labelled(here, request):
    data = D.assign(age=np.where(D.index < 5, 99, D.k + 20))
    labels = {"y": {0: "paid", 1: "default"}, "k": SIZES, "age": {99: "refused"}}
    WRITERS[request.param](data, request.param, variable_value_labels=labels)
    return request.param


def test_value_labels_are_the_levels_in_the_order_of_their_codes(labelled):
    assert table(labelled, {"segment": {"by": "k"}}).segment.tolist() == ["small", "medium", "large"]
    assert table(labelled, {"segment": {"by": "age"}}).segment.tolist() == ["21", "22", "23", "99"]


@pytest.mark.parametrize("positive", [None, 1, "default"])
def test_the_event_may_be_named_by_its_code_or_its_label(labelled, positive):
    assert metrics(build(labelled, outcome={"column": "y", "positive": positive})) == metrics(build(D))


def test_codes_serve_wherever_a_number_is_called_for(labelled):
    for where in ("k > 1", "k in (2, 3)", "k <> 'small'", "k - 1 > 0"):
        assert metrics(build(labelled, source={"where": where})) == metrics(build(D[D.k > 1]))
    assert metrics(build(labelled, weight="k")) == metrics(build(D, weight="k"))
    found = metrics(build(labelled, model=lambda d: d.k / 10, features="k", score=None))
    assert found["score_mean"] == pytest.approx(D.k.mean() / 10)


def test_an_outcome_of_several_labels_needs_its_event_named(labelled):
    assert "`small`" in refusal(labelled, outcome="k")


def test_a_model_of_the_codes_is_swept_over_the_labels(labelled):
    found = table(
        labelled, {"marginal": "k"}, model=lambda d: d.k / 10 + d.age / 1e9, features=["k", "age"], score=None
    )
    assert found.groupby("value").middle.mean().to_dict() == pytest.approx({"small": 0.1, "medium": 0.2, "large": 0.3})


@pytest.mark.parametrize(
    ("name", "shown_as", "value"),
    [
        ("d.dta", "%tm", 769),
        ("d.dta", "%tc", 23407 * 86_400_000),
        ("d.sav", "MOYR8", 13_926_124_800),
        ("d.xpt", "MONYY7.", 23407),
        ("d.xpt", "YYMMN6.", 23407),
        ("d.xpt", "DTDATE9.", 23407 * 86400),
    ],
)
def test_dates_in_less_common_formats(here, name, shown_as, value):
    WRITERS[name](D.assign(day=float(value)), name, variable_format={"day": shown_as})
    assert table(name, {"segment": {"by": "day"}}).segment.tolist() == ["2024-02-01"]


def test_statas_single_precision_meets_a_limit_as_it_was_typed(here):
    D[["y", "s"]].assign(r=np.float32(np.where(D.k > 1, 0.1, 0.2))).to_stata("d.dta")
    assert metrics(build("d.dta", source={"where": "r > 0.1"})) == metrics(build(D[D.k == 1]))


def test_a_model_of_a_partly_labelled_column_gets_the_labels_that_it_knows(labelled):
    seen = pd.DataFrame({"age": np.where(D.index < 5, "refused", (D.k + 20).astype(str))})
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LinearRegression()).fit(seen, D.index < 5)
    assert metrics(build(labelled, model=model, score=None))["score_mean"] == pytest.approx(5 / 90)
