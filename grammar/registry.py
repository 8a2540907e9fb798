"""Finds stats, metrics and diagnostics by name: the built-in ones, those that were registered, and plugins'.

Everything above may ask it, so it imports none of them until it is asked. Installed plugins are loaded only for a name
that is not known without them, so that they can neither slow nor break a spec that uses none.
"""

import importlib
import inspect
import pkgutil
import re
import threading
import traceback
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from .errors import SpecError, choices, first_line, quoted

Noun = Literal["stat", "metric", "diagnostic"]
ENTRY_POINTS = "modelgram.plugins"
_BASES: dict[Noun, tuple[str, str]] = {
    "stat": ("stats.base", "Stat"),
    "metric": ("stats.base", "Metric"),
    "diagnostic": ("diagnostics.base", "Diagnostic"),
}


@dataclass
class _Catalog:
    classes: dict[Noun, dict[str, Any]] = field(default_factory=lambda: {noun: {} for noun in _BASES})
    packages: dict[type, dict[str, str]] = field(default_factory=dict)
    """The distribution behind each class that an entry point gave."""
    failures: list[str] = field(default_factory=list)
    has_built_ins: bool = False
    has_plugins: bool = False


_catalog = _Catalog()
_lock = threading.RLock()


def is_built_in(kind: type) -> bool:
    return kind.__module__.startswith(f"{__package__}.")


def known(noun: Noun) -> dict[str, Any]:
    """Those that are registered by now."""
    with _lock:
        if not _catalog.has_built_ins:
            modules = [module for folder in ("stats", "diagnostics") for module in _modules_in(folder)]
            for kind in sorted(_classes_in(modules), key=lambda kind: kind.name):
                _add(kind)
            _catalog.has_built_ins = True
        return _catalog.classes[noun]


def every(noun: Noun) -> dict[str, Any]:
    """With those of all installed plugins."""
    with _lock:
        found = known(noun)
        if not _catalog.has_plugins:
            _catalog.has_plugins = True
            _load_plugins()
        return found


def find(noun: Noun, name: str) -> Any:
    """The class, or None."""
    return known(noun).get(name) or every(noun).get(name)


def unknown(noun: Noun, name: object, others: Iterable[str] = ()) -> str:
    """The error for a name that `find` lacks. `others` are further names that would have done."""
    offer = choices(name, [*others, *every(noun)])
    return f"unknown {noun} {quoted(name)}.{failures()} {offer}"


def failures() -> str:
    """For an error: the plugins that could not be loaded, one of which may have the name."""
    return "".join(f" {failure}" for failure in _catalog.failures)


def failure_in(module: str, error: Exception) -> str:
    """Such as `failed at mine.py:12 with KeyError: 'x'`, at the last line of that module which the error passed."""
    lines = [
        f" at {Path(frame.f_code.co_filename).name}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == module
    ]
    return f"failed{lines[-1] if lines else ''} with {type(error).__name__}: {first_line(error).rstrip('.')}"


def package_of(kind: type) -> dict[str, str]:
    """Where a plugin's class comes from. One that was registered in Python has only its module."""
    return _catalog.packages.get(kind) or {"package": kind.__module__, "version": ""}


def user_recipe() -> Any:
    """The diagnostic that a spec's own recipe becomes. No spec can name it."""
    return _module("diagnostics.user_recipe").UserRecipe


def register(*things: Any) -> Any:
    """Makes stats, metrics and diagnostics known to specs. It takes their classes, or a module or a list of them.

    A class replaces an earlier one of its name, unless that is built in. The first argument is given back, so that
    this also serves as a decorator.
    """
    with _lock:
        known("stat")
        for kind in _classes_in(things):
            _add(kind)
    return things[0] if things else None


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"{__package__}.{name}")


def _modules_in(folder: str) -> list[ModuleType]:
    package = _module(folder)
    return [_module(f"{folder}.{own.name}") for own in pkgutil.iter_modules(package.__path__)]


def _noun_of(value: Any) -> Noun | None:
    for noun, (module, base) in _BASES.items():
        if inspect.isclass(value) and issubclass(value, getattr(_module(module), base)):
            return noun
    return None


def _classes_in(things: Iterable[Any]) -> list[Any]:
    found = []
    for thing in things:
        if isinstance(thing, ModuleType):
            own = [value for value in vars(thing).values() if isinstance(value, type) and vars(value).get("name")]
            is_ours = thing.__name__.startswith(f"{__package__}.")
            found += [kind for kind in own if _noun_of(kind) and is_built_in(kind) == is_ours]
        elif isinstance(thing, list | tuple):
            found += _classes_in(thing)
        elif _noun_of(thing):
            found.append(thing)
        else:
            raise SpecError(
                f"a plugin is a `Stat`, `Metric` or `Diagnostic` class, or a module of them; found {quoted(thing)}."
            )
    return list(dict.fromkeys(found))


def _add(kind: Any) -> None:
    noun, name = _noun_of(kind), kind.name
    assert noun
    if not isinstance(name, str) or not re.fullmatch(r"[a-zA-Z]\w{0,49}", name, re.ASCII):
        raise SpecError(
            f'{quoted(kind.__name__)} needs a `name` of letters, digits and `_`, as in `name = "my_{noun}"`.'
        )
    earlier = _catalog.classes[noun].get(name)
    if earlier not in (None, kind) and is_built_in(earlier):
        raise SpecError(f"there is a built-in {noun} {quoted(name)}. Give {quoted(kind.__name__)} another `name`.")
    if fault := _module("diagnostics.definitions").fault_in(kind):
        raise SpecError(f"the {noun} {quoted(name)} {fault}")
    _catalog.classes[noun][name] = kind


def _load_plugins() -> None:
    from importlib.metadata import entry_points

    offered: dict[tuple[Noun | None, str], dict[Any, str]] = {}
    for entry in entry_points(group=ENTRY_POINTS):
        package = {"package": entry.dist.name, "version": entry.dist.version} if entry.dist else {}
        label = quoted(package.get("package", entry.name))
        before = {noun: dict(classes) for noun, classes in _catalog.classes.items()}
        try:
            for kind in _classes_in([entry.load()]):
                # What was registered in Python was asked for by name, so it stays.
                earlier, key = known(_noun_of(kind) or "stat").get(kind.name), (_noun_of(kind), kind.name)
                if earlier is None or earlier is kind or is_built_in(earlier) or key in offered:
                    _add(kind)
                    _catalog.packages[kind] = package
                    offered.setdefault(key, {})[kind] = label
        except Exception as error:
            # It may have registered some of its classes before it failed.
            for noun, classes in before.items():
                _catalog.classes[noun].clear()
                _catalog.classes[noun].update(classes)
            _catalog.failures.append(f"The plugin {label} could not be loaded: it {failure_in(entry.module, error)}.")
    for (own_noun, name), labels in offered.items():
        if own_noun and len(labels) > 1:
            _catalog.classes[own_noun].pop(name, None)
            _catalog.failures.append(f"{' and '.join(labels.values())} each have a {quoted(name)}. Uninstall one.")
