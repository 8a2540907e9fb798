"""Says which rows of a layer form a series, and how series make room for each other."""

from dataclasses import replace

import numpy as np

from ..common.tables import Array, codes, is_text, take, texts
from ..errors import SpecError, quoted
from ..figure import Frame, Kind, Layer, Position, Variable
from ..spec.geoms import JOINED
from .bind import LOOKS, PLACES, Mark, rows_in
from .frames import unused_name

_DODGED_BY_DEFAULT = ("col", "boxplot")
_ORIENTED = ("col", "area", "ribbon", "boxplot", "step")
_WIDTHS = {"col": 0.9, "boxplot": 0.7}
_USUAL_WIDTH = 0.5
_OVERLAPPING_ALPHA = 0.5


def arranged(marks: list[Mark], kinds: dict[str, Kind], notes: list[str]) -> list[Mark]:
    """The marks with their orientation, groups, positions and widths."""
    marks = [mark.changed(horizontal=_is_horizontal(mark, kinds)) for mark in marks]
    bars = next((mark for mark in marks if mark.layer.geom in _DODGED_BY_DEFAULT), None)
    for mark in marks:
        _refuse_hidden_rows(mark, kinds)
        notes += _notes_on(mark)
    marks = [_positioned(mark, kinds, bars) for mark in marks]
    _require_one_orientation([mark.layer for mark in marks])
    return marks


def _refuse_hidden_rows(mark: Mark, kinds: dict[str, Kind]) -> None:
    """Of several bars or tiles at one level, a reader would see one and take it for all."""
    layer, along = mark.layer, "y" if mark.layer.horizontal else "x"
    if layer.frame is None or mark.spec.position in ("stack", "fill") or kinds[along] != "discrete":
        return
    if layer.geom == "tile":
        columns = [*mark.strips.values(), *(layer.mapping[axis] for axis in "xy" if axis in layer.mapping)]
        places = codes(zip(*(layer.frame.table[name].tolist() for name in columns), strict=True))[1]
        advice = "Give each model, or each level of another field, a `facet`."
    elif layer.geom in ("col", "line", "area") and along in layer.mapping:
        places = series_numbers(mark, (layer.mapping[along],))
        advice = "For one number at each level, use the stat `metric`, as in `{metric: n}`."
    else:
        return
    if len(np.unique(places)) < len(places):
        raise SpecError(
            f"several rows of {quoted(layer.frame.name)} would be drawn at one place by `{layer.geom}`. {advice}"
        )


def _notes_on(mark: Mark) -> list[str]:
    frame, notes = mark.layer.frame, []
    if frame is None or mark.layer.geom in ("blank", "text"):
        return []
    drawn = [frame.table[name] for name in (*mark.layer.mapping.values(), *mark.strips.values())]
    if mark.layer.geom == "boxplot" or mark.layer.geom == "col":
        models = frame.table.get("model")
        if models is not None and _varies(models) and not any(np.array_equal(models, column) for column in drawn):
            notes.append(
                "The models stand side by side in their order, with no key. Map `model` to `fill` or a `facet`."
            )
    rising = mark.variable("x" if mark.layer.horizontal else "y")
    is_piled = mark.spec.position in ("stack", "fill") and any(name in mark.keys for name in series_columns(mark))
    if is_piled and rising and rising.format == "percent":
        notes.append(
            "Each group's percentages are of its own rows, so a stack is no share of the whole. Stack `n` for that."
        )
    return notes


def _require_one_orientation(layers: list[Layer]) -> None:
    """plotnine turns a panel as a whole."""
    oriented = [layer for layer in layers if layer.geom in _ORIENTED or layer.position != "identity"]
    if len({layer.horizontal for layer in oriented}) > 1:
        raise SpecError(
            "the bars, boxes, ribbons, steps and dodged marks of one panel must all run the same way, but here some "
            "run along x and some along y. Give each kind a panel of its own."
        )
    is_turned = any(layer.horizontal for layer in oriented)
    if is_turned and any(layer.mapping.keys() & {"slope", "intercept"} for layer in layers):
        raise SpecError("beside horizontal bars, boxes or dodged marks, an `abline` takes numbers, not columns.")


def _is_horizontal(mark: Mark, kinds: dict[str, Kind]) -> bool:
    layer = mark.layer
    places = {*layer.mapping, *layer.constants}
    if layer.geom in ("linerange", "errorbar", "pointrange", "boxplot"):
        return "xmin" in places
    is_sideways = kinds["y"] == "discrete" and kinds["x"] != "discrete"
    return is_sideways and (layer.geom == "col" or (layer.geom in ("point", "text") and bool(mark.spec.position)))


def _varies(column: Array) -> bool:
    return len(column) > 1 and bool((column != column[0]).any())


def _discrete_columns(mark: Mark, aesthetics: tuple[str, ...]) -> list[str]:
    """Those that tell rows of one facet apart."""
    found = [
        mark.layer.mapping[aesthetic]
        for aesthetic in aesthetics
        if (variable := mark.variable(aesthetic)) and variable.kind == "discrete" and _varies(mark.column(aesthetic))
    ]
    return [name for name in dict.fromkeys(found) if name not in mark.strips.values()]


def series_columns(mark: Mark) -> list[str]:
    """The columns whose levels make its series: its looks, its `group`, and any key that is drawn in no other way."""
    frame, mapping = mark.layer.frame, mark.layer.mapping
    if frame is None:
        return []
    if "group" in mapping and mark.layer.geom not in JOINED:
        return [mapping["group"]]
    drawn = {*mark.strips.values(), *(mapping[aesthetic] for aesthetic in PLACES if aesthetic in mapping)}
    keys = [name for name in mark.keys if name not in drawn and _varies(frame.table[name])]
    return list(dict.fromkeys([*_discrete_columns(mark, (*LOOKS, "group")), *keys]))


def series_numbers(mark: Mark, more: tuple[str, ...] = ()) -> Array:
    """A number for each row's series within its facet."""
    names = [*series_columns(mark), *mark.strips.values(), *more]
    if not names or mark.layer.frame is None:
        return np.zeros(rows_in(mark), dtype=np.intp)
    return codes(zip(*(mark.layer.frame.table[name].tolist() for name in names), strict=True))[1]


def _positioned(mark: Mark, kinds: dict[str, Kind], bars: Mark | None) -> Mark:
    layer, along = mark.layer, "y" if mark.layer.horizontal else "x"
    position: Position = mark.spec.position or ("dodge" if layer.geom in _DODGED_BY_DEFAULT else "identity")
    if layer.geom == "boxplot" and position == "dodge":
        mark = _a_group_for_each_box(mark, along)
    if position == "dodge" and not _shares_places(mark, along):
        position = "identity"
        if layer.geom == "col" and kinds[along] != "discrete" and series_columns(mark) and layer.style.alpha is None:
            # Bars on bins of their own would hide each other.
            mark = mark.changed(style=replace(layer.style, alpha=_OVERLAPPING_ALPHA))
    mark = mark.changed(position=position)
    if position == "fill":
        mark = _without_empty_piles(mark, along)
    if layer.geom in (*_DODGED_BY_DEFAULT, "errorbar") or position == "dodge":
        mark = _with_widths(mark, along, kinds[along] == "discrete", bars)
    if layer.geom in JOINED or position != "identity":
        return _grouped(mark)
    return mark.changed(mapping={aesthetic: name for aesthetic, name in layer.mapping.items() if aesthetic != "group"})


def _without_empty_piles(mark: Mark, along: str) -> Mark:
    """A pile of nothing has no shares."""
    frame, rising = mark.layer.frame, "x" if along == "y" else "y"
    if frame is None or not {along, rising} <= mark.layer.mapping.keys() or is_text(mark.column(rising)):
        return mark
    piles = pile_numbers(mark, along)
    kept = np.bincount(piles, np.abs(np.nan_to_num(mark.column(rising))))[piles] > 0
    return mark if kept.all() else mark.changed(frame=replace(frame, table=take(frame.table, kept)))


def pile_numbers(mark: Mark, along: str) -> Array:
    """A number for each row's place in its facet."""
    assert mark.layer.frame
    columns = [mark.column(along), *(mark.layer.frame.table[name] for name in mark.strips.values())]
    return codes(zip(*(column.tolist() for column in columns), strict=True))[1]


def _shares_places(mark: Mark, along: str) -> bool:
    """Whether two series ever stand at one place of one facet."""
    frame = mark.layer.frame
    if frame is None or not series_columns(mark):
        return False
    names = [*mark.strips.values(), *([mark.layer.mapping[along]] if along in mark.layer.mapping else [])]
    places = list(zip(*(frame.table[name].tolist() for name in names), strict=True)) or [()] * rows_in(mark)
    return len(set(zip(places, series_numbers(mark).tolist(), strict=True))) > len(set(places))


def _a_group_for_each_box(mark: Mark, along: str) -> Mark:
    """Boxes of one series that share a place, as those of a much tied feature do, stand side by side."""
    frame = mark.layer.frame
    if frame is None or along not in mark.layer.mapping:
        return mark
    cells = series_numbers(mark, (mark.layer.mapping[along],))
    if len(set(cells.tolist())) == len(cells):
        return mark
    return _with_series(mark, frame, texts(map(str, range(1, len(cells) + 1))))


def _gap(mark: Mark, along: str) -> float:
    """The least distance between distinct places within a series, or failing that between any."""
    if along not in mark.layer.mapping:
        return 1.0
    values, series = mark.column(along), series_numbers(mark)
    for parts in ([values[series == own] for own in np.unique(series)], [values]):
        steps = np.concatenate([np.diff(np.unique(part[np.isfinite(part)])) for part in parts])
        if len(steps):
            return float(steps.min())
    return 1.0


def _with_widths(mark: Mark, along: str, on_levels: bool, bars: Mark | None) -> Mark:
    """Intervals and labels are dodged as widely as the bars beneath them."""

    def share(own: Mark) -> float:
        touching = own.layer.geom == "col" and not on_levels
        return own.spec.width or (1.0 if touching else _WIDTHS.get(own.layer.geom, _USUAL_WIDTH))

    layer, gap = mark.layer, 1.0 if on_levels else _gap(mark, along)
    is_usual = layer.geom == "col" and on_levels and not mark.spec.width
    if layer.geom in (*_DODGED_BY_DEFAULT, "errorbar") and not is_usual:
        mark = mark.changed(style=replace(layer.style, width=share(mark) * gap))
    if layer.position == "dodge" and layer.geom not in _DODGED_BY_DEFAULT:
        mark = mark.changed(dodge_width=share(bars or mark) * gap)
    return mark


def _grouped(mark: Mark) -> Mark:
    """ggplot2 parts the rows by all that is discrete in the mapping. Where that is not right, `group` is given."""
    frame, wanted = mark.layer.frame, series_columns(mark)
    implied = _discrete_columns(mark, (*LOOKS, *PLACES) if mark.layer.geom in JOINED else LOOKS)
    if frame is None or set(wanted) == set(implied):
        return mark.changed(mapping={a: name for a, name in mark.layer.mapping.items() if a != "group"})
    return with_group(mark)


def with_group(mark: Mark) -> Mark:
    """The mark with its series mapped to `group`."""
    frame, wanted = mark.layer.frame, series_columns(mark)
    assert frame
    along = mark.layer.mapping.get("y" if mark.layer.horizontal else "x")
    if mark.layer.geom == "boxplot" and along and frame.variables[along].kind == "discrete":
        # ggplot2 draws one box for each group.
        wanted = [along, *wanted]
    if len(wanted) == 1:
        return mark.changed(mapping=mark.layer.mapping | {"group": wanted[0]})
    rows = zip(*(frame.table[name].tolist() for name in wanted), strict=True)
    ranks = [{level: place for place, level in enumerate(frame.variables[name].levels)} for name in wanted]
    keys = [tuple(rank[level] for rank, level in zip(ranks, row, strict=True)) for row in rows] or [()] * rows_in(mark)
    numbers = {key: str(number) for number, key in enumerate(sorted(set(keys)), 1)}
    return _with_series(mark, frame, texts(numbers[key] for key in keys))


def _with_series(mark: Mark, frame: Frame, numbers: Array) -> Mark:
    name, levels = unused_name("series", frame), tuple(sorted(set(numbers), key=int))
    variables = frame.variables | {name: Variable("Series", "discrete", "text", levels)}
    wider = Frame(frame.name, frame.table | {name: numbers}, variables)
    return mark.changed(frame=wider, mapping=mark.layer.mapping | {"group": name})
