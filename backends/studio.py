"""Draws on every core.

The studio is a fresh interpreter, so nothing of the caller's is forked or imported again: it is as safe in a notebook,
or in a script with no main guard, as on the command line. It can be started before there is anything to draw, and then
imports plotnine while the caller reads the data.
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
from functools import cache
from pathlib import Path
from queue import SimpleQueue

from ..grammar.errors import SpecError
from . import Drawn, Job, render

_DIED = "a process that was drawing figures died, perhaps for lack of memory. Try again, or with `--jobs 1`."


class _Connection:
    """One studio process, with a thread that sends it jobs and one that takes its answers."""

    def __init__(self, workers: int) -> None:
        # `-P` keeps the working folder, where a stranger's spec may lie, off the path.
        search = [str(Path(__file__).parents[2]), *filter(None, sys.path[1:])]
        settings = {"MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(search)}
        command = [sys.executable, "-P", "-m", f"{__package__}.workers", str(workers)]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | settings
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
                pickle.dump(message, pipe)
                pipe.flush()

    def _receive(self) -> None:
        assert self.process.stdout
        with suppress(EOFError, pickle.UnpicklingError), self.process.stdout as pipe:
            while True:
                number, answer = pickle.load(pipe)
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
        """An idle studio ends when its input does; any other is not waited for."""
        self._outbox.put(None)
        if self._waiting or not self._answered:
            self.process.kill()
        self.process.wait()


class Studio:
    def __init__(self, workers: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.workers = workers or cores or 1
        self._connection: _Connection | None = None

    def start(self) -> None:
        if self.workers > 1 and not (self._connection and self._connection.alive):
            self.close()
            self._connection = _Connection(self.workers)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def prepare_for(self, count: int) -> None:
        """Starts if there are enough plotnine figures to repay it."""
        if count > 2 or self._connection:
            self.start()

    def submit(self, job: Job) -> Future[Drawn]:
        """Only plotnine is slow enough to be worth sending away; all else is drawn here and now."""
        if self._connection and job.backend == "plotnine":
            return self._connection.submit(job)
        future: Future[Drawn] = Future()
        future.set_result(render(job))
        return future

    def draw(self, jobs: list[Job]) -> list[Drawn]:
        self.prepare_for(len(jobs))
        return [future.result() for future in list(map(self.submit, jobs))]


@cache
def shared(workers: int | None) -> Studio:
    """A studio that lasts as long as this process, so that only the first drawing waits for it to start."""
    studio = Studio(workers)
    atexit.register(studio.close)
    return studio
