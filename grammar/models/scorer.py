"""A fitted model behind one call: columns in, as it was fitted on them; finite scores out."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array
from ..errors import SpecError, first_line, listing, quoted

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
    categorical: set[str] = field(default_factory=set)
    """The features that it takes as labels, whether or not it lists their levels."""
    as_category: bool = False
    """Whether features with levels must arrive as pandas categories."""
    unnamed_levels: list[Sequence[Any]] = field(default_factory=list)
    """LightGBM lists levels in order of the features, without saying which features have them."""
    width: int = 0
    """The number of inputs, for a model that knows only that."""
    takes_all: bool = False
    """Whether, without `features`, it may be handed every column."""
    per_unit: bool = False
    """Whether it was fitted with an offset or an exposure, which it is not given again."""
    name: str = ""
    at: tuple[str | int, ...] = ()

    def call(self, rows: "pd.DataFrame", inputs: Sequence["Field"], width: int = 0) -> Array:
        """A row of outputs for each row. `rows` has a column for each input, under its `native` alias."""
        import pandas as pd

        try:
            with warnings.catch_warnings(action="ignore"):
                result = self.predict(self._inputs(rows, inputs))
                if self.classes is None and isinstance(result, pd.DataFrame) and result.shape[1] > 1:
                    self.classes = [str(label) for label in result.columns]
                scores = np.asarray(result, dtype=float)
        except SpecError:
            raise
        except (Exception, SystemExit) as error:
            gaps = [name for name, f in zip(self.features, inputs, strict=True) if rows[f.native].isna().any()]
            hint = f" Values are missing in {listing(gaps, 8)}; `where` can leave those rows out." * bool(gaps)
            raise self.fault(f"raised {type(error).__name__}: {first_line(error)}{hint}") from error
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

    def _inputs(self, rows: "pd.DataFrame", fields: Sequence["Field"]) -> "pd.DataFrame":
        import pandas as pd

        from . import inputs

        columns, levels = [rows[field.native].reset_index(drop=True) for field in fields], self.levels
        if self.unnamed_levels:
            pairs = zip(self.features, fields, strict=True)
            likely = [
                name in self.categorical or f.kind == "text" or hasattr(f.dtype, "categories") for name, f in pairs
            ]
            owners = inputs.assign(columns, self.unnamed_levels, likely)
            levels = {self.features[i]: own for i, own in zip(owners, self.unnamed_levels, strict=True)}
        frame = {}
        for name, source, column in zip(self.features, fields, columns, strict=True):
            if name not in levels:
                frame[name] = inputs.as_stored(column, source, name in self.categorical and not self.as_category)
            elif column.nunique() > 1 and len(rows) > 50 and not inputs.matches(column, levels[name]):
                found, known = listing(column.dropna().unique(), 5), listing(levels[name], 5)
                raise self.fault(
                    f"knows none of the values of {quoted(name)}: the data has {found}, and the model {known}."
                )
            else:
                frame[name] = inputs.with_levels(column, levels[name], self.as_category)
        return pd.DataFrame(frame)
