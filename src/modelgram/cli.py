"""The command line. Commands import what they need when they run, so that `--help` and a quiet rebuild are quick."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from .grammar.common.version import __version__
from .grammar.errors import SpecError
from .runs import Run, build_site, named_specs, progress_bar, up_to_date

Backend = StrEnum("Backend", ["plotnine", "vegalite", "ggplot2"])
Format = StrEnum("Format", ["png", "svg", "pdf"])
Engine = StrEnum("Engine", ["duckdb", "spark"])

Specs = Annotated[list[Path], typer.Argument(metavar="SPEC_OR_DIR...", help="YAML specs, or folders of them.")]
DataOption = Annotated[str | None, typer.Option("--data", metavar="PATH", help="Use this data in place of the spec's.")]
AllowCode = Annotated[bool, typer.Option("--allow-code", help="Allow a model that is a pickle or a Python function.")]
EngineOption = Annotated[Engine, typer.Option(help="What tallies the rows.")]

app = typer.Typer(
    help="From a YAML spec to a gallery of diagnostics for a predictive model.\n\n"
    "Exit status: 0 if all is well, 1 if a check failed, 2 if the spec or the data is wrong.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _version(asked: bool) -> None:
    if asked:
        print(f"modelgram {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def build(
    specs: Specs,
    out: Annotated[Path, typer.Option(help="The site's folder.")] = Path("site"),
    backend: Annotated[list[Backend] | None, typer.Option(help="What draws; repeatable. [default: plotnine]")] = None,
    format: Annotated[list[Format] | None, typer.Option(help="The kind of image; repeatable. [default: png]")] = None,
    data: DataOption = None,
    allow_code: AllowCode = False,
    engine: EngineOption = Engine.duckdb,
    jobs: Annotated[int | None, typer.Option(min=1, help="Processes that draw. [default: every core]")] = None,
    force: Annotated[bool, typer.Option("--force", help="Compute and draw everything again.")] = False,
    single_file: Annotated[
        bool, typer.Option("--single-file", help="Also write report.html, which stands alone.")
    ] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Also write pages in Markdown.")] = False,
) -> None:
    """Build the figures, tables, results and pages."""
    from .gallery import manifest

    chosen: Any = tuple(map(str, backend or [Backend.plotnine])), tuple(map(str, format or [Format.png]))
    output = manifest.Output(chosen[0], chosen[1], single_file, markdown)
    named, run = named_specs(specs), Run(data, allow_code, engine)
    manifests = {} if force else up_to_date(named, out, output, run)
    page = out / next(iter(named)) / "index.html" if len(named) == 1 else out / "index.html"
    closing_lines = [f"Up to date: {page}"]
    if pending := {name: spec for name, spec in named.items() if name not in manifests}:
        published = build_site(pending, out, output, run, jobs, force)
        manifests |= published.manifests
        closing_lines = [*(f"note: {note}" for note in published.notes), f"Wrote {page}"]
    _conclude([manifests[name].card for name in named], *closing_lines)


@app.command()
def check(
    specs: Specs,
    data: DataOption = None,
    allow_code: AllowCode = False,
    engine: EngineOption = Engine.duckdb,
    results: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write one spec's results.json here.")
    ] = None,
) -> None:
    """Compute the numbers and run the checks, without drawing."""
    from .gallery import results as results_file
    from .gallery.terminal import summary

    named = named_specs(specs)
    if results and len(named) > 1:
        raise SpecError("`--results` holds one report, so give one spec.")
    with progress_bar() as progress:
        reports = Run(data, allow_code, engine).compile(named, lambda _: None, progress)
    if results:
        results_file.write(results, reports[0])
    _conclude(list(map(summary, reports)))


@app.command()
def validate(
    specs: Specs, data: DataOption = None, allow_code: AllowCode = False, engine: EngineOption = Engine.duckdb
) -> None:
    """Test specs against the schema and against their data."""
    named = named_specs(specs)
    with progress_bar() as progress:
        Run(data, allow_code, engine).compile(named, lambda _: lambda _: None, progress)
    print("\n".join(f"{spec.path}: valid" for spec in named.values()))


@app.command()
def expand(
    spec: Path, data: DataOption = None, allow_code: AllowCode = False, engine: EngineOption = Engine.duckdb
) -> None:
    """Print a spec with every diagnostic written out as layers."""
    from .grammar import build as compiler
    from .grammar.spec import document

    print(compiler.expand(document.read(spec), Run(data, allow_code, engine).inputs(spec)), end="")


@app.command()
def diff(
    old: Path, new: Path, markdown: Annotated[bool, typer.Option("--markdown", help="For a pull request.")] = False
) -> None:
    """Say what moved between two results.json files."""
    from .gallery.diff import compare, read

    found = compare(read(old), read(new))
    print(found.markdown() if markdown else found.text())


@app.command()
def init(
    data: str,
    out: Annotated[Path | None, typer.Option(help="The spec to write. [default: the data's name, as .yaml]")] = None,
) -> None:
    """Write a commented starter spec for a data file."""
    from .starter import write_starter

    print(write_starter(data, out))


@app.command()
def examples(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Copy out the example specs, with their data and models."""
    from .starter import copy_examples

    copy_examples(folder)
    print(f"Wrote the examples to {folder}. Next: modelgram build {folder / 'leads.yaml'}")


@app.command()
def schema() -> None:
    """Print the JSON Schema of a spec, for completion in editors."""
    from .grammar.spec.schema import schema_text

    print(schema_text(), end="")


def _conclude(summaries: list[dict[str, Any]], *closing_lines: str) -> None:
    print("\n".join([*(line for summary in summaries for line in summary["lines"]), *closing_lines]))
    if any(summary["failed"] for summary in summaries):
        raise typer.Exit(1)


def run(arguments: list[str] | None = None) -> int:
    """The exit status of one command."""
    try:
        app(arguments, prog_name="modelgram")
    except SpecError as error:
        print(
            "\n".join(f"{problem.place or 'error'}: {problem.message}" for problem in error.problems), file=sys.stderr
        )
        return 2
    except SystemExit as leaving:
        return int(leaving.code or 0)
    return 0
