"""Shares of a tally in bins of equal width."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ..common.tables import Array
from ..spec.options import Numbers
from ..study.group import Group
from ..study.running import Running
from ..study.tally import Tally
from .base import ROWS, SCORE, SHARE, Col, Stat, StatResult

_WIDEST_STEP = 0.1


def edges_for(low: float, high: float, bins: int, step: float = 0) -> Array:
    """For values that come in steps, each bin holds equally many of them."""
    if step:
        width = step * np.ceil((high - low + step) / step / bins - 1e-9)
        return np.asarray(low - step / 2 + width * np.arange(np.ceil((high - low + step) / width - 1e-9) + 1))
    pad = 0 if high > low else abs(low) / 100 or 0.01
    return np.linspace(low - pad, high + pad, bins + 1)


def step_of(values: Array) -> float:
    """The spacing of the even grid that these rising values lie on, or 0."""
    gaps = np.diff(values) if 1 < len(values) <= 2000 else np.zeros(1)
    return (
        float(gaps.min())
        if gaps.min() > 1e-100 and np.allclose(gaps / gaps.min(), np.rint(gaps / gaps.min()), atol=1e-6, rtol=0)
        else 0
    )


def _binned(rising: Tally, running: Running, edges: Array) -> Array:
    """Values beyond the edges fall in the end bins."""
    ends = np.append(np.searchsorted(rising.key, edges[1:-1], side="right"), len(rising))
    return np.diff(np.where(ends > 0, running[ends - 1], 0), prepend=0)


def shares(rising: Tally, edges: Array) -> Array:
    return np.asarray(_binned(rising, rising.cumulative_w, edges) / rising.cumulative_w.total)


class HistogramStat(Stat):
    """The distribution of the score."""

    name = "histogram"
    columns = {
        "start": SCORE,
        "end": SCORE,
        "score": SCORE,
        "share": SHARE,
        "n": ROWS,
        "height": Col("The share, scaled so that the tallest bar is a fifth of the score's range", "score"),
    }
    bins: int = Field(default=50, ge=1, le=500, description="How many bins.")

    edges: Numbers | None = Field(
        default=None, min_length=2, description="The bins' ends instead. Scores beyond them fall in the end bins."
    )

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.edges and ("bins" in self.model_fields_set or len(self.edges) < 2):
            raise ValueError("give either `bins`, or two or more `edges`.")
        return self

    def shows_outcomes(self) -> bool:
        return False

    def _edges(self, groups: list[Group]) -> Array:
        if self.edges:
            return np.array(self.edges)
        scores = [group.rising.key for group in groups]
        steps = {step_of(own) for own in scores}
        low, high = min(own[0] for own in scores), max(own[-1] for own in scores)
        step = steps.pop() if len(steps) == 1 else 0
        ceiling = groups[0].outcome.ceiling if all(group.model.calibrated for group in groups) else None
        if ceiling and step > _WIDEST_STEP * (1 + 1e-9):
            # A few probabilities are spikes, and not wide ranges.
            step = 0
        edges = edges_for(low, high, self.bins, step)
        return np.unique(np.clip(edges, 0, ceiling)) if ceiling else edges

    def on_shared_bins(self, wholes: list[Group]) -> Self:
        return self.model_copy(update={"edges": self._edges(wholes).tolist()})

    def compute(self, group: Group) -> StatResult:
        rising, edges = group.rising, self._edges([group])
        ends = rising.as_stored(edges) if self.edges else edges
        share = shares(rising, ends)
        table = {"start": edges[:-1], "end": edges[1:], "score": (edges[:-1] + edges[1:]) / 2, "share": share}
        table["n"] = _binned(rising, Running(rising["n"]), ends)
        return StatResult(table | {"height": share / share.max() * (edges[-1] - edges[0]) / 5})
