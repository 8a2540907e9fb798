"""Works out, from a plot's mappings and facets, which stats must run on which groups."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..common import words
from ..diagnostics.grouping import with_facets
from ..errors import SpecError, quoted
from ..figure import X_AESTHETICS, Y_AESTHETICS
from ..spec.diagnostic import PlotSpec
from ..spec.layers import FacetSpec, FieldRef, LayerSpec, PanelSpec
from ..stats.base import Stat
from ..stats.metrics import metric_value, require_metric
from ..study.split import EVENT, MODEL, SLICE, Factor
from ..study.study import Study
from .meanings import Meaning, as_stat, described, meaning_of, names_in
from .vocabulary import metric_behind

_NEED_NUMBERS = ("size", "slope", "intercept")


@dataclass(frozen=True)
class StatCall:
    """One stat, on the groups of one key."""

    stat: Stat
    factors: tuple[Factor, ...]
    shared_bins: bool = False
    on_axes: tuple[Factor, ...] = ()
    """Those of the fields and slices that are drawn along an axis, and so are set against each other."""

    @property
    def splits_by_field(self) -> bool:
        return any(factor.role in ("field", "outcome") for factor in self.factors)


@dataclass(frozen=True)
class MappedLayer:
    spec: LayerSpec
    call: StatCall | None
    meanings: dict[str | FieldRef, Meaning | Factor] = field(default_factory=dict)
    """Of each name in its mapping, and of each facet that it has."""
    by_row: bool = False
    """Whether it draws the stat's rows, and not only each group's values."""


@dataclass(frozen=True)
class MappedPanel:
    spec: PanelSpec
    layers: list[MappedLayer]


@dataclass(frozen=True)
class MappedPlot:
    grid: list[list[MappedPanel]]
    calls: dict[StatCall, list[str]]
    """Starting with the one that gives the table. Each has the values that its rows must have for themselves."""
    key_columns: dict[Factor, str]
    """The name of each factor's column."""
    all_events: bool
    """Whether one figure covers all the classes."""
    worded: list[str]
    """The values that its title, subtitle and caption name."""

    @property
    def layers(self) -> list[MappedLayer]:
        return [layer for row in self.grid for panel in row for layer in panel.layers]


def map_plot(plot: PlotSpec, models: list[str], study: Study) -> MappedPlot:
    panels = [[_own_axes_for_ranks(panel, models, study) for panel in row] for row in plot.grid()]
    pairs = [(layer, panel) for row in panels for panel in row for layer in panel.layers]
    factors = [own for pair in pairs for own in _meanings(*pair, study).values() if isinstance(own, Factor)]
    stats = list(map(as_stat, plot.stats()))
    all_events = len(study.targets) > 1 and (EVENT in factors or any(stat.covers_all_events(study) for stat in stats))
    mapper = _Mapper(study, list(dict.fromkeys([MODEL, EVENT, SLICE, *factors])), all_events)
    grid = [[MappedPanel(panel, [mapper.layer(own, panel) for own in panel.layers]) for panel in row] for row in panels]
    layers = [layer for row in grid for panel in row for layer in panel.layers]
    calls: dict[StatCall, list[str]] = {mapper.table_call(stats[0], layers): []}
    for layer in layers:
        if layer.call:
            own_values = calls.setdefault(layer.call, [])
            own_values += [name for name in _values_of_each_row(layer, study) if name not in own_values]
    templates = (plot.title, panels[0][0].labels.subtitle, plot.caption)
    worded = [name for template in templates for name, _ in words.fields(template or "")]
    return MappedPlot(grid, calls, _key_columns(calls), all_events, worded)


@dataclass(frozen=True)
class _Mapper:
    study: Study
    order: list[Factor]
    """All the plot's factors. Each key has them in this order, so that layers which split alike share a call."""
    all_events: bool

    def _factors(self, stat: Stat, named: Iterable[Meaning | Factor]) -> tuple[Factor, ...]:
        factors = {MODEL, *named}
        if stat.covers_all_events(self.study):
            if EVENT in factors:
                raise SpecError(f"{quoted(stat.name)} covers all the classes in one table, so `event` cannot split it.")
        elif self.all_events:
            factors.add(EVENT)
        return tuple(factor for factor in self.order if factor in factors)

    def layer(self, layer: LayerSpec, panel: PanelSpec) -> MappedLayer:
        if layer.stat is None:
            return MappedLayer(layer, None)
        stat, meanings = as_stat(layer.stat), _meanings(layer, panel, self.study)
        placed = [meanings[layer.aes[axis]] for axis in "xy" if axis in layer.aes]
        on_axes = tuple(factor for factor in self.order if factor in placed and factor not in (MODEL, EVENT))
        call = StatCall(stat, self._factors(stat, meanings.values()), layer.position in ("stack", "fill"), on_axes)
        return MappedLayer(layer, call, meanings, any(_is(meaning, "column") for meaning in meanings.values()))

    def table_call(self, stat: Stat, layers: list[MappedLayer]) -> StatCall:
        """The table is the stat's most finely split one. A stat that no layer draws is split as the first layer is."""
        calls = [layer.call for layer in layers if layer.call]
        if own := [call for call in calls if call.stat == stat]:
            return max(own, key=lambda call: len(call.factors))
        return StatCall(stat, self._factors(stat, calls[0].factors if calls else ()))


def _is(meaning: Meaning | Factor, kind: str) -> bool:
    return isinstance(meaning, Meaning) and meaning.kind == kind


def _own_axes_for_ranks(panel: PanelSpec, models: list[str], study: Study) -> PanelSpec:
    """Where several models' scores run along x and some only rank, each model needs an axis of its own."""
    if len(models) < 2 or all(study.models[name].calibrated for name in models):
        return panel
    if panel.facet and "model" in panel.facet.names:
        return panel
    for layer in panel.layers:
        x = layer.aes.get("x")
        col = as_stat(layer.stat).own_columns().get(x) if layer.stat and isinstance(x, str) else None
        if col and col.unit == "score":
            own = {"by": "model", "scales": "free_x"}
            facet = with_facets(own, panel.facet.typed()) if panel.facet else own
            return panel.model_copy(update={"facet": FacetSpec.model_validate(facet)})
    return panel


def _meanings(layer: LayerSpec, panel: PanelSpec, study: Study) -> dict[str | FieldRef, Meaning | Factor]:
    if layer.stat is None:
        return {}
    stat = as_stat(layer.stat)
    splitting = [name for aesthetic, name in layer.aes.items() if aesthetic != "label"]
    found: dict[str | FieldRef, Meaning | Factor] = {}
    for _, name in names_in(layer):
        found[name] = meaning_of(name, stat, study)
        if found[name] in (EVENT, SLICE) and name not in splitting:
            # In a label or under `keep` these are the page's own, and do not bring other pages in.
            found[name] = Meaning("value", str(name))
    others = [as_stat(other.stat) for other in panel.layers if other.stat]
    for name in panel.facet.names if panel.facet else ():
        owners = [own for own in others if isinstance(name, str) and name in {*own.own_columns(), *own.values}]
        # A layer whose stat lacks another's column appears in all of its facets.
        if not owners or stat in owners:
            found[name] = meaning_of(name, stat, study)
    _check_kinds(layer, stat, found)
    return found


def _check_kinds(layer: LayerSpec, stat: Stat, meanings: dict[str | FieldRef, Meaning | Factor]) -> None:
    for aesthetic in _NEED_NUMBERS:
        if (name := layer.aes.get(aesthetic)) is not None:
            meaning = meanings[name]
            if isinstance(meaning, Factor) or meaning.kind == "text" or described(stat, meaning.name).unit == "text":
                raise SpecError(f"{quoted(aesthetic)} needs a number, and {quoted(meaning.name)} is text.")


def _values_of_each_row(layer: MappedLayer, study: Study) -> list[str]:
    """The metrics that each of a stat's rows must have for itself."""
    assert layer.call
    stat = layer.call.stat
    values = [own.name for own in layer.meanings.values() if _is(own, "value") and own.name not in stat.values]
    for name in values:
        if (value := metric_value(name)) and not _is_added(name):
            require_metric(value[0], study)
    own = [name for name in values if metric_behind(name)] if stat.rows_are_groups and layer.by_row else []
    if not stat.one_row:
        _refuse_repeated_values(layer, stat, own)
    return own


def _refuse_repeated_values(layer: MappedLayer, stat: Stat, own: list[str]) -> None:
    """A value of the whole is never repeated so that it seems to vary."""
    aes = layer.spec.aes
    places = {name: layer.meanings[aes[name]] for name in (*X_AESTHETICS, *Y_AESTHETICS) if name in aes}
    if not any(_is(meaning, "column") for meaning in places.values()):
        return
    for aesthetic, meaning in places.items():
        is_rows_own = aesthetic in ("x", "y") or layer.spec.geom in ("pointrange", "linerange", "errorbar", "boxplot")
        is_number = _is(meaning, "value") and described(stat, meaning.name).unit != "text"
        if is_rows_own and is_number and meaning.name not in own:
            raise SpecError(
                f"{quoted(meaning.name)} is one number for all the rows of {quoted(stat.name)}, so it cannot run along "
                "them. Draw it with `hline` or `vline`. A metric is each row's own beside `segments`, `periods` "
                "and `groups`, and each group's own beside a field."
            )


def _is_added(name: str) -> bool:
    """Whether a metric depends on the size of the data, and so cannot be checked in advance."""
    return name.endswith("_error_bound")


def _key_columns(calls: dict[StatCall, list[str]]) -> dict[Factor, str]:
    """A field keeps its name, unless one of the stats has a column of that name."""
    taken = {"unit", *(name for call, own in calls.items() for name in (*call.stat.own_columns(), *own))}
    taken |= {f"{name}_label" for call in calls for name in call.stat.drawn_as.values()}
    names: dict[Factor, str] = {}
    for factor in sorted({factor: None for call in calls for factor in call.factors}, key=lambda f: f.role == "field"):
        name = factor.name
        while name in taken:
            name += "_field"
        taken.add(name)
        names[factor] = name
    return names
