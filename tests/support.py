"""What tests share: small data, and short ways to build a report and read it."""

import os
import shutil
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtr

import modelgram as mg

ROOT = Path(__file__).parents[1]
SPECS = ROOT / "specs"
EXAMPLES = sorted(path.stem for path in SPECS.glob("*.yaml"))


def program(*names):
    """A program's path. CI installs all of them, so there a missing one is a failure."""
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")
    return found


@cache
def example(name):
    return mg.build(SPECS / f"{name}.yaml")


def loans(rows=600, seed=0, ties=False):
    """Synthetic rows with a calibrated score `s`, a weaker `t`, an outcome `y`, weights and some fields."""
    random = np.random.default_rng(seed)
    x, z = random.normal(size=(2, rows))
    s, t = expit(-1 + x + 0.5 * z), expit(-1 + 0.8 * x)
    frame = pd.DataFrame({"s": s.round(1).clip(0.05, 0.95) if ties else s, "t": t.round(2) if ties else t})
    return frame.assign(
        y=(random.random(rows) < s).astype(int),
        w=random.lognormal(0, 0.7, rows),
        k=random.integers(1, 4, rows),
        x=x,
        z=z,
        region=random.choice(["north", "south", "east"], rows),
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 200, rows), unit="D"),
        amount=np.exp(x + 0.5 * random.normal(size=rows)),
        expected=np.exp(x),
    )


def rare_defaults(rows=20_000, seed=0):
    """As `loans`, with about one event in a hundred, and a `grade` for each band of the score."""
    data = loans(rows, seed).assign(
        s=lambda d: expit(-5.6 + 1.2 * d.x + 0.8 * d.z), t=lambda d: expit(-5.3 + 1.1 * d.x)
    )
    shares = [0, 0.15, 0.35, 0.6, 0.8, 0.92, 0.98, 1]
    return data.assign(
        y=(np.random.default_rng(seed + 1).random(rows) < data.s).astype(int),
        grade=pd.qcut(data.s, shares, labels=["AAA", "AA", "A", "BBB", "BB", "B", "CCC"]),
    )


def build(data, *diagnostics, model=None, **spec):
    """`y` is the outcome and `s` the score, unless the spec says otherwise."""
    default = {"outcome": "y"} | ({} if {"models", "score"} & spec.keys() else {"score": "s"})
    source = {"data": spec.pop("source")} if "source" in spec else {}
    given = pd.DataFrame(data) if isinstance(data, dict) else data
    return mg.build(default | source | spec | {"diagnostics": list(diagnostics)}, data=given, model=model)


def table(data, diagnostic, **spec):
    (result,) = (found for found in build(data, diagnostic, **spec) if not found.slice)
    return result.table


def panel(result):
    """The first panel of a result's figure."""
    return result._item.figure.panels[0]


def drawn(layer):
    """What a layer draws, with a column for each aesthetic."""
    columns = {aesthetic: layer.frame.table[name] for aesthetic, name in layer.mapping.items()}
    constants = layer.literals | layer.constants
    return pd.DataFrame(columns).assign(**constants) if columns else pd.DataFrame([constants])


def metrics(report, end="value", **place):
    place = {"slice": None} | place
    return {row["name"]: row[end] for row in report.results["metrics"] if all(row[k] == v for k, v in place.items())}


def assert_same_metrics(one, other, place=(), but=()):
    for end in ("value", "low", "high"):
        sides = [metrics(one, end, **dict(place)), metrics(other, end)]
        a, b = (
            {name: np.nan if value is None else value for name, value in side.items() if name not in but}
            for side in sides
        )
        assert a == pytest.approx(b, rel=1e-9, nan_ok=True)


def refusal(data, *diagnostics, **spec):
    with pytest.raises(mg.SpecError) as caught:
        build(data, *diagnostics, **spec)
    return str(caught.value)


def effective_size(y, s, w=1):
    """The rows that a rate is worth, with 30 or more of each class: p (1 - p) over the variance from its gaps."""
    y, s, w = np.broadcast_arrays(y, s, w)
    rate = np.average(y, weights=w)
    gaps = w * (y - s * rate / np.average(s, weights=w))
    return rate * (1 - rate) * w.sum() ** 2 / (gaps**2).sum()


def loan_months(count=150, months=8, seed=0):
    """Synthetic rows like those of `loans`, in which a loan keeps its region and most of its luck."""
    random = np.random.default_rng(seed + 1_000_000)
    loan = np.repeat(np.arange(count), random.integers(1, 2 * months, count))
    rows = loans(len(loan), seed).assign(loan=loan, month=lambda d: d.groupby("loan").cumcount())
    luck = ndtr(0.8 * random.normal(size=count)[loan] + 0.6 * random.normal(size=len(loan)))
    return rows.assign(y=(luck < rows.s).astype(int), region=rows.region.to_numpy()[loan])


def close(expected, tolerance=1e-9):
    return pytest.approx(
        np.asarray(expected, dtype=float) if np.ndim(expected) else expected,
        rel=tolerance,
        abs=tolerance / 100,
        nan_ok=True,
    )


def assert_same(one, other, ignoring=()):
    """The same metrics and tables, to 1e-9."""
    for a, b in [(one.metrics, other.metrics), *((x.table, y.table) for x, y in zip(one, other, strict=True))]:
        a, b = (frame.drop(columns=list(ignoring), errors="ignore") for frame in (a, b))
        pd.testing.assert_frame_equal(a, b, check_dtype=False, rtol=1e-9, atol=1e-11)


def contents(folder):
    """Every file of a site but the work folder's."""
    paths = [path for path in sorted(Path(folder).rglob("*")) if path.is_file() and ".modelgram" not in path.parts]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


BINARY = [
    *("summary", "decile", "ks", "roc", "sensitivity_specificity", "lift_table", "lift", "gains", "lorenz"),
    *("calibration", "precision_recall", "decision_curve"),
    {"thresholds": {"at": [0.2, 0.5]}},
    {"profit": {"value": 10, "cost": 3}},
    {"segment": {"by": ["region", "x"]}},
    {"smear": {"overlay": ["calibration", "lift", "capture"], "sample_size": 200, "mark": 0.3}},
    {"trend": {"by": "day", "period": "month"}},
    {"stability": {"by": "k", "features": ["x", "region"]}},
    {"weak_spots": {"by": ["region", "x", "k"], "min_rows": 1}},
    *("distribution", "confusion"),
    {"compare": {"by": "region"}},
    {"heatmap": {"x": "k", "y": "region"}},
    {"trend": {"by": "day", "period": "month", "metric": "auc"}},
]
"""Every diagnostic that one model of a binary outcome can have without being called, for `loans`."""
