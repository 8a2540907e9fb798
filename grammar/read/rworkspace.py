"""Parses the R files that `rdata` gives up on: those with a fitted model, a function or raw bytes beside the data.

They hold a few kinds of record that it does not know and that no table needs. Each is read here as a kind that it does
know and that is laid out alike. This rests on a private class of `rdata`, so it is imported only for such a file.
"""

import bz2
import gzip
import lzma
import re
from pathlib import Path
from typing import Any

from rdata.parser import DEFAULT_ALTREP_MAP, RObjectType
from rdata.parser._xdr import ParserXDR

_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZ": bz2, b"\xfd7": lzma}
_RAW, _PACKAGE, _BASE_NAMESPACE, _UNBOUND = 24, 248, 250, 252
_READ_AS = {
    _RAW: RObjectType.CHAR,
    _PACKAGE: RObjectType.NAMESPACE,
    _BASE_NAMESPACE: RObjectType.BASEENV,
    _UNBOUND: RObjectType.MISSINGARG,
}
_BYTECODE = {
    RObjectType[name].value for name in ("BCODE", "BCREPREF", "BCREPDEF", "LANG", "LIST", "ATTRLANG", "ATTRLIST")
}
"""Inside bytecode, these kinds are announced beforehand, and their records have no first word."""


class _Parser(ParserXDR):  # type: ignore[misc]
    def parse_R_object(self, references: Any = None, repeats: Any = None, info_int: int | None = None) -> Any:
        if info_int == RObjectType.ATTRLIST.value:
            info_int = RObjectType.ATTRLANG.value
        if info_int in _BYTECODE:
            return super().parse_R_object(references, repeats, info_int)
        # The last byte of a record's first word is its kind.
        place = self.file.tell() + 3
        with self.file.getbuffer() as content:
            if content[place] in _READ_AS:
                content[place] = _READ_AS[content[place]].value
        # Any bytecode inside an ordinary record has a table of repeats of its own.
        return super().parse_R_object(references)


def parse(path: Path) -> Any:
    content = path.read_bytes()
    if unpacker := _UNPACKERS.get(content[:2]):
        content = unpacker.decompress(content)
    opening = re.match(rb"(RDX[23]\n)?X\n", content)
    if not opening:
        raise ValueError("it is not in the format that `save` and `saveRDS` write by default.")
    records = memoryview(content)[opening.end() :]
    return _Parser(records, expand_altrep=True, altrep_constructor_dict=DEFAULT_ALTREP_MAP).parse_all()
