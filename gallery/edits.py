"""Tells which files of an earlier build someone has edited since, so that the next build can set them aside."""

import hashlib
import itertools
from collections.abc import Collection, Iterable
from pathlib import Path

from .manifest import Manifest


def is_edited(path: Path, written: Collection[str], replacement: bytes | None) -> bool:
    """Whether replacing or removing the file would lose anything. `written` holds the SHA-256 of what builds wrote."""
    content = path.read_bytes()
    if content == replacement or _sha256(content) in written:
        return False
    # Git may change every line end, and its hooks may add a last one.
    with_line_feeds = content.replace(b"\r\n", b"\n")
    return not any(_sha256(form) in written for form in (with_line_feeds, with_line_feeds.removesuffix(b"\n")))


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def tables_of_scripts(names: Collection[str], earlier: Manifest) -> list[str]:
    """The tables that these R scripts read. On the next build's, a script would draw new numbers under old captions."""
    tables = []
    for drawing in earlier.drawings.values():
        files = [f"figures/{name}" for name in drawing["files"]]
        if any(name in names for name in files if name.endswith(".R")):
            tables += [name for name in files if name.endswith(".csv")]
    return tables


def free_folder(taken: Iterable[str]) -> str:
    """`edited-1`, or the first after it that is not among `taken`."""
    folded = {name.lower() for name in taken}
    return next(name for number in itertools.count(1) if (name := f"edited-{number}") not in folded)
