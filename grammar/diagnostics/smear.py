"""`smear`: a dot for each customer, for people who do not read statistics."""

from typing import Annotated, Literal

from pydantic import Field

from ..common import colors
from ..spec.options import Many, Numbers
from ..stats.cutoffs import CutoffsStat
from ..stats.dots import DotOptions, DotsStat
from ..study.study import Study
from .base import Diagnostic
from .grouping import Recipe
from .parts import (
    ALONG_THRESHOLDS,
    TOP_CAPTION,
    event_rate,
    facet_by_model,
    layer,
    level_line,
)

Overlay = Literal["calibration", "lift", "capture"]


class Smear(Diagnostic, DotOptions):
    """A dot for each row along the score, under a curve of calibration, lift or capture."""

    name = "smear"
    overlay: Annotated[Many[Overlay], Field(min_length=1)] = Field(
        default=["calibration"], description="Each gets a figure."
    )
    mark: Numbers | None = Field(default=None, description="Thresholds to annotate with what they capture.")

    def recipes(self, study: Study) -> list[Recipe]:
        return [self._recipe(study, overlay) for overlay in self.overlay]

    def _recipe(self, study: Study, overlay: Overlay) -> Recipe:
        dots = self.stat(DotsStat, **({"jitter": 0.5} if overlay == "lift" else {}))
        aes = {"x": "score", "y": "capture" if overlay == "capture" else "height", "alpha": "alpha"}
        cloud = layer(dots, "point", aes if overlay == "calibration" else aes | {"color": "outcome"}, size=0.5)
        recipe = {"calibration": _calibration, "lift": _lift, "capture": _capture}[overlay](cloud, dots)
        recipe["layers"].append(layer(dots, "vline", {"xintercept": "base_rate"}, color=colors.MARK))
        recipe["labels"]["subtitle"] = "{each_dot}"
        if study.calibrated and self.color is None and not self.facet:
            recipe["labels"]["subtitle"] += " Orange line: the overall rate, {base_rate}."
        elif study.calibrated:
            recipe["labels"]["subtitle"] = "{each_dot}; Upright lines: each group's overall rate"
        if self.mark:
            marks = CutoffsStat(at=self.mark)
            text = {
                "x": "threshold",
                "label": "{threshold} {or_beyond}: {selected} of {share_noun},\n{recall} of {events_noun}",
            }
            height = {"lift": {"y": "lift"}, "capture": {"y": "recall"}}.get(overlay)
            recipe["layers"] += [
                layer(marks, "vline", {"xintercept": "threshold"}, linetype="dashed", color="grey30", linewidth=0.4),
                layer(marks, "text", text | (height or {}), repel=True, size=3.1, **({} if height else {"y": 0.75})),
            ]
        return {"id": overlay, **recipe, **facet_by_model(study, along_score=True)}


def _calibration(cloud: Recipe, dots: DotsStat) -> Recipe:
    return {
        "title": "Who scored what, and what happened",
        "guide": "Events lie along the top and the rest along the bottom. The curve is the actual rate at "
        "each score; a well-calibrated one follows the grey line.",
        "caption": "The actual {measure} goes {course}.",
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
            layer(dots, "abline", {"slope": "unit_slope"}, color=colors.GUIDE, linewidth=0.3),
            *event_rate("smooth", True, {}, color=colors.SMOOTH, linewidth=1),
        ],
    }


def _lift(cloud: Recipe, dots: DotsStat) -> Recipe:
    return {
        "title": "Lift at each cut-off",
        "guide": "The line says how many times likelier an event is among the rows that a cut-off there "
        "would select. Where they are few, it jumps about.",
        "caption": TOP_CAPTION,
        "table": "thresholds",
        "labels": {"y": "Lift among {rows_noun} that score {beyond}"},
        "layers": [
            cloud,
            level_line(1),
            layer(ALONG_THRESHOLDS, "line", {"x": "threshold", "y": "lift"}),
        ],
    }


def _capture(cloud: Recipe, dots: DotsStat) -> Recipe:
    return {
        "title": "Share of {events_noun} caught at each cut-off",
        "guide": "Each dot on the slope is an event, at the share of all events that a cut-off there would catch. The "
        "strip along the bottom is everyone else.",
        "caption": TOP_CAPTION,
        "table": "thresholds",
        "labels": {"y": "Share of all {events_noun} that score {beyond}"},
        "layers": [cloud, layer("thresholds", "blank", {"x": "threshold", "y": "recall"})],
    }
