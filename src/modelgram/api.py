"""The Python API's entry points."""

import os
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from .grammar import catalog
from .grammar.compile import compile_spec
from .grammar.data.engine import EngineName
from .grammar.errors import SpecError, choices
from .grammar.names import slug
from .grammar.sourcing import Inputs
from .grammar.spec import document
from .grammar.spec.root import Spec
from .report import Report, Result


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

    `spec` is a YAML file or the same as a dict. `data` (a path, or a pandas, Polars, Arrow or Spark table) and `model`
    (a fitted model, or a dict of them by name) stand in for the spec's own. `name` names the report's folder.
    Raises `SpecError` with every fault found.
    """
    if engine not in ("duckdb", "spark"):
        raise SpecError(f"unknown engine. {choices(engine, ('duckdb', 'spark'))}")
    if isinstance(spec, Mapping):
        text, base, stem = document.from_mapping(spec), Path(), "report"
    else:
        text, base, stem = document.read(Path(spec)), Path(spec).parent, Path(spec).stem
    return Report(compile_spec(text, Inputs(base, data, model, allow_code, engine), slug(name or stem)), engine)


@cache
def one_liner(kind: str) -> Callable[..., Result | Report]:
    diagnostic = catalog.diagnostics()[kind]

    def run(
        data: Any, *, model: Any = None, allow_code: bool = False, engine: EngineName = "duckdb", **options: Any
    ) -> Result | Report:
        options = {key.removesuffix("_"): value for key, value in options.items()}
        nested = {"outcome": ("positive", "negative", "type"), "data": ("where", "columns", "read")}
        spec = {key: {name: options.pop(name) for name in names if name in options} for key, names in nested.items()}
        outcome = options.pop("outcome", None)
        spec["outcome"] |= outcome if isinstance(outcome, Mapping) else {"column": outcome}
        spec |= {
            key: options.pop(key)
            for key in Spec.key_names()
            if key in options and (key == "models" or key not in diagnostic.key_names())
        }
        if isinstance(spec.get("models"), list):
            spec["models"] = {column: column for column in spec["models"]}
        report = build(
            {**spec, "diagnostics": [{kind: options}]}, data, model, allow_code=allow_code, engine=engine, name=kind
        )
        return next(iter(report)) if len(report) == 1 else report

    run.__name__ = run.__qualname__ = kind
    run.__doc__ = (
        f"{diagnostic.__doc__}\n\nTakes a table, a spec's keys such as `outcome` and `score`, and these options: "
        f"{', '.join(diagnostic.key_names())}.\nGives a `Result`, or a `Report` where there are several figures."
    )
    return run
