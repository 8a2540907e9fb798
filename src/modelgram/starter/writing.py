"""Writes a proposal as commented YAML, in which the user's names and labels stay text."""

import re
from collections.abc import Iterable

from ..grammar.study.labels import obvious_event
from .names import score_rank
from .outcomes import is_identifier
from .proposal import Proposal, Question
from .sample import SampledColumn

SCHEMA = "modelgram.schema.json"
_PLAIN = re.compile(r"\.?[A-Za-z_][\w./-]*")
_NOT_TEXT = {"null", "true", "false", "yes", "no", "on", "off", ".inf", ".nan"}
"""What an editor's YAML reader takes for something else."""
_MOST_LISTED = 12


def spec_text(title: str, path: str, proposal: Proposal, columns: list[SampledColumn]) -> str:
    derived = _derived_names(proposal, columns)
    sections = [
        [f"# yaml-language-server: $schema={SCHEMA}", f"title: {_text(title)}", *_data(path, derived)],
        _outcome(proposal, derived),
        _score(proposal, derived),
        _counts(proposal),
        _clusters(proposal),
        *(_question(question, derived) for question in proposal.questions if question.key not in ("outcome", "score")),
        _suggestions(proposal, columns),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _text(text: str) -> str:
    """A YAML scalar on one line, so that it is as safe in a comment as in a value."""
    if _PLAIN.fullmatch(text) and text.casefold() not in _NOT_TEXT:
        return text
    if text.isprintable() and '"' in text:
        return "'" + text.replace("'", "''") + "'"
    return '"' + "".join(map(_escaped, text)) + '"'


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    if character.isprintable():
        return character
    return f"\\u{ord(character):04x}" if ord(character) <= 0xFFFF else f"\\U{ord(character):08x}"


def _listed(texts: Iterable[str], most: int = _MOST_LISTED) -> str:
    texts = list(texts)
    shown = ", ".join(map(_text, texts[:most]))
    return f"{shown} and {len(texts) - most:,} more" if len(texts) > most else shown


def _derived_names(proposal: Proposal, columns: list[SampledColumn]) -> dict[SampledColumn, str]:
    """A name for each column that the spec must make, which hides none of the file's."""
    asked = [column for question in proposal.questions for column in question.candidates[:_MOST_LISTED]]
    taken = {column.name.strip().casefold() for column in columns if not column.expression}
    derived = {}
    for column in [*proposal.scores.values(), proposal.outcome, proposal.out_of, *asked]:
        if column and column.expression and column not in derived:
            name = column.name
            while name.casefold() in taken:
                name += "_"
            taken.add(name.casefold())
            derived[column] = name
    return derived


def _data(path: str, derived: dict[SampledColumn, str]) -> list[str]:
    if not derived:
        return [f"data: {_text(path)}"]
    made = [f"    {_text(name)}: {_text(column.expression)}" for column, name in derived.items()]
    return ["data:", f"  path: {_text(path)}", "  columns:", *made]


def _question(question: Question, derived: dict[SampledColumn, str]) -> list[str]:
    lines = [f"# {question.text}"]
    if not question.candidates:
        return [*lines, f"# {question.key}: COLUMN"]
    candidates = _listed(derived.get(column, column.name) for column in question.candidates)
    return [*lines, f"# {question.key}: COLUMN   # perhaps {candidates}"]


def _asked(proposal: Proposal, key: str) -> Question | None:
    return next((question for question in proposal.questions if question.key == key), None)


def _outcome(proposal: Proposal, derived: dict[SampledColumn, str]) -> list[str]:
    heading, outcome = "# What really happened.", proposal.outcome
    if question := _asked(proposal, "outcome"):
        return [heading, *_question(question, {})]
    assert outcome is not None
    name = _text(derived.get(outcome, outcome.name))
    if proposal.out_of:
        cases = _text(derived.get(proposal.out_of, proposal.out_of.name))
        option = f"out_of: {cases}   # the outcome counts the events among this many cases"
    elif proposal.needs_event:
        option = f"# positive: LABEL   # name the event: {_listed(map(outcome.spelling, outcome.labels))}"
    elif proposal.amount and outcome.whole and len(outcome.distinct) <= 10:
        option = "type: continuous"
    elif not proposal.amount and len(proposal.scores) == 1 and not obvious_event(outcome.labels):
        option = f"positive: {_text(outcome.spelling(next(iter(proposal.scores))))}   # the class that the score is for"
    else:
        return [heading, f"outcome: {name}"]
    return [heading, "outcome:", f"  column: {name}", f"  {option}"]


def _score(proposal: Proposal, derived: dict[SampledColumn, str]) -> list[str]:
    heading = "# The model's prediction. Add `reversed: true` if low scores mean that the event is likelier."
    if question := _asked(proposal, "score"):
        other_ways = "# Or give one for each class, as `score: {CLASS: COLUMN}`; or a saved model, as `model: FILE`."
        return [heading, *_question(question, derived), other_ways]
    assert proposal.outcome is not None
    scores = {label: _text(derived.get(column, column.name)) for label, column in proposal.scores.items()}
    if len(scores) == 1:
        lines = [f"score: {next(iter(scores.values()))}"]
    else:
        heading = "# The model's prediction for each class."
        lines = ["score:", *(f"  {_text(proposal.outcome.spelling(label))}: {name}" for label, name in scores.items())]
    if proposal.questions:
        return [heading, "# Answer what is asked below, and then uncomment this.", *(f"# {line}" for line in lines)]
    return [heading, *lines]


def _counts(proposal: Proposal) -> list[str]:
    if not proposal.count:
        return []
    return ["# Each row stands for this many cases.", f"count: {_text(proposal.count.name)}"]


def _clusters(proposal: Proposal) -> list[str]:
    if not proposal.cluster:
        return []
    comment = "# Rows that share this are not independent, and intervals allow for that. If they are, write `[]`."
    return [comment, f"cluster: {_text(proposal.cluster.name)}"]


def _suggestions(proposal: Proposal, columns: list[SampledColumn]) -> list[str]:
    used = [proposal.outcome, proposal.count, proposal.out_of, *proposal.scores.values()]
    others = [column for column in columns if column not in used and _could_be_field(column)]
    few = [column.name for column in others if len(column.distinct) <= 10]
    fields = [column.name for column in others if column.kind != "text" or len(column.distinct) <= 60]
    dates = [column.name for column in others if column.kind == "date"]
    lines = ["# nouns: {rows: loans, events: defaults}   # your own words, for the captions"]
    if not _asked(proposal, "slices"):
        lines.append(f"# slices: [{_listed(few[:1]) or 'FIELD'}]   # everything again for each level")
    lines += [
        "",
        "# Without `diagnostics`, the standard set is built. To choose your own:",
        "# diagnostics:",
        "#   - summary",
        "#   - decile",
        f"#   - segment: {{by: [{_listed(fields[:4]) or 'FIELD'}]}}",
    ]
    if dates:
        lines.append(f"#   - trend: {{by: {_text(dates[0])}, period: month}}")
    return [
        *lines,
        "",
        "# A failed check gives exit status 1.",
        "# checks:",
        "#   - {metric: actual_over_expected, min: 0.9, max: 1.1}",
    ]


def _could_be_field(column: SampledColumn) -> bool:
    return len(column.distinct) > 1 and not is_identifier(column) and not score_rank(column.name)
