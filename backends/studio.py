"""Draws on every core.

The studio is a fresh interpreter running this module, so nothing of the caller's is forked or imported again: it is
as safe in a notebook, or in a script with no main guard, as on the command line. It can be started before there is
anything to draw, and then imports plotnine while the caller reads the data.
"""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any

from ..grammar.errors import SpecError
from . import Drawn, Job, render


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Studio:
    def __init__(self, workers: int | None = None) -> None:
        self.workers = workers or cores()
        self._process: subprocess.Popen[bytes] | None = None
        self._idle = False
        """Whether it has answered all that it was sent, and so will end at once when its input does."""
        self._lock = threading.Lock()

    def start(self) -> None:
        if self.workers > 1 and (self._process is None or self._process.poll() is not None):
            # `-P` keeps the working folder, where a stranger's spec may lie, off the path.
            search = [str(Path(__file__).parents[2]), *filter(None, sys.path[1:])]
            environment = os.environ | {
                "MPLBACKEND": "agg",
                "OPENBLAS_NUM_THREADS": "1",
                "PYTHONPATH": os.pathsep.join(search),
            }
            command = [sys.executable, "-P", "-m", __name__, str(self.workers)]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)

    def close(self) -> None:
        if process := self._process:
            self._process = None
            if not self._idle:
                process.kill()
            for pipe in filter(None, (process.stdin, process.stdout)):
                with suppress(OSError):
                    pipe.close()
            process.wait()

    def draw(self, jobs: list[Job], done: Callable[[], None] = lambda: None) -> list[Drawn]:
        """Only plotnine is slow enough to be worth sending away."""
        slow = [index for index, job in enumerate(jobs) if job.backend == "plotnine"]
        if self.workers == 1 or (len(slow) < 3 and self._process is None):
            slow = []
        results: dict[int, Drawn] = {}
        with self._lock:
            try:
                answers = self._send([(index, jobs[index]) for index in sorted(slow, key=lambda i: -_effort(jobs[i]))])
                for index in sorted(set(range(len(jobs))) - set(slow)):
                    results[index] = render(jobs[index])
                    done()
                for index, drawn in answers:
                    results[index] = drawn
                    done()
                self._idle = self._idle or bool(slow)
            except BaseException:
                self.close()
                raise
        return [results[index] for index in range(len(jobs))]

    def _send(self, batch: list[tuple[int, Job]]) -> Iterator[tuple[int, Drawn]]:
        if not batch:
            return iter(())
        self.start()
        self._idle = False
        assert self._process and self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            _write(self._process.stdin, [(index, pickle.dumps(job)) for index, job in batch])
        return _answers(self._process.stdout, len(batch))


@cache
def shared(workers: int | None) -> Studio:
    """A studio that lasts as long as this process, so that only the first drawing waits for it to start."""
    studio = Studio(workers)
    atexit.register(studio.close)
    return studio


def _effort(job: Job) -> int:
    """The slowest figures go first, so that no core is left with a long one at the end."""
    return sum((len(panel.layers) + 2 * len(panel.legends)) * (len(panel.facets) or 1) for panel in job.figure.panels)


def _write(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _answers(pipe: IO[bytes], count: int) -> Iterator[tuple[int, Drawn]]:
    for _ in range(count):
        try:
            answer = pickle.load(pipe)
        except (EOFError, pickle.UnpicklingError):
            answer = None
        if answer is None:
            raise SpecError(
                "a process that was drawing figures died, perhaps for lack of memory. Try again, or with `--jobs 1`."
            )
        if isinstance(answer, str):
            raise RuntimeError(f"drawing failed:\n{answer}")
        yield answer


def _draw(index: int, job: bytes) -> tuple[int, Drawn]:
    return index, render(pickle.loads(job))


def _follow(studio: int) -> None:
    """A worker ends when its studio does, however that ends."""
    import multiprocessing

    def watch() -> None:
        parent = multiprocessing.parent_process()
        while parent and (os.getppid() == studio if os.name == "posix" else parent.is_alive()):
            parent.join(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    gc.set_threshold(200_000)
    gc.enable()


def _without_arrow() -> None:
    """pandas is quicker to import, and quicker on tables this small, if it does not find pyarrow."""
    sys.modules["pyarrow"] = None  # type: ignore[assignment]


def _serve(workers: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    gc.disable()
    _without_arrow()
    import multiprocessing
    import traceback
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

    # This process has no threads yet, so on Linux workers can inherit its imports by forking.
    method = os.environ.get("MODELGRAM_START_METHOD") or ("fork" if sys.platform == "linux" else "spawn")
    if method == "fork":
        from .plotnine.images import warm_up

        warm_up()
        gc.freeze()
    pool = None
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while batch := pickle.load(sys.stdin.buffer):
            pool = pool or ProcessPoolExecutor(
                min(workers, max(len(batch), 4)), multiprocessing.get_context(method), _follow, (os.getpid(),)
            )
            try:
                for future in as_completed([pool.submit(_draw, *job) for job in batch]):
                    _write(answers, future.result())
            except BrokenExecutor:
                _write(answers, None)
            except Exception:
                _write(answers, traceback.format_exc())
    # Forked workers hold nothing that needs tidying, and tidying the interpreter is slow.
    if method == "fork":
        os._exit(0)


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
