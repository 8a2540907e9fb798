"""All that a stat, a metric or a diagnostic of your own needs. docs/extending.md has an example of each."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from .grammar.diagnostics.base import Diagnostic
from .grammar.diagnostics.grouping import Recipe
from .grammar.diagnostics.parts import layer
from .grammar.errors import SpecError
from .grammar.registry import find, register
from .grammar.results import Estimate
from .grammar.spec.options import DataColumn
from .grammar.stats import metrics
from .grammar.stats.base import Col, Metric, Stat, StatResult, Undefined
from .grammar.stats.means import table_of_means
from .grammar.study import parts
from .grammar.study.group import Group
from .grammar.study.study import Study
from .grammar.study.tally import Sharing
from .grammar.study.variance import Means

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "Col",
    "DataColumn",
    "Diagnostic",
    "Estimate",
    "Field",
    "Group",
    "Metric",
    "Recipe",
    "SpecError",
    "Stat",
    "StatResult",
    "Study",
    "Undefined",
    "by_band",
    "by_score",
    "estimate",
    "layer",
    "register",
]


def by_score(group: Group) -> "pd.DataFrame":
    """A row for each distinct `score`: its rows `n`, their `weight`, and their weighted total `outcome`.

    The likeliest come first: the highest scores, or under `reversed` the lowest. Without weights `weight` equals
    `n`; for events, `outcome` counts them.
    """
    import pandas as pd

    tally = group.ranking
    columns = {"score": tally.scores, "n": tally["n"], "weight": tally["w"], "outcome": tally["wy"]}
    # The tally is shared with other stats, and its counts may be too narrow to multiply.
    return pd.DataFrame({name: np.array(column, dtype=float) for name, column in columns.items()}, copy=False)


def by_band(group: Group, edges: Iterable[float]) -> "pd.DataFrame":
    """A row for each band of the score that has rows, over its `start` and up to its `end`.

    It has `n`, `weight`, `score_mean`, `outcome_mean`, and the outcome's interval from `low` to `high`, which allows
    for weights and clusters as the built-in ones do.
    """
    import pandas as pd

    rising, cuts = group.rising, np.unique(np.array(list(edges), dtype=float))
    stops = np.append(np.searchsorted(rising.key, rising.as_stored(cuts), side="right"), len(rising))
    sizes = np.diff(stops, prepend=0)
    # The ranking starts with the likeliest rows.
    order = np.flatnonzero(sizes)[:: 1 if group.model.reversed else -1]
    ends = np.cumsum(sizes[order])
    means = Means(parts.by_rank(group, group.score, Sharing(ends, np.eye(len(ends)), group.ranking.key[ends - 1])))
    bounds = {"start": np.append(-np.inf, cuts)[order], "end": np.append(cuts, np.inf)[order]}
    table = bounds | table_of_means(means)[0] | {"weight": means.parts.tally["w"]}
    return pd.DataFrame(table).sort_values("start", ignore_index=True)


def estimate(group: Group, metric: str) -> Estimate:
    """A metric such as `auc` on the group's rows: its `value`, `low` and `high`, each None where it is undefined."""
    if metric not in metrics.METRICS:
        find("metric", metric)
    metrics.require_metric(metric, group.study)
    return metrics.estimate(group, metric)[0]
