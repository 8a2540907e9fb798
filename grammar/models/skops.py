"""Opens a skops file. Without `--allow-code` it may hold nothing that runs the file's code or opens another file."""

import importlib
import io
import json
import zipfile
from collections.abc import Iterator
from typing import Any

from ..errors import listing, quoted, require
from . import wrappers
from .permission import needs_permission

_BOOSTERS = {"lightgbm.basic.Booster", "xgboost.core.Booster"}
"""Called, these would open any file that they are given, so they are trusted only as fitted objects."""

_TRUSTED = {
    *_BOOSTERS,
    *(f"lightgbm.sklearn.LGBM{kind}" for kind in ("Model", "Classifier", "Regressor", "Ranker")),
    *(f"xgboost.sklearn.XGB{kind}" for kind in ("Model", "Classifier", "Regressor", "Ranker")),
    *(f"xgboost.sklearn.XGBRF{kind}" for kind in ("Classifier", "Regressor")),
    *(f"numpy.{kind}" for kind in ("dtype", "number", "integer", "floating", "object_", "bool", "bool_")),
    "builtins.object",
    "collections.OrderedDict",
    "collections.defaultdict",
    # It binds arguments to a function, which must itself be trusted.
    "functools.partial",
    "scipy.interpolate._bsplines.BSpline",
    "scipy._lib.array_api_compat.numpy._aliases.asarray",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.utils._bunch.Bunch",
    "sklearn.utils._metadata_requests.MetadataRequest",
    "sklearn.utils._metadata_requests.MethodMetadataRequest",
    "sklearn.utils.validation.check_array",
}
_MODULES_OF_ARITHMETIC = (
    "sklearn.feature_selection._mutual_info",
    "sklearn.feature_selection._univariate_selection",
    "sklearn.metrics._classification",
    "sklearn.metrics._ranking",
    "sklearn.metrics._regression",
)
"""Their public functions take arrays and give numbers."""
_OUTSIDE_ESTIMATORS = {"datasets", "externals", "utils", "conftest", "tests", "callback", "_build_utils"}


def load(content: bytes, name: str, allow_code: bool) -> Any:
    skops = require("skops.io", "skops", "A skops model")
    types = skops.get_untrusted_types(data=content)
    if not allow_code:
        unknown = [kind for kind in types if not _is_trusted(kind)] + _boosters_to_call(content)
        if unknown:
            raise needs_permission(quoted(name), f"holds types beyond the common estimators ({listing(unknown)})")
    model = skops.load(io.BytesIO(content), trusted=types)
    if not allow_code and any(getattr(part, "input", None) == "filename" for part in wrappers.parts_of(model)):
        raise needs_permission(quoted(name), "holds a vectorizer that opens the files which the data names")
    return model


def _is_trusted(kind: str) -> bool:
    if kind in _TRUSTED:
        return True
    module, _, name = kind.rpartition(".")
    path = module.split(".")
    if path[0] != "sklearn" or not _OUTSIDE_ESTIMATORS.isdisjoint(path):
        return False
    try:
        found = getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError):
        return False
    # A module also has the names that it imports from other libraries.
    if getattr(found, "__module__", None) != module:
        return False
    if isinstance(found, type):
        return name.lstrip("_")[:1].isupper()
    return module in _MODULES_OF_ARITHMETIC and not name.startswith("_")


def _boosters_to_call(content: bytes) -> list[str]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        schema = json.loads(archive.read("schema.json"))
    named = [(f"{node.get('__module__')}.{node.get('__class__')}", node.get("__loader__")) for node in _nodes(schema)]
    named += [(f"{node.get('module_path')}.{node.get('function')}", None) for node in _nodes(schema)]
    return sorted({kind for kind, loader in named if kind in _BOOSTERS and loader != "ObjectNode"})


def _nodes(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _nodes(item)
