"""Bands of the score, a feature's distribution in each, and the model's response when that feature is overwritten."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from pydantic import Field, model_validator

from .. import limits
from ..common.tables import Array, is_text
from ..common.words import apart, percent, plural, show
from ..engines import sql
from ..engines.requests import Key
from ..errors import SpecError, choices, quoted
from ..spec.options import Shares
from ..study import study
from ..study.cuts import BREAKS, KindOptions, by_value, is_categorical, level_labels, present, range_labels
from ..study.tally import Tally, collapse

if TYPE_CHECKING:
    import pandas as pd

    from ..study.group import View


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
    notes: list[str]


@dataclass(frozen=True)
class Box:
    band: int
    box: int
    value: str | float
    label: str
    scores: Array
    weights: Array | None


def bands(view: "View", shares: tuple[float, ...]) -> Bands:
    turned = view.model.reversed
    rising = view.ranking if turned else view.ranking.take(slice(None, None, -1))
    ends = by_value(rising, sorted(1 - share for share in shares) if turned else list(shares))
    breaks = rising.key[ends[:-1] - 1]
    as_percent = view.setting.binary and view.model.calibrated
    shown = [text + "%" * as_percent for text in apart(breaks * (100 if as_percent else 1), 2)]
    scores = (range_labels(shown) if shown else [""])[:: 1 if turned else -1]
    sizes = np.diff(rising.cumulative_w[ends - 1], prepend=0)[:: 1 if turned else -1] / rising.cumulative_w.total
    places = ["Top", *["Next"] * (len(ends) - 2), "Bottom"] if len(ends) > 1 else ["All"]
    labels = [
        f"{place} {percent(round(size, 2) or size)}\n{text}".strip()
        for place, size, text in zip(places, sizes, scores, strict=True)
    ]
    numbers = np.arange(1, len(ends) + 1)[:: 1 if turned else -1]
    notes = [f"Tied scores merge the bands into {len(ends)}."] if len(ends) <= len(shares) else []
    return Bands(sql.bin_of(view.score.sql, breaks, numbers), labels, notes)


def distributions(view: "View", field: str, shares: tuple[float, ...]) -> list[Tally]:
    """The feature's tally in each band."""
    parted = view.once(bands, shares)
    ((band, values, sums),) = view.pairs([(Key(parted.sql), view.setting.fields[field].key)], ["w"], local=True)
    members = [band == number for number in range(1, len(parted.labels) + 1)]
    weights = sums["w"]
    return [
        Tally(*collapse(values[own], {"w": weights[own] if weights.strides[0] else weights[: own.sum()]}))
        for own in members
    ]


def _sample(view: "View", shares: tuple[float, ...], size: int) -> "pd.DataFrame":
    return view.sample(view.model.features, view.once(bands, shares).sql, size)


def feature_of(model: study.ModelFacts, field: study.Field) -> str:
    """The model's own name for the field."""
    assert model.scorer
    for name, feature in zip(model.scorer.features, model.features, strict=True):
        if feature.key == field.key:
            return name
    raise SpecError(
        f"{quoted(field.name)} is not an input of {quoted(model.name)}. "
        f"{choices(field.name, model.scorer.features, 'Its inputs are')}"
    )


def by_level(view: "View", field: str, kind: str | None) -> bool:
    found = view.setting.fields[field]
    scorer = view.model.scorer
    declared = (scorer and feature_of(view.model, found) in scorer.categorical) or hasattr(found.dtype, "categories")
    return is_categorical(view.by(found.key), found, kind or ("categorical" if declared else None))


def commonest(tally: Tally, whole: Tally, most: int) -> Array:
    """A band's commonest levels, in an order that all bands share: text by overall weight, numbers rising."""
    kept = np.sort(np.argsort(-tally["w"].astype(np.float32), kind="stable")[:most])
    if not is_text(tally.key):
        return kept
    weights = dict(zip(whole.key, whole["w"].astype(np.float32), strict=True))
    return kept[np.argsort([-weights[level] for level in tally.key[kept]], kind="stable")]


def sweep(view: "View", name: str, typed: str) -> tuple[list[Box], list[str]]:
    import pandas as pd

    options, field, model = SweepOptions.model_validate_json(typed), view.setting.fields[name], view.model
    shares = tuple(options.breaks)
    categorical, rows = by_level(view, name, options.kind), view.once(_sample, shares, options.sample_size)
    tallies, notes = view.once(distributions, name, shares), list(view.once(bands, shares).notes)
    places, members, swept = [], [], []
    for band, tally in enumerate(tallies, 1):
        own, known = np.flatnonzero(rows["stratum"] == band), present(tally)
        if categorical:
            levels = tally.key[commonest(tally, view.by(field.key), options.max_levels)]
            values = [np.repeat(levels[box : box + 1], len(own)) for box in range(len(levels))]
            middles, labels = level_labels(levels, field), level_labels(levels, field)
        elif len(known):
            low, high = options.range
            steps = (np.arange(options.boxes)[:, None] + (np.arange(len(own)) + 0.5) / len(own)) / options.boxes
            values = list(known.quantiles(low + (high - low) * steps))
            middles, labels = _named([float(np.median(box)) for box in values], field)
        else:
            continue
        places += [(band, box, *named) for box, named in enumerate(zip(middles, labels, strict=True), 1)]
        members += [own] * len(values)
        swept += values
    weight = sum(tally["w"].sum() for tally in tallies)
    if not categorical and (lacking := weight - sum(present(tally)["w"].sum() for tally in tallies)) > weight * 1e-12:
        notes.append(
            f"{quoted(field.name)} is missing in {percent(lacking / weight)} of the rows; the figure shows its "
            "known values."
        )
    if categorical and any(len(tally) > options.max_levels for tally in tallies):
        notes.append(f"Only each band's {plural(options.max_levels, 'commonest level')} get a box.")
    if not places:
        return [], notes
    if not categorical and any(label.endswith("\u200b") for *_, label in places):
        notes.append(
            f"{quoted(field.name)} is much tied, so some boxes share a value; `as: categorical` gives each value a box."
        )
    notes.append(f"Each band's boxes rescore the same sample of up to {plural(options.sample_size, 'row')}.")
    frame = rows.iloc[np.concatenate(members)].reset_index(drop=True)
    frame[field.native] = _as_stored(pd.Series(np.concatenate(swept)), field, rows)
    assert model.scorer
    scores = model.scorer.call(frame, model.features)[:, view.cell.target.formulas[model.name].outputs].sum(axis=1)
    weights = None if view.setting.equal_weights else rows["w"].to_numpy()
    pieces = np.split(scores, np.cumsum([len(own) for own in members])[:-1])
    return [
        Box(*place, piece, None if weights is None else weights[own])
        for place, piece, own in zip(places, pieces, members, strict=True)
    ], notes


def _named(middles: list[float], field: study.Field) -> tuple[list[Any], list[str]]:
    if field.kind == "date":
        labels = [show(round(middle), "date") for middle in middles]
    else:
        labels = [
            text.replace(",", "") if abs(m) < 1e4 else text for m, text in zip(middles, apart(middles), strict=True)
        ]
    # Boxes of one value need labels that differ, or they would share a place on the axis.
    padded = [label + "\u200b" * labels[:index].count(label) for index, label in enumerate(labels)]
    return (labels if field.kind == "date" else middles), padded


def _usual_gap(field: study.Field, rows: "pd.DataFrame") -> Any:
    """What the data mostly stores where the feature is missing. To the model, text such as `NA` may be a level."""
    stored = rows[field.native][rows[field.key.sql].isna()].astype(object)
    return stored.value_counts(dropna=False).idxmax() if len(stored) else np.nan


def _as_stored(values: "pd.Series[Any]", field: study.Field, rows: "pd.DataFrame") -> "pd.Series[Any]":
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
