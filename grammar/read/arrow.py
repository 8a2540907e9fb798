"""Whatever comes as Arrow: its own tables and files, Polars' tables, and Delta tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from ..engines import sql
from ..errors import SpecError, first_line, quoted, require
from . import zones
from .frames import level_name
from .parts import Declared, Loaded, Part

if TYPE_CHECKING:
    from ..engines.duck import Duck


def _pyarrow(module: str = "pyarrow") -> Any:
    return require(module, "formats", "An Arrow, Polars or Delta table")


@contextmanager
def _reading(label: str, kind: str) -> Iterator[None]:
    """Each of these libraries has errors of its own, with no common base."""
    try:
        yield
    except SpecError:
        raise
    except Exception as error:
        raise SpecError(f"cannot read {quoted(label)} as {kind}: {first_line(error)}") from None


def from_stream(given: Any, duck: "Duck", label: str = "the table") -> Part:
    with _reading(label, "Arrow"):
        table = _pyarrow().table(given)
    return Part(label, table.column_names, lambda positions: _hand_over(table.select(positions), duck))


def from_file(path: Path, label: str, duck: "Duck") -> Part:
    pyarrow, feather = _pyarrow(), _pyarrow("pyarrow.feather")
    with _reading(label, "Arrow"):
        try:
            streamed = path.suffix.lower() == ".arrows"
            table = pyarrow.ipc.open_stream(path).read_all() if streamed else feather.read_table(path)
        except pyarrow.ArrowNotImplementedError:
            # Polars writes types of its own, for any one of which pyarrow refuses the whole file.
            import polars

            return from_polars(polars.read_ipc_stream(path) if streamed else polars.read_ipc(path), label, duck)
    return from_stream(table, duck, label)


def from_polars(frame: Any, label: str, duck: "Duck") -> Part:
    import polars

    with _reading(label, "a Polars table"):
        types = frame.collect_schema().dtypes()

    def exportable(position: int) -> Any:
        column = polars.nth(position)
        if types[position] == polars.Object:
            return polars.repeat(b"", polars.len())
        return column.cast(polars.Decimal(38, 0)) if str(types[position]).endswith("Int128") else column

    def load(positions: list[int]) -> Loaded:
        with _reading(label, "a Polars table"):
            columns = [exportable(position).alias(str(position)) for position in positions]
            table = _pyarrow().table(frame.lazy().select(columns).collect())
        return _hand_over(table, duck)

    return Part(label, frame.collect_schema().names(), load)


def from_delta(folder: Path, duck: "Duck") -> Part:
    """The table's newest version, by its log."""
    deltalake = require("deltalake", "formats", "A Delta table")
    label = folder.resolve().name
    with _reading(label, "a Delta table"):
        table = deltalake.DeltaTable(folder.resolve())
        names = [field.name for field in table.schema().fields]
        files = _pyarrow().table(table.get_add_actions()).column("path").to_pylist()
    for file in map(unquote, files):
        if file.startswith("/") or ":/" in file or ".." in file.split("/"):
            raise SpecError(
                f"the Delta table {quoted(label)} has files outside its folder, such as {quoted(file, 300)}, and a "
                "spec reads only what it names. Make a deep clone, or export the table."
            )

    def load(positions: list[int]) -> Loaded:
        with _reading(label, "a Delta table"):
            columns = [names[position] for position in positions]
            return _hand_over(_pyarrow().table(table.scan(columns=columns)).select(columns), duck)

    return Part(label, names, load)


def _hand_over(table: Any, duck: "Duck") -> Loaded:
    pyarrow = _pyarrow()
    given, selected, declared = {}, {}, []
    for index, column in enumerate(map(_in_common_types, table.columns)):
        alias = f"c{index}"
        given[alias], selected[alias] = column, alias
        if zone := getattr(column.type, "tz", None):
            given[alias] = column.cast(pyarrow.timestamp(column.type.unit, "UTC"))
            selected |= {alias: zones.local_time(alias, zone), f"z{index}": zones.instant(alias)}
            declared.append(Declared(twin="instant"))
        elif not duck.accepts(pyarrow.table({alias: column[:0]})):
            given[alias] = pyarrow.nulls(len(column), pyarrow.float64())
            declared.append(Declared(unreadable=f"the Arrow type {column.type}"))
        elif getattr(column.type, "ordered", False):
            declared.append(Declared(order=tuple(map(level_name, column.combine_chunks().dictionary.to_pylist()))))
        else:
            declared.append(Declared())
    return Loaded(duck.define(sql.select(selected, duck.register(pyarrow.table(given)))), declared)


def _in_common_types(column: Any) -> Any:
    pyarrow = _pyarrow()
    if pyarrow.types.is_float16(column.type):
        return column.cast(pyarrow.float32())
    return column.cast(pyarrow.float64()) if pyarrow.types.is_decimal256(column.type) else column
