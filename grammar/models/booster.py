"""What LightGBM, XGBoost and CatBoost models have in common, on their own or inside a scikit-learn wrapper."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from types import MappingProxyType
from typing import Any

import pandas as pd

from .origin import Origin, Origins


class Booster(ABC):
    """All three take a column of the wrong type without complaint, so each column is given its type here."""

    model: Any
    """The library's own object."""
    names: list[str]
    """Empty if it was fitted on a plain matrix."""
    width: int
    categorical: list[int]
    """The positions of the features that it takes as labels."""
    may_be_labels: Sequence[int] = ()
    """The positions of the features that it splits as numbers, but that may have a level such as `NA`."""
    classes: list[str] | None = None
    is_regressor = False
    fits_shares = False
    needs_sample = False
    """Whether it has yet to learn from the data how its categories are encoded. The first rows it gets decide that."""
    declared: frozenset[str] = frozenset()
    """The features that the data holds as text or as categories."""
    sees_data = True
    """Whether it gets the data's own columns, and not what an earlier step made of them."""
    origins: Origins = MappingProxyType({})

    @abstractmethod
    def encode(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The columns as the booster was fitted on them."""

    @abstractmethod
    def scores(self, frame: pd.DataFrame) -> Any:
        """A number for each row, or one for each class."""

    def call(self, method: str, rows: Any, **options: Any) -> Any:
        """One of the model's own methods, as a wrapper calls it."""
        return getattr(self.model, method)(self.encode(rows) if isinstance(rows, pd.DataFrame) else rows, **options)

    def origin_of(self, column: "pd.Series[Any]") -> Origin:
        return self.origins.get(str(column.name), Origin())

    def assume_offset(self) -> None:
        """Most boosters give the same rate whether or not they were fitted with an offset."""
        return

    def names_at(self, positions: Sequence[int]) -> set[str]:
        """A feature without a name goes by its position."""
        return {self.names[position] if self.names else str(position) for position in positions}


def columns_of(frame: pd.DataFrame) -> list["pd.Series[Any]"]:
    return [column for _, column in frame.items()]
