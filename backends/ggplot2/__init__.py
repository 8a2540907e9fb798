"""Writes each figure as an R script that draws it with ggplot2, with its frames beside it as CSV files."""

from .. import Drawn, Job
from .names import Names
from .script import script
from .tables import csv_file, file_name


def render(job: Job) -> Drawn:
    names = Names.of(job.figure)
    tables = {file_name(job.stem, name): csv_file(frame) for frame, name in names.frames.items()}
    return Drawn({f"{job.stem}.R": script(job, names).encode("ascii"), **tables})
