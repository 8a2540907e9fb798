"""The distribution of the score, as a smooth density and as a box."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from ..common.tables import Array, table_of
from ..spec.options import Options
from ..study.group import Group
from ..study.tally import Tally
from ..study.variance import kish
from .base import ROWS, SCORE, Col, Stat, StatResult, Undefined

_GRID = 512
_TAIL = 3
"""How many bandwidths the curve runs past the last score."""
_BOX = ("ymin", "lower", "middle", "upper", "ymax")
_SIDEWAYS_BOX = ("xmin", "xlower", "xmiddle", "xupper", "xmax")
_BOX_TITLES = ("low whisker", "lower quartile", "median", "upper quartile", "high whisker")
BOX_AES = {"boxplot": [dict(zip(names, _BOX, strict=True)) for names in (_BOX, _SIDEWAYS_BOX)]}


def box_columns(title: str) -> dict[str, Col]:
    return {name: Col(f"{title}, {part}", "score") for name, part in zip(_BOX, _BOX_TITLES, strict=True)}


def with_whiskers(quartiles: Array, values: Array) -> Array:
    """A box's five numbers. The whiskers reach the furthest values within 1.5 times its height."""
    lower, middle, upper = quartiles
    near = values[(values >= lower - 1.5 * (upper - lower)) & (values <= upper + 1.5 * (upper - lower))]
    return np.array([near.min(initial=lower), lower, middle, upper, near.max(initial=upper)])


def quartiles(group: Group) -> Array:
    """As `summary` gives them: the least scores with a quarter, half and three quarters of the weight at or below."""
    return group.rising.quantiles(np.array([0.25, 0.5, 0.75]))


class QuantilesStat(Stat):
    """The score's quartiles and whiskers, in one row. A `boxplot` maps them by default."""

    name = "quantiles"
    one_row = True
    columns = box_columns("{score_name}") | {"middle": SCORE, "n": ROWS}
    default_aes = BOX_AES

    def compute(self, group: Group) -> StatResult:
        numbers = with_whiskers(quartiles(group), group.ranking.key)
        return StatResult(table_of(dict(zip(_BOX, numbers, strict=True)) | {"n": group.total["n"]}))


class DensityOptions(Options):
    adjust: float = Field(default=1, gt=0, le=100, description="Multiplies the bandwidth; higher is smoother.")


class DensityStat(Stat, DensityOptions):
    """A Gaussian kernel density of the score, with Silverman's bandwidth. A probability's is reflected at 0 and 1."""

    name = "density"
    columns = {"score": SCORE, "density": Col("Density"), "count": Col("Density times the number of {share_noun}")}
    values = {
        "median": Col("The median score", "score"),
        "lower_quartile": Col("The lower quartile", "score"),
        "upper_quartile": Col("The upper quartile", "score"),
        "bandwidth": Col("The kernel's standard deviation"),
    }
    range: tuple[float, float] | None = Field(
        default=None, description="Where the curve starts and ends, if that is beyond the scores."
    )

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("`range` runs from low to high.")
        return self

    def on_shared_bins(self, wholes: list[Group]) -> Self:
        ends = [self._ends(whole, self._bandwidth(whole)) for whole in wholes if len(whole.ranking) > 1]
        return self.model_copy(update={"range": (float(np.min(ends)), float(np.max(ends)))}) if ends else self

    def _bandwidth(self, group: Group) -> float:
        """R's `bw.nrd0`, on the effective number of rows."""
        rising, size = group.rising, float(kish(group.total)[0])
        mean, weight = group.total.score_mean[0], group.total["w"][0]
        squares = sum(float(part["w"] @ (part.key - mean) ** 2) for part in rising.chunks())
        deviation = np.sqrt(squares / weight * size / max(size - 1, 1))
        lower, _, upper = quartiles(group)
        return float(self.adjust * 0.9 * (min(deviation, (upper - lower) / 1.34) or deviation) * size**-0.2)

    def _ends(self, group: Group, bandwidth: float) -> tuple[float, float]:
        least, most = group.rising.key[[0, -1]].tolist()
        if self.range:
            return min(self.range[0], least), max(self.range[1], most)
        start, stop = least - _TAIL * bandwidth, most + _TAIL * bandwidth
        if least >= 0:
            start = max(start, 0)
        if group.model.calibrated and group.outcome.ceiling:
            stop = min(stop, group.outcome.ceiling)
        return start, stop

    def compute(self, group: Group) -> StatResult:
        if len(group.ranking) < 2:
            raise Undefined("Every row has the same score, so there is no density.")
        bandwidth, notes = self._bandwidth(group), []
        grid, step = np.linspace(*self._ends(group, bandwidth), _GRID, retstep=True)
        if not step > 0:
            raise Undefined("The scores lie too close together for a density.")
        if bandwidth < step:
            bandwidth = float(step)
            notes.append("Most scores crowd into a small part of their range, so the density is smoothed more there.")
        density = _smoothed(_binned(group.rising, grid), bandwidth / step) / step
        lower, median, upper = quartiles(group)
        values = {"median": median, "lower_quartile": lower, "upper_quartile": upper, "bandwidth": bandwidth}
        return StatResult({"score": grid, "density": density, "count": density * group.total["w"][0]}, values, notes)


def _binned(rising: Tally, grid: Array) -> Array:
    """Each grid point's share of the weight. A score is shared between the two points beside it."""
    weights = np.zeros(len(grid))
    for part in rising.chunks():
        place = np.clip((part.key - grid[0]) / (grid[1] - grid[0]), 0, len(grid) - 1)
        below = np.minimum(place.astype(np.intp), len(grid) - 2)
        weights += np.bincount(below, part["w"] * (below + 1 - place), len(grid))
        weights += np.bincount(below + 1, part["w"] * (place - below), len(grid))
    return np.asarray(weights / weights.sum())


def _smoothed(shares: Array, width: float) -> Array:
    """What the kernel would spread past either end is folded back, so that the area stays 1."""
    reach = int(np.ceil(5 * width))
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    # An end point coincides with its own mirror image.
    doubled = shares * np.concatenate([[2], np.ones(len(shares) - 2), [2]])
    return np.convolve(np.pad(doubled, reach, mode="reflect"), kernel / kernel.sum(), mode="valid")
