"""XGBoost's models, native or for scikit-learn."""

import copy
import json
from typing import Any

import numpy as np
import pandas as pd

from ..errors import quoted, require
from . import inputs, recoding, xgboost_levels
from .booster import Booster, columns_of
from .fitting import Fitting
from .origin import Origin
from .scorer import ZERO_AND_ONE, both_classes, both_margins

_LOG_LINKS = ("count:poisson", "reg:gamma", "reg:tweedie")
_CHANCES = ("binary:logistic", "binary:hinge", "reg:logistic")


class XGBoost(Booster):
    def __init__(self, model: Any, fitting: Fitting) -> None:
        self._is_native = not hasattr(model, "get_booster")
        native = model if self._is_native else model.get_booster()
        learner = json.loads(native.save_config())["learner"]
        self._objective = learner["objective"]["name"]
        fitting.require_offset("an XGBoost model")
        fitting.require_log_link(self._objective in _LOG_LINKS, f"the objective {quoted(self._objective)}")
        self._has_offset = bool(fitting.offset)
        self._may_have_offset = fitting.may_have_offset and self._objective in _LOG_LINKS

        self._missing = _missing_value(model, fitting)
        self.model = model
        if not self._is_native:
            self.model = copy.copy(model)
            self.model.missing = self._missing

        self.names = list(native.feature_names or [])
        self.width = native.num_features()
        self.categorical = [position for position, kind in enumerate(native.feature_types or []) if kind == "c"]
        self._stored_levels = xgboost_levels.stored(native, self.categorical)
        self._levels: dict[int, pd.Index] = {}
        self.needs_sample = any(map(xgboost_levels.may_be_garbled, self._stored_levels.values()))

        has_one_target = int(learner["learner_model_param"].get("num_target", 1)) == 1
        self.is_regressor = not self._objective.startswith("multi:") and not hasattr(model, "predict_proba")
        self.is_regressor |= not has_one_target
        if has_one_target and self._objective in (*_CHANCES, "binary:logitraw"):
            self.classes = ZERO_AND_ONE
            self.fits_shares = self._objective in ("reg:logistic", "binary:logitraw")

    def encode(self, frame: pd.DataFrame) -> pd.DataFrame:
        columns = columns_of(frame)
        if not self._levels:
            self._levels = {
                position: xgboost_levels.read(own, columns[position], self.origin_of(columns[position]))
                for position, own in self._stored_levels.items()
            }
            self.needs_sample = False
        for position, column in enumerate(columns):
            if position in self._levels:
                columns[position] = _as_category(column, self._levels[position], self.origin_of(column))
            else:
                columns[position] = inputs.as_number(column)
        encoded = pd.concat(columns, axis=1)
        return encoded.set_axis(self.names, axis=1) if self.names else encoded

    def assume_offset(self) -> None:
        self._has_offset |= self._may_have_offset

    def call(self, method: str, rows: Any, **options: Any) -> Any:
        if self._has_offset:
            options.setdefault("base_margin", _one_unit(rows))
        return super().call(method, rows, **options)

    def scores(self, frame: pd.DataFrame) -> Any:
        if hasattr(self.model, "predict_proba"):
            return self.call("predict_proba", frame)
        if self._objective == "multi:softmax":
            from scipy.special import softmax

            return softmax(self._predict(frame, margin=True), axis=1)
        if self.classes and self._objective == "binary:logitraw":
            return both_margins(self._predict, frame)
        return both_classes(self._predict, frame) if self.classes else self._predict(frame)

    def _predict(self, frame: pd.DataFrame, margin: bool = False) -> Any:
        if not self._is_native:
            return self.call("predict", frame, output_margin=True) if margin else self.call("predict", frame)
        matrix = require("xgboost", "xgboost", "An XGBoost model").DMatrix(
            self.encode(frame),
            missing=self._missing,
            base_margin=_one_unit(frame) if self._has_offset else None,
            enable_categorical=True,
        )
        best = self.model.attr("best_iteration")
        rounds = (0, int(best) + 1 if best else 0)
        return self.model.predict(matrix, output_margin=margin, iteration_range=rounds, validate_features=False)


def _one_unit(rows: Any) -> Any:
    """The margin of one unit of exposure. Given none, XGBoost would add a `base_score` that fitting never used."""
    return np.zeros(rows.shape[0])


def _missing_value(model: Any, fitting: Fitting) -> float:
    own = getattr(model, "missing", None)
    if own is None or np.isnan(own):
        return np.nan if fitting.missing is None else fitting.missing
    if fitting.missing not in (None, own):
        raise fitting.missing_error(f"this model was fitted with `missing={own:g}`. Remove `missing` from the spec.")
    return float(own)


def _as_category(column: "pd.Series[Any]", levels: pd.Index, origin: Origin) -> "pd.Series[Any]":
    """XGBoost insists on levels of the very type that it was fitted on."""
    column = recoding.as_fitted(column, levels.tolist(), origin)
    inputs.require_a_known_level(column, levels.tolist())
    codes = inputs.as_category(column, levels.tolist()).cat.codes
    return pd.Series(pd.Categorical.from_codes(codes, levels), index=column.index, name=column.name)
