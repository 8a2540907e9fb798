"""A fitted model behind one call: columns in, as it was fitted on them; finite scores out."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array
from ..errors import SpecError, first_line, quoted
from ..words import exact

if TYPE_CHECKING:
    import pandas as pd

    from ..setting import Field


@dataclass
class Scorer:
    predict: Callable[["pd.DataFrame"], Any]
    features: list[str] = field(default_factory=list)
    """Empty until they are known."""
    classes: list[str] | None = None
    """The label of each output; one blank for a single number; None until the model has been called."""
    levels: dict[str, Sequence[Any]] = field(default_factory=dict)
    """For each feature that was fitted as categorical, its levels."""
    as_category: bool = False
    """Whether those features must arrive as pandas categories."""
    unnamed_levels: list[Sequence[Any]] = field(default_factory=list)
    """LightGBM lists levels in order of the features, without saying which features have them."""
    width: int = 0
    """The number of inputs, for a model that knows only that."""
    takes_all: bool = False
    """Whether, without `features`, it may be handed every column."""
    name: str = ""
    at: tuple[str | int, ...] = ()

    def call(self, rows: "pd.DataFrame", inputs: Sequence["Field"], width: int = 0) -> Array:
        """A row of outputs for each row. `rows` has a column for each input, under its `native` alias."""
        import pandas as pd

        try:
            with warnings.catch_warnings(action="ignore"):
                levels = self.levels or self._assign_levels(inputs)
                pairs = zip(self.features, inputs, strict=True)
                frame = pd.DataFrame({name: self._as_fitted(rows[f.native], f, levels.get(name)) for name, f in pairs})
                result = self.predict(frame.reset_index(drop=True))
                if self.classes is None and isinstance(result, pd.DataFrame) and result.shape[1] > 1:
                    self.classes = [str(label) for label in result.columns]
                scores = np.asarray(result, dtype=float)
        except SpecError:
            raise
        except (Exception, SystemExit) as error:
            raise self.fault(f"raised {type(error).__name__}: {first_line(error)}") from error
        scores = scores[:, None] if scores.ndim == 1 else scores
        if scores.ndim != 2 or len(scores) != len(rows):
            raise self.fault(f"returned the wrong length: an array of shape {np.shape(result)} for {len(rows):,} rows.")
        if width and scores.shape[1] != width:
            raise self.fault(f"returned {scores.shape[1]} values for each row, where {width} were expected.")
        if bad := np.count_nonzero(~(np.abs(scores) < 1e150).all(axis=1)):
            raise self.fault(
                f"returned NaN or infinity for {bad:,} of {len(rows):,} rows. If they lack features, leave them "
                "out with `where`."
            )
        return scores

    def fault(self, what: str) -> SpecError:
        return SpecError(f"the model {quoted(self.name)} {what}", *self.at)

    def _assign_levels(self, inputs: Sequence["Field"]) -> dict[str, Sequence[Any]]:
        if not self.unnamed_levels:
            return {}
        names = [
            name
            for name, f in zip(self.features, inputs, strict=True)
            if f.kind == "text" or hasattr(f.dtype, "categories")
        ]
        if len(names) != len(self.unnamed_levels):
            raise self.fault(
                f"was fitted on {len(self.unnamed_levels)} category columns, but {len(names)} of its features are text."
            )
        return dict(zip(names, self.unnamed_levels, strict=True))

    def _as_fitted(self, column: "pd.Series[Any]", source: "Field", levels: Sequence[Any] | None) -> "pd.Series[Any]":
        import pandas as pd

        if levels is None and hasattr(source.dtype, "categories"):
            return self._as_fitted(column, source, source.dtype.categories).astype(source.dtype)
        if levels is not None:
            known = {_spelling(level): level for level in levels}
            if all(not isinstance(level, str) for level in levels):
                known |= {"0" * pad + name: level for name, level in known.items() for pad in range(1, 6)}
            own = set(levels)
            seen = {
                value: value if value in own else known.get(_spelling(value), value)
                for value in column.dropna().unique()
            }
            column = column.astype(object).map(seen)
            if self.as_category:
                return pd.Series(
                    pd.Categorical(column.where(column.isin(own)), categories=list(levels)), index=column.index
                )
            return column.infer_objects()
        if source.dtype is not None and source.dtype != object:
            zone = getattr(source.dtype, "tz", None)
            return (
                column.dt.tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
                if zone
                else column.astype(source.dtype)
            )
        if source.kind == "text":
            return column.astype(source.dtype or "str")
        if source.kind == "date" or column.dtype == "float32":
            return column
        numbers = column.astype(float) if column.isna().any() or source.kind == "number" else column.astype(bool)
        return numbers.astype("int64") if source.whole and numbers.dtype == float and numbers.notna().all() else numbers


def _spelling(level: Any) -> str:
    if isinstance(level, bool | np.bool_):
        return str(level).lower()
    if isinstance(level, int | float | np.number) and np.isfinite(level):
        return exact(float(level))
    text = str(level).strip()
    return text.lower() if text.lower() in ("true", "false") else text
