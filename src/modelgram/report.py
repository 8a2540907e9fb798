"""What the Python API returns."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from .backends import BackendName, ImageFormat, Job
from .backends.pool import shared
from .backends.vegalite.bundle import javascript
from .gallery import pages, results
from .gallery.drawings import drawings_for
from .gallery.manifest import Output
from .gallery.origins import SpecSource
from .gallery.publish import publish
from .gallery.terminal import summary
from .grammar.common.spelling import canonical
from .grammar.errors import SpecError, choices, quoted
from .grammar.results import Compiled, Item

if TYPE_CHECKING:
    import pandas as pd

_MOST_SHOWN = 30


def _frame(content: Any) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(content)


def _with_field_and_level(rows: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    found = []
    for row in rows:
        field, level = next(iter((row["slice"] or {}).items()), (None, None))
        found.append(row | {"field": field, "level": level})
    return found


def _html(items: list[Item], report: Compiled | None) -> str:
    jobs = [Job("plotnine", item.figure, item.stem, ("png",)) for item in items if item.figure]
    files = {name: data for drawn in shared(None).draw(jobs) for name, data in drawn.files.items()}
    shown = [(item, item.figure and pages.data_uri(f"{item.stem}.png", files[f"{item.stem}.png"])) for item in items]
    return pages.render("notebook.html", report=report, shown=shown)


class Result:
    """One diagnostic, for one event in one slice."""

    def __init__(self, item: Item, general: list[str]) -> None:
        self._item = item
        self.id, self.kind, self.event = item.id, item.kind, item.event
        self.slice = {item.slice.field: item.slice.level} if item.slice else None
        self.title, self.caption = item.title, item.caption
        self.notes = list(dict.fromkeys(general + item.notes))
        """Its own notes, after those on the data and the metrics."""

    @property
    def table(self) -> "pd.DataFrame":
        return _frame({name: column.copy() for name, column in self._item.sheet.columns.items()})

    @property
    def plot(self) -> Any:
        """A plotnine plot, or for several panels a composition; None where there is only a table."""
        from .backends.plotnine import to_plot

        return self._item.figure and to_plot(self._item.figure)

    @property
    def chart(self) -> dict[str, Any] | None:
        """The figure as a Vega-Lite spec."""
        from .backends.vegalite.charts import chart

        return chart(self._item.figure) if self._item.figure else None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the figure as `.png`, `.svg` or `.pdf`."""
        kind: Any = Path(path).suffix.lower()[1:]
        if not self._item.figure:
            raise SpecError(f"{quoted(self.id)} has no figure; see its `notes`. For its table, use `.table.to_csv`.")
        if kind not in get_args(ImageFormat):
            raise SpecError("`save` writes a figure as `.png`, `.svg` or `.pdf`. For a table, use `.table.to_csv`.")
        (drawn,) = shared(None).draw([Job("plotnine", self._item.figure, "figure", (kind,))])
        Path(path).write_bytes(drawn.files[f"figure.{kind}"])

    def __repr__(self) -> str:
        return f"<modelgram {self.id}: {self.caption}>"

    def _repr_html_(self) -> str:
        return _html([replace(self._item, notes=self.notes)], None)


class Report:
    """The results of a spec. Iterating gives each `Result`; `report["decile"]` gives one over the whole data."""

    def __init__(self, compiled: Compiled, engine: str, source: SpecSource | None = None) -> None:
        self._compiled, self._engine, self._source = compiled, engine, source or SpecSource()
        self.notes = compiled.notes
        self.passed = not any(verdict.failed for verdict in compiled.verdicts)
        """Whether the command line would exit with 0."""

    @property
    def results(self) -> dict[str, Any]:
        """What `results.json` holds, without the names of files."""
        return results.results(self._compiled)

    @property
    def metrics(self) -> "pd.DataFrame":
        """A slice is there as `{field: level}`, and as `field` and `level`, by which the rows can be grouped."""
        rows = _with_field_and_level(results.metrics(self._compiled))
        return _frame(rows).astype(dict.fromkeys(("value", "low", "high"), float))

    @property
    def checks(self) -> "pd.DataFrame":
        return _frame(_with_field_and_level(map(results.check, self._compiled.verdicts)))

    def __iter__(self) -> Iterator[Result]:
        compiled = self._compiled
        return (
            Result(item, compiled.rows.notes + section.notes) for section in compiled.sections for item in section.items
        )

    def __len__(self) -> int:
        return len(self._compiled.items)

    def __contains__(self, name: object) -> bool:
        return any(item.id == name for item in self._compiled.items)

    def __getitem__(self, name: str) -> Result:
        return self.get(name)

    def get(self, name: str, *, event: object = None, slice: Mapping[str, object] | None = None) -> Result:
        """By id, or by kind where that leaves one. `event` picks a class, and `slice` is `{field: level}`."""
        named = [found for found in self if found.id == name] or [found for found in self if found.kind == name]
        if not named:
            raise KeyError(f"there is no diagnostic {quoted(name)}. {choices(name, (found.id for found in self))}")
        wanted = (
            {field: str(level).lower() if isinstance(level, bool) else str(level) for field, level in slice.items()}
            if slice
            else None
        )
        found = [r for r in named if r.slice == wanted and (event is None or canonical(r.event) == canonical(event))]
        if len(found) != 1:
            options = "; ".join(f"get({r.id!r}, event={r.event!r}, slice={r.slice!r})" for r in (found or named)[:8])
            raise KeyError(f"{len(found)} results match. Try one of: {options}")
        return found[0]

    def save(
        self,
        out: str | os.PathLike[str] = "site",
        *,
        backends: str | Iterable[str] = "plotnine",
        formats: str | Iterable[str] = "png",
        single_file: bool = False,
        markdown: bool = False,
        jobs: int | None = None,
        force: bool = False,
    ) -> Path:
        """Writes the report into the site at `out`, as `modelgram build` does, and returns its page."""
        output = Output(_among(backends, BackendName), _among(formats, ImageFormat), single_file, markdown)
        items, pool = self._compiled.items, shared(jobs)
        if "plotnine" in output.drawn_by:
            pool.prepare_for(sum(bool(item.figure) for item in items))
        drawings = drawings_for(Path(out, self._compiled.name), output, pool, force)
        for item in items:
            drawings.begin(item)
        vega = javascript() if "vegalite" in output.backends else None
        origin = self._source.seen_from(Path(out))
        for note in publish([(self._compiled, drawings, origin)], Path(out), self._engine, vega).notes:
            warnings.warn(note, stacklevel=2)
        return Path(out, self._compiled.name, "index.html")

    def __repr__(self) -> str:
        return "\n".join(summary(self._compiled)["lines"])

    def _repr_html_(self) -> str:
        items = self._compiled.items
        return _html(([item for item in items if not item.slice] or items)[:_MOST_SHOWN], self._compiled)


def _among(given: str | Iterable[str], allowed: Any) -> Any:
    names = (given,) if isinstance(given, str) else tuple(given)
    for name in names:
        if name not in get_args(allowed):
            raise SpecError(f"{quoted(name)} is not known. {choices(name, get_args(allowed))}")
    return names
