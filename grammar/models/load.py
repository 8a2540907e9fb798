"""Opens the model that a spec names. Only formats that run none of the file's code open without `--allow-code`."""

import importlib
import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import SpecError, first_line, listing, quoted, require
from .objects import from_object
from .onnx import from_onnx
from .scorer import Scorer

_PICKLES = (".pkl", ".pickle", ".joblib", ".jbl", ".sav")
_TRUSTED_TYPES = {
    "numpy.dtype",
    "collections.OrderedDict",
    "collections.defaultdict",
    "lightgbm.basic.Booster",
    "xgboost.core.Booster",
}
_TRUSTED_PATTERN = re.compile(
    r"(lightgbm|xgboost)\.sklearn\.[A-Z]\w+|sklearn\.(?!datasets|externals|utils|conftest)[\w.]+\._?[A-Z]\w+"
    r"|sklearn\.utils\._bunch\.Bunch|scipy\.interpolate\._bsplines\.BSpline"
)


def runs_code(file: str) -> bool:
    return any(suffix in _PICKLES for suffix in map(str.lower, Path(file).suffixes))


def _needs_permission(what: str, why: str) -> SpecError:
    return SpecError(f"{what} {why}, and a spec runs no code unless you allow it. If you trust it, add `--allow-code`.")


def from_file(name: str, base: Path, allow_code: bool) -> Scorer:
    path = base / name
    if runs_code(name) and not allow_code:
        raise _needs_permission(quoted(name), "is a pickle, which can run any code when it is opened")
    if not path.is_file():
        raise SpecError(f"there is no model file {quoted(name, 300)}; a path in a spec starts at the spec.")
    try:
        if runs_code(name):
            with _importable(base):
                return from_object(require("joblib", "models", "A pickled model").load(path))
        content = path.read_bytes()
        match path.suffix.lower():
            case ".onnx":
                return from_onnx(content)
            case ".skops":
                return from_object(_skops(content, name, allow_code))
            case _:
                return from_object(_booster(path, content))
    except SpecError:
        raise
    except Exception as error:
        raise SpecError(f"cannot open the model {quoted(name)}: {first_line(error)}") from error


def _skops(content: bytes, name: str, allow_code: bool) -> Any:
    skops = require("skops.io", "models", "A skops model")
    types = skops.get_untrusted_types(data=content)
    unknown = [kind for kind in types if kind not in _TRUSTED_TYPES and not _TRUSTED_PATTERN.fullmatch(kind)]
    if unknown and not allow_code:
        raise _needs_permission(quoted(name), f"holds types beyond the common estimators ({listing(unknown)})")
    return skops.load(io.BytesIO(content), trusted=types)


def _booster(path: Path, content: bytes) -> Any:
    """Each library's own file is known by how it starts, since all three use many endings."""
    if content.startswith(b"tree"):
        text = content.decode().replace("\r\n", "\n")
        if "end of trees" not in text:
            raise SpecError(f"the LightGBM model {quoted(path.name)} is cut short.")
        return require("lightgbm", "models", "A LightGBM model").Booster(model_str=text)
    as_json = path.suffix.lower() == ".json"
    if content.startswith(b"CBM1") or (as_json and "features_info" in json.loads(content)):
        model = require("catboost", "models", "A CatBoost model").CatBoost()
        return model.load_model(str(path), format="json" if as_json else "cbm")
    if content.lstrip().startswith(b"{"):
        return require("xgboost", "models", "An XGBoost model").Booster(model_file=bytearray(content))
    raise SpecError(
        f"{quoted(path.name)} is not a model format that modelgram knows: `.onnx`, `.skops`, or LightGBM's text, "
        f"XGBoost's JSON or UBJSON, or CatBoost's `.cbm`; and with `--allow-code`, {listing(_PICKLES)}."
    )


def from_function(name: str, base: Path, allow_code: bool) -> Scorer:
    module, _, attribute = name.rpartition(":")
    if not module:
        raise SpecError(f"`function` takes `module:name`; found {quoted(name)}.")
    if not allow_code:
        raise _needs_permission(quoted(name), "is Python code")
    try:
        with _importable(base):
            function: Callable[..., Any] = getattr(importlib.import_module(module.removesuffix(".py")), attribute)
    except (Exception, SystemExit) as error:
        raise SpecError(
            f"cannot import the model {quoted(name)}: {type(error).__name__}: {first_line(error)}"
        ) from error
    return from_object(function)


@contextmanager
def _importable(folder: Path) -> Iterator[None]:
    """Modules beside the spec can be imported, always afresh: an edit, or another spec's namesake, is never missed."""
    root = folder.resolve()
    before = set(sys.modules)
    saved = sys.dont_write_bytecode
    sys.path.insert(0, str(root))
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.dont_write_bytecode = saved
        sys.path.remove(str(root))
        for name in set(sys.modules) - before:
            top = root / name.partition(".")[0]
            origin = Path(getattr(sys.modules[name], "__file__", None) or "")
            if origin == top.with_suffix(".py") or origin.is_relative_to(top):
                del sys.modules[name]
