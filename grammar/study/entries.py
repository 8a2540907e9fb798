"""Opens each of a spec's models."""

from pathlib import Path
from typing import Any

from ..errors import Location, SpecError, quoted
from ..models import load
from ..models.fitting import Fitting
from ..models.objects import from_object
from ..models.scorer import Scorer
from ..read.sourcing import Sourcing
from ..spec.root import Model, ModelOptions, Spec, require_room_for
from .scores import Entry


def open_models(spec: Spec, sourcing: Sourcing) -> tuple[list[Entry], bool]:
    """The models that could be opened, and whether that is all of them."""
    _check_places(spec, sourcing)
    given = sourcing.inputs.model
    entries, opened = [], 0
    named = _named_models(spec, given)
    for name, model, at in named:
        scorer = None
        place = (*at, "file" if model.file else "function") if at else ("model",)
        with sourcing.problems.gather(*place):
            fitting = Fitting(model.offset, model.missing, spec.exposure, bool(model.score), at or _own_place(spec))
            fitting.require_exposure()
            scorer = _scorer(sourcing, model, given.get(name) if isinstance(given, dict) else given, fitting)
            if scorer:
                scorer.name, scorer.at = name, place
            else:
                _check_score_alone(model, fitting)
            opened += 1
        if scorer or model.score:
            entries.append(Entry(name, model, at, scorer, spec.exposure, sourcing.inputs.is_from_files))
    return entries, opened == len(named)


def _check_places(spec: Spec, sourcing: Sourcing) -> None:
    for key in ("model", *ModelOptions.model_fields):
        if key not in spec.model_fields_set:
            continue
        if spec.models:
            sourcing.problems.add(f"with `models`, {quoted(key)} goes under the model that it belongs to.", key)
        elif spec.model and getattr(spec.model, key, None) not in (None, getattr(spec, key)):
            sourcing.problems.add(f"{quoted(key)} has another value under `model`. Keep one.", key)


def _own_place(spec: Spec) -> Location:
    """A single model's `offset` and `missing` may be at the top of the spec, or under `model`."""
    return ("model",) if spec.model and spec.model.model_fields_set & {"offset", "missing"} else ()


def _named_models(spec: Spec, given: Any) -> list[tuple[str, Model, Location]]:
    """The spec's models, and then any others that were passed by name."""
    named = spec.named_models()
    if not isinstance(given, dict):
        if given is not None and len(named) > 1:
            raise SpecError("the spec has several models, so pass `model` as a dict of name to fitted model.")
        return named
    shared = Model()
    if not spec.models and not spec.score:
        shared, named = named[0][1], []
    named += [(name, shared, ()) for name in given if name not in {known for known, _, _ in named}]
    if not named:
        raise SpecError("`model` is an empty dict, so there is nothing to assess.")
    try:
        require_room_for(len(named))
    except ValueError as error:
        raise SpecError(str(error)) from None
    return named


def _check_score_alone(model: Model, fitting: Fitting) -> None:
    if not model.score:
        raise SpecError("there is nothing to assess. Add `score:` with a column of the data, or a `model:`.")
    fitting.refuse_offset("a column of scores")
    fitting.refuse_missing("a column of scores")


def _scorer(sourcing: Sourcing, model: Model, fitted: Any, fitting: Fitting) -> Scorer | None:
    base, allowed = sourcing.inputs.base, sourcing.inputs.allow_code
    if isinstance(fitted, str | Path):
        sourcing.trace("models", _if_a_file(Path(fitted)), str(fitted), in_spec=False, self_contained=False)
        return load.from_file(str(fitted), Path(), allowed, fitting)
    if fitted is not None:
        sourcing.patterns = None
        return from_object(fitted, fitting)
    if model.file:
        sourcing.trace("models", _if_a_file(base / model.file), model.file, in_spec=True, self_contained=not allowed)
        return load.from_file(model.file, base, allowed, fitting)
    if model.function:
        folder, slash, dotted = model.function.rpartition(":")[0].rpartition("/")
        module = folder + slash + dotted.removesuffix(".py").replace(".", "/") + ".py"
        sourcing.trace("models", _if_a_file(base / module), module, in_spec=True, self_contained=False)
        return load.from_function(model.function, base, allowed, fitting)
    return None


def _if_a_file(path: Path) -> list[Path]:
    return [path] if path.is_file() else []
