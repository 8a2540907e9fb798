"""A plot's stats, run for each model in one slice: the tables and values that figures and text are made from."""

from dataclasses import dataclass, field
from typing import Any

from ..common import words
from ..common.tables import Table, height, stack, texts
from ..common.words import Format
from ..stats.base import Col, Result, Stat, Undefined
from ..study.group import View
from . import values


@dataclass(frozen=True)
class Sheet:
    """A table with what it takes to show it."""

    columns: Table
    titles: dict[str, str]
    formats: dict[str, Any]
    """For each column a format, or one for each row."""


@dataclass
class Computed:
    views: dict[str, View]
    results: dict[str, dict[str, Result]] = field(default_factory=dict)
    """By the stat's identity, then by model."""
    values: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By model, from all the stats together."""
    cols: dict[str, Col] = field(default_factory=lambda: dict(values.COMMON))
    notes: list[str] = field(default_factory=list)
    undefined: list[str] = field(default_factory=list)

    def run(self, stat: Stat, models: list[str]) -> None:
        self.cols |= stat.values
        found = self.results.setdefault(stat.identity, {})
        for name in models:
            view = self.views[name]
            own = self.values.setdefault(name, dict(view.once(values.common)))
            key = (stat.identity, name, view.first.name, view.level, view.method)
            if key not in view.cell.known:
                try:
                    view.cell.known[key] = stat.compute(view)
                except Undefined as reason:
                    view.cell.known[key] = str(reason)
            result = view.cell.known[key]
            if isinstance(result, str):
                self.undefined.append(result)
                self.notes.append(result)
            else:
                # Where two stats give a value of one name, the text must agree with the table, which is the first's.
                given = {
                    value for earlier in self.results.values() if name in earlier for value in earlier[name].values
                }
                own |= {value: number for value, number in result.values.items() if value not in given}
                found[name] = result
                self.notes += result.notes

    def format(self, col: Col, models: list[str]) -> Format:
        views = [self.views[name] for name in models]
        if col.unit == "score" and len({view.model.calibrated for view in views}) > 1:
            # Plain numbers, which no layer's percentages may override.
            return "comma"
        return values.format_of(col.unit, views[0].setting.binary, all(view.model.calibrated for view in views))

    def col(self, stat: Stat, name: str) -> Col:
        col = stat.columns.get(name) or self.cols.get(name) or Col("", "text")
        units = [result.units[name] for result in self.results[stat.identity].values() if name in result.units]
        return Col(col.title, units[0]) if units else col

    def fill(
        self, template: str, model: str, extra: dict[str, Any] | None = None, cols: dict[str, Col] | None = None
    ) -> str | None:
        known = self.cols | (cols or {})
        return words.fill(template, self.values[model] | (extra or {}), lambda name: self.format(known[name], [model]))

    def variants(self, template: str) -> dict[str, str]:
        return {model: text for model in self.values if (text := self.fill(template, model))}

    def short(self, template: str) -> str:
        """Text for a title or an axis: once, if the models agree."""
        found = dict.fromkeys(self.variants(template).values())
        if len(found) > 1:
            found = dict.fromkeys(filter(None, (self.fill(template, model, values.NEUTRAL) for model in self.values)))
        return " / ".join(found)

    def lines(self, template: str) -> list[str]:
        """Text that may differ by model: once, or once for each under its name."""
        found = self.variants(template)
        if len(set(found.values())) <= 1 and len(found) in (0, len(self.values)):
            return list(found.values())[:1]
        named = any(name == "model" for name, _ in words.fields(template))
        return [text if named else f"{model}: {text}" for model, text in found.items()]

    def sheet(self, stat: Stat) -> Sheet:
        results = self.results[stat.identity]
        parts = [{"model": texts([model] * height(result.table))} | result.table for model, result in results.items()]
        table = stack(parts) if parts else {name: texts([]) for name in ("model", *stat.columns)}
        names = [name for name in ("model", *stat.columns) if name in table and name not in stat.working]
        formats: dict[str, Any] = {}
        for name in names:
            col = self.col(stat, name)
            units = table["unit"] if col.unit == "varies" and parts else [col.unit] * height(table)
            by_row = col.unit == "varies" or len({self.format(col, [model]) for model in results}) > 1
            formats[name] = (
                [self.format(Col("", unit), [model]) for unit, model in zip(units, table["model"], strict=True)]
                if by_row
                else self.format(col, list(results or self.views))
            )
        titles = {name: self.short(self.col(stat, name).title) or name for name in names} | {"model": "Model"}
        return Sheet({name: table[name] for name in names}, titles, formats)
