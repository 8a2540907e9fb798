"""From a spec to its results: validate, open the data, plan, and fill each section."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace

import numpy as np

from .common.version import __version__
from .compile import checks
from .compile.figures import font_of
from .compile.meanings import fields_mapped
from .compile.plan import Planned, plan
from .compile.plugins import plugins_used
from .compile.sections import Ready, SectionFiller, sections_of
from .errors import Problems, SpecError
from .read.sourcing import Inputs, Sourcing
from .results import Compiled, Section
from .spec.document import Document, to_yaml
from .spec.load import validate, written_out
from .spec.options import walk
from .spec.root import Spec
from .spec.theme import ThemeSpec
from .stats import metrics
from .study.opening import open_study
from .study.split import Splitter

__all__ = ["Progress", "Ready", "compile_spec", "expand"]

Progress = Callable[[str, int, int], None]
"""Told what is under way, how many steps are done, and how many there are."""


@dataclass(frozen=True)
class _Opened:
    sourcing: Sourcing
    splitter: Splitter
    planned: list[Planned]
    rules: list[checks.Rule]


@contextmanager
def _opened(document: Document, inputs: Inputs) -> Iterator[_Opened]:
    """The spec on its data, expanded. Every fault that is found, here or in the block, is raised with its place."""
    spec, found = validate(document)
    problems = Problems(found)
    with ExitStack() as stack, np.errstate(all="ignore"), problems.gather():
        sourcing = Sourcing(inputs, problems, stack)
        sourcing.trace_extended(document.extended)
        splitter = open_study(spec, fields_mapped(spec), document.inherited("fields"), sourcing)
        splitter.study.rows.notes += [*document.notes, *inputs.notes]
        planned = plan(splitter, problems)
        rules = checks.rules(splitter, planned, problems)
        sourcing.trace_plugins(plugins_used(spec, planned))
        if not problems:
            yield _Opened(sourcing, splitter, planned, rules)
    if problems:
        placed = map(document.place, problems)
        raise SpecError(sorted(placed, key=lambda p: [int(n) for n in p.place.split(":")[-2:] if n.isdigit()]))


def compile_spec(
    document: Document,
    inputs: Inputs,
    name: str,
    ready: Ready | None = lambda _: None,
    progress: Progress = lambda *_: None,
) -> Compiled:
    """Without `ready`, no figure is made."""
    progress("Reading", 0, 1)
    document = written_out(document, inputs.base)
    with _opened(document, inputs) as opened, _tallying(opened):
        if ready:
            _require_fonts(opened.splitter.study.spec)
        filler = SectionFiller(opened.splitter, opened.planned, opened.rules, opened.sourcing.problems, ready)
        sections = sections_of(opened.splitter, opened.planned)
        for index, (section, page) in enumerate(sections):
            progress("Computing", index, len(sections))
            filler.fill(section, page)
        return _report(name, document, opened, [section for section, _ in sections])


def expand(document: Document, inputs: Inputs) -> str:
    """The spec with every diagnostic written out as a `plot`."""
    document = written_out(document, inputs.base)
    with _opened(document, inputs) as opened:
        plots = [{"plot": item.plot.typed()} for item in opened.planned]
        return to_yaml(document.root.plain() | {"diagnostics": plots})


def _require_fonts(spec: Spec) -> None:
    """Only drawing needs them, so that numbers can be checked on any machine."""
    problems = Problems()
    for at, look in walk(spec):
        if isinstance(look, ThemeSpec):
            with problems.gather(*at, "font"):
                font_of(look)
    problems.check()


def _tallying(opened: _Opened) -> AbstractContextManager[None]:
    """Makes the requests that are known in advance, so that they share a pass and overlap with the stats."""
    study = opened.splitter.study
    rankings = [study.by_score(target, model) for target in study.targets for model in study.models]
    calls = [call for item in opened.planned for call in item.mapped.calls if not call.splits_by_field]
    fields = [study.by_field(key) for call in calls for key in call.stat.keys_wanted(study)]
    return opened.splitter.populations.current.working_ahead([*rankings, *metrics.requests(study)], fields)


def _report(name: str, document: Document, opened: _Opened, sections: list[Section]) -> Compiled:
    study, sourcing = opened.splitter.study, opened.sourcing
    digest = hashlib.sha256(document.text.encode(errors="replace")).hexdigest()
    return Compiled(
        name,
        study.spec.title or name,
        study.spec.description,
        study.spec.outcome_column or "",
        study.outcome.about(study.targets),
        document.text,
        {"modelgram": __version__, "spec": {"sha256": digest}} | sourcing.traced(),
        sourcing.patterns,
        sourcing.digests(),
        replace(study.rows, notes=list(dict.fromkeys(study.rows.notes))),
        {model.name: model.color for model in study.models.values()},
        sections,
    )
