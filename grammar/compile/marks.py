"""Binds a layer's mapping to its stat's tables."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..common import colors, words
from ..common.lettering import printable
from ..common.tables import Array, Table, codes, height, is_text, stack, table_of, take, texts
from ..errors import listing, quoted
from ..figure import X_COLUMNS, Y_COLUMNS, Style, Tip
from ..spec import layers
from ..stats.base import Col, Result, Stat
from .compute import Computed

_GROUPING = ("color", "fill", "linetype", "group")
_MOST_TIPS = 8
_TIP = "tip:"


@dataclass
class Mark:
    """A layer on its way to being drawn. Tooltip columns ride in the table, so that they follow its rows."""

    geom: str
    table: Table
    style: Style
    options: layers.Layer
    sources: dict[str, str] = field(default_factory=dict)
    cols: dict[str, tuple[str, words.Format]] = field(default_factory=dict)
    """The title and format behind each aesthetic and each tooltip column."""
    by_row: bool = False
    """Whether it draws the stat's rows, and not only its named values."""
    loose: bool = False
    """An interval, which an axis need not show to its very end."""

    def but(self, geom: str, columns: Table, without: tuple[str, ...] = (), **style: Any) -> "Mark":
        table = {name: column for name, column in self.table.items() if name not in without} | columns
        sources = {name: source for name, source in self.sources.items() if name in table and name not in columns}
        for name, column in columns.items():
            for old, source in self.sources.items():
                if self.table.get(old) is column:
                    sources[name] = source
        return replace(self, geom=geom, table=table, style=replace(self.style, **style), sources=sources)

    def tips(self) -> tuple[Tip, ...]:
        return tuple(Tip(*self.cols[name], column) for name, column in self.table.items() if name.startswith(_TIP))

    def drawn(self) -> Table:
        return {name: column for name, column in self.table.items() if not name.startswith(_TIP)}


def constant_text(source: str) -> str | None:
    return source[1:-1] if len(source) > 1 and source[0] == source[-1] == "'" else None


def names_in(aesthetic: str, source: str) -> list[str]:
    """The columns and values that one entry of a mapping reads."""
    if aesthetic == "label" and "{" in source:
        return [name for name, _ in words.fields(source)]
    return [] if constant_text(source) is not None else [source]


def _style(layer: layers.Layer) -> Style:
    given = {
        name: getattr(layer, name)
        for name in ("alpha", "size", "linewidth", "linetype", "shape", "direction", "hjust", "vjust")
    }
    given |= {name: colors.to_hex(color) for name in ("color", "fill") if (color := getattr(layer, name))}
    defaults: dict[str, Any] = {
        "text": {"size": 3.88},
        "ribbon": {"fill": "#333333", "alpha": 0.3},
        "area": {"fill": "#333333"},
        "boxplot": {"fill": "#FFFFFF", "color": "#333333"},
    }.get(layer.geom, {})  # type: ignore[assignment]
    return Style(**defaults | {name: value for name, value in given.items() if value is not None})


def bind(layer: layers.Layer, computed: Computed, facet: str | None) -> Mark | None:
    """None where the layer has nothing to draw in this slice."""
    mark = Mark(layer.geom, {}, _style(layer), layer)
    stat = layer.stat
    if stat is None:
        mark.table = table_of(layer.constants() | {"group": 0})
        return mark
    parts: list[Table] = []
    results = computed.results[stat.identity]
    for model, result in results.items():
        part = _part(layer, stat, result, model, computed, facet)
        # What does not depend on the model, such as the outcome itself, is drawn once.
        if height(part) and not any(_same(part, other) for other in parts):
            parts.append(part | table_of({"owner": [model] * height(part)}))
    if not parts:
        return None
    table = stack(parts)
    owners = table.pop("owner")
    keys = [owners, *(table[name] for name in _GROUPING if name in table and (name == "group" or is_text(table[name])))]
    table["group"] = (
        codes(zip(*keys, strict=True))[1] if len(parts) > 1 or len(keys) > 1 else np.zeros(len(owners), int)
    )
    if "alpha" in table:
        mark.style = replace(mark.style, alpha=float(np.clip(table.pop("alpha")[0], 0, 1)))
    tips = {name: name.removeprefix(_TIP) for name in table if name.startswith(_TIP)}
    mark.sources = {name: source for name, source in layer.aes.items() if source.isidentifier()}
    for name, source in (mark.sources | tips).items():
        col = computed.col(stat, source)
        title = "Model" if source == "model" else "" if source not in stat.columns and col.unit == "text" else col.title
        mark.cols[name] = computed.short(title), computed.format(col, list(results))
    mark.table, mark.by_row = table, any(source in stat.columns for source in layer.aes.values())
    return mark


def _part(layer: layers.Layer, stat: Stat, result: Result, model: str, computed: Computed, facet: str | None) -> Table:
    table = {name: result.table.get(name, np.full(height(result.table), np.nan)) for name in stat.columns}
    values = computed.values[model] | result.values
    for name, wanted in layer.keep.items():
        column = table[name] if name in table else np.repeat(texts([values.get(name)]), height(table))
        table = take(table, np.array([words.show(value, "exact") in wanted for value in column.tolist()], dtype=bool))
        if not height(table) and height(result.table):
            computed.notes.append(f"A layer is empty: `keep` finds no row where {quoted(name)} is {listing(wanted)}.")
    if (along := layer.aes.get("x", "")) in table and is_text(table[along]):
        # As with an undefined number, a row with no level has no place on the axis.
        table = take(table, np.array([level is not None for level in table[along]], dtype=bool))
    mapping = layer.aes | ({"facet": facet} if facet and (facet in table or facet in values) else {})
    by_row = any(name in table for aesthetic, source in mapping.items() for name in names_in(aesthetic, source))
    columns: dict[str, Any] = dict(layer.constants())
    for aesthetic, source in mapping.items():
        if aesthetic == "label":
            columns[aesthetic] = _labels(source, table if by_row else {}, stat, model, computed)
        elif (text := constant_text(source)) is not None:
            columns[aesthetic] = text
        else:
            columns[aesthetic] = table[source] if source in table else values.get(source)
        if columns[aesthetic] is None:
            return {}
    if by_row and layer.geom != "text":
        shown = [name for name in stat.columns if name in result.table and name not in stat.working][:_MOST_TIPS]
        columns |= {_TIP + "model": model} if len(computed.results[stat.identity]) > 1 else {}
        columns |= {_TIP + name: table[name] for name in shown}
    part = table_of(columns)
    if "facet" in part and not is_text(part["facet"]):
        part["facet"] = texts(words.show(value, "exact") for value in part["facet"].tolist())
    return take(part, part["label"] != "") if "label" in part else part


def _labels(source: str, table: Table, stat: Stat, model: str, computed: Computed) -> Array:
    text = constant_text(source)
    template = words.literal(text) if text is not None else source if "{" in source else f"{{{source}}}"
    used = {name: table[name].tolist() for name, _ in words.fields(template) if name in table}
    cols: dict[str, Col] = {name: computed.col(stat, name) for name in used}
    rows = [dict(zip(used, row, strict=True)) for row in zip(*used.values(), strict=True)] if used else [{}]
    return texts(printable(computed.fill(template, model, row, cols) or "") for row in rows)


def _same(one: Table, other: Table) -> bool:
    def equal(a: Array, b: Array) -> bool:
        return a.shape == b.shape and bool(
            (a == b).all() if is_text(a) or is_text(b) else np.allclose(a, b, 1e-9, 0, equal_nan=True)
        )

    return all(equal(column, other[name]) for name, column in one.items() if not name.startswith(_TIP))


def positions(mark: Mark, axis: str) -> list[str]:
    return [name for name in (X_COLUMNS if axis == "x" else Y_COLUMNS) if name in mark.table]
