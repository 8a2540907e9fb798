"""A Figure as a Vega-Lite spec. Each facet is a chart of its own, so that it has exactly the Figure's ranges."""

from typing import Any

from ...grammar.figure import (
    BASE_POINTS,
    CAPTION_POINTS,
    SUBTITLE_POINTS,
    TICK_POINTS,
    TITLE_POINTS,
    Figure,
    Panel,
    Theme,
)
from .encodings import PIXELS_PER_POINT, position
from .marks import layer

_INK = "#333333"


def chart(figure: Figure) -> dict[str, Any]:
    rows = [
        {"hconcat": [_panel(panel, f"{r}_{c}") for c, panel in enumerate(row)], "resolve": _APART}
        for r, row in enumerate(figure.rows)
    ]
    heading = {
        "text": figure.title.split("\n"),
        **({"subtitle": figure.subtitle.split("\n")} if figure.subtitle else {}),
    }
    footer = {
        "text": figure.caption.split("\n"),
        "orient": "bottom",
        "fontSize": CAPTION_POINTS * PIXELS_PER_POINT,
        "color": _INK,
    }
    return {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "description": " ".join(f"{figure.title}. {figure.caption}".split()),
        "title": footer,
        "vconcat": [{"title": heading, "vconcat": rows, "resolve": _APART}],
        "config": _config(figure.theme),
    }


_APART = {"scale": dict.fromkeys(("color", "fill", "size", "shape", "strokeDash"), "independent")}


def _panel(panel: Panel, name: str) -> dict[str, Any]:
    count = len(panel.facets) or 1
    cells: list[dict[str, Any]] = []
    for facet in range(count):
        lowest, leftmost = facet + panel.ncol >= count, facet % panel.ncol == 0
        axes = {
            "x": position(panel.x, facet, labelled=lowest or panel.x.free, titled=count == 1),
            "y": position(panel.y, facet, labelled=leftmost or panel.y.free, titled=count == 1),
        }
        key = next((legend.aesthetic for legend in panel.legends if legend.shown and not legend.continuous), None)
        toggle = (f"shown_{name}", key) if key else None
        layers = [drawn for source in panel.layers if (drawn := layer(source, panel, facet, axes, toggle))]
        layers = layers or [
            {"data": {"values": []}, "mark": "point", "encoding": {n: a | {"field": n} for n, a in axes.items()}}
        ]
        zoomable = [channel for channel in "xy" if not getattr(panel, channel).pinned]
        host = next((drawn for drawn in layers if {"x", "y"} <= drawn["encoding"].keys()), None)
        if zoomable and host:
            # The bare wheel is left to scroll the page; a pinch counts as Ctrl with the wheel.
            select = {"type": "interval", "encodings": zoomable, "zoom": "wheel![event.ctrlKey || event.metaKey]"}
            host["params"] = [{"name": f"zoom_{name}_{facet}", "select": select, "bind": "scales"}]
        cell = {"layer": layers, "width": round(panel.size[0] * 96), "height": round(panel.size[1] * 96)}
        strip = (
            {
                "text": panel.facets[facet].split("\n"),
                "anchor": "middle",
                "fontSize": TICK_POINTS * PIXELS_PER_POINT,
                "offset": 4,
            }
            if panel.facets
            else None
        )
        cells.append(cell | ({"title": strip | {"frame": "group"}} if strip else {}))
    if toggle:
        keyed = next(
            drawn for cell in cells for drawn in cell["layer"] if "condition" in drawn["encoding"].get("opacity", {})
        )
        keyed.setdefault("params", []).append(
            {"name": toggle[0], "select": {"type": "point", "fields": [toggle[1]]}, "bind": "legend"}
        )
    if count == 1:
        return cells[0]
    grid = [{"hconcat": cells[start : start + panel.ncol], "spacing": 8} for start in range(0, count, panel.ncol)]
    titled: dict[str, Any] = {"vconcat": grid, "spacing": 8}
    for axis, side in ((panel.x, "bottom"), (panel.y, "left")):
        style = {"orient": side, "anchor": "middle", "fontSize": BASE_POINTS * PIXELS_PER_POINT, "offset": 6}
        titled = {"title": {"text": axis.title.split("\n"), **style}, "vconcat": [titled]}
    return titled


def _config(theme: Theme) -> dict[str, Any]:
    grid = {"grey": "#FFFFFF"}.get(theme, "#EBEBEB")
    small, base = TICK_POINTS * PIXELS_PER_POINT, BASE_POINTS * PIXELS_PER_POINT
    text = {
        "labelFontSize": small,
        "titleFontSize": base,
        "titleFontWeight": "normal",
        "labelLimit": 400,
        "titleLimit": 2000,
    }
    return {
        "aria": False,
        "font": "Helvetica, Arial, 'Liberation Sans', sans-serif",
        "background": "#FFFFFF",
        "padding": 10,
        "view": {"fill": "#EBEBEB" if theme == "grey" else "#FFFFFF", "stroke": _INK if theme == "bw" else None},
        "axis": {
            **text,
            "grid": theme != "classic",
            "gridColor": grid,
            "gridWidth": 1.3,
            "domain": theme == "classic",
            "domainColor": "#000000",
            "ticks": theme != "minimal",
            "tickColor": _INK,
            "tickSize": 4,
            "labelColor": "#4D4D4D",
            "labelFlush": False,
            "titlePadding": 8,
        },
        "legend": {**text, "symbolStrokeWidth": 2.5, "symbolOpacity": 1},
        "title": {
            "anchor": "start",
            "frame": "bounds",
            "fontWeight": "normal",
            "fontSize": TITLE_POINTS * PIXELS_PER_POINT,
            "subtitleFontSize": SUBTITLE_POINTS * PIXELS_PER_POINT,
            "subtitleColor": _INK,
            "subtitlePadding": 6,
            "offset": 10,
        },
    }
