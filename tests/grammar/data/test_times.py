"""Times of day, zones, and dates that no calendar has."""

import datetime

import duckdb
import numpy as np
import pandas as pd
import pytest
from support import build, loans, metrics, refusal, table

import modelgram as mg

MOMENTS = pd.to_datetime(["2024-01-31 00:30:00", "2024-01-31 09:05:10", "2024-01-31 12:15:00", "2024-02-13 21:00:00"])
D = pd.DataFrame({"y": [0, 1, 0, 1], "s": 0.5, "t": MOMENTS})
SECONDS = {"columns": {"seconds": "hour(t) * 3600 + minute(t) * 60 + second(t)"}}


def seconds_in(data, **read):
    return table(data, {"segment": {"by": "seconds"}}, source=SECONDS | {"read": read}).segment.tolist()


@pytest.mark.parametrize(
    ("pattern", "given"),
    [
        ("%Y-%m-%dT%H:%M:%S.000Z", False),
        ("%d/%m/%Y %-H:%M:%S", False),
        ("%m/%d/%Y %-I:%M:%S %p", False),
        ("%d%b%Y:%H:%M:%S", False),
        ("%Y-%m-%d %H:%M:%S+05:30", False),
        ("%Y%m%d%H%M%S", True),
        ("%d.%m.%Y %H.%M.%S %z", True),
    ],
)
def test_text_keeps_its_time_of_day(here, pattern, given):
    D.assign(t=D.t.dt.tz_localize("Asia/Tokyo").dt.strftime(pattern)).to_csv("d.csv")
    read = {"date_format": pattern} if given else {}
    if pattern.endswith("%M%S"):
        assert (
            len(build("d.csv", {"trend": {"by": "t", "period": "month"}}, source={"read": read})["trend-t"].table) == 2
        )
    else:
        assert seconds_in("d.csv", **read) == ["1800", "32710", "44100", "75600"]


def test_a_serial_number_keeps_its_time_of_day(here):
    D.assign(t=(D.t - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)).to_csv("d.csv")
    source = {"where": "t < timestamp '2024-01-31 12:00:00'", "read": {"date_format": "excel"}}
    assert metrics(build("d.csv", {"trend": {"by": "t", "period": "day"}}, source=source))["n"] == 2


@pytest.mark.parametrize("zone", ["Asia/Tokyo", datetime.timezone(datetime.timedelta(hours=9))])
@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("t < timestamp '2024-01-31 09:00:00'", 1),
        ("t < timestamptz '2024-01-31 00:10:00+00'", 2),
        ("t < '2024-01-31T03:20:00Z'", 3),
        ("hour(t at time zone 'Europe/London') in (15, 0)", 2),
        ("t = elsewhere and hour(elsewhere) = 15", 1),
    ],
)
def test_a_time_is_local_unless_it_is_set_against_a_zone(here, zone, where, rows):
    data = D.assign(t=D.t.dt.tz_localize(zone).dt.as_unit("ns"), elsewhere=lambda d: d.t.dt.tz_convert("UTC"))
    data.to_csv("d.csv")
    data.to_parquet("d.parquet")
    data.to_feather("d.feather")
    for given in (data, "d.csv", "d.parquet", "d.feather"):
        assert metrics(build(given, source={"where": where}))["n"] == rows


def test_a_time_alone_is_a_level_and_a_duration_is_refused(here):
    data = D.assign(clock=D.t.dt.time, wait=pd.to_timedelta([1, 1, 36, 36], unit="h"))
    data.to_parquet("d.parquet")
    for given in (data, "d.parquet"):
        levels = table(given, {"segment": {"by": "clock", "as": "categorical"}}).segment.tolist()
        assert levels == ["00:30:00", "09:05:10", "12:15:00", "21:00:00"]
        assert "found lengths of time" in refusal(given, {"segment": {"by": "wait", "as": "categorical"}})
        assert "found lengths of time" in refusal(given, slices={"by": "wait", "as": "categorical"})
        hours = table(given, {"segment": {"by": "hours"}}, source={"columns": {"hours": "epoch(wait) / 3600"}})
        assert hours.segment.tolist() == ["1", "36"]


@pytest.mark.parametrize("far", ["20240-01-01", "0001-01-01 (BC)", "infinity"])
def test_a_date_off_the_calendar_is_refused_or_passed_over(here, far):
    loans(60).to_csv("d.csv")
    duckdb.connect().execute(f"COPY (SELECT y, s, k, if(#1 = 7, date '{far}', day) AS day FROM 'd.csv') TO 'd.parquet'")
    assert "column `day`, data row 8" in refusal("d.parquet", {"segment": {"by": "day"}})
    assert any("`day` is not used" in note for note in build("d.parquet", "weak_spots").notes)
    assert metrics(build("d.parquet", {"trend": {"by": "day"}}, source={"where": "year(day) = 2024"}))["n"] == 59


@pytest.mark.parametrize("sentinel", ["9999-12-31", "0001-01-01"])
def test_the_calendars_first_and_last_days_are_drawn(here, sentinel):
    data = loans(60).astype({"day": str})
    data.assign(day=np.where(data.index < 6, sentinel, data.day)).to_csv("d.csv")
    diagnostics = [{"segment": {"by": "day"}}, {"trend": {"by": "day", "period": "week"}}]
    report = mg.build({"outcome": "y", "score": "s", "diagnostics": diagnostics}, data="d.csv")
    report.save(backends=["plotnine", "vegalite", "ggplot2"], jobs=1)
    assert [result.table.n.sum() for result in report] == [60, 60]
