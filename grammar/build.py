"""From a spec to its results: validate, open the data, expand, tally, compute, lay out."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from .common.names import slugs
from .common.version import __version__
from .compile import checks, figures, values
from .compile.compute import Computed
from .compile.plan import AddedMetric, Planned, plan
from .errors import Problems, SpecError, quoted
from .read.sourcing import Inputs, Sourcing
from .results import Compiled, Item, Measurement, Section
from .spec.document import Document, to_yaml
from .spec.load import validate
from .stats import metrics
from .stats.base import Col, Metric
from .stats.metrics import METRICS, measure
from .study.group import Cell, View, by_field, by_score
from .study.opening import Study, open_study

Ready = Callable[[Item], None]
"""Handed each item as soon as it is finished, so that it can be drawn while the next is worked out."""
Progress = Callable[[str, int, int], None]
"""Told what is under way, how many steps are done, and how many there are."""


@contextmanager
def opened(document: Document, inputs: Inputs) -> Iterator[tuple[Sourcing, Study, list[Planned], list[checks.Rule]]]:
    """The spec on its data, expanded. Every fault that is found, here or in the block, is raised with its place."""
    spec, found = validate(document)
    problems = Problems(found)
    with ExitStack() as stack, np.errstate(all="ignore"), problems.gather():
        sourcing = Sourcing(inputs, problems, stack)
        study = open_study(spec, sourcing)
        planned = plan(study)
        rules = checks.rules(study, planned)
        if not problems:
            yield sourcing, study, planned, rules
    if problems:
        raise SpecError(
            sorted(
                map(document.place, problems), key=lambda p: [int(n) for n in p.place.split(":")[-2:] if n.isdigit()]
            )
        )


def compile_spec(
    document: Document,
    inputs: Inputs,
    name: str,
    ready: Ready | None = lambda _: None,
    progress: Progress | None = None,
) -> Compiled:
    """Without `ready`, no figure is laid out."""
    tell = progress or (lambda *_: None)
    tell("Reading", 0, 1)
    with opened(document, inputs) as (sourcing, study, planned, rules), _tallying(study, planned):
        sections = _sections(study)
        for index, (section, cell) in enumerate(sections):
            tell("Computing", index, len(sections))
            _fill(section, cell, planned, rules, study.problems, ready)
            cell.known.clear()
            study.problems.check()
        spec = study.spec
        return Compiled(
            name,
            spec.title or name,
            spec.description,
            str(spec.outcome.column),
            _about(study),
            document.text,
            {
                "modelgram": __version__,
                "spec": {"sha256": hashlib.sha256(document.text.encode(errors="replace")).hexdigest()},
            }
            | sourcing.traced(),
            sourcing.patterns,
            sourcing.digests(),
            replace(study.rows, notes=list(dict.fromkeys(study.rows.notes))),
            {model.name: model.color for model in study.setting.models.values()},
            [section for section, _ in sections],
        )


def expand(document: Document, inputs: Inputs) -> str:
    """The spec with every diagnostic written out as a `plot`."""
    with opened(document, inputs) as (_, _, planned, _):
        return to_yaml(document.root.plain() | {"diagnostics": [{"plot": item.plot.typed()} for item in planned]})


def _tallying(study: Study, planned: list[Planned]) -> AbstractContextManager[None]:
    """Makes the requests that are known in advance, so that they share a pass and overlap with the stats."""
    setting = study.setting
    rankings = [by_score(setting, target, model) for target in setting.targets for model in setting.models]
    keys = [key for item in planned for stat in item.plot.stats() for key in stat.keys_wanted(setting)]
    return study.store.working_ahead([*rankings, *metrics.requests(setting)], [by_field(setting, key) for key in keys])


def _sections(study: Study) -> list[tuple[Section, Cell]]:
    targets = study.setting.targets
    events = slugs(str(target.event) for target in targets) if len(targets) > 1 else {}
    fields = slugs(part.field for part in study.slices)
    levels = {name: slugs(part.level for part in study.slices if part.field == name) for name in fields}
    found = []
    for part in [None, *study.slices]:
        for target in targets:
            names = [
                events.get(str(target.event)),
                *([fields[part.field], levels[part.field][part.level]] if part else []),
            ]
            labels = [f"{target.event} against the rest" if events else "", str(part or "")]
            section = Section(
                target.event, part, "--".join(filter(None, names)), ", ".join(filter(None, labels)) or "All rows"
            )
            found.append((section, Cell(study.setting, study.store, target, part, study.references)))
    return found


def _fill(
    section: Section,
    cell: Cell,
    planned: list[Planned],
    rules: list[checks.Rule],
    problems: Problems,
    ready: Ready | None,
) -> None:
    setting = cell.setting
    first = next(iter(setting.models.values()))
    views = {
        name: View(cell, model, first, setting.spec.level, setting.spec.interval)
        for name, model in setting.models.items()
    }
    measured = {name: dict(view.once(measure).metrics) for name, view in views.items()}
    for item in planned:
        if cell.slice in item.cells:
            with problems.gather(*item.at):
                computed = _compute(item, views)
                section.items.append(_item(item, section, computed, draw=ready is not None))
                if ready:
                    ready(section.items[-1])
                _keep_metrics(computed, item.metrics, measured)
    for name, view in views.items():
        section.notes += view.once(measure).notes
        for metric in measured[name].values():
            col = METRICS.get(metric.name, Col(metric.name))
            section.measurements.append(
                Measurement(name, metric, col.title, values.format_of(col.unit, setting.binary, view.model.calibrated))
            )
    section.notes = list(dict.fromkeys(section.notes + cell.notes))
    section.verdicts = [
        checks.judge(rule.check, views[name], measured)
        for rule in rules
        if cell.slice in rule.cells
        for name in rule.models
    ]


def _compute(item: Planned, views: dict[str, View]) -> Computed:
    plot, first = item.plot, views[item.models[0]]
    own: dict[str, Any] = {
        "first": first.model,
        "level": plot.level or first.level,
        "method": plot.interval or first.method,
    }
    computed = Computed({name: replace(views[name], **own) for name in item.models})
    for stat in plot.stats():
        computed.run(stat, item.models[1:] if stat.input == "pair" else item.models)
    return computed


def _keep_metrics(computed: Computed, added: list[AddedMetric], measured: dict[str, dict[str, Metric]]) -> None:
    for wanted in added:
        for model, result in computed.results[wanted.stat].items():
            for metric in result.metrics:
                if metric.name == wanted.plain_name:
                    measured[model][wanted.name] = replace(metric, name=wanted.name)
                    if wanted.stands_in:
                        measured[model].setdefault(wanted.plain_name, metric)


def _item(item: Planned, section: Section, computed: Computed, draw: bool) -> Item:
    plot, grid = item.plot, item.plot.grid()
    setting, labels = next(iter(computed.views.values())).setting, grid[0][0].labels
    title = computed.short(plot.title or "") or str(plot.id)
    sentences = computed.lines(plot.caption or "") or (computed.notes[-1:] if plot.caption else computed.undefined[:1])
    # Past two models, a sentence for each would crowd out the figure.
    sentences = sentences if len(sentences) <= 2 else sentences[:1]
    figure = None
    if draw and plot.draws:
        intervals = any({"low", "high"} & set(layer.aes.values()) for layer in plot.all_layers())
        footnotes = [computed.short(labels.footnote or ""), computed.short("{independence}") * intervals]
        if setting.binary and not setting.spec.nouns.events and len(setting.targets) == 1:
            footnotes.append(f"Event: {setting.spec.outcome.column} = {section.event}.")
        heading = figures.Heading(
            f"{title} ({section.label})" if section.name else title,
            "; ".join(text for part in (labels.subtitle or "").split("; ") for text in computed.lines(part)),
            "\n".join(filter(None, [*sentences, " ".join(dict.fromkeys(filter(None, footnotes)))])),
        )
        figure = figures.build(grid, computed, heading, plot.size, plot.theme or setting.spec.theme)
    stat = plot.stats()[0]
    return Item(
        str(plot.id),
        item.source.name,
        "--".join(filter(None, [plot.id, section.name])),
        section.event,
        section.slice,
        title,
        " ".join(sentences),
        plot.reading,
        list(dict.fromkeys(item.notes + computed.notes)),
        computed.sheet(stat),
        any(layer.geom == "table" and layer.stat == stat for layer in plot.all_layers()),
        figure,
        item.source.entry(),
    )


def _about(study: Study) -> str:
    spec, setting = study.spec, study.setting
    outcome, (target, *others) = quoted(spec.outcome.column), setting.targets
    if not setting.binary:
        about = f"The outcome is {outcome}" + f" = {quoted(target.counted)}" * bool(target.counted)
    elif others:
        about = f"Each class of {outcome} is assessed against the rest"
    else:
        about = f"The event is {outcome} = {quoted(target.event)}, against {quoted(target.others)}"
    weighted = (
        f", weighted by {quoted(spec.weight)}"
        if spec.weight
        else f", over the exposure {quoted(spec.exposure)}"
        if spec.exposure
        else ""
    )
    return f"{about}{weighted}."
