"""Bands of the score, a feature's distribution in each, and the model's response when that feature is overwritten."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import Field, model_validator

from .. import limits
from ..common.tables import Array, is_text, pick
from ..common.words import percent, plural, show
from ..engines import sql
from ..engines.requests import Key
from ..errors import SpecError, choices, quoted
from ..read.field import Field as DataField
from ..spec.cutting import BREAKS, KindOptions
from ..spec.options import Shares
from ..study.cuts import by_value, is_categorical, level_labels, present, range_labels, written
from ..study.group import Group, per_group
from ..study.study import ModelFacts
from ..study.tally import Tally, collapse

if TYPE_CHECKING:
    import pandas as pd


class SweepOptions(KindOptions):
    breaks: Shares = Field(default=BREAKS, max_length=11, description="The quantiles of the score that part the bands.")
    sample_size: int = Field(default=1000, ge=1, le=limits.MODEL_SAMPLE_SIZE, description="Rows drawn from each band.")
    range: tuple[float, float] = Field(
        default=(0.1, 0.9), description="The quantiles, within each band, that a sweep runs between."
    )
    boxes: int = Field(default=4, ge=1, le=20, description="How many boxes a sweep is split into.")
    max_levels: int = Field(default=10, ge=1, le=30, description="How many of a band's commonest levels get a box.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if not 0 <= self.range[0] < self.range[1] <= 1:
            raise ValueError("`range` takes two rising quantiles between 0 and 1.")
        return self


@dataclass(frozen=True)
class Bands:
    """Band 1 holds the likeliest rows."""

    sql: str
    labels: list[str]
    shares: list[str]
    """Each band's share of the weight, as its label has it."""
    notes: list[str]


@dataclass(frozen=True)
class Box:
    band: int
    box: int
    value: str | float
    label: str
    scores: Array
    weights: Array | None


@per_group
def bands(group: Group, shares: tuple[float, ...]) -> Bands:
    turned = group.model.reversed
    rising = group.rising
    ends = by_value(rising, sorted(1 - share for share in shares) if turned else list(shares))
    breaks = rising.key[ends[:-1] - 1]
    shown = written(breaks, 2, "comma" if group.model.format == "number" else group.model.format)
    scores = (range_labels(shown) if shown else [""])[:: 1 if turned else -1]
    sizes = np.diff(rising.cumulative_w[ends - 1], prepend=0)[:: 1 if turned else -1] / rising.cumulative_w.total
    places = ["Top", *["Next"] * (len(ends) - 2), "Bottom"] if len(ends) > 1 else ["All"]
    held = [percent(round(size, 2) or size) for size in sizes]
    labels = [f"{place} {share}\n{text}".strip() for place, share, text in zip(places, held, scores, strict=True)]
    numbers = np.arange(1, len(ends) + 1)[:: 1 if turned else -1]
    notes = [f"Tied scores merge the bands into {len(ends)}."] if len(ends) <= len(shares) else []
    return Bands(sql.bin_of(group.score.sql, breaks, numbers), labels, held, notes)


@per_group
def distributions(group: Group, field: str, shares: tuple[float, ...]) -> list[Tally]:
    """The feature's tally in each band."""
    keys = Key(_band_sql(group, shares)), group.study.fields[field].key
    ((band, values, sums),) = group.pairs([keys], ["w"], local=True)
    members = [np.flatnonzero(band == number) for number in range(1, len(bands(group, shares).labels) + 1)]
    return [Tally(*collapse(values[own], {"w": pick(sums["w"], own)})) for own in members]


def _band_sql(group: Group, shares: tuple[float, ...]) -> str:
    return group.own_sql(lambda own: bands(own, shares).sql)


@per_group
def _sample(group: Group, shares: tuple[float, ...], size: int) -> "pd.DataFrame":
    return group.sample(group.model.features, _band_sql(group, shares), size)


def feature_of(model: ModelFacts, field: DataField) -> str:
    """The model's own name for the field."""
    assert model.scorer
    for name, feature in zip(model.scorer.features, model.features, strict=True):
        if feature.key == field.key:
            return name
    raise SpecError(
        f"{quoted(field.name)} is not an input of {quoted(model.name)}. "
        f"{choices(field.name, model.scorer.features, 'Its inputs are')}"
    )


def by_level(group: Group, field: str, kind: str | None) -> bool:
    found = group.study.fields[field]
    scorer = group.model.scorer
    declared = (scorer and feature_of(group.model, found) in scorer.categorical) or hasattr(found.dtype, "categories")
    return is_categorical(
        group.by(found.key), found, kind or found.options.kind or ("categorical" if declared else None)
    )


def commonest(tally: Tally, whole: Tally, most: int) -> Array:
    """A band's commonest levels, in an order that all bands share: text by overall weight, numbers rising."""
    kept = np.sort(np.argsort(-tally["w"].astype(np.float32), kind="stable")[:most])
    if not is_text(tally.key):
        return kept
    weights = dict(zip(whole.key, whole["w"].astype(np.float32), strict=True))
    return kept[np.argsort([-weights[level] for level in tally.key[kept]], kind="stable")]


@dataclass(frozen=True)
class _Sweep:
    """One box before it is scored."""

    band: int
    box: int
    value: str | float
    label: str
    rows: Array
    """Its rows of the sample."""
    values: Array
    """What the feature is set to in each."""


@per_group
def sweep(group: Group, name: str, options: SweepOptions) -> tuple[list[Box], list[str]]:
    shares, categorical = tuple(options.breaks), by_level(group, name, options.kind)
    field, sample = group.study.fields[name], _sample(group, shares, options.sample_size)
    tallies, sweeps = distributions(group, name, shares), []
    for band, tally in enumerate(tallies, 1):
        rows = np.flatnonzero(sample["stratum"] == band)
        if categorical:
            levels = tally.key[commonest(tally, group.by(field.key), options.max_levels)]
            for box, label in enumerate(level_labels(levels, field)):
                sweeps.append(_Sweep(band, box + 1, label, label, rows, np.repeat(levels[box : box + 1], len(rows))))
        elif len(present(tally)):
            sweeps += _along(present(tally), band, rows, field, options)
    notes = bands(group, shares).notes + _notes(tallies, sweeps, field, categorical, options)
    return _scored(group, field, sample, sweeps) if sweeps else [], notes


def _along(known: Tally, band: int, rows: Array, field: DataField, options: SweepOptions) -> list[_Sweep]:
    """The boxes of a continuous feature in one band, each named by its median value."""
    low, high = options.range
    steps = (np.arange(options.boxes)[:, None] + (np.arange(len(rows)) + 0.5) / len(rows)) / options.boxes
    values = known.quantiles(low + (high - low) * steps)
    medians = np.median(values, axis=1)
    if field.kind == "date":
        labels = [show(round(median), "date") for median in medians]
        return [_Sweep(band, box + 1, label, label, rows, values[box]) for box, label in enumerate(labels)]
    labels = written(medians, 3, field.options.format)
    return [_Sweep(band, box + 1, float(medians[box]), label, rows, values[box]) for box, label in enumerate(labels)]


def _notes(
    tallies: list[Tally], sweeps: list[_Sweep], field: DataField, categorical: bool, options: SweepOptions
) -> list[str]:
    notes = []
    weight = sum(tally["w"].sum() for tally in tallies)
    lacking = weight - sum(present(tally)["w"].sum() for tally in tallies)
    if not categorical and lacking > weight * 1e-12:
        notes.append(
            f"{quoted(field.name)} is missing in {percent(lacking / weight)} of the rows; the figure shows its "
            "known values."
        )
    if categorical and any(len(tally) > options.max_levels for tally in tallies):
        notes.append(f"Only each band's {plural(options.max_levels, 'commonest level')} get a box.")
    if len({(own.band, own.label) for own in sweeps}) < len(sweeps):
        notes.append(
            f"{quoted(field.name)} is much tied, so some boxes share a value; `as: categorical` gives each value a box."
        )
    return [*notes, f"Each band's boxes rescore the same sample of up to {plural(options.sample_size, 'row')}."]


def _scored(group: Group, field: DataField, sample: "pd.DataFrame", sweeps: list[_Sweep]) -> list[Box]:
    """Calls the model once, on all the boxes' rows."""
    import pandas as pd

    model = group.model
    assert model.scorer
    frame = sample.iloc[np.concatenate([own.rows for own in sweeps])].reset_index(drop=True)
    frame[field.native] = _as_stored(pd.Series(np.concatenate([own.values for own in sweeps])), field, sample)
    scores = model.scorer.call(frame, model.features)[:, group.target.formulas[model.name].outputs].sum(axis=1)
    weights = None if group.equal_weights else sample["w"].to_numpy()
    pieces = np.split(scores, np.cumsum([len(own.rows) for own in sweeps])[:-1])
    return [
        Box(own.band, own.box, own.value, own.label, piece, None if weights is None else weights[own.rows])
        for own, piece in zip(sweeps, pieces, strict=True)
    ]


def _usual_gap(field: DataField, rows: "pd.DataFrame") -> Any:
    """What the data mostly stores where the feature is missing. To the model, text such as `NA` may be a level."""
    stored = rows[field.native][rows[field.key.sql].isna()].astype(object)
    return stored.value_counts(dropna=False).idxmax() if len(stored) else np.nan


def _as_stored(values: "pd.Series[Any]", field: DataField, rows: "pd.DataFrame") -> "pd.Series[Any]":
    """Tallied values in the form that the data stores them."""
    import pandas as pd

    if field.value_labels and rows[field.native].dtype.kind == "f":
        # A code without a label is tallied as its own digits.
        codes = values.map(dict(field.value_labels)).astype(float)
        return codes.fillna(pd.to_numeric(values, errors="coerce"))
    if field.kind == "text" and rows[field.native].dtype.kind in "iu":
        # Whole numbers that are tallied as text may be too long for a float.
        whole = [None if pd.isna(value) else int(value) for value in values]
        return pd.Series(whole, dtype=rows[field.native].convert_dtypes().dtype)
    if pd.api.types.is_string_dtype(rows[field.native].dropna().astype(object)):
        known = rows[rows[field.key.sql].notna()]
        spellings = dict(zip(known[field.key.sql], known[field.native], strict=True))
        swept = values.dropna().drop_duplicates().to_numpy()
        spelt = values.map(dict(zip(swept, level_labels(swept, field), strict=True)) | spellings)
        return spelt.astype(object).where(values.notna(), _usual_gap(field, rows))
    if field.kind == "date":
        return pd.to_datetime(values, unit="D")
    if field.kind == "boolean":
        return values.map({"true": True, "false": False})
    return values.astype("float32") if rows[field.native].dtype == "float32" else values
