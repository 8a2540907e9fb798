"""However a build ends, the site is the old one or the new one, and nobody else's file is touched."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import contents, loans

QUICK = ("--backend", "ggplot2")
HEAD = "data: d.csv\noutcome: y\nscore: s\n"
RUN = [sys.executable, "-m", "modelgram", "build"]


@pytest.fixture
def sites(here, cli):
    """The site as it is, and as the edited spec will make it."""
    loans(100).to_csv("d.csv")
    (here / "s.yaml").write_text(HEAD + "diagnostics: [roc, decile]")
    cli("build", "s.yaml", *QUICK)
    (here / "s.yaml").write_text(HEAD + "diagnostics: [roc, lift]")
    cli("build", "s.yaml", "--out", "expected", *QUICK)
    return contents("site"), contents("expected")


def test_a_dropped_figure_leaves_and_the_users_files_stay(sites, here, cli):
    theirs = {
        "notes.txt": b"1",
        "s/mine.txt": b"2",
        "s/figures/mine.png": b"3",
        "s/deep/er/x": b"4",
        "other/index.html": b"5",
    }
    for name, content in theirs.items():
        (here / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        (here / "site" / name).write_bytes(content)
    (here / "site/s/link").symlink_to(here / "expected")
    assert cli("build", "s.yaml", *QUICK)[0] == 0
    assert contents("site") == sites[1] | theirs
    assert (here / "site/s/link").is_symlink()
    assert contents("expected") == sites[1]


@pytest.mark.parametrize("name", ["index.html", "s/index.html", "s/figures/roc.R", "s/tables", "s"])
def test_a_file_that_no_build_wrote_is_never_overwritten(sites, here, cli, name):
    (here / "mine" / name).parent.mkdir(parents=True)
    (here / "mine" / name).write_text("mine")
    status, printed = cli("build", "s.yaml", "--out", "mine", "--force", *QUICK)
    assert (status, "which no earlier build wrote" in printed, contents("mine")) == (2, True, {name: b"mine"})


def test_a_wrong_spec_leaves_the_site_whole(sites, here, cli):
    (here / "bad.yaml").write_text(HEAD + "diagnostics: [{segment: {by: nowhere}}]")
    status, printed = cli("build", "s.yaml", "bad.yaml", *QUICK)
    assert (status, "Traceback" in printed, contents("site")) == (2, False, sites[0])


def test_two_specs_of_one_name(sites, here, cli):
    (here / "more").mkdir()
    (here / "more" / "S.yml").write_text(HEAD)
    status, printed = cli("build", "s.yaml", "more")
    assert (status, "Rename one" in printed, contents("site")) == (2, True, sites[0])


@pytest.mark.parametrize("room", [0, 5, 12])
def test_a_full_disk(sites, cli, monkeypatch, room):
    real, left = Path.write_bytes, iter(range(room))

    def write(path, data):
        if next(left, None) is None:
            real(path, data[:10])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real(path, data)

    monkeypatch.setattr(Path, "write_bytes", write)
    status, printed = cli("build", "s.yaml", *QUICK)
    assert (status, "No space left" in printed, contents("site")) == (2, True, sites[0])


STRIKE = """
import os, sys
from modelgram import cli
from modelgram.gallery import folder
step, number, swaps = sys.argv[1], int(sys.argv[2]), sys.argv[3] == "True"
real = getattr(folder, step)
def struck(*arguments):
    result = real(*arguments)
    os.kill(os.getpid(), number)
    return result
setattr(folder, step, struck)
if not swaps:
    folder._exchange = lambda *_: False
sys.exit(cli.run(["build", "s.yaml", "--backend", "ggplot2"]))
"""


@pytest.mark.parametrize(
    ("step", "number", "swaps", "ends_as"),
    [
        ("_stage", signal.SIGKILL, True, 0),
        ("_swap", signal.SIGKILL, True, 1),
        ("_stage", signal.SIGINT, True, 0),
        ("_swap", signal.SIGINT, False, 1),
        ("_stage", signal.SIGTERM, True, 1),
        ("_swap", signal.SIGHUP, False, 1),
    ],
)
def test_a_build_that_is_killed_or_interrupted(sites, cli, step, number, swaps, ends_as):
    ran = subprocess.run(
        [sys.executable, "-c", STRIKE, step, str(int(number)), str(swaps)], capture_output=True, text=True
    )
    assert (ran.returncode in (-number, 130), "Traceback" in ran.stderr) == (True, False)
    if number != signal.SIGKILL:
        assert set(os.listdir("site/.modelgram")) <= {"lock", "site.json"}
    assert contents("site") == sites[ends_as]
    assert (cli("build", "s.yaml", *QUICK)[0], contents("site")) == (0, sites[1])


def test_a_report_left_between_two_renames_comes_back(sites, here, cli):
    (here / "site/s/mine.txt").write_text("mine")
    (here / "site/.modelgram/old").mkdir()
    (here / "site/s").rename(here / "site/.modelgram/old/s")
    cli("build", "s.yaml", *QUICK)
    assert contents("site") == sites[1] | {"s/mine.txt": b"mine"}


def test_builds_into_one_folder_at_once(sites, here):
    (here / "t.yaml").write_text(HEAD + "title: Another")
    builds = [
        subprocess.Popen([*RUN, name, "--force", *QUICK], stdout=subprocess.DEVNULL)
        for name in ("s.yaml", "t.yaml", "s.yaml")
    ]
    assert [build.wait() for build in builds] == [0, 0, 0]
    assert contents("site/s") == contents("expected/s")
    assert all(f'href="{name}/index.html"' in (here / "site/index.html").read_text() for name in "st")
