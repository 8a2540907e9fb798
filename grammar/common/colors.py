"""Colours. The palette is Okabe and Ito's, which colour-blind readers can tell apart."""

import re

PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#7F7F7F", "#F0E442")
EVENT = "#8B0000"
NON_EVENT = "#00008B"
ACTUAL = "#000000"
SMOOTH = "#3366FF"
MARK = "#FF8C00"
GUIDE = "#8C8C8C"
GRADIENT = ("#132B43", "#56B1F7")
_WHERE_R_DIFFERS_FROM_CSS = {"grey": "#BEBEBE", "green": "#00FF00", "purple": "#A020F0", "maroon": "#B03060"}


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

    return "#" + "".join(f"{part:02X}" for part in ImageColor.getrgb(name)[:3])
