"""Decides what a first spec says, and what it asks."""

from dataclasses import dataclass, field, replace

from ..grammar.study.clusters import FEWEST_IDENTIFIED, coarseness, is_identifier
from ..grammar.study.labels import obvious_event
from . import names, outcomes, tallies
from .matching import NO_CLASS, Match
from .outputs import ModelOutput, find_outputs, likeliest_outputs, predicted_classes
from .sample import SampledColumn


@dataclass(frozen=True)
class Question:
    text: str
    candidates: list[SampledColumn]
    key: str
    """The key of the spec that takes the answer."""


@dataclass(frozen=True)
class Proposal:
    outcome: SampledColumn | None = None
    amount: bool = False
    scores: dict[str, SampledColumn] = field(default_factory=dict)
    """By the canonical label of their class, or under `NO_CLASS`."""
    count: SampledColumn | None = None
    out_of: SampledColumn | None = None
    cluster: SampledColumn | None = None
    questions: list[Question] = field(default_factory=list)
    """While there is one, the spec is written so that it does not build."""

    @property
    def needs_event(self) -> bool:
        """Whether the user has yet to say which label is the event."""
        if self.outcome is None or self.amount or not self.outcome.labels or obvious_event(self.outcome.labels):
            return False
        if self.outcome.numeric and len(self.outcome.labels) > 2:
            return False  # These may be counts, and the question about the score covers them.
        return set(self.scores) <= {NO_CLASS}

    @property
    def complete(self) -> bool:
        return not self.questions and not self.needs_event


def propose(columns: list[SampledColumn]) -> Proposal:
    return replace(_outcome_and_score(columns), cluster=_cluster(columns))


def _cluster(columns: list[SampledColumn]) -> SampledColumn | None:
    """The finest identifier that repeats, as `build` would choose it."""
    named = [column for column in columns if is_identifier(column.name) and not column.expression]
    repeating = [own for own in named if FEWEST_IDENTIFIED <= len(own.distinct) < own.present.sum()]
    return min(repeating, key=lambda own: coarseness(own.name, len(own.distinct), own.present.sum()), default=None)


def _outcome_and_score(columns: list[SampledColumn]) -> Proposal:
    predicted = predicted_classes(columns)
    likeliest = likeliest_outputs(find_outputs(columns, predicted))
    ranks = outcomes.possible_outcomes(columns, likeliest, predicted)
    if len(likeliest) != 1:
        return _without_a_score(columns, likeliest, ranks)

    (output,) = likeliest
    if output.rank and len(output.scores) == 1 and (tally := tallies.find_tally(columns, output.scores[0])):
        return _ask_about_mixing(_of_tally(tally, output.scores[0], columns), columns)

    candidates = outcomes.candidates_for(output, ranks, predicted)
    chosen = outcomes.choose(candidates, output)
    if chosen is None:
        return _without_an_outcome(candidates, output)
    if chosen.doubt:
        question = Question(f"Is this the score? {chosen.doubt}", output.scores, "score")
        return Proposal(chosen.outcome, _is_plain_amount(chosen.outcome), questions=[question])
    return _ask_about_mixing(_ask_about_weights(chosen, columns), columns)


def _is_plain_amount(outcome: SampledColumn | None) -> bool:
    return outcome is not None and outcome.numeric and len(outcome.distinct) > 10


def _without_a_score(
    columns: list[SampledColumn], outputs: list[ModelOutput], ranks: dict[SampledColumn, names.OutcomeRank]
) -> Proposal:
    outcome = outcomes.outcome_by_name(ranks)
    scores = [score for output in outputs for score in output.scores]
    if not scores:
        numbers = [column for column in columns if column.numeric and not outcomes.is_identifier(column)]
        scores = sorted((c for c in numbers if c is not outcome), key=lambda column: -names.score_rank(column.name))
    questions = [Question("Which column is the score? For several, use `models`.", scores, "score")]
    if outcome is None:
        questions.append(Question("Which column is the outcome?", list(ranks), "outcome"))
    return Proposal(outcome, _is_plain_amount(outcome), questions=questions)


def _without_an_outcome(candidates: list[outcomes.Candidate], output: ModelOutput) -> Proposal:
    """The score is asked for too, since the class that it is for depends on the outcome."""
    text = "Which column is the outcome?"
    if not candidates:
        text += " Every column looks like a prediction or an identifier."
    elif candidates[0].follows:
        text += " The first follows exactly from the score, as a predicted class does."
    text += " If none is known yet, leave this out, and only the scores are described."
    return Proposal(
        questions=[
            Question(text, [candidate.column for candidate in candidates], "outcome"),
            Question("Is this the score of that outcome?", output.scores, "score"),
        ]
    )


def _of_tally(tally: tallies.AggregatedTable, score: SampledColumn, columns: list[SampledColumn]) -> Proposal:
    if tally.event:
        return Proposal(tally.outcome, scores={tally.event: score}, count=tally.cases)
    if exposures := [column for column in columns if column.numeric and names.says_exposure(column.name)]:
        cases = tally.cases.name
        text = f"Is the score a rate for each unit of exposure? If it is a chance, give the outcome `out_of: {cases}`."
        return Proposal(tally.outcome, True, {NO_CLASS: score}, questions=[Question(text, exposures, "exposure")])
    return Proposal(tally.outcome, amount=True, scores={NO_CLASS: score}, out_of=tally.cases)


def _ask_about_weights(chosen: Match, columns: list[SampledColumn]) -> Proposal:
    proposal = Proposal(chosen.outcome, chosen.amount, chosen.scores)
    others = [column for column in columns if column is not chosen.outcome and column not in chosen.scores.values()]
    weights = tallies.possible_weights(others, chosen.outcome)
    if not weights:
        return proposal
    if any(names.says_exposure(column.name) for column in weights):
        text = "Is the score a rate for each unit of exposure? If not, leave this out, or make it a `weight`."
        return replace(proposal, questions=[Question(text, weights, "exposure")])
    text = "Does a column weight the rows? If it counts identical rows, write `count`; if neither, leave this out."
    return replace(proposal, questions=[Question(text, weights, "weight")])


def _ask_about_mixing(proposal: Proposal, columns: list[SampledColumn]) -> Proposal:
    mixing = tallies.mixing_columns(columns)
    if not mixing:
        return proposal
    text = "Do the rows mix several models or samples? If so, set them apart, or pick one with `data.where`."
    return replace(proposal, questions=[*proposal.questions, Question(text, mixing, "slices")])
