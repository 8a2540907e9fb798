"""Spark splits the data as DuckDB does."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from support import assert_same, build

from .test_spark import D, spark  # noqa: F401

pytestmark = pytest.mark.spark


def test_split_diagnostics(spark):  # noqa: F811
    def assert_same_on_spark(data, *diagnostics, **spec):
        assert_same(*(build(rows, *diagnostics, **spec) for rows in (spark.createDataFrame(data), data)))

    beside_groups = {"stat": {"groups": {"groups": 3}}, "geom": "point", "aes": {"x": "group", "y": "brier"}}
    assert_same_on_spark(
        D,
        "distribution",
        {"roc": {"color": "region", "facet": "x"}},
        {"compare": {"by": "day", "metric": "auc_difference"}},
        {"heatmap": {"x": "x", "y": "region"}},
        {"trend": {"by": "day", "metric": "auc", "color": "region"}},
        {"stability": {"by": "k", "color": "region"}},
        {"weak_spots": {"by": ["z", "k"], "facet": "region"}},
        {"plot": {"layers": beside_groups, "facet": "region"}},
        models={"a": "s", "b": "t"},
        weight="w",
        fields={"x": {"edges": [0]}, "day": {"period": "quarter"}},
    )

    complete = D.dropna().reset_index(drop=True)
    model = LogisticRegression().fit(complete[["x", "z", "k"]], complete.y)
    # Every band is smaller than the sample, so even the boxes must agree.
    assert_same_on_spark(complete, {"marginal": {"features": "k", "color": "region"}}, model=model, score=None)

    classes = D.assign(y=np.array(list("abc"))[D.k - 1], pa=D.s / 2, pb=D.t / 2, pc=1 - D.s / 2 - D.t / 2)
    assert_same_on_spark(classes, {"confusion": {"facet": "region"}}, score={"a": "pa", "b": "pb", "c": "pc"})
