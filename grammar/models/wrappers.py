"""Looks inside scikit-learn's pipelines, searches and ensembles, and puts stand-ins in the place of their parts."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from . import inputs
from .booster import Booster, columns_of

_BOOSTER_LIBRARIES = ("lightgbm", "xgboost", "catboost")
_METHODS = ("fit", "transform", "predict", "predict_proba")


def libraries_of(model: Any) -> set[str]:
    return {base.__module__.partition(".")[0] for base in type(model).__mro__}


def is_booster(model: Any) -> bool:
    return not libraries_of(model).isdisjoint(_BOOSTER_LIBRARIES)


def is_fitted_booster(part: Any) -> bool:
    """A wrapper also keeps the unfitted booster that it made its copies from."""
    if not is_booster(part) or not hasattr(part, "fit"):
        return False
    return bool(part.is_fitted() if "catboost" in libraries_of(part) else part.__sklearn_is_fitted__())


def parts_of(model: Any) -> list[Any]:
    """The model, and every estimator at any depth inside it."""
    found = {id(model): model}
    waiting = [model]
    while waiting:
        for child in _children(waiting.pop()):
            if id(child) not in found:
                found[id(child)] = child
                waiting.append(child)
    return list(found.values())


def _children(part: Any) -> Iterator[Any]:
    # What a class of the user's own does with its parts is unknown, unless it follows scikit-learn's conventions.
    if not is_booster(part) and "sklearn" in libraries_of(part):
        yield from _estimators_in(list(getattr(part, "__dict__", {}).values()))


def _estimators_in(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            if not isinstance(item, str | int | float | np.generic):
                yield from _estimators_in(item)
    elif not isinstance(value, type) and any(hasattr(value, method) for method in _METHODS):
        yield value


def first_to_see_data(step: Any, names: Sequence[Any]) -> Iterator[tuple[Any, list[str]]]:
    """The parts that get columns of the data before anything but an imputer has changed them, with their names."""
    names = [str(name) for name in names]
    yield step, names
    if is_booster(step):
        return
    for _, part in getattr(step, "steps", []):
        if part is None or isinstance(part, str):
            continue
        yield from first_to_see_data(part, names)
        if not type(part).__name__.endswith("Imputer") or len(part.get_feature_names_out()) != len(names):
            break
    for label, part, _ in getattr(step, "transformers_", []):
        positions = getattr(step, "_transformer_to_input_indices", {}).get(label, [])
        if len(names) == step.n_features_in_ and not isinstance(part, str):
            yield from first_to_see_data(part, [names[position] for position in positions])
    for part in _given_the_same_columns(step):
        yield from first_to_see_data(part, names)


def _given_the_same_columns(step: Any) -> list[Any]:
    own = getattr(step, "__dict__", {})
    parts = [own.get(name) for name in ("best_estimator_", "regressor_", "_preprocessor")]
    if type(step).__name__ in ("FixedThresholdClassifier", "TunedThresholdClassifierCV", "SelfTrainingClassifier"):
        parts.append(own.get("estimator_"))
    if type(step).__name__ == "FrozenEstimator":
        parts.append(step.estimator)
    if type(step).__name__ in ("OneVsRestClassifier", "MultiOutputRegressor"):
        parts += own.get("estimators_", [])
    parts += [fold.estimator for fold in own.get("calibrated_classifiers_", [])]
    parts += [part for _, part in own.get("transformer_list", [])]
    parts += own.get("named_estimators_", {}).values()
    return [part for part in parts if part is not None and not isinstance(part, str)]


class StandIn:
    """Passes for a fitted part of a wrapper, and prepares the part's input before calling it."""

    def __init__(self, part: Any) -> None:
        self._part = part

    def __getattr__(self, name: str) -> Any:
        # Pickle and copy look for their methods before `_part` exists, and must not get the part's.
        if name == "_part" or (name.startswith("__") and not name.startswith("__sklearn")):
            raise AttributeError(name)
        return getattr(self._part, name)

    def __sklearn_is_fitted__(self) -> bool:
        return True


class BoosterStandIn(StandIn):
    def __init__(self, booster: Booster) -> None:
        super().__init__(booster.model)
        self._booster = booster

    def __getattr__(self, name: str) -> Any:
        found = super().__getattr__(name)
        if name in ("predict", "predict_proba", "decision_function"):
            return self._method(name)
        return found

    def _method(self, name: str) -> Callable[..., Any]:
        def method(rows: Any, **options: Any) -> Any:
            return self._booster.call(name, rows, **options)

        # scikit-learn tells chances from margins by the method's name.
        method.__name__ = name
        return method


class EncoderStandIn(StandIn):
    def transform(self, rows: Any) -> Any:
        """An encoder takes the number 1 and the text `1` for different levels, and may ignore the one it lacks."""
        if not isinstance(rows, pd.DataFrame | np.ndarray):
            return self._part.transform(rows)
        columns = []
        for column, levels in zip(columns_of(pd.DataFrame(rows)), self._part.categories_, strict=True):
            if inputs.lost_its_spelling(column.infer_objects(), levels):
                inputs.require_a_known_level(column.infer_objects(), levels.tolist())
            columns.append(inputs.as_levels(column, levels.tolist()))
        spelt = pd.concat(columns, axis=1)
        return self._part.transform(spelt if isinstance(rows, pd.DataFrame) else spelt.to_numpy())


def with_stand_ins(model: Any, stand_ins: dict[int, StandIn]) -> Any:
    """A copy in which the parts with these ids are replaced. The user's own model is left as it is."""
    if not stand_ins:
        return model
    # `deepcopy` takes what its memo holds as already copied, so the parts that hold no others are shared.
    shared = {id(part): part for part in parts_of(model) if next(_children(part), None) is None}
    return copy.deepcopy(model, shared | stand_ins)
