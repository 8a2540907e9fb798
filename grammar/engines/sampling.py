"""Seeded samples of rows, which do not depend on the order that the rows come in."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import sql
from .engine import Engine

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Sampling:
    """Up to `size` rows of each stratum of each group, in a random order that depends on their content alone."""

    columns: tuple[str, ...]
    identity: tuple[str, ...]
    """The columns that tell rows apart."""
    stratum: str
    size: int
    seed: int
    where: str
    by: tuple[str, ...]
    """The rows come back with these as `by0`, `by1` and so on."""


def draw(engine: Engine, relation: str, cases: str, sampling: Sampling) -> "pd.DataFrame":
    """`cases` is the relation with a row for each case that its rows stand for.

    Equal rows are numbered before they are hashed, so that each is drawn or left on its own.
    """
    hashed = f"hash({', '.join(sampling.identity)})"
    strata = {"stratum": sampling.stratum} | {f"by{i}": by for i, by in enumerate(sampling.by)}
    within = ", ".join(strata)
    rows = sql.select({"h": hashed} | strata, cases, sampling.where)
    copies = f"SELECT *, row_number() OVER (PARTITION BY h, {within} ORDER BY h) AS repeat FROM ({rows})"
    order = f"hash(hash(h, repeat, {sampling.seed}))"
    drawn = f"SELECT h, {within}, row_number() OVER (PARTITION BY {within} ORDER BY {order}) AS draw FROM ({copies})"
    picked = engine.define(f"SELECT * FROM ({drawn}) WHERE draw <= {sampling.size}", keep=True)
    values = {"h": hashed} | {column: f"min({column})" for column in sampling.columns}
    content = sql.select(values, relation, f"{hashed} IN (SELECT h FROM {picked})")
    return engine.frame(
        f"SELECT {within}, {', '.join(sampling.columns)} FROM {picked} JOIN ({content} GROUP BY 1) AS content "
        f"USING (h) ORDER BY {within}, draw"
    )
