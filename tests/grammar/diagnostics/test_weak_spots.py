"""The search of `weak_spots` against a plain one, on SciPy's binomial and statsmodels' Holm."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from support import build, close, metrics, table


def two_sided(events, rows, chance):
    return min(1, 2 * min(stats.binom.cdf(events, rows, chance), stats.binom.sf(events - 1, rows, chance)))


def search(data, fields):
    """The p-value of each segment and of each pair of segments, by name."""
    found = {}
    for chosen in [*itertools.combinations(fields, 1), *itertools.combinations(fields, 2)]:
        for levels, rows in data.groupby(list(chosen)):
            name = " & ".join(f"{field}: {level}" for field, level in zip(chosen, levels, strict=True))
            found[name] = two_sided(rows.y.sum(), len(rows), rows.s.mean())
    return pd.Series(found)


def with_a_weak_pair(fields, gap):
    """Rows with fields `f0`, `f1` and so on, of two levels each. The score is too low where the first two are `a`."""
    random = np.random.default_rng(1)
    names = [f"f{index}" for index in range(fields)]
    data = pd.DataFrame(random.choice(["a", "b"], (1200, fields)), columns=names)
    # With one score, a segment's effective size is its rows.
    data["s"] = 0.25
    weak = (data.f0 == "a") & (data.f1 == "a")
    data["y"] = (random.random(len(data)) < data.s + gap * weak).astype(int)
    return data, names


def test_holms_correction_counts_the_pairs_and_a_pair_must_beat_its_halves():
    data, fields = with_a_weak_pair(4, gap=0.14)
    p_values = search(data, fields)
    adjusted = pd.Series(multipletests(p_values, method="holm")[1], p_values.index)

    def beats_its_halves(name):
        halves = name.split(" & ")
        return len(halves) == 1 or p_values[name] < p_values[halves].min()

    listed = list(filter(beats_its_halves, p_values.index))
    report = build(data, {"weak_spots": {"by": fields, "top": 60}})
    found = report["weak_spots"].table.set_index("segment")
    assert sorted(found.index) == sorted(listed)
    assert found.index[0] == "f0: a & f1: a"
    assert found.p_value.to_numpy() == close(p_values[found.index])
    assert found.p_adjusted.to_numpy() == close(adjusted[found.index])
    assert metrics(report)["weak_spots"] == (adjusted[listed] < 0.05).sum() == (found.flagged == "yes").sum()


def test_pairs_that_were_not_searched_are_corrected_for_too():
    # Pairs are searched among 30 of the 36 fields, and the count of tests is scaled up to all of the pairs.
    data, fields = with_a_weak_pair(36, gap=0.25)
    searched = 36 * 2 + math.comb(30, 2) * 4
    as_if = searched * math.comb(36, 2) / math.comb(30, 2)
    weak = data.query("f0 == 'a' and f1 == 'a'")
    p_value = two_sided(weak.y.sum(), len(weak), weak.s.mean())
    first = table(data, {"weak_spots": {"by": fields}}).iloc[0]
    assert first.segment == "f0: a & f1: a"
    assert first.p_adjusted / p_value == close(as_if)


@pytest.mark.parametrize(("min_rows", "tested"), [(20, ["g: a", "g: b"]), (21, ["g: b"])])
def test_a_segment_of_exactly_min_rows_is_tested(min_rows, tested):
    data = {"g": ["a"] * 20 + ["b"] * 40, "y": [0, 1] * 30, "s": 0.4}
    assert sorted(table(data, {"weak_spots": {"by": "g", "min_rows": min_rows}}).segment) == tested


def test_unequal_weights_count_as_fewer_rows():
    # In each level, 30 rows of weight 1 and 10 of weight 3 are worth 60 ** 2 / 120 = 30 rows.
    def level(name, rate):
        light, heavy = (np.arange(rows) < rate * rows for rows in (30, 10))
        return pd.DataFrame({"g": name, "y": np.append(light, heavy).astype(int), "w": [1] * 30 + [3] * 10, "s": 0.2})

    found = table(pd.concat([level("a", 0.5), level("b", 0.1)]), {"weak_spots": {"by": "g"}}, weight="w")
    assert found.p_value.to_numpy() == close([two_sided(15, 30, 0.2), two_sided(3, 30, 0.2)])
