"""Starts the engine for a set of sources, and opens each source with that engine's readers.

An engine and its readers are imported only once it is chosen. Those of Spark would bring in pandas, which is slow.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..engines.engine import Engine, EngineName
from ..engines.scratch import scratch_folder
from .parts import Part
from .sources import Source

if TYPE_CHECKING:
    from ..engines.duck import Duck
    from ..engines.spark import Spark


@dataclass(frozen=True)
class Connection:
    duck: "Duck"
    """Beside Spark, it reads on the driver the files that Spark cannot."""
    spark: "Spark | None" = None

    @property
    def engine(self) -> Engine:
        return self.spark or self.duck

    def parts(self, source: Source, wanted: set[str]) -> list[Part]:
        """Opens a source. `wanted` holds the spec's column names, by which a header is found."""
        if self.spark is None:
            from . import readers

            return readers.open_parts(source, wanted, self.duck)

        from . import sparkparts

        with self.spark.explained():
            return sparkparts.open_parts(source, wanted, self.spark, self.duck)


@contextmanager
def connect(name: EngineName, sources: list[Source]) -> Iterator[Connection]:
    """If the first source is a Spark DataFrame, the engine is Spark, whatever `name` says."""
    from ..engines.duck import Duck

    paths = [path for source in sources for path in source.paths]
    spark_frame = sources[0].content if sources[0].kind == "spark" else None
    with scratch_folder() as scratch, closing(Duck(paths, scratch)) as duck:
        if name == "spark" or spark_frame is not None:
            from ..engines.spark import Spark

            with closing(Spark(spark_frame)) as spark:
                yield Connection(duck, spark)
        else:
            yield Connection(duck)
