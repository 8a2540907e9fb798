"""Each diagnostic as a function of its own name."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .api import from_mapping, known_engine
from .arrays import AlignedColumns, is_array, is_one_column, is_table
from .grammar.common.names import numbered_if_taken
from .grammar.common.tables import Array
from .grammar.diagnostics.base import Diagnostic
from .grammar.engines.engine import EngineName
from .grammar.errors import SpecError, quoted
from .grammar.read.sourcing import Inputs
from .grammar.spec.options import number_at
from .grammar.spec.root import Spec
from .objects import is_model
from .report import Report, Result

_NESTED_KEYS = {
    "outcome": ("positive", "negative", "type", "out_of"),
    "data": ("where", "columns", "levels", "join", "read"),
}
"""The arguments that a spec has under another key."""
_OTHERS_NAMES = {
    "y_true": "outcome",
    "y": "outcome",
    "y_score": "score",
    "y_prob": "score",
    "y_pred": "score",
    "X": "data",
    "sample_weight": "weight",
    "weights": "weight",
    "pos_label": "positive",
    "estimator": "model",
    "hue": "color",
}
"""Those that scikit-learn and seaborn have for our arguments."""
_NOT_IN_ONE_LINE = ("data", "diagnostics", "version")


def keywords(diagnostic: type[Diagnostic]) -> dict[str, Any]:
    """What its function takes by name, with the defaults; its own options first."""
    found: dict[str, Any] = {}
    general = Diagnostic.model_fields
    own = sorted(diagnostic.model_fields.items(), key=lambda item: item[0] in general)
    for name, field in [*own, *Spec.model_fields.items()]:
        key = f"{field.alias}_" if field.alias in ("as", "in", "from") else field.alias or name
        if key not in _NOT_IN_ONE_LINE:
            is_plain = isinstance(field.default, bool | int | float | str) and field.default != ""
            found.setdefault(key, field.default if is_plain else None)
    nested = [name for names in _NESTED_KEYS.values() for name in names]
    return dict.fromkeys(found) | dict.fromkeys([*nested, "inputs"]) | found | {"allow_code": False, "engine": "duckdb"}


@cache
def one_liner(diagnostic: type[Diagnostic]) -> Callable[..., Result | Report]:
    def run(
        data: Any = None, *values: Any, allow_code: bool = False, engine: EngineName = "duckdb", **arguments: Any
    ) -> Result | Report:
        named = {key.removesuffix("_"): value for key, value in arguments.items()}
        for other in named.keys() & _OTHERS_NAMES.keys() - set(diagnostic.key_names()):
            raise SpecError(f"here {quoted(other)} is called {quoted(_OTHERS_NAMES[other])}.")
        data = _place_positionals([data, *values], named)
        _refuse_predicted_labels(named.get("outcome"), named.get("score"), diagnostic)
        model = named.pop("model", None)
        inputs = Inputs(Path(), data, model, allow_code, known_engine(engine))
        spec = _spec_of_one(diagnostic, named, model, data)
        report = from_mapping(spec, inputs, None, diagnostic.name)
        return next(iter(report)) if len(report) == 1 else report

    run.__name__ = run.__qualname__ = diagnostic.name
    run.__doc__ = (
        f"{diagnostic.__doc__}\n\nTakes a table, or the outcome and the score as arrays; its own options; and a spec's "
        "keys.\nGives a `Result`, or a `Report` where there are several figures."
    )
    data, values = list(inspect.signature(run).parameters.values())[:2]
    options = [
        inspect.Parameter(key, values.KEYWORD_ONLY, default=value) for key, value in keywords(diagnostic).items()
    ]
    setattr(run, "__signature__", inspect.Signature([data, values, *options]))  # noqa: B010 (mypy lacks the attribute)
    return run


def _place_positionals(given: list[Any], named: dict[str, Any]) -> Any:
    """Apart from a fitted model, they are the table if there is one, the outcome and the score. Gives the table."""
    for model in filter(is_model, given):
        _put(named, "model", model)
    first, *columns = [value for value in given if not is_model(value)] or [None]
    has_model = any(named.get(key) is not None for key in ("model", "models"))
    roles = ["outcome", "score"]
    lacks_both = not has_model and named.get("outcome") is None and named.get("score") is None
    if _is_a_column(first, has_model) or (lacks_both and len(columns) == 1 and is_one_column(first)):
        first, columns = None, [first, *columns]
        if len(columns) == 1 and not has_model and named.get("score") is None:
            roles = ["score"]
    if len(columns) > len(roles):
        raise SpecError("only the table, the outcome and the score go by position. Pass all else by name.")
    if len(columns) == len(roles) == 2:
        _refuse_swapped(*columns)
    for role, column in zip(roles, columns, strict=False):
        _put(named, "models" if role == "score" and isinstance(column, Mapping) else role, column)
    if is_model(named.get("score")):
        _put(named, "model", named.pop("score"))
    return first


def _put(named: dict[str, Any], role: str, value: Any) -> None:
    if named.get(role) is not None:
        raise SpecError(f"{quoted(role)} is given twice. Keep one.")
    named[role] = value


def _is_a_column(first: Any, has_model: bool) -> bool:
    """A matrix of one column is a model's input, if there is a model."""
    if isinstance(first, np.ndarray) and (first.dtype.names or first.ndim == 2):
        return first.shape[1:] == (1,) and not has_model
    return is_array(first) and not is_table(first)


def _first_values(*columns: Any) -> list[Array] | None:
    """Enough of each to tell its kind, if all are arrays. Converting the whole of a column of text would be slow."""
    if not all(is_array(column) and not is_table(column) for column in columns):
        return None
    by_position = (getattr(own, "iloc", own) if hasattr(own, "__getitem__") else np.asarray(own) for own in columns)
    return [np.asarray(column[:1000]) for column in by_position]


def _refuse_swapped(outcome: Any, score: Any) -> None:
    """ROCR, among others, takes the score first."""
    if not (values := _first_values(outcome, score)):
        return
    first, second = values
    if first.dtype.kind == "f" and len(np.unique(first)) > 2 and np.isin(second, [0, 1]).all():
        raise SpecError(
            "the outcome comes first and the score second, but here the second is only 0 or 1 and the first is not. "
            "Swap them; or, if that is meant, pass them as `outcome=` and `score=`."
        )


def _refuse_predicted_labels(outcome: Any, score: Any, diagnostic: type[Diagnostic]) -> None:
    """scikit-learn's `confusion_matrix` takes what `predict` gives. Labels of 0 and 1 do serve as scores."""
    if not (values := _first_values(outcome, score)):
        return
    actual, predicted = (column.tolist() for column in values)
    are_text = all(isinstance(label, str) and number_at(label) is None for label in predicted)
    are_classes = diagnostic.name == "confusion" and all(isinstance(label, int) for label in [*actual, *predicted])
    if (are_text or (are_classes and len(set(actual)) > 2)) and set(map(str, actual)) & set(map(str, predicted)):
        raise SpecError(
            "the score holds predicted labels, and it must hold numbers, such as chances. Pass what `predict_proba` "
            "gives, or the fitted model with the table of its inputs."
        )


def _spec_of_one(diagnostic: type[Diagnostic], options: dict[str, Any], model: Any, data: Any) -> dict[str, Any]:
    """Puts each argument in its place in a spec. What is left are the diagnostic's options."""
    options = {key: value for key, value in options.items() if value is not None}
    own_keys = set(diagnostic.key_names()) - {"models"}
    spec: dict[str, Any] = {
        key: {name: options.pop(name) for name in names if name in options} for key, names in _NESTED_KEYS.items()
    }
    if "outcome" in options:
        outcome = options.pop("outcome")
        spec["outcome"] |= outcome if isinstance(outcome, Mapping) else {"column": outcome}
    if not spec["outcome"]:
        del spec["outcome"]
    spec |= {key: options.pop(key) for key in Spec.key_names() if key in options and key not in own_keys}
    if "models" in spec:
        spec["models"] = _by_name(spec["models"])
    inputs = options.pop("inputs", None)
    if inputs is None and _are_all_the_inputs(options.get("features"), model, data):
        inputs = options["features"]
    if inputs is not None:
        _give_inputs(spec, inputs)
    return spec | {"diagnostics": [{diagnostic.name: options}]}


def _by_name(models: Any) -> Any:
    """A list of columns, arrays or fitted models, or a table of scores, as a dict."""
    if hasattr(models, "iloc") and is_table(models):
        return dict(models.items())
    if not isinstance(models, list | tuple):
        return models
    named: dict[str, Any] = {}
    for number, model in enumerate(models, 1):
        own = type(model).__name__ if is_model(model) else getattr(model, "name", model)
        name = own if isinstance(own, str) else f"model_{number}"
        named[name if isinstance(model, str) else numbered_if_taken(name, named)] = model
    return named


def _are_all_the_inputs(features: Any, model: Any, data: Any) -> bool:
    """`marginal` has `features` of its own. They are the model's too if it has so many, in the table's order."""
    if not isinstance(features, list | tuple) or hasattr(model, "feature_names_in_"):
        return False
    if getattr(model, "n_features_in_", None) != len(features) or not all(isinstance(own, str) for own in features):
        return False
    return [name for name in AlignedColumns(data).names if name in features] == list(features)


def _give_inputs(spec: dict[str, Any], inputs: Any) -> None:
    if "features" in spec:
        raise SpecError("`inputs` and `features` both list the model's inputs here. Keep one.")
    if not isinstance(spec.get("models"), Mapping):
        spec["features"] = inputs
        return
    spec["models"] = {
        name: {"model": model, "features": inputs} if is_model(model) else model
        for name, model in spec["models"].items()
    }
