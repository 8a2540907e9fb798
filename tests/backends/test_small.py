"""From 3.5 inches up, every built-in figure has all its text: none is clipped, cut short, hidden or dropped."""

import itertools
from functools import cache

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from scipy.special import expit
from support import BINARY, build, loans, rare_defaults

from modelgram.grammar import registry

SIZES = {"square": [3.5, 3.5], "column": 3.5, "wide": [5, 4]}
TWO = {"champion": "s", "challenger": "t"}


def scorer(rows):
    return expit(-5 + rows.x + 0.5 * rows.z)


@cache
def figures(case, size):
    """All the built-ins that draw, by id."""
    theme, words = {"size": SIZES[size]}, {"nouns": {"rows": "mortgages", "events": "defaults"}}
    if case == "amounts":
        diagnostics = ["decile", "residuals", "scatter", "lorenz", {"residuals": {"layout": "means", "id": "means"}}]
        data = loans(900).assign(amount=lambda d: 5000 * d.amount, expected=lambda d: 5000 * d.expected)
        report = build(data, *diagnostics, outcome="amount", score="expected", theme=theme, **words)
    elif case == "two models":
        points = {"segment": {"by": "k", "layout": "points"}}
        report = build(loans(900), *BINARY, points, "double_lift", models=TWO, theme=theme, **words)
    else:
        more = [{"marginal": {"features": "x", "sample_size": 50}}, {"roc": {"color": "region", "id": "by-region"}}]
        data = rare_defaults(8000).assign(s=scorer)
        report = build(data, *BINARY, *more, model=scorer, features=["x", "z"], theme=theme, **words)
    return {result.id: result for result in report if result._item.figure}


def visible_texts(page):
    """Ticks keep spare labels, which are never drawn."""
    spare = {id(label) for axes in page.axes for label in axes.xaxis.findobj(Text) + axes.yaxis.findobj(Text)}
    ticks = [label for axes in page.axes for label in (*axes.get_xticklabels(), *axes.get_yticklabels())]
    others = [text for text in page.findobj(Text) if id(text) not in spare]
    return [text for text in dict.fromkeys([*ticks, *others]) if text.get_visible() and text.get_text().strip()]


def squeezed(text):
    return "".join(text.replace(r"\$", "$").split())


def wanted_texts(figure):
    yield from (figure.heading.title, figure.heading.subtitle, figure.heading.footnote)
    for panel in figure.panels:
        for scale in (panel.x, panel.y, *(legend for legend in panel.legends if legend.shown)):
            yield scale.title
            yield from scale.levels
        for layer in panel.layers:
            yield from layer.frame.table[layer.mapping["label"]] if "label" in layer.mapping else ()


def faults_of(result):
    page = result.plot.draw()
    FigureCanvasAgg(page).draw()
    texts = visible_texts(page)
    # A text's box has room for the tallest letters, which few of them use.
    boxes = {text: text.get_window_extent().padded(-page.dpi / 50) for text in texts}
    shown = {squeezed(text.get_text()) for text in texts}
    yield from (
        f"dropped: {text}" for text in wanted_texts(result._item.figure) if text and squeezed(text) not in shown
    )
    yield from (f"cut short: {text}" for text in shown if "…" in text)
    yield from (f"noted: {note}" for note in result.notes if "room" in note or "shortened" in note)
    for text, box in boxes.items():
        frame = next((axes for axes in page.axes if text in axes.texts), page)
        if not (frame.bbox.contains(*box.min) and frame.bbox.contains(*box.max)):
            yield f"clipped: {text.get_text()}"
    upright = [text for text in texts if not text.get_rotation() % 90]
    for one, other in itertools.combinations(upright, 2):
        if boxes[one].overlaps(boxes[other]):
            yield f"overprinted: {one.get_text()} and {other.get_text()}"
    for axes in page.axes:
        for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
            if len(labels) > 1 and sum(label.get_visible() for label in labels) < 2:
                yield f"an axis has one label of {[label.get_text() for label in labels]}"


CASES = [(case, size) for case in ("rare events", "two models", "amounts") for size in SIZES]


@pytest.mark.parametrize(("case", "size"), CASES)
def test_no_text_is_clipped_cut_short_or_dropped(case, size):
    faults = {name: list(faults_of(result)) for name, result in figures(case, size).items()}
    assert {name: own for name, own in faults.items() if own} == {}
    assert {result._item.figure.size[0] for result in figures(case, size).values()} == {np.ravel(SIZES[size])[0]}


def test_every_built_in_is_tried():
    tried = {result.kind for case, _ in CASES for result in figures(case, "square").values()}
    assert set(registry.known("diagnostic")) - tried == {"plot", "summary", "lift_table"}


def test_lost_text_would_be_found():
    data = loans(900).assign(g=lambda d: [f"a rather long name, number {row % 40}" for row in range(len(d))])
    (result,) = build(data, {"compare": {"by": "g", "size": [3.5, 3.5], "theme": {"base_size": 11}}})
    assert {fault.partition(":")[0] for fault in faults_of(result)} >= {"dropped", "cut short", "noted"}
