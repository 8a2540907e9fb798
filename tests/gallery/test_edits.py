"""A file that a build wrote and someone then edited is never lost."""

import pytest
from support import contents, loans

import modelgram as mg

BUILD = ("build", "s.yaml", "--backend", "ggplot2")
HEAD = "data: d.csv\noutcome: y\nscore: s\n"


@pytest.fixture(autouse=True)
def site(here, cli):
    loans(100).to_csv("d.csv")
    (here / "s.yaml").write_text(HEAD + "diagnostics: [roc, decile]")
    cli(*BUILD)
    return here / "site"


def without_edits(folder):
    return {name: content for name, content in contents(folder).items() if "edited-" not in name}


@pytest.mark.parametrize("options", [(), ("--force",)])
@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("s/figures/roc.R", "s/edited-1/figures/roc.R"),
        ("s/results.json", "s/edited-1/results.json"),
        ("index.html", "edited-1/index.html"),
    ],
)
def test_an_edited_file_is_set_aside_and_the_site_is_made_whole(site, cli, name, kept, options):
    built = contents(site)
    (site / name).write_text("mine")
    status, printed = cli(*BUILD, *options)
    assert (status, f"`site/{name}` was edited, and is kept as `site/{kept}`" in printed) == (0, True)
    assert ((site / kept).read_text(), without_edits(site)) == ("mine", built)
    assert "Up to date" in cli(*BUILD)[1]


def test_each_edit_is_kept_through_later_builds(site, cli):
    for text in ("first", "second"):
        (site / "s/tables/roc.csv").write_text(text)
        cli(*BUILD)
    cli(*BUILD, "--force")
    assert [path.read_text() for path in sorted(site.glob("s/edited-*/tables/*"))] == ["first", "second"]


def test_a_script_is_kept_with_its_tables_when_its_figure_is_dropped(site, here, cli):
    with (site / "s/figures/roc.R").open("a") as script:
        script.write("# mine\n")
    before = {name: content for name, content in contents(site / "s/figures").items() if name.startswith("roc")}
    (here / "s.yaml").write_text(HEAD + "diagnostics: decile")
    cli(*BUILD)
    assert len(before) > 1
    assert (contents(site / "s/edited-1/figures"), list(site.glob("s/figures/roc*"))) == (before, [])


def test_an_edited_file_that_the_top_of_the_site_drops(site, cli):
    cli("build", "s.yaml", "--backend", "vegalite")
    (site / "vega.js").write_text("mine")
    cli(*BUILD)
    assert ((site / "edited-1/vega.js").read_text(), (site / "vega.js").exists()) == ("mine", False)


def test_line_ends_that_git_changed_are_no_edit(site, cli):
    for name, content in contents(site).items():
        (site / name).write_bytes(content.replace(b"\n", b"\r\n"))
    loans(100, 1).to_csv("d.csv")
    cli(*BUILD, "--out", "fresh")
    assert (cli(*BUILD)[0], contents(site)) == (0, contents("fresh"))


@pytest.mark.parametrize("name", ["s/figures/roc.R", "index.html"])
def test_a_link_in_place_of_a_built_file_is_refused(site, here, cli, name):
    (here / "mine").write_text("mine")
    (site / name).unlink()
    (site / name).symlink_to(here / "mine")
    assert (cli(*BUILD)[0], (site / name).is_symlink(), (here / "mine").read_text()) == (2, True, "mine")


def test_python_warns(site):
    (site / "s/figures/roc.R").write_text("mine")
    with pytest.warns(UserWarning, match="roc.R` was edited"):
        mg.build("s.yaml").save(backends="ggplot2")
    assert (site / "s/edited-1/figures/roc.R").read_text() == "mine"
