"""Opens each of a spec's models."""

from pathlib import Path
from typing import Any

from .. import colors, files
from ..data.scores import Entry
from ..errors import SpecError, quoted
from ..sourcing import Sourcing
from ..spec.root import Model, ModelOptions, Spec
from . import load
from .objects import from_object
from .scorer import Scorer


def open_models(spec: Spec, sourcing: Sourcing) -> tuple[list[Entry], bool]:
    """The models that could be opened, and whether that is all of them."""
    given, named = sourcing.inputs.model, spec.named_models()
    for key in ("model", *ModelOptions.model_fields):
        if spec.models and key in spec.model_fields_set:
            sourcing.problems.add(f"with `models`, {quoted(key)} goes under the model that it belongs to.", key)
    if isinstance(given, dict):
        shared = named[0][1] if not spec.models and not spec.score else Model()
        named = named if spec.models or spec.score else []
        named += [(name, shared, ()) for name in given if name not in {known for known, _, _ in named}]
    elif given is not None and len(named) > 1:
        raise SpecError("the spec has several models, so pass `model` as a dict of name to fitted model.")
    if not 0 < len(named) <= len(colors.PALETTE):
        raise SpecError(f"a report takes from 1 to {len(colors.PALETTE)} models.")
    entries, opened = [], 0
    for name, model, at in named:
        scorer, place = None, (*at, "file" if model.file else "function") if at else ("model",)
        with sourcing.problems.gather(*place):
            scorer = _scorer(sourcing, model, given.get(name) if isinstance(given, dict) else given)
            if scorer and scorer.per_unit and not spec.exposure:
                raise SpecError(
                    "this model was fitted with an offset or an exposure, which is not passed to it. Add "
                    "`exposure` if it is one, or else pass a function that calls the model with its offset."
                )
            if scorer is None and not model.score:
                raise SpecError("there is nothing to assess. Add `score:` with a column of the data, or a `model:`.")
            if scorer:
                scorer.name, scorer.at = name, place
                scorer.features = scorer.features or list(map(str, model.features or ()))
            opened += 1
        if scorer or model.score:
            entries.append(Entry(name, model, at, scorer))
    return entries, opened == len(named)


def _scorer(sourcing: Sourcing, model: Model, fitted: Any) -> Scorer | None:
    base, allowed = sourcing.inputs.base, sourcing.inputs.allow_code
    if isinstance(fitted, str | Path):
        scorer = load.from_file(str(fitted), Path(), allowed)
        sourcing.trace("models", [Path(fitted)], str(fitted), in_spec=False, settles=False)
    elif fitted is not None:
        scorer = from_object(fitted)
        sourcing.patterns = None
    elif model.file:
        scorer = load.from_file(model.file, base, allowed)
        sourcing.trace("models", [base / model.file], model.file, in_spec=True, settles=not allowed)
    elif model.function:
        scorer = load.from_function(model.function, base, allowed)
        module = model.function.rpartition(":")[0].removesuffix(".py").replace(".", "/") + ".py"
        sourcing.trace("models", files.find(module, base), module, in_spec=True, settles=False)
    else:
        return None
    return scorer
