"""Fills a report's sections: for each event in each slice, its metrics, its figures and its checks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from ..common.names import slugs
from ..errors import Problems
from ..results import Estimate, Item, Measurement, Section
from ..stats.base import Col, StatResult
from ..stats.metric import format_of
from ..stats.metrics import METRICS, estimate, measure, metric_col
from ..study.group import Assessment
from ..study.split import Page, Splitter
from ..study.study import Study
from . import checks
from .compute import apply
from .items import item_of
from .plan import Planned
from .plugins import metrics_named

Ready = Callable[[Item], None]
"""Handed each item as soon as it is finished, so that it can be drawn while the next is worked out."""
_ALL_CLASSES = "all-classes"


def sections_of(splitter: Splitter, planned: list[Planned]) -> list[tuple[Section, Page]]:
    """Empty sections, in order. A slice's figures that cover all classes, if it has any, come before each class."""
    targets, slices = splitter.study.targets, splitter.slices
    events = slugs([*(str(target.event) for target in targets), _ALL_CLASSES]) if len(targets) > 1 else {}
    fields = slugs(part.field for part in slices)
    levels = {name: slugs(part.level for part in slices if part.field == name) for name in fields}
    found = []
    for part in [None, *slices]:
        place = [fields[part.field], levels[part.field][part.level]] if part else []
        where = [str(part)] if part else []
        if any(item.mapped.all_events and part in item.pages for item in planned):
            name = "--".join([events[_ALL_CLASSES], *place])
            found.append((Section(None, part, name, ", ".join(["All classes", *where])), Page(tuple(targets), part)))
        for target in targets:
            names = [events[str(target.event)], *place] if events else place
            labels = [f"{target.event} against the rest", *where] if events else where
            section = Section(target.event, part, "--".join(names), ", ".join(labels) or "All rows")
            found.append((section, Page((target,), part)))
    return found


def assessments_for(item: Planned, study: Study) -> list[Assessment]:
    level, method = item.plot.level or study.spec.level, item.plot.interval or study.spec.interval
    return [Assessment(study.models[name], study.models[item.models[0]], level, method) for name in item.models]


@dataclass(frozen=True)
class SectionFiller:
    splitter: Splitter
    planned: list[Planned]
    rules: list[checks.Rule]
    problems: Problems
    ready: Ready | None
    """Without it, no figure is made."""

    def fill(self, section: Section, page: Page) -> None:
        for item in self.planned:
            if page.slice in item.pages and item.mapped.all_events == (len(page.targets) > 1):
                with self.problems.gather(*item.at):
                    self._add_item(section, item, page)
        self.problems.check()
        if len(page.targets) == 1:
            self._measure(section, page)
        self.splitter.forget()

    def _add_item(self, section: Section, item: Planned, page: Page) -> None:
        if item.compares_slices:
            page = replace(page, compared_slices=tuple(filter(None, item.slices)))
        assessments = assessments_for(item, self.splitter.study)
        section.items.append(item_of(item, section, page, assessments, self.splitter, draw=self.ready is not None))
        if self.ready:
            self.ready(section.items[-1])

    def _measure(self, section: Section, page: Page) -> None:
        has_outcomes = self.splitter.has(page.slice)
        splitter = self.splitter if has_outcomes else self.splitter.for_every_score(page.slice)
        study = splitter.study
        first = next(iter(study.models.values()))
        groups = {
            name: splitter.whole(
                page.targets[0], page.slice, Assessment(model, first, study.spec.level, study.spec.interval)
            )
            for name, model in study.models.items()
        }
        measured = {name: dict(measure(group).metrics) for name, group in groups.items()}
        notes = [note for group in groups.values() for note in measure(group).notes]
        for name, group in groups.items():
            for own in self._plugged_metrics:
                measured[name][own], more = estimate(group, own)
                notes += more
        for item in self.planned:
            if page.slice in item.slices:
                with self.problems.gather(*item.at):
                    self._add_metrics(item, page, measured)
        self.problems.check()
        for name, group in groups.items():
            for metric in measured[name].values():
                col = self._col(metric.name)
                section.measurements.append(Measurement(name, metric, col.title, format_of(group, col)))
        section.verdicts = [
            checks.judge(rule.limit, groups[name], measured)
            for rule in self.rules
            if page.slice in rule.slices and (has_outcomes or rule.is_of_scores)
            for name in rule.models
        ]
        if not has_outcomes:
            notes.append("No row here has an outcome yet, so only the stability of the scores is measured and checked.")
        section.notes = list(dict.fromkeys([*notes, *groups[first.name].subset.notes]))

    @cached_property
    def _plugged_metrics(self) -> list[str]:
        return metrics_named(self.splitter.study.spec, self.planned)

    def _col(self, metric: str) -> Col:
        if metric in METRICS or metric in self._plugged_metrics:
            return metric_col(metric)
        own = (added.stat.values.get(metric) for item in self.planned for added in item.metrics if added.name == metric)
        return next(own, None) or Col(metric)

    def _add_metrics(self, item: Planned, page: Page, measured: dict[str, dict[str, Estimate]]) -> None:
        """They are of all the section's rows, however the figure splits them."""
        for wanted in item.metrics:
            splitter = self.splitter.for_every_score(page.slice) if wanted.stat.uses_every_score else self.splitter
            for assessment in assessments_for(item, splitter.study):
                result = apply(splitter.whole(page.targets[0], page.slice, assessment), wanted.stat)
                own = measured[assessment.model.name]
                for metric in result.metrics if isinstance(result, StatResult) else ():
                    if metric.name == wanted.plain_name:
                        own[wanted.name] = replace(metric, name=wanted.name)
                        if wanted.stands_in:
                            own.setdefault(wanted.plain_name, metric)
