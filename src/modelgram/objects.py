"""Takes the arrays, tables and fitted models out of a spec that was given in Python, and leaves names for them."""

import itertools
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .arrays import AlignedColumns, as_table, is_array, is_one_column, is_table
from .grammar import limits, registry
from .grammar.common.names import numbered_if_taken
from .grammar.common.spelling import canonical
from .grammar.errors import SpecError, listing, quoted
from .grammar.read.sourcing import Inputs
from .grammar.spec.options import ColumnName

Options = dict[str, Any]
_ONE_COLUMN = {"weight", "exposure", "count", "out_of", "color", "colour", "x", "y", "field", "feature"}
_COLUMNS = {"by", "cluster", "facet", "rows", "cols", "slices", "features"}
"""These take several too, so a list here may be one of names."""
_ROLES = ("weight", "exposure", "count", "out_of", "cluster")
_SHORT_LIST = 20
_PLAIN = {"keep", "in", "fields", "scales", "labels", "theme", "recipes", "checks", "nouns"}
"""What stands under these is never a column's values, whatever its key."""


def without_objects(given: Mapping[str, Any], inputs: Inputs) -> tuple[Options, Inputs]:
    """The spec with plain values alone, and the inputs with what was taken out of it."""
    spec = dict(given)
    data = _data_in(spec, inputs.data)
    models = _models_in(spec, inputs.model)
    taker = _Taker(AlignedColumns(data, _input_names(spec, models)), has_file=data is None and bool(_path_in(spec)))
    if isinstance(spec.get("data"), Mapping) and is_array(spec["data"].get("where")):
        raise SpecError('`where` takes a condition as text, such as "fico > 700". For a mask, filter the rows first.')
    taker.outcome(spec)
    taker.scores(spec, "score", has_model=models is not None or "model" in spec)
    if isinstance(spec.get("models"), Mapping):
        for name, options in spec["models"].items():
            taker.scores(options, name, has_model=isinstance(models, dict) and name in models)
    if isinstance(spec.get("data"), Mapping) and "join" in spec["data"]:
        spec["data"] = {**spec["data"], "join": taker.table(spec["data"]["join"], "join", spec)}
    for key in spec:
        if key not in ("data", "outcome", "score", "model", "models", "features"):
            spec[key] = taker.option(key, spec[key], spec, 0)
    rows = taker.rows
    if models is not None and rows.data is None and rows.added and not _path_in(spec):
        raise SpecError(
            "a fitted model needs the table of its inputs. Pass that first, as in `mg.roc(X, y, model=...)`."
        )
    notes = (*_on_matrix(data, rows, spec), *taker.notes)
    return spec, replace(
        inputs, data=rows.table(), model=models, tables=taker.tables, added=tuple(rows.added), notes=notes
    )


def _on_matrix(data: Any, rows: AlignedColumns, spec: Options) -> list[str]:
    """A note, if a matrix's columns took their names from the model."""
    is_matrix = isinstance(data, np.ndarray | list | tuple) and not getattr(getattr(data, "dtype", None), "names", None)
    if not is_matrix or "features" in spec or rows.names[:1] == ["x0"]:
        return []
    return [f"The matrix does not name its columns, so they are taken as {listing(rows.names, 8)}, in that order."]


def is_model(value: Any) -> bool:
    if is_array(value) or isinstance(value, str | os.PathLike | Mapping):
        return False
    # A table's columns pass for its attributes.
    owner = type(value) if is_table(value) else value
    return callable(value) or any(hasattr(owner, name) for name in ("predict", "predict_proba", "decision_function"))


def _plugins_columns() -> set[str]:
    """The options that are a `DataColumn`, among those of the plugins that are registered."""
    kinds = [*registry.known("stat").values(), *registry.known("diagnostic").values()]
    fields = [item for kind in kinds if not registry.is_built_in(kind) for item in kind.model_fields.items()]
    return {name for name, field in fields if any(getattr(own, "func", None) is ColumnName for own in field.metadata)}


def _is_in_memory(value: Any) -> bool:
    return not isinstance(value, str | os.PathLike | Mapping | None) and (is_table(value) or is_array(value))


def _path_in(spec: Options) -> Any:
    data = spec.get("data")
    return data.get("path") or data.get("table") if isinstance(data, Mapping) else data


def _data_in(spec: Options, data: Any) -> Any:
    """The table that was passed; or else one that stands in the spec, in place of a path."""
    own = spec.get("data")
    path = own.get("path") if isinstance(own, Mapping) else own
    if not _is_in_memory(path):
        return data
    spec["data"] = {key: value for key, value in own.items() if key != "path"} if isinstance(own, Mapping) else {}
    return path if data is None else data


def _models_in(spec: Options, model: Any) -> Any:
    """The fitted models: one, or several by name. Each entry of `models` is left as a dict of its own options."""
    if is_model(spec.get("model")):
        own = spec.pop("model")
        model = own if model is None else model
    if not isinstance(spec.get("models"), Mapping):
        return model
    fitted, entries = {}, {}
    for name, value in spec["models"].items():
        options = _as_options(value)
        if is_model(options.get("model")):
            fitted[str(name)] = options.pop("model")
        entries[str(name)] = options
    spec["models"] = entries
    if fitted and model is not None and not isinstance(model, dict):
        raise SpecError("`models` holds fitted models, so there is no place for `model`. Give it a name among them.")
    return fitted | (model or {}) if fitted else model


def _as_options(entry: Any) -> Options:
    """An entry of `models`, which may be just a fitted model, its file or its scores."""
    if isinstance(entry, Mapping):
        return dict(entry)
    if is_model(entry):
        return {"model": entry}
    if isinstance(entry, os.PathLike):
        return {"file": entry}
    return {"score": entry}


def _input_names(spec: Options, models: Any) -> list[str] | None:
    """What to call a matrix's columns: as the spec lists the model's inputs, or as the model does."""
    if is_array(spec.get("features")):
        return list(map(str, spec["features"]))
    for model in models.values() if isinstance(models, dict) else [models]:
        names = list(map(str, getattr(model, "feature_names_in_", [])))
        # LightGBM makes up such names for a matrix.
        if names and not names[0].startswith("Column_"):
            return names
    return None


class _Taker:
    def __init__(self, rows: AlignedColumns, has_file: bool) -> None:
        self.rows, self.has_file = rows, has_file
        self.tables: dict[str, Any] = {}
        self.outcome_name: Any = None
        self.notes: list[str] = []

    def _column(self, values: Any, argument: str, name: str, keep_name: bool = True) -> str:
        if self.has_file:
            raise SpecError(
                f"{quoted(argument)} is an array, and the spec's data is a file, whose rows have no order to match it "
                "by. Name one of its columns, or pass the table as `data`."
            )
        return self.rows.add(values, argument, name, keep_name)

    def outcome(self, spec: Options) -> None:
        if spec.get("outcome") is None:
            return
        options = dict(spec["outcome"]) if isinstance(spec["outcome"], Mapping) else {"column": spec["outcome"]}
        for key, role in (("column", "outcome"), ("out_of", "out_of")):
            if is_array(options.get(key)):
                options[key] = self._column(options[key], role, role)
        spec["outcome"] = options if isinstance(spec["outcome"], Mapping) else options["column"]
        self.outcome_name = options.get("column")

    def scores(self, options: Options, name: str, has_model: bool) -> None:
        """`options` are a model's, and `name` is for its column."""
        score: Any = options.get("score")
        if is_array(score) and is_table(score) and not is_one_column(score):
            score = self._by_class(score, options.get("classes") if has_model else options.pop("classes", None), name)
        if isinstance(score, Mapping):
            options["score"] = {
                label: self._column(own, name, f"{name}_{label}", keep_name=False) if is_array(own) else own
                for label, own in score.items()
            }
        elif is_array(score):
            options["score"] = self._column(score, name, name, keep_name=name == "score")

    def _by_class(self, matrix: Any, classes: Any, argument: str) -> dict[Any, Any]:
        """The chances of several classes, as `predict_proba` gives them."""
        import pandas as pd

        frame = matrix.to_pandas() if hasattr(matrix, "to_pandas") else pd.DataFrame(matrix)
        # Only the user's own index has to be the other columns'.
        has_index = isinstance(matrix, pd.DataFrame)
        columns = [own if has_index else own.to_numpy() for _, own in frame.items()]
        if classes is None and not isinstance(frame.columns, pd.RangeIndex):
            classes = self._if_labels(list(frame.columns))
        elif classes is None:
            totals = frame.sum(axis=1, numeric_only=True, min_count=frame.shape[1]).dropna()
            classes = self._sorted_labels(len(columns), argument) if np.allclose(totals, 1, atol=0.02) else None
        if classes is None or len(classes) != len(columns):
            raise SpecError(
                f"{quoted(argument)} has {len(columns)} columns. If they are the scores of classes, name one for each "
                "in `classes`. If they are several models' scores, pass them as `models`."
            )
        return dict(zip(classes, columns, strict=True))

    def _labels(self) -> list[Any]:
        outcome = self.rows.column(str(self.outcome_name))
        return [] if outcome is None else outcome.dropna().drop_duplicates().tolist()

    def _if_labels(self, names: list[Any]) -> list[Any] | None:
        labels = set(map(canonical, self._labels()))
        return names if not labels or labels & set(map(canonical, names)) else None

    def _sorted_labels(self, count: int, argument: str) -> list[Any] | None:
        """scikit-learn's order of classes."""
        labels = self._labels()
        if len(labels) != count or len({isinstance(label, str) for label in labels}) > 1:
            return None
        if sorted(labels) != list(range(count)):
            self.notes.append(
                f"The columns of {quoted(argument)} are taken as the classes {listing(sorted(labels), 12)}, in that "
                "order. If the model's are others, give them as `classes`."
            )
        return sorted(labels)

    def table(self, given: Any, role: str, spec: Options) -> Any:
        """A `reference` or a `join`, with a name in place of a table that is in memory."""
        options = dict(given) if isinstance(given, Mapping) else {"path": given}
        table = options.get("path")
        if not _is_in_memory(table):
            return given
        if self._is_just_scores(table, spec):
            table = self._scores_as_table(table, role, spec)
        name = numbered_if_taken(f"<{role}>", self.tables)
        self.tables[name] = as_table(table, self.rows.names)
        return options | {"path": name}

    def _is_just_scores(self, table: Any, spec: Options) -> bool:
        """Where the scores were passed apart from any table, a matrix can only be more of them."""
        is_matrix = isinstance(table, np.ndarray) and not table.dtype.names
        return not is_table(table) or (is_matrix and self.rows.data is None and "score" in spec)

    @staticmethod
    def _scores_as_table(scores: Any, role: str, spec: Options) -> dict[str, Any]:
        own = spec.get("score")
        names = list(own.values()) if isinstance(own, Mapping) else [own]
        columns = list(np.transpose(scores)) if is_table(scores) else [scores]
        if role == "join" or own is None or len(names) != len(columns) or spec.keys() & {"weight", "exposure", "count"}:
            raise SpecError(
                f"{quoted(role)} must here be a table with the data's columns, under the same names. Scores alone will "
                "do for a `reference` with one model's columns and no weights."
            )
        return dict(zip(map(str, names), columns, strict=True))

    def option(self, key: str, value: Any, spec: Options, depth: int) -> Any:
        """Any other part of a spec. Past the limit of depth it is left to be refused."""
        if key in _PLAIN or depth > limits.SPEC_DEPTH:
            return value
        if key == "reference":
            return self.table(value, key, spec)
        if key == "aes" and isinstance(value, Mapping):
            return {name: self.option("field", own, spec, depth + 1) for name, own in value.items()}
        if isinstance(value, Mapping):
            return {name: self.option(str(name), own, spec, depth + 1) for name, own in value.items()}
        if is_array(value) and self._is_values(key, value):
            return self._columns(key, value)
        if isinstance(value, list | tuple) and len(value) <= limits.SPEC_VALUES:
            inner = key if key in _COLUMNS else ""
            return [self.option(inner, own, spec, depth + 1) for own in value]
        return value

    def _is_values(self, key: str, array: Any) -> bool:
        """Whether an array under this key is a column's values, and not a list of names or of options."""
        if key not in _COLUMNS:
            # A recipe's own option may have such a key too, and take a short list.
            is_short = isinstance(array, list | tuple) and len(array) <= _SHORT_LIST and len(array) != self.rows.length
            return key in _ROLES or (not is_short and (key in _ONE_COLUMN or key in _plugins_columns()))
        if not isinstance(array, list | tuple) and is_table(array):
            return True
        if not len(array) or any(isinstance(own, Mapping) or is_array(own) for own in itertools.islice(array, 3)):
            return False
        if len(array) == self.rows.length:
            names = {*self.rows.names, "model", "event", "slice"}
            is_distinct = len(array) <= len(names) and len(set(map(str, array))) == len(array)
            return not (is_distinct and all(own in names for own in array))
        return len(array) > limits.LEVELS or not all(isinstance(own, str | int) for own in array)

    def _columns(self, key: str, values: Any) -> str | list[str]:
        name = key if key in _ROLES else "group"
        if key in _COLUMNS and hasattr(values, "iloc") and is_table(values):
            return [self._column(own, key, name) for _, own in values.items()]
        return self._column(values, key, name)
