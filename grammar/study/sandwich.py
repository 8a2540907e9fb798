"""The arithmetic of a clustered variance, from sums over the clusters of one field or of two."""

from typing import NamedTuple

import numpy as np

from ..common.tables import Array, ratio
from .tally import Tally


class Way(NamedTuple):
    """The rows of each entry, in the clusters of one key."""

    squares: Array
    """Of each cluster's summed influence."""
    clusters: Tally
    fourths: Array | None = None
    """Its fourth powers, where they are known."""


def textbook_variance(ways: list[Way]) -> Array:
    """As statsmodels and R's sandwich give it: with G / (G - 1), for G clusters."""
    return _combined([way.squares * ratio(way.clusters["n"], way.clusters["n"] - 1) for way in ways])


def _combined(variances: list[Array]) -> Array:
    """For two fields: their sum less their intersection's, and at least the larger. One cluster has no variance."""
    if len(variances) == 1:
        return variances[0]
    first, second, both = variances
    return np.asarray(np.fmax(first + second - both, np.fmax(first, second)))


def _corrected(way: Way, independent: Array) -> tuple[Array, Array]:
    """The variance and its degrees of freedom. For clusters of one size these are the textbook's, and G - 1.

    A large cluster pulls the estimate towards itself, so that its gap looks small, and few large ones carry most of
    the variance. Both follow from each one's share of it: that of its weight as far as rows are independent, and of its
    weight squared as far as they move together.
    """
    clusters = way.clusters
    second, third, fourth = (
        clusters[name] / clusters["w"] ** power for power, name in enumerate(("ww", "w3", "w4"), 2)
    )
    together = np.clip(1 - np.nan_to_num(ratio(independent, way.squares)), 0, 1)
    apart = 1 - together
    leverage = apart * second + together * third / second
    concentration = apart**2 * second + 2 * apart * together * third / second + together**2 * fourth / second**2
    count = np.where(clusters["n"] > 1, clusters["n"], np.nan)
    freedom = 1 / concentration - 1
    if way.fourths is not None:
        # Clusters of one size can still differ greatly in influence. For normal ones this comes to 1 / (G + 2).
        excess = ratio(way.fourths, way.squares**2) - 2 / (count + 2)
        freedom = np.fmin(freedom, ratio(1, np.maximum(excess, 0)))
    variance = way.squares * np.fmax(ratio(1, 1 - 2 * leverage + second), 1)
    return np.where(count > 1, variance, np.nan), np.fmin(np.maximum(freedom, 1), count - 1)


def corrected_variance(ways: list[Way], independent: Array) -> tuple[Array, Array]:
    """With its degrees of freedom. `independent` is the variance for independent rows."""
    variances, freedoms = zip(*(_corrected(way, independent) for way in ways), strict=True)
    variance = _combined(list(variances))
    if len(ways) == 1:
        return variance, freedoms[0]
    # Satterthwaite's, so that a field of few clusters counts only as far as it adds to the variance.
    noise = np.nansum([own**2 / freedom for own, freedom in zip(variances[:2], freedoms[:2], strict=True)], axis=0)
    return variance, np.clip(ratio(variance**2, noise), np.fmin(*freedoms[:2]), np.fmax(*freedoms[:2]))
