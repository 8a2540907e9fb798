"""A scorer for a scikit-learn estimator, or for anything else with its methods."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..errors import SpecError
from . import wrappers
from .booster import Booster
from .catboost import CatBoost
from .fitting import Fitting
from .lightgbm import LightGBM, placeholder_names
from .scorer import Scorer, both_margins, labels_of
from .xgboost import XGBoost


def open_booster(model: Any, fitting: Fitting) -> Booster:
    libraries = wrappers.libraries_of(model)
    if "xgboost" in libraries:
        return XGBoost(model, fitting)
    return LightGBM(model, fitting) if "lightgbm" in libraries else CatBoost(model, fitting)


def from_booster(model: Any, fitting: Fitting) -> Scorer:
    booster = open_booster(model, fitting)
    _check_options([booster], fitting)
    return Scorer.from_booster(booster)


def from_estimator(model: Any, fitting: Fitting) -> Scorer:
    parts = wrappers.parts_of(model)
    boosters = {id(part): open_booster(part, fitting) for part in parts if wrappers.is_fitted_booster(part)}
    _check_options(list(boosters.values()), fitting)
    _refuse_pairwise_margins(model, parts)

    names, width = _features(model, boosters)
    first = list(wrappers.first_to_see_data(model, names or range(width)))
    levels = _levels(first)
    for key, booster in boosters.items():
        booster.sees_data = any(id(part) == key for part, _ in first)
    stand_ins: dict[int, wrappers.StandIn] = {key: wrappers.BoosterStandIn(own) for key, own in boosters.items()}
    stand_ins |= {id(part): wrappers.EncoderStandIn(part) for part in parts if _is_encoder(part)}

    predict, classes = _method(wrappers.with_stand_ins(model, stand_ins))
    return Scorer(
        partial(_on_matrix, predict) if width and not names else predict,
        names,
        classes,
        levels,
        categorical={*levels, *_features_at(first, boosters, lambda own: own.categorical)},
        may_be_labels=_features_at(first, boosters, lambda own: own.may_be_labels),
        width=width,
        takes_all=not width,
        is_regressor=not hasattr(model, "predict_proba") and classes is None and hasattr(model, "get_params"),
        boosters=list(boosters.values()),
    )


def _check_options(boosters: list[Booster], fitting: Fitting) -> None:
    if not boosters:
        fitting.refuse_offset("this estimator")
    if not any(isinstance(booster, XGBoost) for booster in boosters):
        fitting.refuse_missing("this model")


def _refuse_pairwise_margins(model: Any, parts: list[Any]) -> None:
    if hasattr(model, "predict_proba"):
        return
    for part in parts:
        if getattr(part, "decision_function_shape", None) == "ovo" and len(getattr(part, "classes_", ())) > 2:
            raise SpecError(
                "this model gives a margin for each pair of classes, and none for each class. Fit it with "
                "`decision_function_shape='ovr'`."
            )


def _features(model: Any, boosters: dict[int, Booster]) -> tuple[list[str], int]:
    """The names of the model's inputs, if it has any, and their number, if it knows that."""
    for part, _ in wrappers.first_to_see_data(model, []):
        if id(part) in boosters:
            return boosters[id(part)].names, boosters[id(part)].width
        names = [str(name) for name in getattr(part, "feature_names_in_", [])]
        if names and names != placeholder_names(len(names)):
            return names, len(names)
    return [], getattr(model, "n_features_in_", 0)


def _is_encoder(part: Any) -> bool:
    is_scikit_learns = type(part).__module__.startswith("sklearn.preprocessing.")
    return is_scikit_learns and hasattr(part, "categories_")


def _levels(first: list[tuple[Any, list[str]]]) -> dict[str, Sequence[Any]]:
    """Each feature's levels, from all the encoders that see it. None among them says that a gap was None."""
    levels: dict[str, dict[Any, None]] = {}
    for part, names in first:
        if len(getattr(part, "categories_", ())) == len(names) > 0:
            for name, own in zip(names, part.categories_, strict=True):
                levels.setdefault(name, {}).update(dict.fromkeys(own.tolist()))
    for part, names in first:
        if type(part).__name__ == "SimpleImputer" and part.missing_values is None:
            for name in levels.keys() & set(names):
                levels[name][None] = None
    return {name: list(own) for name, own in levels.items()}


def _features_at(
    first: list[tuple[Any, list[str]]], boosters: dict[int, Booster], positions: Callable[[Booster], Sequence[int]]
) -> set[str]:
    """The features at these positions of each booster that takes them straight from the data."""
    return {
        names[position]
        for part, names in first
        if id(part) in boosters and len(names) == boosters[id(part)].width
        for position in positions(boosters[id(part)])
    }


def _method(model: Any) -> tuple[Callable[[Any], Any], list[str] | None]:
    """The method that gives scores, and the classes that they are for."""
    classes = getattr(model, "classes_", None)
    if hasattr(model, "predict_proba"):
        return model.predict_proba, None if classes is None else labels_of(classes)
    if classes is not None and hasattr(model, "decision_function"):
        return partial(both_margins, model.decision_function), labels_of(classes)
    return model.predict, None


def _on_matrix(predict: Callable[[Any], Any], frame: Any) -> Any:
    return predict(frame.to_numpy())
