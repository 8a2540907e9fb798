import itertools
from fractions import Fraction

import numpy as np
import pytest

from modelgram.grammar.study.running import Running

RANDOM = np.random.default_rng(0)
ROWS = 200_000
FORMS = {
    "ones": np.broadcast_to(np.int32(1), ROWS),
    "rare counts": (RANDOM.random(ROWS) < 0.02).astype(np.int32) * 3,
    "rare weights": (RANDOM.random(ROWS) < 0.02) * RANDOM.integers(1, 9, ROWS) / 4,
    "dense": RANDOM.integers(0, 9, ROWS) / 4,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_acts_as_the_plain_cumulative_sum(form):
    plain, running = np.cumsum(FORMS[form], dtype=float), Running(FORMS[form])
    entries, sums = (
        np.append(RANDOM.integers(0, ROWS, 500), [-1, 0]),
        np.append(plain[::400], np.linspace(-1, plain[-1] + 1, 500)),
    )
    assert (running[:] == plain).all()
    assert (running[entries] == plain[entries]).all()
    assert (running.reaching(sums) == np.minimum(np.searchsorted(plain, sums), ROWS - 1)).all()


def test_rounding_does_not_build_up():
    exact = [float(total) for total in itertools.accumulate([Fraction(0.1)] * 50_000)]
    assert Running(np.full(50_000, 0.1))[:] == pytest.approx(exact, rel=3e-16, abs=0)
