"""A Figure as an R script."""

from dataclasses import dataclass, field
from typing import Any

from ...grammar.common.csvtext import guarded, to_csv
from ...grammar.common.tables import Table, height, is_text, texts
from ...grammar.figure import CAPTION_POINTS, DPI, SUBTITLE_POINTS, Axis, Figure, Layer, Legend, Panel
from ..ggplots import constants
from .syntax import Code, call, indent

_SHAPES = {"circle": 19, "triangle": 17, "square": 15, "diamond": 18}
_DEFAULTS: dict[str, Any] = {"color": "#000000", "linewidth": 0.5, "linetype": "solid", "shape": "circle", "alpha": 1}
_RULES = ("hline", "vline", "abline")
_R_RESERVED = {"if", "else", "for", "in", "next", "break", "function", "repeat", "while"}

_OPENING = """\
# Draws one modelgram figure with ggplot2 (3.4 or later). Run it with Rscript, from any folder.
# The numbers are finished: each layer's table is a CSV file beside this script.
library(ggplot2)

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
here <- if (length(script)) dirname(gsub("~+~", " ", script[1], fixed = TRUE)) else "."
for (frame in sys.frames()) if (!is.null(frame$ofile)) here <- dirname(frame$ofile)

read_layer <- function(name, classes) {
  table <- read.csv(file.path(here, name), colClasses = classes, na.strings = "", encoding = "UTF-8")
  # A leading apostrophe keeps a spreadsheet from taking text for a formula.
  for (column in which(classes == "character")) table[[column]] <- sub("^'", "", table[[column]])
  table
}
"""
_BY_FACET = """\
# On a free axis, each facet takes the breaks that were chosen for its range.
by_facet <- function(lows, highs, breaks) {
  function(ends) breaks[[which.min(abs(lows - min(ends)) + abs(highs - max(ends)))]]
}
label_from <- function(breaks, labels) {
  function(shown) vapply(shown, function(x) if (is.na(x)) "" else labels[which.min(abs(breaks - x))], "")
}
"""
_ARRANGE = """\
# Sets the panels in rows, lining up those that are built alike.
arrange <- function(rows) {
  png(tempfile()) # Text is measured on a device, and pdf() knows only Latin letters.
  on.exit(dev.off())
  rows <- lapply(rows, function(row) lapply(row, ggplotGrob))
  firsts <- lapply(rows, function(row) row[[1]]$widths)
  if (length(unique(lengths(firsts))) == 1) {
    for (r in seq_along(rows)) rows[[r]][[1]]$widths <- do.call(grid::unit.pmax, firsts)
  }
  each <- function(parts) grid::unit(rep(1, length(parts)), "null")
  rows <- lapply(rows, function(row) gtable::gtable_row("row", row, grid::unit(1, "null"), each(row)))
  gtable::gtable_col("rows", rows, grid::unit(1, "null"), each(rows))
}
"""


@dataclass
class Script:
    figure: Figure
    stem: str
    formats: tuple[str, ...]
    tables: dict[str, bytes] = field(default_factory=dict)
    _reads: list[str] = field(default_factory=list)

    def text(self) -> str:
        figure, panels = self.figure, self.figure.panels
        several = len(panels) > 1
        plots = [
            f"{f'panel_{r + 1}_{c + 1}' if several else 'plot'} <- ggplot() +\n"
            + indent(" +\n".join(self._parts(panel, figure.texts_at(r, c))))
            for r, row in enumerate(figure.rows)
            for c, panel in enumerate(row)
        ]
        if several:
            rows = [
                call("list", *(Code(f"panel_{r + 1}_{c + 1}") for c in range(len(row))))
                for r, row in enumerate(figure.rows)
            ]
            plots.append(f"plot <- {call('arrange', call('list', *rows))}")
        saves = [
            call(
                "ggsave",
                call("file.path", Code("here"), f"{self.stem}.ggplot2.{kind}"),
                Code("plot"),
                width=figure.size[0],
                height=figure.size[1],
                dpi=DPI,
                bg="white",
                **({} if kind == "png" else {"device": Code("svg" if kind == "svg" else "cairo_pdf")}),
            )
            for kind in self.formats
        ]
        helpers = [_BY_FACET] * any(panel.x.free or panel.y.free for panel in panels) + [_ARRANGE] * several
        blocks = [_OPENING, *helpers, "\n".join(self._reads), *plots, "\n".join(saves)]
        return "\n\n".join(block.strip() for block in blocks) + "\n"

    def _read(self, purpose: str, table: Table) -> Code:
        name = f"{purpose}_{len(self.tables) + 1}"
        file = f"{self.stem}--{name}.csv"
        if "facet" in table:
            table = table | {"facet": table["facet"] + 1}
        # Text that starts with an apostrophe gains another, so that the script can always take one off.
        escaped = {
            n: texts("'" + v if v.startswith("'") else guarded(v) for v in c) if is_text(c) else c
            for n, c in table.items()
        }
        self.tables[file] = to_csv(escaped, for_spreadsheets=False)
        classes = ["character" if is_text(column) else "numeric" for column in table.values()]
        self._reads.append(f"{name} <- {call('read_layer', file, classes)}")
        return Code(name)

    def _parts(self, panel: Panel, headings: dict[str, str]) -> list[str]:
        parts = [self._layer(layer) for layer in panel.layers]
        if panel.x.free or panel.y.free or not panel.layers:
            corners = self._read("corners", panel.corners())
            parts.append(call("geom_blank", call("aes", x=Code("x"), y=Code("y")), corners))
        parts += [_position("x", panel.x), _position("y", panel.y), *map(_legend, panel.legends)]
        if panel.facets:
            names = call("setNames", list(panel.facets), Code(f"1:{len(panel.facets)}"))
            parts.append(
                call(
                    "facet_wrap",
                    Code("~facet"),
                    ncol=panel.ncol,
                    scales=panel.facet_scales,
                    labeller=call("as_labeller", names),
                )
            )
        ends = {name: axis.ends for name, axis in (("xlim", panel.x), ("ylim", panel.y)) if not axis.free}
        parts += [
            call("coord_cartesian", **ends),
            call("labs", x=panel.x.title or None, y=panel.y.title or None, **headings),
        ]
        looks = {
            "plot_title_position": "plot",
            "plot_caption_position": "plot",
            "plot_subtitle": call("element_text", size=SUBTITLE_POINTS, colour="grey20", lineheight=1.1),
            "plot_caption": call("element_text", size=CAPTION_POINTS, colour="grey20", lineheight=1.1, hjust=0),
            "plot_margin": call("margin", 8, 8, 8, 8),
        }
        if panel.x.angle:
            looks["axis_text_x"] = call(
                "element_text", angle=panel.x.angle, hjust=1, vjust=1 if panel.x.angle < 90 else 0.5
            )
        return [*parts, call(f"theme_{self.figure.theme}"), call("theme", **looks)]

    def _layer(self, layer: Layer) -> str:
        # What ggplot2 would do anyway is left unsaid.
        usual = _DEFAULTS | ({"color": None} if layer.geom == "rect" else {})
        options = {name: given for name, given in constants(layer).items() if given != usual.get(name)}
        if "shape" in options:
            options["shape"] = _SHAPES[options["shape"]]
        if layer.geom == "text":
            options |= {"lineheight": 1} | ({"show_legend": False} if "color" in layer.table else {})
        if (
            layer.geom in _RULES
            and height(layer.table) == 1
            and not layer.table.keys() & {"facet", "color", "linetype"}
        ):
            return call(f"geom_{layer.geom}", **{name: column[0] for name, column in layer.table.items()}, **options)
        columns = _column_names(layer)
        table = self._read(layer.geom, {columns[name]: column for name, column in layer.table.items()})
        mapping = call("aes", **{name: Code(column) for name, column in columns.items() if name != "facet"})
        return call(f"geom_{layer.geom}", mapping, table, **options)


def _column_names(layer: Layer) -> dict[str, str]:
    """The stat's own name for each aesthetic's column, where that is unambiguous."""
    names = {}
    for aesthetic, column in layer.table.items():
        source = layer.sources.get(aesthetic, aesthetic)
        twins = [other for other, name in layer.sources.items() if name == source and other in layer.table]
        clear = source not in _R_RESERVED and (source == aesthetic or source not in layer.table)
        names[aesthetic] = (
            source if clear and all(layer.table[other].tolist() == column.tolist() for other in twins) else aesthetic
        )
    return names


def _position(name: str, axis: Axis) -> str:
    known = axis.labels
    options: dict[str, Any] = {"breaks": list(known), "labels": list(known.values())}
    if axis.free:
        ends = zip(*(own.limits for own in axis.ranges), strict=True)
        each = call("list", *(list(own.breaks) for own in axis.ranges))
        options = {"breaks": call("by_facet", *ends, each), "labels": call("label_from", *options.values())}
    if axis.discrete:
        options |= {"minor__breaks": None, "expand": call("expansion", mult=axis.padding)}
    if axis.transform == "logit":
        # `trans` was renamed `transform` in ggplot2 3.5, and this prefix matches both.
        options["trans"] = "logit"
    return call(
        f"scale_{name}_{'continuous' if axis.transform in ('identity', 'logit') else axis.transform}", **options
    )


def _legend(legend: Legend) -> str:
    name = legend.title or None
    if legend.aesthetic == "size":
        return call("scale_size_continuous", name=name, limits=legend.levels, range=legend.values)
    if legend.continuous:
        return call(
            f"scale_{legend.aesthetic}_gradient",
            name=name,
            low=legend.values[0],
            high=legend.values[1],
            limits=legend.levels,
        )
    values = [_SHAPES[shape] for shape in legend.values] if legend.aesthetic == "shape" else legend.values
    key = call("list", alpha=1, **({"size": legend.dot} if legend.dot else {}))
    guide = call("guide_legend", override_aes=key) if legend.shown else "none"
    return call(f"scale_{legend.aesthetic}_manual", name=name, limits=legend.levels, values=values, guide=guide)
