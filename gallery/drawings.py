"""Gets each figure's files: from the last build if nothing that they depend on has changed, and else from a backend."""

import hashlib
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from ..backends import Drawn, Job
from ..backends.pool import WorkerPool
from ..grammar.results import Item
from . import manifest
from .manifest import Manifest, Output


@dataclass
class Drawings:
    """One report's. A figure can be begun as soon as it is compiled, while the next is still being worked out."""

    folder: Path
    output: Output
    pool: WorkerPool
    earlier: Manifest | None
    begun: dict[str, tuple[Item, Future[Drawn]]] = field(default_factory=dict)
    """By a fingerprint of all that the files depend on."""

    def begin(self, item: Item) -> None:
        if not item.figure:
            return
        digest = item.figure.digest()
        for backend in self.output.drawn_by:
            job = Job(backend, item.figure, item.stem, self.output.drawn_as)
            key = manifest.fingerprint(manifest.toolchain(), digest, backend, job.stem, job.formats)
            self.begun[key] = item, self._kept(key) or self.pool.submit(job)

    def _kept(self, key: str) -> Future[Drawn] | None:
        if not self.earlier or not (record := self.earlier.drawings.get(key)):
            return None
        names = [name for name in record["files"] if Path(name).name == name]
        try:
            files = {name: (self.folder / "figures" / name).read_bytes() for name in names}
        except OSError:
            return None
        # What was read is what is checked, since another build may be replacing the folder.
        for name, content in files.items():
            if hashlib.sha256(content).hexdigest() != self.earlier.files.get(f"figures/{name}"):
                return None
        future: Future[Drawn] = Future()
        future.set_result(Drawn(files, tuple(record["notes"])))
        return future


def drawings_for(folder: Path, output: Output, pool: WorkerPool, force: bool) -> Drawings:
    return Drawings(folder, output, pool, None if force else manifest.read(folder))
