"""Intervals against statsmodels and SciPy, and their coverage in simulation."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint
from support import ROOT, close, loans, table

ONE = {"decile": {"groups": 1}}


def ends(data, diagnostic=ONE, **spec):
    return table(data, diagnostic, **spec)[["low", "high"]].to_numpy()[0]


@pytest.mark.parametrize("level", [0.95, 0.8])
def test_a_rate_has_wilsons(level):
    assert ends({"s": 0.2, "y": [1] * 12 + [0] * 38}, level=level) == close(
        proportion_confint(12, 50, 1 - level, "wilson")
    )


@pytest.mark.parametrize("events", [1, 2, 3])
def test_the_near_bound_of_few_events_is_poissons(events):
    exact = stats.chi2.ppf(0.025, 2 * events) / 2 / 200
    y = np.array([1] * events + [0] * (200 - events))
    assert ends({"s": 0.2, "y": y}) == close([exact, proportion_confint(events, 200, method="wilson")[1]])
    assert ends({"s": 0.2, "y": 1 - y})[1] == close(1 - exact)


def test_weights_shrink_the_sample():
    d = loans(300).assign(w=lambda d: d.w * (1 + 3 * d.y))
    rate = np.average(d.y, weights=d.w)
    size = min(d.w.sum() ** 2 / (d.w**2).sum(), rate * (1 - rate) * d.w.sum() ** 2 / (d.w**2 * (d.y - rate) ** 2).sum())
    assert ends(d, weight="w") == close(proportion_confint(rate * size, size, method="wilson"))


def test_normal_is_the_textbook_interval():
    found = ends({"s": 0.2, "y": [1] * 12 + [0] * 38}, {"decile": {"groups": 1, "interval": "normal"}})
    assert found == close(proportion_confint(12, 50, method="normal"))


@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_mean_has_students(offset):
    y = loans(40).x + offset
    low, high = ends({"s": 1.0, "y": y})
    assert high - low == close(np.diff(stats.ttest_1samp(y - offset, 0).confidence_interval())[0], 1e-6)


def test_counts_have_the_exact_poisson_interval_and_widen_when_they_clump():
    even = ends({"s": 0.1, "y": [1] * 8 + [0] * 32, "e": 0.5}, exposure="e")
    assert even == close([stats.chi2.ppf(0.025, 16) / 2 / 20, stats.chi2.ppf(0.975, 18) / 2 / 20])
    clumped = ends({"s": 0.1, "y": [4] * 2 + [0] * 38, "e": 0.5}, exposure="e")
    assert clumped[0] < even[0] < even[1] < clumped[1]


def test_a_mostly_zero_outcome_with_few_values_has_none():
    assert np.isnan(ends({"s": 1.0, "y": [0] * 200 + list(np.linspace(1.5, 90, 29))})).all()


@pytest.fixture(scope="module")
def simulation():
    import runpy

    return runpy.run_path(ROOT / "benchmarks" / "intervals.py")


@pytest.mark.parametrize("weights", ["none", "unrelated", "with the outcome"])
def test_coverage_with_fifty_events_or_more(simulation, weights):
    for name, share in simulation["binary"](weights, events=60, runs=1500).items():
        assert 0.92 <= share <= (0.97 if weights == "none" else 1), name


def test_coverage_of_other_outcomes_and_of_very_few_events(simulation):
    found = {"rate": simulation["binary"]("none", 2, 1500)["outcome_mean"], "amount": simulation["amounts"](600)}
    found |= {f"counts {events}": simulation["counts"](events, 600) for events in (2, 60)}
    assert min(found.values()) >= 0.92, found


@pytest.mark.parametrize("rate", [0.003, 0.2])
def test_weak_spots_seldom_cries_wolf(simulation, rate):
    assert simulation["false_alarms"](rate, 150) <= 0.05
