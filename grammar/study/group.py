"""What a stat is handed: one model's tallies, for one event, over one group of rows."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from ..common.tables import Array, Table
from ..engines.requests import EVERYTHING, Key, Request
from ..read.field import Field
from ..spec.source import Data
from .outcomes import Outcome
from .study import ModelFacts, Study
from .subset import Condition, Subset, tally_of
from .tally import Tally
from .targets import Target

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
P = ParamSpec("P")


@dataclass(frozen=True)
class Assessment:
    """Which model is assessed, and how."""

    model: ModelFacts
    first: ModelFacts
    """The model that this one is compared with."""
    level: float
    method: str


class Groups:
    """Hands out one `Group` for the same rows and assessment, so that figures share what is worked out for it."""

    def __init__(self) -> None:
        self._known: dict[tuple[Subset, Assessment], Group] = {}

    def of(self, subset: Subset, assessment: Assessment) -> "Group":
        if (subset, assessment) not in self._known:
            self._known[subset, assessment] = Group(subset, assessment, self)
        return self._known[subset, assessment]

    def forget(self) -> None:
        """Tallies can be as long as the data, so they are not left to the garbage collector."""
        for group in self._known.values():
            group.subset.forget()
            vars(group).pop("ranking", None)
            group.memo.clear()
        self._known.clear()


@dataclass(eq=False)
class Group:
    """Its numbers are those of a report on its rows alone."""

    subset: Subset
    assessment: Assessment
    groups: Groups
    memo: dict[Hashable, Any] = field(default_factory=dict)
    """For `per_group` alone."""

    @property
    def study(self) -> Study:
        return self.subset.study

    @property
    def outcome(self) -> Outcome:
        return self.study.outcome

    @property
    def target(self) -> Target:
        return self.subset.target

    @property
    def model(self) -> ModelFacts:
        return self.assessment.model

    @property
    def first(self) -> ModelFacts:
        return self.assessment.first

    @property
    def level(self) -> float:
        return self.assessment.level

    @property
    def score(self) -> Key:
        return Key(self.target.scores[self.model.name])

    @property
    def is_whole(self) -> bool:
        """Whether it has all the rows of the data."""
        return not self.subset.slice and not self.subset.in_group

    # Tallies

    @cached_property
    def ranking(self) -> Tally:
        """The tally by score, likeliest first."""
        return self.subset.ranking(self.model)

    @property
    def is_ranked(self) -> bool:
        """Whether `ranking` has been worked out already."""
        return "ranking" in vars(self)

    @property
    def rising(self) -> Tally:
        """The tally by score, lowest first."""
        return self.ranking if self.model.reversed else self.ranking.reversed()

    @cached_property
    def total(self) -> Tally:
        """A tally of one entry."""
        return self.ranking.merge_scored(np.array([len(self.ranking)]))

    @property
    def equal_weights(self) -> bool:
        """Kish's size equals the number of rows only where all weights are equal."""
        if self.study.equal_weights:
            return True
        return bool(self.total["w"][0] ** 2 >= self.total["ww"][0] * self.total["n"][0] * (1 - 1e-12))

    def by(self, key: Key) -> Tally:
        """The tally by any key, rising. `ws_first` sums the first model's scores."""
        return self._own(self.subset.by(key))

    def to_cut(self, field: Field) -> Tally:
        """The tally by a field, with all that pooling its levels takes."""
        return self._own(self.subset.to_cut(field))

    def _own(self, tally: Tally) -> Tally:
        sums = {name: column for name, column in tally.sums.items() if " " not in name}
        own = {name: tally[f"{name} {self.model.name}"] for name in self.study.score_sums(self.target, self.model.name)}
        return replace(tally, sums=sums | own | {"ws_first": tally[f"ws {self.first.name}"]})

    def pairs(
        self, keys: list[tuple[Key, Key]], names: list[str], local: bool = False
    ) -> list[tuple[Array, Array, Table]]:
        """For each pair of keys, the named sums by both: in any order, and perhaps with repeats.

        `local` says that the keys come from `own_sql`.
        """
        return [(left, right, sums) for (left, right), sums in self.entries(keys, names, local)]

    def entries(
        self, keys: Sequence[tuple[Key, ...]], names: Sequence[str], local: bool = False
    ) -> list[tuple[list[Array], Table]]:
        """As `pairs`, for any number of keys."""
        summands = self.outcome.moments(self.target) | self.study.score_sums(self.target, self.model.name)
        wanted = tuple(dict.fromkeys(summands[name] for name in names))
        answers = self.subset.answers([Request(own, wanted) for own in keys], local)
        return [(answer.keys, {name: answer.sums[summands[name]] for name in names}) for answer in answers]

    def sums(self, summands: tuple[str, ...]) -> dict[str, float]:
        """Each of these SQL expressions, added up over the rows."""
        (answer,) = self.subset.answers([Request((EVERYTHING,), summands)])
        return {summand: math.fsum(answer.sums[summand]) for summand in summands}

    def sample(self, fields: tuple[Field, ...], stratum: str, size: int) -> "pd.DataFrame":
        """Seeded rows from each stratum, with each field as it is tallied and as the model takes it."""
        keys = list(dict.fromkeys([*(f.key.sql for f in fields), *(["w"] if self.outcome.weighted else [])]))
        natives = list(dict.fromkeys(f.native for f in fields))
        return self.subset.sample(keys + natives, keys, stratum, size)

    def own_sql(self, expression: Callable[["Group"], str]) -> str:
        """SQL that each group makes for itself, such as its own bands of the score.

        It is joined with that of the group's siblings, so that they all make the same request, and share one pass.
        """
        cases = {" AND ".join(map(str, own.subset.in_group)): expression(own) for own in self.siblings}
        if len(set(cases.values())) <= 1:
            return expression(self)
        return f"CASE {' '.join(f'WHEN {rows} THEN {own}' for rows, own in cases.items())} ELSE -1 END"

    # Other groups

    def against(self, first: ModelFacts) -> "Group":
        return self.groups.of(self.subset, replace(self.assessment, first=first))

    @property
    def champion(self) -> "Group":
        """The same rows, under the first model."""
        return self.groups.of(self.subset, replace(self.assessment, model=self.first))

    @property
    def parent(self) -> "Group | None":
        """The rows that it was split from."""
        return self.groups.of(self.subset.parent, self.assessment) if self.subset.parent else None

    @property
    def siblings(self) -> list["Group"]:
        """All that its parent was split into, itself among them; none for a slice, which stands alone."""
        return [self.groups.of(subset, self.assessment) for subset in self.subset.siblings]

    def rescored(self, expression: Callable[["Group"], str]) -> "Group":
        """The same rows, with a score that each group makes for itself in SQL."""
        scores = {self.model.name: f"({self.own_sql(expression)})"}
        subset = replace(self.subset, target=replace(self.target, scores=scores), parent=None, siblings=[])
        return self.groups.of(subset, replace(self.assessment, first=self.model))

    def in_reference(self, data: Data) -> "Group":
        """The same kind of rows in another population, where only scores, weights and fields are known."""
        return self.groups.of(self.subset.in_reference(data), self.assessment)

    def divided(self, numbering: Callable[["Group"], str], count: int) -> list["Group"]:
        """A group for each of the numbers 0, 1, ... that its own SQL gives the rows."""
        sql = f"CAST({self.own_sql(numbering)} AS SMALLINT)"
        subsets: list[Subset] = []
        for code in range(count):
            conditions = (*self.subset.in_group, Condition(sql, code, local=True))
            subsets.append(replace(self.subset, in_group=conditions, parent=self.subset, siblings=subsets))
        return [self.groups.of(subset, self.assessment) for subset in subsets]

    def between(self, start: float, stop: float) -> "Group":
        """The rows between two cumulative weights of the ranking. Tied scores at either end are shared pro rata."""
        return Stretch(self.subset, replace(self.assessment, first=self.model), self.groups, {}, start, stop)


@dataclass(eq=False)
class Stretch(Group):
    """It serves the metrics, which need only the ranking and sums."""

    start: float = 0
    stop: float = 0

    @cached_property
    def ranking(self) -> Tally:
        return self.subset.ranking(self.model).between(self.start, self.stop)

    @property
    def parent(self) -> Group:
        return self.groups.of(self.subset, self.assessment)

    @property
    def siblings(self) -> list[Group]:
        return []

    def entries(
        self, keys: Sequence[tuple[Key, ...]], names: Sequence[str], local: bool = False
    ) -> list[tuple[list[Array], Table]]:
        """The first of the keys must be the score."""
        whole, own, found = self.parent.rising, self.rising, []
        ends = own.key[[0, -1]]
        shares = own["w"][[0, -1]] / whole["w"][np.searchsorted(whole.key, ends)]
        for values, sums in self.parent.entries(keys, names, local):
            inside = np.flatnonzero((values[0] >= ends[0]) & (values[0] <= ends[1]))
            share = np.select([values[0][inside] == end for end in ends], list(shares), 1)
            found.append(([column[inside] for column in values], {name: sums[name][inside] * share for name in sums}))
        return found

    def sums(self, summands: tuple[str, ...]) -> dict[str, float]:
        part = _sums_by_score(self.parent, summands).between(self.start, self.stop)
        return {summand: float(np.sum(part[summand])) for summand in summands}


def per_group(work: Callable[Concatenate[Group, P], T]) -> Callable[Concatenate[Group, P], T]:
    """Makes a function of a group run once for the same arguments, however many stats call it."""

    @wraps(work)
    def remembered(group: Group, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        key = (work, arguments, tuple(keywords.items()))
        if key not in group.memo:
            group.memo[key] = work(group, *arguments, **keywords)
        result: T = group.memo[key]
        return result

    return remembered


@per_group
def _sums_by_score(group: Group, summands: tuple[str, ...]) -> Tally:
    names = {"w": group.outcome.moments(group.target)["w"]} | {summand: summand for summand in summands}
    (answer,) = group.subset.answers([Request((group.score,), tuple(dict.fromkeys(names.values())))])
    rising = tally_of(answer, names, 0)
    return rising if group.model.reversed else rising.reversed()
