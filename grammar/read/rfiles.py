"""R's `.rds` and `.RData` files. Only the columns that are used are converted, so other objects do no harm."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import SpecError, first_line, listing, quoted, require
from ..spec.source import Read
from . import frames
from .parts import Loaded, Part

if TYPE_CHECKING:
    from ..engines.duck import Duck


class _File:
    def __init__(self, path: Path, label: str) -> None:
        self._rdata = require("rdata", "formats", "An R data file")
        try:
            with warnings.catch_warnings(action="ignore"):
                self.parsed = self._parse(path)
        except Exception as error:
            raise SpecError(f"cannot read {quoted(label)} as R data: {first_line(error)}") from None

    def _parse(self, path: Path) -> Any:
        try:
            return self._rdata.parser.parse_file(path)
        except (ValueError, NotImplementedError, AssertionError, IndexError):
            from . import rworkspace

            return rworkspace.parse(path)

    def convert(self, item: Any) -> Any:
        conversion = self._rdata.conversion
        classes = {**conversion.DEFAULT_CLASS_MAP, "Date": _dates, "POSIXct": _times, "integer64": _long_integers}
        with warnings.catch_warnings(action="ignore"):
            return conversion.convert(item, classes, default_encoding=self.parsed.extra.encoding)

    def entries(self, pairs: Any) -> Iterator[tuple[str, Any]]:
        """The named items of a pairlist, in which R keeps both a workspace's objects and an object's attributes."""
        while pairs is not None and pairs.info.type.name == "LIST":
            item, rest = pairs.value
            yield str(self.convert(pairs.tag)), item
            pairs = rest

    def attribute(self, item: Any, name: str) -> list[Any]:
        found = dict(self.entries(item.attributes)).get(name)
        return [] if found is None else list(self.convert(found))


def open_file(path: Path, label: str, read: Read, duck: "Duck") -> Part:
    file = _File(path, label)
    frame = _data_frame(file, label, read.sheet)

    def load(positions: list[int]) -> Loaded:
        columns = [_column(file, frame.value[position]) for position in positions]
        rows = next((len(column.values) for column in columns if column), 1)
        odd = frames.unreadable(rows, "an R object with more than one value to a row")
        return frames.hand_over([column or odd for column in columns], duck)

    return Part(label, list(map(str, file.attribute(frame, "names"))), load)


def _data_frame(file: _File, label: str, wanted: str | None) -> Any:
    objects = dict(file.entries(file.parsed.object)) or _elements(file, file.parsed.object, wanted)
    found = {name: item for name, item in objects.items() if "data.frame" in file.attribute(item, "class")}
    if wanted in found:
        return found[wanted]
    if wanted or len(found) != 1:
        raise SpecError(
            f"{quoted(label)} must hold one data frame, or `read: {{sheet: ...}}` must name one. "
            f"Its data frames: {listing(found) or 'none'}."
        )
    return next(iter(found.values()))


def _elements(file: _File, item: Any, wanted: str | None) -> dict[str, Any]:
    """An `.rds` file holds one object with no name: a data frame, or a list that may hold some."""
    if item.info.type.name == "VEC" and not file.attribute(item, "class"):
        return dict(zip(map(str, file.attribute(item, "names")), item.value, strict=False))
    return {wanted or "": item}


def _column(file: _File, item: Any) -> frames.Plain | None:
    """None for what is not one value to a row. `scale()` leaves a matrix of one column, which is."""
    import pandas as pd

    if any(size != 1 for size in file.attribute(item, "dim")[1:]):
        return None
    if item.info.type.name not in ("LGL", "INT", "REAL", "STR", "VEC"):
        return None
    if item.info.type.name == "VEC" and set(file.attribute(item, "class")) - {"AsIs", "list"}:
        return None
    try:
        values = file.convert(item)
    except (NotImplementedError, ValueError, TypeError, AssertionError):
        return None
    if isinstance(values, dict):
        values = list(values.values())
    if hasattr(values, "dims") or isinstance(values, np.ndarray):
        values = _vector(values.values if hasattr(values, "dims") else values)
    if "haven_labelled" in file.attribute(item, "class"):
        return _labelled(file, item, pd.Series(values))
    return frames.plain(pd.Series(values))


def _labelled(file: _File, item: Any, column: Any) -> frames.Plain:
    """haven keeps the value labels of SPSS and Stata, and the codes that stand for a missing value, as attributes."""
    column = column.mask(column.isin(file.attribute(item, "na_values")))
    if missing_range := file.attribute(item, "na_range"):
        column = column.mask(column.between(*missing_range).fillna(False))
    codes = dict(file.entries(item.attributes)).get("labels")
    if codes is None:
        return frames.plain(column)
    pairs = zip(np.asarray(file.convert(codes)).tolist(), file.attribute(codes, "names"), strict=False)
    return frames.with_value_labels(column, {code: str(label) for code, label in pairs if code == code})


def _vector(values: Any) -> Any:
    """R marks a missing whole number or truth value by a mask, which only pandas' nullable types can carry."""
    import pandas as pd

    data, mask = np.ravel(np.ma.getdata(values)), np.ravel(np.ma.getmaskarray(values))
    if data.dtype.kind == "b":
        return pd.arrays.BooleanArray(data, mask)
    if data.dtype.kind == "i":
        return pd.arrays.IntegerArray(data, mask)
    return pd.array(data, dtype="string") if data.dtype.kind in "OU" else data


def _numbers(values: Any) -> Any:
    """Infinite dates, which `min` of no dates gives, are missing."""
    numbers: Any = np.ma.filled(np.ma.asarray(getattr(values, "values", values), dtype=float), np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _dates(days: Any, _: Any) -> Any:
    import pandas as pd

    return pd.Series((np.floor(_numbers(days)) * 86_400).astype("datetime64[s]"))


def _times(seconds: Any, attributes: Any) -> Any:
    import pandas as pd

    zone = next(iter(attributes.get("tzone", [])), "") or "UTC"
    instants = pd.Series(np.round(_numbers(seconds) * 1e6).astype("datetime64[us]"))
    return instants.dt.tz_localize("UTC").dt.tz_convert(str(zone))


def _long_integers(values: Any, _: Any) -> Any:
    """bit64 keeps each integer's bits in a double, and the least integer stands for NA."""
    import pandas as pd

    integers = np.ascontiguousarray(values, dtype=np.float64).view(np.int64)
    return pd.arrays.IntegerArray(integers, integers == np.iinfo(np.int64).min)
