"""What a column's name says about its role."""

import re
from collections.abc import Collection
from enum import IntEnum

from ..grammar.common.spelling import words_of
from ..grammar.study.clusters import is_identifier
from ..grammar.study.predicted import says_predicted


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CHANCE = _words(
    "p ip pd phat prob probs proba probas probability probabilities eventprobability yprob yproba yscore propensity "
    "likelihood chance posterior confidence expected"
)
_SCORE = _words("score scores risk logit fit")
_MODEL = _words("y model raw decision function")
_ABOUT_A_SCORE = _words(
    "resid residual residuals error err se sd std stderr deviation variance lower upper lwr upr lcl ucl ci "
    "rank decile quantile percentile bin band bucket threshold cutoff correct date version"
)
_TRUTH = _words("y ytrue ytest truth true actual actuals observed obs target outcome gt gold realised realized")
_CLASS = _words("label labels class response status")
_FILLER = _words("is has flag ind value values ground test val valid loan")
_EVENT = _words(
    "default defaults defaulted bad bads event events won churn churned converted conversion conversions fraud frauds "
    "claim claims died death deaths survived responded responders clicked clicks successes positives"
)
_EARLIER = _words("prior previous prev past last history hist lag ever since")
_NON_EVENTS = _words("good goods nonevents nondefaults negatives")
_WEIGHT = re.compile(r"((sample|sampling|case|survey|row|obs|freq) ?)?(weights?|wts|wgt)|n|count|freq|frequency")


class ScoreRank(IntEnum):
    NONE = 0
    QUALIFIED = 1
    """As `credit_score`, which may as well be one of the model's inputs."""
    PLAIN = 2


class OutcomeRank(IntEnum):
    NONE = 0
    LIKELY = 1
    """As `default` or `label`, which may as well be one of the model's inputs."""
    SCORED = 2
    """As `BAD` beside `P_BAD1`."""
    TRUTH = 3


def score_rank(name: str) -> ScoreRank:
    words = set(words_of(name))
    if words & _ABOUT_A_SCORE or words == {"p", "value"} or name == ".hat":
        return ScoreRank.NONE
    if words & _CHANCE or any(map(says_predicted, words)):
        return ScoreRank.PLAIN
    if words & _SCORE:
        others = {word for word in words - _SCORE - _MODEL if not word.isdecimal()}
        return ScoreRank.QUALIFIED if others else ScoreRank.PLAIN
    return ScoreRank.NONE


def outcome_rank(name: str, scores: Collection[str]) -> OutcomeRank:
    """`scores` names the model's own columns."""
    words = set(words_of(name))
    subjects = {_subject(score) for score in scores} - {""}
    if words & _EARLIER:
        return OutcomeRank.NONE
    if name.upper() == "_FROM_":
        return OutcomeRank.TRUTH
    if words & _TRUTH:
        rest = [word for word in words_of(name) if word not in _TRUTH | _CLASS | _FILLER]
        return OutcomeRank.TRUTH if set(rest) <= _EVENT or "".join(rest) in subjects else OutcomeRank.LIKELY
    if squeezed(name) in subjects or squeezed(name.removeprefix("F_")) in subjects:
        return OutcomeRank.SCORED
    if words & _EVENT or says_class(name):
        return OutcomeRank.LIKELY
    return OutcomeRank.NONE


def _subject(score: str) -> str:
    """What a score's name says that it is a score of: `bad` for `P_BAD1`."""
    words = [word for word in words_of(score) if not word.isdecimal() and word not in _CHANCE | _SCORE]
    return "".join(word for word in words if not says_predicted(word))


def squeezed(text: str) -> str:
    """Only the letters and digits, which are what is left of a label once a tool has made a name of it."""
    return "".join(words_of(text))


def says_class(name: str) -> bool:
    """Whether a name says no more than `label` does, which tools use for true and predicted classes alike."""
    words = set(words_of(name)) - _FILLER
    return bool(words) and words <= _CLASS


def says_identifier(name: str) -> bool:
    return is_identifier(name) or squeezed(name) in ("row", "rowindex", "rowids", "index", "unnamed0")


def says_confidence(name: str) -> bool:
    return "confidence" in words_of(name) or name.upper() == "EM_PROBABILITY"


def says_rate(name: str) -> bool:
    return bool({"rate", "dr", "odr", "share", "proportion", "fraction", "pct"} & set(words_of(name)))


def says_observed(name: str) -> bool:
    """Whether a rate or a count is named for what happened."""
    words = set(words_of(name))
    return bool(words & (_TRUTH | _EVENT | {"dr", "odr", "response"})) and not words & _EARLIER and not says_good(name)


def says_good(name: str) -> bool:
    """Whether a name is that of a count of non-events."""
    words = set(words_of(name))
    return bool(words & _NON_EVENTS) or bool(words & {"non", "not"} and words & _EVENT)


def says_weight(name: str) -> bool:
    return bool(_WEIGHT.fullmatch(" ".join(words_of(name))))


def says_exposure(name: str) -> bool:
    return bool({"exposure", "expo"} & set(words_of(name)))
