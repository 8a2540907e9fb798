"""What holds for every diagnostic."""

import numpy as np
import pandas as pd
import pytest
import yaml
from support import (
    BINARY,
    EXAMPLES,
    SPECS,
    assert_same,
    assert_same_metrics,
    build,
    close,
    drawn,
    example,
    loans,
    metrics,
)

import modelgram as mg
from modelgram.grammar import registry
from modelgram.grammar.build import compile_spec, expand
from modelgram.grammar.read.sourcing import Inputs
from modelgram.grammar.spec import document

CONTINUOUS = [
    *("summary", "decile", "residuals", "lorenz", "gains", "scatter", "distribution"),
    {"segment": {"by": "x"}},
    {"trend": {"by": "day"}},
    {"compare": {"by": "region", "metric": "rmse"}},
]
CASES = {
    "binary": ([*BINARY, "double_lift"], {"models": {"a": "s", "b": "t"}}),
    "weighted": (BINARY, {"weight": "w"}),
    "continuous": (CONTINUOUS, {"outcome": "amount", "score": "expected", "weight": "w"}),
    "exposure": (CONTINUOUS, {"outcome": "y", "exposure": "w"}),
}


def digests(report):
    return [item.figure and item.figure.digest() for item in report._compiled.items]


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_row_order_changes_nothing(case, ties):
    diagnostics, spec = CASES[case]
    data = loans(ties=ties)
    one, other = (build(rows, *diagnostics, **spec) for rows in (data, data.sample(frac=1, random_state=1)))
    assert_same(one, other)
    assert [result.caption for result in one] == [result.caption for result in other]
    for a, b in zip(one._compiled.items, other._compiled.items, strict=True):
        for panels in zip(a.figure.panels, b.figure.panels, strict=True) if a.figure else ():
            for layers in zip(*(panel.layers for panel in panels), strict=True):
                pd.testing.assert_frame_equal(*map(drawn, layers), rtol=1e-7)


@pytest.mark.parametrize("case", CASES)
def test_a_slice_equals_its_rows_alone(case):
    diagnostics, spec = CASES[case]
    data = loans(900, ties=True).assign(side=lambda d: np.where(d.z > 0.3, "up", "down"))
    sliced, alone = (
        build(data, *diagnostics, slices=["side", "x"], **spec),
        build(data[data.side == "up"], *diagnostics, **spec),
    )
    for result in alone:
        pd.testing.assert_frame_equal(
            sliced.get(result.id, slice={"side": "up"}).table, result.table, check_dtype=False, rtol=1e-9
        )
    assert_same_metrics(sliced, alone, {"slice": {"side": "up"}})


@pytest.mark.parametrize("continuous", [False, True])
def test_whole_weights_act_as_repeated_rows(continuous):
    # These count rows, test them, or choose their smoothness by their number.
    by_rank_or_test = (
        *("summary", "decile", "lift_table", "weak_spots", "confusion", "scatter"),
        *("distribution", "calibration", "smear"),
    )
    diagnostics = [
        d
        for d in (CONTINUOUS if continuous else BINARY)
        if (d if isinstance(d, str) else next(iter(d))) not in by_rank_or_test
    ]
    spec = {"outcome": "amount", "score": "expected"} if continuous else {}
    data = loans(400)
    weighted, repeated = (
        build(data, *diagnostics, weight="k", **spec),
        build(data.loc[data.index.repeat(data.k)], *diagnostics, **spec),
    )
    for a, b in zip(weighted, repeated, strict=True):
        columns = [name for name in b.table if name not in ("n", "p_value") and not name.endswith(("low", "high"))]
        if a.kind in ("lift", "gains"):
            assert np.interp(b.table.depth, a.table.depth, a.table.capture) == close(b.table.capture, 1e-7)
        else:
            pd.testing.assert_frame_equal(a.table[columns], b.table[columns], check_dtype=False, rtol=1e-7, obj=a.id)
    estimates = {name: value for name, value in metrics(repeated).items() if name not in ("n", "events")}
    assert {name: metrics(weighted)[name] for name in estimates} == pytest.approx(estimates, rel=1e-7)


def test_scaling_the_weights_changes_no_estimate_and_no_interval():
    data = loans(ties=True)
    diagnostics = [d for d in BINARY if d != "summary" and "profit" not in d and "thresholds" not in d]
    one, other = (build(data.assign(w=data.w * factor), *diagnostics, weight="w") for factor in (1, 1234.5))
    for a, b in zip(one, other, strict=True):
        pd.testing.assert_frame_equal(
            *(r.table.drop(columns=["weight", "count"], errors="ignore") for r in (a, b)), rtol=1e-7
        )
    assert_same_metrics(one, other, but=["weight"])


def test_reversed_scores_mirror_negated_ones():
    data = loans(ties=True)
    diagnostics = ["roc", "lift", "gains", "precision_recall", {"profit": {"value": 5, "cost": 1}}, "lorenz"]
    assert_same(
        build(data.assign(s=data.s + 5), *diagnostics),
        build(data.assign(s=-data.s - 5), *diagnostics, reversed=True),
        ["threshold", "value"],
    )


def test_the_ungrouped_route_for_many_distinct_values_gives_the_same(monkeypatch):
    data, spec = loans(1500), {"models": {"a": "s", "b": "t"}, "slices": "region"}
    data.loc[::50, "x"] = np.nan
    grouped = [build(data, *BINARY, **spec), build(data, *BINARY, weight="w")]
    monkeypatch.setattr("modelgram.grammar.engines.requests._PEEK", 1000)
    assert_same(grouped[0], build(data, *BINARY, **spec))
    assert_same(grouped[1], build(data, *BINARY, weight="w"))


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_expanded_spec_builds_the_same(name):
    text = expand(document.read(SPECS / f"{name}.yaml"), Inputs(SPECS))
    assert all(list(entry) == ["plot"] for entry in yaml.safe_load(text)["diagnostics"])
    again, original = mg.Report(compile_spec(document.parse(text, name), Inputs(SPECS), name), "duckdb"), example(name)
    assert_same(original, again)
    assert [(r.id, r.title, r.caption) for r in original] == [(r.id, r.title, r.caption) for r in again]
    assert digests(original) == digests(again)


def test_every_diagnostic_has_an_example():
    assert {result.kind for name in EXAMPLES for result in example(name)} >= set(registry.known("diagnostic"))
