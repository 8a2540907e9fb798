"""Tells a model's predicted class from what really happened."""

import re
from collections.abc import Collection

from ..common.spelling import words_of
from ..engines import sql
from ..engines.engine import Engine, one_row
from ..errors import SpecError, quoted
from ..spec.root import Model
from .prepare import Prepared
from .study import Study

_PREDICTED_WORD = re.compile(
    r"y?(pred|predict|predicted|prediction)s?(y|class|label|value)?|y?hat|scored(labels?)?|fitted|forecast|estimate"
)
_SAS_PREDICTED = re.compile(r"_into_|em_classification|em_decision|[iu]_.+", re.IGNORECASE)
_ROUNDING = 0.005
"""How far a class's score may have been rounded."""


def says_predicted(name: str, scores: Collection[str] = ()) -> bool:
    """Whether a column is named as predictions are. `scores` names the columns of scores beside it."""
    if name == "Label":
        # PyCaret's name before version 3. Anywhere else, a label is what really happened.
        return any(score.partition("_")[0] == "Score" for score in scores)
    if _SAS_PREDICTED.fullmatch(name.strip()):
        return True
    return any(_PREDICTED_WORD.fullmatch(word) for word in words_of(name))


def refuse_predicted_outcome(engine: Engine, prepared: Prepared) -> None:
    """Refuses an outcome that is named as a prediction and follows from a model's scores, which it would flatter."""
    study = prepared.study
    if study.labels is None or not study.outcome.has_events:
        return
    outcome = study.labels.name
    for name, model, _ in study.spec.named_models():
        if not says_predicted(outcome, _score_columns(model)):
            continue
        if len(study.targets) > 1 and _is_likeliest_class(engine, prepared, name):
            found = f"is the class that {quoted(name)} finds likeliest"
        elif len(study.targets) <= 2 and _is_cut(engine, prepared, name):
            found = f"is a cut of the score {quoted(name)}"
        elif len(study.targets) == 1 and _fits_likeliest_class(engine, prepared, name, model):
            found = f"agrees with the class that {quoted(name)} finds likeliest"
        else:
            continue
        raise SpecError(
            f"the outcome must be what really happened, but {quoted(outcome)} is named as a prediction, and in every "
            f"row it {found}. Give the column of true outcomes. If this is that column, give it another name "
            "under `data.columns`.",
            "outcome",
        )


def _score_columns(model: Model) -> list[str]:
    if isinstance(model.score, dict):
        return list(model.score.values())
    return [model.score] if model.score else []


def _is_likeliest_class(engine: Engine, prepared: Prepared, name: str) -> bool:
    """Whether no row has a class whose score is higher than its own class's."""
    targets = prepared.study.targets
    highest = f"greatest({', '.join(target.scores[name] for target in targets)})"
    agrees = " OR ".join(f"({target.outcome} = 1 AND {target.scores[name]} = {highest})" for target in targets)
    counts = {"agreeing": sql.count_if(agrees), "n": "count(*)"}
    found = one_row(engine, sql.select(counts, prepared.relation.name))
    return bool(found["agreeing"] == found["n"])


def _is_cut(engine: Engine, prepared: Prepared, name: str) -> bool:
    """Whether one threshold parts the events from the rest, whichever side they are on."""
    ranges = sorted(_score_ranges(engine, prepared, name))
    if len(ranges) < 2:
        return False
    (lowest, below), (above, highest) = ranges
    # Scores that were rounded after the cut was made can tie at the threshold.
    return below < above or lowest < below == above < highest


def _fits_likeliest_class(engine: Engine, prepared: Prepared, name: str, model: Model) -> bool:
    """For an event that `positive` picks from several classes, whose own scores are no longer at hand.

    The likeliest of k classes has at least 1/k. Where it is none of the event's m classes, they have at most m/(m + 1).
    """
    classes = _count_classes(prepared.study, name, model)
    if classes < 3:
        return False
    ranges = _score_ranges(engine, prepared, name)
    if len(ranges) < 2:
        return False
    (_, highest_of_others), (lowest_of_events, _) = ranges
    parts = prepared.study.targets[0].formulas[name].parts
    return lowest_of_events >= 1 / classes - _ROUNDING and highest_of_others <= parts / (parts + 1) + _ROUNDING


def _count_classes(study: Study, name: str, model: Model) -> int:
    if scorer := study.models[name].scorer:
        return len(model.classes or scorer.classes or [])
    return len(_score_columns(model))


def _score_ranges(engine: Engine, prepared: Prepared, name: str) -> list[tuple[float, float]]:
    """The lowest and highest score of the first event's non-events, and then of its events."""
    target = prepared.study.targets[0]
    score = target.scores[name]
    ends = {"event": target.outcome, "low": f"min({score})", "high": f"max({score})"}
    found = engine.table(sql.select(ends, prepared.relation.name) + " GROUP BY 1 ORDER BY 1")
    return list(zip(found["low"].tolist(), found["high"].tolist(), strict=True))
