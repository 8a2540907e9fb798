"""What a command says of a report."""

from typing import Any

from ..grammar.common.lettering import printable
from ..grammar.common.words import plural, show
from ..grammar.results import Compiled
from . import grids

_SHOWN = ("auc", "ks", "actual_over_expected", "rmse", "r2")
_MOST = 20


def summary(compiled: Compiled) -> dict[str, Any]:
    """The lines to print and the checks' outcome, as plain values that a later run can print again."""
    lines = []
    for section in (section for section in compiled.sections if not section.slice):
        for model in compiled.models:
            own = [
                f
                for f in grids.headline(section)
                if f.model == model and f.metric.name in _SHOWN and f.metric.value is not None
            ]
            parts = [
                f"{f.title} {show(f.metric.value, f.format)}" + f" ({grids.interval(f)})" * (f.metric.low is not None)
                for f in own
            ]
            lines += [f"{model}{f', {section.event}' * bool(section.name)}: {', '.join(parts)}"] if parts else []
    told = {note for section in compiled.sections for note in section.notes}
    notes = compiled.notes + list(
        dict.fromkeys(f"{i.id}: {note}" for i in compiled.items for note in i.notes if note not in told)
    )
    lines += [f"note: {note}" for note in notes[:_MOST]]
    lines += [f"… and {plural(len(notes) - _MOST, 'more note')}, in results.json"] if len(notes) > _MOST else []
    verdicts = compiled.verdicts
    lines += [
        f"{'FAIL' if verdict.failed else 'warn'}: {f'{section.label}: ' * bool(section.name)}{verdict}"
        for section in compiled.sections
        for verdict in section.verdicts
        if verdict.broken
    ]
    failed, warned = sum(v.failed for v in verdicts), sum(v.broken and not v.failed for v in verdicts)
    if verdicts:
        lines.append(f"checks: {len(verdicts) - failed - warned} passed, {failed} failed, {plural(warned, 'warning')}")
    heading = f"{compiled.name}: {plural(compiled.rows.used, 'row')}"
    return {
        "lines": [heading, *(f"  {printable(line)}" for line in lines)],
        "checks": len(verdicts),
        "failed": failed,
        "warned": warned,
    }
