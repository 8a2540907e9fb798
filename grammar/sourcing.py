"""Opens the tables that a run is given, and traces each table and model to its file."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from . import files
from .data import sources
from .data.columns import Columns, Expressions, Use
from .data.engine import Engine, EngineName, connect
from .errors import Location, Problems, SpecError
from .spec.source import Data


@dataclass(frozen=True)
class Inputs:
    """What a run is given besides the spec."""

    base: Path = Path()
    """Where the spec's relative paths start."""
    data: Any = None
    """A path or a table, in place of the spec's."""
    model: Any = None
    """A fitted model, or several by name."""
    allow_code: bool = False
    engine: EngineName = "duckdb"


class Sourcing:
    def __init__(self, inputs: Inputs, problems: Problems, stack: ExitStack) -> None:
        """`stack` will close the engines and remove the scratch files."""
        self.inputs, self.problems, self._stack = inputs, problems, stack
        self._hashing = stack.enter_context(ThreadPoolExecutor(1))
        self._traced: list[tuple[str, str, Future[str]]] = []
        self.patterns: list[str] | None = []
        """The spec's paths, and a blank for `--data`. None once anything but a plain file has taken part."""

    def traced(self) -> dict[str, list[dict[str, str]]]:
        """The files that the results depend on, by role."""
        found: dict[str, list[dict[str, str]]] = {"data": []}
        for role, name, digest in self._traced:
            found.setdefault(role, []).append({"path": name, "sha256": digest.result()})
        return found

    def trace(self, role: str, paths: list[Path], pattern: str | None, settles: bool) -> None:
        """`pattern` is None for a path that is not the spec's; `settles` if those files alone fix the result."""
        for path in paths:
            name = path.name if pattern is None else files.shown(path, pattern, self.inputs.base)
            self._traced.append((role, name, self._hashing.submit(files.sha256, path)))
        self.patterns = [*self.patterns, pattern or ""] if settles and self.patterns is not None else None

    def table(self, data: Data, given: Any, uses: list[Use], at: Location) -> tuple[Engine, Columns, Expressions]:
        """`given` is a path or a table that stands in for `data`'s own."""
        expressions = Expressions(data, self.problems, at)
        wanted, on_spark = {use.name for use in [*uses, *expressions.uses]}, self.inputs.engine == "spark"
        try:
            if given is None:
                source = sources.from_spec(data, self.inputs.base, wanted, on_spark)
            elif isinstance(given, str | Path):
                source = sources.from_spec(
                    data.model_copy(update={"path": str(given), "table": None}), Path(), wanted, on_spark
                )
            else:
                source = sources.from_table(given, data.read)
            self._stack.enter_context(source.scratch)
            self.trace(str(at[-1]), source.paths, data.path if given is None else None, settles=bool(source.paths))
            engine = connect(self.inputs.engine, source)
            self._stack.callback(engine.close)
            return engine, Columns(engine, source, data, self.problems, at), expressions
        except SpecError as error:
            raise SpecError(replace(problem, at=problem.at or at) for problem in error.problems) from None
