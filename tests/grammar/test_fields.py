"""`fields` says once how a column is named, written and cut."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support import build, close, loans, refusal, table

D = loans(900).assign(
    raw_age=lambda d: (45 + 12 * d.z).round(),
    raw_area=lambda d: d.region,
    raw_day=lambda d: d.day,
    raw_bad=lambda d: d.y,
    raw_cost=lambda d: d.amount,
    raw_size=lambda d: d.w,
    ratio=lambda d: expit(d.x),
)
LABELS = {
    "raw_age": "Age {years}",
    "raw_area": "Area ($)",
    "raw_day": "Opened",
    "raw_bad": "Defaulted",
    "raw_cost": "claim cost",
    "raw_size": "balance",
}
EVENTS = {"outcome": "raw_bad", "weight": "raw_size", "slices": "raw_area"}
AMOUNTS = {"outcome": "raw_cost", "score": "expected", "exposure": "raw_size"}
BARS = {
    "stat": {"metric": "n"},
    "geom": "col",
    "aes": {"x": "raw_age", "y": "n", "fill": "raw_bad"},
    "position": "stack",
}
USES = [
    ({"roc": {"color": "raw_age", "facet": "raw_area"}}, EVENTS, ["raw_age", "raw_area", "raw_bad"]),
    ({"decile": {"facet": {"rows": "raw_area", "cols": "raw_day"}}}, EVENTS, ["raw_area", "raw_day"]),
    ({"compare": "raw_age"}, EVENTS, ["raw_age"]),
    ({"compare": "slice"}, EVENTS, ["raw_area"]),
    ({"heatmap": {"x": "raw_age", "y": "raw_area"}}, EVENTS, ["raw_age", "raw_area"]),
    ({"segment": "raw_age"}, EVENTS, ["raw_age"]),
    ({"segment": {"by": "raw_age", "layout": "rows"}}, AMOUNTS, ["raw_age", "raw_cost"]),
    ({"trend": "raw_day"}, EVENTS, ["raw_day"]),
    ({"trend": {"by": "raw_day", "metric": "auc"}}, EVENTS, ["raw_day"]),
    ({"stability": {"by": "raw_area", "features": "raw_age"}}, EVENTS, ["raw_area", "raw_age"]),
    ({"weak_spots": {"by": ["raw_age", "raw_area"]}}, EVENTS, ["raw_age", "raw_area"]),
    ({"plot": {"layers": BARS}}, EVENTS, ["raw_age", "raw_bad"]),
    *((name, EVENTS, ["raw_bad"]) for name in ("distribution", "confusion", "ks", "smear", "summary")),
    ("gains", EVENTS, ["raw_size"]),
    *((name, AMOUNTS, ["raw_cost"]) for name in ("scatter", "residuals", "lorenz", "summary")),
    (
        {"marginal": {"features": "raw_age", "sample_size": 10}},
        {"model": lambda rows: expit(rows.raw_age / 50 - 2), "score": None, "features": ["raw_age"]},
        ["raw_age"],
    ),
]


def words(result):
    """All that a reader sees of a result, besides its notes and the cells of its table."""
    item = result._item
    found = [item.title, item.caption, *item.sheet.titles.values()]
    if item.figure:
        found += vars(item.figure.heading).values()
        for panel in item.figure.panels:
            for axis in (panel.x, panel.y):
                found += [axis.title, *axis.levels]
            for legend in panel.legends:
                found += [legend.title, *legend.levels]
            for strip in panel.facets.strips if panel.facets else ():
                found += [strip.labels.get(level, level) for level in strip.levels]
            found += [layer.frame.variables[name].title for layer in panel.layers for name in layer.tooltips]
    if "description" in result.table:
        found += result.table.description.tolist()
    return " | ".join(found).replace("\n", " ")


def name_of(use):
    return use if isinstance(use, str) else next(iter(use)) if isinstance(use, dict) else ""


class TestLabels:
    @pytest.mark.parametrize(("diagnostic", "spec", "fields"), USES, ids=name_of)
    def test_a_label_stands_for_the_name_wherever_it_is_read(self, diagnostic, spec, fields):
        results = list(build(D, diagnostic, fields=LABELS, **spec))
        assert [name for name in fields if LABELS[name] not in words(results[0])] == []
        assert not any("raw_" in words(result) for result in results)

    def test_in_each_place(self):
        report = build(
            D,
            {"compare": {"by": "raw_age", "color": "raw_bad", "facet": "k", "metric": "n"}},
            fields=LABELS | {"k": "Term"},
            **EVENTS,
        )
        item = report.get("compare", slice={"raw_area": "east"})._item
        (panel,) = item.figure.panels
        assert item.figure.heading.title == "Number of rows, by Age {years} (Area ($): east)"
        assert panel.y.title == "Age {years}"
        assert [legend.title for legend in panel.legends] == ["Defaulted"]
        assert list(panel.facets.strips[0].labels.values()) == ["Term: 1", "Term: 2", "Term: 3"]
        assert [item.sheet.titles[name] for name in ("raw_age", "raw_bad", "k")] == ["Age {years}", "Defaulted", "Term"]
        assert [section.label for section in report._compiled.sections[1:]] == [
            f"Area ($): {level}" for level in ("east", "north", "south")
        ]

    @pytest.mark.parametrize(("diagnostic", "spec"), [use[:2] for use in USES], ids=name_of)
    def test_tables_ids_and_metrics_keep_the_raw_names(self, diagnostic, spec):
        plain, labelled = (build(D, diagnostic, fields=fields, **spec) for fields in ({}, LABELS))
        pd.testing.assert_frame_equal(labelled.metrics, plain.metrics)
        for one, other in zip(labelled, plain, strict=True):
            assert (one.id, one.slice, one._item.stem) == (other.id, other.slice, other._item.stem)
            pd.testing.assert_frame_equal(*(r.table.drop(columns="description", errors="ignore") for r in (one, other)))

    def test_results_keep_the_raw_names(self):
        diagnostic = {"stability": {"by": "k", "features": "raw_age"}}
        results = build(
            D, diagnostic, fields=LABELS, checks={"metric": "psi_raw_age", "max": 9, "in": "each"}, **EVENTS
        ).results
        assert [check["slice"] for check in results["checks"]] == [{"raw_area": v} for v in ("east", "north", "south")]
        assert "psi_raw_age" in {metric["name"] for metric in results["metrics"]}

    def test_a_scores_label_heads_its_axis(self):
        assert (
            build(D, "ks", fields={"s": "Chance of default"})["ks"]._item.figure.panels[0].x.title
            == "Chance of default"
        )

    def test_a_figures_own_labels_come_first(self):
        (result,) = build(D, {"compare": {"by": "raw_area", "labels": {"y": "Where"}}}, fields=LABELS)
        assert result._item.figure.panels[0].y.title == "Where"

    def test_two_fields_may_share_a_label(self):
        diagnostic = {"stability": {"by": "k", "features": ["x", "z"]}}
        (result,) = build(D, diagnostic, fields={"x": "Balance", "z": "Balance"})
        (strip,) = result._item.figure.panels[0].facets.strips
        assert len(strip.levels) == 3


def levels(use, field, fields, data=D, **own):
    """The levels that one use of a field gives it."""
    diagnostic, column = {
        "color": ({"roc": {"color": field}}, field),
        "facet": ({"gains": {"facet": field}}, field),
        "compare": ({"compare": field}, field),
        "heatmap": ({"heatmap": {"x": field, "y": "k"}}, field),
        "segment": ({"segment": {"by": field} | own}, "segment"),
        "trend": ({"trend": {"by": field} | own}, "period"),
        "populations": (of_stat({"psi_bins": {"by": field} | own}), "population"),
        "bins": (of_stat({"psi_bins": {"by": "k", "features": field}}), "bin"),
        "weak_spots": ({"weak_spots": {"by": field, "top": 60}}, "segment"),
        "slices": ("summary", None),
    }[use]
    if use == "slices":
        return {r.slice[field] for r in build(data, diagnostic, fields=fields, slices=[{"by": field} | own]) if r.slice}
    found = table(data, diagnostic, fields=fields)
    found = found[found.variable == field] if use == "bins" else found
    return set(found[column].str.removeprefix(f"{field}: "))


def of_stat(stat):
    return {"plot": {"layers": {"stat": stat, "geom": "table"}}}


EVERYWHERE = ["color", "facet", "compare", "heatmap", "segment", "trend", "populations", "bins", "weak_spots", "slices"]
MEDIAN_AGE = int(np.quantile(D.raw_age, 0.5, method="inverted_cdf"))


class TestCutting:
    @pytest.mark.parametrize("use", EVERYWHERE)
    @pytest.mark.parametrize(
        ("field", "options", "expected"),
        [
            ("raw_age", {"edges": [30, 50]}, {"up to 30", "31 to 50", "over 50"}),
            ("raw_day", {"period": "quarter"}, {"2024 Q1", "2024 Q2", "2024 Q3"}),
            ("ratio", {"edges": [0.25, 0.625], "format": "percent"}, {"up to 25%", "25% to 62.5%", "over 62.5%"}),
            ("lopsided", {"max_levels": 1}, {"most", "(other)"}),
            ("lopsided", {"min_rows": 20}, {"most", "(other)"}),
        ],
        ids=["edges", "period", "format", "max_levels", "min_rows"],
    )
    def test_it_holds_wherever_the_field_is_used(self, use, field, options, expected):
        data = D.assign(lopsided=["most"] * 600 + list("abcdefghijklmnopqrst") * 15)
        assert levels(use, field, {field: options}, data) == expected

    @pytest.mark.parametrize("use", [use for use in EVERYWHERE if use != "bins"])
    def test_breaks(self, use):
        assert levels(use, "raw_age", {"raw_age": {"breaks": [0.5]}}) == {f"up to {MEDIAN_AGE}", f"over {MEDIAN_AGE}"}

    @pytest.mark.parametrize("use", EVERYWHERE)
    def test_as_categorical(self, use):
        found = levels(use, "term", {"term": {"as": "categorical"}}, D.assign(term=D.index % 12))
        assert found == set(map(str, range(12)))

    def test_the_rows_fall_where_the_labels_say(self):
        found = table(D, {"compare": {"by": "raw_age", "metric": "n"}}, fields={"raw_age": {"edges": [30, 50]}})
        assert found.n.tolist() == [(D.raw_age <= 30).sum(), D.raw_age.between(31, 50).sum(), (D.raw_age > 50).sum()]

    @pytest.mark.parametrize("use", ["segment", "slices"])
    @pytest.mark.parametrize(("own", "edge"), [({"edges": [40]}, 40), ({"breaks": [0.5]}, MEDIAN_AGE)])
    def test_a_local_way_of_cutting_replaces_it(self, use, own, edge):
        assert levels(use, "raw_age", {"raw_age": {"edges": [30, 50]}}, **own) == {f"up to {edge}", f"over {edge}"}

    @pytest.mark.parametrize("use", ["segment", "slices", "trend", "populations"])
    def test_a_local_period_replaces_it(self, use):
        found = levels(use, "raw_day", {"raw_day": {"period": "quarter"}}, period="month")
        assert found == set(D.day.dt.strftime("%Y-%m"))

    @pytest.mark.parametrize("use", ["segment", "slices", "trend", "populations"])
    def test_a_local_min_rows_replaces_it(self, use):
        assert levels(use, "region", {"region": {"min_rows": 300}}, min_rows=1) == set(D.region)

    def test_a_local_option_of_another_kind_leaves_it(self):
        assert levels("segment", "raw_age", {"raw_age": {"edges": [40]}}, min_rows=1) == {"up to 40", "over 40"}

    def test_local_edges_on_a_number_that_fields_calls_categorical(self):
        assert levels("segment", "k", {"k": {"as": "categorical"}}, edges=[1]) == {"up to 1", "over 1"}


class TestFormat:
    @pytest.mark.parametrize(
        ("style", "expected"),
        [
            ("dollar", {"up to $2,000", "over $2,000"}),
            ("comma", {"up to 2,000", "over 2,000"}),
            ("exact", {"up to 2000", "over 2000"}),
        ],
    )
    def test_of_ranges(self, style, expected):
        assert levels("color", "v", {"v": {"edges": [2000], "format": style}}, D.assign(v=D.ratio * 4000)) == expected

    def test_of_levels(self):
        assert levels("facet", "v", {"v": {"format": "percent"}}, D.assign(v=D.k / 8)) == {"12.5%", "25%", "37.5%"}

    def test_of_an_axis(self):
        (result,) = build(D, {"trend": "ratio"}, fields={"ratio": {"format": "percent"}})
        assert result._item.figure.panels[0].x.format == "percent"

    def test_of_the_outcome_holds_for_its_predictions_and_leaves_the_numbers(self):
        data = {"s": [1000, 2000, 3000, 4000], "y": [1200, 1700, 3000, 4700]}
        (result,) = build(
            data,
            "scatter",
            outcome={"column": "y", "type": "continuous"},
            fields={"y": {"label": "claim cost", "format": "dollar"}},
        )
        (panel,) = result._item.figure.panels
        assert (
            result.caption
            == "On average the prediction is off by $300. For scale, the actual mean of claim cost is $2,650."
        )
        assert (panel.x.format, panel.y.format) == ("dollar", "dollar")
        assert sorted(result.table.outcome) == close(data["y"])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"regoin": "Region"}, "fields.regoin: the data has no column `regoin`. Did you mean `region`?"),
        ({"region": {"lable": "Region"}}, "unknown key `lable`. Did you mean `label`?"),
        ({"x": {"format": "euro"}}, "fields.x.format"),
        ({"x": {"edges": [1], "breaks": [0.5]}}, "give only one of"),
        ({"region": {"edges": [1]}}, "`region` holds text"),
        ({"region": {"format": "dollar"}}, "`region` holds text"),
    ],
)
def test_what_cannot_take_effect_is_refused(fields, message):
    assert message in refusal(D, {"roc": {"color": "region"}}, fields=fields)
