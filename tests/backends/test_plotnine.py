"""Figures made by hand, as plotnine plots: what they draw, and what a user can add to them."""

import io
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import plotnine as p9
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex, to_rgb
from matplotlib.lines import Line2D
from matplotlib.text import Text
from PIL import Image, ImageChops, ImageStat
from support import example

from modelgram.backends import Job, render
from modelgram.backends.plotnine import to_plot
from modelgram.grammar.common.tables import is_text, table_of
from modelgram.grammar.figure import (
    MISSING_COLOR,
    Axis,
    Facets,
    Figure,
    Frame,
    Heading,
    Layer,
    Legend,
    Panel,
    Strip,
    Style,
    Variable,
)

pytestmark = [
    pytest.mark.filterwarnings("error"),
    # plotnine says so whenever a user's scale takes the place of another.
    pytest.mark.filterwarnings("ignore:Scale for .* is already present"),
]

HEADING = Heading(
    "Predicted and actual, in ten equal groups by the score of each model",
    "8,000 leads; overall, 4.5% were sales, where the two models predicted 4.3% and 4.9% of them",
    "The intervals hold 95%, assuming independent rows, and groups with under 30 leads are left out of the picture.",
)
RED, BLUE = "#ff0000", "#0000ff"
MODELS = Legend("color", "Model", ("new", "current"), (RED, BLUE))
FILLS = replace(MODELS, look="fill")
BY_MODEL = Strip("model", MODELS.levels)
REGIONS = ("west", "east", "north")
SCORE, RATE = Axis("Score", format="percent"), Axis("Rate", format="percent")
REGION = Axis("Region", "discrete", levels=REGIONS)
GREY = Style(color="#888888")


def frame(dates=(), **columns):
    table = table_of(columns)
    variables = {name: Variable(name, "date" if name in dates else "continuous") for name in table}
    for name, column in table.items():
        if is_text(column):
            variables[name] = Variable(name, "discrete", levels=tuple(dict.fromkeys(filter(None, column))))
    return Frame("rows", table, variables)


def rows(**changes):
    rate = np.array([0.1, 0.2, 0.4, 0.15, 0.3, 0.35])
    columns = {
        "model": ["new"] * 3 + ["current"] * 3,
        "segment": REGIONS * 2,
        "period": [19723.0, 19814, 19905] * 2,
        "score_mean": [0.12, 0.22, 0.38, 0.1, 0.25, 0.45],
        "rate": rate,
        "low": rate - 0.05,
        "high": rate + 0.05,
    }
    return frame(dates=["period"], **columns | changes)


def figure(*layers, x=SCORE, y=RATE, size=(8, 5), **options):
    main = next(layer for layer in layers if layer.frame)
    mapping = {name: column for name, column in main.mapping.items() if name in ("x", "y", "color", "fill")}
    return Figure(HEADING, ((Panel(main.frame, mapping, layers, x, y, **options),),), size)


POINTS = {"x": "score_mean", "y": "rate", "color": "model"}
ACROSS = {"y": "segment", "x": "rate", "xmin": "low", "xmax": "high", "color": "model"}


def decile(data=None, **options):
    intervals = Layer("pointrange", data or rows(), POINTS | {"ymin": "low", "ymax": "high"}, style=Style(size=2))
    diagonal = Layer("abline", None, constants={"slope": 1, "intercept": 0}, style=GREY)
    return figure(diagonal, intervals, legends=(MODELS,), **options)


def forest(position="identity", *more, data=None, **options):
    marks = Layer("pointrange", data or rows(), ACROSS, position=position, dodge_width=0.5, horizontal=True)
    whole = Layer("vline", None, constants={"xintercept": 0.25}, style=Style(linetype="longdash"))
    return figure(whole, marks, *more, x=RATE, y=REGION, legends=(MODELS,), **options)


def bars(position, horizontal=False, data=None, **options):
    mapping = {"x": "rate", "y": "segment"} if horizontal else {"x": "segment", "y": "rate"}
    layer = Layer("col", data or rows(), mapping | {"fill": "model"}, position=position, horizontal=horizontal)
    x, y = (RATE, REGION) if horizontal else (REGION, RATE)
    return figure(layer, x=x, y=y, legends=(FILLS,), **options)


def boxes(horizontal):
    data = rows(least=0.0, most=0.6)
    names = "y xmin xlower xmiddle xupper xmax" if horizontal else "x ymin lower middle upper ymax"
    mapping = dict(zip(names.split(), ("segment", "least", "low", "rate", "high", "most"), strict=True))
    layer = Layer("boxplot", data, mapping | {"fill": "model"}, position="dodge", horizontal=horizontal)
    x, y = (RATE, REGION) if horizontal else (REGION, RATE)
    return figure(layer, x=x, y=y, legends=(FILLS,))


def trend(**axis):
    data = rows(high=[0.15, np.inf, 0.45, 0.2, 0.35, 0.4])
    band = {"x": "period", "ymin": "low", "ymax": "high", "fill": "model"}
    since = {"xmin": 19880, "xmax": np.inf, "ymin": -np.inf, "ymax": np.inf}
    return figure(
        Layer("line", data, POINTS | {"x": "period"}),
        Layer("ribbon", data, band, style=Style(alpha=0.15)),
        Layer("rect", None, constants=since, style=Style(alpha=0.2)),
        Layer("vline", None, constants={"xintercept": 19800}, style=GREY),
        x=Axis("Quarter", "date", "date", **axis),
        legends=(MODELS, FILLS),
    )


def heatmap():
    data = rows(ratio=[0.5, 1, 1.2, np.nan, 0.9, 1.1], text=["$1-$2", "", None, "two\nlines", "a", "b"], side=0.5)
    place = {"x": "segment", "y": "model"}
    return figure(
        Layer("tile", data, place | {"fill": "ratio"}, style=Style(color="white")),
        Layer("text", data, place | {"label": "text", "hjust": "side"}),
        x=REGION,
        y=Axis("Model", "discrete", levels=MODELS.levels),
        legends=(Legend("fill", "Actual over\nexpected", (), (BLUE, "#ffffff", RED), midpoint=1),),
    )


def looks():
    data = rows(count=[10.0, 2000, 30000, 40, 500, 6000])
    return figure(
        Layer("step", data, POINTS | {"linetype": "model"}, style=Style(direction="vh")),
        Layer("point", data, POINTS | {"shape": "model", "size": "count"}),
        Layer("rug", data, {"x": "score_mean"}),
        Layer("errorbar", data, {"x": "score_mean", "ymin": "low", "ymax": "high"}, style=Style(width=0.01)),
        Layer("segment", data, POINTS | {"xend": "rate"}, constants={"yend": 0}, in_legend=False),
        Layer("text", None, constants={"x": 0.3, "y": 0.05, "label": "$5 to $10"}, style=Style(hjust=0, size=3)),
        Layer("blank", None, constants={"x": 0.6}),
        legends=(
            MODELS,
            Legend("linetype", "Model", MODELS.levels, ("solid", "twodash")),
            Legend("shape", "Model", MODELS.levels, ("triangle", "plus")),
            Legend("size", "Rows", (), (1, 6), format="comma"),
        ),
    )


def smear(**options):
    random = np.random.default_rng(1)
    score, model = random.uniform(0.01, 0.5, 3000), np.repeat(MODELS.levels, 1500).astype(object)
    segment = np.array(REGIONS, dtype=object)[random.integers(0, 3, 3000)]
    rate = score * random.uniform(size=3000) + (segment == "east") * 0.4
    data = frame(score_mean=score, rate=rate, model=model, segment=segment)
    dots = Layer("point", data, POINTS, style=Style(size=0.5, alpha=0.4))
    return figure(dots, legends=(replace(MODELS, dot=2),), **options)


def named(name, levels=("$5-$10", "__import__('os')")):
    """A column that is a position, a colour and a facet at once."""
    data = Frame("rows", table_of({name: levels, "rate": [0.1, 0.2]}), {"rate": Variable("rate")})
    data.variables[name] = Variable(name, "discrete", levels=levels)
    return figure(
        Layer("point", data, {"x": name, "y": "rate", "color": name}),
        Layer("hline", data, {"yintercept": "rate"}, literals={"color": levels[1]}),
        x=Axis(name, "discrete", levels=levels),
        legends=(Legend("color", name, levels, (RED, BLUE)),),
        facets=Facets(wrap=(Strip(name, levels),)),
    )


def composed():
    return replace(decile(), rows=((*decile().panels, *bars("dodge").panels), (*trend().panels,)), size=(9, 7))


NOTHING = replace(rows(), table={name: column[:0] for name, column in rows().table.items()})
APART = rows(segment=["west", "east", "east", "north", "north", "north"], rate=[0.1, 0.2, 0.3, 0.7, 0.8, 0.9])
FIGURES = {
    "decile": decile(),
    "small": decile(size=(3.5, 3.5), legend_position="bottom"),
    "narrow facets": decile(size=(3.5, 4), facets=Facets(wrap=(BY_MODEL,)), legend_position="bottom"),
    "grid": decile(facets=Facets(rows=(BY_MODEL,), cols=(Strip("segment", REGIONS),), scales="free")),
    "log": decile(rows(low=-np.inf), x=replace(SCORE, transform="logit"), y=replace(RATE, transform="log10")),
    "sqrt": decile(x=replace(SCORE, transform="sqrt", include=(0,)), y=replace(RATE, transform="reverse")),
    "forest": forest(),
    "dodged forest": forest("dodge", data=rows(low=[np.nan, 0.1, 0.3, 0.1, 0.2, 0.3])),
    "free forest": forest("dodge", data=APART, facets=Facets(wrap=(BY_MODEL,), scales="free_y")),
    "stacked": bars("stack", data=rows(rate=[0.1, np.nan, 0.4, 0.15, 0.3, 0.35])),
    "filled": bars("fill", horizontal=True, data=rows(rate=[0.1, 0, 0.4, 0.15, 0, 0.35])),
    "dodged bars": bars("dodge", horizontal=True),
    "boxes": boxes(horizontal=False),
    "lying boxes": boxes(horizontal=True),
    "areas": figure(
        Layer("area", rows(), {"x": "period", "y": "rate", "fill": "model"}, position="stack"),
        x=Axis("Quarter", "date"),
        legends=(FILLS,),
    ),
    "trend": trend(),
    "cropped trend": trend(limits=(19780, None)),
    "heatmap": heatmap(),
    "looks": looks(),
    "smear": smear(facets=Facets(wrap=(Strip("segment", REGIONS),), scales="free_y")),
    "stretched smear": smear(x=replace(SCORE, transform="log10"), y=Axis("Rate", include=(2,))),
    "rules": figure(
        Layer("hline", None, constants={"yintercept": 0.5}, style=Style(linewidth=2, linetype="dashed")),
        Layer("line", rows(), POINTS, style=Style(linewidth=4)),
        Layer("vline", None, constants={"xintercept": 0.2}, style=Style(linewidth=4, color="orange", alpha=0.8)),
        Layer("blank", None, constants={"x": 0.6}),
        x=replace(SCORE, transform="reverse"),
        legends=(MODELS,),
    ),
    "two legends below": figure(
        Layer("point", rows(), POINTS | {"color": "rate", "shape": "segment"}),
        legends=(
            Legend("color", "Rate", (), (BLUE, RED)),
            Legend("shape", "Region", REGIONS, ("circle", "square", "cross")),
        ),
        legend_position="bottom",
        size=(3.5, 5),
    ),
    "long keys below": figure(
        Layer("point", rows(), POINTS),
        y=Axis("True positive rate: share\nof the events selected"),
        legends=(replace(MODELS, title="Kind of model", labels={"new": "the challenger"}),),
        legend_position="bottom",
        size=(3.5, 4.5),
    ),
    "odd name": named("loan amount ($)"),
    "composed": composed(),
    "no rows": decile(NOTHING, facets=Facets(wrap=(BY_MODEL,), scales="free")),
    "no bars": bars("stack", data=NOTHING),
    "undefined facet": decile(
        rows(rate=[np.nan] * 3 + [0.1] * 3, low=np.nan, high=np.nan), facets=Facets(wrap=(BY_MODEL,), scales="free")
    ),
    "lone points": figure(
        Layer("line", rows(), POINTS), legends=(MODELS,), facets=Facets(wrap=(Strip("segment", REGIONS),))
    ),
}


def draw(plot):
    page = (to_plot(plot) if isinstance(plot, Figure) else plot).draw()
    FigureCanvasAgg(page).draw()
    return page


def texts(page):
    ticks = [label for axes in page.axes for label in (*axes.get_xticklabels(), *axes.get_yticklabels())]
    others = [text for artist in page.artists for text in artist.findobj(Text)]
    return [text for text in (*page.texts, *ticks, *others) if text.get_visible() and text.get_text().strip()]


def words(labels):
    return [label.get_text() for label in labels]


def assert_readable(page):
    boxes = [(text.get_text(), text.get_window_extent().padded(-1)) for text in texts(page)]
    for text, box in boxes:
        assert page.bbox.contains(*box.min), text
        assert page.bbox.contains(*box.max), text
    assert not [(one, other) for (one, box), (other, more) in combinations(boxes, 2) if box.overlaps(more)]


def dots(axes):
    """Each point's colour, x and y."""
    found = []
    for points in axes.collections:
        if type(points).__name__ == "PathCollection":
            colors = np.broadcast_to(points.get_facecolor(), (len(points.get_offsets()), 4))
            found += [
                (to_hex(color), *place) for color, place in zip(colors, points.get_offsets().tolist(), strict=True)
            ]
    return found


def patches(axes):
    """Each bar's or tile's colour and bounds."""
    shapes = axes.collections[0]
    return [
        (to_hex(color), path.get_extents())
        for color, path in zip(shapes.get_facecolor(), shapes.get_paths(), strict=True)
    ]


def png(figure):
    return Image.open(io.BytesIO(render(Job("plotnine", figure, "f", ("png",))).files["f.png"]))


@pytest.mark.parametrize("name", FIGURES)
def test_a_plot_draws_without_warnings_and_can_be_read(name):
    assert_readable(draw(FIGURES[name]))


def test_a_plot_has_the_panels_data_and_mapping():
    plot = to_plot(decile())
    assert list(plot.data) == list(rows().table)
    assert plot.data.segment.cat.ordered
    assert tuple(plot.data.segment.cat.categories) == REGIONS
    assert plot.data.period[0] == pd.Timestamp("2024-01-01")
    assert dict(plot.mapping) == POINTS
    marks = plot.layers[1]
    assert isinstance(marks.geom, p9.geom_pointrange)
    assert (marks.geom.data, dict(marks.mapping)) == (None, {"ymin": "low", "ymax": "high"})
    assert (plot.scales.x.limits, plot.scales.x.name) == (None, None)


def test_plain_axes_get_no_scale():
    assert not to_plot(
        figure(Layer("col", rows(), {"x": "segment", "y": "rate"}), x=REGION, y=Axis("Rate", include=(0.1,)))
    ).scales


def test_an_added_line_joins_each_models_points():
    (axes,) = draw(to_plot(decile()) + p9.geom_line()).axes
    assert {to_hex(line.get_color()): list(line.get_ydata()) for line in axes.lines} == {
        RED: [0.1, 0.2, 0.4],
        BLUE: [0.15, 0.3, 0.35],
    }


def test_an_added_layer_maps_levels_dates_and_expressions():
    (axes,) = draw(to_plot(forest()) + p9.geom_point(p9.aes("score_mean", "segment"))).axes
    assert (RED, 0.12, 3) in dots(axes)
    (axes,) = draw(to_plot(trend()) + p9.geom_point(p9.aes("period", "np.square(rate)"))).axes
    assert (BLUE, 19814, 0.3**2) in dots(axes)


def test_a_results_plot_takes_layers_and_facets_under_the_names_of_its_table():
    result = example("quarterly")["decile"]
    assert set(result.table) <= set(result.plot.data)
    page = draw(result.plot + p9.geom_line() + p9.facet_wrap("model"))
    for axes, (_, table) in zip(page.axes, result.table.groupby("model", sort=False), strict=True):
        assert list(axes.lines[0].get_xdata()) == sorted(table.score_mean)


def test_added_facets_split_the_rows():
    page = draw(to_plot(decile()) + p9.facet_wrap("model"))
    assert [{color for color, *_ in dots(axes)} for axes in page.axes] == [{RED}, {BLUE}]


@pytest.mark.parametrize("limits", [(None, None), (0, 0.5), (0, None)])
def test_added_limits_and_scales_change_the_axis(limits):
    plot = to_plot(decile(x=replace(SCORE, limits=limits)))
    assert draw(plot + p9.xlim(0.2, 0.3)).axes[0].get_xlim() == pytest.approx((0.195, 0.305))
    assert (RED, -0.12, 0.1) in dots(draw(plot + p9.scale_x_reverse()).axes[0])
    assert (BLUE, -1, 0.15) in dots(draw(plot + p9.scale_x_log10()).axes[0])


def test_expand_limits_widens_the_axis():
    assert "100%" in words(draw(to_plot(decile()) + p9.expand_limits(y=1)).axes[0].get_yticklabels())


def test_an_added_title_and_palette_reach_the_legend():
    page = draw(to_plot(decile()) + p9.labs(color="Mine") + p9.scale_color_brewer(type="qual", palette="Set1"))
    assert {"Mine", "new", "current"} <= set(words(texts(page)))
    assert "Model" not in words(texts(page))
    assert ("#e41a1c", 0.12, 0.1) in dots(page.axes[0])


@pytest.mark.parametrize(
    "change",
    [
        lambda plot: plot + p9.theme_bw(),
        lambda plot: plot + p9.theme(figure_size=(3.5, 5)),
        lambda plot: plot | to_plot(forest(size=(6, 5))),
        lambda plot: (plot | to_plot(bars("dodge"))) & p9.theme_bw(),
    ],
    ids=["theme", "size", "beside", "both"],
)
def test_text_fits_whatever_room_it_gets(change):
    page = draw(change(to_plot(decile())))
    assert_readable(page)
    assert HEADING.footnote in [" ".join(text.split()) for text in words(page.texts)]


def test_a_heading_takes_the_whole_width_of_a_plot_on_its_own():
    assert HEADING.title in words(draw(decile()).texts)


def test_an_empty_heading_prints_nothing():
    assert words(draw(replace(decile(), heading=Heading(""))).texts) == ["Score", "Rate"]


@pytest.mark.parametrize(
    "name",
    [
        "loan amount ($)",
        "a.b",
        'x"y',
        "1/0",
        "a`b",
        "..x..",
        "stat(x)",
        "if",
        "PANEL",
        "ROW",
        "group",
        "x",
        "a\nb",
        "a~b",
    ],
)
def test_a_column_may_have_any_name(name):
    plot = to_plot(named(name))
    assert list(plot.data[name]) == ["$5-$10", "__import__('os')"]
    assert all(column.isidentifier() for column in (*plot.mapping.values(), *plot.facet.vars))
    page = draw(plot + p9.geom_point())
    assert [dots(axes) for axes in page.axes] == [[(RED, 1, 0.1)] * 2, [(BLUE, 2, 0.2)] * 2]
    # Two axes, a strip and a key.
    assert words(texts(page)).count(r"\$5-\$10") == 4


def test_a_name_is_not_run_for_a_layer_whose_data_lack_it(tmp_path):
    plot = to_plot(named(f"open({str(tmp_path / 'ran')!r}, 'w')"))
    with pytest.raises(p9.exceptions.PlotnineError, match="not defined"):
        draw(plot + p9.geom_point(data=pd.DataFrame({"rate": [0.1]})))
    assert not list(tmp_path.iterdir())


def test_only_dodging_flips_a_forest_plot_and_first_levels_are_on_top():
    assert type(to_plot(forest()).coordinates) is p9.coord_cartesian
    (axes,) = draw(FIGURES["dodged forest"]).axes
    assert words(axes.get_yticklabels()) == ["north", "east", "west"]
    assert {(RED, 0.1, 3.125), (BLUE, 0.15, 2.875)} <= set(dots(axes))
    assert axes.collections[0].get_segments()[0][:, 0].tolist() == [0.25, 0.25]


def test_flipped_facets_free_the_axis_that_the_figure_names():
    one, other = draw(FIGURES["free forest"]).axes
    assert (words(one.get_yticklabels()), words(other.get_yticklabels())) == (["east", "west"], ["north"])
    assert one.get_xlim() == other.get_xlim()


def test_the_first_level_tops_a_stack():
    found = {color: (box.y0, box.y1) for color, box in patches(draw(bars("stack")).axes[0]) if box.x0 < 1}
    assert found == {BLUE: (0, 0.15), RED: (0.15, 0.25)}


def test_a_row_without_a_level_is_not_drawn():
    data = frame(segment=["west", None], rate=[0.1, 0.2])
    (axes,) = draw(figure(Layer("point", data, {"x": "segment", "y": "rate"}), x=REGION)).axes
    assert dots(axes) == [("#000000", 1, 0.1)]


def test_a_diverging_fill_is_white_at_its_midpoint_and_grey_where_undefined():
    colors = [color for color, _ in patches(draw(heatmap()).axes[0])]
    assert (colors[0], colors[3]) == (BLUE, MISSING_COLOR.lower())
    assert to_rgb(colors[1]) == pytest.approx((1, 1, 1), abs=0.01)


@pytest.mark.parametrize(
    ("transform", "limits", "view"),
    [
        ("identity", (0.2, 0.3), (0.195, 0.305)),
        ("reverse", (0.25, None), (-0.46, -0.24)),
        ("log10", (None, 1), (-1.05, 0.05)),
    ],
)
def test_limits_crop_the_view_and_drop_no_row(transform, limits, view):
    (axes,) = draw(decile(x=replace(SCORE, transform=transform, limits=limits))).axes
    assert axes.get_xlim() == pytest.approx(view)
    assert len(dots(axes)) == 6


@pytest.mark.parametrize(
    ("values", "axis", "labels"),
    [
        ([0, 200_000], Axis(""), "0 50,000 100,000 150,000 200,000"),
        ([0, 2e6], Axis("", format="dollar", most_breaks=3), r"\$0 \$1M \$2M"),
        ([0.72, 0.84], Axis(""), "0.72 0.74 0.76 0.78 0.80 0.82 0.84"),
        ([2020, 2022], Axis("", format="exact"), "2020 2021 2022"),
        ([0.001, 1], Axis("", format="percent", transform="log10", most_breaks=4), "0.1% 1% 10% 100%"),
        ([0, 1], Axis("", transform="logit", limits=(0.1, 0.9), breaks=(0.2, 0.7), labels={0.7: "high"}), "0.2 high"),
        ([19723, 20089], Axis("", "date"), "2024-01 2024-03 2024-05 2024-07 2024-09 2024-11 2025-01"),
    ],
)
def test_tick_labels(values, axis, labels):
    data = frame(dates=["value"] if axis.kind == "date" else [], value=np.array(values, dtype=float), rate=0.1)
    (axes,) = draw(figure(Layer("point", data, {"x": "value", "y": "rate"}), x=axis)).axes
    assert words(axes.get_xticklabels()) == labels.split()


def test_annotations_leave_free_facets_as_they_are():
    facets = Facets(wrap=(BY_MODEL,), scales="free")
    points = Layer("point", APART, {"x": "rate", "y": "segment"})
    rule = Layer("vline", None, constants={"xintercept": 0.25})
    note = Layer("text", None, constants={"x": 0.75, "y": "north", "label": "here"})
    bare, annotated = (draw(figure(points, *more, y=REGION, facets=facets)).axes for more in ((), (rule, note)))
    assert [axes.viewLim.bounds for axes in annotated] == [axes.viewLim.bounds for axes in bare]
    assert annotated[0].collections[1].get_segments()[0][:, 0].tolist() == [0.25, 0.25]
    assert [[text.get_position() for text in axes.texts] for axes in annotated] == [[], [(0.75, 1)]]


def test_two_strips_label_the_same_level_apart():
    data = rows(a=["yes"] * 6, b=["yes"] * 6)
    strips = tuple(Strip(name, ("yes",), {"yes": f"{name}: yes"}) for name in "ab")
    assert "a: yes\nb: yes" in words(texts(draw(decile(data, facets=Facets(wrap=strips)))))


def test_looks_with_one_title_share_a_key():
    assert words(texts(draw(looks()))).count("current") == 1


def test_each_key_shows_the_marks_of_its_own_layer():
    actual = Layer(
        "pointrange", rows(), {"x": "segment", "y": "rate", "ymin": "low", "ymax": "high"}, {"color": "Actual"}
    )
    predicted = Layer(
        "point", actual.frame, {"x": "segment", "y": "score_mean"}, {"color": "Predicted"}, style=Style(shape="diamond")
    )
    legend = Legend("color", "", ("Actual", "Predicted"), (RED, BLUE))
    page = draw(figure(actual, predicted, x=REGION, legends=(legend,)))
    keys = [key for artist in page.artists for key in artist.findobj(Line2D)]
    assert {(to_hex(key.get_markerfacecolor()), key.get_marker()) for key in keys if len(key.get_xdata()) == 1} == {
        (RED, "o"),
        (BLUE, "D"),
    }
    assert {to_hex(key.get_color()) for key in keys if len(key.get_xdata()) == 2 and key.get_linestyle() != "None"} == {
        RED
    }


@pytest.mark.parametrize(
    "name",
    [
        "smear",
        "stretched smear",
        "dodged forest",
        "heatmap",
        "log",
        "rules",
        "filled",
        "smear-calibration",
        "smear-lift",
    ],
)
def test_the_quick_way_with_many_points_draws_the_same(monkeypatch, name):
    drawn = FIGURES.get(name) or example("leads")[name]._item.figure
    quick = png(drawn)
    monkeypatch.setattr("modelgram.backends.plotnine.shortcuts.stand_in", lambda figure: figure)
    monkeypatch.setattr("modelgram.backends.plotnine.shortcuts.fill_in", lambda *_: None)
    # Averaging over a few pixels allows for dots that snap to the pixel grid.
    difference = ImageChops.difference(quick.reduce(8), png(drawn).reduce(8))
    assert max(ImageStat.Stat(difference).rms) < 1.5


@pytest.mark.parametrize("name", ["composed", "heatmap"])
def test_images_repeat_byte_for_byte(name):
    job = Job("plotnine", FIGURES[name], "f", ("png", "svg", "pdf"))
    assert render(job).files == render(job).files
