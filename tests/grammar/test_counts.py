"""A tally gives what its rows give when they are written out."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from support import BINARY, assert_same, build, drawn, loans, metrics, refusal

from modelgram.grammar import registry

AMOUNTS = [
    *("summary", "decile", "residuals", "lorenz", "gains", "scatter", "distribution"),
    {"segment": {"by": ["x", "region"], "remove_bias": True}},
    {"trend": {"by": "day", "period": "month"}},
    {"compare": {"by": "region"}},
]
OWN = {
    "plot": {
        "layers": {
            "stat": "histogram",
            "geom": "rect",
            "aes": {"xmin": "start", "xmax": "end", "ymax": "height"},
            "ymin": 0,
        }
    }
}
CASES = {
    "two models": ([*BINARY, "double_lift", OWN], {"models": {"a": "s", "b": "t"}}),
    "weights": (BINARY, {"weight": "w"}),
    "clusters": (BINARY, {"cluster": "loan"}),
    "groups": ([{"decile": {"color": "region"}}, {"roc": {"facet": "k"}}, "calibration"], {"slices": "region"}),
    "amounts": (AMOUNTS, {"outcome": "amount", "score": "expected"}),
    "exposure": (AMOUNTS, {"exposure": "w"}),
    "no outcome": (["summary", "distribution", {"stability": {"by": "region", "features": "x"}}], {"outcome": None}),
    "a model": (
        [{"marginal": {"features": ["x", "k"], "sample_size": 20}}],
        {"model": lambda rows: expit(rows.x + rows.k / 5), "features": ["x", "k"], "score": None},
    ),
}


def assert_same_report(tally, rows):
    assert_same(tally, rows)
    assert [result.caption for result in tally] == [result.caption for result in rows]
    for a, b in zip(tally._compiled.items, rows._compiled.items, strict=True):
        for panels in zip(a.figure.panels, b.figure.panels, strict=True) if a.figure else ():
            for layers in zip(*(panel.layers for panel in panels), strict=True):
                pd.testing.assert_frame_equal(*map(drawn, layers), check_dtype=False, rtol=1e-7, obj=a.id)


def test_every_diagnostic_is_tried():
    tried = {entry if isinstance(entry, str) else next(iter(entry)) for own, _ in CASES.values() for entry in own}
    assert tried == set(registry.known("diagnostic"))


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=3)
@given(seed=st.integers(0, 999), ties=st.booleans(), most=st.sampled_from([4, 40]))
def test_count(case, seed, ties, most):
    diagnostics, spec = CASES[case]
    tally = loans(150, seed, ties).assign(loan=np.arange(150) // 2)
    tally["copies"] = np.random.default_rng(seed).integers(0, most, len(tally))
    rows = tally.loc[tally.index.repeat(tally.copies)]
    assert_same_report(build(tally, *diagnostics, count="copies", **spec), build(rows, *diagnostics, **spec))


@pytest.mark.parametrize("spec", [{"models": {"a": "s", "b": "t"}}, {"weight": "w", "cluster": "loan"}])
@settings(max_examples=3)
@given(seed=st.integers(0, 999), ties=st.booleans())
def test_out_of(spec, seed, ties):
    random = np.random.default_rng(seed)
    tally = loans(100, seed, ties).assign(loan=np.arange(100) // 2, cases=random.integers(0, 20, 100))
    tally["y"] = random.binomial(tally.cases, tally.s)
    rows = tally.loc[tally.index.repeat(tally.cases)]
    rows = rows.assign(y=(rows.groupby(level=0).cumcount() < rows.y).astype(int))
    nouns = {"nouns": {"events": "defaults"}}
    counted = build(tally, *BINARY, outcome={"column": "y", "out_of": "cases"}, **spec, **nouns)
    assert_same_report(counted, build(rows, *BINARY, **spec, **nouns))


def test_a_billion_rows_are_never_written_out():
    tally = {"s": [0.1, 0.1, 0.4, 0.4], "y": [0, 1, 0, 1], "n": [9e8, 1e8, 6e8, 4e8]}
    found = metrics(build(tally, "decile", "roc", "smear", count="n"))
    assert [found["n"], found["events"], found["auc"]] == pytest.approx([2e9, 5e8, 0.7])


def test_a_missing_or_zero_count_is_left_out_and_counted():
    report = build({"s": 0.5, "y": [0, 1, 1, 1], "n": [3, 2, 0, None]}, count="n")
    assert metrics(report)["n"] == 5
    assert report.results["rows"]["excluded"] == {"missing count": 1, "zero count": 1}


OUT_OF = {"outcome": {"column": "y", "out_of": "n"}}


@pytest.mark.parametrize(
    ("y", "n", "spec", "message"),
    [
        (
            [0, 1],
            [3, 2.5],
            {"count": "n"},
            "found `2.5`, and a count is a whole number from 0 to 1e15. If these are we",
        ),
        ([0, 1], [3, -2], {"count": "n"}, "found `-2`, and a count is a whole number from 0 to 1e15. Mend it"),
        ([1, 4], [3, 3], OUT_OF, "found 4, which is more than `n` there"),
        ([0.1, 0.2], [30, 30], OUT_OF, "If it is a rate, make the count under `data.columns`"),
    ],
)
def test_refusals(y, n, spec, message):
    assert message in refusal({"s": [0.2, 0.4], "y": y, "n": n}, **spec)


class TestATallyUnderAnotherKey:
    TALLY = pd.DataFrame({"s": [0.1, 0.1, 0.2, 0.2, 0.4, 0.4], "y": [0, 1] * 3, "n": [90, 10, 40, 10, 12, 8]})

    @pytest.mark.parametrize(
        ("key", "spec"), [("weight", {"weight": "n"}), ("exposure", {"exposure": "n"}), ("out_of", OUT_OF)]
    )
    def test_is_refused(self, key, spec):
        assert f"Write `count` in place of `{key}`" in refusal(self.TALLY, **spec)

    def test_so_is_one_by_a_further_field_that_lacks_its_empty_cells(self):
        rows = loans(3000, ties=True).assign(y=lambda d: d.y * (d.index % 10 == 0), branch=lambda d: d.index % 37)
        tally = rows[["s", "branch", "y"]].value_counts().rename("n").reset_index()
        assert "Write `count` in place of `weight`" in refusal(tally, weight="n")

    def test_a_rate_under_count_is_refused_unless_it_is_each_cases_own(self):
        rates = {"s": [0.1, 0.2, 0.4], "y": [0.1, 0.25, 0.4], "n": [100, 40, 20]}
        assert "`outcome: {column: events, out_of: n}`" in refusal(rates, count="n")
        assert metrics(build(rates, count="n", outcome={"column": "y", "type": "continuous"}))["n"] == 160

    def test_unless_the_rows_are_said_to_be_the_units(self):
        assert metrics(build(self.TALLY, weight="n", cluster=[]))["n"] == 6

    @pytest.mark.parametrize("ties", [False, True])
    def test_whole_weights_on_ordinary_rows_are_no_tally(self, ties):
        assert metrics(build(loans(300, ties=ties), weight="k"))["n"] == 300


class TestAReference:
    ROWS = pd.DataFrame({"s": [0.1] * 25 + [0.3] * 75, "y": [0, 1] * 50})
    PSI = 0.5 * np.log(3) * 2

    @pytest.fixture(autouse=True)
    def counted(self, here):
        pd.DataFrame({"s": [0.1, 0.3], "n": [750, 250]}).to_csv("counted.csv", index=False)

    def test_of_counts_beside_rows_is_refused(self):
        assert "looks like a table of counts" in refusal(self.ROWS, {"stability": {"reference": "counted.csv"}})

    def test_the_remedies_work(self):
        ones = {"source": {"columns": {"n": 1}}}
        counted = build(
            self.ROWS, {"stability": {"reference": {"path": "counted.csv", "columns": {}}}}, count="n", **ones
        )
        uncounted = build(self.ROWS, {"stability": {"reference": "counted.csv"}}, **ones)
        assert [metrics(report)["psi"] for report in (counted, uncounted)] == pytest.approx([self.PSI, self.PSI / 4])

    def test_that_lacks_the_count_is_named(self):
        self.ROWS.to_csv("rows.csv", index=False)
        found = refusal(self.ROWS.assign(n=2), {"stability": {"reference": "rows.csv"}}, count="n")
        assert "the reference has no column `n`" in found
