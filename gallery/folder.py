"""Changes a site on disk so that a reader finds the old files or the new ones, and never loses one of their own.

Everything is first written under `.modelgram/` in the site. Each report's folder is then swapped in whole.
"""

import ctypes
import hashlib
import os
import shutil
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..grammar.engines.scratch import TERMINATING
from ..grammar.errors import SpecError, quoted
from . import edits, manifest, origins, record, signals, staging
from .manifest import Manifest
from .origins import SpecOrigin
from .record import WORK, Record
from .staging import Files

SharedFiles = Callable[[dict[str, Manifest]], Files]
"""Gives the files at the top of a site, from the manifests of all the reports that it will hold."""


@dataclass(frozen=True)
class NewReport:
    files: Files
    manifest: Manifest
    origin: SpecOrigin


@dataclass
class _Changes:
    """What is staged, by its name at the top of the site."""

    folders: list[str]
    files: list[str]
    dropped: list[str]
    set_aside: dict[Path, Path]
    """Each edited file, with the place where it will be."""


def commit(out: Path, reports: dict[str, NewReport], shared: SharedFiles) -> dict[Path, Path]:
    """Returns each edited file that was in the way, with the place where it is now."""
    from filelock import FileLock

    work = out / WORK
    try:
        if work.is_symlink():
            raise SpecError(f"{quoted(work)} is a link. Remove it, or choose another `--out`.")
        work.mkdir(parents=True, exist_ok=True)
        with FileLock(work / "lock"), signals.held_back(*TERMINATING):
            _recover(out)
            try:
                return _commit(out, reports, shared)
            finally:
                _recover(out)
    except OSError as error:
        raise SpecError(
            f"cannot write the site to {quoted(out, 300)}: {error.strerror or error}. It is as it was."
        ) from None


def _commit(out: Path, reports: dict[str, NewReport], shared: SharedFiles) -> dict[Path, Path]:
    earlier, present = record.read(out), record.reports_in(out)
    owners = {name: origin for name, origin in earlier.origins.items() if name in present}
    _refuse_takeovers(out, owners, reports)
    for name, report in reports.items():
        present[name], owners[name] = report.manifest, report.origin
    top = shared(dict(sorted(present.items())))

    changes = _stage(out, reports, top, earlier)

    digests = {name: hashlib.sha256(content).hexdigest() for name, content in top.items()}
    final = Record(digests, {}, record.index_fingerprint(present), dict(sorted(owners.items())))
    # The first record claims old and new files alike, so that a build which dies halfway leaves none unclaimed.
    halfway = Record(earlier.files, earlier.coming | digests, "", final.origins)
    staging.write(out / WORK / "top", {"halfway.json": halfway.to_json(), "final.json": final.to_json()})
    _put_in_place(out, changes)
    return changes.set_aside


def _refuse_takeovers(out: Path, owners: dict[str, SpecOrigin], reports: dict[str, NewReport]) -> None:
    """Names that differ only in letter case are one folder on macOS and Windows."""
    by_folded_name = {name.lower(): report for name, report in reports.items()}
    for name, owner in owners.items():
        if report := by_folded_name.get(name.lower()):
            origins.refuse_takeover(out / name, owner, report.origin, report.files["results.json"])


def _stage(out: Path, reports: dict[str, NewReport], top: Files, earlier: Record) -> _Changes:
    """Writes all that is new into the work folder: folders under `new`, and the files of the site's top under `top`."""
    work = out / WORK
    changed = {name: content for name, content in top.items() if not staging.holds(out / name, content)}
    ours = [name for name in manifest.SHARED if earlier.written(name) and staging.is_file(out / name)]
    staging.refuse([out / name for name in changed if name not in ours and os.path.lexists(out / name)])
    staging.write(work / "top", changed)
    changes = _Changes(list(reports), list(changed), [name for name in ours if name not in top], {})

    for name, report in reports.items():
        changes.set_aside |= staging.stage(out / name, work / "new" / name, report.files)

    if edited := [name for name in ours if edits.is_edited(out / name, earlier.written(name), top.get(name))]:
        folder = edits.free_folder([*os.listdir(out), *reports])
        changes.folders.append(folder)
        for name in edited:
            staging.carry_over(out / name, work / "new" / folder / name)
            changes.set_aside[out / name] = out / folder / name
    return changes


def _put_in_place(out: Path, changes: _Changes) -> None:
    """Only renames are left to do, and Ctrl-C waits for them."""
    work = out / WORK
    with signals.held_back(signal.SIGINT):
        os.replace(work / "top" / "halfway.json", work / record.NAME)
        for name in changes.folders:
            _swap(work / "new" / name, out / name, work / "old" / name)
        for name in changes.files:
            os.replace(work / "top" / name, out / name)
        for name in changes.dropped:
            (out / name).unlink(missing_ok=True)
        os.replace(work / "top" / "final.json", work / record.NAME)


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
    for aside in (work / "old").glob("*") if staging.is_folder(work / "old") else ():
        if not os.path.lexists(out / aside.name):
            aside.rename(out / aside.name)
    for name in ("new", "old", "top"):
        if (work / name).is_symlink():
            (work / name).unlink()
        shutil.rmtree(work / name, ignore_errors=True)
