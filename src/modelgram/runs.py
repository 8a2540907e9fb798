"""The work that commands share: finding specs, compiling them all, and building a site from them."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .grammar import limits
from .grammar.errors import Problems, SpecError, listing, quoted

if TYPE_CHECKING:
    from .gallery.manifest import Manifest, Output
    from .gallery.publish import Published
    from .grammar.build import Progress, Ready
    from .grammar.read.sourcing import Inputs
    from .grammar.results import Compiled
    from .grammar.spec.document import Document


@dataclass
class SpecFile:
    path: Path

    @cached_property
    def document(self) -> "Document":
        """It is read once, since it may be a pipe."""
        from .grammar.spec import document

        return document.read(self.path)

    @property
    def name(self) -> str:
        """Of its report's folder. A spec that cannot be read is reported later, with the faults of the others."""
        from .gallery.origins import folder_name, name_in

        with suppress(SpecError, OSError):
            if not self.path.is_file() or _mentions(self.path, b"name"):
                return folder_name(name_in(self.document) or self.path.stem)
        return folder_name(self.path.stem)

    def is_same(self, other: "SpecFile") -> bool:
        """Links to one file from two folders are two specs, since a spec's paths start from its folder."""
        same_folder = self.path.parent.resolve() == other.path.parent.resolve()
        return same_folder and self.path.resolve() == other.path.resolve()


def named_specs(given: list[Path]) -> dict[str, SpecFile]:
    """Each spec under the name of its report's folder."""
    named: dict[str, SpecFile] = {}
    for spec in (SpecFile(path) for place in given for path in _specs_at(place)):
        name = spec.name
        twin = next((other for known, other in named.items() if known.lower() == name.lower()), None)
        if twin is None:
            named[name] = spec
        elif not twin.is_same(spec):
            raise SpecError(
                f"{listing([twin.path, spec.path])} would both be written to the folder {quoted(name)}. "
                "Rename one, or give it a `name` of its own."
            )
    return named


def _specs_at(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place]
    paths = [path for path in place.iterdir() if path.suffix.lower() in (".yaml", ".yml") and path.name[0] != "."]
    if not paths:
        raise SpecError(f"{quoted(place, 300)} holds no `.yaml` file.")
    if not any(_mentions(path, b"extends") for path in paths if path.is_file()):
        return sorted(paths)
    from .grammar.spec.extending import shared_settings

    return sorted(set(paths) - shared_settings([path for path in paths if path.is_file()]))


def _mentions(path: Path, key: bytes) -> bool:
    """Most specs lack the key, and importing the YAML parser would add a tenth to a rebuild that does nothing."""
    with suppress(OSError), path.open("rb") as file:
        return key in file.read(limits.SPEC_BYTES)
    return False


@dataclass(frozen=True)
class Run:
    """The options that say how a spec meets its data."""

    data: str | None
    allow_code: bool
    engine: Any

    def inputs(self, spec: Path) -> "Inputs":
        from .grammar.read.sourcing import Inputs

        return Inputs(spec.parent, self.data, None, self.allow_code, self.engine.value)

    def compile(
        self, named: dict[str, SpecFile], ready: "Callable[[str], Ready | None]", progress: "Progress"
    ) -> "list[Compiled]":
        from .grammar.build import compile_spec

        problems, reports = Problems(), []
        for name, spec in named.items():
            with problems.gather():
                reports.append(compile_spec(spec.document, self.inputs(spec.path), name, ready(name), progress))
        problems.check()
        return reports


def up_to_date(named: dict[str, SpecFile], out: Path, output: "Output", run: Run) -> "dict[str, Manifest]":
    """The reports for which building again would write the very same files."""
    from .gallery import manifest, origins, record

    site = record.read(out)
    if not site.is_intact(out):
        return {}
    current = {}
    for name, spec in named.items():
        is_owner = name in site.origins and origins.SpecSource(spec.path).seen_from(out).is_same_spec(
            site.origins[name]
        )
        if is_owner and (found := manifest.current(out / name, spec.path, run.data, output, str(run.engine))):
            current[name] = found
    return current


def build_site(
    named: dict[str, SpecFile], out: Path, output: "Output", run: Run, jobs: int | None, force: bool
) -> "Published":
    from concurrent.futures import ThreadPoolExecutor

    from .backends.pool import shared
    from .backends.vegalite.bundle import javascript
    from .gallery import origins
    from .gallery.drawings import drawings_for

    pool = shared(jobs)
    if "plotnine" in output.drawn_by:
        pool.start()
    drawings = {name: drawings_for(out / name, output, pool, force) for name in named}
    with progress_bar() as progress, ThreadPoolExecutor(1) as bundler:
        vega = bundler.submit(javascript) if "vegalite" in output.backends else None
        reports = run.compile(named, lambda name: drawings[name].begin, progress)
        from .gallery.publish import publish

        begun = [(own, drawings[own.name], origins.SpecSource(named[own.name].path).seen_from(out)) for own in reports]
        return publish(begun, out, run.engine.value, vega.result() if vega else None, progress)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """A bar that a terminal shows while the work lasts."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)
