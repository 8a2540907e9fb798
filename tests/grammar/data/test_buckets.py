"""Past the limit for exact ranking, AUC and KS come with bounds that hold and are small."""

import numpy as np
import pytest
from scipy.special import expit
from support import build, close, loan_months, loans, metrics

D = loans(120_000)
SHAPES = {
    "ordinary": D.s,
    "crowded near zero": np.exp(-600 * (1 - D.s)),
    "crowded near one": expit(25 * D.s + 5),
    "in a sliver": 0.5 + D.s * 1e-7,
    "with far outliers": (D.x * 10).mask(D.index < 5, 1e140).mask(D.index > 119_990, -1e140),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_bounds(monkeypatch, shape):
    data = D.assign(s=SHAPES[shape])
    exact = metrics(build(data))
    monkeypatch.setattr("modelgram.grammar.limits.EXACT_ROWS", 20_000)
    found = metrics(build(data))
    for name in ("auc", "ks"):
        assert abs(found[name] - exact[name]) - 1e-11 <= found[f"{name}_error_bound"] < 1e-4
    assert found["score_mean"] == close(exact["score_mean"])


def test_other_diagnostics_and_slices_stay_near(monkeypatch):
    diagnostics = ["decile", "lift_table", {"segment": {"by": "x"}}, "double_lift", "smear", "ks", "calibration"]
    spec = {"models": {"a": "s", "b": "t"}, "slices": "region", "weight": "w"}
    exact = build(D, *diagnostics, **spec)
    monkeypatch.setattr("modelgram.grammar.limits.EXACT_ROWS", 20_000)
    found = build(D, *diagnostics, **spec)
    assert any("ordered buckets" in note for note in found.notes)
    for one, other in zip(found, exact, strict=True):
        if one.kind in ("decile", "segment", "double_lift"):
            assert np.abs(one.table.outcome_mean - other.table.outcome_mean).max() < 2e-3
    assert metrics(found, "high", model="b")["auc_difference"] == close(
        metrics(exact, "high", model="b")["auc_difference"], 5e-3
    )


def test_clusters_stay_near(monkeypatch):
    data = loan_months(8000)
    diagnostics = ["decile", "calibration", {"segment": {"by": "region"}}, {"thresholds": {"at": 0.3}}]
    spec = {"models": {"a": "s", "b": "t"}, "cluster": "loan"}
    exact = build(data, *diagnostics, **spec)
    monkeypatch.setattr("modelgram.grammar.limits.EXACT_ROWS", 20_000)
    monkeypatch.setattr("modelgram.grammar.engines.buckets.MOST_UNROUNDED", 2000)
    found = build(data, *diagnostics, **spec)

    def widths(report):
        tables = [report.metrics, report["decile"].table, report["segment-region"].table]
        return np.concatenate([(own.high - own.low).dropna() for own in tables])

    assert widths(found) == close(widths(exact), 0.06)
