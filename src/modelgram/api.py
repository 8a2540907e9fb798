"""The Python API's entry points."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, get_args

from .gallery import origins
from .gallery.origins import SpecSource
from .grammar import registry
from .grammar.build import compile_spec
from .grammar.engines.engine import EngineName
from .grammar.errors import SpecError, choices
from .grammar.read.sourcing import Inputs
from .grammar.spec import document
from .grammar.spec.root import Spec
from .report import Report, Result

_NESTED_KEYS = {
    "outcome": ("positive", "negative", "type", "out_of"),
    "data": ("where", "columns", "levels", "join", "read"),
}
"""The arguments of a one-liner that a spec has under another key."""


def build(
    spec: str | os.PathLike[str] | Mapping[str, Any],
    data: Any = None,
    model: Any = None,
    *,
    allow_code: bool = False,
    engine: EngineName = "duckdb",
    name: str | None = None,
) -> Report:
    """Computes a report. Nothing is drawn or written until it is asked for.

    `spec` is a YAML file or the same as a dict. `data` (a path, or a pandas, Polars, Arrow or Spark table), `model`
    (a fitted model, or a dict of them by name) and `name` (the report's folder) stand in for the spec's own.
    Raises `SpecError` with every fault found.
    """
    if isinstance(spec, Mapping):
        return _from_mapping(spec, Inputs(Path(), data, model, allow_code, _known(engine)), name, "report")
    path = Path(spec)
    inputs, text = Inputs(path.parent, data, model, allow_code, _known(engine)), document.read(path)
    compiled = compile_spec(text, inputs, origins.folder_name(name or origins.name_in(text) or path.stem))
    # The working folder may have changed by the time that the report is saved.
    return Report(compiled, engine, SpecSource(path.absolute(), named_by_caller=bool(name)))


def _known(engine: EngineName) -> EngineName:
    if engine not in get_args(EngineName):
        raise SpecError(f"unknown engine. {choices(engine, get_args(EngineName))}")
    return engine


def _from_mapping(spec: Mapping[str, Any], inputs: Inputs, name: str | None, default_name: str) -> Report:
    text = document.from_mapping(spec)
    name = name or origins.name_in(text)
    compiled = compile_spec(text, inputs, origins.folder_name(name or default_name))
    return Report(compiled, inputs.engine, SpecSource(outcome=None if name else compiled.outcome))


@cache
def one_liner(kind: str) -> Callable[..., Result | Report]:
    diagnostic = registry.diagnostics()[kind]

    def run(
        data: Any, *, model: Any = None, allow_code: bool = False, engine: EngineName = "duckdb", **options: Any
    ) -> Result | Report:
        inputs = Inputs(Path(), data, model, allow_code, _known(engine))
        report = _from_mapping(_spec_of_one(kind, options), inputs, None, kind)
        return next(iter(report)) if len(report) == 1 else report

    run.__name__ = run.__qualname__ = kind
    run.__doc__ = (
        f"{diagnostic.__doc__}\n\nTakes a table, a spec's keys such as `outcome` and `score`, and these options: "
        f"{', '.join(diagnostic.key_names())}.\nGives a `Result`, or a `Report` where there are several figures."
    )
    return run


def _spec_of_one(kind: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Puts each of a one-liner's arguments in its place in a spec. What is left are the diagnostic's options."""
    options = {key.removesuffix("_"): value for key, value in arguments.items()}
    own_keys = set(registry.diagnostics()[kind].key_names()) - {"models"}
    spec: dict[str, Any] = {
        key: {name: options.pop(name) for name in names if name in options} for key, names in _NESTED_KEYS.items()
    }
    outcome = options.pop("outcome", None)
    if outcome is not None:
        spec["outcome"] |= outcome if isinstance(outcome, Mapping) else {"column": outcome}
    if not spec["outcome"]:
        del spec["outcome"]
    spec |= {key: options.pop(key) for key in Spec.key_names() if key in options and key not in own_keys}
    if isinstance(spec.get("models"), list):
        spec["models"] = {column: column for column in spec["models"]}
    return spec | {"diagnostics": [{kind: options}]}
