"""Picks the points of a curve that are worth drawing. No number is ever computed from a thinned curve."""

import numpy as np

from ..common.tables import Array
from ..study.group import Group, per_group

MOST_POINTS = 1000
_GRID = 2500
_CLOSE = 3e-4
"""As a share of the panel: a quarter of a pixel."""


@per_group
def outline(group: Group) -> Array:
    """Entries of the ranking that trace every curve of it to a small part of a pixel: some thousands at most."""
    ranking = group.ranking
    if len(ranking) <= 4 * _GRID:
        return np.arange(len(ranking))
    sign = 1 if group.model.reversed else -1
    even = np.linspace(0, 1, _GRID)
    rising_scores = ranking.key[::sign]
    found = [
        ranking.positions(even),
        ranking.cumulative_wy.reaching(even * ranking.cumulative_wy.total),
        np.searchsorted(rising_scores, rising_scores[0] + even * (rising_scores[-1] - rising_scores[0])) * sign
        - (sign < 0),
        # Lift and precision divide by the rows so far, so they move fastest at the very top.
        np.geomspace(1, len(ranking), 2 * _GRID).astype(np.intp) - 1,
    ]
    found[2] %= len(ranking)
    entries = np.concatenate(found)
    return np.unique(np.clip(np.concatenate([entries, entries - 1, [len(ranking) - 1]]), 0, len(ranking) - 1))


def simplify(*columns: Array, keep: Array | None = None) -> Array:
    """Douglas and Peucker's method on all columns at once, each scaled to its range, so that any two can be drawn."""
    count = len(columns[0])
    if count <= MOST_POINTS:
        return np.arange(count)
    points = np.nan_to_num(np.array(columns, dtype=float))
    points /= np.where(spans := np.ptp(points, axis=1), spans, 1)[:, None]
    # Points that crowd towards each end keep the curve true on a log or logit axis as well.
    ends = np.geomspace(1, count, 40).astype(np.intp) - 1
    kept = np.unique(
        np.concatenate(
            [ends, count - 1 - ends, [0, count - 1], points.argmax(1), points.argmin(1), [] if keep is None else keep]
        )
    ).astype(np.intp)
    loose = np.arange(count - 1)
    while len(kept) < MOST_POINTS and len(loose):
        piece = np.searchsorted(kept, loose, side="right") - 1
        chord, offset = np.diff(points[:, kept])[:, piece], points[:, loose] - points[:, kept[piece]]
        along = np.clip((offset * chord).sum(0) / np.maximum((chord**2).sum(0), 1e-300), 0, 1)
        distance = ((offset - along * chord) ** 2).sum(0)
        starts = np.flatnonzero(np.diff(piece, prepend=-1))
        worst = np.repeat(np.maximum.reduceat(distance, starts), np.diff(starts, append=len(loose)))
        far = np.flatnonzero((distance == worst) & (distance > max(_CLOSE**2, worst.max() / 16)))
        far = far[np.unique(piece[far], return_index=True)[1]]
        kept = np.union1d(kept, loose[far[np.argsort(-distance[far], kind="stable")[: MOST_POINTS - len(kept)]]])
        loose = loose[worst > _CLOSE**2]
    return kept


def stairs(along: Array, across: Array | None = None) -> Array:
    """For a curve drawn as steps: the first point of each narrow cell of the shares `along`, and its extremes."""
    if len(along) <= MOST_POINTS:
        return np.arange(len(along))
    cells = np.floor(along * (MOST_POINTS - 10) / (1 if across is None else 2))
    starts = np.flatnonzero(np.diff(cells, prepend=-1))
    if across is not None:
        order = np.lexsort((across, cells))
        starts = order[np.concatenate([starts, starts - 1])]
    return np.unique(np.concatenate([starts, [0, len(along) - 1]]))
