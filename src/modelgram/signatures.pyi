# Generated from the code by `make docs`.

from typing import Any

from .report import Result

# fmt: off
def calibration(
    data: Any = None, *values: Any, method: Any = "smooth", models: Any = None, in_: Any = None,
    id: Any = None, title: Any = None, caption: Any = None, color: Any = None, facet: Any = None,
    labels: Any = None, scales: Any = None, size: Any = None, aspect: Any = None, theme: Any = None,
    layers: Any = None, level: Any = None, interval: Any = None, score: Any = None, features: Any = None,
    classes: Any = None, offset: Any = None, missing: Any = None, reversed: Any = False, scale: Any = None,
    extends: Any = None, name: Any = None, description: Any = None, outcome: Any = None, count: Any = None,
    cluster: Any = None, weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None,
    fields: Any = None, nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None,
    checks: Any = None, positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None,
    where: Any = None, columns: Any = None, levels: Any = None, join: Any = None, read: Any = None,
    inputs: Any = None, allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """A reliability curve over a rug of the scores, with slope, intercept, ICI, E50 and E90."""

def compare(
    data: Any = None, *values: Any, metric: Any = None, as_: Any = None, min_rows: Any = None,
    breaks: Any = None, edges: Any = None, period: Any = None, max_levels: Any = 60, by: Any = None,
    sort: Any = "level", folds: Any = None, models: Any = None, in_: Any = None, id: Any = None,
    title: Any = None, caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None,
    scales: Any = None, size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None,
    level: Any = None, interval: Any = None, score: Any = None, features: Any = None, classes: Any = None,
    offset: Any = None, missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None,
    name: Any = None, description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """A metric with its interval for each level of a field, beside the whole: a forest plot."""

def confusion(
    data: Any = None, *values: Any, at: Any = None, models: Any = None, in_: Any = None, id: Any = None,
    title: Any = None, caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None,
    scales: Any = None, size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None,
    level: Any = None, interval: Any = None, score: Any = None, features: Any = None, classes: Any = None,
    offset: Any = None, missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None,
    name: Any = None, description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """The confusion matrix at a threshold; for several classes, that of the likeliest class."""

def decile(
    data: Any = None, *values: Any, groups: Any = 10, models: Any = None, in_: Any = None, id: Any = None,
    title: Any = None, caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None,
    scales: Any = None, size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None,
    level: Any = None, interval: Any = None, score: Any = None, features: Any = None, classes: Any = None,
    offset: Any = None, missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None,
    name: Any = None, description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """Mean outcome against mean score, in equal groups by score."""

def decision_curve(
    data: Any = None, *values: Any, max_threshold: Any = None, at: Any = None, models: Any = None,
    in_: Any = None, id: Any = None, title: Any = None, caption: Any = None, color: Any = None,
    facet: Any = None, labels: Any = None, scales: Any = None, size: Any = None, aspect: Any = None,
    theme: Any = None, layers: Any = None, level: Any = None, interval: Any = None, score: Any = None,
    features: Any = None, classes: Any = None, offset: Any = None, missing: Any = None,
    reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """Net benefit against the threshold, beside acting on all and acting on none."""

def distribution(
    data: Any = None, *values: Any, adjust: Any = 1, models: Any = None, in_: Any = None, id: Any = None,
    title: Any = None, caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None,
    scales: Any = None, size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None,
    level: Any = None, interval: Any = None, score: Any = None, features: Any = None, classes: Any = None,
    offset: Any = None, missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None,
    name: Any = None, description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """The score's density for events and for the rest, or for the levels of `color`."""

def double_lift(
    data: Any = None, *values: Any, groups: Any = 10, models: Any = None, in_: Any = None, id: Any = None,
    title: Any = None, caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None,
    scales: Any = None, size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None,
    level: Any = None, interval: Any = None, score: Any = None, features: Any = None, classes: Any = None,
    offset: Any = None, missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None,
    name: Any = None, description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """For two models: the outcome and both predictions, in equal groups by the ratio of their scores."""

def gains(
    data: Any = None, *values: Any, models: Any = None, in_: Any = None, id: Any = None, title: Any = None,
    caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None,
    size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None,
    interval: Any = None, score: Any = None, features: Any = None, classes: Any = None, offset: Any = None,
    missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """The share of events captured against the share of rows selected, between chance and a perfect model."""

def heatmap(
    data: Any = None, *values: Any, metric: Any = "actual_over_expected", min_rows: Any = None,
    x: Any = None, y: Any = None, models: Any = None, in_: Any = None, id: Any = None, title: Any = None,
    caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None,
    size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None,
    interval: Any = None, score: Any = None, features: Any = None, classes: Any = None, offset: Any = None,
    missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """A metric over two fields, diverging about its neutral value, with the cells that chance explains muted."""

def ks(
    data: Any = None, *values: Any, models: Any = None, in_: Any = None, id: Any = None, title: Any = None,
    caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None,
    size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None,
    interval: Any = None, score: Any = None, features: Any = None, classes: Any = None, offset: Any = None,
    missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """The score's cumulative distribution for events and for non-events, with the widest gap between them."""

def lift(
    data: Any = None, *values: Any, models: Any = None, in_: Any = None, id: Any = None, title: Any = None,
    caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None,
    size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None,
    interval: Any = None, score: Any = None, features: Any = None, classes: Any = None, offset: Any = None,
    missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """Lift against the share of rows selected, between chance and a perfect model."""

def lift_table(
    data: Any = None, *values: Any, groups: Any = 10, models: Any = None, in_: Any = None, id: Any = None,
    title: Any = None, caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None,
    scales: Any = None, size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None,
    level: Any = None, interval: Any = None, score: Any = None, features: Any = None, classes: Any = None,
    offset: Any = None, missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None,
    name: Any = None, description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """For the top 10%, 20% and so on by score: the share of all events found there, and the lift."""

def lorenz(
    data: Any = None, *values: Any, models: Any = None, in_: Any = None, id: Any = None, title: Any = None,
    caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None,
    size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None,
    interval: Any = None, score: Any = None, features: Any = None, classes: Any = None, offset: Any = None,
    missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """The share of the outcome against the share of weight or exposure, in rising order of score, with its Gini."""

def marginal(
    data: Any = None, *values: Any, as_: Any = None, breaks: Any = None, sample_size: Any = 1000,
    range: Any = None, boxes: Any = 4, max_levels: Any = 10, features: Any = None, free_y: Any = None,
    models: Any = None, in_: Any = None, id: Any = None, title: Any = None, caption: Any = None,
    color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None, size: Any = None,
    aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None, interval: Any = None,
    score: Any = None, classes: Any = None, offset: Any = None, missing: Any = None, reversed: Any = False,
    scale: Any = None, extends: Any = None, name: Any = None, description: Any = None, outcome: Any = None,
    count: Any = None, cluster: Any = None, weight: Any = None, exposure: Any = None, model: Any = None,
    slices: Any = None, fields: Any = None, nouns: Any = None, seed: Any = 0, max_figures: Any = 1000,
    recipes: Any = None, checks: Any = None, positive: Any = None, negative: Any = None, type: Any = None,
    out_of: Any = None, where: Any = None, columns: Any = None, levels: Any = None, join: Any = None,
    read: Any = None, inputs: Any = None, allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """How the model responds to each feature, in bands from its highest scores to its lowest. Needs the model."""

def plot(
    data: Any = None, *values: Any, panels: Any = None, guide: Any = None, table: Any = None,
    models: Any = None, in_: Any = None, id: Any = None, title: Any = None, caption: Any = None,
    color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None, size: Any = None,
    aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None, interval: Any = None,
    score: Any = None, features: Any = None, classes: Any = None, offset: Any = None, missing: Any = None,
    reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """The grammar itself: any stats, drawn by any geoms. Every other diagnostic expands into one of these."""

def precision_recall(
    data: Any = None, *values: Any, models: Any = None, in_: Any = None, id: Any = None, title: Any = None,
    caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None,
    size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None,
    interval: Any = None, score: Any = None, features: Any = None, classes: Any = None, offset: Any = None,
    missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """Precision against recall, with average precision and the base rate."""

def profit(
    data: Any = None, *values: Any, value: Any = None, cost: Any = None, models: Any = None,
    in_: Any = None, id: Any = None, title: Any = None, caption: Any = None, color: Any = None,
    facet: Any = None, labels: Any = None, scales: Any = None, size: Any = None, aspect: Any = None,
    theme: Any = None, layers: Any = None, level: Any = None, interval: Any = None, score: Any = None,
    features: Any = None, classes: Any = None, offset: Any = None, missing: Any = None,
    reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """Gain against the share selected, from a value per event and a cost per row, with the best cut marked."""

def residuals(
    data: Any = None, *values: Any, sample_size: Any = 3000, groups: Any = 20, layout: Any = None,
    models: Any = None, in_: Any = None, id: Any = None, title: Any = None, caption: Any = None,
    color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None, size: Any = None,
    aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None, interval: Any = None,
    score: Any = None, features: Any = None, classes: Any = None, offset: Any = None, missing: Any = None,
    reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """Outcome minus score along the score: bands over a sample of rows, or the mean of each group."""

def roc(
    data: Any = None, *values: Any, models: Any = None, in_: Any = None, id: Any = None, title: Any = None,
    caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None,
    size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None,
    interval: Any = None, score: Any = None, features: Any = None, classes: Any = None, offset: Any = None,
    missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """True against false positive rate, with AUC and its interval."""

def scatter(
    data: Any = None, *values: Any, sample_size: Any = 3000, models: Any = None, in_: Any = None,
    id: Any = None, title: Any = None, caption: Any = None, color: Any = None, facet: Any = None,
    labels: Any = None, scales: Any = None, size: Any = None, aspect: Any = None, theme: Any = None,
    layers: Any = None, level: Any = None, interval: Any = None, score: Any = None, features: Any = None,
    classes: Any = None, offset: Any = None, missing: Any = None, reversed: Any = False, scale: Any = None,
    extends: Any = None, name: Any = None, description: Any = None, outcome: Any = None, count: Any = None,
    cluster: Any = None, weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None,
    fields: Any = None, nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None,
    checks: Any = None, positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None,
    where: Any = None, columns: Any = None, levels: Any = None, join: Any = None, read: Any = None,
    inputs: Any = None, allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """A seeded sample of outcome against score, over the line y = x."""

def segment(
    data: Any = None, *values: Any, as_: Any = None, min_rows: Any = None, breaks: Any = None,
    edges: Any = None, period: Any = None, max_levels: Any = 60, remove_bias: Any = False, by: Any = None,
    layout: Any = None, models: Any = None, in_: Any = None, id: Any = None, title: Any = None,
    caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None,
    size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None,
    interval: Any = None, score: Any = None, features: Any = None, classes: Any = None, offset: Any = None,
    missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """Mean outcome against mean score for each segment of a field, which need not be an input of the model."""

def sensitivity_specificity(
    data: Any = None, *values: Any, x: Any = "specificity", models: Any = None, in_: Any = None,
    id: Any = None, title: Any = None, caption: Any = None, color: Any = None, facet: Any = None,
    labels: Any = None, scales: Any = None, size: Any = None, aspect: Any = None, theme: Any = None,
    layers: Any = None, level: Any = None, interval: Any = None, score: Any = None, features: Any = None,
    classes: Any = None, offset: Any = None, missing: Any = None, reversed: Any = False, scale: Any = None,
    extends: Any = None, name: Any = None, description: Any = None, outcome: Any = None, count: Any = None,
    cluster: Any = None, weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None,
    fields: Any = None, nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None,
    checks: Any = None, positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None,
    where: Any = None, columns: Any = None, levels: Any = None, join: Any = None, read: Any = None,
    inputs: Any = None, allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """Sensitivity against specificity, or both against the threshold."""

def smear(
    data: Any = None, *values: Any, sample_size: Any = 10000, overlay: Any = None, mark: Any = None,
    models: Any = None, in_: Any = None, id: Any = None, title: Any = None, caption: Any = None,
    color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None, size: Any = None,
    aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None, interval: Any = None,
    score: Any = None, features: Any = None, classes: Any = None, offset: Any = None, missing: Any = None,
    reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """A dot for each row along the score, under a curve of calibration, lift or capture."""

def stability(
    data: Any = None, *values: Any, groups: Any = 10, min_rows: Any = None, reference: Any = None,
    by: Any = None, period: Any = None, baseline: Any = None, edges: Any = None, features: Any = None,
    models: Any = None, in_: Any = None, id: Any = None, title: Any = None, caption: Any = None,
    color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None, size: Any = None,
    aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None, interval: Any = None,
    score: Any = None, classes: Any = None, offset: Any = None, missing: Any = None, reversed: Any = False,
    scale: Any = None, extends: Any = None, name: Any = None, description: Any = None, outcome: Any = None,
    count: Any = None, cluster: Any = None, weight: Any = None, exposure: Any = None, model: Any = None,
    slices: Any = None, fields: Any = None, nouns: Any = None, seed: Any = 0, max_figures: Any = 1000,
    recipes: Any = None, checks: Any = None, positive: Any = None, negative: Any = None, type: Any = None,
    out_of: Any = None, where: Any = None, columns: Any = None, levels: Any = None, join: Any = None,
    read: Any = None, inputs: Any = None, allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """The population stability index of the score and of features, against a reference or across a field's levels."""

def summary(
    data: Any = None, *values: Any, models: Any = None, in_: Any = None, id: Any = None, title: Any = None,
    caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None,
    size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None,
    interval: Any = None, score: Any = None, features: Any = None, classes: Any = None, offset: Any = None,
    missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """The metrics, the count of each label, and the score's minimum, quartiles, mean and maximum."""

def thresholds(
    data: Any = None, *values: Any, at: Any = None, models: Any = None, in_: Any = None, id: Any = None,
    title: Any = None, caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None,
    scales: Any = None, size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None,
    level: Any = None, interval: Any = None, score: Any = None, features: Any = None, classes: Any = None,
    offset: Any = None, missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None,
    name: Any = None, description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """Precision, recall, specificity, F1 and the share selected, against the threshold."""

def trend(
    data: Any = None, *values: Any, min_rows: Any = None, period: Any = None, metric: Any = None,
    by: Any = None, models: Any = None, in_: Any = None, id: Any = None, title: Any = None,
    caption: Any = None, color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None,
    size: Any = None, aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None,
    interval: Any = None, score: Any = None, features: Any = None, classes: Any = None, offset: Any = None,
    missing: Any = None, reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """Mean outcome, with its interval, and mean score along dates or another ordered field; or any `metric`."""

def weak_spots(
    data: Any = None, *values: Any, by: Any = None, pairs: Any = True, top: Any = 10, min_rows: Any = 20,
    models: Any = None, in_: Any = None, id: Any = None, title: Any = None, caption: Any = None,
    color: Any = None, facet: Any = None, labels: Any = None, scales: Any = None, size: Any = None,
    aspect: Any = None, theme: Any = None, layers: Any = None, level: Any = None, interval: Any = None,
    score: Any = None, features: Any = None, classes: Any = None, offset: Any = None, missing: Any = None,
    reversed: Any = False, scale: Any = None, extends: Any = None, name: Any = None,
    description: Any = None, outcome: Any = None, count: Any = None, cluster: Any = None,
    weight: Any = None, exposure: Any = None, model: Any = None, slices: Any = None, fields: Any = None,
    nouns: Any = None, seed: Any = 0, max_figures: Any = 1000, recipes: Any = None, checks: Any = None,
    positive: Any = None, negative: Any = None, type: Any = None, out_of: Any = None, where: Any = None,
    columns: Any = None, levels: Any = None, join: Any = None, read: Any = None, inputs: Any = None,
    allow_code: Any = False, engine: Any = "duckdb"
) -> Result | Any:
    """Searches the segments of many fields, and their pairs, for where outcome and score disagree most."""
