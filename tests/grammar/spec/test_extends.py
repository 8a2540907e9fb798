"""A spec laid over the files that it extends."""

import json
import textwrap

import pytest
import yaml
from sklearn.metrics import roc_auc_score
from support import loans, metrics

import modelgram as mg

D = loans(400)
OWN = "data: d.csv\noutcome: y\nscore: s\ndiagnostics: [roc]\n"


@pytest.fixture
def write(here):
    D.to_csv("d.csv", index=False)

    def files(**texts):
        """A `__` in a name is a folder's `/`."""
        for name, text in texts.items():
            path = here / f"{name.replace('__', '/')}.yaml"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(text))

    return files


def expanded(cli, path="s.yaml"):
    status, printed = cli("expand", path)
    assert status == 0, printed
    return yaml.load(printed, Loader=yaml.BaseLoader)


def test_maps_merge_and_lists_are_replaced(write, cli):
    write(
        house="name: house\ntheme: {base: bw, dpi: 200, palette: [red, blue]}\nweight: w\n"
        "slices: {by: k, max_levels: 2}",
        s=f"extends: house.yaml\n{OWN}theme: {{dpi: 300, palette: [navy]}}\nweight: null\nslices: {{by: region}}",
    )
    found = expanded(cli)
    assert found["theme"] == {"base": "bw", "dpi": "300", "palette": ["navy"]}
    assert found["slices"] == {"by": "region"}
    assert not {"extends", "weight", "name"} & found.keys()


def test_a_bare_value_keeps_what_it_inherits(write):
    write(house="data: {where: x > 0}\ntheme: bw", s=f"extends: house.yaml\n{OWN}theme: {{dpi: 90}}")
    report, kept = mg.build("s.yaml"), D[D.x > 0]
    assert metrics(report)["auc"] == pytest.approx(roc_auc_score(kept.y, kept.s))
    theme = report["roc"]._item.figure.theme
    assert (theme.base, theme.dpi) == ("bw", 90)


def test_a_later_file_wins_and_a_shared_one_comes_once(write, cli):
    write(
        base="seed: 1\nlevel: 0.8\ntitle: base",
        a="extends: base.yaml\nseed: 2\ntitle: a",
        b="extends: base.yaml\ntitle: b",
        s=f"extends: [a.yaml, b.yaml]\n{OWN}",
    )
    assert {key: expanded(cli)[key] for key in ("seed", "level", "title")} == {
        "seed": "2",
        "level": "0.8",
        "title": "b",
    }


def test_one_model_and_several_replace_each_other(write):
    write(one=OWN, two="extends: one.yaml\nmodels: {a: s, b: t}", back="extends: two.yaml\nscore: t")
    assert [set(mg.build(name).metrics.model) for name in ("two.yaml", "back.yaml")] == [{"a", "b"}, {"t"}]


def test_a_house_may_describe_fields_that_one_spec_lacks(write):
    write(house="fields: {k: visits, ltv: loan to value}", s=f"extends: house.yaml\n{OWN}slices: k")
    assert mg.build("s.yaml").get("roc", slice={"k": 1})._item.slice.label == "visits"
    write(s=f"extends: house.yaml\n{OWN}fields: {{ltv: {{format: percent}}}}")
    with pytest.raises(mg.SpecError, match="the data has no column `ltv`"):
        mg.build("s.yaml")


def test_checks_that_are_replaced_are_noted(write):
    write(house="checks: {metric: auc, min: 0.99}", s=f"extends: house.yaml\n{OWN}checks: {{metric: ks, max: 1}}")
    report = mg.build("s.yaml")
    assert report.checks.metric.tolist() == ["ks"]
    assert "The `checks` of `house.yaml` are not run: those of `s.yaml` replace them." in report.notes


def test_each_path_starts_at_its_own_file(write, here, cli):
    write(
        team__house="""
            extends: deep/base.yaml
            model: {function: "mine:score", features: [x]}
            diagnostics: [{stability: {reference: old.csv}}, {drift: ../d.csv}]
        """,
        team__deep__base="""
            data: now.csv
            recipes: {drift: {options: {since: null}, stability: {reference: $since}}}
        """,
        specs__s="extends: ../team/house.yaml\noutcome: y",
    )
    D[:300].to_csv("team/deep/now.csv", index=False)
    D[300:].to_csv("team/old.csv", index=False)
    (here / "team/mine.py").write_text("def score(rows):\n    return rows.x\n")
    report = mg.build("specs/s.yaml", allow_code=True)
    assert metrics(report)["auc"] == pytest.approx(roc_auc_score(D.y[:300], D.x[:300]))
    traced = {role: [file["path"] for file in own] for role, own in list(report.results["provenance"].items())[2:]}
    assert traced == {
        "data": ["../team/deep/now.csv"],
        "extends": ["../team/deep/base.yaml", "../team/house.yaml"],
        "models": ["../team/mine.py"],
        "reference": ["../team/old.csv", "../team/../d.csv"],
    }
    (here / "specs/flat.yaml").write_text(cli("expand", "specs/s.yaml", "--allow-code")[1])
    assert metrics(mg.build("specs/flat.yaml", allow_code=True))["psi"] == metrics(report)["psi"]


def test_an_error_names_the_file_and_line_where_the_text_stands(write, cli):
    write(team__house="theme:\n  dpi: lots\nweight: wt\n", s=f"extends: team/house.yaml\n{OWN}seed: -1")
    status, printed = cli("validate", "s.yaml")
    assert status == 2
    assert [line.split(": ")[0] for line in printed.splitlines()] == [
        "team/house.yaml:2:3",
        "team/house.yaml:3:1",
        "s.yaml:6:1",
    ]
    assert printed.splitlines()[0].endswith("`s.yaml` extends this file.")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a": "extends: b.yaml", "b": "\nextends: a.yaml"}, "b.yaml:2:1: files cannot extend each other in a circle"),
        ({"a": "extends: ./a.yaml"}, "`a.yaml` extends `a.yaml`"),
        ({"a": "extends: s.yaml"}, "in a circle"),
        ({"a": "extends: gone.yaml"}, "a.yaml:1:1: there is no file `gone.yaml`"),
        ({"a": "extends: ."}, "there is no file `.`"),
        ({"a": "extends: {path: b.yaml}"}, "takes the path of a YAML file"),
        ({"a": "- roc"}, "a.yaml:1:1: a spec holds keys"),
        ({"a": "theme: {base: [}"}, "a.yaml:1:16: this is not valid YAML"),
        ({"a": "extends: f0.yaml"} | {f"f{i}": f"extends: f{i + 1}.yaml" for i in range(60)}, "may extend 50 files"),
        ({"a": "extends: [b.yaml, c.yaml]"} | dict.fromkeys("bc", f"x: [{'1,' * 30_000}]"), "50,000 values in all"),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_refusals(write, cli, files, message):
    write(s=f"extends: a.yaml\n{OWN}", **files)
    status, printed = cli("validate", "s.yaml")
    assert (status, message in printed) == (2, True), printed


def test_many_ways_to_one_file_do_not_multiply(write, cli):
    chain = {f"f{i}": f"extends: [{', '.join([f'f{i + 1}.yaml'] * 20)}]" for i in range(30)}
    write(s=f"extends: f0.yaml\n{OWN}", f30="seed: 7", **chain)
    assert expanded(cli)["seed"] == "7"


def test_a_changed_house_file_rebuilds_only_what_uses_it(write, here, cli):
    write(house="theme: bw", s=f"extends: house.yaml\n{OWN}", other=OWN)
    command = ("build", ".", "--backend", "ggplot2")
    assert cli(*command)[0] == 0
    assert sorted(path.name for path in (here / "site").glob("[!.]*")) == ["index.html", "other", "s"]
    assert "Up to date" in cli(*command)[1]
    (here / "old.json").write_bytes((here / "site/s/results.json").read_bytes())
    untouched = (here / "site/other/results.json").stat().st_mtime_ns

    write(house="theme: minimal")
    assert "Up to date" not in cli(*command)[1]
    assert "theme_minimal()" in (here / "site/s/figures/roc.R").read_text()
    assert (here / "site/other/results.json").stat().st_mtime_ns == untouched
    assert "What it extends changed." in cli("diff", "old.json", "site/s/results.json")[1]
    digest = json.loads((here / "site/s/results.json").read_text())["provenance"]["extends"][0]["sha256"]
    assert f"house.yaml (SHA-256 {digest[:12]})" in (here / "site/s/index.html").read_text()


def test_a_whole_spec_that_another_extends_is_still_built(write, cli):
    write(q1=OWN, q2="extends: q1.yaml\ndata: {where: x > 0}")
    assert cli("validate", ".") == (0, "q1.yaml: valid\nq2.yaml: valid\n")


def test_a_dict_and_one_line_extend_too(write):
    write(house="theme: {dpi: 77}\nnouns: {rows: loans}")
    result = mg.decile(D.y, D.s, extends="house.yaml")
    assert (result._item.figure.theme.dpi, "400 loans" in result._item.figure.heading.subtitle) == (77, True)
    with pytest.raises(mg.SpecError, match=r"spec\.extends: there is no file"):
        mg.decile(D.y, D.s, extends="gone.yaml")
