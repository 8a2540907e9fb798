"""Sets a model's scores against one possible outcome: which class each score is for, and how well they fit."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..grammar.common.spelling import words_of
from ..grammar.engines import sql
from ..grammar.study.labels import obvious_event
from . import evidence, names
from .evidence import CLEAR, Fit
from .sample import SampledColumn

NO_CLASS = ""
"""In place of a class, for the score of an amount or of an event that the user has yet to name."""
_OTHER_SPELLINGS = {"1": ["1", "1.0", "true"], "0": ["0", "0.0", "false"]}


@dataclass(frozen=True)
class Match:
    outcome: SampledColumn
    scores: dict[str, SampledColumn] = field(default_factory=dict)
    """By the canonical label of their class."""
    fit: Fit = field(default_factory=Fit)
    doubt: str = ""
    """Why the scores cannot be used as they are."""
    amount: bool = False
    named: bool = False
    """Whether the scores' names, or a predicted class, tie the scores to the outcome's labels."""


def match(outcome: SampledColumn, scores: list[SampledColumn], predicted: list[SampledColumn]) -> Match:
    if not all(score.numeric for score in scores):
        return Match(outcome, doubt="It cannot be read as numbers, or two columns have its name. Mend the data first.")
    if len(outcome.distinct) < 2:
        return Match(outcome, doubt="The outcome cannot be read, or has only one value, so nothing bears it out.")
    predicted = [column for column in predicted if column.labels.keys() <= outcome.labels.keys()]
    if len(scores) > 1:
        return _match_classes(outcome, scores, predicted)
    if len(outcome.labels) == 2:
        return _match_event(outcome, scores[0], predicted)
    if outcome.numeric and not (predicted and outcome.labels):
        return _match_amount(outcome, scores[0])
    return Match(outcome, doubt="Several classes need a score each. Or give one score, and `positive` for its event.")


def _match_amount(outcome: SampledColumn, score: SampledColumn) -> Match:
    found = Match(outcome, {NO_CLASS: score}, evidence.fit_of_amount(outcome, score), amount=True)
    out_of_range = score.within_0_and_1 and not (outcome.within_0_and_1 or outcome.whole)
    # A prediction of the logarithm is far too small, however well it ranks.
    level, predicted_level = np.nanmean(outcome.values), np.nanmean(score.values)
    out_of_range |= outcome.distinct[0] >= 0 and not level / 3 <= predicted_level <= level * 3
    if out_of_range or evidence.r_squared(outcome, score) < -1 or found.fit.z <= 0:
        return replace(found, fit=Fit(), doubt="It is not on the outcome's scale, or does not rise with it.")
    if outcome.whole and score.whole and np.mean(outcome.values == score.values) > 0.2:
        return replace(found, doubt="It looks like a predicted class, and several classes need a score each.")
    mostly_0_or_1 = np.isin(outcome.values[outcome.present], (0, 1)).mean() > 0.95
    if mostly_0_or_1 or (outcome.whole and score.within_0_and_1):
        return replace(found, doubt="Is it a chance or a mean? Give the outcome `positive`, or `type: continuous`.")
    return found


def _match_event(outcome: SampledColumn, score: SampledColumn, predicted: list[SampledColumn]) -> Match:
    """One score, for an outcome of two classes."""
    cuts = [order for column in predicted if (order := evidence.cut_order(column, score))]
    never_below_half = score.probability and score.distinct[0] >= 0.5
    for column in predicted:
        if evidence.could_be_confidence(score, column) and not evidence.cut_order(column, score):
            return _match_confidence(outcome, score, column, certain=never_below_half)
    shown = _class_in_name(outcome, score) or (cuts[0][-1] if cuts else None)
    if label := shown or obvious_event(outcome.labels):
        found = replace(_with_scores(outcome, _for_the_event(outcome, label, score)), named=bool(shown))
    else:
        fits = [evidence.fit_of_class(outcome, label, score) for label in outcome.labels]
        found = Match(outcome, {NO_CLASS: score}, max(fits, key=lambda fit: fit.z))
    if never_below_half or (names.says_confidence(score.name) and not cuts):
        return replace(found, doubt="It may be the confidence in the predicted class, and not the event's chance.")
    return found


def _for_the_event(outcome: SampledColumn, label: str, score: SampledColumn) -> dict[str, SampledColumn]:
    """The chance of `no` is turned into the chance of `yes`. Any other class can be the event as it is."""
    event = obvious_event(outcome.labels)
    if event in (None, label):
        return {label: score}
    if score.within_0_and_1:
        return {str(event): SampledColumn("p", "number", 1 - score.values, f"1 - {score.sql}")}
    return {str(event): score}


def _match_confidence(outcome: SampledColumn, score: SampledColumn, predicted: SampledColumn, certain: bool) -> Match:
    """Turns the chance of the predicted class into the chance of each class."""
    event = obvious_event(outcome.labels)
    chances = {}
    for label in [event] if event else outcome.labels:
        values, cases = np.full(len(score.values), np.nan), []
        for other in predicted.labels:
            rows = predicted.has(other)
            values[rows] = score.values[rows] if other == label else 1 - score.values[rows]
            chance = score.sql if other == label else f"1 - {score.sql}"
            cases.append(f"when {_is_class(predicted, other)} then {chance}")
        name = "p" if event else f"p_{names.squeezed(label)}"
        # Rounding keeps 1 - 0.7 tied with 0.3.
        chances[label] = SampledColumn(name, "number", values.round(12), f"round(case {' '.join(cases)} end, 12)")
    found = replace(_with_scores(outcome, chances), named=True)
    as_it_is = max(abs(evidence.fit_of_class(outcome, label, score).z) for label in outcome.labels)
    if not certain and found.fit.z <= as_it_is:
        return replace(found, doubt="It may be the confidence in the predicted class, or the event's chance.")
    return found


def _is_class(column: SampledColumn, label: str) -> str:
    if column.kind == "text":
        return " or ".join(f"{column.sql} = {sql.text(spelling)}" for spelling in column.labels[label])
    return f"{column.sql} = {column.spelling(label)}"


def _match_classes(outcome: SampledColumn, scores: list[SampledColumn], predicted: list[SampledColumn]) -> Match:
    """A score for each class."""
    if by_name := _classes_by_name(outcome, scores):
        found = _with_scores(outcome, by_name, least_z=-2)
        if any(_contradicts(column, by_name) for column in predicted):
            return replace(found, doubt="The predicted class says that these scores are for other classes.")
        return replace(found, named=True)
    if len(outcome.labels) != len(scores):
        return Match(outcome, doubt="These are not one score for each of the outcome's classes.")
    for column in predicted:
        if len(by_prediction := _classes_by_prediction(column, scores)) == len(scores):
            return replace(_with_scores(outcome, by_prediction), named=True)
    return _match_by_values(outcome, scores)


def _match_by_values(outcome: SampledColumn, scores: list[SampledColumn]) -> Match:
    """For scores that only have numbers, as scikit-learn's do, or names that are not the classes'."""
    doubt = "Which class is each score for?"
    by_mean = {max(outcome.labels, key=lambda label: _mean_in(outcome, label, score)): score for score in scores}
    if len(by_mean) < len(scores):
        return Match(outcome, doubt=doubt)
    found = _with_scores(outcome, by_mean)
    in_order = list(by_mean) == list(outcome.labels)
    if found.fit.z > CLEAR and (in_order or found.fit.calibrated):
        return found
    return replace(found, doubt=doubt)


def _mean_in(outcome: SampledColumn, label: str, score: SampledColumn) -> float:
    values = score.values[outcome.has(label) & score.present]
    return float(values.mean()) if len(values) else 0.0


def _with_scores(outcome: SampledColumn, scores: dict[str, SampledColumn], least_z: float = 0) -> Match:
    """Scores whose classes are known, unless they fall as their class becomes likelier."""
    event = obvious_event(outcome.labels)
    if event in scores:
        scores = {str(event): scores[str(event)]}
    fits = [evidence.fit_of_class(outcome, label, score) for label, score in scores.items()]
    fit = Fit(float(np.mean([fit.z for fit in fits])), all(fit.calibrated for fit in fits))
    if fit.z <= least_z or min(fit.z for fit in fits) < -CLEAR:
        doubt = "It does not rise with the event. If it is the other class's, or `reversed`, say so."
        return Match(outcome, scores, fit, doubt)
    return Match(outcome, scores, fit)


def _classes_by_prediction(predicted: SampledColumn, scores: list[SampledColumn]) -> dict[str, SampledColumn]:
    """Two classes may have been parted at any threshold, and more by the highest score."""
    if len(scores) > 2:
        return evidence.likeliest_scores(predicted, scores)
    order = evidence.cut_order(predicted, scores[1])
    return dict(zip(order, scores, strict=True)) if len(order) == 2 else {}


def _contradicts(predicted: SampledColumn, scores: dict[str, SampledColumn]) -> bool:
    implied = _classes_by_prediction(predicted, list(scores.values()))
    return any(scores[label] is not score for label, score in implied.items())


def _spellings(outcome: SampledColumn, label: str) -> list[str]:
    spellings = _OTHER_SPELLINGS.get(label, [outcome.spelling(label).casefold()])
    return [*spellings, f"{label}.0"] if outcome.numeric else spellings


def _classes_by_name(outcome: SampledColumn, scores: list[SampledColumn]) -> dict[str, SampledColumn]:
    """The score of each class, where the names are one pattern around the labels, as in `.pred_yes` and `.pred_no`."""
    if not 1 < len(outcome.labels) <= len(scores):
        return {}
    for simplify in (str.casefold, names.squeezed):
        simple = {simplify(score.name): score for score in scores}
        patterns = {
            label: _patterns(list(map(simplify, _spellings(outcome, label))), simple) for label in outcome.labels
        }
        for pattern in next(iter(patterns.values())):
            found = {label: own[pattern] for label, own in patterns.items() if pattern in own}
            if len(set(found.values())) == len(patterns) and not _may_be_positions(outcome, found, scores):
                return found
    return {}


def _patterns(spellings: list[str], scores: dict[str, SampledColumn]) -> dict[tuple[str, str], SampledColumn]:
    """Each score whose name holds the label, under what comes before and after the label."""
    found = {}
    for name, score in scores.items():
        for spelling in filter(None, spellings):
            for before, label, after in (name.partition(spelling), name.rpartition(spelling)):
                if label:
                    found[before, after] = score
    return found


def _may_be_positions(outcome: SampledColumn, found: dict[str, SampledColumn], scores: list[SampledColumn]) -> bool:
    """With a score left over, `proba_1` may be for the second class and not for the class 1."""
    return outcome.numeric and len(found) < len(scores) and "0" not in found


def _class_in_name(outcome: SampledColumn, score: SampledColumn) -> str | None:
    """The label that a lone score is named for. Of `default` and `no default`, `p_no_default` is the second's."""
    name = f" {' '.join(words_of(score.name))} "
    lengths = {}
    for label in outcome.labels:
        spellings = [" ".join(words_of(spelling)) for spelling in _spellings(outcome, label)]
        lengths[label] = max((len(words) for words in spellings if f" {words} " in name), default=0)
    shorter, longer = sorted(lengths, key=lengths.__getitem__)
    return longer if lengths[longer] > lengths[shorter] else None
