"""A search for the kinds of row on which the model is wrong."""

import itertools
from collections.abc import Iterator
from functools import partial

import numpy as np
from pydantic import Field

from ..common.spelling import fold
from ..common.tables import Array, Table, height, stack, take, texts
from ..common.words import plural
from ..engines.requests import Key
from ..errors import SpecError, listing
from ..results import Estimate
from ..spec.cutting import CutOptions
from ..spec.options import DataColumn, Many, Options
from ..study import parts
from ..study.cuts import (
    FEWEST_ROWS,
    Segments,
    segments_of,
)
from ..study.group import Group
from ..study.parts import Parts
from ..study.study import Study
from ..study.tally import SCORE_SUMS, Tally
from ..study.variance import Means
from .base import Col, Stat, StatResult, Undefined
from .means import MEANS, gap_in_words, table_of_means

_SUMS = ["n", "nonzero", "w", "wy", "ww", "wwd", "wwdd", *SCORE_SUMS]
_PAIR_BASE = 10_000
"""More than any field has segments, so that one number tells a pair of them."""
_MOST_PAIRED = 30
_NO_P = 2.0
"""Stands for the p-value of what was not tested; any real one is smaller."""

STARRED = "* The gap is beyond what chance and the search explain."


class SearchOptions(Options):
    by: Many[DataColumn] = Field(
        default=[], description="The fields to search; by default, all but the outcome, scores, weight and identifiers."
    )
    pairs: bool = Field(default=True, description="Also search pairs of fields, among the 30 that look worst alone.")
    top: int = Field(default=10, ge=1, le=60, description="How many segments to show.")
    min_rows: int = Field(default=20, ge=1, description="Smaller segments are not tested.")

    @property
    def wants_every_field(self) -> bool:
        return not self.by


class WeakSpotsStat(Stat, SearchOptions):
    """The segments, and pairs of segments, where outcome and score disagree most, with Holm's correction."""

    name = "weak_spots"
    needs = ("binary", "calibrated")
    columns = (
        {"segment": Col("Segment", "text")}
        | MEANS
        | {
            "p_value": Col("p-value", "p"),
            "p_adjusted": Col("p-value after Holm", "p"),
            "flagged": Col("Flagged", "text"),
            "flag": Col("A label for the flagged", "text"),
            "star": Col("A star for the flagged, to stand at the end of its interval", "text"),
            "description": Col("Segment", "text"),
        }
    )
    working = ("flag", "star", "description")
    drawn_as = {"description": "segment"}
    values = {
        "finding": Col("What the search found, in words", "text"),
        "starred": Col("A footnote on the stars, or on there being none", "text"),
        "tested": Col("How many segments were tested", "comma"),
    }

    def metric_names(self, study: Study) -> list[str]:
        return ["weak_spots"]

    def _searched(self, study: Study) -> tuple[list[str], list[str]]:
        """The fields to search, and notes on those that never are."""
        named = self.by or study.other_fields
        identifiers = [name for name in named if study.fields[name].name in study.identifiers]
        sources = [name for name in named if fold(name) in map(fold, study.outcome_sources) and name not in identifiers]
        notes = [f"Not searched, as identifiers or clusters: {listing(identifiers)}."] if identifiers else []
        if sources:
            notes.append(f"Not searched, as the outcome is made from them: {listing(sources)}.")
        return [name for name in named if name not in (*identifiers, *sources)], notes

    def keys_wanted(self, study: Study) -> list[Key]:
        return [study.fields[name].key for name in self._searched(study)[0]]

    def compute(self, group: Group) -> StatResult:
        fields, notes = self._fields(group)
        if not fields:
            raise Undefined(" ".join(["No field has two segments to compare.", *self._searched(group.study)[1]]))
        singles = {name: self._tested(parts.by_segment(group, partial(self._cut, name=name))) for name in fields}
        alone = {name: own["p_value"] for name, own in singles.items()}
        pairs = self._pairs(alone)
        if self.pairs and len(fields) > _MOST_PAIRED:
            notes.append(f"Pairs were searched among the {_MOST_PAIRED} fields that look worst alone.")
        named = [own | _names(fields[name]) | {"parent": np.full(height(own), _NO_P)} for name, own in singles.items()]
        candidates = stack([*named, *self._crossed(group, fields, alone, pairs)])
        tested = take(candidates, (candidates["n"] >= self.min_rows) & ~candidates["is_private"])
        if not height(tested):
            raise Undefined(f"No segment has {self.min_rows} rows, so none was tested.")
        p = tested["p_value"]
        # Pairs among fields that were picked for looking bad are corrected for as if all had been searched.
        possible = len(fields) * (len(fields) - 1) / 2
        unsearched = len(p) * (possible / len(pairs) - 1) if pairs else 0
        findings, adjusted = _findings(tested, unsearched)

        flagged = adjusted < 1 - group.level
        shown, top = findings[: self.top], flagged[: self.top]
        table = take({name: column for name, column in tested.items() if name in self.columns}, shown)
        table["p_adjusted"] = adjusted[: self.top]
        table |= {
            "flagged": texts("yes" if f else "no" for f in top),
            "flag": texts("flagged\n" if f else "" for f in top),
            "star": texts("*" if f else "" for f in top),
        }
        count, finding = int(flagged.sum()), "none differs from the prediction by more than chance explains"
        if count:
            finding = (
                f"{plural(count, 'differs', 'differ')} from the prediction by more than chance explains. The clearest "
                f"gap is at {table['description'][0]}, with {gap_in_words(group, table, 0)}"
            )
        starred = STARRED if count else "No gap is beyond what chance and the search explain."
        return StatResult(
            table, {"finding": finding, "tested": len(p), "starred": starred}, notes, [Estimate("weak_spots", count)]
        )

    def _tested(self, own: Parts) -> Table:
        """Each part's means, interval and p-value, with the sums that tell whether two parts are the same rows."""
        means, person = Means(own, searching=True), own.group.study.private_cluster
        table = table_of_means(means)[0] | {"p_value": means.p_values(), "wy": own.tally["wy"], "ws": own.tally["ws"]}
        people = own.in_clusters(person.key)["n"] if person else own.tally["n"]
        return table | {"is_private": people < min(self.min_rows, FEWEST_ROWS)}

    def _cut(self, group: Group, name: str) -> Segments:
        way = {"min_rows": self.min_rows} if self.min_rows < FEWEST_ROWS else {}
        return segments_of(group, name, CutOptions.model_validate(way))

    def _fields(self, group: Group) -> tuple[dict[str, Segments], list[str]]:
        """Those that have segments to compare, by name, and the notes on all."""
        fields, skipped = {}, []
        names, notes = self._searched(group.study)
        for name in names:
            try:
                fields[name] = self._cut(group, name)
            except SpecError:
                if self.by:
                    raise
                skipped.append(name)
        notes += [note for segments in fields.values() for note in segments.notes]
        if skipped:
            notes.append(f"Not searched, as identifiers: {listing(skipped)}.")
        return {name: segments for name, segments in fields.items() if len(segments.labels) > 1}, notes

    def _pairs(self, alone: dict[str, Array]) -> list[tuple[str, str]]:
        if not self.pairs:
            return []
        worst = set(sorted(alone, key=lambda name: alone[name].min())[:_MOST_PAIRED])
        return list(itertools.combinations([name for name in alone if name in worst], 2))

    def _crossed(
        self, group: Group, fields: dict[str, Segments], alone: dict[str, Array], pairs: list[tuple[str, str]]
    ) -> Iterator[Table]:
        """Each pair's cells as `_tested` gives them, with the smaller p-value of a cell's two halves as `parent`."""

        def key_of(name: str) -> Key:
            return Key(group.own_sql(lambda own: self._cut(own, name).sql()), few=True)

        keys = {name: key_of(name) for name in dict.fromkeys(name for pair in pairs for name in pair)}
        halves = {name: np.where(fields[name].tally["n"] >= self.min_rows, alone[name], _NO_P) for name in keys}
        found = group.pairs([(keys[a], keys[b]) for a, b in pairs], _SUMS, local=True)
        for (a, b), (left, right, sums) in zip(pairs, found, strict=True):
            cells, member = np.unique((left * _PAIR_BASE + right).astype(int), return_inverse=True)
            tally = Tally(cells, {name: np.bincount(member, column) for name, column in sums.items()})
            own = parts.numbered(group, tally, partial(str, f"({keys[a].sql}) * {_PAIR_BASE} + ({keys[b].sql})"))
            i, j = np.divmod(cells, _PAIR_BASE)
            firsts, seconds = _names(fields[a]), _names(fields[b])
            labels = {name: firsts[name][i] + " & " + seconds[name][j] for name in firsts}
            yield self._tested(own) | labels | {"parent": np.minimum(halves[a][i], halves[b][j])}


def _names(segments: Segments) -> Table:
    """Each segment under its field's name, for the table, and under its label, for readers."""
    fields = {"segment": segments.field.name, "description": segments.field.label}
    return {column: texts(f"{field}: {level}" for level in segments.labels) for column, field in fields.items()}


def _findings(tested: Table, unsearched: float) -> tuple[Array, Array]:
    """The entries that say something new, clearest first, and their p-values after Holm's correction."""
    p, parent = tested["p_value"], tested["parent"]
    order = np.argsort(p.astype(np.float32) if p.min() > 1e-30 else p, kind="stable")
    adjusted = np.minimum(1, np.maximum.accumulate(p[order] * (unsearched + np.arange(len(p), 0, -1))))
    # A pair is news only if it is clearer than each of its halves.
    news = np.flatnonzero(p[order] < parent[order] * (1 - 1e-9))
    # Related fields often pick out the very same rows.
    alike = np.column_stack([tested[name][order].astype(np.float32) for name in ("n", "wy", "ws")])
    firsts = np.sort(news[np.unique(alike[news], axis=0, return_index=True)[1]])
    return order[firsts], adjusted[firsts]
