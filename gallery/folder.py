"""Changes a site on disk so that a reader finds the old files or the new ones, and never loses one of their own.

Everything is first written under `.modelgram/` in the site. Each report's folder is then swapped in whole.
"""

import ctypes
import hashlib
import json
import os
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..grammar.errors import SpecError, listing, quoted
from . import manifest
from .manifest import RECORD, WORK, Manifest

Files = dict[str, bytes]
"""Content by path, with `/` between folders."""


def commit(
    out: Path, reports: dict[str, Files], shared: Callable[[dict[str, Manifest]], Files], made: dict[str, Manifest]
) -> None:
    """`shared` gives the files at the top of the site, from the manifests of all the reports that it will hold."""
    from filelock import FileLock

    work = out / WORK
    try:
        if work.is_symlink():
            raise SpecError(f"{quoted(work)} is a link. Remove it, or choose another `--out`.")
        work.mkdir(parents=True, exist_ok=True)
        with FileLock(work / "lock"):
            _recover(out)
            try:
                everything = dict(sorted((kept(out) | made).items()))
                _commit(out, reports, shared(everything), list(everything))
            finally:
                _recover(out)
    except OSError as error:
        raise SpecError(
            f"cannot write the site to {quoted(out, 300)}: {error.strerror or error}. It is as it was."
        ) from None


def kept(out: Path) -> dict[str, Manifest]:
    """The reports that the site holds."""
    folders = [path for path in out.iterdir() if path.is_dir() and not path.is_symlink()] if out.is_dir() else []
    return {folder.name: found for folder in folders if (found := manifest.read(folder))}


def _commit(out: Path, reports: dict[str, Files], shared: Files, names: list[str]) -> None:
    work = out / WORK
    record = work / RECORD
    owned: list[str] = []
    with suppress(OSError, ValueError, LookupError, TypeError):
        owned = [name for name in json.loads(record.read_bytes())["files"] if name in manifest.SHARED]
    _refuse([out / name for name in shared if name not in owned and os.path.lexists(out / name)])
    for name, content in reports.items():
        _stage(out / name, work / "new" / name, content)
    changed = [
        name for name, content in shared.items() if not (out / name).is_file() or (out / name).read_bytes() != content
    ]
    # The first record claims old and new files alike, so that a build which dies halfway leaves none unclaimed.
    claims = {"files": dict.fromkeys([*owned, *shared], ""), "reports": []}
    final = {"files": {name: hashlib.sha256(content).hexdigest() for name, content in shared.items()}, "reports": names}
    records = {"all.json": json.dumps(claims).encode(), "now.json": json.dumps(final).encode()}
    _write(work / "top", {name: shared[name] for name in changed} | records)
    with _uninterrupted():
        os.replace(work / "top" / "all.json", record)
        for name in reports:
            _swap(work / "new" / name, out / name, work / "old" / name)
        for name in changed:
            os.replace(work / "top" / name, out / name)
        for name in set(owned) - shared.keys():
            (out / name).unlink(missing_ok=True)
        os.replace(work / "top" / "now.json", record)


def _refuse(paths: list[Path]) -> None:
    if paths:
        raise SpecError(
            f"this build would overwrite {listing(paths, 5)}, which no earlier build wrote. Move it, or choose "
            "another `--out`."
        )


def _write(folder: Path, content: Files) -> None:
    for parent in {(folder / name).parent for name in content}:
        parent.mkdir(parents=True, exist_ok=True)
    for name, data in content.items():
        (folder / name).write_bytes(data)


def _stage(live: Path, staged: Path, content: Files) -> None:
    """The new folder: our files, and a second name for each file that someone else put in the old one."""
    if live.is_symlink() or live.is_file():
        _refuse([live])
    earlier = manifest.read(live)
    own = {*earlier.files, manifest.NAME} if earlier else set()
    found = {path.relative_to(live).as_posix(): path for path in live.rglob("*")}
    ours = {parent.as_posix() for name in own for parent in Path(name).parents}
    theirs = {name: path for name, path in found.items() if name not in own and (path.is_symlink() or name not in ours)}
    folders = {parent.as_posix().lower() for name in content for parent in Path(name).parents}
    taken = {name.lower() for name in content}
    _refuse(
        [
            path
            for name, path in theirs.items()
            if name.lower() in taken or (name.lower() in folders and not _is_folder(path))
        ]
    )
    _write(staged, content)
    for name, path in theirs.items():
        (staged / name).parent.mkdir(parents=True, exist_ok=True)
        if _is_folder(path):
            (staged / name).mkdir(exist_ok=True)
            shutil.copymode(path, staged / name)
        else:
            try:
                os.link(path, staged / name, follow_symlinks=False)
            except (OSError, NotImplementedError):
                shutil.copy2(path, staged / name, follow_symlinks=False)
    if live.is_dir():
        shutil.copymode(live, staged)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _swap(staged: Path, live: Path, aside: Path) -> None:
    if live.exists():
        if _exchange(staged, live):
            return
        # Between these two renames the report is absent; `_recover` puts it back if the second never came.
        aside.parent.mkdir(exist_ok=True)
        live.rename(aside)
    staged.rename(live)


def _exchange(one: Path, other: Path) -> bool:
    """Swaps two folders in one step, where the system can."""
    if sys.platform == "win32":
        return False
    library, names = ctypes.CDLL(None), (os.fsencode(one), os.fsencode(other))
    here, exchange = -100, 2
    if hasattr(library, "renameat2"):
        return bool(library.renameat2(here, names[0], here, names[1], exchange) == 0)
    return hasattr(library, "renamex_np") and library.renamex_np(*names, exchange) == 0


def _recover(out: Path) -> None:
    """Clears what a build left in the work folder, however it ended."""
    work = out / WORK
    for aside in (work / "old").glob("*") if _is_folder(work / "old") else ():
        if not os.path.lexists(out / aside.name):
            aside.rename(out / aside.name)
    for name in ("new", "old", "top"):
        if (work / name).is_symlink():
            (work / name).unlink()
        shutil.rmtree(work / name, ignore_errors=True)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds back Ctrl-C and a polite kill for the few renames that put a site in place."""
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    held: list[int] = []
    before = {number: signal.signal(number, lambda received, _: held.append(received)) for number in signals}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)
        for received in held[:1]:
            signal.raise_signal(received)
