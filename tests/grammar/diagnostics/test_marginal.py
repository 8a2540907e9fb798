import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support import build, close, loans, refusal

FIVE = ["ymin", "lower", "middle", "upper", "ymax"]
D = loans(2000)


def marginal(data, model, feature, features=("x", "z"), spec=(), **options):
    spec = {"score": None, "features": list(features), **dict(spec)}
    return build(data, {"marginal": {"features": feature, **options}}, model=model, **spec)


def in_band(data, scores, band):
    breaks = np.quantile(scores, [0.1, 0.25, 0.5, 0.75, 0.9], method="inverted_cdf")
    return data[6 - np.searchsorted(breaks, scores) == band]


def five_numbers(values):
    lower, middle, upper = np.quantile(values, [0.25, 0.5, 0.75])
    near = values[(values >= lower - 1.5 * (upper - lower)) & (values <= upper + 1.5 * (upper - lower))]
    return [near.min(), lower, middle, upper, near.max()]


@pytest.mark.parametrize(("link", "outcome"), [(lambda v: v, "amount"), (expit, "y")])
def test_the_sweep_runs_through_the_bands_own_quantiles(link, outcome):
    found = marginal(D, lambda d: link(2 * d.x - 1), "x", spec={"outcome": outcome}, sample_size=150)[
        "marginal-x"
    ].table
    assert len(found) == 24
    for row in found.itertuples():
        shares = 0.1 + 0.8 * (row.box - 1 + (np.arange(1, 151) - 0.5) / 150) / 4
        swept = np.quantile(in_band(D, D.x, row.band).x, shares - 1e-13, method="inverted_cdf")
        assert [row.n, row.value, *(getattr(row, name) for name in FIVE)] == close(
            [150, np.median(swept), *five_numbers(link(2 * swept - 1))]
        )


def test_each_level_rescores_the_same_rows():
    effects = {"north": 0.0, "south": 1.0, "east": -0.5}

    def model(d):
        return expit(d.x + d.region.map(effects).astype(float))

    for row in marginal(D, model, "region", ["x", "region"])["marginal-region"].table.itertuples():
        rows = in_band(D, model(D), row.band)
        assert [getattr(row, name) for name in FIVE] == close(five_numbers(expit(rows.x + effects[row.value])))


def test_an_ignored_feature_gives_identical_boxes():
    found = marginal(D, lambda d: expit(d.x), "z", sample_size=50)["marginal-z"].table
    assert (found.groupby("band")[FIVE].nunique() == 1).all(axis=None)


def test_the_seed_alone_picks_the_sample():
    def run(data, seed):
        return marginal(data, lambda d: expit(d.x + d.z), "x", spec={"seed": seed}, sample_size=40)["marginal-x"].table

    pd.testing.assert_frame_equal(run(D, 0), run(D[::-1], 0))
    assert not run(D, 0).equals(run(D, 1))


def test_equal_rows_are_sampled_one_by_one():
    data = pd.DataFrame({"x": [0.0, 1.0] * 1000, "z": 0.0, "y": [0, 1] * 1000, "s": 0.5})
    seen = []
    build(
        data,
        {"marginal": {"features": "z", "sample_size": 100}},
        model=lambda d: seen.append(d) or np.full(len(d), 0.5),
        features=["x", "z"],
    )
    assert len(seen[-1]) == 100
    assert 0.3 < seen[-1].x.mean() < 0.7


def test_the_model_gets_its_own_types_in_few_calls():
    data = D.assign(
        age=(D.z * 10 + 40).astype("int16"), gap=D.z.mask(D.index % 4 == 0), region=D.region.astype("category")
    )
    data = pd.concat([data] * 6).assign(s=lambda d: expit(d.x))
    columns, calls = ["region", "age", "gap", "x"], []

    def model(d):
        calls.append(len(d))
        pd.testing.assert_series_equal(d.dtypes, data[columns].dtypes)
        return expit(d.x)

    build(data, {"marginal": {"features": "age"}}, model=model, features=columns)
    assert (calls[-1], len(calls)) == (6 * 4 * 1000, 4)
    assert sum(calls[:-1]) <= 204
    result = build(data, {"marginal": {"features": "gap"}}, model=model, features=columns)["marginal-gap"]
    assert np.isfinite(result.table.value).all()
    assert any("missing in 25%" in note for note in result.notes)


def test_tied_bands_merge():
    result = marginal(D, lambda d: np.where(d.x > 0.3, 0.6, 0.2), "x")["marginal-x"]
    assert set(result.table.band) == {1, 2}
    assert any("merge" in note for note in result.notes)


def test_each_class_gets_its_own_figure():
    from sklearn.linear_model import LogisticRegression

    data = D.assign(y=np.select([D.x > 0.5, D.x < -0.5], ["up", "down"], "flat"))
    report = marginal(data, LogisticRegression(C=0.01).fit(data[["x", "z"]], data.y), "x")
    top = {
        event: report.get("marginal-x", event=event).table.query("band == 1").middle.diff().iloc[1:]
        for event in ("up", "down")
    }
    assert (top["up"] > 0).all()
    assert (top["down"] < 0).all()


def test_it_says_what_it_needs():
    assert "Add `model: FILE`" in refusal(D, {"marginal": {"features": "x"}})
    assert "`z` is not an input" in refusal(
        D, {"marginal": {"features": "z"}}, model=lambda d: expit(d.x), features="x", score=None
    )
