"""Where along a ranking enough rows are selected for their rate to mean something."""

import numpy as np

from ..common.tables import Array, texts
from ..study.group import Group, per_group
from .base import Col

SUPPORT = Col("`few` where so little is selected that its rate leaps about by chance, and else `enough`", "text")
SUPPORT_LEVELS = {"support": ["few", "enough"]}
_FEWEST_ROWS, _FEWEST_EVENTS = 50, 20
_FEWEST_EXPECTED = 5
"""Events at the overall rate. Among so many rows, a lack of events is itself a finding."""
_DEEPEST = 0.1
"""However small the data, only this share of it counts as few."""


@per_group
def first_steady(group: Group) -> tuple[int, float]:
    """The first entry of the ranking that selects enough, and the share of the weight at which a curve may start."""
    ranking = group.ranking
    rate = group.total["nonzero"][0] / group.total["n"][0]
    deepest = int(ranking.positions(np.array([_DEEPEST]))[0])
    entry = rows = events = 0
    for part in ranking.take(slice(deepest + 1)).chunks():
        so_far, found = rows + np.cumsum(part["n"]), events + np.cumsum(part["nonzero"])
        is_enough = (so_far >= _FEWEST_ROWS) & ((found >= _FEWEST_EVENTS) | (so_far * rate >= _FEWEST_EXPECTED))
        if is_enough.any():
            entry += int(is_enough.argmax())
            break
        entry, rows, events = entry + len(part), so_far[-1], found[-1]
    entry = min(entry, deepest)
    # The rate is the same throughout the first run of tied scores.
    depth = float(ranking.cumulative_w[np.array([entry])][0] / ranking.cumulative_w.total) if entry else 0.0
    return entry, min(depth, _DEEPEST)


def support(is_enough: Array) -> Array:
    return texts("enough" if enough else "few" for enough in is_enough)


def unsteady(group: Group, treatment: str) -> str | None:
    """A footnote on what is done with the start of a curve, if too few rows are selected there."""
    if not first_steady(group)[0]:
        return None
    return f"{treatment} where too few {group.study.spec.nouns.rows} are selected."
