"""Intervals for independent rows, against statsmodels and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint
from support import build, close, effective_size, loans, metrics, table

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


def wilson(rate, size):
    return proportion_confint(rate * size, size, method="wilson")


@pytest.mark.parametrize("heavier", ["neither", "events", "others"])
def test_a_rates_size_comes_from_its_gaps(heavier):
    d = loans(600)
    d["w"] *= {"neither": 1, "events": 1 + 3 * d.y, "others": 10 - 9 * d.y}[heavier]
    assert ends(d, weight="w") == close(wilson(np.average(d.y, weights=d.w), effective_size(d.y, d.s, d.w)))


def test_a_mean_with_no_score_beside_it_takes_gaps_from_itself():
    d = loans(600)
    expected = wilson(np.average(d.y, weights=d.w), effective_size(d.y, 1, d.w))
    report = build(d, weight="w")
    assert [metrics(report, end)["outcome_mean"] for end in ("low", "high")] == close(expected)


def test_oversampled_events_are_as_sure_as_their_number():
    # 100 events and a tenth of the other 9,900. Kish's size, about 1,000, would be an eighth of what they are worth.
    data = pd.DataFrame({"y": [1] * 100 + [0] * 990, "w": [1] * 100 + [10] * 990, "s": 0.01})
    size = 0.01 * 0.99 * 10_000**2 / (100 * 0.99**2 + 990 * 0.1**2)
    assert ends(data, weight="w", cluster=[]) == close(wilson(0.01, size))


def test_a_class_of_few_light_rows_may_have_missed_its_heavy_ones():
    d = loans(60).assign(w=lambda d: 4 - 3 * d.y)
    rate, kish = np.average(d.y, weights=d.w), d.w.sum() ** 2 / (d.w**2).sum()
    assert ends(d, weight="w") == close(wilson(rate, kish), 0.01)


def test_a_score_that_is_nearly_always_right_still_leaves_doubt():
    y = np.array([1] * 50 + [0] * 50)
    low, high = ends({"y": y, "s": np.where(y, 1 - 1e-9, 1e-9)})
    assert high - low > 0.05


def test_normal_is_the_textbook_interval():
    found = ends({"s": 0.2, "y": [1] * 12 + [0] * 38}, {"decile": {"groups": 1, "interval": "normal"}})
    assert found == close(proportion_confint(12, 50, method="normal"))


def test_an_amount_of_either_sign_has_students_on_its_gaps():
    d = loans(40).assign(y=lambda d: d.x + d.z / 10, s=lambda d: d.x)
    assert ends(d) == close(np.array(stats.ttest_rel(d.y, d.s).confidence_interval()) + d.s.mean())


@pytest.mark.parametrize("score", [1, 1e9])
def test_an_amount_far_from_zero_keeps_its_digits(score):
    x = loans(40).x
    low, high = ends({"s": float(score), "y": x + 1e9})
    assert high - low == close(np.diff(stats.ttest_1samp(x, 0).confidence_interval())[0], 1e-4)


def relative_variance(rows):
    """Of the mean of `y`, from its gaps."""
    return stats.sem(rows.y - rows.s * rows.y.mean() / rows.s.mean()) ** 2 / rows.y.mean() ** 2


def gamma_ends(mean, variance, freedom):
    shape = 1 / variance / (stats.t.ppf(0.975, freedom) / stats.norm.ppf(0.975)) ** 2
    return mean / stats.gamma.ppf([0.975, 0.025], shape, scale=1 / shape)


def test_an_amount_is_at_least_as_uncertain_as_so_many_rows_of_the_whole():
    d = loans(300).assign(y=lambda d: d.amount, s=lambda d: d.expected, g="usual")
    d.loc[:9, ["g", "y", "s"]] = "even", 1.5, 1.0
    d.loc[10:39, "g"] = "wild"
    d.loc[10, "y"] *= 40
    found = table(d, {"segment": {"by": "g"}}).set_index("segment")
    for name, rows in d.groupby("g"):
        variance = max(relative_variance(rows), relative_variance(d) * len(d) / len(rows))
        assert found.loc[name, ["low", "high"]].tolist() == close(gamma_ends(rows.y.mean(), variance, 299)), name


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


def test_a_group_with_few_counts_is_at_least_as_dispersed_as_all_the_groups():
    counts = {
        "clumped": [6] * 40 + [0] * 160,
        "even, 29 non-zero": [1] * 29 + [0] * 71,
        "even, 30 non-zero": [1] * 30 + [0] * 70,
        "few and very clumped": [20] * 2 + [0] * 98,
    }
    data = pd.concat(pd.DataFrame({"g": name, "y": own, "s": 0.5, "e": 1}) for name, own in counts.items())
    dispersions = {name: dispersion_of(own) for name, own in counts.items()}
    within = sum(np.var(own, ddof=1) * len(own) for own in counts.values())
    dispersions["even, 29 non-zero"] = within / data.y.sum()
    dispersions["even, 30 non-zero"] = 1
    found = table(data, {"segment": {"by": "g"}}, exposure="e").set_index("segment")
    for name, own in counts.items():
        assert found.loc[name, ["low", "high"]].tolist() == close(widened_poisson(own, dispersions[name])), name


def test_the_normal_interval_of_a_mean_uses_the_sample_variance():
    y = loans(12).x
    found = ends({"s": 1.0, "y": y}, {"decile": {"groups": 1, "interval": "normal"}})
    assert found == close(stats.norm.interval(0.95, y.mean(), stats.sem(y)))


def test_spread_that_the_score_explains_is_no_dispersion():
    counts = [0] * 50 + [10] * 50
    found = ends({"s": np.array(counts) + 0.01, "y": counts, "e": 1}, exposure="e")
    assert found == close(widened_poisson(counts, 1))


def test_a_few_wild_amounts_have_none():
    assert np.isnan(ends({"s": 1.0, "y": [0.5, 1.5, 2.5, 90.5]})).all()


def ratio_ends(data):
    report = build(data)
    return [metrics(report, end)["actual_over_expected"] for end in ("low", "high")]


def test_actual_over_expected_of_amounts_has_the_means_interval_over_the_mean_score():
    d = loans(200).assign(y=lambda d: d.amount, s=lambda d: d.expected)
    assert ratio_ends(d) == close(gamma_ends(d.y.mean() / d.s.mean(), relative_variance(d), 199))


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
