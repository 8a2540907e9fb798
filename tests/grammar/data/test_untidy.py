"""One synthetic table, saved in each of the ways that people and spreadsheets save one."""

import numpy as np
import pandas as pd
import pytest
from support import assert_same, build, loans, metrics, refusal, table

SOURCE = loans(40, seed=3)
LEADS = pd.DataFrame(
    {
        "id": SOURCE.index,
        "date": pd.date_range("2024-01-13", periods=40, freq="2D"),
        "region": SOURCE.region.str.title(),
        "amount": (SOURCE.amount * 1500).round(2),
        "score": SOURCE.s.round(4),
        "won": np.where(SOURCE.y, "yes", "no"),
    }
)
DIAGNOSTICS = ["summary", {"segment": {"by": ["region", "amount"]}}, {"trend": {"by": "date", "period": "month"}}]
ROLES = {"outcome": "won", "score": "score"}


def saved(frame=LEADS, **options):
    return frame.to_csv(index=False, lineterminator="\n", **options)


def with_first(column, value):
    changed = LEADS.astype({column: object})
    changed.loc[0, column] = value
    return saved(changed)


def with_line(line, place):
    lines = saved().splitlines()
    return "\n".join([*lines[:place], line, *lines[place:]]) + "\n"


GROUPED = LEADS.amount.map("{:,.2f}".format)
SAME = {
    "semicolons": saved(sep=";"),
    "decimal comma": saved(sep=";", decimal=","),
    "separator line": "sep=,\n" + saved(),
    "header case": saved(LEADS.rename(columns=str.upper)),
    "header spaces": saved(LEADS.add_suffix(" ")),
    "space after separator": saved().replace(",", ", "),
    "trailing separator": saved().replace("\n", ",\n"),
    "separator row": with_line(",,,,,", 20),
    "line of spaces": with_line("   ", 20),
    "mixed line ends": saved().replace("\n", "\r\n", 15),
    "value spaces": with_first("region", f" {LEADS.region[0]} "),
    "title rows": "Lead report,,,,,\n,,,,,\n" + saved(),
    "metadata rows": "# Exported: 2024-08-03\n# Source: synthetic\n" + saved(),
    "two header rows": "Details,,,Values,,\n" + saved(),
    "day first": saved(date_format="%d/%m/%Y"),
    "month first": saved(date_format="%m/%d/%Y"),
    "dates with dots": saved(date_format="%d.%m.%Y"),
    "month names": saved(date_format="%d %b %Y"),
    "thousands commas": saved(LEADS.assign(amount=GROUPED)),
    "thousands points": saved(LEADS.assign(amount=GROUPED.str.translate({44: ".", 46: ","})), sep=";", decimal=","),
    "currency signs": saved(LEADS.assign(amount="$" + LEADS.amount.astype(str))),
}
ONE_MORE_ROW = {
    "total row": with_line(f"Total,,,{LEADS.amount.sum():.2f},{LEADS.score.sum():.4f},", 41),
    "units row": with_line(",,,$,-,", 1),
}
SERIAL = saved(LEADS.assign(date=(LEADS.date - pd.Timestamp("1899-12-30")).dt.days))


def path_of(here, text):
    (here / "d.csv").write_bytes(text.encode())
    return "d.csv"


@pytest.mark.parametrize("name", SAME | ONE_MORE_ROW)
def test_the_numbers_are_those_of_the_tidy_table(here, name):
    found = build(path_of(here, (SAME | ONE_MORE_ROW)[name]), *DIAGNOSTICS, **ROLES)
    assert_same(found, build(LEADS, *DIAGNOSTICS, **ROLES), ignoring=["description"])
    assert metrics(found)["score_mean"] == pytest.approx(LEADS.score.mean())
    if name in ONE_MORE_ROW:
        assert found.results["rows"]["excluded"] == {"missing outcome": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (with_first("amount", "about 12"), "column `amount`, data row 1: expected a number, found `about 12`"),
        (with_first("amount", "inf"), "column `amount`, data row 1: found `inf`"),
        (SERIAL, "column `date`, data row 1: expected a date, found `45304`"),
        (with_first("date", "2024-01-13 25:00"), "column `date`, data row 1: expected a time of day"),
        (saved(LEADS[:0]), "no rows"),
    ],
    ids=["dirty cell", "infinity", "serial dates", "impossible time", "header only"],
)
def test_what_is_refused(here, text, message):
    assert message in refusal(path_of(here, text), *DIAGNOSTICS, **ROLES)


@pytest.mark.parametrize("spelling", ["n/a", "#DIV/0!"])
def test_a_missing_amount_leaves_the_column_numeric(here, spelling):
    found = table(path_of(here, with_first("amount", spelling)), {"segment": {"by": "amount"}}, **ROLES)
    assert (len(found), found.segment.iloc[-1], found.n.iloc[-1]) == (7, "(missing)", 1)


def test_levels_that_differ_in_case_stay_apart_with_a_note(here):
    result = build(path_of(here, with_first("region", "SOUTH")), *DIAGNOSTICS, **ROLES)["segment-region"]
    assert result.table.set_index("segment").n["South"] == (LEADS.region[1:] == "South").sum()
    assert any("`SOUTH`, `South`" in note for note in result.notes)


def test_serial_dates_are_read_when_the_spec_says_so(here):
    found = build(path_of(here, SERIAL), *DIAGNOSTICS, source={"read": {"date_format": "excel"}}, **ROLES)
    assert_same(found, build(LEADS, *DIAGNOSTICS, **ROLES))


def test_a_dirty_column_that_is_not_used_does_no_harm(here):
    assert metrics(build(path_of(here, with_first("amount", "about 12")), **ROLES))["n"] == 40
