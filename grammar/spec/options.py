"""The base of everything in a spec, and the wording of its errors."""

import datetime
import math
import re
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from .. import registry
from ..common import words
from ..errors import Location, choices, listing, quoted

T = TypeVar("T")
OptionsT = TypeVar("OptionsT", bound="Options")
_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    "string": "one piece of text",
    "list": "a list",
    "tuple": "a list",
    "dict": "keys with values",
}
_BOUNDS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}


class Options(BaseModel):
    """Frozen options. Each field's description becomes the schema's and the reference's."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)
    shorthand: ClassVar[str] = ""
    """The key that a bare value stands for."""
    synonyms: ClassVar[dict[str, str]] = {"colour": "color"}
    """Other spellings of keys."""
    mistaken: ClassVar[dict[str, str]] = {}
    """For a key that people expect here, what to write; the nearest spelling would mislead."""

    @model_validator(mode="wrap")
    @classmethod
    def _read(cls, value: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        if cls.shorthand and isinstance(value, str | list):
            value = {cls.shorthand: value}
        if isinstance(value, dict):
            value = {key: item for key, item in value.items() if item is not None or key not in cls.key_names()}
            for other, key in cls.synonyms.items():
                if other in value and key in cls.key_names() and key not in value:
                    value[key] = value.pop(other)
        try:
            return handler({} if value is None else value)
        except ValidationError as error:
            raise ValidationError.from_exception_data(cls.__name__, [cls._reword(e) for e in error.errors()]) from None

    @classmethod
    def key_names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def _reword(cls, error: ErrorDetails) -> InitErrorDetails:
        kind = "unknown_key" if error["type"] in ("extra_forbidden", "unknown_key") else "spec"
        text = _message(error, cls.key_names())
        if error["type"] == "extra_forbidden" and (key := str(error["loc"][-1])) in cls.mistaken:
            text = f"unknown key {quoted(key)}. Write `{cls.mistaken[key]}`."
        worded = PydanticCustomError(kind, "{text}", {"text": text})
        return {"type": worded, "loc": error["loc"], "input": error["input"]}

    def __hash__(self) -> int:
        return hash((type(self), repr(self.__dict__)))

    def __eq__(self, other: object) -> bool:
        """A default that was typed is not the same as one left out, since it overrides `fields`."""
        return isinstance(other, Options) and self.model_fields_set == other.model_fields_set and super().__eq__(other)

    def only(self, kind: type[OptionsT]) -> OptionsT:
        """Those of these options that a base class declares."""
        own = {name: getattr(self, name) for name in kind.model_fields}
        return kind.model_construct(self.model_fields_set & own.keys(), **own)

    def typed(self) -> dict[str, Any]:
        """What was set, as it would be typed in a spec."""
        return self.model_dump(by_alias=True, exclude_unset=True, exclude_none=True)


def _message(error: ErrorDetails, keys: list[str]) -> str:
    kind = error["type"]
    names = [part for part in error["loc"] if isinstance(part, str)]
    key = quoted(names[-1]) if names else "this"
    if kind in ("spec", "unknown_key"):
        return error["msg"]
    if kind == "extra_forbidden" and ":" in names[-1]:
        return f"unknown key {key}. A space must follow the colon."
    if kind == "extra_forbidden":
        return f"unknown key {key}. {choices(names[-1], keys, 'The keys here are')}"
    if kind == "missing":
        return f"{key} needs more values." if isinstance(error["loc"][-1], int) else f"{key} is required here. Add it."
    if kind == "value_error":
        return str(error["ctx"]["error"])
    return _wrong_value(error, key, keys)


def _wrong_value(error: ErrorDetails, key: str, keys: list[str]) -> str:
    kind, value, context = error["type"], error["input"], error.get("ctx", {})
    shapes = {dict: "keys with values", list: "a list", type(None): "nothing"}
    found = shapes.get(type(value)) or quoted(value)
    if kind == "literal_error":
        allowed = [name.strip("'") for name in context["expected"].replace(" or ", ", ").split(", ")]
        return f"{key} cannot be {found}. {choices(value, allowed)}"
    if kind in ("too_short", "too_long"):
        bound = f"at least {context['min_length']}" if kind == "too_short" else f"at most {context['max_length']:,}"
        return f"{key} takes {bound} value(s); found {context['actual_length'] or len(value)}."
    for bound, phrase in _BOUNDS.items():
        if bound in context:
            return f"{key} must be {phrase} {context[bound]:,}; found {found}."
    if kind == "model_type":
        return f"expected keys with values, as in `{{key: value}}`; found {found}. The keys here are {listing(keys)}."
    expected = _EXPECTED.get(kind.partition("_")[0])
    return f"{key} must be {expected}; found {found}." if expected else f"{key}: {error['msg']}; found {found}."


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_text(value: Any) -> Any:
    return repr(value) if isinstance(value, int | float) else value


def number_at(place: str, infinite: bool = False) -> float | None:
    """A place on an axis of numbers, or of dates, which counts days from 1970. None if it is neither."""
    if infinite and re.fullmatch(r"[-+]?\.?inf", place, re.IGNORECASE):
        return float(place.replace(".", ""))
    try:
        if re.fullmatch(r"\d{4}-\d\d-\d\d", place):
            return (datetime.date.fromisoformat(place) - words.to_date(0)).days
        return float(place) if math.isfinite(float(place)) else None
    except ValueError:
        return None


def check_template(text: str) -> str:
    for _, style in words.fields(text):
        if style and style not in get_args(words.Format):
            raise ValueError(f"unknown format {quoted(style)}. {choices(style, get_args(words.Format))}")
    return text


def _rising(values: list[float]) -> list[float]:
    return sorted(set(values))


class ColumnName(str):
    """Marks text that names a column, so that one walk over a spec finds every column it uses."""

    __slots__ = ()


Many = Annotated[list[T], BeforeValidator(_as_list), Field(json_schema_extra={"x-many": True})]
Label = Annotated[str, Field(json_schema_extra={"type": ["string", "number", "boolean"]})]
DataColumn = Annotated[Label, AfterValidator(ColumnName)]
Place = Annotated[Label, BeforeValidator(_as_text)]
"""A number, a date or a level, kept as it was typed until its axis is known."""
Template = Annotated[Label, Field(max_length=2000), AfterValidator(check_template)]
Share = Annotated[float, Field(gt=0, lt=1)]
Shares = Annotated[Many[Share], Field(min_length=1, max_length=1000), AfterValidator(_rising)]
Numbers = Annotated[Many[float], Field(min_length=1, max_length=1000), AfterValidator(_rising)]


def walk(value: Any, at: Location = ()) -> Iterator[tuple[Location, Any]]:
    """Every value inside validated options, with its place."""
    yield at, value
    if isinstance(value, Options):
        for name, field in type(value).model_fields.items():
            yield from walk(getattr(value, name), (*at, field.alias or name))
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from walk(item, (*at, key))


class Named(Options):
    """Options that a spec writes as `name` or `{name: {options}}`."""

    name: ClassVar[str] = ""

    def entry(self) -> str | dict[str, Any]:
        return {self.name: options} if (options := self.typed()) else self.name


def choose(noun: registry.Noun, value: Any) -> Named:
    """Picks the class by its name, then validates the options."""
    if isinstance(value, Named):
        return value
    if isinstance(value, dict) and len(value) > 1:
        first = next(iter(value))
        raise ValueError(f"a {noun}'s options go one level under its name, as in `{first}: {{option: value}}`.")
    name, options = next(iter(value.items())) if isinstance(value, dict) and value else (value, None)
    if not isinstance(name, str) or not (kind := registry.find(noun, name)):
        raise ValueError(registry.unknown(noun, name))
    chosen: Named = kind.model_validate(options)
    return chosen
