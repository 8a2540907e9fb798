"""A scorer for an ONNX file."""

import json
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import SpecError, require
from .scorer import Scorer

_TYPES = {
    "float": np.float32,
    "double": np.float64,
    "int64": np.int64,
    "int32": np.int32,
    "bool": bool,
    "string": object,
}


class _Graph:
    """Holds the file's bytes, so that it can be sent to a cluster's workers."""

    def __init__(self, content: bytes) -> None:
        self.content = content

    def __getstate__(self) -> dict[str, bytes]:
        return {"content": self.content}

    @cached_property
    def session(self) -> Any:
        runtime = require("onnxruntime", "models", "An ONNX model")
        options = runtime.SessionOptions()
        options.log_severity_level = 4
        return runtime.InferenceSession(self.content, options, providers=["CPUExecutionProvider"])

    @property
    def by_column(self) -> bool:
        """Whether each feature is an input of its own, in place of one matrix."""
        inputs = self.session.get_inputs()
        return len(inputs) > 1 and all(list(given.shape[1:]) in ([], [1]) for given in inputs)

    def __call__(self, frame: Any) -> Any:
        import pandas as pd

        feed, start = {}, 0
        for given in self.session.get_inputs():
            width = 1 if len(given.shape) < 2 else given.shape[1] if isinstance(given.shape[1], int) else frame.shape[1]
            block, kind = frame.iloc[:, start : start + width], _TYPES[given.type[7:-1]]
            values = (
                block.astype(object).fillna("").astype(str).to_numpy(object) if kind is object else block.to_numpy(kind)
            )
            feed[given.name] = values if len(given.shape) > 1 else values[:, 0]
            start += width
        # A classifier gives its labels first and its probabilities last.
        result = self.session.run(None, feed)[-1]
        return pd.DataFrame(result) if isinstance(result, list) else result


def from_onnx(content: bytes) -> Scorer:
    model = require("onnx", "models", "An ONNX model").load_model_from_string(content)
    if _names_other_files(model):
        raise SpecError("this ONNX model keeps its weights in other files. Save it as one file.")
    graph = _Graph(content)
    inputs = graph.session.get_inputs()
    metadata = graph.session.get_modelmeta().custom_metadata_map
    names = [given.name for given in inputs] if graph.by_column else json.loads(metadata.get("feature_names", "[]"))
    widths = [given.shape[1] if len(given.shape) > 1 else 1 for given in inputs]
    width = sum(widths) if all(isinstance(width, int) for width in widths) else 0
    return Scorer(graph, names, _class_labels(model) if len(graph.session.get_outputs()) > 1 else None, width=width)


def _names_other_files(message: Any) -> bool:
    fields = [value for field, value in message.ListFields() if field.message_type]
    parts = [part for value in fields for part in ([value] if hasattr(value, "ListFields") else value)]
    return bool(getattr(message, "external_data", None)) or any(map(_names_other_files, parts))


def _class_labels(model: Any) -> list[str] | None:
    """A classifier's labels, which a graph that returns a plain matrix keeps only in its nodes."""
    for node in reversed(model.graph.node):
        for attribute in node.attribute:
            if attribute.name.startswith("classlabels_"):
                return [label.decode() for label in attribute.strings] or [str(label) for label in attribute.ints]
    return None
