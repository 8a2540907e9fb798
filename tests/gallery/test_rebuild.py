"""A rebuild draws only what changed, and is never stale."""

import os
import shutil

import pytest
from support import SPECS, contents, loans

from modelgram.backends import pool
from modelgram.gallery import manifest

HEAD = "data: d*.csv\noutcome: y\n"


@pytest.fixture
def rebuild(here, cli, monkeypatch):
    """Builds again, checks the site against a fresh one, and gives the figures that were drawn."""
    drawn, real = [], pool.render
    monkeypatch.setattr(pool, "render", lambda job: drawn.append(job.stem) or real(job))

    def run(*options):
        drawn.clear()
        assert cli("build", "s.yaml", "--backend", "ggplot2", *options)[0] == 0
        stems = sorted(drawn)
        shutil.rmtree("fresh", ignore_errors=True)
        cli("build", "s.yaml", "--backend", "ggplot2", "--out", "fresh", *options)
        assert contents("site") == contents("fresh")
        return stems

    loans(100).to_csv("d.csv")
    (here / "s.yaml").write_text(HEAD + "score: s\ndiagnostics: [roc, decile]")
    assert run() == ["decile", "roc"]
    return run


def test_nothing_changed(rebuild, cli):
    assert rebuild() == []
    assert "Up to date" in cli("build", "s.yaml", "--backend", "ggplot2")[1]
    assert rebuild("--force") == ["decile", "roc"]


def test_the_spec_or_the_options_changed(rebuild, here):
    (here / "s.yaml").write_text(HEAD + "score: s\ndiagnostics: [roc, {decile: {groups: 4}}]")
    assert rebuild() == ["decile"]
    assert rebuild("--single-file") == []
    assert rebuild("--format", "svg") == ["decile", "roc"]


def test_the_data_changed_at_the_same_size_and_time(rebuild, here):
    before = os.stat("d.csv")
    (here / "d.csv").write_text((here / "d.csv").read_text().replace(",0,", ",1,", 1))
    os.utime("d.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert rebuild() == ["decile", "roc"]
    loans(50, 1).to_csv("d2.csv")
    assert rebuild() == ["decile", "roc"]
    assert rebuild("--data", "d2.csv") == ["decile", "roc"]


def test_the_model_file_changed(rebuild, here):
    model = (SPECS / "models" / "mortgage.txt").read_text()
    (here / "s.yaml").write_text(
        f"data: {SPECS}/data/synthetic-mortgages.csv.gz\noutcome: defaulted\nmodel: m.txt\ndiagnostics: decile"
    )
    for text in (model, model.replace("binary sigmoid:1", "binary sigmoid:2")):
        (here / "m.txt").write_text(text)
        assert (rebuild(), rebuild()) == (["decile"], [])


def test_code_that_the_model_imports_changed(rebuild, here):
    (here / "s.yaml").write_text(HEAD + "model: rules:score\ndiagnostics: decile")
    (here / "rules.py").write_text("from factors import FACTOR\ndef score(d): return d.s * FACTOR\n")
    for factor in (0.5, 0.7):
        (here / "factors.py").write_text(f"FACTOR = {factor}\n")
        assert (rebuild("--allow-code"), rebuild("--allow-code")) == (["decile"], [])


def test_our_own_version_changed(rebuild, monkeypatch):
    monkeypatch.setattr(manifest, "toolchain", lambda: "another release")
    assert rebuild() == ["decile", "roc"]


@pytest.mark.parametrize(
    ("name", "redrawn"), [("s/figures/roc.R", ["roc"]), ("s/results.json", []), ("index.html", [])]
)
def test_an_output_was_deleted(rebuild, here, name, redrawn):
    (here / "site" / name).unlink()
    assert rebuild() == redrawn


def test_a_report_was_put_back_from_an_earlier_site(rebuild, here):
    """As by `git checkout`. The index must not go on showing the later numbers."""
    shutil.copytree("site/s", "earlier")
    loans(100, 1).to_csv("d.csv")
    rebuild()
    loans(100).to_csv("d.csv")
    shutil.rmtree("site/s")
    shutil.copytree("earlier", "site/s")
    assert rebuild() == []


def test_the_spec_and_its_reports_folder_were_both_renamed(rebuild, here, cli):
    (here / "s.yaml").rename("t.yaml")
    (here / "site/s").rename("site/t")
    assert cli("build", "t.yaml", "--backend", "ggplot2")[1].startswith("t: 100 rows")


@pytest.mark.parametrize("record", ["tool-{}.dist-info", "tool-{}-py3.11.egg-info"])
def test_a_library_was_upgraded(here, monkeypatch, record):
    monkeypatch.syspath_prepend(here)
    (here / record.format(1)).mkdir()
    before = manifest.toolchain.__wrapped__()
    (here / record.format(1)).rename(record.format(2))
    assert manifest.toolchain.__wrapped__() != before
