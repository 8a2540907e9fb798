"""Writes Vega-Lite files, which the gallery draws as interactive charts."""

import json

from .. import Drawn, Job
from .charts import chart


def render(job: Job) -> Drawn:
    return Drawn(
        {f"{job.stem}.vl.json": json.dumps(chart(job.figure), separators=(",", ":"), allow_nan=False).encode()}
    )
