import json
import os
import re
import shutil
import subprocess
import sys

import jsonschema
import pytest
import yaml
from support import EXAMPLES, ROOT, SPECS, loans, program

HEAD = "data: d.csv\noutcome: y\nscore: s\ndiagnostics: [roc, lift_table]\n"


@pytest.fixture(autouse=True)
def data(here):
    loans(100).to_csv("d.csv", index=False)
    (here / "s.yaml").write_text(HEAD)


def imported(*arguments):
    code = "import sys; from modelgram.cli import run; run(sys.argv[1:]); print(*sys.modules)"
    return set(
        subprocess.run(
            [sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True
        ).stdout.split()
    )


def test_a_failed_check_gives_one_and_still_writes_the_site(here, cli):
    (here / "s.yaml").write_text(HEAD + "checks: {metric: auc, min: 0.99}")
    for command in (
        ["check"],
        ["build", "--format", "svg", "--format", "pdf", "--jobs", "1"],
        ["build", "--format", "svg", "--format", "pdf"],
    ):
        status, printed = cli(*command, "s.yaml")
        assert (status, "FAIL: auc of s is" in printed) == (1, True)
    results = json.loads((here / "site/s/results.json").read_text())
    assert [entry["figures"] for entry in results["diagnostics"]] == [["figures/roc.svg", "figures/roc.pdf"], []]
    assert cli("validate", "s.yaml") == (0, "s.yaml: valid\n")


@pytest.mark.parametrize("command", ["build", "check", "validate", "expand"])
def test_a_mistake_gives_two(here, cli, command):
    assert cli(command, "absent.yaml")[0] == 2
    status, printed = cli(command, "s.yaml", "--data", "e.csv")
    assert (status, "Did you mean `d.csv`?" in printed, (here / "site").exists()) == (2, True, False)


def test_commands_import_only_what_they_use(here):
    (here / "s.yaml").write_text(HEAD + "name: mine")
    assert not imported("--help") & {"numpy", "pydantic", "duckdb", "rich"}
    assert not imported("build", "s.yaml", "--backend", "vegalite") & {"matplotlib", "plotnine"}
    assert not imported("build", "s.yaml", "--backend", "vegalite") & {"numpy", "duckdb"}


def test_a_terminal_gets_a_progress_bar(cli, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "Drawing" in cli("build", "s.yaml", "--backend", "ggplot2")[1]


def test_an_expanded_spec_passes_the_same_checks(here, cli):
    text = (
        "data: d.csv\noutcome: y\nmodels: {a: s, b: t}\ndiagnostics: [{stability: {reference: d.csv}}]\nchecks: "
        "{metric: psi, max: 0.1}"
    )
    (here / "s.yaml").write_text(text)
    (here / "s.yaml").write_text(cli("expand", "s.yaml")[1])
    assert "checks: 2 passed" in cli("check", "s.yaml")[1]


def test_examples_are_copied_but_never_over_a_change(here, cli):
    assert cli("examples", "copy")[0] == cli("validate", "copy")[0] == 0
    (here / "copy/leads.yaml").write_text("mine")
    assert (cli("examples", "copy")[0], (here / "copy/leads.yaml").read_text()) == (2, "mine")


def test_the_schema_takes_the_examples_and_their_expansions(cli):
    validator = jsonschema.Draft202012Validator(json.loads(cli("schema")[1]))
    for name in EXAMPLES:
        validator.validate(yaml.safe_load((SPECS / f"{name}.yaml").read_text()))
    validator.validate(yaml.safe_load(cli("expand", "s.yaml")[1]))
    for wrong in ({"diagnostics": ["decil"]}, {"diagnostics": [{"decile": {"grups": 3}}]}, {"theme": "pink"}):
        assert not validator.is_valid({"outcome": "y"} | wrong)


@pytest.mark.parametrize("text", ['"provenance","score"\nbank,1\n', '{"provenance": {"modelgram": "0.1.0"}}', HEAD])
def test_results_never_replace_another_kind_of_file(here, cli, text):
    (here / "mine").write_text(text)
    assert (cli("check", "s.yaml", "--results", "mine")[0], (here / "mine").read_text()) == (2, text)


def test_results_replace_results_however_they_were_kept(here, cli):
    cli("check", "s.yaml", "--results", "kept.json")
    written = (here / "kept.json").read_text()
    (here / "link.json").symlink_to("kept.json")
    conflicted = written.replace(' "provenance"', '<<<<<<< HEAD\n "provenance"').replace("\n", "\r\n")
    for text in (json.dumps(json.loads(written), indent=4, sort_keys=True), conflicted, ""):
        (here / "kept.json").write_text(text)
        assert (cli("check", "s.yaml", "--results", "link.json")[0], (here / "kept.json").read_text()) == (0, written)


def test_what_is_redirected_is_utf_8(here, cli):
    (here / "s.yaml").write_text("data: d.csv\noutcome: y\nmodels: {modèle Ω: s}\ndiagnostics: roc", encoding="utf-8")
    cli("check", "s.yaml", "--results", "old.json")
    loans(100, 1).to_csv("d.csv")
    cli("check", "s.yaml", "--results", "new.json")
    for arguments in (["expand", "s.yaml"], ["diff", "old.json", "new.json", "--markdown"]):
        command = [sys.executable, "-m", "modelgram", *arguments]
        printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
        assert "modèle Ω" in printed.decode()


@pytest.mark.parametrize(("arguments", "status"), [(["-m", "modelgram", "--help"], 2), (["-c", "import modelgram"], 1)])
def test_a_clone_without_symbolic_links(here, arguments, status):
    (here / "modelgram").mkdir()
    for path in (ROOT / "src" / "modelgram").glob("*.py"):
        shutil.copy(path, "modelgram")
    for name in ("grammar", "backends", "gallery"):
        (here / "modelgram" / name).write_text(f"../../{name}")
    ran = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert (ran.returncode, "core.symlinks=true" in ran.stderr) == (status, True)


@pytest.mark.parametrize(
    ("on_base", "spec", "statuses", "comment"),
    [
        (None, HEAD, [0, 0], "nothing to compare with"),
        ("results", HEAD + "checks: {metric: auc, min: 0.99}", [1, 0], "1 failing now"),
        ("results", "outcome: nowhere", [2, 0], "could not be computed"),
        ("damaged", HEAD, [0, 2], None),
    ],
    ids=["first", "failed check", "wrong spec", "failed diff"],
)
def test_the_manuals_workflow(here, cli, on_base, spec, statuses, comment):
    (here / "model").mkdir()
    shutil.copy("d.csv", "model")
    (here / "model/quarterly.yaml").write_text(spec)
    if on_base == "results":
        cli("check", "s.yaml", "--results", "model/results.json")
    elif on_base == "damaged":
        (here / "model/results.json").write_text("{")
    git = [program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for arguments in ("init -q", "add .", "commit -qm Base", "update-ref refs/remotes/origin/main HEAD"):
        subprocess.run([*git, *arguments.split()], check=True)

    (here / "bin").mkdir()
    for name, body in {"modelgram": f'"{sys.executable}" -m modelgram "$@"', "gh": 'cat "$5" > "posted-$3"'}.items():
        (here / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (here / "bin" / name).chmod(0o755)
    settings = {"PATH": f"{here / 'bin'}:{os.environ['PATH']}", "GITHUB_BASE_REF": "main", "PR": "7"}
    (workflow,) = re.findall(r"```yaml\n(on:.*?)```", (ROOT / "docs/ci.md").read_text(encoding="utf-8"), re.DOTALL)
    steps = yaml.safe_load(workflow)["jobs"]["validate"]["steps"][-2:]
    ran = [subprocess.run([program("bash"), "-ec", step["run"]], env=os.environ | settings) for step in steps]
    assert [step.returncode for step in ran] == statuses
    if comment:
        assert comment in (here / "posted-7").read_text()
    else:
        assert not (here / "posted-7").exists()
