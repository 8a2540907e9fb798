"""`results.json`: every number, note and check of a report."""

import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..grammar.checks import Verdict
from ..grammar.compiled import Compiled, Item
from ..grammar.data.view import Slice
from ..grammar.errors import SpecError, quoted
from ..grammar.version import FORMAT_VERSION


def _slice(part: Slice | None) -> dict[str, str] | None:
    return {part.field: part.level} if part else None


def _number(value: float | None) -> float | None:
    if value is None or not math.isfinite(value):
        return None
    rounded = float(f"{value:.12g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded


def metrics(compiled: Compiled) -> list[dict[str, Any]]:
    return [
        {"model": found.model, "event": section.event, "slice": _slice(section.slice), "name": found.metric.name}
        | {end: _number(getattr(found.metric, end)) for end in ("value", "low", "high")}
        for section in compiled.sections
        for found in section.measurements
    ]


def check(verdict: Verdict) -> dict[str, Any]:
    limits = {key: getattr(verdict.check, key) for key in ("against", "use", "min", "max", "severity")}
    place = {
        "metric": verdict.check.metric,
        "model": verdict.model,
        "event": verdict.event,
        "slice": _slice(verdict.slice),
    }
    return (
        place
        | limits
        | {"value": _number(verdict.value), "status": verdict.status, "failed": verdict.failed, "message": str(verdict)}
    )


def _diagnostic(item: Item, figures: list[str] | None) -> dict[str, Any]:
    files: dict[str, Any] = (
        {"table": None, "figures": []} if figures is None else {"table": f"tables/{item.stem}.csv", "figures": figures}
    )
    place = {"id": item.id, "kind": item.kind, "event": item.event, "slice": _slice(item.slice)}
    return place | files | {"title": item.title, "caption": item.caption, "notes": item.notes}


def results(compiled: Compiled, figures: Mapping[str, list[str]] | None = None) -> dict[str, Any]:
    """`figures` gives each item's files by its stem; without it, no files are named."""
    rows = compiled.rows
    return {
        "version": FORMAT_VERSION,
        "title": compiled.title,
        "provenance": compiled.provenance,
        "rows": {"read": rows.read, "used": rows.used, "excluded": rows.excluded},
        "metrics": metrics(compiled),
        "diagnostics": [
            _diagnostic(item, None if figures is None else figures.get(item.stem, [])) for item in compiled.items
        ],
        "checks": list(map(check, compiled.verdicts)),
        "notes": compiled.notes,
    }


def write(path: Path, compiled: Compiled) -> None:
    """Only results may be replaced, and in one step."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        if path.exists() and path.stat().st_size and b'"provenance"' not in path.read_bytes():
            raise SpecError(f"{quoted(path, 300)} exists and does not hold results. Name another file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(to_json(results(compiled)))
        draft.replace(path)
    except OSError as error:
        raise SpecError(f"cannot write {quoted(path, 300)}: {error.strerror}.") from None


def to_json(content: dict[str, Any]) -> bytes:
    """One line for each metric, diagnostic, check and note, so that a pull request shows just what moved."""

    def dump(value: Any) -> str:
        return json.dumps(value, allow_nan=False)

    lines = [
        f"{dump(key)}: [\n  " + ",\n  ".join(map(dump, value)) + "\n ]"
        if isinstance(value, list) and value
        else f"{dump(key)}: {dump(value)}"
        for key, value in content.items()
    ]
    return ("{\n " + ",\n ".join(lines) + "\n}\n").encode()
