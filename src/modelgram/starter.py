"""Gets a user started: a first spec for their data, or our examples."""

import json
import os
import re
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from .grammar.data import sql
from .grammar.data.column import Use
from .grammar.data.engine import one_row
from .grammar.data.outcome import canonical, obvious_event
from .grammar.errors import Problems, SpecError, listing, quoted
from .grammar.schema import schema_text
from .grammar.sourcing import Inputs, Sourcing
from .grammar.spec.source import Data

_SCHEMA = "modelgram.schema.json"
_OUTCOME = re.compile(
    r"(^|[^a-z])(y$|outcome|target|labels?|actual|observed|truth|default|bad|event|won|churn|convert|fraud|class|response|status)"
)
_SCORE = re.compile(r"(^|[^a-z])(pd|p|phat|yhat)($|[^a-z])|score|prob|pred|fitted|expected")
_IDENTIFIER = re.compile(r"(^|[\W_])(id|ID|Id)$")
_LOOKED_AT = 200_000


@dataclass(frozen=True)
class _Seen:
    name: str
    kind: str
    distinct: int
    labels: list[str]
    """All of them, where there are few."""
    probability: bool


def _look(data: str) -> list[_Seen]:
    with ExitStack() as stack:
        columns = Sourcing(Inputs(), Problems(), stack).table(Data(path=data), None, [], ("data",))
        engine, names = columns.engine, [name for name in columns.names if name]
        columns.load([Use(name, "lenient", ()) for name in names], None)
        rows = engine.define(f"SELECT * FROM {columns.relation} LIMIT {_LOOKED_AT}", keep=True)
        seen = []
        for column in filter(None, map(columns.field, names)):
            key = column.key
            found = one_row(
                engine, sql.select({"n": f"count(DISTINCT {key})", "low": f"min({key})", "high": f"max({key})"}, rows)
            )
            labels = engine.table(
                f"SELECT DISTINCT {key} AS v FROM {rows} WHERE {key} IS NOT NULL ORDER BY 1 LIMIT 10"
            )["v"]
            probability = column.kind == "number" and found["n"] > 2 and 0 <= found["low"] <= found["high"] <= 1
            seen.append(
                _Seen(
                    column.name,
                    column.kind,
                    found["n"],
                    list(map(canonical, labels)) if found["n"] <= 10 else [],
                    probability,
                )
            )
        return seen


def _only(*groups: list[_Seen]) -> _Seen | None:
    """The one candidate in the first group that has any."""
    found = next((group for group in groups if group), [])
    return found[0] if len(found) == 1 else None


def _typed(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z_][\w./-]*", text) and text != "null" else json.dumps(text, ensure_ascii=False)


def _names(columns: list[_Seen], most: int = 8) -> str:
    return ", ".join(_typed(column.name) for column in columns[:most])


def _starter(path: str, seen: list[_Seen]) -> tuple[str, bool]:
    """The spec, and whether it is complete. Only what is plain to see is filled in."""
    seen = [c for c in seen if not _IDENTIFIER.search(c.name)] or seen
    numbers = [c for c in seen if c.kind == "number" and c.distinct > 2]
    scored = [c for c in numbers if _SCORE.search(c.name.lower())]
    score = _only([c for c in scored if c.probability], scored, [c for c in numbers if c.probability])
    named = [c for c in seen if _OUTCOME.search(c.name.lower()) and c not in scored and c.kind != "date"]
    binary = [c for c in seen if c.distinct == 2 and obvious_event(c.labels)]
    outcome = _only([c for c in named if c in binary], named, binary)
    plain = outcome is not None and (outcome in binary or (outcome.kind == "number" and not outcome.labels))
    lines = [
        f"# yaml-language-server: $schema={_SCHEMA}",
        f"title: {_typed(Path(path).name.partition('.')[0] or 'Report')}",
        f"data: {_typed(path)}",
        "",
    ]
    lines.append("# What really happened.")
    if outcome and plain:
        lines.append(f"outcome: {_typed(outcome.name)}")
    elif outcome:
        lines += [
            "outcome:",
            f"  column: {_typed(outcome.name)}",
            f"  # positive: LABEL   # name the event: {', '.join(map(_typed, outcome.labels))}",
        ]
    else:
        lines.append(f"# outcome: COLUMN   # perhaps {_names(named or binary or seen)}")
    lines += ["", "# The model's prediction. Add `reversed: true` if low scores mean that the event is likelier."]
    lines.append(
        f"score: {_typed(score.name)}"
        if score
        else f"# score: COLUMN   # perhaps {_names(scored or numbers)}; or `model: FILE`"
    )
    for column in (c for c in seen if c.kind == "text" and len(c.labels) > 2 and not (plain and score)):
        by_class = {
            label: _only([c for c in numbers if c.probability and label in c.name.lower()]) for label in column.labels
        }
        if all(by_class.values()):
            scores = ", ".join(f"{_typed(label)}: {_typed(c.name)}" for label, c in by_class.items() if c)
            lines[4:] = [
                "# What really happened, and a score for each class.",
                f"outcome: {_typed(column.name)}",
                f"score: {{{scores}}}",
            ]
            outcome, score, plain = column, column, True
    others = [c for c in seen if c not in (score, outcome)]
    fields = [c for c in others if (c.kind != "text" or c.distinct <= 60) and c not in scored]
    few, dates = [c for c in others if 1 < c.distinct <= 10], [c for c in others if c.kind == "date"]
    lines += [
        "",
        "# nouns: {rows: loans, events: defaults}   # your own words, for the captions",
        f"# slices: [{_names(few, 1) or 'FIELD'}]   # everything again for each level",
        "",
        "# Without `diagnostics`, the standard set is built. To choose your own:",
        "# diagnostics:",
        "#   - summary",
        "#   - decile",
        f"#   - segment: {{by: [{_names(fields, 4) or 'FIELD'}]}}",
        *([f"#   - trend: {{by: {_names(dates, 1)}, period: month}}"] if dates else []),
        "",
        "# A failed check gives exit status 1.",
        "# checks:",
        "#   - {metric: actual_over_expected, min: 0.9, max: 1.1}",
    ]
    return "\n".join(lines) + "\n", plain and score is not None


def write_starter(data: str, out: Path | None) -> str:
    """Writes the spec, and the schema that it links beside it. Returns what to tell the user."""
    out = out or Path(re.sub(r"[^\w -]+", "", Path(data).name.partition(".")[0]) or "report").with_suffix(".yaml")
    if out.exists():
        raise SpecError(f"{quoted(out)} exists already. Name another file with `--out`.")
    text, complete = _starter(Path(os.path.relpath(data, out.parent)).as_posix(), _look(data))
    _write({out: text.encode(), out.parent / _SCHEMA: schema_text().encode()})
    return (
        f"Wrote {out}. {'Next' if complete else 'Fill in its commented outcome or score, then run'}: modelgram "
        f"build {out}"
    )


def copy_examples(folder: Path) -> None:
    root = Path(__file__).parent / "specs"
    paths = [path for path in sorted(root.rglob("*")) if path.is_file() and "__pycache__" not in path.parts]
    content = {folder / path.relative_to(root): path.read_bytes() for path in paths}
    if taken := [
        path for path, data in content.items() if path.exists() and (path.is_dir() or path.read_bytes() != data)
    ]:
        raise SpecError(f"this would overwrite {listing(taken, 5)}. Choose another folder.")
    _write(content)


def _write(content: dict[Path, bytes]) -> None:
    try:
        for path, data in content.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    except OSError as error:
        raise SpecError(f"cannot write {quoted(error.filename)}: {error.strerror}.") from None
