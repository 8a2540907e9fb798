"""What Vega draws from the Vega-Lite backend's specs, read from its scenegraph."""

import json
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import awkward
import numpy as np
import pytest
import vl_convert
from support import EXAMPLES, example

from modelgram.backends import Job, render
from modelgram.backends.vegalite.facets import cells_of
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
    forward,
)

REPORTS = [*EXAMPLES, "hostile", "varied"]
BLUE, ORANGE = "#0072B2", "#E69F00"
NAN, INF = np.nan, np.inf
DAY = 86_400_000
NUMBERS = Axis("number")


@pytest.fixture(autouse=True)
def no_warnings(capfd):
    """vl-convert prints Vega's warnings and errors, and carries on."""
    yield
    assert capfd.readouterr().err == ""


def spec_of(figure):
    return json.loads(render(Job("vegalite", figure, "f", ())).files["f.vl.json"])


def marks_in(node, role):
    for item in node.get("items", []):
        if item.get("role") == role:
            yield item
        else:
            yield from marks_in(item, role)


def texts_in(node, role):
    items = [item for mark in marks_in(node, role) for item in mark["items"] if item.get("opacity") != 0]
    return [text_of(item) for item in items]


def text_of(item):
    return "\n".join(item["text"]) if isinstance(item["text"], list) else item["text"].rstrip()


class Scene:
    """One facet as it was drawn. Places are in the axes' units, where levels count from 1 at the left or the top."""

    def __init__(self, chart, group):
        self.group = group
        self.scales = {channel: chart["layer"][0]["encoding"][channel]["scale"] for channel in "xy"}

    def place(self, channel, pixel):
        scale = self.scales[channel]
        share = pixel / self.group["width" if channel == "x" else "height"]
        if scale["type"] == "band":
            return 0.4 + share * (len(scale["domain"]) + 0.2)
        if (channel == "y") != scale.get("reverse", False):
            share = 1 - share
        low, high = np.array(scale["domain"]) / (DAY if scale["type"] == "utc" else 1)
        if scale["type"] == "log":
            return low * (high / low) ** share
        if scale["type"] == "sqrt":
            low, high = np.sign([low, high]) * np.sqrt(np.abs([low, high]))
            return (low + share * (high - low)) ** 2
        return low + share * (high - low)

    def marks(self, kind):
        """Without the strips and the unseen points, which are not clipped or not opaque."""
        found = [mark for mark in marks_in(self.group, "mark") if mark["marktype"] == kind and mark["clip"]]
        return [[item for item in mark["items"] if item.get("opacity") != 0] for mark in found]

    def items(self, kind):
        return [item for mark in self.marks(kind) for item in mark]

    def at(self, item):
        return [self.place("x", item["x"]), self.place("y", item["y"])]

    def points(self, kind="symbol"):
        return [self.at(item) for item in self.items(kind) if item.get("defined", True)]

    def rules(self):
        ends = [(item, {"x": item.get("x2", item["x"]), "y": item.get("y2", item["y"])}) for item in self.items("rule")]
        return [[*self.at(start), *self.at(end)] for start, end in ends]

    def boxes(self, fill=None):
        """Left, right, low and high."""
        found = []
        for item in self.items("rect"):
            if fill in (None, item["fill"]):
                xs = [self.place("x", item["x"] + side) for side in (0, item["width"])]
                ys = [self.place("y", item["y"] + side) for side in (0, item["height"])]
                found.append([*sorted(xs), *sorted(ys)])
        return found

    def ticks(self, channel):
        """Each label's place, from the left or the top."""
        sides = ("bottom",) if channel == "x" else ("left",)
        axes = [axis for axis in marks_in(self.group, "axis") if axis["items"][0]["orient"] in sides]
        items = [item for axis in axes for mark in marks_in(axis, "axis-label") for item in mark["items"]]
        shown = sorted((item for item in items if item["opacity"] and item["text"]), key=lambda item: item[channel])
        return {text_of(item): self.place(channel, item[channel]) for item in shown}

    def strips(self):
        found = [mark for mark in marks_in(self.group, "mark") if mark["marktype"] == "text" and not mark["clip"]]
        return [text_of(mark["items"][0]) for mark in found]


def charts_in(spec):
    inner = [part for key in ("vconcat", "hconcat", "concat") for part in spec.get(key, [])]
    return [chart for part in inner for chart in charts_in(part)] if inner else [spec]


def groups_in(node):
    for item in node.get("items", []):
        if any(inner.get("role") == "axis" for inner in item.get("items", [])):
            yield item
        else:
            yield from groups_in(item)


def scenegraph(spec):
    return vl_convert.vegalite_to_scenegraph(spec, show_warnings=True)["scenegraph"]


def first_tooltip(figure, *titles):
    """The scenegraph leaves tooltips out, so their values are drawn as the text of a mark instead."""
    spec = spec_of(figure)
    layers = charts_in(spec)[0]["layer"]
    unit = next(layer for layer in layers if "tooltip" in layer.get("encoding", {}))
    tooltip = unit["encoding"]["tooltip"]["value"]["expr"]
    values = ", ".join(f"({tooltip})[{json.dumps(title + ' ' * place)}]" for place, title in enumerate(titles, 1))
    unit |= {"mark": {"type": "text", "text": {"expr": f"[{values}]"}}, "encoding": {}}
    return next(item["text"] for mark in marks_in(scenegraph(spec), "mark") for item in mark["items"])


def scenes(figure):
    spec = spec_of(figure)
    return [Scene(*pair) for pair in zip(charts_in(spec), groups_in(scenegraph(spec)), strict=True)]


def scene(*layers, **options):
    (only,) = scenes(figure_of(*layers, **options))
    return only


def frame(dates=(), **columns):
    table = table_of(columns)
    variables = {name: Variable(name, "date" if name in dates else "continuous") for name in table}
    for name, column in table.items():
        if is_text(column):
            variables[name] = Variable(name, "discrete", levels=tuple(filter(None, dict.fromkeys(column))))
    return Frame("rows", table, variables)


def figure_of(*layers, x=NUMBERS, y=NUMBERS, **options):
    panel = Panel(layers[0].frame, layers[0].mapping, layers, x, y, **options)
    return Figure(Heading("Title"), ((panel,),), (8, 5))


def levels(*names, **options):
    return Axis("level", "discrete", levels=names, **options)


def near(expected, tolerance=0.01):
    return pytest.approx(np.array(expected, dtype=float), abs=tolerance)


PAIRS = frame(at=["z", "z", "a", "a"], n=[10, 10, 20, 20], kind=["q", "p", "q", "p"], v=[1, 3, 2, 2])
FILLS = (Legend("fill", "kind", ("q", "p"), (BLUE, ORANGE)),)
COLORS = (Legend("color", "kind", ("q", "p"), (BLUE, ORANGE)),)
BARS = {"x": "at", "y": "v", "fill": "kind"}


@pytest.mark.parametrize(
    ("position", "first", "second"),
    [
        ("stack", [[0.55, 1.45, 3, 4], [1.55, 2.45, 2, 4]], [[0.55, 1.45, 0, 3], [1.55, 2.45, 0, 2]]),
        ("fill", [[0.55, 1.45, 0.75, 1], [1.55, 2.45, 0.5, 1]], [[0.55, 1.45, 0, 0.75], [1.55, 2.45, 0, 0.5]]),
        ("dodge", [[0.55, 1, 0, 1], [1.55, 2, 0, 2]], [[1, 1.45, 0, 3], [2, 2.45, 0, 2]]),
        ("identity", [[0.55, 1.45, 0, 1], [1.55, 2.45, 0, 2]], [[0.55, 1.45, 0, 3], [1.55, 2.45, 0, 2]]),
    ],
)
def test_bars_on_levels_and_on_numbers_upright_and_lying(position, first, second):
    for along, axis, unit in (("at", levels("z", "a"), 1), ("n", NUMBERS, 10), ("n", Axis("day", "date"), 10)):
        rows = frame(dates=["n"] if axis.kind == "date" else [], **PAIRS.table)
        drawn = scene(Layer("col", rows, BARS | {"x": along}, position=position), x=axis, legends=FILLS)
        assert drawn.boxes(BLUE) == near(np.multiply(first, [unit, unit, 1, 1]))
        assert drawn.boxes(ORANGE) == near(np.multiply(second, [unit, unit, 1, 1]))
    lying = Layer("col", PAIRS, {"y": "at", "x": "v", "fill": "kind"}, position=position, horizontal=True)
    drawn = scene(lying, y=levels("z", "a"), legends=FILLS)
    assert drawn.boxes(BLUE) == near(np.roll(first, 2, axis=1))
    assert list(drawn.ticks("y")) == ["z", "a"]


def test_negative_shares_hang_below_zero():
    rows = frame(at="z", kind=["q", "p", "r"], v=[-1, 3, -3])
    legend = Legend("fill", "kind", ("q", "p", "r"), (BLUE, ORANGE, "#000000"))
    drawn = scene(Layer("col", rows, BARS, position="fill"), x=levels("z"), legends=(legend,))
    assert [box[2:] for box in drawn.boxes()] == near([[-1, -0.75], [0, 1], [-0.75, 0]])


def test_a_stack_on_a_log_axis_rises_from_the_edge():
    layer = Layer("col", PAIRS, BARS, position="stack")
    drawn = scene(layer, x=levels("z", "a"), y=Axis("v", transform="log10"), legends=FILLS)
    assert [box[2:] for box in drawn.boxes(BLUE)] == near([[3, 4], [2, 4]])
    assert [box[2:] for box in drawn.boxes(ORANGE)] == near([[0, 3], [0, 2]])


def test_areas_are_stacked_with_the_first_level_on_top():
    drawn = scene(Layer("area", PAIRS, BARS | {"x": "n"}, position="stack"), legends=FILLS)
    tops = {area[0]["fill"]: [drawn.at(item) for item in area] for area in drawn.marks("area")}
    assert tops[BLUE] == near([[10, 4], [20, 4]])
    assert tops[ORANGE] == near([[10, 3], [20, 2]])


def test_narrow_marks_are_dodged_to_the_middles_of_the_bars():
    dodged = {"position": "dodge", "dodge_width": 0.9}
    place = {"x": "at", "group": "kind"}
    drawn = scene(
        Layer("errorbar", PAIRS, place | {"ymax": "v"}, constants={"ymin": 0}, style=Style(width=0.4), **dodged),
        Layer("point", PAIRS, place | {"y": "v"}, **dodged),
        Layer("text", PAIRS, place | {"y": "v", "label": "kind"}, **dodged),
        x=levels("z", "a"),
    )
    expected = [[0.775, 1], [1.225, 3], [1.775, 2], [2.225, 2]]
    assert drawn.points() == near(expected)
    assert drawn.points("text") == near(expected)
    assert drawn.rules() == near([[x, 0, x, y] for x, y in expected])
    assert [box[:2] for box in drawn.boxes()] == near([[x - 0.1, x + 0.1] for x, _ in expected] * 2)


def test_series_that_never_meet_are_not_dodged():
    legend = Legend("fill", "at", ("z", "a"), (BLUE, ORANGE))
    layer = Layer("col", frame(at=["z", "a"], v=[1, 2]), BARS | {"fill": "at"}, position="dodge")
    assert scene(layer, x=levels("z", "a"), legends=(legend,)).boxes() == near([[0.55, 1.45, 0, 1], [1.55, 2.45, 0, 2]])


def test_a_forest_plot_keeps_a_point_without_its_interval_and_runs_to_the_edge():
    rows = frame(**PAIRS.table, low=[0.5, NAN, -INF, 1], high=[2, NAN, 3, 4])
    mapping = {"y": "at", "x": "v", "xmin": "low", "xmax": "high", "color": "kind"}
    layer = Layer("pointrange", rows, mapping, position="dodge", dodge_width=0.4, horizontal=True)
    drawn = scene(layer, y=levels("z", "a"), legends=COLORS)
    assert drawn.points() == near([[1, 0.9], [3, 1.1], [2, 1.9], [2, 2.1]])
    assert drawn.scales["x"]["domain"] == near([0.325, 4.175], 1e-9)
    first, endless, last = drawn.rules()
    assert [first, last] == near([[0.5, 0.9, 2, 0.9], [1, 2.1, 4, 2.1]])
    assert endless[0] < 0.325


@pytest.mark.parametrize("horizontal", [False, True])
def test_a_box_has_whiskers_and_a_median(horizontal):
    names = ["y", "xmin", "xlower", "xmiddle", "xupper", "xmax"]
    if not horizontal:
        names = ["x", "ymin", "lower", "middle", "upper", "ymax"]
    rows = frame(at="z", a=1, b=2, c=4, d=7, e=9)
    layer = Layer("boxplot", rows, dict(zip(names, rows.table, strict=True)), horizontal=horizontal)
    drawn = scene(layer, **{names[0]: levels("z")})
    box, median = np.roll(drawn.boxes(), 2 if horizontal else 0, axis=1)
    assert box == near([0.625, 1.375, 2, 7])
    assert median == near([0.625, 1.375, 4, 4], 0.04)
    assert np.array(drawn.rules())[:, slice(0 if horizontal else 1, None, 2)] == near([[1, 2], [7, 9]])


def test_a_diverging_fill_is_symmetric_and_greys_what_is_missing():
    rows = frame(**PAIRS.table, ratio=[1, 3, NAN, 0.5])
    legend = Legend("fill", "ratio", (), ("#0000FF", "#FFFFFF", "#FF0000"), midpoint=1)
    layer = Layer("tile", rows, {"x": "at", "y": "kind", "fill": "ratio"})
    drawn = scene(layer, x=levels("z", "a"), y=levels("q", "p"), legends=(legend,))
    middle, highest, missing, low = (item["fill"] for item in drawn.items("rect"))
    assert (middle, highest, missing) == ("rgb(255, 255, 255)", "rgb(255, 0, 0)", MISSING_COLOR)
    assert low not in (middle, "rgb(0, 0, 255)")
    assert drawn.boxes()[1] == near([0.5, 1.5, 1.5, 2.5])


def test_a_line_is_sorted_and_broken_but_a_path_keeps_its_order():
    rows = frame(x=[3, 1, 2, 4], y=[1, 2, NAN, 4])
    line, path = scene(Layer("line", rows, {"x": "x", "y": "y"}), Layer("path", rows, {"x": "x", "y": "x"})).marks(
        "line"
    )
    assert [item["defined"] for item in line] == [True, False, True, True]
    assert np.argsort([item["x"] for item in path]).tolist() == [1, 2, 0, 3]


def test_a_row_without_its_second_end_is_not_drawn():
    rows = frame(x=[1, 2, 3, NAN], low=1, high=[2, NAN, 3, 4])
    mapping = {"x": "x", "ymin": "low", "ymax": "high"}
    drawn = scene(Layer("linerange", rows, mapping), Layer("ribbon", rows, mapping))
    assert drawn.rules() == near([[1, 1, 1, 2], [3, 1, 3, 3]])
    assert [item["defined"] for item in drawn.items("area")] == [True, False, True]


def test_annotations_on_an_axis_of_levels():
    drawn = scene(
        Layer("segment", PAIRS, {"x": "v"}, constants={"xend": 0, "y": "z", "yend": "a"}),
        Layer("rect", None, constants={"xmin": -INF, "xmax": 1, "ymin": "z", "ymax": "a"}),
        Layer("hline", None, constants={"yintercept": 1.5}),
        y=levels("z", "a"),
    )
    assert drawn.rules()[0] == near([1, 1, 0, 2])
    assert drawn.rules()[-1][1] == near(1.5)
    ((left, *others),) = drawn.boxes()
    assert left < drawn.scales["x"]["domain"][0]
    assert others == near([1, 1, 2])


def test_a_line_follows_the_order_of_the_levels():
    rows = frame(at=["a", "m", "z"], v=[1, 2, 3])
    drawn = scene(Layer("line", rows, {"x": "at", "y": "v"}), x=levels("z", "a", "m"))
    assert drawn.points("line") == near([[1, 3], [2, 1], [3, 2]])


def test_a_colour_can_change_along_a_line():
    legend = Legend("color", "x", (), ("#000000", "#FFFFFF"))
    drawn = scene(Layer("line", frame(x=[3, 1, 2], y=[9, 1, 4]), {"x": "x", "y": "y", "color": "x"}), legends=(legend,))
    assert sorted(drawn.rules()) == near([[1, 1, 2, 4], [2, 4, 3, 9]])
    assert len({item["stroke"] for item in drawn.items("rule")}) == 2


DOTS = Layer("point", frame(x=[0.1, 0.5, 0.9], y=[0.2, 0.3, 0.6]), {"x": "x", "y": "y"})


@pytest.mark.parametrize("transform", ["identity", "log10", "sqrt", "logit", "reverse"])
def test_the_diagonal_spans_the_panel_without_stretching_it(transform):
    axes = dict.fromkeys("xy", Axis("chance", transform=transform))
    drawn = scene(DOTS, Layer("abline", None, constants={"slope": 1, "intercept": 0}), **axes)
    assert drawn.scales == scene(DOTS, **axes).scales
    ((x, y, xend, yend),) = drawn.rules()
    assert (x, xend) == pytest.approx((y, yend))
    (rule,) = drawn.items("rule")
    assert min(rule["x"], rule["x2"]) < 0 < drawn.group["width"] < max(rule["x"], rule["x2"])
    for label, place in drawn.ticks("x").items():
        assert place == near(forward("logit" if transform == "logit" else "identity", float(label)))


@pytest.mark.parametrize(
    ("options", "domain"),
    [
        ({}, [0.18, 0.62]),
        ({"include": (0,)}, [-0.03, 0.63]),
        ({"limits": (None, 0.4)}, [0.19, 0.41]),
        ({"limits": (0.4, None), "transform": "reverse"}, [0.39, 0.61]),
    ],
)
def test_ranges_are_padded_as_in_ggplot2(options, domain):
    drawn = scene(DOTS, y=Axis("y", **options))
    assert drawn.scales["y"]["domain"] == near(domain, 1e-9)
    assert len(drawn.points()) == 3


@pytest.mark.parametrize(
    ("axis", "values", "labels"),
    [
        (Axis("", format="percent"), [0, 0.01], ["0.0%", "0.2%", "0.4%", "0.6%", "0.8%", "1.0%"]),
        (Axis("", format="dollar", most_breaks=2), [0, 2e6], ["$0", "$1,000,000", "$2,000,000"]),
        (Axis("", format="exact"), [2020, 2022], ["2020", "2021", "2022"]),
        (Axis("", breaks=(0.125, 1), labels={1: "all\nof it"}), [0, 1], ["0.125", "all\nof it"]),
        (Axis("", transform="log10"), [84, 92], ["84", "86", "88", "90", "92"]),
        (Axis("", "date"), [19723, 19814], ["2024-01", "2024-02", "2024-03", "2024-04"]),
        (Axis("", "date", breaks=(19723, 19750), labels={19750: "x"}), [19723, 19814], ["2024-01-01", "x"]),
        (levels("z", "a", "m", breaks=("z", "m"), labels={"m": "M"}), ["a", "z"], ["z", "M"]),
    ],
)
def test_tick_labels(axis, values, labels):
    rows = frame(x=values, y=[0, 1], dates=["x"] if axis.kind == "date" else [])
    assert list(scene(Layer("point", rows, {"x": "x", "y": "y"}), x=axis).ticks("x")) == labels


def test_free_facets_show_their_own_levels_and_repeat_other_layers():
    rows = frame(side=["r", "r", "l"], at=["a", "z", "m"], v=[1, 2, 30])
    facets = Facets(wrap=(Strip("side", ("l", "unused", "r"), {"l": "Left"}),), scales="free")
    everywhere = Layer("hline", frame(v=[0]), {"yintercept": "v"})
    dots = Layer("point", rows, {"x": "at", "y": "v"})
    left, right = scenes(figure_of(dots, everywhere, x=levels("z", "m", "a"), facets=facets))
    assert (left.strips(), right.strips()) == (["Left"], ["r"])
    assert (list(left.ticks("x")), list(right.ticks("x"))) == (["m"], ["z", "a"])
    assert [left.scales["y"]["domain"], right.scales["y"]["domain"]] == near([[-1.5, 31.5], [-0.1, 2.1]])
    assert [rule[1] for rule in left.rules() + right.rules()] == near([0, 0])


def test_a_free_grid_shares_a_range_along_each_row():
    facets = Facets(rows=(Strip("kind", ("q", "p")),), cols=(Strip("at", ("z", "a")),), scales="free_y")
    drawn = scenes(figure_of(Layer("point", PAIRS, {"x": "n", "y": "v"}), facets=facets))
    assert [cell.strips() for cell in drawn] == [["z"], ["a", "q"], [], ["p"]]
    assert [cell.scales["y"]["domain"] for cell in drawn] == near([[0.95, 2.05]] * 2 + [[1.95, 3.05]] * 2)
    assert [bool(cell.ticks("y")) for cell in drawn] == [True, False, True, False]
    assert [cell.points()[0] for cell in drawn] == near([[10, 1], [20, 2], [10, 3], [20, 2]])


def test_legends_with_one_title_share_a_key():
    shapes = Legend("shape", "kind", ("q", "p"), ("circle", "square"))
    layer = Layer("point", PAIRS, {"x": "n", "y": "v", "color": "kind", "shape": "kind"}, style=Style(alpha=0.1))
    drawn = scenegraph(spec_of(figure_of(layer, legends=(*COLORS, shapes))))
    assert texts_in(drawn, "legend-label") == ["q", "p"]
    keys = [mark["items"][0] for mark in marks_in(drawn, "legend-symbol")]
    assert [(key["fill"], key["shape"], key["opacity"]) for key in keys] == [(BLUE, "circle", 1), (ORANGE, "square", 1)]
    hidden = figure_of(layer, legends=(replace(COLORS[0], shown=False), shapes))
    assert texts_in(scenegraph(spec_of(hidden)), "legend-label") == ["q", "p"]


def test_colour_outlines_what_fill_fills():
    outlines = Legend("color", "kind", ("q", "p"), ("#111111", "#222222"))
    layer = Layer("col", PAIRS, BARS | {"color": "kind"}, position="dodge")
    figure = figure_of(layer, x=levels("z", "a"), legends=(outlines, *FILLS))
    (drawn,) = scenes(figure)
    assert {(item["stroke"], item["fill"]) for item in drawn.items("rect")} == {("#111111", BLUE), ("#222222", ORANGE)}
    assert texts_in(scenegraph(spec_of(figure)), "legend-label") == ["q", "p"]


def test_levels_of_alpha_and_size_have_the_given_values():
    rows = frame(x=[1, 2, 3], kind=["q", "p", "r"])
    order = ("q", "p", "r")
    legends = (Legend("alpha", "Kind", order, (1, 0.2, 0.5)), Legend("size", "Kind", order, (3, 1, 2)))
    figure = figure_of(Layer("point", rows, {"x": "x", "y": "x", "alpha": "kind", "size": "kind"}), legends=legends)
    (drawn,) = scenes(figure)
    assert [item["opacity"] for item in drawn.items("symbol")] == [1, 0.2, 0.5]
    assert np.argsort([item["size"] for item in drawn.items("symbol")]).tolist() == [1, 2, 0]
    assert texts_in(scenegraph(spec_of(figure)), "legend-title") == ["Kind"]


def test_empty_labels_frames_and_headings_draw_nothing():
    rows = frame(x=[1, 2, 3], label=["two\nlines", None, ""], side=[1, 0, 0])
    text = Layer("text", rows, {"x": "x", "y": "x", "label": "label", "hjust": "side"})
    figure = replace(figure_of(text, Layer("line", frame(x=[]), {"x": "x", "y": "x"})), heading=Heading("", "", "Note"))
    (drawn,) = scenes(figure)
    assert [(text_of(item), item["align"]) for item in drawn.items("text")] == [("two\nlines", "right")]
    assert texts_in(scenegraph(spec_of(figure)), "title-text") == ["Note"]


NAMES = [
    "__proto__",
    "constructor",
    "toString",
    "if",
    "a.b",
    "a[0]",
    'x"y',
    "a\\",
    "two\nlines",
    "北京",
    "_series",
    "x",
]


@pytest.mark.parametrize("copies", [1, 51])
@pytest.mark.parametrize("name", NAMES)
def test_any_name_can_be_a_column_a_level_and_a_title(name, copies):
    both = (name, "other")
    rows = frame(**{name: [name, name, "other", "other"] * copies, f"{name} ": [*both] * 2 * copies, "v": 1 / copies})
    layer = Layer("col", rows, {"x": name, "y": "v", "fill": f"{name} "}, position="stack", tooltips=(name,))
    options = {
        "x": Axis(name, "discrete", levels=both),
        "legends": (Legend("fill", name, both, (BLUE, ORANGE)),),
        "facets": Facets(wrap=(Strip(name, both),)),
    }
    figure = replace(figure_of(layer, **options), heading=Heading(name, name, name))
    first, _ = scenes(figure)
    assert (first.strips(), list(first.ticks("x"))) == ([name], list(both))
    assert max(first.boxes(BLUE))[3] == near(2)
    assert first_tooltip(figure, name) == [name]


def test_a_frame_is_embedded_once_under_its_own_names():
    rows = frame(fpr=[0, 1], tpr=[0.5, INF], unused=[1, 2], **{"loan amount ($)": ["a", "b"]})
    mapping = {"x": "fpr", "y": "tpr"}
    spec = spec_of(
        figure_of(Layer("line", rows, mapping), Layer("point", rows, mapping, tooltips=("loan amount ($)",)))
    )
    (values,) = spec["datasets"].values()
    assert values[0] == {"fpr": 0, "tpr": 0.5, "loan_amount": "a"}


@pytest.mark.parametrize("copies", [1, 300])
def test_tooltips_have_each_columns_title_and_format(copies):
    table = table_of({"rate": [0.1234] * copies, "n": 1234567, "day": 19723, "gap": NAN})
    variables = {
        "rate": Variable("Rate", format="percent"),
        "n": Variable("Cost", format="dollar"),
        "day": Variable("Day", "date", "date"),
        "gap": Variable("Gap"),
    }
    layer = Layer("point", Frame("rows", table, variables), {"x": "rate", "y": "n"}, tooltips=tuple(table))
    shown = first_tooltip(figure_of(layer), "Rate", "Cost", "Day", "Gap")
    assert shown == ["12.3%", "$1,234,567", "2024-01-01", "–"]


def figures(name):
    """One figure for each diagnostic; slices and classes repeat the same layers."""
    report = example(name) if name in EXAMPLES else getattr(awkward, name)()
    return {item.id: item.figure for item in report._compiled.items[::-1] if item.figure}


CORNERS = {
    "point": ("symbol", "x", "y"),
    "pointrange": ("symbol", "x", "y"),
    "text": ("text", "x", "y"),
    "line": ("line", "x", "y"),
    "path": ("line", "x", "y"),
    "step": ("line", "x", "y"),
    "ribbon": ("area", "x", "ymin"),
    "area": ("area", "x", "y"),
    "segment": ("rule", "x", "y"),
    "col": ("rect", "x", "y"),
    "tile": ("rect", "x", "y"),
}
"""The kind of mark that a geom has one of for each row, and the aesthetics that place it."""


def expected_places(layer, cell, aesthetic, axis, scale):
    rows = cell.rows_of(layer.frame) if layer.frame else np.array([True])
    if aesthetic in layer.mapping:
        values = layer.frame.table[layer.mapping[aesthetic]][rows]
    else:
        values = table_of({"constant": [layer.constants[aesthetic]] * int(rows.sum())})["constant"]
    if is_text(values):
        values = np.array([scale["domain"].index(v) + 1 if v in scale["domain"] else NAN for v in values])
    if layer.geom == "text" and "label" in layer.mapping:
        values = values[layer.frame.table[layer.mapping["label"]][rows].astype(bool)]
    return forward("logit" if axis.transform == "logit" else "identity", values)


def assert_rows_are_drawn(layer, panel, cell, drawn):
    kind, *aesthetics = CORNERS[layer.geom]
    pairs = zip(aesthetics, (panel.x, panel.y), drawn.scales.values(), strict=True)
    expected = np.column_stack([expected_places(layer, cell, *pair) for pair in pairs])
    expected = expected[np.isfinite(expected).all(axis=1)]
    found = np.array(drawn.points(kind)).reshape(-1, 2)
    assert len(found) >= len(expected)
    if layer.position != "identity":
        return
    spans = [abs(drawn.place("x", drawn.group["width"]) - drawn.place("x", 0))]
    spans.append(abs(drawn.place("y", drawn.group["height"]) - drawn.place("y", 0)))
    slack = np.array(spans) / 500
    low, high = found, found
    if kind == "rect":
        boxes = np.array(drawn.boxes()).reshape(-1, 4)
        low, high = boxes[:, ::2], boxes[:, 1::2]
    for place in expected[:: len(expected) // 100 + 1]:
        assert ((low - slack <= place) & (place <= high + slack)).all(axis=1).any(), (layer.geom, place)


@pytest.mark.parametrize("name", REPORTS)
def test_every_row_is_drawn_in_its_place(name):
    for key, figure in figures(name).items():
        titles = {legend.title for panel in figure.panels for legend in panel.legends if legend.shown}
        assert set(texts_in(scenegraph(spec_of(figure)), "legend-title")) <= titles, key
        places = [(panel, cell) for panel in figure.panels for cell in cells_of(panel)]
        for (panel, cell), drawn in zip(places, scenes(figure), strict=True):
            assert drawn.strips() == [text for text in (cell.top, cell.right) if text], key
            for channel, axis in (("x", panel.x), ("y", panel.y)):
                if axis.kind == "discrete":
                    shown, order = list(drawn.ticks(channel)), [axis.labels.get(at, at) for at in axis.levels]
                    assert shown == [label for label in dict.fromkeys(order) if label in shown], key
            for layer in panel.layers:
                is_in_pieces = any(not legend.levels and legend.look in layer.mapping for legend in panel.legends)
                if layer.geom in CORNERS and not (is_in_pieces and CORNERS[layer.geom][0] == "line"):
                    assert_rows_are_drawn(layer, panel, cell, drawn)


@pytest.fixture(scope="module")
def schema():
    import jsonschema

    path = Path(find_spec("altair").origin).parent / "vegalite" / "v6" / "schema" / "vega-lite-schema.json"
    return jsonschema.Draft7Validator(json.loads(path.read_text(encoding="utf-8")))


@pytest.mark.browser
@pytest.mark.parametrize("name", REPORTS)
def test_specs_are_valid_against_the_schema(name, schema):
    for key, figure in figures(name).items():
        assert schema.is_valid(spec_of(figure)), key
