"""A check that could not be judged is never counted as passed, wherever checks are counted."""

import json

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from support import build

# AUC is 1 in `a` and 0 in `b`. The other two levels have no events, and so no AUC.
DATA = pd.DataFrame({"g": sorted("abcd" * 10), "s": [0.2, 0.8] * 20, "y": [0, 1] * 5 + [1, 0] * 5 + [0] * 20})
EACH = {"metric": "auc", "in": "each", "min_rows": 11}


def soup(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def badges(page):
    return [(badge["class"][1], badge.text) for badge in page.select(".badge")]


PASSED, EXCUSED = ("good", "pass"), ("plain", "not judged")
NOT_JUDGED = ("plain", "Checks that could not be judged: 2")


@pytest.mark.parametrize(
    ("levels", "check", "sentence", "line", "rows", "card"),
    [
        (
            "ab",
            {"min": 0},
            "Every check passed (2)",
            "2 passed, 0 failed, 0 warnings",
            [PASSED, PASSED],
            [("good", "Checks passed")],
        ),
        (
            "abcd",
            {"min": 0},
            "2 checks passed, and 2 could not be judged",
            "2 passed, 0 failed, 0 warnings, 2 could not be judged",
            [PASSED, PASSED, EXCUSED, EXCUSED],
            [("good", "Checks passed: 2"), NOT_JUDGED],
        ),
        (
            "abcd",
            {"min": 0.5},
            "1 check passed, 1 failed, and 2 could not be judged",
            "1 passed, 1 failed, 0 warnings, 2 could not be judged",
            [PASSED, ("bad", "fail"), EXCUSED, EXCUSED],
            [("bad", "Checks failed: 1"), NOT_JUDGED],
        ),
        (
            "abcd",
            {"min": 0.5, "severity": "warn"},
            "1 check passed, 1 raised a warning, and 2 could not be judged",
            "1 passed, 0 failed, 1 warning, 2 could not be judged",
            [PASSED, ("warn", "fail"), EXCUSED, EXCUSED],
            [("warn", "Warnings: 1"), NOT_JUDGED],
        ),
        (
            "ab",
            {"min": 0.5, "use": "low"},
            "No check could be judged (2)",
            "0 passed, 0 failed, 0 warnings, 2 could not be judged",
            [EXCUSED, EXCUSED],
            [NOT_JUDGED],
        ),
    ],
)
def test_every_view_has_the_same_counts(tmp_path, levels, check, sentence, line, rows, card):
    report = build(DATA[DATA.g.isin(list(levels))], slices="g", checks=EACH | check)
    path = report.save(tmp_path, markdown=True)
    page = soup(path)
    assert sentence in [heading.text for heading in page.select(".banner h2")]
    assert bool(page.select(".banner.good")) == (EXCUSED not in rows)
    assert badges(page) == rows
    assert badges(soup(tmp_path / "index.html")) == card
    assert (NOT_JUDGED[1] in (tmp_path / "index.md").read_text(encoding="utf-8")) == (EXCUSED in rows)
    assert f"\n\n{sentence}.\n" in path.with_suffix(".md").read_text(encoding="utf-8")
    assert f"<p>{sentence}.</p>" in report._repr_html_()
    assert repr(report).endswith(f"checks: {line}")


def test_a_run_that_is_up_to_date_repeats_the_counts(here, cli):
    DATA.to_csv("d.csv", index=False)
    spec = {"data": "d.csv", "outcome": "y", "score": "s", "slices": "g", "diagnostics": []}
    (here / "s.yaml").write_text(json.dumps(spec | {"checks": EACH | {"min": 0}}))
    cli("build", "s.yaml")
    status, printed = cli("build", "s.yaml")[:2]
    assert status == 0
    assert "Up to date" in printed
    assert "checks: 2 passed, 0 failed, 0 warnings, 2 could not be judged" in printed
