import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn.metrics import precision_recall_curve, roc_curve
from support import build, loans

PIXEL = 1 / 700


@pytest.fixture(scope="module")
def large():
    data = loans(150_000)
    return data, build(data, "roc", "lift", "ks", "precision_recall", "thresholds")


def distance(points, curve):
    """The furthest that any of the points lies from the curve, with both scaled to the points' range."""
    steps = np.linspace(0, 1, 200)[:, None, None]
    dense = (curve[:-1] + steps * np.diff(curve, axis=0)).reshape(-1, 2)
    scale = np.ptp(points, axis=0)
    return KDTree(dense / scale).query(points[::3] / scale)[0].max()


def test_curves_are_short(large):
    assert all(len(result.table) <= (2010 if result.id == "ks" else 1010) for result in large[1])


def test_roc_and_lift_stay_within_a_pixel(large):
    data, report = large
    fpr, tpr, _ = roc_curve(data.y, data.s, drop_intermediate=False)
    assert distance(np.column_stack([fpr, tpr]), report["roc"].table[["fpr", "tpr"]].to_numpy()) < PIXEL
    depth = np.arange(1, len(tpr)) / len(data)
    assert (
        distance(np.column_stack([depth, tpr[1:] / depth]), report["lift"].table[["depth", "lift"]].to_numpy()) < PIXEL
    )


def test_steps_stay_within_a_pixel(large):
    data, report = large
    steps = report["ks"].table.query("outcome == '1'")
    scores = np.sort(data.s[data.y == 1])
    drawn = steps.share.to_numpy()[np.searchsorted(steps.score, scores, side="right") - 1]
    assert np.abs(drawn - np.arange(1, len(scores) + 1) / len(scores)).max() < PIXEL


def test_extremes_are_kept(large):
    data, report = large
    precision, recall, _ = precision_recall_curve(data.y, data.s)
    assert report["thresholds"].table.f1.max() == pytest.approx(np.max(2 * precision * recall / (precision + recall)))
