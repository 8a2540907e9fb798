"""One baseline image for each kind of figure. `make baselines` writes them again; look at each before committing it."""

import io
from dataclasses import replace

import pytest
from matplotlib.testing.compare import compare_images
from PIL import Image
from support import ROOT, build, example, loans, rare_defaults

from modelgram.backends import Job, render
from modelgram.grammar.spec.theme import ThemeSpec

TOLERANCE = 0.3
FIGURES = {
    "leads": "decile ks roc sensitivity_specificity lift gains smear-calibration smear-lift smear-capture",
    "campaign": "profit thresholds sensitivity_specificity precision_recall decision_curve calibration segment-source",
    "mortgage": "marginal-fico marginal-purpose segment-fico segment-state weak_spots",
    "quarterly": "ks roc trend-originated stability drift",
    "panel": "decile calibration segment-channel trend-month weak_spots thresholds",
    "motor": "double_lift lorenz residuals",
    "diamonds": "residuals scatter",
    "groups": "distribution calibration-by-group roc-by-purpose heatmap stacked-bars confusion boxes compare-state "
    "trend-originated-auc decile",
    "grammar": "decile-logit two-panels precision-by-threshold",
    "journal": "roc by_group-purpose",
}
THEMES = {
    "base-grey": {"base": "grey"},
    "base-bw": {"base": "bw"},
    "base-minimal": {"base": "minimal"},
    "base-classic": {"base": "classic"},
    "font": {"font": "DejaVu Serif"},
    "base_size": {"base_size": 12},
    "palette": {"palette": ["navy", "orange"]},
    **{f"legend-{place}": {"legend": place} for place in ("right", "top", "left", "none")},
    "dpi": {"dpi": 60},
    "captions": {"captions": "inside"},
    "size": {"size": [4.5, 2.5]},
}
"""Each is drawn 3.5 inches wide, where the legend is at the bottom."""
RARE = {
    "decile": "decile",
    "grades": {"segment": {"by": "grade", "layout": "points"}},
    "grades-in-rows": {"segment": {"by": "grade"}},
    "calibration": "calibration",
    "distribution": "distribution",
    "smear-lift": {"smear": {"overlay": "lift"}},
    "smear-capture": {"smear": {"overlay": "capture"}},
}


class Drawn:
    """What pytest-mpl saves is the very file that a build writes."""

    def __init__(self, figure):
        self.png = render(Job("plotnine", figure, "figure", ("png",))).files["figure.png"]

    def savefig(self, target, **_):
        Image.open(io.BytesIO(self.png)).save(target, "png", optimize=True)


@pytest.mark.mpl_image_compare(tolerance=TOLERANCE, style="default")
@pytest.mark.parametrize(
    "name", [f"{spec}--{figure}" for spec, figures in FIGURES.items() for figure in figures.split()]
)
def test_figure(name):
    spec, figure = name.split("--")
    return Drawn(example(spec)[figure]._item.figure)


@pytest.mark.mpl_image_compare(tolerance=TOLERANCE, style="default")
@pytest.mark.parametrize("name", THEMES)
def test_figure_in_theme(name):
    theme = {"size": 3.5} | THEMES[name]
    (result,) = build(loans(), {"decile": {"groups": 4}}, models={"new": "s", "old": "t"}, theme=theme)
    return Drawn(result._item.figure)


def test_every_option_of_a_theme_has_a_baseline():
    assert {key for theme in THEMES.values() for key in theme} == set(ThemeSpec.key_names())


@pytest.mark.mpl_image_compare(tolerance=TOLERANCE, style="default")
@pytest.mark.parametrize("name", RARE)
def test_figure_of_rare_events(name):
    (result,) = build(rare_defaults(), RARE[name], theme={"size": 3.5})
    return Drawn(result._item.figure)


@pytest.mark.parametrize(("name", "column"), [("decile", "x"), ("roc", "y")])
def test_a_moved_point_or_line_fails(tmp_path, name, column):
    figure = example("leads")[name]._item.figure
    (panel,) = figure.panels
    layer = next(layer for layer in panel.layers if layer.geom in ("pointrange", "path"))
    moved = layer.frame.table[layer.mapping[column]].copy()
    moved[0 if name == "decile" else -8] -= 0.008
    frame = replace(layer.frame, table=layer.frame.table | {layer.mapping[column]: moved})
    layers = tuple(replace(own, frame=frame) if own is layer else own for own in panel.layers)
    Drawn(replace(figure, rows=((replace(panel, layers=layers),),))).savefig(tmp_path / "moved.png")
    assert compare_images(
        str(ROOT / "tests" / "baseline" / f"test_figure_leads--{name}.png"), str(tmp_path / "moved.png"), TOLERANCE
    )
