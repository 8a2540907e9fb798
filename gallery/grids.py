"""Tables of formatted text, which HTML and Markdown pages both show."""

from dataclasses import dataclass, field

import numpy as np

from ..grammar.common.tables import height, is_text
from ..grammar.common.words import UNDEFINED, show
from ..grammar.results import Compiled, Measurement, Section, Sheet

_HEADLINE = (
    "n",
    "outcome_mean",
    "score_mean",
    "actual_over_expected",
    "auc",
    "ks",
    "auc_difference",
    "psi",
    "rmse",
    "r2",
    "lorenz_gini",
)
_WHOLE_TABLE, _EXCERPT = 130, 15


@dataclass
class Grid:
    headings: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    links: list[str] = field(default_factory=list)
    """For each row, the section that its first cell leads to."""
    title: str = ""


def from_sheet(sheet: Sheet, whole: bool) -> Grid:
    """A long table behind a figure is shown in part."""
    table, count = sheet.columns, height(sheet.columns)
    excerpt = count > (5000 if whole else _WHOLE_TABLE)
    rows = np.linspace(0, count - 1, _EXCERPT).round().astype(int) if excerpt else np.arange(count)
    columns: dict[str, list[str]] = {}
    for name, column in table.items():
        style = sheet.formats[name]
        styles = [style[row] for row in rows] if isinstance(style, list) else [style] * len(rows)
        columns[name] = list(map(show, column[rows].tolist(), styles))
    has_interval = {"low", "high"} <= columns.keys() - set(sheet.keys)
    if has_interval:
        ends = zip(columns["low"], columns.pop("high"), strict=True)
        columns["low"] = [low if low == UNDEFINED else f"{low} to {high}" for low, high in ends]
    for name in [name for name in columns if {f"{name}_low", f"{name}_high"} <= columns.keys() - set(sheet.keys)]:
        cells = zip(columns[name], columns.pop(f"{name}_low"), columns.pop(f"{name}_high"), strict=True)
        columns[name] = [value if low == UNDEFINED else f"{value}\n{low} to {high}" for value, low, high in cells]
    if "description" in columns and len(sheet.keys) == 1:
        return _side_by_side(columns)
    if len(set(table["model"])) < 2:
        del columns["model"]
    columns = {name: cells for name, cells in columns.items() if set(cells) != {UNDEFINED}}
    headings = ["Interval" if name == "low" and has_interval else sheet.titles[name] for name in columns]
    title = f"{_EXCERPT} evenly spaced rows of {count:,}; the CSV file has all." if excerpt else ""
    body = list(map(list, zip(*columns.values(), strict=True)))
    return Grid(headings, [not is_text(table[name]) for name in columns], body, title=title)


def _side_by_side(columns: dict[str, list[str]]) -> Grid:
    """A table of metrics, with a column for each model and for each difference from the first."""
    cells: dict[tuple[str, bool], dict[str, str]] = {}
    for row, (model, metric) in enumerate(zip(columns["model"], columns["description"], strict=True)):
        value, ends = columns["value"][row], columns["low"][row]
        if ends != UNDEFINED:
            value += f"\n{ends}"
        cells.setdefault((model, False), {})[metric] = value
        if "difference" in columns and columns["difference"][row] != UNDEFINED:
            cells.setdefault((model, True), {})[metric] = columns["difference"][row]
    cells = dict(sorted(cells.items(), key=lambda item: item[0][1]))
    headings = [
        f"{model} minus {columns['model'][0]}" if gap else model if len(cells) > 1 else "Value" for model, gap in cells
    ]
    rows = [
        [metric, *(own.get(metric, "") for own in cells.values())] for metric in dict.fromkeys(columns["description"])
    ]
    return Grid(["Metric", *headings], [False, *[True] * len(cells)], rows)


def interval(found: Measurement) -> str:
    metric = found.metric
    return "" if metric.low is None else f"{show(metric.low, found.format)} to {show(metric.high, found.format)}"


def headline(section: Section) -> list[Measurement]:
    chosen = [found for found in section.measurements if found.metric.name in _HEADLINE]
    return sorted(chosen, key=lambda found: _HEADLINE.index(found.metric.name))


def compare(sections: list[Section], first_heading: str, labels: list[str]) -> Grid:
    """The headline metrics, a row for each section and model. A line break comes before an interval."""
    cells = [[found for found in headline(section) if found.metric.value is not None] for section in sections]
    titles = {found.metric.name: found.title for own in cells for found in own}
    names = sorted(titles, key=_HEADLINE.index)
    models = list(dict.fromkeys(found.model for section in sections for found in section.measurements))

    def leading_cells(label: str, model: str) -> list[str]:
        leading = [label] if first_heading else []
        if len(models) > 1:
            leading.append(model)
        return leading

    lead = leading_cells(first_heading, "Model")
    grid = Grid([*lead, *map(titles.__getitem__, names)], [False] * len(lead) + [True] * len(names), [])
    for section, label, own in zip(sections, labels, cells, strict=True):
        for model in models:
            shown = {
                f.metric.name: f"{show(f.metric.value, f.format)}\n{interval(f)}".strip()
                for f in own
                if f.model == model
            }
            grid.rows.append(leading_cells(label, model) + [shown.get(name, show(None)) for name in names])
            if first_heading:
                grid.links.append(anchor(section))
    return grid


def comparisons(compiled: Compiled) -> dict[str, Grid]:
    """A table across the classes, and one across each field's slices."""
    measured = [section for section in compiled.sections if section.measurements]
    wholes = [section for section in measured if not section.slice]
    found = (
        {"By class": compare(wholes, "Class", [str(section.event) for section in wholes])} if len(wholes) > 1 else {}
    )
    for name, label in {section.slice.field: section.slice.label for section in measured if section.slice}.items():
        own = [(section, section.slice.level) for section in measured if section.slice and section.slice.field == name]
        labels = [f"{level}, {section.event}" if len(wholes) > 1 else level for section, level in own]
        title = f"By {label}"
        if title in found:
            # A field named `class` must not displace the table across the classes.
            title += " "
        found[title] = compare([section for section, _ in own], label, labels)
    return found


def anchor(section: Section) -> str:
    return f"in--{section.name or 'all'}"
