import os
import subprocess
import sys
from contextlib import closing

import pytest
from support import SPECS, example

from modelgram import SpecError
from modelgram.backends import Job
from modelgram.backends.studio import Studio


def jobs():
    return [Job("plotnine", example("leads")[name]._item.figure, name, ("png",)) for name in ("roc", "gains", "lift")]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_draw_what_one_process_does(monkeypatch, method):
    monkeypatch.setenv("MODELGRAM_START_METHOD", method)
    with closing(Studio(2)) as studio:
        assert studio.draw(jobs()) == Studio(1).draw(jobs())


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
    import psutil

    with closing(Studio(2)) as studio:
        studio.start()
        first, *rest = map(studio.submit, jobs() * 4)
        first.result()
        max(psutil.Process(studio._connection.process.pid).children(), key=lambda child: child.memory_info().rss).kill()
        with pytest.raises(SpecError, match="died"):
            [future.result() for future in rest]
        assert len(studio.draw(jobs())) == 3
