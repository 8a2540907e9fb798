"""A Figure as an R script: read the frames, build the ggplot, save it."""

from dataclasses import replace
from typing import Any

from ...grammar.figure import BASE_POINTS, SUBTITLE_POINTS, Figure, Heading, Panel, Theme
from .. import ImageFormat, Job
from . import helpers, legends
from .axes import AxisWriter
from .facets import facet
from .layers import aes, geoms
from .names import Names, panel_name
from .syntax import Code, added, call
from .tables import readings

_OPENING = """\
# A figure from modelgram, for ggplot2 3.4 or later.
library(ggplot2)"""
_AXIS_INCHES, _LEGEND_INCHES = 0.9, 1.2
_DEVICES = {"svg": "svg", "pdf": "cairo_pdf"}
"""ggsave's own choices need another package, or know only Latin letters."""


def script(job: Job, names: Names) -> str:
    figure = job.figure
    saves = "\n".join(_save(job, kind) for kind in job.formats)
    body = "\n\n".join(filter(None, [*readings(figure, job.stem, names), *_plots(figure, names), saves]))
    return "\n\n".join([_OPENING, helpers.HERE, *helpers.used_by(body), body]) + "\n"


def _plots(figure: Figure, names: Names) -> list[str]:
    heading = figure.heading.wrapped((figure.size[0] - _indent(figure)) / figure.theme.zoom)
    if len(figure.panels) == 1:
        return [f"plot <- {_ggplot(figure, figure.panels[0], heading, names)}"]
    panels = [
        f"{panel_name(r, c)} <- {_ggplot(figure, panel, Heading(''), names)}"
        for r, row in enumerate(figure.rows)
        for c, panel in enumerate(row)
    ]
    return [*panels, f"plot <- {_arrangement(figure, heading)}"]


def _indent(figure: Figure) -> float:
    """ggplot2 centres a panel that its aspect narrows, and starts the heading there. This is about how far in."""
    (panel, *others) = figure.panels
    if others or not panel.aspect or panel.facets:
        return 0
    has_legend_beside = not panel.has_legends_across and any(legend.shown for legend in panel.legends)
    around = (_AXIS_INCHES + (_LEGEND_INCHES if has_legend_beside else 0)) * figure.theme.zoom
    return max(figure.size[0] - panel.size[0] - around, 0) / 2


def _ggplot(figure: Figure, panel: Panel, heading: Heading, names: Names) -> str:
    mapping = {aesthetic: names.column(column) for aesthetic, column in panel.mapping.items()}
    axes = [AxisWriter(figure, panel, "x", names), AxisWriter(figure, panel, "y", names)]
    parts = [
        call("ggplot", names.frame(panel.frame), *([aes(mapping)] if mapping else [])),
        *geoms(panel, names),
        _call_if_needed("expand_limits", {axis.name: values for axis in axes if (values := axis.included())}),
        facet(panel, names),
        *(axis.scale() for axis in axes),
        *(legends.scale(figure, panel, legend, names) for legend in panel.legends),
        _call_if_needed("guides", _axis_guides(panel) | legends.guides(figure, panel)),
        call("labs", **_heading_labels(heading), **_titles(panel)),
        _complete_theme(figure.theme),
        _call_if_needed("theme", _heading_theme(heading, figure.theme) | _panel_theme(panel, figure.theme)),
    ]
    return added([part for part in parts if part])


def _arrangement(figure: Figure, heading: Heading) -> str:
    """The panels are drawn inside an empty ggplot, which carries the heading, and prints and saves as any other."""
    rows = [call("list", *(Code(panel_name(r, c)) for c in range(len(row)))) for r, row in enumerate(figure.rows)]
    theme = {"panel.background": call("element_blank"), "axis.ticks.length": call("unit", 0, "pt")}
    parts = [
        call("ggplot"),
        call("annotation_custom", call("arrange_panels", *rows)),
        _call_if_needed("labs", _heading_labels(heading)),
        _complete_theme(replace(figure.theme, base="grey")),
        call("theme", **theme, **_heading_theme(heading, figure.theme)),
    ]
    return added([part for part in parts if part])


def _call_if_needed(function: str, arguments: dict[str, Any]) -> Code | None:
    return call(function, **arguments) if arguments else None


def _axis_guides(panel: Panel) -> dict[str, Code]:
    """A guide keeps its angle when a user adds another theme."""
    return {name: call("guide_axis", angle=axis.angle) for name, axis in (("x", panel.x), ("y", panel.y)) if axis.angle}


def _heading_labels(heading: Heading) -> dict[str, str]:
    texts = {"title": heading.title, "subtitle": heading.subtitle, "caption": heading.footnote}
    return {name: text for name, text in texts.items() if text}


def _titles(panel: Panel) -> dict[str, str | None]:
    titles = {"x": panel.x.title, "y": panel.y.title}
    titles |= {legends.spelled(legend.look): legend.title for legend in panel.legends if legend.shown}
    return {name: title or None for name, title in titles.items()}


def _complete_theme(theme: Theme) -> Code | None:
    options: dict[str, Any] = {}
    if theme.base_size != BASE_POINTS:
        options["base_size"] = theme.base_size
    if theme.font:
        options["base_family"] = theme.font.family
    return call(f"theme_{theme.base}", **options) if options or theme.base != "grey" else None


def _heading_theme(heading: Heading, complete: Theme) -> dict[str, Any]:
    """The heading was broken into lines for the whole width of the figure."""
    theme: dict[str, Any] = {}
    if heading.title or heading.subtitle:
        theme["plot.title.position"] = "plot"
    if heading.subtitle:
        theme["plot.subtitle"] = call("element_text", size=complete.points(SUBTITLE_POINTS), colour="grey20")
    if heading.footnote:
        theme["plot.caption.position"] = "plot"
        theme["plot.caption"] = call("element_text", hjust=0, colour="grey30")
    return theme


def _panel_theme(panel: Panel, theme: Theme) -> dict[str, Any]:
    aspect = {"aspect.ratio": panel.aspect} if panel.aspect else {}
    keys = {} if theme.base_size == BASE_POINTS else {"legend.key.size": call("unit", theme.points(17), "pt")}
    return aspect | keys | _legend_theme(panel) | _room_for_ticks(panel)


def _legend_theme(panel: Panel) -> dict[str, str]:
    shown = {(legend.title, legend.levels) for legend in panel.legends if legend.shown}
    if not shown or panel.legend_position == "right":
        return {}
    return {"legend.position": panel.legend_position} | ({"legend.box": "vertical"} if len(shown) > 1 else {})


def _room_for_ticks(panel: Panel) -> dict[str, Code]:
    """The label of a tick at the very end of x would run into the next facet, or off the figure."""
    if panel.x.kind == "discrete":
        return {}
    theme = {}
    if panel.facets and (panel.facets.cols or (panel.facets.wrap and panel.facets.ncol != 1)):
        theme["panel.spacing.x"] = call("unit", 1, "lines")
    if panel.legend_position != "right" or not any(legend.shown for legend in panel.legends):
        theme["plot.margin"] = call("margin", 6, 18, 6, 6)
    return theme


def _save(job: Job, kind: ImageFormat) -> Code:
    width, height = job.figure.size
    options: dict[str, Any] = {"width": round(width, 2), "height": round(height, 2)}
    options |= {"device": Code(_DEVICES[kind])} if kind in _DEVICES else {"dpi": job.figure.theme.dpi}
    if job.figure.theme.base == "minimal":
        options["bg"] = "white"
    return call("ggsave", call("file.path", Code("here"), f"{job.stem}.ggplot2.{kind}"), Code("plot"), **options)
