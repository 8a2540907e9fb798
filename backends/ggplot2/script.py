"""A Figure as an R script: read the frames, build the ggplot, save it."""

from typing import Any

from ...grammar.figure import DPI, SUBTITLE_POINTS, Figure, Heading, Panel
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
_DEVICES = {"svg": "svg", "pdf": "cairo_pdf"}
"""ggsave's own choices need another package, or know only Latin letters."""


def script(job: Job, names: Names) -> str:
    figure = job.figure
    saves = "\n".join(_save(job, kind) for kind in job.formats)
    body = "\n\n".join(filter(None, [*readings(figure, job.stem, names), *_plots(figure, names), saves]))
    return "\n\n".join([_OPENING, helpers.HERE, *helpers.used_by(body), body]) + "\n"


def _plots(figure: Figure, names: Names) -> list[str]:
    heading = figure.heading.wrapped(figure.size[0])
    if len(figure.panels) == 1:
        return [f"plot <- {_ggplot(figure, figure.panels[0], heading, names)}"]
    panels = [
        f"{panel_name(r, c)} <- {_ggplot(figure, panel, Heading(''), names)}"
        for r, row in enumerate(figure.rows)
        for c, panel in enumerate(row)
    ]
    return [*panels, f"plot <- {_arrangement(figure, heading)}"]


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
        _call_if_needed("guides", _axis_guides(panel) | legends.guides(panel)),
        call("labs", **_heading_labels(heading), **_titles(panel)),
        None if figure.theme == "grey" else call(f"theme_{figure.theme}"),
        _call_if_needed("theme", _heading_theme(heading) | _legend_theme(panel) | _room_for_ticks(panel)),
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
        call("theme", **theme, **_heading_theme(heading)),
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


def _heading_theme(heading: Heading) -> dict[str, Any]:
    """The heading was broken into lines for the whole width of the figure."""
    theme: dict[str, Any] = {}
    if heading.title or heading.subtitle:
        theme["plot.title.position"] = "plot"
    if heading.subtitle:
        theme["plot.subtitle"] = call("element_text", size=SUBTITLE_POINTS, colour="grey20")
    if heading.footnote:
        theme["plot.caption.position"] = "plot"
        theme["plot.caption"] = call("element_text", hjust=0, colour="grey30")
    return theme


def _legend_theme(panel: Panel) -> dict[str, str]:
    shown = {(legend.title, legend.levels) for legend in panel.legends if legend.shown}
    if not shown or panel.legend_position == "right":
        return {}
    return {"legend.position": "bottom"} | ({"legend.box": "vertical"} if len(shown) > 1 else {})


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
    options |= {"device": Code(_DEVICES[kind])} if kind in _DEVICES else {"dpi": DPI}
    if job.figure.theme == "minimal":
        options["bg"] = "white"
    return call("ggsave", call("file.path", Code("here"), f"{job.stem}.ggplot2.{kind}"), Code("plot"), **options)
