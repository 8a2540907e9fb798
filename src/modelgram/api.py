"""The Python API's entry points."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from .arrays import as_table
from .gallery import origins
from .gallery.origins import SpecSource
from .grammar.build import compile_spec
from .grammar.engines.engine import EngineName
from .grammar.errors import SpecError, choices
from .grammar.read.sourcing import Inputs
from .grammar.spec import document
from .objects import without_objects
from .report import Report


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
    (a fitted model, or a dict of them by name) and `name` (the report's folder) stand in for the spec's own. A dict may
    hold arrays for columns, tables for a `reference` or a `join`, and fitted models.
    Raises `SpecError` with every fault found.
    """
    if isinstance(spec, Mapping):
        return from_mapping(spec, Inputs(Path(), data, model, allow_code, known_engine(engine)), name, "report")
    path = Path(spec)
    inputs, text = Inputs(path.parent, as_table(data), model, allow_code, known_engine(engine)), document.read(path)
    compiled = compile_spec(text, inputs, origins.folder_name(name or origins.name_in(text) or path.stem))
    # The working folder may have changed by the time that the report is saved.
    return Report(compiled, engine, SpecSource(path.absolute(), named_by_caller=bool(name)))


def known_engine(engine: EngineName) -> EngineName:
    if engine not in get_args(EngineName):
        raise SpecError(f"unknown engine. {choices(engine, get_args(EngineName))}")
    return engine


def from_mapping(spec: Mapping[str, Any], inputs: Inputs, name: str | None, default_name: str) -> Report:
    spec, inputs = without_objects(spec, inputs)
    text = document.from_mapping(spec)
    name = name or origins.name_in(text)
    compiled = compile_spec(text, inputs, origins.folder_name(name or default_name))
    return Report(compiled, inputs.engine, SpecSource(outcome=None if name else compiled.outcome))
