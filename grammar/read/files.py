"""Finds and fingerprints the files that a spec names. Light enough to run before anything heavy is imported."""

import glob
import hashlib
import itertools
import os
import re
from pathlib import Path

DELTA_LOG = "_delta_log"
_SCRATCH_ENDINGS = (".crc", ".tmp", ".inprogress", "._copying_", "_$folder$", "~")
_DOCUMENT = re.compile(r"(readme|licen[cs]e)(\.txt)?|.*\.(md|rst|ya?ml|html?|pdf|docx|png|svg|log|py|ipynb|r|sql|sh)")
_TABLE_ENDINGS = (".parquet", ".csv", ".tsv", ".jsonl", ".xlsx", ".gz")


def find(pattern: str, base: Path) -> list[Path]:
    """The file of that name; else the files of that folder; else the files that match it as a glob.

    A Delta table is known by the files of its log, which determine its rows.
    """
    path = base / Path(pattern).expanduser()
    if path.is_file():
        return [path]
    if (path / DELTA_LOG).is_dir():
        found = _files_under(path / DELTA_LOG)
        return sorted(file for file in found if file.suffix in (".json", ".parquet") and file.name[0] != ".")
    found = _files_under(path) if path.is_dir() else _matches(pattern, base)
    top = root(pattern, base)
    found = [file for file in found if file.is_file() and not _DOCUMENT.fullmatch(file.name.lower())]
    return sorted(file for file in found if not _is_scratch(file.relative_to(top)))


def _files_under(folder: Path) -> list[Path]:
    """Linked folders are followed, each once. A folder that cannot be listed is an error, and not an empty one."""

    def fail(error: OSError) -> None:
        raise error

    found, seen = [], {folder.resolve()}
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        found += [Path(parent, name) for name in names]
        unseen = {Path(parent, name).resolve(): name for name in sorted(folders) if not _is_private(name)}
        folders[:] = [name for target, name in unseen.items() if target not in seen]
        seen.update(unseen)
    return found


def _matches(pattern: str, base: Path) -> list[Path]:
    typed = str(Path(pattern).expanduser())
    # Brackets are far likelier to be part of a name than a set of characters.
    names = glob.glob(typed.replace("[", "[[]"), root_dir=base, recursive=True)
    names = names or glob.glob(typed, root_dir=base, recursive=True)
    return [base / name for name in dict.fromkeys(names)]


def root(pattern: str, base: Path) -> Path:
    """The folder that a path names outright, before any wildcard. Only what lies below it is the data's layout."""
    path = base / Path(pattern).expanduser()
    return next(folder for folder in itertools.chain([path], path.parents, [base]) if folder.is_dir())


def _is_private(name: str) -> bool:
    """Writers keep their records and unfinished work under names that start with `_` or `.`."""
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def _is_scratch(path: Path) -> bool:
    name = path.name.lower()
    if any(map(_is_private, path.parent.parts)) or name.startswith((".", "~$")) or name.endswith(_SCRATCH_ENDINGS):
        return True
    return name.startswith("_") and not name.endswith(_TABLE_ENDINGS)


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def stamp(path: Path) -> tuple[int, ...]:
    """Changes whenever the file is written or replaced, even if its size and date are put back."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def shown(path: Path, pattern: str, base: Path | None) -> str:
    """A name for results that tells each file from the others, and says nothing of this machine's folders.

    `base` is the spec's folder, or None for a path that was given in place of the spec's.
    """
    typed = Path(pattern).expanduser()
    if base is not None and not typed.is_absolute():
        return path.relative_to(base).as_posix()
    top = root(pattern, Path())
    named_folder = top == typed and top.name not in ("", "..")
    return path.relative_to(top.parent if named_folder else top).as_posix()
