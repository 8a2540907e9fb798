"""The `modelgram` program."""

import gc
import io
import os
import sys


def _set_encodings() -> None:
    """A terminal keeps its own. Files and pipes get UTF-8, which is what specs and pull requests are read as."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")


def main() -> None:
    # Most objects here are made by imports and live to the end, so collecting them early only costs time.
    gc.set_threshold(300_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from .backends.pool import shared

    # Importing plotnine is the longest step of a small build, so it starts before the arguments are even parsed.
    if sys.argv[1:2] == ["build"] and not any(word.startswith(("--backend", "--jobs", "--help")) for word in sys.argv):
        shared(None).start()
    _set_encodings()
    try:
        from .cli import run

        status = run()
    except KeyboardInterrupt:
        status = 130
    except Exception:
        import traceback

        # Python's own status for a crash is 1, which here would read as a failed check.
        traceback.print_exc()
        print("This is a fault in modelgram, not in your spec.", file=sys.stderr)
        status = 3
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    main()
