"""Synthetic data whose score `s` is the truth, so that every gap between it and the outcome `y` is chance.

Each generator takes a source of randomness, and gives a table and the keys that a spec needs for it. `t` is a weaker
score, `a` and `b` are fields, and `x` is what the score rests on.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

SIGNAL = 0.6
"""How strongly `x` drives an event, as a probit's coefficient. It gives an AUC near 0.8."""


def _events(random, x, luck, rate, fields):
    """`luck` is standard normal in each row, however it is shared between rows."""
    threshold = ndtri(rate) * np.hypot(1, SIGNAL) + SIGNAL * x
    weaker = threshold + SIGNAL * random.normal(size=len(x))
    return pd.DataFrame({"y": (luck < threshold).astype(int), "s": ndtr(threshold), "t": ndtr(weaker), "x": x} | fields)


def _fields(random, count):
    """One of six unequal levels, and one of four equal ones."""
    shares = 1 / np.arange(1, 7)
    return {"a": random.choice(list("ABCDEF"), count, p=shares / shares.sum()), "b": random.choice(list("PQRS"), count)}


def independent(random, rows=3000, rate=0.1):
    x, luck = random.normal(size=(2, rows))
    return _events(random, x, luck, rate, _fields(random, rows)), {}


def weighted(random, rows=5000, rate=0.1):
    data, _ = independent(random, rows, rate)
    return data.assign(w=random.lognormal(0, 0.8, rows)), {"weight": "w"}


def oversampled(random, rows=20_000, rate=0.03):
    """All the events and a tenth of the rest, weighted back."""
    data, _ = independent(random, rows, rate)
    data = data[(data.y == 1) | (random.random(rows) < 0.1)]
    return data.assign(w=np.where(data.y, 1, 10)), {"weight": "w"}


def counted(random, rows=10_000, rate=0.05):
    """A tally by grade and by both fields."""
    x, luck = random.normal(size=(2, rows))
    data = _events(random, (2 * x).round().clip(-5, 5) / 2, luck, rate, _fields(random, rows))
    data["t"] = ndtr(ndtri(data.t).round(0))
    return data.value_counts().rename("n").reset_index(), {"count": "n"}


def _in_clusters(random, sizes, shared, memory=0.0, shock=0.0):
    """`shared` is the part of luck's variance that a cluster has for good, and `shock` the part that a month has."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    month = np.arange(len(owner)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    luck = random.normal(size=len(owner))
    for age in range(1, sizes.max() if memory else 0):
        rows = np.flatnonzero(month == age)
        luck[rows] = memory * luck[rows - 1] + np.sqrt(1 - memory**2) * luck[rows]
    luck = np.sqrt(shared) * random.normal(size=len(sizes))[owner] + np.sqrt(1 - shared) * luck
    luck = np.sqrt(shock) * random.normal(size=sizes.max())[month] + np.sqrt(1 - shock) * luck
    return owner, month, luck


def panel(random, loans=600, rate=0.05, shock=0.0, sizes=None, memory=0.8):
    """A row for each loan and month. A loan that is late tends to stay late, and keeps its fields."""
    sizes = np.full(loans, 24) if sizes is None else sizes
    owner, month, luck = _in_clusters(random, sizes, shared=0.3, memory=memory, shock=shock)
    x = 0.9 * random.normal(size=len(sizes))[owner] + np.sqrt(1 - 0.9**2) * random.normal(size=len(owner))
    fields = {name: levels[owner] for name, levels in _fields(random, len(sizes)).items()}
    data = _events(random, x, luck, rate, fields | {"loan_id": owner, "month": month})
    return data, {"cluster": ["loan_id", "month"]} if shock else {}


def unequal(random, customers=600):
    """Most customers have a few rows, and some have hundreds."""
    return panel(random, sizes=np.ceil(random.lognormal(2, 1.3, customers)).astype(int), memory=0)


def few_clusters(random, branches=12, rate=0.1):
    """Branches of 100 to 900 rows, each of which has every kind of row."""
    owner, _, luck = _in_clusters(random, random.integers(100, 900, branches), shared=0.04)
    fields = _fields(random, len(owner)) | {"branch": owner}
    return _events(random, random.normal(size=len(owner)), luck, rate, fields), {"cluster": "branch"}


def claim_counts(random, rows=4000):
    """Overdispersed claims over uneven exposure."""
    x, years = random.normal(size=rows), random.uniform(0.1, 1, rows)
    rate = 0.15 * np.exp(0.5 * x)
    claims = random.poisson(rate * years * random.gamma(1, 1, rows))
    return pd.DataFrame({"y": claims, "s": rate, "e": years, "x": x} | _fields(random, rows)), {"exposure": "e"}


def claim_sizes(random, rows=1000):
    x = random.normal(size=rows)
    mean = 2000 * np.exp(0.3 * x)
    sizes = mean * random.lognormal(-(1.1**2) / 2, 1.1, rows)
    return pd.DataFrame({"y": sizes, "s": mean, "x": x} | _fields(random, rows)), {}


def pure_premiums(random, rows=8000):
    """Mostly zero, and otherwise skewed."""
    data, spec = claim_counts(random, rows)
    return data.assign(y=random.gamma(0.6 * data.y, 1000 / 0.6), s=1000 * data.s), spec


EVENTS = {
    "Independent": independent,
    "Independent, 60 events": partial(independent, rows=600),
    "Independent, 15 events": partial(independent, rows=1500, rate=0.01),
    "Weighted": weighted,
    "Oversampled": oversampled,
    "Counted": counted,
    "Clustered by loan": panel,
    "By loan, rare events": partial(panel, rate=0.003),
    "By loan, 60 loans": partial(panel, loans=60, rate=0.1),
    "Clusters of very unequal size": unequal,
    "12 clusters": few_clusters,
    "Shocked by month": partial(panel, shock=0.03),
}
OTHERS = {"Claim counts": claim_counts, "Claim sizes": claim_sizes, "Pure premiums": pure_premiums}
