"""The distribution of the score, as a smooth density and as a box."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ..common.tables import Array, table_of
from ..common.words import show
from ..spec.options import Options
from ..study.group import Group
from ..study.moments import kish
from ..study.tally import Tally
from .base import ROWS, SCORE, Col, Stat, StatResult, Undefined
from .crowding import TENTHS, past_the_tiny_scores, spreading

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

    def shows_outcomes(self) -> bool:
        return False

    def compute(self, group: Group) -> StatResult:
        scores = group.rising.key
        numbers = with_whiskers(quartiles(group), scores)
        notes = (
            ["Scores beyond the whiskers are not drawn."] if scores[0] < numbers[0] or scores[-1] > numbers[-1] else []
        )
        return StatResult(table_of(dict(zip(_BOX, numbers, strict=True)) | {"n": group.total["n"]}), notes=notes)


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
        "left_out": Col("A footnote, if there are scores under `start`", "text"),
    }
    range: tuple[float, float] | None = Field(
        default=None, description="Where the curve starts, ends and is reflected, if that is beyond the scores."
    )
    log: Literal["auto"] | bool = Field(
        default=False,
        description="The density of the score's logarithm, as a log axis needs; with `auto`, if the scores crowd.",
    )
    start: float | None = Field(
        default=None,
        gt=0,
        description="Leave out the scores under this. `log: auto` sets it where a few tiny ones would fill the axis.",
    )

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("`range` runs from low to high.")
        if self.range and self.log is True and self.range[0] <= 0:
            raise ValueError("with `log`, `range` must start above 0.")
        return self

    def shows_outcomes(self) -> bool:
        return False

    def suited_to(self, wholes: list[Group]) -> Self:
        if self.log != "auto":
            return self
        typical = np.concatenate([[], *(whole.rising.quantiles(TENTHS) for whole in wholes)])
        lowest = [whole.rising.key[0] for whole in wholes]
        starts = [past_the_tiny_scores(whole, least) for whole, least in zip(wholes, lowest, strict=True)]
        ends = np.array([*(self.range or []), *starts, *(whole.rising.key[-1] for whole in wholes)])
        if spreading(typical, ends, ["log10"], are_rows=True) != "log10":
            return self.model_copy(update={"log": False})
        start = float(min(starts)) if min(starts) > min(lowest) else None
        return self.model_copy(update={"log": True, "start": self.start or start})

    def on_shared_bins(self, wholes: list[Group]) -> Self:
        ends = [self._ends(whole, self._bandwidth(whole)) for whole in wholes if not self._why_undefined(whole)]
        if not ends:
            return self
        return self.model_copy(update={"range": tuple(self._scores(np.array([np.min(ends), np.max(ends)])).tolist())})

    def _places(self, scores: Array) -> Array:
        """Where scores lie on the scale that is smoothed."""
        if self.start:
            scores = np.maximum(scores, self.start, dtype=float)
        return np.log10(scores) if self.log else scores

    def _scores(self, places: Array) -> Array:
        return 10**places if self.log else places

    def _why_undefined(self, group: Group) -> str | None:
        if len(group.ranking) < 2:
            return "Every row has the same score, so there is no density."
        if self.start and group.rising.key[-1] <= self.start:
            return "No score is above where the density starts."
        if self.log and not self.start and group.rising.key[0] <= 0:
            return "Some scores are 0 or less, so there is no density on a log scale."
        return None

    def _bandwidth(self, group: Group) -> float:
        """R's `bw.nrd0`, on the effective number of rows."""
        rising, size, weight = group.rising, float(kish(group.total)[0]), group.total["w"][0]
        mean = sum(float(part["w"] @ self._places(part.key)) for part in rising.chunks()) / weight
        squares = sum(float(part["w"] @ (self._places(part.key) - mean) ** 2) for part in rising.chunks())
        deviation = np.sqrt(squares / weight * size / max(size - 1, 1))
        lower, _, upper = self._places(quartiles(group))
        return float(self.adjust * 0.9 * (min(deviation, (upper - lower) / 1.34) or deviation) * size**-0.2)

    def _ends(self, group: Group, bandwidth: float) -> tuple[float, float]:
        least, most = self._places(group.rising.key[[0, -1]]).tolist()
        if self.range:
            start, stop = self._places(np.array(self.range)).tolist()
            return min(start, least), max(stop, most)
        start, stop = least - _TAIL * bandwidth, most + _TAIL * bandwidth
        if least >= 0 and not self.log:
            start = max(start, 0)
        if self.start:
            start = max(start, float(self._places(np.array(self.start))))
        if group.model.calibrated and group.outcome.ceiling:
            stop = min(stop, float(self._places(np.array(group.outcome.ceiling))))
        return start, stop

    def compute(self, group: Group) -> StatResult:
        if reason := self._why_undefined(group):
            raise Undefined(reason)
        bandwidth, notes = self._bandwidth(group), []
        grid, step = np.linspace(*self._ends(group, bandwidth), _GRID, retstep=True)
        if not step > 0:
            raise Undefined("The scores lie too close together for a density.")
        if bandwidth < step:
            bandwidth = float(step)
            notes.append("Most scores crowd into a small part of their range, so the density is smoothed more there.")
        density = _smoothed(self._binned(group.rising, grid), bandwidth / step) / step
        lower, median, upper = quartiles(group)
        values: dict[str, object] = {"median": median, "lower_quartile": lower, "upper_quartile": upper}
        values |= {"bandwidth": bandwidth, "left_out": self._left_out(group)}
        table = {"score": self._scores(grid), "density": density, "count": density * group.total["w"][0]}
        return StatResult(table, values, notes, transforms={"score": "log10" if self.log else "identity"})

    def _left_out(self, group: Group) -> str | None:
        if not self.start or group.rising.key[0] >= self.start:
            return None
        return f"Scores under {show(self.start, group.model.format)} are left out."

    def _binned(self, rising: Tally, grid: Array) -> Array:
        """Each grid point's share of the weight. A score is shared between the two points beside it."""
        weights = np.zeros(len(grid))
        first = int(np.searchsorted(rising.key, self.start)) if self.start else 0
        for part in rising.take(slice(first, None)).chunks():
            place = np.clip((self._places(part.key) - grid[0]) / (grid[1] - grid[0]), 0, len(grid) - 1)
            below = np.minimum(place.astype(np.intp), len(grid) - 2)
            weights += np.bincount(below, part["w"] * (below + 1 - place), len(grid))
            weights += np.bincount(below + 1, part["w"] * (place - below), len(grid))
        return np.asarray(weights / rising["w"].sum(dtype=float))


def _smoothed(shares: Array, width: float) -> Array:
    """What the kernel would spread past either end is folded back, so that the area stays 1."""
    reach = int(np.ceil(5 * width))
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    # An end point coincides with its own mirror image.
    doubled = shares * np.concatenate([[2], np.ones(len(shares) - 2), [2]])
    return np.convolve(np.pad(doubled, reach, mode="reflect"), kernel / kernel.sum(), mode="valid")
