"""Expands the spec's diagnostics into plots, and checks each against the data before anything is computed."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .. import registry
from ..common import words
from ..diagnostics.base import Diagnostic
from ..errors import Location, Problems, SpecError, quoted
from ..results import Slice
from ..spec.diagnostic import PlotSpec
from ..spec.options import ColumnName, choose, walk
from ..stats.base import Stat
from ..study.split import SLICE, Splitter
from ..study.study import ModelFacts, Study
from .mappings import MappedPlot, map_plot
from .meanings import as_stat
from .scopes import models_in, slices_in
from .validation import check_levels, check_names, check_scales, shadowed_columns


@dataclass(frozen=True)
class AddedMetric:
    """A metric that one of a plot's stats adds to the report."""

    stat: Stat
    plain_name: str
    name: str
    """Its name in the report: the plain one, unless that stands for something else there."""
    stands_in: bool
    """Whether it also takes the plain name, for models and slices that the first of its kind does not cover."""

    @property
    def has_interval(self) -> bool:
        return f"{self.plain_name}_low" in self.stat.values


@dataclass(frozen=True)
class Planned:
    plot: PlotSpec
    mapped: MappedPlot
    source: Diagnostic
    at: Location
    models: list[str]
    slices: list[Slice | None]
    """Those that it covers; None stands for the whole."""
    notes: list[str]
    metrics: list[AddedMetric] = field(default_factory=list)

    @property
    def compares_slices(self) -> bool:
        return any(SLICE in call.factors for call in self.mapped.calls)

    @property
    def uses_every_score(self) -> bool:
        """Whether it can be made for rows that have no outcome yet."""
        return all(call.stat.uses_every_score for call in self.mapped.calls)

    @property
    def pages(self) -> list[Slice | None]:
        """The slices that each get a figure."""
        return [None] if self.compares_slices else self.slices


def plan(splitter: Splitter, problems: Problems) -> list[Planned]:
    study = splitter.study
    planned = _standard_set(splitter) if study.spec.diagnostics is None else []
    for index, diagnostic in enumerate(study.spec.diagnostics or ()):
        assert isinstance(diagnostic, Diagnostic)
        if all(value in study.fields for _, value in walk(diagnostic) if isinstance(value, ColumnName)):
            with problems.gather("diagnostics", index):
                planned += _expand(diagnostic, ("diagnostics", index), splitter)
    _check_ids(planned, problems)
    _name_metrics(planned, study)
    _check_count(planned, splitter, problems)
    return planned


def _standard_set(splitter: Splitter) -> list[Planned]:
    planned = []
    for entry in splitter.study.outcome.standard_set:
        diagnostic = choose("diagnostic", entry)
        assert isinstance(diagnostic, Diagnostic)
        try:
            planned += _expand(diagnostic, (), splitter)
        except SpecError as error:
            splitter.study.rows.notes.append(f"The standard set leaves out {error}")
    return planned


def _check_ids(planned: list[Planned], problems: Problems) -> None:
    seen = {"metrics"}
    for item in planned:
        if (name := str(item.plot.id).lower()) in seen:
            problems.add(f"the id {quoted(item.plot.id)} is taken. Give this diagnostic an `id` of its own.", *item.at)
        seen.add(name)


def _check_count(planned: list[Planned], splitter: Splitter, problems: Problems) -> None:
    study = splitter.study
    count = sum(len(item.pages) * (1 if item.mapped.all_events else len(study.targets)) for item in planned)
    if count > study.spec.max_figures:
        problems.add(
            f"this spec would make {count:,} figures and tables, from {len(planned):,} diagnostics, "
            f"{len(splitter.slices):,} slices and {words.plural(len(study.targets), 'event')}; the limit is "
            f"{study.spec.max_figures:,}. Narrow diagnostics with `in: whole`, pool slices as in "
            "`slices: [{by: field, max_levels: 10}]`, or raise `max_figures`.",
            "slices" if splitter.slices else "diagnostics",
        )


class _Method(NamedTuple):
    """How a metric is worked out. Metrics that differ in this measure different things, and cannot share a name."""

    options: dict[str, object]
    level: float
    interval: str


def _name_metrics(planned: list[Planned], study: Study) -> None:
    taken: dict[str, _Method] = {}
    for item in planned:
        plot = item.plot
        for stat in map(as_stat, plot.stats()):
            method = _Method(dict(stat), plot.level or study.spec.level, plot.interval or study.spec.interval)
            for plain_name in stat.metric_names(study):
                name = next(name for name in _names_for(plain_name, plot) if taken.get(name, method) == method)
                taken[name] = method
                stands_in = name != plain_name and taken[plain_name].options == method.options
                item.metrics.append(AddedMetric(stat, plain_name, name, stands_in))


def _names_for(metric: str, plot: PlotSpec) -> Iterator[str]:
    """`psi`, then `drift.psi`, and for more stats of the same plot `drift.2.psi` and so on."""
    yield metric
    yield f"{plot.id}.{metric}"
    for number in itertools.count(2):
        yield f"{plot.id}.{number}.{metric}"


def _expand(diagnostic: Diagnostic, at: Location, splitter: Splitter) -> list[Planned]:
    study = splitter.study
    chosen = {name: study.models[name] for name in models_in(diagnostic, study, at)}
    slices = slices_in(diagnostic, splitter.slices, at)
    plots = diagnostic.expand(replace(study, models=chosen))
    check_names(diagnostic, plots, study, at)
    served = [_served(plot, models_in(plot, study, at), study, diagnostic.called) for plot in plots]
    rescores = any("callable" in as_stat(stat).own_needs() for stat in plots[0].stats())
    notes = [
        f"{quoted(name)} is left out: {_why_not(model, compared=not rescores)}."
        for name, model in chosen.items()
        if not any(name in models for models in served)
    ]
    notes += shadowed_columns(diagnostic, study)
    if diagnostic.is_recipe and diagnostic.called in registry.known("diagnostic"):
        notes.append(f"{quoted(diagnostic.called)} is the spec's own recipe here, and not the diagnostic of that name.")
    planned = []
    for plot, models in zip(plots, served, strict=True):
        if study.several and len(models) == 1:
            plot = _naming_its_model(plot, diagnostic)
        item = Planned(plot, map_plot(plot, models, study), diagnostic, at, models, slices, notes)
        if not item.uses_every_score:
            item = replace(item, slices=list(filter(splitter.has, slices)))
        if item.compares_slices and not any(slices):
            raise SpecError(
                "`slice` sets the slices side by side, and there are none here. Add `slices`, or map a field."
            )
        check_scales(item.mapped, diagnostic, at)
        check_levels(item.mapped, splitter)
        planned.append(item)
    return planned


def _naming_its_model(plot: PlotSpec, diagnostic: Diagnostic) -> PlotSpec:
    """One model of several has no legend to say which it is, so the title does; but the user's title stands."""
    is_users = diagnostic.title is not None or diagnostic.name == "plot"
    if is_users or not plot.title or "{model}" in plot.title:
        return plot
    return plot.model_copy(update={"title": f"{plot.title}, for {{model}}"})


def _why_not(model: ModelFacts, compared: bool) -> str:
    if compared and not model.calibrated:
        why = "is `reversed`" if model.reversed else "is not on the scale of the outcome"
        return f"its score {why}, so it only ranks"
    return "it does not take these features" if model.scorer else "the model itself is not given"


def _served(plot: PlotSpec, models: list[str], study: Study, kind: str) -> list[str]:
    """Those of the models that all of the plot's stats can serve."""
    stats = list(map(as_stat, plot.stats()))
    for stat in stats:
        models = _served_by(stat, models, study, quoted(stat.name if kind == "plot" else kind))
    for stat in stats:
        if len(models) < 2 and "a first model" in stat.own_needs():
            raise SpecError(
                f"{quoted(kind)}: it sets a model against the first, so it needs two; found {len(models)} that it can "
                "use. List them under `models`."
            )
        stat.check(replace(study, models={name: study.models[name] for name in models}))
    return models


def _served_by(stat: Stat, models: list[str], study: Study, name: str) -> list[str]:
    if stat.needs_outcome() and (reason := study.outcome.why_not("an outcome")):
        raise SpecError(f"{name}: {reason}.")
    for need in stat.own_needs():
        if need == "calibrated":
            first = study.models[models[0]]
            if not (models := [model for model in models if study.models[model].calibrated]):
                raise SpecError(
                    f"{name}: it compares scores with outcomes, which needs a probability or a prediction, and for "
                    f"{quoted(first.name)} {_why_not(first, compared=True)}."
                )
        elif need == "callable":
            if not (models := [model for model in models if study.models[model].scorer]):
                raise SpecError(f"{name}: it scores rows again, so it needs the model itself. Add `model: FILE`.")
        elif need != "a first model" and (reason := study.outcome.why_not(need)):
            raise SpecError(f"{name}: {reason}.")
    return models
