"""The manual's specs and code run, its links lead somewhere, and what is generated is current."""

import re
import runpy
import shlex

import pandas as pd
import pytest
from support import ROOT, example

import modelgram as mg
from modelgram.grammar import registry

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "(?:yaml|sh|python)")], ids=lambda page: page.name)
def test_specs_and_code_run(page, here, cli, plugins):
    cli("examples", ".")
    names = {"__name__": "manual"}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE):
        if language == "python":
            exec(code, names)
        elif language == "sh":
            assert all(cli(*shlex.split(line)[1:])[0] == 0 for line in code.splitlines()), code
        elif named := re.match(r"# (\w+\.yaml)\n", code):
            (here / named[1]).write_text(code)
        elif language == "yaml" and "outcome:" in code:
            (here / "manual.yaml").write_text(code)
            assert cli("validate", "manual.yaml") == (0, "manual.yaml: valid\n")


def test_the_manuals_stat_is_the_one_that_is_packaged():
    assert blocks(ROOT / "docs/extending.md", "python")[0] == (ROOT / "tests/plugin/modelgram_approvals.py").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r'(?:\]\(|src=")([^)"#]+)', page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_and_the_schema_are_current():
    for path, text in runpy.run_path(ROOT / "docs" / "generate.py")["generated"]().items():
        assert path.read_text(encoding="utf-8") == text, "run `make docs`"


def test_every_diagnostic_is_explained():
    headings = "".join(
        re.findall("^## .*", (ROOT / "docs" / "diagnostics.md").read_text(encoding="utf-8"), re.MULTILINE)
    )
    assert {name for name in registry.known("diagnostic") if f"`{name}`" not in headings} == {"plot"}


@pytest.mark.parametrize("folder", sorted((ROOT / "tests" / "stored").iterdir()), ids=lambda folder: folder.name)
def test_what_users_stored_still_opens(folder, cli):
    assert len(mg.build(folder / "spec.yaml")) == 7
    cli("check", folder / "spec.yaml", "--results", "now.json")
    assert "No metric moved." in cli("diff", folder / "results.json", "now.json")[1]


@pytest.mark.parametrize("stored", sorted(ROOT.glob("tests/stored/*/expanded/*.yaml")), ids=lambda path: path.stem)
def test_what_an_earlier_release_expanded_still_builds_the_same(stored, here, cli):
    cli("examples", ".")
    (here / "stored.yaml").write_bytes(stored.read_bytes())
    built_in = {(result.id, str(result.slice)): result for result in example(stored.stem)}
    for result in mg.build("stored.yaml"):
        expected = built_in[result.id, str(result.slice)]
        pd.testing.assert_frame_equal(result.table, expected.table)
        assert (result._item.figure is None) == (expected._item.figure is None)
