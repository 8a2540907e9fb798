"""XGBoost before 3.1 opens a later version's model, takes its `base_score` for 0.5, and raises nothing."""

import bz2
import io
import lzma
import re
import sys
import zipfile
import zlib
from pathlib import Path

from ..errors import SpecError

_BASE_SCORE_AS_LIST = re.compile(rb'base_score(":\s*"|SL.{8})\[', re.DOTALL)
"""How XGBoost has written it since 3.1, in JSON and in UBJSON, and so inside pickles and skops files too."""
_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS


def refuse_newer_file(path: Path) -> None:
    """For a file that has just been opened, and so has imported XGBoost if it holds such a model."""
    version = getattr(sys.modules.get("xgboost"), "__version__", None)
    if version is None or tuple(map(int, re.findall(r"\d+", version)[:2])) >= (3, 1):
        return
    if _BASE_SCORE_AS_LIST.search(_uncompressed(path.read_bytes())):
        raise SpecError(
            f"this model was saved by XGBoost 3.1 or later, and the installed {version} would score it wrongly. "
            "Upgrade XGBoost."
        )


def _uncompressed(content: bytes) -> bytes:
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    if content.startswith((b"\x78", b"\x1f\x8b")):
        return zlib.decompress(content, _ZLIB_OR_GZIP)
    if content.startswith(b"BZh"):
        return bz2.decompress(content)
    if content.startswith((b"\xfd7zXZ", b"\x5d\x00")):
        return lzma.decompress(content)
    return content
