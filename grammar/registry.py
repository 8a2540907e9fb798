"""Finds the stats and diagnostics, so that a new one is a new file and nothing else."""

import importlib
import pkgutil
from functools import cache
from typing import Any

from .spec.options import Named


@cache
def _defined() -> list[type[Named]]:
    found = []
    for folder in ("stats", "diagnostics"):
        package = importlib.import_module(f"{__package__}.{folder}")
        for info in pkgutil.iter_modules(package.__path__):
            module = importlib.import_module(f"{package.__name__}.{info.name}")
            found += [
                value
                for value in vars(module).values()
                if isinstance(value, type) and issubclass(value, Named) and value.__module__ == module.__name__
            ]
    return sorted((value for value in found if value.name), key=lambda value: value.name)


@cache
def stats() -> dict[str, Any]:
    return {value.name: value for value in _defined() if hasattr(value, "compute")}


@cache
def diagnostics() -> dict[str, Any]:
    return {value.name: value for value in _defined() if hasattr(value, "expand")}
