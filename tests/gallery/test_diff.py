import pytest
from support import loans

SPEC = "data: d.csv\noutcome: y\nscore: s\nslices: region\ndiagnostics: []\nchecks: {metric: auc, min: 0.65}\n"


@pytest.fixture
def quarters(here, cli):
    (here / "s.yaml").write_text(SPEC)
    for name, data, status in (
        ("old", loans(3000), 0),
        ("new", loans(3000, 1).assign(s=lambda d: d.s[::-1].to_numpy()), 1),
    ):
        data.assign(region=data.region.replace("east", "a|b")).to_csv("d.csv")
        assert cli("check", "s.yaml", "--results", f"{name}.json")[0] == status


def test_what_moved(quarters, cli):
    status, printed = cli("diff", "old.json", "new.json")
    assert status == 0
    assert "The spec is the same.\nThe data changed." in printed
    check, metric = (line for line in printed.splitlines() if line.startswith("  auc (s) "))
    assert ("pass: 0.7" in check, "FAIL: 0." in check, metric.endswith("the two lie apart")) == (True, True, True)
    assert "\n  n (s) " not in printed


def test_markdown_keeps_its_cells(quarters, cli):
    rows = [line for line in cli("diff", "old.json", "new.json", "--markdown")[1].splitlines() if "region: a" in line]
    assert {row.count("|") for row in rows} == {6}


def test_nothing_moved(quarters, cli):
    assert "No metric moved." in cli("diff", "old.json", "old.json")[1]


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1}', '{"version": 99}'])
def test_another_file_is_refused(quarters, here, cli, content):
    (here / "other.json").write_text(content)
    assert cli("diff", "old.json", "other.json")[0] == 2
