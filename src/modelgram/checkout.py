"""Importing this refuses a clone in which git wrote the package's symbolic links as text files, as on Windows."""

import sys
from pathlib import Path

_PACKAGE = Path(__file__).parent
_MESSAGE = (
    f"`{_PACKAGE / 'grammar'}` should be a symbolic link, and this clone has a text file in its place. "
    "Install a copy with `pip install .` (without `-e`), which needs no links. Or clone again with "
    "`git clone -c core.symlinks=true`; on Windows, turn on Developer Mode first."
)


def _is_the_command() -> bool:
    """Whether the interpreter was started as `modelgram` or as `python -m modelgram`."""
    if sys.argv[:1] == ["-m"]:
        return "modelgram" in sys.orig_argv
    return any(Path(program).stem == "modelgram" for program in sys.argv[:1])


if (_PACKAGE / "grammar").is_file():
    if _is_the_command():
        # A traceback would end with status 1, which reads as a failed check.
        print(f"error: {_MESSAGE}", file=sys.stderr)
        sys.exit(2)
    raise ImportError(_MESSAGE)
