"""Finds fonts by name. matplotlib is imported only when one is asked for."""

import os
from contextlib import suppress
from dataclasses import dataclass

DEFAULT = "Arimo"
"""It comes as a dependency, and has Helvetica's widths."""
STAND_INS = ("Helvetica", "Arial", "Liberation Sans")
"""Fonts of the same widths, for where a figure is drawn by a browser."""


@dataclass(frozen=True)
class Font:
    family: str
    files: tuple[str, ...]
    """So that a process which draws need not search for them again."""


def find(name: str) -> Font | None:
    """In any letter case."""
    return _among_known(name) or _among_known(name, look_again=True)


def families() -> list[str]:
    from matplotlib.font_manager import fontManager

    return sorted({DEFAULT, *(entry.name for entry in fontManager.ttflist if os.path.exists(entry.fname))})


def in_css(family: str) -> str:
    """The name as it may stand between quotes in a style sheet."""
    return "".join(c if c == " " or (c.isascii() and c.isalnum()) else f"\\{ord(c):06x}" for c in family)


def make_known(files: list[str] | tuple[str, ...]) -> None:
    """Tells matplotlib of font files, for this process."""
    from matplotlib.font_manager import fontManager

    for file in sorted(set(files) - {entry.fname for entry in fontManager.ttflist}):
        # Some, such as bitmap fonts, cannot be drawn with.
        with suppress(OSError, RuntimeError, ValueError):
            fontManager.addfont(file)


def look_for_new() -> None:
    """matplotlib's own list is a cache, which lacks whatever was installed after its first use."""
    from matplotlib.font_manager import findSystemFonts

    make_known(findSystemFonts())


def _among_known(name: str, look_again: bool = False) -> Font | None:
    from matplotlib.font_manager import fontManager

    if look_again:
        look_for_new()
    named = [entry for entry in fontManager.ttflist if entry.name.casefold() == name.casefold()]
    files = sorted({entry.fname for entry in named if os.path.exists(entry.fname)})
    return Font(named[0].name, tuple(files)) if files else None
