"""`smear`: a dot for each customer, for people who do not read statistics."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from .. import limits
from ..common import colors
from ..common.tables import Array, ratio, stack, table_of
from ..common.words import number
from ..spec.diagnostic import Diagnostic, Recipe
from ..spec.options import Many, Numbers, Options
from ..stats import ranks
from ..stats.base import CAPTURE, SCORE, Col, Result, Stat
from ..stats.curves import TOP, TOP_CAPTION, Cutoffs, top_tenth
from ..study.group import View
from ..study.study import Setting
from ..study.tally import Tally
from ._parts import DIAGONAL, facet_by_model, layer

Overlay = Literal["calibration", "lift", "capture"]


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


class Dots(Stat, DotOptions):
    """Rows as dots, drawn evenly from the tally by score and outcome, so that row order cannot matter."""

    name = "dots"
    needs = ("binary",)
    columns = {
        "score": SCORE,
        "outcome": Col("{outcome_name}", "text"),
        "height": Col("The outcome as 0 or 1, jittered"),
        "capture": CAPTURE,
    }
    values = TOP | {
        "alpha": Col("An opacity that suits this many dots"),
        "each_dot": Col("What a dot stands for, in words", "text"),
        "base_rate": Col("The event rate, where the score is a probability", "percent"),
        "unit_slope": Col("1, where the score is a probability"),
    }
    jitter: float = Field(default=0.04, ge=0, le=1, description="How far a dot may move up or down.")

    def compute(self, view: View) -> Result:
        ranking, target, rows = view.ranking, view.cell.target, ranks.class_rows(view)
        rate = min(1.0, self.sample_size / sum(rows))
        random = np.random.default_rng(view.setting.spec.seed)
        parts = []
        for label, y, total in ((target.others, 0, rows[1]), (target.event, 1, rows[0])):
            count = round(total * rate)
            entries = _entries_of(ranking, y, (np.arange(count) + random.uniform(0.01, 0.99)) * total / max(count, 1))
            noise = random.uniform(-self.jitter, self.jitter, count)
            share = ratio(ranking.cumulative_wy[entries], ranking.cumulative_wy.total) if y else 0
            capture = share + noise / (4 if y else 1)
            parts.append(
                table_of({"score": ranking.key[entries], "outcome": label, "height": y + noise, "capture": capture})
            )
        drawn = min(sum(rows), self.sample_size)
        each = "Each dot is one of the {}." if rate == 1 else f"Each dot stands for {number(1 / rate)} {{}}."
        calibrated = view.model.calibrated
        values = view.once(top_tenth) | {
            "alpha": round(0.3 * min(1, (8000 / drawn) ** 0.5), 2) if drawn > 300 else 0.6,
            "each_dot": each.replace("{}", view.setting.spec.nouns.rows),
            "base_rate": ranking.cumulative_wy.total / ranking.cumulative_w.total if calibrated else None,
            "unit_slope": 1 if calibrated else None,
        }
        notes = (
            [f"The dots are a sample of 1 in {number(1 / rate)} rows of each class; lines use every row."]
            if rate < 1
            else []
        )
        if view.setting.weighted:
            notes.append("Dots count rows, whatever their weight; lines and shares use the weights.")
        return Result(
            stack(parts), values, notes, colors={str(target.event): colors.EVENT, target.others: colors.NON_EVENT}
        )


class Smear(Diagnostic, DotOptions):
    """A dot for each row along the score, under a curve of calibration, lift or capture."""

    name = "smear"
    overlay: Annotated[Many[Overlay], Field(min_length=1)] = Field(
        default=["calibration"], description="Each gets a figure."
    )
    mark: Numbers | None = Field(default=None, description="Thresholds to annotate with what they capture.")

    def recipes(self, setting: Setting) -> list[Recipe]:
        return [self._recipe(setting, overlay) for overlay in self.overlay]

    def _recipe(self, setting: Setting, overlay: Overlay) -> Recipe:
        dots = self.stat(Dots, **({"jitter": 0.5} if overlay == "lift" else {}))
        aes = {"x": "score", "y": "capture" if overlay == "capture" else "height", "alpha": "alpha"}
        cloud = layer(dots, "point", aes if overlay == "calibration" else aes | {"color": "outcome"}, size=0.5)
        recipe = {"calibration": _calibration, "lift": _lift, "capture": _capture}[overlay](cloud, dots)
        recipe["layers"].append(layer(dots, "vline", {"xintercept": "base_rate"}, color=colors.MARK))
        orange = " Orange line: the overall rate, {base_rate}." if setting.calibrated else ""
        recipe["labels"]["subtitle"] = "{each_dot}" + orange
        if self.mark:
            marks = Cutoffs(at=self.mark)
            text = {
                "x": "threshold",
                "label": "{threshold} {or_beyond}: {selected} of {share_noun},\n{recall} of {events_noun}",
            }
            height = {"lift": {"y": "lift"}, "capture": {"y": "recall"}}.get(overlay)
            recipe["layers"] += [
                layer(marks, "vline", {"xintercept": "threshold"}, linetype="dashed", color="grey30", linewidth=0.4),
                layer(marks, "text", text | (height or {}), repel=True, size=3.1, **({} if height else {"y": 0.75})),
            ]
        return {"id": overlay, **recipe, **facet_by_model(setting, along_score=True)}


def _calibration(cloud: Recipe, dots: Dots) -> Recipe:
    return {
        "title": "Who scored what, and what happened",
        "guide": "Events lie along the top and the rest along the bottom. The blue curve is the actual rate at "
        "each score; a well-calibrated one follows the grey line.",
        "caption": "The actual {measure} goes from about {low_rate} near the bottom of the ranking to about "
        "{high_rate} near the top.",
        "table": "smooth",
        "labels": {"y": "Actual {measure}"},
        "scales": {
            "y": {
                "breaks": [0, 0.25, 0.5, 0.75, 1],
                "labels": ["0%\n({others})", "25%", "50%", "75%", "100%\n({event})"],
                "include": [0, 1],
            }
        },
        "layers": [
            cloud,
            layer(dots, "abline", {"slope": "unit_slope"}, color=DIAGONAL["color"], linewidth=0.3),
            layer("smooth", "ribbon", {"x": "score", "ymin": "low", "ymax": "high"}, fill="grey60", alpha=0.4),
            layer("smooth", "line", {"x": "score", "y": "outcome_mean"}, color=colors.SMOOTH, linewidth=1),
        ],
    }


def _lift(cloud: Recipe, dots: Dots) -> Recipe:
    return {
        "title": "Lift at each cut-off",
        "guide": "The black line says how many times likelier an event is among the rows that a cut-off there "
        "would select. Where they are few, it jumps about.",
        "caption": TOP_CAPTION,
        "table": "thresholds",
        "labels": {"y": "Lift among {rows_noun} that score {beyond}"},
        "layers": [
            cloud,
            {"geom": "hline", "yintercept": 1, "color": DIAGONAL["color"]},
            layer("thresholds", "line", {"x": "threshold", "y": "lift"}),
        ],
    }


def _capture(cloud: Recipe, dots: Dots) -> Recipe:
    return {
        "title": "Share of {events_noun} caught at each cut-off",
        "guide": "Each red dot is an event, at the share of all events that a cut-off there would catch. The blue "
        "strip is everyone else.",
        "caption": TOP_CAPTION,
        "table": "thresholds",
        "labels": {"y": "Share of all {events_noun} that score {beyond}"},
        "layers": [cloud],
    }
