"""What a stat is handed: one model's tallies, for one event, over one group of rows."""

import math
from collections.abc import Callable, Hashable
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
from .variance import Intervals, z_value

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
    def rising(self) -> Tally:
        """The tally by score, lowest first."""
        return self.ranking if self.model.reversed else self.ranking.reversed()

    @cached_property
    def total(self) -> Tally:
        """A tally of one entry."""
        return self.ranking.total()

    @property
    def equal_weights(self) -> bool:
        """Kish's size equals the number of rows only where all weights are equal."""
        if self.study.equal_weights:
            return True
        return bool(self.total["w"][0] ** 2 >= self.total["ww"][0] * self.total["n"][0] * (1 - 1e-12))

    def by(self, key: Key) -> Tally:
        """The tally by any key, rising. `ws_first` sums the first model's scores."""
        tally = self.subset.by(key)
        sums = {name: column for name, column in tally.sums.items() if not name.startswith("ws ")}
        own = {"ws": tally[f"ws {self.model.name}"], "ws_first": tally[f"ws {self.first.name}"]}
        return replace(tally, sums=sums | own)

    def pairs(
        self, keys: list[tuple[Key, Key]], names: list[str], local: bool = False
    ) -> list[tuple[Array, Array, Table]]:
        """For each pair of keys, the named sums by both: in any order, and perhaps with repeats.

        `local` says that the keys come from `own_sql`.
        """
        summands = self.outcome.moments(self.target) | {"ws": self.outcome.times_w(self.score.sql)}
        wanted = tuple(dict.fromkeys(summands[name] for name in names))
        answers = self.subset.answers([Request(pair, wanted) for pair in keys], local)
        return [(a.keys[0], a.keys[1], {name: a.sums[summands[name]] for name in names}) for a in answers]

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
        cases = {
            " AND ".join(map(str, subset.in_group)): expression(self.groups.of(subset, self.assessment))
            for subset in self.subset.siblings
        }
        if len(set(cases.values())) <= 1:
            return expression(self)
        return f"CASE {' '.join(f'WHEN {rows} THEN {own}' for rows, own in cases.items())} ELSE -1 END"

    # Intervals

    def intervals(self, tally: Tally, narrowing: float = 1) -> Intervals:
        """For the mean outcome of each entry. `narrowing` scales the variance, where a model explains part of it."""
        if self.assessment.method == "normal":
            half = z_value(self.level) * self.outcome.standard_error(tally) * math.sqrt(narrowing)
            return Intervals(tally.outcome_mean - half, tally.outcome_mean + half, [])
        return self.outcome.intervals(tally, self.total, self.level, narrowing)

    # Other groups

    def against(self, first: ModelFacts) -> "Group":
        return self.groups.of(self.subset, replace(self.assessment, first=first))

    @property
    def champion(self) -> "Group":
        """The same rows, under the first model."""
        return self.groups.of(self.subset, replace(self.assessment, model=self.first))

    def in_reference(self, data: Data) -> "Group":
        """The same kind of rows in another population, where only scores, weights and fields are known."""
        return self.groups.of(self.subset.in_reference(data), self.assessment)

    def divided(self, numbering: Callable[["Group"], str], count: int) -> list["Group"]:
        """A group for each of the numbers 0, 1, ... that its own SQL gives the rows."""
        sql = f"CAST({self.own_sql(numbering)} AS SMALLINT)"
        parts = [(*self.subset.in_group, Condition(sql, code, local=True)) for code in range(count)]
        return [self.groups.of(replace(self.subset, in_group=part, siblings=[]), self.assessment) for part in parts]

    def between(self, start: float, stop: float) -> "Group":
        """The rows between two cumulative weights of the ranking. Tied scores at either end are shared pro rata."""
        return _Stretch(self.subset, replace(self.assessment, first=self.model), self.groups, {}, start, stop)


@dataclass(eq=False)
class _Stretch(Group):
    """It serves the metrics, which need only the ranking and sums."""

    start: float = 0
    stop: float = 0

    @cached_property
    def ranking(self) -> Tally:
        return self.subset.ranking(self.model).between(self.start, self.stop)

    def sums(self, summands: tuple[str, ...]) -> dict[str, float]:
        whole = self.groups.of(self.subset, self.assessment)
        part = _sums_by_score(whole, summands).between(self.start, self.stop)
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
