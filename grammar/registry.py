"""Finds the stats and diagnostics by name, so that a new one is a new file and nothing else.

Everything above may ask it, so it names their folders and imports none of them until it is asked.
"""

import importlib
import pkgutil
from functools import cache
from typing import Any


def _named_classes(folder: str, base: str) -> dict[str, Any]:
    """The subclasses of the folder's base class that have a `name`, in its order."""
    package = importlib.import_module(f"{__package__}.{folder}")
    parent = getattr(importlib.import_module(f"{package.__name__}.base"), base)
    found = {}
    for info in pkgutil.iter_modules(package.__path__):
        module = importlib.import_module(f"{package.__name__}.{info.name}")
        for value in vars(module).values():
            if isinstance(value, type) and issubclass(value, parent) and (name := getattr(value, "name", "")):
                found[name] = value
    return dict(sorted(found.items()))


@cache
def stats() -> dict[str, Any]:
    return _named_classes("stats", "Stat")


@cache
def diagnostics() -> dict[str, Any]:
    return _named_classes("diagnostics", "Diagnostic")
