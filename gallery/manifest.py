"""What a build leaves in each report's folder: which files are its own, and what they were made from.

Nothing heavy is imported here, so that a rebuild with nothing changed is quick.
"""

import hashlib
import json
import os
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from ..backends import BackendName, ImageFormat
from ..grammar.common import version
from ..grammar.read import files

NAME = ".modelgram.json"
SCRIPT = "vega.js"
SHARED = ("index.html", "index.md", SCRIPT)
"""The files that a build may write at the top of a site."""


@dataclass(frozen=True)
class Output:
    """What to write."""

    backends: tuple[BackendName, ...] = ("plotnine",)
    formats: tuple[ImageFormat, ...] = ("png",)
    single_file: bool = False
    markdown: bool = False

    @property
    def drawn_by(self) -> tuple[BackendName, ...]:
        """Markdown can show only images."""
        return tuple(dict.fromkeys([*self.backends, *(["plotnine"] if self.markdown else [])]))  # type: ignore[list-item]

    @property
    def drawn_as(self) -> tuple[ImageFormat, ...]:
        """A page cannot show a PDF."""
        return tuple(dict.fromkeys([*self.formats, *(["png"] if set(self.formats) == {"pdf"} else [])]))  # type: ignore[list-item]


@dataclass
class Manifest:
    files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file that the build wrote."""
    drawings: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """The files and notes that came of each drawing job, by its fingerprint."""
    patterns: list[str] | None = None
    recipe: str = ""
    """The fingerprint of all that went in."""
    card: dict[str, Any] = field(default_factory=dict)
    """What the gallery's index and the terminal say of the report."""

    def to_json(self) -> bytes:
        return json.dumps(asdict(self)).encode()


def read(folder: Path) -> Manifest | None:
    try:
        return Manifest(**json.loads((folder / NAME).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()


@cache
def toolchain() -> str:
    """Changes with our own code, and with the version of Python or of any installed library."""
    package = Path(__file__).parents[1]
    folders = [package, *(package / name for name in ("grammar", "backends", "gallery"))]
    sources = [
        *package.glob("*.py"),
        *(path for folder in folders[1:] for path in folder.rglob("*.*") if path.suffix != ".pyc"),
    ]
    code = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources) if path.is_file())).hexdigest()
    return fingerprint(code, sys.version_info[:3], _libraries())


def _libraries() -> list[str]:
    """Names with versions, in the order of the search path, which decides between two of one name."""
    found = []
    for entry in sys.path:
        with suppress(OSError):
            names = sorted(os.listdir(entry))
            # An `.egg-info` with no version is the leftover of a project that is worked on in that folder.
            found += [name for name in names if name.endswith((".dist-info", ".egg-info")) and "-" in Path(name).stem]
    return list(dict.fromkeys(found))


def recipe(spec: str, inputs: list[tuple[str, str]], output: Output, engine: str) -> str:
    """`spec` is the SHA-256 of its text, and `inputs` the name and SHA-256 of each file, in the order of use."""
    return fingerprint(version.__version__, toolchain(), spec, inputs, output, engine)


def intact(folder: Path, manifest: Manifest, names: list[str]) -> bool:
    return all((folder / name).is_file() and files.sha256(folder / name) == manifest.files.get(name) for name in names)


def current(folder: Path, spec: Path, data: str | None, output: Output, engine: str) -> Manifest | None:
    """The folder's manifest, if building again would write the very same files."""
    manifest = read(folder)
    if manifest is None or manifest.patterns is None or ("" in manifest.patterns) != bool(data):
        return None
    try:
        text = hashlib.sha256(spec.read_text(encoding="utf-8-sig").encode()).hexdigest()
        inputs = [file for pattern in manifest.patterns for file in _inputs(pattern, spec.parent, data)]
        made = recipe(text, inputs, output, engine)
        return manifest if made == manifest.recipe and intact(folder, manifest, list(manifest.files)) else None
    except (OSError, ValueError):
        return None


def _inputs(pattern: str, base: Path, data: str | None) -> list[tuple[str, str]]:
    """A blank pattern stands for `data`, which starts at the working folder."""
    if pattern:
        return [(files.shown(path, pattern, base), files.sha256(path)) for path in files.find(pattern, base)]
    return [(files.shown(path, str(data), None), files.sha256(path)) for path in files.find(str(data), Path())]
