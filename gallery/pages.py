"""The pages of a site, in HTML and in Markdown. Templates escape all text, each in its own way."""

import base64
import html
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from ..grammar.common.words import show
from ..grammar.results import Compiled, Item
from ..grammar.spec.document import to_yaml
from . import grids, manifest
from .manifest import Output
from .staging import Files
from .terminal import summary

_TEMPLATES = Path(__file__).parent / "templates"
_MARKUP = r"[\\`*\[\]|#$~{}@]|(?<![^\W_])_|_(?![^\W_])|^[-+=](?!\d)|(?<=^\d)[.)](?= )|:(?=//|\w+:)"
_TYPES = {".png": "image/png", ".svg": "image/svg+xml", ".csv": "text/csv", ".json": "application/json"}


def prose(text: str) -> Markup:
    """Our own messages put names between backticks."""
    return Markup(re.sub(r"`([^`]*)`", r"<code>\1</code>", str(escape(text))))


def markdown(text: object) -> str:
    """Text that neither GitHub nor MkDocs will read as markup, a link, maths or the end of a table's cell."""
    escaped = re.sub(
        _MARKUP,
        lambda match: f"&#{ord(match[0])};",
        html.escape(str(text), quote=False),
    )
    return escaped.replace("\r", "").replace("\n", "<br>")


def fenced(text: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}yaml\n{text.strip()}\n{fence}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=lambda name: bool(name and name.endswith(".html")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"prose": prose, "md": markdown, "fenced": fenced, "show": show}
    environment.globals |= {
        "grids": grids,
        "asset": lambda name: Markup((_TEMPLATES / name).read_text(encoding="utf-8")),
    }
    return environment


def load_templates() -> None:
    """Compiling them takes long enough to be worth doing while figures are drawn."""
    for name in ("parts.html", "report.html", "index.html"):
        _environment().get_template(name)


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def _bytes(template: str, **values: Any) -> bytes:
    return render(template, **values).encode(errors="replace")


def _first(names: list[str], *endings: str) -> str | None:
    return next((name for ending in endings for name in names if name.endswith(ending)), None)


def _charts_script(charts: dict[str, bytes]) -> bytes:
    """JSON is JavaScript, and without `<` it cannot end the element that holds it."""
    entries = b",\n".join(json.dumps(stem).encode() + b":" + spec for stem, spec in charts.items())
    return b"Object.assign(window.modelgramCharts ||= {}, {" + entries.replace(b"<", b"\\u003c") + b"});\n"


def data_uri(name: str, content: bytes) -> str:
    return (
        f"data:{_TYPES.get(Path(name).suffix, 'application/octet-stream')};base64,{base64.b64encode(content).decode()}"
    )


def report(
    compiled: Compiled, figures: dict[str, list[str]], content: Files, output: Output, vega: bytes | None
) -> Files:
    written: Files = {}
    for section in compiled.sections if vega else ():
        charts = {item.stem: content[f"figures/{item.stem}.vl.json"] for item in section.items if item.figure}
        written[f"charts/{grids.anchor(section)}.js"] = _charts_script(charts)
    if vega and (cover := _cover(compiled)):
        written["charts/cover.js"] = _charts_script({compiled.name: content[f"figures/{cover.stem}.vl.json"]})
    yaml = cache(lambda text: to_yaml([json.loads(text)]))
    values = {
        "report": compiled,
        "comparisons": grids.comparisons(compiled),
        "broken": [
            (section, verdict) for section in compiled.sections for verdict in section.verdicts if verdict.broken
        ],
        "figures": figures,
        "image_of": lambda item: _first(figures.get(item.stem, []), ".png", ".svg"),
        "yaml_of": lambda item: yaml(json.dumps(item.entry)),
        "interactive": vega is not None,
    }
    written["index.html"] = _bytes("report.html", **values, link=str, inline=None, script=f"../{manifest.SCRIPT}")
    if output.single_file:
        scripts = [vega.replace(b"</script", b"<\\/script").replace(b"<!--", b"<\\!--")] if vega else []
        scripts += [data for name, data in written.items() if name.startswith("charts/in--")]
        inline = [Markup(script.decode()) for script in scripts]
        written["report.html"] = _bytes(
            "report.html", **values, link=lambda name: data_uri(name, content[name]), inline=inline
        )
    if output.markdown:
        for section in compiled.sections:
            name = f"{grids.anchor(section)}.md" if section.name else "index.md"
            written[name] = _bytes("report.md", **values, section=section, front=not section.name)
        if "index.md" not in written:
            written["index.md"] = _bytes("report.md", **values, section=None, front=True)
    return written


def _cover(compiled: Compiled) -> Item | None:
    return next((item for item in compiled.items if item.figure), None)


def card(compiled: Compiled, figures: dict[str, list[str]]) -> dict[str, Any]:
    """What the index needs of a report, as plain values."""
    cover, first = _cover(compiled), next(section for section in compiled.sections if section.measurements)
    own = [
        found
        for found in grids.headline(first)
        if found.model == first.measurements[0].model and found.metric.value is not None
    ]
    shown = [f for f in own if f.metric.name in ("n", "auc", "r2", "actual_over_expected")[: 1 if first.name else 4]]
    return summary(compiled) | {
        "title": compiled.title,
        "description": compiled.description,
        "image": _first(figures[cover.stem], ".png", ".svg") if cover else None,
        "alt": cover.title if cover else "",
        "facts": [[found.title, show(found.metric.value, found.format)] for found in shown],
    }


def index(cards: dict[str, dict[str, Any]]) -> Files:
    written = {"index.html": _bytes("index.html", cards=cards, script=manifest.SCRIPT)}
    if any(card["markdown"] for card in cards.values()):
        written["index.md"] = _bytes("index.md", cards=cards)
    return written
