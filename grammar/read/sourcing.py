"""Opens the tables that a run is given, and traces each table and model to its file."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..engines.engine import EngineName
from ..errors import Location, Problems, SpecError, listing, quoted
from ..spec.document import Extended
from ..spec.source import Data, TablePlace
from . import files, sources
from .column import Use
from .columns import Columns
from .connection import connect
from .derived import Expressions
from .parts import Stack
from .stored import InputTable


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
    tables: Mapping[str, Any] = field(default_factory=dict)
    """Tables in memory, by the names that stand in the spec in place of their paths."""
    added: tuple[str, ...] = ()
    """The columns of `data` that were given apart from it, as arrays."""
    notes: tuple[str, ...] = ()
    """What was assumed of them."""

    @property
    def is_from_files(self) -> bool:
        return self.data is None or isinstance(self.data, str | Path)


@dataclass(frozen=True)
class _Traced:
    role: str
    name: str
    path: Path
    stamp: tuple[int, ...]
    digest: Future[str]


class Sourcing:
    def __init__(self, inputs: Inputs, problems: Problems, stack: ExitStack) -> None:
        """`stack` will close the engines and remove the scratch files."""
        self.inputs, self.problems, self._stack = inputs, problems, stack
        stack.push(self._refuse_changed_files)
        self._hashing = stack.enter_context(ThreadPoolExecutor(1))
        self._traced: list[_Traced] = []
        self._plugins: list[dict[str, str]] = []
        self.patterns: list[str] | None = []
        """The spec's paths, and a blank for `--data`. None once anything but a plain file has taken part."""

    def traced(self) -> dict[str, list[dict[str, str]]]:
        """The files that the results depend on, by role; and the plugins."""
        found: dict[str, list[dict[str, str]]] = {"data": []} | ({"plugins": self._plugins} if self._plugins else {})
        for file, (name, digest) in zip(self._traced, self.digests(), strict=True):
            found.setdefault(file.role, []).append({"path": name, "sha256": digest})
        return found

    def digests(self) -> list[tuple[str, str]]:
        try:
            return [(file.name, file.digest.result()) for file in self._traced]
        except OSError as error:
            raise SpecError(f"cannot read {quoted(error.filename, 300)}: {error.strerror}.") from None

    def trace(self, role: str, paths: list[Path], pattern: str, in_spec: bool, self_contained: bool) -> None:
        """To be called before the files are read. `self_contained` if those files alone determine the result."""
        for path in paths:
            name = files.shown(path, pattern, self.inputs.base if in_spec else None)
            self._traced.append(_Traced(role, name, path, files.stamp(path), self._hashing.submit(files.sha256, path)))
        if self_contained and self.patterns is not None:
            self.patterns.append(pattern if in_spec else "")
        else:
            self.patterns = None

    def trace_extended(self, extended: list[Extended]) -> None:
        """They are known by the content that was read, which a later change cannot mix with."""
        for file in extended:
            path = self.inputs.base / Path(file.path).expanduser()
            digest: Future[str] = Future()
            digest.set_result(file.sha256)
            name = files.shown(path, file.path, self.inputs.base)
            self._traced.append(_Traced("extends", name, path, files.stamp(path), digest))
            if self.patterns is not None:
                self.patterns.append(file.path)

    def trace_plugins(self, plugins: list[dict[str, str]]) -> None:
        """Their code may change while no file of the spec's does."""
        self._plugins = plugins
        if plugins:
            self.patterns = None

    def _refuse_changed_files(self, kind: type[BaseException] | None, *_: object) -> bool:
        """Files are read many times over, so a change would mix two versions. It also explains any other failure."""
        changed = [file.name for file in self._traced if files.stamp(file.path) != file.stamp]
        if not changed or (kind and not issubclass(kind, Exception)):
            return False
        self.problems.clear()
        self.problems.add(
            f"{listing(changed, 5)} changed while it was being read. Run again once it is at rest.", "data"
        )
        return True

    def table(self, data: Data, given: Any, uses: list[Use], at: Location) -> Columns:
        """`given` is a path or a table that stands in for `data`'s own."""
        expressions = Expressions(data, self.problems, at)
        wanted = {use.name for use in [*uses, *expressions.uses]}
        with _placed(at):
            own = self._source(data, given, str(at[-1]))
        opened = [(own, at, wanted | set(data.join.by if data.join else ()))]
        if data.join:
            with _placed((*at, "join")):
                other = self._source(data.join, None, str(at[-1]), on_spark=own.kind == "spark")
            opened.append((other, (*at, "join"), wanted | set(data.join.by.values())))
        with _placed(at):
            connection = self._stack.enter_context(connect(self.inputs.engine, [source for source, _, _ in opened]))
        tables = []
        for source, place, names in opened:
            with _placed(place):
                stack = Stack(connection.engine, connection.parts(source, names))
                tables.append(InputTable(source.label, stack, source.read, place))
        return Columns(connection.engine, tables, data, expressions, self.problems)

    def _source(self, table: TablePlace, given: Any, role: str, on_spark: bool = False) -> sources.Source:
        on_spark = on_spark or self.inputs.engine == "spark"
        if given is None:
            given = self.inputs.tables.get(table.path or "")
        if given is None:
            source = sources.from_spec(table, self.inputs.base, on_spark)
        elif isinstance(given, str | Path):
            table = table.model_copy(update={"path": str(given), "table": None})
            source = sources.from_spec(table, Path(), on_spark)
        else:
            source = sources.from_table(given, table.read)
        self.trace(role, source.paths, table.path or "", in_spec=given is None, self_contained=bool(source.paths))
        return source


@contextmanager
def _placed(at: Location) -> Iterator[None]:
    try:
        yield
    except SpecError as error:
        raise SpecError(replace(problem, at=at) for problem in error.problems) from None
