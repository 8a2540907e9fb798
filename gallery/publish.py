"""From compiled reports to a site: draw what has changed, make the pages, and put them in place."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..backends import Drawn, Job
from ..backends.studio import Studio
from ..grammar.arrays import texts
from ..grammar.compiled import Compiled, Item
from ..grammar.csvtext import to_csv
from . import folder, manifest, pages, results
from .folder import Files
from .manifest import Manifest, Output


def publish(
    reports: list[Compiled],
    out: Path,
    output: Output,
    studio: Studio,
    engine: str = "duckdb",
    force: bool = False,
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> dict[str, Manifest]:
    with ThreadPoolExecutor(1) as pool:
        script = pool.submit(_javascript) if "vegalite" in output.backends else None
        pool.submit(pages.load_templates)
        jobs = {compiled.name: _jobs(compiled, output) for compiled in reports}
        drawn = {name: {} if force else _reusable(out / name, own) for name, own in jobs.items()}
        pending = [
            (name, key, job) for name, own in jobs.items() for key, (_, job) in own.items() if key not in drawn[name]
        ]
        count = iter(range(1, len(pending) + 1))
        fresh = studio.draw([job for _, _, job in pending], lambda: progress("Drawing", next(count), len(pending)))
        for (name, key, _), result in zip(pending, fresh, strict=True):
            drawn[name][key] = result
        vega = script.result() if script else None
    contents, made = {}, {}
    for compiled in reports:
        name = compiled.name
        contents[name], made[name] = _report(compiled, jobs[name], drawn[name], output, vega, engine)

    def shared(manifests: dict[str, Manifest]) -> Files:
        cards = {name: found.card for name, found in manifests.items()}
        needed = any(card.get("interactive") for card in cards.values())
        return pages.index(cards) | ({manifest.SCRIPT: vega or _javascript()} if needed else {})

    folder.commit(out, contents, shared, made)
    return made


def _javascript() -> bytes:
    from ..backends.vegalite.bundle import javascript

    return javascript()


def _jobs(compiled: Compiled, output: Output) -> dict[str, tuple[Item, Job]]:
    """By a fingerprint of all that the files depend on."""
    jobs = {}
    for item in compiled.items:
        if item.figure:
            digest = item.figure.digest()
            for backend in output.drawn_by:
                job = Job(backend, item.figure, item.stem, output.drawn_as)
                jobs[manifest.fingerprint(manifest.toolchain(), digest, backend, job.stem, job.formats)] = item, job
    return jobs


def _reusable(live: Path, jobs: dict[str, tuple[Item, Job]]) -> dict[str, Drawn]:
    earlier = manifest.read(live)
    found = {}
    for key, record in earlier.drawings.items() if earlier else ():
        paths = {name: live / "figures" / name for name in record["files"] if Path(name).name == name}
        if earlier and key in jobs and all(path.is_file() for path in paths.values()):
            content = {name: path.read_bytes() for name, path in paths.items()}
            if all(_sha256(data) == earlier.files.get(f"figures/{name}") for name, data in content.items()):
                found[key] = Drawn(content, tuple(record["notes"]))
    return found


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _report(
    compiled: Compiled,
    jobs: dict[str, tuple[Item, Job]],
    drawn: dict[str, Drawn],
    output: Output,
    vega: bytes | None,
    engine: str,
) -> tuple[Files, Manifest]:
    content: Files = {f"tables/{item.stem}.csv": to_csv(item.sheet.columns) for item in compiled.items}
    figures: dict[str, list[str]] = {}
    for key, (item, _) in jobs.items():
        content |= {f"figures/{name}": data for name, data in drawn[key].files.items()}
        figures.setdefault(item.stem, []).extend(
            f"figures/{name}" for name in drawn[key].files if not name.endswith(".csv")
        )
        item.notes.extend(note for note in drawn[key].notes if note not in item.notes)
    found = results.results(compiled, figures)
    content["results.json"] = results.to_json(found)
    flat = [
        row | {"slice": "; ".join(f"{k}: {v}" for k, v in (row["slice"] or {}).items())} for row in found["metrics"]
    ]
    content["tables/metrics.csv"] = to_csv({name: texts(row[name] for row in flat) for name in flat[0]})
    content |= pages.report(compiled, figures, content, output, vega)
    provenance = compiled.provenance
    inputs = [
        (file["path"], file["sha256"]) for files in provenance.values() if isinstance(files, list) for file in files
    ]
    made = Manifest(
        {name: _sha256(data) for name, data in content.items()},
        {key: {"files": list(drawn[key].files), "notes": list(drawn[key].notes)} for key in jobs},
        compiled.patterns,
        manifest.recipe(provenance["spec"]["sha256"], inputs, output, engine),
        pages.card(compiled, figures) | {"interactive": vega is not None, "markdown": output.markdown},
    )
    return content | {manifest.NAME: made.to_json()}, made
