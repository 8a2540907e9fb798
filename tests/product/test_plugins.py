"""Stats, metrics and diagnostics of a user's own, which import from `modelgram.extend` alone."""

import json
import runpy
import sys

import jsonschema
import numpy as np
import pandas as pd
import pytest
from support import ROOT, build, close, loan_months, loans, metrics, refusal, table

import modelgram as mg
from modelgram.extend import (
    Col,
    DataColumn,
    Diagnostic,
    Metric,
    Stat,
    StatResult,
    Undefined,
    by_band,
    by_score,
    estimate,
    layer,
)
from modelgram.grammar.spec.schema import schema

pytestmark = pytest.mark.usefixtures("plugins")
D = loans(600)
SOURCE = (ROOT / "tests/plugin/modelgram_approvals.py").read_text()
Approvals = runpy.run_path(str(ROOT / "tests/plugin/modelgram_approvals.py"), run_name="mine")["Approvals"]
CURVE = {"plot": {"layers": [{"stat": "approvals", "geom": "line", "aes": {"x": "approved", "y": "bad_rate"}}]}}


def as_table(stat):
    return {"plot": {"layers": [{"stat": stat, "geom": "table"}]}}


def stat_giving(compute, **attributes):
    namespace = {"name": "mine", "columns": {"a": Col("A")}, "compute": lambda self, group: compute(group)}
    return type("Mine", (Stat,), {"__module__": __name__} | namespace | attributes)


def metric_giving(compute, **attributes):
    return type("Mine", (Metric,), {"name": "mine", "compute": lambda self, group: compute(group)} | attributes)


def bad_rate(rows, share=0.8):
    return rows.nsmallest(round(share * len(rows)), "s").y.mean()


class TestAStat:
    def test_gains_grouping_slices_and_a_check(self):
        mg.register(Approvals)
        checks = [{"metric": "target_bad_rate", "max": 0.1}]
        report = build(D, {"plot": CURVE["plot"] | {"color": "region"}}, slices="k", checks=checks)
        everyone = report["plot"].table.query("approved == 1").set_index("region").bad_rate
        assert everyone.to_dict() == pytest.approx(D.groupby("region").y.mean().to_dict())
        assert (report.checks.value[0], report.passed) == (close(bad_rate(D)), False)
        assert metrics(report, slice={"k": "1"})["target_bad_rate"] == pytest.approx(bad_rate(D[D.k == 1]), abs=0.005)
        assert report.results["provenance"]["plugins"] == [{"package": "mine", "version": ""}]

    def test_holds_under_counts_and_reversed_scores(self):
        mg.register(Approvals)
        expected = table(D.loc[D.index.repeat(D.k)], CURVE)
        pd.testing.assert_frame_equal(table(D.assign(s=-D.s), CURVE, count="k", reversed=True), expected)

    def test_gains_validation_and_the_schema(self):
        mg.register(Approvals)
        assert "Did you mean `target`?" in refusal(D, as_table({"approvals": {"targt": 0.5}}))
        assert "must be at most 1" in refusal(D, as_table({"approvals": {"target": 5}}))
        assert "needs a binary outcome" in refusal(D, CURVE, outcome="amount", score="expected")
        assert "uses the stat `approvals`" in refusal(D, "roc", checks={"metric": "target_bad_rate", "max": 1})
        jsonschema.validate({"diagnostics": [CURVE]}, schema())

    @pytest.mark.parametrize("scale", [{}, {"reversed": True}], ids=["rising", "reversed"])
    def test_bands_have_the_built_in_intervals(self, scale):
        names = ("start", "end", "n", "weight", "score_mean", "outcome_mean", "low", "high")
        mg.register(
            stat_giving(lambda group: by_band(group, [0.2, 0.4, 2]), columns={name: Col(name) for name in names})
        )
        data = loan_months()
        found = table(data, as_table("mine"), cluster="loan", **scale)
        assert found.outcome_mean.to_numpy() == close(
            data.y.groupby(pd.cut(data.s, [0, 0.2, 0.4, 1]), observed=True).mean()
        )
        assert (found.start.tolist(), found.end.tolist()) == ([-np.inf, 0.2, 0.4], [0.2, 0.4, 2])
        if not scale:
            segments = table(data, {"segment": {"by": "s", "edges": [0.2, 0.4]}}, cluster="loan")
            assert found[["low", "high"]].to_numpy() == close(segments[["low", "high"]])

    def test_tables_as_pandas_leaves_them(self):
        def compute(group):
            rows = by_score(group)
            side = pd.cut(rows.score, [0, 0.3, 1], labels=["low", "high"]).rename("side")
            return rows.groupby(side, observed=True)[["n"]].sum()

        mg.register(stat_giving(compute, columns={"side": Col("Side", "text"), "n": Col("Rows", "comma")}))
        (result,) = build(D, {"plot": {"layers": [{"stat": "mine", "geom": "col", "aes": {"x": "side", "y": "n"}}]}})
        assert result.table.set_index("side").n.to_dict() == {"low": (D.s <= 0.3).sum(), "high": (D.s > 0.3).sum()}
        assert result._item.figure.panels[0].x.levels == ("low", "high")

    def test_no_answer_is_a_note(self):
        def compute(group):
            raise Undefined("There is nothing here.")

        mg.register(stat_giving(compute))
        assert "There is nothing here." in build(D, as_table("mine"))["plot"].notes

    @pytest.mark.parametrize(
        ("compute", "message"),
        [
            (lambda group: 1 / 0, "failed at test_plugins.py:"),
            (lambda group: [1], "must give a pandas DataFrame or a dict"),
            (lambda group: {"b": [1]}, "lists `a` under `columns`, but gave `b`"),
            (lambda group: {"a": ["x"]}, "It takes numbers, unless its unit is `text`"),
            (lambda group: StatResult({"a": [1]}, {"v": 1}), "gave `v`, which it does not list under `values`"),
        ],
        ids=lambda case: case if isinstance(case, str) else "",
    )
    def test_its_faults_are_told_as_its_own(self, compute, message):
        mg.register(stat_giving(compute))
        assert message in (text := refusal(D, as_table("mine")))
        assert "`mine`, from the plugin" in text


class TestAMetric:
    @staticmethod
    def doubled(group):
        auc = estimate(group, "auc")
        return 2 * auc.value - 1, 2 * auc.low - 1, 2 * auc.high - 1

    @pytest.mark.parametrize(
        "diagnostic",
        [
            {"compare": {"by": "region", "metric": "NAME"}},
            {"trend": {"by": "day", "period": "quarter", "metric": "NAME"}},
            {
                "plot": {
                    "layers": [
                        {"stat": {"segments": {"by": "k"}}, "geom": "point", "aes": {"x": "NAME_low", "y": "segment"}}
                    ]
                }
            },
            {"roc": {"caption": "It is {NAME}, or at least {NAME_low}."}},
        ],
        ids=lambda entry: next(iter(entry)),
    )
    def test_serves_wherever_a_built_in_does(self, diagnostic):
        mg.register(metric_giving(self.doubled, title="Gini", has_interval=True))
        own, built_in = (
            build(D, json.loads(json.dumps(diagnostic).replace("NAME", name))) for name in ("mine", "gini")
        )
        ((result,), (expected,)) = own, built_in
        pd.testing.assert_frame_equal(
            result.table.rename(columns=lambda name: name.replace("mine", "gini")), expected.table
        )
        assert result.caption == expected.caption
        assert metrics(own, "low")["mine"] == close(metrics(own, "low")["gini"])

    def test_checks(self):
        mg.register(metric_giving(self.doubled, has_interval=True))
        checks = [
            {"metric": name, "min": 0} | more
            for more in ({"use": "low"}, {"against": "a"})
            for name in ("mine", "gini")
        ]
        found = build(D, "roc", models={"a": "s", "b": "t"}, checks=checks).checks.groupby("metric").value.agg(list)
        assert found["mine"] == close(found["gini"])

    def test_it_has_no_part_in_a_report_that_does_not_name_it(self):
        mg.register(metric_giving(lambda group: 1 / 0, name="region"))
        report = build(
            D,
            "summary",
            {"plot": {"layers": [{"stat": "metrics", "geom": "point", "aes": {"x": "auc", "y": "region"}}]}},
        )
        assert ("region" in metrics(report), "plugins" in report.results["provenance"]) == (False, False)

    @pytest.mark.parametrize(
        ("compute", "attributes", "message"),
        [
            (lambda group: (0.1, 0.5, 0.9), {"has_interval": True}, "The order is value, low, high."),
            (lambda group: 0.5, {"has_interval": True}, "must give its value and the two ends"),
            (lambda group: "high", {}, "must give one number"),
            (lambda group: 1, {"needs": ("continuous",)}, "`mine`: it needs"),
        ],
        ids=lambda case: case if isinstance(case, str) else "",
    )
    def test_faults(self, compute, attributes, message):
        mg.register(metric_giving(compute, **attributes))
        assert message in refusal(D, "roc", checks={"metric": "mine", "min": 0})


def test_a_diagnostic_is_a_function_that_takes_arrays():
    @mg.register
    class Sizes(Diagnostic):
        name = "sizes"
        of: DataColumn

        def recipes(self, study):
            return [{"title": "Sizes", "layers": [layer({"metric": "n"}, "col", {"x": self.of, "y": "n"})]}]

    result = mg.sizes(D.y, D.s, of=D.region, color=D.k)
    assert (
        result.table.set_index(["region", "k"]).n.to_dict() == D.groupby(["region", D.k.astype(str)]).size().to_dict()
    )
    assert "sizes" in dir(mg)


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        (lambda: stat_giving(None, name="roc"), "there is a built-in stat `roc`"),
        (lambda: stat_giving(None, name=""), "needs a `name`"),
        (lambda: stat_giving(None, columns={"a": "A"}), "needs `columns`"),
        (lambda: stat_giving(None, columns={"a": Col("A", "percnt")}), "Did you mean `percent`?"),
        (lambda: stat_giving(None, needs="binary"), "takes a tuple"),
        (lambda: stat_giving(None, metrics=("v",)), "under `metrics`"),
        (lambda: stat_giving(None, metrics=("auc",), values={"auc": Col("")}), "would replace the built-in metric"),
        (lambda: metric_giving(None, name="auc"), "would replace the built-in metric"),
        (lambda: type("Mine", (Metric,), {"name": "mine"}), "needs a method `compute"),
        (lambda: print, "a plugin is a `Stat`, `Metric` or `Diagnostic` class"),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_what_cannot_be_registered(kind, message):
    with pytest.raises(mg.SpecError) as caught:
        mg.register(kind())
    assert message in str(caught.value)


def test_a_notebooks_cell_can_be_run_again():
    for value in (1, 2):
        mg.register(stat_giving(lambda group, value=value: {"a": value}))
        assert table(D, as_table("mine")).a.tolist() == [value]


class TestEntryPoints:
    @pytest.fixture
    def install(self, here, monkeypatch):
        monkeypatch.syspath_prepend(here)

        def package(name, source):
            (here / f"{name}.py").write_text(source)
            record = here / f"{name}-2.0.dist-info"
            record.mkdir()
            (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 2.0\n")
            (record / "entry_points.txt").write_text(f"[modelgram.plugins]\nown = {name}\n")

        yield package
        for path in here.glob("*.py"):
            sys.modules.pop(path.stem, None)

    def test_a_plugin_is_loaded_only_for_a_name_that_is_not_built_in(self, install):
        install("lending", SOURCE)
        build(D, {"compare": {"by": "region", "color": "k"}}, "calibration", checks={"metric": "ici", "max": 1})
        assert "lending" not in sys.modules
        assert build(D, CURVE).results["provenance"]["plugins"] == [{"package": "lending", "version": "2.0"}]

    def test_a_report_that_uses_one_is_never_taken_as_up_to_date(self, install, here, cli):
        install("lending", SOURCE)
        D.to_csv("d.csv", index=False)
        (here / "s.yaml").write_text(
            json.dumps({"data": "d.csv", "outcome": "y", "score": "s", "diagnostics": [CURVE]})
        )
        assert ["Wrote" in cli("build", "s.yaml", "--backend", "ggplot2")[1] for _ in range(2)] == [True, True]
        assert "It uses lending 2.0." in (here / "site/s/index.html").read_text()

    def test_one_that_fails_is_named_and_none_of_it_is_used(self, install):
        install("broken", f"{SOURCE}\nimport modelgram\nmodelgram.register(Approvals)\nraise RuntimeError('boom')\n")
        assert "`broken` could not be loaded: it failed at broken.py:27 with RuntimeError: boom." in refusal(D, CURVE)

    def test_one_that_fails_leaves_the_others_working(self, install):
        install("broken", "import nothing_of_this_name")
        install("lending", SOURCE)
        assert len(table(D, CURVE)) == 20

    def test_two_with_one_name_are_both_refused(self, install):
        install("one", SOURCE)
        install("other", SOURCE)
        assert "each have a `approvals`" in refusal(D, CURVE)
