"""`plot`: the grammar itself, listed among the diagnostics."""

from ..spec import diagnostic


class Plot(diagnostic.Plot):
    __doc__ = diagnostic.Plot.__doc__
    name = "plot"
