"""Expands the spec's diagnostics into plots, and checks each against the data before anything is computed."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .. import registry
from ..common import words
from ..common.spelling import canonical, fold
from ..errors import Location, Problems, SpecError, choices, listing, quoted
from ..spec.diagnostic import Diagnostic, Plot, Scope
from ..spec.layers import Layer
from ..spec.options import ColumnName, walk
from ..study.group import Slice
from ..study.opening import Study
from ..study.study import ModelFacts, Setting
from . import values
from .marks import names_in

_STANDARD_BINARY = ("summary", "decile", "ks", "roc", "sensitivity_specificity", "lift_table", "lift", "gains", "smear")
_STANDARD_CONTINUOUS = ("summary", "decile", "residuals", "lorenz")


@dataclass(frozen=True)
class AddedMetric:
    """A metric that one of a plot's stats adds to the report."""

    stat: str
    """The stat's identity."""
    plain_name: str
    name: str
    """Its name in the report: the plain one, unless that stands for something else there."""
    stands_in: bool
    """Whether it also takes the plain name, for models and slices that the first of its kind does not cover."""


@dataclass(frozen=True)
class Planned:
    plot: Plot
    source: Diagnostic
    at: Location
    models: list[str]
    cells: list[Slice | None]
    notes: list[str]
    metrics: list[AddedMetric] = field(default_factory=list)


def plan(study: Study) -> list[Planned]:
    setting, problems = study.setting, study.problems
    planned: list[Planned] = []
    if study.spec.diagnostics is None:
        for name in _STANDARD_BINARY if setting.binary else _STANDARD_CONTINUOUS:
            options = {"overlay": ["calibration", "lift", "capture"]} if name == "smear" else {}
            try:
                planned += _expand(registry.diagnostics()[name].model_validate(options), (), study)
            except SpecError as error:
                study.rows.notes.append(f"The standard set leaves out {error}")
    for index, diagnostic in enumerate(study.spec.diagnostics or ()):
        if all(value in setting.fields for _, value in walk(diagnostic) if isinstance(value, ColumnName)):
            with problems.gather("diagnostics", index):
                planned += _expand(diagnostic, ("diagnostics", index), study)
    seen = {"metrics"}
    for item in planned:
        if (name := str(item.plot.id).lower()) in seen:
            problems.add(f"the id {quoted(item.plot.id)} is taken. Give this diagnostic an `id` of its own.", *item.at)
        seen.add(name)
    _name_metrics(planned, setting)
    count = sum(len(item.cells) for item in planned) * len(setting.targets)
    if count > study.spec.max_figures:
        problems.add(
            f"this spec would make {count:,} figures and tables, from {len(planned):,} diagnostics, "
            f"{len(study.slices):,} slices "
            f"and {words.plural(len(setting.targets), 'event')}; the limit is {study.spec.max_figures:,}. Narrow "
            "diagnostics with "
            "`in: whole`, pool slices as in `slices: [{by: field, max_levels: 10}]`, or raise `max_figures`.",
            "slices" if study.slices else "diagnostics",
        )
    return planned


class _Method(NamedTuple):
    """How a metric is worked out. Metrics that differ in this measure different things, and cannot share a name."""

    options: str
    level: float
    interval: str


def _name_metrics(planned: list[Planned], setting: Setting) -> None:
    taken: dict[str, _Method] = {}
    for item in planned:
        plot = item.plot
        for stat in plot.stats():
            level, interval = plot.level or setting.spec.level, plot.interval or setting.spec.interval
            method = _Method(stat.model_dump_json(), level, interval)
            for plain_name in stat.metric_names(setting):
                name = next(name for name in _names_for(plain_name, plot) if taken.get(name, method) == method)
                taken[name] = method
                stands_in = name != plain_name and taken[plain_name].options == method.options
                item.metrics.append(AddedMetric(stat.identity, plain_name, name, stands_in))


def _names_for(metric: str, plot: Plot) -> Iterator[str]:
    """`psi`, then `drift.psi`, and for more stats of the same plot `drift.2.psi` and so on."""
    yield metric
    yield f"{plot.id}.{metric}"
    for number in itertools.count(2):
        yield f"{plot.id}.{number}.{metric}"


def models_in(scope: Scope, setting: Setting, at: Location) -> list[str]:
    for name in scope.models or ():
        if name not in setting.models:
            raise SpecError(
                f"there is no model {quoted(name)}. {choices(name, setting.models, 'The models are')}", *at, "models"
            )
    return list(dict.fromkeys(scope.models or setting.models))


def cells_in(scope: Scope, slices: list[Slice], at: Location) -> list[Slice | None]:
    """The slices that a scope names; None stands for the whole."""
    if scope.within is None or scope.within == "whole":
        return [None, *(slices if scope.within is None else [])]
    if not slices:
        raise SpecError("`in` picks among slices, and the spec has no `slices`.", *at, "in")
    if scope.within == "each":
        return list(slices)
    found: list[Slice | None] = []
    for name, levels in scope.within.items():
        own = [part for part in slices if fold(part.field) == fold(name)]
        if not own:
            raise SpecError(
                f"{quoted(name)} is not sliced. {choices(name, (part.field for part in slices), '`slices` has')}",
                *at,
                "in",
            )
        for level in levels:
            matches = [part for part in own if part.level == level] or [
                part for part in own if canonical(part.level) == canonical(level)
            ]
            if len(matches) != 1:
                raise SpecError(
                    f"{quoted(name)} has no slice {quoted(level)}. {choices(level, (p.level for p in own))}", *at, "in"
                )
            found += matches
    return list(dict.fromkeys(found))


def _expand(diagnostic: Diagnostic, at: Location, study: Study) -> list[Planned]:
    setting = study.setting
    narrowed = replace(setting, models={name: setting.models[name] for name in models_in(diagnostic, setting, at)})
    cells = cells_in(diagnostic, study.slices, at)
    plots = diagnostic.expand(narrowed)
    _check_names(diagnostic, plots, at)
    served = [_served(plot, models_in(plot, setting, at), setting, diagnostic.name) for plot in plots]
    notes = [
        f"{quoted(name)} is left out: "
        f"{_why_not(model, not any('callable' in stat.needs for stat in plots[0].stats()))}."
        for name, model in narrowed.models.items()
        if not any(name in models for models in served)
    ]
    return [Planned(plot, diagnostic, at, models, cells, notes) for plot, models in zip(plots, served, strict=True)]


def _why_not(model: ModelFacts, compared: bool) -> str:
    if compared and not model.calibrated:
        return (
            f"its score {'is `reversed`' if model.reversed else 'is not on the scale of the outcome'}, so it only ranks"
        )
    return "it does not take these features" if model.scorer else "the model itself is not given"


def _served(plot: Plot, models: list[str], setting: Setting, kind: str) -> list[str]:
    """Those of the models that all of the plot's stats can serve."""
    for stat in plot.stats():
        name = quoted(stat.name if kind == "plot" else kind)
        if "binary" in stat.needs and not setting.binary:
            why = "with `exposure` it is a total" if setting.spec.exposure else "this one is continuous"
            raise SpecError(f"{name}: it needs a binary outcome, and {why}.")
        if "continuous" in stat.needs and setting.binary:
            raise SpecError(f"{name}: it needs a continuous outcome, and this one is binary.")
        if "never negative" in stat.needs and not setting.never_negative:
            raise SpecError(f"{name}: it takes shares of the outcome, and this one is sometimes negative.")
        first = setting.models[models[0]]
        if "calibrated" in stat.needs and not (models := [m for m in models if setting.models[m].calibrated]):
            why = f"for {quoted(first.name)} {_why_not(first, True)}"
            raise SpecError(
                f"{name}: it compares scores with outcomes, which needs a probability or a prediction, and {why}."
            )
        if "callable" in stat.needs and not (models := [m for m in models if setting.models[m].scorer]):
            raise SpecError(f"{name}: it scores rows again, so it needs the model itself. Add `model: FILE`.")
    if len(models) < 2 and any(stat.input == "pair" for stat in plot.stats()):
        raise SpecError(f"{quoted(kind)}: it compares two models that do more than rank. List them under `models`.")
    return models


def _check_names(diagnostic: Diagnostic, plots: list[Plot], at: Location) -> None:
    """Every name in the user's own mappings and templates must be one that the stats give."""
    problems = Problems()
    stats = [stat for plot in plots for stat in plot.stats()]
    named = [*dict.fromkeys(name for stat in stats for name in stat.values)]

    def require(names: Iterable[str], own: list[str], owner: str, place: Location) -> None:
        for name in names:
            if name not in own and name not in values.COMMON:
                hint = choices(name, [*own, *values.COMMON]).partition("Choose")[0]
                problems.add(
                    f"{owner} no {quoted(name)}. {hint}It gives {listing(own, 60) or 'nothing of its own'}, "
                    "besides `model` and the metrics.",
                    *place,
                )

    for place, value in walk(diagnostic, at):
        if isinstance(value, Layer) and value.stat:
            own, owner = [*value.stat.columns, *value.stat.values], f"the stat {quoted(value.stat.name)} gives"
            for aesthetic, source in value.aes.items():
                require(names_in(aesthetic, source), own, owner, (*place, "aes", aesthetic))
                col = (values.COMMON | value.stat.values | value.stat.columns).get(source)
                if aesthetic == "alpha" and source in value.stat.columns:
                    problems.add(
                        "`alpha` takes a constant or one of the stat's values, not a column.", *place, "aes", aesthetic
                    )
                elif aesthetic in ("alpha", "size", "slope", "intercept") and (
                    col.unit == "text" if col else not source.isidentifier()
                ):
                    problems.add(
                        f"{quoted(aesthetic)} needs a number, and {quoted(source)} is text.", *place, "aes", aesthetic
                    )
            require(value.keep, own, owner, (*place, "keep"))
        elif isinstance(value, str) and place[-2:] == ("facet", "by"):
            require([value], [name for stat in stats for name in stat.columns], "this figure has", place)
        elif isinstance(value, str) and (place[len(at) :] in (("title",), ("caption",)) or "labels" in place[-2:]):
            require(
                [name for name, _ in words.fields(value)],
                named,
                "for a brace write `{{`; as a template, this figure has",
                place,
            )
    problems.check()
