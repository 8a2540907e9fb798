"""The helpers for tables of arrays."""

import numpy as np
import pytest

from modelgram.grammar.common.tables import places_among

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    "values",
    [
        RANDOM.normal(size=5000),
        RANDOM.normal(size=5000).round(1),
        np.exp(-600 * RANDOM.random(5000)),
        0.5 + 1e-13 * RANDOM.random(5000),
        np.append(RANDOM.normal(size=5000), [1e150, -1e150]),
        np.ones(5000),
    ],
)
def test_places_among_is_searchsorted(values):
    edges = np.unique(values[:500])
    assert (places_among(edges, values) == np.searchsorted(edges, values)).all()
