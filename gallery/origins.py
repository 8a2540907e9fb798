"""Which spec a report's folder belongs to, so that another spec of the same name never replaces it.

A spec is known by the route to it from the site. That is the same from any working folder, and in any copy of a project
that holds both. Each name along the route is hashed, since a site is published and must not tell of anyone's folders.
"""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..grammar.common.names import slug
from ..grammar.errors import SpecError, quoted
from .manifest import SHARED

if TYPE_CHECKING:
    from ..grammar.spec.document import Document

Route = list[str]
Provenance = dict[str, Any]
_HASHED = "#"


def folder_name(name: str) -> str:
    """A report's folder cannot take the name of a file at the top of the site."""
    safe = slug(name)
    return f"{safe}_" if safe.lower() in SHARED else safe


def name_in(spec: "Document") -> str | None:
    """The spec's `name`. It is read before the spec is validated, which is where any fault in it is reported."""
    node = spec.root.value.get("name") if isinstance(spec.root.value, dict) else None
    return node.value if node and isinstance(node.value, str) else None


@dataclass(frozen=True)
class SpecOrigin:
    """What a site records of the spec behind a report."""

    routes: list[Route] = field(default_factory=list)
    """To a spec's file, with links followed and without. A spec that is a dict has none."""
    named_by_caller: bool = False
    """Whether the report's name was passed in Python, and so cannot be read from the file."""
    outcome: str | None = None
    """For a dict that was given no name, its outcome. Little else tells it from an edited copy of another."""

    def is_same_spec(self, other: "SpecOrigin") -> bool:
        if self.routes or other.routes:
            return any(route in other.routes for route in self.routes)
        return self.outcome is None or other.outcome is None or self.outcome == other.outcome


@dataclass(frozen=True)
class SpecSource:
    """Where a spec came from: a file, or with no `path` a dict. The other fields are as in `SpecOrigin`."""

    path: Path | None = None
    named_by_caller: bool = False
    outcome: str | None = None

    def seen_from(self, out: Path) -> SpecOrigin:
        if self.path is None:
            return SpecOrigin(outcome=self.outcome)
        # A spec that is itself a link is not followed, since its paths start from where the link is.
        followed = _route(out.resolve(), self.path.parent.resolve() / self.path.name)
        as_typed = _route(out.absolute(), self.path.absolute())
        return SpecOrigin([followed] if as_typed == followed else [followed, as_typed], self.named_by_caller)


def _route(start: Path, end: Path) -> Route:
    # On Windows there is no relative path from one drive to another.
    path = Path(os.path.relpath(end, start)) if start.drive == end.drive else end
    return [part if part in (os.pardir, path.anchor) else _hashed(part) for part in path.parts]


def _hashed(name: str) -> str:
    return _HASHED + hashlib.sha256(os.fsencode(os.path.normcase(name))).hexdigest()[:12]


def _follow(start: Path, route: Route) -> Path | None:
    """The file that a route leads to, if it is still there."""
    place = start.resolve()
    for step in route:
        if not step.startswith(_HASHED):
            place = (place / step).resolve()
            continue
        try:
            place = next(path for path in place.iterdir() if _hashed(path.name) == step)
        except (OSError, StopIteration):
            return None
    return place


def refuse_takeover(folder: Path, owner: SpecOrigin, claimant: SpecOrigin, results: bytes) -> None:
    """Raises unless the report in `folder` may give way to the claimant's, whose `results.json` is `results`."""
    if claimant.is_same_spec(owner):
        return
    old, new = _provenance(folder / "results.json"), json.loads(results)["provenance"]
    if _is_same_report(old, new):
        return
    owners_file = _follow(folder.parent, owner.routes[0]) if owner.routes else None
    if owners_file is None and _has_moved(owner, claimant, old, new):
        return
    if owners_file and not owner.named_by_caller and _has_another_name(owners_file, folder.name):
        return
    raise SpecError(
        f"{quoted(folder, 300)} holds the report of {_describe(owner, owners_file)}. Give this spec a `name` of its "
        "own, or choose another `--out`. To replace that report, delete its folder."
    )


def _is_same_data(old: Provenance, new: Provenance) -> bool:
    """Of a table that came from no file, nothing is known."""
    return bool(new["data"]) and old.get("data") == new["data"]


def _is_same_report(old: Provenance, new: Provenance) -> bool:
    """The same text on the same files, as in a copy of the project."""
    return _is_same_data(old, new) and all(old.get(key) == new[key] for key in new if key != "modelgram")


def _has_moved(gone: SpecOrigin, claimant: SpecOrigin, old: Provenance, new: Provenance) -> bool:
    """A spec that is gone from its place may be the claimant, moved. It takes some likeness to show that."""
    if not gone.routes or not claimant.routes:
        return False
    same_text = old.get("spec") == new["spec"]
    return same_text or _is_same_data(old, new) or _in_like_folders(gone.routes[0], claimant.routes[0])


def _provenance(results: Path) -> Provenance:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return dict(json.loads(results.read_bytes())["provenance"])
    return {}


def _has_another_name(spec: Path, name: str) -> bool:
    from ..grammar.spec import document

    try:
        return folder_name(name_in(document.read(spec)) or spec.stem).lower() != name.lower()
    except SpecError:
        return False


def _in_like_folders(one: Route, other: Route) -> bool:
    """Whether two routes end in the same folder, or in folders of one name."""
    folder, other_folder = one[:-1], other[:-1]
    return folder == other_folder or (folder[-1:] == other_folder[-1:] and folder[-1] != os.pardir)


def _describe(owner: SpecOrigin, file: Path | None) -> str:
    if file:
        shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
        return f"another spec, {quoted(shown, 300)}"
    if owner.routes:
        return "another spec, which is no longer where it was"
    if owner.outcome:
        return f"a spec that was given in Python, with the outcome {quoted(owner.outcome)}"
    return "a spec that was given in Python"
