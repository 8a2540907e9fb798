"""Draws PNG, SVG and PDF files with plotnine."""

from .images import render
from .plots import to_plot

__all__ = ["render", "to_plot"]
