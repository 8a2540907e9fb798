"""A fitted model behind one call: columns in, as it was fitted on them; finite scores out."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..common.tables import Array
from ..errors import Location, SpecError, first_line, listing, quoted
from .input_errors import AmbiguousInput, InputError, UnknownLevels
from .origin import Origin, Origins

if TYPE_CHECKING:
    import pandas as pd

    from ..read.field import Field
    from .booster import Booster

ZERO_AND_ONE = ["0", "1"]
"""The classes of a model that was fitted on 0 and 1, whatever those stood for."""


def both_classes(predict: Callable[[Any], Any], frame: Any) -> Array:
    """The chances of 0 and of 1, from a model that gives only the second."""
    chance = np.asarray(predict(frame), dtype=float)
    return np.column_stack([1 - chance, chance])


def both_margins(predict: Callable[[Any], Any], frame: Any) -> Array:
    """A margin for each class, from a model that gives only one where there are two classes."""
    margin = np.asarray(predict(frame))
    return np.column_stack([-margin, margin]) if margin.ndim == 1 else margin


def labels_of(classes: Any) -> list[str]:
    return [str(label) for label in np.asarray(classes).tolist()]


@dataclass
class Scorer:
    predict: Callable[["pd.DataFrame"], Any]
    features: list[str] = field(default_factory=list)
    """Empty until they are known. Until then, the attributes below name each feature by its position."""
    classes: list[str] | None = None
    """The label of each output; None for a single number, or until the model has been called."""
    levels: dict[str, Sequence[Any]] = field(default_factory=dict)
    """The levels of each feature that the model lists them for."""
    lookups: dict[str, Sequence[Any]] = field(default_factory=dict)
    """For a model that spells its own input, the text that it looks each feature up in."""
    categorical: set[str] = field(default_factory=set)
    """The features that it takes as labels, whether or not it lists their levels."""
    may_be_labels: set[str] = field(default_factory=set)
    """Other features that need their very spelling, since they may turn out to be categories."""
    width: int = 0
    """The number of inputs, for a model that knows only that."""
    takes_all: bool = False
    """Whether, without `features`, it may be handed every column."""
    is_regressor: bool = False
    """Whether its outputs, if it has several, are something other than classes."""
    fits_shares: bool = False
    """Whether its classes 0 and 1 may stand for a continuous outcome that lies between them."""
    boosters: list["Booster"] = field(default_factory=list)
    """The boosters that it is, or holds."""
    unconfirmed_offset: Array | None = None
    """The offset that it was fitted with, until the data shows that this was the log of the exposure."""
    fitted_exposure: float | None = None
    """The mean of the exposure that it was fitted with, if its unit may be another than the data's."""
    records_offset: bool = False
    """Whether the model itself shows that it was fitted with an offset, so that its output is a rate."""
    predict_with_offset: Callable[["pd.DataFrame"], Any] | None = None
    """What takes the place of `predict`, should stored scores show that it was fitted with an offset."""
    origins: Origins = field(default_factory=dict)
    name: str = ""
    at: Location = ()

    @classmethod
    def from_booster(cls, booster: "Booster") -> "Scorer":
        return cls(
            booster.scores,
            booster.names,
            booster.classes,
            categorical=booster.names_at(booster.categorical),
            may_be_labels=booster.names_at(booster.may_be_labels),
            width=booster.width,
            is_regressor=booster.is_regressor,
            fits_shares=booster.fits_shares,
            boosters=[booster],
        )

    def rename(self, features: list[str]) -> None:
        """Gives the features, in order, the names that the data has for them."""
        known_as = self.features or [str(position) for position in range(len(features))]
        new_name = dict(zip(known_as, features, strict=True))
        self.levels = {new_name[name]: levels for name, levels in self.levels.items() if name in new_name}
        self.lookups = {new_name[name]: text for name, text in self.lookups.items() if name in new_name}
        self.categorical = {new_name[name] for name in self.categorical if name in new_name}
        self.may_be_labels = {new_name[name] for name in self.may_be_labels if name in new_name}
        self.features = features

    def needs_spelling(self, name: str) -> bool:
        return name in self.categorical or name in self.may_be_labels

    def set_origins(self, origins: Origins) -> None:
        self.origins = origins
        for booster in self.boosters:
            if booster.sees_data:
                booster.origins = origins

    def assume_offset(self) -> None:
        """From now on, scores as a model that was fitted with log(exposure) as its offset, if it may have been."""
        self.predict = self.predict_with_offset or self.predict
        for booster in self.boosters:
            booster.assume_offset()

    @property
    def needs_sample(self) -> bool:
        return any(booster.needs_sample for booster in self.boosters)

    def learn(self, sample: "pd.DataFrame", inputs: Sequence["Field"]) -> None:
        """Lets each booster find out how its categories are encoded, so that every batch is then encoded alike."""
        declared = frozenset(
            name
            for name, source in zip(self.features, inputs, strict=True)
            if (source.kind == "text" and not source.value_labels) or hasattr(source.dtype, "categories")
        )
        for booster in self.boosters:
            booster.declared = declared
        try:
            with warnings.catch_warnings(action="ignore"):
                self.predict(self._frame(sample, inputs))
        except AmbiguousInput as error:
            raise self.fault(str(error)) from None
        except (Exception, SystemExit):
            # `call` reports any other fault, if it lies in a row that is to be scored.
            return

    def call(self, rows: "pd.DataFrame", inputs: Sequence["Field"], width: int = 0) -> Array:
        """A row of outputs for each row. `rows` has a column for each input, under its `native` alias."""
        try:
            with warnings.catch_warnings(action="ignore"):
                scores = self._as_array(self.predict(self._frame(rows, inputs)))
        except SpecError:
            raise
        except UnknownLevels as error:
            raise self.fault(f"{error}{self._labels_hint()}") from None
        except InputError as error:
            raise self.fault(str(error)) from None
        except (Exception, SystemExit) as error:
            cause = f"raised {type(error).__name__}: {first_line(error)}"
            if gaps := [name for name, f in zip(self.features, inputs, strict=True) if rows[f.native].isna().any()]:
                cause += f" Values are missing in {listing(gaps, 8)}; `where` can leave those rows out."
            raise self.fault(cause + self._labels_hint()) from error
        return self._checked(scores, len(rows), width)

    def fault(self, what: str) -> SpecError:
        return SpecError(f"the model {quoted(self.name)} {what}", *self.at)

    def _labels_hint(self) -> str:
        """A function, or a step ahead of the part that has the levels, does not show which form it takes."""
        listed = self.levels.keys() | self.lookups.keys() | self.categorical
        coded = [name for name, origin in self.origins.items() if origin.value_labels and name not in listed]
        if not coded:
            return ""
        return (
            f" It was given the codes of {listing(coded, 8)}. If it was fitted on their value labels, define each "
            f"under `data.columns`, as in `{coded[0]}: {coded[0]} || ''`."
        )

    def _frame(self, rows: "pd.DataFrame", fields: Sequence["Field"]) -> "pd.DataFrame":
        import pandas as pd

        frame = {}
        for name, source in zip(self.features, fields, strict=True):
            frame[name] = self._column(name, rows[source.native].reset_index(drop=True).rename(name), source)
        return pd.DataFrame(frame)

    def _column(self, name: str, column: "pd.Series[Any]", source: "Field") -> "pd.Series[Any]":
        from . import inputs, recoding

        origin = self.origins.get(name, Origin())
        if name in self.levels:
            column = recoding.as_fitted(column, self.levels[name], origin)
            inputs.require_a_known_level(column, self.levels[name])
            return inputs.as_levels(column, self.levels[name])
        column = inputs.as_stored(column, source, self.needs_spelling(name))
        if name in self.lookups:
            # Such a model has its own spelling for a gap.
            column = recoding.as_fitted(column, self.lookups[name], replace(origin, gap_may_be_blank=False))
            if origin.value_labels:
                inputs.require_a_known_level(column, self.lookups[name])
        return column

    def _as_array(self, result: Any) -> Array:
        import pandas as pd

        if isinstance(result, pd.DataFrame) and self.classes is None and result.shape[1] > 1:
            self.classes = [str(label) for label in result.columns]
        # A function may sort or group its rows, and then only the index says which score is whose.
        if isinstance(result, pd.Series | pd.DataFrame) and _is_shuffled(result.index):
            result = result.sort_index()
        return np.asarray(result, dtype=float)

    def _checked(self, result: Array, rows: int, width: int) -> Array:
        scores = result[:, None] if result.ndim == 1 else result
        if scores.ndim != 2 or len(scores) != rows:
            raise self.fault(f"returned the wrong length: an array of shape {result.shape} for {rows:,} rows.")
        if width and scores.shape[1] != width:
            raise self.fault(f"returned {scores.shape[1]} values for each row, where {width} were expected.")
        if bad := np.count_nonzero(~(np.abs(scores) < 1e150).all(axis=1)):
            raise self.fault(
                f"returned NaN or infinity for {bad:,} of {rows:,} rows. If they lack features, leave them "
                "out with `where`."
            )
        return scores


def _is_shuffled(index: "pd.Index[Any]") -> bool:
    """Whether these are the rows' own numbers, in another order."""
    if index.dtype.kind not in "iu" or index.is_monotonic_increasing:
        return False
    return np.array_equal(np.sort(index.to_numpy()), np.arange(len(index)))
