"""Each geom as one or more Vega-Lite marks. What a layer's style leaves open takes ggplot2's default."""

from collections.abc import Callable
from functools import partial
from typing import assert_never

from ...grammar.common.tables import is_text
from ...grammar.figure import TEXT_SIZE, X_AESTHETICS, Y_AESTHETICS, Layer, Look, Style
from .datasets import Dataset
from .encodings import Encoder, PlottingArea
from .expressions import MILLISECONDS_PER_DAY, Json, literal
from .legends import sizes_text
from .positions import at, between, breadth, centre, mark_width, pair, place, reach, require
from .theme import DASHES, INK, SHAPES, font_size, stroke_width, symbol_area

_Part = Callable[[Encoder], Json]
"""Makes one of a geom's marks."""

_BLACK = "#000000"
_RUG_LENGTH = 0.03
_CAP_HEIGHT, _LINE_HEIGHT, _LETTER_WIDTH = 0.72, 1.2, 0.55
"""In ems."""


def marks_of(layer: Layer, area: PlottingArea, dataset: Dataset | None) -> list[Json]:
    if layer.frame and not area.cell.rows_of(layer.frame).any():
        return []
    marks = []
    for part in _parts(layer):
        encoder = Encoder(layer, area, dataset)
        require(encoder, *_required(encoder, part))
        marks.append(part(encoder))
    return marks


def _required(encoder: Encoder, part: _Part) -> tuple[str, ...]:
    """The positions without which a row is left out. One that has its place along a line breaks the line instead."""
    geom = encoder.layer.geom
    if geom in ("line", "step", "area", "ribbon"):
        return (encoder.along,)
    if geom in ("path", "rug") or part is _points:
        return ()
    return (*X_AESTHETICS, *Y_AESTHETICS)


def _parts(layer: Layer) -> list[_Part]:
    hover = [_hover_points] if layer.tooltips and layer.geom != "ribbon" else []
    match layer.geom:
        case "point":
            return [_points]
        case "line" | "path" | "step":
            return [_line, *hover]
        case "area" | "ribbon":
            return [_area, *hover]
        case "col" | "rect" | "tile":
            return [_rectangles]
        case "segment" | "hline" | "vline" | "abline":
            return [_rules]
        case "linerange" | "errorbar" | "pointrange" | "boxplot":
            return _interval_parts(layer)
        case "text":
            return [_text]
        case "rug":
            return _rug_parts(layer)
        case "blank":
            return []
        case _:
            assert_never(layer.geom)


# Styles


def _alpha(style: Style) -> float:
    return 1 if style.alpha is None else style.alpha


def _stroke(style: Style, color: str = _BLACK) -> Json:
    width = stroke_width(0.5 if style.linewidth is None else style.linewidth)
    dashes = {"strokeDash": DASHES[style.linetype]} if style.linetype not in (None, "solid") else {}
    return {"color": style.color or color, "strokeWidth": width, **dashes}


def _drawn(encoder: Encoder, mark: Json, positions: Json, *looks: Look) -> Json:
    """A mark that alpha applies to as a whole."""
    mark = {"opacity": _alpha(encoder.layer.style)} | mark
    channels = encoder.faded(encoder.looks(*looks), mark["opacity"])
    tooltip = {} if mark["type"] in ("line", "area") else encoder.tooltip()
    return encoder.unit(mark, positions | channels | tooltip)


def _filled(encoder: Encoder, mark: Json, positions: Json, fill: str, outline: str | None = None) -> Json:
    """A mark whose colour is its outline, and whose alpha is its fill's."""
    style = encoder.layer.style
    mark = mark | {"fill": style.fill or fill, "fillOpacity": _alpha(style), "opacity": 1}
    if outline or style.color or encoder.has("color"):
        mark |= {"filled": False, **_stroke(style, outline or _BLACK)}
    return _drawn(encoder, mark, positions, "fill", "color", "linetype")


# Points and text


def _points(encoder: Encoder) -> Json:
    style = encoder.layer.style
    mark = {
        "type": "point",
        "filled": True,
        "color": style.color or _BLACK,
        "size": symbol_area(1.5 if style.size is None else style.size),
        "shape": SHAPES[style.shape or "circle"],
    }
    return _drawn(encoder, mark, centre(encoder) | reach(encoder, from_zero=False), "color", "shape", "size")


def _text(encoder: Encoder) -> Json:
    style = encoder.layer.style
    label = encoder.expression("label")
    encoder.keep(f"isValid({label}) && {label} !== ''")
    if encoder.dataset and "label" in encoder.layer.mapping and not is_text(encoder.values("label")):
        label = encoder.dataset.text(encoder.layer.mapping["label"])
    size = font_size(TEXT_SIZE if style.size is None else style.size)
    mark = {
        "type": "text",
        "color": style.color or _BLACK,
        "fontSize": size,
        "text": {"expr": f"split({label}, '\\n')"},
    }
    mark |= _justified(encoder, label, size)
    looks: tuple[Look, ...] = ("color", "size") if sizes_text(encoder.area.panel) else ("color",)
    return _drawn(encoder, mark, centre(encoder) | reach(encoder, from_zero=False), *looks)


def _justified(encoder: Encoder, label: str, size: float) -> Json:
    """Vega places the first line; the block as a whole should stand where ggplot2 puts it."""
    style = encoder.layer.style
    vjust = 0.5 if style.vjust is None else style.vjust
    further_lines = f"(length(split({label}, '\\n')) - 1)"
    rise = f"{_CAP_HEIGHT * size * vjust:.2f} - {further_lines} * {_LINE_HEIGHT * size * (1 - vjust):.2f}"
    mark: Json = {"baseline": "alphabetic", "lineHeight": round(_LINE_HEIGHT * size, 2), "dy": {"expr": rise}}
    aligns = ["left", "center", "right"]
    if encoder.has("hjust"):
        return mark | {"align": {"expr": f"{literal(aligns)}[round(2 * {encoder.expression('hjust')})]"}}
    hjust = 0.5 if style.hjust is None else style.hjust
    nearest = min(2, max(0, round(2 * hjust)))
    if hjust != nearest / 2:
        mark["dx"] = {"expr": f"length(split({label}, '\\n')[0]) * {(nearest / 2 - hjust) * _LETTER_WIDTH * size:.2f}"}
    return mark | {"align": aligns[nearest]}


# Lines and areas


def _line(encoder: Encoder) -> Json:
    layer = encoder.layer
    if any(look in layer.mapping and not is_text(encoder.values(look)) for look in ("color", "alpha")):
        return _line_in_pieces(encoder)
    mark = {"type": "line", "strokeJoin": "round", **_stroke(layer.style)}
    if layer.geom == "step":
        mark["interpolate"] = "step-before" if layer.style.direction == "vh" else "step-after"
    positions = centre(encoder) | reach(encoder, from_zero=False) | _detail(encoder)
    if layer.geom == "path":
        mark["order"] = False
    else:
        mark |= _orient(encoder)
    return _drawn(encoder, mark, positions, "color", "linetype")


def _line_in_pieces(encoder: Encoder) -> Json:
    """A Vega line has one colour, so one whose colour changes is a rule from each row to the next."""
    x, y = place(encoder, "x"), place(encoder, "y")
    steps = [{"op": "lead", "field": end["field"], "as": name} for end, name in ((x, "_x_next"), (y, "_y_next"))]
    window: Json = {"window": steps, "groupby": encoder.series_fields()}
    if encoder.layer.geom != "path" and not encoder.area.ranges[encoder.along].is_discrete:
        window["sort"] = [{"field": place(encoder, encoder.along)["field"]}]
    encoder.transforms.append(window)
    encoder.keep("isValid(datum._x_next) && isValid(datum._y_next)")
    positions = pair("x", x, {"field": "_x_next"}) | pair("y", y, {"field": "_y_next"})
    return _drawn(encoder, {"type": "rule", **_stroke(encoder.layer.style)}, positions, "color", "linetype")


def _area(encoder: Encoder) -> Json:
    across = encoder.across
    if encoder.layer.geom == "ribbon":
        extent = between(encoder, across, f"{across}min", f"{across}max")
    else:
        extent = reach(encoder, from_zero=True)
    return _filled(encoder, {"type": "area", **_orient(encoder)}, centre(encoder) | extent | _detail(encoder), INK)


def _hover_points(encoder: Encoder) -> Json:
    """A line's own tooltip is always that of its first row, so unseen points carry each row's."""
    positions = centre(encoder) | reach(encoder, from_zero=False)
    mark: Json = {"type": "point", "style": "unseen", "filled": True, "size": 60, "opacity": 0}
    if hidden := encoder.hidden():
        # Without an area, they leave the pointer to the series that was picked.
        mark["size"] = {"expr": f"{hidden} ? 0 : {mark['size']}"}
    return encoder.unit(mark, positions | encoder.tooltip())


def _detail(encoder: Encoder) -> Json:
    fields = [{"field": field, "type": "nominal"} for field in encoder.series_fields()]
    return {"detail": fields} if fields else {}


def _orient(encoder: Encoder) -> Json:
    """Vega-Lite works it out where an axis has levels, and warns if it is told otherwise."""
    if any(shown.is_discrete for shown in encoder.area.ranges.values()):
        return {}
    return {"orient": "horizontal" if encoder.layer.horizontal else "vertical"}


# Bars, rectangles and tiles


def _rectangles(encoder: Encoder) -> Json:
    if encoder.layer.geom == "col":
        sized, sides = breadth(encoder, encoder.along)
        mark = {"type": "bar", **sized, **_orient(encoder)}
        return _filled(encoder, mark, sides | reach(encoder, from_zero=True), "#595959")
    if encoder.layer.geom == "tile":
        (wide, x), (tall, y) = breadth(encoder, "x"), breadth(encoder, "y")
        return _filled(encoder, {"type": "rect", **wide, **tall}, x | y, INK)
    corners = between(encoder, "x", "xmin", "xmax") | between(encoder, "y", "ymin", "ymax")
    return _filled(encoder, {"type": "rect"}, corners, "#595959")


# Straight lines


def _rule(encoder: Encoder, positions: Json) -> Json:
    return _drawn(encoder, {"type": "rule", **_stroke(encoder.layer.style)}, positions, "color", "linetype")


def _rules(encoder: Encoder) -> Json:
    if encoder.layer.geom == "hline":
        return _rule(encoder, {"y": place(encoder, "yintercept")})
    if encoder.layer.geom == "vline":
        return _rule(encoder, {"x": place(encoder, "xintercept")})
    if encoder.layer.geom == "abline":
        return _rule(encoder, _abline_ends(encoder))
    return _rule(encoder, between(encoder, "x", "x", "xend") | between(encoder, "y", "y", "yend"))


def _abline_ends(encoder: Encoder) -> Json:
    """On curved axes it is only ever y = x, which holds in the scales' units too."""
    x_range, y_range = encoder.area.ranges["x"], encoder.area.ranges["y"]
    x_unit, y_unit = (MILLISECONDS_PER_DAY if shown.axis.kind == "date" else 1 for shown in (x_range, y_range))
    slope = encoder.expression("slope") if encoder.has("slope") else "1"
    intercept = encoder.expression("intercept") if encoder.has("intercept") else "0"
    encoder.keep(f"isValid({slope}) && isValid({intercept})")
    xs, ys = [], []
    for name, x in zip(("start", "end"), x_range.out_of_sight(), strict=True):
        xs.append(at(encoder, "x", f"x_{name}", literal(x)))
        ys.append(at(encoder, "y", f"y_{name}", f"({intercept} + {slope} * {x / x_unit}) * {y_unit}"))
    return pair("x", *xs) | pair("y", *ys)


def _rug_parts(layer: Layer) -> list[_Part]:
    given = {*layer.mapping, *layer.constants}
    return [part for aesthetic, part in (("x", _rug_below), ("y", _rug_beside)) if aesthetic in given]


def _rug_below(encoder: Encoder) -> Json:
    bottom = encoder.area.ranges["y"].pixels
    ends = pair("y", {"value": bottom}, {"value": bottom * (1 - _RUG_LENGTH)})
    return _rule(encoder, {"x": place(encoder, "x"), **ends})


def _rug_beside(encoder: Encoder) -> Json:
    ends = pair("x", {"value": 0}, {"value": encoder.area.ranges["x"].pixels * _RUG_LENGTH})
    return _rule(encoder, {"y": place(encoder, "y"), **ends})


# Intervals and boxes


def _interval_parts(layer: Layer) -> list[_Part]:
    low, high = ("xmin", "xmax") if layer.horizontal else ("ymin", "ymax")
    if layer.geom == "boxplot":
        lower, middle, upper = ("xlower", "xmiddle", "xupper") if layer.horizontal else ("lower", "middle", "upper")
        return [
            partial(_interval, start=low, end=lower),
            partial(_interval, start=upper, end=high),
            partial(_box, start=lower, end=upper),
            partial(_crossbar, aesthetic=middle, weight=2),
        ]
    interval = partial(_interval, start=low, end=high)
    if layer.geom == "errorbar":
        return [interval, partial(_crossbar, aesthetic=low), partial(_crossbar, aesthetic=high)]
    return [interval, _points] if layer.geom == "pointrange" else [interval]


def _interval_stroke(layer: Layer) -> Json:
    """The alpha of a box is only its fill's."""
    return _stroke(layer.style, INK) | {"opacity": 1} if layer.geom == "boxplot" else _stroke(layer.style)


def _interval(encoder: Encoder, start: str, end: str) -> Json:
    positions = centre(encoder) | between(encoder, encoder.across, start, end)
    return _drawn(encoder, {"type": "rule", **_interval_stroke(encoder.layer)}, positions, "color", "linetype")


def _box(encoder: Encoder, start: str, end: str) -> Json:
    sized, sides = breadth(encoder, encoder.along)
    positions = sides | between(encoder, encoder.across, start, end)
    return _filled(encoder, {"type": "bar", **sized, **_orient(encoder)}, positions, "#FFFFFF", outline=INK)


def _crossbar(encoder: Encoder, aesthetic: str, weight: int = 1) -> Json:
    """The cap of an error bar, or the median of a box."""
    stroke = _interval_stroke(encoder.layer)
    stroke["strokeWidth"] *= weight
    shown, level = encoder.area.ranges[encoder.along], {encoder.across: place(encoder, aesthetic)}
    if not shown.is_discrete:
        return _drawn(encoder, {"type": "rule", **stroke}, breadth(encoder, encoder.along)[1] | level, "color")
    length = round(mark_width(encoder, encoder.along) * shown.pixels_per_unit, 2)
    mark = {"type": "tick", "size": length, "thickness": stroke.pop("strokeWidth"), **stroke}
    return _drawn(encoder, mark, centre(encoder) | level, "color")
