"""Tells which of a population's numbers stand for those of a base, though they are not quite the same."""

import numpy as np

from ..common.tables import Array
from ..study.tally import Tally

_ROUNDING = 2e-7
"""The relative error of a number that has been stored as a float32, with some to spare."""
_NOTABLE_SHARE = 0.001
"""A value with less of the weight moves too little to matter."""
_SLIGHT_CHANGE = 0.25
"""As a share of a grade's score. Grades may lie far apart, and more than this is a move however far that is."""


def _nearest(values: Array, rising: Array) -> Array:
    """For each value, the place of the nearest among the rising ones."""
    return np.searchsorted((rising[1:] + rising[:-1]) / 2, values)


def without_rounding_errors(values: Array, base: Tally) -> Array:
    """Each value that differs from a common one of the base's only by how it was stored, as that one."""
    common = base.key[base["w"] >= _NOTABLE_SHARE * base["w"].sum()].astype(float)
    if not len(common):
        return values
    nearest = common[_nearest(values, common)]
    # Long codes, such as 20240101 and 20240102, lie as close together, and are exact.
    are_whole = (values == np.round(values)) & (nearest == np.round(nearest))
    is_same = (np.abs(values - nearest) <= _ROUNDING * np.abs(nearest)) & ~are_whole
    return np.where(is_same, nearest, values)


def as_the_same_grades(scores: Array, grades: Array) -> Array:
    """Each score that is a grade's after it was estimated again, as the base has that grade.

    The old score is then gone, and the new one is a slight change of it, less than half way to the closest other grade.
    Any other new score is a new grade.
    """
    if len(grades) < 2:
        return scores
    grades = grades.astype(float)
    gaps = np.diff(grades, prepend=-np.inf, append=np.inf)
    half_way = np.minimum(gaps[:-1], gaps[1:]) / 2
    reach = np.minimum(half_way, _SLIGHT_CHANGE * np.abs(grades))
    is_gone = ~np.isin(grades, scores)
    own = _nearest(scores, grades)
    return np.where(is_gone[own] & (np.abs(scores - grades[own]) < reach[own]), grades[own], scores)
