"""An estimate with no interval, or with a very long one, never looks more certain than the others."""

import numpy as np
import pandas as pd
import pytest
from support import build, drawn, loans, panel

D = loans(3000)
ROW = np.arange(len(D))
D["side"] = np.where(ROW % 2, "left", "right")
# The left of the islands has too few events for an interval of AUC, and so have the months 2, 4 and 6.
FEW = D.assign(
    region=np.where((ROW < 24) | ((ROW < 400) & (D.side == "right")), "islands", D.region),
    month=np.where(ROW < 60, ROW // 20 * 2 + 2, np.array([1, 3, 5, 7, 8])[ROW % 5]),
)
AMOUNTS = {"outcome": "amount", "score": "expected"}
AUC = {"metric": {"metric": "auc"}}
DOTTED, RUN_OFF = "Dotted: too little data for an interval.", "Intervals that reach the edge run beyond it."


def one(diagnostic, data=FEW, **spec):
    (result,) = build(data, diagnostic, **spec)
    return result


def footnote(result):
    return result._item.figure.heading.footnote


def dotted(result):
    return [layer for layer in panel(result).layers if layer.style.linetype == "dotted"]


def bars(result):
    return [layer for layer in panel(result).layers if layer.geom == "linerange" and layer not in dotted(result)]


def interval_and_point(geom):
    dodged = {"stat": AUC, "position": "dodge"}
    aes = {"x": "region", "color": "side"}
    interval = dodged | {"geom": geom, "aes": aes | {"ymin": "low", "ymax": "high", "linetype": "model"}}
    return {"plot": {"layers": [interval, dodged | {"geom": "point", "aes": aes | {"y": "auc"}}]}}


def with_long_intervals(levels, *spreads):
    """Levels of 200 rows, and one of two rows for each spread."""
    rows = [(f"g{level}", 10.0 + level, 5.0 + level + row % 11) for level in range(levels) for row in range(200)]
    rows += [(f"tiny{spread}", 11.0, 11.0 + side * spread) for spread in spreads for side in (-1, 1)]
    return pd.DataFrame(rows, columns=["g", "expected", "amount"])


class TestNoInterval:
    def test_a_dodged_line_crosses_the_panel_at_its_own_point(self):
        result = one({"compare": {"by": "region", "color": "side"}})
        (layer,), points = dotted(result), panel(result).layers[-1]
        assert drawn(layer).dropna().values.tolist() == [["islands", -np.inf, np.inf, "left"]]
        assert drawn(layer)[["y", "color"]].equals(drawn(points)[["y", "color"]])
        assert (layer.position, layer.dodge_width, layer.horizontal) == ("dodge", points.dodge_width, True)
        assert DOTTED in footnote(result)
        assert not np.isinf(result.table.high).any()

    @pytest.mark.parametrize("geom", ["linerange", "errorbar"])
    def test_the_estimate_may_be_another_layers(self, geom):
        result = one(interval_and_point(geom))
        assert drawn(*dotted(result)).dropna()[["x", "color"]].values.tolist() == [["islands", "left"]]

    def test_a_segment_of_one_row(self):
        data = D.assign(region=np.where(ROW == 0, "alone", D.region))
        result = one({"segment": {"by": "region", "min_rows": 1}}, data, outcome="x", score="z")
        assert drawn(*dotted(result)).x.tolist() == pytest.approx([D.z[0]])

    def test_a_row_with_no_estimate_gets_no_line(self):
        result = one({"compare": {"by": "region"}}, D.assign(y=np.where(D.region == "east", 0, D.y)))
        assert not dotted(result)

    def test_nothing_is_added_where_all_or_none_have_an_interval(self):
        band = {"geom": "ribbon", "aes": {"x": "score", "ymin": "low", "ymax": "high"}}
        line = {"geom": "line", "aes": {"x": "score", "y": "outcome_mean"}}
        isotonic = {"plot": {"layers": [{"stat": {"smooth": {"method": "isotonic"}}} | own for own in (band, line)]}}
        for result in build(D, isotonic, "calibration", {"compare": {"by": "region"}}, {"trend": {"by": "k"}}):
            assert not {"linerange", "blank"} & {layer.geom for layer in panel(result).layers}
            assert "Dotted" not in footnote(result)

    def test_lines_that_lie_in_one_place_take_neither_colour(self):
        result = one({"trend": {"by": "month", "metric": "auc"}}, models={"a": "s", "b": "t"})
        (layer,) = dotted(result)
        assert "color" not in layer.mapping

    def test_a_metric_that_never_has_an_interval_is_not_put_down_to_the_data(self):
        aes = {"y": "metric", "x": "value", "xmin": "low", "xmax": "high"}
        result = one({"plot": {"layers": [{"stat": "metrics", "geom": "pointrange", "aes": aes}]}})
        assert "Dotted: no interval." in footnote(result)


class TestRibbon:
    def test_an_interval_between_periods_that_have_none_is_a_bar(self):
        result = one({"trend": {"by": "month", "metric": "auc"}})
        lone = drawn(*bars(result))
        assert drawn(*dotted(result)).x.tolist() == [2, 4, 6]
        assert lone.x.tolist() == [1, 3, 5]
        assert lone.ymax.tolist() == result.table.high[[0, 2, 4]].tolist()

    def test_so_is_that_of_a_pooled_level(self):
        band = {"stat": AUC, "geom": "ribbon", "aes": {"x": "region", "ymin": "low", "ymax": "high"}}
        result = one({"plot": {"layers": [band]}}, D.assign(region=D.region.where(ROW > 500)))
        ribbon, lone = map(drawn, panel(result).layers)
        assert (len(ribbon), len(lone)) == (3, 1)
        assert lone.x[0] not in set(D.region)

    def test_so_is_one_that_alone_runs_off_the_panel(self):
        result = one({"trend": {"by": "g", "min_rows": 1}}, with_long_intervals(5, 9), **AMOUNTS)
        assert drawn(*bars(result)).ymax.tolist() == [np.inf]


class TestLongIntervals:
    @pytest.mark.parametrize(("levels", "spreads"), [(1, [9]), (2, [9]), (3, [8, 9, 10]), (12, [6, 9])])
    def test_they_run_off_the_panel_with_a_footnote(self, levels, spreads):
        diagnostic = {"segment": {"by": "g", "layout": "rows", "min_rows": 1}}
        result = one(diagnostic, with_long_intervals(levels, *spreads), **AMOUNTS)
        intervals, _, blank = map(drawn, panel(result).layers)
        assert set(intervals.y[np.isinf(intervals.xmax)]) == {f"tiny{spread}" for spread in spreads}
        assert intervals.x.max() < blank.x.max() < 2 * intervals.x.max()
        assert RUN_OFF in footnote(result)

    def test_limits_are_left_as_they_are(self):
        diagnostic = {"segment": {"by": "g", "min_rows": 1, "scales": {"y": {"limits": [0, 500]}}}}
        result = one(diagnostic, with_long_intervals(3, 9), **AMOUNTS)
        assert np.isfinite(drawn(*bars(result)).ymax).all()
        assert RUN_OFF not in footnote(result)
