"""Each model's score for each event: from a column, from columns by class, or from calling the model."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Array
from ..errors import Location, SpecError, choices, listing, quoted
from ..models.exposure import probably_totals, require_same_unit
from ..models.fitting import AS_FUNCTION
from ..models.origin import Origin
from ..models.scorer import ZERO_AND_ONE, Scorer
from ..setting import Field, Formula, Setting, Target
from ..spec.root import Model
from ..words import number
from . import sql
from .column import Column
from .columns import Columns
from .engine import Engine, one_row
from .outcome import Class, obvious_event
from .spelling import canonical

if TYPE_CHECKING:
    import pandas as pd

_CHECKED_ROWS = 200
_SAMPLE_ROWS = 10_000


@dataclass(frozen=True)
class Entry:
    """One of the spec's models."""

    name: str
    options: Model
    at: Location
    scorer: Scorer | None
    exposure: str | None
    """The column of exposure that its scores are a rate of."""
    data_is_file: bool

    @property
    def features(self) -> list[str]:
        return self.scorer.features if self.scorer else []

    @property
    def columns(self) -> list[str]:
        score = self.options.score
        return list(score.values()) if isinstance(score, dict) else [score] if score else []


class Scores:
    def __init__(
        self, engine: Engine, entries: list[Entry], columns: Columns, fields: dict[str, Field], notes: list[str]
    ) -> None:
        self.engine, self.entries, self.fields, self.notes = engine, entries, fields, notes
        names = dict.fromkeys(name for entry in entries for name in entry.columns)
        self.aliases = {name: f"x{index:03}" for index, name in enumerate(names)}
        self.stored: dict[str, Column] = {alias: columns[name] for name, alias in self.aliases.items()}
        self.spellings: dict[str, str] = {}
        self.outputs: dict[str, list[str]] = {}
        """For each model that can be called, the class of each of its outputs; one blank if it has no classes."""
        for entry in entries:
            if entry.scorer:
                self._confirm_offset(entry, entry.scorer, columns)
                self._require_rate(entry, entry.scorer, columns)
                natives = {fields[name].native: columns[name].native for name in entry.features}
                query = sql.select(natives, columns.relation, columns.where)
                entry.scorer.set_origins(self._origins(entry, entry.scorer, query))
                if entry.scorer.needs_sample and len(sample := self._sample(query, list(natives))):
                    entry.scorer.learn(sample, self._inputs(entry))
                self.outputs[entry.name] = self._outputs(entry, entry.scorer, query)
            self.spellings |= {canonical(label): label for label in self._labels(entry)}

    def _confirm_offset(self, entry: Entry, scorer: Scorer, columns: Columns) -> None:
        """An offset is taken for the log of the exposure if the data has the exposure for each of its values."""
        if scorer.unconfirmed_offset is None or entry.exposure is None:
            return
        exposure = columns[entry.exposure].number
        query = f"SELECT DISTINCT {exposure} AS e FROM {columns.relation} WHERE {exposure} > 0"
        if not _all_among(scorer.unconfirmed_offset, np.log(self.engine.table(query)["e"])):
            raise scorer.fault(
                f"was fitted with an offset, and nothing shows that this was the log of {quoted(entry.exposure)}. If "
                f"it was, add `offset: true`; or else {AS_FUNCTION}."
            )
        scorer.unconfirmed_offset = None

    def _require_rate(self, entry: Entry, scorer: Scorer, columns: Columns) -> None:
        """A model that takes the exposure as a feature may predict either a rate or a total."""
        if entry.exposure is None or entry.options.offset is not None or scorer.records_offset or scorer.takes_all:
            return
        if any(columns[name].value == columns[entry.exposure].value for name in entry.features):
            raise probably_totals(scorer, entry.exposure)

    def _origins(self, entry: Entry, scorer: Scorer, query: str) -> dict[str, Origin]:
        """A pandas DataFrame's columns have none: they are what the library itself would be given."""
        fields = {name: self.fields[name] for name in entry.features}
        from_files = {name: field for name, field in fields.items() if entry.data_is_file or field.dtype is None}
        labels = [field for name, field in from_files.items() if name in scorer.categorical and field.kind == "text"]
        with_blanks = self._holding_empty_text(labels, query)
        return {
            name: Origin(
                field.value_labels,
                text_may_be_gap=True,
                is_parsed=field.kind != "text",
                gap_may_be_blank=field.dtype is None and field.native not in with_blanks,
            )
            for name, field in from_files.items()
        }

    def _holding_empty_text(self, fields: list[Field], query: str) -> set[str]:
        """The columns whose file is seen to tell empty text from a gap, as a text file cannot."""
        natives = dict.fromkeys(field.native for field in fields)
        if not natives:
            return set()
        counts = [f"count(CASE WHEN CAST({name} AS VARCHAR) = '' THEN 1 END) AS {name}" for name in natives]
        found = one_row(self.engine, f"SELECT {', '.join(counts)} FROM ({query})")
        return {name for name, count in found.items() if count}

    def _sample(self, query: str, names: list[str]) -> "pd.DataFrame":
        """Rows from all over the data, whatever its order."""
        shuffle = f"ORDER BY hash({', '.join(names)}) LIMIT {_SAMPLE_ROWS}"
        rows = self.engine.frame(f"SELECT * FROM ({query}) {shuffle}")
        # Equal rows have equal hashes, and can fill the sample. DISTINCT is slow unless there are many of them.
        if len(rows) == _SAMPLE_ROWS and rows.duplicated().mean() > 0.5:
            return self.engine.frame(f"SELECT * FROM (SELECT DISTINCT * FROM ({query})) {shuffle}")
        return rows

    def _outputs(self, entry: Entry, scorer: Scorer, query: str) -> list[str]:
        labels = scorer.classes
        if labels is None:
            trial = self.engine.frame(query + " LIMIT 2")
            width = scorer.call(trial, self._inputs(entry)).shape[1] if len(trial) else 1
            if width > 1 and scorer.is_regressor and not entry.options.classes:
                raise scorer.fault(
                    f"gives {width} numbers for each row, and they are not the chances of classes. Pass a function "
                    "that picks the one to assess; or, if each is the score of a class, name them in `classes`."
                )
            labels = scorer.classes or ([str(i) for i in range(width)] if width > 1 else [""])
        if entry.options.classes and len(entry.options.classes) != len(labels):
            given = len(entry.options.classes)
            raise SpecError(
                f"`classes` has {given} labels, but the model has {len(labels)} outputs.", *entry.at, "classes"
            )
        return entry.options.classes or labels

    def _inputs(self, entry: Entry) -> tuple[Field, ...]:
        return tuple(self.fields[name] for name in entry.features)

    def _labels(self, entry: Entry) -> list[str]:
        score = entry.options.score
        return list(score) if isinstance(score, dict) else [] if score else list(filter(None, self.outputs[entry.name]))

    def classes(self, found: dict[str, Class] | None) -> list[str]:
        """The classes to assess one by one, if any model scores several."""
        for entry in self.entries:
            labels = [canonical(label) for label in self._labels(entry)]
            if len(labels) > (1 if entry.options.score else 2):
                if found and not set(labels) & set(found):
                    raise self._unmatched(entry, next(iter(found.values())).label)
                if unscored := [c.label for name, c in (found or {}).items() if name not in labels]:
                    self.notes.append(f"{listing(unscored)}: no score of its own, so it counts only as a non-event.")
                return labels
        return []

    def _unmatched(self, entry: Entry, label: str) -> SpecError:
        hint = "" if entry.options.score else " Name its outputs in order with `classes: [...]`."
        known = self._labels(entry) or self.outputs.get(entry.name, [])
        return SpecError(
            f"{quoted(entry.name)} has no score for the class {quoted(label)}. "
            f"{choices(label, known, 'It scores')}{hint}",
            *entry.at,
            "score" if entry.options.score else "model",
        )

    def predict(self, relation: str) -> str:
        """The relation with the outputs of each model whose scores are not in the data."""
        for index, entry in enumerate(self.entries):
            if entry.scorer and not entry.options.score:
                inputs = self._inputs(entry)
                outputs = [f"p{index}_{k}" for k in range(len(self.outputs[entry.name]))]
                predict = partial(entry.scorer.call, inputs=inputs, width=len(outputs))
                relation = self.engine.score(relation, list(dict.fromkeys(f.native for f in inputs)), predict, outputs)
        return relation

    def of(self, entry: Entry, event: list[str], found: dict[str, Class], alone: bool) -> Formula:
        """`event` is empty for a continuous outcome. `alone` says that no other event is assessed."""
        score = entry.options.score
        outputs = self._positions(entry, self.outputs[entry.name], event, found, alone) if entry.scorer else []
        if isinstance(score, dict):
            parts = [self.aliases[entry.columns[k]] for k in self._positions(entry, list(score), event, found, alone)]
        elif score:
            self._positions(entry, [""], event, found, alone)
            parts = [self.aliases[score]]
        else:
            parts = [f"p{self.entries.index(entry)}_{k}" for k in outputs]
        # Rounding keeps 0.1 + 0.2 tied with 0.3.
        return Formula(parts[0] if len(parts) == 1 else f"round({' + '.join(parts)}, 14)", len(parts), outputs)

    def _positions(
        self, entry: Entry, labels: list[str], event: list[str], found: dict[str, Class], alone: bool
    ) -> list[int]:
        names = [canonical(label) for label in labels]
        if names == [""] and alone:
            return [0]
        if not event and entry.scorer and entry.scorer.fits_shares and not isinstance(entry.options.score, dict):
            return [1]
        if names == [""] or not event:
            rule = "a continuous outcome needs one score" if not event else "several classes need a score each"
            raise SpecError(f"{rule}, but {quoted(entry.name)} has {len(names)}.", *entry.at, "score")
        return self._event_positions(entry, names, event, found, alone)

    def _event_positions(
        self, entry: Entry, names: list[str], event: list[str], found: dict[str, Class], alone: bool
    ) -> list[int]:
        """Which of the classes `names` make up the event."""
        is_named = bool(entry.options.classes) or isinstance(entry.options.score, dict)
        if not is_named and _may_be_renumbered(names, found) and set(event) & set(names):
            raise _unnamed_classes(entry, found)
        if set(event) <= set(names):
            return [names.index(name) for name in event]
        if names == ZERO_AND_ONE and not is_named and alone and not set(found) <= set(ZERO_AND_ONE):
            # Stored scores settle it, since the model must then reproduce them.
            if event == [obvious_event(found)] or entry.options.score:
                return [1]
            raise _unnamed_classes(entry, found)
        in_event = [position for position, name in enumerate(names) if name in event]
        if entry.options.classes and len(names) == 2 and len(in_event) == 1:
            # Of two outputs, one stands for all of the event's labels.
            return in_event
        absent = next(name for name in event if name not in names)
        raise self._unmatched(entry, found[absent].label if absent in found else absent)

    def verify(self, setting: Setting, relation: str) -> None:
        """Checks each model against the data's outcome and stored scores."""
        for entry in self.entries:
            if entry.scorer and entry.options.score:
                self._require_stored_scores(entry, entry.scorer, setting, relation)
            if entry.scorer and entry.scorer.fitted_exposure:
                self._require_same_unit(entry, entry.scorer, setting.targets[0], relation)

    def _require_same_unit(self, entry: Entry, scorer: Scorer, target: Target, relation: str) -> None:
        assert entry.exposure
        sums = f"avg(w) AS mean, sum({target.outcome}) AS actual, sum(w * {target.scores[entry.name]}) AS expected"
        found = one_row(self.engine, f"SELECT {sums} FROM {relation}")
        if found["expected"]:
            require_same_unit(scorer, entry.exposure, found["mean"], float(found["actual"]) / found["expected"])

    def _require_stored_scores(self, entry: Entry, scorer: Scorer, setting: Setting, relation: str) -> None:
        """Where both are given, the model must give the stored scores."""
        inputs = self._inputs(entry)
        wanted = {*(f.native for f in inputs), *(target.scores[entry.name] for target in setting.targets)}
        shuffle = f"ORDER BY hash({', '.join(f.key.sql for f in inputs)}) LIMIT {_CHECKED_ROWS}"
        rows = self.engine.frame(f"SELECT {', '.join(wanted)} FROM {relation} {shuffle}")
        mismatch = self._mismatch(entry, scorer, setting, rows)
        if mismatch and entry.exposure and entry.options.offset is None:
            scorer.assume_offset()
            if not self._mismatch(entry, scorer, setting, rows):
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

    def _mismatch(
        self, entry: Entry, scorer: Scorer, setting: Setting, rows: "pd.DataFrame"
    ) -> tuple[float, float] | None:
        """The stored score and the model's own where they differ most, if too many differ."""
        outputs = scorer.call(rows, self._inputs(entry), len(self.outputs[entry.name]))
        for target in setting.targets:
            parts = target.formulas[entry.name].outputs
            stored, own = rows[target.scores[entry.name]].to_numpy(float), outputs[:, parts].sum(axis=1)
            slack = _rounding(stored) * len(parts) + 1e-3 * np.minimum(np.abs(stored), np.ptp(stored) or 1)
            # A row that sits on one of a tree's splits can land on either side once its features were saved.
            if np.mean(np.abs(own - stored) > slack) > 0.02:
                worst = np.argmax(np.abs(own - stored))
                return stored[worst], own[worst]
        return None


def _may_be_renumbered(names: list[str], found: dict[str, Class]) -> bool:
    """Whether the labels may have been numbered from 0 for fitting, so that equal numbers are other classes."""
    is_numbered = names == [str(position) for position in range(len(names))]
    return is_numbered and not set(found) <= set(names) and not set(names) <= set(found)


def _unnamed_classes(entry: Entry, found: dict[str, Class]) -> SpecError:
    return SpecError(
        f"{quoted(entry.name)} numbers its classes from 0, but the outcome holds "
        f"{listing(own.label for own in found.values())}. Say which label each output stands for, in order, with "
        "`classes: [...]`.",
        *entry.at,
        "model",
    )


def _unsaid(entry: Entry) -> str:
    """The options that could make a model agree with its stored scores."""
    assert entry.scorer
    hints = ""
    if entry.scorer.classes == ZERO_AND_ONE and not entry.options.classes:
        hints += " If its class 1 is not the event, name its outputs in `classes`."
    if entry.exposure:
        hints += " With `exposure`, a score is the rate for one unit, and not the total."
    return hints


def _all_among(values: Array, known: Array) -> bool:
    """Whether each value is one of those known, but for rounding."""
    ordered = np.append(np.sort(known), np.inf)
    return bool(np.all(ordered[np.searchsorted(ordered, values - 1e-7)] <= values + 1e-7))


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
