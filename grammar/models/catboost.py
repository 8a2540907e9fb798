"""CatBoost's models."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from ..errors import listing, quoted
from . import inputs, recoding
from .booster import Booster, columns_of
from .fitting import Fitting
from .input_errors import AmbiguousInput, InputError
from .origin import PANDAS_GAPS, Origin
from .scorer import ZERO_AND_ONE, labels_of

LOG_LINKS = ("Poisson", "Tweedie")
_MEAN_AND_SPREAD = "RMSEWithUncertainty"
_SEVERAL_LABELS = ("MultiLogloss", "MultiCrossEntropy")
_UNSEEN = "a label that no model has seen"
_PROBED_ROWS = 2000
_PROBED_CELLS = 10_000
"""About how many rows are scored to try a feature's possible labels, each of them on the same rows."""


def _as_integer(label: Any) -> str:
    """CatBoost takes a boolean as 1 or 0."""
    value = inputs.value_of(label)
    return str(int(value)) if isinstance(value, Decimal) and value == value.to_integral_value() else str(label)


def _as_float(label: Any) -> str:
    value = inputs.value_of(label)
    return str(float(value)) if isinstance(value, Decimal) else str(label)


def _as_truth(label: Any) -> str:
    return {"1": "True", "0": "False"}.get(_as_integer(label), str(label))


def _as_lower_truth(label: Any) -> str:
    return {"1": "true", "0": "false"}.get(_as_integer(label), str(label))


def _as_upper_truth(label: Any) -> str:
    return {"1": "TRUE", "0": "FALSE"}.get(_as_integer(label), str(label))


def _as_day(label: Any) -> str:
    return str(label).removesuffix(" 00:00:00")


Spelling = Callable[[Any], str]
_SPELLINGS: tuple[Spelling, ...] = (str, _as_integer, _as_float, _as_truth, _as_lower_truth, _as_upper_truth, _as_day)


class CatBoost(Booster):
    def __init__(self, model: Any, fitting: Fitting) -> None:
        self.model = model
        self._loss = model.get_all_params().get("loss_function", "").partition(":")[0]
        # CatBoost predicts without its `baseline`, so under `exposure` it gives the rate however it was fitted.
        fitting.require_log_link(self._loss in LOG_LINKS, f"the loss {quoted(self._loss)}")

        self._own_names = list(model.feature_names_)
        self.width = len(self._own_names)
        self.names = [] if self._own_names == [str(position) for position in range(self.width)] else self._own_names
        self.categorical = list(model.get_cat_feature_indices())
        self._texts = list(model.get_text_feature_indices())
        self._spellings: dict[int, Spelling] = dict.fromkeys([*self.categorical, *self._texts], str)
        self._levels: dict[int, list[str]] = {position: [] for position in self.categorical}
        """Of the value labels, their codes and the spellings of a gap, those that it knows."""
        self.needs_sample = bool(self.categorical)

        if self._loss == "CrossEntropy":
            self.classes, self.fits_shares = ZERO_AND_ONE, True
        elif len(model.classes_) and self._loss not in _SEVERAL_LABELS:
            self.classes = labels_of(model.classes_)
        self.is_regressor = self.classes is None

    def encode(self, frame: pd.DataFrame) -> pd.DataFrame:
        if self.needs_sample:
            self._learn(frame.iloc[:_PROBED_ROWS])
            self.needs_sample = False
        rows = self._spelt(frame)
        for position in self._spellings:
            if rows.iloc[:, position].isna().any():
                raise InputError(_no_gaps(frame.iloc[:, position]))
        return rows

    def call(self, method: str, rows: Any, **options: Any) -> Any:
        result = super().call(method, rows, **options)
        return result[:, 0] if self._loss == _MEAN_AND_SPREAD else result

    def scores(self, frame: pd.DataFrame) -> Any:
        if self.classes or self._loss in _SEVERAL_LABELS:
            return self.call("predict", frame, prediction_type="Probability")
        return self.call("predict", frame, prediction_type="Exponent" if self._loss in LOG_LINKS else "RawFormulaVal")

    def _spelt(self, frame: pd.DataFrame) -> pd.DataFrame:
        columns = columns_of(frame)
        for position, column in enumerate(columns):
            if position in self._spellings:
                columns[position] = inputs.as_text(self._as_fitted(column, position), self._spellings[position])
            else:
                columns[position] = inputs.as_number(column)
        return pd.concat(columns, axis=1).set_axis(self._own_names, axis=1)

    def _as_fitted(self, column: "pd.Series[Any]", position: int) -> "pd.Series[Any]":
        if position not in self._levels:
            return column
        return recoding.as_fitted(column, self._levels[position], self.origin_of(column))

    def _learn(self, frame: pd.DataFrame) -> None:
        """CatBoost keeps only hashes of its labels, but a label that it knows scores unlike one that it does not."""
        silent = [position for position in self.categorical if not self._find_labels(frame, position)]
        # A feature may act only together with another, whose labels were not found the first time.
        silent = [position for position in silent if not self._find_labels(frame, position)]
        judged = [position for position in silent if _can_be_judged(frame.iloc[:, position])]
        if not judged:
            return
        importances = self.model.get_feature_importance(type="PredictionValuesChange")
        for position in judged:
            if importances[position] > 0:
                raise AmbiguousInput(_knows_none(frame.iloc[:, position]))

    def _find_labels(self, frame: pd.DataFrame, position: int) -> bool:
        """Finds the form in which the model knows a feature's labels, and says whether it knows any."""
        rows, name = self._spelt(frame).fillna(dict.fromkeys(self._label_names, _UNSEEN)), self._own_names[position]
        stored = frame.iloc[:, position]
        self._levels[position] = self._known_among(_possible_labels(self.origin_of(stored)), rows, name)
        column = self._as_fitted(stored, position)
        unseen = self._margins(rows, name, _UNSEEN)

        def labels_known(spelling: Spelling) -> int:
            labels = inputs.as_text(column, spelling).fillna(_UNSEEN)
            return int(column[(self._margins(rows, name, labels) != unseen).any(axis=1)].nunique())

        counts = {spelling: labels_known(spelling) for spelling in _distinct_spellings(column.dropna())}
        self._spellings[position] = max(counts, key=counts.__getitem__)
        return any(counts.values())

    @property
    def _label_names(self) -> list[str]:
        return [self._own_names[position] for position in self._spellings]

    def _known_among(self, labels: list[str], rows: pd.DataFrame, name: str) -> list[str]:
        if not labels:
            return []
        each = min(len(rows), max(_PROBED_CELLS // len(labels), 50))
        tried = [_UNSEEN, *labels]
        repeated = rows.iloc[np.tile(np.arange(each), len(tried))]
        unseen, *margins = np.split(self._margins(repeated, name, np.repeat(tried, each)), len(tried))
        return [label for label, own in zip(labels, margins, strict=True) if (own != unseen).any()]

    def _margins(self, rows: pd.DataFrame, name: str, labels: Any) -> Any:
        margins = self.model.predict(rows.assign(**{name: labels}), prediction_type="RawFormulaVal")
        return np.reshape(margins, (len(rows), -1))


def _possible_labels(origin: Origin) -> list[str]:
    """The labels whose being known decides how a column is passed."""
    if not origin.value_labels:
        return list(PANDAS_GAPS) if origin.text_may_be_gap else []
    codes = [spell(code) for _, code in origin.value_labels for spell in (_as_integer, _as_float)]
    return list(dict.fromkeys([*(label for label, _ in origin.value_labels), *codes]))


def _distinct_spellings(column: "pd.Series[Any]") -> list[Spelling]:
    """Those that give different text, the likeliest first."""
    is_boolean = pd.api.types.infer_dtype(column.astype(object)) == "boolean"
    distinct: dict[tuple[str, ...], Spelling] = {}
    for spelling in (_as_integer, *_SPELLINGS) if is_boolean else _SPELLINGS:
        distinct.setdefault(tuple(inputs.as_text(column.drop_duplicates(), spelling)), spelling)
    return list(distinct.values())


def _was_text(column: "pd.Series[Any]") -> bool:
    """CatBoost takes no fractions or dates as labels, so it was fitted on some text for them."""
    return column.dtype.kind == "M" or (column.dtype.kind == "f" and bool((column.dropna() % 1 != 0).any()))


def _can_be_judged(column: "pd.Series[Any]") -> bool:
    """A single value may well be a level that the model never saw."""
    return column.nunique() > 1 or _was_text(column)


def _knows_none(column: "pd.Series[Any]") -> str:
    remedy = inputs.KEEP_AS_TEXT if _was_text(column) else "Spell them as they were for fitting, under `data.columns`."
    return (
        f"knows none of the values of {quoted(column.name)}, such as {listing(column.dropna().unique(), 3)}: each "
        f"scores as a new level. {remedy} If that is right, define the column under `data.columns` as `'new'`."
    )


def _no_gaps(column: "pd.Series[Any]") -> str:
    message = (
        f"takes no missing value in the category {quoted(column.name)}. Fill it as it was filled for fitting, "
        "under `data.columns`, or leave those rows out with `where`."
    )
    if spelt := [value for value in column.dropna().unique() if value in PANDAS_GAPS and value]:
        message += (
            f" {listing(spelt)} counts as missing, since the model scores it as a new level; to have it scored so, "
            "replace it with `'new'`."
        )
    return message
