"""A Figure as a Vega-Lite spec: a heading over rows of panels, each a grid of layered charts."""

from ...grammar.figure import FOOTNOTE_POINTS, SUBTITLE_POINTS, Figure, Frame, Heading, Panel, Theme
from .axes import can_zoom, position
from .datasets import Dataset, datasets_of
from .encodings import PlottingArea
from .expressions import Json
from .facets import FacetCell, cells_of, has_labels, scale_number, strips
from .legends import CHANNELS, key_layers
from .marks import marks_of
from .ranges import AxisRange, range_of
from .theme import INK, background, config, lines, pixels

_OWN_OFFSETS = {"scale": {"xOffset": "independent", "yOffset": "independent"}}
_OWN_SCALES = {"scale": dict.fromkeys(CHANNELS.values(), "independent") | _OWN_OFFSETS["scale"]}


def chart(figure: Figure) -> Json:
    datasets = datasets_of(figure)
    rows = [
        {
            "hconcat": [_panel(panel, f"{r}_{c}", datasets, figure) for c, panel in enumerate(row)],
            "resolve": _OWN_SCALES,
        }
        for r, row in enumerate(figure.rows)
    ]
    heading = figure.heading
    return {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "description": ". ".join(" ".join(text.split()) for text in (heading.title, heading.subtitle) if text),
        **_headed({"vconcat": rows, "resolve": _OWN_SCALES}, figure.wrapped_heading, figure.theme),
        "config": config(figure.theme),
        "datasets": {dataset.name: dataset.values() for dataset in datasets.values()},
    }


def _headed(body: Json, heading: Heading, theme: Theme) -> Json:
    if heading.title:
        subtitle = {"subtitle": lines(heading.subtitle)} if heading.subtitle else {}
        body = {"title": {"text": lines(heading.title), **subtitle}, **body}
    elif heading.subtitle:
        body = {
            "title": {"text": lines(heading.subtitle), "fontSize": pixels(theme.points(SUBTITLE_POINTS)), "color": INK},
            **body,
        }
    return _titled(
        body, heading.footnote, {"orient": "bottom", "fontSize": pixels(theme.points(FOOTNOTE_POINTS)), "color": INK}
    )


def _titled(body: Json, text: str, style: Json) -> Json:
    """A chart has one title, so each further one needs a chart around it."""
    return {"title": {"text": lines(text), **style}, "vconcat": [body]} if text else body


def _panel(panel: Panel, name: str, datasets: dict[Frame, Dataset], figure: Figure) -> Json:
    cells, theme = cells_of(panel), figure.theme
    x_ranges, y_ranges = _ranges(panel, "x", cells), _ranges(panel, "y", cells)
    charts = []
    for cell in cells:
        area = PlottingArea(panel, cell, {"x": x_ranges[cell], "y": y_ranges[cell]}, pick=f"pick_{name}")
        size = (x_ranges[cell].pixels, y_ranges[cell].pixels)
        layers = [_axes_layer(area, name, cells, theme)]
        if cell is cells[0]:
            layers += key_layers(panel, area.pick, figure.room_of(panel)[0])
        for layer in panel.layers:
            layers += marks_of(layer, area, datasets.get(layer.frame) if layer.frame else None)
        layers += strips(cell, cells, size, theme)
        charts.append(
            {"width": size[0], "height": size[1], "view": background(theme), "layer": layers, "resolve": _OWN_OFFSETS}
        )
    if len(cells) == 1:
        return charts[0]
    columns = max(cell.column for cell in cells) + 1
    grid = {"concat": charts, "columns": columns, "spacing": 8, "align": "each", "resolve": _OWN_OFFSETS}
    for axis, side in ((panel.x, "bottom"), (panel.y, "left")):
        grid = _titled(grid, axis.title, {"orient": side, "anchor": "middle", "fontSize": pixels(theme.base_size)})
    return grid


def _ranges(panel: Panel, channel: str, cells: list[FacetCell]) -> dict[FacetCell, AxisRange]:
    sharing: dict[int, list[FacetCell]] = {}
    for cell in cells:
        sharing.setdefault(scale_number(panel, cell, channel, cells), []).append(cell)
    ranges = [range_of(panel, channel, group) for group in sharing.values()]
    return {cell: shared for shared in ranges for cell in shared.cells}


def _axes_layer(area: PlottingArea, name: str, cells: list[FacetCell], theme: Theme) -> Json:
    """A layer without rows declares the axes once. Facets that share a range share the parameter that zooms it."""
    encoding, zooms = {}, []
    for channel, shown in area.ranges.items():
        labelled = has_labels(area.panel, area.cell, channel, cells)
        encoding[channel] = position(shown, channel, theme, labelled, titled=len(cells) == 1)
        if can_zoom(shown.axis):
            # The bare wheel is left to scroll the page; a pinch counts as Ctrl with the wheel.
            select = {"type": "interval", "encodings": [channel], "zoom": "wheel![event.ctrlKey || event.metaKey]"}
            number = scale_number(area.panel, area.cell, channel, cells)
            zooms.append({"name": f"zoom_{name}_{channel}{number}", "select": select, "bind": "scales"})
    return {"data": {"values": []}, "mark": "point", "encoding": encoding, **({"params": zooms} if zooms else {})}
