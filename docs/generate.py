"""Writes the reference, the JSON Schema and the signatures for editors from the code: `make docs`.

With `--pictures` it also draws the manual's pictures from the examples, which needs R with ggplot2.
"""

import io
import json
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from PIL import Image

import modelgram as mg
from modelgram.backends import Job, render
from modelgram.grammar import registry
from modelgram.grammar.common import words
from modelgram.grammar.compile import vocabulary
from modelgram.grammar.spec import cutting, geoms, layers, root, scales, source, theme
from modelgram.grammar.spec.diagnostic import DiagnosticSpec
from modelgram.grammar.spec.schema import schema_text
from modelgram.one_liners import keywords

DOCS = Path(__file__).parent
PICTURES = {
    "leads": "decile ks roc sensitivity_specificity lift gains smear-calibration smear-lift smear-capture",
    "campaign": "profit thresholds precision_recall decision_curve calibration",
    "mortgage": "marginal-fico segment-fico weak_spots",
    "quarterly": "trend-originated stability",
    "motor": "double_lift lorenz",
    "diamonds": "residuals scatter",
    "groups": "distribution heatmap confusion compare-state trend-originated-auc boxes stacked-bars roc-by-purpose "
    "calibration-by-group",
    "grammar": "precision-by-threshold",
}
PLAIN = {
    "rows_noun": "rows",
    "events_noun": "events",
    "share_noun": "rows",
    "measure": "mean outcome",
    "score_name": "Score",
    "beyond": "this or more",
    "outcome_name": "The outcome's label",
    "field": "The field",
    "feature": "The feature",
    "model": "this model",
    "first": "the first",
    "neutral": "the neutral value",
}


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return (
        "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines) if rows else ""
    )


def options(kind, without=()):
    rows = []
    for name, field in kind.model_fields.items():
        if name not in without:
            plain = field.default_factory or field.default in (None, "", [], {})
            default = (
                "required"
                if field.is_required()
                else ""
                if plain
                else f"`{json.dumps(field.default).replace(chr(34), '')}`"
            )
            schema = (
                kind.model_json_schema()["properties"][field.alias or name]
                if "Literal" in str(field.annotation)
                else {}
            )
            allowed = [
                f"`{v}`"
                for part in [schema, *schema.get("anyOf", []), schema.get("items", {})]
                for v in part.get("enum", [])
            ]
            about = (field.description or "Likewise.") + (f" One of {', '.join(allowed)}." if allowed else "")
            rows.append([f"`{field.alias or name}`", default, about])
    return table(["Option", "Default", "Meaning"], rows)


def named(heading, cols):
    return table(
        [heading, "Meaning"],
        [[f"`{name}`", words.fill(col.title, PLAIN, lambda _: "text")] for name, col in cols.items()],
    )


def reference():
    parts = ["# Reference", "Generated from the code by `make docs`. One value may stand wherever a list is taken."]
    spec_parts = {"The spec": root.Spec, "`data`": source.Data, "`data.read`": source.Read}
    spec_parts |= {"`data.join`": source.Join, "`outcome`": root.OutcomeSpec}
    spec_parts |= {"`model`": root.ModelFile, "An entry of `models`": root.Model, "An entry of `slices`": root.Slicing}
    spec_parts |= {"An entry of `fields`": cutting.FieldSpec, "`theme`": theme.ThemeSpec}
    spec_parts |= {
        "`nouns`": root.Nouns,
        "An entry of `checks`": root.Check,
        "Options of every diagnostic": DiagnosticSpec,
    }
    spec_parts |= {
        "A layer": layers.LayerSpec,
        "A panel": layers.PanelSpec,
        "`labels`": scales.Labels,
        "`scales`": scales.Scales,
    }
    spec_parts |= {
        "`scales.x` and `scales.y`": scales.Scale,
        "`scales.color`": scales.ColorScale,
        "`facet`": layers.FacetSpec,
    }
    for title, kind in spec_parts.items():
        parts += [f"## {title}", options(kind)]
    parts.append("## Diagnostics")
    for name, kind in registry.known("diagnostic").items():
        parts += [f"### `{name}`", kind.__doc__, options(kind, DiagnosticSpec.model_fields)]
    parts.append("## Stats")
    for name, kind in registry.known("stat").items():
        needs = f" Needs: {', '.join(kind.needs)}." if kind.needs else ""
        parts += [
            f"### Stat `{name}`",
            kind.__doc__ + needs,
            options(kind),
            named("Column", kind.columns),
            named("Value", kind.values),
        ]
    parts += ["## Values that every stat has", named("Value", vocabulary.COMMON), "## Geoms"]
    rows = [
        [
            f"`{name}`",
            rule.about,
            " or ".join(f"`{way}`" for way in rule.needs if way),
            rule.looks and f"`{rule.looks}`",
            ", ".join(f"`{option}`" for option in rule.options.split()),
            ", ".join(f"`{position}`" for position in rule.positions),
        ]
        for name, rule in geoms.RULES.items()
    ]
    return (
        "\n\n".join(
            filter(None, [*parts, table(["Geom", "Draws", "Needs", "May map or set", "Also takes", "Positions"], rows)])
        )
        + "\n"
    )


def signatures():
    """What editors complete each diagnostic's function from."""
    lines = [
        "# Generated from the code by `make docs`.",
        "",
        "from typing import Any",
        "",
        "from .report import Result",
        "",
        "# fmt: off",
    ]
    for name, kind in registry.known("diagnostic").items():
        parameters = ["data:Any=None", "*values:Any", *(f"{key}:Any={own!r}" for key, own in keywords(kind).items())]
        wrapped = textwrap.wrap(", ".join(parameters).replace("'", '"'), 88, break_long_words=False)
        spaced = [f"    {line}".replace(":Any", ": Any").replace("=", " = ") for line in wrapped]
        about = textwrap.fill(f'"""{kind.__doc__}"""', 120, initial_indent="    ", subsequent_indent="    ")
        lines += [f"def {name}(", *spaced, ") -> Result | Any:", about, ""]
    return "\n".join(lines)


def generated():
    return {
        DOCS / "reference.md": reference(),
        DOCS / "modelgram.schema.json": schema_text(),
        DOCS.parent / "src" / "modelgram" / "signatures.pyi": signatures(),
    }


def png_of(result):
    return render(Job("plotnine", result._item.figure, "f", ("png",))).files["f.png"]


def pictures():
    def keep(name, png):
        Image.open(io.BytesIO(png)).convert("RGB").quantize(128).save(DOCS / "images" / f"{name}.png", optimize=True)

    for spec, name in (("journal", "roc"), ("journal", "by_group-purpose"), ("motor", "residuals")):
        keep(f"{spec}-{name}", png_of(mg.build(DOCS.parent / "specs" / f"{spec}.yaml")[name]))
    for spec, names in PICTURES.items():
        report = mg.build(DOCS.parent / "specs" / f"{spec}.yaml")
        for name in names.split():
            keep(name, png_of(report[name]))
        if spec == "mortgage":
            with tempfile.TemporaryDirectory() as folder:
                figures = report.save(folder, backends="ggplot2").parent / "figures"
                subprocess.run(["Rscript", figures / "segment-fico.R"], check=True)
                keep("segment-fico-ggplot2", (figures / "segment-fico.ggplot2.png").read_bytes())


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
    if "--pictures" in sys.argv:
        pictures()
