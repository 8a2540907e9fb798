"""The wording and the place of errors, and specs as people type them."""

import pytest
from support import loans, metrics

import modelgram as mg

HEAD = "data: d.csv\noutcome: y\nscore: s\n"


@pytest.fixture
def spec(here):
    loans(60).rename(columns={"z": "on", "t": "1:30"}).to_csv("d.csv", index=False)

    def write(text, encoding="utf-8"):
        (here / "s.yaml").write_bytes(text.encode(encoding))
        return "s.yaml"

    return write


def problems(path):
    with pytest.raises(mg.SpecError) as caught:
        mg.build(path)
    return [str(problem) for problem in caught.value.problems]


def test_all_errors_come_at_once_in_order_with_their_lines(spec):
    text = (
        "titel: A\ndata: d.csv\noutcome: y\nscore: s\ntheme: gray\ndiagnostics:\n  - decil\n  - decile: "
        "{groups: many}\n"
        "  - segment: {by: [region, regoin]}\n  - roc: {models: other}\nchecks:\n  - {metric: acu, min: 1}\n"
    )
    expected = [
        "s.yaml:1:1: unknown key `titel`. Did you mean `title`?",
        "s.yaml:5:1: `theme` cannot be `gray`. Did you mean `grey`?",
        "s.yaml:7:5: unknown diagnostic `decil`. Did you mean `decile`?",
        "s.yaml:8:14: `groups` must be a whole number; found `many`.",
        "s.yaml:9:28: the data has no column `regoin`. Did you mean `region`?",
        "s.yaml:10:11: there is no model `other`.",
        "s.yaml:12:6: this report has no metric `acu`. Did you mean `auc`?",
    ]
    assert [found[: len(start)] for found, start in zip(problems(spec(text)), expected, strict=True)] == expected


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("score: s", "s.yaml:4:1: the key `score` is repeated"),
        ("diagnostics:\n\t- roc", "s.yaml:5:1: YAML is indented with spaces, and this line has a tab"),
        ("title: a: b", "needs quotes"),
        ("title: !!python/object/apply:os.getcwd []", "without tags"),
        ("diagnostics: [roc, roc]", "the id `roc` is taken"),
        ("diagnostics:\n  - decile:\n    groups: 5", "options go one level under its name"),
        ("diagnostics: [{roc: {id: ../x}}]", "an `id` names files"),
        ("diagnostics: [{roc: {title: '{acu}'}}]", "Did you mean `auc`?"),
        ("diagnostics: [{roc: {in: {region: east}}}]", "no `slices`"),
        ("slices: region\ndiagnostics: [{roc: {in: {region: eats}}}]", "Did you mean `east`?"),
        ("diagnostics: [residuals]", "needs a continuous outcome"),
        ("diagnostics: [double_lift]", "compares two models"),
        (
            "diagnostics: [{plot: {layers: {stat: roc, geom: line, aes: {x: fpr, y: hits}}}}]",
            "It gives `threshold`, `fpr`, `tpr`",
        ),
        ("diagnostics: [{plot: {layers: {stat: roc, geom: line, aes: {x: fpr}}}}]", "`line` needs `x`, `y`"),
        ("diagnostics: [{roc: {layers: {geom: vline, xintercept: 1, color: model}}}]", "put it under `aes`"),
        ("checks: {metric: auc}", "needs `min`, `max` or both"),
        ("checks: {metric: ks, use: low, min: 0}", "has no interval"),
        ("weight: w\nexposure: w", "not both"),
        ("weight: region", "expected a number, found"),
        ("version: 2", "version 1"),
        (
            "models: {a: s, b: s, c: s, d: s, e: s, f: s, g: s, h: s, i: s}",
            "s.yaml:4:1: a report compares 8 models at most, since each has a colour of its own; found 9.",
        ),
        ("exposure: w\noffset: true", "s.yaml:5:1: `offset: true` cannot take effect on a column of scores"),
        ("missing: -999", "s.yaml:4:1: `missing` is for XGBoost and ONNX models"),
        ("offset: true\nmodel: {offset: false}", "s.yaml:4:1: `offset` has another value under `model`"),
    ],
)
def test_a_mistake_says_what_to_change(spec, rest, message):
    assert message in "\n".join(problems(spec(HEAD + rest)))


BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{b}: &{b} [{', '.join([f'*{a}'] * 9)}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        (BOMB, "50,000 values at most"),
        ("title: " + "[" * 500 + "]" * 500, "nest 32 deep"),
        ("title: &a [*a]", "no anchor"),
        ("# " + "x" * 300_000, "256,000 bytes"),
        ("diagnostics: [{decile: {groups: 1000000}}]", "at most 1,000"),
        ("diagnostics: [{smear: {sample_size: 1e9}}]", "`sample_size`"),
        ("diagnostics: [{roc: {size: [500, 5]}}]", "from 2 to 40"),
        ("diagnostics: [{segment: {by: region, max_levels: 99999}}]", "at most 1,000"),
        ("slices: [region, k]\nmax_figures: 50", "would make 77 figures and tables"),
    ],
    ids=range(9),
)
def test_input_past_a_limit_is_refused(spec, rest, message):
    assert message in "\n".join(problems(spec(HEAD + rest)))


def test_specs_as_people_type_them(spec):
    text = (
        "# A comment\r\n---\r\ndata: d.csv  # another\r\noutcome: Y\r\nmodels: {no: S, 007: 1:30}\r\nslices: Region\r\n"
        "diagnostics:\r\n  - segment: &usual {by: on, breaks: 0.5, in: whole}\r\n  - segment: {<<: *usual, by: "
        "X}\r\n  - roc:\r\n"
    )
    report = mg.build(spec(text, "utf-8-sig"))
    assert set(report.metrics.model) == {"no", "007"}
    assert [len(report[name].table) for name in ("segment-on", "segment-X")] == [4, 4]
    assert metrics(report, slice={"region": "east"})["n"] > 0


def test_colour_is_color(spec):
    layers = (
        "[{stat: roc, geom: path, aes: {x: fpr, y: tpr, colour: model}}, {geom: hline, yintercept: 0.5, "
        "colour: grey40}]"
    )
    figure = mg.build(spec(HEAD + f"diagnostics: [{{plot: {{layers: {layers}}}}}]"))["plot"]._item.figure
    assert figure.panels[0].layers[1].style.color == "#666666"
