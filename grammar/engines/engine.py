"""The seam between requests and whatever answers them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, Protocol

from ..common.tables import Array, Table

if TYPE_CHECKING:
    import pandas as pd

EngineName = Literal["duckdb", "spark"]
Storage = Literal["integer", "long", "float", "text", "boolean", "date", "duration", "list", "vector", "other"]
"""`long` is a whole number that may not fit in 64 bits, and `vector` one of Spark ML's, stored as a record."""


class Engine(Protocol):
    """Runs SQL, in DuckDB's dialect, on the tables that a reader has opened on it."""

    local: bool
    """Whether rows are already in this process, so that handing them over ungrouped is cheap."""

    def normalized(self, text: str, relation: str) -> tuple[str, str] | None:
        """SQL that picks the values that `spelling.normalized` may change, and SQL that changes them."""

    def define(self, query: str, keep: bool = False) -> str:
        """Name a query; with `keep`, compute it once."""

    def storage(self, query: str) -> list[Storage]:
        """The type of each column of a query."""

    def table(self, query: str) -> Table:
        """A query's result, with NaN or None for null."""

    def frame(self, query: str) -> "pd.DataFrame":
        """A query's result, with the types that a model expects."""

    def score(
        self, relation: str, inputs: list[str], predict: Callable[["pd.DataFrame"], Array], outputs: list[str]
    ) -> str:
        """The relation with more columns, predicted from `inputs` a batch at a time."""


def one_row(engine: Engine, query: str) -> dict[str, Any]:
    """The first row of a result, or nothing."""
    return {name: column[:1].tolist()[0] for name, column in engine.table(query).items() if len(column)}


def has_row(engine: Engine, relation: str, condition: str) -> bool:
    """Whether any row meets the condition. The engine stops at the first."""
    return bool(one_row(engine, f"SELECT 1 AS one FROM {relation} WHERE {condition} LIMIT 1"))
