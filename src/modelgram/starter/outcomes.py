"""Chooses the column that holds what really happened. Its name and its values must agree."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..grammar.study.labels import obvious_event
from ..grammar.study.predicted import says_predicted
from . import evidence, names
from .evidence import CLEAR
from .matching import Match, match
from .names import OutcomeRank, ScoreRank
from .outputs import ModelOutput
from .sample import SampledColumn

_ENOUGH_ROWS = 50
"""With fewer, even a good model's association with its outcome may not be clear."""


@dataclass(frozen=True)
class Candidate:
    match: Match
    rank: OutcomeRank
    follows: bool
    """Whether it is exactly the likeliest class of the scores, or a cut of them."""
    other_classes: bool
    """Whether its labels are not those of the predicted class."""

    @property
    def column(self) -> SampledColumn:
        return self.match.outcome


def possible_outcomes(
    columns: list[SampledColumn], outputs: list[ModelOutput], predicted: list[SampledColumn]
) -> dict[SampledColumn, OutcomeRank]:
    """The columns that could be the outcome, with the likeliest names first."""
    scores = [score for output in outputs if output.rank for score in output.scores]
    score_names = [score.name for score in scores[:10]]
    has_x = any(column.name.casefold() == "x" for column in columns)
    ranks = {}
    for column in columns:
        if column in scores or column in predicted or says_predicted(column.name):
            continue
        if names.score_rank(column.name) == ScoreRank.PLAIN and not column.labels:
            continue
        if column.kind == "date" or column.expression or is_identifier(column):
            continue
        rank = names.outcome_rank(column.name, score_names)
        if column.name.casefold() == "y" and has_x and not column.labels:
            rank = OutcomeRank.NONE  # It may well be a coordinate.
        varies = len(column.distinct) > 1 and (column.numeric or column.labels)
        if rank or varies or _has_obvious_event(column):
            ranks[column] = rank
    return dict(sorted(ranks.items(), key=lambda item: (-item[1], _is_sas_copy(item[0]), len(item[0].labels) != 2)))


def is_identifier(column: SampledColumn) -> bool:
    if names.says_identifier(column.name) and len(column.distinct) > 2:
        return True
    if not column.whole or len(column.values) < 3:
        return False
    # Row numbers, of which a sample holds only some.
    steps = np.diff(column.values)
    return bool(np.all(steps == 1) or (names.squeezed(column.name) == "obs" and np.all(steps > 0)))


def _is_sas_copy(column: SampledColumn) -> bool:
    return column.name.startswith("F_") or column.name == "_FROM_"


def outcome_by_name(ranks: dict[SampledColumn, OutcomeRank]) -> SampledColumn | None:
    """Where there is no one score to set it against: the only column that is named as an outcome."""
    highest = max(ranks.values(), default=OutcomeRank.NONE)
    named = [column for column, rank in ranks.items() if rank == highest]
    if not highest or len(named) > 1:
        return None
    binary = [column for column in ranks if _has_obvious_event(column)]
    if highest == OutcomeRank.LIKELY and binary not in ([], named):
        return None
    return named[0]


def _has_obvious_event(column: SampledColumn) -> bool:
    return bool(column.labels and obvious_event(column.labels))


def candidates_for(
    output: ModelOutput, ranks: dict[SampledColumn, OutcomeRank], predicted: list[SampledColumn]
) -> list[Candidate]:
    """Each possible outcome set against the scores, the likeliest first."""
    scores = [score for score in output.scores if score.numeric]
    found = []
    for column, rank in ranks.items():
        if column in output.scores:
            continue
        matched = match(column, output.scores, predicted)
        follows = evidence.follows_from(column, scores) or evidence.follows_from(column, list(matched.scores.values()))
        if matched.named and not column.numeric and not obvious_event(column.labels):
            rank = max(rank, OutcomeRank.LIKELY)
        if follows and (names.says_class(column.name) or not names.outcome_rank(column.name, [])):
            rank = OutcomeRank.NONE
        if rank < OutcomeRank.TRUTH and _is_of_another_kind(matched, scores):
            rank = OutcomeRank.NONE
        found.append(Candidate(matched, rank, follows, _has_other_classes(column, predicted)))
    return sorted(found, key=_likeliest_first)


def _likeliest_first(candidate: Candidate) -> tuple[float, ...]:
    fit = candidate.match.fit
    return -candidate.rank, candidate.follows, candidate.other_classes, not fit.calibrated, -round(fit.z, 6)


def _has_other_classes(column: SampledColumn, predicted: list[SampledColumn]) -> bool:
    """Whether it has labels, and none of those that were predicted."""
    if not column.labels or not predicted:
        return False
    return all(column.labels.keys().isdisjoint(other.labels) for other in predicted)


def _is_of_another_kind(matched: Match, scores: list[SampledColumn]) -> bool:
    """Whether it is plainly no outcome for these scores, as `days_in_default` is none for a probability."""
    outcome = matched.outcome
    many_numbers = outcome.numeric and len(outcome.distinct) > 10
    return many_numbers and not matched.fit.z and all(score.within_0_and_1 for score in scores)


def choose(candidates: list[Candidate], output: ModelOutput) -> Match | None:
    """The outcome, if one candidate is plainly it."""
    if not candidates:
        return None
    best = _best_of_its_copies(candidates)
    rivals = [other for other in candidates if not _is_copy(other.column, best.column)]
    rivals = [other for other in rivals if other.rank or not (other.follows or other.other_classes)]
    if best.follows or (best.rank and any(other.rank >= best.rank for other in rivals)):
        return None
    if output.rank == ScoreRank.NONE:
        return _with_unnamed_score(best, rivals, output)
    if _is_label_as_score(best, output):
        return None
    identified = _name_holds(best, rivals) if best.rank else _values_identify_it(best, rivals)
    if not identified:
        return None
    if output.rank == ScoreRank.QUALIFIED and not best.match.doubt and _may_be_an_input(best.match):
        return replace(best.match, doubt="It may be one of the model's inputs.")
    return best.match


def _may_be_an_input(matched: Match) -> bool:
    """For a score with a name such as `credit_score`."""
    return matched.amount or not (matched.fit.calibrated or matched.fit.z > CLEAR)


def _best_of_its_copies(candidates: list[Candidate]) -> Candidate:
    """Of the first candidate and its recodings, one that the scores can be used with, under the first's rank."""
    first = candidates[0]
    copies = [other for other in candidates if _is_copy(other.column, first.column)]
    best = min(copies, key=lambda other: (bool(other.match.doubt), _is_sas_copy(other.column), not other.match.named))
    return replace(best, rank=first.rank)


def _is_copy(one: SampledColumn, other: SampledColumn) -> bool:
    if one is other:
        return True
    if one.numeric and other.numeric and len(one.distinct) > 2:
        return evidence.same_numbers(one.values, other.values)
    # Any two columns part the rows alike if each row has a value of its own.
    return len(one.labels) <= len(one.values) / 2 and evidence.same_classes(one, other)


def _name_holds(best: Candidate, rivals: list[Candidate]) -> bool:
    """Whether the values leave the choice by name standing."""
    fit = best.match.fit
    if best.rank > OutcomeRank.LIKELY:
        return abs(fit.z) > CLEAR or not _clear_fits(rivals)
    if fit.calibrated and fit.z > CLEAR and names.says_class(best.column.name):
        return True
    if _clear_fits(rivals):
        return False
    if fit.calibrated:
        return True
    alike = _comparable(best, rivals)
    if not alike:
        return fit.z > CLEAR or _is_alone(best, rivals) or bool(best.match.doubt)
    # Scores that only rank cannot tell the outcome from an input that goes with them too.
    if any(_has_obvious_event(other.column) and other.match.fit.z > CLEAR for other in alike):
        return False
    return abs(fit.z) > max(CLEAR, *(abs(other.match.fit.z) for other in alike))


def _values_identify_it(best: Candidate, rivals: list[Candidate]) -> bool:
    """For a column whose name says nothing.

    A model's inputs go with its score too, often more closely than the outcome does, and one may average to it by
    chance. So this must be the only column of its kind that goes with the score at all.
    """
    fit = best.match.fit
    if best.other_classes:
        return False
    if _is_alone(best, rivals) and fit.calibrated and not best.match.amount:
        return fit.z > 0
    if not rivals:
        return fit.z > CLEAR
    if not fit.calibrated or any(other.match.fit.calibrated for other in rivals):
        return False
    alike = _comparable(best, rivals)
    if best.match.amount:
        return fit.z > CLEAR and not any(_predicts(other.match) for other in alike)
    if not alike:
        return fit.z > CLEAR
    if not _has_obvious_event(best.column) and not best.match.named:
        return False
    return fit.z > 2 * CLEAR and all(abs(other.match.fit.z) < CLEAR for other in alike)


def _is_alone(best: Candidate, rivals: list[Candidate]) -> bool:
    """Whether there are too few rows to expect a clear fit, and no other column of its kind."""
    return len(best.column.values) < _ENOUGH_ROWS and not _comparable(best, rivals)


def _comparable(best: Candidate, rivals: list[Candidate]) -> list[Candidate]:
    """The rivals that these scores could be for."""
    if best.match.amount:
        return [other for other in rivals if other.match.amount and other.match.fit.z]
    return [other for other in rivals if 0 < len(other.column.labels) <= len(best.column.labels)]


def _clear_fits(candidates: Iterable[Candidate]) -> bool:
    return any(other.match.fit.calibrated and other.match.fit.z > CLEAR for other in candidates)


def _predicts(matched: Match) -> bool:
    return matched.amount and all(evidence.r_squared(matched.outcome, s) > 0 for s in matched.scores.values())


def _with_unnamed_score(best: Candidate, rivals: list[Candidate], output: ModelOutput) -> Match | None:
    """A column between 0 and 1 may be any share or rate, so it must be all that the data has to offer."""
    if not best.rank or not _name_holds(best, rivals):
        return None
    nothing_else = len(output.scores) > 1 or not any(other.column.numeric for other in rivals)
    if best.match.fit.calibrated and best.match.fit.z > CLEAR and nothing_else and not best.match.amount:
        return best.match
    return replace(best.match, doubt=best.match.doubt or "Its name does not say that it is one.")


def _is_label_as_score(best: Candidate, output: ModelOutput) -> bool:
    """Whether `Label` is the truth after all: a predicted amount varies less than its outcome."""
    (score, *_), outcome = output.scores, best.column
    if score.name != "Label":
        return False
    return not outcome.numeric or bool(np.nanstd(score.values) >= np.nanstd(outcome.values))
