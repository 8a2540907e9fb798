"""What a build does with the data while it runs: the temporary folder, and files that change under it."""

import errno
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support import build, loans, refusal

STRUCK = """
import os, pathlib, signal, sys
import modelgram as mg
from modelgram.grammar.engines.duck import Duck

def struck(*_, **__):
    (copy,) = pathlib.Path(os.environ["TMPDIR"]).glob("*/*")
    print(copy.read_text(), flush=True)
    os.kill(os.getpid(), int(sys.argv[1]))

# The tests may have been started with these ignored.
signal.signal(signal.SIGHUP, signal.SIG_DFL)
signal.signal(signal.SIGINT, signal.default_int_handler)
Duck.define = struck
mg.build({"outcome": "y", "score": "s"}, data="d.csv")
"""


@pytest.fixture
def untidy(here):
    (here / "d.csv").write_text("A title\n\nname,y,s\nAda,0,0.25\nBen,1,0.75\n")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_only_used_columns_are_copied_and_a_signal_leaves_nothing(untidy, here, number):
    (here / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(here / "tmp")}
    ran = subprocess.run(
        [sys.executable, "-c", STRUCK, str(int(number))], env=environment, capture_output=True, text=True
    )
    assert (ran.returncode, "0.75" in ran.stdout, "Ada" in ran.stdout) == (-number, True, False)
    assert list((here / "tmp").iterdir()) == []


def test_signals_are_left_as_they_were(untidy):
    before = signal.getsignal(signal.SIGTERM)
    build("d.csv")
    assert signal.getsignal(signal.SIGTERM) == before


def test_a_full_temporary_folder_is_named(untidy, monkeypatch):
    real = Path.open

    def full(path, mode="r", **options):
        if mode == "w":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(path, mode, **options)

    monkeypatch.setattr(Path, "open", full)
    assert f"temporary folder `{tempfile.gettempdir()}`: No space left" in refusal("d.csv")


@pytest.mark.parametrize("rows", [100, 40])
@pytest.mark.parametrize("in_place", [True, False])
def test_data_that_is_replaced_during_a_build_is_refused(here, rows, in_place):
    loans(100).to_parquet("d.parquet")
    loans(rows, seed=1).to_parquet("new.parquet")
    before = os.stat("d.parquet")

    def model(frame):
        if os.path.exists("new.parquet"):
            if in_place:
                Path("d.parquet").write_bytes(Path("new.parquet").read_bytes())
                os.remove("new.parquet")
            else:
                os.replace("new.parquet", "d.parquet")
            os.utime("d.parquet", ns=(before.st_atime_ns, before.st_mtime_ns))
        return frame.t

    assert "`d.parquet` changed while it was being read" in refusal("d.parquet", model=model, features="t", score=None)


def test_partitions_that_swap_names_are_built_again(here, cli):
    loans(100).assign(g=lambda d: d.y).to_parquet("d", partition_cols=["g"], basename_template="part-{i}.parquet")
    (here / "s.yaml").write_text("outcome: g\nscore: s\ndiagnostics: summary")
    command = ["build", "s.yaml", "--data", "d", "--jobs", "1"]
    assert ["Up to date" in cli(*command)[1] for _ in range(2)] == [False, True]
    for old, new in (("g=0", "aside"), ("g=1", "g=0"), ("aside", "g=1")):
        (here / "d" / old).rename(here / "d" / new)
    assert "Up to date" not in cli(*command)[1]


def test_the_data_and_a_reference_of_one_name_that_swap_contents_are_built_again(here, cli):
    (here / "now").mkdir()
    (here / "s.yaml").write_text("outcome: y\nscore: s\ndiagnostics: [{stability: {reference: d.csv}}]")
    for seeds in ((0, 1), (1, 0)):
        for name, seed in zip(("d.csv", "now/d.csv"), seeds, strict=True):
            loans(100, seed).to_csv(name)
        command = ["build", "s.yaml", "--data", "now/d.csv", "--backend", "ggplot2"]
        assert ["Up to date" in cli(*command)[1] for _ in range(2)] == [False, True]
