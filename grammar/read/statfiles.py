"""SAS, Stata and SPSS files."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import SpecError, first_line, quoted, require
from ..spec.source import Read
from . import frames
from .parts import Loaded, Part

if TYPE_CHECKING:
    from ..engines.duck import Duck

_READERS = {
    ".sas7bdat": ("read_sas7bdat", "SAS"),
    ".xpt": ("read_xport", "SAS"),
    ".dta": ("read_dta", "Stata"),
    ".sav": ("read_sav", "SPSS"),
    ".zsav": ("read_sav", "SPSS"),
    ".por": ("read_por", "SPSS"),
}
_SAS_DAYS = (
    r"DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|WORDDAT[EX]|WEEKDAT[EX]|NLDATE[A-Z]*|EURDFDE"
    r"|(B|E|IS)8601DA|JULIAN|MONNAME|YEAR|QTR"
)
_SAS_SECONDS = r"DATETIME|DATEAMPM|DTDATE|DTMONYY|NLDATM[A-Z]*|(B|E|IS)8601D[NTZ]|MDYAMPM"
_CLOCKS = {
    "SAS": [(rf"({_SAS_DAYS})[\d.]*", "1960-01-01", "D"), (rf"({_SAS_SECONDS})[\d.]*", "1960-01-01", "s")],
    "Stata": [
        ("%-?t?d.*", "1960-01-01", "D"),
        ("%-?t[cC].*", "1960-01-01", "ms"),
        ("%-?tm.*", "1960-01", "M"),
        ("%-?tq.*", "1960-01", "3M"),
        ("%-?th.*", "1960-01", "6M"),
    ],
    "SPSS": [(r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*", "1582-10-14", "s")],
}
"""A date is a number that is shown in one of these formats, and counts these units from this start."""


def open_file(path: Path, label: str, read: Read, duck: "Duck") -> Part:
    if path.suffix.lower() not in _READERS:
        raise SpecError(f"{quoted(label)} is compressed. Unpack it first.")
    function, program = _READERS[path.suffix.lower()]
    reader = getattr(require("pyreadstat", "formats", f"A {program} file"), function)

    def call(**options: Any) -> Any:
        if read.encoding:
            options["encoding"] = read.encoding
        try:
            return reader(str(path), **options)
        except Exception as error:
            hint = " Name its `encoding` under `read`." if isinstance(error, UnicodeError) else ""
            raise SpecError(f"cannot read {quoted(label)} as {program} data: {first_line(error)}{hint}") from None

    names = list(call(metadataonly=True)[1].column_names)

    def load(positions: list[int]) -> Loaded:
        used = [names[position] for position in positions]
        frame, metadata = call(usecols=used, disable_datetime_conversion=True)
        labels = metadata.variable_value_labels
        columns = [
            frames.with_value_labels(_restored(frame[name], program, metadata), labels.get(name, {})) for name in used
        ]
        return frames.hand_over(columns, duck)

    return Part(label, names, load)


def _restored(column: Any, program: str, metadata: Any) -> Any:
    """pyreadstat widens single precision. It also misses many formats of dates, so all are converted here."""
    import pandas as pd

    shown_as = str(metadata.original_variable_types.get(column.name) or "")
    for pattern, start, unit in _CLOCKS[program]:
        if re.fullmatch(pattern, shown_as):
            elapsed = np.floor(column.to_numpy(float, na_value=np.nan)).astype(f"timedelta64[{unit}]")
            return pd.Series((np.datetime64(start) + elapsed).astype("datetime64[ms]"))
    return column.astype("float32") if metadata.readstat_variable_types.get(column.name) == "float" else column
