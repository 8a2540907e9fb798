"""Numbers as people read them, and the templates that titles and captions are made from."""

import datetime
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, assert_never

Format = Literal["number", "percent", "comma", "dollar", "exact", "p", "date", "text"]
UNDEFINED = "–"
_FIELD = re.compile(r"\{\{|\}\}|\{(\w+)(?::(\w+))?\}")


def is_undefined(value: object) -> bool:
    return value is None or (isinstance(value, float) and not math.isfinite(value))


def number(value: float, digits: int = 3) -> str:
    """At least `digits` significant digits, and every digit before the point."""
    if value == 0:
        return "0"
    if not 1e-6 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    text = f"{value:,.{max(0, digits - 1 - int(f'{value:.{digits - 1}e}'.partition('e')[2]))}f}"
    # Zeros at the end stay where they say that the value was rounded.
    is_exact = math.isclose(float(text.replace(",", "")), value, rel_tol=1e-11)
    return text.rstrip("0").rstrip(".") if "." in text and is_exact else text


def percent(value: float) -> str:
    """Never rounds to 0% or 100% what is neither."""
    gap = abs(1 - value) * 100
    digits = 2 - math.floor(math.log10(gap)) if 1e-7 < gap < 0.1 else 3 if abs(value) >= 0.1 else 2
    return number(value * 100, digits) + "%"


def exact(value: float) -> str:
    """A value of a field, such as a year or a code, without separators or rounding."""
    return str(int(value)) if abs(value) < 1e16 and value == int(value) else f"{value:.12g}"


def to_date(days: float) -> datetime.date:
    return datetime.date(1970, 1, 1) + datetime.timedelta(days=days)


def show(value: Any, style: Format = "number") -> str:
    if is_undefined(value):
        return UNDEFINED
    if isinstance(value, str):
        return value
    value = float(value)
    match style:
        case "number":
            return number(value)
        case "percent":
            return percent(value)
        case "comma":
            return number(round(value, 1), 4) if abs(value) >= 1 else number(value)
        case "dollar":
            return ("-$" if value < 0 else "$") + number(abs(value))
        case "p":
            return "<0.001" if value < 0.001 else number(value, 2)
        case "date":
            return to_date(value).isoformat()
        case "exact" | "text":
            return exact(value)
        case _:
            assert_never(style)


def apart(values: Iterable[float], least: int = 3) -> list[str]:
    """Each value with just enough digits to tell the distinct ones apart."""
    values = list(values)
    for digits in range(least, 18):
        labels = [number(value, digits) for value in values]
        if len(set(labels)) == len(set(values)):
            break
    return labels


def told_apart(values: list[float], style: Format) -> list[str]:
    """As `show` gives them, but with more digits where different values would read the same."""
    shown = [show(value, style) for value in values]
    if len({float(re.sub(r"[^\d.e-]", "", text)) for text in shown}) == len(set(values)):
        return shown
    scale = 100 if style == "percent" else 1
    for digits in range(3, 18):
        shown = [number(value * scale, digits) for value in values]
        if len({float(text.replace(",", "")) for text in shown}) == len(set(values)):
            break
    if style == "dollar":
        return [f"-${text[1:]}" if text[0] == "-" else f"${text}" for text in shown]
    return [f"{text}%" for text in shown] if style == "percent" else shown


def beside_limits(value: float, limits: list[float], least: int = 3) -> str:
    """With enough digits that it reads as under, at or over each limit, just as it is."""
    for digits in range(least, 17):
        text = number(value, digits)
        read = float(text.replace(",", ""))
        if all((read < limit, read > limit) == (value < limit, value > limit) for limit in limits):
            return text
    return repr(value)


def unrounded(value: float) -> str:
    return beside_limits(value, [value])


def plural(count: float, noun: str, many: str = "") -> str:
    return f"{show(count, 'comma')} {noun if count == 1 else many or noun + 's'}"


def series(items: Iterable[str], most: int = 8) -> str:
    names = list(items)
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def attributed(notes: list[tuple[str, list[str]]]) -> list[str]:
    """The notes on several named things, each once. One that holds for only some of them starts with their names."""
    holders: dict[str, dict[str, None]] = {}
    for name, own in notes:
        for note in own:
            holders.setdefault(note, {})[f"({name})" if "," in name else name] = None
    everyone = len({name for name, _ in notes})
    return [note if len(names) == everyone else f"For {series(names, 4)}: {note}" for note, names in holders.items()]


def fields(template: str) -> list[tuple[str, str]]:
    """The `{name}` and `{name:format}` fields of a template."""
    return [(name, style) for name, style in _FIELD.findall(template) if name]


def fill(template: str, values: Mapping[str, Any], style_of: Callable[[str], Format]) -> str | None:
    """The template with its fields filled in, or None where one of them is undefined."""
    if any(is_undefined(values.get(name)) for name, _ in fields(template)):
        return None

    def one(match: re.Match[str]) -> str:
        style: Any = match[2]
        return show(values[match[1]], style or style_of(match[1])) if match[1] else match[0][0]

    return _FIELD.sub(one, template)


def literal(text: str) -> str:
    """A template that gives exactly this text."""
    return text.replace("{", "{{").replace("}", "}}")
