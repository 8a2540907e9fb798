"""`weak_spots`: a search for the kinds of row on which the model is wrong."""

import itertools

import numpy as np
from pydantic import Field

from ..common.tables import Array, stack, table_of
from ..common.words import plural
from ..engines.requests import Key
from ..errors import SpecError, listing
from ..spec.diagnostic import Diagnostic, Recipe
from ..spec.options import Column, Many, Options
from ..stats.base import MEANS, Col, Metric, Result, Stat, Undefined
from ..stats.intervals import effective_size, kish, means, overall, special
from ..study.cuts import FEWEST_ROWS, CutOptions, Segments, cut
from ..study.group import View
from ..study.study import Setting
from ..study.tally import Tally
from ._parts import layer, rows_of_segments

_SUMS = ["n", "nonzero", "w", "wy", "ws", "ww", "wwd", "wwdd"]
_MOST_PAIRED = 30


class SearchOptions(Options):
    by: Many[Column] = Field(
        default=[], description="The fields to search; by default, all but the outcome, scores and weight."
    )
    pairs: bool = Field(default=True, description="Also search pairs of fields, among the 30 that look worst alone.")
    top: int = Field(default=10, ge=1, le=60, description="How many segments to show.")
    min_rows: int = Field(default=20, ge=1, description="Smaller segments are not tested.")

    @property
    def wants_every_field(self) -> bool:
        return not self.by


def _p_values(view: View, tally: Tally) -> Array:
    """Two-sided binomial tails. Rows of unequal chances vary less than that, so the tails err on the safe side."""
    whole = view.once(overall)
    size = np.minimum(effective_size(tally), kish(tally) * effective_size(whole) / kish(whole))
    events, chance = size * np.clip(tally.outcome_mean, 0, 1), np.clip(tally.score_mean, 0, 1)
    more = np.where(events > 0, special().betainc(np.maximum(events, 1e-300), size - events + 1, chance), 1)
    fewer = np.where(events < size, special().betainc(np.maximum(size - events, 1e-300), events + 1, 1 - chance), 1)
    return np.asarray(np.minimum(1, 2 * np.minimum(more, fewer)))


class Spots(Stat, SearchOptions):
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
        }
    )
    working = ("flag",)
    values = {
        "finding": Col("What the search found, in words", "text"),
        "tested": Col("How many segments were tested", "comma"),
    }

    def metric_names(self, setting: Setting) -> list[str]:
        return ["weak_spots"]

    def keys_wanted(self, setting: Setting) -> list[Key]:
        return [setting.fields[name].key for name in self.by or setting.spare]

    def compute(self, view: View) -> Result:
        fields, notes = self._fields(view)
        if not fields:
            raise Undefined("No field has two segments to compare.")
        singles = [_p_values(view, field.tally) for field in fields]
        names = [[f"{field.field.name}: {label}" for label in field.labels] for field in fields]
        parts = [
            field.tally.sums | table_of({"segment": own, "parent": 2.0})
            for field, own in zip(fields, names, strict=True)
        ]
        paired = sorted(np.argsort([p.min() for p in singles], kind="stable")[:_MOST_PAIRED]) if self.pairs else []
        if self.pairs and len(fields) > _MOST_PAIRED:
            notes.append(f"Pairs were searched among the {_MOST_PAIRED} fields that look worst alone.")
        pairs = list(itertools.combinations(paired, 2))
        found = view.pairs(
            [(Key(fields[a].sql(), few=True), Key(fields[b].sql(), few=True)) for a, b in pairs], _SUMS, local=True
        )
        for (a, b), (left, right, sums) in zip(pairs, found, strict=True):
            cells, member = np.unique((left * len(names[b]) + right).astype(int), return_inverse=True)
            i, j = np.divmod(cells, len(names[b]))
            labels = [f"{names[a][x]} & {names[b][y]}" for x, y in zip(i, j, strict=True)]
            parent = np.minimum(
                *(np.where(fields[f].tally["n"] >= self.min_rows, singles[f], 2)[k] for f, k in ((a, i), (b, j)))
            )
            parts.append(
                {n: np.bincount(member, c) for n, c in sums.items()} | table_of({"segment": labels, "parent": parent})
            )
        everything = stack(parts)
        tested = np.flatnonzero(everything["n"] >= self.min_rows)
        if not len(tested):
            raise Undefined(f"No segment has {self.min_rows} rows, so none was tested.")
        tally = Tally(everything["segment"], {name: everything[name] for name in _SUMS}).take(tested)
        p = _p_values(view, tally)
        order = np.argsort(p.astype(np.float32) if p.min() > 1e-30 else p, kind="stable")
        # Pairs among fields that were picked for looking bad are corrected for as if all had been searched.
        unsearched = (
            len(p) * (max(1, len(fields) * (len(fields) - 1) / 2 / max(len(pairs), 1)) - 1) if self.pairs else 0
        )
        adjusted = np.minimum(1, np.maximum.accumulate(p[order] * (unsearched + np.arange(len(p), 0, -1))))
        # A pair is news only if it is clearer than each of its halves.
        news = p[order] < everything["parent"][tested][order] * (1 - 1e-9)
        # Related fields often pick out the very same rows.
        alike = np.column_stack([tally[name][order].astype(np.float32) for name in ("n", "wy", "ws")])
        firsts = np.flatnonzero(news)[np.unique(alike[news], axis=0, return_index=True)[1]]
        news = np.isin(np.arange(len(p)), firsts)
        flagged = int(np.count_nonzero(adjusted[news] < 1 - view.level))
        shown, adjusted = order[news][: self.top], adjusted[news][: self.top]
        table, _ = means(view, tally.take(shown))
        verdicts = ["yes" if value < 1 - view.level else "no" for value in adjusted]
        table = (
            {"segment": tally.key[shown]}
            | table
            | table_of(
                {
                    "p_value": p[shown],
                    "p_adjusted": adjusted,
                    "flagged": verdicts,
                    "flag": ["flagged\n" * (v == "yes") for v in verdicts],
                }
            )
        )
        finding = (
            f"{plural(flagged, 'differs', 'differ')} from the prediction by more than chance explains, most "
            f"clearly {tally.key[shown[0]]}"
        )
        values = {
            "finding": finding if flagged else "none differs from the prediction by more than chance explains",
            "tested": len(p),
        }
        return Result(table, values, notes, [Metric("weak_spots", flagged)])

    def _fields(self, view: View) -> tuple[list[Segments], list[str]]:
        fields, skipped = [], []
        way = CutOptions(min_rows=self.min_rows if self.min_rows < FEWEST_ROWS else None)
        for name in self.by or view.setting.spare:
            field = view.setting.fields[name]
            try:
                fields.append(cut(view.by(field.key), field, way, whole=not view.cell.slice))
            except SpecError:
                if self.by:
                    raise
                skipped.append(name)
        notes = [note for field in fields for note in field.notes]
        return [field for field in fields if len(field.labels) > 1], notes + [
            f"Not searched, as identifiers: {listing(skipped)}."
        ] * bool(skipped)


class WeakSpots(Diagnostic, SearchOptions):
    """Searches the segments of many fields, and their pairs, for where outcome and score disagree most."""

    name = "weak_spots"
    guide = (
        "Among many segments some look wrong by luck. Only those marked are wrong beyond what the search "
        "itself explains."
    )

    def recipes(self, setting: Setting) -> list[Recipe]:
        stat = self.stat(Spots)
        mark = layer(stat, "text", {"x": "outcome_mean", "y": "segment", "label": "flag"}, vjust=0.15, size=2.8)
        recipe = {
            "title": "Where the model is most wrong",
            "caption": "Of {tested} segments searched, {finding}.",
            "labels": {"x": "{Measure}", "y": ""},
            "layers": [*rows_of_segments(stat), mark],
        }
        named = [
            {"id": name, "models": [name], "title": "Where {model} is most wrong"}
            for name, m in setting.models.items()
            if m.calibrated
        ]
        return [recipe | own for own in named] if setting.several and named else [recipe]
