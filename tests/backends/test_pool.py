import os
import pickle
import signal
import subprocess
import sys
import textwrap
import time
from contextlib import closing

import psutil
import pytest
from support import SPECS, contents, example

from modelgram import SpecError
from modelgram.backends import Job
from modelgram.backends.pool import WorkerPool


def jobs():
    return [Job("plotnine", example("leads")[name]._item.figure, name, ("png",)) for name in ("roc", "gains", "lift")]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_draw_what_one_process_does(monkeypatch, method):
    monkeypatch.setenv("MODELGRAM_START_METHOD", method)
    with closing(WorkerPool(2)) as pool:
        assert pool.draw(jobs()) == WorkerPool(1).draw(jobs())


def test_a_script_with_no_main_guard_runs_once(here):
    (here / "job.py").write_text(
        f"import modelgram as mg\nprint('started')\nmg.build({str(SPECS / 'motor.yaml')!r}).save(jobs=2)\n"
    )
    (here / "plotnine.py").write_text("raise SystemExit('a file in the working folder was imported')")
    (here / "code").mkdir()
    (here / "job.py").rename(here / "code" / "job.py")
    ran = subprocess.run(
        [sys.executable, "code/job.py"],
        env=os.environ | {"MODELGRAM_START_METHOD": "spawn"},
        capture_output=True,
        text=True,
    )
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "started\n", "")
    assert (here / "site" / "motor" / "figures" / "lorenz.png").exists()


def test_a_worker_that_dies_is_reported_and_the_next_drawing_works():
    with closing(WorkerPool(2)) as pool:
        pool.start()
        first, *rest = map(pool.submit, jobs() * 4)
        first.result()
        max(psutil.Process(pool._connection.process.pid).children(), key=lambda child: child.memory_info().rss).kill()
        with pytest.raises(SpecError, match="died"):
            [future.result() for future in rest]
        assert len(pool.draw(jobs())) == 3


def run_script(text):
    """In an interpreter of its own, with `report` built. The time limit only turns a hang into a failure."""
    opening = f"""
import os, sys
import modelgram as mg
spec = {{"outcome": "converted", "score": "score", "diagnostics": ["roc", "gains", "lift"]}}
report = mg.build(spec, data={str(SPECS / "data" / "synthetic-leads.csv.gz")!r})
"""
    command = [sys.executable, "-c", opening + textwrap.dedent(text)]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert ran.returncode == 0, ran.stderr


def test_a_forked_child_draws_and_leaves_the_parents_pool_alone(here):
    run_script("""
        report.save("before", jobs=2)
        if os.fork() == 0:
            report.save("child", jobs=2)
            sys.exit(0)
        assert os.wait()[1] == 0
        report.save("after", jobs=2)
    """)
    assert contents("before") == contents("child") == contents("after")


def test_threads_never_touch_the_callers_matplotlib(here):
    run_script("""
        from concurrent.futures import ThreadPoolExecutor, wait
        import matplotlib as mpl

        mpl.rcParams["font.size"] = 23
        before = dict(mpl.rcParams)
        tasks = [
            lambda: report.save("one", jobs=1),
            lambda: report.save("one", jobs=1),
            lambda: report.save("two"),
            lambda: report["roc"].save("roc.png"),
            lambda: report["lift"]._repr_html_(),
            lambda: report["lift"].plot,
            lambda: report["gains"].plot,
        ]
        with ThreadPoolExecutor(len(tasks)) as threads:
            futures = list(map(threads.submit, tasks))
            while wait(futures, 0.01).not_done:
                assert mpl.rcParams["font.size"] == 23
        assert [future.exception() for future in futures] == [None] * len(tasks)
        assert dict(mpl.rcParams) == before
    """)
    assert contents("one") == contents("two")
    assert (here / "roc.png").read_bytes() == (here / "one/report/figures/roc.png").read_bytes()


def test_pyarrow_is_hidden_as_if_it_were_not_installed():
    """pandas 3.0.0 to 3.0.2 fail where `sys.modules` holds None for it."""
    code = (
        "import sys; from modelgram.backends import workers; workers._set_up_process(); import pandas as pd\n"
        "assert pd.Series(['a']).dtype != 'string[pyarrow]' and 'pyarrow' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_spawned_workers_do_not_share_the_pipe_that_the_pool_waits_on(monkeypatch):
    monkeypatch.setenv("MODELGRAM_START_METHOD", "spawn")
    with closing(WorkerPool(2)) as pool:
        pool.start()
        pool.draw(jobs()[:1])
        process = psutil.Process(pool._connection.process.pid)
        assert {os.readlink(f"/proc/{own.pid}/fd/0") for own in [process, *process.children()]} == {os.devnull}


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert [WorkerPool(count).workers for count in (8, 128)] == [8, 61]


@pytest.mark.parametrize(("number", "drawn"), [(signal.SIGTERM, 1), (signal.SIGHUP, 0)])
def test_no_process_outlives_a_caller_that_is_told_to_end(number, drawn):
    code = (
        "import pickle, sys; from modelgram.backends.pool import shared\n"
        "pool = shared(2); pool.start(); pool.draw(pickle.load(sys.stdin.buffer))\n"
        "print(flush=True); sys.stdin.read()"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as caller:
        pickle.dump(jobs()[:drawn], caller.stdin)
        caller.stdin.flush()
        caller.stdout.readline()
        started = psutil.Process(caller.pid).children(recursive=True)
        caller.send_signal(number)
        assert caller.wait() == -number
    assert started
    for _ in range(600):
        if not any(map(is_running, started)):
            return
        time.sleep(0.1)
    pytest.fail("a drawing process is still running")


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
