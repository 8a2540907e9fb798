"""Outcomes, levels and scores that are not quite what they seem."""

import numpy as np
import pandas as pd
import pytest
from support import build, loans, metrics, refusal, table

D = loans(400)


def with_values(column, values, base=D):
    return base.assign(**{column: [*values, *base[column][len(values) :]]})


@pytest.mark.parametrize(
    "data",
    [with_values("y", [0.5] * 100), with_values("y", [0.5, 7, -9]), with_values("y", [1.5], D.assign(y=D.y + 1))],
    ids=["one value", "few rows", "ones and twos"],
)
def test_an_outcome_that_is_nearly_binary_is_refused(data):
    message = refusal(data)
    assert "`negative`" in message
    assert "`type: continuous`" in message
    assert "r2" in metrics(build(data, outcome={"column": "y", "type": "continuous"}))


def test_negative_leaves_the_strays_out():
    report = build(with_values("y", [0.5, 0.5]), outcome={"column": "y", "positive": 1, "negative": 0})
    assert metrics(report)["auc"] == metrics(build(D[2:]))["auc"]


def test_amounts_with_many_zeros_or_ones_are_continuous():
    assert "r2" in metrics(build(D.assign(y=np.where(D.index < 3, D.amount, 0))))
    assert "r2" in metrics(build(D.assign(y=D.x.clip(0, 1))))


def labelled(event, third):
    return with_values("y", [third] * 9, D.assign(y=np.where(D.y, event, "paid")))


@pytest.mark.parametrize(
    ("event", "slip"),
    [
        *(("default", slip) for slip in ("defualt", "defaut", "defaulted", "default.", "défault")),
        ("charged off", "charged_off"),
        ("charged off", "chraged off"),
        ("bad", "bda"),
    ],
)
def test_a_misspelt_event_is_refused_unless_the_spec_settles_it(event, slip):
    data = labelled(event, slip)
    assert f"`{slip}` in 9 rows, which looks like a slip" in refusal(data, outcome={"column": "y", "positive": event})
    events = D.y[9:].sum()
    assert metrics(build(data, outcome={"column": "y", "positive": [event, slip]}))["events"] == events + 9
    assert metrics(build(data, outcome={"column": "y", "positive": event, "negative": ["paid", slip]}))["n"] == 400


@pytest.mark.parametrize(
    ("event", "other"),
    [("dq30", "dq60"), ("BB", "BBB"), ("BBB", "BBB-"), ("stage II", "stage III"), ("active", "inactive"), ("A", "B")],
)
def test_labels_that_differ_on_purpose_are_no_slips(event, other):
    assert metrics(build(labelled(event, other), outcome={"column": "y", "positive": event}))["n"] == 400


def test_a_misspelt_class_is_refused():
    data = with_values("region", ["nroth"])
    assert "a slip for `north`" in refusal(data, outcome="region", score={"north": "s", "south": "t", "east": "s"})


def test_the_spec_may_spell_a_text_in_any_form_that_looks_the_same():
    data = D.assign(région=D.region.replace("east", "Île est"))
    decomposed = "I\u0302le\u00a0est"
    source = {"where": f"région <> 'north' or région = '{decomposed}'", "levels": {"région": [decomposed]}}
    assert table(data, {"segment": {"by": "région"}}, source=source).segment.tolist() == ["Île est", "south"]
    found = metrics(build(data, outcome={"column": "région", "positive": decomposed}))
    assert found["events"] == (D.region == "east").sum()


@pytest.mark.parametrize("dtype", ["int64", "uint64", "Int64", "category", object])
def test_long_codes_stay_apart(dtype):
    data = D.assign(code=(D.k + 2**62).astype(dtype))
    levels = [str(2**62 + k) for k in (1, 2, 3)]
    assert table(data, {"segment": {"by": "code"}}).segment.tolist() == levels
    assert (
        table(data, {"segment": {"by": "new"}}, source={"columns": {"new": "k + (1::bigint << 62)"}}).segment.tolist()
        == levels
    )
    assert metrics(build(data, outcome={"column": "code", "positive": levels[0]}))["events"] == (D.k == 1).sum()


def test_long_codes_that_lost_their_digits_are_refused():
    assert "Save them as text" in refusal(D.assign(code=D.k + 2.0**53), {"segment": {"by": "code"}})


class TestSmallLevels:
    DATA = with_values("region", ["clinic 17", *["clinic 18"] * 4, *["clinic 19"] * 5])

    @pytest.mark.parametrize(
        "diagnostic", [{"segment": {}}, {"trend": {}}, {"stability": {}}], ids=lambda entry: next(iter(entry))
    )
    def test_they_are_pooled_unless_min_rows_brings_them_back(self, diagnostic):
        def shown(**options):
            (result,) = build(self.DATA, {next(iter(diagnostic)): {"by": "region"} | options})
            return result.table.to_csv() + result.caption + str(result.notes)

        assert ["clinic 17" in shown(), "clinic 18" in shown(), "(other)" in shown()] == [False, False, True]
        assert "clinic 18" in shown(min_rows=1)

    def test_the_pool_holds_their_rows(self):
        found = table(self.DATA, {"segment": {"by": "region"}}).set_index("segment")
        assert (found.n["(other)"], found.n["clinic 19"]) == (5, 5)
        assert found.outcome_mean["(other)"] == D.y[:5].mean()

    @pytest.mark.parametrize("min_rows", [5, 1000])
    def test_the_pool_is_no_point_on_a_trend(self, min_rows):
        (result,) = build(self.DATA, {"trend": {"by": "region", "min_rows": min_rows}})
        assert result.table.period.iloc[-1] == "(other)"
        assert "(other)" not in str(result.chart)
        assert "None'" not in str(result.chart)
        assert ("of 4 groups" in result.caption) == (min_rows == 5)

    def test_slices_and_the_levels_inside_a_slice(self):
        report = build(self.DATA, {"segment": {"by": "region", "in": "each"}}, slices=["region", "k"])
        assert "clinic 17" not in str(report.results) + "".join(result.table.to_csv() for result in report)

    def test_a_grade_and_a_level_that_the_spec_names_are_kept(self):
        assert (
            "clinic 17"
            in table(
                self.DATA.rename(columns={"region": "risk_grade"}), {"segment": {"by": "risk_grade"}}
            ).segment.tolist()
        )
        named = table(self.DATA, {"segment": {"by": "region"}}, source={"levels": {"region": ["clinic 17"]}})
        assert (named.segment[0], "clinic 18" in named.segment.tolist()) == ("clinic 17", False)
        (result,) = build(self.DATA, {"summary": {"in": {"region": "clinic 18"}}}, slices="region")
        assert result.slice == {"region": "clinic 18"}


@pytest.mark.parametrize(
    ("values", "finding", "remedy"),
    [
        ([0.5, 1.00001], "`s` is 1.00001 in data row 2", "least(greatest(score, 0), 1)"),
        ([-0.003, 1.001], "`s` is -0.003 in data row 1, and outside 0 to 1 in 2 rows in all", "least(greatest("),
        ([0.5] + [-999] * 50, "`s` is -999 in data row 2", "`read: {missing: [-999]}`"),
        ([0.5, 0.5, 37.5], "`s` is 37.5 in data row 3", "Mend it"),
        ((D.s * 100).tolist(), "`s` runs from", "divide them by 100"),
    ],
    ids=["rounding", "both ends", "code", "stray", "percentages"],
)
def test_a_score_outside_0_to_1_is_named_with_a_remedy_that_fits(values, finding, remedy):
    data = with_values("s", values)
    (note,) = (note for note in build(data).notes if "taken as a ranking" in note)
    for message in (note, refusal(data, scale="probability")):
        assert finding in message
        assert remedy in message
        assert ("by 100" in message) == ("by 100" in remedy)


def test_the_remedy_for_rounding_works():
    data = pd.DataFrame({"y": [0, 1], "score": [0.2, 1.00001]})
    found = metrics(build(data, score="score", source={"columns": {"score": "least(greatest(score, 0), 1)"}}))
    assert found["brier"] == pytest.approx(0.02)
