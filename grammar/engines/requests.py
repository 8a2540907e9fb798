"""The few requests that an engine answers, each written once as SQL and made once for all slices."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from .. import limits
from ..common.tables import Array, Table, height, members, ones, pick, take
from ..errors import SpecError
from . import buckets, sql
from .engine import Engine, one_row
from .sampling import Sampling, draw

if TYPE_CHECKING:
    import pandas as pd

Blame = dict[str, Callable[[], SpecError]]
"""For each field that could hold an impossible value, what to raise if a tally shows one."""
COUNT = "1"
COPIES = "c"
_PEEK = 100_000
_SETS_PER_QUERY = 24


@dataclass(frozen=True)
class Key:
    sql: str
    text: bool = False
    few: bool = False
    """Known to take few values."""
    identifies: bool = False
    """Whether it names clusters, so that values near each other have nothing in common."""


EVERYTHING = Key("0", few=True)
"""The key that all rows share."""


@dataclass(frozen=True)
class Request:
    """Sums by key. The answer may be in any order and may repeat a key."""

    keys: tuple[Key, ...]
    summands: tuple[str, ...]
    where: str = ""
    by: tuple[str, ...] = ()
    """SQL that numbers each row's groups. The answer keeps groups apart, as it does slices."""


@dataclass(frozen=True)
class ClusterRequest:
    """Totals for each cluster within each key, and then sums by key of expressions of those totals."""

    key: Key
    cluster: Key
    totals: tuple[tuple[str, str], ...]
    """Each total's name, with its summand."""
    summands: tuple[str, ...]
    where: str
    by: tuple[str, ...]
    """All that parts the rows, slices too. These sums cannot be added up over a finer split."""


@dataclass
class Answer:
    keys: list[Array]
    sums: Table
    """By summand."""
    codes: Table
    """Each entry's number under each slicing, and under each of the request's `by`."""
    lows: Array | None = None
    """Where the entries are buckets: each one's least value, the key being its greatest."""
    approximate: bool = False
    kept: bool = False
    """Whether the store will give it out again."""
    _indexes: dict[tuple[str, ...], dict[tuple[int, ...], Array]] = field(default_factory=dict)

    def within(self, codes: dict[str, int]) -> "Answer":
        """The entries that have all these numbers."""
        if not codes:
            return self
        if (names := tuple(codes)) not in self._indexes:
            self._indexes[names] = members([self.codes[name] for name in names])
        rows = self._indexes[names].get(tuple(codes.values()), np.array([], dtype=np.intp))
        sums = {name: pick(column, rows) for name, column in self.sums.items()}
        lows = None if self.lows is None else self.lows[rows]
        return Answer([key[rows] for key in self.keys], sums, {}, lows, self.approximate)


@dataclass(frozen=True)
class Relation:
    """Prepared rows on an engine."""

    engine: Engine
    name: str
    rows: int
    counted: bool
    """Whether each row stands for as many identical ones as its column `COPIES` says."""


class Store:
    """Makes requests of one relation, and remembers the answers."""

    def __init__(self, source: Relation, slicings: dict[str, str], blame: Blame) -> None:
        """`slicings` gives the SQL that numbers each sliced field's slices."""
        self.engine, self.rows, self._source = source.engine, source.rows, source
        self.slicings, self._blame = slicings, blame
        self._answers: dict[Request, Answer] = {}
        self._by_cluster: dict[ClusterRequest, Answer] = {}
        self._distinct: dict[tuple[Key, ...], float] = {}
        self._samples: dict[Sampling, pd.DataFrame] = {}
        self._background: Future[None] | None = None

    @cached_property
    def relation(self) -> str:
        """With slices the rows are kept, so that no slice costs a pass over the file."""
        if not self.slicings:
            return self._source.name
        numbered = sql.with_columns(self.slicings, self._source.name)
        return self.engine.define(numbered, keep=self.rows <= limits.EXACT_ROWS)

    @contextmanager
    def working_ahead(self, first: list[Request], rest: list[Request]) -> Iterator[None]:
        """Answers `first`, and then works on the `rest` in a thread, while the block makes use of those answers."""
        self.prefetch(first)
        self._answers[first[0]] = self.answer(first[0])
        with ThreadPoolExecutor(1) as pool:
            self._background = pool.submit(self._together, rest)
            yield

    def forget_local(self) -> None:
        """Drops the answers that served one slice alone."""
        for request in [request for request in list(self._answers) if request.where]:
            del self._answers[request]
        self._by_cluster = {request: answer for request, answer in self._by_cluster.items() if not request.where}
        self._samples.clear()

    def _counted(self, summand: str) -> str:
        """What a row adds, with all its copies."""
        if not self._source.counted:
            return summand
        return COPIES if summand == COUNT else f"{COPIES} * ({summand})"

    def _wait(self) -> None:
        """An engine does one thing at a time."""
        if self._background:
            self._background.result()

    def prefetch(self, requests: Iterable[Request]) -> None:
        """Answers together, in one pass, all the requests whose keys take few values. They share `where` and `by`."""
        self._wait()
        self._together(requests)

    def _together(self, requests: Iterable[Request]) -> None:
        pending = [request for request in dict.fromkeys(requests) if request not in self._answers]
        self._peek([request.keys for request in pending])
        together = [request for request in pending if not self._varied(request)]
        for start in range(0, len(together), _SETS_PER_QUERY):
            batch = together[start : start + _SETS_PER_QUERY]
            self._answers.update(zip(batch, self._grouped(batch), strict=True))

    def answer(self, request: Request) -> Answer:
        if request not in self._answers:
            self.prefetch([request])
        answer = self._answers.pop(request, None) or self._alone(request)
        for key, values in zip(request.keys, answer.keys, strict=True):
            if key.sql in self._blame and not answer.kept and (np.abs(values) > limits.LARGEST).any():
                self._wait()
                raise self._blame[key.sql]()
        # An answer as long as the data is worth its memory only if slices or groups will come back to it.
        if self.slicings or request.by or len(answer.keys[0]) <= 4 * _PEEK:
            self._answers[request], answer.kept = answer, True
        return answer

    def by_cluster(self, request: ClusterRequest) -> Answer:
        """Only an entry for each key leaves the engine, however many clusters there are."""
        if request not in self._by_cluster:
            self._wait()
            keys = {"k": request.key.sql} | {f"by{i}": by for i, by in enumerate(request.by)}
            # Totals that coincide are summed once, since there may be nearly as many of each as there are rows.
            aliases = {summand: f"t{i}" for i, (_, summand) in enumerate(request.totals)}
            terms = {alias: f"CAST({self._counted(summand)} AS DOUBLE)" for summand, alias in aliases.items()}
            rows = sql.select(keys | {"unit": request.cluster.sql} | terms, self.relation, request.where)
            kept, listed = {name: name for name in keys}, ", ".join(keys)
            added = {name: f"sum({aliases[summand]})" for name, summand in request.totals}
            clusters = f"{sql.select(kept | added, f'({rows})')} GROUP BY {listed}, unit"
            sums = {f"v{i}": f"fsum({summand})" for i, summand in enumerate(request.summands)}
            found = self.engine.table(f"{sql.select(kept | sums, f'({clusters})')} GROUP BY {listed}")
            self._by_cluster[request] = Answer(
                [found["k"] if request.key.text else found["k"].astype(float)],
                {summand: found[f"v{i}"].astype(float) for i, summand in enumerate(request.summands)},
                {by: found[f"by{i}"] for i, by in enumerate(request.by)},
                kept=True,
            )
        return self._by_cluster[request]

    def _alone(self, request: Request) -> Answer:
        """For keys that take many values."""
        if self.rows <= limits.EXACT_ROWS:
            return self._ungrouped(request) if self.engine.local else self._grouped([request])[0]
        # The quick estimate can be a third out, so near the limit a closer one decides.
        plainly_many = self._distinct[request.keys] > limits.EXACT_ROWS * 2
        if plainly_many or self._count_distinct(request.keys) > limits.EXACT_ROWS * 0.9:
            return self._bucketed(request)
        return self._grouped([request])[0]

    def _varied(self, request: Request) -> bool:
        many = limits.EXACT_ROWS / 25 if self.rows > limits.EXACT_ROWS else min(self.rows, _PEEK) / 2
        return self._distinct[request.keys] > many

    def _peek(self, keysets: list[tuple[Key, ...]]) -> None:
        """Estimates from the first rows whether grouping would shrink anything. This affects speed alone."""
        unknown = [keys for keys in dict.fromkeys(keysets) if keys not in self._distinct]
        self._distinct |= dict.fromkeys(unknown, 0)
        numeric = [keys for keys in unknown if not any(key.text for key in keys) and not all(key.few for key in keys)]
        if numeric and self.rows > min(_PEEK // 4, limits.EXACT_ROWS):
            counts = {f"n{i}": _distinct(keys) for i, keys in enumerate(numeric)}
            # On a table too large to hand over a wrong guess would cost memory, so all of it is looked at.
            rows = self.relation if self.rows > limits.EXACT_ROWS else f"(SELECT * FROM {self.relation} LIMIT {_PEEK})"
            seen = one_row(self.engine, sql.select(counts, rows))
            self._distinct |= {keys: seen[f"n{i}"] for i, keys in enumerate(numeric)}

    def _count_distinct(self, keys: tuple[Key, ...]) -> int:
        """Roughly; a hash picks one value in 1,024, and those are counted exactly."""
        hashed = f"hash({', '.join(key.sql for key in keys)})"
        return 1024 * int(
            one_row(self.engine, sql.select({"n": f"count(DISTINCT {hashed})"}, self.relation, f"{hashed} % 1024 = 0"))[
                "n"
            ]
        )

    def _ungrouped(self, request: Request) -> Answer:
        """Where nearly every key is distinct, numpy sorts the entries faster than an engine groups them."""
        summands = {summand: f"v{i}" for i, summand in enumerate(request.summands) if self._counted(summand) != COUNT}
        columns = {f"k{i}": key.sql for i, key in enumerate(request.keys)}
        columns |= {alias: self._counted(summand) for summand, alias in summands.items()}
        numberings = self._numberings(request)
        found = self.engine.table(sql.select(columns | numberings, self.relation, request.where))
        sums = {s: found[summands[s]] if s in summands else ones(height(found)) for s in request.summands}
        codes = {numbering: found[alias] for alias, numbering in numberings.items()}
        return Answer([found[f"k{i}"] for i in range(len(request.keys))], sums, codes)

    def _numberings(self, request: Request) -> dict[str, str]:
        """The SQL that numbers slices and groups, by alias."""
        return {name: name for name in self.slicings} | {f"by{i}": by for i, by in enumerate(request.by)}

    def _grouped(self, requests: list[Request], extremes: str = "") -> list[Answer]:
        summands = {s: f"v{i}" for i, s in enumerate(dict.fromkeys(s for r in requests for s in r.summands))}
        aliases = [[f"k{i}_{j}" for j in range(len(request.keys))] for i, request in enumerate(requests)]
        inner = {
            alias: key.sql
            for names, r in zip(aliases, requests, strict=True)
            for alias, key in zip(names, r.keys, strict=True)
        }
        numberings = self._numberings(requests[0])
        inner |= {alias: self._counted(s) for s, alias in summands.items()} | numberings
        # Each grouping set leaves the others' keys null, so all sets can share a few output columns.
        shared: dict[str, list[str]] = {}
        for names, request in zip(aliases, requests, strict=True):
            for j, key in enumerate(request.keys):
                shared.setdefault(_output(j, key), []).append(names[j])
        outer = {name: f"coalesce({', '.join(names)})" for name, names in shared.items()}
        outer |= {
            f"sum_{alias}": "count(*)" if inner[alias] == COUNT else f"fsum({alias})" for alias in summands.values()
        }
        outer |= {alias: alias for alias in numberings}
        cases = " ".join(f"WHEN grouping({names[0]}) = 0 THEN {i}" for i, names in enumerate(aliases))
        outer["part"] = f"CASE {cases} END"
        if extremes:
            inner["x"], outer["low"], outer["high"] = extremes, "min(x)", "max(x)"
        sets = ", ".join(f"({', '.join([*names, *numberings])})" for names in aliases)
        rows = sql.select(inner, self.relation, requests[0].where)
        found = self.engine.table(f"{sql.select(outer, f'({rows})')} GROUP BY GROUPING SETS ({sets})")
        answers = []
        for i, request in enumerate(requests):
            own = take(found, found["part"] == i) if len(requests) > 1 else found
            keys = [own["high"]] if extremes else [own[_output(j, key)] for j, key in enumerate(request.keys)]
            keys = [k if key.text else k.astype(float, copy=False) for k, key in zip(keys, request.keys, strict=False)]
            sums = {s: own[f"sum_{summands[s]}"].astype(float, copy=False) for s in request.summands}
            codes = {numbering: own[alias] for alias, numbering in numberings.items()}
            answers.append(Answer(keys, sums, codes, own.get("low")))
        return answers

    def _bucketed(self, request: Request) -> Answer:
        if len(request.keys) > 1:
            answer = self._grouped([replace(request, keys=tuple(map(self._coarse, request.keys)))])[0]
        else:
            value = request.keys[0].sql
            levels = [buckets.first_level(value)]
            summands = (*request.summands, weighted_key(request))
            while True:
                (answer,) = self._grouped([replace(request, keys=tuple(map(Key, levels)), summands=summands)], value)
                assert answer.lows is not None
                answer.lows, answer.keys[0] = buckets.align(answer.lows, answer.keys[0])
                finer = buckets.next_level(
                    value, answer.lows, answer.keys[0], [answer.sums[s] for s in request.summands[:2]]
                )
                if not finer or len(levels) > buckets.MOST_LEVELS:
                    break
                levels.append(finer)
        answer.approximate = True
        return answer

    def _coarse(self, key: Key) -> Key:
        if self._count_distinct((key,)) <= buckets.MOST_UNROUNDED:
            return key
        return Key(buckets.merged_at_random(key.sql) if key.identifies else buckets.rounded(key.sql))

    def sample(self, sampling: Sampling) -> "pd.DataFrame":
        if sampling not in self._samples:
            self._wait()
            self._samples[sampling] = draw(self.engine, self.relation, self._written_out, sampling)
        return self._samples[sampling]

    @cached_property
    def _written_out(self) -> str:
        """A row for each copy. Where they would be too many, all counts shrink in proportion."""
        if not self._source.counted:
            return self.relation
        total = one_row(self.engine, sql.select({"n": f"sum({COPIES})"}, self.relation))["n"]
        copies = f"CAST(ceil({COPIES} * {sql.number(min(1, limits.EXACT_ROWS / total))}) AS BIGINT)"
        return f"(SELECT *, unnest(generate_series(CAST(1 AS BIGINT), {copies})) AS nth FROM {self.relation})"


def weighted_key(request: Request) -> str:
    """The extra summand of a bucketed answer, from which a bucket's mean follows. The weight is the first summand."""
    return f"{request.summands[0]} * {request.keys[0].sql}"


def _output(position: int, key: Key) -> str:
    return f"{'text' if key.text else 'number'}{position}"


def _distinct(keys: tuple[Key, ...]) -> str:
    return f"approx_count_distinct(hash({', '.join(key.sql for key in keys)}))"
