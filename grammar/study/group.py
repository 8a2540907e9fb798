"""What a stat is handed: one model's tallies, for one event, in one slice."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

from ..common.tables import Array, Table
from ..engines.requests import Answer, Key, Request, Store, weighted_key
from ..read.field import Field
from ..spec.source import Data
from .study import ModelFacts, Setting, Target
from .tally import Tally, collapse

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
_REMEMBERED_ENTRIES = 200_000


@dataclass(frozen=True)
class Slice:
    field: str
    level: str
    slicing: str
    """The column that numbers this field's slices."""
    code: int
    dated: bool

    def __str__(self) -> str:
        return f"{self.field}: {self.level}"


def by_field(setting: Setting, key: Key) -> Request:
    """One request serves every event and every model."""
    summands = [summand for target in setting.targets for summand in setting.moments(target).values()]
    summands += [setting.times_w(score) for target in setting.targets for score in target.scores.values()]
    return Request((key,), tuple(dict.fromkeys(summands)))


def by_score(setting: Setting, target: Target, model: str) -> Request:
    return Request((Key(target.scores[model]),), tuple(dict.fromkeys(setting.moments(target).values())))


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


@dataclass
class Cell:
    """One event in one slice. What is worked out for it lasts as long as it does."""

    setting: Setting
    store: Store
    target: Target
    slice: Slice | None
    references: dict[str, Store]
    known: dict[Hashable, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class View:
    cell: Cell
    model: ModelFacts
    first: ModelFacts
    """The model that this one is compared with."""
    level: float
    method: str

    @property
    def setting(self) -> Setting:
        return self.cell.setting

    @property
    def champion(self) -> "View":
        return replace(self, model=self.first)

    @property
    def score(self) -> Key:
        return Key(self.cell.target.scores[self.model.name])

    def reference(self, data: Data) -> "View":
        """The same model and slice in another population, where only scores, weights and fields are known."""
        store = self.cell.references[data.model_dump_json(exclude_unset=True)]
        # A reference is from another time, so a period is compared with all of it.
        part = None if self.cell.slice and self.cell.slice.dated else self.cell.slice
        return replace(self, cell=replace(self.cell, store=store, slice=part, known={}))

    def once(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """`work(view, *arguments)`, worked out once however many stats ask."""
        key = (work, self.model.name, self.first.name, self.level, self.method, arguments)
        if key not in self.cell.known:
            self.cell.known[key] = work(self, *arguments)
        result: T = self.cell.known[key]
        return result

    def answer(self, request: Request) -> Answer:
        answer = self.cell.store.answer(request)
        if answer.approximate and len(request.keys) > 1:
            self.cell.notes.append("With this many distinct values, tallies by two values round each to within 0.2%.")
        part = self.cell.slice
        return answer.within(part.slicing, part.code) if part else answer

    @property
    def here(self) -> str:
        """SQL for this slice's rows, for requests that make sense in it alone."""
        return f"{part.slicing} = {part.code}" if (part := self.cell.slice) else ""

    @property
    def ranking(self) -> Tally:
        """The tally by score, likeliest first."""
        if (key := ("ranking", self.model.name)) not in self.cell.known:
            request = by_score(self.setting, self.cell.target, self.model.name)
            answer, names = self.answer(request), self.setting.moments(self.cell.target)
            names |= {"ws": weighted_key(request)} if answer.approximate else {}
            tally = tally_of(answer, names, self.setting.centre, by_lows=not self.model.reversed)
            self.cell.known[key] = tally if self.model.reversed else tally.take(slice(None, None, -1))
        ranking: Tally = self.cell.known[key]
        return ranking

    def by(self, key: Key) -> Tally:
        """The tally by any key, rising."""
        target = self.cell.target
        scores = {f"ws {name}": self.setting.times_w(score) for name, score in target.scores.items()}
        tally: Tally | None = self.cell.known.get(key) or self.cell.known.get("large", {}).get(key)
        if tally is None:
            answer = self.answer(by_field(self.setting, key))
            if answer.approximate:
                self.cell.notes.append("A field with this many distinct values is cut at the ends of narrow buckets.")
            tally = tally_of(answer, self.setting.moments(target) | scores, self.setting.centre)
            self.cell.known |= {key: tally} if len(tally) <= _REMEMBERED_ENTRIES else {"large": {key: tally}}
        sums = {name: column for name, column in tally.sums.items() if name not in scores}
        own = {"ws": tally[f"ws {self.model.name}"], "ws_first": tally[f"ws {self.first.name}"]}
        return replace(tally, sums=sums | own)

    def pairs(
        self, keys: list[tuple[Key, Key]], names: list[str], local: bool = False
    ) -> list[tuple[Array, Array, Table]]:
        """For each pair of keys, the named sums by both: in any order, and perhaps with repeats.

        `local` says that the keys were made for this slice.
        """
        summands = self.setting.moments(self.cell.target) | {"ws": self.setting.times_w(self.score.sql)}
        wanted = tuple(dict.fromkeys(summands[name] for name in names))
        requests = [Request(pair, wanted, self.here if local else "") for pair in keys]
        self.cell.store.prefetch(requests)
        answers = map(self.answer, requests)
        return [(a.keys[0], a.keys[1], {name: a.sums[summands[name]] for name in names}) for a in answers]

    def sample(self, fields: tuple[Field, ...], stratum: str, size: int) -> "pd.DataFrame":
        """Seeded rows from each stratum, with each field as it is tallied and as the model takes it."""
        keys = list(dict.fromkeys([*(f.key.sql for f in fields), *(["w"] if self.setting.weighted else [])]))
        natives = list(dict.fromkeys(f.native for f in fields))
        return self.cell.store.sample(keys + natives, keys, stratum, size, self.setting.spec.seed, self.here)
