"""Pieces of Vega's expression language. Users' text enters an expression only through `literal`."""

import json
from typing import Any, assert_never

from ...grammar.common.words import UNDEFINED, Format

Json = dict[str, Any]

MILLISECONDS_PER_DAY = 86_400_000
INFINITE = 1e308
"""Stands for infinity, which JSON lacks."""
_INHERITED = (
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
)


def is_inherited(name: object) -> bool:
    """Whether every JavaScript object has a property of this name, which trips the parts of Vega that index by text."""
    return isinstance(name, str) and (name in _INHERITED or (name.startswith("__") and name.endswith("__")))


def is_misread(text: object) -> bool:
    """Whether Vega's parser takes this text for a name, even in quotes."""
    return text == "if" or is_inherited(text)


def literal(value: object) -> str:
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, str) and is_misread(value):
        return f"({json.dumps(value[0])} + {json.dumps(value[1:])})"
    return json.dumps(value, allow_nan=False)


def is_finite(value: str) -> str:
    return f"isValid({value}) && abs({value}) < {INFINITE}"


def lookup(value: str, table: dict[Any, Any], otherwise: str) -> str:
    """Searches a list, because an object would also answer to keys such as `constructor`."""
    return f"({literal(list(table.values()))}[indexof({literal(list(table))}, {value})] || {otherwise})"


def formatted(value: str, style: Format) -> str:
    """A number much as `words.show` writes it."""
    match style:
        case "number":
            text = f"format({value}, abs({value}) < 100 ? '.3~r' : ',.0f')"
        case "percent":
            text = f"format({value}, abs(1 - {value}) < 0.001 ? '.6~p' : ',.3~p')"
        case "comma":
            text = f"format({value}, abs({value}) < 1 ? '.3~r' : ',.1~f')"
        case "dollar":
            text = f"format({value}, abs({value}) < 100 ? '$.3~r' : '$,.0f')"
        case "p":
            text = f"({value} < 0.001 ? '<0.001' : format({value}, '.2~r'))"
        case "date":
            text = f"utcFormat({value}, '%Y-%m-%d')"
        case "exact" | "text":
            text = f"format({value}, '.12~r')"
        case _:
            assert_never(style)
    return f"({is_finite(value)} ? {text} : {literal(UNDEFINED)})"


def tooltip(entries: list[tuple[str, str]]) -> str:
    """An object of titles and values. Vega-Lite's own lists of tooltips paste their titles into code."""
    # The spaces keep the keys apart, and from being `image` or `title`, which the tooltip treats specially.
    pairs = (f"{literal(title + ' ' * place)}: {value}" for place, (title, value) in enumerate(entries, 1))
    return "{" + ", ".join(pairs) + "}"
