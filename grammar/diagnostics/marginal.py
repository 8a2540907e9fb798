"""`marginal`: how the model responds to a feature at each level of risk."""

import numpy as np
from pydantic import Field

from ..common.tables import Array, stack, table_of
from ..common.words import Format, show
from ..engines.requests import Key
from ..errors import SpecError
from ..spec.diagnostic import Diagnostic, Recipe
from ..spec.options import Column, Many
from ..stats import histogram
from ..stats.base import Col, Result, Stat, Undefined
from ..stats.sweep import Box, SweepOptions, bands, by_level, commonest, distributions, feature_of, sweep
from ..study.cuts import OTHER, level_labels, present
from ..study.group import View
from ..study.study import Setting
from ._parts import layer

_PLACE = {
    "band": Col("Band; 1 is the highest", "exact"),
    "heading": Col("The band in words", "text"),
    "label": Col("{feature}", "text"),
}
_NEW_SCORE = "New score"
_MOST_OUTLIERS = 40


class _OfFeature(Stat, SweepOptions):
    needs = ("callable",)
    working = ("heading", "label")
    values = {"feature": Col("The feature's name", "text")}
    feature: Column = Field(description="One of the model's inputs.")

    def keys_wanted(self, setting: Setting) -> list[Key]:
        return [setting.fields[self.feature].key]

    def boxes_in(self, view: View) -> tuple[list[Box], list[str], list[str]]:
        boxes, notes = view.once(sweep, self.feature, self.model_dump_json(exclude={"feature"}, by_alias=True))
        if not boxes:
            raise Undefined("The feature is missing in every row.")
        return boxes, view.once(bands, tuple(self.breaks)).labels, notes


def _five_numbers(box: Box) -> Array:
    """Quartiles, and whiskers to the furthest scores within 1.5 times the box's height."""
    if box.weights is None or np.ptp(box.weights) == 0:
        lower, middle, upper = np.quantile(box.scores, [0.25, 0.5, 0.75])
    else:
        lower, middle, upper = np.quantile(box.scores, [0.25, 0.5, 0.75], weights=box.weights, method="inverted_cdf")
    near = box.scores[(box.scores >= lower - 1.5 * (upper - lower)) & (box.scores <= upper + 1.5 * (upper - lower))]
    return np.array([near.min(initial=lower), lower, middle, upper, near.max(initial=upper)])


class Responses(_OfFeature):
    """Box statistics of the scores that the model gives when the feature is overwritten."""

    name = "responses"
    columns = (
        {
            "band": _PLACE["band"],
            "box": Col("Box", "exact"),
            "value": Col("{feature}"),
            "n": Col("Rows rescored", "comma"),
        }
        | {
            name: Col(f"{_NEW_SCORE}, {title}", "score")
            for name, title in zip(
                ("ymin", "lower", "middle", "upper", "ymax"),
                ("low whisker", "lower quartile", "median", "upper quartile", "high whisker"),
                strict=True,
            )
        }
        | _PLACE
    )
    values = _OfFeature.values | {"effect": Col("The response in the top band, in words", "text")}

    def compute(self, view: View) -> Result:
        boxes, headings, notes = self.boxes_in(view)
        numbers = np.array([_five_numbers(box) for box in boxes])
        table = table_of({name: [getattr(box, name) for box in boxes] for name in ("band", "box", "value")})
        table |= {"n": np.array([len(box.scores) for box in boxes])} | dict(
            zip(list(self.columns)[4:9], numbers.T, strict=True)
        )
        table |= table_of({"heading": [headings[box.band - 1] for box in boxes], "label": [box.label for box in boxes]})
        name = view.setting.fields[self.feature].name
        return Result(table, {"feature": name, "effect": self._effect(view, name, boxes, numbers[:, 2])}, notes)

    def _effect(self, view: View, name: str, boxes: list[Box], medians: Array) -> str:
        """What the boxes of the top band show, in words."""
        top = [box for box in boxes if box.band == boxes[0].band]
        medians = medians[: len(top)]
        style: Format = "percent" if view.setting.binary and view.model.calibrated else "number"
        values = [box.label.strip("\u200b") for box in top]
        scores = [show(median, style) for median in medians]
        categorical = by_level(view, self.feature, self.kind)
        boxes_allowed = self.max_levels if categorical else self.boxes
        if boxes_allowed == 1:
            return f"setting {name} to {values[0]} gives a typical score of {scores[0]}"
        if len(set(values)) == 1:
            return f"{name} is nearly always {values[0]}, so the sweep hardly changes it"
        if len(set(scores)) == 1:
            return f"changing {name} leaves the typical score at {scores[0]}"
        start, stop = 0, len(top) - 1
        # Levels have no order, and a response may rise and fall again: then the ends do not tell the effect.
        if categorical or scores[start] == scores[stop]:
            start, stop = int(medians.argmin()), int(medians.argmax())
        return (
            f"changing {name} from {values[start]} to {values[stop]} moves the typical score "
            f"from {scores[start]} to {scores[stop]}"
        )


class ResponseOutliers(_OfFeature):
    """The scores beyond the whiskers: up to 40 for each box, the furthest among them."""

    name = "response_outliers"
    columns = _PLACE | {"score": Col(_NEW_SCORE, "score")}

    def compute(self, view: View) -> Result:
        boxes, headings, _ = self.boxes_in(view)
        parts = []
        for box in boxes:
            low, *_, high = _five_numbers(box)
            far = np.unique(box.scores[(box.scores < low) | (box.scores > high)])
            far = far[np.linspace(0, len(far) - 1, min(len(far), _MOST_OUTLIERS)).round().astype(int)]
            parts.append(
                table_of({"band": box.band, "heading": headings[box.band - 1], "label": box.label, "score": far})
            )
        return Result(stack(parts))


class BandDistribution(_OfFeature):
    """The feature over all rows of each band: a histogram on shared bins, or bars for the commonest levels."""

    name = "band_distribution"
    columns = {
        "band": _PLACE["band"],
        "heading": _PLACE["heading"],
        "value": Col("{feature}"),
        "share": Col("Share of the band", "percent"),
    }

    def compute(self, view: View) -> Result:
        field, shares = view.setting.fields[self.feature], tuple(self.breaks)
        headings, whole = view.once(bands, shares).labels, present(view.by(field.key))
        parts, notes = [], []
        columns: dict[str, object]
        categorical = by_level(view, self.feature, self.kind)
        if not categorical:
            if not len(whole):
                raise Undefined("The feature is missing in every row.")
            low, high = whole.quantiles(np.array([0.005, 0.995]))
            if np.ptp(whole.key) < 2 * (high - low) or low == high:
                low, high = whole.key[[0, -1]]
            edges = histogram.edges_for(low, high, 20, histogram.step_of(whole.key))
            if whole.key[0] < edges[0] or whole.key[-1] > edges[-1]:
                notes.append("The most extreme 0.5% of values at each end are counted in the histogram's end bars.")
        for band, tally in enumerate(view.once(distributions, self.feature, shares), 1):
            if categorical:
                kept = commonest(tally, view.by(field.key), self.max_levels)
                share = tally["w"][kept] / tally["w"].sum()
                rest = len(kept) < len(tally)
                columns = {
                    "value": level_labels(tally.key[kept], field) + [OTHER] * rest,
                    "share": [*share, *[1 - share.sum()] * rest],
                }
            elif len(present(tally)):
                columns = {"value": (edges[:-1] + edges[1:]) / 2, "share": histogram.shares(present(tally), edges)}
            else:
                continue
            parts.append(table_of({"band": band, "heading": headings[band - 1]} | columns))
        return Result(
            stack(parts), {"feature": field.name}, notes, units={"value": "date"} if field.kind == "date" else {}
        )


class Marginal(Diagnostic, SweepOptions):
    """How the model responds to each feature, in bands from its highest scores to its lowest. Needs the model."""

    name = "marginal"
    shorthand = "features"
    guide = (
        "Columns run from the highest scores to the lowest. Below: what the feature looks like there. Above: the "
        "scores that those same rows get when only this feature is changed."
    )
    features: Many[Column] = Field(min_length=1, description="The model's inputs to show; each gets a figure.")
    free_y: bool = Field(default=False, description="Gives each band of the top row its own vertical axis.")

    def recipes(self, setting: Setting) -> list[Recipe]:
        models = [model for model in setting.models.values() if model.scorer]
        if not models:
            raise SpecError(
                "`marginal` scores rows again, so it needs the model itself. Add `model: FILE` (under `models`, "
                "`file:`), or in Python pass `model=`."
            )
        recipes = []
        for feature in self.features:
            field = setting.fields[feature]
            users = [model for model in models if any(own.key == field.key for own in model.features)]
            if not users:
                feature_of(models[0], field)
            for model in users:
                own = {"id": f"{feature}-{model.name}" if len(models) > 1 else feature}
                recipes.append(
                    self._recipe(feature, setting.several) | own | ({"models": [model.name]} if setting.several else {})
                )
        return recipes

    def _recipe(self, feature: str, named: bool) -> Recipe:
        boxes, outliers, spread = (
            self.stat(kind, feature=feature) for kind in (Responses, ResponseOutliers, BandDistribution)
        )
        facet = {"by": "heading", "ncol": len(self.breaks) + 1}
        top = {
            "layers": [
                layer(boxes, "boxplot", {"x": "label"} | {name: name for name in list(Responses.columns)[4:9]}),
                layer(outliers, "point", {"x": "label", "y": "score"}, size=0.3, alpha=0.4),
            ],
            "labels": {"x": "{feature}, set to", "y": _NEW_SCORE},
            "facet": facet | {"scales": "free" if self.free_y else "free_x"},
        }
        bottom = {
            "layers": [layer(spread, "col", {"x": "value", "y": "share"})],
            "labels": {"x": "{feature}, as it is in the data"},
            "facet": facet | {"scales": "free_levels"},
        }
        return {
            "title": "How {model} responds to {feature}" if named else "How the model responds to {feature}",
            "caption": "Among the top-scored {rows_noun}, {effect}.",
            "labels": {
                "subtitle": "Each column is a band of {rows_noun} by score. Above: their scores when only "
                "{feature} is changed. Below: {feature} as it is"
            },
            "size": [12.5, 7.5],
            "panels": [[top], [bottom]],
        }
