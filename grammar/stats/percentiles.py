"""Where the scores lie, in a form that suits an axis of any scale."""

import numpy as np

from ..study.group import Group
from .base import SCORE, Col, Stat, StatResult

_MIDDLES = (np.arange(100) + 0.5) / 100


class PercentilesStat(Stat):
    """The middle score of each hundredth of the rows, as for a `rug`."""

    name = "percentiles"
    columns = {"share": Col("Share of {share_noun} with this score or lower", "percent"), "score": SCORE}

    def shows_outcomes(self) -> bool:
        return False

    def compute(self, group: Group) -> StatResult:
        return StatResult({"share": _MIDDLES, "score": group.rising.quantiles(_MIDDLES)})
