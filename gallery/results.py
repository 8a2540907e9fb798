"""`results.json`: every number, note and check of a report."""

import json
import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..grammar.common.version import FORMAT_VERSION
from ..grammar.engines.scratch import TERMINATING
from ..grammar.errors import SpecError, quoted
from ..grammar.results import Compiled, Item, Slice, Verdict
from . import signals

_OPENING = re.compile(rb'\{\s+"version": \d+,\s+(.*\n){1,5} "provenance": \{"modelgram": ')
"""How `to_json` begins."""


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
    """Only results may be replaced."""
    content = to_json(results(compiled))
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device, such as `/dev/stdout`, is written to and not replaced.
            path.write_bytes(content)
        elif path.exists() and not _may_replace(path.read_bytes()):
            raise SpecError(f"{quoted(path, 300)} exists and does not hold results. Name another file.")
        else:
            _write_in_one_step(path.resolve(), content)
    except OSError as error:
        raise SpecError(f"cannot write {quoted(path, 300)}: {error.strerror}.") from None


def _may_replace(content: bytes) -> bool:
    """Whether it is blank, or results: reformatted perhaps, or with a merge's conflict in them."""
    if not content.strip() or _OPENING.match(content):
        return True
    try:
        found = json.loads(content)
        return "modelgram" in found["provenance"] and found.keys() >= {"version", "metrics", "checks"}
    except (ValueError, LookupError, TypeError, AttributeError):
        return False


def _write_in_one_step(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with signals.held_back(*TERMINATING):
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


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
