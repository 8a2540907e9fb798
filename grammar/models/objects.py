"""Picks the scorer for a fitted Python object."""

from typing import Any

from ..errors import SpecError, first_line, quoted
from .fitting import Fitting
from .scorer import Scorer


def from_object(model: Any, fitting: Fitting) -> Scorer:
    try:
        return _by_library(model, fitting)
    except SpecError:
        raise
    except Exception as error:
        raise SpecError(
            f"cannot use this {quoted(type(model).__name__)} as a fitted model: {first_line(error)}"
        ) from error


def _by_library(model: Any, fitting: Fitting) -> Scorer:
    # These import pandas, which a report without a fitted model has no need to wait for.
    from . import estimators, statsmodels, wrappers

    if wrappers.is_booster(model):
        return estimators.from_booster(model, fitting)
    if "statsmodels" in wrappers.libraries_of(model) and hasattr(model, "params"):
        return statsmodels.from_result(model, fitting)
    if hasattr(model, "predict") or hasattr(model, "predict_proba") or hasattr(model, "decision_function"):
        return estimators.from_estimator(model, fitting)
    if callable(model):
        fitting.refuse_offset("a function")
        fitting.refuse_missing("a function")
        return Scorer(model, takes_all=True)
    raise SpecError(
        f"a model must be a fitted estimator or a function of a DataFrame; found {quoted(type(model).__name__)}."
    )
