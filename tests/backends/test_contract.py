"""Every example, on all three backends."""

import io
import json
import subprocess
from importlib.util import find_spec
from pathlib import Path

import awkward
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from support import EXAMPLES, example, program

from modelgram.backends import Job, render
from modelgram.backends.plotnine import to_plot
from modelgram.grammar.figure import X_COLUMNS, Y_COLUMNS, forward

REPORTS = [*EXAMPLES, "hostile", "varied"]
POSITIONS = [*X_COLUMNS, *Y_COLUMNS]


def figures(name):
    """One figure for each diagnostic; slices and classes repeat the same layers."""
    report = example(name) if name in EXAMPLES else getattr(awkward, name)()
    return {item.id: item.figure for item in report._compiled.items[::-1] if item.figure}


def built_by_plotnine(figure):
    """For each panel: the tables of its layers, and each facet's x and y range."""
    drawn = to_plot(figure)
    drawn.draw()
    plots = [spec.plot for spec in drawn.plotspecs] if len(figure.panels) > 1 else [drawn]
    return [
        ([layer.data for layer in plot.layers], [[*p.x.range, *p.y.range] for p in plot.layout.panel_params])
        for plot in plots
    ]


def ordered(table, names):
    values = np.column_stack([np.asarray(table[name], dtype=float) for name in names])
    return np.sort(values, axis=0)


@pytest.mark.parametrize("name", REPORTS)
def test_plotnine_draws_the_figures_positions_and_ranges(name):
    for figure in figures(name).values():
        for panel, (tables, ranges) in zip(figure.panels, built_by_plotnine(figure), strict=True):
            assert np.allclose(
                ranges,
                [[*panel.x.span(f), *panel.y.span(f)] for f in range(len(ranges))],
            )
            for layer, found in zip(panel.layers, tables, strict=False):
                for column in layer.table.keys() & POSITIONS:
                    transform = (panel.x if column in X_COLUMNS else panel.y).transform
                    assert np.allclose(np.sort(found[column]), np.sort(forward(transform, layer.table[column])))


@pytest.fixture(scope="module")
def vega_lite_schema():
    import jsonschema

    path = Path(find_spec("altair").origin).parent / "vegalite" / "v6" / "schema" / "vega-lite-schema.json"
    return jsonschema.Draft7Validator(json.loads(path.read_text(encoding="utf-8")))


def units(spec):
    inner = [part for key in ("vconcat", "hconcat", "layer") for part in spec.get(key, [])]
    return [unit for part in inner for unit in units(part)] if inner else [spec]


@pytest.mark.parametrize("name", REPORTS)
def test_vega_lite_holds_every_row_and_compiles(name):
    import vl_convert

    for figure in figures(name).values():
        spec = json.loads(render(Job("vegalite", figure, "f", ())).files["f.vl.json"])
        values = [unit["data"]["values"] for unit in units(spec)]
        rows = sum(len(pd.read_csv(io.StringIO(v))) if isinstance(v, str) else len(v) for v in values)
        assert rows == sum(len(next(iter(layer.table.values()))) for panel in figure.panels for layer in panel.layers)
        assert vl_convert.vegalite_to_vega(spec)["marks"]


@pytest.mark.browser
@pytest.mark.parametrize("name", REPORTS)
def test_vega_lite_is_valid_against_its_schema(name, vega_lite_schema):
    for key, figure in figures(name).items():
        assert vega_lite_schema.is_valid(json.loads(render(Job("vegalite", figure, "f", ())).files["f.vl.json"])), key


DUMP = """
options(warn = 2)
for (file in list.files(pattern = "[.]R$")) {
  own <- new.env()
  source(file, local = own)
  plots <- mget(if (length(found <- ls(own, pattern = "^panel_"))) found else "plot", own)
  for (p in seq_along(plots)) {
    built <- ggplot2::ggplot_build(plots[[p]])
    ranges <- t(sapply(built$layout$panel_params, function(one) c(one$x.range, one$y.range)))
    write.csv(ranges, sprintf("%s.%d.ranges", file, p), row.names = FALSE)
    for (l in seq_along(built$data)) write.csv(built$data[[l]], sprintf("%s.%d.%d", file, p, l), row.names = FALSE)
  }
}
"""


@pytest.mark.r
@pytest.mark.parametrize("name", REPORTS)
def test_ggplot2_agrees_with_plotnine(name, tmp_path):
    for key, figure in figures(name).items():
        for file, content in render(Job("ggplot2", figure, key, ("png",))).files.items():
            (tmp_path / file).write_bytes(content)
    ran = subprocess.run([program("Rscript"), "-e", DUMP], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    for key, figure in figures(name).items():
        assert (tmp_path / f"{key}.ggplot2.png").stat().st_size > 5000
        for p, (panel, (tables, ranges)) in enumerate(zip(figure.panels, built_by_plotnine(figure), strict=True), 1):
            in_r = pd.read_csv(tmp_path / f"{key}.R.{p}.ranges").to_numpy()
            assert np.allclose(in_r, ranges, rtol=1e-8), key
            for index, (layer, found) in enumerate(zip(panel.layers, tables, strict=False), 1):
                theirs = pd.read_csv(tmp_path / f"{key}.R.{p}.{index}", keep_default_na=False)
                names = sorted(layer.table.keys() & {*POSITIONS, "slope", "intercept"})
                assert np.allclose(ordered(theirs, names), ordered(found, names), rtol=1e-8), (key, layer.geom)
                if layer.geom == "text":
                    assert sorted(theirs.label.astype(str)) == sorted(layer.table["label"])


@pytest.mark.r
def test_a_script_runs_from_any_folder(here):
    example("motor").save(here / "my site", backends="ggplot2", formats=["png", "pdf", "svg"])
    figures_folder = here / "my site" / "motor" / "figures"
    subprocess.run([program("Rscript"), "my site/motor/figures/lorenz.R"], check=True)
    assert sorted(path.suffix for path in figures_folder.glob("lorenz.ggplot2.*")) == [".pdf", ".png", ".svg"]
    assert [path.name for path in here.iterdir()] == ["my site"]


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_images_repeat_byte_for_byte(kind):
    job = Job("plotnine", figures("quarterly")["roc"], "f", (kind,))
    content = render(job).files[f"f.{kind}"]
    assert content == render(job).files[f"f.{kind}"]
    assert content.startswith({"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}[kind])


@pytest.mark.parametrize("name", ["mortgage", "hostile", "varied"])
def test_no_text_is_clipped_or_overlaps(name):
    for key, figure in figures(name).items():
        canvas = to_plot(figure).draw()
        FigureCanvasAgg(canvas).draw()
        texts = [
            *canvas.texts,
            *(t for axes in canvas.axes for t in (*axes.texts, *axes.get_xticklabels(), *axes.get_yticklabels())),
        ]
        texts = [t for t in texts if t.get_visible() and t.get_text().strip()]
        boxes = [(t.get_text(), t.get_window_extent().padded(-2), t.get_rotation() % 90) for t in texts]
        for index, (text, box, slanted) in enumerate(boxes):
            assert canvas.bbox.contains(*box.min), (key, text)
            assert canvas.bbox.contains(*box.max), (key, text)
            assert slanted or not [
                other for other, more, tilted in boxes[:index] if not tilted and box.overlaps(more)
            ], (key, text)
