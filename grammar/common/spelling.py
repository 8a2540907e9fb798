"""When two pieces of text are the same, and when one is a slip for the other."""

import math
import re
import unicodedata

from .words import exact

SPACES = "[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]"
INVISIBLE = "[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]"
_BETWEEN_WORDS = re.compile(r"[\s_.,;:!?'’\"/()]+|(?<=\w)-(?=\w)")
_LONG_WORD = 8


def normalized(text: str) -> str:
    """One form for text that looks the same: accents composed, every space a plain one, and nothing invisible."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", re.sub(SPACES, " ", re.sub(INVISIBLE, "", text)))


def fold(name: str) -> str:
    """The form in which column names are compared."""
    return normalized(name).strip().casefold()


def words_of(name: str) -> list[str]:
    """The words and numbers of a name, in lower case: `rawPrediction_2` has `raw`, `prediction` and `2`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def canonical(label: object) -> str:
    """One spelling for all the ways in which a label may be stored or typed."""
    text = normalized(str(label)).strip().casefold()
    is_code = (text[:1] == "0" and text[1:2].isdecimal()) or (len(text) > 15 and text.lstrip("-").isdecimal())
    if is_code:
        return text
    try:
        number = float({"true": "1", "false": "0"}.get(text, text).replace("_", "x"))
    except ValueError:
        return text
    return exact(number) if math.isfinite(number) else text


def is_slip(one: str, other: str) -> bool:
    """Whether two different labels look like one label typed in two ways."""
    if _digits(one) != _digits(other):
        return False
    if bare(one) == bare(other):
        return True
    words, other_words = _words(one), _words(other)
    if len(words) != len(other_words):
        return False
    differing = [pair for pair in zip(words, other_words, strict=True) if pair[0] != pair[1]]
    return len(differing) == 1 and _is_misspelt(*sorted(differing[0], key=len))


def bare(label: str) -> str:
    """A label without its letter case, accents, width, spaces and punctuation. `A+` and `A-` still differ."""
    return " ".join(["".join(_words(label)) or label, *_digits(label)])


def _words(label: str) -> list[str]:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", label.casefold()))
    return [word for word in _BETWEEN_WORDS.split(unaccented) if word]


def _digits(label: str) -> list[str]:
    return re.findall(r"\d+", label)


def _is_misspelt(shorter: str, longer: str) -> bool:
    letters = sum(character.islower() for character in longer)
    if letters <= 3:
        # Short codes, such as ratings, differ by a letter on purpose. Only letters that swap places are a slip.
        return letters == 3 and sorted(shorter) == sorted(longer) and _edits(shorter, longer) == 1
    negated = longer.endswith(shorter) or longer[2:] == shorter[2:]
    allowed = 2 if letters >= _LONG_WORD and not negated else 1
    return len(longer) - len(shorter) <= allowed and _edits(shorter[:100], longer[:100]) <= allowed


def _edits(one: str, other: str) -> int:
    """How many letters must be added, dropped, changed or swapped with a neighbour."""
    rows = [list(range(len(other) + 1))]
    for i, letter in enumerate(one, 1):
        row = [i]
        for j, other_letter in enumerate(other, 1):
            fewest = min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (letter != other_letter))
            if i > 1 and j > 1 and letter == other[j - 2] and other_letter == one[i - 2]:
                fewest = min(fewest, rows[-2][j - 2] + 1)
            row.append(fewest)
        rows.append(row)
    return rows[-1][-1]
