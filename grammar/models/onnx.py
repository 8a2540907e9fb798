"""A scorer for an ONNX file."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ..common.tables import Array
from ..errors import SpecError, listing, quoted, require
from . import catboost, inputs
from .booster import columns_of
from .fitting import Fitting
from .input_errors import InputError
from .onnx_graph import Graph, names_other_files
from .scorer import ZERO_AND_ONE, Scorer, both_classes

_TYPES = {
    "tensor(float16)": "float16",
    "tensor(float)": "float32",
    "tensor(double)": "float64",
    "tensor(bool)": "bool",
    "tensor(string)": "object",
    **{f"tensor({sign}int{bits})": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
}
_SPREAD = re.compile(r"std|sigma|spread|scale|uncertain|variance|(^|[\W_]|log|co)(sd|var|cov)($|[\W_])", re.IGNORECASE)


class _Session:
    """Holds the file's bytes, so that it can be sent to a cluster's workers."""

    def __init__(self, content: bytes) -> None:
        self.content = content

    def __getstate__(self) -> dict[str, bytes]:
        return {"content": self.content}

    @cached_property
    def runtime(self) -> Any:
        runtime = require("onnxruntime", "onnx", "An ONNX model")
        options = runtime.SessionOptions()
        options.log_severity_level = 4
        return runtime.InferenceSession(self.content, options, providers=["CPUExecutionProvider"])


@dataclass(frozen=True)
class _Input:
    name: str
    dtype: str
    is_matrix: bool
    width: int
    """Zero if the graph takes any number of columns."""
    known_text: list[str]
    missing: float | None

    def values(self, block: pd.DataFrame) -> Array:
        convert = self._text if self.dtype == "object" else self._numbers
        matrix = np.column_stack([convert(column) for column in columns_of(block)])
        return matrix if self.is_matrix else matrix[:, 0]

    def _numbers(self, column: "pd.Series[Any]") -> Array:
        numbers = inputs.as_number(column).to_numpy()
        if self.dtype.startswith("float"):
            values = numbers.astype(self.dtype)
            return values if self.missing is None else np.where(values == self.missing, np.nan, values)
        values = (column.to_numpy() if column.dtype == "int64" else numbers).astype(self.dtype)
        if (lost := values != numbers).any():
            found = "a missing value" if np.isnan(numbers[lost][0]) else quoted(numbers[lost][0])
            raise InputError(
                f"takes {quoted(column.name)} as {self.dtype}, which cannot hold {found}. Give such rows the value "
                "that they had for fitting, under `data.columns`, or leave them out with `where`."
            )
        return values

    def _text(self, column: "pd.Series[Any]") -> Array:
        text = inputs.as_text(column)
        text = inputs.as_levels(text, self.known_text).astype(object)
        if text.isna().any():
            text = text.where(text.notna(), self._gap(column.name))
        return text.to_numpy(object)

    def _gap(self, name: Any) -> str:
        """ONNX text cannot be missing, so an exporter spells a gap as `nan` or leaves it empty."""
        spellings = [text for text in ("", "nan", "None", "<NA>") if text in self.known_text]
        if len(spellings) > 1 or spellings == ["None"]:
            raise InputError(
                f"has the levels {listing(spellings)}, and does not record whether they stand for a gap in "
                f"{quoted(name)}. Fill the gaps under `data.columns`, or leave those rows out with `where`."
            )
        return spellings[0] if spellings else ""


@dataclass(frozen=True)
class _OnnxPrediction:
    session: _Session
    inputs: list[_Input]
    outputs: list[str]
    classes: list[str] | None

    def run(self, frame: pd.DataFrame, outputs: list[str]) -> list[Any]:
        feed, start = {}, 0
        for given in self.inputs:
            stop = start + (given.width or frame.shape[1])
            feed[given.name] = given.values(frame.iloc[:, start:stop])
            start = stop
        results: list[Any] = self.session.runtime.run(outputs, feed)
        return results

    def __call__(self, frame: pd.DataFrame) -> Any:
        results = self.run(frame, self.outputs)
        if isinstance(results[0], list):
            # A map comes back sorted by label, which need not be the order of the classes.
            table = pd.DataFrame(results[0]).rename(columns=str)
            return table[self.classes] if self.classes else table
        return np.column_stack(results)


def from_onnx(content: bytes, fitting: Fitting) -> Scorer:
    model = require("onnx", "onnx", "An ONNX model").load_model_from_string(content)
    if names_other_files(model):
        raise SpecError("this ONNX model keeps its weights in other files. Save it as one file.")
    graph, session = Graph(model), _Session(content)
    metadata = session.runtime.get_modelmeta().custom_metadata_map
    given = [_input(own, graph, fitting) for own in session.runtime.get_inputs()]

    label, outputs, classes = _outputs(session.runtime.get_outputs(), graph)
    predict = _OnnxPrediction(session, given, outputs, classes)
    scorer = Scorer(predict, _features(given, metadata), classes)
    scorer.width = sum(own.width for own in given) if all(own.width for own in given) else 0
    scorer.lookups = _text_features(given, scorer.features)
    scorer.categorical = set(scorer.lookups)
    scorer.is_regressor = not label and graph.made_by(outputs[0], "TreeEnsembleRegressor", "LinearRegressor")
    if label and classes and len(classes) == 2 and graph.is_svm_margin(outputs[0]):
        scorer.predict = partial(_svm_margins, predict, label)
    elif not label and _is_one_chance(session.runtime.get_outputs(), outputs[0], graph):
        scorer.predict, scorer.classes, scorer.fits_shares = partial(both_classes, predict), ZERO_AND_ONE, True
    _put_on_outcomes_scale(scorer, graph.starting_rate(outputs[0]), _catboost_loss(metadata), fitting)
    return scorer


def _input(given: Any, graph: Graph, fitting: Fitting) -> _Input:
    if given.type not in _TYPES:
        raise SpecError(f"the ONNX input {quoted(given.name)} must be a tensor; found {quoted(given.type)}.")
    is_matrix = len(given.shape) > 1
    width = given.shape[1] if is_matrix else 1
    known_text = graph.known_text(given.name) if given.type == "tensor(string)" else []
    return _Input(
        given.name, _TYPES[given.type], is_matrix, width if isinstance(width, int) else 0, known_text, fitting.missing
    )


def _features(given: list[_Input], metadata: dict[str, str]) -> list[str]:
    if len(given) > 1 and all(own.width == 1 for own in given):
        return [own.name for own in given]
    return list(json.loads(metadata.get("feature_names", "[]")))


def _text_features(given: list[_Input], names: list[str]) -> dict[str, Sequence[Any]]:
    """Each feature that is text, with the labels that the graph looks it up in."""
    owners = [own for own in given for _ in range(own.width)]
    known_as = names or map(str, range(len(owners)))
    return {name: own.known_text for name, own in zip(known_as, owners, strict=False) if own.dtype == "object"}


def _outputs(outputs: list[Any], graph: Graph) -> tuple[str | None, list[str], list[str] | None]:
    """The output that holds the predicted label, if any; those that hold the scores; and the classes, if known."""
    label = next((own.name for own in outputs if not re.search("float|double", own.type)), None)
    if maps := [own.name for own in outputs if own.type.startswith("seq(map(")]:
        return label, maps[:1], graph.class_labels(maps[0])
    numbers = [own.name for own in outputs if re.search("float|double", own.type)]
    if not numbers:
        raise SpecError("this ONNX model gives only labels, and no scores. Export it with its probabilities.")
    classes = graph.class_labels(label) if label else None
    # skl2onnx can give each class's probability as an output of its own.
    if classes and len(numbers) == len(classes) and all(map(str.endswith, numbers, classes)):
        return label, numbers, classes
    scores = numbers
    if len(scores) > 1:
        scores = [name for name in numbers if "prob" in name.lower()] or numbers
        scores = [name for name in scores if not _SPREAD.search(name)]
    if len(scores) != 1:
        raise SpecError(
            f"this ONNX model has the outputs {listing(numbers)}, and their names do not say which is the score. "
            "Export it with that output alone."
        )
    return label, scores, classes or graph.class_labels(scores[0])


def _is_one_chance(outputs: list[Any], name: str, graph: Graph) -> bool:
    shape = next(own.shape for own in outputs if own.name == name)
    return graph.made_by(name, "Sigmoid") and list(shape[1:]) in ([], [1])


def _svm_margins(predict: _OnnxPrediction, label: str, frame: pd.DataFrame) -> Array:
    """The runtime's margins for two classes can be the wrong way round, so each takes its sign from the label."""
    assert predict.classes
    labels, margins = predict.run(frame, [label, *predict.outputs])
    signed = np.where(labels.astype(str) == predict.classes[1], 1, -1) * np.abs(pd.DataFrame(margins).iloc[:, 0])
    return np.column_stack([-signed, signed])


def _catboost_loss(metadata: dict[str, str]) -> str:
    if "catboost_version_info" not in metadata:
        return ""
    return str(json.loads(metadata.get("params", "{}")).get("loss_function", {}).get("type", ""))


def _put_on_outcomes_scale(scorer: Scorer, starting_rate: float | None, catboost_loss: str, fitting: Fitting) -> None:
    has_log_link = starting_rate is not None or catboost_loss in catboost.LOG_LINKS
    fitting.require_log_link(has_log_link, "an ONNX graph other than boosted trees with such a link")
    if catboost_loss in catboost.LOG_LINKS:
        # CatBoost exports its trees without the link.
        scorer.predict = partial(_exponential, scorer.predict)
    elif starting_rate is not None and starting_rate != 1:
        fitting.require_offset("this ONNX model")
        if fitting.offset:
            scorer.predict = partial(_divided, scorer.predict, starting_rate)
        elif fitting.may_have_offset:
            scorer.predict_with_offset = partial(_divided, scorer.predict, starting_rate)


def _exponential(predict: Any, frame: pd.DataFrame) -> Any:
    return np.exp(predict(frame))


def _divided(predict: Any, divisor: float, frame: pd.DataFrame) -> Any:
    return predict(frame) / divisor
