"""`data.join`: a second table's columns, added to the rows that have the same key."""

from dataclasses import dataclass

from ..common.words import plural
from ..engines import sql
from ..engines.engine import Engine, has_row, one_row
from ..errors import Location, SpecError, listing, quoted
from .column import LARGEST_EXACT, Column
from .stored import Typed

MATCHED = "matched"
"""A column that is null in the rows that found no match."""


@dataclass(frozen=True)
class Side:
    label: str
    typed: Typed
    keys: list[Column]


class Joined:
    """Every row of the data stays, once."""

    def __init__(self, engine: Engine, data: Side, other: Side, at: Location) -> None:
        self._engine, self._data, self._other, self._at = engine, data, other, at
        pairs = [self._comparable(own, theirs) for own, theirs in zip(data.keys, other.keys, strict=True)]
        self._keys, their_keys = [own for own, _ in pairs], [theirs for _, theirs in pairs]
        self._refuse_rounded(data)
        self._refuse_rounded(other)
        self._refuse_repeats(other, other.typed.relation, their_keys, "TRUE")
        place = "row_number() OVER ()" if engine.local else "0"
        self.aliases = [*data.typed.aliases, *other.typed.aliases, "place", MATCHED]
        self.relation = engine.define(
            f"SELECT * FROM (SELECT *, {place} AS place FROM {data.typed.relation}) AS own "
            f"LEFT JOIN (SELECT *, 1 AS {MATCHED} FROM {other.typed.relation}) AS theirs "
            f"ON {' AND '.join(f'{own} = {theirs}' for own, theirs in pairs)}",
            keep=True,
        )

    def check(self, relation: str, where: str) -> list[str]:
        """Refuses keys that repeat among the rows that `where` keeps, and gives notes on what found no match."""
        engine, data, other = self._engine, self._data, self._other
        self._refuse_repeats(data, relation, self._keys, where)
        counts = {"matched": f"count({MATCHED})", "lonely": sql.count_if(f"{where} AND {MATCHED} IS NULL")}
        seen = one_row(engine, sql.select(counts, relation))
        if not seen["matched"]:
            raise SpecError(
                f"no key matches: {quoted(data.label)} has {self._examples(data)}, and {quoted(other.label)} has "
                f"{self._examples(other)}. Check `by`.",
                *self._at,
            )
        unused = one_row(engine, sql.select({"n": "count(*)"}, other.typed.relation))["n"] - seen["matched"]
        notes = []
        if seen["lonely"]:
            notes.append(f"{plural(seen['lonely'], 'row')} of {data.label} found no match in {other.label}.")
        if unused > 0:
            notes.append(f"{plural(unused, 'row')} of {other.label} found no match in {data.label}.")
        return notes

    def _comparable(self, own: Column, theirs: Column) -> tuple[str, str]:
        if own.twin == "code" and theirs.kind == "number":
            own = own.codes
        if theirs.twin == "code" and own.kind == "number":
            theirs = theirs.codes
        if own.twin == theirs.twin == "instant":
            return own.twin_value, theirs.twin_value
        if own.kind == theirs.kind and self._keeps_zeros(self._data, own) == self._keeps_zeros(self._other, theirs):
            return own.value, theirs.value
        return _as_text(own), _as_text(theirs)

    def _keeps_zeros(self, side: Side, key: Column) -> bool:
        padded = f"regexp_matches({key.key}, '^0[0-9]+$')"
        return key.kind == "text" and has_row(self._engine, side.typed.relation, padded)

    def _examples(self, side: Side) -> str:
        shown = _shown(side)
        return listing(self._engine.table(sql.select({"v": shown}, side.typed.relation) + " LIMIT 3")["v"])

    def _refuse_repeats(self, side: Side, relation: str, keys: list[str], where: str) -> None:
        known = " AND ".join(f"{key} IS NOT NULL" for key in keys)
        selected = {"v": f"min({_shown(side)})", "n": "count(*)"}
        grouped = f"{sql.select(selected, relation, f'{where} AND {known}')} GROUP BY {', '.join(keys)}"
        if repeat := one_row(self._engine, f"{grouped} HAVING count(*) > 1 ORDER BY 1 LIMIT 1"):
            raise SpecError(
                f"a key must name one row, but {quoted(side.label)} has {repeat['n']:,} rows whose "
                f"{listing(key.name for key in side.keys)} is {quoted(repeat['v'])}. Remove the repeats, or add the "
                "column that tells them apart to `by`.",
                *self._at,
            )

    def _refuse_rounded(self, side: Side) -> None:
        for key in side.keys:
            if key.kind == "number" and not key.exact:
                rounded = f"abs({key.number}) > {LARGEST_EXACT}"
                if has_row(self._engine, side.typed.relation, rounded):
                    raise SpecError(
                        f"the keys in {quoted(key.name)} of {quoted(side.label)} are too long for the floating-point "
                        "numbers that they were saved as, and have lost their last digits. Save them as text.",
                        *self._at,
                    )


def _shown(side: Side) -> str:
    return f"concat_ws(', ', {', '.join(f'CAST({key.value} AS VARCHAR)' for key in side.keys)})"


def _as_text(key: Column) -> str:
    """Where only one table kept its leading zeros, `007` there is the other's 7."""
    text = f"CAST({key.value} AS VARCHAR)"
    whole = f"CAST(TRY_CAST({text} AS DECIMAL(38, 0)) AS VARCHAR)"
    return (
        f"CASE WHEN regexp_matches({text}, '^-?[0-9]{{1,38}}(\\.0+)?$|^[0-9.]+E[0-9]+$') THEN {whole} ELSE {text} END"
    )
