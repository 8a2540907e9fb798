"""The studio's own process: it reads numbered jobs, shares them among its workers, and writes back each answer."""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import traceback
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress

from . import Drawn, render

Answer = tuple[int, Drawn | str]
"""A job's number, with its files or the traceback of its failure."""


def _draw(number: int, job: bytes) -> Answer:
    try:
        return number, render(pickle.loads(job))
    except Exception:
        return number, traceback.format_exc()


def _settle() -> None:
    """Ctrl-C is the caller's to handle, and pandas is quicker on tables this small if it does not find pyarrow."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.modules["pyarrow"] = None  # type: ignore[assignment]


def _follow(studio: int, answers: int) -> None:
    """A worker ends when its studio does, however that ends."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        while parent and (os.getppid() == studio if os.name == "posix" else parent.is_alive()):
            parent.join(0.2)
        os._exit(1)

    _settle()
    if answers >= 0:
        os.close(answers)
    threading.Thread(target=watch, daemon=True).start()
    gc.set_threshold(200_000)
    gc.enable()


def serve(workers: int) -> None:
    _settle()
    gc.disable()
    # Whatever a library prints must not be taken for an answer.
    answers, lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)

    def reply(future: Future[Answer]) -> None:
        try:
            with lock:
                pickle.dump(future.result(), answers)
                answers.flush()
        except Exception:
            # A worker has died, or the caller has gone.
            os._exit(1)

    # This process has no threads yet, so on Linux workers can inherit its imports by forking.
    method = os.environ.get("MODELGRAM_START_METHOD") or ("fork" if sys.platform == "linux" else "spawn")
    if method == "fork":
        from .plotnine.images import warm_up

        warm_up()
        gc.freeze()
    inherited = answers.fileno() if method == "fork" else -1
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context(method), _follow, (os.getpid(), inherited))
    with suppress(EOFError, pickle.UnpicklingError, RuntimeError):
        while True:
            pool.submit(_draw, *pickle.load(sys.stdin.buffer)).add_done_callback(reply)
    # Forked workers hold nothing that needs tidying, and tidying the interpreter is slow.
    if method == "fork":
        os._exit(0)
    pool.shutdown(cancel_futures=True)


if __name__ == "__main__":
    serve(int(sys.argv[1]))
