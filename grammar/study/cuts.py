"""Cuts a tally into groups: by rank, by value, by level or by period."""

import calendar
import re
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from .. import limits
from ..common.spelling import bare, canonical
from ..common.tables import Array, codes, is_text
from ..common.words import Format, apart, plural, show
from ..engines import sql
from ..errors import SpecError, listing, quoted
from ..read.column import LARGEST_EXACT
from ..read.dates import MONTH_PATTERNS, parse
from ..read.field import Field
from ..spec.cutting import CutOptions, Period
from .group import Group, per_group
from .tally import Sharing, Tally, shortest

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


def by_rank(group: Group, tally: Tally, groups: int) -> tuple[Sharing, Array, list[str]]:
    """Equal groups in the tally's order, each one's k among 1..groups, and notes."""
    total, rows, k = tally.cumulative_w.total, round(float(tally["n"].sum())), np.arange(1, groups + 1)
    notes = []
    if group.equal_weights:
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
    return tally.sharing(bounds), k, notes


def by_value(tally: Tally, shares: list[float] | Array) -> Array:
    """The ends of groups, closed on the right, of a rising tally. A break at the maximum moves down a value."""
    last = len(tally) - 1
    positions = np.minimum(tally.positions(np.asarray(shares)), last - 1)
    return np.unique(np.append(positions[positions >= 0], last) + 1)


def present(tally: Tally) -> Tally:
    """The tally without its entry for a missing key."""
    last = tally.key[-1] if len(tally) else 0
    return tally.take(slice(0, -1)) if last is None or last != last else tally


def is_categorical(tally: Tally, field: Field, kind: str | None) -> bool:
    if field.key.text and kind == "continuous":
        raise SpecError(f"{quoted(field.name)} holds text, so it cannot be cut as a continuous field.")
    if field.key.text or kind:
        return kind != "continuous"
    return len(present(tally)) <= (_FEW_DATES if field.kind == "date" else _FEW_NUMBERS)


def level_labels(keys: Array, field: Field) -> list[str]:
    style: Literal["date", "exact"] = "date" if field.kind == "date" else "exact"
    keys = shortest(keys)
    labels = [MISSING if key is None or key != key else show(key, style) for key in keys.tolist()]
    if field.kind == "number" and field.options.format:
        known = ~np.isnan(keys)
        for position, text in zip(np.flatnonzero(known), written(keys[known], 12, field.options.format), strict=True):
            labels[position] = text
    if len(set(labels)) < len(labels):
        return [repr(key) if key is not None and key == key else MISSING for key in keys.tolist()]
    return labels


@dataclass(frozen=True)
class Segments:
    """Segments are numbered in the order of `labels`."""

    field: Field
    labels: list[str]
    tally: Tally
    notes: list[str]
    breaks: Array | None
    levels: Array
    """With breaks, each range's segment, or -1 if it is empty. Without, the value of each of the first segments."""
    missing: int
    other: int
    """The numbers of those two segments, or -1."""
    fewest_rows: int
    """That a level needs in order to be shown."""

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


def cut(tally: Tally, field: Field, options: CutOptions, whole: bool) -> Segments:
    """`whole` says that the tally covers all the data, from which alone an identifier can be told."""
    options = options.over(field.options)
    known = present(tally)
    forced = "continuous" if options.edges or options.period else options.kind
    groups = np.zeros(len(tally), dtype=np.intp)
    breaks, levels, other = None, known.key[:0], -1
    notes: list[str] = []
    fewest = options.min_rows or _fewest_rows(field, known["n"])
    if not len(known):
        labels = []
    elif is_categorical(tally, field, forced):
        kept, notes = _kept_levels(known, field, options, fewest, whole)
        levels, labels = known.key[kept], level_labels(known.key[kept], field)
        if len(kept) < len(known):
            other = len(labels)
            labels.append(_unlike(OTHER, labels))
        groups[:] = other
        groups[kept] = np.arange(len(kept))
    else:
        breaks, labels = _ranges(known, field, options)
        sizes = np.diff(np.searchsorted(known.key, breaks, side="right"), prepend=0, append=len(known))
        shown = sizes > 0
        if fewest > 1:
            shown[shown] = np.add.reduceat(known["n"], (np.cumsum(sizes) - sizes)[shown]) >= fewest
        levels = np.where(shown, np.cumsum(shown) - 1, -1)
        labels = [label for label, is_shown in zip(labels, shown, strict=True) if is_shown]
        if (small := (sizes > 0) & ~shown).any():
            other = levels[small] = len(labels)
            labels.append(OTHER)
            notes.append(
                f"{quoted(field.name)}: {plural(int(small.sum()), 'period' if options.period else 'range')} under "
                f"`min_rows` ({fewest}), pooled as {OTHER}."
            )
        groups[: len(known)] = np.repeat(levels, sizes)
    missing = len(labels) if len(known) < len(tally) else -1
    if missing >= 0:
        groups[-1] = missing
        labels.append(_unlike(MISSING, labels))
    return Segments(field, labels, tally.regroup(groups, len(labels)), notes, breaks, levels, missing, other, fewest)


@per_group
def segments_of(group: Group, name: str, options: CutOptions) -> Segments:
    """A field, cut on this group's rows."""
    field = group.study.fields[name]
    return cut(group.to_cut(field), field, options, whole=group.is_whole)


def _unlike(label: str, taken: list[str]) -> str:
    """The data may have a level of the same name."""
    return f"{label}*" if label in taken else label


def _kept_levels(known: Tally, field: Field, options: CutOptions, fewest: int, whole: bool) -> tuple[Array, list[str]]:
    rows = known["n"]
    if whole and rows.sum() >= _TINY_TABLE and np.count_nonzero(rows == 1) > rows.sum() / 2:
        raise SpecError(
            f"{quoted(field.name)} has {len(known):,} values in {rows.sum():,.0f} rows, most of them unique, "
            "so it is an identifier and makes no segments. Choose a field that groups the rows."
        )
    _refuse_rounded_codes(known.key, field)
    named = np.zeros(len(known), dtype=bool)
    if field.named:
        named[:] = [canonical(level) in field.named for level in level_labels(known.key, field)]
    is_large, few_clusters = rows >= fewest, ""
    if "clusters" in known.sums:
        least = min(fewest, FEWEST_ROWS)
        if (is_large & ~named & (known["clusters"] < least)).any():
            few_clusters = f" or under {least} clusters"
        is_large &= known["clusters"] >= least
    commonest = np.argsort(-known["w"].astype(np.float32), kind="stable")
    kept = np.sort(commonest[(is_large | named)[commonest]][: options.max_levels])
    notes = []
    if pooled := len(known) - len(kept):
        notes.append(
            f"{quoted(field.name)}: {plural(pooled, 'level')} with {plural(rows.sum() - rows[kept].sum(), 'row')} "
            "in all, past "
            f"`max_levels` ({options.max_levels}) or under `min_rows` ({fewest}){few_clusters}, pooled as {OTHER}."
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


def _fewest_rows(field: Field, rows: Array) -> int:
    is_rating = _RATING.search(field.name) or _RATING.search(field.name.lower())
    # A handful of rows, with no level large enough to keep, is a summary with a row or two for each level.
    is_summary = 0 < field.table_rows < _TINY_TABLE and rows.max(initial=0) < FEWEST_ROWS
    return FEWEST_ROWS if field.kind == "text" and not is_rating and not is_summary else 1


def _refuse_rounded_codes(levels: Array, field: Field) -> None:
    """Long codes that kept their digits are text by now."""
    if not is_text(levels) and ((np.abs(levels) > LARGEST_EXACT) & (np.abs(levels) < 2.0**64)).any():
        raise SpecError(
            f"the codes in {quoted(field.name)} are too long for the floating-point numbers that they were saved as, "
            "so different ones may have become the same. Save them as text."
        )


def in_order(levels: list[str], field: Field) -> Array:
    """Positions in the declared order, the calendar's, or else the alphabet's with numbers read as numbers."""
    lowered = [level.lower() for level in levels]
    orders: list[list[Any]] = [[names.index(n) if n in names else None for n in lowered] for names in _CALENDAR]
    if levels and re.search(r"\d\d", levels[0]):
        # Each pattern has a year, and costs a millisecond to compile.
        orders += [[parse(level, own) for level in levels] for own in MONTH_PATTERNS if parse(levels[0], own)]
    orders.append([found and (found[2], found[1]) for found in map(_QUARTER.fullmatch, lowered)])
    orders.append([re.sub(r"\d+", lambda digits: digits[0].zfill(20), name) for name in lowered])
    keys = next(order for order in orders if None not in order)
    declared = [field.order.index(level) if level in field.order else len(field.order) for level in levels]
    return np.array(sorted(range(len(levels)), key=lambda i: (declared[i], keys[i], levels[i])), dtype=np.intp)


def shared_order(labels: set[str], whole: Segments) -> list[str] | None:
    """One order for the segments that several groups each have some of, unless each has ranges of its own."""
    last = [label for label in (OTHER, MISSING) if label in labels]
    plain = sorted(labels.difference(last))
    if set(whole.labels).issuperset(plain):
        return [label for label in whole.labels if label in labels and label not in last] + last
    if whole.field.kind == "number":
        return None
    return [plain[position] for position in in_order(plain, whole.field)] + last


def period_starts(days: Array, period: Period) -> Array:
    if period in ("day", "week"):
        return days if period == "day" else days - (days + 3) % 7
    months = days.astype(np.int64).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    months -= months % {"month": 1, "quarter": 3, "year": 12}[period]
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(float)


def _period_label(start: float, period: Period) -> str:
    day = show(start, "date")
    return {"year": day[:4], "quarter": f"{day[:4]} Q{(int(day[5:7]) + 2) // 3}", "month": day[:7]}.get(period, day)


def _ranges(known: Tally, field: Field, options: CutOptions) -> tuple[Array, list[str]]:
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
    style = field.options.format
    if style == "percent":
        # The score, which has no column of its own as a field, is cut only for the stability index.
        return breaks, range_labels(written(shown, 12 if options.edges else 4 if field.native else 2, style))
    if not (known.key % 1).any() and not (breaks % 1).any():
        return breaks, range_labels(written(breaks, 15, style), written(breaks + 1, 15, style))
    return breaks, range_labels(written(shown, 12 if options.edges else 4, style))


def written(values: Array, digits: int, style: Format | None) -> list[str]:
    """A field's values, with at least so many digits and enough to tell them apart."""
    if style == "percent":
        return [f"{text}%" for text in apart(values * 100, digits)]
    texts = apart(values, digits)
    if style == "dollar":
        return [f"-${text[1:]}" if text[0] == "-" else f"${text}" for text in texts]
    # A year has no thousands mark.
    marked_from = {"comma": 0, "exact": np.inf}.get(str(style), 1e4)
    return [text.replace(",", "") if abs(v) < marked_from else text for v, text in zip(values, texts, strict=True)]


def _span(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"


def range_labels(breaks: list[str], nexts: list[str] | None = None) -> list[str]:
    """For whole numbers, `nexts` gives the value after each break, so that no value is named in two ranges."""
    return [f"up to {breaks[0]}", *map(_span, nexts or breaks, breaks[1:]), f"over {breaks[-1]}"]
