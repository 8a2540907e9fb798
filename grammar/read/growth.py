"""Refuses an expression that could make a huge value from small ones, before any row is computed.

Each node of DuckDB's syntax tree gets a rough bound on the length of its value.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from .. import limits
from ..errors import SpecError, quoted

Node = dict[str, Any]

_CELL = 50
"""The length that a cell of text, or a number written as text, is taken to have."""
_UNLISTED_GROWTH = 8
"""No function outside these lists, such as `bin` or `url_encode`, makes its input more times longer than this."""
_ARITHMETIC = {"+", "-", "*", "/", "//", "%", "abs", "round", "floor", "ceil", "ceiling", "trunc"}
_JOINING = {
    *("||", "concat", "strftime", "overlay", "list_value", "list_pack", "array_value", "list_concat", "list_cat"),
    *("array_concat", "array_cat", "struct_pack", "row"),
}
_PICKING = {
    *("coalesce", "nullif", "if", "greatest", "least", "lower", "upper", "lcase", "ucase", "trim", "ltrim", "rtrim"),
    *("left", "right", "substr", "substring", "split_part", "regexp_extract", "strip_accents", "nfc_normalize"),
    *("translate", "reverse", "list_extract", "array_extract", "list_slice", "struct_extract", "string_split"),
    *("str_split", "split", "decode", "date_add"),
}
_TEXT_TYPES = re.compile("VARCHAR|TEXT|STRING|CHAR|BLOB|BYTEA|BINARY|JSON|BIT|VARIANT|LIST|STRUCT|MAP", re.IGNORECASE)


@dataclass(frozen=True)
class Size:
    characters: float = 0
    """Zero for a number, a date or a truth value."""
    from_cells: float = 0
    """How much of that is the data's own text."""
    literals: str = ""
    """The text that the expression itself may have put in."""


CELL = Size(_CELL, _CELL)


def children(node: Node) -> list[Node]:
    """A node's operands, in order."""
    found: list[Node] = []
    pending = [value for key, value in node.items() if key != "type_expr"]
    while pending:
        value = pending.pop(0)
        if isinstance(value, dict) and "class" in value:
            found.append(value)
        elif isinstance(value, dict | list):
            pending[:0] = value.values() if isinstance(value, dict) else value
    return found


def constant(node: Node, *kinds: str) -> str | None:
    """The text of a constant of one of these kinds, or None for anything else."""
    literal = node.get("literal", {})
    return str(literal.get("text", "")) if node["class"] == "CONSTANT" and literal.get("kind") in kinds else None


def size_of(node: Node, of_column: Callable[[Node], Size], unbounded: Mapping[str, bool]) -> Size:
    """`unbounded` says of each function whether its result can have any length."""
    if node["class"] == "COLUMN_REF":
        return of_column(node)
    if node["class"] == "CONSTANT":
        text = constant(node, "STRING") or ""
        return Size(len(text), 0, text)
    operands = children(node)
    sizes = [size_of(operand, of_column, unbounded) for operand in operands]
    characters = _characters(node, operands, sizes, unbounded)
    if characters > limits.VALUE_CHARACTERS:
        raise SpecError(
            f"this expression could make a value of over {limits.VALUE_CHARACTERS:,} characters, which is the limit."
        )
    if not characters:
        return Size()
    literals = "\n".join(dict.fromkeys(size.literals for size in sizes))[: limits.VALUE_CHARACTERS]
    return Size(characters, min(characters, max(_CELL, sum(size.from_cells for size in sizes))), literals)


def _characters(node: Node, operands: list[Node], sizes: list[Size], unbounded: Mapping[str, bool]) -> float:
    lengths = [size.characters for size in sizes]
    if node["class"] == "CAST":
        return _cast(node["type_expr"], lengths[0])
    if node["class"] in ("BETWEEN", "COMPARISON", "CONJUNCTION"):
        return 0
    if node["class"] != "FUNCTION":
        return sum(lengths) + _CELL if node["type"] == "ARRAY_CONSTRUCTOR" else max(lengths, default=0)
    name = node["function_name"].lower()
    if name in _PICKING:
        return max(lengths, default=0)
    if not unbounded[name] or not operands:
        return 0
    if name in _ARITHMETIC:
        return sum(lengths)
    return _function(name, operands, sizes)


def _cast(target: Node, length: float) -> float:
    if _has_fixed_array(target):
        raise SpecError("an expression cannot make an array of a fixed size. Cast to a list, as in `DOUBLE[]`.")
    # A list that is written as text has its quotes doubled.
    return max(2 * length, _CELL) if _TEXT_TYPES.search(target["type_name"]) else 0


def _has_fixed_array(target: Node) -> bool:
    return target.get("type_name", "").lower() == "array" or any(map(_has_fixed_array, children(target)))


def _function(name: str, operands: list[Node], sizes: list[Size]) -> float:
    as_text = [
        size.characters or (1 if node["class"] == "CONSTANT" else _CELL)
        for node, size in zip(operands, sizes, strict=True)
    ]
    if name in _JOINING:
        return sum(as_text)
    if name == "concat_ws":
        return as_text[0] * len(as_text) + sum(as_text)
    if name in ("lpad", "rpad") and len(operands) > 1:
        return _width(name, operands[1])
    if name in ("format", "printf"):
        return _formatted(name, operands[0], max(as_text))
    if name in ("replace", "regexp_replace") and len(operands) > 2:
        return _replaced(name, operands, sizes)
    return max(_CELL, _UNLISTED_GROWTH * sum(size.characters for size in sizes))


def _width(name: str, node: Node) -> float:
    width = constant(node, "INTEGER")
    if width is None or not width.isdecimal() or int(width) > limits.PADDED_WIDTH:
        raise SpecError(f"{quoted(name)} takes its width as a whole number of at most {limits.PADDED_WIDTH:,}.")
    return int(width)


def _formatted(name: str, node: Node, longest: float) -> float:
    template = constant(node, "STRING")
    fields = re.findall(r"%[^a-zA-Z%]*" if name == "printf" else r"\{[^}]*", template or "")
    widths = [float(digits) for field in fields for digits in re.findall(r"\d+", field)]
    from_rows = any("*" in field if name == "printf" else "{" in field.lstrip("{") for field in fields)
    if template is None or from_rows or max(widths, default=0) > limits.PADDED_WIDTH:
        raise SpecError(
            f"{quoted(name)} takes its template as text in quotes, with any widths written out and at most "
            f"{limits.PADDED_WIDTH:,}."
        )
    return len(template) + sum(widths) + len(fields) * longest


def _replaced(name: str, operands: list[Node], sizes: list[Size]) -> float:
    text, new = sizes[0], sizes[2].characters
    if name == "regexp_replace":
        options = constant(operands[3], "STRING") if len(operands) > 3 else ""
        replacement = constant(operands[2], "STRING")
        if replacement is not None and options is not None and "g" not in options:
            return text.characters * max(1, replacement.count("\\")) + new
        return text.characters * max(1, new)
    old = constant(operands[1], "STRING")
    if not old or old in text.literals:
        return text.characters * max(1, new / len(old or " "))
    # A long chain of replacements is ordinary. It compounds only where one rewrites what an earlier one put in.
    return text.characters + text.from_cells * max(0, new / len(old) - 1)
