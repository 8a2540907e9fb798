"""Checks each model that can be called against the data's stored scores and its outcome."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..common.tables import Array
from ..common.words import number
from ..engines.engine import one_row
from ..errors import SpecError, quoted
from ..models.exposure import require_same_unit
from ..models.scorer import ZERO_AND_ONE, Scorer
from .scores import Entry, Scores
from .study import Study

if TYPE_CHECKING:
    import pandas as pd

_CHECKED_ROWS = 200


@dataclass(frozen=True)
class Verification:
    scores: Scores
    study: Study
    relation: str

    def run(self) -> None:
        for entry in self.scores.entries:
            if entry.scorer and entry.options.score:
                self._require_stored_scores(entry, entry.scorer)
            if entry.scorer and entry.scorer.fitted_exposure:
                self._require_same_unit(entry, entry.scorer)

    def _require_same_unit(self, entry: Entry, scorer: Scorer) -> None:
        assert entry.exposure
        target = self.study.targets[0]
        sums = f"avg(w) AS mean, sum({target.outcome}) AS actual, sum(w * {target.scores[entry.name]}) AS expected"
        found = one_row(self.scores.engine, f"SELECT {sums} FROM {self.relation}")
        if found["expected"]:
            require_same_unit(scorer, entry.exposure, found["mean"], float(found["actual"]) / found["expected"])

    def _require_stored_scores(self, entry: Entry, scorer: Scorer) -> None:
        """Where both are given, the model must give the stored scores."""
        inputs = self.scores.inputs(entry)
        wanted = {*(f.native for f in inputs), *(target.scores[entry.name] for target in self.study.targets)}
        shuffle = f"ORDER BY hash({', '.join(f.key.sql for f in inputs)}) LIMIT {_CHECKED_ROWS}"
        rows = self.scores.engine.frame(f"SELECT {', '.join(wanted)} FROM {self.relation} {shuffle}")
        mismatch = self._mismatch(entry, scorer, rows)
        if mismatch and entry.exposure and entry.options.offset is None:
            scorer.assume_offset()
            if not self._mismatch(entry, scorer, rows):
                return
        if mismatch:
            stored, own = mismatch
            raise SpecError(
                f"the model {quoted(entry.name)} does not reproduce its `score`: where the data has "
                f"{number(stored, 4)}, the model gives {number(own, 4)}. Figures would then describe two different "
                f"models. Give the model that made the scores, or remove `score`.{_unsaid(entry)}",
                *entry.at,
                "score",
            )

    def _mismatch(self, entry: Entry, scorer: Scorer, rows: "pd.DataFrame") -> tuple[float, float] | None:
        """The stored score and the model's own where they differ most, if too many differ."""
        outputs = scorer.call(rows, self.scores.inputs(entry), len(self.scores.outputs[entry.name]))
        for target in self.study.targets:
            parts = target.formulas[entry.name].outputs
            stored, own = rows[target.scores[entry.name]].to_numpy(float), outputs[:, parts].sum(axis=1)
            slack = _rounding(stored) * len(parts) + 1e-3 * np.minimum(np.abs(stored), np.ptp(stored) or 1)
            # A row that sits on one of a tree's splits can land on either side once its features were saved.
            if np.mean(np.abs(own - stored) > slack) > 0.02:
                worst = np.argmax(np.abs(own - stored))
                return stored[worst], own[worst]
        return None


def _unsaid(entry: Entry) -> str:
    """The options that could make a model agree with its stored scores."""
    assert entry.scorer
    hints = ""
    if entry.scorer.classes == ZERO_AND_ONE and not entry.options.classes:
        hints += " If its class 1 is not the event, name its outputs in `classes`."
    if entry.exposure:
        hints += " With `exposure`, a score is the rate for one unit, and not the total."
    return hints


def _rounding(values: Array) -> Array:
    """Half a unit of the last digit that each value was saved with, to so many decimals or significant digits."""
    decimals = next((d for d in range(7) if np.allclose(values, values.round(d), rtol=1e-7, atol=1e-12)), 6)
    unit: Array = np.full(len(values), 10.0**-decimals)
    is_nonzero = values != 0
    # The nudge keeps a power of ten that was saved in single precision in its own decade.
    magnitudes = 10.0 ** np.floor(np.log10(np.abs(values[is_nonzero])) + 1e-7)
    leading = values[is_nonzero] / magnitudes
    for digits in range(2, 7):
        if np.allclose(leading, leading.round(digits - 1), rtol=1e-7, atol=0):
            unit[is_nonzero] = np.maximum(unit[is_nonzero], magnitudes * 10.0 ** (1 - digits))
            break
    return 0.51 * unit
