"""Each model's score for each event: from a column, from columns by class, or from calling the model."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..common.spelling import canonical
from ..common.tables import Array
from ..engines import sql
from ..engines.engine import Engine
from ..errors import Location, SpecError, choices, listing, quoted
from ..models.exposure import probably_totals
from ..models.fitting import AS_FUNCTION
from ..models.origin import Origin
from ..models.scorer import ZERO_AND_ONE, Scorer
from ..read.column import Column
from ..read.columns import Columns
from ..read.field import Field
from ..spec.root import Model
from .labels import Class, obvious_event
from .targets import Formula

if TYPE_CHECKING:
    import pandas as pd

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
                entry.scorer.set_origins(self._origins(entry))
                if entry.scorer.needs_sample and len(sample := self._sample(query, list(natives))):
                    entry.scorer.learn(sample, self.inputs(entry))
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

    def _origins(self, entry: Entry) -> dict[str, Origin]:
        """A pandas DataFrame's columns have none: they are what the library itself would be given."""
        fields = {name: self.fields[name] for name in entry.features}
        from_files = {name: field for name, field in fields.items() if entry.data_is_file or field.dtype is None}
        return {
            name: Origin(
                field.value_labels,
                text_may_be_gap=True,
                is_parsed=field.kind != "text",
                gap_may_be_blank=field.from_text,
            )
            for name, field in from_files.items()
        }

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
            width = self._tried(scorer, trial, self.inputs(entry)).shape[1] if len(trial) else 1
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

    @staticmethod
    def _tried(scorer: Scorer, trial: "pd.DataFrame", inputs: tuple[Field, ...]) -> Array:
        """The outputs for two rows. Swapping the rows must swap them: a model never sees the table's own index."""
        outputs = scorer.call(trial, inputs)
        if not np.allclose(outputs[0], outputs[-1]) and np.array_equal(outputs, scorer.call(trial[::-1], inputs)):
            raise scorer.fault(
                "scores rows by their place, and not by their values. It is handed rows in batches, each numbered "
                "from 0, so it cannot look them up by the index. Pass scores that are already made as `score`."
            )
        return outputs

    def inputs(self, entry: Entry) -> tuple[Field, ...]:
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

    def own_events(self) -> list[list[str]] | None:
        """Where there is no outcome: each class that is scored, or of a model's two classes the event."""
        if several := self.classes(None):
            return [[label] for label in several]
        for entry in self.entries:
            if labels := [
                canonical(label) for label in self._labels(entry) or self.outputs.get(entry.name, []) if label
            ]:
                self.spellings = dict(zip(labels, labels, strict=True)) | self.spellings
                return [[obvious_event(labels) or labels[-1]]]
        return None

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
                inputs = self.inputs(entry)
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


def _all_among(values: Array, known: Array) -> bool:
    """Whether each value is one of those known, but for rounding."""
    ordered = np.append(np.sort(known), np.inf)
    return bool(np.all(ordered[np.searchsorted(ordered, values - 1e-7)] <= values + 1e-7))
