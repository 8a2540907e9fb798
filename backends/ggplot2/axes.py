"""The scales of x and y, with nothing that ggplot2 would do anyway."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ...grammar.common.breaks import MOST, PADDING
from ...grammar.common.tables import Array, is_text
from ...grammar.common.words import show
from ...grammar.figure import X_AESTHETICS, Y_AESTHETICS, Axis, Figure, Panel, backward, forward
from ..breaks import curved
from . import formats
from .names import Names
from .syntax import Code, call, dates, lookup, value
from .values import Trained, has_missing, level_set


def positions(axis: Axis, values: Sequence[Any]) -> Code:
    """Values on this axis, where None is an open end."""
    if axis.kind == "date":
        return dates(values)
    return value([Code("NA") if item is None else item for item in values])


@dataclass(frozen=True)
class AxisWriter:
    figure: Figure
    panel: Panel
    name: Literal["x", "y"]
    names: Names

    @property
    def axis(self) -> Axis:
        return self.panel.x if self.name == "x" else self.panel.y

    @property
    def is_free(self) -> bool:
        return self.panel.facets is not None and self.panel.facets.frees(self.name)

    @cached_property
    def trained(self) -> Trained:
        return Trained.on(self.figure, self.panel, X_AESTHETICS if self.name == "x" else Y_AESTHETICS)

    def scale(self) -> Code | None:
        if self.axis.kind == "discrete":
            options = self._levels()
            # ggplot2 would choose the kind of scale by the first layer.
            is_needed = bool(options or self.trained.numbers.size)
            return call(f"scale_{self.name}_discrete", **options) if is_needed else None
        kind, options = self._transform()
        options |= self._limits() | (self._given_breaks() or self._usual_breaks())
        return call(f"scale_{self.name}_{kind}", **options) if options or kind not in ("continuous", "date") else None

    def included(self) -> Code | None:
        """The values that the range must reach, and that the layers might not."""
        axis, drawn = self.axis, self.trained.finite
        wanted = [item for item in axis.include if np.isfinite(forward(axis.transform, item))]
        if self._has_bars():
            wanted = [item for item in wanted if item != 0]
        if drawn.size and not self.is_free:
            wanted = [item for item in wanted if not drawn.min() <= item <= drawn.max()]
        return positions(axis, wanted) if wanted else None

    def _has_bars(self) -> bool:
        along = [layer for layer in self.panel.layers if layer.horizontal == (self.name == "x")]
        return any(layer.geom in ("col", "area") for layer in along)

    def _levels(self) -> dict[str, Any]:
        axis, options = self.axis, self._order()
        if axis.breaks is not None:
            options["breaks"] = list(axis.breaks) or None
        if axis.labels:
            options["labels"] = lookup({str(level): text for level, text in axis.labels.items()})
        if any(is_text(part.values) and has_missing(part.values) for part in self.trained.parts):
            options["na.translate"] = False
        return options

    def _order(self) -> dict[str, Any]:
        """ggplot2 counts levels from the bottom, and we from the top."""
        trained, levels = self.trained, self.axis.levels
        if self.is_free:
            present = set().union(*(level_set(part.values) for part in trained.parts))
            is_found = trained.is_one_column() and trained.finds([level for level in levels if level in present])
        else:
            is_found = trained.finds(levels)
        if not levels:
            return {}
        if is_found:
            return {"limits": Code("rev")} if self.name == "y" else {}
        limits = trained.levels_code(levels, self.names)
        if self.name == "y":
            limits = call("rev", limits)
        if self.is_free:
            limits = Code(f"function(shown) {call('intersect', limits, Code('shown'))}")
        return {"limits": limits}

    def _transform(self) -> tuple[str, dict[str, Any]]:
        """The last word of the scale's name, and its options. `trans` is the name that every version takes."""
        transform = self.axis.transform
        if self.axis.kind == "date":
            return "date", {}
        if transform == "identity":
            return "continuous", {}
        if transform != "reverse" and np.isinf(self.trained.numbers).any():
            return "continuous", {"trans": call("keep_infinite", call(f"scales::{transform}_trans"))}
        return ("continuous", {"trans": "logit"}) if transform == "logit" else (transform, {})

    def _limits(self) -> dict[str, Any]:
        """On the scale and not the coordinates, so that a user's `xlim()` or new scale replaces them."""
        limits = self.axis.limits
        if limits == (None, None):
            return {}
        ends = limits[::-1] if self.axis.transform == "reverse" else limits
        return {"limits": positions(self.axis, ends), "oob": Code("scales::oob_keep")}

    def _given_breaks(self) -> dict[str, Any]:
        axis = self.axis
        if axis.breaks is None and not axis.labels:
            return {}
        breaks = list(axis.labels if axis.breaks is None else axis.breaks)
        if not breaks:
            return {"breaks": None}
        # scales would round each label to the gaps between the breaks, and show 97.5% as 98%.
        style = "date" if axis.kind == "date" else axis.format
        return {"breaks": positions(axis, breaks), "labels": [axis.labels.get(at, show(at, style)) for at in breaks]}

    def _usual_breaks(self) -> dict[str, Any]:
        axis, numbers = self.axis, self._numbers()
        count = [axis.most_breaks] if axis.most_breaks else []
        if not numbers.size:
            # ggplot2 stops when it looks for breaks among dates that are all missing.
            return {"breaks": None} if axis.kind == "date" else {}
        if axis.kind == "date":
            # ggplot2's own labels leave out the year when all breaks share it.
            breaks = {"breaks": call("scales::breaks_pretty", *count)} if count else {}
            return breaks | {"labels": call("scales::label_date_short")}
        options: dict[str, Any] = {}
        uneven = axis.transform in ("log10", "logit")
        if axis.transform == "logit":
            options["breaks"] = call("logit_breaks", *count)
        elif axis.transform in ("log10", "sqrt") and not self.is_free and len(own := self._curved_breaks()) > 1:
            options["breaks"], uneven, numbers = own, True, np.array(own)
        elif not uneven and formats.needs_whole_breaks(axis.format, numbers, self.is_free):
            options["breaks"] = call("whole_breaks", *count)
        elif count:
            # `n.breaks` is only a hint, and for a small number ggplot2 often settles on a single break.
            options |= {"n.breaks": axis.most_breaks} if uneven else {"breaks": call("few_breaks", *count)}
        if labels := formats.labels(axis.format, numbers, uneven):
            options["labels"] = labels
        return options

    def _curved_breaks(self) -> list[float]:
        """ggplot2's own leave the stretched end of a square-root axis bare, and a narrow log axis nearly so."""
        axis = self.axis
        distances = forward(axis.transform, self._numbers())
        distances = distances[np.isfinite(distances)]
        if axis.limits != (None, None) or not len(distances):
            return []
        padding = PADDING * np.ptp(distances)
        low, high = backward(axis.transform, [distances.min() - padding, distances.max() + padding])
        return [float(value) for value in curved(axis.transform, low, high, axis.most_breaks or MOST)]

    def _numbers(self) -> Array:
        """Values that give the size and spread of those on the axis."""
        drawn = self.trained.finite
        more = [*self.axis.include, *(end for end in self.axis.limits if end is not None)]
        if self._has_bars():
            if any(layer.position == "fill" for layer in self.panel.layers):
                return np.array([0.0, 1.0])
            more.append(0)
            if any(layer.position == "stack" for layer in self.panel.layers) and self.axis.format != "percent":
                more.append(np.abs(drawn).sum())
        return np.append(drawn, more)
