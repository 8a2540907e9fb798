"""A metric mapped beside `segments`, `periods` or `groups` is each row's own."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, norm
from sklearn import metrics as sk
from support import build, close, loans, refusal, table

D = loans(900).assign(side=lambda d: np.where(d.z > 0, "up", "down"), month=lambda d: d.day.dt.strftime("%Y-%m"))
TIED = loans(900, ties=True).assign(side=D.side, month=D.month, expected=lambda d: d.expected.round() + 0.5)
AMOUNT = {"outcome": "amount", "score": "expected"}
ORACLES = {
    "auc": sk.roc_auc_score,
    "brier": sk.brier_score_loss,
    "log_loss": sk.log_loss,
    "average_precision": sk.average_precision_score,
    "rmse": sk.root_mean_squared_error,
    "mae": sk.mean_absolute_error,
    "r2": sk.r2_score,
}
OF_AMOUNTS = ("rmse", "mae", "r2")
ALONG = {
    "levels": ({"segments": {"by": "region"}}, "segment"),
    "ranges": ({"segments": {"by": "z", "breaks": [0.3, 0.7]}}, "segment"),
    "months": ({"periods": {"by": "day", "period": "month"}}, "period"),
    "groups": ({"groups": {"groups": 3}}, "group"),
}


def beside(along, metric, **aes):
    stat, x = ALONG[along]
    geom = "pointrange" if "ymin" in aes else "point"
    return {"plot": {"layers": {"stat": stat, "geom": geom, "aes": {"x": x, "y": metric} | aes}}}


def parts(data, along, score):
    """The rows behind each row of the table. `mass` is their weight there."""
    if along == "groups":
        return thirds(data, score)
    ends = np.quantile(data.z, [0.3, 0.7], weights=data.mass, method="inverted_cdf")
    keys = {"levels": data.region, "ranges": np.searchsorted(ends, data.z), "months": data.month}
    return [own for _, own in data.groupby(keys[along])]


def thirds(data, score):
    """Highest scores first. A run of ties that straddles an end gives each side the same share of each of its rows."""
    runs = data.groupby(score).mass.sum().sort_index(ascending=False)
    stops, ends = runs.cumsum(), runs.sum() * np.arange(4) / 3
    if data.mass.nunique() == 1:
        ends = np.ceil(ends - 1e-9)
    found = []
    for start, stop in pairwise(ends):
        share = (stops.clip(start, stop) - (stops - runs).clip(start, stop)) / runs
        own = data.assign(mass=data.mass * data[score].map(share))
        found.append(own[own.mass > 1e-9])
    return found


def expected(data, along, metric, weight=None, score=None):
    outcome, usual = ("amount", "expected") if metric in OF_AMOUNTS else ("y", "s")
    score = score or usual
    rows = parts(data.assign(mass=data[weight] if weight else 1.0), along, score)
    return [ORACLES[metric](own[outcome], own[score], sample_weight=own.mass) for own in rows]


def placements(rows, score):
    """DeLong's: each event's share of the rest that it outranks, and each of the rest's share of events."""
    wins = np.sign(np.subtract.outer(*(rows[score][rows.y == y].to_numpy() for y in (1, 0)))) / 2 + 0.5
    return wins.mean(axis=1), wins.mean(axis=0)


def delong(events, others):
    half = norm.ppf(0.975) * np.sqrt(events.var(ddof=1) / len(events) + others.var(ddof=1) / len(others))
    return [events.mean(), events.mean() - half, events.mean() + half]


@pytest.mark.parametrize(("data", "weight"), [(D, None), (TIED, None), (D, "w"), (TIED, "w")], ids=range(4))
@pytest.mark.parametrize("along", ALONG)
@pytest.mark.parametrize("amounts", [False, True])
def test_against_scikit_learn(amounts, along, data, weight):
    names = [name for name in ORACLES if (name in OF_AMOUNTS) == amounts]
    plots = [{"plot": beside(along, name)["plot"] | {"id": name}} for name in names]
    report = build(data, *plots, **(AMOUNT if amounts else {}), **({"weight": weight} if weight else {}))
    for name in names:
        assert report[name].table[name].tolist() == close(expected(data, along, name, weight), 1e-7), name


@pytest.mark.parametrize("metric", ["auc", "rmse"])
@pytest.mark.parametrize("along", ALONG)
def test_with_a_color_and_in_slices(along, metric):
    data = TIED.assign(half=np.arange(len(D)) % 2)
    spec = {"slices": "half", "weight": "w"} | (AMOUNT if metric in OF_AMOUNTS else {})
    report = build(data, beside(along, metric, color="side"), **spec)
    assert len(report) == 3
    for result in report:
        rows = data[data.half == int(result.slice["half"])] if result.slice else data
        for side, own in rows.groupby("side"):
            found = result.table[result.table.side == side]
            assert found[metric].tolist() == close(expected(own, along, metric, "w"), 1e-7)


@pytest.mark.parametrize("along", ALONG)
def test_each_model_has_its_own(along):
    found = table(TIED, beside(along, "auc", color="model"), models={"a": "s", "b": "t"})
    assert found.auc.tolist() == close(expected(TIED, along, "auc") + expected(TIED, along, "auc", score="t"))


@pytest.mark.parametrize("along", ALONG)
def test_the_interval_of_auc_is_delongs(along):
    found = table(D, beside(along, "auc", ymin="auc_low", ymax="auc_high"))
    intervals = [delong(*placements(own, "s")) for own in parts(D.assign(mass=1), along, "s")]
    assert found[["auc", "auc_low", "auc_high"]].to_numpy() == close(intervals)


@pytest.mark.parametrize("along", ALONG)
def test_the_interval_of_a_rate_is_wilsons(along):
    found = table(D, beside(along, "outcome_mean", ymin="outcome_mean_low", ymax="outcome_mean_high"))
    rows = parts(D.assign(mass=1), along, "s")
    intervals = [tuple(binomtest(own.y.sum(), len(own)).proportion_ci(method="wilson")) for own in rows]
    assert found[["outcome_mean_low", "outcome_mean_high"]].to_numpy() == close(intervals)


def test_a_difference_is_paired_on_each_rows_own_rows():
    plot = beside("levels", "auc_difference", ymin="auc_difference_low", ymax="auc_difference_high", color="model")
    found = table(D, plot, models={"a": "s", "b": "t"}).set_index("model").filter(like="auc_difference")
    paired = [delong(*map(np.subtract, placements(own, "t"), placements(own, "s"))) for _, own in D.groupby("region")]
    assert found.loc["b"].to_numpy() == close(paired)
    assert found.loc["a"].isna().all(axis=None)


def test_a_difference_beside_groups_is_refused():
    assert "each model has groups of its own" in refusal(
        D, beside("groups", "auc_difference", color="model"), models={"a": "s", "b": "t"}
    )


def test_pooled_and_missing_segments_have_their_own():
    data = D.assign(region=D.region.where(D.index % 7 > 0))
    plot = {
        "stat": {"segments": {"by": "region", "max_levels": 1}},
        "geom": "point",
        "aes": {"x": "segment", "y": "auc"},
    }
    found = table(data, {"plot": {"layers": plot}})
    levels = data.region.where(data.region == data.region.mode()[0], "(other)").mask(data.region.isna(), "(missing)")
    aucs = {level: sk.roc_auc_score(own.y, own.s) for level, own in data.groupby(levels)}
    assert dict(zip(found.segment, found.auc, strict=True)) == pytest.approx(aucs)


def test_a_row_without_events_has_no_auc_and_a_note():
    (result,) = build(D.assign(y=D.y * (D.region != "north")), beside("levels", "auc"))
    assert result.table.auc.isna().tolist() == [False, True, False]
    assert any(note.startswith("For north: There are no events") for note in result.notes)


def test_auc_along_periods_is_not_the_pooled_value():
    # The score ranks perfectly in the first quarter, and no better than chance in the second. Pooled, AUC is 0.75.
    data = pd.DataFrame(
        {
            "date": ["2025-02-01"] * 40 + ["2025-05-01"] * 40,
            "s": [0.2, 0.8, 0.2, 0.8] * 20,
            "y": [0, 1, 0, 1] * 10 + [0, 0, 1, 1] * 10,
        }
    )
    layer = {
        "stat": {"periods": {"by": "date", "period": "quarter"}},
        "geom": "line",
        "aes": {"x": "period", "y": "auc"},
    }
    (result,) = build(data, {"plot": {"layers": layer}})
    (drawn,) = result._item.figure.panels[0].layers
    assert result.table[["period", "auc"]].to_numpy().tolist() == [["2025 Q1", 1], ["2025 Q2", 0.5]]
    assert drawn.frame.table[drawn.mapping["y"]].tolist() == [1, 0.5]


def test_a_label_beside_rows_is_each_rows_own():
    layer = beside("levels", "outcome_mean", label="AUC {auc}")["plot"]["layers"] | {"geom": "text"}
    (drawn,) = build(D, {"plot": {"layers": layer}})["plot"]._item.figure.panels[0].layers
    labels = [f"AUC {auc:.3f}" for auc in expected(D, "levels", "auc")]
    assert drawn.frame.table[drawn.mapping["label"]].tolist() == labels


@pytest.mark.parametrize(("geom", "aesthetic"), [("text", "label"), ("point", "color")])
def test_one_metric_against_another(geom, aesthetic):
    layer = {"stat": ALONG["levels"][0], "geom": geom, "aes": {"x": "auc", "y": "brier", aesthetic: "segment"}}
    (drawn,) = build(D, {"plot": {"layers": layer}})["plot"]._item.figure.panels[0].layers
    assert drawn.frame.table[drawn.mapping["x"]].tolist() == close(expected(D, "levels", "auc"))
    assert drawn.frame.table[drawn.mapping["y"]].tolist() == close(expected(D, "levels", "brier"))


def test_an_interval_is_never_that_of_another_score():
    ratio = "actual_over_expected"
    plot = beside("levels", ratio, ymin=f"{ratio}_low", ymax=f"{ratio}_high")
    plot["plot"]["layers"]["stat"] = {"segments": {"by": "region", "remove_bias": True}}
    assert "`remove_bias`" in refusal(D, plot)


def test_a_reference_line_beside_rows_is_the_wholes():
    points = beside("levels", "auc")["plot"]["layers"]
    line = {"stat": points["stat"], "geom": "hline", "aes": {"yintercept": "auc"}}
    _, drawn = build(D, {"plot": {"layers": [points, line]}})["plot"]._item.figure.panels[0].layers
    assert drawn.frame.table[drawn.mapping["yintercept"]].tolist() == close([sk.roc_auc_score(D.y, D.s)])


@pytest.mark.parametrize(
    ("stat", "aes"),
    [
        ("roc", {"x": "fpr", "y": "auc"}),
        ("histogram", {"x": "score", "y": "brier"}),
        ("lift_groups", {"x": "auc", "y": "depth"}),
        ("density", {"x": "score", "y": "median"}),
        ("groups", {"x": "group", "y": "top_outcome"}),
        ({"psi": {"by": "k"}}, {"x": "population", "y": "auc"}),
    ],
)
def test_a_value_of_the_whole_cannot_run_along_rows(stat, aes):
    assert "is one number for all the rows of" in refusal(
        D, {"plot": {"layers": {"stat": stat, "geom": "line", "aes": aes}}}
    )


def test_nor_can_the_wholes_interval():
    aes = {"x": "depth", "y": "outcome_mean", "ymin": "outcome_mean_low", "ymax": "outcome_mean_high"}
    layer = {"stat": "lift_groups", "geom": "pointrange", "aes": aes}
    assert "is one number for all the rows of" in refusal(D, {"plot": {"layers": layer}})


def test_a_metric_that_the_outcome_lacks_is_refused():
    assert "no metric `auc`" in refusal(D, beside("levels", "auc"), **AMOUNT)
