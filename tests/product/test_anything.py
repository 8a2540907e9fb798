"""Generated specs and small tables end in a result or a user's error, never a traceback."""

import csv
import json
import os
import tempfile
from pathlib import Path

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import modelgram as mg
from modelgram.backends import Job, render
from modelgram.grammar import registry
from modelgram.grammar.spec.geoms import RULES

pick = st.sampled_from
RUNS = int(os.environ.get("MODELGRAM_RUNS", "120"))
KINDS = {
    "chance": st.floats(0, 1) | pick([0, 0.5, 1]),
    "flag": pick([0, 1]),
    "count": st.integers(0, 30),
    "number": st.floats(-1e9, 1e9) | pick([0.0, 1e-300, 1e100]),
    "level": pick(["a", "B", "b", "$x$", "(other)", "(missing)", "NA", "1", "-", "é\n,"]),
    "day": st.dates().map(str) | pick(["2024-01-31", "2024-02-01"]),
    "same": st.just(0.5),
}
ODD = pick([None, "", "x", -1, 0, 1e9, [], {}, [[1]], {"a": 1}, "nan", True])
FIELD = pick(["f", "g", "s", "y"])
SCALE = st.fixed_dictionaries(
    {},
    optional={
        "transform": pick(["log", "sqrt", "logit", "reverse"]),
        "limits": pick([[0.1, 0.9], [None, 0.5], [0.4, None]]),
        "breaks": st.just([0, 0.5]),
        "format": pick(["percent", "dollar"]),
    },
)
OPTIONS = {
    "by": FIELD,
    "x": FIELD,
    "y": FIELD,
    "color": FIELD | pick(["model", "event", "slice", "outcome"]),
    "facet": FIELD | pick([{"rows": "f", "cols": "model"}, {"by": "g", "scales": "free"}]),
    "metric": pick(["auc", "actual_over_expected", "outcome_mean", "n", "rmse", "auc_difference"]),
    "features": FIELD,
    "feature": FIELD,
    "groups": st.integers(1, 12),
    "value": pick([10, 0, -1]),
    "cost": pick([1, 0]),
    "at": pick([0.5, [-1, 2]]),
    "mark": pick([0.5, [0, 7]]),
    "overlay": pick(["lift", "capture"]),
    "sample_size": st.integers(1, 9),
    "min_rows": st.integers(1, 3),
    "max_levels": st.integers(1, 3),
    "edges": pick([0.5, [0, 1, 2]]),
    "as": pick(["categorical", "continuous"]),
    "method": st.just("isotonic"),
    "layout": st.just("rows"),
    "remove_bias": st.just(True),
    "interval": st.just("normal"),
    "size": pick([[2, 2], [9, 3]]),
    "scales": st.fixed_dictionaries({}, optional={"x": SCALE, "y": SCALE}),
}


@st.composite
def options_of(draw, kind):
    needed = [field.alias or name for name, field in kind.model_fields.items() if field.is_required() or name == "by"]
    return {
        key: draw(OPTIONS[key])
        for key in kind.key_names()
        if key in OPTIONS and (key in needed or draw(st.integers(0, 3)) == 3)
    }


@st.composite
def layers(draw):
    stat, geom = draw(pick(list(registry.known("stat").values()))), draw(pick(list(RULES)))
    names = pick([*stat.columns, *stat.values, "model", "outcome_mean", "auc", "f", "y", "'text'", {"field": "g"}])
    aesthetics = draw(pick(RULES[geom].needs)).split() + draw(
        st.lists(pick(RULES[geom].looks.split() or ["x"]), max_size=1)
    )
    return {
        "stat": {stat.name: draw(options_of(stat))},
        "geom": geom,
        "aes": {name: draw(names) for name in aesthetics},
    } | draw(pick([{}, {}, {}, {"fit": False}, {"position": draw(pick(["identity", *RULES[geom].positions]))}]))


@st.composite
def diagnostics(draw):
    kind = registry.known("diagnostic")[draw(pick([*registry.known("diagnostic"), *["plot"] * 6]))]
    options = draw(options_of(kind))
    if kind.name == "plot":
        options["layers"] = draw(st.lists(layers(), min_size=1, max_size=2))
        options |= draw(
            pick(
                [
                    {},
                    {"facet": "model"},
                    {"facet": {"by": next(iter(options["layers"][0]["aes"].values()), "model"), "scales": "free"}},
                ]
            )
        )
    return {kind.name: options}


@st.composite
def cases(draw):
    rows = draw(st.integers(1, 25))
    usual = {
        "y": ["flag"] * 5 + ["count", "number"],
        "s": ["chance"] * 4 + ["number", "same"],
        "t": ["chance"],
        "w": ["count", "chance"],
    }
    columns = {}
    for name in "ystwfg":
        values = KINDS[draw(pick(usual.get(name, list(KINDS))))]
        columns[name] = draw(
            st.lists(values | st.none() if draw(st.integers(0, 5)) == 5 else values, min_size=rows, max_size=rows)
        )
    spec = {"outcome": draw(pick(["y", "y", "y", {"column": "y", "type": "continuous"}]))}
    spec |= draw(
        pick(
            [
                {"score": "s"},
                {"score": "s", "reversed": True},
                {"models": {"a": "s", "b": "t"}},
                {"features": ["t", "f", "g"]},
            ]
        )
    )
    spec |= draw(pick([{}, {}, {"weight": "w"}, {"exposure": "w"}])) | draw(pick([{}, {}, {"slices": "g"}]))
    spec |= draw(pick([{}, {"checks": {"metric": "actual_over_expected", "min": 1, "use": "low"}}]))
    spec["diagnostics"] = [draw(diagnostics())]
    if draw(st.integers(0, 9)) == 9:
        spec[draw(pick(["data", "outcome", "score", "models", "slices", "diagnostics", "checks", "title"]))] = draw(ODD)
    return columns, spec


@settings(max_examples=RUNS, phases=[Phase.generate])
@given(cases())
def test_a_result_or_a_users_error(case):
    columns, spec = case
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "d.csv").open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows([list(columns), *zip(*columns.values(), strict=True)])
        try:
            report = mg.build(spec, folder / "d.csv", (lambda d: d.t) if "features" in spec else None)
        except mg.SpecError as error:
            assert error.problems
            return
        page = report.save(folder / "site", backends="ggplot2")
        assert json.loads((page.parent / "results.json").read_text())["rows"]["read"] == len(columns["y"])
        for item in [item for item in report._compiled.items if item.figure][-1:]:
            assert all(render(Job(backend, item.figure, "f", ("png",))).files for backend in ("vegalite", "plotnine"))
