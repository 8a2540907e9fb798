"""Backends turn a Figure into files. Each is one folder whose package has a `render` function."""

import importlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from ..grammar.figure import Figure

BackendName = Literal["plotnine", "vegalite", "ggplot2"]
ImageFormat = Literal["png", "svg", "pdf"]


@dataclass(frozen=True)
class Job:
    backend: BackendName
    figure: "Figure"
    stem: str
    formats: tuple[ImageFormat, ...]


@dataclass(frozen=True)
class Drawn:
    files: dict[str, bytes]
    """By name, within the folder of figures."""
    notes: tuple[str, ...] = ()


def render(job: Job) -> Drawn:
    drawn: Drawn = importlib.import_module(f"{__name__}.{job.backend}").render(job)
    return drawn
