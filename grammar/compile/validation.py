"""Finds, before anything is computed, the names and scales that a figure could not follow."""

from .. import limits
from ..common import words
from ..diagnostics.base import Diagnostic
from ..diagnostics.grouping import KEY_NAMES, column_named
from ..errors import Location, Problems, SpecError, choices, listing, quoted
from ..figure import X_AESTHETICS, Y_AESTHETICS
from ..spec.diagnostic import PlotSpec
from ..spec.layers import FacetSpec, FieldRef, LayerSpec
from ..spec.options import number_at, walk
from ..stats.base import Stat
from ..study.split import Factor, Splitter
from ..study.study import Study
from .mappings import MappedLayer, MappedPanel, MappedPlot
from .meanings import as_stat, described, field_factor, meaning_of, names_in, no_such_field
from .vocabulary import COMMON, is_of_a_plugin

_TEMPLATES = (("title",), ("caption",), ("plot", "title"), ("plot", "caption"))


def check_names(diagnostic: Diagnostic, plots: list[PlotSpec], study: Study, at: Location) -> None:
    """Every name in the user's own mappings, facets and templates must stand for something."""
    problems = Problems()
    stats = [as_stat(stat) for plot in plots for stat in plot.stats()]
    shared = [((*at, *place), name) for place, name in diagnostic.mapped()]
    for place, value in walk(diagnostic, at):
        if isinstance(value, LayerSpec) and value.stat:
            for inner, name in names_in(value):
                with problems.gather(*place, *inner):
                    meaning_of(name, as_stat(value.stat), study)
        elif isinstance(value, PlotSpec) and value.color is not None:
            shared.append(((*place, "color"), value.color))
        elif isinstance(value, FacetSpec):
            shared += [(place, name) for name in value.names]
        elif isinstance(value, str) and (place[len(at) :] in _TEMPLATES or "labels" in place[-2:]):
            with problems.gather(*place):
                _check_template(value, stats)
    for place, name in shared:
        with problems.gather(*place):
            _check_shared_name(name, stats, study)
    problems.check()


def shadowed_columns(diagnostic: Diagnostic, study: Study) -> list[str]:
    """Notes for where the user's own `model`, `event` or `slice` could have meant a column of that name."""
    names = [name for _, name in diagnostic.mapped()]
    for _, value in walk(diagnostic):
        if isinstance(value, LayerSpec | FacetSpec):
            names += value.aes.values() if isinstance(value, LayerSpec) else value.names
    return [
        f"`{name}` stands for the report's own {name}s here. For the data's column, write `{{field: {name}}}`."
        for name in KEY_NAMES
        if name in [*names, diagnostic.color] and study.has_column(name)
    ]


def _check_shared_name(name: str | FieldRef, stats: list[Stat], study: Study) -> None:
    is_given = any(name in stat.own_columns() or name in stat.values for stat in stats)
    if name not in KEY_NAMES and not is_given and name not in COMMON and not field_factor(name, study):
        raise no_such_field(column_named(name), study)


def _check_template(template: str, stats: list[Stat]) -> None:
    own = list(dict.fromkeys(name for stat in stats for name in stat.values))
    for name, _ in words.fields(template):
        if name not in own and name not in COMMON and not is_of_a_plugin(name):
            hint = choices(name, [*own, *COMMON]).partition("Choose")[0]
            raise SpecError(
                f"for a brace write `{{{{`; as a template, this figure has no {quoted(name)}. {hint}It gives "
                f"{listing(own, 60) or 'nothing of its own'}, besides `model` and the metrics."
            )


def check_scales(plot: MappedPlot, diagnostic: Diagnostic, at: Location) -> None:
    """An axis whose kind only the data can tell is checked when it is drawn."""
    for panel in (panel for row in plot.grid for panel in row):
        for axis, aesthetics in (("x", X_AESTHETICS), ("y", Y_AESTHETICS)):
            kinds = {
                _holds_levels(layer, name) for layer in panel.layers for name in aesthetics if name in layer.spec.aes
            }
            if {True, False} <= kinds:
                raise mixed_axis(axis)
            if kinds and None not in kinds:
                has_own = axis in diagnostic.scales.model_fields_set
                _check_axis(panel, axis, aesthetics, True in kinds, (*at, "scales", axis) if has_own else ())


def mixed_axis(axis: str) -> SpecError:
    return SpecError(
        f"the {axis} axis would hold both levels and numbers. A mapped field is cut into levels, and a "
        "stat's numbers are of the score and the outcome."
    )


def _holds_levels(layer: MappedLayer, aesthetic: str) -> bool | None:
    assert layer.call
    meaning = layer.meanings[layer.spec.aes[aesthetic]]
    if isinstance(meaning, Factor) or meaning.kind == "text":
        return True
    unit = described(layer.call.stat, meaning.name).unit
    return None if unit == "field" else unit == "text"


def _check_axis(panel: MappedPanel, axis: str, aesthetics: tuple[str, ...], levels: bool, at: Location) -> None:
    scale = getattr(panel.spec.scales, axis)
    if fault := scale.fault_on_levels() if levels else scale.fault_on_numbers():
        key, message = fault
        raise SpecError(message, *((*at, key) if at else ()))
    for layer in panel.layers:
        for name, place in layer.spec.constants().items():
            if name in aesthetics and not levels and number_at(str(place), layer.spec.may_be_infinite(name)) is None:
                raise not_a_number(name, str(place))


def not_a_number(name: str, place: str) -> SpecError:
    return SpecError(f"{quoted(name)} must be a number, or a date such as 2024-01-31; found {quoted(place)}.")


def check_levels(plot: MappedPlot, splitter: Splitter) -> None:
    """Cuts each mapped field, which refuses an identifier, and finds those with too many levels to tell apart."""
    for panel in (panel for row in plot.grid for panel in row):
        facets = panel.spec.facet.names if panel.spec.facet else []
        for layer in panel.layers:
            colors = [layer.spec.aes.get("color"), layer.spec.aes.get("fill")]
            for name, factor in layer.meanings.items():
                if isinstance(factor, Factor) and factor.role == "field":
                    count = len(splitter.field_division(factor).levels)
                    if name in colors and count > limits.COLORS:
                        raise too_many_levels(factor.name, count, "color", limits.COLORS)
                    if name in facets and count > limits.FACETS:
                        raise too_many_levels(factor.name, count, "facet", limits.FACETS)


def too_many_levels(name: str, count: int, use: str, most: int) -> SpecError:
    return SpecError(
        f"{quoted(use)} can tell {most} levels apart, and {quoted(name)} has {count:,}. Pool a field's levels under "
        "`fields`, with `max_levels`, or map it to something else."
    )
