"""How often 95% intervals hold the truth, on seeded synthetic data: `python benchmarks/intervals.py`.

Each simulated data set is one slice of a single report.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from scipy.stats import norm

import modelgram as mg

RATE, SEPARATION, WEAKER = 0.1, 1.2, 0.8


def covered(data, rows, truths, **spec):
    data = pd.DataFrame(data).assign(run=lambda d: d.index // rows)
    found = mg.build(
        {"outcome": "y", "slices": {"by": "run", "as": "categorical"}, "diagnostics": [], **spec}, data=data
    ).metrics
    found = found[
        found["slice"].notna() & found.low.notna() & ((found.model != "t") | (found.name == "auc_difference"))
    ]
    held = found.assign(truth=found.name.map(truths)).dropna(subset="truth").eval("low <= truth <= high")
    return held.groupby(found.name).mean().to_dict()


def binary(weights, events, runs):
    """Scores are normal within each class, so the true AUC is known, and `s` is the true probability."""
    random, rows = np.random.default_rng(1), round(events / RATE) if events > 10 else 400
    rate = events / rows
    # Weights that go with the outcome undo a sample in which events are three times too common.
    heavier = {"with the outcome": 3}.get(weights, 1)
    y = random.random(rows * runs) < rate
    x, noise = random.normal(size=(2, len(y)))
    true_rate = rate / (rate + (1 - rate) * heavier)
    data = {
        "y": y,
        "s": expit(logit(true_rate) + SEPARATION * (x + SEPARATION * y) - SEPARATION**2 / 2),
        "t": expit(0.7 * x + 0.51**0.5 * noise + WEAKER * y),
        "w": np.where(y, 1, heavier) * random.lognormal(0, 0.5, len(y)),
    }
    auc, weaker = norm.cdf(np.array([SEPARATION, WEAKER]) / 2**0.5)
    truths = {"outcome_mean": true_rate, "actual_over_expected": 1, "auc": auc, "auc_difference": weaker - auc}
    return covered(data, rows, truths, models={"s": "s", "t": "t"}, **({} if weights == "none" else {"weight": "w"}))


def counts(events, runs):
    """Overdispersed claims over uneven exposure."""
    random, rows = np.random.default_rng(2), 300
    years = random.uniform(0.1, 1, rows * runs)
    rate = events / rows / 0.55
    data = {"y": random.poisson(rate * years * random.gamma(1, 1, len(years))), "e": years, "s": rate}
    return covered(data, rows, {"outcome_mean": rate}, score="s", exposure="e")["outcome_mean"]


def amounts(runs):
    y = np.random.default_rng(3).gamma(2, 50, 100 * runs)
    return covered({"y": y, "s": 100}, 100, {"outcome_mean": 100}, score="s")["outcome_mean"]


def false_alarms(rate, runs, seed=0):
    """The share of calibrated data sets in which `weak_spots` flags anything."""
    random, rows = np.random.default_rng(seed), 3000
    data = pd.DataFrame(
        {name: random.normal(size=rows * runs) for name in "ab"}
        | {name: random.integers(0, 6, rows * runs) for name in "cd"}
    )
    data["s"] = expit(logit(rate) + 0.7 * data.a)
    data = data.assign(y=random.random(len(data)) < data.s, run=data.index // rows)
    spec = {"outcome": "y", "score": "s", "slices": {"by": "run", "as": "categorical"}}
    found = mg.build(spec | {"diagnostics": [{"weak_spots": {"by": list("abcd"), "in": "each"}}]}, data=data).metrics
    return (found[found.name == "weak_spots"].value > 0).mean()


if __name__ == "__main__":
    for weights in ("none", "unrelated", "with the outcome"):
        for events in (60, 200):
            print(
                f"binary, {events} events, weights {weights}:",
                {k: f"{v:.1%}" for k, v in binary(weights, events, 4000).items()},
            )
    for events in (1, 2, 3, 5, 10):
        print(
            f"{events} events: rate {binary('none', events, 4000)['outcome_mean']:.1%}, counts "
            f"{counts(events, 4000):.1%}"
        )
    print(f"60 events: counts {counts(60, 4000):.1%}; amounts {amounts(4000):.1%}")
    for rate in (0.003, 0.03, 0.2):
        print(
            f"weak_spots, event rate {rate:.1%}: false alarms in "
            f"{np.mean([false_alarms(rate, 100, seed) for seed in range(10)]):.1%}"
        )
