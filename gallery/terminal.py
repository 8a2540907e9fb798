"""What a command says of a report."""

from dataclasses import asdict
from typing import Any

from ..grammar.common.lettering import printable
from ..grammar.common.words import plural, show
from ..grammar.results import CheckCounts, Compiled, Measurement
from . import grids

_SHOWN = ("auc", "ks", "actual_over_expected", "rmse", "r2")
_MOST = 20


def summary(compiled: Compiled) -> dict[str, Any]:
    """The lines to print and the checks' outcome, as plain values that a later run can print again."""
    lines = [*_metric_lines(compiled), *_note_lines(compiled), *_broken_check_lines(compiled)]
    counts = compiled.check_counts
    if counts.total:
        lines.append(_count_line(counts))
    heading = f"{compiled.name}: {plural(compiled.rows.used, 'row')}"
    return {"lines": [heading, *(f"  {printable(line)}" for line in lines)], **asdict(counts)}


def _count_line(counts: CheckCounts) -> str:
    line = f"checks: {counts.passed:,} passed, {counts.failed:,} failed, {plural(counts.warned, 'warning')}"
    if counts.excused:
        line += f", {counts.excused:,} could not be judged"
    return line


def _metric_lines(compiled: Compiled) -> list[str]:
    """A line for each event and model, over the whole data."""
    lines = []
    for section in compiled.sections:
        if section.slice:
            continue
        shown = [own for own in grids.headline(section) if own.metric.name in _SHOWN and own.metric.value is not None]
        for model in compiled.models:
            metrics = [_metric_text(own) for own in shown if own.model == model]
            subject = f"{model}, {section.event}" if section.name else model
            if metrics:
                lines.append(f"{subject}: {', '.join(metrics)}")
    return lines


def _metric_text(found: Measurement) -> str:
    text = f"{found.title} {show(found.metric.value, found.format)}"
    if found.metric.low is None:
        return text
    return f"{text} ({grids.interval(found)})"


def _note_lines(compiled: Compiled) -> list[str]:
    of_sections = {note for section in compiled.sections for note in section.notes}
    of_items = [f"{item.id}: {note}" for item in compiled.items for note in item.notes if note not in of_sections]
    notes = [*compiled.notes, *dict.fromkeys(of_items)]
    lines = [f"note: {note}" for note in notes[:_MOST]]
    if len(notes) > _MOST:
        lines.append(f"… and {plural(len(notes) - _MOST, 'more note')}, in results.json")
    return lines


def _broken_check_lines(compiled: Compiled) -> list[str]:
    lines = []
    for section in compiled.sections:
        place = f"{section.label}: " if section.name else ""
        for verdict in section.verdicts:
            if verdict.broken:
                severity = "FAIL" if verdict.failed else "warn"
                lines.append(f"{severity}: {place}{verdict}")
    return lines
