"""Shares of a tally in bins of equal width."""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from ..common.tables import Array, table_of
from ..study.tally import Tally
from .base import SCORE, Col, Result, Stat

if TYPE_CHECKING:
    from ..study.group import View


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


def shares(rising: Tally, edges: Array) -> Array:
    """Values beyond the edges fall in the end bins."""
    ends = np.append(np.searchsorted(rising.key, edges[1:-1], side="right"), len(rising))
    so_far = np.where(ends > 0, rising.cumulative_w[ends - 1], 0)
    return np.asarray(np.diff(so_far / so_far[-1], prepend=0))


class Histogram(Stat):
    """The distribution of the score."""

    name = "histogram"
    columns = {
        "start": SCORE,
        "end": SCORE,
        "score": SCORE,
        "share": Col("Share of {share_noun}", "percent"),
        "height": Col("The share, scaled so that the tallest bar is a fifth of the score's range", "score"),
    }
    bins: int = Field(default=50, ge=1, le=500, description="How many bins.")

    def compute(self, view: "View") -> Result:
        rising = view.ranking if view.model.reversed else view.ranking.take(slice(None, None, -1))
        edges = edges_for(rising.key[0], rising.key[-1], self.bins, step_of(rising.key))
        share = shares(rising, edges)
        height = share / share.max() * (edges[-1] - edges[0]) / 5
        return Result(
            table_of(
                {
                    "start": edges[:-1],
                    "end": edges[1:],
                    "score": (edges[:-1] + edges[1:]) / 2,
                    "share": share,
                    "height": height,
                }
            )
        )
