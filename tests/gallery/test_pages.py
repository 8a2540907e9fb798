import csv
import json
import re

import awkward
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from support import build, contents, example, loans


def soup(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages") / "site"
    awkward.hostile().save(folder, backends=["plotnine", "vegalite", "ggplot2"], single_file=True, markdown=True)
    return folder


def test_every_link_leads_somewhere(site):
    for page in (site / "index.html", site / "report" / "index.html"):
        found = soup(page)
        for target in [tag.get(key) for key in ("href", "src", "data-source") for tag in found.select(f"[{key}]")]:
            assert target == "data:," or (
                found.find(id=target[1:]) if target[0] == "#" else (page.parent / target).is_file()
            ), target
    for page in site.rglob("*.md"):
        assert all(
            (page.parent / target).is_file()
            for target in re.findall(r"\]\((.*?)\)", page.read_text(encoding="utf-8").partition("## The spec")[0])
        )


def test_each_figure_has_all_that_a_reader_needs(site):
    for article in soup(site / "report" / "index.html").select("article"):
        assert article.select_one("img")["alt"].endswith(article.p.text)
        assert "How to read it" in article.text
        assert [summary.text for summary in article.select("summary")] == ["Table", "YAML"]
        assert {"PNG", "CSV", "R", "Vega-Lite"} == {link.text for link in article.select("a[download]")}


@pytest.mark.parametrize("name", ["index.html", "report.html", "index.md"])
def test_text_stays_text(site, name):
    text = (site / "report" / name).read_text(encoding="utf-8")
    page = BeautifulSoup(
        MarkdownIt("commonmark").enable("table").render(text) if name.endswith("md") else text, "html.parser"
    )
    assert set(awkward.LEVELS) <= {cell.text for cell in page.select("td")}
    assert page.h1.text == "<script>throw 1</script> $x$"
    assert not page.select("i, td b")
    assert not [script for script in page.select("script") if "throw 1" in script.text[:50]]


def test_files_stay_inside_and_apart(site):
    results = json.loads((site / "report" / "results.json").read_text())
    names = [name for entry in results["diagnostics"] for name in (entry["table"], *entry["figures"])]
    assert len({name.lower() for name in names}) == len(names)
    assert all(
        re.fullmatch(r"(tables|figures)/\w[\w.-]*", name, re.ASCII) and (site / "report" / name).is_file()
        for name in names
    )
    assert [path.name for path in site.parent.iterdir()] == ["site"]


def test_a_spreadsheet_sees_no_formula(site):
    cells = {
        cell
        for path in site.rglob("*.csv")
        for row in csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
        for cell in row
    }
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]


def test_the_single_file_needs_nothing_else(site):
    found = soup(site / "report" / "report.html")
    assert all(
        tag[key].startswith(("data:", "#"))
        for key in ("href", "src", "data-source")
        for tag in found.select(f"[{key}]")
    )


def test_failed_checks_then_notes_lead_the_page(here):
    data = loans(100).assign(s=lambda d: d.s.mask(d.index == 0))
    page = soup(build(data, "roc", checks={"metric": "auc", "min": 0.99}).save(backends="ggplot2"))
    assert [heading.text for heading in page.select("h2")[:2]] == ["1 of 1 checks failed", "Notes"]


def test_the_same_inputs_give_the_same_bytes_and_name_no_folder(here):
    from support import SPECS

    import modelgram as mg

    for out in ("one", "other"):
        mg.build(SPECS / "quarterly.yaml").save(out, backends=["vegalite", "ggplot2"])
    assert contents("one") == contents("other")
    assert not [
        name
        for name, content in contents("one").items()
        if str(SPECS).encode() in content or str(here).encode() in content
    ]
    assert json.loads(contents("one")["quarterly/results.json"])["metrics"] == example("quarterly").results["metrics"]


def test_a_report_does_not_grow_with_its_rows(here):
    diagnostics = [
        "decile",
        "ks",
        "roc",
        "lift",
        "gains",
        "lift_table",
        {"segment": {"by": ["x", "region"]}},
        {"smear": {"sample_size": 20_000}},
    ]
    sizes = []
    for rows in (50_000, 500_000):
        build(loans(rows), *diagnostics).save(str(rows), backends="vegalite")
        sizes.append(sum(map(len, contents(str(rows)).values())))
    assert sizes[1] < min(3e6, sizes[0] * 1.1)
