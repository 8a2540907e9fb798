"""Cuts a tally into groups: by rank, by value, by level or by period."""

import calendar
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from .. import limits
from ..common.spelling import bare, canonical
from ..common.tables import Array, codes, is_text
from ..common.words import apart, plural, show
from ..engines import sql
from ..errors import SpecError, listing, quoted
from ..read.column import LARGEST_EXACT
from ..read.dates import MONTH_PATTERNS, parse
from ..spec.options import Numbers, Options, Shares
from ..stats.intervals import overall
from . import study
from .tally import Tally, shortest

if TYPE_CHECKING:
    from .group import View

Period = Literal["day", "week", "month", "quarter", "year"]
BREAKS = [0.1, 0.25, 0.5, 0.75, 0.9]
MISSING, OTHER = "(missing)", "(other)"
_FEW_NUMBERS, _FEW_DATES = 10, 36
FEWEST_ROWS = 5
"""The mean of a smaller level would give away one person's outcome."""
_TINY_TABLE = 20
_RATING = re.compile(r"(?<![a-z])(sub)?(grade|rating)s?(?![a-z])|(?<=[a-z])(Grade|Rating)s?(?![a-z])")
_QUARTER = re.compile(r"[qh]([1-4])[ /-]?(\d{4}|\d\d)")
_CALENDAR = [
    [name.lower() for name in names if name]
    for names in (calendar.month_abbr, calendar.month_name, calendar.day_abbr, calendar.day_name)
]


class GroupOptions(Options):
    groups: int = Field(default=10, ge=1, le=limits.GROUPS, description="How many equal groups.")


class KindOptions(Options):
    kind: Literal["categorical", "continuous"] | None = Field(
        default=None, alias="as", description="By default, text and numbers with at most 10 values are categorical."
    )


class PoolOptions(Options):
    min_rows: int | None = Field(
        default=None,
        ge=1,
        description="Levels with fewer rows are pooled as `(other)`. By default 5 for text, and 1 for rating grades "
        "and numbers.",
    )


class CutOptions(PoolOptions, KindOptions):
    breaks: Shares = Field(default=BREAKS, description="The quantiles at which a continuous field is cut.")
    edges: Numbers | None = Field(default=None, description="Cut at these values instead.")
    period: Period | None = Field(default=None, description="Cut a field of dates into these periods instead.")
    max_levels: int = Field(
        default=60, ge=1, le=limits.LEVELS, description="Levels past this many are pooled as `(other)`."
    )

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if len(given := self.model_fields_set & {"breaks", "edges", "period"}) > 1:
            raise ValueError(f"give only one of {listing(sorted(given))}.")
        return self


def by_rank(view: "View", tally: Tally, groups: int) -> tuple[Tally, Array, list[str]]:
    """Equal groups in the tally's order, each one's k among 1..groups, and notes."""
    total, rows, k = tally.cumulative_w.total, round(float(tally["n"].sum())), np.arange(1, groups + 1)
    notes = []
    if equal_weights(view):
        counts, first = np.unique(-(-rows * k // groups), return_index=True)
        bounds, k = counts * (total / rows), k[first]
    else:
        bounds = total * k / groups
    if len(k) < groups:
        notes.append(
            f"With {plural(rows, 'row')} there are {plural(len(k), 'group')}, not {groups}; empty ones are dropped."
        )
    cut_in = tally.positions(bounds / total)
    inside = (tally.cumulative_w[cut_in] - bounds > total * 1e-12) & (tally["n"][cut_in] > 1)
    if inside.any() and tally.spread is None:
        notes.append("Where a run of tied scores straddles two groups, it is shared between them pro rata.")
    return tally.share_out(bounds), k, notes


def equal_weights(view: "View") -> bool:
    """Judged in this slice alone. Kish's size equals the number of rows only where all weights are equal."""
    if view.setting.equal_weights:
        return True
    whole = view.once(overall)
    return bool(whole["w"][0] ** 2 >= whole["ww"][0] * whole["n"][0] * (1 - 1e-12))


def by_value(tally: Tally, shares: list[float] | Array) -> Array:
    """The ends of groups, closed on the right, of a rising tally. A break at the maximum moves down a value."""
    last = len(tally) - 1
    positions = np.minimum(tally.positions(np.asarray(shares)), last - 1)
    return np.unique(np.append(positions[positions >= 0], last) + 1)


def present(tally: Tally) -> Tally:
    """The tally without its entry for a missing key."""
    last = tally.key[-1] if len(tally) else 0
    return tally.take(slice(0, -1)) if last is None or last != last else tally


def is_categorical(tally: Tally, field: "study.Field", kind: str | None) -> bool:
    if field.key.text and kind == "continuous":
        raise SpecError(f"{quoted(field.name)} holds text, so it cannot be cut as a continuous field.")
    if field.key.text or kind:
        return kind != "continuous"
    return len(present(tally)) <= (_FEW_DATES if field.kind == "date" else _FEW_NUMBERS)


def level_labels(keys: Array, field: "study.Field") -> list[str]:
    style: Literal["date", "exact"] = "date" if field.kind == "date" else "exact"
    keys = shortest(keys)
    labels = [MISSING if key is None or key != key else show(key, style) for key in keys.tolist()]
    if len(set(labels)) < len(labels):
        return [repr(key) if key is not None and key == key else MISSING for key in keys.tolist()]
    return labels


@dataclass(frozen=True)
class Segments:
    """Segments are numbered in the order of `labels`."""

    field: "study.Field"
    labels: list[str]
    tally: Tally
    notes: list[str]
    breaks: Array | None
    levels: Array
    """With breaks, each range's segment, or -1 if it is empty. Without, the value of each of the first segments."""
    missing: int
    other: int
    """The numbers of those two segments, or -1."""

    def sql(self) -> str:
        key = self.field.key.sql
        if self.breaks is not None:
            return f"CASE WHEN {key} IS NULL THEN {self.missing} ELSE {sql.bin_of(key, self.breaks, self.levels)} END"
        cases = "".join(f" WHEN {key} = {sql.literal(level)} THEN {code}" for code, level in enumerate(self.levels))
        return f"CASE WHEN {key} IS NULL THEN {self.missing}{cases} ELSE {self.other} END"

    def assign(self, values: Array) -> Array:
        """The segment of each value, as `sql` would give it."""
        if self.breaks is not None:
            return np.where(np.isnan(values), self.missing, self.levels[np.searchsorted(self.breaks, values)])
        known = {level: code for code, level in enumerate(self.levels.tolist())}
        distinct, positions = codes(values) if is_text(values) else np.unique(values, return_inverse=True)
        found = [
            self.missing if value is None or value != value else known.get(value, self.other) for value in distinct
        ]
        return np.asarray(np.array(found, dtype=int)[positions])


def cut(tally: Tally, field: "study.Field", options: CutOptions, whole: bool) -> Segments:
    """`whole` says that the tally covers all the data, from which alone an identifier can be told."""
    known = present(tally)
    forced = "continuous" if options.edges or options.period else options.kind
    groups = np.zeros(len(tally), dtype=np.intp)
    breaks, levels, other = None, known.key[:0], -1
    notes: list[str] = []
    if not len(known):
        labels = []
    elif is_categorical(tally, field, forced):
        kept, notes = _kept_levels(known, field, options, whole)
        levels, labels = known.key[kept], level_labels(known.key[kept], field)
        if len(kept) < len(known):
            other = len(labels)
            labels.append(OTHER + "*" * (OTHER in labels))
        groups[:] = other
        groups[kept] = np.arange(len(kept))
    else:
        breaks, labels = _ranges(known, field, options)
        sizes = np.diff(np.searchsorted(known.key, breaks, side="right"), prepend=0, append=len(known))
        levels = np.where(sizes > 0, np.cumsum(sizes > 0) - 1, -1)
        labels = [label for label, size in zip(labels, sizes, strict=True) if size]
        groups[: len(known)] = np.repeat(levels, sizes)
    missing = len(labels) if len(known) < len(tally) else -1
    if missing >= 0:
        groups[-1] = missing
        labels.append(MISSING + "*" * (MISSING in labels))
    return Segments(field, labels, tally.regroup(groups, len(labels)), notes, breaks, levels, missing, other)


def _kept_levels(known: Tally, field: "study.Field", options: CutOptions, whole: bool) -> tuple[Array, list[str]]:
    rows = known["n"]
    if whole and rows.sum() >= _TINY_TABLE and np.count_nonzero(rows == 1) > rows.sum() / 2:
        raise SpecError(
            f"{quoted(field.name)} has {len(known):,} values in {rows.sum():,.0f} rows, most of them unique, "
            "so it is an identifier and makes no segments. Choose a field that groups the rows."
        )
    _refuse_rounded_codes(known.key, field)
    fewest = options.min_rows or _fewest_rows(field, rows)
    named = np.zeros(len(known), dtype=bool)
    if field.named:
        named[:] = [canonical(level) in field.named for level in level_labels(known.key, field)]
    commonest = np.argsort(-known["w"].astype(np.float32), kind="stable")
    kept = np.sort(commonest[((rows >= fewest) | named)[commonest]][: options.max_levels])
    notes = []
    if pooled := len(known) - len(kept):
        notes.append(
            f"{quoted(field.name)}: {plural(pooled, 'level')} with {plural(rows.sum() - rows[kept].sum(), 'row')} "
            "in all, past "
            f"`max_levels` ({options.max_levels}) or under `min_rows` ({fewest}), pooled as {OTHER}."
        )
    if is_text(known.key):
        kept = kept[in_order(known.key[kept].tolist(), field)]
        if alike := _nearly_alike(known.key, kept):
            notes.append(
                f"{quoted(field.name)} has levels that differ only in letter case, accents or punctuation, and "
                f"stay apart: {listing(alike, 10)}."
            )
    return kept, notes


def _nearly_alike(levels: Array, kept: Array) -> list[str]:
    """A pooled level is named only beside a namesake that is shown."""
    spellings: dict[str, list[str]] = {bare(level): [] for level in levels[kept]}
    for level in levels:
        spellings.get(bare(level), []).append(level)
    return [level for group in spellings.values() if len(group) > 1 for level in group]


def _fewest_rows(field: "study.Field", rows: Array) -> int:
    is_rating = _RATING.search(field.name) or _RATING.search(field.name.lower())
    # A handful of rows, with no level large enough to keep, is a summary with a row or two for each level.
    is_summary = 0 < field.table_rows < _TINY_TABLE and rows.max() < FEWEST_ROWS
    return FEWEST_ROWS if field.kind == "text" and not is_rating and not is_summary else 1


def _refuse_rounded_codes(levels: Array, field: "study.Field") -> None:
    """Long codes that kept their digits are text by now."""
    if not is_text(levels) and ((np.abs(levels) > LARGEST_EXACT) & (np.abs(levels) < 2.0**64)).any():
        raise SpecError(
            f"the codes in {quoted(field.name)} are too long for the floating-point numbers that they were saved as, "
            "so different ones may have become the same. Save them as text."
        )


def in_order(levels: list[str], field: "study.Field") -> Array:
    """Positions in the declared order, the calendar's, or else the alphabet's with numbers read as numbers."""
    lowered = [level.lower() for level in levels]
    orders: list[list[Any]] = [[names.index(n) if n in names else None for n in lowered] for names in _CALENDAR]
    orders += [
        [parse(level, pattern) for level in levels]
        for pattern in MONTH_PATTERNS
        if parse(next(iter(levels), ""), pattern)
    ]
    orders.append([found and (found[2], found[1]) for found in map(_QUARTER.fullmatch, lowered)])
    orders.append([re.sub(r"\d+", lambda digits: digits[0].zfill(20), name) for name in lowered])
    keys = next(order for order in orders if None not in order)
    declared = [field.order.index(level) if level in field.order else len(field.order) for level in levels]
    return np.array(sorted(range(len(levels)), key=lambda i: (declared[i], keys[i], levels[i])), dtype=np.intp)


def period_starts(days: Array, period: Period) -> Array:
    if period in ("day", "week"):
        return days if period == "day" else days - (days + 3) % 7
    months = days.astype(np.int64).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    months -= months % {"month": 1, "quarter": 3, "year": 12}[period]
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(float)


def _period_label(start: float, period: Period) -> str:
    day = show(start, "date")
    return {"year": day[:4], "quarter": f"{day[:4]} Q{(int(day[5:7]) + 2) // 3}", "month": day[:7]}.get(period, day)


def _ranges(known: Tally, field: "study.Field", options: CutOptions) -> tuple[Array, list[str]]:
    """The rising breaks, and a label for each range that they make; some of those may be empty."""
    if options.period:
        starts = np.unique(period_starts(known.key, options.period))
        if len(starts) > limits.MOST_SLICES:
            raise SpecError(f"{quoted(field.name)} spans {len(starts):,} periods. Choose a longer `period`.")
        return starts[1:] - 0.5, [_period_label(start, options.period) for start in starts]
    if options.edges and field.kind == "date":
        raise SpecError(f"{quoted(field.name)} holds dates, which are cut by `period` or `breaks`, not by `edges`.")
    if options.edges:
        breaks = known.as_stored(np.array(options.edges))
    else:
        ends = by_value(known, options.breaks)
        breaks = known.key[ends[:-1] - 1]
        if field.kind == "date" or not len(breaks):
            firsts, lasts = (level_labels(known.key[entries], field) for entries in (np.append(0, ends[:-1]), ends - 1))
            return breaks, [_span(first, last) for first, last in zip(firsts, lasts, strict=True)]
    shown = shortest(breaks)
    if field.percent:
        return breaks, range_labels([f"{text}%" for text in apart(shown * 100, 2)])
    if not (known.key % 1).any() and not (breaks % 1).any():
        return breaks, range_labels(_plainly(breaks, 15), _plainly(breaks + 1, 15))
    return breaks, range_labels(_plainly(shown, 12 if options.edges else 4))


def _plainly(values: Array, digits: int) -> list[str]:
    """A year has no thousands mark."""
    pairs = zip(values, apart(values, digits), strict=True)
    return [text.replace(",", "") if abs(value) < 1e4 else text for value, text in pairs]


def _span(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"


def range_labels(breaks: list[str], nexts: list[str] | None = None) -> list[str]:
    """For whole numbers, `nexts` gives the value after each break, so that no value is named in two ranges."""
    return [f"up to {breaks[0]}", *map(_span, nexts or breaks, breaks[1:]), f"over {breaks[-1]}"]
