"""The R functions that a script defines, each only if it uses it."""

import re

HERE = """\
# The folder of this script and its tables, whether it is run by Rscript or by source().
here <- local({
  run <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
  sourced <- lapply(sys.frames(), function(f) if (isTRUE(f$chdir)) "." else f$ofile)
  dirname(tail(c(".", gsub("~+~", " ", run, fixed = TRUE), unlist(sourced)), 1))
})"""

FUNCTIONS = {
    "unguard": """\
# In the tables, a leading apostrophe keeps a spreadsheet from taking text for a formula.
unguard <- function(text) sub("^'", "", text)""",
    "whole_breaks": """\
whole_breaks <- function(n = 5) {
  function(limits) unique(round(pretty(limits, n)))
}""",
    "few_breaks": """\
few_breaks <- function(most) {
  function(limits) {
    breaks <- scales::discard(scales::breaks_extended()(limits), range(limits))
    breaks[(seq_along(breaks) - 1) %% ceiling(length(breaks) / most) == 0]
  }
}""",
    "logit_breaks": """\
# Round chances that lie about evenly on a logit axis.
logit_breaks <- function(most = 8) {
  function(limits) {
    tails <- list(c(c(1, 2, 5) %o% 10^(-9:-2), 0.1, 0.25), 10^(-9:-1), 100^(-4:-1))
    sets <- lapply(tails, function(p) scales::discard(sort(c(p, 0.5, 1 - p)), limits))
    if (length(sets[[1]]) < 3) return(pretty(limits, most / 2))
    sets[[min(which(lengths(sets) <= most), 3)]]
  }
}""",
    "keep_infinite": """\
# Leaves infinite values as they are, so that they are drawn at the panel's edge.
keep_infinite <- function(trans) {
  forward <- trans$transform
  trans$transform <- function(x) replace(x, is.finite(x), forward(x[is.finite(x)]))
  trans
}""",
    "arrange_panels": """\
# Sets rows of plots one above another, with their outer edges in line.
arrange_panels <- function(...) {
  plots <- list(...)
  inches <- function(widths) grid::convertWidth(sum(widths), "in", valueOnly = TRUE)
  before <- function(grob) inches(head(grob$widths, min(panel_cols(grob)$l) - 1))
  after <- function(grob) inches(tail(grob$widths, -max(panel_cols(grob)$r)))
  shares <- function(parts) unit(rep(1, length(parts)), "null")
  pad <- function(row, left, right) {
    row <- gtable::gtable_row("row", row, unit(1, "null"), shares(row))
    gtable::gtable_add_padding(row, unit(c(0, right, 0, left), "in"))
  }
  lay_out <- function() {
    rows <- lapply(plots, lapply, ggplotGrob)
    left <- sapply(rows, function(row) before(row[[1]]))
    right <- sapply(rows, function(row) after(row[[length(row)]]))
    rows <- Map(pad, rows, max(left) - left, max(right) - right)
    gtable::gtable_col("rows", rows, unit(1, "null"), shares(rows))
  }
  # Text must be measured on the device that draws it.
  grid::delayGrob(lay_out(), list(lay_out = lay_out))
}""",
}
_QUOTED = re.compile(r'"(?:\\.|[^"\\])*"|`(?:\\.|[^`\\])*`')


def used_by(code: str) -> list[str]:
    """The definitions of the functions that the code calls."""
    unquoted = _QUOTED.sub("", code)
    return [definition for name, definition in FUNCTIONS.items() if f"{name}(" in unquoted]
