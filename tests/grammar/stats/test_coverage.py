"""A short run of `benchmarks/intervals.py`. It is seeded, and its limits allow for how few runs it has."""

import importlib

import pytest
from support import ROOT


@pytest.fixture
def intervals(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module("intervals")


@pytest.mark.parametrize("kind", ["Oversampled", "By loan, 60 loans", "12 clusters", "Pure premiums"])
def test_intervals_hold_the_truth(intervals, kind):
    shares = intervals.measure(intervals.coverage, kind, runs=20)
    assert shares.min() >= 0.75, shares
    assert shares.mean() >= 0.88, shares


@pytest.mark.parametrize("kind", ["Counted", "Clustered by loan"])
def test_weak_spots_finds_what_is_planted_and_little_else(intervals, kind):
    shares = intervals.measure(intervals.search, kind, runs=20)
    assert shares["False alarms"] <= 0.05
    assert shares["Power"] >= 0.15
