"""Names of files, tables and columns, made from users' text."""

import hashlib
import re
from collections import Counter
from collections.abc import Container, Iterable

_RESERVED_BY_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def slugs(texts: Iterable[str]) -> dict[str, str]:
    """Names that are safe on any file system, and stay distinct where letter case is ignored.

    None holds `--`, which is kept for joining them.
    """
    stems = {text: re.sub(r"[^\w.]+|\.{2,}", "-", text, flags=re.ASCII)[:40] for text in texts}
    stems = {text: re.sub("-+", "-", stem).strip("-.") for text, stem in stems.items()}
    taken = Counter(stem.lower() for stem in stems.values())

    def unique(text: str, stem: str) -> str:
        if stem and taken[stem.lower()] == 1 and text.isascii() and not _RESERVED_BY_WINDOWS.fullmatch(stem):
            return stem
        return f"{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}-{stem}".rstrip("-")

    return {text: unique(text, stem) for text, stem in stems.items()}


def slug(text: str) -> str:
    return slugs([text])[text]


def numbered_if_taken(name: str, taken: Container[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate
