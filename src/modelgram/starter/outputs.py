"""Finds what a model wrote among the columns: its scores, and its predicted classes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..grammar.common.spelling import words_of
from ..grammar.study.predicted import says_predicted
from . import evidence, names
from .names import ScoreRank
from .sample import SampledColumn

_FEW_CLASSES = 10
_MOST_COMPARED = 30
"""Past this many columns that are named as scores, they are listed and not compared in pairs."""
_DECIMAL = re.compile(r"\d[.,]\d")


@dataclass(frozen=True)
class ModelOutput:
    """One model's scores: a single column, or one for each class."""

    scores: list[SampledColumn]
    rank: ScoreRank

    @property
    def could_be_probability(self) -> bool:
        return all(score.within_0_and_1 or not score.numeric for score in self.scores)

    def outranks(self, other: "ModelOutput") -> bool:
        """Whether this is the likelier to be the model's, by its name or its values, and the less likely by neither."""
        own, others = (self.rank, self.could_be_probability), (other.rank, other.could_be_probability)
        return own != others and own[0] >= others[0] and own[1] >= others[1]


def predicted_classes(columns: list[SampledColumn]) -> list[SampledColumn]:
    """The columns of labels that are named as predictions."""
    found = []
    for column in columns:
        if not column.labels or column.expression or _is_spoilt_number(column):
            continue
        if column.numeric and len(column.labels) > _FEW_CLASSES:
            continue
        if says_predicted(column.name) or any(_is_label_of(column, score) for score in columns):
            found.append(column)
    return found


def _is_label_of(column: SampledColumn, score: SampledColumn) -> bool:
    """Whether a name that says `predicted` only beside this score is borne out by the values."""
    if column.name != "Label" or not score.numeric or not says_predicted(column.name, [score.name]):
        return False
    return bool(evidence.cut_order(column, score)) or evidence.could_be_confidence(score, column)


def find_outputs(columns: list[SampledColumn], predicted: list[SampledColumn]) -> list[ModelOutput]:
    """Each set of columns that could be a model's scores, with those that only repeat another left out."""
    columns = [column for column in columns if column not in predicted and not names.says_identifier(column.name)]
    class_sets = _class_sets(columns)
    outputs = [ModelOutput(scores, _rank_of_set(scores, columns + predicted)) for scores in class_sets]
    in_sets = {score for scores in class_sets for score in scores}
    for column in columns:
        rank = _rank_of_column(column, columns)
        if column not in in_sets and _could_be_score(column) and (rank or column.probability):
            outputs.append(ModelOutput([column], rank))
    return _without_repeats(_without_sas_variants(outputs))


def likeliest_outputs(outputs: list[ModelOutput]) -> list[ModelOutput]:
    """Those that no other outranks. A column that is not named as a score gives way to any that plainly is."""
    if any(output.rank == ScoreRank.PLAIN for output in outputs):
        outputs = [output for output in outputs if output.rank]
    one_of_each_kind = {(output.rank, output.could_be_probability): output for output in outputs}.values()
    return [output for output in outputs if not any(other.outranks(output) for other in one_of_each_kind)]


def _could_be_score(column: SampledColumn) -> bool:
    """A column that cannot be read counts too, so that no other is silently taken in its place."""
    if column.numeric:
        return len(column.distinct) > (2 if column.whole else 1)
    return column.kind == "unread" or _is_spoilt_number(column)


def _is_spoilt_number(column: SampledColumn) -> bool:
    if column.kind != "text" or len(column.distinct) <= 3:
        return False
    first = column.distinct[:100]
    return sum(bool(_DECIMAL.search(text)) for text in first) > len(first) / 2


def _rank_of_column(column: SampledColumn, columns: list[SampledColumn]) -> ScoreRank:
    """Two tools give a predicted amount a name that others give the outcome: PyCaret before version 3, and mlr3."""
    if column.numeric and not column.whole:
        if column.name == "response" and any(other.name == "truth" for other in columns):
            return ScoreRank.PLAIN
        if column.name == "Label" and column is columns[-1] and not any(_is_plain_score(c) for c in columns):
            return ScoreRank.PLAIN
    return names.score_rank(column.name)


def _is_plain_score(column: SampledColumn) -> bool:
    return names.score_rank(column.name) == ScoreRank.PLAIN


def _rank_of_set(scores: list[SampledColumn], columns: list[SampledColumn]) -> ScoreRank:
    """caret and H2O name each score for its class and nothing else."""
    own = {names.squeezed(score.name) for score in scores}
    for column in columns:
        if len(column.labels) > 1 and {names.squeezed(column.spelling(label)) for label in column.labels} <= own:
            return ScoreRank.PLAIN
    return ScoreRank.PLAIN if any(names.score_rank(score.name) for score in scores) else ScoreRank.NONE


def _class_sets(columns: list[SampledColumn]) -> list[list[SampledColumn]]:
    """The sets of columns that add up to 1 in every row."""
    found: list[list[SampledColumn]] = []
    taken: set[SampledColumn] = set()
    for scores in _possible_sets([column for column in columns if column.within_0_and_1]):
        if len(scores) > 1 and taken.isdisjoint(scores) and evidence.add_up_to_one(scores):
            found.append(scores)
            taken.update(scores)
    return found


def _possible_sets(shares: list[SampledColumn]) -> Iterator[list[SampledColumn]]:
    """Columns whose names start alike, then neighbours, then any that are left."""
    families: dict[tuple[str, ...], list[SampledColumn]] = {}
    for column in shares:
        words = words_of(column.name)
        for length in range(1, len(words)):
            families.setdefault(tuple(words[:length]), []).append(column)
    yield from families.values()

    fractions = [column for column in shares if column.probability]
    totals = np.cumsum([0, *(column.values[column.present].mean() for column in fractions)])
    for start in range(len(fractions)):
        # The longest run comes first, since a rare class adds almost nothing to the total.
        for end in np.flatnonzero(np.abs(totals - totals[start] - 1) < 0.02)[::-1]:
            yield fractions[start:end]

    named = [column for column in fractions if names.score_rank(column.name)]
    yield named
    yield from map(list, combinations((named or fractions)[:_MOST_COMPARED], 2))
    yield fractions


def _without_sas_variants(outputs: list[ModelOutput]) -> list[ModelOutput]:
    """Beside `P_BAD1`, SAS writes `V_BAD1` from the validation rows and `Q_BAD1` before priors are applied."""
    posteriors = {score.name[2:] for output in outputs for score in output.scores if score.name.startswith("P_")}
    variants = {prefix + name for name in posteriors for prefix in ("V_", "Q_")}
    return [output for output in outputs if output.scores[0].name not in variants]


def _without_repeats(outputs: list[ModelOutput]) -> list[ModelOutput]:
    named = sorted(
        (output for output in outputs if output.rank), key=lambda output: (-len(output.scores), -output.rank)
    )
    if len(named) > _MOST_COMPARED:
        return outputs
    kept: list[ModelOutput] = []
    for output in named:
        if not any(_repeats(output, earlier) for earlier in kept):
            kept.append(output)
    return [output for output in outputs if output in kept or not output.rank]


def _repeats(output: ModelOutput, other: ModelOutput) -> bool:
    """Whether each score is one of the other's, or the highest of them."""
    if not all(score.numeric for score in output.scores + other.scores):
        return False
    known = [score.values for score in other.scores]
    known.append(np.max(known, axis=0))
    return all(any(evidence.same_numbers(score.values, values) for values in known) for score in output.scores)
