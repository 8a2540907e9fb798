"""modelgram: from a YAML spec to a gallery of ggplot-style diagnostics for a predictive model.

`build` makes a whole report. Each diagnostic is also a function of its own name, such as `decile` or `roc`.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from . import checkout  # noqa: F401 (it must come before the folders that it checks)
from .grammar.common.version import __version__
from .grammar.errors import SpecError

if TYPE_CHECKING:
    from . import extend
    from .api import build
    from .grammar.registry import register
    from .report import Report, Result
    from .signatures import *  # noqa: F403

__all__ = ["Report", "Result", "SpecError", "__version__", "build", "extend", "register"]


def __getattr__(name: str) -> Any:
    """Imports are left until they are needed, so that the command line starts at once."""
    if name == "extend":
        return import_module(f"{__name__}.{name}")
    if name in __all__:
        home = {"build": "api", "register": "grammar.registry"}.get(name, "report")
        return getattr(import_module(f"{__name__}.{home}"), name)
    if not name.startswith("_") and not find_spec(f"{__name__}.{name}"):
        from .grammar import registry

        if diagnostic := registry.find("diagnostic", name):
            from .one_liners import one_liner

            return one_liner(diagnostic)
    raise AttributeError(f"module 'modelgram' has no attribute {name!r}")


def __dir__() -> list[str]:
    from .grammar import registry

    return [*__all__, *registry.every("diagnostic")]
