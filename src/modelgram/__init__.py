"""modelgram: from a YAML spec to a gallery of ggplot-style diagnostics for a predictive model.

`build` makes a whole report. Each diagnostic is also a function of its own name, such as `decile` or `roc`.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from . import checkout  # noqa: F401 (it must come before the folders that it checks)
from .grammar.common.version import __version__
from .grammar.errors import SpecError

if TYPE_CHECKING:
    from .api import build
    from .report import Report, Result

__all__ = ["Report", "Result", "SpecError", "__version__", "build"]


def __getattr__(name: str) -> Any:
    """Imports are left until they are needed, so that the command line starts at once."""
    if name in __all__:
        from . import api, report

        return getattr(api if name == "build" else report, name)
    if not name.startswith("_") and not find_spec(f"{__name__}.{name}"):
        from .grammar import registry

        if name in registry.diagnostics():
            from .api import one_liner

            return one_liner(name)
    raise AttributeError(f"module 'modelgram' has no attribute {name!r}")


def __dir__() -> list[str]:
    from .grammar import registry

    return [*__all__, *registry.diagnostics()]
