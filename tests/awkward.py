"""Reports that stretch the backends: text that looks like code, and every geom, scale and theme."""

from functools import cache

import numpy as np
from scipy.special import expit
from support import build, loans

COLUMNS = ["loan amount ($)", "a.b", "select", 'x"y', "__import__('os')", "image"]
LEVELS = [
    "$5-$10",
    "<b>x</b>",
    "</script>",
    "a/b",
    "..",
    "北京",
    "=1+1",
    "A/B",
    "{auc}",
    "NA",
    '\\"); stop("x',
    "<!--<script>",
    "'a`b",
]


@cache
def hostile():
    data = loans(390)
    level = np.array(LEVELS)[data.index % len(LEVELS)]
    data = data.assign(
        **dict.fromkeys(COLUMNS[1:], level), **{COLUMNS[0]: data.x}, y=np.where(data.y, "</script>", "$no$")
    )
    data = data.assign(**{"p $1$": expit(data.x)})
    halves = np.where(data.z > 0, "</script>", "$x$")
    data = data.assign(**dict.fromkeys(["two `{$}` ~ x", "model", "'q'", "PANEL"], halves), 北京=data.k)
    whole = {"in": "whole"}
    return build(
        data,
        {"segment": {"by": COLUMNS[::2], "models": "<i>$a$</i>"} | whole},
        {"segment": {"by": COLUMNS[1::2], "layout": "rows"} | whole},
        {"marginal": {"features": COLUMNS[:2], "sample_size": 10} | whole},
        {"stability": {"by": COLUMNS[3], "features": COLUMNS[4]} | whole},
        {"trend": {"by": COLUMNS[2]} | whole},
        {"weak_spots": {"by": COLUMNS[3:5], "models": "<i>$a$</i>"} | whole},
        {"ks": whole},
        {"smear": whole},
        {"decile": {"color": COLUMNS[4], "facet": "two `{$}` ~ x", "models": "=b\\", "groups": 2} | whole},
        {"compare": {"by": [COLUMNS[3], {"field": "model"}], "color": {"field": "'q'"}, "metric": "n"} | whole},
        {"heatmap": {"x": "two `{$}` ~ x", "y": COLUMNS[0]} | whole},
        {"distribution": {"facet": {"rows": "PANEL", "cols": "北京"}} | whole},
        {"confusion": whole},
        {"roc": {"in": {"a.b": ["..", "a/b", "A/B", "北京", "</script>"]}}},
        title="<script>throw 1</script> $x$",
        outcome={"column": "y", "positive": "</script>"},
        models={"<i>$a$</i>": {"score": "p $1$", "features": COLUMNS[:2]}, "=b\\": "t"},
        model={"<i>$a$</i>": lambda d: expit(d[COLUMNS[0]])},
        slices="a.b",
    )


@cache
def varied():
    groups = {"x": "score_mean", "y": "outcome_mean"}
    regions = {"segments": {"by": "region"}}

    def plot(name, *layers, **options):
        return {"plot": {"id": name, "layers": list(layers), **options}}

    return build(
        loans(800),
        {"decile": {"id": "log", "scales": {"x": {"transform": "log"}, "y": {"transform": "log"}}, "theme": "bw"}},
        {
            "ks": {
                "id": "sqrt",
                "scales": {"x": {"transform": "sqrt"}, "y": {"format": "number"}},
                "theme": "minimal",
                "size": [7, 4],
            }
        },
        {
            "roc": {
                "id": "turned",
                "scales": {"x": {"transform": "reverse", "breaks": [0, 0.5]}, "y": {"limits": [0.5, None]}},
            }
        },
        {"smear": {"scales": {"x": {"transform": "logit"}}, "sample_size": 100, "theme": "classic"}},
        plot(
            "gradient",
            {"stat": "groups", "geom": "point", "aes": groups | {"color": "group", "shape": "model"}, "size": 3},
        ),
        plot(
            "dashes",
            {"stat": "groups", "geom": "step", "aes": groups | {"linetype": "model"}},
            {"geom": "text", "x": 0.3, "y": 0.6, "label": "here"},
        ),
        plot(
            "bars",
            {"stat": regions, "geom": "col", "aes": {"y": "segment", "x": "score_mean", "fill": "model"}},
            scales={"x": {"format": "dollar"}},
        ),
        plot(
            "free",
            {"stat": "histogram", "geom": "col", "aes": {"x": "score", "y": "share"}},
            facet={"by": "model", "scales": "free", "ncol": 1},
        ),
        plot(
            "dodged",
            {
                "stat": regions,
                "geom": "errorbar",
                "aes": {"x": "segment", "ymin": "low", "ymax": "high", "color": "model"},
                "position": "dodge",
            },
            {"stat": regions, "geom": "rug", "aes": {"y": "score_mean"}, "keep": {"segment": "east"}},
        ),
        plot(
            "filled",
            {"stat": "histogram", "geom": "col", "aes": {"x": "score", "y": "n", "fill": "region"}, "position": "fill"},
            facet="model",
        ),
        plot(
            "piled",
            {"stat": "density", "geom": "area", "aes": {"x": "score", "y": "count", "fill": "y"}, "position": "stack"},
            facet={"rows": "model"},
        ),
        plot(
            "log-bars",
            {"stat": regions, "geom": "col", "aes": {"x": "segment", "y": "score_mean", "fill": "model"}},
            scales={"x": {"limits": ["south", "east"]}, "y": {"transform": "log"}},
        ),
        plot("sideways", {"stat": "quantiles", "geom": "boxplot", "aes": {"y": "region", "fill": "model"}}),
        plot(
            "cropped",
            {"stat": "roc", "geom": "path", "aes": {"x": "fpr", "y": "tpr", "color": "x"}},
            facet={"by": "model", "scales": "free"},
            scales={"x": {"limits": [0.1, 0.5]}},
        ),
        {"trend": {"by": "day", "period": "month", "metric": "auc", "facet": "k", "color": "region"}},
        models={"a": "s", "b": "t"},
    )
