"""The choice of variance, for every interval and test: what the independent units are, and how sure their spread is.

An estimate starts from its variance for independent rows. Clusters can then only widen it: by the sandwich, which sums
each row's influence within its cluster before squaring, and by a floor where too few clusters hold an event.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..common.tables import Array, ratio
from ..common.words import plural
from ..engines.requests import Key
from . import parts as parts_of
from .clusters import crossed
from .group import Group, per_group
from .moments import ENOUGH, Gaps, special, students_inflation, students_tail, z_value
from .parts import Entries, Parts
from .sandwich import Way, corrected_variance, textbook_variance
from .tally import Tally

_FEWEST_TO_STAND_ALONE = 5
"""Where every cluster holds an event, so many can speak for themselves, with Student's t."""
_STEEPEST = 1000


class Intervals(NamedTuple):
    low: Array
    high: Array
    notes: list[str]


class Allowance(NamedTuple):
    """An estimate of a variance, as a multiple of that for independent rows."""

    factor: Array
    freedom: Array


def _widest(allowances: list[Allowance], level: float) -> Array:
    """The factor by which a variance grows, with Student's t folded in."""
    return np.asarray(np.fmax.reduce([own.factor * students_inflation(own.freedom, level) for own in allowances]))


def _cluster_keys(group: Group) -> list[Key]:
    """For two fields, the third numbers the rows that share both."""
    clusters = group.study.clusters
    keys = [cluster.key for cluster in clusters]
    return [*keys, crossed(*clusters)] if len(clusters) == 2 else keys


# Means


def _gaps(group: Group, tally: Tally, scored: bool) -> Gaps:
    if not scored or not group.model.calibrated:
        return Gaps.around_mean(tally)
    if group.outcome.never_negative and group.model.never_negative:
        slope = np.nan_to_num(ratio(tally["wy"], tally["ws"]))
        # A score that is far below an amount's scale would cost the sums about their centre all their digits.
        return Gaps(tally, np.where((slope < _STEEPEST) | (tally.centre == 0), slope, 0))
    return Gaps(tally, np.ones(len(tally)))


def _pool(group: Group, is_enough: Callable[[Group], bool]) -> Group:
    """The group, or if it has too little to go on, the first larger one that has enough."""
    while group.parent and not is_enough(group):
        group = group.parent
    return group


@dataclass(frozen=True)
class Means:
    """How sure each part's mean outcome is, set against its score; or without `scored`, in itself."""

    parts: Parts
    scored: bool = True
    searching: bool = False
    """Whether many parts are searched for the furthest out, so that none may rest on its own design effect alone."""

    @property
    def _group(self) -> Group:
        return self.parts.group

    @cached_property
    def _gaps(self) -> Gaps:
        return _gaps(self._group, self.parts.tally, self.scored)

    @cached_property
    def _independent(self) -> tuple[Array, Array]:
        """Each part's effective size if rows are independent, and its degrees of freedom."""
        outcome = self._group.outcome

        def pool() -> Gaps:
            found = _pool(self._surroundings, lambda own: outcome.informative(parts_of.whole(own).tally)[0] >= ENOUGH)
            return _of_whole(found, self.scored)._gaps

        return outcome.size(self._gaps, pool)

    @property
    def _is_one_of_several(self) -> bool:
        """Whether its one part is a group among those of a figure."""
        return self.parts.of_outcome and len(self.parts.tally) == 1 and bool(self._group.siblings)

    @property
    def _surroundings(self) -> Group:
        """The rows of all the figure's parts."""
        parent = self._group.parent
        return parent if parent and self._is_one_of_several else self._group

    @cached_property
    def _ways(self) -> list[Way]:
        tallies = map(self.parts.in_clusters, _cluster_keys(self._group))
        return [Way(self._gaps.squares(clusters), clusters) for clusters in tallies]

    @cached_property
    def _allowances(self) -> list[Allowance]:
        size, freedom = self._independent
        allowances = [Allowance(np.ones(len(size)), freedom)]
        if self._ways:
            tally = self.parts.tally
            assumed = self._group.outcome.unit_variance(tally.outcome_mean) / size * np.square(tally["w"], dtype=float)
            variance, own_freedom = corrected_variance(self._ways, self._gaps.squares())
            allowances.append(Allowance(ratio(variance, assumed), own_freedom))
            allowances.append(Allowance(self._floor(), np.full(len(size), np.inf)))
        return allowances

    # The floor

    def _cluster_rows(self, way: Way) -> Array:
        """The size of a row's cluster, on average: the design effect if all its rows moved as one."""
        return np.asarray(np.fmax(ratio(way.clusters["ww"], self.parts.tally["ww"]), 1))

    def _floor(self) -> Array:
        """The least design effect of each part. It is 1 unless the part's own clusters say too little."""
        floor, is_thin = np.ones(len(self.parts.tally)), np.zeros(len(self.parts.tally), dtype=bool)
        for position, way in enumerate(self._ways[:2]):
            count, informative = way.clusters["n"], self._group.outcome.informative(way.clusters)
            stands_alone = (informative >= ENOUGH) | ((informative == count) & (count >= _FEWEST_TO_STAND_ALONE))
            thin = ~stands_alone | self.searching
            effect = np.fmax(ratio(way.squares, self._gaps.squares()), 1)
            if thin.any():
                effect = np.where(thin, np.maximum(effect, self._borrowed(position)), effect)
            floor, is_thin = floor + effect - 1, is_thin | thin
        return np.where(is_thin, floor, 1)

    def _borrowed(self, position: int) -> Array:
        """Each part's design effect in one field, had its rows the correlation that is found around them."""
        sources = [self]
        if self._is_one_of_several:
            sources = [_of_siblings(self._group.siblings[0], self.scored)]
        if self.parts.of_outcome:
            pool = _pool(self._surroundings, lambda own: _of_whole(own, self.scored).informative(position) >= ENOUGH)
            sources.append(_of_whole(pool, self.scored))
        rows, informative = self._cluster_rows(self._ways[position]), sources[-1].informative(position)
        if not informative:
            return rows
        correlation = max(source.correlation(position) for source in sources)
        doubt = students_inflation(np.array(informative), self._group.level)
        return np.asarray(np.minimum((1 + correlation * (rows - 1)) * doubt, rows))

    def informative(self, position: int) -> float:
        """The clusters of its first part that hold an event, in one of the fields."""
        return float(self._group.outcome.informative(self._ways[position].clusters)[0])

    def correlation(self, position: int) -> float:
        """Of the gaps of two rows in one cluster and one part, pooled over the parts."""
        way = self._ways[position]
        count, independent = way.clusters["n"], self._gaps.squares()
        excess = way.squares * ratio(count, count - 1) - independent
        possible = independent * (self._cluster_rows(way) - 1)
        return float(np.clip(np.nan_to_num(ratio(excess[count > 1].sum(), possible[count > 1].sum())), 0, 1))

    # What stats ask for

    @property
    def design_effect(self) -> float:
        """How many times the variance of independent rows the parts have, all together."""
        if not self._ways:
            return 1.0
        return float(np.fmax(ratio(np.nansum(textbook_variance(self._ways)), self._gaps.squares().sum()), 1))

    @property
    def independent_parts(self) -> float:
        """How many separate tests the parts amount to. Those that share rows or clusters tend to err together."""
        overlaps = [self.parts.overlap]
        if self._ways:
            everyone = _of_whole(self._group, self.scored)._ways[:2]
            overlaps += [
                way.clusters["n"].sum() / own.clusters["n"][0] for way, own in zip(self._ways, everyone, strict=False)
            ]
        return float(len(self.parts.tally) / max(overlaps))

    @cached_property
    def _standard_error(self) -> Array:
        if not self._ways:
            return np.asarray(np.sqrt(self._group.outcome.plain_variance(self._gaps)))
        return np.asarray(np.sqrt(textbook_variance(self._ways)) / self.parts.tally["w"])

    def intervals(self) -> Intervals:
        mean, level = self.parts.tally.outcome_mean, self._group.level
        if self._group.assessment.method == "normal":
            half = z_value(level) * self._standard_error
            low, high = mean - half, mean + half
        else:
            low, high = self._group.outcome.bounds(mean, self._independent[0] / _widest(self._allowances, level), level)
        lacking = np.isnan(low + high)
        notes = []
        if lacking.any():
            subject = plural(int(lacking.sum()), "group") if len(mean) > 1 else "the mean outcome"
            notes.append(f"There is too little data to give an interval for {subject}.")
        if (
            self._ways
            and len(mean) > 1
            and (lone := np.all([way.clusters["n"] == 1 for way in self._ways], axis=0)).any()
        ):
            notes.append(
                f"For {plural(int(lone.sum()), 'group')} within a single cluster, the interval allows for how much "
                "clusters differ in general."
            )
        return Intervals(np.where(lacking, np.nan, low), np.where(lacking, np.nan, high), notes)

    def p_values(self) -> Array:
        """Two-sided, that the mean score is right."""
        tally = self.parts.tally
        mean, score = tally.outcome_mean, tally.score_mean
        if self._group.assessment.method == "normal" and not self.searching:
            return np.asarray(2 * special().ndtr(-np.abs(mean - score) / self._standard_error))
        tails = self._tested(lambda size: np.minimum(self._group.outcome.tail(mean, size, score), 0.5))
        return np.asarray(2 * np.fmax.reduce(tails))

    def p_too_low(self) -> Array | None:
        """One-sided, where the kind of outcome has such a test."""
        tally, outcome = self.parts.tally, self._group.outcome
        size = self._independent[0] / _widest(self._allowances, self._group.level)
        return outcome.p_too_low(tally.outcome_mean, size, tally.score_mean)

    def _tested(self, tail: Callable[[Array], Array]) -> list[Array]:
        size = self._independent[0]
        return [students_tail(tail(size / own.factor), own.freedom) for own in self._allowances]


@per_group
def _of_whole(group: Group, scored: bool) -> Means:
    return Means(parts_of.whole(group), scored)


@per_group
def _of_siblings(first: Group, scored: bool) -> Means:
    assert first.parent
    return Means(parts_of.together(first.parent, [parts_of.whole(own) for own in first.siblings]), scored)


def of_mean(group: Group, scored: bool) -> Intervals:
    """For the mean outcome of all the group's rows."""
    return _of_whole(group, scored).intervals()


# Estimates along the score


Influence = Callable[[Entries], Iterable[Array]]
"""Gives, for each cluster, the sum of its rows' influence on an estimate, or on each of several (across).

The clusters may come in blocks, so that they need not all be held at once.
"""


@dataclass(frozen=True)
class Spread:
    """How sure one estimate is, or each of several."""

    independent: Array
    """The variance for independent rows."""
    allowances: list[Allowance]

    def margin(self, level: float) -> Array:
        """Half the width of the interval."""
        return np.asarray(z_value(level) * np.sqrt(self.independent * _widest(self.allowances, level)))

    def p_value(self, gap: float) -> float:
        """Two-sided, that an estimate lies this far from the truth."""
        if not gap:
            return 1.0
        tails = [
            students_tail(_normal_tail(abs(gap) / np.sqrt(self.independent * own.factor)), own.freedom)
            for own in self.allowances
        ]
        return float(2 * np.nanmax(tails))


def _normal_tail(z: Array) -> Array:
    """SciPy's would cost a report more time to import than all its arithmetic takes."""
    return np.array([math.erfc(own / math.sqrt(2)) / 2 for own in z])


def of_estimate(group: Group, independent: Array | float, keys: tuple[Key, ...], influence: Influence) -> Spread:
    """For an estimate whose rows' influence depends on their outcome and on these keys, the first being the score."""
    variance = np.atleast_1d(np.asarray(independent, dtype=float))
    one, sure = np.ones(len(variance)), np.full(len(variance), np.inf)
    if not group.study.clusters:
        return Spread(variance, [Allowance(one, sure)])
    ways = []
    for cluster in _cluster_keys(group):
        squares, fourths = np.zeros((2, len(variance)))
        for block in map(np.square, influence(parts_of.entries(group, keys, cluster))):
            squares += block.sum(axis=0)
            fourths += np.einsum("i...,i...->...", block, block)
        ways.append(Way(squares, parts_of.whole_along_score(group, cluster), fourths))
    if group.assessment.method == "normal":
        return Spread(variance, [Allowance(ratio(textbook_variance(ways), variance), sure)])
    clustered, freedom = corrected_variance(ways, variance)
    # The estimate rests on the clusters that hold each class, however many others there are.
    informative = _informative_clusters(group)
    if informative < 2:
        return Spread(variance * np.nan, [Allowance(one, sure)])
    own = Allowance(ratio(clustered, variance), np.fmin(freedom, informative - 1) * one)
    return Spread(variance, [Allowance(one, sure), own])


def pairs_of_rows(group: Group) -> float:
    """How many pairs of an event and a non-event could be made with no row in two: Kish's size of the rarer class."""
    whole = group.total
    events, others = whole["wy"][0], (whole["w"] - whole["wy"])[0]
    return round(float(min(events**2 / whole["wwd"][0], others**2 / (whole["ww"] - whole["wwd"])[0])), 6)


def independent_pairs(group: Group) -> float:
    """The same with no cluster in two, unless every cluster holds both classes, as hospitals do and patients do not."""
    pairs = pairs_of_rows(group)
    for cluster in group.study.clusters:
        tally = parts_of.whole_along_score(group, cluster.key)
        if (informative := group.outcome.informative(tally)[0]) < tally["n"][0]:
            pairs = min(pairs, float(informative))
    return pairs


def _informative_clusters(group: Group) -> float:
    """Those that hold the rarer class, in the finer field."""
    tallies = (parts_of.whole_along_score(group, cluster.key) for cluster in group.study.clusters)
    return float(max(group.outcome.informative(tally)[0] for tally in tallies))
