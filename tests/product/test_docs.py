"""The manual's specs and code run, its links lead somewhere, and what is generated is current."""

import re
import runpy
import shlex
import sys
import types

import pandas as pd
import pytest
from support import ROOT, example, loans, table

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


def sample_in(page, room, monkeypatch):
    """Runs a page's sample as if it were a file in one of the grammar's rooms."""
    module = types.ModuleType(f"modelgram.grammar.{room}.sample")
    module.__package__ = f"modelgram.grammar.{room}"
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(*blocks(ROOT / "docs" / page, "py"), vars(module))
    return module


def test_the_sample_stat_and_diagnostic_work_and_gain_grouping(monkeypatch):
    monkeypatch.setitem(registry.stats(), "sides", sample_in("architecture.md", "stats", monkeypatch).SidesStat)
    balance = sample_in("contributing.md", "diagnostics", monkeypatch).Balance
    monkeypatch.setitem(registry.diagnostics(), "balance", balance)
    data = loans()
    assert table(data, "balance").share[1] == pytest.approx((data.s > data.y.mean()).mean())
    found, east = table(data, {"balance": {"color": "region"}}), data[data.region == "east"]
    assert found.query("region == 'east'").share.iloc[1] == pytest.approx((east.s > east.y.mean()).mean())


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


@pytest.mark.parametrize("stored", sorted(ROOT.glob("tests/stored/*/expanded/*.yaml")), ids=lambda path: path.stem)
def test_what_an_earlier_release_expanded_still_builds_the_same(stored, here, cli):
    cli("examples", ".")
    (here / "stored.yaml").write_bytes(stored.read_bytes())
    built_in = {(result.id, str(result.slice)): result for result in example(stored.stem)}
    for result in mg.build("stored.yaml"):
        expected = built_in[result.id, str(result.slice)]
        pd.testing.assert_frame_equal(result.table, expected.table)
        assert (result._item.figure is None) == (expected._item.figure is None)
