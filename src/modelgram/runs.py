"""The work that commands share: finding specs, compiling them all, and building a site from them."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .grammar.errors import Problems, SpecError, listing, quoted

if TYPE_CHECKING:
    from .gallery.manifest import Manifest, Output
    from .grammar.compile import Progress, Ready
    from .grammar.compiled import Compiled
    from .grammar.sourcing import Inputs


def named_specs(specs: list[Path]) -> dict[str, Path]:
    """Each spec under the name of its report's folder."""
    from .gallery.manifest import SHARED
    from .grammar.names import slug

    named: dict[str, Path] = {}
    for given in specs:
        paths = (
            sorted(p for p in given.iterdir() if p.suffix.lower() in (".yaml", ".yml") and p.name[0] != ".")
            if given.is_dir()
            else [given]
        )
        if not paths:
            raise SpecError(f"{quoted(given, 300)} holds no `.yaml` file.")
        for path in paths:
            name = slug(path.stem) + "_" * (slug(path.stem).lower() in SHARED)
            twin = next((other for known, other in named.items() if known.lower() == name.lower()), None)
            if twin and twin.resolve() != path.resolve():
                raise SpecError(
                    f"{listing([twin, path])} would both be written to the folder {quoted(name)}. Rename one."
                )
            named[name] = path
    return named


@dataclass(frozen=True)
class Run:
    """The options that say how a spec meets its data."""

    data: str | None
    allow_code: bool
    engine: Any

    def inputs(self, spec: Path) -> "Inputs":
        from .grammar.sourcing import Inputs

        return Inputs(spec.parent, self.data, None, self.allow_code, self.engine.value)

    def compile(
        self, named: dict[str, Path], ready: "Callable[[str], Ready | None]", progress: "Progress"
    ) -> "list[Compiled]":
        from .grammar.compile import compile_spec
        from .grammar.spec import document

        problems, reports = Problems(), []
        for name, path in named.items():
            with problems.gather():
                reports.append(compile_spec(document.read(path), self.inputs(path), name, ready(name), progress))
        problems.check()
        return reports


def build_site(
    named: dict[str, Path], out: Path, output: "Output", run: Run, jobs: int | None, force: bool
) -> "dict[str, Manifest]":
    from concurrent.futures import ThreadPoolExecutor

    from .backends.studio import shared
    from .backends.vegalite.bundle import javascript
    from .gallery.drawings import drawings_for

    studio = shared(jobs)
    if "plotnine" in output.drawn_by:
        studio.start()
    drawings = {name: drawings_for(out / name, output, studio, force) for name in named}
    with progress_bar() as progress, ThreadPoolExecutor(1) as pool:
        vega = pool.submit(javascript) if "vegalite" in output.backends else None
        reports = run.compile(named, lambda name: drawings[name].begin, progress)
        from .gallery.publish import publish

        pairs = [(report, drawings[report.name]) for report in reports]
        return publish(pairs, out, run.engine.value, vega.result() if vega else None, progress)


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
