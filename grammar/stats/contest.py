"""Which of two models lies closer to the outcome, group by group."""

import numpy as np

from ..common.tables import Table
from ..common.words import series


def contest_values(groups: Table, model: str, first: str) -> dict[str, object]:
    actual = groups["outcome_mean"]
    lead = np.abs(groups["first_mean"] - actual) - np.abs(groups["score_mean"] - actual)
    # Equal predictions may differ by the rounding of their sums.
    noise = 1e-9 * np.maximum(np.abs(groups["first_mean"]), np.abs(actual))
    wins = {model: int(np.count_nonzero(lead > noise)), first: int(np.count_nonzero(lead < -noise))}
    return {"closer": wins[model], "groups": len(lead), "contest": _in_words(wins, len(lead))}


def _in_words(wins: dict[str, int], groups: int) -> str:
    leader, other = sorted(wins, key=lambda name: -wins[name])
    ties = groups - sum(wins.values())
    everywhere = "the only group" if groups == 1 else "every group"
    if ties == groups:
        return f"{leader} and {other} are equally close in {everywhere}"
    if wins[leader] == groups:
        return f"{leader} is closer than {other} in {everywhere}"
    parts = [f"{leader} is closer in {wins[leader]} of {groups} groups", f"{other} in {wins[other] or 'none'}"]
    if ties:
        parts.append(f"they tie in {ties}")
    return series(parts)
