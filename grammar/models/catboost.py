"""CatBoost's models."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from ..errors import listing, quoted
from . import inputs
from .booster import Booster, columns_of
from .fitting import Fitting
from .scorer import ZERO_AND_ONE, AmbiguousInput, InputError, labels_of

LOG_LINKS = ("Poisson", "Tweedie")
_MEAN_AND_SPREAD = "RMSEWithUncertainty"
_SEVERAL_LABELS = ("MultiLogloss", "MultiCrossEntropy")
_UNSEEN = "a label that no model has seen"
_PROBED_ROWS = 2000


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


Spelling = Callable[[Any], str]
_SPELLINGS: tuple[Spelling, ...] = (str, _as_integer, _as_float, _as_truth, _as_lower_truth, _as_upper_truth)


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
        self.needs_sample = bool(self.categorical)

        if self._loss == "CrossEntropy":
            self.classes, self.fits_shares = ZERO_AND_ONE, True
        elif len(model.classes_) and self._loss not in _SEVERAL_LABELS:
            self.classes = labels_of(model.classes_)
        self.is_regressor = self.classes is None

    def encode(self, frame: pd.DataFrame) -> pd.DataFrame:
        has_gaps = frame.iloc[:, list(self._spellings)].isna()
        if self.needs_sample and not has_gaps.any(axis=1).all():
            complete = frame[~has_gaps.any(axis=1)].iloc[:_PROBED_ROWS]
            for position in self.categorical:
                self._spellings[position] = self._known_spelling(complete, position)
            self.needs_sample = False
        if gaps := list(has_gaps.columns[has_gaps.any()]):
            raise InputError(
                f"takes no missing value in the category {quoted(gaps[0])}. Fill it as it was filled for fitting, "
                "under `data.columns`, or leave those rows out with `where`."
            )
        return self._spelt(frame)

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
                columns[position] = inputs.as_text(column, self._spellings[position])
            else:
                columns[position] = inputs.as_number(column)
        return pd.concat(columns, axis=1).set_axis(self._own_names, axis=1)

    def _known_spelling(self, frame: pd.DataFrame, position: int) -> Spelling:
        """CatBoost keeps only hashes of its labels, but a label that it knows scores unlike one that it does not."""
        column = frame.iloc[:, position]
        if pd.api.types.infer_dtype(column.astype(object)) == "boolean":
            candidates = (_as_integer, *_SPELLINGS)
        else:
            candidates = _SPELLINGS
        distinct: dict[tuple[str, ...], Spelling] = {}
        for spelling in candidates:
            distinct.setdefault(tuple(inputs.as_text(column.drop_duplicates(), spelling)), spelling)
        # CatBoost takes no fractions or dates as labels, so it was fitted on some text for them.
        was_text = column.dtype.kind == "M" or (column.dtype.kind == "f" and (column % 1 != 0).any())
        if len(distinct) == 1 and not was_text:
            return candidates[0]

        rows, name = self._spelt(frame), self._own_names[position]
        unseen = self._margins(rows, name, _UNSEEN)

        def labels_known(spelling: Spelling) -> int:
            differs = (self._margins(rows, name, inputs.as_text(column, spelling)) != unseen).any(axis=1)
            return int(column[differs].nunique())

        best = max(distinct.values(), key=labels_known)
        if was_text and not labels_known(best):
            found = listing(column.unique(), 3)
            raise AmbiguousInput(f"knows none of the values of {quoted(name)}, such as {found}. {inputs.KEEP_AS_TEXT}")
        return best

    def _margins(self, rows: pd.DataFrame, name: str, labels: Any) -> Any:
        margins = self.model.predict(rows.assign(**{name: labels}), prediction_type="RawFormulaVal")
        return np.reshape(margins, (len(rows), -1))
