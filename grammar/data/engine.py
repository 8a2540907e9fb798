"""The seam between requests and whatever answers them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

from ..arrays import Array, Table

if TYPE_CHECKING:
    import pandas as pd

    from .sources import Source

EngineName = Literal["duckdb", "spark"]
Storage = Literal["integer", "float", "text", "boolean", "date", "other"]


@dataclass(frozen=True)
class Loaded:
    relation: str
    """Has the columns that were asked for, as `c0`, `c1` and so on."""
    untyped: frozenset[int]
    """Columns whose file had no types, so that their text may stand for numbers or dates."""
    notes: tuple[str, ...] = ()


class Engine(Protocol):
    """Runs SQL, in DuckDB's dialect, on one source."""

    local: bool
    """Whether rows are already in this process, so that handing them over ungrouped is cheap."""

    def names(self) -> list[str]:
        """The source's columns."""

    def load(self, positions: list[int]) -> Loaded:
        """Make a relation of these columns of the source."""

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

    def close(self) -> None: ...


def connect(name: EngineName, source: "Source") -> Engine:
    if name == "spark" or source.kind == "spark":
        from .spark import Spark

        return Spark(source)
    from .duck import Duck

    return Duck(source)


def one_row(engine: Engine, query: str) -> dict[str, Any]:
    """The first row of a result, or nothing."""
    return {name: column[:1].tolist()[0] for name, column in engine.table(query).items() if len(column)}
