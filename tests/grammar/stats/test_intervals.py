"""Intervals against statsmodels and SciPy, and their coverage in simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint
from support import ROOT, build, close, loans, metrics, table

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


def widened_poisson(counts, dispersion):
    """The exact interval of a rate on one unit of exposure a row, as if events came `dispersion` at a time."""
    events = sum(counts) / dispersion
    return stats.chi2.ppf([0.025, 0.975], [2 * events, 2 * events + 2]) / 2 * dispersion / len(counts)


def dispersion_of(counts):
    return np.var(counts, ddof=1) / np.mean(counts)


def test_a_group_with_few_counts_is_at_least_as_dispersed_as_the_whole():
    counts = {
        "clumped": [6] * 40 + [0] * 160,
        "even, 29 non-zero": [1] * 29 + [0] * 71,
        "even, 30 non-zero": [1] * 30 + [0] * 70,
        "few and very clumped": [20] * 2 + [0] * 98,
    }
    data = pd.concat(pd.DataFrame({"g": name, "y": own, "s": 0.5, "e": 1}) for name, own in counts.items())
    dispersions = {name: dispersion_of(own) for name, own in counts.items()}
    dispersions["even, 29 non-zero"] = dispersion_of(data.y)
    dispersions["even, 30 non-zero"] = 1
    found = table(data, {"segment": {"by": "g"}}, exposure="e").set_index("segment")
    for name, own in counts.items():
        assert found.loc[name, ["low", "high"]].tolist() == close(widened_poisson(own, dispersions[name])), name


def test_the_normal_interval_of_a_mean_uses_the_sample_variance():
    y = loans(12).x
    found = ends({"s": 1.0, "y": y}, {"decile": {"groups": 1, "interval": "normal"}})
    assert found == close(stats.norm.interval(0.95, y.mean(), stats.sem(y)))


def test_the_interval_of_an_amount_stops_at_zero():
    y = [0.5, 1.5, 2.5, 90.5]
    low, high = stats.ttest_1samp(y, 0).confidence_interval()
    assert low < 0
    assert ends({"s": 1.0, "y": y}) == close([0, high])


def test_a_rate_is_never_surer_than_kishs_size_allows():
    # Light events would otherwise make the rate look surer than that.
    d = loans(300).assign(w=lambda d: 4 - 3 * d.y)
    rate, size = np.average(d.y, weights=d.w), d.w.sum() ** 2 / (d.w**2).sum()
    assert ends(d, weight="w") == close(proportion_confint(rate * size, size, method="wilson"))


def ratio_ends(data):
    report = build(data)
    return [metrics(report, end)["actual_over_expected"] for end in ("low", "high")]


def test_actual_over_expected_of_amounts_has_the_ratio_estimators_interval():
    d = loans(200).assign(y=lambda d: d.amount, s=lambda d: d.expected)
    ratio = d.y.mean() / d.s.mean()
    assert ratio_ends(d) == close(stats.t.interval(0.95, 199, ratio, stats.sem(d.y - ratio * d.s) / d.s.mean()))


@pytest.mark.parametrize("events", [29, 30])
def test_actual_over_expected_of_a_rate_narrows_from_thirty_events(events):
    d = loans(300)
    d = pd.concat([d[d.y == 1][:events], d[d.y == 0]])
    rate, size = d.y.mean(), len(d)
    if events >= 30:
        size *= np.var(d.y) / np.var(d.y - d.s * rate / d.s.mean())
    assert ratio_ends(d) == close(np.array(proportion_confint(rate * size, size, method="wilson")) / d.s.mean())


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
