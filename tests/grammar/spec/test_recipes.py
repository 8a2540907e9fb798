"""Diagnostics that a spec defines for itself."""

import jsonschema
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score
from support import build, loans, panel, refusal, table

import modelgram as mg
from modelgram.grammar.spec.schema import schema

D = loans(600)
BY_GROUP = {
    "options": {"field": None, "metric": "auc"},
    "plot": {
        "title": "By $field",
        "layers": [{"stat": {"metric": "$metric"}, "geom": "point", "aes": {"y": "$field", "x": "$metric"}}],
    },
}
RECIPES = {"recipes": {"by_group": BY_GROUP}}


def by_region(metric):
    return {region: pytest.approx(metric(own.y, own.s)) for region, own in D.groupby("region")}


def test_options_and_their_defaults():
    (result,) = build(D, {"by_group": {"field": "region"}}, **RECIPES)
    assert (result.id, result.kind, result.title) == ("by_group", "by_group", "By region")
    assert result.table.set_index("region").auc.to_dict() == by_region(roc_auc_score)
    found = table(D, {"by_group": {"field": "region", "metric": "average_precision"}}, **RECIPES)
    assert found.set_index("region").average_precision.to_dict() == by_region(average_precision_score)


def test_a_bare_value_is_the_required_option_and_tells_uses_apart():
    uses = [{"by_group": "region"}, {"by_group": "k"}, {"by_group": {"field": "k", "color": "region"}}]
    report = build(D, *uses, {"by_group": {"field": "x", "id": "mine"}}, **RECIPES)
    assert [result.id for result in report] == ["by_group-region", "by_group-k", "by_group-k-region", "mine"]
    assert report["by_group-k"]._item.entry == {"by_group": "k"}


@pytest.mark.parametrize("options", [{"color": "region"}, {"facet": "k"}, {"color": "region", "facet": "k"}], ids=str)
def test_it_takes_what_a_built_in_takes(options):
    line = {"stat": "roc", "geom": "path", "aes": {"x": "fpr", "y": "tpr", "color": "model"}}
    more = options | {"title": "Mine", "size": 6, "layers": [{"geom": "vline", "xintercept": 0.5}]}
    spec = {"models": {"a": "s", "b": "t"}, "recipes": {"curve": {"plot": {"layers": [line]}}}}
    own, built_in = build(D, {"curve": more}, {"roc": more}, **spec)
    pd.testing.assert_frame_equal(own.table, built_in.table)
    assert (panel(own).legends, panel(own).facets.rows if "facet" in options else ()) == (
        panel(built_in).legends,
        panel(built_in).facets.rows if "facet" in options else (),
    )
    assert (own.title, own._item.figure.size[0], panel(own).layers[-1].geom) == ("Mine", 6, "vline")


def test_its_own_scope_colour_and_facet():
    plot = BY_GROUP["plot"] | {"in": "whole", "models": "b", "color": "k", "facet": "$field"}
    spec = {"models": {"a": "s", "b": "t"}, "slices": "k", "recipes": {"r": BY_GROUP | {"plot": plot}}}
    (result,) = build(D, {"r": "region"}, **spec)
    assert (set(result.table.model), list(result.table)[:3]) == ({"b"}, ["model", "region", "k"])


def test_recipes_over_built_ins_and_other_recipes():
    recipes = {
        "bands": {"options": {"of": None, "cuts": [0]}, "segment": {"by": "$of", "edges": "$cuts"}},
        "thirds": {"options": {"of": "x"}, "bands": {"of": "$of", "cuts": [-0.5, 0.5]}},
    }
    expected = table(D, {"segment": {"by": "x", "edges": [-0.5, 0.5], "remove_bias": True}})
    pd.testing.assert_frame_equal(table(D, {"thirds": {"remove_bias": True}}, recipes=recipes), expected)


def test_a_recipe_may_stand_in_for_a_built_in():
    recipes = {"decile": {"decile": {"groups": 4}}}
    (result,) = build(D, "decile", recipes=recipes)
    assert len(result.table) == 4
    assert "`decile` is the spec's own recipe here, and not the diagnostic of that name." in result.notes


def test_the_standard_set_says_that_it_takes_no_recipe():
    report = mg.build({"outcome": "y", "score": "s", "recipes": {"decile": {"decile": {"groups": 4}}}}, data=D)
    assert len(report["decile"].table) == 10
    assert any("The standard set has only built-ins" in note for note in report.notes)


def test_dollars_and_values_stay_text():
    plot = BY_GROUP["plot"] | {"title": "$5 or US$$m, ${field}s: $note"}
    recipes = {"r": {"options": BY_GROUP["options"] | {"note": None}, "plot": plot}}
    (result,) = build(D, {"r": {"field": "region", "note": "$metric $$"}}, recipes=recipes)
    assert result.title == "$5 or US$m, regions: $metric $$"


def test_an_error_names_where_the_text_stands(here, cli):
    D.to_csv("d.csv", index=False)
    (here / "house.yaml").write_text(
        "recipes:\n  r:\n    options: {field: null, mark: point}\n    plot:\n      layers:\n"
        "        - {stat: metrics, geom: $mark, aes: {y: $field, x: auc}}\n"
        "  broken:\n    plot:\n      layers:\n        - {stat: roc, geom: lime}\n"
    )
    (here / "s.yaml").write_text(
        "extends: house.yaml\ndata: d.csv\noutcome: y\nscore: s\ndiagnostics:\n"
        "  - r: {field: regoin}\n  - r: {field: k, mark: dot}\n  - broken\n  - rr\n"
    )
    places = dict(line.split(": ", 1) for line in cli("validate", "s.yaml")[1].splitlines())
    assert list(places) == ["s.yaml:6:9", "s.yaml:7:19", "s.yaml:9:5", "house.yaml:10:23"]
    assert "Did you mean `region`?" in places["s.yaml:6:9"]
    assert "Did you mean `r`?" in places["s.yaml:9:5"]
    assert places["house.yaml:10:23"].endswith("The recipe is used at s.yaml:8:5.")


def chain(body, count=9):
    """Each recipe hands the next a larger value."""
    recipes = {f"r{i}": {"options": {"v": None}, f"r{i + 1}": {"v": body}} for i in range(count)}
    return recipes | {f"r{count}": {"options": {"v": None}, "roc": {"title": "$v"}}}


@pytest.mark.parametrize(
    ("recipes", "use", "message"),
    [
        ({"a": {"b": {}}, "b": {"a": {}}}, "roc", "in a circle: `a` uses `b` uses `a`"),
        ({"a": {"a": {}}}, "roc", "in a circle: `a` uses `a`"),
        (chain("$v", 12), "roc", "10 deep at most"),
        (chain(["$v"] * 50), {"r0": "x"}, "recipes may hold 50,000 values"),
        (chain("$v" * 50), {"r0": "x"}, "1,000,000 characters"),
        (chain([[[[["$v"]]]]]), {"r0": "x"}, "nested 32 deep"),
        ({"a": {"rock": {}}}, "a", "unknown diagnostic `rock`. Did you mean `roc`?"),
        ({"a": {"options": {"n": 1}, "decile": {"groups": "$m"}}}, "a", "has no option `m`"),
        ({"a": {"options": {"n": 1}, "decile": {}}}, "a", "never uses `n`"),
        ({"a": {"options": {"n": 1}}}, "a", "holds `options` and one diagnostic"),
        ({"a": {"options": ["n"], "roc": {}}}, "a", "`options` takes names"),
        ({"plot": {"roc": {}}}, "roc", "is not `plot`"),
        (["a"], "roc", "`recipes` takes a name for each"),
        (RECIPES["recipes"], "by_group", "`by_group` needs `field`"),
        (RECIPES["recipes"], {"by_group": {"field": "k", "metrc": "ks"}}, "Did you mean `metric`?"),
        (RECIPES["recipes"], {"by_group": {"field": ["k", "x"]}}, "stands inside text in its recipe"),
        ({"a": {"roc": {}}}, {"a": "x"}, "`a` takes keys with values"),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_refusals(recipes, use, message):
    assert message in refusal(D, use, recipes=recipes)


def test_the_schema_takes_other_names_only_where_there_may_be_recipes():
    validator, spec = jsonschema.Draft202012Validator(schema()), {"diagnostics": [{"by_group": "k"}, "mine"]}
    assert [validator.is_valid(spec | more) for more in ({}, RECIPES, {"extends": "h.yaml"})] == [False, True, True]
    assert not validator.is_valid({"diagnostics": [{"roc": {"colr": "k"}}]} | RECIPES)
