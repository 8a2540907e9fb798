"""A private temporary folder that is removed however the build ends, short of a hard kill."""

import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import SpecError, quoted

TERMINATING = tuple(getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name))
"""By default these signals end the process at once, and no `finally` runs."""
_in_use: set[Path] = set()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with _removing_on_signals():
        try:
            folder = Path(tempfile.mkdtemp(prefix="modelgram-"))
        except OSError as error:
            raise unwritable(tempfile.tempdir or "", error.strerror) from None
        _in_use.add(folder)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            _in_use.discard(folder)


def unwritable(folder: object, cause: str | None) -> SpecError:
    return SpecError(
        f"cannot write to the temporary folder {quoted(folder, 300)}: {cause}. Make room there, or set `TMPDIR` to "
        "another folder."
    )


@contextmanager
def _removing_on_signals() -> Iterator[None]:
    """The caller's own handler is left alone."""
    taken = []
    if threading.current_thread() is threading.main_thread():
        taken = [number for number in TERMINATING if signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, _remove_and_end)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _remove_and_end(number: int, _: object) -> None:
    for folder in list(_in_use):
        shutil.rmtree(folder, ignore_errors=True)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
