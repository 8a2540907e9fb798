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
    SPREAD,
    STEADY,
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
        dots = self.stat(DotsStat)
        if overlay == "calibration":
            recipe = _calibration(dots, self.shade(colors.SMOOTH, study))
        else:
            recipe = _lift(dots) if overlay == "lift" else _capture(dots)
        recipe["scales"] = recipe.get("scales", {}) | {"x": SPREAD}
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


def _clouds(dots: DotsStat, **aes: str) -> list[Recipe]:
    """Events are often few, and would be lost at the opacity that suits the rest."""
    place = {"x": "score"} | aes
    return [
        layer(dots, "point", place | {"alpha": "alpha"}, size=0.5, keep={"mark": "other"}),
        layer(dots, "point", place | {"alpha": "event_alpha"}, size=0.8, keep={"mark": "event"}),
    ]


def _calibration(dots: DotsStat, color: str) -> Recipe:
    return {
        "title": "Who scored what, and what happened",
        "guide": "Events lie along the top and the rest along the bottom. The curve is the actual rate at "
        "each score; a well-calibrated one follows the grey line.",
        "caption": "The {source} {measure} goes {course}.",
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
            *_clouds(dots, y="height"),
            layer(dots, "abline", {"slope": "unit_slope"}, color=colors.GUIDE, linewidth=0.3),
            *event_rate("smooth", True, {}, color=color, linewidth=1),
        ],
    }


def _lift(dots: DotsStat) -> Recipe:
    return {
        "title": "Lift at each cut-off",
        "guide": "The line says how many times likelier an event is among the rows that a cut-off there "
        "would select. Events lie along the top and the rest along the bottom.",
        "caption": TOP_CAPTION,
        "table": "thresholds",
        "labels": {"y": "Line: lift among {rows_noun} that score {beyond}", "footnote": "{unsteady}"},
        "layers": [
            *_clouds(dots, y="strip", color="outcome"),
            level_line(1),
            layer(ALONG_THRESHOLDS, "line", {"x": "threshold", "y": "lift"}, linewidth=0.7, **STEADY),
        ],
    }


def _capture(dots: DotsStat) -> Recipe:
    return {
        "title": "Share of {events_noun} caught at each cut-off",
        "guide": "Each dot on the slope is an event, at the share of all events that a cut-off there would catch. The "
        "strip along the bottom is everyone else.",
        "caption": TOP_CAPTION,
        "table": "thresholds",
        "labels": {"y": "Share of all {events_noun} that score {beyond}"},
        "layers": [
            *_clouds(dots, y="capture", color="outcome"),
            layer("thresholds", "blank", {"x": "threshold", "y": "recall"}),
        ],
    }
