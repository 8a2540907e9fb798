"""The worker pool's own process: it reads numbered jobs, shares them among its workers, and writes back each answer."""

import gc
import multiprocessing
import os
import pickle
import select
import signal
import sys
import threading
import traceback
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from typing import IO

from . import Drawn, pipes, render

Reply = tuple[int, Drawn | str]
"""A job's number, with its files or the traceback of its failure."""


def _draw(number: int, job: bytes) -> Reply:
    try:
        return number, render(pickle.loads(job))
    except Exception:
        return number, traceback.format_exc()


class _WithoutPyarrow:
    """An import hook by which pyarrow is not installed. Without it, pandas is quicker on tables as small as ours.

    `None` in `sys.modules` would not do: compiled code, such as that of pandas 3.0.0, takes it for the module.
    """

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "pyarrow":
            raise ModuleNotFoundError("No module named 'pyarrow'", name=name)


def _set_up_process() -> None:
    # Ctrl-C is the caller's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.meta_path.insert(0, _WithoutPyarrow())


def _set_up_worker(pool_pid: int, inherited_pipes: list[int]) -> None:
    """A worker ends when its pool does, however that ends."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        while parent and (os.getppid() == pool_pid if os.name == "posix" else parent.is_alive()):
            parent.join(0.2)
        os._exit(1)

    _set_up_process()
    for descriptor in inherited_pipes:
        os.close(descriptor)
    threading.Thread(target=watch, daemon=True).start()
    gc.set_threshold(200_000)
    gc.enable()


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Moves the caller's pipes, for jobs and for answers, off the standard streams.

    Whatever a library prints must not be taken for an answer. And on Windows, a new worker hangs as it starts if its
    standard input is a pipe that this process is waiting to read.
    """
    jobs, answers = os.fdopen(os.dup(0), "rb", buffering=0), os.fdopen(os.dup(1), "wb", buffering=0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return jobs, answers


def _import_plotnine(jobs: IO[bytes]) -> None:
    """This takes seconds, in which nothing reads the pipe, so a thread watches for the caller's end instead."""
    imported = threading.Event()

    def watch() -> None:
        hang_up = select.poll()
        hang_up.register(jobs, select.POLLHUP)
        while not imported.wait(0.1):
            if hang_up.poll(0):
                os._exit(1)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    from .plotnine.images import warm_up

    warm_up()
    imported.set()
    watcher.join()


def serve(workers: int) -> None:
    _set_up_process()
    gc.disable()
    jobs, answers = _take_pipes()
    lock = threading.Lock()

    def reply(future: Future[Reply]) -> None:
        try:
            with lock:
                pipes.send(answers, future.result())
        except Exception:
            # A worker has died, or the caller has gone.
            os._exit(1)

    # No other thread runs when the workers start, so on Linux they can inherit this process's imports by forking.
    method = os.environ.get("MODELGRAM_START_METHOD") or ("fork" if sys.platform == "linux" else "spawn")
    inherited_pipes = []
    if method == "fork":
        _import_plotnine(jobs)
        gc.freeze()
        inherited_pipes = [jobs.fileno(), answers.fileno()]
    context = multiprocessing.get_context(method)
    pool = ProcessPoolExecutor(workers, context, _set_up_worker, (os.getpid(), inherited_pipes))
    with suppress(EOFError, RuntimeError):
        while job := pipes.receive(jobs):
            pool.submit(_draw, *job).add_done_callback(reply)
    # Forked workers hold nothing that needs tidying, and tidying the interpreter is slow.
    if method == "fork":
        os._exit(0)
    pool.shutdown(cancel_futures=True)


if __name__ == "__main__":
    serve(int(sys.argv[1]))
