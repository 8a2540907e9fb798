"""`theme`, `size` and `aspect`, on each backend. Baseline images show what they look like."""

import io

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image
from support import build, loans, panel, refusal

from modelgram.backends import Job, render
from modelgram.grammar.common.colors import Palette

D = loans()
TWO = {"models": {"a": "s", "b": "t"}}
NAVY, ORANGE = "#000080", "#FFA500"


def one(diagnostic, **spec):
    (result,) = build(D, diagnostic, **spec)
    return result


def script(result):
    return render(Job("ggplot2", result._item.figure, "f", ("png",))).files["f.R"].decode()


def drawn_shape(result):
    page = result.plot.draw()
    FigureCanvasAgg(page).draw()
    return page.axes[0].bbox.height / page.axes[0].bbox.width


def test_a_theme_reaches_every_backend():
    theme = {"base": "bw", "font": "dejavu serif", "base_size": 9, "legend": "top", "dpi": 300, "size": [4, 5]}
    result = one("roc", theme=theme, **TWO)
    image = Image.open(io.BytesIO(render(Job("plotnine", result._item.figure, "f", ("png",))).files["f.png"]))
    assert (image.size, round(image.info["dpi"][0])) == ((1200, 1500), 300)
    for part in ('theme_bw(base_size = 9, base_family = "DejaVu Serif")', '"top"', "dpi = 300", "aspect.ratio = 1"):
        assert part in script(result)
    config = result.chart["config"]
    assert (config["font"].startswith("'DejaVu Serif'"), config["axis"]["titleFontSize"]) == (True, 12)
    assert "'orient': 'top'" in str(result.chart)


def test_a_diagnostics_theme_changes_only_its_own_keys():
    theme = one({"roc": {"theme": "classic"}}, theme={"base": "bw", "dpi": 200})._item.figure.theme
    assert (theme.base, theme.dpi) == ("classic", 200)


class TestPalette:
    THEME = {"theme": {"palette": ["navy", "orange"]}}

    def test_models_and_a_lone_model(self):
        assert panel(one("roc", **TWO, **self.THEME)).legends[0].values == (NAVY, ORANGE)
        assert panel(one("roc", **self.THEME)).layers[-1].style.color == NAVY
        assert panel(one({"roc": self.THEME}, **TWO)).legends[0].values == (NAVY, ORANGE)

    def test_non_events_and_events(self):
        for diagnostic in ("ks", "distribution", {"smear": {"overlay": "capture"}}):
            legend = panel(one(diagnostic, **self.THEME)).legends[0]
            assert dict(zip(legend.levels, legend.values, strict=True)) == {"0": NAVY, "1": ORANGE}

    def test_further_levels_get_colours_unlike_its_own(self):
        assert panel(one({"roc": {"color": "region"}}, **self.THEME)).legends[0].values == (NAVY, ORANGE, "#009E73")

    def test_it_still_comes_first_among_very_many_levels(self):
        shades = Palette((NAVY, ORANGE)).distinct(12)
        assert (shades[:2], len(set(shades))) == ([NAVY, ORANGE], 12)

    def test_a_colour_that_is_given_stays(self):
        result = one({"ks": {"scales": {"color": {"values": {"1": "darkred"}}}}}, **self.THEME)
        assert "#8B0000" in panel(result).legends[0].values


def test_captions_inside():
    inside, outside = (one("roc", theme={"captions": where}) for where in ("inside", "outside"))
    assert inside._item.figure.heading.footnote == f"{inside.caption}\n{outside._item.figure.heading.footnote}"


def test_a_blank_footnote_leaves_none_at_all():
    assert "95% intervals" in one("decile")._item.figure.heading.footnote
    assert one({"decile": {"labels": {"footnote": ""}}})._item.figure.heading.footnote == ""


def test_keys_that_people_expect_are_pointed_to_their_places():
    assert "unknown key `font_size`. Write `base_size`." in refusal(D, "roc", theme={"font_size": 9})
    assert "unknown key `size`. Write `theme: {size: ...}`." in refusal(D, "roc", size=3.5)


def test_no_legend():
    assert [legend.shown for legend in panel(one("roc", theme={"legend": "none"}, **TWO)).legends] == [False]


@pytest.mark.parametrize("name", ["roc", "gains", "calibration", "decile", "lorenz"])
@pytest.mark.parametrize("size", [None, 3.5, [8, 4]], ids=str)
def test_figures_with_a_diagonal_are_square(name, size):
    result = one({name: {"size": size}}, **TWO)
    assert drawn_shape(result) == pytest.approx(1, abs=0.01)
    assert panel(result).size[0] == panel(result).size[1]


def test_any_aspect():
    assert drawn_shape(one({"lift": {"aspect": 0.5, "facet": "k"}})) == pytest.approx(0.5, abs=0.01)
    assert drawn_shape(one({"roc": {"aspect": "free", "size": [8, 4]}})) < 0.5


def test_text_suits_the_size_unless_it_is_given():
    def base_size(size, **theme):
        return one({"roc": {"size": size}}, theme=theme)._item.figure.theme.base_size

    assert [base_size(size) for size in (None, 6, 5, 3.5)] == [11, 11, 9, 8]
    assert base_size(3.5, base_size=12) == 12


def test_a_width_alone_wraps_facets_and_grows_downwards():
    figure = one({"lift": {"facet": "x", "size": 3.5}})._item.figure
    assert (figure.size[0], figure.panels[0].facets.ncol) == (3.5, 2)
    assert figure.size[1] > 3.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"theme": {"font": "DejaVu Serf"}}, "theme.font: the font `DejaVu Serf` is not installed"),
        ({"theme": {"legend": "below"}}, "`legend` cannot be `below`"),
        ({"theme": {"palette": ["red", "#FF0000"]}}, "one colour twice"),
        ({"theme": {"palette": ["rde"]}}, "`rde` is not a colour"),
        ({"theme": {"palette": [None]}}, "A hex code needs quotes"),
        ({"theme": {"dpi": 1200}, "size": [30, 30]}, "the limit is 100,000,000"),
        ({"theme": {"base_size": 30}, "size": [2, 2]}, "lower `base_size`"),
        ({"size": [800, 600]}, "`size` is in inches"),
        ({"aspect": "square"}, "height over its width"),
        ({"aspect": 0}, "height over its width"),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_refusals(options, message):
    assert message in refusal(D, {"roc": options})
