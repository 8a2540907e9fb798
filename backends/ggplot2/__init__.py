"""Writes each figure as an R script that draws it with ggplot2, with its layers' tables beside it."""

from .. import Drawn, Job
from .script import Script


def render(job: Job) -> Drawn:
    script = Script(job.figure, job.stem, job.formats)
    text = script.text()
    return Drawn({f"{job.stem}.R": text.encode(), **script.tables})
