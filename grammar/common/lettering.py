"""Fits text into space, without a font at hand. Widths are Helvetica's, rounded up."""

import re
import unicodedata
from functools import cache

LINE = 1.25
_EMS = {
    "ijl'|": 0.24,
    " ftI.,:;!/[]": 0.29,
    "r()-": 0.35,
    "cksvxyzJ": 0.51,
    "≤≥<>=+#": 0.6,
    "ABEFKLPSTVXYZ&": 0.67,
    "wCDHNRU": 0.74,
    "mM": 0.85,
    "%": 0.9,
    "W@…—": 1.02,
}


@cache
def _em(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    usual = 0.79 if character.isupper() else 0.57 if character.isascii() else 0.63
    return next((em for alike, em in _EMS.items() if character in alike), usual)


def width(text: str, points: float) -> float:
    """In inches, of the longest line."""
    return max(sum(map(_em, line)) for line in text.split("\n")) * points / 72


def height(text: str, points: float) -> float:
    return (text.count("\n") + 1) * points * LINE / 72 if text else 0


def wrap(text: str, inches: float, points: float, most_lines: int | None = None) -> str:
    """Lines that fit, broken at spaces where possible; past `most_lines`, the rest becomes an ellipsis."""
    lines: list[str] = []
    for paragraph in printable(text[:4000]).split("\n"):
        lines.append("")
        for word in re.findall(r"[^ _]*[ _]|[^ _]+", paragraph):
            for piece in [word] if width(word.rstrip(), points) <= inches else word:
                if lines[-1] and width(lines[-1] + piece.rstrip(), points) > inches:
                    lines.append("")
                lines[-1] += piece
    lines = [line.rstrip() for line in lines]
    if most_lines and len(lines) > most_lines:
        # Long labels often differ only in how they end.
        last, ending = lines[most_lines - 1], lines[-1][-6:]
        lines[most_lines - 1 :] = [f"{last[: max(1, len(last) - len(ending) - 1)]}…{ending}"]
    return "\n".join(lines)


def wrap_by_clause(text: str, inches: float, points: float) -> str:
    """Broken after semicolons, where that takes no more lines."""
    lines: list[str] = []
    for clause in re.split("(?<=;) ", text):
        if lines and width(f"{lines[-1]} {clause}", points) <= inches:
            lines[-1] += f" {clause}"
        else:
            lines.append(clause)
    return min((wrap(own, inches, points) for own in ("\n".join(lines), text)), key=lambda own: own.count("\n"))


def printable(text: str) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)
