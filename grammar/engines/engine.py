"""The seam between requests and whatever answers them."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, Literal, Protocol

from ..common.tables import Array, Table
from ..read.parts import Part
from ..read.sources import Source
from .scratch import scratch_folder

if TYPE_CHECKING:
    import pandas as pd

EngineName = Literal["duckdb", "spark"]
Storage = Literal["integer", "long", "float", "text", "boolean", "date", "duration", "list", "vector", "other"]
"""`long` is a whole number that may not fit in 64 bits, and `vector` one of Spark ML's, stored as a record."""


class Engine(Protocol):
    """Runs SQL, in DuckDB's dialect, on the sources that it was connected to."""

    local: bool
    """Whether rows are already in this process, so that handing them over ungrouped is cheap."""

    def parts(self, source: Source, wanted: set[str]) -> list[Part]:
        """Opens a source. `wanted` holds the spec's column names, by which a header is found."""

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


@contextmanager
def connect(name: EngineName, sources: list[Source]) -> Iterator[Engine]:
    from .duck import Duck

    paths = [path for source in sources for path in source.paths]
    with scratch_folder() as scratch, closing(Duck(paths, scratch)) as duck:
        if name == "spark" or sources[0].kind == "spark":
            from .spark import Spark

            with closing(Spark(sources[0], duck)) as spark:
                yield spark
        else:
            yield duck


def one_row(engine: Engine, query: str) -> dict[str, Any]:
    """The first row of a result, or nothing."""
    return {name: column[:1].tolist()[0] for name, column in engine.table(query).items() if len(column)}


def has_row(engine: Engine, relation: str, condition: str) -> bool:
    """Whether any row meets the condition. The engine stops at the first."""
    return bool(one_row(engine, f"SELECT 1 AS one FROM {relation} WHERE {condition} LIMIT 1"))
