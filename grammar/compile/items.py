"""One diagnostic on one page: its table, its words and its figure."""

from typing import Any

from ..figure import Heading
from ..results import Item, Section, Sheet
from ..stats.base import Col
from ..stats.metric import format_of
from ..study.group import Assessment
from ..study.split import Page, Splitter
from .captions import Wording
from .compute import Stacked, compute, factor_title
from .figures import build_figure
from .frames import FrameMaker
from .plan import Planned


def item_of(
    planned: Planned, section: Section, page: Page, assessments: list[Assessment], splitter: Splitter, draw: bool
) -> Item:
    plot, study = planned.plot, splitter.study
    stacks = compute(planned.mapped, page, assessments, splitter)
    wording, table = Wording(list(stacks.values()), study), next(iter(stacks.values()))
    notes = [*planned.notes, *(note for stacked in stacks.values() for note in stacked.notes)]
    title, caption = wording.short(plot.title or ""), _caption(plot.caption, wording)
    figure = None
    if draw and plot.draws:
        look = plot.look(study.spec.theme)
        frames = FrameMaker(stacks, wording, splitter, page, notes, look.shades)
        heading = _heading(planned, title, section, wording)
        figure = build_figure(planned.mapped, frames, heading, caption, look, plot.aspect)
    return Item(
        str(plot.id),
        planned.source.called,
        "--".join(filter(None, [plot.id, section.name])),
        section.event,
        section.slice,
        "" if plot.title == "" else title or str(plot.id),
        caption,
        plot.reading,
        list(dict.fromkeys(notes)),
        _sheet(table, wording, page),
        any(layer.spec.geom == "table" and layer.call == table.call for layer in planned.mapped.layers),
        figure,
        planned.source.entry(),
    )


def _caption(template: str | None, wording: Wording) -> str:
    """Where there is nothing to say, the reason stands in."""
    if text := wording.caption(template or ""):
        return text
    table = wording.stacks[0]
    if table.withheld and not table.defined:
        return "Every group has too few rows to be shown."
    if template:
        return wording.why_blank(template)
    return table.pieces[0].reason if table.pieces and not table.defined else ""


def _heading(planned: Planned, title: str, section: Section, wording: Wording) -> Heading:
    labels, study = planned.mapped.grid[0][0].spec.labels, wording.study
    subtitle = wording.subtitle(labels.subtitle or "")
    footnote = wording.short(labels.footnote or "")
    names = [name for layer in planned.plot.all_layers() for name in layer.aes.values() if isinstance(name, str)]
    draws_intervals = any(name.rpartition("_")[2] in ("low", "high") for name in names)
    quotes_intervals = (
        subtitle and "{auc_interval}" in str(labels.subtitle) and wording.short("{auc_interval}").strip(" /")
    )
    assumption = wording.short("{independence}") if draws_intervals or quotes_intervals else ""
    footnotes = [footnote, "" if assumption in footnote else assumption, study.outcome.footnote(study.targets)]
    place = section.label if section.name and (section.event or section.slice) else ""
    return Heading(
        f"{title} ({place})" if title and place else title or place, subtitle, " ".join(filter(None, footnotes))
    )


def _sheet(stacked: Stacked, wording: Wording, page: Page) -> Sheet:
    keys = {name: factor_title(factor, wording.study, page) for factor, name in stacked.key_columns.items()}
    own = [name for name in stacked.table if name not in (*keys, *stacked.stat.working, "unit")]
    titles = keys | {name: wording.short(stacked.col(name).title) or name for name in own}
    formats = dict.fromkeys(keys, "text") | {name: _formats(stacked, stacked.col(name)) for name in own}
    return Sheet({name: stacked.table[name] for name in titles}, titles, formats, tuple(keys))


def _formats(stacked: Stacked, col: Col) -> Any:
    """One for the column, or one for each row where they differ."""
    groups = [piece.group for piece in stacked.defined]
    if col.unit == "varies" and groups:
        units = stacked.table["unit"]
        return [format_of(groups[owner], Col("", unit)) for owner, unit in zip(stacked.owners, units, strict=True)]
    styles = [format_of(group, col) for group in groups]
    return [styles[owner] for owner in stacked.owners] if len(set(styles)) > 1 else stacked.format(col)
