"""Colours. The palette is Okabe and Ito's, which colour-blind readers can tell apart."""

import colorsys
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#7F7F7F", "#F0E442")
EVENT = "#8B0000"
NON_EVENT = "#00008B"
ACTUAL = "#000000"
SMOOTH = "#3366FF"
MARK = "#FF8C00"
GUIDE = "#8C8C8C"
GRADIENT = ("#132B43", "#56B1F7")
FILL_GRADIENT = ("#F2F7FC", "#4A98D3")
DIVERGING = ("#4393C3", "#F7F7F7", "#D6604D")
"""These two are light enough throughout for black text."""
_VIRIDIS = ("#440154", "#3B528B", "#21918C", "#5EC962", "#D8C219")
"""Its yellow end is darkened, so that a line shows on a grey panel."""
_TOLD_APART = 130
"""The distance in red, green and blue at which two colours are not taken for each other."""
_WHERE_R_DIFFERS_FROM_CSS = {"grey": "#BEBEBE", "green": "#00FF00", "purple": "#A020F0", "maroon": "#B03060"}


@dataclass(frozen=True)
class Palette:
    """The colours of a figure's series: a theme's own, or else the usual ones."""

    own: tuple[str, ...] = ()

    @property
    def series(self) -> list[str]:
        """The theme's, and then those of the usual ones that are unlike all of them."""
        unlike = [c for c in PALETTE if all(math.dist(_parts(c), _parts(own)) > _TOLD_APART for own in self.own)]
        return [*self.own, *unlike]

    @property
    def lone(self) -> str | None:
        """Of a series that has no other beside it. None leaves it black or grey."""
        return self.own[0] if self.own else None

    def in_place_of(self, usual: str) -> str:
        """What stands for one of the colours that have a meaning, such as `EVENT`."""
        if usual == ACTUAL and any(math.dist(_parts(ACTUAL), _parts(own)) <= _TOLD_APART for own in self.own):
            return GUIDE
        place = {NON_EVENT: 0, SMOOTH: 0, EVENT: 1}.get(usual)
        return self.series[place] if self.own and place is not None else usual

    def distinct(self, count: int) -> list[str]:
        """The first so many, or for more levels than that, the theme's and then colours round the wheel."""
        if count <= len(self.series):
            return self.series[:count]
        wheel = (colorsys.hls_to_rgb(index / count, 0.35 + 0.2 * (index % 2), 0.7) for index in range(count))
        others = [_as_hex(round(part * 255) for part in rgb) for rgb in wheel]
        for own in self.own:
            distances = [math.dist(_parts(own), _parts(other)) for other in others]
            del others[distances.index(min(distances))]
        return [*self.own, *others]

    def ordered(self, count: int) -> list[str]:
        """For levels that have an order: the theme's own if they are enough, and else a ramp."""
        return self.distinct(count) if count <= max(len(self.own), 2) else ramp(count)


def of_outcome(event: str, others: str) -> dict[str, str]:
    return {event: EVENT, others: NON_EVENT}


def ramp(count: int) -> list[str]:
    """Evenly spaced colours for levels that have an order."""
    stops = list(map(_parts, _VIRIDIS))
    found = []
    for index in range(count):
        step, share = divmod(index / max(count - 1, 1) * (len(stops) - 1) * 0.999, 1)
        mixed = (round(a + (b - a) * share) for a, b in zip(stops[int(step)], stops[int(step) + 1], strict=True))
        found.append(_as_hex(mixed))
    return found


def _parts(color: str) -> list[int]:
    return [int(color[at : at + 2], 16) for at in (1, 3, 5)]


def _as_hex(parts: Iterable[int]) -> str:
    return "#" + "".join(f"{part:02X}" for part in parts)


def to_hex(color: str) -> str:
    """A hex code, a CSS name or one of R's greys (`grey40`) as `#RRGGBB`."""
    name = color.lower().replace(" ", "").replace("gray", "grey")
    if re.fullmatch(r"#[0-9a-f]{6}", name):
        return name.upper()
    if grey := re.fullmatch(r"grey(100|\d\d?)", name):
        return "#" + f"{round(int(grey[1]) * 2.55):02X}" * 3
    if name in _WHERE_R_DIFFERS_FROM_CSS:
        return _WHERE_R_DIFFERS_FROM_CSS[name]
    from PIL import ImageColor

    return _as_hex(ImageColor.getrgb(name)[:3])
