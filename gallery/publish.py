"""From compiled reports to a site: wait for the figures, make the pages, and put them in place."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..backends.vegalite.bundle import javascript
from ..grammar.common.csvtext import to_csv
from ..grammar.common.tables import texts
from ..grammar.errors import quoted
from ..grammar.results import Compiled
from . import folder, manifest, pages, results
from .drawings import Drawings
from .folder import NewReport
from .manifest import Manifest
from .origins import SpecOrigin
from .staging import Files


@dataclass(frozen=True)
class Published:
    manifests: dict[str, Manifest]
    notes: list[str]
    """Where each edited file that was in the way is now."""


def publish(
    reports: list[tuple[Compiled, Drawings, SpecOrigin]],
    out: Path,
    engine: str,
    vega: bytes | None,
    progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Published:
    """Every figure must have been begun. `vega` is the script that interactive charts need."""
    pages.load_templates()
    futures = [future for _, drawings, _ in reports for _, future in drawings.begun.values()]
    for done, future in enumerate(futures):
        progress("Drawing", done, len(futures))
        future.result()
    new = {
        compiled.name: NewReport(*_report(compiled, drawings, vega, engine), origin)
        for compiled, drawings, origin in reports
    }

    def shared(manifests: dict[str, Manifest]) -> Files:
        cards = {name: found.card for name, found in manifests.items()}
        needed = any(card["interactive"] for card in cards.values())
        return pages.index(cards) | ({manifest.SCRIPT: vega or javascript()} if needed else {})

    set_aside = folder.commit(out, new, shared)
    notes = [f"{quoted(old, 300)} was edited, and is kept as {quoted(kept, 300)}." for old, kept in set_aside.items()]
    return Published({name: report.manifest for name, report in new.items()}, notes)


def _report(compiled: Compiled, drawings: Drawings, vega: bytes | None, engine: str) -> tuple[Files, Manifest]:
    content: Files = {f"tables/{item.stem}.csv": to_csv(item.sheet.columns) for item in compiled.items}
    figures: dict[str, list[str]] = {}
    records = {}
    for key, (item, future) in drawings.begun.items():
        drawn = future.result()
        content |= {f"figures/{name}": data for name, data in drawn.files.items()}
        figures.setdefault(item.stem, []).extend(f"figures/{name}" for name in drawn.files if not name.endswith(".csv"))
        item.notes.extend(note for note in drawn.notes if note not in item.notes)
        records[key] = {"files": list(drawn.files), "notes": list(drawn.notes)}
    found = results.results(compiled, figures)
    content["results.json"] = results.to_json(found)
    flat = [row | {"slice": "".join(f"{k}: {v}" for k, v in (row["slice"] or {}).items())} for row in found["metrics"]]
    content["tables/metrics.csv"] = to_csv({name: texts(row[name] for row in flat) for name in flat[0]})
    content |= pages.report(compiled, figures, content, drawings.output, vega)
    made = Manifest(
        {name: hashlib.sha256(data).hexdigest() for name, data in content.items()},
        records,
        compiled.patterns,
        manifest.recipe(compiled.provenance["spec"]["sha256"], compiled.inputs, drawings.output, engine),
        pages.card(compiled, figures) | {"interactive": vega is not None, "markdown": drawings.output.markdown},
    )
    return content | {manifest.NAME: made.to_json()}, made
