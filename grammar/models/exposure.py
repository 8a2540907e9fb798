"""Checks that a model's output is the rate for one unit of the spec's exposure."""

import math

from ..common.words import number
from ..errors import SpecError, quoted
from .scorer import Scorer

_OTHER_UNIT = 1.5
"""Mean exposures that differ by less than this factor are taken to be in the same unit."""


def probably_totals(scorer: Scorer, exposure: str) -> SpecError:
    return scorer.fault(
        f"takes the exposure {quoted(exposure)} as a feature, so it probably predicts totals, and with `exposure` a "
        "score must be the rate for one unit. If it predicts totals, remove `exposure` and give the outcome `type: "
        f"continuous`; or pass a function that divides its output by {quoted(exposure)}, with `offset: false`. If "
        "its output is the rate, add `offset: false`; if it was fitted with log(exposure) as its offset, `offset: "
        "true`."
    )


def require_same_unit(scorer: Scorer, exposure: str, mean: float, actual_over_expected: float) -> None:
    """In another unit, both the exposures and the outcome's rate are off by one factor. Other rows move only one."""
    assert scorer.fitted_exposure
    if actual_over_expected <= 0:
        return
    scale, misfit = math.log(scorer.fitted_exposure / mean), math.log(actual_over_expected)
    if abs(scale) < math.log(_OTHER_UNIT) or abs(misfit) <= abs(misfit - scale):
        return
    raise scorer.fault(
        f"seems to have been fitted with its exposure in another unit than {quoted(exposure)}: the mean was "
        f"{number(scorer.fitted_exposure, 3)} and is now {number(mean, 3)}, and the outcome is "
        f"{number(actual_over_expected, 3)} times what it expects. Give `exposure` in the model's unit, under "
        "`data.columns`; or, if the unit is the same, add `offset: true`."
    )
