"""Clusters, counts and reports with no outcome give on Spark what they give on DuckDB."""

import numpy as np
import pytest
from support import assert_same, build, loan_months

from .test_spark import spark  # noqa: F401

pytestmark = pytest.mark.spark
D = loan_months(120)
WITH_INTERVALS = [
    *("summary", "decile", "calibration"),
    {"segment": {"by": ["region", "x"]}},
    {"thresholds": {"at": 0.3}},
    {"weak_spots": {"by": ["region", "k"]}},
]
CASES = {
    "an identifier with gaps": (
        D.assign(loan_id=("L" + D.loan.astype(str)).where(D.loan % 9 > 0)),
        [*WITH_INTERVALS, "double_lift", {"compare": {"by": "region", "metric": "actual_over_expected"}}],
        {"models": {"a": "s", "b": "t"}},
    ),
    "two fields": (
        D,
        ["decile", {"segment": {"by": "region", "remove_bias": True}}],
        {"cluster": ["loan", "month"], "weight": "w"},
    ),
    "count": (D, ["summary", "decile", "residuals"], {"outcome": "amount", "score": "expected", "count": "k"}),
    "out_of": (D, WITH_INTERVALS, {"outcome": {"column": "y", "out_of": "k"}, "cluster": "loan"}),
    "outcomes that are not known yet": (D.assign(y=np.where(D.k < 3, D.y, np.nan)), [{"stability": {"by": "k"}}], {}),
    "no outcome": (D.drop(columns="y"), ["summary", "distribution", {"stability": {"by": "k"}}], {"outcome": None}),
}


@pytest.mark.parametrize("case", CASES)
def test_spark_gives_the_same(spark, case):  # noqa: F811
    data, diagnostics, spec = CASES[case]
    assert_same(*(build(rows, *diagnostics, **spec) for rows in (spark.createDataFrame(data), data)))
