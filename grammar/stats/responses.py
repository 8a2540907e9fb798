"""How a model responds to a feature, and what the feature looks like, in bands of the score."""

import numpy as np
from pydantic import Field

from ..common.tables import Array, stack, table_of
from ..common.words import show
from ..engines.requests import Key
from ..read.field import Field as DataField
from ..spec.options import DataColumn
from ..study.cuts import OTHER, level_labels, present
from ..study.group import Group
from ..study.study import Study
from ..study.tally import Tally
from . import histogram
from .base import Col, Stat, StatResult, Undefined, Unit
from .density import BOX_AES, box_columns, with_whiskers
from .phrases import share_noun
from .sweep import Box, SweepOptions, bands, by_level, commonest, distributions, sweep

_PLACE = {
    "band": Col("Band; 1 is the highest", "exact"),
    "heading": Col("The band in words", "text"),
    "band_name": Col("The band in words that all groups share", "text"),
    "label": Col("{feature}", "text"),
}
_NEW_SCORE = "New score"
_MOST_OUTLIERS = 40


class _OfFeature(Stat, SweepOptions):
    needs = ("callable",)
    working = ("heading", "band_name", "label")
    values = {"feature": Col("The feature's label", "text")}
    feature: DataColumn = Field(description="One of the model's inputs.")

    def needs_outcome(self) -> bool:
        return False

    def keys_wanted(self, study: Study) -> list[Key]:
        return [study.fields[self.feature].key]

    def boxes_in(self, group: Group) -> tuple[list[Box], list[str]]:
        boxes, notes = sweep(group, self.feature, self.only(SweepOptions))
        if not boxes:
            raise Undefined("The feature is missing in every row.")
        return boxes, notes

    def place(self, group: Group, band: int) -> dict[str, object]:
        heading = bands(group, tuple(self.breaks)).labels[band - 1]
        return {"band": band, "heading": heading, "band_name": "Top band" if band == 1 else f"Band {band}"}


def _five_numbers(box: Box) -> Array:
    if box.weights is None or np.ptp(box.weights) == 0:
        return with_whiskers(np.quantile(box.scores, [0.25, 0.5, 0.75]), box.scores)
    weighted = np.quantile(box.scores, [0.25, 0.5, 0.75], weights=box.weights, method="inverted_cdf")
    return with_whiskers(weighted, box.scores)


class ResponsesStat(_OfFeature):
    """Box statistics of the scores that the model gives when the feature is overwritten."""

    name = "responses"
    columns = {
        "band": _PLACE["band"],
        "box": Col("Box", "exact"),
        "value": Col("{feature}", "field"),
        "n": Col("Rows rescored", "comma"),
        **box_columns(_NEW_SCORE),
    } | _PLACE
    default_aes = BOX_AES
    values = _OfFeature.values | {
        "top_band": Col("The rows of the top band, in words", "text"),
        "effect": Col("The response in the top band, in words", "text"),
    }

    def compute(self, group: Group) -> StatResult:
        boxes, notes = self.boxes_in(group)
        rows = []
        for box in boxes:
            numbers = dict(zip(box_columns(_NEW_SCORE), _five_numbers(box), strict=True))
            own = {"box": box.box, "value": box.value, "n": len(box.scores), "label": box.label}
            rows.append(table_of(self.place(group, box.band) | own | numbers))
        table, label = stack(rows), group.study.fields[self.feature].label
        effect = self._effect(group, label, boxes, table["middle"])
        values = {"feature": label, "top_band": self._rows_of(group, boxes[0].band), "effect": effect}
        # On an axis that all bands share, equal ratios keep the lowest band's response as large as the highest's.
        are_positive = all(box.scores.min() > 0 for box in boxes)
        return StatResult(table, values, notes, transforms={"middle": "log10"} if are_positive else {})

    def _rows_of(self, group: Group, band: int) -> str:
        """The first band that has boxes is the top one, unless the feature is missing throughout that."""
        shares, noun = bands(group, tuple(self.breaks)).shares, share_noun(group)
        if len(shares) == 1:
            return f"all {noun}"
        if band > 1:
            return f"the {shares[band - 1]} of {noun} in band {band} of {len(shares)}"
        return f"the {shares[0]} of {noun} with the {'lowest' if group.model.reversed else 'highest'} scores"

    def _effect(self, group: Group, name: str, boxes: list[Box], medians: Array) -> str:
        """What the boxes of the top band show, in words."""
        top = [box for box in boxes if box.band == boxes[0].band]
        medians = medians[: len(top)]
        values = [box.label for box in top]
        scores = [show(median, group.model.format) for median in medians]
        categorical = by_level(group, self.feature, self.kind)
        boxes_allowed = self.max_levels if categorical else self.boxes
        if boxes_allowed == 1:
            return f"setting {name} to {values[0]} gives a typical score of {scores[0]}"
        if len(set(values)) == 1:
            return f"{name} is nearly always {values[0]}, so the figure cannot show its effect"
        if len(set(scores)) == 1:
            return f"changing {name} leaves the typical score at {scores[0]}"
        start, stop = 0, len(top) - 1
        # Levels have no order, and a response may rise and fall again: then the ends do not tell the effect.
        if categorical or scores[start] == scores[stop]:
            start, stop = int(medians.argmin()), int(medians.argmax())
        return (
            f"changing {name} from {values[start]} to {values[stop]} moves the typical score "
            f"from {scores[start]} to {scores[stop]}"
        )


class ResponseOutliersStat(_OfFeature):
    """The scores beyond the whiskers: up to 40 for each box, the furthest among them."""

    name = "response_outliers"
    columns = _PLACE | {"score": Col(_NEW_SCORE, "score")}

    def compute(self, group: Group) -> StatResult:
        boxes, _ = self.boxes_in(group)
        parts = []
        for box in boxes:
            low, *_, high = _five_numbers(box)
            far = np.unique(box.scores[(box.scores < low) | (box.scores > high)])
            far = far[np.linspace(0, len(far) - 1, min(len(far), _MOST_OUTLIERS)).round().astype(int)]
            parts.append(table_of(self.place(group, box.band) | {"label": box.label, "score": far}))
        return StatResult(stack(parts))


class BandDistributionStat(_OfFeature):
    """The feature over all rows of each band: a histogram on shared bins, or bars for the commonest levels."""

    name = "band_distribution"
    columns = {
        "band": _PLACE["band"],
        "heading": _PLACE["heading"],
        "band_name": _PLACE["band_name"],
        "value": Col("{feature}", "field"),
        "share": Col("Share of the band", "percent"),
    }

    def compute(self, group: Group) -> StatResult:
        field, tallies = group.study.fields[self.feature], distributions(group, self.feature, tuple(self.breaks))
        notes: list[str] = []
        if by_level(group, self.feature, self.kind):
            bars = [self._levels(tally, group.by(field.key), field) for tally in tallies]
        else:
            edges = _edges(present(group.by(field.key)), notes)
            bars = [_histogram(present(tally), edges) for tally in tallies]
        table = stack([table_of(self.place(group, band) | own) for band, own in enumerate(bars, 1) if own])
        unit: Unit = "date" if field.kind == "date" else field.options.format or "number"
        return StatResult(table, {"feature": field.label}, notes, units={"value": unit})

    def _levels(self, tally: Tally, whole: Tally, field: DataField) -> dict[str, object]:
        kept = commonest(tally, whole, self.max_levels)
        labels, shares = level_labels(tally.key[kept], field), list(tally["w"][kept] / tally["w"].sum())
        if len(kept) < len(tally):
            labels.append(OTHER)
            shares.append(1 - sum(shares))
        return {"value": labels, "share": shares}


def _edges(whole: Tally, notes: list[str]) -> Array:
    """Bins that all bands share. Far outliers are not allowed to squeeze the rest."""
    if not len(whole):
        raise Undefined("The feature is missing in every row.")
    low, high = whole.quantiles(np.array([0.005, 0.995]))
    if np.ptp(whole.key) < 2 * (high - low) or low == high:
        low, high = whole.key[[0, -1]]
    edges = histogram.edges_for(low, high, 20, histogram.step_of(whole.key))
    if whole.key[0] < edges[0] or whole.key[-1] > edges[-1]:
        notes.append("The most extreme 0.5% of values at each end are counted in the histogram's end bars.")
    return edges


def _histogram(known: Tally, edges: Array) -> dict[str, object]:
    return {"value": (edges[:-1] + edges[1:]) / 2, "share": histogram.shares(known, edges)} if len(known) else {}
