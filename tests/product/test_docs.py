"""The manual's specs and code run, its links lead somewhere, and what is generated is current."""

import re
import runpy
import shlex
import sys
import types

import pytest
from support import ROOT, loans, table

import modelgram as mg
from modelgram.grammar import registry

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "(?:yaml|sh|python)")], ids=lambda page: page.name)
def test_specs_and_code_run(page, here, cli):
    cli("examples", ".")
    for spec in (block for block in blocks(page, "yaml") if "outcome:" in block):
        (here / "manual.yaml").write_text(spec)
        assert cli("validate", "manual.yaml") == (0, "manual.yaml: valid\n")
    for line in "".join(blocks(page, "sh")).splitlines():
        assert cli(*shlex.split(line)[1:])[0] == 0, line
    exec("\n".join(blocks(page, "python")), {})


def test_the_sample_diagnostic_works(monkeypatch):
    module = types.ModuleType("modelgram.grammar.diagnostics.balance")
    module.__package__ = "modelgram.grammar.diagnostics"
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(*blocks(ROOT / "docs" / "architecture.md", "py"), vars(module))
    monkeypatch.setitem(registry.stats(), "sides", module.Sides)
    monkeypatch.setitem(registry.diagnostics(), "balance", module.Balance)
    data = loans()
    assert table(data, "balance").share[1] == pytest.approx((data.s > data.y.mean()).mean())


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
    assert {name for name in registry.diagnostics() if f"`{name}`" not in headings} == {"plot"}


@pytest.mark.parametrize("folder", sorted((ROOT / "tests" / "stored").iterdir()), ids=lambda folder: folder.name)
def test_what_users_stored_still_opens(folder, cli):
    assert len(mg.build(folder / "spec.yaml")) == 7
    cli("check", folder / "spec.yaml", "--results", "now.json")
    assert "No metric moved." in cli("diff", folder / "results.json", "now.json")[1]
