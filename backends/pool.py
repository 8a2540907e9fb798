"""Draws on every core.

The worker pool runs in a fresh interpreter, so nothing of the caller's is forked or imported again: it is as safe in a
notebook, or in a script with no main guard, as on the command line. It can be started before there is anything to draw,
and then imports plotnine while the caller reads the data.
"""

import atexit
import itertools
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from weakref import WeakSet

from ..grammar.errors import SpecError
from . import Drawn, Job, pipes, render

_DIED = "a process that was drawing figures died, perhaps for lack of memory. Try again, or with `--jobs 1`."
_MOST_WORKERS_ON_WINDOWS = 61
"""`ProcessPoolExecutor` refuses more there."""


class _PoolProcess:
    """The pool's process, with a thread that sends it jobs and one that takes its answers."""

    def __init__(self, workers: int) -> None:
        # `-P` keeps the working folder, where a stranger's spec may lie, off the path.
        search = [str(Path(__file__).parents[2]), *filter(None, sys.path[1:])]
        settings = {"MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(search)}
        command = [sys.executable, "-P", "-m", f"{__package__}.workers", str(workers)]
        self.process = subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | settings
        )
        self.alive, self._answered = True, False
        self._numbers, self._lock = itertools.count(), threading.Lock()
        self._waiting: dict[int, Future[Drawn]] = {}
        self._outbox: SimpleQueue[tuple[int, bytes] | None] = SimpleQueue()
        for work in (self._send, self._receive):
            threading.Thread(target=work, daemon=True).start()

    def submit(self, job: Job) -> Future[Drawn]:
        future: Future[Drawn] = Future()
        with self._lock:
            if self.alive:
                self._waiting[number := next(self._numbers)] = future
                self._outbox.put((number, pickle.dumps(job)))
            else:
                future.set_exception(SpecError(_DIED))
        return future

    def _send(self) -> None:
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            while message := self._outbox.get():
                pipes.send(pipe, message)
            pipes.send(pipe, None)

    def _receive(self) -> None:
        assert self.process.stdout
        with suppress(EOFError, pickle.UnpicklingError), self.process.stdout as pipe:
            while True:
                number, answer = pipes.receive(pipe)
                future, self._answered = self._waiting.pop(number), True
                if isinstance(answer, str):
                    future.set_exception(RuntimeError(f"drawing failed:\n{answer}"))
                else:
                    future.set_result(answer)
        with self._lock:
            self.alive = False
            for future in self._waiting.values():
                future.set_exception(SpecError(_DIED))

    def close(self) -> None:
        """An idle pool ends when it is told to; any other is not waited for."""
        self._outbox.put(None)
        if self._waiting or not self._answered:
            self.process.kill()
        self.process.wait()

    def disown(self) -> None:
        """In a forked child, lets go of the parent's pool. Open pipes here would keep it alive after the parent."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.close()
        self.process.stdout.close()
        # This finds that the process is no child of ours, so that nothing warns later that it still runs.
        self.process.poll()


class WorkerPool:
    """Any thread may use it, and so may a forked child."""

    def __init__(self, workers: int | None = None) -> None:
        self.workers = max(workers or _cores(), 1)
        if sys.platform == "win32":
            self.workers = min(self.workers, _MOST_WORKERS_ON_WINDOWS)
        self._connection: _PoolProcess | None = None
        self._lock = threading.Lock()
        _pools.add(self)

    def start(self) -> None:
        if self.workers > 1 or self._connection:
            self._connect()

    def _connect(self) -> _PoolProcess:
        with self._lock:
            if self._connection and self._connection.alive:
                return self._connection
            if self._connection:
                self._connection.close()
            self._connection = _PoolProcess(self.workers)
            return self._connection

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    def after_fork(self) -> None:
        """A child has none of the threads that serve the connection, or that may have held the lock."""
        self._lock = threading.Lock()
        if self._connection:
            self._connection.disown()
            self._connection = None

    def prepare_for(self, count: int) -> None:
        """Starts if there are enough plotnine figures to repay it."""
        if count > 2 or self._connection:
            self.start()

    def submit(self, job: Job) -> Future[Drawn]:
        """Only plotnine is slow enough to be worth sending away; all else is drawn here and now."""
        if job.backend == "plotnine":
            # Drawing swaps matplotlib's settings, which all threads share, so only the main thread draws for itself.
            if threading.current_thread() is not threading.main_thread():
                return self._connect().submit(job)
            if connection := self._connection:
                return connection.submit(job)
        future: Future[Drawn] = Future()
        future.set_result(render(job))
        return future

    def draw(self, jobs: list[Job]) -> list[Drawn]:
        self.prepare_for(len(jobs))
        return [future.result() for future in list(map(self.submit, jobs))]


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


_pools: WeakSet[WorkerPool] = WeakSet()
_shared: dict[int | None, WorkerPool] = {}


def shared(workers: int | None) -> WorkerPool:
    """A pool that lasts as long as this process, so that only the first drawing waits for it to start."""
    return _shared.setdefault(workers, WorkerPool(workers))


@atexit.register
def _close_shared() -> None:
    for pool in list(_shared.values()):
        pool.close()


def _after_fork() -> None:
    for pool in _pools:
        pool.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
