"""A report's folder belongs to one spec, wherever the project is and however it is built."""

import json
import shutil
from pathlib import Path

import pytest
from support import contents, loans

import modelgram as mg

SPEC = "data: d.csv\noutcome: y\nscore: s\ndiagnostics: summary\n"
CREDIT, FRAUD = "project/credit/model.yaml", "project/fraud/model.yaml"


@pytest.fixture
def build(here, cli):
    """Two specs of the same text on different data. Builds into the project's site, unless told otherwise."""
    for seed, spec in enumerate(map(Path, (CREDIT, FRAUD))):
        spec.parent.mkdir(parents=True)
        spec.write_text(SPEC)
        loans(100, seed).to_csv(spec.with_name("d.csv"))
    return lambda *arguments, out="project/site": cli("build", *arguments, "--out", out, "--backend", "ggplot2")


def change(spec):
    Path(spec).write_text(SPEC + "title: Changed")
    loans(100, 9).to_csv(Path(spec).with_name("d.csv"))


@pytest.mark.parametrize("options", [(), ("--force",)])
def test_a_second_spec_of_one_file_name_is_refused(build, options):
    build(CREDIT)
    before = contents("project/site")
    status, printed = build(FRAUD, *options)
    assert (status, f"another spec, `{CREDIT}`. Give this spec a `name`" in printed) == (2, True)
    with pytest.raises(mg.SpecError, match="`name`"):
        mg.build(FRAUD).save("project/site")
    assert contents("project/site") == before
    shutil.rmtree("project/site/model")
    assert build(FRAUD)[0] == 0


@pytest.mark.parametrize("named", [CREDIT, FRAUD])
def test_a_name_for_either_settles_it(build, named):
    build(CREDIT)
    Path(named).write_text(SPEC + "name: My report")
    assert build(CREDIT, FRAUD)[0] == 0
    assert "Up to date" in build(CREDIT, FRAUD)[1]
    assert {path.parent.name for path in Path("project/site").glob("*/results.json")} == {"model", "My-report"}


def test_names_that_differ_in_case_clash(build):
    build(CREDIT)
    Path(FRAUD).write_text(SPEC + "name: Model")
    assert build(FRAUD)[0] == 2


def test_links_to_one_spec_from_two_folders_are_two_specs(build):
    Path(FRAUD).unlink()
    Path(FRAUD).symlink_to("../credit/model.yaml")
    assert [build(*specs)[0] for specs in ([CREDIT, FRAUD], [CREDIT, "project/credit"], [FRAUD])] == [2, 0, 2]


def test_a_copy_of_the_project_and_another_working_folder(build, monkeypatch):
    build(CREDIT)
    shutil.copytree("project", "clone")
    monkeypatch.chdir("clone/credit")
    assert "Up to date" in build("model.yaml", out="../site")[1]
    change("model.yaml")
    assert [build(spec, out="../site")[0] for spec in ("model.yaml", "../fraud/model.yaml")] == [0, 2]


@pytest.mark.parametrize("relocate", [shutil.move, shutil.copytree])
def test_the_project_leaves_its_site_behind(build, relocate):
    build(CREDIT, out="site")
    relocate("project", "elsewhere")
    assert build("elsewhere/credit/model.yaml", out="site")[0] == 0
    change("elsewhere/credit/model.yaml")
    assert [build(f"elsewhere/{name}/model.yaml", out="site")[0] for name in ("credit", "fraud")] == [0, 2]


def test_the_site_moves(build):
    build(CREDIT)
    shutil.move("project/site", "site")
    change(CREDIT)
    change(FRAUD)
    assert [build(spec, out="site")[0] for spec in (FRAUD, CREDIT)] == [2, 0]


def test_a_named_spec_is_renamed_and_changed(build):
    Path(CREDIT).write_text(SPEC + "name: pd")
    build(CREDIT)
    change(CREDIT)
    Path(CREDIT).rename("project/credit/pd.yaml")
    assert build("project/credit/pd.yaml")[0] == 0


def test_a_site_that_records_no_origins_gains_them(build):
    build(CREDIT)
    record = Path("project/site/.modelgram/site.json")
    record.write_text(json.dumps({"files": json.loads(record.read_text())["files"], "reports": ["model"]}))
    change(CREDIT)
    assert [build(spec)[0] for spec in (CREDIT, FRAUD)] == [0, 2]


def test_a_site_names_nobodys_folders(build, here):
    build(here / CREDIT, out=here / "site")
    assert not [path for path in Path("site").rglob("*") if path.is_file() and b"project" in path.read_bytes()]


def test_a_report_is_saved_from_another_working_folder(build, monkeypatch):
    build(CREDIT)
    change(CREDIT)
    report = mg.build(CREDIT)
    monkeypatch.chdir("project")
    assert report.save() == Path("site/model/index.html")


def test_dicts(build):
    def save(name=None, **keys):
        spec = {"outcome": "y", "score": "s", "diagnostics": "summary"} | keys
        return mg.build(spec, data=loans(100), name=name).save("project/site").parent.name

    assert [save(), save(score="t")] == ["report", "report"]
    with pytest.raises(mg.SpecError, match=r"with the outcome `y`. Give this spec a `name`"):
        save(outcome="amount")
    assert [save("mine"), save("mine", outcome="amount"), save("index.html")] == ["mine", "mine", "index.html_"]
    build(CREDIT)
    with pytest.raises(mg.SpecError, match="another spec"):
        save("model")


def test_the_argument_comes_before_the_key(here):
    spec = {"name": "key", "outcome": "y", "score": "s", "diagnostics": "summary"}
    reports = [mg.build(spec, data=loans(100), name=name) for name in (None, "argument")]
    assert [report.save().parent.name for report in reports] == ["key", "argument"]
