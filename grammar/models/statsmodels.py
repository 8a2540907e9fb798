"""A scorer for a statsmodels result."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..common.tables import Array
from ..errors import SpecError, quoted
from . import inputs
from .fitting import AS_FUNCTION, Fitting
from .scorer import ZERO_AND_ONE, Scorer, both_classes, labels_of

_NOT_ROW_BY_ROW = {"TimeSeriesModel", "PHReg", "NominalGEE", "OrdinalGEE", "GLMGam"}
"""Their `predict` takes something other than a table of features, or gives something other than a mean."""


@dataclass(frozen=True)
class _Term:
    """An input of the model's beside its design: a constant, a column, or a column's log."""

    column: str | None
    logged: bool = False
    constant: float = 1.0

    def values(self, frame: pd.DataFrame) -> Array:
        if self.column is None:
            return np.full(len(frame), self.constant)
        numbers = inputs.as_number(frame[self.column]).to_numpy()
        return np.log(numbers) if self.logged else numbers


@dataclass(frozen=True)
class _StatsmodelsPrediction:
    result: Any
    width: int
    """How many of the frame's columns, from the first, make up the design."""
    offset: _Term | None
    """The offset, where it is something other than the log of the exposure."""
    inflation: list[_Term]
    """The regressors of a zero-inflated model's extra zeros."""

    def __call__(self, frame: pd.DataFrame) -> Any:
        # Left without an exposure or an offset, some models take those of the rows that they were fitted on.
        extra: dict[str, Any] = {}
        if _recorded(self.result.model, "exposure") is not None:
            extra["exposure"] = 1.0
        if _recorded(self.result.model, "offset") is not None:
            extra["offset"] = self.offset.values(frame) if self.offset else 0.0
        if self.inflation:
            extra["exog_infl"] = np.column_stack([term.values(frame) for term in self.inflation])
        if _formula(self.result.model):
            # A formula drops the rows that have a gap.
            return self.result.predict(self._with_categories(frame), **extra).reindex(frame.index).to_numpy()
        return self.result.predict(self._design(frame), **extra)

    def _with_categories(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A formula insists on a category's own levels in their own order, and on a plain column elsewhere."""
        training = _training_rows(self.result.model)
        columns = {}
        for name, column in frame.items():
            dtype = training[name].dtype if name in training else None
            if isinstance(dtype, pd.CategoricalDtype):
                columns[name] = inputs.as_category(column, dtype.categories.tolist()).astype(dtype)
            elif dtype is not None and dtype.kind in "iuf" and not _is_plain_number(column):
                columns[name] = inputs.as_number(column)
            else:
                columns[name] = column
        return pd.DataFrame(columns)

    def _design(self, frame: pd.DataFrame) -> Array:
        model = self.result.model
        columns = [inputs.as_number(frame.iloc[:, position]).to_numpy() for position in range(self.width)]
        if (position := model.data.const_idx) is not None:
            constant = 1.0 if model.exog is None else model.exog[0, position]
            columns.insert(position, np.full(len(frame), constant))
        return np.column_stack(columns)


def from_result(result: Any, fitting: Fitting) -> Scorer:
    model = result.model
    if _kinds(model) & _NOT_ROW_BY_ROW:
        raise SpecError(
            f"statsmodels' {quoted(type(model).__name__)} gives no mean for each row of a table. Pass a function "
            "that gives the scores."
        )
    fitting.refuse_missing("a statsmodels result")
    features, width = _formula_features(model) if _formula(model) else _design_features(model)
    offset, unconfirmed = _offset(model, fitting)
    inflation = _inflation(model)
    beside = [term.column for term in [offset, *inflation] if term and term.column is not None]
    features = list(dict.fromkeys([*features, *beside]))

    predict = _StatsmodelsPrediction(result, width, offset, inflation)
    levels = _levels(model, features) if _formula(model) else {}
    scorer = Scorer(predict, features, levels=levels, categorical=set(levels), unconfirmed_offset=unconfirmed)
    scorer.width = len(features) or width
    log_exposure = _recorded(model, "exposure")
    scorer.records_offset = log_exposure is not None or _recorded(model, "offset") is not None
    if log_exposure is not None and not fitting.offset:
        scorer.fitted_exposure = float(np.exp(log_exposure).mean())
    if "OrderedModel" in _kinds(model):
        scorer.classes = labels_of(model.labels)
    elif "MultinomialModel" in _kinds(model):
        scorer.classes = [_level_in(label, model.endog_names) for label in model._ynames_map.values()]
    elif "BinaryModel" in _kinds(model) or type(getattr(model, "family", None)).__name__ == "Binomial":
        scorer.predict, scorer.classes = partial(both_classes, predict), _two_classes(model.endog_names)
    else:
        scorer.is_regressor = True
    return scorer


def _kinds(model: Any) -> set[str]:
    return {base.__name__ for base in type(model).__mro__}


def _formula(model: Any) -> str:
    return str(getattr(model, "formula", None) or "")


def _is_plain_number(column: "pd.Series[Any]") -> bool:
    return isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"


def _training_rows(model: Any) -> pd.DataFrame:
    """The table that it was fitted on. It is empty if the model has let go of it, or never had one."""
    table = getattr(model.data, "frame", None) if _formula(model) else model.data.orig_exog
    return pd.DataFrame(table) if isinstance(table, pd.DataFrame | pd.Series | dict) else pd.DataFrame()


def _formula_features(model: Any) -> tuple[list[str], int]:
    terms = _formula(model).partition("~")[2]
    mentioned = {
        *re.findall(r"[^\W\d]\w*", terms),
        *re.findall(r"`([^`]*)`", terms),
        *map(ast.literal_eval, re.findall(r"""Q\(("[^"]*"|'[^']*')\)""", terms)),
    }
    features = [str(name) for name in _training_rows(model).columns if name in mentioned]
    return features, len(features)


def _design_features(model: Any) -> tuple[list[str], int]:
    """`exog_names` also lists parameters that have no column, such as a dispersion or thresholds."""
    if model.exog is None:
        # After `remove_data`, only the names are left; statsmodels made up those of a plain matrix.
        names = model.exog_names[: len(model.exog_names) - getattr(model, "k_extra", 0)]
        is_named = not all(re.fullmatch(r"const|x\d+", name) for name in names)
    else:
        is_named = not _training_rows(model).empty
        names = _training_rows(model).columns if is_named else range(model.exog.shape[1])
    features = [str(name) for position, name in enumerate(names) if position != model.data.const_idx]
    return features if is_named else [], len(features)


def _levels(model: Any, features: list[str]) -> dict[str, Sequence[Any]]:
    training = _training_rows(model)
    return {name: training[name].dropna().unique().tolist() for name in features if training[name].dtype.kind in "Ob"}


def _level_in(label: Any, outcome: Any) -> str:
    """A formula calls the level `a` of its outcome `y[a]`."""
    return str(label).removeprefix(f"{outcome}[").removesuffix("]") if str(label).endswith("]") else str(label)


def _two_classes(outcomes: Any) -> list[str]:
    if isinstance(outcomes, list) and all(name.endswith("]") for name in outcomes):
        if len(outcomes) != 2:
            raise SpecError(f"this binomial model was fitted on {len(outcomes)} labels. Fit it on two.")
        # A formula with a text outcome models the chance of its first level.
        return [name[name.index("[") + 1 : -1] for name in outcomes[::-1]]
    return ZERO_AND_ONE


def _terms_of(model: Any, values: Array) -> list[_Term]:
    """Each way in which values that the model was fitted on could have come from its table."""
    training = _training_rows(model)
    if len(training) != len(values) and model.data.row_labels is not None and training.index.is_unique:
        training = training.reindex(model.data.row_labels)
    if len(training) != len(values):
        return []
    numeric = {str(name): inputs.as_number(column) for name, column in training.items() if column.dtype.kind in "biuf"}
    with np.errstate(over="ignore"):
        targets = {False: values, True: np.exp(values)}
    return [
        _Term(name, logged)
        for logged, target in targets.items()
        for name, column in numeric.items()
        if np.allclose(column, target, rtol=1e-6, atol=1e-12)
    ]


def _inflation(model: Any) -> list[_Term]:
    """Left without them, statsmodels would take the regressors of the rows that it was fitted on."""
    if getattr(model, "_no_exog_infl", True):
        return []
    terms = []
    for values in np.asarray(model.exog_infl, dtype=float).T:
        found = [_Term(None, constant=values[0])] if np.ptp(values) == 0 else _terms_of(model, values)
        if not found:
            raise SpecError(
                "this zero-inflated model does not record which columns its `exog_infl` came from. Pass a function "
                "that calls the model with them."
            )
        terms.append(found[0])
    return terms


def _recorded(model: Any, name: str) -> Array | None:
    values = getattr(model, name, None)
    return np.asarray(values, dtype=float) if values is not None and np.any(values) else None


def _has_log_link(model: Any) -> bool:
    if hasattr(model, "family"):
        return type(model.family.link).__name__.lower() == "log"
    # The mean of a truncated or hurdle model is not in proportion to its exposure.
    return "CountModel" in _kinds(model) and not _kinds(model) & {"TruncatedLFGeneric", "HurdleCountModel"}


def _offset(model: Any, fitting: Fitting) -> tuple[_Term | None, Array | None]:
    """The offset to call the model with, and the offset that has yet to prove to be the log of the exposure."""
    offset, exposure = _recorded(model, "offset"), _recorded(model, "exposure")
    if offset is None and exposure is None:
        if model.exog is not None:
            fitting.refuse_offset("a result that was fitted without an offset")
        return None, None
    _check_per_unit(model, fitting)
    if offset is None:
        return None, None

    terms = _terms_of(model, offset)
    is_log_exposure = _Term(fitting.exposure, logged=True) in terms
    if exposure is None:
        return None, None if fitting.offset or is_log_exposure else offset
    if not terms or is_log_exposure:
        raise SpecError(
            "this model was fitted with an offset beside its exposure, and does not record which column the offset "
            f"came from. Instead, {AS_FUNCTION} and an exposure of 1."
        )
    return terms[0], None


def _check_per_unit(model: Any, fitting: Fitting) -> None:
    if not _has_log_link(model):
        raise SpecError(
            "this model was fitted with an offset, and its mean is not in proportion to any exposure. Leave out "
            f"`exposure`, and {AS_FUNCTION}."
        )
    if not fitting.exposure:
        raise SpecError(
            "this model was fitted with an offset or an exposure, which is not passed to it. Add `exposure` if it "
            f"is one, or else {AS_FUNCTION}."
        )
    if fitting.offset is False:
        raise fitting.offset_error("this model was fitted with an offset or an exposure. Remove `offset: false`.")
