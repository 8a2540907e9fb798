"""Vega, Vega-Lite and the embedder as one script, from vl-convert."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from ...grammar.errors import require


def javascript() -> bytes:
    """Bundling takes over a second and depends only on vl-convert's version, so the user's cache folder keeps it."""
    from importlib.metadata import PackageNotFoundError, version

    kept = None
    with suppress(OSError, PackageNotFoundError, RuntimeError):
        kept = Path(
            os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache",
            "modelgram",
            f"vega-{version('vl-convert-python')}.js",
        )
        return kept.read_bytes()
    script: bytes = require("vl_convert", "interactive", "The vegalite backend").javascript_bundle().encode()
    if kept:
        with suppress(OSError):
            kept.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=kept.parent, delete=False) as draft:
                draft.write(script)
            os.replace(draft.name, kept)
    return script
