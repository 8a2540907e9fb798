"""Python values as R source. Text is always a literal in plain ASCII, whatever it holds."""

from typing import Any

_WIDTH = 100
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n"}


class Code(str):
    """R source of our own, which is written as it is."""

    __slots__ = ()


def value(item: Any) -> str:
    if isinstance(item, Code):
        return item
    if isinstance(item, str):
        return '"' + "".join(_ESCAPES.get(c) or (c if " " <= c <= "~" else _unicode(c)) for c in item) + '"'
    if item is None:
        return "NULL"
    if isinstance(item, bool):
        return str(item).upper()
    if isinstance(item, list | tuple):
        return call("c", *item)
    return f"{item:.12g}"


def _unicode(character: str) -> str:
    point = ord(character) or 32
    return f"\\u{point:04x}" if point < 0x10000 else f"\\U{point:08x}"


def call(function: str, /, *positional: Any, **named: Any) -> Code:
    """`_` in a keyword stands for R's `.`, and `__` for `_`."""
    arguments = [*map(value, positional), *(f"{_name(key)} = {value(item)}" for key, item in named.items())]
    line = f"{function}({', '.join(arguments)})"
    if len(line) <= _WIDTH and "\n" not in line:
        return Code(line)
    lines = [""]
    for argument in arguments:
        if lines[-1] and (named or len(lines[-1]) + len(argument) > _WIDTH - 10):
            lines.append("")
        lines[-1] += f"{argument}, "
    body = "\n".join(line.rstrip() for line in lines).rstrip(",")
    return Code(f"{function}(\n{indent(body)}\n)")


def _name(keyword: str) -> str:
    return "_".join(part.replace("_", ".") for part in keyword.split("__"))


def indent(code: str) -> str:
    return "\n".join("  " + line for line in code.split("\n"))
