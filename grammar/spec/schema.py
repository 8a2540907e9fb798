"""The JSON Schema of a spec, made from the classes that validate one."""

import json
from typing import Any, get_args

from pydantic.json_schema import models_json_schema

from .. import registry
from ..figure import BaseTheme
from .options import Options
from .root import Spec


def schema_text() -> str:
    return json.dumps(schema(), indent=1) + "\n"


def schema() -> dict[str, Any]:
    named = {"stat": registry.every("stat"), "diagnostic": registry.every("diagnostic")}
    classes = [Spec, *(kind for kinds in named.values() for kind in kinds.values())]
    references, found = models_json_schema([(kind, "validation") for kind in classes])
    definitions = found["$defs"]
    for noun, kinds in named.items():
        options = {name: references[kind, "validation"] for name, kind in kinds.items()}
        bare = [
            name for name, kind in kinds.items() if not any(field.is_required() for field in kind.model_fields.values())
        ]
        single = {name: {"anyOf": [reference, {"type": "null"}]} for name, reference in options.items()}
        mapping = {
            "type": "object",
            "properties": single,
            "additionalProperties": False,
            "minProperties": 1,
            "maxProperties": 1,
        }
        definitions[noun] = {"anyOf": [{"enum": bare}, mapping]}
    for kind in _subclasses(Options):
        definition = definitions.get(kind.__name__, {})
        properties = definition.get("properties", {})
        properties |= {other: properties[key] for other, key in kind.synonyms.items() if key in properties}
        if kind.shorthand and definition:
            definitions[kind.__name__] = {"anyOf": [{"type": ["string", "number", "array"]}, definition]}
    definitions["FacetSpec"]["anyOf"].append({"type": "object", "required": ["field"]})
    definitions["ThemeSpec"]["anyOf"][0] = {"enum": list(get_args(BaseTheme))}
    definitions["Scale"]["properties"]["transform"]["enum"].append("log")
    root = _allowing_recipes(definitions.pop("Spec"), list(named["diagnostic"]))
    written: dict[str, Any] = _as_typed(
        {"$schema": "https://json-schema.org/draft/2020-12/schema", **root, "$defs": definitions}
    )
    return written


def _allowing_recipes(root: dict[str, Any], diagnostics: list[str]) -> dict[str, Any]:
    """In a spec that has recipes, or may inherit some, a diagnostic can have any other name too."""
    other = {"type": "string", "not": {"enum": diagnostics}}
    use = {"type": "object", "propertyNames": other, "minProperties": 1, "maxProperties": 1}
    known = root["properties"]["diagnostics"]
    entry = {"anyOf": [{"$ref": "#/$defs/diagnostic"}, other, use]}
    either = known | {"anyOf": [{"type": "array", "items": entry}, entry, {"type": "null"}]}
    return root | {
        "properties": root["properties"] | {"diagnostics": either},
        "if": {"anyOf": [{"required": ["recipes"]}, {"required": ["extends"]}]},
        "else": {"properties": {"diagnostics": known}},
    }


def _subclasses(base: type[Options]) -> set[type[Options]]:
    return {kind for direct in base.__subclasses__() for kind in (direct, *_subclasses(direct))}


def _as_typed(node: Any) -> Any:
    """Allows what the validators allow beyond the types: a name for a stat, and one value where a list is expected."""
    if isinstance(node, list):
        return [_as_typed(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: _as_typed(value) for key, value in node.items() if not (key == "title" and isinstance(value, str))}
    if noun := node.pop("x-any", None):
        return node | {"$ref": f"#/$defs/{noun}"}
    if node.pop("x-many", None) and "items" in node:
        about = {key: node.pop(key) for key in ("description", "default") if key in node}
        return about | {"anyOf": [node, node["items"]]}
    return node
