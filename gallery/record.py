"""What a site keeps about itself: the files at its top, and the spec behind each report.

Nothing heavy is imported here, so that a rebuild with nothing changed is quick.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..grammar.read import files
from . import manifest
from .manifest import Manifest
from .origins import SpecOrigin

WORK, NAME = ".modelgram", "site.json"


@dataclass(frozen=True)
class Record:
    files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file that a build wrote at the top of the site."""
    coming: dict[str, str] = field(default_factory=dict)
    """The same for the files that a build was about to put there, if it did not finish."""
    index: str = ""
    """The fingerprint of the reports as the index shows them."""
    origins: dict[str, SpecOrigin] = field(default_factory=dict)
    """By the report's name."""

    def to_json(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    def written(self, name: str) -> list[str]:
        """The SHA-256 of what builds may have left under this name."""
        return [digests[name] for digests in (self.files, self.coming) if name in digests]

    def is_intact(self, out: Path) -> bool:
        """Whether the top of the site is as the last build left it, for the reports that are there now."""
        try:
            unchanged = all(files.sha256(out / name) == digest for name, digest in self.files.items())
            return unchanged and self.index == index_fingerprint(reports_in(out))
        except OSError:
            return False


def read(out: Path) -> Record:
    try:
        found = json.loads((out / WORK / NAME).read_bytes())
        origins = {name: SpecOrigin(**origin) for name, origin in found.get("origins", {}).items()}
        return Record(dict(found["files"]), dict(found.get("coming", {})), found.get("index", ""), origins)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return Record()


def reports_in(out: Path) -> dict[str, Manifest]:
    folders = [path for path in out.iterdir() if path.is_dir() and not path.is_symlink()] if out.is_dir() else []
    return {folder.name: found for folder in folders if (found := manifest.read(folder))}


def index_fingerprint(reports: dict[str, Manifest]) -> str:
    return manifest.fingerprint(json.dumps({name: found.card for name, found in reports.items()}, sort_keys=True))
