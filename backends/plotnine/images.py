"""Saves a plot as files whose bytes depend on nothing but the figure."""

import io
import warnings
from functools import cache
from typing import Any

import matplotlib as mpl
import plotnine as p9
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from ...grammar.figure import Figure
from .. import Drawn, Job
from . import shortcuts
from .fitting import Fitter
from .fonts import load_default, with_its_font
from .plots import to_plot

_SETTINGS: Any = {
    "svg.hashsalt": "modelgram",
    # Text that can be selected.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "text.hinting": "no_hinting",
    # Dashes as R draws them.
    "lines.dashed_pattern": [4, 4],
    "lines.dotted_pattern": [1, 3],
    "lines.dashdot_pattern": [1, 3, 4, 3],
}
_NO_CLOCK: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@cache
def _load_backend() -> None:
    """The first figure loads pyplot's backend, whose own settings must not be undone with ours.

    In a notebook, they are what makes the user's later plots show.
    """
    import matplotlib.pyplot as plt

    plt.close(plt.figure())


def _plots_of(plot: Any) -> list[Any]:
    return [plot] if isinstance(plot, p9.ggplot) else [inner for item in plot for inner in _plots_of(item)]


def _laid_out(figure: Figure) -> Any:
    """Laying out once, here, saves the trial drawing that `savefig` would make for each file."""
    plot = to_plot(shortcuts.stand_in(figure))
    page = plot.draw()
    shortcuts.fill_in(figure, _plots_of(plot))
    canvas: Any = FigureCanvasAgg(page)
    page.get_layout_engine().execute(page)
    for artist in list(page.artists):
        if isinstance(artist, Fitter):
            artist.fit(canvas.get_renderer())
            artist.remove()
    page.set_layout_engine(None)
    return page


def render(job: Job) -> Drawn:
    _load_backend()
    with mpl.rc_context(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        # The user's own style must not reach a report.
        mpl.rcdefaults()
        mpl.rcParams.update(_SETTINGS)
        figure = _laid_out(job.figure)
        canvas = figure.canvas
        files = {}
        for kind in job.formats:
            buffer = io.BytesIO()
            if kind == "png":
                canvas.draw()
                pixels = Image.frombuffer("RGBA", canvas.get_width_height(physical=True), canvas.buffer_rgba())
                pixels.convert("RGB").save(buffer, "png", compress_level=2, dpi=(figure.dpi, figure.dpi))
            else:
                figure.savefig(buffer, format=kind, metadata=_NO_CLOCK[kind])
            content = buffer.getvalue()
            files[f"{job.stem}.{kind}"] = with_its_font(content, job.figure) if kind == "svg" else content
    lacking = any("missing from font" in str(warning.message) for warning in caught)
    note = "No installed font has some of this figure's characters. Install one, such as Noto Sans CJK."
    return Drawn(files, (note,) if lacking else ())


def warm_up() -> None:
    """Imports what plotnine leaves until its first drawing, and opens the fonts' cache, before workers are forked."""
    p9.ggplot().draw()
    Image.preinit()
    load_default()
