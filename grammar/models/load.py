"""Opens the model that a spec names. Only formats that run none of the file's code open without `--allow-code`."""

import importlib
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import SpecError, first_line, listing, quoted, require
from . import xgboost_version
from .fitting import Fitting
from .objects import from_object
from .permission import needs_permission
from .scorer import Scorer

_PICKLES = (".pkl", ".pickle", ".joblib", ".jbl", ".sav")


def runs_code(file: str) -> bool:
    return any(suffix in _PICKLES for suffix in map(str.lower, Path(file).suffixes))


def from_file(name: str, base: Path, allow_code: bool, fitting: Fitting) -> Scorer:
    path = base / name
    if runs_code(name) and not allow_code:
        raise needs_permission(quoted(name), "is a pickle, which can run any code when it is opened")
    if not path.is_file():
        raise SpecError(f"there is no model file {quoted(name, 300)}; a path in a spec starts at the spec.")
    try:
        if path.suffix.lower() == ".onnx" and not runs_code(name):
            from .onnx import from_onnx

            return from_onnx(path.read_bytes(), fitting)
        model = _fitted_object(name, base, allow_code)
        xgboost_version.refuse_newer_file(path)
        return from_object(model, fitting)
    except SpecError:
        raise
    except Exception as error:
        raise SpecError(f"cannot open the model {quoted(name)}: {first_line(error)}") from error


def _fitted_object(name: str, base: Path, allow_code: bool) -> Any:
    path = base / name
    if runs_code(name):
        with _importable(base):
            return require("joblib", "sklearn", "A pickled model").load(path)
    if path.suffix.lower() == ".skops":
        from . import skops

        return skops.load(path.read_bytes(), name, allow_code)
    return _booster(path, path.read_bytes())


def _booster(path: Path, content: bytes) -> Any:
    """Each library's own file is known by how it starts, since all three use many endings."""
    if content.startswith(b"tree"):
        text = content.decode().replace("\r\n", "\n")
        if "end of trees" not in text:
            raise SpecError(f"the LightGBM model {quoted(path.name)} is cut short.")
        return require("lightgbm", "lightgbm", "A LightGBM model").Booster(model_str=text)
    as_json = path.suffix.lower() == ".json"
    if content.startswith(b"CBM1") or (as_json and "features_info" in json.loads(content)):
        model = require("catboost", "catboost", "A CatBoost model").CatBoost()
        return model.load_model(str(path), format="json" if as_json else "cbm")
    if content.lstrip().startswith(b"{"):
        return require("xgboost", "xgboost", "An XGBoost model").Booster(model_file=bytearray(content))
    raise SpecError(
        f"{quoted(path.name)} is not a model format that modelgram knows: `.onnx`, `.skops`, or LightGBM's text, "
        f"XGBoost's JSON or UBJSON, or CatBoost's `.cbm`; and with `--allow-code`, {listing(_PICKLES)}."
    )


def from_function(name: str, base: Path, allow_code: bool, fitting: Fitting) -> Scorer:
    module, _, attribute = name.rpartition(":")
    if not module:
        raise SpecError(f"`function` takes `module:name`; found {quoted(name)}.")
    if not allow_code:
        raise needs_permission(quoted(name), "is Python code")
    # A function that stands in a file which the spec extends has that file's folder in front.
    folder, _, module = module.rpartition("/")
    try:
        with _importable(base / Path(folder).expanduser()):
            function: Callable[..., Any] = getattr(importlib.import_module(module.removesuffix(".py")), attribute)
    except (Exception, SystemExit) as error:
        raise SpecError(
            f"cannot import the model {quoted(name)}: {type(error).__name__}: {first_line(error)}"
        ) from error
    return from_object(function, fitting)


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
