"""The same table gives the same results from every format, and they are those of the table itself."""

import json
import tempfile
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from support import assert_same, build, metrics

ROWS = 90
LOOK_ALIKES = {
    "défaut": ["défaut", unicodedata.normalize("NFD", "défaut"), "défaut\u00a0"],
    "São Paulo": ["São Paulo", "São\u00a0Paulo", unicodedata.normalize("NFD", "São Paulo")],
    "north": ["north", "north\u200b", " north"],
}


def synthetic(seed, zone, unit, first_code):
    random = np.random.default_rng(seed)

    def with_gaps(values):
        return pd.Series(values).mask(random.random(ROWS) < 0.1)

    def spelt(levels):
        return [random.choice(LOOK_ALIKES.get(level, [level])).item() for level in levels]

    score = random.random(ROWS).round(6)
    event, place = random.random(ROWS) < score, random.choice(["São Paulo", "north"], ROWS)
    # Four days around the night on which Europe's clocks go forward, and a month ends.
    moments = pd.Timestamp("2024-03-30", tz="UTC") + pd.to_timedelta(random.integers(0, 4 * 86_400, ROWS), unit="s")
    frame = pd.DataFrame(
        {
            "y": with_gaps(spelt(np.where(event, "défaut", "paid").tolist())),
            "s": with_gaps(score),
            "w": with_gaps(random.integers(1, 4, ROWS).astype(float)),
            "age": with_gaps(random.integers(20, 50, ROWS).astype(float)),
            "place": with_gaps(spelt(place.tolist())),
            "code": with_gaps(pd.array(first_code + random.integers(0, 3, ROWS), dtype="Int64")),
            "t": with_gaps(moments.tz_convert(zone).as_unit(unit)),
        }
    )
    return frame, event, place


def as_arrow(frame):
    """NaN stays a value beside null, as Polars and pyarrow keep it."""
    table = pa.table(frame)
    for name in ("s", "w", "age"):
        values = frame[name].to_numpy()
        nulls = np.isnan(values) & (np.arange(ROWS) % 2 == 0)
        table = table.set_column(table.column_names.index(name), name, pa.array(values, mask=nulls))
    return table.replace_schema_metadata()


def as_written(frame):
    """Neither JSON nor a workbook has a type for a time with a zone."""
    return frame.assign(t=frame.t.map(pd.Timestamp.isoformat, na_action="ignore")).astype(object)


def in_every_format(frame, folder):
    frame.to_csv(folder / "d.csv", index=False)
    frame.to_parquet(folder / "pandas.parquet")
    pq.write_table(as_arrow(frame), folder / "arrow.parquet")
    pl.from_arrow(as_arrow(frame)).write_parquet(folder / "polars.parquet")
    frame.to_feather(folder / "d.feather")
    records = as_written(frame).where(frame.notna(), float("nan")).to_dict("records")
    (folder / "d.jsonl").write_text("\n".join(map(json.dumps, records)))
    sheet = as_written(frame).assign(code=frame.code.astype("string"))
    sheet.assign(t=frame.t if frame.t.dt.tz is None else sheet.t).to_excel(folder / "d.xlsx", index=False)
    return [*sorted(folder.iterdir()), pl.from_arrow(as_arrow(frame))]


@settings(max_examples=6)
@given(
    seed=st.integers(0, 10_000),
    zone=st.sampled_from(["Europe/Berlin", None, "UTC", "Asia/Kolkata", "America/Los_Angeles"]),
    unit=st.sampled_from(["ns", "us", "ms"]),
    first_code=st.sampled_from([2**53, 7, 1234567890123456789]),
    hour=st.integers(4, 12),
)
def test_every_format_gives_the_tables_own_results(seed, zone, unit, first_code, hour):
    frame, event, place = synthetic(seed, zone, unit, first_code)
    spec = {
        "outcome": {"column": "y", "positive": "défaut"},
        "weight": "w",
        "source": {
            "where": f"hour(t) <> {hour} and t < timestamp '2024-04-02 {hour}:30:00' and coalesce(age, 0) < 48",
            "columns": {"decade": "age // 10", "night": "hour(t) < 6"},
        },
    }
    diagnostics = [{"segment": {"by": ["place", "code", "decade", "night", "t"], "min_rows": 1}}]
    expected = build(frame, *diagnostics, **spec)

    local = frame.t.dt.tz_localize(None)
    kept = (local.dt.hour != hour) & (local < f"2024-04-02 {hour}:30") & (frame.age.fillna(0) < 48)
    kept &= frame[["y", "s", "w"]].notna().all(axis=1)
    assert metrics(expected)["auc"] == pytest.approx(
        roc_auc_score(event[kept], frame.s[kept], sample_weight=frame.w[kept])
    )
    fields = {"place": pd.Series(place).where(frame.place.notna()), "code": frame.code, "t": local.dt.date}
    for name, values in fields.items():
        counts = expected[f"segment-{name}"].table.set_index("segment").n.drop("(missing)", errors="ignore")
        assert counts.to_dict() == {str(level): n for level, n in values[kept].value_counts().items()}

    with tempfile.TemporaryDirectory() as folder:
        for data in in_every_format(frame, Path(folder)):
            found = build(data, *diagnostics, **spec)
            assert found.results["rows"] == expected.results["rows"], data
            assert_same(found, expected)
