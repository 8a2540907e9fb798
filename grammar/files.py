"""Finds and fingerprints the files that a spec names. Light enough to run before anything heavy is imported."""

import glob
import hashlib
from pathlib import Path


def find(pattern: str, base: Path) -> list[Path]:
    """The file of that name; else the files of that folder; else the files that match it as a glob."""
    path = base / Path(pattern).expanduser()
    if path.is_file():
        return [path]
    if path.is_dir():
        # Writers of partitioned data keep their own records in names that start with `_` or `.`.
        found = [p for p in path.rglob("*") if not any(part[0] in "._" for part in p.relative_to(path).parts)]
        found = [p for p in found if p.suffix.lower() in (".parquet", ".pq", ".parq", "")]
    else:
        # Brackets are far likelier to be part of a name than a set of characters.
        typed = str(Path(pattern).expanduser())
        matches = (glob.glob(form, root_dir=base, recursive=True) for form in (typed.replace("[", "[[]"), typed))
        found = [base / name for name in next(filter(None, matches), [])]
    return sorted(p for p in found if p.is_file())


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def shown(path: Path, pattern: str, base: Path) -> str:
    """A name for results that says nothing of this machine's folders."""
    typed = Path(pattern).expanduser()
    if not typed.is_absolute():
        return path.relative_to(base).as_posix()
    shared = next(parent for parent in path.parents if parent in typed.parents)
    return path.relative_to(shared).as_posix()
