"""Validates a document, keeping as much of a faulty spec as can still be checked against its data."""

from pathlib import Path

from pydantic import ValidationError

from ..errors import Location, Problem, SpecError
from .document import Document
from .extending import move_paths, with_extended
from .layers import FacetSpec, LayerSpec
from .recipes import with_recipes_written_out
from .root import Spec
from .scales import Labels, Scale, Scales
from .theme import ThemeSpec

_ESSENTIAL = ("data", "outcome", "score", "model", "models", "exposure")


def written_out(document: Document, base: Path) -> Document:
    """With neither `extends` nor `recipes`. `base` is the spec's folder."""
    return with_recipes_written_out(with_extended(document, base))


def validate(document: Document) -> tuple[Spec, list[Problem]]:
    """The spec and the faults found in it. Faulty parts are cut from the document, so that the rest can go on."""
    # Every diagnostic has these. Once built they are reused, and pydantic would otherwise build them again for each.
    for shared in (Scale, Scales, Labels, LayerSpec, FacetSpec, ThemeSpec):
        shared.model_rebuild()
    problems = list(document.problems)
    while True:
        try:
            spec = Spec.model_validate(document.root.plain())
            return Spec.model_validate(document.root.plain()) if move_paths(spec, document) else spec, problems
        except ValidationError as error:
            faults = error.errors()
        problems += [document.place(Problem(fault["msg"], fault["loc"])) for fault in faults]
        if not _cut(document, [(fault["loc"], fault["type"] == "unknown_key") for fault in faults]):
            raise SpecError(problems)


def _cut(document: Document, faults: list[tuple[Location, bool]]) -> bool:
    """Remove each unknown key, and the entry around each other fault. False if nothing usable is left."""
    doomed = []
    for at, unknown in faults:
        trail = document.root.trail(at)
        if not trail or (at[0] in _ESSENTIAL and not unknown):
            return False
        entry = 1 if len(trail) > 1 and isinstance(trail[1][1], int) else 0
        doomed.append(trail[-1] if unknown else trail[entry])
    for parent, key, child in doomed:
        if isinstance(parent.value, list):
            parent.value = [node for node in parent.value if node is not child]
        elif isinstance(parent.value, dict):
            parent.value.pop(str(key), None)
    return True
