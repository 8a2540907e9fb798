"""Rows as dots along the score."""

from typing import Self

import numpy as np
from pydantic import Field

from .. import limits
from ..common import colors
from ..common.tables import Array, ratio, stack, table_of
from ..common.words import number
from ..spec.options import Options
from ..study.group import Group
from ..study.tally import Tally
from . import ranks
from .base import CAPTURE, OWN_SAMPLES, SCORE, Col, Stat, StatResult, noting_differences
from .curves import TOP, top_tenth, traced
from .support import first_steady

_ABOVE = 1.15
"""How far above the highest lift the strip of events lies, as a factor."""
_BELOW, _THINNER = 0.04, 0.75
"""The other strip lies just under zero, clear of a lift of 1 however high the axis runs."""


class DotOptions(Options):
    sample_size: int = Field(
        default=10_000, ge=1, le=limits.SAMPLE_SIZE, description="Past this many rows, dots are sampled."
    )


def _entries_of(ranking: Tally, y: int, places: Array) -> Array:
    """The entry that holds the row at each of these rising places among one class's rows."""
    found, entries, rows = [], 0, 0
    for part in ranking.chunks():
        so_far = np.cumsum(part["nonzero"] if y else part["n"] - part["nonzero"])
        first, last = np.searchsorted(places, [rows, rows + so_far[-1]], side="right")
        found.append(entries + np.searchsorted(so_far, np.ceil(places[first:last] - rows).astype(so_far.dtype)))
        entries, rows = entries + len(part), rows + so_far[-1]
    return np.concatenate(found)


def _opacity(dots: float) -> float:
    return float(round(0.3 * min(1, (8000 / dots) ** 0.5), 2)) if dots > 300 else 0.6


def _highest_lift(group: Group) -> float:
    """Of the thresholds that select enough rows to be drawn."""
    curve = traced(group)
    return float(np.nanmax(curve["lift"][curve["selected"] >= first_steady(group)[1]], initial=1))


class DotsStat(Stat, DotOptions):
    """Rows as dots, drawn evenly from the tally by score and outcome, so that row order cannot matter."""

    name = "dots"
    needs = ("binary",)
    columns = {
        "score": SCORE,
        "outcome": Col("{outcome_name}", "text"),
        "height": Col("The outcome as 0 or 1, jittered"),
        "capture": CAPTURE,
        "strip": Col("A place on an axis of lift: events above the highest lift, and the rest under 0, jittered"),
        "mark": Col("`event` or `other`", "text"),
    }
    working = ("strip", "mark")
    values = TOP | {
        "alpha": Col("An opacity that suits this many dots"),
        "event_alpha": Col("One that suits the events' dots alone"),
        "each_dot": Col("What a dot stands for, in words", "text"),
        "base_rate": Col("The event rate, where the score is a probability", "percent"),
        "unit_slope": Col("1, where the score is a probability"),
    }
    jitter: float = Field(default=0.04, ge=0, le=1, description="How far a dot may move up or down.")
    strip_at: float | None = Field(
        default=None, gt=0, description="The least `strip` of an event. By default, all models' lifts lie under it."
    )

    def suited_to(self, wholes: list[Group]) -> Self:
        if self.strip_at or len(wholes) < 2:
            return self
        return self.model_copy(update={"strip_at": _ABOVE * max(map(_highest_lift, wholes))})

    def compute(self, group: Group) -> StatResult:
        ranking, target, rows = group.ranking, group.target, ranks.class_rows(group)
        rate = min(1.0, self.sample_size / sum(rows))
        random = np.random.default_rng(group.study.spec.seed)
        parts, top = [], max(self.strip_at or 0, _ABOVE * _highest_lift(group))
        for label, y, total in ((target.others, 0, rows[1]), (target.event, 1, rows[0])):
            count = round(total * rate)
            entries = _entries_of(ranking, y, (np.arange(count) + random.uniform(0.01, 0.99)) * total / max(count, 1))
            noise = random.uniform(-self.jitter, self.jitter, count)
            share = ratio(ranking.cumulative_wy[entries], ranking.cumulative_wy.total) if y else 0
            capture = share + noise / (4 if y else 1)
            places = {"score": ranking.key[entries], "outcome": label, "height": y + noise, "capture": capture}
            parts.append(
                table_of(
                    places
                    | {"strip": ((1 if y else -_BELOW) + noise * _THINNER) * top, "mark": "event" if y else "other"}
                )
            )
        each = "Each dot is one of the {}." if rate == 1 else f"Each dot stands for {number(1 / rate)} {{}}."
        calibrated = group.model.calibrated
        values = top_tenth(group) | {
            "alpha": _opacity(min(sum(rows), self.sample_size)),
            "event_alpha": round(min(0.8, max(0.3, (300 / max(rows[0] * rate, 1)) ** 0.5)), 2),
            "each_dot": each.replace("{}", group.study.spec.nouns.rows),
            "base_rate": ranking.cumulative_wy.total / ranking.cumulative_w.total if calibrated else None,
            "unit_slope": 1 if calibrated else None,
        }
        notes = (
            [f"The dots are a sample of 1 in {number(1 / rate)} rows of each class; lines use every row."]
            if rate < 1
            else []
        )
        if group.outcome.weighted:
            notes.append("Dots count rows, whatever their weight; lines and shares use the weights.")
        levels = {"outcome": [target.label, target.others], "mark": ["event", "other"]}
        return StatResult(
            stack(parts), values, notes, colors=colors.of_outcome(target.label, target.others), levels=levels
        )

    def across(self, whole: Group, results: list[tuple[str, StatResult]]) -> list[StatResult]:
        return noting_differences(results, lambda own: tuple(own.notes), OWN_SAMPLES)
