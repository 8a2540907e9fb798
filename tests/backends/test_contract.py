"""Real reports through plotnine: it draws what the Figure holds, and `plot` takes what a user adds to it."""

import io

import awkward
import numpy as np
import plotnine as p9
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image
from support import EXAMPLES, drawn, example

from modelgram.backends import Job, render
from modelgram.backends.plotnine import to_plot
from modelgram.grammar.figure import forward

REPORTS = [*EXAMPLES, "hostile", "varied"]


def figures(name):
    """One figure for each diagnostic; slices and classes repeat the same layers."""
    report = example(name) if name in EXAMPLES else getattr(awkward, name)()
    return {item.id: item.figure for item in report._compiled.items[::-1] if item.figure}


def page_of(plot):
    page = plot.draw()
    FigureCanvasAgg(page).draw()
    return page


def assert_text_is_whole_and_apart(page, name):
    ticks = [text for axes in page.axes for text in (*axes.texts, *axes.get_xticklabels(), *axes.get_yticklabels())]
    texts = [text for text in (*page.texts, *ticks) if text.get_visible() and text.get_text().strip()]
    boxes = [(text.get_text(), text.get_window_extent().padded(-2), text.get_rotation() % 90) for text in texts]
    for index, (text, box, slanted) in enumerate(boxes):
        assert page.bbox.contains(*box.min), (name, text)
        assert page.bbox.contains(*box.max), (name, text)
        beneath = [other for other, more, tilted in boxes[:index] if not tilted and box.overlaps(more)]
        assert slanted or not beneath, (name, text)


@pytest.mark.parametrize("name", REPORTS)
def test_every_figure_is_drawn_with_its_text_whole_and_apart(name):
    for key, figure in figures(name).items():
        assert_text_is_whole_and_apart(page_of(to_plot(figure)), key)


@pytest.mark.parametrize("name", ["leads", "groups", "motor"])
def test_the_lines_and_points_on_the_page_are_the_figures(name):
    for key, figure in figures(name).items():
        plot = to_plot(figure)
        plot.draw()
        (panel,) = figure.panels
        for geom in ("point", "path", "line") if panel.x.kind == panel.y.kind == "continuous" else ():
            own = [drawn(layer).dropna() for layer in panel.layers if layer.geom == geom]
            built = [
                layer.data.dropna(subset=["x", "y"])
                for layer in plot.layers
                if type(layer.geom).__name__ == f"geom_{geom}"
            ]
            for wanted, found in zip(own, built, strict=True):
                for side in "xy":
                    places = forward(getattr(panel, side).transform, wanted[side])
                    # A layer that no facet splits is drawn in each.
                    assert np.allclose(np.sort(np.tile(places, len(found) // len(wanted))), np.sort(found[side])), key


class TestAddingToAPlot:
    @staticmethod
    def plot(name="roc"):
        return example("quarterly")[name].plot

    def test_its_data_is_the_table(self):
        result = example("quarterly")["roc"]
        assert (result.plot.mapping["x"], result.plot.mapping["y"], result.plot.mapping["color"]) == (
            "fpr",
            "tpr",
            "model",
        )
        assert result.plot.data[list(result.table)].astype(result.table.dtypes).equals(result.table)

    @pytest.mark.parametrize("name", ["decile", "ks", "roc", "lift", "gains", "smear-calibration", "smear-capture"])
    def test_a_bare_geom_inherits_the_mapping(self, name):
        plot = example("leads")[name].plot
        assert len(page_of(plot + p9.geom_line()).axes[0].lines) > len(page_of(plot).axes[0].lines)

    def test_facets(self):
        assert len(page_of(self.plot() + p9.facet_wrap("model")).axes) == 2

    def test_limits_and_direction(self):
        def x_range(part):
            return page_of(self.plot("decile") + part).axes[0].get_xlim()

        assert x_range(p9.xlim(0, 0.1))[1] == pytest.approx(0.105)
        assert x_range(p9.expand_limits(x=2))[1] > 2
        assert x_range(p9.scale_x_reverse())[0] < 0

    def test_a_legends_title(self):
        page = page_of(self.plot() + p9.labs(color="Candidate"))
        assert "Candidate" in [text.get_text() for text in page.findobj(lambda artist: hasattr(artist, "get_text"))]

    def test_a_layer_may_map_a_period_or_a_segment(self):
        for plot, mapping in (
            (self.plot("trend-originated"), p9.aes("period", "high")),
            (example("campaign")["segment-source"].plot, p9.aes("high", "segment")),
        ):
            before, after = (page_of(own).axes[0].collections for own in (plot, plot + p9.geom_point(mapping)))
            assert len(after) > len(before)

    def test_a_theme_or_a_neighbour_leaves_the_text_whole(self):
        assert_text_is_whole_and_apart(page_of(self.plot("decile") + p9.theme_bw()), "theme")
        assert_text_is_whole_and_apart(page_of(self.plot("decile") | self.plot()), "composition")


def test_an_image_has_the_figures_size():
    figure = figures("groups")["heatmap"]
    image = Image.open(io.BytesIO(render(Job("plotnine", figure, "f", ("png",))).files["f.png"]))
    assert image.size == pytest.approx(np.multiply(figure.size, 120), abs=1)
