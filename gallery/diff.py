"""What moved between two `results.json` files."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..grammar.common.version import FORMAT_VERSION
from ..grammar.common.words import UNDEFINED, apart, beside_limits, number, unrounded
from ..grammar.errors import SpecError, first_line, quoted
from .pages import markdown

Entry = dict[str, Any]
_METRIC_KEYS = ("model", "event", "slice", "name")
_CHECK_KEYS = ("metric", "model", "event", "slice", "against", "use")
_INPUTS = {
    "spec": "The spec",
    "extends": "What it extends",
    "data": "The data",
    "models": "The model",
    "reference": "The reference",
}


@dataclass(frozen=True)
class Diff:
    facts: list[str]
    tables: dict[str, list[list[str]]]
    """By title; each starts with its headings."""

    def text(self) -> str:
        blocks = ["\n".join(self.facts)]
        for title, rows in self.tables.items():
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            lines = [
                "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
            ]
            blocks.append("\n".join([title, *(f"  {line}" for line in lines)]))
        return "\n\n".join(blocks)

    def markdown(self) -> str:
        blocks = ["### What changed in the model report", "\n".join(f"- {markdown(fact)}" for fact in self.facts)]
        for title, (headings, *rows) in self.tables.items():
            lines = [headings, ["---"] * len(headings), *([markdown(cell) for cell in row] for row in rows)]
            table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
            folded = f"<details><summary>{title} ({len(rows):,})</summary>\n\n{table}\n\n</details>"
            blocks.append(folded if len(rows) > 30 else f"**{title}**\n\n{table}")
        return "\n\n".join(blocks)


def read(path: Path) -> Entry:
    path = path / "results.json" if path.is_dir() else path
    try:
        content: Entry = json.loads(path.read_bytes())
        version = content["version"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SpecError(f"{quoted(path, 300)} is not a results.json from modelgram: {first_line(error)}") from None
    if version != FORMAT_VERSION:
        raise SpecError(
            f"{quoted(path, 300)} has format version {quoted(version)}, and this modelgram reads {FORMAT_VERSION}. "
            "Upgrade it."
        )
    return content


def compare(old: Entry, new: Entry) -> Diff:
    try:
        return _compare(old, new)
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise SpecError(
            f"one of the files is not a whole results.json: {type(error).__name__} {first_line(error)}"
        ) from None


def _compare(old: Entry, new: Entry) -> Diff:
    facts = list(_inputs(old, new))
    if len({metric["event"] for side in (old, new) for metric in side["metrics"]}) == 1:
        old, new = (
            side | {key: [entry | {"event": None} for entry in side[key]] for key in ("metrics", "checks")}
            for side in (old, new)
        )
    models = [list(dict.fromkeys(metric["model"] for metric in side["metrics"])) for side in (old, new)]
    if all(len(names) == 1 for names in models) and models[0] != models[1]:
        facts.append(f"The model {models[0][0]} is compared with {models[1][0]}.")
        old = old | {key: [entry | {"model": models[1][0]} for entry in old[key]] for key in ("metrics", "checks")}
    checks = [
        [_place(a or b, "metric"), _status(a), _status(b)]
        for a, b in _paired(old["checks"], new["checks"], _CHECK_KEYS)
        if _state(a) != _state(b)
    ]
    pairs = _paired(old["metrics"], new["metrics"], _METRIC_KEYS)
    moved = [(a, b) for a, b in pairs if not (a and b and _same(a["value"], b["value"]))]
    failing = sum(check["failed"] for check in new["checks"])
    facts.append(f"{len(moved):,} of {len(pairs):,} metrics moved." if moved else "No metric moved.")
    facts += [f"Checks: {failing:,} failing now, and {len(checks):,} changed."] if new["checks"] or checks else []
    tables = {"Checks that changed": [["Check", "Old", "New"], *checks]}
    for title, sliced in (("Metrics that moved", False), ("Metrics that moved in slices", True)):
        rows = [_row(a, b) for a, b in moved if bool((a or b)["slice"]) == sliced]
        tables[title] = [
            ["Metric", "Old", "New", "Change", "Beside the intervals"],
            *sorted(rows, key=lambda row: "apart" not in row[-1]),
        ]
    return Diff(facts, {title: rows for title, rows in tables.items() if len(rows) > 1})


def _plugins(results: Entry) -> str:
    return (
        ", ".join(f"{own['package']} {own['version']}".strip() for own in results["provenance"].get("plugins", []))
        or "none"
    )


def _inputs(old: Entry, new: Entry) -> list[str]:
    facts = []
    for key, name in _INPUTS.items():
        sides = [side["provenance"].get(key) or [] for side in (old, new)]
        digests = [sorted(file["sha256"] for file in (side if isinstance(side, list) else [side])) for side in sides]
        if key == "data" and not all(digests):
            facts.append("Whether the data changed is unknown, as it did not come from a file.")
        elif any(digests):
            facts.append(f"{name} {'is the same' if digests[0] == digests[1] else 'changed'}.")
    if (plugins := [_plugins(side) for side in (old, new)])[0] != plugins[1]:
        facts.append(f"Plugins: {plugins[0]}, now {plugins[1]}.")
    if (rows := [side["rows"]["used"] for side in (old, new)])[0] != rows[1]:
        facts.append(f"Rows used: {rows[0]:,}, now {rows[1]:,}.")
    if (versions := [side["provenance"]["modelgram"] for side in (old, new)])[0] != versions[1]:
        facts.append(f"modelgram: {versions[0]}, now {versions[1]}.")
    return facts


def _paired(old: list[Entry], new: list[Entry], keys: tuple[str, ...]) -> list[tuple[Entry, Entry]]:
    """Entries for the same thing side by side, with an empty one where a side lacks it."""
    sides = []
    for entries in (new, old):
        seen: dict[tuple[str, int], Entry] = {}
        for entry in entries:
            name = json.dumps([entry[key] for key in keys])
            seen[name, next(n for n in range(len(seen) + 1) if (name, n) not in seen)] = entry
        sides.append(seen)
    return [(sides[1].get(key, {}), sides[0].get(key, {})) for key in sides[0] | sides[1]]


def _same(old: float | None, new: float | None) -> bool:
    return old == new or (old is not None and new is not None and abs(old - new) <= 1e-10 * max(abs(old), abs(new)))


def _place(entry: Entry, key: str) -> str:
    parts = [entry["model"] + (f" minus {entry['against']}" if entry.get("against") else ""), entry["event"]]
    return (
        f"{entry[key]} ({', '.join(filter(None, [*parts, *(f'{k}: {v}' for k, v in (entry['slice'] or {}).items())]))})"
    )


def _state(check: Entry) -> list[Any]:
    return [check.get(key) for key in ("status", "failed", "min", "max", "severity")]


def _status(check: Entry) -> str:
    if not check:
        return "absent"
    bounds = {key: check[key] for key in ("min", "max") if check[key] is not None}
    limits = ", ".join(f"{key} {unrounded(bound)}" for key, bound in bounds.items())
    word = "FAIL" if check["failed"] else "warn" if check["status"] == "fail" else check["status"]
    value = UNDEFINED if check["value"] is None else beside_limits(check["value"], list(bounds.values()), 4)
    return f"{word}: {value} ({limits})"


def _row(old: Entry, new: Entry) -> list[str]:
    values = [side.get("value") for side in (old, new)]
    shown = iter(apart(value for value in values if value is not None))
    cells = []
    for side, value in zip((old, new), values, strict=True):
        ends = f" ({number(side['low'])} to {number(side['high'])})" if side.get("low") is not None else ""
        cells.append(next(shown) + ends if value is not None else "undefined" if side else "absent")
    change = verdict = ""
    if None not in values:
        change = ("+" if new["value"] > old["value"] else "") + number(new["value"] - old["value"])
        if old["low"] is not None and new["low"] is not None:
            verdict = "within the old one" if old["low"] <= new["value"] <= old["high"] else "outside the old one"
            verdict = "the two lie apart" if new["low"] > old["high"] or new["high"] < old["low"] else verdict
    return [_place(old or new, "name"), *cells, change, verdict]
