"""SAS, Stata and SPSS files."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import SpecError, first_line, quoted, require
from ..spec.source import Read
from . import frames
from .parts import Loaded, Part

if TYPE_CHECKING:
    from .duck import Duck

_READERS = {
    ".sas7bdat": ("read_sas7bdat", "SAS"),
    ".xpt": ("read_xport", "SAS"),
    ".dta": ("read_dta", "Stata"),
    ".sav": ("read_sav", "SPSS"),
    ".zsav": ("read_sav", "SPSS"),
    ".por": ("read_por", "SPSS"),
}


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
        frame, metadata = call(usecols=used)
        labels = metadata.variable_value_labels
        return frames.hand_over([frames.with_value_labels(frame[name], labels.get(name, {})) for name in used], duck)

    return Part(label, names, load)
