"""Binds a layer's mapping to its stat's table."""

from dataclasses import dataclass, field, replace
from typing import Any, cast, get_args

import numpy as np

from ..common import colors, words
from ..common.lettering import printable
from ..common.tables import Array, height, is_text, texts
from ..errors import SpecError, listing, quoted
from ..figure import X_AESTHETICS, Y_AESTHETICS, Geom, Layer, Look, Style, Variable
from ..spec.geoms import JOINED
from ..spec.layers import FieldRef, LayerSpec
from ..study.cuts import MISSING, OTHER
from ..study.split import MODEL, Factor
from .compute import may_show_withheld
from .frames import Drawing, FrameMaker, as_levels, unused_name
from .mappings import MappedLayer, MappedPanel, StatCall
from .meanings import Meaning, is_template

LOOKS: tuple[Look, ...] = get_args(Look)
PLACES = (*X_AESTHETICS, *Y_AESTHETICS)
_ALWAYS_DISCRETE = ("linetype", "shape", "group")
_RULES = ("hline", "vline", "abline")
_MOST_TOOLTIPS = 8
_RIBBON_ALPHA = 0.3
_BOX_ALPHA = 0.5
_MANY_POINTS = 1000


@dataclass(frozen=True, eq=False)
class Mark:
    """A layer, with what laying out its panel needs to know of it."""

    layer: Layer
    spec: LayerSpec
    call: StatCall | None = None
    by_row: bool = False
    keys: tuple[str, ...] = ()
    """The columns of its frame that say which group a row belongs to."""
    colors: dict[str, str] = field(default_factory=dict)
    """The levels of its colour or fill that have a colour of their own."""
    strips: dict[str | FieldRef, str] = field(default_factory=dict)
    """The column behind each facet that it has."""

    def changed(self, **changes: Any) -> "Mark":
        return replace(self, layer=replace(self.layer, **changes))

    def variable(self, aesthetic: str) -> Variable | None:
        frame, name = self.layer.frame, self.layer.mapping.get(aesthetic)
        return frame.variables[name] if frame and name else None

    def column(self, aesthetic: str) -> Array:
        assert self.layer.frame
        return self.layer.frame.table[self.layer.mapping[aesthetic]]


def bind(layer: MappedLayer, panel: MappedPanel, frames: FrameMaker) -> Mark | None:
    """None where the layer has nothing to draw on this page."""
    if layer.call is None:
        plain = Layer(cast(Geom, layer.spec.geom), None, constants=layer.spec.constants(), style=_style(layer.spec))
        return Mark(plain, layer.spec)
    if not frames.stacks[layer.call].defined:
        return None
    return _Binding(layer, layer.call, panel, frames).mark()


def _style(spec: LayerSpec) -> Style:
    typed = spec.model_fields_set & {"alpha", "size", "linewidth", "linetype", "shape", "direction", "hjust", "vjust"}
    given: dict[str, Any] = {name: getattr(spec, name) for name in typed}
    given |= {name: colors.to_hex(color) for name in ("color", "fill") if (color := getattr(spec, name))}
    if spec.geom == "ribbon" and "alpha" not in spec.aes:
        given.setdefault("alpha", _RIBBON_ALPHA)
    if spec.geom == "boxplot" and "fill" in spec.aes and "alpha" not in spec.aes:
        # A dark fill would hide the median.
        given.setdefault("alpha", _BOX_ALPHA)
    return Style(**given)


def is_placed(call: StatCall, panel: MappedPanel) -> bool:
    """Whether the panel draws the stat's labels where another of its columns places them."""
    names = {name for layer in panel.layers if layer.call == call for a, name in layer.spec.aes.items() if a != "label"}
    return any(place in names and labels not in names for place, labels in call.stat.drawn_as.items())


def stat_rows(call: StatCall, panel: MappedPanel, frames: FrameMaker) -> Drawing:
    facets = tuple(name for name in (panel.spec.facet.names if panel.spec.facet else ()) if isinstance(name, str))
    return frames.rows(call, facets, is_placed(call, panel))


class _Binding:
    """The steps from one layer's names to its frame and mapping."""

    def __init__(self, layer: MappedLayer, call: StatCall, panel: MappedPanel, frames: FrameMaker) -> None:
        self.layer, self.spec, self.call, self.panel, self.frames = layer, layer.spec, call, panel, frames
        self.stacked = frames.stacks[call]
        values = [own.name for own in layer.meanings.values() if isinstance(own, Meaning) and own.kind == "value"]
        self.has_withheld = not layer.by_row and may_show_withheld(call, values, frames.splitter.study)
        self.drawing = stat_rows(call, panel, frames) if layer.by_row else frames.groups(call, self.has_withheld)
        self.mapping: dict[str, str] = {}
        self.literals: dict[str, str] = {}
        self.constants, self.style = self.spec.constants(), _style(self.spec)
        self.strips: dict[str | FieldRef, str] = {}

    def mark(self) -> Mark | None:
        self._keep()
        for aesthetic, name in self.spec.aes.items():
            if aesthetic != "label":
                self._map(aesthetic, self.layer.meanings[name])
        for name in self.panel.spec.facet.names if self.panel.spec.facet else ():
            if name in self.layer.meanings:
                self.strips[name] = self._discrete(self._column(self.layer.meanings[name]))
        if "label" in self.spec.aes:
            self._label(self.spec.aes["label"])
        self._drop_unplaced()
        self._keep_lines_off_pooled_levels()
        self._require_whole_piles()
        if not len(self.drawing.owners):
            return None
        self._drop_lone_model()
        self._uncolor_shared_rule()
        self._draw_shared_rows_once()
        self._interleave_points()
        keys = tuple(name for name in self.stacked.key_columns.values() if name in self.drawing.frame.table)
        layer = Layer(
            cast(Geom, self.spec.geom),
            self.drawing.frame,
            self.mapping,
            self.literals,
            self.constants,
            self.style,
            in_legend=self.spec.geom not in ("text", "blank", *_RULES),
            tooltips=self._tooltips(keys),
        )
        return Mark(layer, self.spec, self.call, self.layer.by_row, keys, self._colors(), self.strips)

    def _column(self, meaning: Meaning | Factor) -> str:
        """The frame's column for a name, which is added if it is a value or quoted text."""
        if isinstance(meaning, Factor):
            return self.stacked.key_columns[meaning]
        if meaning.kind == "column" or (self.layer.by_row and meaning.name in self.stacked.own_values):
            return self._renamed(meaning.name)
        if meaning.kind == "text":
            values = texts([meaning.name] * len(self.drawing.owners))
            return self._add("text", values, Variable("", "discrete", "text", (meaning.name,)))
        return self._add(meaning.name, *self.frames.value(self.call, meaning.name, self.drawing))

    def _renamed(self, name: str) -> str:
        if is_placed(self.call, self.panel):
            drawn_as = self.call.stat.drawn_as
            name = drawn_as.get(name) or (f"{name}_label" if name in drawn_as.values() else name)
        if name not in self.drawing.frame.table:
            # Such as `weight`, where there are no weights.
            self.frames.notes.append(
                f"{quoted(self.call.stat.name)} has no {quoted(name)} in this report, so none is drawn."
            )
            undefined = np.full(len(self.drawing.owners), np.nan)
            self.drawing = self.drawing.with_column(name, undefined, Variable(""))
        return name

    def _add(self, name: str, values: Array, variable: Variable) -> str:
        known = self.drawing.frame.table.get(name)
        if known is not None and same_values(known, values):
            return name
        name = unused_name(name, self.drawing.frame)
        self.drawing = self.drawing.with_column(name, values, variable)
        return name

    def _discrete(self, name: str) -> str:
        if self.drawing.is_discrete(name):
            return name
        return self._add(f"{name}_level", *as_levels(self.drawing[name], self.drawing.frame.variables[name]))

    def _keep(self) -> None:
        for name, wanted in self.spec.keep.items():
            column = self._column(self.layer.meanings[name])
            style: words.Format = "date" if self.drawing.frame.variables[column].kind == "date" else "exact"
            kept = np.array([words.show(value, style) in wanted for value in self.drawing[column].tolist()], dtype=bool)
            possible = {level for result in self.stacked.results for level in result.levels.get(name, ())}
            if len(kept) and not kept.any() and not (name in self.stacked.stat.working and possible.issuperset(wanted)):
                self.frames.notes.append(
                    f"A layer is empty: `keep` finds no row where {quoted(name)} is {listing(wanted)}."
                )
            self.drawing = self.drawing.take(kept)

    def _map(self, aesthetic: str, meaning: Meaning | Factor) -> None:
        if isinstance(meaning, Meaning) and meaning.kind != "column" and aesthetic in LOOKS:
            is_own = self.layer.by_row and meaning.name in self.stacked.own_values
            values = {meaning.name if meaning.kind == "text" else p.value(meaning.name) for p in self.drawing.pieces}
            if len(values) == 1 and not is_own and isinstance(level := next(iter(values)), str):
                self.literals[aesthetic] = level
                return
            if aesthetic == "alpha" and meaning.name in self.call.stat.values and not is_own:
                # A stat's own value, such as one that suits its number of dots, is the opacity itself.
                known = [value for value in values if isinstance(value, int | float)]
                self.style = replace(self.style, alpha=float(np.clip(min(known, default=1), 0, 1)))
                return
        column = self._column(meaning)
        self.mapping[aesthetic] = self._discrete(column) if aesthetic in _ALWAYS_DISCRETE else column

    def _label(self, name: str | FieldRef) -> None:
        if is_template("label", name):
            template, parts = str(name), {inner: self.layer.meanings[inner] for inner, _ in words.fields(str(name))}
        else:
            template, parts = "{label}", {"label": self.layer.meanings[name]}
        columns = {inner: self._column(meaning) for inner, meaning in parts.items()}
        styles = {inner: self.drawing.frame.variables[column].format for inner, column in columns.items()}
        rows = zip(*(self.drawing[column].tolist() for column in columns.values()), strict=True)
        labels = [words.fill(template, dict(zip(columns, row, strict=True)), styles.__getitem__) for row in rows]
        values = texts(printable(label or "") for label in labels)
        self.constants.pop("label", None)
        self.mapping["label"] = self._add("label", values, Variable("", "discrete", "text"))
        self.drawing = self.drawing.take(values != "")

    def _drop_unplaced(self) -> None:
        """A row with no level has no place. One with no number stays, since it breaks a line or names a level."""
        for aesthetic, name in self.mapping.items():
            if is_text(self.drawing[name]):
                self.drawing = self.drawing.take(
                    np.array([level is not None for level in self.drawing[name]], dtype=bool)
                )
            elif aesthetic in (*PLACES, "slope", "intercept"):
                known = ~np.isnan(self.drawing[name])
                is_essential = aesthetic in ("x", "y") or self.spec.geom != "pointrange"
                if self.spec.geom in _RULES or (is_essential and not known.any()):
                    self.drawing = self.drawing.take(known)

    def _keep_lines_off_pooled_levels(self) -> None:
        """At the end of a line they would read as the next value. A ribbon's are set apart later, as bars."""
        is_line = self.spec.geom in JOINED and self.spec.geom != "ribbon"
        if is_line and isinstance(self.layer.meanings.get(self.spec.aes.get("x", "")), Factor):
            levels = self.drawing[self.mapping["x"]]
            self.drawing = self.drawing.take(np.array([level not in (OTHER, MISSING) for level in levels], dtype=bool))

    def _require_whole_piles(self) -> None:
        """A pile that lacked a part would have a false height, and false shares."""
        if self.has_withheld and self.stacked.withheld:
            self.frames.notes.append("The figure still has the sizes of the groups that are left out.")
        if self.has_withheld or self.spec.position not in ("stack", "fill"):
            return
        placing = {*self.strips.values(), self.mapping.get("x"), self.mapping.get("y")}
        factors = [factor for factor, name in self.stacked.key_columns.items() if name in placing]
        shown, lost = (
            {tuple(p.key[f] for f in factors) for p in own} for own in (self.stacked.defined, self.stacked.withheld)
        )
        if shown & lost:
            raise SpecError(
                "some parts of these stacks have too few rows to keep one row's outcome private, and without them the "
                "stacks would be wrong. To show them, add `min_rows: 1` under `fields`."
            )

    def _interleave_points(self) -> None:
        """Among many points, the last group would hide the others."""
        owners = self.drawing.owners
        if self.spec.geom == "point" and "color" in self.mapping and len(owners) > _MANY_POINTS and np.ptp(owners):
            sizes = np.bincount(owners)
            place_in_group = np.arange(len(owners)) - (np.cumsum(sizes) - sizes)[owners]
            self.drawing = self.drawing.reordered(np.argsort(place_in_group / sizes[owners], kind="stable"))

    def _drop_lone_model(self) -> None:
        """A lone model needs no key."""
        column = self.stacked.key_columns[MODEL]
        if (
            len(self.stacked.levels[MODEL]) > 1
            or len({model for s in self.frames.stacks.values() for model in s.levels[MODEL]}) > 1
        ):
            return
        own = self.frames.colors_of(MODEL).get(self.stacked.levels[MODEL][0])
        for look in LOOKS:
            if self.mapping.get(look) == column and not self._names_other_series(look):
                del self.mapping[look]
                if own and look in ("color", "fill"):
                    shade: dict[str, Any] = {look: own}
                    self.style = replace(self.style, **shade)

    def _names_other_series(self, look: str) -> bool:
        return any(layer.spec.aes.get(look, "model") != "model" for layer in self.panel.layers)

    def _uncolor_shared_rule(self) -> None:
        """A rule that lies in one place for every colour would show only the last of them."""
        if (
            self.spec.geom not in _RULES
            or "color" not in self.mapping
            or len(set(self.drawing[self.mapping["color"]])) < 2
        ):
            return
        places = [self.drawing[name] for aesthetic, name in self.mapping.items() if aesthetic not in (*LOOKS, "group")]
        if all((column == column[0]).all() for column in places):
            del self.mapping["color"]
            self.style = replace(self.style, color=colors.GUIDE)

    def _draw_shared_rows_once(self) -> None:
        """What does not depend on the model, such as the outcome itself, has no `model` and is drawn once."""
        column, used = self.stacked.key_columns[MODEL], [*self.mapping.values(), *self.strips.values()]
        models = self.drawing[column]
        if column in used or (models == models[0]).all():
            return
        first, *others = (self.drawing.take(models == model) for model in dict.fromkeys(models))
        shared = [name for name in first.frame.table if all(same_values(first[name], other[name]) for other in others)]
        if set(used) <= set(shared):
            self.drawing = first.only(shared)

    def _tooltips(self, keys: tuple[str, ...]) -> tuple[str, ...]:
        if self.spec.geom in ("text", "blank", *_RULES):
            return ()
        table, stat = self.drawing.frame.table, self.call.stat
        varying = [name for name in keys if name != "model" or len(self.stacked.levels[MODEL]) > 1]
        if self.layer.by_row:
            own = [name for name in stat.own_columns() if name not in stat.working][:_MOST_TOOLTIPS]
            own = [f"{name}_label" if f"{name}_label" in table else name for name in own] + self.stacked.own_values
        else:
            own = list(self.mapping.values())
        return tuple(name for name in dict.fromkeys([*varying, *own]) if name in table)

    def _colors(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for look in ("color", "fill"):
            meaning = self.layer.meanings.get(self.spec.aes.get(look, ""))
            if isinstance(meaning, Factor):
                found |= self.frames.colors_of(meaning)
            elif meaning and meaning.kind == "column":
                for result in self.stacked.results:
                    found |= self.frames.themed(result.colors)
            elif meaning:
                found |= self.frames.model_colors()
        return found


def same_values(one: Array, other: Array) -> bool:
    if one.shape != other.shape:
        return False
    if is_text(one) or is_text(other):
        return bool((one == other).all())
    return bool(np.allclose(one, other, rtol=1e-9, atol=0, equal_nan=True))


def rows_in(mark: Mark) -> int:
    return height(mark.layer.frame.table) if mark.layer.frame else 1
