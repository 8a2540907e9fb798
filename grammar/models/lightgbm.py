"""LightGBM's models, native or for scikit-learn."""

import re
from functools import partial
from typing import Any

import pandas as pd

from ..errors import SpecError, quoted
from . import inputs, recoding
from .booster import Booster, columns_of
from .fitting import AS_FUNCTION, Fitting
from .lightgbm_levels import Training, find_owners
from .scorer import ZERO_AND_ONE, both_classes, labels_of

_LOG_LINKS = ("poisson", "gamma", "tweedie")


class LightGBM(Booster):
    def __init__(self, model: Any, fitting: Fitting) -> None:
        self.model = model
        native = getattr(model, "booster_", model)
        text = native.model_to_string(num_iteration=1)
        objective = _first(r"objective=(\w+)", text)
        _check_offset(fitting, objective, text)

        names = native.feature_name()
        self.width = len(names)
        self.names = [] if names == placeholder_names(self.width) else names
        self._training = [Training.parse(summary) for summary in _first(r"feature_infos=(.*)", text).split()]
        self.categorical = [position for position, seen in enumerate(self._training) if seen.codes is not None]
        self._level_lists = list(native.pandas_categorical or [])
        self.may_be_labels = _may_have_na_as_level(self._level_lists, self._training)
        self._levels: dict[int, list[Any]] = {}
        self.needs_sample = bool(self._level_lists)

        if hasattr(model, "classes_"):
            self.classes = labels_of(model.classes_)
        elif objective in ("binary", "cross_entropy"):
            self.classes = ZERO_AND_ONE
            self.fits_shares = objective == "cross_entropy" or model is not native

    def encode(self, frame: pd.DataFrame) -> pd.DataFrame:
        columns = columns_of(frame)
        if self.needs_sample:
            declared = [self._is_declared(column) for column in columns]
            origins = [self.origin_of(column) for column in columns]
            self._levels = find_owners(self._level_lists, columns, self._training, declared, origins)
            self.needs_sample = False
        for position, column in enumerate(columns):
            if position in self._levels:
                levels = self._levels[position]
                fitted = recoding.as_fitted(column, levels, self.origin_of(column))
                inputs.require_a_known_level(fitted, levels)
                columns[position] = inputs.as_category(fitted, levels)
            else:
                columns[position] = inputs.as_number(column)
        return pd.concat(columns, axis=1)

    def _is_declared(self, column: "pd.Series[Any]") -> bool:
        if any(recoding.knows_labels(column.name, levels, self.origin_of(column)) for levels in self._level_lists):
            return True
        # A ColumnTransformer puts the name of its step before a column's own.
        names = {str(column.name), str(column.name).rpartition("__")[2]}
        return isinstance(column.dtype, pd.CategoricalDtype) or not self.declared.isdisjoint(names)

    def scores(self, frame: pd.DataFrame) -> Any:
        if hasattr(self.model, "classes_"):
            return self.call("predict_proba", frame)
        predict = partial(self.call, "predict")
        return both_classes(predict, frame) if self.classes else predict(frame)


def _may_have_na_as_level(level_lists: list[list[Any]], training: list[Training]) -> list[int]:
    """LightGBM splits an ordered category as a number, so any feature with the range of its codes may be that one."""
    counts = [len(levels) for levels in level_lists if any(inputs.marks_no_number(str(level)) for level in levels)]
    return [position for position, seen in enumerate(training) if seen.span and any(map(seen.could_be_codes, counts))]


def placeholder_names(width: int) -> list[str]:
    """What LightGBM calls the columns of a plain matrix."""
    return [f"Column_{position}" for position in range(width)]


def _first(pattern: str, text: str) -> str:
    """The value on the first line of the model's text that starts with the pattern."""
    found = re.search(f"^{pattern}", text, re.MULTILINE)
    return found[1] if found else ""


def _check_offset(fitting: Fitting, objective: str, text: str) -> None:
    """LightGBM predicts without its `init_score`, so under `exposure` it gives the rate however it was fitted."""
    fitting.require_log_link(objective in _LOG_LINKS, f"the objective {quoted(objective or 'custom')}")
    if objective in _LOG_LINKS and _had_init_score(text) and not fitting.exposure and fitting.offset is None:
        raise SpecError(
            "this LightGBM model was fitted with an `init_score`, which is not passed to it. Add `exposure` if that "
            f"was its log, or else {AS_FUNCTION}. To take its output as it is, add `offset: false`."
        )


def _had_init_score(text: str) -> bool:
    """Without one, LightGBM adds the outcome's average to the first tree, and marks that tree as not shrunk."""
    starts_from_average = _first(r"\[boost_from_average: (\d)", text) == "1"
    is_plain_boosting = _first(r"\[boosting: (\w+)", text) == "gbdt"
    return starts_from_average and is_plain_boosting and _first(r"shrinkage=(.*)", text) not in ("1", "")
