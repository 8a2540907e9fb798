"""Some of the rows, for one event, and their tallies. Each is cut from an answer that all its siblings share."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ..engines.requests import COUNT, Answer, ClusterRequest, Key, Request, Store, weighted_key
from ..engines.sampling import Sampling
from ..errors import SpecError
from ..read.field import Field
from ..results import Slice
from ..spec.source import Data
from .study import ModelFacts, Study
from .tally import Tally, collapse
from .targets import Target

if TYPE_CHECKING:
    import pandas as pd

_REMEMBERED_ENTRIES = 200_000
_ROUNDED = "With this many distinct values, tallies by two values round each to within 0.2%."
_MERGED = (
    "With this many rows, intervals along the score come from rounded scores and from clusters that are merged at "
    "random. Their widths are good to about 3%."
)


@dataclass(frozen=True)
class Condition:
    """The rows for which some SQL, which numbers a field's levels, gives one number."""

    sql: str
    code: int
    dated: bool = False
    of_outcome: bool = False
    local: bool = False
    """Whether the SQL was made for one slice."""
    fewest_rows: int = 1
    """That a cell needs, where this field is crossed with another."""

    def __str__(self) -> str:
        return f"{self.sql} = {self.code}"


@dataclass(frozen=True)
class Populations:
    """Where tallies come from."""

    current: Store
    references: dict[Data, Store]


def tally_of(answer: Answer, names: dict[str, str], centre: float, by_lows: bool = False) -> Tally:
    """`names` gives the summand behind each of the tally's sums."""
    columns = {summand: answer.sums[summand] for summand in names.values()}
    key = answer.keys[0]
    if answer.lows is not None:
        columns["spread"] = (answer.lows < key).astype(float)
        key = answer.lows if by_lows else key
    distinct, sums = collapse(key, columns, in_place=not answer.kept)
    spread = sums["spread"] > 0 if answer.lows is not None else None
    return Tally(distinct, {name: sums[summand] for name, summand in names.items()}, centre, spread)


@dataclass(eq=False)
class Subset:
    study: Study
    populations: Populations
    target: Target
    slice: Slice | None = None
    in_slice: Condition | None = None
    in_group: tuple[Condition, ...] = ()
    parent: "Subset | None" = None
    """The rows that it was split from."""
    siblings: list["Subset"] = field(default_factory=list)
    """All the subsets that its slice was split into, itself among them. There are none if it was not split."""
    is_small: bool = False
    """Whether it has too few rows to keep one row's outcome private."""
    notes: list[str] = field(default_factory=list, init=False)
    _rankings: dict[str, Tally] = field(default_factory=dict, init=False)
    _tallies: dict[Key, Tally] = field(default_factory=dict, init=False)

    def forget(self) -> None:
        self._rankings.clear()
        self._tallies.clear()

    def _request(self, request: Request, local: bool) -> Request:
        """`local` says that its keys make sense in this slice alone."""
        where = str(self.in_slice) if self.in_slice and local else ""
        return replace(request, by=tuple(condition.sql for condition in self.in_group), where=where)

    def answers(self, requests: list[Request], local: bool = False) -> list[Answer]:
        store = self.populations.current
        local = local or any(condition.local for condition in self.in_group)
        requests = [self._request(request, local) for request in requests]
        if len(requests) > 1:
            store.prefetch(requests)
        conditions = [self.in_slice, *self.in_group] if self.in_slice else self.in_group
        found = [store.answer(request) for request in requests]
        for request, answer in zip(requests, found, strict=True):
            if answer.approximate and len(answer.keys) > 1:
                self.notes.append(_MERGED if request.keys[1].identifies else _ROUNDED)
        return [answer.within({condition.sql: condition.code for condition in conditions}) for answer in found]

    def by_cluster(
        self, key: Key, cluster: Key, totals: dict[str, str], summands: dict[str, str], local: bool = False
    ) -> Tally:
        """By a key, the named sums over clusters of expressions of each cluster's `totals`."""
        local = local or any(condition.local for condition in self.in_group)
        where = str(self.in_slice) if self.in_slice and local else ""
        conditions = [self.in_slice, *self.in_group] if self.in_slice and not local else self.in_group
        codes = {condition.sql: condition.code for condition in conditions}
        request = ClusterRequest(key, cluster, tuple(totals.items()), tuple(summands.values()), where, tuple(codes))
        return tally_of(self.populations.current.by_cluster(request).within(codes), summands, self.study.outcome.centre)

    def prefetch(self, keys: list[Key]) -> None:
        """Has the tallies by these keys share one pass."""
        if keys:
            requests = [self._request(self.study.by_field(key, self.target), local=False) for key in keys]
            self.populations.current.prefetch(requests)

    def ranking(self, model: ModelFacts) -> Tally:
        if model.name not in self._rankings:
            request = self.study.by_score(self.target, model.name)
            (answer,), names = self.answers([request]), self.study.outcome.moments(self.target)
            if answer.approximate:
                names["ws"] = weighted_key(request)
            rising = tally_of(answer, names, self.study.outcome.centre, by_lows=not model.reversed)
            self._rankings[model.name] = rising if model.reversed else rising.reversed()
        return self._rankings[model.name]

    def by(self, key: Key) -> Tally:
        """The tally by any key, with each model's sums under their names and its own, as in `ws champion`."""
        if key not in self._tallies:
            outcome = self.study.outcome
            (answer,) = self.answers([self.study.by_field(key, self.target)])
            if answer.approximate:
                self.notes.append("A field with this many distinct values is cut at the ends of narrow buckets.")
            scores = {
                f"{name} {model}": summand
                for model in self.target.scores
                for name, summand in self.study.score_sums(self.target, model).items()
            }
            tally = tally_of(answer, outcome.moments(self.target) | scores, outcome.centre)
            if len(tally) > _REMEMBERED_ENTRIES:
                # Only the latest of the long ones is worth its memory.
                self._tallies = {k: kept for k, kept in self._tallies.items() if len(kept) <= _REMEMBERED_ENTRIES}
            self._tallies[key] = tally
        return self._tallies[key]

    def to_cut(self, field: Field) -> Tally:
        """The tally by a field. Where levels of text may be pooled for privacy, it counts their `clusters` too."""
        tally, cluster = self.by(field.key), self.study.private_cluster
        sums = tally.sums | {"ws": tally["w"]}
        if cluster and field.kind == "text" and cluster.field.name != field.name:
            sums["clusters"] = self.by_cluster(field.key, cluster.key, {}, {"clusters": COUNT})["clusters"]
        return replace(tally, sums=sums)

    def sample(self, columns: list[str], identity: list[str], stratum: str, size: int) -> "pd.DataFrame":
        by = tuple(condition.sql for condition in self.in_group)
        where = str(self.in_slice or "")
        rows = self.populations.current.sample(
            Sampling(tuple(columns), tuple(identity), stratum, size, self.study.spec.seed, where, by)
        )
        for position, condition in enumerate(self.in_group):
            rows = rows[rows[f"by{position}"] == condition.code]
        return rows.reset_index(drop=True)

    def in_reference(self, data: Data) -> "Subset":
        """The same kind of rows in another population. That is from another time, so a period meets all of it."""
        if any(condition.of_outcome for condition in self.in_group):
            raise SpecError("a `reference` is compared without its outcomes, so the outcome cannot split this figure.")
        populations = Populations(self.populations.references[data], {})
        in_slice = None if self.in_slice and self.in_slice.dated else self.in_slice
        in_group = tuple(condition for condition in self.in_group if not condition.dated)
        return Subset(self.study, populations, self.target, self.slice, in_slice, in_group)
