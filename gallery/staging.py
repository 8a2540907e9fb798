"""Puts together a report's next folder: the files of this build, and all that anyone else left in the old one."""

import os
import shutil
from pathlib import Path

from ..grammar.errors import SpecError, listing
from . import edits, manifest
from .manifest import Manifest

Files = dict[str, bytes]
"""Content by path, with `/` between folders."""


def stage(live: Path, staged: Path, content: Files) -> dict[Path, Path]:
    """Fills `staged`, which is to replace `live`. Returns each edited file with the place where it will then be."""
    if live.is_symlink() or live.is_file():
        refuse([live])
    found = _everything_in(live)
    earlier = manifest.read(live)
    written = {*earlier.files, manifest.NAME} if earlier else set()
    ours = {name: path for name, path in found.items() if name in written and is_file(path)}
    our_folders = _folders_of(written)
    theirs = {
        name: path
        for name, path in found.items()
        if name not in ours and not (is_folder(path) and name in our_folders) and not holds(path, content.get(name))
    }
    _refuse_clashes(theirs, content)
    write(staged, content)
    for name, path in theirs.items():
        carry_over(path, staged / name)
    if live.is_dir():
        shutil.copymode(live, staged)
    return _set_edits_aside(live, staged, ours, earlier, content) if earlier else {}


def _set_edits_aside(
    live: Path, staged: Path, ours: dict[str, Path], earlier: Manifest, content: Files
) -> dict[Path, Path]:
    edited = [
        name
        for name, digest in earlier.files.items()
        if name in ours and edits.is_edited(ours[name], [digest], content.get(name))
    ]
    folder = edits.free_folder(os.listdir(staged))
    for name in {*edited, *edits.tables_of_scripts(edited, earlier)} & ours.keys():
        carry_over(ours[name], staged / folder / name)
    return {live / name: live / folder / name for name in edited}


def _everything_in(folder: Path) -> dict[str, Path]:
    """A folder that cannot be listed is an error, since its files would be left behind."""
    found = {}
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        found[path.name] = path
        if is_folder(path):
            found |= {f"{path.name}/{name}": inner for name, inner in _everything_in(path).items()}
    return found


def _folders_of(names: set[str]) -> set[str]:
    return {parent.as_posix() for name in names for parent in Path(name).parents}


def _refuse_clashes(theirs: dict[str, Path], content: Files) -> None:
    """Letter case is ignored, as it is by the file systems of macOS and Windows."""
    files = {name.lower() for name in content}
    folders = _folders_of(files)
    refuse(
        [
            path
            for name, path in theirs.items()
            if name.lower() in files or (name.lower() in folders and not is_folder(path))
        ]
    )


def refuse(paths: list[Path]) -> None:
    if paths:
        raise SpecError(
            f"this build would overwrite {listing(paths, 5)}, which no earlier build wrote. Move it, or choose "
            "another `--out`."
        )


def write(folder: Path, content: Files) -> None:
    for parent in {(folder / name).parent for name in content}:
        parent.mkdir(parents=True, exist_ok=True)
    for name, data in content.items():
        (folder / name).write_bytes(data)


def carry_over(path: Path, target: Path) -> None:
    """Gives a file a second name, or failing that copies it. Of a folder, only the folder itself is made."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if is_folder(path):
        target.mkdir(exist_ok=True)
        shutil.copymode(path, target)
        return
    try:
        os.link(path, target, follow_symlinks=False)
    except (OSError, NotImplementedError):
        shutil.copy2(path, target, follow_symlinks=False)


def holds(path: Path, content: bytes | None) -> bool:
    return content is not None and is_file(path) and path.read_bytes() == content


def is_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
