"""`residuals`: how large the errors are, from low predictions to high."""

import numpy as np
from pydantic import Field

from .. import limits
from ..common import colors
from ..common.tables import Array, Table, stack, table_of
from ..common.words import number
from ..engines.requests import Key
from ..spec.diagnostic import Diagnostic, Recipe
from ..spec.options import Options
from ..stats.base import ROWS, Col, Result, Stat
from ..study.cuts import by_value
from ..study.group import View
from ..study.study import Setting
from ..study.tally import Tally, collapse
from ._parts import DIAGONAL, facet_by_model, layer

_PERCENTILES = (10, 25, 50, 75, 90)
_PREDICTED, _RESIDUAL = Col("Predicted {measure}"), Col("Actual minus predicted")


def _errors(view: View) -> tuple[Array, Array, Table]:
    ((score, outcome, sums),) = view.pairs([(view.score, Key(view.setting.rate(view.cell.target)))], ["n", "w"])
    return score, outcome - score, sums


def _shuffled(score: Array, residual: Array, seed: int) -> Array:
    """An order by a hash of the content. Equal rows lie side by side, so even steps give each its fair share."""
    hashes = (score + 0.0).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + (residual + 0.0).view(np.uint64)
    hashes = (hashes ^ (hashes >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9 + 2 * seed)
    order = np.argsort(hashes)
    # Whole numbers often share a hash, and would then keep the order in which the engine happened to give them.
    same_as_next = np.diff(hashes[order]) == 0
    tied = np.append(same_as_next, False) | np.append(False, same_as_next)
    rows = order[tied]
    order[tied] = rows[np.lexsort((score[rows], hashes[rows]))]
    return order


class BandOptions(Options):
    groups: int = Field(default=20, ge=1, le=limits.GROUPS, description="How many groups by score; ties stay together.")


class PointOptions(Options):
    sample_size: int = Field(default=3000, ge=1, le=limits.SAMPLE_SIZE, description="How many rows to draw as points.")


class ResidualBands(Stat, BandOptions):
    """Percentiles of outcome minus score, in groups by score."""

    name = "residual_bands"
    needs = ("continuous", "calibrated")
    columns = {"score_mean": _PREDICTED, "n": ROWS} | {
        f"q{p}": Col(f"Actual minus predicted, {p}th percentile") for p in _PERCENTILES
    }

    def compute(self, view: View) -> Result:
        score, residual, sums = view.once(_errors)
        rising = view.ranking.take(slice(None, None, -1))
        groups = rising.merge(by_value(rising, np.arange(1, self.groups) / self.groups))
        group = np.searchsorted(groups.key[:-1], score).astype(np.int16)
        members = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group, minlength=len(groups)))[:-1])
        rows = []
        for mean, count, own in zip(groups.score_mean, groups["n"], members, strict=True):
            if len(own):
                weights = sums["w"][own] if sums["w"].strides[0] else sums["w"][: len(own)]
                found = Tally(*collapse(residual[own], {"w": weights})).quantiles(np.array(_PERCENTILES) / 100)
                rows.append(table_of(dict(zip(self.columns, [mean, count, *found], strict=True))))
        return Result(stack(rows))


class ResidualPoints(Stat, PointOptions):
    """A seeded sample of rows, as score and outcome minus score."""

    name = "residual_points"
    needs = ("continuous", "calibrated")
    columns = {"score": _PREDICTED, "residual": _RESIDUAL}

    def compute(self, view: View) -> Result:
        score, residual, sums = view.once(_errors)
        order = _shuffled(score, residual, view.setting.spec.seed)
        rows, notes = sums["n"].sum(), []
        if rows <= self.sample_size:
            picked = np.repeat(order, sums["n"][order].astype(int))
        else:
            so_far = np.cumsum(sums["w"][order], dtype=float)
            picked = order[np.searchsorted(so_far, (np.arange(self.sample_size) + 0.5) * so_far[-1] / self.sample_size)]
            how = ", drawn by weight" * view.setting.weighted
            notes.append(
                f"The points are a sample of 1 in {number(rows / self.sample_size)} rows{how}; the bands use every row."
            )
        return Result({"score": score[picked], "residual": residual[picked]}, notes=notes)


class Residuals(Diagnostic, BandOptions, PointOptions):
    """Bands of outcome minus score along the score, over a sample of rows."""

    name = "residuals"
    guide = (
        "Points above zero were predicted too low. The bands should straddle zero all along; their height is "
        "the usual error."
    )

    def recipes(self, setting: Setting) -> list[Recipe]:
        bands = self.stat(ResidualBands)
        return [
            {
                "title": "Errors along the prediction",
                "caption": "The prediction misses the actual {measure} by {mae} on average, where the mean is "
                "{outcome_mean}.",
                "table": bands,
                "labels": {"subtitle": "Line: the median error. Bands: the middle 50% and 80% of errors"},
                "layers": [
                    layer(self.stat(ResidualPoints), "point", {"x": "score", "y": "residual"}, size=0.5, alpha=0.25),
                    layer(
                        bands,
                        "ribbon",
                        {"x": "score_mean", "ymin": "q10", "ymax": "q90"},
                        fill=colors.SMOOTH,
                        alpha=0.2,
                    ),
                    layer(
                        bands,
                        "ribbon",
                        {"x": "score_mean", "ymin": "q25", "ymax": "q75"},
                        fill=colors.SMOOTH,
                        alpha=0.3,
                    ),
                    DIAGONAL | {"geom": "hline", "yintercept": 0},
                    layer(bands, "line", {"x": "score_mean", "y": "q50"}, color=colors.SMOOTH, linewidth=0.9),
                ],
                **facet_by_model(setting),
            }
        ]
