"""Users' text, as matplotlib must be given it."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...grammar.common.lettering import printable


def plain(text: str) -> str:
    """Matplotlib reads `$...$` as maths, and has no glyphs for control characters."""
    return printable(text).replace("$", r"\$")


def relabelled(levels: Iterable[str], labels: Mapping[Any, str]) -> dict[str, str]:
    """The text to show for each level that cannot be shown as it is."""
    shown = {level: plain(labels.get(level, level)) for level in levels}
    return {level: text for level, text in shown.items() if text != level}
