"""One layer of one facet as a Vega-Lite layer."""

import csv
import io
from typing import Any, assert_never

import numpy as np

from ...grammar.common.tables import Array, Table, height, is_text, take, texts
from ...grammar.common.words import Format, show
from ...grammar.figure import POINTS_PER_MM, X_COLUMNS, Y_COLUMNS, Layer, Panel, line_points
from .encodings import CHANNELS, DASHES, PIXELS_PER_POINT, SHAPES, edges, placed, styled, symbol_area, tooltip

_LONG = 200
"""A table with more rows is written as CSV, and its tooltips are formatted in the browser."""


def layer(
    source: Layer, panel: Panel, facet: int, axes: dict[str, Any], toggle: tuple[str, str] | None
) -> dict[str, Any] | None:
    rows = source.table["facet"] == facet if "facet" in source.table else slice(None)
    table = {name: column for name, column in take(source.table, rows).items() if name != "facet"}
    if not height(table):
        return None
    for names, axis in ((X_COLUMNS, panel.x), (Y_COLUMNS, panel.y)):
        table |= {name: placed(axis, table[name]) for name in names if name in table}
    mark, channels = _mark(source, table, panel, facet)
    encoding = {channel: {"field": name} | axes.get(channel, {}) for channel, name in channels.items()}
    if "group" in table:
        encoding["detail"] = {"field": "group", "type": "nominal"}
    for legend in panel.legends:
        if legend.aesthetic in table:
            encoding[CHANNELS[legend.aesthetic]] = styled(legend)
    if toggle and toggle[1] in table:
        encoding["opacity"] = {
            "condition": {"param": toggle[0], "value": source.style.alpha},
            "value": 0.06 * source.style.alpha,
        }
    transform: list[dict[str, Any]] = (
        [{"window": [{"op": "row_number", "as": "place"}]}] if mark["type"] == "line" else []
    )
    if transform:
        encoding["order"] = {"field": "place", "type": "quantitative"}
    drawn = {"mark": mark | {"clip": True, "opacity": source.style.alpha}, "encoding": encoding}
    if source.tips and source.geom != "ribbon":
        transform.append(
            {
                "calculate": tooltip(
                    [
                        _tip(table, index, tip.title, tip.format, tip.values[rows])
                        for index, tip in enumerate(source.tips)
                    ]
                ),
                "as": "tip",
            }
        )
        encoding["tooltip"] = {"field": "tip", "type": "nominal"}
        if mark["type"] == "line":
            # A line's own tooltip is always that of its first point, so unseen points carry each row's.
            drawn["mark"]["point"] = {"style": "unseen", "size": 60, "fillOpacity": 0, "strokeOpacity": 0}
    return drawn | {"data": _data(table)} | ({"transform": transform} if transform else {})


def _mark(source: Layer, table: Table, panel: Panel, facet: int) -> tuple[dict[str, Any], dict[str, str]]:
    """The mark, and the column behind each position."""
    style = source.style
    width = round(line_points(style.linewidth) * PIXELS_PER_POINT, 2)
    stroke = {"color": style.color, "strokeWidth": width, "strokeDash": DASHES[style.linetype]}
    point, span = {"x": "x", "y": "y"}, {"x": "x", "y": "y", "x2": "xend", "y2": "yend"}
    match source.geom:
        case "point":
            return {
                "type": "point",
                "filled": True,
                "color": style.color,
                "size": symbol_area(style.size),
                "shape": SHAPES[style.shape],
            }, point
        case "path":
            return {"type": "line", **stroke}, point
        case "step":
            return {
                "type": "line",
                "interpolate": "step-after" if style.direction == "hv" else "step-before",
                **stroke,
            }, point
        case "ribbon":
            return {"type": "area", "fill": style.fill, "orient": "vertical"}, {"x": "x", "y": "ymin", "y2": "ymax"}
        case "rect":
            outline = {"stroke": style.color, "strokeWidth": width} if style.outline else {}
            return {"type": "rect", "fill": style.fill, **outline}, {
                "x": "xmin",
                "x2": "xmax",
                "y": "ymin",
                "y2": "ymax",
            }
        case "segment":
            return {"type": "rule", **stroke}, span
        case "hline":
            return {"type": "rule", **stroke}, {"y": "yintercept"}
        case "vline":
            return {"type": "rule", **stroke}, {"x": "xintercept"}
        case "abline":
            intercept, slope = table.pop("intercept"), table.pop("slope")
            for (x, y), edge in zip((("x", "y"), ("xend", "yend")), edges(panel.x, facet), strict=True):
                table |= {x: np.full(len(slope), edge), y: intercept + slope * edge}
            return {"type": "rule", **stroke}, span
        case "text":
            size = style.size * POINTS_PER_MM * PIXELS_PER_POINT
            table["align"] = texts(("left", "center", "right")[round(2 * hjust)] for hjust in table.pop("hjust"))
            # Vega places the first line; the block as a whole should stand where ggplot2 puts it.
            table["rise"] = np.array(
                [(style.vjust - 1) * size * 1.2 * (label.count("\n") + 1) for label in table["label"]]
            )
            placing = {
                "align": {"expr": "datum.align"},
                "dy": {"expr": "datum.rise"},
                "baseline": "line-top",
                "lineHeight": size * 1.2,
            }
            return {
                "type": "text",
                "color": style.color,
                "fontSize": size,
                "text": {"expr": "split(datum.label, '\\n')"},
                **placing,
            }, point
        case _:
            assert_never(source.geom)


def _tip(table: Table, index: int, title: str, style: Format, values: Array) -> tuple[str, str, Format | None]:
    """Adds the tooltip's column to the table, unless it is there already."""
    if len(values) <= _LONG or style == "date":
        values = texts(show(value, style) for value in values.tolist())
    same = (
        name for name, column in table.items() if is_text(column) == is_text(values) and np.array_equal(column, values)
    )
    name = next(same, f"t{index}")
    table[name] = values
    return title, name, None if is_text(values) else style


def _data(table: Table) -> dict[str, Any]:
    long = height(table) > _LONG
    columns = [column.tolist() if is_text(column) else _rounded(column, 5 if long else 12) for column in table.values()]
    rows = zip(*columns, strict=True)
    if not long:
        return {"values": [dict(zip(table, row, strict=True)) for row in rows]}
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([list(table), *rows])
    parse = {name: "string" if is_text(column) else "number" for name, column in table.items()}
    return {"values": text.getvalue(), "format": {"type": "csv", "parse": parse}}


def _rounded(column: Array, digits: int) -> list[float | None]:
    """More digits are kept where values differ little beside their size."""
    known = column[np.isfinite(column)].astype(float)
    if len(known) and np.ptp(known):
        digits = min(15, digits + max(0, int(np.log10(np.abs(known).max() / np.ptp(known)))))
    with np.errstate(all="ignore"):
        scale = 10.0 ** (digits - 1 - np.floor(np.log10(np.abs(column))))
        rounded = np.where(scale >= 1, np.rint(column * scale) / scale, np.rint(column))
    values = np.where(np.isfinite(rounded), rounded, column).astype(object)
    values[~np.isfinite(column)] = None
    return list(values)
