"""Scorers for fitted Python objects."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..errors import SpecError, quoted
from .scorer import Scorer


def from_object(model: Any) -> Scorer:
    libraries = {base.__module__.partition(".")[0] for base in type(model).__mro__}
    if "lightgbm" in libraries:
        return _lightgbm(model)
    if "xgboost" in libraries:
        return _xgboost(model)
    if "catboost" in libraries:
        return _catboost(model)
    if "statsmodels" in libraries and hasattr(model, "params"):
        scorer = _statsmodels(model)
        scorer.per_unit = any(np.any(getattr(model.model, name, None)) for name in ("offset", "exposure"))
        return scorer
    if hasattr(model, "predict") or hasattr(model, "predict_proba"):
        return _estimator(model)
    if callable(model):
        return Scorer(model, takes_all=True)
    raise SpecError(
        f"a model must be a fitted estimator or a function of a DataFrame; found {quoted(type(model).__name__)}."
    )


def _labels(classes: Any) -> list[str]:
    return [str(label) for label in np.asarray(classes).tolist()]


def _both_classes(predict: Any, frame: Any) -> Any:
    chance = np.asarray(predict(frame), dtype=float)
    return np.column_stack([1 - chance, chance])


def _signed(predict: Any, frame: Any) -> Any:
    margin = np.asarray(predict(frame))
    return np.column_stack([-margin, margin]) if margin.ndim == 1 else margin


def _estimator(model: Any) -> Scorer:
    names = [str(name) for name in getattr(model, "feature_names_in_", [])]
    width = getattr(model, "n_features_in_", 0)
    classes = getattr(model, "classes_", None)
    if hasattr(model, "predict_proba"):
        predict = model.predict_proba
    elif classes is not None and hasattr(model, "decision_function"):
        predict = partial(_signed, model.decision_function)
    else:
        predict, classes = model.predict, None
    if width and not names:
        predict = partial(_unnamed, predict)
    levels = dict(_encoded_levels(model))
    return Scorer(
        predict,
        names,
        None if classes is None else _labels(classes),
        levels,
        set(levels),
        width=width,
        takes_all=not width,
    )


def _unnamed(predict: Any, frame: Any) -> Any:
    return predict(frame.to_numpy())


def _encoded_levels(step: Any, names: Sequence[Any] = ()) -> Iterator[tuple[str, Sequence[Any]]]:
    """The levels known to the encoders that see the data before anything but an imputer has changed it."""
    names = list(getattr(step, "feature_names_in_", names))
    if len(getattr(step, "categories_", ())) == len(names) > 0:
        for name, levels in zip(names, step.categories_, strict=True):
            yield str(name), [level for level in levels.tolist() if level is not None and level == level]
    steps = [part for _, part in getattr(step, "steps", [])]
    inner = [(part, names) for part in steps if not type(part).__name__.endswith("Imputer")][:1]
    inner += [(part, []) for _, part, _ in getattr(step, "transformers_", [])]
    wrapped = [getattr(step, name, None) for name in ("best_estimator_", "estimator_", "regressor_", "_preprocessor")]
    wrapped += [own.estimator for own in getattr(step, "calibrated_classifiers_", [])[:1]]
    wrapped += getattr(step, "named_estimators_", {}).values()
    for part, seen in [*inner, *((part, ()) for part in wrapped if part is not None)]:
        yield from _encoded_levels(part, seen)


def _lightgbm(model: Any) -> Scorer:
    booster = getattr(model, "booster_", model)
    names = booster.feature_name()
    header = booster.model_to_string(num_iteration=1)
    if hasattr(model, "classes_"):
        predict, classes = model.predict_proba, _labels(model.classes_)
    elif re.search(r"^objective=(binary|cross_entropy\b)", header, re.MULTILINE):
        predict, classes = partial(_both_classes, booster.predict), ["0", "1"]
    else:
        predict, classes = booster.predict, None
    levels = list(booster.pandas_categorical or [])
    # A categorical feature's summary lists its codes; a numeric one's gives a range in brackets.
    summaries = re.findall(r"^feature_infos=(.*)", header, re.MULTILINE)[0].split()
    coded = [name for name, summary in zip(names, summaries, strict=True) if summary[0] not in "[n"]
    unnamed = names == [f"Column_{index}" for index in range(len(names))]
    return Scorer(
        predict,
        [] if unnamed else names,
        classes,
        {},
        set(coded),
        as_category=True,
        unnamed_levels=levels,
        width=len(names),
    )


def _xgboost(model: Any) -> Scorer:
    booster = model.get_booster() if hasattr(model, "get_booster") else model
    best = booster.attr("best_iteration")
    predict: Any = partial(_boosted, booster, (0, int(best) + 1 if best else 0))
    objective = json.loads(booster.save_config())["learner"]["objective"]["name"]
    classes = None
    if objective == "multi:softmax":
        predict = partial(_softmax, partial(predict, margin=True))
    elif objective == "binary:logistic":
        predict, classes = partial(_both_classes, predict), ["0", "1"]
    if hasattr(model, "get_booster") and objective != "multi:softmax":
        predict = model.predict_proba if hasattr(model, "predict_proba") else model.predict
    names = list(booster.feature_names or [])
    levels = {}
    if "c" in (booster.feature_types or []):
        stored = booster.get_categories(export_to_arrow=True).to_arrow() or []
        levels = {name: values.to_pylist() for name, values in stored if values is not None}
        if not levels:
            raise SpecError(
                "this XGBoost model has categorical features but not their levels. Fit it with XGBoost 3.1 or later."
            )
    return Scorer(predict, names, classes, levels, set(levels), as_category=True, width=booster.num_features())


def _boosted(booster: Any, rounds: tuple[int, int], frame: Any, margin: bool = False) -> Any:
    rows = frame if booster.feature_names else frame.to_numpy()
    return booster.inplace_predict(rows, iteration_range=rounds, predict_type="margin" if margin else "value")


def _softmax(predict: Any, frame: Any) -> Any:
    from scipy.special import softmax

    return softmax(predict(frame), axis=1)


def _catboost(model: Any) -> Scorer:
    names = list(model.feature_names_)
    classes = _labels(model.classes_) if len(model.classes_) else None
    loss = model.get_all_params().get("loss_function", "")
    if loss == "CrossEntropy":
        classes = ["0", "1"]
    kind = "Probability" if classes else "Exponent" if loss.startswith(("Poisson", "Tweedie")) else "RawFormulaVal"
    predict = partial(_catboost_predict, model, kind)
    unnamed = names == [str(index) for index in range(len(names))]
    labelled = {names[position] for position in model.get_cat_feature_indices()}
    return Scorer(predict, [] if unnamed else names, classes, {}, labelled, width=len(names))


def _catboost_predict(model: Any, kind: str, frame: Any) -> Any:
    for position in model.get_cat_feature_indices():
        column = frame.iloc[:, position]
        if column.dtype.kind == "f":
            frame.isetitem(position, column.astype("Int64").astype(str))
    unnamed = model.feature_names_[0] == "0"
    return model.predict(frame.set_axis(model.feature_names_, axis=1) if unnamed else frame, prediction_type=kind)


def _statsmodels(result: Any) -> Scorer:
    model = result.model
    binary = type(model).__name__ in ("Logit", "Probit") or type(getattr(model, "family", None)).__name__ == "Binomial"
    names = model.endog_names
    if formula := getattr(model, "formula", None):
        terms = str(formula).partition("~")[2]
        mentioned = {
            *re.findall(r"[^\W\d]\w*", terms),
            *map(ast.literal_eval, re.findall(r"""Q\(("[^"]*"|'[^']*')\)""", terms)),
        }
        features = [str(name) for name in model.data.frame.columns if name in mentioned]
        predict: Any = partial(_by_formula, result)
    else:
        constant = model.data.const_idx
        features = [name for index, name in enumerate(model.exog_names) if index != constant]
        predict = partial(_by_design, result, constant)
        if not hasattr(model.data.orig_exog, "columns"):
            return Scorer(
                partial(_both_classes, predict) if binary else predict,
                [],
                ["0", "1"] if binary else None,
                width=len(features),
            )
    if binary and isinstance(names, list) and all(name.endswith("]") for name in names):
        # A formula with a text outcome models the chance of its first level.
        return Scorer(
            partial(_both_classes, predict), features, [name[name.index("[") + 1 : -1] for name in names[::-1]]
        )
    if type(model).__name__ == "MNLogit":
        return Scorer(predict, features, [str(label) for label in model._ynames_map.values()])
    return Scorer(partial(_both_classes, predict), features, ["0", "1"]) if binary else Scorer(predict, features)


def _by_formula(result: Any, frame: Any) -> Any:
    return result.predict(frame).reindex(frame.index).to_numpy()


def _by_design(result: Any, constant: int | None, frame: Any) -> Any:
    design = frame.to_numpy(float)
    return result.predict(design if constant is None else np.insert(design, constant, 1.0, axis=1))
