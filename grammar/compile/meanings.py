"""What a name in a mapping or a facet stands for."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ..common import words
from ..diagnostics.base import Diagnostic
from ..diagnostics.grouping import KEY_NAMES, column_named
from ..errors import Location, SpecError, choices, listing, quoted
from ..spec.cutting import CutOptions
from ..spec.diagnostic import PlotSpec
from ..spec.layers import FacetSpec, FieldRef, LayerSpec, StatSpec
from ..spec.options import walk
from ..spec.root import Spec
from ..stats.base import Col, Stat
from ..study.roles import Mention
from ..study.split import EVENT, MODEL, SLICE, Factor
from ..study.study import Study
from .vocabulary import COMMON, common_col, is_of_a_plugin

_KEYS = {factor.name: factor for factor in (MODEL, EVENT, SLICE)}


@dataclass(frozen=True)
class Meaning:
    kind: Literal["column", "value", "text"]
    name: str
    """That of one of the stat's columns or values, or the quoted text itself."""


def as_stat(options: StatSpec) -> Stat:
    assert isinstance(options, Stat)
    return options


def described(stat: Stat, name: str) -> Col:
    return stat.own_columns().get(name) or stat.values.get(name) or common_col(name)


def quoted_text(name: str | FieldRef) -> str | None:
    is_quoted = isinstance(name, str) and len(name) > 1 and name[0] == name[-1] == "'"
    return str(name)[1:-1] if is_quoted else None


def is_template(aesthetic: str, name: str | FieldRef) -> bool:
    return aesthetic == "label" and isinstance(name, str) and "{" in name and quoted_text(name) is None


def names_in(layer: LayerSpec) -> Iterator[tuple[Location, str | FieldRef]]:
    """Every name that a layer reads, with its place in the layer."""
    for aesthetic, name in layer.aes.items():
        if is_template(aesthetic, name):
            yield from ((("aes", aesthetic), inner) for inner, _ in words.fields(str(name)))
        else:
            yield ("aes", aesthetic), name
    yield from ((("keep", name), name) for name in layer.keep)


def _in_stat(name: str | FieldRef, stat: Stat) -> Meaning | None:
    if isinstance(name, FieldRef):
        return None
    if (text := quoted_text(name)) is not None:
        return Meaning("text", text)
    if name in stat.own_columns():
        return Meaning("column", name)
    return Meaning("value", name) if name in stat.values or name in COMMON else None


def meaning_of(name: str | FieldRef, stat: Stat, study: Study) -> Meaning | Factor:
    """The stat's column or value; else `model`, `event` or `slice`; else a field of the data."""
    if isinstance(name, str) and name in _KEYS and name not in stat.own_columns():
        return _KEYS[name]
    if found := _in_stat(name, stat):
        return found
    if found_factor := field_factor(name, study):
        return found_factor
    if isinstance(name, FieldRef):
        raise no_such_field(name.field, study)
    if is_of_a_plugin(name):
        return Meaning("value", name)
    own = [*stat.own_columns(), *stat.values]
    hint = choices(name, [*own, *COMMON, *study.column_names]).partition("Choose")[0]
    raise SpecError(
        f"the stat {quoted(stat.name)} gives no {quoted(name)}, and the data has no such column. {hint}It gives "
        f"{listing(own, 60) or 'nothing of its own'}, besides `model` and the metrics."
    )


def no_such_field(name: str, study: Study) -> SpecError:
    labelled = [column for column, options in study.spec.fields.items() if options.label == name]
    if labelled:
        advice = f"That is the label of {quoted(labelled[0])}, and a mapping takes the column's own name."
    elif "~" in name:
        advice = "A grid of facets is written `facet: {rows: one, cols: other}`."
    else:
        advice = choices(name, study.column_names, "Its columns are")
    return SpecError(f"the data has no column {quoted(name)}. {advice}")


def _cutting(name: str | FieldRef) -> CutOptions:
    return name.only(CutOptions) if isinstance(name, FieldRef) else CutOptions()


def field_factor(name: str | FieldRef, study: Study) -> Factor | None:
    """`outcome` parts events from the rest. So does the outcome's own column, if it says no more than that."""
    outcome = Factor("outcome", study.labels.name if study.labels else study.spec.outcome_column or "")
    column = column_named(name)
    if name == "outcome" and study.outcome.has_events:
        return outcome
    if name == "outcome" and not study.has_column(column):
        column = study.spec.outcome_column or column
    if study.two_labels and study.is_outcome(column):
        return outcome
    if column in study.fields:
        return Factor("field", study.fields[column].name, _cutting(name))
    if study.has_column(column):
        # Why it could not be read is already among the problems.
        raise SpecError([])
    return None


def fields_mapped(spec: Spec) -> list[Mention]:
    """The names in a spec's mappings and facets that are no stat's, and so must be read from the data."""
    found = []
    for index, diagnostic in enumerate(spec.diagnostics or ()):
        assert isinstance(diagnostic, Diagnostic)
        at = ("diagnostics", index)
        names = [((*at, *place), name) for place, name in diagnostic.mapped()]
        for place, value in walk(diagnostic, at):
            if isinstance(value, LayerSpec) and value.stat:
                stat = as_stat(value.stat)
                names += [((*place, *inner), name) for inner, name in names_in(value) if not _in_stat(name, stat)]
            elif isinstance(value, PlotSpec):
                names += _shared_by_layers(value, place)
        for place, name in names:
            if name not in KEY_NAMES:
                found.append(Mention(column_named(name), place, _cutting(name)))
            if name == "outcome" and spec.outcome:
                found.append(Mention(spec.outcome.column, place, CutOptions()))
    return found


def _shared_by_layers(plot: PlotSpec, at: Location) -> list[tuple[Location, str | FieldRef]]:
    """A plot's facets and its `color`."""
    names = [(place, name) for place, value in walk(plot, at) if isinstance(value, FacetSpec) for name in value.names]
    if plot.color is not None:
        names.append(((*at, "color"), plot.color))
    stats = list(map(as_stat, plot.stats()))
    return [(place, name) for place, name in names if not all(_in_stat(name, stat) for stat in stats)]
