"""What an ONNX graph's nodes say about its classes, its labels and its link, which its inputs and outputs do not."""

import math
from collections.abc import Iterator
from typing import Any

from ..errors import require
from .scorer import labels_of

_SAME_VALUES = ("Identity", "Cast", "Reshape", "Squeeze", "Unsqueeze", "Flatten")


class Graph:
    def __init__(self, model: Any) -> None:
        self._nodes = list(model.graph.node)
        self._makers = {name: node for node in self._nodes for name in node.output}
        self._constants = {tensor.name: tensor for tensor in model.graph.initializer}

    def maker(self, name: str) -> Any:
        """The node that computes a value, past those that only change its type or shape. None for an input."""
        node = self._makers.get(name)
        while node is not None and node.op_type in _SAME_VALUES:
            node = self._makers.get(node.input[0])
        return node

    def made_by(self, name: str, *operators: str) -> bool:
        node = self.maker(name)
        return node is not None and node.op_type in operators

    def constant(self, name: str) -> Any:
        if name not in self._constants:
            return None
        return require("onnx.numpy_helper", "onnx", "An ONNX model").to_array(self._constants[name]).ravel()

    def class_labels(self, output: str) -> list[str] | None:
        """The classes behind an output. Those of a classifier deeper in the graph may be other ones."""
        node = self.maker(output)
        if node is None:
            return None
        for attribute in node.attribute:
            if attribute.name.startswith("classlabels_"):
                return [label.decode() for label in attribute.strings] or labels_of(list(attribute.ints))
        if node.op_type in ("ArrayFeatureExtractor", "Gather") and self.made_by(node.input[1], "ArgMax"):
            labels = self.constant(node.input[0])
            return None if labels is None else labels_of(labels)
        return None

    def is_svm_margin(self, output: str) -> bool:
        if self.made_by(output, "ZipMap"):
            output = self.maker(output).input[0]
        if not self.made_by(output, "SVMClassifier"):
            return False
        return not any(attribute.name == "prob_a" and attribute.floats for attribute in self.maker(output).attribute)

    def starting_rate(self, output: str) -> float | None:
        """For trees under a log link, the rate that they multiply: XGBoost's `base_score`. Otherwise None."""
        rate = 1.0
        if self.made_by(output, "Mul"):
            output, factor = self.maker(output).input
            values = self.constant(factor)
            if values is None or len(values) != 1:
                return None
            rate = float(values[0])
        if not self.made_by(output, "Exp") or not self.made_by(self.maker(output).input[0], "TreeEnsembleRegressor"):
            return None
        trees = self.maker(self.maker(output).input[0])
        return rate * math.exp(sum(sum(own.floats) for own in trees.attribute if own.name == "base_values"))

    def known_text(self, name: str) -> list[str]:
        """The labels that the graph looks a text input up in."""
        tables = [own for node in self._readers(name) for own in node.attribute if _is_table(own)]
        return list(dict.fromkeys(label.decode() for table in tables for label in table.strings))

    def _readers(self, name: str) -> Iterator[Any]:
        """The nodes that a text value reaches, up to those that turn it into numbers."""
        reached = {name}
        # A graph lists each node after those that it depends on.
        for node in self._nodes:
            if reached.isdisjoint(node.input):
                continue
            yield node
            if not any(_is_table(attribute) for attribute in node.attribute):
                reached.update(node.output)


def _is_table(attribute: Any) -> bool:
    return attribute.name in ("cats_strings", "keys_strings", "classes_strings")


def names_other_files(message: Any) -> bool:
    fields = [value for field, value in message.ListFields() if field.message_type]
    parts = [part for value in fields for part in ([value] if hasattr(value, "ListFields") else value)]
    return bool(getattr(message, "external_data", None)) or any(map(names_other_files, parts))
