"""The models and slices that a diagnostic or a check covers."""

from ..common.spelling import canonical, fold
from ..errors import Location, SpecError, choices, quoted
from ..results import Slice
from ..spec.diagnostic import Scope
from ..study.study import Study


def models_in(scope: Scope, study: Study, at: Location) -> list[str]:
    for name in scope.models or ():
        if name not in study.models:
            raise SpecError(
                f"there is no model {quoted(name)}. {choices(name, study.models, 'The models are')}", *at, "models"
            )
    return list(dict.fromkeys(scope.models or study.models))


def slices_in(scope: Scope, slices: list[Slice], at: Location) -> list[Slice | None]:
    """The slices that a scope names; None stands for the whole."""
    if scope.within is None or scope.within == "whole":
        return [None, *(slices if scope.within is None else [])]
    if not slices:
        raise SpecError("`in` picks among slices, and the spec has no `slices`.", *at, "in")
    if scope.within == "each":
        return list(slices)
    found: list[Slice | None] = []
    for name, levels in scope.within.items():
        own = [part for part in slices if fold(part.field) == fold(name)]
        if not own:
            raise SpecError(
                f"{quoted(name)} is not sliced. {choices(name, (part.field for part in slices), '`slices` has')}",
                *at,
                "in",
            )
        for level in levels:
            matches = [part for part in own if part.level == level] or [
                part for part in own if canonical(part.level) == canonical(level)
            ]
            if len(matches) != 1:
                raise SpecError(
                    f"{quoted(name)} has no slice {quoted(level)}. {choices(level, (p.level for p in own))}", *at, "in"
                )
            found += matches
    return list(dict.fromkeys(found))
