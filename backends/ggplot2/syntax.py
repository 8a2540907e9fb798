"""Python values as R source. Text is always a literal in plain ASCII, whatever it holds, so any locale reads it."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...grammar.common.words import to_date

WIDTH = 96
RESERVED = frozenset(
    {"if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE", "NULL", "Inf", "NaN"}
    | {"NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_"}
)
ARGUMENTS_OF_C = frozenset({"recursive", "use.names"})
"""`c()` takes these as options, and not as the names of elements."""
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_FILL_THEIR_LINES = ("c", "aes", "ggsave")
_FOUR_DIGIT_YEARS = range(-354285, 2932897)


class Code(str):
    """R source of our own, which is written as it is."""

    __slots__ = ()


def value(item: Any) -> Code:
    if isinstance(item, Code):
        return item
    if isinstance(item, str):
        return Code('"' + "".join(map(_escaped, storable(item))) + '"')
    if item is None:
        return Code("NULL")
    if isinstance(item, bool):
        return Code(str(item).upper())
    if isinstance(item, list | tuple):
        return value(item[0]) if len(item) == 1 else call("c", *item)
    return _number(item)


def storable(text: str) -> str:
    """An R string holds neither a zero byte nor half of a surrogate pair."""
    return re.sub("[\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text.replace("\0", "\N{SYMBOL FOR NULL}"))


def _escaped(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if " " <= character <= "~":
        return character
    point = ord(character)
    return f"\\u{point:04x}" if point < 0x10000 else f"\\U{point:08x}"


def _number(number: float) -> Code:
    if math.isnan(number):
        return Code("NA_real_")
    return Code(f"{number + 0.0:.12g}".replace("inf", "Inf"))


def is_calendar_day(days: float) -> bool:
    """Whether `YYYY-MM-DD` says it exactly."""
    return float(days).is_integer() and int(days) in _FOUR_DIGIT_YEARS


def dates(days: Sequence[float | None]) -> Code:
    """None is an open end."""
    if all(day is None or is_calendar_day(day) for day in days):
        return call("as.Date", [Code("NA") if day is None else to_date(day).isoformat() for day in days])
    return call("as.Date", [Code("NA") if day is None else day for day in days], origin="1970-01-01")


def is_syntactic(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z][A-Za-z0-9._]*", name)) and name not in RESERVED


def symbol(name: str) -> Code:
    """A name of printable ASCII, in backticks where R needs them."""
    if is_syntactic(name):
        return Code(name)
    return Code("`" + re.sub(r"([\\`])", r"\\\1", name) + "`")


def can_name(texts: Iterable[str]) -> bool:
    """Whether each can stand before `=` in `c()`, where R would recode any other than ASCII for the locale."""
    return all(re.fullmatch("[ -~]{1,200}", text) and text not in ARGUMENTS_OF_C for text in texts)


def lookup(items: Mapping[str, Any]) -> Code:
    """A named vector."""
    if not can_name(items):
        return call("setNames", list(items.values()), list(items))
    quote = Code if all(map(is_syntactic, items)) else value
    return call("c", *(Code(f"{quote(name)} = {value(item)}") for name, item in items.items()))


def call(function: str, /, *positional: Any, **named: Any) -> Code:
    """On one line where it fits. Otherwise each argument has a line, except in lists of short ones."""
    arguments = [*map(value, positional), *(f"{name} = {value(item)}" for name, item in named.items())]
    joined = ", ".join(arguments)
    if "\n" not in joined and len(function) + len(joined) + 2 <= WIDTH:
        return Code(f"{function}({joined})")
    if len(arguments) == 1 and "\n" in joined:
        return Code(f"{function}({joined})")
    lines = _filled(arguments) if function in _FILL_THEIR_LINES else arguments
    body = ",\n".join(lines)
    return Code(f"{function}(\n{indent(body)}\n)")


def _filled(arguments: list[str]) -> list[str]:
    lines = arguments[:1]
    for argument in arguments[1:]:
        if len(lines[-1]) + len(argument) > WIDTH - 8:
            lines.append(argument)
        else:
            lines[-1] += f", {argument}"
    return lines


def added(parts: Sequence[str]) -> str:
    """The parts of a ggplot, joined by `+`."""
    return " +\n".join([parts[0], *map(indent, parts[1:])])


def indent(code: str) -> str:
    return "\n".join("  " + line for line in code.split("\n"))
