"""The R scripts: what they say, and what ggplot2 builds from them."""

import csv
import io
import json
import os
import subprocess
from collections import Counter
from dataclasses import replace

import awkward
import numpy as np
import pytest
from support import EXAMPLES, close, example, program

from modelgram.backends import Job, render
from modelgram.grammar.common.tables import height, texts
from modelgram.grammar.figure import (
    X_AESTHETICS,
    Y_AESTHETICS,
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
    forward,
)

NAN, INF = float("nan"), float("inf")
BLUE, ORANGE = "#0072B2", "#E69F00"

# Sources each script, and writes as JSON what ggplot2 builds from each panel, with the value of `asked`.
INSPECT = r"""
options(warn = 2)
json <- function(x) {
  if (is.list(x)) {
    items <- vapply(x, json, "")
    if (is.null(names(x))) return(paste0("[", paste(items, collapse = ","), "]"))
    return(paste0("{", paste(quoted(names(x)), items, sep = ":", collapse = ","), "}"))
  }
  if (is.factor(x) || is.character(x)) {
    items <- ifelse(is.na(x), "null", quoted(as.character(x)))
  } else {
    items <- sub("Inf", "Infinity", sub("^NA$", "NaN", sprintf("%.15g", as.numeric(x))))
  }
  paste0("[", paste(items, collapse = ","), "]")
}
quoted <- function(x) sprintf('"%s"', gsub('(["\\\\])', "\\\\\\1", enc2utf8(x)))
words <- function(grob) {
  if (inherits(grob, "text")) return(as.character(grob$label))
  unlist(lapply(c(grob$grobs, grob$children), words), use.names = FALSE)
}
inspect <- function(plot) {
  built <- ggplot2::ggplot_build(plot)
  drawn <- ggplot2::ggplot_gtable(built)
  part <- function(name) as.character(unlist(lapply(drawn$grobs[grepl(name, drawn$layout$name)], words)))
  axis <- function(view) {
    breaks <- view$get_breaks()
    list(range = view$continuous_range, labels = as.character(unlist(view$get_labels()))[!is.na(breaks)])
  }
  list(
    layers = unname(lapply(built$data, as.list)),
    facets = lapply(built$layout$panel_params, function(one) list(x = axis(one$x), y = axis(one$y))),
    strips = part("strip"), keys = part("guide-box"), titles = part("title|caption|xlab|ylab")
  )
}
png(tempfile())
for (file in list.files(pattern = "[.]R$")) {
  message(file)
  own <- new.env()
  source(file, local = own)
  plots <- mget(if (length(found <- ls(own, pattern = "^panel_[0-9]+_[0-9]+$"))) found else "plot", own)
  asked <- eval(parse("asked.txt"), own)
  writeLines(json(list(panels = unname(lapply(plots, inspect)), asked = asked)), paste0(file, ".json"), useBytes = TRUE)
}
"""


def files(figure, stem="f", formats=("png",)):
    return render(Job("ggplot2", figure, stem, formats)).files


def script(figure):
    return files(figure)["f.R"].decode("ascii")


@pytest.fixture
def in_r(tmp_path):
    """Runs the figures' scripts in the C locale, where a warning is an error."""

    def run(*figures, asked="NULL", formats=()):
        for index, figure in enumerate(figures):
            for name, content in files(figure, f"f{index}", formats).items():
                (tmp_path / name).write_bytes(content)
        (tmp_path / "asked.txt").write_text(asked)
        (tmp_path / "inspect.txt").write_text(INSPECT)
        command, environment = [program("Rscript"), "inspect.txt"], os.environ | {"LC_ALL": "C"}
        ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        paths = [tmp_path / f"f{index}.R.json" for index in range(len(figures))]
        return [json.loads(path.read_bytes().decode(), strict=False) for path in paths]

    return run


@pytest.fixture
def built(in_r):
    """What ggplot2 builds from each figure of one panel."""
    return lambda *figures: [found["panels"][0] for found in in_r(*figures)]


def frame(name, columns, dates=(), **levels):
    """Text has its levels in order of appearance, unless they are given."""
    table, variables = {}, {}
    for column, values in columns.items():
        if column in levels or any(isinstance(item, str) for item in values):
            found = levels.get(column, dict.fromkeys(item for item in values if item is not None))
            table[column], variables[column] = texts(values), Variable(column, "discrete", levels=tuple(found))
        else:
            table[column] = np.array(values, dtype=float)
            variables[column] = Variable(column, "date" if column in dates else "continuous")
    return Frame(name, table, variables)


def figure(*layers, x=None, y=None, **options):
    """One panel, whose own data and mapping are the first layer's."""
    panel = Panel(layers[0].frame, layers[0].mapping, layers, x or Axis("X"), y or Axis("Y"), **options)
    return Figure(Heading("Title"), ((panel,),), (6, 4))


def levels(*names, **options):
    return Axis("Levels", "discrete", levels=names, **options)


def models(look="color", values=(BLUE, ORANGE), **options):
    return Legend(look, "Model", ("old", "new"), values, **options)


def roc():
    columns = {"model": ["old"] * 3 + ["new"] * 3, "fpr": [0.1, 0.5, 1] * 2, "tpr": [0.1, 0.7, 1, 0.2, 0.9, 1]}
    curve = frame("roc", columns | {"cutoff": [0.9, 0.5, 0.1] * 2})
    return figure(
        Layer("path", curve, {"x": "fpr", "y": "tpr", "color": "model"}),
        Layer("abline", None, constants={"slope": 1, "intercept": 0}, style=Style(linetype="dashed")),
        x=Axis("False positives", format="percent"),
        legends=(models(),),
    )


BARS = frame("bars", {"job": ["b", "b", "a", "a"], "model": ["old", "new"] * 2, "n": [1, 3, 2, 6]})


def bars(position, horizontal=False, data=BARS):
    place, measure = ("y", "x") if horizontal else ("x", "y")
    layer = Layer("col", data, {place: "job", measure: "n", "fill": "model"}, position=position, horizontal=horizontal)
    return figure(layer, **{place: levels("b", "a")}, legends=(models("fill"),))


def test_a_script_says_only_what_ggplot2_would_not_do_anyway():
    assert script(roc()).split("})\n\n")[1].splitlines() == [
        'roc <- read.csv(file.path(here, "f--roc.csv"), colClasses = c(model = "character"))',
        'roc$model <- factor(roc$model, levels = c("old", "new"))',
        "",
        "plot <- ggplot(roc, aes(fpr, tpr, colour = model)) +",
        "  geom_path() +",
        '  geom_abline(slope = 1, intercept = 0, linetype = "dashed") +',
        "  scale_x_continuous(labels = scales::label_percent()) +",
        '  scale_colour_manual(values = c(old = "#0072B2", new = "#E69F00")) +',
        '  labs(title = "Title", x = "False positives", y = "Y", colour = "Model") +',
        '  theme(plot.title.position = "plot")',
        "",
        'ggsave(file.path(here, "f.ggplot2.png"), plot, width = 6, height = 4, dpi = 120)',
    ]


def test_a_frame_is_written_once_with_all_its_columns():
    data = frame("trend", {"day": [19723, NAN], "rate": [0.5, INF], "undrawn": ["=1", None]}, dates=["day"])
    mapping = {"x": "day", "y": "rate"}
    written = files(figure(Layer("line", data, mapping), Layer("point", data, mapping), x=Axis("Day", "date")))
    assert list(written) == ["f.R", "f--trend.csv"]
    assert written["f--trend.csv"] == b"day,rate,undrawn\n2024-01-01,0.5,'=1\n,inf,\n"


@pytest.mark.r
def test_a_user_can_add_to_the_plot(in_r):
    additions = ["scale_x_log10()", "facet_wrap(~model)", "geom_line(aes(y = cutoff))", 'labs(colour = "Mine")']
    additions += ["xlim(0, 2)", "theme_bw()"]
    limited = replace(roc().panels[0], x=Axis("X", format="percent", limits=(0, 1)))
    asked = "list(" + ", ".join(f"inspect(plot + {addition})" for addition in additions) + ")"
    (found,) = in_r(replace(roc(), rows=((limited,),)), asked=asked)
    logged, faceted, lined, titled, widened, themed = found["asked"]
    assert logged["facets"][0]["x"]["range"] == close([-1.05, 0.05])
    assert faceted["strips"] == ["old", "new"]
    assert lined["layers"][2]["y"] == [0.9, 0.5, 0.1] * 2
    assert sorted(titled["keys"]) == ["Mine", "new", "old"]
    assert widened["facets"][0]["x"]["range"] == close([-0.1, 2.1])
    assert themed["titles"] == found["panels"][0]["titles"]


@pytest.mark.r
@pytest.mark.parametrize(
    "arguments",
    [["my site/f.R"], ["-e", "source('my site/f.R')"], ["-e", "source('my site/f.R', chdir = TRUE)"], ["driver.R"]],
)
def test_a_script_runs_from_any_folder(here, arguments):
    (here / "my site").mkdir()
    (here / "driver.R").write_text("source('my site/f.R')")
    for name, content in files(roc(), formats=("png", "pdf", "svg")).items():
        (here / "my site" / name).write_bytes(content)
    subprocess.run([program("Rscript"), *arguments], check=True)
    images = {path.suffix: path.read_bytes()[:4] for path in here.glob("my site/f.ggplot2.*")}
    assert images == {".png": b"\x89PNG", ".pdf": b"%PDF", ".svg": b"<?xm"}
    assert sorted(path.name for path in here.iterdir()) == ["driver.R", "my site"]


@pytest.mark.r
def test_bars_are_dodged_stacked_and_filled(built):
    found = built(*(bars(position) for position in ("dodge", "stack", "fill", "identity")))
    dodged, stacked, filled, overlaid = (panel["layers"][0] for panel in found)
    assert (dodged["xmin"], dodged["xmax"]) == (close([0.55, 1, 1.55, 2]), close([1, 1.45, 2, 2.45]))
    assert (stacked["ymin"], stacked["ymax"]) == ([3, 0, 6, 0], [4, 3, 8, 6])
    assert (filled["ymin"], filled["ymax"]) == ([0.75, 0] * 2, [1, 0.75] * 2)
    assert (overlaid["ymin"], overlaid["ymax"]) == ([0] * 4, [1, 3, 2, 6])
    assert dodged["fill"] == stacked["fill"] == [BLUE, ORANGE] * 2


@pytest.mark.r
def test_stacks_skip_the_undefined_and_outgrow_integers(built):
    data = replace(BARS, table=BARS.table | {"n": np.array([2e9, 2e9, NAN, 6])})
    (found,) = built(bars("stack", horizontal=True, data=data))
    assert (found["layers"][0]["xmax"], found["layers"][0]["y"]) == ([4e9, 2e9, 6], [2, 2, 1])


@pytest.mark.r
def test_the_first_level_is_on_top_of_a_horizontal_dodge(built):
    data = frame("b", BARS.table | {"low": [0] * 4, "high": [9] * 4, "rank": [2, 2, 1, 1]})
    box = {"xmin": "low", "xlower": "low", "xmiddle": "n", "xupper": "high", "xmax": "high"}
    mappings = {
        "col": {"x": "n"},
        "point": {"x": "n"},
        "text": {"x": "n", "label": "job"},
        "pointrange": {"x": "n", "xmin": "low", "xmax": "high"},
        "errorbar": {"xmin": "n", "xmax": "high"},
        "boxplot": box,
    }
    dodge = {"position": "dodge", "dodge_width": 0.8, "horizontal": True}
    layers = [Layer(geom, data, {"y": "job", "color": "model"} | own, **dodge) for geom, own in mappings.items()]
    numbered = [replace(layer, mapping=layer.mapping | {"y": "rank"}) for layer in layers[:-1]]
    figures = [figure(*layers, y=levels("b", "a"), legends=(models(),)), figure(*numbered, legends=(models(),))]
    for panel in built(*figures):
        for layer in panel["layers"]:
            measures = layer.get("xmiddle") or layer.get("x") or layer["xmin"]
            marks = sorted(zip(measures, layer["y"], layer["colour"], strict=True))
            assert marks == [
                (1, close(2.2), BLUE),
                (2, close(1.2), BLUE),
                (3, close(1.8), ORANGE),
                (6, close(0.8), ORANGE),
            ]


@pytest.mark.r
def test_a_pointrange_keeps_a_point_that_has_no_interval(built):
    data = frame("p", {"x": [1, 2], "y": [3, 4], "low": [2, NAN], "high": [5, NAN]})
    (found,) = built(figure(Layer("pointrange", data, {"x": "x", "y": "y", "ymin": "low", "ymax": "high"})))
    line, point = found["layers"]
    assert (line["ymax"], point["y"], "ymin" in point) == (close([5, NAN]), [3, 4], False)


@pytest.mark.r
def test_an_undefined_row_breaks_a_ribbon(in_r):
    lows = {"gap": [1, 1, NAN, 1, 1], "late": [NAN, 1, 1, 1, 1], "none": [NAN] * 5}
    figures = []
    for names in (["gap"], ["late", "none"], list(lows)):
        columns = {"x": [1, 2, 3, 4, 5] * len(names), "series": np.repeat(names, 5).tolist()}
        data = frame("r", columns | {"low": np.concatenate([lows[name] for name in names])})
        figures.append(
            figure(Layer("ribbon", data, {"x": "x", "ymin": "low", "group": "series"}, constants={"ymax": 2}))
        )
    asked = """
    pieces <- function(g) {
      if (inherits(g, "polygon")) length(unique(na.omit(g$id))) else sum(unlist(lapply(g$children, pieces)))
    }
    pieces(layer_grob(plot)[[1]])
    """
    assert [found["asked"] for found in in_r(*figures, asked=asked)] == [[2], [1], [3]]


@pytest.mark.r
@pytest.mark.parametrize("transform", ["log10", "sqrt", "logit", "reverse"])
def test_an_infinite_end_stays_infinite_on_any_axis(built, transform):
    data = frame("p", {"x": [1, 2], "low": [-INF, 0.1], "high": [0.5, INF]})
    layer = Layer("linerange", data, {"x": "x", "ymin": "low", "ymax": "high"})
    (found,) = built(figure(layer, y=Axis("Y", transform=transform)))
    edge = -INF if transform == "reverse" else INF
    assert found["layers"][0]["ymin"] == close([-edge, float(forward(transform, 0.1))])
    assert found["layers"][0]["ymax"] == close([float(forward(transform, 0.5)), edge])


@pytest.mark.r
def test_limits_drop_no_row_and_may_be_open(built):
    layer = Layer("line", frame("p", {"x": [0, 10], "y": [0, 10]}), {"x": "x", "y": "y"})
    axes = [Axis("X", limits=(4, None)), Axis("X", limits=(4, None), transform="reverse"), Axis("X", include=(-10, 5))]
    found = built(*(figure(layer, x=axis) for axis in axes))
    assert [panel["facets"][0]["x"]["range"] for panel in found] == [
        close([3.7, 10.3]),
        close([-10.3, -3.7]),
        close([-11, 11]),
    ]
    assert found[0]["layers"][0]["x"] == [0, 10]


@pytest.mark.r
def test_ticks_read_as_people_write_numbers(built):
    cases = [
        ([0, 2e5], Axis("X"), ["0", "50,000", "100,000", "150,000", "200,000"]),
        ([0, 0.0004], Axis("X"), ["0.0000", "0.0001", "0.0002", "0.0003", "0.0004"]),
        ([0, 0.1], Axis("X", format="percent"), ["0.0%", "2.5%", "5.0%", "7.5%", "10.0%"]),
        ([0, 3000], Axis("X", format="dollar"), ["$0", "$1,000", "$2,000", "$3,000"]),
        ([0, 0.003], Axis("X", format="dollar"), ["$0.000", "$0.001", "$0.002", "$0.003"]),
        ([2020, 2022], Axis("X", format="exact"), ["2020", "2021", "2022"]),
        ([1e5, 4e5], Axis("X", format="exact"), ["100000", "200000", "300000", "400000"]),
        ([0.01, 10], Axis("X", transform="log10"), ["0.01", "0.03", "0.1", "0.3", "1", "3", "10"]),
        ([0.001, 0.9], Axis("X", format="percent", transform="logit"), ["0.1%", "1%", "10%", "50%", "90%"]),
        ([0.04, 0.6], Axis("X", format="percent", transform="logit"), ["5%", "10%", "25%", "50%"]),
        ([0, 1], Axis("X", format="percent", most_breaks=3), ["0%", "50%", "100%"]),
        ([0, 1], Axis("X", format="percent", breaks=(0, 0.5, 0.975), labels={0: "No"}), ["No", "50%", "97.5%"]),
    ]
    figures = [figure(Layer("point", frame("p", {"x": x}), {"x": "x", "y": "x"}), x=axis) for x, axis, _ in cases]
    assert [panel["facets"][0]["x"]["labels"] for panel in built(*figures)] == [labels for *_, labels in cases]


@pytest.mark.r
def test_dates_are_dates(in_r):
    data = frame("trend", {"day": [19723, 19753], "noon": [19723.5, 19753.5], "y": [1, 2]}, dates=["day", "noon"])
    found = in_r(
        figure(
            Layer("point", data, {"x": "day", "y": "y", "color": "noon"}),
            Layer("vline", None, constants={"xintercept": 19730}),
            Layer("rect", None, constants={"xmin": 19740, "xmax": INF, "ymin": -INF, "ymax": INF}),
            x=Axis("Day", "date", limits=(19713, None), most_breaks=3),
            legends=(Legend("color", "When", (), (BLUE, ORANGE)),),
        ),
        asked="c(class(trend$day), class(trend$noon))",
    )[0]
    points, rule, _ = found["panels"][0]["layers"]
    assert found["asked"] == ["Date", "Date"]
    assert (points["x"], points["colour"], rule["xintercept"]) == ([19723, 19753], [BLUE, ORANGE], [19730])
    assert found["panels"][0]["facets"][0]["x"]["range"] == close([19711, 19755])
    assert any("2024" in label for label in found["panels"][0]["facets"][0]["x"]["labels"])


@pytest.mark.r
def test_levels_keep_their_order_over_layers_and_free_facets(built):
    order = ("c", "b", "a")
    first = frame("first", {"level": ["a", "b"], "side": ["l", "r"], "n": [1, 2]}, level=order, side=("r", "l"))
    second = frame("second", {"level": ["c", "a", None], "side": ["l", "r", "r"], "n": [1, 2, 3]}, level=order)
    layers = [Layer("point", data, {"x": "n", "y": "level"}) for data in (first, second)]
    layers.append(Layer("hline", None, constants={"yintercept": "a"}))
    axis = levels(*order, labels={"b": "B"})
    facets = Facets(wrap=(Strip("side", ("r", "l"), {"l": "Left"}),), scales="free_y")
    fixed, free = built(figure(*layers, y=axis), figure(*layers, y=axis, facets=facets))
    assert fixed["facets"][0]["y"]["labels"] == ["a", "B", "c"]
    assert [facet["y"]["labels"] for facet in free["facets"]] == [["a", "B"], ["a", "c"]]
    assert free["strips"] == ["r", "Left"]


@pytest.mark.r
def test_a_layer_repeats_over_the_strips_that_it_lacks(built):
    whole = frame("whole", {"model": ["new", "old"], "n": [5, 4]})
    (found,) = built(
        figure(
            Layer("point", BARS, {"x": "n", "y": "n"}),
            Layer("hline", whole, {"yintercept": "n"}),
            Layer("vline", None, literals={"linetype": "Goal"}, constants={"xintercept": 2}),
            facets=Facets(rows=(Strip("job", ("a", "b")),), cols=(Strip("model", ("old", "new")),)),
            legends=(Legend("linetype", "", ("Goal",), ("dashed",)),),
        )
    )
    points, rules, goals = found["layers"]
    assert dict(zip(points["PANEL"], points["y"], strict=True)) == {"1": 2, "2": 6, "3": 1, "4": 3}
    assert dict(zip(rules["PANEL"], rules["yintercept"], strict=True)) == {"1": 4, "2": 5, "3": 4, "4": 5}
    assert (goals["linetype"], found["keys"]) == (["dashed"] * 4, ["Goal"])


@pytest.mark.r
def test_legends_merge_and_scales_have_the_given_colours(built):
    mapping = {"x": "n", "y": "n", "color": "model", "shape": "model"}
    shapes = models("shape", ("circle", "cross"), dot=2)
    merged = figure(Layer("point", BARS, mapping, style=Style(alpha=0.1)), legends=(models(dot=2), shapes))
    cells = frame("cells", {"x": [1, 2, 3, 4], "y": [1] * 4, "ratio": [1, 3, 0.5, NAN]})
    diverging = Legend("fill", "Ratio", (), (BLUE, "#FFFFFF", ORANGE), midpoint=1, shown=False)
    tiles = figure(Layer("tile", cells, {"x": "x", "y": "y", "fill": "ratio"}), legends=(diverging,))
    points, heat = built(merged, tiles)
    assert sorted(points["keys"]) == ["Model", "new", "old"]
    middle, top, below, missing = heat["layers"][0]["fill"]
    assert (middle, top, missing, heat["keys"]) == ("#FFFFFF", ORANGE, "grey50", [])
    assert below not in (BLUE, "#FFFFFF")


@pytest.mark.r
def test_a_series_without_a_band_keeps_its_place_in_the_one_key(built):
    data = frame("t", {"x": [1, 2] * 2, "model": ["old", "old", "new", "new"], "y": [2] * 4, "low": [NAN, NAN, 1, 1]})
    band = Layer("ribbon", data, {"x": "x", "ymin": "low", "ymax": "y", "fill": "model"})
    line = Layer("line", data, {"x": "x", "y": "y", "color": "model"})
    (found,) = built(figure(band, line, legends=(models(), models("fill"))))
    assert sorted(found["keys"]) == ["Model", "new", "old"]


@pytest.mark.r
def test_frames_without_rows_or_numbers_are_drawn(built):
    none = frame("none", {"x": [], "y": [], "model": [], "job": []}, model=("old", "new"), job=())
    blank = frame("blank", {"x": [1, 2], "y": [NAN, NAN]})
    coloured = {"x": "x", "y": "y", "color": "model"}
    facets = Facets(wrap=(Strip("model", ("old", "new")),))
    figures = [
        figure(Layer("line", none, coloured), legends=(models(),), facets=facets),
        figure(Layer("col", none, {"x": "job", "y": "y"}), x=levels(), y=Axis("Y", format="percent")),
        *(figure(Layer(geom, blank, {"x": "x", "y": "y"})) for geom in ("point", "line", "step", "col", "area")),
    ]
    for days in ([], [NAN], [19723]):
        dated = Layer("point", frame("t", {"day": days, "y": days}, dates=["day"]), {"x": "day", "y": "y"})
        figures.append(figure(dated, x=Axis("X", "date", most_breaks=2), y=Axis("Y", most_breaks=2)))
    assert all("Title" in panel["titles"] for panel in built(*figures))


@pytest.mark.r
def test_panels_are_arranged_under_one_heading(in_r):
    rows = ((roc().panels[0], bars("dodge").panels[0]), (bars("stack").panels[0],))
    several = Figure(Heading("Both", "", "Small print"), rows, (8, 6))
    (found,) = in_r(several, asked="inspect(plot)$titles", formats=("png",))
    assert [sorted(panel["titles"]) for panel in found["panels"]] == [["False positives", "Y"], *[["Levels", "Y"]] * 2]
    assert sorted(found["asked"]) == ["Both", "Small print"]


NAMES = [
    *awkward.COLUMNS,
    *("PANEL", "ROW", "SCALE_X", "..x..", "...", "..1", ".", ".data", "stat(x)", "after_stat(count)", "a`b", "a\\b"),
    *("if", "NA", "TRUE", "T", "group", "x", "y", "label", "Rate", "rate", "recursive", "rec", "row.names", "f"),
    *("北京", "é", "e", "=1+1", "'a", " a", "a\nb", "", "1", "a+b", "stop('run')", "keep.as.numeric", "x" * 300),
]
LEVELS = [*awkward.LEVELS, "", " ", "007", "TRUE", "-1", "-", "a\nb", "a\rb", "a\r\nb", "\t@", "'", "recursive", "😀"]


@pytest.mark.r
def test_a_field_can_have_any_name(built):
    figures = []
    for name in NAMES:
        data = frame("d", {"across": [1, 2], name: ["b", "a"], "up": [3, 4], "RATE": [0, 0]})
        figures.append(
            figure(
                Layer("point", data, {"x": "across", "y": "up", "color": name}),
                Layer("text", None, constants={"x": 1, "y": 1, "label": "here"}),
                facets=Facets(**{"wrap" if len(figures) % 2 else "cols": (Strip(name, ("b", "a"), {"a": "A"}),)}),
                legends=(Legend("color", name, ("b", "a"), (BLUE, ORANGE)),),
            )
        )
    for name, found in zip(NAMES, built(*figures), strict=True):
        points = found["layers"][0]
        assert (points["y"], points["colour"], points["PANEL"]) == ([3, 4], [BLUE, ORANGE], ["1", "2"]), name
        assert (found["strips"], set(found["keys"])) == (["b", "A"], {name, "a", "b"} - {""}), name


@pytest.mark.r
def test_columns_stay_apart_and_frames_hide_nothing(in_r):
    data = frame("plot", {name: [index] for index, name in enumerate(NAMES)})
    others = [frame(name, {"level": ["a"]}) for name in ("here", "rev", "Rev", "svg", "if", "c", "unguard", "北")]
    layers = [Layer("point", other, {"y": "level"}, constants={"x": 0}) for other in others]
    layers += [Layer("point", data, {"x": name}, constants={"y": "a"}) for name in NAMES]
    drawn = figure(*layers, y=levels("a"))
    (found,) = in_r(drawn, formats=("svg",))
    assert [layer["x"] for layer in found["panels"][0]["layers"][len(others) :]] == [[i] for i in range(len(NAMES))]
    assert len({name.lower() for name in files(drawn)}) == len(others) + 2


@pytest.mark.r
def test_any_level_comes_back_exactly(in_r):
    data = frame("d", {"level": LEVELS, "n": range(len(LEVELS)), "note": [None, *LEVELS[1:]]}, note=())
    relabelled = {level: f"<{level}>" for level in LEVELS}
    drawn = figure(
        Layer("point", data, {"x": "level", "y": "n", "color": "level"}),
        Layer("text", data, {"x": "level", "y": "n", "color": "level", "label": "note"}, in_legend=False),
        x=levels(*LEVELS, labels=relabelled),
        legends=(Legend("color", "Level", tuple(LEVELS), (BLUE,) * len(LEVELS), relabelled),),
        facets=Facets(wrap=(Strip("level", tuple(LEVELS), relabelled),)),
    )
    (found,) = in_r(drawn, asked="list(d$level, levels(d$level), d$note)")
    panel, expected = found["panels"][0], list(relabelled.values())
    assert found["asked"] == [LEVELS, LEVELS, [None, *LEVELS[1:]]]
    assert panel["facets"][0]["x"]["labels"] == expected
    assert (sorted(panel["strips"]), sorted(panel["keys"])) == (sorted(expected), sorted(["Level", *expected]))


def test_no_cell_or_header_is_a_formula():
    data = frame("d", {"=1+1": ["=2", "@a", "+b", "-c", " =d"], "n": [-1] * 5})
    content = files(figure(Layer("point", data, {"x": "n", "y": "n"})))["f--d.csv"].decode()
    assert [row[0] for row in csv.reader(io.StringIO(content))] == ["'=1+1", "'=2", "'@a", "'+b", "'-c", "' =d"]


def figures_of(name):
    """One figure for each diagnostic; slices and classes repeat the same layers."""
    report = example(name) if name in EXAMPLES else getattr(awkward, name)()
    return {item.id: item.figure for item in report._compiled.items[::-1] if item.figure}


@pytest.mark.r
@pytest.mark.parametrize("name", [*EXAMPLES, "hostile", "varied"])
def test_ggplot2_builds_what_the_figure_describes(in_r, tmp_path, name):
    figures = figures_of(name)
    for index, (drawn, found) in enumerate(
        zip(figures.values(), in_r(*figures.values(), formats=("png",)), strict=True)
    ):
        assert (tmp_path / f"f{index}.ggplot2.png").stat().st_size > 5000
        for panel, in_ggplot2 in zip(drawn.panels, found["panels"], strict=True):
            check_words(panel, in_ggplot2)
            tables = iter(in_ggplot2["layers"])
            for layer in panel.layers:
                table = next(tables)
                if layer.geom == "pointrange" and table and "shape" not in table:
                    point = next(tables)
                    table |= {aesthetic: point[aesthetic] for aesthetic in ("x", "y", "group")}
                check_marks(panel, layer, table, in_ggplot2["facets"])


def check_words(panel, found):
    assert {panel.x.title, panel.y.title} - {""} <= set(found["titles"])
    keys = [legend.labels.get(level, level) for legend in panel.legends if legend.shown for level in legend.levels]
    assert set(keys) <= set(found["keys"])
    for name, axis in (("x", panel.x), ("y", panel.y)):
        if axis.kind == "discrete" and axis.breaks is None and not (panel.facets and panel.facets.frees(name)):
            labels = [axis.labels.get(level, level) for level in axis.levels]
            assert found["facets"][0][name]["labels"] == (labels if name == "x" else labels[::-1])
    strips = panel.facets.strips if panel.facets else ()
    assert set(found["strips"]) == {strip.labels.get(level, level) for strip in strips for level in strip.levels}
    if strips and panel.facets.wrap:
        tables = [layer.frame.table for layer in panel.layers if layer.frame]
        whole = [[table[s.column] for s in strips] for table in tables if all(s.column in table for s in strips)]
        assert len(found["facets"]) == len({key for columns in whole for key in zip(*columns, strict=True)})


def check_marks(panel, layer, found, facets):
    """Each row is a mark with its own positions, colours and label, and the marks form the right groups."""
    table = layer.frame.table if layer.frame else {"": np.zeros(1)}
    given = {aesthetic: table[column] for aesthetic, column in layer.mapping.items()}
    given |= {aesthetic: [item] * height(table) for aesthetic, item in (layer.constants | layer.literals).items()}
    pairs = [
        pair for aesthetic in given if height(table) and (pair := paired(panel, layer, aesthetic, given, found, facets))
    ]
    expected, actual = (Counter(zip(*side, strict=True)) for side in zip(*pairs, strict=True)) if pairs else ({}, {})
    is_whole = all(strip.column in table for strip in panel.facets.strips) if panel.facets else True
    if layer.geom in ("ribbon", "area") or layer.position in ("stack", "fill") or not is_whole:
        expected, actual = ({row for row in side if None not in row} for side in (expected, actual))
    assert actual == expected, layer.geom
    if layer.geom in ("line", "path", "step") and height(table):
        discrete = [values for values in given.values() if isinstance(values[0], str)]
        series = set(given["group"]) if "group" in given else set(zip(*discrete, strict=True))
        assert len(set(found["group"])) == max(1, len(series))


def paired(panel, layer, aesthetic, given, found, facets):
    """An aesthetic's values in the Figure and in ggplot2, where the two should be equal."""
    values = given[aesthetic]
    name = "x" if aesthetic in X_AESTHETICS else "y" if aesthetic in Y_AESTHETICS else None
    if name is None:
        legends = [legend for legend in panel.legends if legend.look == aesthetic and legend.levels]
        if legends and aesthetic.replace("color", "colour") in found:
            palette = dict(zip(legends[0].levels, legends[0].values, strict=True))
            return [palette[level] for level in values], found[aesthetic.replace("color", "colour")]
        return (list(values), found["label"]) if aesthetic == "label" else None
    axis, is_place = getattr(panel, name), layer.horizontal == (name == "y")
    if axis.kind == "discrete" and isinstance(values[0], str):
        if axis.breaks is not None or isinstance(found[aesthetic][0], str):
            return None
        ticks = [facets[int(facet) - 1][name]["labels"] for facet in found["PANEL"]]
        at = [labels[round(place) - 1] for labels, place in zip(ticks, found[aesthetic], strict=True)]
        return [axis.labels.get(level, level) for level in values], at
    if layer.position == "dodge" and is_place:
        return None
    if layer.position in ("stack", "fill") and not is_place:
        if layer.position == "fill" or layer.geom == "text":
            return None
        return rounded(np.abs(values)), rounded(np.subtract(found[f"{name}max"], found[f"{name}min"]))
    values = np.array([float(f"{item:.12g}") for item in values])
    distances = np.where(np.isinf(values), values, forward(axis.transform, values))
    return rounded(distances), rounded(found[aesthetic])


def rounded(values):
    """To fewer digits than a CSV file keeps, and in binary, where decimals are seldom ties."""
    return [None if np.isnan(item) else float(np.float32(item)) for item in values]
