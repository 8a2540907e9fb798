"""JSON Lines, or one JSON array of objects."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..engines import sql
from ..errors import SpecError, quoted
from .parts import Declared, Loaded, Part

if TYPE_CHECKING:
    from ..engines.duck import Duck


def open_file(path: Path, label: str, duck: "Duck") -> Part:
    compression = "gzip" if path.suffix.lower() == ".gz" else "uncompressed"
    objects = (
        f"read_json_objects({sql.path(path)}, format = 'auto', hive_partitioning = false, "
        f"compression = '{compression}')"
    )
    # DuckDB's own columns would be renamed where keys differ only in letter case.
    layouts = duck.rows(f"SELECT DISTINCT json_keys(json) AS keys FROM {objects} ORDER BY len(keys) DESC, keys")
    if not layouts:
        raise SpecError(f"{quoted(label)} is empty: it has no rows.")
    names = list(dict.fromkeys(name for (keys,) in layouts for name in keys or ()))
    if not names:
        raise SpecError(f'{quoted(label)} must hold an object for each row, such as `{{"score": 0.2, "won": 1}}`.')

    def load(positions: list[int]) -> Loaded:
        pointers = ", ".join(_pointer(names[position]) for position in positions)
        cells = f"(SELECT json_extract(json, [{pointers}]) AS cells FROM {objects})"
        # Python writes a missing value as a bare NaN, in a column of text too.
        selected = {
            f"c{index}": f"CASE WHEN CAST(cells[{index + 1}] AS VARCHAR) <> 'NaN' THEN cells[{index + 1}] ->> '$' END"
            for index in range(len(positions))
        }
        return Loaded(duck.define(sql.select(selected, cells), keep=True), [Declared(untyped=True)] * len(positions))

    return Part(label, names, load)


def _pointer(key: str) -> str:
    return sql.text("/" + key.replace("~", "~0").replace("/", "~1"))
